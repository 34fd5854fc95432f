"""Random games under random combinations of options, against the tree's invariants and brute force.

PLAYOUT_CASES=3000 runs it at length. With PLAYOUT_CHECKED=1 and a PLAYOUT_CACHE_DIR of its own, the engine is
compiled with bounds checks on its edges and paths.
"""

import functools
import os
import random

import numpy as np
import pytest

import playout
from playout.contract.cursor import OVER
from playout.contract.validation import LONGEST_GAME, Turn
from playout.engine.tree import nodes, state
from playout.engine.tree.nodes import QUEUED, Edge, TreeNode, edge_at
from playout.engine.tree.state import STEP_BYTES, Step
from playout.native.structs import view

CASES = int(os.environ.get("PLAYOUT_CASES", "150"))
SIZE, WIDTH = 48, 12
ODDS = [[1.0], [0.25, 0.75], [0.5, 0.3, 0.2]]


def checked_edge_at(node, index):
    if not 0 <= index < node.listed:
        raise IndexError
    return view(Edge, node.edges + index * node.edge_words * 8)


def checked_step_at(worker, depth):
    if not 0 <= depth < 100_004:
        raise IndexError
    return view(Step, worker.path + depth * STEP_BYTES)


if os.environ.get("PLAYOUT_CHECKED"):
    assert LONGEST_GAME + 4 == 100_004
    nodes.edge_at.__code__, state.step_at.__code__ = checked_edge_at.__code__, checked_step_at.__code__


class Maze(playout.Game):
    """Positions link to later ones, so many routes meet. Some belong to chance."""

    def __init__(self, rng):
        self.players = rng.choice([1, 2, 2, 3])
        self.duel, self.bounded = self.players == 2 and rng.random() < 0.7, rng.random() < 0.5
        luck, self.at = rng.choice([0, 0, 0.3]), 0
        self.movers = [-1 if rng.random() < luck else rng.randrange(self.players) for _ in range(SIZE)]
        self.widths = [rng.choice([1, 2, 3, 3] + [WIDTH] * (mover >= 0)) for mover in self.movers]
        self.widths[-12:] = [0] * 12
        self.links = [[min(at + rng.randint(1, 14), SIZE - 1) for _ in range(WIDTH)] for at in range(SIZE)]
        # Where players are indifferent, the others' values are open; so only zero-sum games have ties.
        draw = (lambda: float(rng.randint(-1, 1))) if self.duel else lambda: rng.uniform(-1, 1)
        self.scores = [[draw() for _ in range(3)] for _ in range(SIZE)]

    zero_sum = property(lambda self: self.duel)
    score_range = property(lambda self: (-1, 1) if self.bounded else None)
    player = property(lambda self: self.movers[self.at])

    def moves(self):
        return range(self.widths[self.at])

    def chances(self):
        return [(place, ODDS[self.widths[self.at] - 1][place]) for place in range(self.widths[self.at])]

    def play(self, move):
        self.at = self.links[self.at][move]

    def is_over(self):
        return self.widths[self.at] == 0

    def score(self, player):
        return self.scores[self.at][0] * (1 - 2 * player) if self.duel else self.scores[self.at][player]

    def key(self):
        return self.at

    def features(self):
        return [self.at]

    def move_index(self, move):
        return move

    def copy(self):
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin


CompiledMaze = playout.compiled(type("CompiledMaze", (Maze,), {}))


def brute_force(game):
    @functools.cache
    def values(at):
        here = game.copy()
        here.at = at
        if here.is_over():
            return np.array([here.score(seat) for seat in range(game.players)])
        if here.player == playout.CHANCE:
            return sum(odds * values(game.links[at][outcome]) for outcome, odds in here.chances())
        return max((values(game.links[at][move]) for move in here.moves()), key=lambda v: v[here.player])

    return values


def draw_options(rng, game):
    options = {
        "threads": rng.choice([1, 2]),
        "solve": rng.random() < 0.6,
        "transpositions": rng.random() < 0.5,
    }
    rules = [playout.UCT(), playout.PUCT(noise=rng.choice([0, 0.3])), playout.Gumbel(rng.randint(1, 9))]
    if rng.random() < 0.35:
        table = np.random.default_rng(rng.getrandbits(30)).uniform(0.2, 1, (SIZE, WIDTH + game.players))
        options["evaluator"] = lambda rows: np.split(table[rows[:, 0].astype(int)], [WIDTH], axis=1)
        options["batch"] = rng.choice([1, 5, 64])
    else:
        rules += [playout.UCT(), playout.RAVE()]
    return options | {
        "selection": rng.choice(rules),
        "memory": rng.choice([None, "1MB"]),
        "seed": rng.getrandbits(30),
    }


def audit(tree, values):
    """Every node's counts add up, nothing is left under way, and every proof and bound is true."""
    store, game = tree._session.store, tree.state
    waiting, seen = [(store.root, game.at)], {}
    while waiting:
        address, at = waiting.pop()
        if address in seen:
            assert seen[address] == at
            continue
        seen[address], node = at, TreeNode.from_address(address)
        edges = [edge_at(node, index) for index in range(node.listed)]
        assert (node.lock, node.waiting == QUEUED, sum(edge.pending for edge in edges)) == (0, False, 0)
        assert node.visits == sum(edge.visits for edge in edges)
        if node.player != OVER and node.turn == Turn.CHOICE:
            assert node.lower - 1e-9 <= values(at)[node.player] <= node.upper + 1e-9
        for edge in store.read(address).edges:
            target = game.links[at][store.rules.move(edge.move)]
            assert abs(edge.total / edge.visits) <= 1 + 1e-6
            assert edge.proven is None or edge.proven == pytest.approx(values(target)[node.player])
            waiting += [(edge.child, target)] if edge.child else []


@pytest.mark.parametrize("case", range(CASES))
def test_any_options_keep_the_tree_sound(case, tmp_path):
    rng = random.Random(case)
    game = rng.choice([Maze, CompiledMaze, CompiledMaze])(rng)
    options, values = draw_options(rng, game), brute_force(game)
    tree = playout.Tree(game, **options)
    while not tree.state.is_over():
        before = sum(child.visits for child in tree.root.children)
        budget = rng.choice([1, 7, 300, 3000 if type(game) is Maze else 30_000])
        result, here = tree.search(simulations=budget), tree.state
        assert sum(stats.visits for stats in result.moves) == before + result.simulations
        assert result.simulations == budget or result.proven is not None
        assert sorted(stats.move for stats in result.moves) == [*here.moves()]
        assert sum(result.policy) == pytest.approx(1)
        audit(tree, values)
        if here.player != playout.CHANCE:
            best, chosen = (values(at)[here.player] for at in (here.at, here.links[here.at][result.move]))
            assert result.proven is None or (result.proven, chosen) == pytest.approx((best, best))
            is_thorough = budget == 30_000 and options["selection"] == playout.UCT() and game.players < 3
            # With neither of these, UCT can overlook a deep gain for over a million simulations (case 2382).
            is_thorough &= options["solve"] or options["transpositions"]
            assert not (is_thorough and (game.duel or game.players == 1)) or chosen > best - 0.25
        if rng.random() < 0.3:
            tree.save(tmp_path / "tree")
            tree = playout.Tree.load(tmp_path / "tree", here, evaluator=options.get("evaluator"))
            audit(tree, values)
        if rng.random() < 0.6 or result.proven is not None:
            tree.advance(rng.choice(result.moves).move)
