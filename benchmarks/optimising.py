"""python -m benchmarks.optimising [PROBLEM ...]: the gap to the optimum, with and without `optimize`."""

import argparse
import itertools
import math
import statistics

import numpy as np

import playout
from examples.job_shop import FT10, JobShop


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


PROBLEMS = {make.__name__: make for make in (tour, grid_tour, knapsack, ft10)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", metavar="PROBLEM", help=f"any of {', '.join(PROBLEMS)}")
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    for name in arguments.problems or PROBLEMS:
        game, optimum = PROBLEMS[name]()
        for options in ({}, {"optimize": False}):
            results = (
                playout.search(game, seconds=arguments.seconds, seed=seed, **options)
                for seed in range(arguments.seeds)
            )
            gaps = [abs(result.best.score / optimum - 1) for result in results]
            print(f"{name:10} {options!s:20} mean {statistics.mean(gaps):.2%}, worst {max(gaps):.2%}")


if __name__ == "__main__":
    main()
