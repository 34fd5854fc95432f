"""Values whose classes derive from int, float, str or tuple, and NumPy's words and bytes."""

from differential import compare, probe

import playout

TOP = """
import collections, copy

class Card(int):
    def __new__(cls, name):
        return super().__new__(cls, "23456789".index(name[0]) << 2 | "chds".index(name[1]))
    def __getnewargs__(self):
        return (str(self),)
    @property
    def rank(self):
        return self >> 2
    def __str__(self):
        return "23456789"[self.rank] + "chds"[self & 3]

class Money(float):
    def __add__(self, other):
        return Money(float(self) + (other.rank if isinstance(other, Card) else other))

class Side(str):
    def other(self):
        return Side("black" if self == "the white side" else "the white side")

class Square(tuple):
    def __new__(cls, x, y):
        return tuple.__new__(cls, (x, y))
    def __getnewargs__(self):
        return tuple(self)
    def __add__(self, step):
        return Square(self[0] + step[0], self[1] + step[1])

class Step(collections.namedtuple("Step", "dx dy")):
    def __new__(cls, size):
        return super().__new__(cls, size, -size)

LOWEST, WHITE = Card("2c"), Side("the white side")
"""
SETUP = "self.hand, self.side, self.seen = [Card('9s'), Card('3h')], WHITE, {Square(1, 1): Money(0.5)}"


def test_derived_values_keep_their_classes_and_their_methods():
    body = """
        card = Card("2345"[m % 4] + "ch"[m % 2])
        self.hand.append(card)
        self.side, square = self.side.other() if m % 2 else self.side, Square(m, 0) + Step(1)
        self.seen[square] = self.seen.get(Square(m, m), Money(2)) + card
        return [
            (card.rank, card + 1, 2 * card, -card, card == LOWEST, bool(card), [5, 6, 7, 8][card.rank]),
            (str(card), repr(card), f"{card} {card:03}", "%s" % card, card.bit_length(), sorted(self.hand)),
            (self.side.upper(), self.side + "!", len(self.side), f"{self.side:>17}"),
            (square, square == (1, -1), max(square), Step(m).dy, copy.deepcopy(self.hand), {card, 5}),
            {"black": 1}.get(self.side),
            (Money(m) * 2, repr(Money(m)), round(Money(m / 4)), isinstance(card, int), card is self.hand[0]),
        ]
    """
    assert compare(body, SETUP, TOP) == ([], 0, 0)


def test_derived_texts_are_told_apart_as_moves():
    game = probe("return m", top=TOP)
    sides = [game.function.__globals__["Side"](name) for name in ("north", "east", "south")]
    type(game).moves = lambda self: sides
    type(game).score = lambda self, player: float(self.out == "east")
    result = playout.search(game, simulations=30, seed=0)
    assert (result.move, type(result.move), len(result.moves)) == ("east", type(sides[0]), 3)
    assert not result.interpreted


def test_arrays_of_bytes():
    body = """
        tile, lake = self.lake[m % 2, m % 3], self.lake
        lake[0, m % 3] = b"H"
        return [
            (tile, tile == b"F", tile != b"G", tile in b"GH", tile.decode(), {b"S": 1}.get(tile)),
            (lake == b"H", b"F" == lake, lake[0] == lake[1], np.argwhere(lake == tile), lake.tolist()),
            (b"G" in lake, lake.T.copy(), lake.tobytes(), lake.nbytes, np.zeros_like(lake)),
        ]
    """
    assert compare(body, "self.lake = np.asarray(['SFF', 'FHG'], 'c')", "import numpy as np") == ([], 0, 0)


def test_numpy_chooses_among_words_and_objects():
    top = "import enum, numpy as np\nSuit = enum.Enum('Suit', 'RED BLACK')\nclass Die:\n    pass"
    body = """
        odds = [0.5, 0.3, 0.2]
        sign = np.random.choice(["rock", "paper", "x", "a pair of scissors"])
        die, suit = self.dice.choice(self.cup), np.random.choice([Suit.RED, Suit.BLACK, None], p=odds)
        return sign, sign == "rock", {"paper": 1}.get(sign), f"{sign}!", sign[0], self.cup.index(die), suit
    """
    setup = "self.dice, self.cup = np.random.default_rng(1), [Die(), Die(), Die()]"
    assert compare(body, setup, top, inputs=12, stochastic=True) == ([], 0, 0)
