"""Choosing edges during the backup changes no search."""

import pytest
from mancala import Mancala
from toys import TEXTBOOK, Nim

import playout
from playout.engine.driver import store
from playout.games import ConnectFour, Othello, Pig, TicTacToe


class Spreading(playout.Game):
    """Ever rarer lines have ever larger scores, so the default `c` keeps growing."""

    def __init__(self):
        self.line = ()

    def moves(self):
        return range(4)

    def play(self, move):
        self.line, self.player = (*self.line, move), 1 - self.player

    def is_over(self):
        return len(self.line) == 9

    def score(self, player):
        return 1.5 ** self.line.count(player) + hash(self.line) % 7


CASES = {
    "textbook": (ConnectFour, TEXTBOOK | {"selection": playout.UCT(c=1.4)}),
    "defaults": (ConnectFour, {}),
    "pruned": (ConnectFour, {"memory": "1MB"}),
    "proofs": (TicTacToe, {}),
    "priors": (Othello, {}),
    "chance": (Pig, {}),
    "a learned range": (Mancala, {}),
    "a growing range": (Spreading, {}),
    "plain": (lambda: Nim(60), {}),
}


def results(make, options, foresees, monkeypatch):
    describe = store.describe_search

    def describing(*arguments):
        search = describe(*arguments)
        search.foresees &= foresees
        return search

    with monkeypatch.context() as patch:
        patch.setattr(store, "describe_search", describing)
        tree, simulations = playout.Tree(make(), seed=3, **options), 20_000 if "memory" in options else 3000
        found = [tree.search(simulations=simulations)]
        has_foreseen = bool(tree._session.store.search.root.notes)
        tree._session.retune(playout.UCT(c=0.3))
        found.append(tree.search(simulations=300))
        tree.advance(found[-1].moves[0].move)
        return has_foreseen, [*found, tree.search(simulations=1000)]


@pytest.mark.parametrize("case", CASES)
def test_the_results_are_those_of_choosing_on_the_way_down(case, monkeypatch):
    ahead, usual = (results(*CASES[case], foresees, monkeypatch) for foresees in (True, False))
    assert (ahead[0], usual[0]) == (True, False)
    assert ahead[1] == usual[1]


def test_a_game_that_ends_on_advancing_may_widen_the_range():
    tree = playout.Tree(Spreading(), seed=0)
    for _ in range(9):
        tree.advance(0)
    assert tree.state.is_over()
