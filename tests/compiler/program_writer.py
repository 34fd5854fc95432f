"""Writes a small random function for each seed. Its variables have types, so that most run to their end."""

import random
import re
import textwrap

PRELUDE = '''
import copy, dataclasses, enum, typing

MASK = (1 << 64) - 1
TABLE, NAMES, ROWS = (5, -3, 8, 0, 13, 2, 21, 1, 4, 9), {0: 3, 1: 4, 7: -1}, [[1, 2], [3], []]

class Colour(enum.Enum):
    RED, GREEN, BLUE = 1, 2, 5

class Rank(enum.IntEnum):
    LOW, MIDDLE, HIGH = range(3)

class Point(typing.NamedTuple):
    x: int
    y: int = 1

@dataclasses.dataclass(frozen=True, order=True)
class Card:
    rank: int
    suit: int = 0

class Illegal(ValueError):
    pass

class Cell:
    weight = 1
    def __init__(self, n, after=None):
        self.n, self.after, self.items = n, after, [n]
    def value(self, k=1):
        return self.n + k * self.weight
    @property
    def half(self):
        return self.n // 2
    @half.setter
    def half(self, n):
        self.n = 2 * n
    def __lt__(self, other):
        return self.n < other.n

class Heavy(Cell):
    weight = 3
    def value(self, k=2):
        self.n += 1
        return super().value(k) - 1
    def __len__(self):
        return len(self.items)

class Guard:
    def __init__(self, log, swallows):
        self.log, self.swallows = log, swallows
    def __enter__(self):
        return len(self.log)
    def __exit__(self, kind, error, traceback):
        self.log.append(-1 if kind is None else -2)
        return self.swallows

def checked(n):
    if n % 4 == 3:
        raise Illegal(n)
    return n

def fail():
    assert False

def mix(a, b=2, *rest, k=0):
    return a - b + len(rest) + k

def upto(n):
    yield n
    yield from range(n % 3)

class Seat:
    def __init__(self, n):
        self.n, self.marks = n, [n, 0]

class FlatState:
    def __init__(self):
        self.n, self.f, self.maybe, self.pair, self.colour = 3, 0.5, None, (1, 2), Colour.RED
        self.row, self.rows, self.seats = [3, 1, 4, 1], [[0, 1, 2, 0], [5, 4, 3, 8]], [Seat(1), Seat(2)]

    def widen(self, m):
        self.maybe = m

class State:
    def __init__(self):
        self.n, self.f, self.maybe, self.pair, self.run = 3, 0.5, None, (1, 2), (4, 0, 4)
        self.a = self.same = [3, 1, 4, 1, 5]
        self.b, self.grid, self.d, self.s = [2, 7], [[0, 1], self.a], {0: 1, 2: 5, 1: 0}, {1, 8, 16, 3}
        self.cell = Cell(1, Heavy(2))
        self.cells, self.colour, self.anything = [self.cell, Heavy(4), Cell(0)], Colour.RED, None

    def widen(self, m):
        """It never runs, but shows the compiler early what attributes may hold, which saves passes."""
        self.maybe, self.run, self.cell = m, tuple(self.a), Heavy(m, Cell(m, Cell(m)))
        self.cell.after = self.cell
        self.anything = [None, m, m > 1, 0.5, (m, m), self.colour, "text", self.a][m]
        for items in (self.a, self.b, self.cell.items, self.grid[0]):
            items.append(m)
        self.grid.append(self.a)
        self.cells.append(self.cell)
        steps = [lambda: checked(m), lambda: self.d[m], lambda: self.a.index(1 // m), self.a.pop, fail]
        for step in steps:
            try:
                step()
            except Exception:
                pass
'''


def _table(text):
    return [template.strip() for line in text.strip().splitlines() for template in line.split(" ¦ ")]


