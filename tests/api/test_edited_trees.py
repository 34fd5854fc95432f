"""A saved tree is refused after an edit that its nodes cannot show. A killed save is cleared up."""

import os
import sys

import pytest

import playout
from playout import _files
from playout.api.tree import session_of
from playout.engine.tree.nodes import edge_at

LOCK = """
import playout
PRIZE = 100
class Lock(playout.Game):
    players = 1
    def __init__(self): self.dialled, self.luck = (), 0.0
    def moves(self): return range(3)
    def play(self, move):
        self.dialled += (move,)
    def is_over(self): return len(self.dialled) == 9
    def score(self, player):
        return PRIZE if self.dialled == (2, 1, 0, 2, 1, 0, 1, 0, 0) else self.luck + sum(self.dialled)
"""
KINDS = {
    "plain": LOCK,
    "stochastic": LOCK.replace("players = 1", "players, stochastic = 1, True").replace(
        "(move,)", "(move,); self.luck += self.rng.random()"
    ),
    "costly": LOCK.replace("players = 1", "players, costly = 1, True"),
}


def lock(kind, old="", new=""):
    exec(KINDS[kind].replace(old, new), names := {"__name__": "__main__"})
    return names["Lock"]()


@pytest.mark.parametrize("kind", KINDS)
def test_edits_beyond_the_nodes_are_refused(kind, tmp_path):
    tree, path = playout.Tree(lock(kind), seed=0), tmp_path / "tree"
    tree.search(simulations=10)
    tree.save(path)
    for edit in (("100", "0"), ("PRIZE if", "-PRIZE if"), ("+ sum", "- sum"), ("1, 0, 0)", "1, 0, 2)")):
        with pytest.raises(playout.PlayoutError, match="other rules"):
            playout.Tree.load(path, lock(kind, *edit))
    harmless = "len(self.dialled) == 9", "9 == len(self.dialled)"
    for state, options in (
        (lock(kind, "    def play", "    # Turn the dial.\n    def play"), {}),
        (lock(kind, *harmless), {"ignore_edits": kind == "costly"}),
        (lock(kind, "100", "0"), {"ignore_edits": True}),
    ):
        assert playout.Tree.load(path, state, **options).root.visits == tree.root.visits


DIAL = """
import playout
@playout.compiled
class Dial(playout.Game):
    players, score_range = 1, (-1, 9)
    def __init__(self): self.number, self.turns = 0, 0
    def moves(self): return range(3)
    def play(self, move): self.number, self.turns = 3 * self.number + move, self.turns + 1
    def is_over(self): return self.turns == 7
    def score(self, player): return (self.number == 1500) * 5
"""


def dial(old="", new="", source=DIAL):
    exec(source.replace(old, new), names := {"__name__": "__main__"})
    return names["Dial"]()


def test_a_compiled_games_proof_is_checked_to_its_last_node(tmp_path):
    tree, path = playout.Tree(dial(), seed=0), tmp_path / "tree"
    assert tree.search(simulations=20_000).proven == 5
    tree.save(path)
    with pytest.raises(playout.PlayoutError, match="its scores differ now"):
        playout.Tree.load(path, dial("== 1500) * 5", "== 1500) * -5 // 5"))
    assert playout.Tree.load(path, dial("self.turns == 7", "7 == self.turns")).root.proven == 5


PLAIN_DIAL = DIAL.replace("@playout.compiled", "")


def test_a_proof_whose_nodes_were_pruned_is_found_anew(tmp_path):
    tree, path = playout.Tree(dial(source=PLAIN_DIAL), seed=0), tmp_path / "tree"
    assert tree.search(simulations=20_000).proven == 5
    root = session_of(tree).store.search.root
    for index in range(root.tried):
        edge_at(root, index).child = 0  # as pruning leaves an edge
    tree.save(path)
    assert playout.Tree.load(path, dial(source=PLAIN_DIAL)).root.proven == 5
    edited = dial("* 5", "* 5 + (self.number == 700) * 8", PLAIN_DIAL)
    assert playout.Tree.load(path, edited).search(simulations=20_000).proven == 8


SUMS = (
    DIAL.replace("3 * self.number + move", "self.number + move")
    .replace("== 1500", "== 14")
    .replace("    def moves", "    def key(self): return self.number, self.turns\n    def moves")
)


