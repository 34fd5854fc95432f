"""Mistakes and matches at equal time: python -m benchmarks.strength SECTION ..."""

import argparse
import concurrent.futures
import csv
import functools
import math
import os

import pyspiel

import playout
from benchmarks import peers, trials
from benchmarks.matches import report
from benchmarks.speed import UNIFORM, ListConnectFour, Mancala, uncompiled
from playout.games import ConnectFour

MOVE_SECONDS = 0.1
QUICK = {"seconds": 0.005}


def bot_move(moves, seed):
    """OpenSpiel's C++ bot with its solver on."""
    game = pyspiel.load_game("connect_four")
    state = game.new_initial_state()
    for move in moves:
        state.apply_action(move)
    return peers.open_spiel_bot(game, 10**9, seed, solve=True, seconds=MOVE_SECONDS).step(state)


def mistakes_in(row):
    seed, moves, good = row
    chosen = [bot_move(moves, seed)]
    for playouts in ("informed", "uniform"):
        state = ConnectFour(playouts)
        for move in moves:
            state.play(move)
        chosen.append(playout.search(state, seconds=MOVE_SECONDS, seed=seed).move)
    return [str(move + 1) not in good for move in chosen]


def models_mistake(model, row):
    (seed, moves, good), state = row, ConnectFour()
    for move in moves:
        state.play(move)
    return [str(playout.search(state, seconds=MOVE_SECONDS, seed=seed, evaluator=model).move + 1) not in good]


def mistakes(arguments):
    if not arguments.positions:
        raise SystemExit("mistakes needs --positions")
    with open(arguments.positions, encoding="utf-8-sig") as file:
        table = enumerate(csv.DictReader(file, delimiter="\t"))
        rows = [(seed, [int(column) - 1 for column in row["moves"]], row["good"]) for seed, row in table]
    names, judge = ("open_spiel", "playout", "playout, uniform playouts"), mistakes_in
    if arguments.model:
        names, judge = (
            [arguments.model],
            functools.partial(models_mistake, playout.Model.load(arguments.model)),
        )
    with concurrent.futures.ProcessPoolExecutor(os.cpu_count()) as pool:
        counts = [sum(column) for column in zip(*pool.map(judge, rows, chunksize=32), strict=True)]
    for name, count in zip(names, counts, strict=True):
        rate = count / len(rows)
        error = 1.96 * math.sqrt(rate * (1 - rate) / len(rows))
        print(f"{name:28} {count} of {len(rows)}: {rate:.1%} ± {error:.1%}")


@playout.compiled
class Recorded(ConnectFour):
    """The bot needs the moves so far, and a player is given only the position."""

    def __init__(self):
        super().__init__()
        self.columns = [0] * 42

    def play(self, move):
        self.columns[self.filled.bit_count()] = move
        super().play(move)


def bot_player(state):
    return bot_move(state.columns[: state.filled.bit_count()], state.theirs % 2**31)


def bot(arguments):
    ours = {"seconds": MOVE_SECONDS, "game": ConnectFour()}
    report("Connect Four against open_spiel, 0.1 s", Recorded(), ours, bot_player, arguments.games)


def features(arguments):
    """Each row is the first setting against the second."""
    for title, a, b in (
        ("informed playouts", QUICK, QUICK | {"game": UNIFORM}),
        ("default c against twice that", QUICK, QUICK | {"selection": playout.UCT(c=2.8)}),
        ("3,000 simulations against 300", {"simulations": 3000}, {"simulations": 300}),
    ):
        report(f"Connect Four: {title}", ConnectFour(), a, b, arguments.games)


def options(arguments):
    """Their effects are small, and need longer searches and more games to show."""
    budget = {"seconds": 0.02}
    for state in (ConnectFour(), Mancala()):
        name = type(state).__name__
        for option in ("solve", "transpositions"):
            report(f"{name}: {option}", state, budget, budget | {option: False}, arguments.games)
    rave = budget | {"selection": playout.RAVE()}
    report("ConnectFour: RAVE", ConnectFour(), rave, budget, arguments.games)


def general_aids(arguments):
    for mixin in (trials.DecisiveMoves, trials.ShallowMinimax, trials.MoveAverages):
        for cls in (ListConnectFour, Mancala):
            game = uncompiled(cls) if mixin is trials.MoveAverages else cls
            aided = QUICK | {"game": trials.mixed(mixin, game)}
            report(f"{cls.__name__}: {mixin.__name__}", game(), aided, QUICK, arguments.games)


SECTIONS = {
    "mistakes": mistakes,
    "bot": bot,
    "features": features,
    "options": options,
    "trials": general_aids,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.strength", description=__doc__)
    parser.add_argument("sections", nargs="+", choices=SECTIONS)
    parser.add_argument("--games", type=int, default=200, help="in each match (default: 200)")
    parser.add_argument("--positions", help="a tab-separated file with the columns `moves` and `good`")
    parser.add_argument("--model", help="count the mistakes of a search with this learned model instead")
    arguments = parser.parse_args()
    for section in arguments.sections:
        SECTIONS[section](arguments)
