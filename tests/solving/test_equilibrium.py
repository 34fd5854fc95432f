"""The solver's answers, against brute force and known values, in each way that a game can be written."""

import itertools
import random
import runpy

import pytest
from leduc import Leduc
from liars_dice import LiarsDice
from secret_games import look_alikes
from solvable import GUESS_VALUE, OPPOSED_FORMS, Guess, Odds, judge
from test_cli import EXAMPLES
from toys import compiled_twin

import playout
from playout.games import ConnectFour, KuhnPoker, Pig
from playout.solving.tree import GameTree


def near(strategy, value):
    return abs(strategy.values[0] - value) <= 2 * strategy.exploitability + 1e-9


@pytest.mark.parametrize(
    ("game", "value", "situations"),
    [(KuhnPoker(), -1 / 18, 12), (Leduc(3), -0.0856064, 288), (LiarsDice, -7 / 258, 24576)],
    ids=["kuhn", "leduc", "dice"],
)
def test_published_values(game, value, situations):
    strategy = playout.equilibrium((lambda seed: game(seed)) if callable(game) else game, target=1e-3)
    assert strategy.exploitability <= 1e-3 and near(strategy, value)
    assert (strategy.situations, strategy.sampled, sum(strategy.values)) == (situations, False, 0)


@pytest.mark.parametrize("form", OPPOSED_FORMS, ids=lambda form: form.__name__)
def test_random_secret_games_are_solved_by_what_each_seat_knows(form, either):
    pairs = 0
    for seed in range(5):
        game = either(form)(seed)
        strategy = playout.equilibrium(game, target=1e-3)

        def policy(moves, game=game, strategy=strategy):
            return strategy.policy(game, moves)

        value, exploitability = judge(game, policy, lambda state, seat: state.known_to(seat))
        assert (value, exploitability) == pytest.approx((strategy.values[0], strategy.exploitability))
        assert exploitability <= 1e-3
        for pair in filter(None, (look_alikes(game, random.Random(draw)) for draw in range(4))):
            assert policy(pair[0].made) == policy(pair[1].made)
            pairs += 1
    assert pairs > 5


def test_compiled_games_are_listed_by_machine_code():
    for game in (Leduc(), KuhnPoker(), compiled_twin(Odds)(), compiled_twin(OPPOSED_FORMS[1])(1)):
        (tree := GameTree(game, None, 60)).open()
        assert tree._machine


def test_a_dealt_position_stands_for_all_its_deals(either):
    strategy = playout.equilibrium(either(Guess)(), target=1e-6)
    assert near(strategy, GUESS_VALUE)
    assert strategy.policy(either(Guess)(), ["bet"])["call"] == pytest.approx(2 / 3, abs=1e-3)


def test_joint_moves(either):
    strategy = playout.equilibrium(game := either(Odds)(), target=1e-5)
    assert near(strategy, 1 / 12)
    assert strategy.policy(game, player=1) == pytest.approx({1: 7 / 12, 2: 5 / 12}, abs=1e-4)


class DealtLate(Guess):
    """Its `resample` does nothing until the deal is complete."""

    def __init__(self):
        self.card, self.spare, self.said, self.player = None, None, [], playout.CHANCE

    def chances(self):
        return [(card, 1 / 3) for card in range(3)]

    def play(self, move):
        if self.card is None:
            self.card = move
        elif self.spare is None:
            self.spare, self.player = move, 0
        else:
            super().play(move)

    def resample(self, player, rng):
        if self.spare is not None:
            super().resample(player, rng)


class Drawn(Guess):
    """The card comes from `self.rng`, after a first move that means nothing."""

    stochastic = True

    def __init__(self):
        self.card, self.said, self.player = -1, [], 0

    def moves(self):
        return ["draw"] if self.card < 0 else super().moves()

    def play(self, move):
        if move == "draw":
            self.card = int(3 * self.rng.random())
        else:
            super().play(move)

    def resample(self, player, rng):
        if self.card >= 0:
            super().resample(player, rng)


class Unsorted(Guess):
    """Its `resample` picks from a list whose order is a secret."""

    def __init__(self):
        self.card, self.stock, self.said, self.player = 1, [2, 0], [], 0

    def resample(self, player, rng):
        unseen = [self.card, *self.stock] if player else self.stock
        self.stock = [unseen.pop(rng.integers(len(unseen))), unseen.pop(rng.integers(len(unseen)))]
        self.card = unseen.pop() if player else self.card


