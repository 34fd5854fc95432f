"""Matches and self-play that are killed, or that run out of disk or memory."""

import contextlib
import errno
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import playout
from playout._files import write_atomically
from playout.games import TicTacToe

# The child has the command's output open too, as an engine or a tool of the user's may.
STUCK = """
import multiprocessing, os, subprocess, sys

def think(_):
    if not multiprocessing.parent_process():
        return None  # the command itself asks an evaluator for a few answers
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"], start_new_session=True)
    os.write(1, b"thinking\\n")
    child.wait()

def hire(*_):
    for number in range(500):
        subprocess.Popen(["sleep", "100"])
        if number == 5:
            os.write(1, b"thinking\\n")
"""
EVEN = """
import numpy as np

def even(features):
    return np.ones((len(features), 9)), np.zeros(len(features))
"""
LIMITED = """
import resource, sys
from playout.cli.app import main

limit, size = getattr(resource, sys.argv.pop(1)), int(sys.argv.pop(1))
resource.setrlimit(limit, (size, size))
main()
"""
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, limits or pipes of POSIX")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs a device or a limit of Linux")


@pytest.mark.parametrize(
    ("arguments", "how"),
    [
        ("match tictactoe stuck.py:think stuck.py:think --workers 1", "kill"),
        pytest.param(
            "match tictactoe stuck.py:think stuck.py:think --workers 1", "terminate", marks=on_posix
        ),
        pytest.param("match tictactoe stuck.py:hire stuck.py:hire --workers 1", "kill", marks=on_posix),
        ("selfplay tictactoe --evaluator stuck.py:think --out out --workers 2", "kill"),
    ],
)
def test_workers_end_with_the_command(write, tmp_path, arguments, how):
    write("stuck.py", STUCK)
    command, family = [sys.executable, "-m", "playout", *arguments.split()], []
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with psutil.Popen(command, cwd=tmp_path, **pipes) as run, ThreadPoolExecutor(1) as reader:
        try:
            assert reader.submit(run.stdout.readline).result(90).strip() == b"thinking"
            family = run.children(recursive=True)
            getattr(run, how)()
            _, errors = run.communicate(timeout=60)  # returns once nobody holds the pipes
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                family += [*run.children(recursive=True), run]
            for process in family:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
    assert how == "kill" or (run.returncode, errors) == (143, b"")


@on_posix
@pytest.mark.parametrize(
    ("arguments", "file"),
    [
        ("match tictactoe random random --games 20 --record match.jsonl", "match.jsonl"),
        ("match go:size=19 random random --games 1 --opening 200 --sgf out", "out/game-0001.sgf"),
        ("selfplay tictactoe --evaluator net.py:even --games 2 --out out", "out/games-0000000-0000001.npz"),
    ],
)
def test_a_file_that_cannot_grow_is_named_and_the_run_goes_on_later(python, write, tmp_path, arguments, file):
    write("net.py", EVEN)
    arguments = [*arguments.split(), "--workers", 1, "--seed", 1, "--json"]
    run = python("-c", LIMITED, "RLIMIT_FSIZE", 1000, *arguments)
    assert (run.returncode, len(run.stderr.splitlines())) == (1, 1), run.stderr
    assert f"{file} cannot be written: File too large" in run.stderr
    assert not [*tmp_path.rglob("*.tmp")]
    assert json.loads(python("-m", "playout", *arguments).stdout)["games"]


@on_linux
@pytest.mark.parametrize("arguments", ["games", "match tictactoe random random --games 2 --workers 1 --json"])
def test_output_to_a_full_disk(arguments):
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "playout", *arguments.split()]
        run = subprocess.run(
            command, stdout=full, stderr=subprocess.PIPE, text=True, timeout=120, check=False
        )
    expected = "Error: standard output cannot be written: No space left on device.\n"
    assert (run.returncode, run.stderr) == (1, expected)


@on_linux
def test_running_out_of_address_space(python, write):
    write("net.py", EVEN)
    arguments = "selfplay tictactoe --evaluator net.py:even --games 4096 --parallel 4096 --batch 999 --out o"
    run = python("-c", LIMITED, "RLIMIT_AS", 2 << 30, *arguments.split(), OPENBLAS_NUM_THREADS=1)
    assert (run.returncode, len(run.stderr.splitlines())) == (1, 1), run.stderr
    assert "address space" in run.stderr


@pytest.mark.parametrize("error", [MemoryError(), OSError(errno.ENOSPC, "No space left on device")])
def test_no_player_forfeits_for_the_machine(error):
    def player(state):
        raise error

    with ThreadPoolExecutor(1) as executor, pytest.raises(type(error)):
        playout.match(TicTacToe(), "random", player, games=2, executor=executor)


@on_posix
def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(pipe, b"one", b"two")
        assert (reader.read(), pipe.is_fifo()) == (b"onetwo", True)
    with pytest.raises(playout.PlayoutError, match="is not a file"):
        playout.match(TicTacToe(), "random", "random", record=pipe)
