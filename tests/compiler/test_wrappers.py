"""Functions that the standard library has wrapped: partial, and managers of a context."""

import pytest
from differential import compare, native, probe

import playout

TOP = """
import contextlib, functools, copy

class Tally:
    def __init__(self):
        self.total = 0
    def add(self, count, times=1):
        self.total += count * times
        return self.total
    @contextlib.contextmanager
    def trying(self, count):
        self.total += count
        try:
            yield self.total
        finally:
            self.total -= count
"""
PARTIALS = """
    self.tally, self.log = Tally(), []
    add = self.tally.add
    self.actions = [functools.partial(add, 1), functools.partial(add, 2, times=3), add.__self__.add]
    self.size = functools.partial(len, self.log)
"""


def test_a_partial_in_the_position_acts_on_that_position():
    body = """
        self.log += [m] * m
        twin = copy.deepcopy(self)
        twin.actions[0]()
        self.later = functools.partial(self.tally.add, times=m)
        return self.actions[m % 2](), self.actions[2](m), self.later(2), self.size(), twin.tally.total
    """
    native(body, PARTIALS, TOP)


def test_check_takes_methods_in_the_position_for_no_fault():
    assert playout.check(probe("return self.actions[m % 2]()", PARTIALS, TOP), games=3, seed=0)


def test_a_manager_made_of_a_generator():
    body = """
        seen = []
        for count in range(4):
            with self.tally.trying(count) as outer, self.tally.trying(m):
                seen.append((outer, self.tally.total))
                if count == m:
                    break
        with self.tally.trying(9):
            return seen, self.tally.total
    """
    native(body, "self.tally = Tally()", TOP)


def test_an_exception_reaches_a_manager_in_the_interpreter():
    body = """
        try:
            with self.tally.trying(5):
                return 6 // m
        except ZeroDivisionError:
            return self.tally.total
    """
    assert len(compare(body, "self.tally = Tally()", TOP).handed_over) == 1


@pytest.mark.parametrize("count", [0, 2])
def test_a_manager_must_yield_once(count):
    top = f"{TOP}@contextlib.contextmanager\ndef faulty():\n    yield from range({count})\n"
    assert compare("with faulty():\n    return m", top=top).raised == 6


def test_a_function_is_called_until_its_sentinel():
    native("return list(iter([9, 0, m, 2].pop, 0)), list(iter(iter(range(m)).__next__, 3))")
