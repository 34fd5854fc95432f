"""Go: speed beside OpenSpiel, and matches against GNU Go and Pachi."""

import argparse
import collections
import contextlib
import math
import os
import shutil
import time
from pathlib import Path

import playout
from playout.games.go import Go, choose_move
from playout.go.gtp.client import Engine
from playout.go.gtp.thinking import Thinker

KOMI = 7.5
COLORS = ("black", "white")
GNUGO = "--mode", "gtp", "--level", "10", "--chinese-rules", "--capture-all-dead"
PACHI = "--patterns", "--nodcnn", "-d0", "-r", "chinese", "-t", "=5000", "threads=1,pondering=0"
FIRST_SECONDS = 0.2  # for our first move, if Pachi has yet to make one


def speed(arguments):
    """OpenSpiel's playouts also fill eyes, so its work differs."""
    from benchmarks import peers
    from benchmarks.speed import ours
    from benchmarks.timing import compare, rates

    for size, simulations in ((9, 10_000), (19, 2_000)):
        rivals = {
            "playout": ours(Go(size, KOMI, playouts="uniform"), simulations),
            "open_spiel": peers.open_spiel(f"go(board_size={size},komi={KOMI})", simulations),
        }
        compare(f"Go {size}x{size}, uniform, plain UCT", rivals, arguments.rounds)
    for size in (9, 19):

        def search(seed, size=size):
            return playout.search(Go(size, KOMI), simulations=10_000, seed=seed).simulations

        rate = rates({"playout": search}, arguments.rounds)["playout"]
        print(f"{f'Go {size}x{size}, defaults':38} playout {rate:>11,.0f}/s")


def play_against(engine, name, state, seat, think, clock):
    """One game. Returns our score from 0 to 1, and how it ended. `clock` adds up each side's seconds."""
    engine.ask(f"boardsize {state.size}")
    engine.ask(f"komi {state.komi}")
    played = []
    while not state.is_over():
        started, is_ours = time.perf_counter(), state.player == seat
        if is_ours:
            move = choose_move(state, think(state, played))
            reply = "resign" if move is None else state.move_name(move)
        else:
            reply = engine.ask(f"genmove {COLORS[state.player]}")
        clock["we" if is_ours else name] += time.perf_counter() - started
        clock["our moves" if is_ours else "their moves"] += 1
        if reply == "resign":
            return float(not is_ours), f"{COLORS[state.player]} resigns at move {len(played) + 1}"
        if is_ours:
            engine.ask(f"play {COLORS[seat]} {reply}")
        # GNU Go knows simple ko only, so it may repeat a position. That is let through.
        forgetful = state.copy()
        forgetful.set_up()
        played.append(forgetful.parse_move(reply))
        state = state if state.is_legal(played[-1]) else forgetful
        state.play(played[-1])
    verdict = engine.ask("final_score")
    score = {"B": 1.0 - seat, "W": float(seat)}.get(verdict[0], 0.5)
    return score, f"{verdict} by {name}'s count, {state.margin():+g} by ours, after {len(played)} moves"


def wilson(share, games, z=1.96):
    reach = z * math.sqrt(share * (1 - share) / games + (z / (2 * games)) ** 2)
    return [(share + z * z / (2 * games) + sign * reach) / (1 + z * z / games) for sign in (-1, 1)]


def match(arguments, name, command, thinker):
    """`command(seed)` starts the opponent, and `thinker(seed, clock)` gives our search for one game."""
    total, games, clock = 0.0, arguments.games, collections.Counter()
    playout.search(Go(arguments.size, KOMI), simulations=1)  # compiling is not thinking
    for game in range(games):
        seat, seed = game % 2, arguments.seed + game
        with contextlib.closing(Engine(command(seed), timeout=600)) as engine:
            state, think = Go(arguments.size, KOMI), thinker(seed, clock)
            score, ending = play_against(engine, name, state, seat, think, clock)
        total += score
        print(f"{game + 1:3} as {COLORS[seat]}: {score:g}  {ending}", flush=True)
    low, high = wilson(total / games, games)
    print(f"{total:g} of {games} against {name}: {total / games:.1%} (95% interval {low:.1%} to {high:.1%})")
    ours, theirs = clock["we"] / clock["our moves"], clock[name] / clock["their moves"]
    print(f"seconds a move: Playout {ours:.3f}, {name} {theirs:.3f}")


def against_gnugo(arguments):
    """A fixed number of simulations, with a fresh tree at every move."""
    program = shutil.which("gnugo") or shutil.which("gnugo", path="/usr/games") or "gnugo"

    def thinker(seed, _):
        return lambda state, played: playout.search(
            state, simulations=arguments.simulations, seed=10_000 * seed + len(played) + 1
        )

    match(arguments, "GNU Go", lambda seed: [program, *GNUGO, "--seed", str(seed + 1)], thinker)


def against_pachi(arguments):
    """Equal time. Both sides keep their trees from move to move, and neither thinks on the other's time."""
    os.environ["DATA_DIR"] = str(arguments.pachi.resolve().parent)  # where it finds its patterns

    def thinker(seed, clock):
        trees, noted = Thinker(lambda state: playout.Tree(state, seed=seed)), []

        def think(state, played):
            started = time.monotonic()
            for move in played[len(noted) :]:
                trees.note(move)
            noted[:] = played
            # Pachi's mean time, less a share of what we have overspent outside the search.
            usual = clock["Pachi"] / clock["their moves"] if clock["their moves"] else FIRST_SECONDS
            excess = clock["we"] - usual * clock["our moves"]
            seconds = min(max(usual - excess / 10, usual / 2), 2 * usual)
            return trees.tree(state).search(deadline=started + seconds)

        return think

    program = str(arguments.pachi.resolve())
    match(arguments, "Pachi", lambda seed: [program, "--seed", str(seed + 1), *PACHI], thinker)


SECTIONS = {"speed": speed, "gnugo": against_gnugo, "pachi": against_pachi}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.go", description=__doc__)
    parser.add_argument("section", choices=SECTIONS)
    parser.add_argument("--rounds", type=int, default=5, help="speed: runs of each side (default: 5)")
    parser.add_argument("--games", type=int, default=60, help="of a match (default: 60)")
    parser.add_argument("--size", type=int, default=9, help="of a match (default: 9)")
    parser.add_argument("--simulations", type=int, default=10_000, help="gnugo: a move (default: 10000)")
    parser.add_argument("--seed", type=int, default=0, help="of the first game (default: 0)")
    parser.add_argument("--pachi", type=Path, default="pachi", help="pachi: the program, beside its patterns")
    arguments = parser.parse_args()
    SECTIONS[arguments.section](arguments)
