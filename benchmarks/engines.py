"""python -m benchmarks.engines [ENGINE ...]: published engines through a whole game, compiled against plain.

It needs the extra `engines`. With `--catan GAMES` it plays Catanatron's own bots instead.
"""

import argparse
import importlib
import itertools
import os
import pkgutil
import random
import statistics
import tempfile
import time
from unittest import mock

import playout
from benchmarks import wrapped
from playout.arena.statistics import wilson_interval
from playout.cursors.compiled.build import Build

ENGINES = [module.name for module in pkgutil.iter_modules(wrapped.__path__) if module.name[0] != "_"]
BARE = {"solve": False, "transpositions": False}
FOR_A_MOVE = {"seconds": 0.02, "simulations": 300}
# A longer search of a short game mostly goes down lines that have ended, and runs none of the game's code.
FOR_A_TIMING = {"seconds": 0.3, "simulations": 5000}
FOR_A_START = {"seconds": 3, "simulations": 16}
TIMED_POSITIONS = 5


def compiled(cls):
    return playout.compiled(type(cls.__name__, (cls,), {}))


def timed(search, *arguments, **options):
    """The result, and the seconds of the whole call, with any copying and packing."""
    started = time.perf_counter()
    result = search(*arguments, **options)
    return result, time.perf_counter() - started


def plain_rate(state, options):
    """A plain search tests the rules in its first simulations, so those are left out of its time."""
    tree = playout.Tree(state, **options)
    tree.search(**FOR_A_START)
    result, seconds = timed(tree.search, **FOR_A_TIMING)
    return result.simulations / seconds


def ends_game(state, move):
    after = state.copy()
    after.play(move)
    return after.is_over()


def play_through(state, options):
    """Search each position with a choice. Yields a copy of it, the result and the seconds.

    Where the search has not tried every move, the game goes on with a random one. It never folds early.
    """
    rng, choices = random.Random(1), itertools.count(1)
    while not state.is_over():
        move = rng.choice(moves := list(state.moves()))
        if len(moves) > 1:
            result, seconds = timed(playout.search, state, **FOR_A_MOVE, **options)
            yield state.copy(), result, seconds
            move = result.move if result.simulations >= len(moves) else move
            if next(choices) < TIMED_POSITIONS:
                move = next((other for other in [move, *moves] if not ends_game(state, other)), move)
        state.play(move)


def measure(title, cls, options):
    """Prints one line, and returns the median ratio."""
    random.seed(1)
    options, rates, ratios = {"seed": 0} | BARE | options, [], []
    playout.search(cls(), simulations=1, **options)  # compiles the search itself, which all games share
    with mock.patch.object(Build, "__init__", autospec=True, side_effect=Build.__init__) as builds:
        positions, results, waits = map(list, zip(*play_through(compiled(cls)(), options), strict=True))
        count = min(TIMED_POSITIONS, len(positions))
        for state in (positions[at * len(positions) // count] for at in range(count)):
            quick, quick_seconds = timed(playout.search, state, **FOR_A_TIMING, **options)
            state.__class__ = cls
            results.append(quick)
            rates.append(quick.simulations / quick_seconds)
            ratios.append(rates[-1] / plain_rate(state, options))
    share = max(result.interpreted / max(result.simulations, 1) for result in results)
    print(
        f"{title:13} {len(positions):4} positions   compiled {statistics.median(rates):>9,.0f}/s   "
        f"median {statistics.median(ratios):5.1f}x   worst {min(ratios):5.1f}x   interpreted {share:6.1%}   "
        f"builds {builds.call_count}   first search {waits[0]:4.1f} s",
        flush=True,
    )
    return statistics.median(ratios)


def play_catan(games, simulations):
    """Playout moves first in every other game. A game that reaches the limit of turns is not a win."""
    from catanatron import Game, Player, RandomPlayer
    from catanatron.players.search import VictoryPointPlayer
    from catanatron.players.weighted_random import WeightedRandomPlayer

    from benchmarks.wrapped.catan import COLORS, Wrapped

    game_class = compiled(Wrapped)

    class Searcher(Player):
        def decide(self, game, actions):
            if len(actions) == 1:
                return actions[0]
            state = game_class(game.copy())
            # The search must not know the order of the development cards.
            random.shuffle(state.engine.state.development_listdeck)
            return playout.search(state, simulations=simulations, seed=random.getrandbits(32)).move

    def new_game(bot, seat, seeds):
        """The engine draws the seats from the seed."""
        dealt = (Game([Searcher(COLORS[0]), bot(COLORS[1])], seed=seed) for seed in seeds)
        return next(game for game in dealt if game.state.colors[seat] == COLORS[0])

    for bot in (RandomPlayer, WeightedRandomPlayer, VictoryPointPlayer):
        seeds = itertools.count(1)
        wins = sum(new_game(bot, number % 2, seeds).play() == COLORS[0] for number in range(games))
        low, high = wilson_interval(wins / games, games)
        print(
            f"against {bot.__name__:22} {wins} of {games}   {wins / games:6.1%} ({low:.1%} to {high:.1%})",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "engines", nargs="*", metavar="ENGINE", help=f"any of {', '.join(ENGINES)}; default: all"
    )
    parser.add_argument("--catan", type=int, metavar="GAMES", help="games against each of Catanatron's bots")
    parser.add_argument(
        "--simulations", type=int, default=100, help="for a move of those games (default: 100)"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.engines) - set(ENGINES):
        parser.error(f"no engine {unknown.pop()!r}; choose from {', '.join(ENGINES)}")
    if arguments.catan:
        play_catan(arguments.catan, arguments.simulations)
        return
    ratios = []
    with tempfile.TemporaryDirectory() as os.environ["PLAYOUT_CACHE_DIR"]:
        for name in arguments.engines or ENGINES:
            module = importlib.import_module(f"{wrapped.__name__}.{name}")
            ratios.append(measure(name, module.Wrapped, getattr(module, "OPTIONS", {})))
    print(f"median {statistics.median(ratios):.1f}x")


if __name__ == "__main__":
    main()
