"""Perspective, scale, budgets and results, on default options."""

import math
import pickle
import threading

import numpy as np
import pytest
from noughts_and_crosses import NoughtsAndCrosses
from toys import TEXTBOOK, Corridor, Graph, Nim, after, walk

import playout
from playout.games import ConnectFour, TicTacToe


@pytest.mark.parametrize("me", [0, 1])
def test_a_safe_draw_beats_a_trap(either, me):
    win, loss = ((1, -1), (-1, 1)) if me == 0 else ((-1, 1), (1, -1))
    game = either(Graph)(
        {0: [1, 2], 2: [3, 4, 5, 6]}, {0: me, 2: 1 - me}, {1: (0, 0), 3: win, 4: win, 5: win, 6: loss}
    )
    assert {playout.search(game, simulations=2000, seed=seed).move for seed in range(10)} == {0}


def test_an_extra_turn_keeps_the_perspective(either):
    game = either(Graph)({0: [1, 2], 2: [3, 4]}, {}, {1: (0, 0), 3: (-1, 1), 4: (1, -1)})
    result = playout.search(game, simulations=2000, seed=0)
    assert (result.move, result.line) == (1, [1, 1])
    assert result.value == pytest.approx(1, abs=0.05)


def test_three_players_each_look_after_themselves(either):
    game = either(Graph)({0: [1, 2], 2: [3, 4]}, {2: 1}, {1: (2, 0, 0), 3: (3, 2, 0), 4: (0, 1, 5)})
    result = playout.search(game, simulations=5000, seed=0)
    assert result.move == 1
    assert result.values == pytest.approx((3, 2, 0), abs=0.2)


class Arms(playout.Game):
    """The arm pays with probability 0.4 or 0.6, by a hash of moves too many for the tree to steer."""

    players = 1

    def __init__(self, scale, shift):
        self.scale, self.shift = float(scale), float(shift)
        self.arm, self.noise, self.depth = 0, 0, 0

    def moves(self):
        return range(40 if self.depth else 2)

    def play(self, move):
        if not self.depth:
            self.arm = move
        self.noise = (self.noise * 7919 + move * move * 104729 + 17) % 1_000_003
        self.depth += 1

    def is_over(self):
        return self.depth == 7

    def score(self, player):
        return self.shift + self.scale * (self.noise % 10 < 4 + 2 * self.arm)


@pytest.mark.parametrize(("scale", "shift"), [(0.001, 0), (1, 0), (1e6, 0), (1, -1000)])
def test_the_unit_of_scores_does_not_matter(either, scale, shift):
    for seed in range(8):
        result = playout.search(either(Arms)(scale, shift), simulations=1500, seed=seed, optimize=False)
        visits = {stats.move: stats.visits for stats in result.moves}
        assert visits[1] > visits[0] > 20


def test_scores_without_spread(either):
    result = playout.search(either(Arms)(0, 5), simulations=100, seed=0, optimize=False)
    assert [(stats.visits, stats.mean) for stats in result.moves] == [(50, 5), (50, 5)]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("budget", [{"simulations": 1}, {"seconds": 1e-9}])
def test_the_smallest_budgets_give_a_legal_move(either, budget, threads):
    result = playout.search(either(Nim)(), threads=threads, seed=0, **budget)
    assert result.move in (1, 2, 3)
    assert 1 <= result.simulations <= (1 if "simulations" in budget else threads)
    assert sorted(stats.move for stats in result.moves) == [1, 2, 3]
    assert all((stats.mean is None) == (stats.visits == 0) for stats in result.moves)
    assert playout.search(either(Nim)(1), seed=0, **budget).move == 1


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({}, ValueError, "needs a budget"),
        *[
            ({name: bad}, ValueError, name)
            for name in ("simulations", "seconds")
            for bad in (0, -1, math.nan)
        ],
        ({"simulations": 2.5}, ValueError, "whole number"),
        ({"simulations": "9"}, TypeError, "simulations"),
        ({"stop": True}, TypeError, "event"),
        ({"seconds": 1, "threads": 0}, ValueError, "threads"),
        ({"seconds": 1, "final": "best"}, ValueError, "'visits' or 'mean'"),
        ({"seconds": 1, "selection": "uct"}, TypeError, "playout.UCT"),
        ({"seconds": 1, "thread": 2}, TypeError, "Did you mean 'threads'"),
    ],
)
def test_bad_arguments(arguments, error, words):
    with pytest.raises(error, match=words):
        playout.search(Nim(), **arguments)


def test_what_is_not_a_position(either):
    with pytest.raises(ValueError, match="already over"):
        playout.search(either(Nim)(0), simulations=1)
    with pytest.raises(TypeError, match=r"write Nim\(\)"):
        playout.search(Nim, simulations=1)
    with pytest.raises(playout.GameError, match="no moves method"):
        playout.search(playout.Game(), simulations=1)
    with pytest.raises(ValueError, match="c must be"):
        playout.UCT(c=-1)


