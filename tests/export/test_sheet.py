"""A hidden position without a text of its own is laid out by its attributes."""

import enum
from dataclasses import dataclass, field

import playout
from playout.contract.traits import traits_of
from playout.export.guesses import versions_of
from playout.export.masking import common_text
from playout.export.sheet import text_for


class Colour(enum.Enum):
    RED, BLUE = range(2)


@dataclass
class Seat:
    hand: list
    coins: int = 3
    badges: set = field(default_factory=set)


class Bank:
    def __init__(self):
        self.prices, self.bank = {Colour.RED: 2, Colour.BLUE: 5}, self


class Market(playout.Game):
    """Each seat's first card lies face up. The stock has two cards, as if one for each seat."""

    def __init__(self):
        self.seats, self.stock = [Seat([1, 2, 3]), Seat([4, 5, 6], 1, {Colour.RED})], [7, 8]
        self.bank = Bank()

    def moves(self):
        return ["draw"]

    def play(self, move):
        self.seats[self.player].hand.append(self.stock.pop())
        self.player = 1 - self.player

    def is_over(self):
        return not self.stock

    def score(self, player):
        return 0

    def resample(self, player, rng):
        hand = self.seats[1 - player].hand
        hand[1:], self.stock = playout.deal(
            sorted(hand[1:] + self.stock), [len(hand) - 1, len(self.stock)], rng
        )


def test_a_seat_sees_its_own_things_first_and_no_secret():
    game = Market()
    lines = text_for(versions_of(game, traits_of(game), 1), 1).splitlines()
    assert lines[:7] == [
        "Seat 1 (you)",
        "  hand: 4 5 6",
        "  coins: 1",
        "  badges: RED",
        "The table",
        "  stock: 2 hidden",
        "  bank prices: BLUE 5, RED 2",
    ]
    assert lines[-3:] == ["Seat 0", "  hand: 1 ? ?", "  coins: 3"]


class Void(playout.Game):
    """Seat 1 holds 13 of 39 cards, of which 9 are spades. One hand in 70 has none."""

    def __init__(self, lead):
        self.hand, self.stock, self.lead = [*range(13)], [*range(13, 39)], lead

    moves, play, is_over, score = (lambda *_: ["pass"]), (lambda *_: None), (lambda _: False), (lambda *_: 0)

    def resample(self, player, rng):
        self.hand, self.stock = playout.deal([*range(self.lead, 39), *range(self.lead)], [13, 26], rng)

    def __str__(self):
        return f"cards: {len(self.hand)}, spades: {'some' if max(self.hand) >= 30 else 'none'}"


def test_a_likely_secret_is_not_shown_as_a_fact():
    games = [Void(lead) for lead in range(10)]
    assert {text_for(versions_of(game, traits_of(game), 0), 0) for game in games} == {
        "cards: 13, spades: ?   "
    }


@dataclass(frozen=True, order=True)
class Card:
    suit: int
    rank: int


class Draft(playout.Game):
    """Two seats, and also two dice and two cards on offer."""

    def __init__(self):
        cards = [Card(suit, rank) for suit in range(3) for rank in range(6)]
        self.hands, self.offer, self.stock = [cards[:2], cards[2:4]], cards[4:6], cards[6:]
        self.dice, self.points = (3, 5), [1, 2]

    def moves(self):
        return [0, 1]

    def play(self, move):
        self.points[1 - self.player] += self.offer[move].rank
        self.offer[move], self.player = self.stock.pop(), 1 - self.player

    def is_over(self):
        return not self.stock

    def score(self, player):
        return self.points[player]

    def resample(self, player, rng):
        unseen = sorted(self.hands[1 - player] + self.stock)
        self.hands[1 - player], self.stock = playout.deal(unseen, [2, len(self.stock)], rng)


def test_only_a_seats_own_things_are_listed_under_it():
    game = Draft()
    assert text_for(versions_of(game, traits_of(game), 0), 0).splitlines() == [
        "Seat 0 (you)",
        "  hands: (suit 0, rank 0), (suit 0, rank 1)",
        "  points: 1",
        "The table",
        "  offer: (suit 0, rank 4), (suit 0, rank 5)",
        "  stock: 12 hidden",
        "  dice: 3 5",
        "Seat 1",
        "  hands: 2 hidden",
        "  points: 2",
    ]


def test_a_text_whose_length_is_secret_does_not_pass_for_the_shortest():
    assert common_text(["bar * end", "bar *** end"]) == "bar *? end"
    assert common_text(["one", "one\ntwo"]) == "one\n?"
