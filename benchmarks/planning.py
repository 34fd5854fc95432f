"""python -m benchmarks.planning [SECTION ...]. Run it with nothing else going on.

`jobshop` takes about 4 seconds for each seed, and `cartpole` about 8.
"""

import argparse
import statistics
import time

import playout
from examples.cartpole import balance
from examples.job_shop import FT06, FT10, JobShop

FT06_OPTIMUM, FT10_OPTIMUM = 55, 930


class Sampler(JobShop):
    """Random sampling in machine code: its one move is `batch` of the search's own playouts, with no tree."""

    stochastic = True

    def __init__(self, table, batch):
        super().__init__(table)
        self.batch = batch
        self.offered = [0] * len(self.job_free)
        self.shortest = 0

    def moves(self):
        yield 0

    def play(self, move):
        steps = self.steps_left
        for _ in range(self.batch):
            while self.steps_left > 0:
                count = 0
                for job in super().moves():
                    self.offered[count] = job
                    count += 1
                super().play(self.offered[self.rng.integers(count)])
            if self.shortest == 0 or max(self.job_free) < self.shortest:
                self.shortest = max(self.job_free)
            for job in range(len(self.job_free)):
                self.steps_done[job] = self.job_free[job] = 0
            for machine in range(len(self.machine_free)):
                self.machine_free[machine] = 0
            self.steps_left = steps

    def is_over(self):
        return self.shortest > 0

    def score(self, player):
        return -self.shortest


def sample(table, seed, *, seconds=None, playouts=None, batch=500):
    """The shortest schedule, and the number of playouts. Only the time inside the batches counts."""
    # New machine code is first compared with the interpreter, which could not afford a whole batch.
    playout.search(Sampler(table, 1), simulations=1)
    shortest, done, spent = float("inf"), 0, 0.0
    while spent < seconds if playouts is None else done < playouts:
        result = playout.search(Sampler(table, batch), simulations=1, seed=seed << 32 | done)
        shortest, done, spent = min(shortest, -result.value), done + batch, spent + result.seconds
    return shortest, done


def seconds_to_optimum(seed):
    tree, spent = playout.Tree(JobShop(FT06), seed=seed), 0.0
    while spent < 1:
        result = tree.search(simulations=500)
        spent += result.seconds
        if result.best.score == -FT06_OPTIMUM:
            return spent
    return None


def jobshop(seeds):
    times = [spent for spent in map(seconds_to_optimum, range(seeds)) if spent is not None]
    spread = (
        f"; median {statistics.median(times) * 1000:.1f} ms, longest {max(times) * 1000:.1f} ms"
        if times
        else ""
    )
    print(f"ft06: the optimum, {FT06_OPTIMUM}, within a second on {len(times)} of {seeds} seeds{spread}")

    def search(seed, **options):
        result = playout.search(JobShop(FT10), seconds=1, seed=seed, **options)
        return -result.best.score, result.simulations

    rivals = {
        "random sampling": lambda seed: sample(FT10, seed, seconds=1),
        "search, default options": search,
        "search, UCT(c=100)": lambda seed: search(seed, selection=playout.UCT(c=100)),
    }
    rounds = [[run(seed) for run in rivals.values()] for seed in range(seeds)]
    print(
        f"ft10, whose optimum is {FT10_OPTIMUM}: the shortest schedule after one second, over {seeds} seeds"
    )
    for place, name in enumerate(rivals):
        lengths, playouts = zip(*(runs[place] for runs in rounds), strict=True)
        wins = sum(runs[place][0] < runs[0][0] for runs in rounds)
        print(
            f"  {name:24} mean {statistics.mean(lengths):6.1f}, from {min(lengths):g} to {max(lengths):g}, "
            f"{statistics.median(playouts):9,.0f} playouts" + f", beats sampling on {wins}" * (place > 0)
        )


def cartpole(seeds, simulations=20):
    for seed in range(seeds):
        started = time.perf_counter()
        steps = balance(seed, simulations)
        each = (time.perf_counter() - started) / steps
        print(
            f"CartPole-v1, seed {seed}: {steps} steps of 500, "
            f"at {simulations} simulations and {each * 1000:.0f} ms a step",
            flush=True,
        )


SECTIONS = {"jobshop": jobshop, "cartpole": cartpole}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.planning")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="jobshop or cartpole; default: both")
    parser.add_argument("--seeds", type=int, default=5, help="runs of each (default: 5)")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no section {unknown.pop()!r}; choose from {', '.join(SECTIONS)}")
    if arguments.seeds < 1:
        parser.error("--seeds must be at least 1")
    for section in arguments.sections or SECTIONS:
        SECTIONS[section](arguments.seeds)
