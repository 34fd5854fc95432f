"""The rule that values all children at once, against the tree's own leaves and brute force."""

import copy
import functools
import math
import zlib

import pytest
from learned import trained, value_from_scratch
from toys import after

import playout
from playout import Lookahead
from playout.api.tree import session_of
from playout.contract.cursor import OVER
from playout.contract.validation import Turn
from playout.engine.driver.trace import candidates
from playout.engine.selection.lookahead import minimax_of
from playout.engine.tree.nodes import TreeNode, edge_at, totals_of, words_of
from playout.games import Pig, TicTacToe
from playout.learning.model import Tuning
from playout.viewer.own_tree import SharedTree, TreeTab


@playout.compiled
class Forest(playout.Game):
    """Scores are drawn from the line of play. Seats may move twice in a row, and chance may take turns."""

    score_range = (-1, 1)

    def __init__(self, players=2, depth=6, has_dice=False):
        self.players, self.depth, self.has_dice, self.line, self.player = players, depth, has_dice, [], 0
        self.state = 7

    def moves(self):
        return [f"m{number}" for number in range(2 + self.state % 3)]

    def chances(self):
        return [("m0", 0.2), ("m1", 0.8)]

    def play(self, move):
        self.line.append(move)
        self.state = (self.state * 7919 + 104729 * int(move[1]) + 13) % 1000003
        is_luck = self.has_dice and self.state % 4 == 0
        self.player = playout.CHANCE if is_luck else self.state // 5 % self.players

    def is_over(self):
        return len(self.line) == self.depth or (len(self.line) > 1 and self.state % 11 == 0)

    def score(self, player):
        return self.state * (player + 3) % 2001 / 1000 - 1


class Duel(Forest):
    zero_sum = True

    def score(self, player):
        return super().score(0) * (-1 if player else 1)


@functools.cache
def model_of(cls, *settings):
    return trained(cls(*settings), 50, Tuning("Lookahead"))


def exact(state):
    if state.is_over():
        return [state.score(seat) for seat in range(state.players)]
    if state.player == playout.CHANCE:
        weighed = [[odds * one for one in exact(after(state, move))] for move, odds in state.chances()]
        return [*map(sum, zip(*weighed, strict=True))]
    return max((exact(after(state, move)) for move in state.moves()), key=lambda own: own[state.player])


def minimax(search, node):
    """From the values on the tree's last edges, checking those of all edges above them."""
    seats = range(search.players)
    if node.player == OVER:
        return [totals_of(node)[seat] for seat in seats]
    edges = [edge_at(node, index) for index in range(node.tried)]
    values = [[minimax_of(search, node, edge, seat) for seat in seats] for edge in edges]
    for edge, own in zip(edges, values, strict=True):
        assert edge.pending == 0
        assert not edge.child or own == pytest.approx(minimax(search, TreeNode.from_address(edge.child)))
    if node.turn != Turn.CHANCE:
        return max(values, key=lambda own: own[node.player])
    odds = [words_of(edge)[search.probability_word] for edge in edges]
    return [sum(share * own[seat] for share, own in zip(odds, values, strict=True)) for seat in seats]


@pytest.fixture(params=[1, 2, 16])
def threads(request, monkeypatch):
    monkeypatch.setattr("playout.api.planning.cores", lambda: 16)
    return request.param


@pytest.mark.parametrize(("cls", "players"), [(Duel, 2), (Forest, 1), (Forest, 3)])
def test_every_edge_has_the_minimax_value_of_the_leaves_below_it(cls, players, threads):
    options = {"evaluator": model_of(cls, players, 14, True), "threads": threads, "transpositions": False}
    tree = playout.Tree(cls(players, 14, True), seed=0, **options)
    result, search = tree.search(simulations=2000), session_of(tree).store.search
    assert sum(stats.visits for stats in result.moves) == result.simulations == 2000
    assert len(minimax(search, search.root)) == players


@pytest.mark.parametrize(("cls", "players"), [(Duel, 2), (Forest, 1), (Forest, 3)])
def test_a_whole_game_is_proven_as_brute_force_has_it(cls, players, threads):
    state = cls(players)
    tree = playout.Tree(state, evaluator=model_of(cls, players), threads=threads, seed=0)
    while not state.is_over():
        result = tree.search(simulations=10**5)
        assert result.proven == pytest.approx(exact(state)[state.player])
        state.play(result.move)
        assert exact(state) == pytest.approx(result.values)
        tree.advance(result.move)


@pytest.mark.parametrize(("cls", "players"), [(Duel, 2), (Forest, 1), (Forest, 3)])
def test_with_chance_the_minimax_value_becomes_the_exact_expectation(cls, players):
    state = cls(players, 5, True)
    tree = playout.Tree(state, evaluator=model_of(cls, players, 5, True), selection=Lookahead(c=5), seed=0)
    tree.search(simulations=5000)
    search = session_of(tree).store.search
    assert minimax(search, search.root) == pytest.approx(exact(state))


