"""Go: speed beside OpenSpiel, and a match against GNU Go."""

import argparse
import contextlib
import math
import shutil

import playout
from playout.games.go import Go, choose_move
from playout.go.gtp.client import Engine

KOMI = 7.5
COLORS = ("black", "white")
GNUGO = "--mode", "gtp", "--level", "10", "--chinese-rules", "--capture-all-dead"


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


def play_gnugo(state, seat, simulations, seed):
    """One game with a fresh tree at every move. Returns our score from 0 to 1, and how it ended."""
    program = shutil.which("gnugo") or shutil.which("gnugo", path="/usr/games") or "gnugo"
    with contextlib.closing(Engine([program, *GNUGO, "--seed", str(seed + 1)], timeout=600)) as engine:
        ask = engine.ask
        ask(f"boardsize {state.size}")
        ask(f"komi {state.komi}")
        ply = 0
        while not state.is_over():
            ply += 1
            if state.player == seat:
                result = playout.search(state, simulations=simulations, seed=10_000 * seed + ply)
                move = choose_move(state, result)
                if move is None:
                    return 0.0, f"we resign at move {ply}"
                ask(f"play {COLORS[seat]} {state.move_name(move)}")
            else:
                name = ask(f"genmove {COLORS[state.player]}")
                if name == "resign":
                    return 1.0, f"GNU Go resigns at move {ply}"
                # GNU Go knows simple ko only, so it may repeat a position. That is let through.
                forgetful = state.copy()
                forgetful.set_up()
                move = forgetful.parse_move(name)
                state = state if state.is_legal(move) else forgetful
            state.play(move)
        verdict = ask("final_score")
    score = {"B": 1.0 - seat, "W": float(seat)}.get(verdict[0], 0.5)
    return score, f"{verdict} by GNU Go's count, {state.margin():+g} by ours, after {ply} moves"


def wilson(share, games, z=1.96):
    reach = z * math.sqrt(share * (1 - share) / games + (z / (2 * games)) ** 2)
    return [(share + z * z / (2 * games) + sign * reach) / (1 + z * z / games) for sign in (-1, 1)]


def against_gnugo(arguments):
    total, games = 0.0, arguments.games
    for game in range(games):
        seat = game % 2
        score, ending = play_gnugo(
            Go(arguments.size, KOMI), seat, arguments.simulations, arguments.seed + game
        )
        total += score
        print(f"{game + 1:3} as {COLORS[seat]}: {score:g}  {ending}", flush=True)
    low, high = wilson(total / games, games)
    print(f"{total:g} of {games} against GNU Go: {total / games:.1%} (95% interval {low:.1%} to {high:.1%})")


SECTIONS = {"speed": speed, "gnugo": against_gnugo}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.go", description=__doc__)
    parser.add_argument("section", choices=SECTIONS)
    parser.add_argument("--rounds", type=int, default=5, help="speed: runs of each side (default: 5)")
    parser.add_argument("--games", type=int, default=60, help="gnugo (default: 60)")
    parser.add_argument("--size", type=int, default=9, help="gnugo (default: 9)")
    parser.add_argument("--simulations", type=int, default=10_000, help="gnugo: a move (default: 10000)")
    parser.add_argument("--seed", type=int, default=0, help="gnugo: of the first game (default: 0)")
    arguments = parser.parse_args()
    SECTIONS[arguments.section](arguments)
