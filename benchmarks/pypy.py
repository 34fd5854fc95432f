"""python -m benchmarks.pypy [GAME ...]: games in everyday Python, compiled against a plain UCT on PyPy."""

import argparse
import importlib
import math
import os
import statistics
import subprocess
import time
from pathlib import Path

import playout
from benchmarks.everyday import GAMES

FOLDER = Path(__file__).parent
PLAIN_UCT = {"selection": playout.UCT(c=math.sqrt(2)), "solve": False, "transpositions": False}
# One needs NumPy, and the other a newer Python than Debian's PyPy.
LEFT_OUT = ("gomoku_numpy", "love_letter")
OUR_SECONDS, WARM_UP_ROUNDS = 0.1, 3


def measure(name, pypy, rounds):
    cls = getattr(importlib.import_module(name), GAMES[name])
    game = playout.compiled(type(cls.__name__, (cls,), {}))()
    count = playout.search(game, seconds=OUR_SECONDS, seed=0, **PLAIN_UCT).simulations
    command = [pypy, FOLDER / "plain_uct.py", name, GAMES[name], str(count)]
    environment = os.environ | {"PYTHONPATH": str(FOLDER.parent / "examples" / "everyday")}
    pipes, pairs = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}, []
    with subprocess.Popen(command, env=environment, **pipes) as peer:
        for seed in range(WARM_UP_ROUNDS + rounds):
            started = time.perf_counter()
            playout.search(game, simulations=count, seed=seed, **PLAIN_UCT)
            ours = count / (time.perf_counter() - started)
            print(file=peer.stdin)
            pairs.append((ours, float(peer.stdout.readline())))
    ours, theirs = map(statistics.median, zip(*pairs[WARM_UP_ROUNDS:], strict=True))
    print(f"{name:16} compiled {ours:>9,.0f}/s   PyPy {theirs:>9,.0f}/s   {ours / theirs:5.1f}x", flush=True)
    return ours / theirs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME", help=f"any of {', '.join(GAMES)}")
    parser.add_argument("--pypy", default="pypy3", help="the program")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    names = arguments.games or [name for name in GAMES if name not in LEFT_OUT]
    ratios = [measure(name, arguments.pypy, arguments.rounds) for name in names]
    print(f"median {statistics.median(ratios):.1f}x")


if __name__ == "__main__":
    main()
