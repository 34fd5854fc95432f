"""Othello, Hex and Gomoku beside OpenSpiel's C++ bot: python -m benchmarks.boards SECTION ..."""

import argparse
import zlib

import pyspiel

import playout
from benchmarks import peers
from benchmarks.matches import report
from benchmarks.speed import ours
from benchmarks.strength import MOVE_SECONDS
from benchmarks.timing import compare
from playout.games import Gomoku, Hex, Othello

GAMES = {"othello": Othello, "hex": Hex, "gomoku": Gomoku}


def speed(name, arguments):
    """Plain UCT with uniform playouts, from the first position."""
    count = arguments.simulations
    rivals = {
        "playout": ours(GAMES[name](playouts="uniform"), count),
        "open_spiel": peers.open_spiel(name, count),
    }
    compare(f"{name.title()}, {count:,} simulations", rivals, arguments.rounds)


class Recorded(playout.Game):
    """OpenSpiel's own rules as the referee's game. Both libraries number the moves alike."""

    def __init__(self, name):
        self.name, self.history = name, []
        self.player = 0

    def state(self):
        state = pyspiel.load_game(self.name).new_initial_state()
        for move in self.history:
            state.apply_action(move)
        return state

    def moves(self):
        return self.state().legal_actions()

    def play(self, move):
        self.history.append(move)
        self.player = 1 - self.player

    def is_over(self):
        return self.state().is_terminal()

    def score(self, player):
        return self.state().returns()[player]


def bot_player(position):
    """OpenSpiel's C++ bot with its solver on."""
    state, seed = position.state(), zlib.crc32(bytes(position.history)) >> 1
    return peers.open_spiel_bot(state.get_game(), 10**9, seed, solve=True, seconds=MOVE_SECONDS).step(state)


def bot(name, arguments):
    """Default options, at equal time."""
    player = {"seconds": MOVE_SECONDS, "game": GAMES[name]()}
    title = f"{name.title()} against open_spiel, {MOVE_SECONDS} s"
    report(title, Recorded(name), player, bot_player, arguments.games)


def knowledge(name, arguments):
    """Default options against uniform playouts with UCT, and with RAVE, at equal time."""
    budget = {"seconds": 0.01}
    for selection in (playout.UCT(), playout.RAVE()):
        uniform = budget | {"game": GAMES[name](playouts="uniform"), "selection": selection}
        title = f"{name.title()} against uniform {type(selection).__name__}, 0.01 s"
        report(title, GAMES[name](), budget, uniform, arguments.games)


SECTIONS = {"speed": speed, "bot": bot, "knowledge": knowledge}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.boards", description=__doc__)
    parser.add_argument("sections", nargs="+", choices=SECTIONS)
    parser.add_argument("--only", choices=GAMES, help="one game (default: all three)")
    parser.add_argument("--games", type=int, default=40, help="in each match (default: 40)")
    parser.add_argument("--rounds", type=int, default=3, help="searches of each side (default: 3)")
    parser.add_argument("--simulations", type=int, default=100_000, help="in each search (default: 100000)")
    arguments = parser.parse_args()
    for section in arguments.sections:
        for name in [arguments.only] if arguments.only else GAMES:
            SECTIONS[section](name, arguments)
