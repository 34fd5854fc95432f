"""Random games with awkward graphs of objects, played whole against a judge that never copies.

The judge makes each position anew from `__init__`, and solves the game by brute force. A seed gives a program
and its setup. Ten seeds in a row share the program, whose objects they join in different ways.

    python tests/compiler/awkward_graphs.py GAMES [FIRST SEED] [plain]
"""

import functools
import random
import re
import sys
import textwrap
import traceback
import warnings
from typing import NamedTuple

import playout

SETUPS = 10  # for each program


class Part(NamedTuple):
    """Part of a position. `H` is where it lies, `m` a move's number, and `pick(n)` a choice of setup."""

    start: str
    steps: tuple[str, ...]
    worth: str
    before: str = ""


PARTS = {
    "singletons": Part(
        "[KINDS[pick(3)] for _ in range(1 + pick(3))]",
        ("H[m % len(H)] = KINDS[(m + self.turn) % 3]", "H.append(KING if m else Card.BLANK)", "H.reverse()"),
        "sum(at * WORTH.get(one, 1) + 7 * (one == KING) + 3 * (one is Card.BLANK)"
        " for at, one in enumerate(H))",
    ),
    "sentinels": Part(
        "[(EMPTY, WALL)[pick(2)], EMPTY]",
        ("H[m % 2] = WALL if m else EMPTY",),
        "H.count(WALL) + 5 * (H[0] is EMPTY)",
    ),
    "closures over self": Part(
        "[lambda n: self.gain(n), lambda n, own=self: own.gain(-2 * n), lambda n: self.gain(self.gold % 3)]",
        ("H[m % 3](m + 1)", "H.append(H.pop(m % 3))"),
        "len(H)",
    ),
    "closures from a factory": Part(
        "[EFFECTS[pick(3)]]", ("H.append(EFFECTS[m % 3])", "H[0] = EFFECTS[m % 3]"), "sum(one() for one in H)"
    ),
    "a counting closure": Part("counter(pick(5))", ("H(m)", "H(H(1) % 3)"), "H(0)"),
    "methods and partials": Part(
        "[self.gain, purse.add, functools.partial(Purse.add, purse), purse]",
        ("H[m % 3](m + 2)",),
        "H[3].coins",
        "purse = Purse()",
    ),
    "a ring": Part(
        "[ring(2 + pick(3), self)]",
        (
            "H[0] = H[0].next if m else H[0].previous",
            "H[0].next.mark += m",
            "H[0].insert(m)",
            "H[0].game.gain(H[0].mark)",
        ),
        "H[0].mark + 3 * H[0].next.mark + 5 * H[0].previous.mark + (H[0].next is H[0].previous)",
    ),
    "aliases": Part(
        "[row, row if pick(2) else [*row], [0, 0]]",
        ("H[m % 3][0] += m + 1", "H[2] = H[m % 2]", "H[0] = [*H[0]]"),
        "H[0][0] + 3 * H[1][0] + 7 * H[2][0]",
        "row = [pick(4), 0]",
    ),
    "a list that starts empty": Part(
        "[]",
        ("H.append({m, self.turn})", "H and H[-1].add(9 - m)"),
        "sum(at * sum(one) for at, one in enumerate(H, 1))",
    ),
    "a dict that starts empty": Part(
        "{}",
        ("H.setdefault((m % 2, 'x'), Purse()).add(m)", "H.pop((m % 2, 'x'), None)"),
        "sum(at * (key[0] + one.coins) for at, (key, one) in enumerate(H.items(), 1))",
    ),
    "nothing, then something": Part(
        "[None, ()]",
        ("H[0] = Purse() if m else None", "H[0] and H[0].add(m)", "H[1] += (m,)"),
        "(H[0].coins + 1 if H[0] else 0) + sum(H[1][::2])",
    ),
    "a set's order": Part(
        "worn_set(pick(50))",
        ("H.add(8 * m + 1)", "self.gain(H.pop() if H else 0)", "H.discard(8 * m + 1)"),
        "sum(at * one for at, one in enumerate(H))",
    ),
    "views": Part(
        "[grid, grid[0] if pick(2) else grid[:, 0]]",
        ("H[1][m % 2] += m + 1", "H[1] = H[0][m % 2]", "H[1] = H[0][:, m % 2]"),
        "int(H[0][0, 1] + 3 * H[0][1, 0] + 5 * H[1].sum())",
        "grid = np.zeros((2, 2), np.int16)",
    ),
    "an idle generator": Part(
        "(np.random.default_rng(pick(9)), random.Random(1), [0])", ("H[2][0] ^= m",), "H[2][0]"
    ),
    "foreseen dice": Part("(Die(pick(9)),)", ("self.gain(H[0].roll() * m)",), "0"),
    "an iterator": Part(
        "[line, iter(line)]",
        ("H[0][-1 - m] += 1", "self.gain(m * next(H[1], 0))"),
        "sum(H[0])",
        "line = [3, 1, pick(7), 4]",
    ),
    "a forgetful engine": Part("Forgetful()", ("H.left -= m",), "H.left"),
    "twins of one name": Part(
        "[White.KING, Red.Card()]",
        ("H[0] = (White.KING, Black.KING)[m % 2]", "H[1] = Red.Card() if m else Blue.Card()"),
        "H[0].value + 3 * H[1].worth",
    ),
    "frozen objects": Part(
        "[first, Token(1), first]",
        ("H[2] = H[m % 2]", "H[m % 2] = Token(1)"),
        "(H[2] == H[0]) + 3 * (H[2] == H[1])",
        "first = Token(1)",
    ),
    "containers with settings": Part(
        "(collections.deque([pick(4)], 2), collections.defaultdict(EFFECTS[pick(3)]))",
        ("H[0].append(m)", "H[1][m] += 1"),
        "H[0][0] + sum(key * one for key, one in H[1].items())",
    ),
    "a table": Part(
        "[[(row * column + shift) % 7 for column in range(40)] for row in range(40)]",
        ("self.gain(H[m][self.turn])", "H[1][2] += self.turn == 2 and m == 1 and self.gold % 2"),
        "H[1][2]",
        "shift = pick(7)",
    ),
    "interned cards": Part("[card(pick(3))]", ("H.append(card(m))",), "sum(one is card(1) for one in H)"),
    "a memo": Part("[pick(5)]", ("H[0] = remembered(H[0] + m)",), "H[0]"),
}
# How to wrap a part, and how to get at it again.
HOLDERS = [
    ("{}", "{}"),
    ("(0, {})", "{}[1]"),
    ("[{}]", "{}[-1]"),
    ("{{'it': {}}}", "{}['it']"),
    ("collections.deque([{}])", "{}[0]"),
    ("Box({})", "{}.inside"),
    ("SlottedBox({})", "{}.inside"),
    ("Pair(1, {})", "{}.inside"),
    ("types.SimpleNamespace(inside={})", "{}.inside"),
]
# The moves that stand for 0, 1 and 2.
MOVES = [
    "(0, 1, 2)",
    "('a', 'bb', 'c')",
    "((0, 0), (0, 1), (1, 0))",
    "KINDS",
    "(White.KING, Black.KING, None)",
    "EFFECTS",
]
LIBRARY = """
import collections, dataclasses, enum, functools, random, types
import numpy as np
import playout

class Card:
    pass
Card.BLANK = Card()
KING, EMPTY, WALL = Card(), object(), object()
KINDS = [KING, Card(), Card()]
WORTH = {KINDS[1]: 2, KINDS[2]: 5}
class White(enum.Enum):
    KING = 1
class Black(enum.Enum):
    KING = 2
class Red:
    class Card:
        worth = 1
class Blue:
    class Card:
        worth = 2
class Box:
    def __init__(self, inside):
        self.inside = inside
@dataclasses.dataclass(slots=True)
class SlottedBox:
    inside: object
Pair = collections.namedtuple("Pair", "other inside")
@dataclasses.dataclass(frozen=True, eq=False)
class Token:
    size: int
class Purse:
    def __init__(self):
        self.coins = 0
    def add(self, coins):
        self.coins = 2 * self.coins + coins
class Die:
    def __init__(self, seed):
        self.source = random.Random(seed)
    def roll(self):
        return self.source.randrange(6)
class Forgetful:
    def __init__(self):
        self.left = 20
    def __reduce__(self):
        return Forgetful, ()
class Link:
    def __init__(self, mark, game):
        self.mark, self.game, self.next, self.previous = mark, game, self, self
    def insert(self, mark):
        new = Link(mark, self.game)
        new.next, new.previous = self.next, self
        self.next.previous = self.next = new
def ring(size, game):
    first = Link(0, game)
    for mark in range(1, size):
        first.insert(mark)
    return first
def effect(size):
    return lambda: size
EFFECTS = [effect(1), effect(2), effect(4)]
def counter(count):
    def step(by):
        nonlocal count
        count += by
        return count
    return step
def worn_set(seed):
    items = set(random.Random(seed).sample(range(40), 3 + seed % 5))
    items.pop(), items.pop()
    return items
@functools.cache
def card(rank):
    return Card()
MEMO = {}
def remembered(number):
    if number not in MEMO:
        MEMO[number] = number * number % 11
    return MEMO[number]
"""
GAME = """
MOVES = {moves}
class Awkward(playout.Game):
    players = {players}
    {declared}
    def __init__(self, setup):
        pick = random.Random(setup).randrange
        self.turn, self.gold, self.player = 0, pick(3), 0
{starts}
    def gain(self, gold):
        self.gold += gold
    def worth(self):
        return self.gold + {worth}
    def moves(self):
        return [MOVES[m] for m in range(3) if m < 2 or self.worth() % 2]
    def play(self, move):
        m = MOVES.index(move)
{steps}
        self.turn += 1
        self.player = self.turn % self.players
    def is_over(self):
        return self.turn == {length}
    def score(self, player):
        return (self.worth() % 101 - 50) * (1 - 2 * player)
"""


