"""Games of numbers and lists. The interpreter judges: `check` compares every attribute after every move."""

import copy
import enum
import importlib
import math
from dataclasses import dataclass

import numpy as np
import pytest

import playout


@pytest.mark.parametrize(
    "name",
    [
        "nim.Nim",
        "mancala.Mancala",
        "connect4_lists.ListConnectFour",
        "noughts_and_crosses.NoughtsAndCrosses",
        "isolation.Isolation",
        "peg_solitaire.PegSolitaire",
    ],
)
def test_examples(name):
    module, cls = name.split(".")
    state = getattr(importlib.import_module(module), cls)()
    assert playout.check(state, games=5).compiled
    result = playout.search(state, simulations=200, seed=0)
    assert result.move in list(state.moves())
    assert result.interpreted == 0


class Scribble(playout.Game):
    """Each move stirs the board. A subclass's `notes` then gives numbers, which become part of the state."""

    def __init__(self):
        self.row = [3, 1, 4, 1, 5, 9]
        self.grid = [[1, 2, 3], [4, 5, 6], [7, 8, 0]]
        self.out = [0.0] * 64
        self.turn = 0

    def moves(self):
        return range(3)

    def play(self, move):
        self.row[(self.turn + move) % 6] = (self.row[move] * 7 + self.turn) % 10
        self.grid[move][self.turn % 3] = self.row[-1 - move]
        for index, note in enumerate(self.notes(move)):
            self.out[index] = note
        self.turn += 1

    def is_over(self):
        return self.turn == 8

    def score(self, player):
        return self.row[player]


class Lists(Scribble):
    def notes(self, move):
        row, grid = self.row, self.grid
        yield sum(row[1:4]) + sum(row[::-2]) * 100 + len(row[9:]) + sum(grid[move])
        yield (9 in row) + 2 * (move not in grid[0]) + 4 * ([4, 5, 6] in grid) + 8 * (row[:2] == [3, 1])
        yield row.count(1) + row.index(max(row)) * 10 + min(row) * 100 + max(move, 1, row[0])
        yield sorted(row)[move] + sorted(row, reverse=True)[1] * 10 + next(iter(reversed(row)))
        yield (grid[0] == grid[1]) + 2 * (grid[0] != [1, 2, 3]) + (row + grid[0])[7] + (grid[1] * 2)[4]
        stack = [move]
        stack.extend(row)
        stack.insert(1, stack.pop() + stack.pop(0))
        stack.remove(stack[2])
        del stack[-1]
        stack += [7]
        yield sum(index * item for index, item in enumerate(stack)) + (not stack) + (not row)
        a, b, c = grid[move]
        yield a * b - c + sum(x * y for x, y in zip(row, grid[2], strict=False))
        yield sum([sum(column) * i for i, column in enumerate(zip(*grid))])  # noqa: B905
        while (top := stack.pop()) > 4 and stack:
            pass
        yield top
        chosen = row if move else row[::-1]
        yield chosen[0]


