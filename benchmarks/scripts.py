"""python -m benchmarks.scripts: scripts beside the same games as state machines, by the processor's time."""

import random
import statistics
import time

import playout

COLUMNS, ROWS = 7, 6


class Board:
    """Connect Four on nested lists."""

    def __init__(self):
        self.cells = [[-1] * ROWS for _ in range(COLUMNS)]
        self.heights, self.turn, self.winner = [0] * COLUMNS, 0, -1

    def open_columns(self):
        return [column for column in range(COLUMNS) if self.heights[column] < ROWS]

    def drop(self, column):
        seat, row = self.turn % 2, self.heights[column]
        self.cells[column][row], self.heights[column], self.turn = seat, row + 1, self.turn + 1
        for across, up in ((1, 0), (0, 1), (1, 1), (1, -1)):
            count = 1
            for sign in (1, -1):
                x, y = column + sign * across, row + sign * up
                while 0 <= x < COLUMNS and 0 <= y < ROWS and self.cells[x][y] == seat:
                    count, x, y = count + 1, x + sign * across, y + sign * up
            self.winner = seat if count >= 4 else self.winner

    def is_over(self):
        return self.winner >= 0 or self.turn == COLUMNS * ROWS

    def score(self, player):
        return 0 if self.winner < 0 else 1 if self.winner == player else -1


class FourMachine(Board, playout.Game):
    def moves(self):
        return self.open_columns()

    def play(self, move):
        self.drop(move)
        self.player = self.turn % 2


class FourScript(Board, playout.Script):
    def step(self):
        self.drop(self.choose(self.turn % 2, self.open_columns()))


class Heap:
    """Nim, whose moves cost next to nothing. A turn is to take twice."""

    def __init__(self, stones=200):
        self.stones, self.seat, self.taken = stones, 0, 0

    def is_over(self):
        return self.stones <= 0

    def score(self, player):
        return 1 if player == self.seat else -1


class NimMachine(Heap, playout.Game):
    def moves(self):
        return range(1, 4)

    def play(self, move):
        if self.taken:
            self.stones, self.taken, self.seat = self.stones - self.taken - move, 0, 1 - self.seat
            self.player = self.seat
        else:
            self.taken = move


class NimScript(Heap, playout.Script):
    def step(self):
        self.stones -= self.choose(self.seat, range(1, 4)) + self.choose(self.seat, range(1, 4))
        self.seat = 1 - self.seat


class WholeNim(NimScript):
    def step(self):
        while not self.is_over():
            super().step()


class Race:
    """Pig to 50, with a die from `random`."""

    stochastic = True

    def __init__(self):
        self.totals, self.seat, self.points = [0, 0], 0, 0

    def roll(self):
        die = random.randint(1, 6)
        self.points = 0 if die == 1 else self.points + die
        return die > 1

    def bank(self):
        self.totals[self.seat] += self.points
        self.points, self.seat = 0, 1 - self.seat

    def is_over(self):
        return max(self.totals) >= 50

    def score(self, player):
        return self.totals[player] >= 50


class PigMachine(Race, playout.Game):
    def moves(self):
        return range(2)

    def play(self, move):
        if not (move and self.roll()):
            self.bank()
            self.player = self.seat


class PigScript(Race, playout.Script):
    def step(self):
        while self.choose(self.seat, range(2)) and self.roll():
            pass
        self.bank()


def compiled(cls):
    return playout.compiled(type(cls.__name__, (cls,), {}))


def rates(*searches):
    """Simulations a second, for pairs of a position and a budget. The first round compiles."""
    measured = [[] for _ in searches]
    for seed in range(4):
        for found, (state, simulations) in zip(measured, searches, strict=True):
            started = time.process_time()
            result = playout.search(state, simulations=simulations, seed=seed, threads=1, solve=False)
            found.append(result.simulations / (time.process_time() - started))
    return [statistics.median(found[1:]) for found in measured]


def main():
    for title, machine, script in (
        ("Connect Four", FourMachine, FourScript),
        ("Nim", NimMachine, NimScript),
        ("Pig", PigMachine, PigScript),
    ):
        own, theirs, plain = rates(
            (compiled(script)(), 100_000), (compiled(machine)(), 100_000), (script(), 400)
        )
        print(
            f"{title:13} {own:>10,.0f}/s   {own / theirs:.2f}x the state machine   {own / plain:.0f}x plain"
        )
    for title, cls, simulations in (("compiled", compiled(WholeNim), 10_000), ("plain", WholeNim, 50)):
        short, long = rates((cls(500), simulations), (cls(4000), simulations))
        print(f"One step for the whole game, {title}: 8x the length takes {short / long:.1f}x the time")


if __name__ == "__main__":
    main()
