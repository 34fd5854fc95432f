"""python -m benchmarks.learning [GAME ...]: what a model is worth. Run it with nothing else going on.

Each game learns for two minutes, and then plays 200 games at 10 ms a move against the defaults without it.
"""

import argparse
import importlib
import statistics
import sys
from pathlib import Path

import playout
from benchmarks.timing import rates

EXAMPLES = Path(__file__).parent.parent / "examples"
sys.path[:0] = [str(EXAMPLES), str(EXAMPLES / "everyday")]

GAMES = {
    "mancala": "Mancala",
    "connect4_lists": "ListConnectFour",
    "isolation": "Isolation",
    "checkers": "Checkers",
    "dots_and_boxes": "DotsAndBoxes",
    "hex_union_find": "Hex",
}


def cost(game, model, simulations=5000):
    """Of a simulation with the model, in simulations with a uniform playout."""

    def search(**options):
        return lambda seed: playout.search(game, simulations=simulations, seed=seed, **options).simulations

    plain, guided = rates({"plain": search(), "guided": search(evaluator=model)}, 7).values()
    return plain / guided


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME", help=f"any of {', '.join(GAMES)}; default: all")
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--match", type=int, default=200, help="games")
    arguments = parser.parse_args()
    scores = []
    for name in arguments.games or GAMES:
        cls = getattr(importlib.import_module(name), GAMES[name])
        game = playout.compiled(type(cls.__name__, (cls,), {}))(
            **({"players": 2} if name == "isolation" else {})
        )
        model = playout.learn(game, seconds=arguments.seconds, seed=0)
        players = {"seconds": 0.01, "evaluator": model}, {"seconds": 0.01}
        result = playout.match(game, *players, games=arguments.match, seed=0)
        low, high = result.elo_interval
        scores.append(result.score)
        print(
            f"{name:16} {result.score:.1%}, Elo {result.elo:+.0f} ({low:+.0f} to {high:+.0f}); "
            f"a simulation costs {cost(game, model):.2f}; {model.games:,} games; {model._tuning}",
            flush=True,
        )
    print(f"median {statistics.median(scores):.1%}")


if __name__ == "__main__":
    main()
