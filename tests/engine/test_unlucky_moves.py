"""A move whose first playouts were unlucky still gets the visits that show its worth."""

import functools

import pytest
from toys import compiled_twin

import playout

HEARS_RIGHT, DISCOUNT, HORIZON, LISTEN = 0.85, 0.95, 5, 2


class Tiger(playout.Game):
    """Open door 0 or 1, of which one hides a tiger, or listen."""

    players = 1
    stochastic = running_score = True

    def __init__(self):
        self.tiger, self.total, self.heard = 0, 0, -1

    def moves(self):
        return [0, 1, LISTEN]

    def play(self, move):
        if move == LISTEN:
            self.total -= 1
            self.heard = self.tiger if self.rng.random() < HEARS_RIGHT else 1 - self.tiger
        else:
            self.total += -100 if move == self.tiger else 10
            self.tiger, self.heard = self.rng.integers(2), -1

    def is_over(self):
        return False

    def score(self, player):
        return self.total

    def resample(self, player, rng):
        self.tiger = rng.integers(2)

    def observation_for(self, player):
        return self.heard


@functools.cache
def worths(belief, steps):
    """Of each move, by Bayes' rule. `belief` is the chance that the tiger is behind door 0."""
    if not steps:
        return [0]
    anew = DISCOUNT * max(worths(0.5, steps - 1))
    readings = [(belief * odds, (1 - belief) * (1 - odds)) for odds in (HEARS_RIGHT, 1 - HEARS_RIGHT)]
    later = sum((here + there) * max(worths(here / (here + there), steps - 1)) for here, there in readings)
    return [10 - 110 * belief + anew, 110 * belief - 100 + anew, DISCOUNT * later - 1]


@pytest.mark.parametrize("threads", [1, 2, 16])
def test_after_one_reading_it_listens_again(threads):
    exact, listens = worths(HEARS_RIGHT, HORIZON), 0
    assert exact[LISTEN] > max(exact[:LISTEN]) + 10
    for seed in range(20):
        tree = playout.Tree(
            compiled_twin(Tiger)(), discount=DISCOUNT, horizon=HORIZON, seed=seed, threads=threads
        )
        tree.advance(LISTEN, observation=0)
        listens += tree.search(simulations=12_000).move == LISTEN
    assert listens >= 18


class Raffle(playout.Game):
    """Take about 4 or 5, or go for 900 behind two draws of 1 in 12, between which one may settle for 1."""

    players, stochastic = 1, True

    def __init__(self):
        self.draws, self.won = 0, -1.0

    def moves(self):
        return range(3)

    def play(self, move):
        if move:
            self.won = 1.0 if self.draws else move + 6 * self.rng.random()
        elif self.rng.integers(12):
            self.won = 0.0
        elif self.draws:
            self.won = 900.0
        self.draws += 1

    def is_over(self):
        return self.won >= 0

    def score(self, player):
        return self.won


def test_a_prize_behind_two_draws_is_found():
    results = [playout.search(compiled_twin(Raffle)(), simulations=200_000, seed=seed) for seed in range(20)]
    assert sum(result.move == 0 for result in results) >= 19


def test_a_saved_tree_keeps_its_spreads(tmp_path):
    evenness = []
    for seed in range(4):
        tree = playout.Tree(Raffle(), seed=seed)
        tree.search(simulations=500)
        tree.save(tmp_path / "tree")
        result = playout.Tree.load(tmp_path / "tree", Raffle()).search(simulations=2500)
        visits = [stats.visits for stats in result.moves]
        assert sum(visits) == 3000
        assert visits == [stats.visits for stats in tree.search(simulations=2500).moves]
        evenness.append(min(visits) / max(visits))
    assert max(evenness) > 0.8