def source_of(program):
    rng = random.Random(program)
    names = rng.sample(sorted(PARTS), rng.randint(1, 4))
    starts, steps, worth = [], [], []
    for number, part in enumerate(map(PARTS.get, names)):
        start, place = part.start, f"self.part_{number}"
        for wrap, _ in (holders := rng.choices(HOLDERS, k=rng.randint(0, 2))):
            start = wrap.format(start)
        for _, unwrap in reversed(holders):
            place = unwrap.format(place)
        starts += [part.before, f"self.part_{number} = {start}"]
        worth.append(re.sub(r"\bH\b", place, f"{2 * number + 1} * ({part.worth})"))
        for step in rng.choices(part.steps, k=rng.randint(1, 3)):
            when = rng.choice(["True", "True", f"m != {rng.randrange(3)}", "self.turn % 2", "self.turn > 1"])
            steps.append(re.sub(r"\bH\b", place, f"if {when}: {step}"))
    rng.shuffle(steps)
    return GAME.format(
        moves=rng.choice(MOVES),
        players=rng.randint(1, 2),
        declared="stochastic = False" if "foreseen dice" in names else "",
        starts=textwrap.indent("\n".join(filter(None, starts)), " " * 8),
        steps=textwrap.indent("\n".join(steps), " " * 8),
        worth=" + ".join(worth),
        length=rng.randint(3, 5),
    )


