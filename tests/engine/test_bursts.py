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


class OneGoodOpening(playout.Game):
    """Of 64 first moves only 0 wins, which the search cannot prove. No range of scores is declared."""

    def __init__(self):
        self.player, self.first, self.plies = 0, 0, 0

    def moves(self):
        return range(3 if self.plies else 64)

    def play(self, move):
        self.first = self.first if self.plies else move
        self.player, self.plies = 1 - self.player, self.plies + 1

    def is_over(self):
        return self.plies == 20

    def score(self, player):
        return 1 if (self.first == 0) == (player == 0) else -1


@pytest.mark.parametrize("threads", [1, 2])
def test_bursts_leave_neglected_moves_their_minimum_of_visits(threads):
    game, budget = playout.compiled(OneGoodOpening)(), 200_000
    result = playout.search(game, simulations=budget, threads=threads, transpositions=False, seed=0)
    assert result.move == 0 and result.moves[0].visits > 0.9 * budget
    assert min(stats.visits for stats in result.moves) > 0.8 * 2 * budget ** (2 / 3) / 64
