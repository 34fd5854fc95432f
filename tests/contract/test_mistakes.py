"""Mistakes that only a search would trip over end in an error, and never in a wrong result."""

import itertools
import random

import numpy as np
import pytest

import playout
from playout.contract.traits import traits_of


class Race(playout.Game):
    """Whoever plays 0 first thing has won."""

    def __init__(self, **attributes):
        self.left, self.player = 30, 0
        vars(self).update(attributes)

    def moves(self):
        return [0, 1, 2] if self.left == 30 else [1, 2]

    def play(self, move):
        self.left, self.player = self.left - move if move else 0, 1 - self.player

    def is_over(self):
        return self.left <= 0

    def score(self, player):
        return -1 if player == self.player else 1


@pytest.mark.parametrize(
    "declarations",
    [
        {"score_range": (-1, 1), "zero_sum": True},
        {"stochastic": True, "running_score": True},
        {"stochastic": False},
        {"costly": True},
        {"costly": ("play",)},
        {"selection": playout.RAVE()},
    ],
    ids=str,
)
def test_an_instance_declares_as_a_class_does(declarations):
    on_class = type("Race", (Race,), declarations)()
    over_default = type("Race", (Race,), {name: False for name in declarations if name == "costly"})
    expected = playout.search(on_class, simulations=60, seed=0)
    for state in (Race(**declarations), over_default(**declarations)):
        assert traits_of(state) == traits_of(on_class)
        result = playout.search(state, simulations=60, seed=0)
        assert (result, result.calls) == (expected, expected.calls)


def test_a_compiled_instance_declares_too():
    cls = playout.compiled(type("Race", (Race,), {}))
    assert playout.search(cls(score_range=(-1, 1)), simulations=60, seed=0).proven == 1


def test_other_attributes_are_ordinary_state():
    class Keeping(Race):
        def play(self, move):
            self.note(move)
            super().play(move)

        def note(self, move):
            self.costly = self.prior(move) > 1

    usual = traits_of(Race())
    state = {"key": 3, "selection": [], "running_score": 7, "stochastic": 0.2, "costly": ["rent"]}
    assert traits_of(Race(**state, score_range=range(9), features=dict)) == usual
    assert traits_of(Race(key=lambda card: card.rank)) == usual
    assert not traits_of(Keeping(costly=True, prior=lambda move: move)).costly
    assert playout.search(Race(**state), simulations=50, seed=0) == playout.search(
        Race(), simulations=50, seed=0
    )


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"evaluate": lambda player: 0}, r"def evaluate\(self, \.\.\.\)"),
        ({"key": lambda: 0}, r"def key\(self\)"),
        ({"score_range": (1, -1)}, "lowest, highest"),
        ({"costly": "play"}, "a tuple of the members"),
        ({"selection": playout.RAVE}, r"such as playout.RAVE\(\)"),
    ],
)
def test_a_declaration_that_cannot_take_effect_is_refused(attributes, message):
    with pytest.raises(playout.GameError, match=message):
        playout.search(Race(**attributes), simulations=10)


class Hoard(playout.Game):
    """Take six numbers below 40. The playout takes one twice, when `slip` says so."""

    players = 1

    def __init__(self, slip):
        self.taken, self.slip = [], slip

    def moves(self):
        return [number for number in range(40) if number not in self.taken]

    def random_move(self, rng):
        if len(self.taken) == 5 and rng.random() < self.slip:
            return self.taken[0]
        return self.moves()[rng.integers(40 - len(self.taken))]

    def play(self, move):
        self.taken.append(move)

    def is_over(self):
        return len(self.taken) == 6

    def score(self, player):
        return sum(self.taken) + 1000 * (6 - len(set(self.taken)))


class RolledHoard(Hoard):
    def rollout(self, rng):
        while not self.is_over():
            self.play(self.random_move(rng))


class OwnDiceHoard(Hoard):
    def random_move(self, rng):
        return super().random_move(playout.Rng(random.SystemRandom().getrandbits(60)))