class UnsortedWithPile(Unsorted):
    """It also shuffles a pile that is long enough for the solver to ask which of its cards count."""

    def __init__(self):
        super().__init__()
        self.pile = [0] * 6

    def resample(self, player, rng):
        super().resample(player, rng)
        rng.shuffle(self.pile)


class ByDeal(Guess):
    """Two more cards are known to be elsewhere."""

    def resample(self, player, rng):
        if player == 1:
            hands = playout.deal(range(5), [1, 2, 2], rng, lambda card, hand: card < 3 or hand == card - 2)
            self.card = hands[0][0]


class Told(playout.Script):
    def __init__(self):
        self.card, self.won = 0, None

    def step(self):
        if self.choose(0, ["bet", "check"]) == "check":
            self.won = 1 if self.card == 2 else -1
        elif self.choose(1, ["call", "fold"]) == "fold":
            self.won = 1
        else:
            self.won = 2 if self.card == 2 else -2

    def is_over(self):
        return self.won is not None

    def score(self, player):
        return -self.won if player else self.won

    resample = Guess.resample


class ToldWithChance(Told):
    def step(self):
        self.card = self.chance([(card, 1 / 3) for card in range(3)])
        super().step()


@pytest.mark.parametrize("cls", [DealtLate, Drawn, Unsorted, UnsortedWithPile, ByDeal, Told, ToldWithChance])
def test_other_ways_to_write_one_game(cls, either):
    strategy = playout.equilibrium(either(cls)(), target=1e-6)
    assert strategy.exploitability <= 1e-6 and near(strategy, GUESS_VALUE)
    assert not any(game.forfeit for game in playout.match(either(cls)(), strategy, "random", workers=1).games)


class Deck(playout.Game):
    """Each has a card of nine. After a call, seat 0 adds the stock's top card to its own."""

    def __init__(self):
        self.cards, self.stock, self.said, self.player = [0, 1], [*range(2, 9)], [], 0

    moves, is_over = Guess.moves, Guess.is_over

    def play(self, move):
        self.said.append(move)
        self.player = 1

    def top(self):
        return self.stock[-1]

    def score(self, player):
        own = self.cards[0] + (self.top() - 4) * (self.said[-1] == "call")
        won = 1 if self.said[-1] == "fold" else len(self.said) * (1 if own > self.cards[1] else -1)
        return -won if player else won

    def resample(self, player, rng):
        unseen = sorted([*self.stock, self.cards[1 - player]])
        rng.shuffle(unseen)
        self.cards[1 - player], self.stock = unseen[0], unseen[1:]


class DeckByChance(playout.Game):
    def __init__(self):
        self.cards, self.said, self.player = [], [], playout.CHANCE

    moves, is_over, score = Deck.moves, Deck.is_over, Deck.score

    def chances(self):
        return [(card, 1 / (9 - len(self.cards))) for card in range(9) if card not in self.cards]

    def seen_as(self, move, player):
        return move if self.player != playout.CHANCE or len(self.cards) == player else None

    def play(self, move):
        (self.cards if self.player == playout.CHANCE else self.said).append(move)
        self.player = len(self.said) % 2 if len(self.cards) == 3 else playout.CHANCE

    def top(self):
        return self.cards[2]


def test_only_the_cards_that_count_tell_deals_apart():
    assert len(GameTree(Deck(), None, 60).deals.states) == 2 * 9 * 8 * 7  # each in two orders
    dealt, by_chance = (playout.equilibrium(game, target=1e-4) for game in (Deck(), DeckByChance()))
    assert dealt.values == pytest.approx(by_chance.values, abs=4e-4)
    figures = [playout.exploitability(game, "random") for game in (Deck(), DeckByChance())]
    assert figures[0] == pytest.approx(figures[1])


class RareDraw(Deck):
    """Only in one deal of 72, and after one line of twenty, is a card drawn at all."""

    def moves(self):
        return ["call", "fold"] if self.said else range(10)

    def is_over(self):
        return len(self.said) == 2

    def score(self, player):
        won = self.top() - 4 if (self.cards, self.said) == ([8, 7], [9, "call"]) else 0
        return -won if player else won


