"""python -m benchmarks.soak: a long search on two threads under a memory cap, and the answer to Ctrl-C."""

import argparse
import os
import re
import signal
import statistics
import threading
import time
from pathlib import Path

import playout
from playout.games import ConnectFour


def mebibytes(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def interrupt(tree):
    """The seconds from the signal to the exception."""
    sent = []

    def send():
        sent.append(time.perf_counter())
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, send).start()
    try:
        tree.search(seconds=60)
    except KeyboardInterrupt:
        return time.perf_counter() - sent[0]
    raise SystemExit("the search ended without an interruption")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--minutes", type=int, default=20)
    parser.add_argument("--memory", default="256MB")
    arguments = parser.parse_args()
    tree = playout.Tree(ConnectFour(), threads=2, memory=arguments.memory, seed=0)
    before, total = mebibytes("VmRSS"), 0
    for minute in range(1, arguments.minutes + 1):
        result = tree.search(seconds=60)
        total += result.simulations
        visits = sum(stats.visits for stats in result.moves)
        print(
            f"{minute:3} min  {total:>13,} simulations  {visits - total:+} visits more at the root  "
            f"{mebibytes('VmRSS') - before:4.0f} MiB now, {mebibytes('VmHWM') - before:4.0f} MiB at the peak",
            flush=True,
        )
    delays = [1000 * interrupt(tree) for _ in range(30)]
    print(f"Ctrl-C, 30 times: median {statistics.median(delays):.0f} ms, longest {max(delays):.0f} ms")


if __name__ == "__main__":
    main()
