"""python -m benchmarks.many [SECTION ...]: many small searches of Connect Four."""

import argparse
import resource
import sys
import time

import playout
from benchmarks.timing import compare
from playout.contract.random_games import random_positions
from playout.games import ConnectFour
from playout.native.system import cores

TREES, SIMULATIONS = 2000, 32


def positions(count):
    return [state.copy() for state in random_positions(ConnectFour(), playout.Rng(0), count)]


def together(states, simulations=SIMULATIONS, **options):
    """Every result is read."""
    return lambda seed: sum(
        result.simulations
        for result in playout.search_many(states, simulations=simulations, seed=seed, **options)
    )


def loop(rounds):
    states = positions(TREES)

    def one_by_one(seed):
        return sum(playout.search(state, simulations=SIMULATIONS, seed=seed).simulations for state in states)

    compare(f"{TREES:,} searches of {SIMULATIONS}", {"many": together(states), "a loop": one_by_one}, rounds)


def threads(rounds):
    states = positions(TREES)
    for simulations in (SIMULATIONS, 800):
        rivals = {f"{n} threads": together(states, simulations, threads=n) for n in (cores(), 1)}
        compare(f"{TREES:,} searches of {simulations}", rivals, rounds)


def scale(_):
    """Run it first, since it reads the peak of the process's memory."""

    def peak():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1000)

    states = positions(100 * TREES)
    together(states[:10])(0)
    before = peak()
    for count in (TREES, 10 * TREES, 100 * TREES):
        started = time.perf_counter()
        together(states[:count])(0)
        seconds, size = time.perf_counter() - started, peak() - before
        print(f"{count:>7,} trees: {seconds / count * 1e6:.0f} µs and {size / count / 1000:.1f} kB for each")


SECTIONS = {"scale": scale, "loop": loop, "threads": threads}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.many")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    for section in arguments.sections or SECTIONS:
        SECTIONS[section](arguments.rounds)
