"""Executors, lost workers, and a real Dask cluster on this machine."""

import contextlib
import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import distributed
import pytest
from test_chance import TwoDraws
from test_planning import Aim, Tour
from test_selfplay import EVALUATOR, assert_same, read
from test_selfplay import run as run_selfplay
from toys import TEXTBOOK, Nim, after

import playout
from playout.api.planning import seeds_from
from playout.games import ConnectFour, TicTacToe

PLAYERS = {"simulations": 300}, {"simulations": 30}


@pytest.fixture(scope="module")
def threads():
    with ThreadPoolExecutor(3) as executor:
        yield executor


def test_merged_roots_are_the_sum_of_their_trees(threads):
    merged = playout.search(ConnectFour(), simulations=1000, seed=4, executor=threads, **TEXTBOOK)
    shares = zip(seeds_from(4, 3), (333, 333, 334), strict=True)
    trees = [
        playout.search(ConnectFour(), simulations=count, seed=seed, **TEXTBOOK) for seed, count in shares
    ]
    for stats in merged.moves:
        parts = [part for tree in trees for part in tree.moves if part.move == stats.move]
        assert stats.visits == sum(part.visits for part in parts)
        assert stats.mean == pytest.approx(sum(part.mean * part.visits for part in parts) / stats.visits)
    assert merged.policy == sorted((stats.visits / 1000 for stats in merged.moves), reverse=True)
    assert merged.value == pytest.approx(sum(stats.mean * stats.visits for stats in merged.moves) / 1000)
    assert (merged.simulations, merged.line[0]) == (1000, merged.move)
    assert f"best {merged.move + 1}" in str(merged)


def test_merging_proofs_solutions_samples_and_chance(threads):
    options = {"seed": 0, "executor": threads}
    proof = playout.search(Nim(10), simulations=30_000, **options)
    assert (proof.move, proof.proven, proof.policy[0]) == (2, 1, 1)
    best = playout.search(Tour(), simulations=60, **options).best
    assert after(Tour(), *best.moves).score(0) == best.score
    assert playout.search(Aim(), simulations=1500, **options).move == pytest.approx(0.3, abs=0.05)
    chance = playout.search(TwoDraws(), simulations=300, **options)
    assert (chance.move, chance.policy) == (None, [0.7, 0.2, 0.1, 0])
    assert playout.search(Nim(), simulations=1, **options).simulations == 1
    assert playout.search(Nim(500), seconds=0.01, **options).simulations >= 3


def test_what_an_executor_refuses(threads):
    with pytest.raises(TypeError, match="one-shot"):
        playout.Tree(Nim(), executor=threads)
    with pytest.raises(TypeError, match="executor must be"):
        playout.search(Nim(), simulations=5, executor="threads")
    with pytest.raises(ValueError, match="Gumbel"):
        playout.search(Nim(), simulations=5, executor=threads, selection=playout.Gumbel())
    with pytest.raises(ValueError, match="workers"):
        playout.match(Nim(), "random", "random", executor=threads, workers=2)


def test_a_lost_local_workers_games_are_played_again(tmp_path):
    def dies_once(state):
        with contextlib.suppress(FileExistsError):
            (tmp_path / "died").touch(exist_ok=False)
            os._exit(1)
        return min(state.moves())

    options = {"games": 8, "seed": 0, "workers": 2}
    disturbed = playout.match(TicTacToe(), "random", dies_once, **options)
    assert (tmp_path / "died").exists()
    assert disturbed == playout.match(TicTacToe(), "random", dies_once, **options)
    assert len(disturbed.games) == 8


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler and two workers, in a folder from which none of the tests' games can be imported."""
    folder = tmp_path_factory.mktemp("cluster")
    file, processes = ["--scheduler-file", str(folder / "scheduler.json")], []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *file, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        processes.append(
            subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        )

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")
        with distributed.Client(scheduler_file=file[1], set_as_default=False, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            yield client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_scripts_game_and_its_helpers_reach_the_cluster(cluster, write, python):
    write("rules.py", "def most(stones):\n    return min(3, stones)\n")
    game = """
        import playout, rules

        @playout.compiled
        class Pile(playout.Game):
            def __init__(self):
                self.stones = 10
            def moves(self):
                return range(1, rules.most(self.stones) + 1)
            def play(self, move):
                self.stones -= move
                self.player = 1 - self.player
            def is_over(self):
                return self.stones == 0
            def score(self, player):
                return -1 if player == self.player else 1

        if __name__ == "__main__":
            import distributed, sys
            with distributed.Client(sys.argv[1]) as client:
                print(playout.search(Pile(), simulations=9000, seed=0, executor=client.get_executor()).move)
    """
    address = cluster[0].scheduler.address
    assert python(write("pile.py", game), address).stdout == "2\n"
    command = [
        "-m",
        "playout",
        "match",
        "pile.py:Pile",
        "simulations=500",
        "random",
        "--games",
        "4",
        "--opening",
        "0",
    ]
    assert json.loads(python(*command, "--seed", "0", "--json", "--scheduler", address).stdout)["wins"] >= 2


def test_selfplay_on_the_cluster(cluster, write, python, tmp_path):
    command = [
        "-m",
        "playout",
        "selfplay",
        "tictactoe",
        "--evaluator",
        f"{write('net.py', EVALUATOR)}:even",
        "--json",
    ]
    command += ["--games", "12", "--simulations", "20", "--parallel", "4", "--seed", "1", "--out", "far"]
    shards = json.loads(python(*command, "--scheduler", cluster[0].scheduler.address).stdout)["shards"]
    assert_same(read(tmp_path / shard for shard in shards), read(run_selfplay(tmp_path / "near")))


def test_a_match_outlives_a_killed_worker(cluster, threads):
    client, workers = cluster

    def kill_one(so_far):
        if len(so_far.games) == 3:
            workers[0].kill()

    disturbed = playout.match(ConnectFour(), *PLAYERS, games=40, seed=3, executor=client, progress=kill_one)
    assert len(client.nthreads()) == 1
    assert len(disturbed.games) == 40
    assert disturbed == playout.match(ConnectFour(), *PLAYERS, games=40, seed=3, executor=threads)


def test_an_unreachable_scheduler(python):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        run = python("-m", "playout", "match", "tictactoe", "random", "random", "--scheduler", address)
    assert (run.returncode, run.stderr.partition(". ")[0]) == (
        1,
        f"Error: no Dask scheduler answers at {address}",
    )
