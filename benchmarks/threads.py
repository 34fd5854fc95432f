"""python -m benchmarks.threads speed|strength: what threads are worth. Run it with nothing else going on."""

import argparse
import sys
from pathlib import Path

import playout
from benchmarks.matches import report
from benchmarks.timing import rates
from playout.games import ConnectFour, Game2048, Go, Hex, Othello
from playout.native.system import cores

EXAMPLES = Path(__file__).parent.parent / "examples"
sys.path[:0] = [str(EXAMPLES), str(EXAMPLES / "everyday")]

from hearts import Hearts  # noqa: E402
from love_letter import LoveLetter  # noqa: E402
from mancala import Mancala  # noqa: E402

COUNTS = [count for count in (1, 2, 4, 8, 16, 32, 64) if count <= cores()]
SEARCHES = [
    (ConnectFour, 1_000_000),
    (ConnectFour, 100_000),
    (ConnectFour, 10_000),
    (Mancala, 500_000),
    (Othello, 200_000),
    (Hex, 100_000),
    (Go, 10_000),
    (Game2048, 100_000),
    (Hearts, 50_000),
    (LoveLetter, 200_000),
]
# Equal time shows what the threads gain, and equal simulations what sharing a tree costs.
MATCHES = [
    (ConnectFour, {"seconds": 0.01}),
    (ConnectFour, {"simulations": 10_000}),
    (Hex, {"seconds": 0.01}),
    (Hex, {"simulations": 1000}),
]


def search(state, simulations, threads):
    return lambda seed: playout.search(state, simulations=simulations, threads=threads, seed=seed).simulations


def speed(arguments):
    print(f"{'threads':24}" + f"{1:>12}" + "".join(f"{count:>7}" for count in COUNTS[1:]))
    for cls, simulations in SEARCHES:
        game = playout.compiled(type(cls.__name__, (cls,), {})) if cls in (Hearts, LoveLetter) else cls
        rivals = {count: search(game(), simulations, count) for count in COUNTS}
        one, *more = rates(rivals, arguments.rounds).values()
        ratios = "".join(f"{rate / one:>6.1f}x" for rate in more)
        print(f"{cls.__name__:12} {simulations:>11,}{one:>10,.0f}/s{ratios}", flush=True)


def strength(arguments):
    for cls, budget in MATCHES:
        title = f"{cls.__name__}, {budget}, {arguments.threads} against 1"
        report(title, cls(), budget | {"threads": arguments.threads}, budget, arguments.games)


if __name__ == "__main__":
    sections = {"speed": speed, "strength": strength}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.threads", description=__doc__)
    parser.add_argument("sections", nargs="+", choices=sections)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--games", type=int, default=200, help="in each match (default: 200)")
    parser.add_argument("--threads", type=int, default=cores(), help="in the matches (default: every core)")
    given = parser.parse_args()
    for section in given.sections:
        sections[section](given)
