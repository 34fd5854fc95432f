"""Fractions, bytes and read-only mappings give the interpreter's answers."""

from differential import compare, native
from test_library import caught, each

TOP = """
import enum, types
from fractions import Fraction

SIXTH, TABLE = Fraction(1, 6), b"\\x00\\xffabcdefgh"
COSTS = types.MappingProxyType({"a": 1, "b": 2.5})
Suit = enum.Enum("Suit", "RED BLACK")

def names(members):
    return [name for name in members]
"""


def test_fractions():
    body = """
        x, Fraction(m), Fraction(x, SIXTH), x + self.y, x - SIXTH, x * m, x / -3, 1 - x, 2 / SIXTH, True + x
        -x, abs(x), bool(x), float(x), x * 0.1, 0.1 - x, x.numerator, x.denominator, sum([x, SIXTH, 1])
        x == 0, 1 != x, x < SIXTH, x <= 0, 0 > x, x >= self.y, x == None, max(x, SIXTH), sorted([x, -x, 0])
    """
    native(each(body, before="x = Fraction(2 * m - 6, -4)"), "self.y = Fraction(-1, 2)", TOP)
    native(caught("Fraction(1, m - 1)", "SIXTH / (m - 2)"), top=TOP)


def test_the_interpreter_does_the_rest_of_fractions():
    body = "x ** 2, x // 1, x == 0.5, x < 0.7, int(x), round(x), str(x), Fraction('1/3'), {1: 2}.get(x)"
    assert compare(each(body, before="x = Fraction(m, 2)"), top=TOP).library_calls


def test_bytes():
    body = """
        key, TABLE[m], TABLE[-m:], len(key), list(key), key + TABLE, bool(key[:m]), bytes(), bytearray(key)
        key == b"\\1\\xff", key != self.key, key == "a", {b"\\2\\xff": 1}.get(key), key in {self.key}
        bytes(bytearray([m])), bytes(x for x in range(3 * m))
    """
    native(each(body, before="key = bytes([m, 255])"), "self.key = bytes([3, 255])", TOP)
    native(caught("bytes([m * 99])", "TABLE[m * 3]"), top=TOP)


def test_the_interpreter_does_the_rest_of_bytes():
    body = "key.hex(), key < TABLE, m in key, key == bytearray([1, 9]), str(key), bytes(m), key * 2"
    assert compare(each(body, before="key = bytes([m, 9])"), top=TOP).library_calls


def test_mapping_proxies():
    body = """
        COSTS[key], key in COSTS, COSTS.get("c", m), len(COSTS), list(COSTS), [*COSTS.items()], dict(COSTS)
        [*COSTS.values()][0], COSTS == {"a": m}, names(Suit.__members__), Suit.__members__["RED"]
    """
    native(each(body, before="key = 'ab'[m % 2]"), top=TOP)


def test_attributes_in_a_template():
    native("return '{.real} {x.name:>6} {.imag.real}'.format(m, 2.5, x=Suit(m % 2 + 1))", top=TOP)
