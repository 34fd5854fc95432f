"""One player: step rewards, discounts, horizons, whole solutions and sampled moves."""

import itertools
import threading

import numpy as np
import pytest
from toys import Nim, after, compiled_twin

import playout

TAKE, WAIT = 0, 1


class NowOrLater(playout.Game):
    """1 now, or 10 three steps later."""

    players = 1
    running_score = True

    def __init__(self, total=0.0):
        self.step, self.total = 0, total

    def moves(self):
        return [WAIT] if self.step else [TAKE, WAIT]

    def play(self, move):
        self.step = 4 if move == TAKE else self.step + 1
        self.total += 1 if move == TAKE else 10 * (self.step == 4)

    def is_over(self):
        return self.step == 4

    def score(self, player):
        return self.total


@pytest.mark.parametrize("stochastic", [False, True])
def test_discount(either, stochastic):
    game = either(type("NowOrLater", (NowOrLater,), {"stochastic": stochastic}))()
    for discount, move, means in ((0.9, WAIT, [7.29, 1]), (0.4, TAKE, [1, 0.64]), (1, WAIT, [10, 1])):
        result = playout.search(game, simulations=200, discount=discount, seed=0)
        assert (result.move, [stats.mean for stats in result.moves]) == (move, pytest.approx(means))


def test_a_horizon_hides_what_lies_beyond_it_and_proves_nothing(either):
    game = either(NowOrLater)()
    near = playout.search(game, simulations=100, horizon=3, seed=0)
    assert (near.move, near.proven, near.moves[1].proven, near.moves[1].mean) == (TAKE, None, None, 0)
    assert playout.search(game, simulations=100, horizon=4, seed=0).proven == 10


class Walk(playout.Game):
    """An endless walk on a ring, with a reward for each cell entered. The key leaves the total out."""

    players = 1
    running_score = True
    REWARDS = (0.0, -1.0, 3.0, 0.5, -0.25)

    def __init__(self):
        self.at, self.total = 0, 2.0

    def moves(self):
        return [-1, 1]

    def play(self, move):
        self.at = (self.at + move) % 5
        self.total += self.REWARDS[self.at]

    def is_over(self):
        return False

    def score(self, player):
        return self.total

    def key(self):
        return self.at


def worth(game, moves, discount):
    states = [*itertools.accumulate(moves, after, initial=game)]
    steps = enumerate(itertools.pairwise(states))
    return game.total + sum(discount**step * (b.total - a.total) for step, (a, b) in steps)


def optimum(game, horizon, discount):
    return max(worth(game, moves, discount) for moves in itertools.product((-1, 1), repeat=horizon))


@pytest.mark.parametrize("transpositions", [False, True])
@pytest.mark.parametrize("discount", [1, 0.6])
def test_a_receding_horizon_finds_the_brute_force_plan_at_every_step(either, discount, transpositions):
    tree = playout.Tree(either(Walk)(), horizon=5, discount=discount, transpositions=transpositions, seed=0)
    for _ in range(3):
        result, game = tree.search(simulations=3000), tree.state
        best = optimum(game, 5, discount)
        assert result.best.score == pytest.approx(best)
        assert worth(game, result.best.moves, discount) == pytest.approx(best)
        assert best - 0.6 < result.moves[0].mean <= best + 1e-9
        tree.advance(result.move)


@pytest.mark.parametrize("solve", [False, True])
def test_advancing_with_a_discount_keeps_the_subtree_in_the_new_roots_terms(either, solve):
    tree = playout.Tree(either(NowOrLater)(total=5.0), discount=0.9, seed=0, solve=solve)
    tree.search(simulations=50)
    for value in (5 + 8.1, 5 + 9, 5 + 10):
        tree.advance(WAIT)
        assert tree.root.children[0].mean == pytest.approx(value)
        result = tree.search(simulations=5)
        assert (result.value, result.best.score) == pytest.approx((value, value))


def test_a_discount_ends_an_endless_game(either):
    tree = playout.Tree(either(Walk)(), discount=0.3, seed=0)
    for _ in range(15):
        result = tree.search(simulations=400)
        assert result.best.score == pytest.approx(optimum(tree.state, 6, 0.3), abs=0.05)
        tree.advance(result.best.moves[0])


def test_what_a_discount_and_a_horizon_need():
    with pytest.raises(playout.GameError, match="horizon="):
        playout.search(Walk(), simulations=1)
    with pytest.raises(ValueError, match="running_score"):
        playout.search(Nim(), simulations=1, discount=0.9)
    with pytest.raises(ValueError, match="evaluate"):
        playout.search(Nim(), simulations=1, horizon=3)
    for options in ({"discount": 0}, {"discount": 1.1}, {"horizon": 0}, {"player": 1}, {"player": -1}):
        with pytest.raises(ValueError, match=next(iter(options))):
            playout.search(Walk(), simulations=1, **options)
    assert playout.check(Walk(), games=2, horizon=30).longest == 30


class Hopeful(Walk):
    def evaluate(self, player):
        return self.total + 100


def test_an_estimate_is_discounted_like_the_steps_that_it_stands_for(either):
    result = playout.search(either(Hopeful)(), simulations=2, discount=0.5, seed=0)
    assert {stats.move: stats.mean for stats in result.moves} == {1: 2 - 1 + 50, -1: 2 - 0.25 + 50}