# In a template, `<int>` is an expression of that type, and `<int!>` a place that holds one.
PLACES = {
    "int": ["self.n", "self.cell.n"],
    "float": ["self.f"],
    "maybe": ["self.maybe"],
    "pair": ["self.pair"],
    "tuple": ["self.run"],
    "list": ["self.a", "self.b", "self.same", "self.cell.items"],
    "grid": ["self.grid"],
    "dict": ["self.d"],
    "set": ["self.s"],
    "cell": ["self.cell"],
    "cells": ["self.cells"],
    "colour": ["self.colour"],
    "any": ["self.anything"],
}
# A flat position keeps its objects and their lengths, so its lists are reached only in these ways.
FLAT_PLACES = {
    "int": [
        "self.n",
        "self.row[m]",
        "self.row[-1]",
        "self.rows[m & 1][m - 1]",
        "self.seats[m % 2].n",
        "self.seats[-1].marks[m - 2]",
    ],
    **{kind: PLACES[kind] for kind in ("float", "maybe", "pair", "colour")},
}
FLAT_LEAVES = {
    "list": _table(
        "self.row[:] ¦ list(self.rows[m & 1]) ¦ [seat.n for seat in self.seats] ¦ (self.row + [m])"
    ),
    "items": _table("self.row ¦ self.rows[m - 2] ¦ self.seats[0].marks ¦ copy.deepcopy(self).row"),
    "grid": _table("[row[:] for row in self.rows] ¦ [[m], [1, 2]]"),
    "dict": ["{0: m, 1: 2}"],
    "set": ["{m, 8}"],
    "cell": ["Cell(m)"],
    "cells": ["[Heavy(m)]"],
    "any": ["m"],
}
FLAT_STATEMENTS = _table("""
    self.row.reverse() ¦ self.row.sort() ¦ self.rows[<index>][<index>] = <int>
    self.seats[<index>].marks[<index>] += 1 ¦ for row in self.rows: row[<index>] ^= <int>
    self.row[<index>], self.row[<index>] = self.row[1], self.row[m]
    (self.row if <test> else self.rows[<index>])[<index>] = <int>
    max(self.seats, key=lambda one: one.n).n -= <int>
""")
LEAVES = {
    "int": _table("m ¦ m ¦ m ¦ 0 ¦ 1 ¦ 2 ¦ 3 ¦ (-1) ¦ 7 ¦ (-5) ¦ 64"),
    "index": _table("0 ¦ 0 ¦ -1 ¦ 1 ¦ m % 2 ¦ m - 2 ¦ m > 1"),
    "bound": _table("None ¦ None ¦ 1 ¦ -1 ¦ m ¦ -m ¦ 3 ¦ 9"),
    "bool": _table("(m > 1) ¦ (m == 2) ¦ (m & 1 == 0) ¦ True ¦ False"),
    "float": _table("0.5 ¦ (-2.0) ¦ 0.1 ¦ 0.0 ¦ 3.0"),
    "big": _table(
        "(1 << 62) ¦ MASK ¦ (1 << 63) ¦ (-1 << 63) ¦ 0x9E3779B97F4A7C15 ¦ ((1 << 63) - 1) ¦ (m + 5)"
    ),
    "maybe": _table("None ¦ (None if m & 1 else m)"),
    "pair": _table("(m, 1) ¦ (1, 2)"),
    "tuple": _table("(m,) ¦ TABLE ¦ (1, m, 3)"),
    "list": _table("[m, 2] ¦ [1, 2, 3]"),
    "items": _table("range(m) ¦ (m, 3) ¦ self.a"),
    "error": _table(
        "ValueError ¦ LookupError ¦ Exception ¦ (IndexError, ZeroDivisionError) ¦ KeyError ¦ Illegal"
    ),
}
EXPRESSIONS = {
    "int": """
        (<int> + <int>) ¦ (<int> - <int>) ¦ (<int> * 3) ¦ (<int> * <int> % 1009) ¦ (<int> // <int>)
        (<int> % <int>) ¦ (<int> + <int>) ¦ (<int> // 2) ¦ (<int> % 3) ¦ (<int> & <int>) ¦ (<int> | <int>)
        (<int> ^ <int>) ¦ (-<int>) ¦ (~<int>) ¦ (<int> << m) ¦ (<int> >> <int> % 70) ¦ abs(<int>)
        min(<int>, <int>) ¦ max(<int>, <int>, <int>) ¦ (<int> if <test> else <int>) ¦ (<int> or <int>)
        (<int> and <int>) ¦ (<maybe> or <int>) ¦ (<bool> + <int>) ¦ <list>[<index>] ¦ <tuple>[<index>]
        <pair>[<index>] ¦ <grid>[<index>][<index>] ¦ TABLE[<int> % 10] ¦ <dict>[<int> % 3]
        <dict>.get(<int>, <int>) ¦ <dict>.pop(<int>, 0) ¦ <dict>.setdefault(<int>, <int>) ¦ len(<list>)
        len(<set>) ¦ len(<dict>) ¦ len(<tuple>) ¦ sum(<items>) ¦ max(<items>, default=0) ¦ min(<list>)
        <list>.pop() ¦ <list>.count(<int>) ¦ <list>.index(<int>) ¦ <set>.pop() ¦ next(iter(<items>), -1)
        <cell>.n ¦ <cell>.value() ¦ <cell>.value(k=<int>) ¦ <cell>.half ¦ <cell>.weight ¦ <colour>.value
        <point>.y ¦ checked(<int>) ¦ mix(<int>, k=<int>) ¦ mix(1, *<tuple>) ¦ int(<float>) ¦ round(<float>)
        hash(<pair>) % 99 ¦ (<big> % 1000) ¦ (<big> & 255) ¦ <big>.bit_count() ¦ (<int>).bit_length()
        (Rank(<int> % 3) + 0) ¦ NAMES.get(<int>, 2) ¦ len(ROWS[<index>])
        (lambda @, k=<int>: <int@> + k)(<int>) ¦ <card>.rank
    """,
    "big": """
        (<big> + <int>) ¦ (<big> - <big>) ¦ (<big> * <big> & MASK) ¦ (<big> ^ <big>) ¦ (<big> & <big>)
        (<big> | <int>) ¦ (1 << <int> % 70) ¦ (<big> << <int> % 9 & MASK) ¦ (<big> >> <int> % 70) ¦ (~<big>)
        (-<big>) ¦ (<big> // <int>) ¦ (<big> % <big>) ¦ (<int> * 0x9E3779B1 & 0xFFFFFFFF)
        (<big> if <test> else <int>) ¦ hash(<big>) ¦ abs(<big>)
    """,
    "bool": """
        (<int> < <int>) ¦ (<int> == <int>) ¦ (<int> <= <int> < <int>) ¦ (<int> != <float>) ¦ (<big> > <big>)
        (not <test>) ¦ (<bool> and <bool>) ¦ (<bool> or <bool>) ¦ (<bool> ^ <bool>) ¦ (<maybe> is None)
        (<int> in <items>) ¦ (<int> not in <set>) ¦ (<int> in <dict>) ¦ (<list> == <list>)
        (<tuple> < <tuple>) ¦ (<list> is <list>) ¦ (<cell> is <cell>) ¦ (<cell> < <cell>)
        isinstance(<cell>, Heavy) ¦ (<set> <= <set>) ¦ (<any> == <any>) ¦ isinstance(<any>, (int, tuple))
        (<colour> is Colour.RED) ¦ (<pair> >= <point>) ¦ any(<test@> for @ in <items>) ¦ all(<items>)
        (<card> < <card>) ¦ (<dict> == <dict>) ¦ (<maybe> == <int>)
    """,
    "test": "<bool> ¦ " * 4 + "<int> ¦ <maybe> ¦ <list> ¦ <any> ¦ <cell> ¦ <cell>.after ¦ <tuple>",
    "float": """
        (<float> + <int>) ¦ (<float> * 0.3) ¦ (<int> / <int>) ¦ (<float> - <float>) ¦ (<float> // <float>)
        (<int> % <float>) ¦ float(<int>) ¦ (-<float>) ¦ max(<float>, <float>) ¦ sum([<float>, <float>], 0.1)
    """,
    "maybe": "<int> ¦ <dict>.get(<int>) ¦ (<int> if <test> else None) ¦ (<maybe> and <int>)",
    "any": """
        <int> ¦ <maybe> ¦ <bool> ¦ <float> ¦ <pair> ¦ <colour> ¦ "text" ¦ <list>
        (<any> if <test> else <any>) ¦ (<any> or <any>) ¦ (<any>, <any>)[<index>]
    """,
    "pair": "(<int>, <int>) ¦ (<int>, <int>) ¦ divmod(<int>, 3) ¦ <pair>[::-1] ¦ max(<pair>, <pair>)",
    "point": "Point(<int>) ¦ Point(y=<int>, x=m) ¦ Point(*<pair>) ¦ Point(m, 2)._replace(y=<int>)",
    "card": "Card(<int>) ¦ Card(m, <int>) ¦ dataclasses.replace(Card(m), suit=<int>)",
    "colour": "Colour.BLUE ¦ Colour(<int> % 2 + 1) ¦ (Colour.GREEN if <test> else Colour.RED)",
    "tuple": """
        <pair> ¦ () ¦ tuple(<items>) ¦ (<tuple>[:4] + <pair>) ¦ <tuple>[<bound>:<bound>] ¦ (*<pair>, <int>)
        (<int>, *<list>[:3]) ¦ (<tuple> if <test> else <tuple>)
    """,
    "list": """
        [<int>, <int>] ¦ [] ¦ ([<int>] * (m + 1)) ¦ list(<items>) ¦ [<int@> for @ in <few>] ¦ sorted(<items>)
        [<int@> for @ in <few> if <test@>] ¦ <list>[<bound>:<bound>] ¦ <list>[<bound>:<bound>:m - 2 or 2]
        (<list>[:5] + <list>[:3]) ¦ <list>.copy() ¦ <grid>[<index>] ¦ <cell>.items
        (<list> if <test> else <list>) ¦ sorted(<few>, key=lambda @: @ % 3, reverse=<bool>) ¦ [*<set>]
        (<list> or <list>)
    """,
    "grid": """
        [<list>, <list>] ¦ ([<list>] * 2) ¦ [[<int@>] for @ in <few>] ¦ copy.deepcopy(<grid>) ¦ <grid>[::-1]
    """,
    "dict": """
        {<int>: <int>, 1: <int>} ¦ {} ¦ {@: <int@> for @ in <few>} ¦ dict(<dict>) ¦ {**<dict>, <int>: 0}
        (<dict> | <dict>) ¦ dict(enumerate(<few>))
    """,
    "set": """
        {<int>, <int>} ¦ set(<items>) ¦ {@ * 8 for @ in <few>} ¦ (<set> | <set>) ¦ (<set> & <set>)
        (<set> - <set>) ¦ (<set> ^ <set>) ¦ {9, 1, 17, 33} ¦ <set>.copy() ¦ <set>.union(<items>)
        <set>.difference(<items>)
    """,
    "cell": """
        Cell(<int>) ¦ Heavy(<int>, <cell>) ¦ <cells>[<index>] ¦ (<cell>.after or <cell>) ¦ copy.copy(<cell>)
        min(<cells>) ¦ (<cell> if <test> else <cell>) ¦ copy.deepcopy(<cell>)
    """,
    "cells": "[<cell>, <cell>] ¦ sorted(<cells>) ¦ <cells>[1:] ¦ [Cell(@) for @ in <few>]",
    "items": """
        <list> ¦ <list> ¦ <tuple> ¦ <set> ¦ <dict> ¦ <dict>.values() ¦ <few> ¦ (<int@> for @ in <few>)
        reversed(<list>) ¦ map(abs, <items>) ¦ filter(None, <items>) ¦ (a - b for a, b in zip(<items>, <few>))
    """,
    # Short, and safe from whatever the body of a loop over it changes.
    "few": "range(m) ¦ range(3) ¦ range(<int> % 5, 0, -2) ¦ <list>[:4] ¦ <tuple>[:3] ¦ <pair> ¦ upto(<int>)",
}
EXPRESSIONS = {kind: _table(text) for kind, text in EXPRESSIONS.items()}
STATEMENTS = _table("""
    <int!> += <int> ¦ <int!> -= <int> ¦ <int!> ^= <int> ¦ <int!>, <int!> = <pair>
    <int!>, <int!> = <int>, <int> ¦ <int!>, *<list!> = <items> ¦ <int!>, <int!> = <list> ¦ <list!> += <few>
    <tuple!> += (<int>,) ¦ <float!> /= 2 ¦ <list>.append(<int>) ¦ <list!>.append(<int>)
    <list!>[<index>] = <int> ¦ <list!>[<index>] += <int> ¦ <list!>.insert(<int>, <int>)
    <list!>.remove(<int>) ¦ del <list!>[<index>] ¦ del <list!>[<bound>:<bound>]
    <list!>[<bound>:<bound>] = <few> ¦ <list!>.sort() ¦ <list!>.reverse() ¦ <list!>.extend(<few>)
    <list!>.clear() ¦ <grid!>[<index>][<index>] = <int> ¦ <grid!>.append(<list>) ¦ <grid!>[<index>] = <list>
    <cells!>.append(<cell>) ¦ <dict!>[<int>] = <int> ¦ <dict!>[<int> % 3] += 1 ¦ del <dict!>[<int> % 3]
    <dict!>.update(<dict>) ¦ <pair!> = <dict!>.popitem() ¦ <set!>.add(<int>) ¦ <set!>.discard(<int>)
    <set!>.remove(<int>) ¦ <set!> |= <set> ¦ <set!> -= <set> ¦ <set!> &= <set> ¦ <set!> ^= <set>
    <cell>.n = <int> ¦ <cell>.half += <int> ¦ <cell>.after = <cell> ¦ <cell>.items = <list>
    assert <test> or m
""")
# `<block>` is some statements, `<loop>` the same inside a loop, and `<yields>` a generator's.
COMPOUNDS = [
    *["if <test>:\n<block>", "if <test>:\n<block>\nelse:\n<block>"] * 2,
    "if <test>:\n<block>\nelif <test>:\n<block>",
    "if (@ := <maybe>) is not None:\n<block@>",
    "if isinstance(@ := <any>, int):\n    @ += 0\n<block@>",
    *["for @ in <few>:\n<loop@>"] * 3,
    "for @ in <few>:\n<loop@>\nelse:\n<block>",
    "for _, @ in enumerate(<few>):\n<loop@>",
    "for @ in (@s := <list>):\n    if len(@s) > 7:\n        break\n<loop@>",
    "for @, _ in <dict>.items():\n<loop@>",
    "@ = 0\nwhile (@ := @ + 1) < 4 and <test>:\n<loop>",
    *["try:\n<block>\nexcept <error>:\n<block>"] * 2,
    "try:\n<block>\nexcept <error> as error:\n    self.n += isinstance(error, LookupError)\nelse:\n<block>",
    "try:\n<block>\nfinally:\n<block>",
    "try:\n<block>\nexcept <error>:\n<block>\n    raise",
    "with Guard(<list>, <bool>) as @:\n<block@>",
    "match <any>:\n    case 0 | None:\n <block>\n"
    "    case int(@):\n        @ += 0\n <block@>\n    case [@, *_]:\n <block@>",
    "match <tuple>:\n    case (@, 1) | (_, _, @):\n <block@>\n    case _ if <test>:\n <block>",
    "def @f(@):\n<inner@>\n    return <int@>\n<int!> = @f(<int>) + @f(1)",
    "def @g(@):\n<yields@>\n    yield <int@>\nfor @ in @g(<int>):\n<loop@>",
]
VARIABLES = ["int"] * 5 + ["list"] * 3 + [*PLACES, "big", "big", "bool", "point", "card"]
# A flat position cannot hold a program's objects, so it gets a hash of these.
AS_NUMBERS = {
    **dict.fromkeys(["list", "set"], "tuple({})"),
    "dict": "tuple({}.items())",
    "grid": "tuple(map(tuple, {}))",
    "cell": "{}.n",
    "cells": "len({})",
    "maybe": "{} or 0",
    "any": "bool({})",
    "colour": "{}.value",
}
_HOLE = re.compile(r"( ?)<([a-z]+)([!@]?)>")