@pytest.mark.parametrize("source", [SUMS, SUMS.replace("@playout.compiled", "")], ids=["compiled", "plain"])
def test_lines_that_still_meet_keep_their_proof(source, tmp_path):
    tree, path = playout.Tree(dial(source=source), seed=0, transpositions=True), tmp_path / "tree"
    assert tree.search(simulations=2000).proven == 5
    tree.save(path)
    assert playout.Tree.load(path, dial("self.turns == 7", "7 == self.turns", source)).root.proven == 5


SECRET = """
    def resample(self, player, rng):
        kept, redrawn = self.dialled[:1], tuple(rng.integers(3) for _ in self.dialled)
        self.dialled = kept + redrawn[len(kept):]
    def evaluate(self, player):
        low, high = min(self.dialled, default=0), max(self.dialled, default=0)
        return high - low
"""


@pytest.mark.parametrize(
    ("old", "new", "aspect"),
    [
        ("= kept + redrawn[len(kept):]", "= redrawn[len(kept):] + kept", "secrets"),
        ("high - low", "low - high", "estimates"),
    ],
)
def test_an_edit_that_only_reorders_is_refused(old, new, aspect, tmp_path, monkeypatch):
    monkeypatch.setitem(KINDS, "secret", LOCK + SECRET)
    tree, path = playout.Tree(lock("secret"), seed=0), tmp_path / "tree"
    tree.search(simulations=10)
    tree.save(path)
    with pytest.raises(playout.PlayoutError, match=f"have other {aspect}"):
        playout.Tree.load(path, lock("secret", old, new))
    assert playout.Tree.load(path, lock("secret", "redrawn", "others")).root.visits == tree.root.visits


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such locks")
def test_a_save_removes_only_what_dead_writers_have_left(tmp_path):
    dead, old, recent = (tmp_path / f".{name}.tmp" for name in (f"playout-{'a' * 16}", "b" * 16, "c" * 16))
    for path in (dead, old, recent, foreign := tmp_path / ".notes.tmp"):
        path.touch()
    for path in (old, foreign):
        os.utime(path, (0, 0))
    with _files._temporary_in(tmp_path, 0o600) as (_, in_use):
        _files.write_atomically(tmp_path / "saved", b"all")
        assert {*tmp_path.iterdir()} == {recent, foreign, in_use, tmp_path / "saved"}


class Token:
    pass


class Pick(playout.Game):
    """Only the first move counts, and nothing shows it before the end. `order` stands for a set's."""

    players, order = 1, 1

    def __init__(self, in_dict):
        tokens = [Token() for _ in range(4)]
        self.tokens = dict(zip(tokens, range(4), strict=True)) if in_dict else tokens
        self.first, self.turns = 0, 0

    def moves(self):
        return [*self.tokens][:: self.order]

    def play(self, move):
        self.first = self.first if self.turns else [*self.tokens].index(move)
        self.turns += 1

    def is_over(self):
        return self.turns == 12

    def score(self, player):
        return self.first


@pytest.mark.parametrize("in_dict", [False, True])
def test_moves_that_look_alike_keep_their_statistics_in_any_order(in_dict, tmp_path, monkeypatch):
    def means(tree, state):
        return {[*state.tokens].index(one.move): one.mean for one in tree.search(simulations=1).moves}

    tree, path = playout.Tree(Pick(in_dict), seed=0), tmp_path / "tree"
    tree.search(simulations=20)
    tree.save(path)
    monkeypatch.setattr(Pick, "order", -1)
    state = Pick(in_dict)
    assert means(playout.Tree.load(path, state, ignore_edits=True), state) == {0: 0, 1: 1, 2: 2, 3: 3}


@playout.compiled
class QuickPick(Pick):
    def moves(self):
        return self.tokens[:: self.order]


def test_a_compiled_game_refuses_look_alikes_in_another_order(tmp_path, monkeypatch):
    tree, path = playout.Tree(QuickPick(False), seed=0), tmp_path / "tree"
    tree.search(simulations=20)
    tree.save(path)
    assert playout.Tree.load(path, QuickPick(False)).root.visits == 20
    monkeypatch.setattr(Pick, "order", -1)
    with pytest.raises(playout.PlayoutError, match="look alike"):
        playout.Tree.load(path, QuickPick(False))
