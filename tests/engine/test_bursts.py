"""Threads and large trees run in bursts. Their sums stay exact, and on one thread they are repeatable."""

import pytest

import playout
from playout.engine.driver import budget
from playout.engine.tree.nodes import TreeNode, edge_at, words_of
from playout.engine.tuning import LARGE_TREE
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


@playout.compiled
class Tokens(playout.Game):
    """One player lays the even tokens, the other the odd. Both score 5, and whoever lays 0 or 1 first, 6."""

    score_range = (5, 6)

    def __init__(self):
        self.player, self.laid, self.winner = 0, 0, -1

    def moves(self):
        return [token for token in range(self.player, 20, 2) if not self.laid >> token & 1]

    def play(self, move):
        self.laid |= 1 << move
        self.winner = self.player if move < 2 and self.winner < 0 else self.winner
        self.player = 1 - self.player

    def is_over(self):
        return self.laid.bit_count() == 20

    def score(self, player):
        return 5 + (self.winner == player)


def busy_nodes(tree):
    """Each node with over 100 visits, with its depth and edges. They are valid only while the tree lives."""
    waiting = [(0, tree._session.store.root)]
    while waiting:
        depth, address = waiting.pop()
        node = TreeNode.from_address(address)
        edges = [edge_at(node, index) for index in range(node.listed)]
        waiting += [(depth + 1, edge.child) for edge in edges if edge.visits > 100 and edge.child]
        yield depth, node, edges


def averaged_tree(selection):
    tree = playout.Tree(Tokens(), selection=selection, threads=2, solve=False, transpositions=False, seed=0)
    assert tree.search(simulations=40_001).simulations == 40_001
    return tree


@pytest.mark.parametrize("selection", [playout.UCT(c=0.5), playout.RAVE(c=0.5)])
def test_nested_bursts_report_every_score_once_at_every_depth(selection):
    tree = averaged_tree(selection)
    nodes = list(busy_nodes(tree))
    assert max(depth for depth, _, _ in nodes) >= 3
    for _, node, edges in nodes:
        assert node.visits == sum(edge.visits for edge in edges) and not any(edge.pending for edge in edges)
        assert all(5 * edge.visits <= edge.total <= 6 * edge.visits for edge in edges)
    # Token 0 decides the game, so below it every simulation has the same score.
    first = next(edge for edge in nodes[0][2] if edge.move == 0)
    assert first.visits > 30_000 and first.total == 6 * first.visits


def test_rave_credits_the_nodes_above_a_burst_with_each_of_its_simulations():
    tree = averaged_tree(playout.RAVE(c=0.5))
    word = tree._session.store.search.rule_words
    for depth, node, edges in busy_nodes(tree):
        # A player lays all their tokens in every game, and a later one counts for less.
        left = 20 - depth
        each = sum(1.5 - ply / left for ply in range(0, left, 2))
        total, weight = (sum(words_of(edge)[word + part] for edge in edges) for part in (0, 1))
        assert weight == pytest.approx(each * node.visits, rel=1e-9)
        assert 5 <= round(total / weight, 9) <= 6