class Tour(playout.Game):
    players = 1
    PLACES = (0, 31, 7, 19, 2, 44, 13)

    def __init__(self):
        self.at, self.seen, self.length = 0, 1, 0

    def moves(self):
        return [place for place in range(7) if not self.seen >> place & 1]

    def play(self, move):
        self.length += abs(self.PLACES[move] - self.PLACES[self.at]) * (1 + (move + self.at) % 3)
        self.at, self.seen = move, self.seen | 1 << move

    def is_over(self):
        return self.seen == 127

    def score(self, player):
        return -self.length


class RolledTour(Tour):
    def rollout(self, rng):
        while not self.is_over():
            trial = self.copy()
            trial.play(trial.moves()[0])
            moves = self.moves()
            self.play(moves[rng.integers(len(moves))])


@pytest.mark.parametrize("cls", [Tour, RolledTour])
@pytest.mark.parametrize("threads", [1, 2])
def test_the_best_solution_can_be_played_and_only_gets_better(either, cls, threads):
    game = either(cls)()
    tree, scores = playout.Tree(game, seed=0, threads=threads), []
    for simulations in (1, 5, 30, 10_000):
        best = tree.search(simulations=simulations).best
        end = after(game, *best.moves)
        assert end.is_over()
        assert end.score(0) == best.score
        scores.append(best.score)
    assert scores == sorted(scores)
    assert best.score == max(after(game, *order).score(0) for order in itertools.permutations(range(1, 7)))
    other = next(move for move in game.moves() if move != best.moves[0])
    tree.advance(other)
    result = tree.search(simulations=10_000)
    assert after(game, other, *result.best.moves).score(0) == result.best.score == result.proven


def test_a_duel_has_no_best_solution():
    assert playout.search(Nim(), simulations=10, seed=0).best is None


class Aim(playout.Game):
    players = 1

    def __init__(self, shots=1):
        self.shots, self.total = shots, 0.0

    def sample_move(self, rng):
        return 2 * rng.random() - 1

    def play(self, move):
        self.shots -= 1
        self.total -= (move - 0.3) ** 2

    def is_over(self):
        return self.shots == 0

    def score(self, player):
        return self.total


class NoisyAim(Aim):
    stochastic = True

    def play(self, move):
        Aim.play(self, move + 0.02 * (self.rng.random() - 0.5))


@pytest.mark.parametrize("threads", [1, 2])
def test_continuous_moves(either, threads):
    game = either(Aim)()
    for seed in range(20):
        result = playout.search(game, simulations=1000, seed=seed, threads=threads)
        assert (result.move, result.proven) == (pytest.approx(0.3, abs=0.05), None)
        assert result.best.moves == [result.move]


@pytest.mark.parametrize(
    ("cls", "shots", "options"), [(Aim, 1, {"solve": False}), (Aim, 2, {}), (NoisyAim, 1, {})]
)
def test_continuous_moves_without_proofs(cls, shots, options):
    game = compiled_twin(cls)(shots)
    for seed in range(5):
        tree = playout.Tree(game, seed=seed, **options)
        assert tree.search(simulations=50_000).move == pytest.approx(0.3, abs=0.15 if shots > 1 else 0.05)
        tree.advance(0.123)
        assert tree.state.total == pytest.approx(-0.03, abs=0.005)


class Writer(playout.Game):
    """Steps are costly samples, as from a language model, and there are no playouts."""

    players = 1
    calls = None

    def __init__(self):
        self.steps = []

    def sample_move(self, rng):
        self.calls.append(("sample", *self.steps))
        return {"word": "abc"[rng.integers(3)], "weights": np.ones(2)}

    def play(self, move):
        self.steps.append(move["word"])
        self.calls.append(("play", *self.steps))

    def is_over(self):
        return len(self.steps) == 4

    def score(self, player):
        return sum(map(str.__eq__, self.steps, "cabb"))

    def evaluate(self, player):
        self.calls.append(("evaluate", *self.steps))
        return self.score(player) + (4 - len(self.steps)) / 2


@pytest.mark.parametrize("threads", [1, 4])
def test_costly_steps_are_never_repeated_and_equal_samples_merge(threads, monkeypatch):
    monkeypatch.setattr(Writer, "calls", [])
    result = playout.search(Writer(), simulations=400, seed=0, threads=threads)
    assert [move["word"] for move in result.best.moves] == [*"cabb"]
    assert len(result.moves) == 3
    plays = [call for call in Writer.calls if call[0] == "play"]
    estimates = [call for call in Writer.calls if call[0] == "evaluate"]
    assert len(plays) == len(set(plays))
    assert threads > 1 or len(estimates) == len(set(estimates))
    assert 20 < Writer.calls.count(("sample",)) < 80


def test_a_search_of_a_stochastic_game_can_be_stopped_in_a_playout():
    stop = threading.Event()

    class Endless(Walk):
        stochastic = True

        def play(self, move):
            super().play(move)
            if self.total > 1000:
                stop.set()

    assert playout.search(Endless(), stop=stop, horizon=3000, seed=0).simulations == 1
