"""RAVE, and the optional methods that guide a search."""

import collections
import math

import pytest
from toys import TEXTBOOK, Nim, after

import playout
from playout.games import ConnectFour, connect4


class Picks(playout.Game):
    """Pick 8 of 40 numbers, for their sum. A move is worth the same whenever it is played."""

    players = 1

    def __init__(self):
        self.taken, self.count = [False] * 40, 0

    def moves(self):
        return [number for number in range(40) if not self.taken[number]]

    def play(self, move):
        self.taken[move] = True
        self.count += 1

    def is_over(self):
        return self.count == 8

    def score(self, player):
        return sum(number for number in range(40) if self.taken[number])


def test_rave_learns_from_moves_played_later(either):
    def first_picks(cls, **options):
        return (
            sum(playout.search(cls(), simulations=100, seed=seed, **options).move for seed in range(30)) / 30
        )

    with_rave = first_picks(either(Picks), selection=playout.RAVE())
    assert with_rave > first_picks(either(Picks)) + 2

    class Prefers(Picks):
        selection = playout.RAVE()

    assert first_picks(either(Prefers)) == with_rave


def test_a_prior_orders_and_shares_the_visits(either):
    class Favoured(Picks):
        score_range = (0, 1)

        def score(self, player):
            return 0

        def prior(self, move):
            return self.weight * (40 if move == 7 else move < 10)

        weight = 1.0

    assert playout.search(either(Favoured)(), simulations=1, seed=0).move == 7
    result = playout.search(either(Favoured)(), simulations=2000, seed=0, optimize=False)
    visits = {stats.move: stats.visits for stats in result.moves}
    assert visits[7] > 20 * visits[3] > 400 * visits[30] > 0
    state = either(Favoured)()
    state.weight = 0.0
    result = playout.search(state, simulations=400, seed=0, optimize=False)
    assert {stats.visits for stats in result.moves} == {10}
    for state.weight in (-1.0, math.nan):
        with pytest.raises(playout.GameError, match=r"prior\(0\) is"):
            playout.search(state, simulations=1, seed=0)


def test_evaluate_stands_in_for_playouts_and_proves_nothing(either):
    class Judged(Nim):
        def evaluate(self, player):
            return 0.5 if (self.stones % 4 != 0) == (player == self.player) else -0.5

    result = playout.search(either(Judged)(10**9 + 2), simulations=3, seed=0)
    assert [(stats.move, stats.mean) for stats in result.moves][0] == (2, 0.5)  # noqa: RUF015
    assert playout.search(either(Judged)(10**9 + 2), simulations=500, seed=0).proven is None


def test_evaluate_is_called_once_for_a_node_and_player():
    calls = collections.Counter()

    class Counted(Picks):
        order = ()

        def play(self, move):
            super().play(move)
            self.order += (move,)

        def evaluate(self, player):
            calls[self.order, player] += 1
            return sum(self.order)

    playout.search(Counted(), simulations=300, seed=0)
    assert list(calls.values()) == [1] * 300


class Greedy(Picks):
    def random_move(self, rng):
        moves = self.moves()[-3:]
        rng.shuffle(moves)
        return moves[rng.integers(2) if rng.random() < 0.9 else 2]


class Rolling(Greedy):
    def rollout(self, rng):
        while not self.is_over():
            self.play(self.random_move(rng))


@pytest.mark.parametrize("cls", [Greedy, Rolling])
def test_a_games_own_playouts_draw_alike_in_both_ways_to_run(cls):
    compiled = playout.compiled(type(cls.__name__, (cls,), {}))
    result = playout.search(cls(), simulations=300, seed=3, **TEXTBOOK)
    assert result == playout.search(compiled(), simulations=300, seed=3, **TEXTBOOK)
    assert result.value > 250  # uniform playouts average 156
    assert playout.check(compiled(), games=5).compiled


def test_faults_in_playouts(either):
    class Buggy(Picks):
        def random_move(self, rng):
            return self.moves()[rng.integers(40)]

    class Lazy(Picks):
        def rollout(self, rng):
            self.play(self.moves()[0])

    class Cheating(Picks):
        def random_move(self, rng):
            return 39

    class Vague(Picks):
        def key(self):
            return self.count

    with pytest.raises(IndexError) as caught:
        playout.search(either(Buggy)(), simulations=100, seed=0)
    assert "The moves that lead there" in caught.value.__notes__[-1]
    with pytest.raises(playout.GameError, match="left the game unfinished"):
        playout.search(either(Lazy)(), simulations=100, seed=0)
    with pytest.raises(playout.GameError, match="39, which is not a legal move"):
        playout.check(either(Cheating)())
    with pytest.raises(playout.GameError, match="other legal moves"):
        playout.check(either(Vague)())


def test_connect_four_playouts():
    rng, columns = playout.Rng(1), collections.Counter()
    for _ in range(150):
        state = ConnectFour()
        while not state.is_over():
            cells = [1 << bit for bit in range(49) if connect4.BOARD >> bit & ~(state.filled >> bit) & 1]
            completing = sum(cell for cell in cells if connect4.has_four(state.theirs | cell))
            assert connect4.winning_cells(state.theirs) & ~state.filled == completing
            wins = [move for move in state.moves() if after(state, move).score(state.player) == 1]
            move = state.random_move(rng)
            assert move in (wins or list(state.moves()))
            state.play(move)
    state = after(ConnectFour(playouts="uniform"), 0, 0, 0, 0, 0, 0, 1, 2, 1, 2, 1, 2)
    columns.update(state.random_move(rng) for _ in range(6000))
    assert columns == pytest.approx(dict.fromkeys(range(1, 7), 1000), rel=0.12)
