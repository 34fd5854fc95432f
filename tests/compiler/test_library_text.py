"""Text and formatting give the interpreter's answers, and give them as machine code."""

import itertools

from differential import compare, native
from test_library import TOP, caught, each

WORDS = 'WORDS = ["", "a", "-12", "Ab cD  e1 ", " x,y,,z\\t", "AAA", "aaaa,aa b"]\n'


def test_kinds_of_characters():
    names = "isdigit isdecimal isnumeric isalpha isalnum isspace isupper islower isascii"
    names += " upper lower casefold swapcase capitalize title strip lstrip rstrip split rsplit"
    body = each(*(f"[s.{name}() for s in WORDS]" for name in names.split()))
    native(body, top=WORDS + 'WORDS += ["7", " ", "@[`{"]', inputs=1)
    outcome = compare("s = 'éß²'[m]\nreturn s.upper(), s.isdigit(), (s + '\\u2003').strip()", inputs=3)
    assert outcome == ([], 3, 0)


def test_searching_and_cutting_text():
    body = """
        s.find("a"), s.find("", 3), s.rfind("a", 1, -1), s.count("aa")
        s.count("a", 1), s.count(""), s.count("", 9)
        s.startswith("a"), s.endswith(("b", " ")), s.startswith("", 2), s.endswith("a", 0, 2)
        s.split(","), s.split(",", 1), s.split(None, 1), s.rsplit("aa", 1), s.rsplit(maxsplit=1)
        s.partition(","), s.rpartition("a"), s.strip("a "), s.removeprefix("aa"), s.removesuffix("A")
        s.replace("a", "xy"), s.replace("A", "", 2), s.replace("", "."), s.replace("", ".", 2)
        s.ljust(5, "."), s.rjust(4), s.center(5, "*"), s.center(6), s.zfill(6)
        "".join(s), ", ".join(WORDS[:m]), s.join(("a", "€")), "-".join(c * 2 for c in s)
    """
    errors = caught('s.index("a")', 's.rindex(",")', "s.split(s)", "int(s[:3:2])")
    native(each(body, before="s = WORDS[m]") + "\n" + errors.replace(".v", ".e"), top=WORDS, inputs=7)


def test_ints_as_text():
    body = """
        str(n), repr(n), bin(n), oct(n), hex(n), bin(n).count("1"), int(str(n)), int(f"{n:x}", 16)
        f"{n}|{n:5}|{n:<4d}|{n:*^7}|{n:+}|{n:05}|{n:08b}|{n:X}|{n > 0}|{n > 0:2}|{n:0{WIDTH}}"
        "%d%%, %3s %-4d|%03d %+d %x %r" % (n, n, n, n, n, n, "a"), "<%s>" % n, "%d" % (n / 2)
        "{} {:>3}{{}}".format(n, "a"), "{1}{0!r:4}{name}".format("a", n, name=None)
    """
    native(each(body, before="n = (0, 7, -42, 1234567, -12345678, 2**40)[m]"), top="WIDTH = 4")


def test_objects_as_text():
    top = """
class Suit(enum.Enum):
    CLUBS, HEARTS = 1, 2

class Rank(enum.IntEnum):
    LOW, HIGH = 0, 1

@dataclasses.dataclass
class Card:
    suit: Suit
    rank: int

class Piece:
    def __init__(self, n): self.n = n
    def __repr__(self): return f"P{self.n}"

class Square(Piece):
    def __str__(self): return "abcdef"[self.n]
    def __format__(self, spec): return spec + str(self)
"""
    body = """
        str(suit), repr(suit), f"{suit} {suit:>12} {rank} {rank:02d} {rank!r} {suit.name}"
        str((m, "a", None)), str((m,)), str(()), str([[m], []]), repr({m: (True, suit)}), str(tuple(range(m)))
        str(Point(m, "y")), f"{Card(suit, m)}", str([Piece(m)]), f"{Piece(m)} {Square(m):x} {Square(m)!s}"
        str(None if m else 5), "%s" % (suit,)
    """
    native(each(body, before="suit, rank = Suit(m % 2 + 1), Rank(m % 2)"), top=TOP + top)


def test_floats_as_text():
    body = """
        [f"{x} {x:.0f} {x:+.1f} {x:08.2f} {x:<9.1%}|{x:f} {m:.1f}" for x in xs]
        ["%.2f %5.1f" % (x, m) + str(x) for x in xs]
    """
    before = (
        "xs = [-0.0, m / 8, -0.005 * (m > 9), 2.675 + m % 2 * 1e6, (m * 37 - 99) / 1000, 0.0001, m + 0.5]"
    )
    native(each(body, before=before), inputs=30)


def test_the_interpreter_formats_the_rest():
    body = """
        f"{m / 3} {m / 3:.2e} {m * 999:,} {m:{m + 1}}", "%g" % m, repr("it's"[m:])
        str({m}), "{0[0]}".format([m])
        int(" 1_0 "[m % 2 :]), ("{}" + "." * m).format(m)
    """
    assert compare(each(body)) == ([], 6, 0)


def test_text_of_a_derived_class():
    top = """
class Name(str):
    pass

class Suit(str, enum.Enum):
    HEARTS = "hearts and more"
    def __radd__(self, other):
        return NotImplemented

NAME = Name("ab")
"""
    uses = "t + n", "t == n", "t < n", "n in t", "t.find(n)", "'-'.join([t, n])", "{t: 1}.get(n)", "f'{n}'"
    uses += "n + t", "n[m % 2]", "len(n)", "n.upper()", "[*n]", "n * 2", "str.__add__(n, t)", "n == t"
    body = "t = 'ab' * (m // 99 + 1)\n" + "".join(
        f"if m == {at}:\n    n = {name}\n    return {use}\n"
        for at, (name, use) in enumerate(itertools.product(("self.name", "NAME", "Suit.HEARTS"), uses))
    )
    assert compare(body, "self.name = Name('ab')", TOP + top, inputs=48).raised == 0


def test_translate():
    top = "TABLE = str.maketrans('XO', 'OX', '.') | {233: 'ee'}"
    native("return 'XO.é'[m % 4 :].translate(TABLE)", top=top)
