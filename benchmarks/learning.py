"""python -m benchmarks.learning [GAME ...]: what a model is worth. Run it with nothing else going on.

Each game learns for two minutes, and then plays 200 games at 10 ms a move against the defaults without it.
With `--learners 16`, a model of so many learners plays one of two, after the same work.
"""

import argparse
import functools
import importlib
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import playout
from playout import games
from playout.arena.setups import Setups
from playout.contract.inputs import Reading
from playout.learning.model import Tuning
from playout.learning.starts import Starts
from playout.learning.survey import survey
from playout.learning.trainer import Trainer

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
BUILT_IN = {
    "tictactoe": games.TicTacToe,
    "connect4": games.ConnectFour,
    "othello": games.Othello,
    "pig": games.Pig,
    "random_tree": games.RandomTree,
    "hex": games.Hex,
    "gomoku": games.Gomoku,
    "go": functools.partial(games.Go, 9),
}
ROUNDS = 200


def new_game(name):
    if name in BUILT_IN:
        return BUILT_IN[name]()
    cls = getattr(importlib.import_module(name), GAMES[name])
    return playout.compiled(type(cls.__name__, (cls,), {}))(**({"players": 2} if name == "isolation" else {}))


def trained(game, learners, steps, work):
    """The learners take turns on one core, with the sizes that a run of `work` seconds has."""
    starts = Starts(Setups(game, 0))
    found = survey(starts.sample)
    trainer = Trainer(starts, found, [*range(learners, 2 * learners)], Reading(found.forms), work)
    for number in range(ROUNDS):
        trainer.train_by_steps(steps // ROUNDS, number / ROUNDS)
    return trainer.model(Tuning("Lookahead"))


def play(name, game, model, rival, count):
    players = ({"seconds": 0.01, "evaluator": one} for one in (model, rival))
    result = playout.match(game, *players, games=count, seed=0)
    low, high = result.elo_interval
    settings = model._tuning if model.is_used else "left out"
    print(
        f"{name:16} {result.score:.1%}, Elo {result.elo:+.0f} ({low:+.0f} to {high:+.0f}); "
        f"{model.games:,} games; {settings}",
        flush=True,
    )
    return result.score


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    names = f"any of {', '.join(GAMES)}, which are the default, or of {', '.join(BUILT_IN)}"
    parser.add_argument("games", nargs="*", metavar="GAME", help=names)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--match", type=int, default=200, help="games")
    parser.add_argument("--learners", type=int)
    parser.add_argument("--steps", type=int, default=20_000, help="with --learners")
    arguments = parser.parse_args()
    scores = []
    for name in arguments.games or GAMES:
        game = new_game(name)
        if arguments.learners:
            train = functools.partial(trained, game, steps=arguments.steps, work=2 * arguments.seconds)
            with ThreadPoolExecutor(2) as pool:
                models = [*pool.map(train, (arguments.learners, 2))]
        else:
            models = [playout.learn(game, seconds=arguments.seconds, seed=0), None]
        scores.append(play(name, game, *models, arguments.match))
    print(f"median {statistics.median(scores):.1%}")


if __name__ == "__main__":
    main()
