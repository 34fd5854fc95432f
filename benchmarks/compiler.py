"""python -m benchmarks.compiler CHECKOUT [GAME ...]: this compiler beside another checkout's.

The games are those of `unseen`, to which nothing is tuned, or with `--engines` those of `wrapped`. Each side
has its own processes and its own cache, and they take turns.
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
ROUND_SECONDS, MOST_SIMULATIONS = 0.1, 20_000
# It answers with the seconds of its first search, and then with those of each search that it is asked for.
SERVER = """
import importlib, random, sys, time, playout
random.seed(1)
module = importlib.import_module(sys.argv[1])
games = [one for one in vars(module).values() if isinstance(one, type) and issubclass(one, playout.Game)]
state = playout.compiled(getattr(module, "Wrapped", games[-1]))()
options = {"solve": False, "transpositions": False} | getattr(module, "OPTIONS", {})
started = time.perf_counter()
playout.search(state, simulations=10, seed=0, **options)
print(time.perf_counter() - started, flush=True)
for line in sys.stdin:
    simulations, seed = map(int, line.split())
    tree = playout.Tree(state, seed=seed, **options)
    started = time.perf_counter()
    tree.search(simulations=simulations)
    print(time.perf_counter() - started, flush=True)
"""


@contextlib.contextmanager
def serving(checkout, cache, module):
    """The process, and the seconds of its first search."""
    path = os.pathsep.join(map(str, [checkout / "src", HERE.parent, os.environ.get("PYTHONPATH", "")]))
    environment = os.environ | {"PYTHONPATH": path, "PLAYOUT_CACHE_DIR": cache}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([sys.executable, "-c", SERVER, module], env=environment, **pipes) as server:
        yield server, float(server.stdout.readline())


def seconds(server, simulations, seed):
    print(simulations, seed, file=server.stdin)
    return float(server.stdout.readline())


def measure(sides, module, rounds):
    """Prints a line. Returns our speed, time to compile and time to start warm, as multiples of theirs."""
    cold = []
    for side in sides:
        with serving(*side, module) as (_, waited):
            cold.append(waited)
    with serving(*sides[0], module) as (ours, our_wait), serving(*sides[1], module) as (theirs, their_wait):
        count = min(int(50 * ROUND_SECONDS / seconds(theirs, 50, 0)) + 1, MOST_SIMULATIONS)
        _, *pairs = [(seconds(ours, count, seed), seconds(theirs, count, seed)) for seed in range(rounds + 1)]
    speed = statistics.median(there / here for here, there in pairs)
    print(
        f"{module.rpartition('.')[2]:17} {count / statistics.median(here for here, _ in pairs):>9,.0f}/s  "
        f"{speed:5.2f}x  cold {cold[0]:5.2f} s ({cold[1]:5.2f})  warm {our_wait:5.2f} s ({their_wait:5.2f})",
        flush=True,
    )
    return speed, cold[0] / cold[1], our_wait / their_wait


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("games", nargs="*", metavar="GAME", help="a file's name without .py; default: all")
    parser.add_argument("--engines", action="store_true")
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    folder = "wrapped" if arguments.engines else "unseen"
    names = arguments.games or sorted(path.stem for path in (HERE / folder).glob("[!_]*.py"))
    with tempfile.TemporaryDirectory() as our_cache, tempfile.TemporaryDirectory() as their_cache:
        sides = [(HERE.parent, our_cache), (arguments.checkout.resolve(), their_cache)]
        for side in sides:
            with serving(*side, "playout.games.tictactoe"):  # compiles the search itself
                pass
        found = [measure(sides, f"benchmarks.{folder}.{name}", arguments.rounds) for name in names]
    speed, cold, warm = map(statistics.median, zip(*found, strict=True))
    print(f"medians: speed {speed:.2f}x   time to compile {cold:.2f}x   time to start warm {warm:.2f}x")


if __name__ == "__main__":
    main()
