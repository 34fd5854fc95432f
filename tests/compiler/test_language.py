"""Python's statements and built-in containers give the interpreter's answers as machine code."""

import pytest
from differential import compare, native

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
ERRORS = """
class Illegal(ValueError):
    def __init__(self, move):
        super().__init__(move)
        self.move = move

def check(m):
    if m == 1:
        raise Illegal(m)
    if m == 2:
        raise KeyError(m)
    return 6 // (m - 3)

def harmless(m):
    return m & 1

class Undo:
    def __init__(self, log, swallows=False):
        self.log, self.swallows = log, swallows
    def __enter__(self):
        self.log.append(1)
        return self
    def __exit__(self, kind, error, traceback):
        self.log.append(2 if kind is None else 3 + (kind is KeyError))
        return self.swallows
"""
CALLS = """
def f(a, b=2, /, c=3, *rest, d=4, **more):
    return a, b, c, rest, d, len(more), more.get("e")

def g(x, y, z=0):
    return x * 100 + y * 10 + z

def passing(*arguments, **keywords):
    return g(*arguments, **keywords)

def logged(function):
    def wrapper(*arguments, **keywords):
        return function(*arguments, **keywords) + 1
    return wrapper

@logged
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)
"""
GENERATORS = """
def count(n):
    for i in range(n):
        if i == 4:
            return
        yield i

def both(n):
    yield from count(n)
    yield None
    yield from [n, n + 1]

def tree(n):
    if n:
        yield from tree(n - 1)
        yield n
        yield from tree(n // 2)

def careful(log, n):
    for i in range(n):
        try:
            yield 6 // (i - 2)
        except ZeroDivisionError:
            yield -1
    log.append(n)

def summing(n):
    yield n
    return n + 1

def delegating(n):
    yield (yield from summing(n))
"""
OPTIONS = """
class Base:
    def __init__(self, x, y=1):
        self.x, self.items = x + y, [x]
    def twin(self):
        twin = Base.__new__(Base)
        twin.__dict__.update(self.__dict__)
        return twin, self
    def other_twin(self):
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__.copy()
        twin.x += 1
        return twin, self

class Options(Base):
    def __init__(self, *arguments, **keywords):
        self.z, self.kept = keywords.pop("z", 0), keywords
        super().__init__(*arguments, **keywords)
"""
SUBCLASSES = """
from typing import NamedTuple

class Chosen:
    def __new__(cls, m):
        return object.__new__(Odd if m & 1 else Chosen)
    def __init__(self, m):
        self.m = m

class Odd(Chosen):
    def __init__(self, m):
        self.m = -m

class Pair(NamedTuple):
    x: int
    y: int
    def __add__(self, other):
        return Pair(self.x + other[0], self.y + other[1])

class Pile(list):
    def top(self):
        return self[-1]

class Echo(dict):
    def __missing__(self, key):
        return key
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
    "mixed kinds": (
        """
        x = [None, 1, 2.5, "a", (1, 2), True][m]
        self.cells[m % 3] = x
        y = x or 0
        numbers = [v + 1 for v in self.cells if isinstance(v, (int, float))]
        box = [[1, 2], {0: 1, 1: m}, {m}][m % 3]
        numbers += [box.pop(*[0] * (m % 3 == 1)), box.copy(), [m, True][m & 1].bit_length()]
        return (
            x is None, x == 1, y, x and 3, numbers, self.cells.count(None), 1 < m <= 3 != x,
            isinstance(x, int | str),
        )
        """,
        "self.cells = [None, None, 0]",
    ),
    "aliasing": (
        """
        rows = [[0] * 2] * 2
        rows[0][1] = m
        a = b = self.row
        a += [m]
        b = b + [1]
        t = (a, b)
        t[m & 1].append(9)
        self.same[0], i = 5, 0
        i, b[i] = 1, 7
        made = []
        for k in range(3):
            last = [k]
            made.append(last)
        return rows, t, a is self.same, a is b, made, last
        """,
        "self.row = self.same = [1]",
    ),
    "lists": (
        """
        a = list(range(8))
        a[1:m] = [9, 9]
        del a[::m + 2]
        a.insert(-m, 3)
        a.remove(3)
        a.extend(a)
        b = a[::-1]
        b.sort(key=lambda v: v % 3, reverse=m > 2)
        c = [(i * 37 + m) % 11 for i in range(50)]
        for v in a:
            if v == 9:
                a.remove(v)
        return (
            a, b, a.pop(), a.pop(0), a.index(a[-1]), a < b, sorted(c), a[-m:], [*reversed(a)], min(c),
            2 * a[:m],
        )
        """,
    ),
    "tuples": (
        """
        t = ()
        for i in range(m):
            t += (i,)
        u = t[:1] + (5,) + t[2:]
        nested = ()
        for i in range(m):
            nested = (i, nested)
        return (
            t, u, t < u, hash(u), u.index(5), (*t, *u), t * 2, t == (0, 1), tuple(zip(t, u)), nested, u[::-1],
        )
        """,
    ),
    "dicts": (
        """
        d = {i * 7 % 20: i for i in range(m * 4)}
        d.pop(7, None)
        d[7] = d.get(14, -1)
        d.setdefault(1.0, 5)
        self.d[m, m] = self.d.pop((0, 0))
        e = {**d, "k": None} | dict(a=1)
        for key in list(d):
            if key % 3 == 0:
                del d[key]
        last = e.popitem()
        return (
            d, e, last, [*d.items()], max(d, key=d.get), d == e, dict(zip("ab", (m, 2))), sorted(d.values()),
            dict.fromkeys(d),
        )
        """,
        "self.d = {(0, 0): [1], (1, 1): []}",
    ),
    "the order of sets": (
        """
        a, b = {i * 37 % 101 - 9 for i in range(m * 5)}, {8, 64, 16, 28, -1, 0, 65}
        pairs = {(i, m) for i in range(7)} | self.pairs
        a.discard(28)
        a.add(1 << 40)
        made = [
            b | b, frozenset(frozenset([*a])), frozenset([*a]).copy(), a | b, a & b, a - b, b - a, a ^ b,
            set(b), frozenset(a), {m, 8, 16}, {*b, m},
        ]
        b ^= a
        b -= {0}
        return (
            [[*one] for one in made], [*pairs], b.pop(), [*b], a <= b, m in {1, 2}, hash(frozenset(a)),
            [*{0.5, m, 1.0}],
        )
        """,
        "self.pairs = {(9, 9), (3, 1)}",
    ),
    "generators": (
        """
        g, log = both(m), []
        first = next(g)
        lazy = (v * m for v in count(m) if v != 1)
        pairs = [*zip(count(m), enumerate(tree(2), 1))]
        mapped = [*map(lambda a, b: a + b, range(m), filter(None, count(9)))]
        return first, [*g], next(g, 7), sum(lazy), [*lazy], [*tree(m)], [*careful(log, m)], log, pairs, mapped
        """,
        "pass",
        GENERATORS,
    ),
    "a generator's result": ("return [*delegating(m)]", "pass", GENERATORS),
    "closures": (
        """
        total = 0
        def add(k=m, *, times=2):
            nonlocal total
            total += k * times
            return total
        def depth(n):
            return 0 if n == 0 else 1 + depth(n - 1)
        late, early = [lambda: i for i in range(3)], [lambda i=i: i for i in range(3)]
        add(), add(1, times=m)
        x = 1
        seen = (
            [x for x in range(m)], [[x * y for y in range(x)] for x in range(m)],
            [(z := v) for v in range(m + 1)],
        )
        return total, depth(m), [f() for f in late], [f() for f in early], x, seen, z, [m for _ in range(2)]
        """,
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
    "exceptions": (
        """
        log = []
        for k in range(m + 1):
            try:
                try:
                    log.append(check(k))
                    [0][k - 4]
                except Illegal as error:
                    log.append((error.move, error.args))
                    continue
                except (KeyError, IndexError):
                    if k == 2:
                        raise
                else:
                    break
                finally:
                    log.append(-k)
            except LookupError:
                log.append("lookup")
            except ArithmeticError:
                log.append("zero")
        else:
            log.append("end")
        try:
            assert m < 3, "large"
            return log
        except AssertionError:
            return log, m
        finally:
            log.append(None)
        """,
        "pass",
        ERRORS,
    ),
    "with": (
        """
        log = []
        for k in range(2):
            with Undo(log) as undo, Undo(undo.log):
                if k == m:
                    break
        return log
        """,
        "pass",
        ERRORS,
    ),
    "exceptions inside with": (
        """
        log = []
        with Undo(log, True):
            log.append(6 // harmless(m))
        with Undo(log, True):
            log.append(check(m))
        try:
            with Undo(log):
                check(m)
        except Exception:
            log.append(0)
        return log
        """,
        "pass",
        ERRORS,
    ),
    "arguments": (
        """
        items = list(range(m + 1))
        stars = f(m), f(*items), f(1, 2, 3, m, d=m, e=1), f(m, *items, d=0), g(*(m, 1), z=2), g(y=m, x=1)
        return (
            stars, passing(m, 2, z=1), passing(*[m, m]), fib(m), max(*items, 2), g(*(v for v in (m, 1))),
            f(1 if m else 2, *items),
        )
        """,
        "pass",
        CALLS,
    ),
    "unpacking": (
        """
        a, *b = range(m + 1)
        *c, (d, e), f = [(1, 2)] * (m + 1) + [(m, m)]
        (g, h), [i] = divmod(m, 2), {m}
        a, d = d, a
        try:
            j, k = b
        except ValueError:
            j = k = None
        try:
            rest = iter(range(m))
            k, _ = rest
        except ValueError:
            pass
        b += rest
        return (
            a, b, c, d, e, f, g, h, i, j, k, [*b, m, *(1, 2)], (*c, c.pop()),
            [x + y for x, (y, _) in enumerate(c)],
        )
        """,
    ),
    "keywords as a dict": (
        """
        return (
            Options(m, z=2), Options(m).kept, isinstance(Options(m).kept, dict), Base(m).twin(),
            Base(m).other_twin(),
        )
        """,
        "pass",
        OPTIONS,
    ),
    "__new__ and operators of subclasses": (
        """
        pair, pile = Pair(m, 1), Pile([1, m])
        pair += (1, 1)
        return Chosen(m).m, pair, (1,) + pair, pile.top(), pile, pile + [1], Echo()[m]
        """,
        "pass",
        SUBCLASSES,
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
    "ints": (
        """
        n = m - 3
        signs = n // 2, n % 4, 7 // (n or 5), 7 % (n or -5), n >> 1, ~n, n**3, 2**n, n / 4, abs(n), -n << 3
        return (
            signs, True + True, (m > 1) & (m < 4), round(n / 2), int(n * 0.7), n.bit_length(), pow(m, 9, 7),
            +(m > 2),
        )
        """,
    ),
    "bitboards": (
        """
        board = self.board | 1 << 58 + m
        lowest = board & -board
        north = board << 8 & FULL
        self.board = board ^ lowest
        self.files = {1 << 8 * v for v in (1, 2)} | {v * 8 + len(self.files) for v in (1, 2)}
        return (
            north, ~board & FULL, board.bit_count(), lowest.bit_length(), board >> 60, {board: 1},
            board % 1000, 1 << 20 * m,
        )
        """,
        "self.board, self.files = 0x8100000000000081, {0}",
        "FULL = (1 << 64) - 1",
    ),
    "hashes with masks": (
        """
        h = 0xCBF29CE484222325
        for v in range(m + 1):
            h = (h ^ v) * 0x100000001B3 & 0xFFFFFFFFFFFFFFFF
        x = (m + 1) * 6364136223846793005 + 1442695040888963407 & (1 << 64) - 1
        x ^= x << 13 & (1 << 64) - 1
        return h, x, (h * 31 + x) % (10**9 + 7), (m * 1103515245 + 12345) % 2**31, hash(h), 3 ** (m * 10)
        """,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_runs_natively(name):
    native(*CASES[name])


def test_what_is_handed_over_is_not_answered_wrongly():
    top = """
        def cleaning(log):
            try:
                yield 1
                yield 2
            finally:
                log.append(1)

        def stopping():
            yield next(iter(()))

        class Mortal:
            def __init__(self, log):
                self.log = log
            def __del__(self):
                self.log.append(1)
    """
    body = """
        log = []
        try:
            match m:
                case 0:
                    for _ in cleaning(log):
                        break
                case 1:
                    log += stopping()
                case 2:
                    Mortal(log)
                case 3:
                    log += list(None)
                case 4:
                    log += [1].pop(None), range(1, None)
                case 5:
                    log += sorted([{1, 2}, {3}, {1}, set(), {2}])
        except Exception as error:
            return type(error)
        return log
    """
    assert compare(body, top=top).raised == 0
