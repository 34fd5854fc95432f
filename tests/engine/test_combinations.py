"""Rules, priors and evaluators, with games that are drawn anew or whose moves are sampled."""

import numpy as np
import pytest

import playout
from playout.engine.tree.nodes import edge_at, words_of


class Stakes(playout.Game):
    """Three times: stop for 0.3 more, or play on for a coin's worth of 0 or 2. Only playing on is right."""

    players = 1
    stochastic = running_score = True

    def __init__(self):
        self.rounds, self.total = 0, 0.0

    def moves(self):
        return range(2)

    def play(self, move):
        self.total += 2 * self.rng.integers(2) if move else 0.3
        self.rounds = self.rounds + 1 if move else 3

    def is_over(self):
        return self.rounds == 3

    def score(self, player):
        return self.total

    def prior(self, move):
        return 1 if move else 4

    def features(self):
        return [self.rounds, self.total]

    def move_index(self, move):
        return move


class Urn(playout.Game):
    """Name the colour of a hidden ball, which is blue three times in four, or decline for 0.6."""

    players = 1

    def __init__(self):
        self.blue, self.named, self.steps = 0, 0, 0

    def moves(self):
        return range(3)

    def play(self, move):
        self.named, self.steps = move, self.steps + 1

    def is_over(self):
        return self.steps == 2

    def score(self, player):
        return 0.6 if self.named == 2 else float(self.named == self.blue)

    def resample(self, player, rng):
        self.blue = int(rng.random() < 0.75)

    def features(self):
        return [self.steps]

    def move_index(self, move):
        return move


def knows_nothing(features):
    return np.ones((len(features), 3)), np.zeros(len(features))


GUIDES = [{"selection": playout.PUCT()}, {"selection": playout.RAVE()}, {}, {"evaluator": knows_nothing}]


@pytest.mark.parametrize("options", GUIDES, ids=["puct", "rave", "uct", "evaluator"])
def test_each_rule_finds_the_worth_of_stochastic_and_hidden_games(either, options):
    result = playout.search(either(Stakes)(), simulations=6000, seed=0, **options)
    assert (result.move, result.value) == (1, pytest.approx(3, abs=0.35))
    assert playout.search(either(Urn)(), simulations=6000, seed=0, **options).value == pytest.approx(
        0.75, abs=0.08
    )


def test_an_evaluator_values_the_rewards_beyond_the_horizon(either):
    def ten_to_come(features):
        return np.ones((len(features), 2)), np.full(len(features), 10.0)

    result = playout.search(
        either(Stakes)(), simulations=4000, seed=0, evaluator=ten_to_come, discount=0.5, horizon=2
    )
    assert (result.move, result.value) == (1, pytest.approx(1 + 0.5 * 1 + 0.25 * 10, abs=0.2))


class Dial(playout.Game):
    """Two settings from 0 to 9, to no effect. The prior favours 7."""

    players, score_range = 1, (0, 1)

    def __init__(self):
        self.turns = 0

    def sample_move(self, rng):
        return rng.integers(10)

    def play(self, move):
        self.turns += 1

    def is_over(self):
        return self.turns == 8

    def score(self, player):
        return 0

    def prior(self, move):
        return 20 if move == 7 else 1


@pytest.mark.parametrize("selection", [playout.UCT(), playout.PUCT()], ids=["uct", "puct"])
def test_priors_share_the_visits_among_sampled_moves(either, selection):
    first, second, *_ = playout.search(either(Dial)(), simulations=3000, seed=0, selection=selection).moves
    assert first.move == 7
    assert first.visits > 10 * second.visits


class Wages(playout.Game):
    """Both seats earn 100 a round, and a little more by their choices."""

    running_score, player = True, playout.SIMULTANEOUS

    def __init__(self):
        self.earned, self.rounds = (0, 0), 0

    def moves_for(self, player):
        return 0, 1

    def play(self, move):
        self.earned = tuple(before + 100 + part for before, part in zip(self.earned, move, strict=True))
        self.rounds += 1

    def is_over(self):
        return self.rounds == 3

    def score(self, player):
        return self.earned[player]


def test_advancing_with_a_discount_rescales_what_joint_moves_have_earned():
    tree = playout.Tree(Wages(), seed=0, discount=0.5)
    tree.search(simulations=2000)
    tree.advance((1, 1))
    search = tree._session.store.search
    edge = edge_at(search.root, 0)
    earnings = [one for one in words_of(edge)[search.regret_word + 1 : search.edge_words] if one]
    assert earnings == pytest.approx([edge.total / edge.visits] * 2, abs=2)
