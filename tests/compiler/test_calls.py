"""Keywords whose names are not known until the game runs, and an object's `__dict__`."""

import pytest
from differential import compare, native

TOP = """
import dataclasses, functools, types
from typing import NamedTuple, TypedDict

def f(a, b=2, /, c=3, *, d=4):
    return a, b, c, d

def g(x, y=0, **more):
    return x, y, more

def passing(*arguments, **keywords):
    keywords.setdefault("d", 9)
    return f(*arguments, **keywords)

@dataclasses.dataclass
class Card:
    rank: int
    marks: list = dataclasses.field(default_factory=list)

    def turned(self, by=1):
        return self.rank + by

    def flipped(self):
        return -self.rank

class Point(NamedTuple):
    x: int
    y: int = 0

class Job(TypedDict):
    size: int

class Spot:
    def __init__(self, **given):
        self.__dict__.update(given)

    def __eq__(self, other):
        return self.__dict__ == other.__dict__

ORIGIN = Spot(x=0, y=0)
"""
CASES = {
    "functions": "d = {'c': m} if m % 2 else {'d': 'a', 'c': 1}\nreturn f(1, **d), f(m, 2, **{}), passing(m)",
    "options": "d = dict(z=m, x=1)\nreturn g(**d), g(w=1, **d, y=m, v=2), dict(k=1, **d), Job(size=m), d",
    "classes": "d = {'rank': m}\nreturn Card(**d), Card(**d, marks=[m]), Point(**{'xy'[m // 9]: m})",
    "methods": "d = {'by': m} if m else {}\nreturn Card(1).turned(**d), (lambda by=7: by)(**d)",
    "replace": "d = {'marks': [m]}\nreturn dataclasses.replace(Card(m) if m < 9 else None, **d), d",
    "a later argument": "d = {'c': m, 'd': 1}\nreturn g(**d, x=d.pop('d'))",
    "vars": "d = vars(Card(m))\nreturn Card(**d), d['rank'], len(d), 'x' in d",
    "equal attributes": "return [one == Spot(x=m, y=0) for one in (ORIGIN, Spot(x=1), Spot(y=0, x=2))]",
    "a module's object": "return ORIGIN == Spot(x=m, y=0), Spot(x=m) != ORIGIN",
    "setting": "self.__dict__['n'] = m\nvars(self).update(k=[m])\nreturn self.__dict__.get('q', 1), self.n",
    "a namespace": "self.seat.n += m\nreturn self.seat",
    "equal namespaces": "a = types.SimpleNamespace(n=m)\nreturn a == self.seat, a != self.seat, a == m",
    "equal methods": (
        "a, b = Card(1), Card(1)\nf = [a.turned, b.turned, a.flipped, None][m % 4]\n"
        "return f == a.turned, f != b.turned, f in [a.flipped, 3], a.turned == m"
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_runs_natively(name):
    native(CASES[name], "self.seat = types.SimpleNamespace(n=1)", TOP)


@pytest.mark.parametrize(
    "call", ["f(1, 2, 3, **d)", "g(1, c=1, **d)", "Card(1, **d)", "g(1, 2, **{'yq'[m % 2]: 1})"]
)
def test_a_name_too_many_raises(call):
    assert compare(f"d = dict(c=1) if m % 2 == 0 else dict()\nreturn {call}", top=TOP) == ([], 0, 3)


def test_the_order_of_attributes_is_left_to_the_interpreter():
    assert len(compare("return g(**vars(Spot(z=m, x=1, a=2)))", top=TOP).handed_over) == 6


def test_a_name_is_looked_for_only_among_those_that_start_and_end_as_it_does():
    top = """
    class Table:
        def __init__(self):
            self.seats, self.red_hand, self.blue_hand = [self], [1], [2, 3]
        def do_draw(self, count=1):
            return count
        def do_pass(self):
            return -1
    """
    body = """
        table, verb, side = self.table, ("draw", "pass", "sing")[m % 3], ("red", "blue")[m % 2]
        action, options = getattr(table, f"do_{verb}", None), {"count": m} if verb == "draw" else {}
        getattr(table, "%s_hand" % side).append(m)
        return action and action(**options), hasattr(table, "do_" + verb), table.seats[0].red_hand
    """
    native(body, "self.table = Table()", top)
