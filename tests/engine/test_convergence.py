"""With its defaults, the search tends to the exact answer on every kind of problem."""

import pytest
from solved_problems import KINDS, Network, Simulated, mean_error
from toys import compiled_twin

import playout


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("kind", KINDS)
def test_the_error_falls_with_the_budget(either, kind, threads):
    is_plain = either(Network) is Network
    # A mean of rare or wild draws has a large error of its own, whatever the search does.
    is_wild = kind in ("rare draws", "heavy tails")
    # Visits lag behind a prize that is found late, as it is if the thread that tries it is held up.
    longest = {"rare outcomes": 50_000, "rare draws": 20_000, "heavy tails": 10_000}.get(kind, 6000)
    budgets = (20, 200, longest) if is_plain else (20, 500, 50_000)
    problems = 10 if is_wild else 4
    few, some, many = (mean_error(kind, either, problems, budget, threads=threads) for budget in budgets)
    assert many < few / 2
    assert many <= some + 0.01
    assert many < (0.3 if is_wild else 0.06) / (1 if is_plain else 3)


@pytest.mark.parametrize("cls", [Network, Simulated])
def test_one_chance_in_a_hundred_of_1000_beats_a_sure_1(cls):
    targets, odds = [1, 1, 1, 1, 2, 3], [0.5, 0.5, 0.01]
    game = compiled_twin(cls)([0], targets, odds, [1.0, 1e3, 0.0], [0.0] * 3)
    assert sum(playout.search(game, simulations=30_000, seed=seed).move == 2 for seed in range(20)) >= 19


@pytest.mark.parametrize("transpositions", [False, True])
def test_a_coin_that_is_tossed_until_it_wins_is_worth_the_win(either, transpositions):
    game = either(Network)([0], [1, 1, 2, 0, 3, 3], [0.5] * 3, [0.6, 1.0, -1.0], [0.0] * 3)
    result = playout.search(game, simulations=5000, seed=0, transpositions=transpositions)
    assert (result.move, result.value) == (1, pytest.approx(1, abs=0.02))


class Corridor(playout.Game):
    """Each step costs 1, and the exit pays 100. One may also wait, go back, or give up."""

    players, running_score = 1, True

    def __init__(self, length):
        self.length, self.place, self.steps, self.has_quit = length, 0, 0, False

    def moves(self):
        return [1, 0, -1, 9]

    def play(self, move):
        self.has_quit = move == 9
        self.place = max(self.place + move * (not self.has_quit), 0)
        self.steps += 1

    def is_over(self):
        return self.has_quit or self.place == self.length or self.steps == 60

    def score(self, player):
        return 100 * (self.place == self.length) + self.place - self.steps


class Hall(Corridor):
    """There is no giving up."""

    def moves(self):
        return [1, 0, -1]


def test_a_long_way_with_a_cost_for_each_step_is_walked_straight(either):
    simulations = 2500 if either(Hall) is Hall else 10_000
    for seed in range(3):
        result = playout.search(either(Hall)(20), simulations=simulations, seed=seed)
        assert (result.move, result.value, result.best.moves) == (1, 100, [1] * 20)


class Lock(playout.Game):
    """Give up for -10, or turn eight wheels: one setting in seven is worth 0, and the others -20."""

    players = 1

    def __init__(self):
        self.turns, self.total = 0, 0

    def moves(self):
        return range(4) if self.turns else [-1, 0]

    def play(self, move):
        self.turns, self.total = self.turns + 1, self.total + move

    def is_over(self):
        return self.total < 0 or self.turns == 9

    def score(self, player):
        return -10 if self.total < 0 else -20 * (self.total % 7 != 0)


@pytest.mark.parametrize("options", [{}, {"optimize": False}, {"selection": playout.RAVE()}, {"threads": 2}])
def test_the_move_value_and_policy_respect_a_solution_in_hand(either, options):
    result = playout.search(either(Lock)(), simulations=200, seed=1, **options)
    assert (result.best.score, result.move, result.value, result.policy) == (0, 0, 0, [1, 0])
    assert result.line == result.best.moves
