"""Simulations a second beside the peers, then memory, overhead and start-up."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import playout
from benchmarks import peers
from benchmarks.soak import mebibytes
from benchmarks.timing import compare
from benchmarks.wrapped import chess
from playout.games import ConnectFour, TicTacToe

EXAMPLES = Path(__file__).parent.parent / "examples"
sys.path.insert(0, str(EXAMPLES))

from connect4_lists import ListConnectFour  # noqa: E402
from isolation import Isolation  # noqa: E402
from mancala import Mancala  # noqa: E402
from nim import Nim  # noqa: E402
from noughts_and_crosses import NoughtsAndCrosses  # noqa: E402
from peg_solitaire import PegSolitaire  # noqa: E402

PLAIN_UCT = {"selection": playout.UCT(c=peers.C), "solve": False, "transpositions": False}
UNIFORM = ConnectFour(playouts="uniform")


def ours(game, simulations, **options):
    def search(seed):
        return playout.search(game, simulations=simulations, seed=seed, **(PLAIN_UCT | options)).simulations

    return search


def uncompiled(cls):
    """The same class without its decorator."""
    source = Path(sys.modules[cls.__module__].__file__).read_text()
    exec(source.replace("@playout.compiled", ""), namespace := {"__name__": "plain"})
    return namespace[cls.__name__]


def against_open_spiel(rounds):
    for title, game, name, count in (
        ("Connect Four", UNIFORM, "connect_four", 100_000),
        ("Tic-tac-toe", TicTacToe(), "tic_tac_toe", 100_000),
        ("Connect Four on nested lists", ListConnectFour(), "connect_four", 100_000),
        ("python-chess", playout.compiled(chess.Wrapped)(), "chess", 500),
    ):
        compare(title, {"playout": ours(game, count), "open_spiel": peers.open_spiel(name, count)}, rounds)


def against_python(rounds):
    for cls in (ListConnectFour, Nim):
        game = uncompiled(cls)()
        rivals = {
            "playout": ours(game, 2_000),
            "monte-carlo-tree-search": peers.monte_carlo_tree_search(game, 2_000),
            "mctspy": peers.mctspy(game, 2_000),
        }
        compare(f"Plain {cls.__name__}", rivals, rounds)


def compiled_against_plain(rounds):
    for cls in (Nim, Mancala, ListConnectFour, NoughtsAndCrosses, Isolation, PegSolitaire):
        count = 1_000 if cls in (Isolation, PegSolitaire) else 5_000
        compare(
            cls.__name__, {"compiled": ours(cls(), count), "plain": ours(uncompiled(cls)(), count)}, rounds
        )


def scale(rounds):
    rivals = {"10 million": ours(UNIFORM, 10_000_000), "1 million": ours(UNIFORM, 1_000_000)}
    compare("Connect Four", rivals, min(rounds, 2))
    measure = "from benchmarks.speed import peak_growth; print(peak_growth(10_000_000))"
    grown = float(subprocess.run([sys.executable, "-c", measure], capture_output=True, check=True).stdout)
    print(f"{'Peak memory at 10 million':38} {grown / 10_000_000:.0f} bytes a simulation")


def peak_growth(simulations):
    ours(UNIFORM, 100)(0)
    before = mebibytes("VmRSS")
    ours(UNIFORM, simulations)(0)
    return 2**20 * (mebibytes("VmHWM") - before)


def overhead(rounds):
    state = ConnectFour()
    times = [_seconds(lambda: playout.search(state, simulations=100)) for _ in range(200 * rounds)]
    print(f"{'A search of 100 simulations':38} {1000 * statistics.median(times):.2f} ms")


def start_up(rounds):
    times = {"--help": [], "first run ever": [], "warm cache": [], "after editing a small game": []}
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as folder:

            def command(*arguments, folder=folder):
                line = [Path(sys.executable).with_name("playout"), *arguments]
                environment = os.environ | {"PLAYOUT_CACHE_DIR": folder}
                return _seconds(
                    lambda: subprocess.run(line, env=environment, capture_output=True, check=True)
                )

            times["--help"].append(command("--help"))
            for title in ("first run ever", "warm cache"):
                times[title].append(command("analyze", "connect4", "--simulations", "1000"))
            edited = shutil.copy(EXAMPLES / "mancala.py", folder)
            times["after editing a small game"].append(
                command("analyze", f"{edited}:Mancala", "--simulations", "1000")
            )
    for title, values in times.items():
        print(f"{'Start-up: ' + title:38} {statistics.median(values):.2f} s")


def _seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


SECTIONS = {
    "open_spiel": against_open_spiel,
    "python": against_python,
    "compiled": compiled_against_plain,
    "scale": scale,
    "overhead": overhead,
    "start_up": start_up,
}