class Comprehensions(Scribble):
    def notes(self, move):
        row = self.row
        cells = [(r, c) for r in range(3) for c in range(3) if self.grid[r][c] > move]
        doubled = [[cell * 2 for cell in line] for line in self.grid]

        def weight(value, by=2):
            return (value * by + move) % 5

        return [
            len(cells) + 100 * ((1, 1) in cells) + doubled[move][1],
            int(any(row[i] > 2 for i in range(1000) if i < 6 or 1 // 0 == 0) if max(row) > 2 else 0),
            int(all(any(cell % 2 for cell in line) for line in self.grid)),
            next((i for i, cell in enumerate(row) if cell == move), -1),
            max(row, key=weight) + 10 * min(range(6), key=lambda i: row[i]),
            sorted(row, key=lambda value: -weight(value, 3))[1],
            max((cell for cell in row if cell > 8), default=-5),
            sum(map(weight, row)) + len(list(filter(lambda value: value > 3, row))),
            len(set(row)) + (move in {0, 2}) + (move in (1, 2)) + (row[0] in range(2, 5)),
        ]


class Assignments(Scribble):
    def __init__(self):
        super().__init__()
        self.other, self.spot, self.flags = [0] * 6, (0, 0), [False, True]
        self.triangle, self.wide = [[1], [2, 3], [4, 5, 6]], tuple(range(12))

    def rotate(self):
        self.grid = [list(line) for line in zip(*self.grid[::-1])]  # noqa: B905

    def notes(self, move):
        self.row, self.other = self.other, self.row
        self.grid[0], self.grid[move] = self.grid[move], self.grid[0]
        before, snapshot = self.grid, copy.deepcopy(self.grid)
        self.rotate()
        unchanged = before == snapshot
        self.grid[1][:] = self.grid[2][::-1]
        self.grid[2].reverse()
        self.row[1:3] = [move, self.turn]
        self.row.sort()
        self.other.sort(key=lambda value: value % 3)
        self.grid[:] = self.grid[::-1]
        self.spot = (self.spot[1] + move, self.spot[0])
        self.flags[move % 2] = not self.flags[0]
        self.triangle[move][-1] += len(self.triangle[2 - move])
        self.wide = self.wide[1:] + (move,)  # noqa: RUF005
        return [int(unchanged), before[0][1], int(self.spot == (1, 0)), self.triangle[1][1]]


class Mark(enum.IntEnum):
    EMPTY = 0
    FULL = 4


@dataclass
class Settings:
    bonus: int = 3


SETTINGS = Settings()
NEIGHBOURS = [[1, 2], [0], [0, 1, 2], []]
LINES = ((0, 1, 2), (3, 4, 5), (0, 2, 4))
STEPS = {0: (0, 1), 1: (1, 0), 2: (-1, 0)}
PRIMES = {2, 3, 5, 7}
WEIGHTS = np.arange(6) / 2


def depth(value):
    return 0 if value < 2 else 1 + depth(value // 2)


def find(row, value):
    for index in range(len(row)):
        if row[index] == value:
            return index
    return None


class Names(Scribble):
    LIMIT = 4
    TABLE = [5, 6, 7]
    level = 0

    @property
    def boosted(self):
        return self.level * 2

    @boosted.setter
    def boosted(self, value):
        self.level = value // 2

    @staticmethod
    def twice(value):
        return 2 * value

    @classmethod
    def capped(cls, value, *, floor=0):
        return max(floor, min(value, cls.LIMIT))

    def fill(self, at):
        return 0 if at == 6 else self.row[at] + self.fill(at + 1)

    def score(self, player):
        return super().score(player) - type(self).LIMIT

    def notes(self, move):
        self.boosted += 2 * move
        twin = self.copy()
        twin.row[0] += 1
        yield twin.fill(0) * 100 + self.fill(0) + depth(self.row[0])
        yield self.twice(move) + Names.twice(1) + self.capped(self.row[1], floor=2) + Names.TABLE[move]
        yield sum(self.row[n] for n in NEIGHBOURS[move]) + len(NEIGHBOURS[3])
        yield sum(self.row[a] * self.row[b] - self.row[c] for a, b, c in LINES)
        yield (
            STEPS[move][0] + (self.row[0] in PRIMES) + (5 in STEPS) + sum(k * v[1] for k, v in STEPS.items())
        )
        yield (self.row[2] == Mark.FULL) + SETTINGS.bonus + WEIGHTS[self.turn % 6] + math.sqrt(self.row[3])
        yield (find(self.row, 1) == 3) + 2 * (find(self.row, 0) != 2) + 4 * (find(self.row, 7) is None)
        yield (
            (-self.row[0] >> 70) + -7 // (move + 1) + -7 % (move + 2) + divmod(self.row[1], 3)[1] + abs(-move)
        )


class Arrays(Scribble):
    def __init__(self):
        super().__init__()
        self.cells, self.spare = np.arange(9, dtype=np.int8).reshape(3, 3), np.zeros((3, 3), np.int8)
        self.small = np.float32(0.5)

    def notes(self, move):
        self.cells[move, self.turn % 3] = self.row[0]
        self.cells, self.spare = self.spare, self.cells.T
        self.small += np.float32(move)
        return [
            float(self.cells.sum()),
            float(np.count_nonzero(self.spare[:, move] > 2)),
            float(self.cells[-1][0]),
        ]


@pytest.mark.parametrize("game", [Lists, Comprehensions, Assignments, Names, Arrays])
def test_compiled_code_means_what_python_means(game):
    state = playout.compiled(type(game.__name__, (game,), {}))()
    assert playout.check(state, games=15).moves == 120
    assert playout.search(state, simulations=300, seed=0).interpreted == 0


@pytest.mark.parametrize(
    "moves", [[-(1 << 63), (1 << 63) - 1], [(-5, 1 << 30), (0, -1)], [(1, -2, 3, 4, -128)]]
)
def test_moves_come_back_as_they_were(moves):
    @playout.compiled
    class Pick(playout.Game):
        done = False

        def moves(self):
            return moves

        def play(self, move):
            self.done = move in moves

        def is_over(self):
            return self.done

        def score(self, player):
            return 0

    tree = playout.Tree(Pick(), seed=0)
    tree.search(simulations=10)
    assert {child.move for child in tree.root.children} == set(moves)
