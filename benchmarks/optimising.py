"""python -m benchmarks.optimising [PROBLEM ...]: the gap to the optimum, beside the tree alone and OR-Tools.

Each method takes 15 seconds for each problem.
"""

import argparse
import functools
import itertools
import math
import statistics
from pathlib import Path

import numpy as np

import playout
from examples.job_shop import FT10, JobShop

INSTANCES = Path(__file__).parent / "instances"


@playout.compiled
class Tour(playout.Game):
    """Visit every city once, and return to the first."""

    players = 1

    def __init__(self, cities):
        self.distances = [[round(math.dist(one, other)) for other in cities] for one in cities]
        self.route = [0]
        self.unvisited = list(range(1, len(cities)))

    def moves(self):
        return self.unvisited

    def play(self, city):
        self.unvisited.remove(city)
        self.route.append(city)

    def is_over(self):
        return not self.unvisited

    def score(self, player):
        legs = itertools.pairwise(self.route)
        return -sum(self.distances[one][other] for one, other in legs) - self.distances[self.route[-1]][0]


@playout.compiled
class Knapsack(playout.Game):
    """Take or leave each item in turn."""

    players = 1

    def __init__(self, weights, worths):
        self.weights, self.worths = weights, worths
        self.decided, self.room, self.packed = 0, sum(weights) // 2, 0

    def moves(self):
        return [False, True] if self.weights[self.decided] <= self.room else [False]

    def play(self, take):
        if take:
            self.room -= self.weights[self.decided]
            self.packed += self.worths[self.decided]
        self.decided += 1

    def is_over(self):
        return self.decided == len(self.weights)

    def score(self, player):
        return self.packed


def tour():
    """Forty random cities, whose shortest tour is known."""
    return Tour((1000 * np.random.default_rng(0).random((40, 2))).tolist()), -5529


def grid_tour():
    """On a grid of 8 by 8, in shuffled order, the shortest tour takes 64 steps to a neighbour."""
    cities = [(100 * x, 100 * y) for x in range(8) for y in range(8)]
    return Tour(np.random.default_rng(0).permutation(cities).tolist()), -6400


def knapsack():
    """A hundred items, each worth about its weight. The optimum is by dynamic programming."""
    rng = np.random.default_rng(1)
    weights = rng.integers(10, 1000, 100)
    game = Knapsack(weights.tolist(), np.maximum(weights + rng.integers(-100, 101, 100), 1).tolist())
    best = np.zeros(game.room + 1, int)
    for weight, worth in zip(game.weights, game.worths, strict=True):
        best[weight:] = np.maximum(best[weight:], best[:-weight] + worth)
    return game, best[-1]


def ft10():
    return JobShop(FT10), -930


def tsplib(name, optimum):
    """The cities are shuffled, since a280's file lists them along a good tour."""
    lines = (INSTANCES / f"{name}.tsp").read_text().splitlines()
    cities = [[float(word) for word in line.split()[1:]] for line in lines if line.strip()[:1].isdigit()]
    return Tour(np.random.default_rng(0).permutation(cities).tolist()), -optimum


def ta01():
    _, table = (INSTANCES / "ta01.txt").read_text().split("\n", 1)
    return JobShop(table), -1231


PROBLEMS = {make.__name__: make for make in (tour, grid_tour, knapsack, ft10, ta01)} | {
    "kroA100": functools.partial(tsplib, "kroA100", 21282),
    "a280": functools.partial(tsplib, "a280", 2579),
}


def searched(game, seconds, seed, **options):
    """The best solution's score, by playing its moves again."""
    state = game.copy()
    for move in playout.search(game, seconds=seconds, seed=seed, **options).best.moves:
        assert move in state.moves()
        state.play(move)
    assert state.is_over()
    return state.score(0)


def by_or_tools(game, seconds, seed):
    from benchmarks import or_tools

    solve = or_tools.shortest_tour if isinstance(game, Tour) else or_tools.shortest_schedule
    return -solve(game, seconds, seed)


METHODS = {"defaults": searched, "tree": functools.partial(searched, optimize=False), "or-tools": by_or_tools}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", metavar="PROBLEM", help=f"any of {', '.join(PROBLEMS)}")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=[*METHODS])
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    if unknown := set(arguments.problems) - set(PROBLEMS):
        parser.error(f"no problem {unknown.pop()!r}; choose from {', '.join(PROBLEMS)}")
    for name, method in itertools.product(arguments.problems or PROBLEMS, arguments.methods):
        if (name, method) != ("knapsack", "or-tools"):
            game, optimum = PROBLEMS[name]()
            scores = [METHODS[method](game, arguments.seconds, seed) for seed in range(arguments.seeds)]
            gaps = [abs(score / optimum - 1) for score in scores]
            print(f"{name:10} {method:9} mean {statistics.mean(gaps):.2%}, worst {max(gaps):.2%}", flush=True)


if __name__ == "__main__":
    main()