@functools.lru_cache(maxsize=1)
def classes_of(program):
    exec(LIBRARY + source_of(program), names := {"__name__": f"awkward_{program}"})
    plain = names["Awkward"]
    return plain, playout.compiled(type("Awkward", (plain,), {}))


def play(seed, *, compiled):
    """One whole game. Gives the numbers of its simulations, and of those that needed the interpreter."""
    plain, machine_code = classes_of(seed // SETUPS)

    def rebuilt(line, cls=plain):
        state = cls(seed)
        for move in line:
            state.play(move)
        return state

    @functools.cache
    def value(line):
        """For seat 0."""
        state = rebuilt(line)
        if state.is_over():
            return state.score(0)
        return (min if state.player else max)(value((*line, move)) for move in state.moves())

    rng, line, counts = random.Random(seed), (), [0, 0]
    real = rebuilt(line, machine_code if compiled else plain)
    options = {"seed": seed, "threads": rng.choice([1, 1, 2, 16])}
    tree = playout.Tree(real, **options) if seed % 2 else None
    while not real.is_over():
        result = (
            tree.search(simulations=20_000) if tree else playout.search(real, simulations=20_000, **options)
        )
        sign = 1 - 2 * real.player
        assert result.proven == sign * value(line) == sign * value((*line, result.move)), (line, result)
        assert {row.move for row in result.moves} == {*rebuilt(line).moves()}, (line, result)
        for row in result.moves:
            assert row.proven in (None, sign * value((*line, row.move))), (line, row)
        if result.best:
            assert rebuilt((*line, *result.best.moves)).score(0) == result.best.score, (line, result.best)
        counts = [counts[0] + result.simulations, counts[1] + result.interpreted]
        # The real game goes on from the very object that was searched.
        line += (rng.choice(real.moves()),)
        real.play(line[-1])
        assert real.worth() == rebuilt(line).worth(), line
        if tree:
            tree.advance(line[-1])
            assert tree.state.worth() == real.worth(), line
    return counts


def main(games, first=0, *, kinds=(False, True)):
    warnings.simplefilter("error")
    warnings.filterwarnings("ignore", "(?s).*(most of its search|is searched) in the interpreter")
    warnings.filterwarnings("error", "(?s).*runs differently")
    failed, simulations, interpreted = {}, 0, 0
    for seed in range(first, first + games):
        for compiled in kinds:
            try:
                counts = play(seed, compiled=compiled)
                simulations, interpreted = simulations + counts[0] * compiled, interpreted + counts[1]
            except Exception:
                if seed // SETUPS not in failed:
                    print(
                        f"Seed {seed}, {compiled=}:{source_of(seed // SETUPS)}{traceback.format_exc(-3)}",
                        flush=True,
                    )
                failed.setdefault(seed // SETUPS, set()).add(seed)
    print(f"{sum(map(len, failed.values()))} of {games} games differ: {sorted(map(min, failed.values()))}.")
    print(f"The interpreter ran {interpreted:,} of the compiled games' {simulations:,} simulations.")
    return bool(failed)


if __name__ == "__main__":
    numbers = [int(word) for word in sys.argv[1:] if word != "plain"]
    sys.exit(main(*numbers, kinds=(False,) if "plain" in sys.argv else (False, True)))