def assert_slips(cls, **options):
    with pytest.raises(playout.GameError, match="not a legal move") as caught:
        playout.search(cls(0.02), simulations=1500, seed=0, optimize=False, **options)
    assert len(set(caught.value.moves)) == 5
    best = playout.search(cls(0.0), simulations=300, seed=0, **options).best
    assert len(set(best.moves)) == 6
    assert best.score == sum(best.moves)


@pytest.mark.parametrize("cls", [Hoard, RolledHoard])
def test_a_rare_illegal_move_is_in_no_solution(either, cls):
    for threads in (1, 2, 16):
        assert_slips(either(cls), threads=threads)


def test_nor_is_one_that_cannot_be_drawn_again():
    assert_slips(OwnDiceHoard)


class Stacks(playout.Game):
    """Two players fill columns. The playout forgets that one may be full."""

    def __init__(self):
        self.heights, self.player, self.turns = [0] * 5, 0, 0

    def moves(self):
        return [column for column in range(5) if self.heights[column] < 5]

    def random_move(self, rng):
        return rng.integers(5)

    def play(self, move):
        self.heights[move] += 1
        self.player, self.turns = 1 - self.player, self.turns + 1

    def is_over(self):
        return self.turns == 16

    def score(self, player):
        return self.heights[player] - self.heights[1 - player]


def test_a_search_catches_an_illegal_playout_move(either):
    for seed in range(5):
        with pytest.raises(playout.GameError, match=r"random_move\(\) returned \d, which is not") as caught:
            playout.search(either(Stacks)(), simulations=500, seed=seed)
        assert max(map(caught.value.moves.count, range(5))) >= 5


class Errands(playout.Game):
    """Five choices. The key has their sum, which is all that counts unless a line is `lucky`."""

    players = 1

    def __init__(self, lucky):
        self.history, self.lucky = [], lucky

    def moves(self):
        turned = sum(self.history[-1:])
        return [(move + turned) % 3 for move in range(3)]

    def play(self, move):
        self.history.append(move)

    def is_over(self):
        return len(self.history) == 5

    def score(self, player):
        is_lucky = 10 * self.history[0] + self.history[1] == self.lucky
        return sum(self.history) + 50 * is_lucky + sum(0.1 * move for move in self.history)

    def key(self):
        return len(self.history), sum(self.history)


def test_a_key_that_forgets_something_gives_no_proof(either):
    for lucky, seed in itertools.product((1, 11, 20), range(4)):
        with pytest.raises(playout.GameError, match=r"key\(\) is the same after"):
            playout.search(either(Errands)(lucky), simulations=2000, seed=seed, optimize=False)
    with pytest.raises(playout.GameError, match="play goes on differently"):
        playout.check(either(Errands)(11))
    unshared = playout.search(either(Errands)(11), simulations=5000, seed=0, transpositions=False)
    assert unshared.proven == pytest.approx(58.8)


def test_studies_and_self_play_refuse_it_too(either, tmp_path):
    class Seen(Errands):
        def features(self):
            return [float(len(self.history))]

        def move_index(self, move):
            return move

    def evaluator(rows):
        return np.ones((len(rows), 3)), np.zeros(len(rows))

    with pytest.raises(playout.GameError, match="play goes on differently"):
        playout.selfplay(either(Seen)(11), evaluator, tmp_path, games=1, simulations=200, seed=0, workers=1)
    with pytest.raises(playout.GameError, match="play goes on differently"):
        playout.study(either(Errands)(11), simulations=500, games=2, seed=0, workers=1)


def test_a_key_may_leave_out_a_history(either):
    playout.check(either(Errands)(-1), games=30)
    for threads in (1, 2, 16):
        result = playout.search(either(Errands)(-1), simulations=5000, seed=0, threads=threads)
        assert result.proven == pytest.approx(11)


def test_check_searches_later_positions():
    class Spoiled(Race):
        """Only a search that starts near the end sees its mistake."""

        @property
        def score_range(self):
            return (-1, 1) if self.left > 2 else (0, 1)

    with pytest.raises(playout.GameError, match="within score_range") as caught:
        playout.check(Spoiled(left=29), games=8)
    assert sum(caught.value.moves) >= 29
