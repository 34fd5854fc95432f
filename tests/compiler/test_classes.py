"""Users' classes mean in machine code what they do in the interpreter."""

import pytest
from differential import native

SHAPES = """
class Shape:
    sides, made = 0, "shape"
    def __init__(self, size):
        self.size = size
    def area(self):
        return 0
    def twice(self):
        return 2 * self.area()
    @property
    def double(self):
        return 2 * self.size
    @double.setter
    def double(self, value):
        self.size = value // 2
    @classmethod
    def unit(cls):
        return cls(1)
    @staticmethod
    def add(a, b=5):
        return a + b

class Square(Shape):
    sides = 4
    def area(self):
        return self.size**2

class Tagged(Shape):
    def __init__(self, size, tag=None):
        super().__init__(size + 1)
        self.tag = tag
    def area(self):
        return super().area() + 0.5

class Both(Tagged, Square):
    @classmethod
    def unit(cls):
        return super().unit()
"""
VECTOR = """
import functools

@functools.total_ordering
class V:
    __slots__ = ("x", "y")
    def __init__(self, x, y):
        self.x, self.y = x, y
    def __add__(self, other):
        return V(self.x + other.x, self.y + other.y) if isinstance(other, V) else NotImplemented
    def __radd__(self, other):
        return V(self.x + other, self.y + other)
    def __imul__(self, k):
        self.x *= k
        return self
    def __neg__(self):
        return V(-self.x, -self.y)
    def __eq__(self, other):
        return isinstance(other, V) and (self.x, self.y) == (other.x, other.y)
    def __lt__(self, other):
        return (self.x, self.y) < (other.x, other.y)
    def __hash__(self):
        return hash((self.x, self.y))
    def __bool__(self):
        return bool(self.x)
    def __iter__(self):
        yield self.x
        yield self.y
    def __call__(self, k):
        return self.x * k

class Grid:
    def __init__(self):
        self.cells = [0] * 6
    def __getitem__(self, at):
        return self.cells[at[0] * 3 + at[1] if isinstance(at, tuple) else at]
    def __setitem__(self, at, value):
        self.cells[at[0] * 3 + at[1]] = value
    def __len__(self):
        return 6

class Countdown:
    def __init__(self, n):
        self.n = n
    def __iter__(self):
        return self
    def __next__(self):
        if not self.n:
            raise StopIteration
        self.n -= 1
        return self.n
"""
RECORDS = """
import dataclasses
from dataclasses import dataclass, field
from typing import NamedTuple

class Point(NamedTuple):
    x: int
    y: int = 7
    def moved(self, by):
        return Point(self.x + by, self.y)

@dataclass(frozen=True, order=True)
class Card:
    rank: int
    suit: str = "s"

@dataclass(slots=True)
class Hand:
    owner: int
    cards: list = field(default_factory=list)
    total: int = field(init=False, default=0)
    def __post_init__(self):
        self.total = self.owner * 2
"""
ENUMS = """
import enum

class Colour(enum.Enum):
    RED, GREEN, BLUE = 1, 2, 5
    @property
    def other(self):
        return Colour.GREEN if self is Colour.RED else Colour.RED

class Way(enum.Enum):
    UP, DOWN = (0, 1), (0, -1)
    def __init__(self, dx, dy):
        self.dy = dy

class Piece(enum.IntEnum):
    NONE, PAWN, KING = range(3)

class Right(enum.Flag):
    SHORT, LONG, OTHER = 1, 2, 4

class Bit(enum.IntFlag):
    A, B, C = 1, 2, 4
"""
LINKS = """
import copy

class Link:
    def __init__(self, value, after=None):
        self.value, self.after = value, after

class State:
    def __init__(self, cells, turn):
        self.cells, self.turn = cells, turn
    def move(self, at):
        cells = list(self.cells)
        cells[at] = self.turn
        return State(tuple(cells), -self.turn)
    def copied(self, at):
        twin = copy.deepcopy(self)
        twin.turn += at
        return twin
"""
CASES = {
    "inheritance": (
        """
        shapes = [Shape(m), Square(m), Tagged(m, "t"), Both(m), Square.unit(), Both.unit(), self.shape]
        shapes[m].double += 4
        shapes[1].sides = 9
        one = shapes[m]
        facts = isinstance(one, Square), type(one) is Tagged, hasattr(one, "tag"), getattr(one, "tag", 3)
        method = one.twice
        answers = [(s.twice(), s.sides, s.double, s.add(m)) for s in shapes]
        return shapes, answers, facts, method(), type(one)(2)
        """,
        "self.shape = Both(2)",
        SHAPES,
    ),
    "special methods": (
        """
        a, b, grid = V(m, 1), V(2, 1), Grid()
        c = a
        c *= 2
        grid[1, m % 3] = m
        x, y = a + b
        tests = a == b, a != b, a < b, a >= b, a == 3, not a, a in [b], m in grid, 2 in a
        return 1 + a, -a, c, tests, x, y, a(3), sum([a, b]), max(a, b), [*{a, b}], [*grid], [*Countdown(m)]
        """,
        "pass",
        VECTOR,
    ),
    "dataclasses and named tuples": (
        """
        p, card, hand = Point(m), Card(m % 3), Hand(m)
        hand.cards += [card, Card(1, "h"), dataclasses.replace(card, suit="c")]
        self.hand.cards.append(max(hand.cards))
        x, y = p.moved(2)
        tests = (
            p == (m, 7), p < Point(2, 9), card == Card(1), card in hand.cards, hand == Hand(m),
            {card: 1}[Card(m % 3)],
        )
        return (
            p._replace(y=m), p[-1], p[:1], x, y, tests, sorted(hand.cards), hand, Point(*[m, m]), p._asdict(),
        )
        """,
        "self.hand = Hand(1, [Card(3)])",
        RECORDS,
    ),
    "enums": (
        """
        c, p, way = list(Colour)[m % 3], Piece(m % 3), Way.UP if m & 1 else Way.DOWN
        r, bits = Right(m) | Right.LONG, Bit(m) & ~Bit.A
        self.colour = c.other
        plain = (
            c.value, c.name, c == Colour.RED, c == 1, {Colour.RED: 1}.get(c), way.dy, way.value, Way((0, 1)),
        )
        ints = (
            p + 1, p > Piece.PAWN, bool(p), [4, 5, 6][p], -p, {1: 2}.get(p), max(p, 1), p in (0, 2),
            Piece["KING"],
        )
        return (
            plain, ints, (r, Right.SHORT in r, [*r], ~r, bool(r & Right.OTHER), bits, bits + 1, len(Colour)),
        )
        """,
        "self.colour = None",
        ENUMS,
    ),
    "cycles and copies": (
        """
        ring = Link(m)
        ring.after = Link([m], Link(None, ring))
        twin, shallow = copy.deepcopy(ring), copy.copy(ring)
        twin.after.value.append(1)
        row = [m]
        rows = copy.deepcopy({"a": row, "b": row, "c": (row, {m})})
        rows["a"].append(2)
        chain = None
        for i in range(m):
            chain = Link(i, chain)
        self.state = self.state.move(m % 3).move(0).copied(m)
        return ring, twin, shallow, twin.after.after.after is twin, rows, row, chain
        """,
        "self.state = State((0, 0, 0), 1)",
        LINKS,
    ),
    "match": (
        """
        found, atoms = [], [m, None, "s", Colour.RED, 2.5]
        for subject in [*atoms, (m, 1), [1, 2, m], Point(m), Card(m), {"k": m, "j": 1}]:
            match subject:
                case 0 | 1:
                    found.append(0)
                case int(n) if n > 3:
                    found.append(n)
                case None | "s" | Colour.RED:
                    found.append(1)
                case Point(x=2) | Card(3, "s"):
                    found.append(2)
                case (a, 1):
                    found.append(a)
                case [first, *rest]:
                    found.append((first, rest))
                case {"k": 4, **others}:
                    found.append(others)
                case {"k": k}:
                    found.append(k)
                case _ as other:
                    found.append(other)
        return found
        """,
        "pass",
        RECORDS + ENUMS,
    ),
    "attributes that end with an underscore": (
        """
        link = Link(m)
        link.from_ = [m]
        if m & 1:
            link.size_ = -m
        copy.deepcopy(link).from_.append(1)
        self.pass_ += m
        return link, getattr(link, "size_", 0) >> 1
        """,
        "self.pass_ = 0",
        LINKS,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_runs_natively(name):
    native(*CASES[name])