class Detour(Duel):
    def play(self, move):
        super().play(move)
        if self.state % 7 == 0:
            self.state += len(zlib.compress(b"")) - 8  # which is 0, by way of the interpreter


class Littering(Duel):
    def play(self, move):
        super().play(move)
        self.line = [[*self.line] for _ in range(3000)][-1]


class Numbered(Duel):
    """Its moves need no list to be found again, and its position has a fixed shape."""

    def __init__(self, *settings):
        super().__init__(*settings)
        self.line = [0] * 3

    def moves(self):
        return range(2 + self.state % 3)

    def play(self, move):
        self.state = (self.state * 7919 + 104729 * move + 13) % 1000003
        self.player, self.depth = self.state // 5 % 2, self.depth - 1

    def is_over(self):
        return self.depth == 0


class Wrapped(Numbered):
    """Its moves are new lists, which play uses up."""

    def moves(self):
        return [[move, move] for move in super().moves()]

    def play(self, move):
        super().play(move.pop() + len(move))


@pytest.mark.filterwarnings("ignore:.*interpreter")
@pytest.mark.parametrize("cls", [Duel, Detour, Littering, Numbered, Wrapped])
def test_children_deep_in_the_tree_are_valued_as_the_interpreter_and_numpy_have_it(cls):
    """The tree goes back to a saved parent, unless that holds too much garbage."""
    model, state = model_of(cls, 2, 14), cls(2, 14)
    tree = playout.Tree(state, evaluator=model, selection=Lookahead(c=1), seed=0)
    tree.search(simulations=60)
    store, compared = session_of(tree).store, 0
    waiting = [(store.root, state)]
    for address, state in waiting:
        untried = {one.move: one.later_mean for one in candidates(store, address, untried=True)}
        for code, value in untried.items():
            assert value == pytest.approx(
                value_from_scratch(model, after(state, copy.deepcopy(store.rules.move(code))), state.player),
                abs=0.003,
            )
        compared += len(untried) * (address != store.root)
        edges = store.read_exactly(address).edges
        waiting += [(edge.child, after(state, copy.deepcopy(store.rules.move(edge.move)))) for edge in edges]
    assert compared > 20


@playout.compiled
class Ring(playout.Game):
    """Waiting leads back to the same position."""

    players, score_range = 1, (0, 1)

    def __init__(self):
        self.place = 0

    def moves(self):
        return [0, -1, 1]

    def play(self, move):
        self.place = max(self.place + move, 0)

    def is_over(self):
        return self.place == 12

    def score(self, player):
        return 1


def test_a_puzzle_is_not_led_round_in_circles():
    model = trained(Ring(), 100, Tuning("Lookahead"))
    assert playout.search(Ring(), evaluator=model, simulations=60, seed=0).move == 1


def test_the_viewers_scores_follow_the_formula_and_foretell_the_next_simulation():
    selection, model = Lookahead(c=0.4, share=0.3), model_of(Duel, 2, 14)
    tab = TreeTab(SharedTree(playout.Tree(Duel(2, 14), evaluator=model, selection=selection, seed=0)))
    for simulations in range(25):
        root, scores = tab.describe()["panes"][0]["detail"], {}
        for row in (*root["children"], *root["untried"]):
            best = row["terms"]["minimax"]
            mean = row["mean"] if row["visits"] else best
            bonus = 0.4 * math.sqrt(math.log(simulations + 1) / (1 + row["visits"]))
            scores[row["name"]] = 0.7 * mean + 0.3 * best + bonus
            assert row["terms"]["score"] == pytest.approx(scores[row["name"]])
        before = {row["name"]: row["visits"] for row in root["children"]}
        tab.step_simulation()
        rows = tab.describe()["panes"][0]["detail"]["children"]
        (taken,) = (row["name"] for row in rows if row["visits"] > before.get(row["name"], 0))
        assert scores[taken] == pytest.approx(max(scores.values()))


def test_what_it_cannot_do_is_refused():
    class Drawn(Pig):
        stochastic = True

    with pytest.raises(ValueError, match="Lookahead values moves with a model"):
        playout.search(TicTacToe(), selection=Lookahead(), simulations=1)
    with pytest.raises(ValueError, match="Lookahead needs moves that fix a position"):
        playout.search(
            Drawn(goal=5), selection=Lookahead(), evaluator=trained(Drawn(goal=5), 10), simulations=1
        )
    with pytest.raises(ValueError, match="share must be from 0 to 1"):
        Lookahead(share=2)
