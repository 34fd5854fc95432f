"""Uniform playouts: any legal point but an own eye, each as likely as another."""

import playout
from playout.games.go.board import Board, can_play, is_eye
from playout.games.go.grid import NOWHERE

_GUESSES = 8


def is_playable(board: Board, point: int, color: int) -> bool:
    return not is_eye(board, point, color) and can_play(board, point, color)


def uniform_point(board: Board, color: int, rng: playout.Rng) -> int:
    for _ in range(_GUESSES):
        point = board._empties[rng.integers(board._empty_count)]
        if is_playable(board, point, color):
            return point
    chosen, count = NOWHERE, 0
    for place in range(board._empty_count):
        if is_playable(board, board._empties[place], color):
            count += 1
            chosen = chosen if rng.integers(count) else board._empties[place]
    return chosen