class _Writer:
    def __init__(self, seed, flat):
        self.random, self.flat = random.Random(seed), flat
        self.places, self.leaves = (FLAT_PLACES, LEAVES | FLAT_LEAVES) if flat else (PLACES, LEAVES)
        self.variables = {}  # their types. An int that a loop or a pattern binds has the type "bound"
        self.names = 0
        self.in_loop = self.in_generator = False

    def name(self):
        self.names += 1
        return f"v{self.names}"

    def place(self, kind):
        own = [name for name, other in self.variables.items() if other == kind]
        return self.random.choice(own * 3 + self.places.get(kind, []) or [None])

    def expression(self, kind, depth):
        choose = self.random.choice
        if kind in EXPRESSIONS and self.random.random() < (0.8, 0.33, 0.12, 0)[min(depth, 3)]:
            return self.fill(choose(EXPRESSIONS[kind]), depth + 1)
        bound = [name for name, other in self.variables.items() if other == "bound" and kind == "int"]
        leaves = [*filter(None, [self.place(kind)]), *bound[-2:]]
        leaves += [choose(self.leaves[kind])] if kind in self.leaves else []
        return choose(leaves) if leaves else self.fill(choose(EXPRESSIONS[kind]), depth + 1)

    def fill(self, template, depth, nesting=0):
        """`@` is a new int variable, which the holes that are marked with it may read."""
        name = self.name() if "@" in template else ""

        def fill_hole(match):
            space, kind, mark = match.groups()
            if mark == "!":
                return space + self.place(kind)
            former = dict(self.variables)
            self.variables |= {name: "bound"} if mark else {}
            if kind in ("block", "loop", "inner", "yields"):
                text = textwrap.indent(self.block(kind, nesting + 1), " " * (8 if space else 4))
            else:
                text = space + self.expression(kind, depth)
            self.variables = former
            return text

        return _HOLE.sub(fill_hole, template).replace("@", name)

    def block(self, kind, nesting):
        former, lines = (self.in_loop, self.in_generator), []
        if kind in ("inner", "yields"):
            self.in_loop, self.in_generator = False, kind == "yields"
            shared = [name for name, other in self.variables.items() if other != "bound"]
            lines += [f"nonlocal {', '.join(shared)}"] * bool(shared)
        self.in_loop |= kind == "loop"
        lines += [self.statement(nesting) for _ in range(self.random.choice((1, 1, 1, 2)))]
        exits = ["break", "continue"] * 2 * self.in_loop + [
            "raise Illegal(m)",
            "return" if self.in_generator else "return m",
        ]
        if self.random.random() < 0.2:
            lines.append(f"if {self.expression('test', 1)}:\n    {self.random.choice(exits)}")
        self.in_loop, self.in_generator = former
        return "\n".join(lines)

    def statement(self, nesting):
        roll, choose = self.random.random(), self.random.choice
        if roll < (0.3, 0.15, 0)[nesting]:
            return self.fill(choose(COMPOUNDS), 1, nesting)
        if self.in_generator and roll < 0.5:
            return self.fill(choose(["yield <int>", "yield from <few>"]), 1)
        if roll < 0.65:
            usable = [one for one in STATEMENTS if all(map(self.place, re.findall(r"<(\w+)!>", one)))]
            return self.fill(choose(usable + FLAT_STATEMENTS * 2 * self.flat), 1)
        kind = choose(VARIABLES)
        place = self.place(kind) if nesting or roll < 0.8 else None
        return f"{place} = {self.expression(kind, 0)}" if place else self.definition(kind)

    def definition(self, kind):
        value, name = self.expression(kind, 0), self.name()
        self.variables[name] = kind
        return f"{name} = {value}"

    def body(self):
        lines = [self.definition(self.random.choice(VARIABLES))]
        lines += [self.statement(0) for _ in range(self.random.randint(1, 3))]
        results = [f"[*{name}]" if kind == "set" else name for name, kind in self.variables.items()]
        if self.flat:
            numbers = [AS_NUMBERS.get(kind, "{}").format(name) for name, kind in self.variables.items()]
            results = [f"hash(({', '.join(numbers)},))"]
        text = "\n".join([*lines, f"return {', '.join(results)}"])
        caught = "-isinstance(error, LookupError)" if self.flat else "type(error)"
        if self.random.random() < 0.25:
            return f"try:\n{textwrap.indent(text, '    ')}\nexcept Exception as error:\n    return {caught}"
        return text


def write_program(seed, flat=False):
    """The source of `program_<seed>(self, m)`, for a `State` or a `FlatState` and a small int."""
    return f"def program_{seed}(self, m):\n{textwrap.indent(_Writer(seed, flat).body(), '    ')}\n"
