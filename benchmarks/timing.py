"""Runs rivals in turn, so that a busy moment hits them alike, and prints their medians and ratios."""

import gc
import statistics
import time


def rates(rivals, rounds):
    """`rivals` maps a name to a function of a seed that returns its count of simulations."""
    measured = {name: [] for name in rivals}
    for seed in range(rounds + 1):
        for name, search in rivals.items():
            gc.collect()
            started = time.perf_counter()
            simulations = search(seed)
            if seed:  # the first round compiles and warms up
                measured[name].append(simulations / (time.perf_counter() - started))
    return {name: statistics.median(values) for name, values in measured.items()}


def compare(title, rivals, rounds):
    """The first rival is set against each of the others."""
    (ours, our_rate), *others = rates(rivals, rounds).items()
    for name, rate in others:
        print(
            f"{title:38} {ours} {our_rate:>11,.0f}/s   {name} {rate:>11,.0f}/s   {our_rate / rate:.2f}x",
            flush=True,
        )
