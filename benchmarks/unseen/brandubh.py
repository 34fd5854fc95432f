"""Brandubh, the Irish tafl game on 7 by 7; the board is nested lists of Enum members."""

from enum import Enum
from typing import NamedTuple

import playout


class Piece(Enum):
    EMPTY = "."
    ATTACKER = "A"
    DEFENDER = "D"
    KING = "K"

    @property
    def side(self):
        if self is Piece.EMPTY:
            return None
        return 0 if self is Piece.ATTACKER else 1


class Move(NamedTuple):
    row: int
    col: int
    to_row: int
    to_col: int


SETUP = """
...A...
...A...
...D...
AADKDAA
...D...
...A...
...A...
"""
THRONE = (3, 3)
CORNERS = {(0, 0), (0, 6), (6, 0), (6, 6)}
STEPS = [(0, 1), (1, 0), (0, -1), (-1, 0)]
MOVE_LIMIT = 200  # stands in for the draw by repetition


class Brandubh(playout.Game):
    def __init__(self):
        self.board = [[Piece(letter) for letter in line] for line in SETUP.split()]
        self.player = 0
        self.moves_made = 0
        self.winner = None

    def at(self, row, col):
        if row in range(7) and col in range(7):
            return self.board[row][col]
        return None

    def moves(self):
        for row, line in enumerate(self.board):
            for col, piece in enumerate(line):
                if piece.side == self.player:
                    yield from self.slides(row, col, piece)

    def slides(self, row, col, piece):
        for dr, dc in STEPS:
            r, c = row + dr, col + dc
            while self.at(r, c) is Piece.EMPTY:
                if (r, c) != THRONE and (piece is Piece.KING or (r, c) not in CORNERS):
                    yield Move(row, col, r, c)
                r, c = r + dr, c + dc

    def is_hostile(self, row, col):
        piece = self.at(row, col)
        if piece is Piece.EMPTY:
            return (row, col) in CORNERS or (row, col) == THRONE
        return piece is not None and piece.side == self.player

    def is_captured(self, row, col, dr, dc):
        if self.board[row][col] is Piece.KING and abs(row - 3) + abs(col - 3) <= 1:
            # On or beside the throne, the king has to be surrounded.
            return all(self.is_hostile(row + r, col + c) for r, c in STEPS)
        return self.is_hostile(row + dr, col + dc)

    def play(self, move):
        piece = self.board[move.row][move.col]
        self.board[move.row][move.col] = Piece.EMPTY
        self.board[move.to_row][move.to_col] = piece
        for dr, dc in STEPS:
            r, c = move.to_row + dr, move.to_col + dc
            victim = self.at(r, c)
            if victim and victim.side == 1 - self.player and self.is_captured(r, c, dr, dc):
                self.board[r][c] = Piece.EMPTY

        mover, self.player = self.player, 1 - self.player
        self.moves_made += 1
        escaped = any(self.board[r][c] is Piece.KING for r, c in CORNERS)
        king_taken = not any(Piece.KING in line for line in self.board)
        if escaped or king_taken or next(self.moves(), None) is None:
            self.winner = mover

    def is_over(self):
        return self.winner is not None or self.moves_made >= MOVE_LIMIT

    def score(self, player):
        if self.winner is None:
            return 0
        return 1 if player == self.winner else -1
