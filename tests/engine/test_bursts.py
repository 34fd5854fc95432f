"""A large tree on one thread runs in bursts, and stays exact in its counts and repeatable."""

import pytest

import playout
from playout.engine.driver import budget
from playout.engine.search.bursts import LARGE_TREE
from playout.games import ConnectFour

BUDGET = LARGE_TREE + 10_001


def visits(result):
    return {one.move: one.visits for one in result.moves}


def test_the_pauses_of_a_search_do_not_change_its_tree(monkeypatch):
    usual = playout.search(ConnectFour(), simulations=BUDGET, seed=1)
    monkeypatch.setattr(budget, "_SLICE_SECONDS", 1e-7)
    assert playout.search(ConnectFour(), simulations=BUDGET, seed=1) == usual
    assert usual.simulations == sum(visits(usual).values()) == BUDGET


@pytest.mark.parametrize(("selection", "bursts"), [(None, True), (playout.UCT(c=1), False)])
def test_whoever_sets_c_has_the_root_choose_in_every_simulation(selection, bursts):
    whole = playout.search(ConnectFour(), simulations=LARGE_TREE + 2000, seed=2, selection=selection)
    tree = playout.Tree(ConnectFour(), seed=2, selection=selection)
    tree.search(simulations=LARGE_TREE)
    singly = [tree.search(simulations=1) for _ in range(2000)][-1]
    assert (singly.moves != whole.moves) == bursts
