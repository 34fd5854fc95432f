"""The engine against a short, obvious UCT, and against perfect play."""

import math
import random
import statistics

import pytest
from mancala import Mancala
from toys import TEXTBOOK, Nim, after, solver

import playout
from playout.games import ConnectFour, TicTacToe


class Reference:
    def __init__(self):
        self.visits, self.total, self.children = 0, 0.0, {}

    def simulate(self, state, c, choose):
        """`choose(moves)` makes each random choice."""
        path, node = [], self
        while not state.is_over() and (not path or node.visits):
            if untried := [move for move in state.moves() if move not in node.children]:
                move = choose(untried)
                node.children[move] = Reference()
            else:
                move = choose(node.best_moves(c))
            node = node.children[move]
            path.append((node, state.player))
            state.play(move)
        while not state.is_over():
            state.play(choose(list(state.moves())))
        self.visits += 1
        for node, chooser in path:
            node.visits += 1
            node.total += state.score(chooser)

    def best_moves(self, c):
        scores = {
            move: child.total / child.visits + c * math.sqrt(math.log(self.visits) / child.visits)
            for move, child in self.children.items()
        }
        best = max(scores.values())
        return [move for move, score in scores.items() if score > best - 1e-9]


def assert_same_tree(node, reference):
    assert node.visits == reference.visits
    assert {child.move for child in node.children} == set(reference.children)
    for child in node.children:
        twin = reference.children[child.move]
        assert child.mean == pytest.approx(twin.total / twin.visits)
        assert_same_tree(child, twin)


class Wide(Nim):
    """Enough moves to be listed in three instalments."""

    def moves(self):
        return range(min(70, self.stones), 0, -1)


@pytest.mark.parametrize(
    ("state", "c"), [(TicTacToe(), 1.4), (ConnectFour(), 0.3), (Mancala(2), 8), (Nim(9), 0), (Wide(90), 1)]
)
def test_every_simulation_is_one_that_the_reference_could_make(state, c):
    tree, reference = playout.Tree(state, selection=playout.UCT(c=c), seed=1, **TEXTBOOK), Reference()
    for _ in range(1500):
        trace = tree._session.trace()
        script = [*(tree._session.store.rules.move(choice.move) for choice in trace.path), *trace.playout]

        def follow(allowed, script=script):
            assert script[0] in allowed
            return script.pop(0)

        reference.simulate(state.copy(), c, follow)
        assert not script
    assert_same_tree(tree.root, reference)
    untraced = playout.Tree(state, selection=playout.UCT(c=c), seed=1, **TEXTBOOK)
    untraced.search(simulations=1500)
    assert_same_tree(untraced.root, reference)


def test_random_choices_are_as_uniform_as_the_references():
    ours, theirs, rng = [], [], random.Random(0)
    for seed in range(300):
        result = playout.search(
            TicTacToe(), simulations=30, selection=playout.UCT(c=1), seed=seed, **TEXTBOOK
        )
        ours.append(result.value)
        reference = Reference()
        for _ in range(30):
            reference.simulate(TicTacToe(), 1, rng.choice)
        theirs.append(sum(child.total for child in reference.children.values()) / 30)
    assert statistics.mean(ours) == pytest.approx(statistics.mean(theirs), abs=0.04)
    firsts = [playout.search(Wide(90), simulations=1, seed=seed).move for seed in range(1400)]
    assert set(firsts) == set(range(1, 71))
    assert max(map(firsts.count, set(firsts))) < 45


@pytest.mark.parametrize("options", [{}, TEXTBOOK], ids=["default", "textbook"])
def test_a_best_move_in_every_tictactoe_position(options):
    solve = solver()
    solve(TicTacToe())
    unfinished = [state for state in solve.states.values() if not state.is_over()]
    assert len(unfinished) == 4520
    for seed, state in enumerate(unfinished):
        move = playout.search(state, simulations=5000, seed=seed, **options).move
        assert solve(after(state, move)) == solve(state), state
