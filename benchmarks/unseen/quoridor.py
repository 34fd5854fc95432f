"""Quoridor on 5 by 5, held as dataclass pawns and a list of NamedTuple walls, with a deque path search."""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import playout

SIZE = 5
TURN_LIMIT = 200
STEPS = [(-1, 0), (1, 0), (0, -1), (0, 1)]


class Wall(NamedTuple):
    row: int
    col: int
    horizontal: bool

    def cuts(self):
        r, c = self.row, self.col
        if self.horizontal:
            return [((r, c), (r + 1, c)), ((r, c + 1), (r + 1, c + 1))]
        return [((r, c), (r, c + 1)), ((r + 1, c), (r + 1, c + 1))]

    def clashes(self, other):
        return self[:2] == other[:2] or any(cut in other.cuts() for cut in self.cuts())


@dataclass
class Pawn:
    square: tuple[int, int]
    goal_row: int
    walls_left: int = 3

    @property
    def home(self):
        return self.square[0] == self.goal_row


def exits(square, walls):
    blocked = [cut for wall in walls for cut in wall.cuts()]
    for dr, dc in STEPS:
        beyond = (square[0] + dr, square[1] + dc)
        if min(beyond) >= 0 and max(beyond) < SIZE and tuple(sorted([square, beyond])) not in blocked:
            yield beyond


def has_route(pawn, walls):
    queue, visited = deque([pawn.square]), {pawn.square}
    while queue:
        square = queue.popleft()
        if square[0] == pawn.goal_row:
            return True
        for beyond in exits(square, walls):
            if beyond not in visited:
                visited.add(beyond)
                queue.append(beyond)
    return False


class Quoridor(playout.Game):
    def __init__(self):
        self.pawns = [Pawn((0, SIZE // 2), SIZE - 1), Pawn((SIZE - 1, SIZE // 2), 0)]
        self.walls = []
        self.turns = 0
        self.player = 0

    def pawn_moves(self):
        here, rival = self.pawns[self.player].square, self.pawns[1 - self.player].square
        for square in exits(here, self.walls):
            if square != rival:
                yield square
                continue
            behind = (2 * rival[0] - here[0], 2 * rival[1] - here[1])
            around = [s for s in exits(rival, self.walls) if s != here]
            yield from [behind] if behind in around else around

    def wall_moves(self):
        for row in range(SIZE - 1):
            for col in range(SIZE - 1):
                for horizontal in (True, False):
                    wall = Wall(row, col, horizontal)
                    if any(wall.clashes(other) for other in self.walls):
                        continue
                    if all(has_route(pawn, [*self.walls, wall]) for pawn in self.pawns):
                        yield wall

    def moves(self):
        options = list(self.pawn_moves())
        if self.pawns[self.player].walls_left:
            options.extend(self.wall_moves())
        return options

    def play(self, move):
        pawn = self.pawns[self.player]
        if isinstance(move, Wall):
            self.walls.append(move)
            pawn.walls_left -= 1
        else:
            pawn.square = move
        self.turns += 1
        self.player = 1 - self.player

    def is_over(self):
        return self.turns >= TURN_LIMIT or any(pawn.home for pawn in self.pawns)

    def score(self, player):
        return int(self.pawns[player].home) - int(self.pawns[1 - player].home)
