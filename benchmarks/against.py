"""python -m benchmarks.against CHECKOUT [GAME ...]: this checkout's speed beside another's.

Each side searches its own copy of a game in a process of its own, and they take turns.
"""

import argparse
import os
import statistics
import subprocess
import sys
from pathlib import Path

# How to make the position, and the simulations of one round.
GAMES = {
    "tictactoe": ("games.TicTacToe()", 200_000),
    "connect4": ("games.ConnectFour()", 100_000),
    "connect4_uniform": ("games.ConnectFour('uniform')", 150_000),
    "othello": ("games.Othello()", 20_000),
    "othello_uniform": ("games.Othello(playouts='uniform')", 40_000),
    "hex": ("games.Hex()", 20_000),
    "hex_uniform": ("games.Hex(playouts='uniform')", 30_000),
    "gomoku": ("games.Gomoku()", 10_000),
    "gomoku_uniform": ("games.Gomoku(playouts='uniform')", 30_000),
    "go": ("games.Go(9)", 3_000),
    "go_uniform": ("games.Go(9, playouts='uniform')", 6_000),
    "pig": ("games.Pig()", 30_000),
    "2048": ("games.Game2048()", 20_000),
    "kuhn": ("games.KuhnPoker()", 200_000),
    "random_tree": ("games.RandomTree(depth=40)", 200_000),
    "nim": ("load('nim').Nim(100)", 150_000),
    "mancala": ("load('mancala').Mancala()", 60_000),
    "connect4_lists": ("load('connect4_lists').ListConnectFour()", 80_000),
    "noughts_and_crosses": ("load('noughts_and_crosses').NoughtsAndCrosses()", 100_000),
    "isolation": ("load('isolation').Isolation()", 20_000),
    "peg_solitaire": ("load('peg_solitaire').PegSolitaire()", 20_000),
    "dice_race": ("load('dice_race').DiceRace()", 30_000),
    "job_shop": ("load('job_shop').JobShop()", 50_000),
    "tricks": ("load('tricks').Tricks()", 30_000),
}
SERVER = """
import sys, time, playout
from importlib import import_module as load
from playout import games
for line in sys.stdin:
    make, simulations, seed, c = eval(line)
    rule = {} if c is None else {"selection": playout.UCT(c), "transpositions": False}
    tree = playout.Tree(eval(make), seed=seed, solve=False, **rule)
    started = time.process_time()
    print(tree.search(simulations=simulations).simulations / (time.process_time() - started), flush=True)
    del tree
"""


def start(checkout):
    path = os.pathsep.join(str(checkout / folder) for folder in ("src", "examples"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    return subprocess.Popen([sys.executable, "-c", SERVER], env=os.environ | {"PYTHONPATH": path}, **pipes)


def rate(server, name, seed, c):
    print(repr((*GAMES[name], seed, c)), file=server.stdin)
    return float(server.stdout.readline())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("games", nargs="*", metavar="GAME", help=f"any of {', '.join(GAMES)}; default: all")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--c", type=float, help="textbook UCT with this constant, not each side's defaults")
    arguments = parser.parse_args()
    with start(Path(__file__).parent.parent) as ours, start(arguments.checkout.resolve()) as theirs:
        for name in arguments.games or GAMES:
            _, *pairs = [
                (rate(ours, name, seed, arguments.c), rate(theirs, name, seed, arguments.c))
                for seed in range(arguments.rounds + 1)
            ]
            here, there = map(statistics.median, zip(*pairs, strict=True))
            ratio = statistics.median(one / other for one, other in pairs)
            print(f"{name:20} here {here:>10,.0f}/s   there {there:>10,.0f}/s   {ratio:.2f}x", flush=True)


if __name__ == "__main__":
    main()