@pytest.mark.parametrize("form", [lambda n: [n], lambda n: {"take": n}, lambda n: np.array([n, n])])
def test_moves_may_be_unhashable_and_their_list_the_games_own(form):
    kept = [form(1), form(2)]

    class Odd(Nim):
        def moves(self):
            return kept

        def play(self, move):
            super().play(min(self.stones, 1 if move is kept[0] else 2))

    originals = [*kept]
    tree = playout.Tree(Odd(8), seed=0)
    assert tree.search(simulations=3000).move is kept[1]
    tree.advance(form(2))
    assert tree.state.stones == 6
    assert [*map(id, kept)] == [*map(id, originals)]


def test_a_line_5000_moves_deep():
    tree = playout.Tree(playout.compiled(type("Deep", (Corridor,), {}))(5000), seed=0, **TEXTBOOK)
    assert tree.search(simulations=5100).value == 1
    nodes = list(walk(tree))
    assert len(nodes) == 5001
    tree.advance(0)
    assert nodes[-1].visits == 101


def test_a_deep_line_in_the_interpreter():
    class Jump(Corridor):
        def is_over(self):
            return self.left <= 0

        def copy(self):
            return Jump(self.left)

    tree = playout.Tree(Jump(1200), seed=0, **TEXTBOOK)
    tree.search(simulations=1200)
    tree.advance(0)
    assert sum(1 for _ in walk(tree)) == 1200


def test_a_cycle_with_an_exit(either):
    game = either(Graph)({0: [1, 2], 1: [0, 3]}, {1: 1}, {2: (1, -1), 3: (-1, 1)})
    assert playout.search(game, simulations=2000, seed=0).move == 1


def test_a_game_that_never_ends(either):
    with pytest.raises(playout.GameError, match="horizon") as caught:
        playout.search(either(Graph)({0: [1], 1: [0]}, {1: 1}, {9: (0, 0)}), simulations=10, seed=0)
    assert len(str(caught.value)) < 600


def test_a_seed_gives_one_result_plain_or_compiled_in_any_slices():
    compiled = playout.compiled(type("Nim", (Nim,), {}))
    whole = playout.search(Nim(40), simulations=3000, seed=5, **TEXTBOOK)
    assert whole == playout.search(compiled(40), simulations=3000, seed=5, **TEXTBOOK)
    assert whole != playout.search(compiled(40), simulations=3000, seed=6, **TEXTBOOK)
    tree = playout.Tree(compiled(40), seed=5, **TEXTBOOK)
    parts = [tree.search(simulations=count) for count in (1, 999, 2000)]
    assert [part.simulations for part in parts] == [1, 999, 2000]
    assert parts[-1].moves == whole.moves


def test_the_final_move_by_visits_or_by_mean():
    disagreements = 0
    for seed in range(30):
        by_visits, by_mean = (
            playout.search(ConnectFour(), simulations=300, seed=seed, final=final, **TEXTBOOK)
            for final in ("visits", "mean")
        )
        assert by_visits.moves[0].visits == max(stats.visits for stats in by_visits.moves)
        assert by_mean.moves[0].mean == max(stats.mean for stats in by_mean.moves)
        disagreements += by_visits.move != by_mean.move
    assert disagreements


def test_a_result_is_a_snapshot_and_the_state_is_untouched():
    state = after(ConnectFour(), 3)
    tree = playout.Tree(state, seed=0)
    result = tree.search(simulations=500)
    saved = pickle.dumps(result)
    tree.search(simulations=500)
    tree.advance(3)
    assert pickle.loads(saved) == result
    assert state == after(ConnectFour(), 3)
    assert sum(result.policy) == pytest.approx(1)
    assert result.values == (-result.value, result.value)
    assert str(result).splitlines()[1].split()[0] == str(result.move + 1)


def test_an_event_stops_the_search():
    stop = threading.Event()
    threading.Timer(0.05, stop.set).start()
    assert playout.search(TicTacToe(), stop=stop, seed=0, **TEXTBOOK).simulations > 0
    assert stop.is_set()


def test_a_plain_game_never_repeats_a_move_to_walk_down():
    calls = []

    class Counted(Corridor):
        def play(self, move):
            calls.append(self.left)
            super().play(move)

    playout.search(Counted(10), simulations=100, seed=0, **TEXTBOOK)
    # Ten playouts, each one move shorter, and one replay that looks for loops in the best solution.
    assert len(calls) == sum(range(11)) + 10


def test_a_draw_is_not_reported_as_a_rounding_error():
    @playout.compiled
    class Centred(NoughtsAndCrosses):
        def score(self, player):
            return 2 * super().score(player) - 1

    options = {"simulations": 300_000, "transpositions": False}
    assert [playout.search(Centred(), seed=seed, **options).value for seed in range(4)] == [0] * 4
