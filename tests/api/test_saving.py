"""Saved trees: they go on exactly, stay readable, and fail clearly."""

import hashlib
import os
import random
import sys
from pathlib import Path

import pytest
from toys import TEXTBOOK, Corridor, Nim, after, walk

import playout
from playout.engine.tuning import LARGE_TREE
from playout.games import ConnectFour, TicTacToe

DATA = Path(__file__).parents[1] / "data"


class Named(Nim):
    """Plain, with moves that are not numbers, a key and a prior."""

    players = 3

    def moves(self):
        return [{"take": count} for count in super().moves()]

    def play(self, move):
        self.stones -= move["take"]
        self.player = (self.player + 1) % 3

    def key(self):
        return self.stones

    def prior(self, move):
        return move["take"]


@pytest.mark.parametrize(
    ("state", "options"),
    [
        ("ConnectFour()", "{}"),
        ("ConnectFour()", "TEXTBOOK | {'final': 'mean', 'selection': playout.UCT(c=0.5)}"),
        ("Nim(60)", "{}"),
        ("Named(300)", "{'selection': playout.RAVE(equivalence=50)}"),
    ],
)
def test_saving_and_going_on_in_a_new_process_changes_nothing(python, tmp_path, state, options):
    tree = playout.Tree(eval(state), seed=7, **eval(options))
    tree.search(simulations=500)
    tree.save(tmp_path / "tree")
    straight = playout.search(eval(state), simulations=1000, seed=7, **eval(options))
    code = f"from test_saving import *; r = playout.Tree.load('tree', {state}).search(simulations=500)"
    run = python("-c", f"{code}; print(r.moves, r.line, r.values)", PYTHONPATH=os.pathsep.join(sys.path))
    assert run.stdout == f"{straight.moves} {straight.line} {straight.values}\n", run.stderr


def test_a_loaded_tree_goes_on_in_bursts_once_it_is_large(tmp_path):
    tree = playout.Tree(ConnectFour(), seed=7)
    tree.search(simulations=500)
    tree.save(tmp_path / "tree")
    loaded = playout.Tree.load(tmp_path / "tree", ConnectFour())
    assert loaded.search(simulations=LARGE_TREE + 2000) == tree.search(simulations=LARGE_TREE + 2000)


def test_after_advancing_with_threads_and_5000_deep(either, tmp_path):
    tree = playout.Tree(either(Nim)(50), threads=2, seed=0)
    tree.search(simulations=2000)
    tree.advance(2)
    tree.save(tmp_path / "tree")
    loaded = playout.Tree.load(tmp_path / "tree", tree.state)
    assert [*map(repr, loaded.root.children)] == [*map(repr, tree.root.children)]

    class Deep(Corridor):
        def evaluate(self, player):
            return 1

    tree = playout.Tree(either(Deep)(5000), seed=0, **TEXTBOOK)
    tree.search(simulations=5001)
    tree.save(tmp_path / "tree")
    assert sum(1 for _ in walk(playout.Tree.load(tmp_path / "tree", tree.state))) == 5001


@pytest.mark.parametrize(
    ("name", "state"), [("connect4", ConnectFour()), ("tictactoe", TicTacToe()), ("plain", Named(300))]
)
def test_files_of_format_1_open(name, state):
    tree = playout.Tree.load(DATA / f"{name}-1.tree", state)
    assert tree.root.visits == sum(child.visits for child in tree.root.children) == 120
    assert tree.search(simulations=80).simulations == 80
    assert tree.root.visits == 200


@pytest.fixture
def saved(tmp_path):
    tree = playout.Tree(ConnectFour(), seed=0)
    tree.search(simulations=300)
    tree.save(tmp_path / "tree")
    return tmp_path / "tree"


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda data: b"", "is empty"),
        (lambda data: data[:20], "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data + b"\n", "damaged"),
        (lambda data: data[:5000] + bytes([data[5000] ^ 1]) + data[5001:], "checksum"),
        (lambda data: data[:16] + b"\x03" + data[17:], "newer Playout"),
        (lambda data: b"\x80\x04pickled" * 9, "not a saved Playout tree"),
    ],
)
def test_a_spoilt_file(saved, spoil, words):
    saved.write_bytes(spoil(saved.read_bytes()))
    with pytest.raises(playout.PlayoutError, match=words):
        playout.Tree.load(saved, ConnectFour())


def test_a_file_from_another_game_position_or_rules(saved, either):
    for state, words in (
        (TicTacToe(), "another game: ConnectFour"),
        (after(ConnectFour(), 3), "another position"),
    ):
        with pytest.raises(playout.PlayoutError, match=words):
            playout.Tree.load(saved, state)
    tree = playout.Tree(either(Nim)(9), seed=0, **TEXTBOOK)
    tree.search(simulations=100)
    tree.save(saved)
    for change in ({"moves": lambda self: [1]}, {"score": lambda self, player: 0.0}):
        with pytest.raises(playout.PlayoutError, match="other rules"):
            playout.Tree.load(saved, either(type("Nim", (Nim,), change))(9))


def test_nonsense_under_a_right_checksum_is_refused_or_harmless(saved):
    data, rng, refused = saved.read_bytes()[:-32], random.Random(0), 0
    for _ in range(150):
        changed = bytearray(data)
        changed[rng.randrange(32, len(data))] = rng.randrange(256)
        saved.write_bytes(changed + hashlib.sha256(changed).digest())
        try:
            assert playout.Tree.load(saved, ConnectFour()).search(simulations=50).move in range(7)
        except playout.PlayoutError:
            refused += 1
    assert refused > 10


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space left"):
        playout.Tree(ConnectFour()).save(saved)
    assert [*saved.parent.iterdir()] == [saved]
    assert saved.read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permissions")
def test_a_private_file_stays_private(tmp_path):
    (path := tmp_path / "tree").touch(0o600)
    playout.Tree(Nim()).save(path)
    assert path.stat().st_mode & 0o777 == 0o600


def resealed(path, change):
    data = change(path.read_bytes()[:-32])
    path.write_bytes(data + hashlib.sha256(data).digest())
    return path


def test_a_seat_that_the_game_lacks_is_refused(saved):
    with pytest.raises(playout.PlayoutError, match="options that do not suit the game: player"):
        playout.Tree.load(
            resealed(saved, lambda data: data.replace(b'"player": 0', b'"player": 5')), ConnectFour()
        )


def test_a_move_on_two_edges_is_refused(tmp_path):
    tree = playout.Tree(ConnectFour(), seed=1, **TEXTBOOK)
    tree.search(simulations=7)
    tree.save(tmp_path / "tree")
    # The file ends with the root's edges, of 32 bytes each, and an edge starts with its move.
    path = resealed(tmp_path / "tree", lambda data: data[:-32] + data[-64:-56] + data[-24:])
    with pytest.raises(playout.PlayoutError, match="other rules"):
        playout.Tree.load(path, ConnectFour())
