"""python -m benchmarks.everyday [GAME ...]: games in everyday Python, compiled against plain.

With `--unseen` they are the games to which nothing is tuned.
"""

import argparse
import importlib
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import playout
from benchmarks.timing import rates

sys.path.insert(0, str(Path(__file__).parent.parent / "examples" / "everyday"))

GAMES = {
    "cant_stop": "CantStop",
    "checkers": "Checkers",
    "delivery_route": "DeliveryRoute",
    "dots_and_boxes": "DotsAndBoxes",
    "gomoku_numpy": "Gomoku",
    "hearts": "Hearts",
    "hex_union_find": "Hex",
    "love_letter": "LoveLetter",
    "tictactoe_text": "TicTacToe",
}
PLAIN_SECONDS = 0.5
# A longer search of a short game mostly goes down lines that have ended, and runs none of the game's code.
MOST_SIMULATIONS = 5000


def measure(title, make_plain, make_compiled, rounds):
    """Both sides run as many simulations, with neither proofs nor transpositions. Returns the ratio."""
    options = {"solve": False, "transpositions": False}
    budget = {"seconds": PLAIN_SECONDS, "simulations": MOST_SIMULATIONS}
    count = playout.search(make_plain(), seed=0, **budget, **options).simulations
    started = time.perf_counter()
    playout.Tree(make_compiled(), **options)
    waited, interpreted = time.perf_counter() - started, []

    def search(make):
        def run(seed):
            result = playout.search(make(), simulations=count, seed=seed, **options)
            interpreted.append(result.interpreted)
            return result.simulations

        return run

    quick, slow = rates({"compiled": search(make_compiled), "plain": search(make_plain)}, rounds).values()
    print(
        f"{title:16} compiled {quick:>9,.0f}/s   plain {slow:>7,.0f}/s   {quick / slow:5.1f}x   "
        f"compiling {waited:.1f} s   interpreted {sum(interpreted)}",
        flush=True,
    )
    return quick / slow


def unseen_game(name):
    found = vars(importlib.import_module(f"benchmarks.unseen.{name}")).values()
    return [one for one in found if isinstance(one, type) and issubclass(one, playout.Game)][-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME", help=f"any of {', '.join(GAMES)}; default: all")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--unseen", action="store_true")
    arguments = parser.parse_args()
    unseen = sorted(path.stem for path in Path(__file__).with_name("unseen").glob("[!_]*.py"))
    ratios = []
    with tempfile.TemporaryDirectory() as os.environ["PLAYOUT_CACHE_DIR"]:
        for name in arguments.games or (unseen if arguments.unseen else GAMES):
            cls = unseen_game(name) if name in unseen else getattr(importlib.import_module(name), GAMES[name])
            compiled = playout.compiled(type(cls.__name__, (cls,), {}))
            ratios.append(measure(name, cls, compiled, arguments.rounds))
    print(f"median {statistics.median(ratios):.1f}x")


if __name__ == "__main__":
    main()
