"""python -m benchmarks.sweep [GAME ...]: every OpenSpiel game is played legally, or refused with a reason.

It takes each game with its defaults, and with the options that people commonly change. Each runs in a
process of its own, so that a crash or a hang is counted too. Takes a few minutes.
"""

import argparse
import collections
import multiprocessing
import pickle
import random
import sys
import time
import traceback

import pyspiel

import playout
from playout.adapters import from_openspiel
from playout.adapters._libraries import quietly
from playout.games import TicTacToe

PLAYED, REFUSED, FAILED = "played", "refused", "FAILED"

HOLDEM = "numRounds=4,numRanks=13,numHoleCards=2,numBoardCards=0 3 1 1"
SIX_SEATS = "numPlayers=6,blind=50 100 0 0 0 0,stack=900 900 900 900 900 900"
# Beside these, each switch of each game is flipped, and each game that can have more players gets more.
VARIANTS = [
    "add_noise(game=tic_tac_toe(),epsilon=0.1,seed=1)",
    "backgammon(scoring_type=full_scoring)",
    "bargaining(prob_end=0.2,discount=0.9)",
    "breakthrough(rows=6,columns=6)",
    "cached_tree(game=kuhn_poker())",
    "connect_four(rows=4,columns=5,x_in_row=3)",
    "gin_rummy(num_ranks=7,num_suits=3,hand_size=5,knock_card=5)",
    "go(board_size=9,handicap=0,komi=6.5)",
    "goofspiel(num_cards=5,points_order=descending,returns_type=total_points)",
    "hex(board_size=5)",
    "kuhn_poker(players=5)",
    "leduc_poker(players=3,suit_isomorphism=true)",
    "leduc_poker(starting_player=1)",
    "misere(game=leduc_poker())",
    "misere(game=tic_tac_toe())",
    "pig(winscore=20,horizon=20)",
    "quoridor(board_size=5,players=4)",
    "repeated_game(stage_game=matrix_pd(),num_repetitions=5)",
    "start_at(game=connect_four(),history=3;3)",
    "turn_based_simultaneous_game(game=goofspiel(num_cards=4))",
    "universal_poker(betting=limit,maxRaises=2 2)",
    "universal_poker(bettingAbstraction=fullgame)",
    "universal_poker(numPlayers=3,blind=100 100 100,stack=1200 1200 1200)",
    f"universal_poker({HOLDEM},firstPlayer=2 1 1 1)",
    f"universal_poker({HOLDEM},firstPlayer=3 1 1 1,{SIX_SEATS})",
    "zerosum(game=matrix_pd())",
]


def variants():
    for kind in pyspiel.registered_games():
        for option, default in kind.parameter_specification.items() if kind.default_loadable else ():
            if type(default) is bool and option != "ansi_color_output":
                yield f"{kind.short_name}({option}={str(not default).lower()})"
            elif option == "players" and default == 2 and kind.max_num_players > 2:
                yield f"{kind.short_name}(players={4 if kind.short_name == 'snake' else 3})"
    yield from VARIANTS


def loadable():
    return [kind.short_name for kind in pyspiel.registered_games() if kind.default_loadable]


def play(name, *, simulations=8, seconds=0.2):
    """One game on OpenSpiel's own state. Moves are searched for about `seconds`, and the rest are random."""
    state, luck = pyspiel.load_game(name).new_initial_state(), random.Random(0)
    try:
        game = from_openspiel(state)
    except playout.PlayoutError as refusal:
        return REFUSED, str(refusal).partition(": ")[2].partition(". ")[0]
    playout.check(game, games=1)
    searched, spent = 0, 0.0
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(luck.choices(*zip(*state.chance_outcomes(), strict=True))[0])
            continue
        seats = range(state.num_players()) if state.is_simultaneous_node() else [state.current_player()]
        actions = [luck.choice(state.legal_actions(seat) or [pyspiel.INVALID_ACTION]) for seat in seats]
        if spent < seconds:
            started = time.process_time()
            actions = [searched_action(state, seat, simulations) for seat in seats]
            searched, spent = searched + 1, spent + time.process_time() - started
        state.apply_actions(actions) if state.is_simultaneous_node() else state.apply_action(*actions)
    end = from_openspiel(state)
    assert end.is_over() and [end.score(seat) for seat in range(end.players)] == state.returns()
    return PLAYED, f"{searched} of {len(state.history())} moves searched"


def searched_action(state, seat, simulations):
    before = str(state), state.history()
    game = pickle.loads(pickle.dumps(from_openspiel(state)))
    result = playout.search(game, simulations=simulations, seed=1, player=seat)
    legal = state.legal_actions(seat) or [pyspiel.INVALID_ACTION]
    assert sorted(row.move for row in result.moves) == sorted(legal), "the moves are not OpenSpiel's"
    assert (str(state), state.history()) == before, "the caller's state has changed"
    assert game.move_name(result.move) and str(result) and isinstance(str(game), str)
    return result.move


def report(name, pipe):
    try:
        with quietly():
            pipe.send(play(name))
    except Exception as error:
        pipe.send((FAILED, traceback.format_exception_only(error)[0].strip()[:300]))


def in_a_process(name, limit):
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=report, args=(name, theirs))
    process.start()
    theirs.close()
    try:
        return ours.recv() if ours.poll(limit) else (FAILED, f"no answer in {limit:g} s")
    except EOFError:
        process.join()
        return FAILED, f"crashed with status {process.exitcode}"
    finally:
        process.kill()
        process.join()


def main():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.sweep", description=__doc__.partition(": ")[2]
    )
    parser.add_argument("games", nargs="*", metavar="GAME", help="such as go(board_size=9); default: all")
    parser.add_argument("--limit", type=float, default=120, help="seconds for each game (default: 120)")
    arguments = parser.parse_args()
    if unknown := {name.partition("(")[0] for name in arguments.games} - set(pyspiel.registered_names()):
        parser.error(f"OpenSpiel has no game {unknown.pop()!r}")
    playout.search(TicTacToe(), simulations=1)  # the engine is compiled once, before any clock runs
    counts = collections.Counter()
    for name in arguments.games or [*loadable(), *variants()]:
        started = time.perf_counter()
        verdict, detail = in_a_process(name, arguments.limit)
        counts[verdict] += 1
        print(f"{name:28} {verdict:8} {time.perf_counter() - started:5.1f} s  {detail}", flush=True)
    print(
        f"{counts.total()} games: {counts[PLAYED]} played, {counts[REFUSED]} refused, {counts[FAILED]} failed"
    )
    return bool(counts[FAILED])


if __name__ == "__main__":
    sys.exit(main())