def test_a_card_that_seldom_counts_is_found(either):
    assert len(GameTree(RareDraw(), None, 60).deals.states) == 2 * 9 * 8  # random games miss it
    # The cards 0 to 6 are worth -1 on average. Seat 0 avoids that line, and seat 1 takes it one time in ten.
    assert playout.exploitability(either(RareDraw)(), "random") == pytest.approx(1 / 10 / 72 / 2)


# Sampling


@playout.compiled
class WideOdds(Odds):
    """It has many leaves and two information sets."""

    def moves_for(self, player):
        return range(400)

    def play(self, move):
        self.total = 2 + move[0] % 2 + move[1] % 2


def test_a_tree_that_does_not_fit_is_sampled():
    strategy = playout.equilibrium(WideOdds(), target=0.1, memory="1MB", seed=0)
    assert strategy.sampled and strategy.exploitability <= 0.1 and near(strategy, 1 / 12)
    assert playout.exploitability(WideOdds(), strategy) == pytest.approx(strategy.exploitability)
    assert not playout.equilibrium(WideOdds(), target=0.02).sampled


class OwnLuck(Guess):
    def resample(self, player, rng):
        if player == 1:
            self.card = random.randrange(3)


def test_deals_that_cannot_be_listed_are_sampled():
    with pytest.raises(playout.UnsolvableError, match="does not draw them from its rng"):
        playout.equilibrium(OwnLuck(), target=0.01)

    def stop_after_many(now):
        if now.histories > 1500:
            raise KeyboardInterrupt

    strategy = playout.equilibrium(OwnLuck(), seconds=100, seed=0, progress=stop_after_many)
    assert (strategy.sampled, strategy.exploitability, strategy.situations) == (True, None, 4)
    assert 0.4 < strategy.policy(OwnLuck(), ["bet"])["call"] < 0.9


# Bad input


class Forgets(Guess):
    """Seat 0 loses sight of its card once it has bet."""

    def resample(self, player, rng):
        if player == 1 or self.said:
            self.card = rng.integers(3)


class Absent(Guess):
    """Seat 0 does not know what it has said."""

    def is_over(self):
        return len(self.said) == 2

    def resample(self, player, rng):
        super().resample(player, rng)
        self.said = [["bet", "check"][rng.integers(2)] for _ in self.said]


class Unequal(Guess):
    def score(self, player):
        return len(self.said)


class Undeclared(Guess):
    def play(self, move):
        super().play(move)
        self.card = random.randrange(3)


@pytest.mark.parametrize(
    ("game", "words"),
    [
        (ConnectFour(), "too large to solve"),
        (
            runpy.run_path(f"{EXAMPLES}/everyday/love_letter.py")["LoveLetter"](players=2),
            "too large to solve",
        ),
        (Pig(players=3), "3 seats"),
        (Forgets(), r"forget .* resample\(0, rng\) redraws a part of self.card"),
        (Absent(), r"forget .* self.said"),
        (Unequal(), "add up to"),
    ],
    ids=lambda part: type(part).__name__,
)
def test_refusals_say_what_would_work(game, words):
    with pytest.raises(playout.UnsolvableError, match=f"{words}.*playout.learn"):
        playout.equilibrium(game)


def test_undeclared_luck_is_refused():
    with pytest.raises(playout.GameError, match="stochastic"):
        playout.equilibrium(Undeclared())


@pytest.mark.parametrize(
    "bad", [{"target": 0}, {"target": "low"}, {"seconds": -1}, {"seconds": float("nan")}, {"memory": "lots"}]
)
def test_bad_arguments_are_named(bad):
    with pytest.raises((TypeError, ValueError), match=next(iter(bad))):
        playout.equilibrium(KuhnPoker(), **bad)


class Faulty(Guess):
    def score(self, player):
        return 1 // (self.card - 1 or self.said != ["bet", "fold"]) * 0


def test_a_fault_in_the_rules_reaches_the_caller(either):
    with pytest.raises(ZeroDivisionError):
        playout.equilibrium(either(Faulty)())


def test_ctrl_c_keeps_the_best_strategy():
    seen = []

    def press(now):
        seen.append(now.exploitability)
        if now.iterations > 20:
            raise KeyboardInterrupt

    strategy = playout.equilibrium(Leduc(), target=1e-9, progress=press)
    figures = [*filter(None, seen)]
    assert all(later <= one for one, later in itertools.pairwise(figures))
    assert strategy.exploitability == figures[-1] == pytest.approx(playout.exploitability(Leduc(), strategy))
