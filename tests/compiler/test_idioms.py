"""Shapes of code that the compiler treats specially mean what they mean in Python."""

import textwrap

import pytest
from differential import compare, native

import playout

TEXTBOOK = {"solve": False, "transpositions": False, "selection": playout.UCT(c=1)}


def test_filters():
    native(
        """
        kept, pairs, odd, texts, grown = [], [], [], [], [1, 2]
        for x in range(5 * m):
            if x % 3 == 1:
                kept.append(x)
            if x * x > m:
                pairs.append((x, 7, "a"))
            if not x & 1:
                continue
            odd.append(x)
        for word in ("", "long enough for the heap", "b"):
            if len(word) > m:
                texts.append(word)
        for x in grown:
            if len(grown) < m:
                grown.append(x)
        some = [None, [1], None, [m]]
        return (
            kept, pairs, odd, texts, grown, [x for x in range(40) if x % (m + 1) == 0],
            [0 for x in kept if x > 4], [(x, m) for x in kept if x not in odd],
            [x for x in some if x is not None], [x for x in some if x],
        )
        """
    )


def test_a_filter_does_nothing_when_its_test_fails():
    top = "SHARED = [0]"
    body = """
        found = []
        if m > 2:
            late = m
        if m > 3:
            found.append(late)
        big = 1 << 62 if m else 1
        big = big << 3
        if not m:
            found.append(big)
        target = SHARED if m else found
        if not m:
            target.append(m)
        return found
    """
    assert compare(body, top=top).raised == 0


def test_a_filter_raises_for_an_unbound_item_only_if_it_is_wanted():
    body = "found = []\nif m > 3:\n    late = m\nif m > 1:\n    found.append(late)\nreturn found"
    assert compare(body).raised == 2


def test_counters():
    body = """
        up, down, large, reset = 0, 5, 0, 0
        for x in range(m * 3):
            if x & 1:
                up += 1
            down = down - 2
            large += 1
            reset += 1
            if x == 4:
                large, reset = 2**63 - 1, 0
        return up, down, large, reset
    """
    assert compare(body).raised == 0


GAME = """
import playout

class Heaps(playout.Game):
    def __init__(self):
        self.heaps, self.history, self.asked, self.player = [5, 3, 4], [], 0, 0

    def listing(self):
        return [[at, take] for at, heap in enumerate(self.heaps) for take in (1, 2) if take <= heap]

    def moves(self):
        return self.listing()

    def play(self, move):
        self.heaps[move[0]] -= move[1]
        self.history.append(move)
        self.player = 1 - self.player

    def is_over(self):
        return len(self.history) > 20 or not self.listing()

    def score(self, player):
        return (len(self.history) * 7 + self.asked + player) % 5

class Variant(Heaps):
"""
# Each has the members that differ, and whether one listing can serve both `is_over` and `moves`.
VARIANTS = {
    "a common helper": ("pass", True),
    "moves itself": ("def is_over(self): return len(self.moves()) < 2", True),
    "only sometimes": ("def is_over(self): return self.heaps[0] < 2 and not self.listing()", True),
    "of another position": (
        """
        def is_over(self):
            later = Variant()
            return not self.listing() or not later.listing()
        """,
        None,
    ),
    "moves changes the list": (
        """
        def moves(self):
            found = self.listing()
            found.reverse()
            return found + self.listing()[:0] + [[0, 0]] * (len(self.listing()) > len(self.history) + 4)
        """,
        True,
    ),
    "is_over changes the list": (
        """
        def is_over(self):
            found = self.listing()
            return not found or not found.pop()
        """,
        False,
    ),
    "is_over changes a move": (
        """
        def is_over(self):
            for move in (found := self.listing()):
                move[1] = 1
            return not found
        """,
        False,
    ),
    "is_over changes the position for a while": (
        """
        def is_over(self):
            self.heaps[0] += 1
            count = len(self.listing())
            self.heaps[0] -= 1
            return count < 2 or not any(self.heaps)
        """,
        False,
    ),
    "is_over changes a move in the history": (
        """
        def listing(self):
            return Heaps.listing(self)[: 1 + self.history[-1][1] if self.history else 9]

        def is_over(self):
            found = self.listing()
            if self.history:
                self.history[-1][1] = 0
            return not found
        """,
        False,
    ),
    "the listing counts its calls": (
        """
        def listing(self):
            self.asked += len(self.history) % 2 * 5
            return Heaps.listing(self)
        """,
        False,
    ),
}


@pytest.mark.parametrize("name", VARIANTS)
@pytest.mark.filterwarnings("ignore:.*spent most of its search")
def test_moves_are_listed_once_only_where_that_changes_nothing(name, cold):
    members, is_shared = VARIANTS[name]
    exec(GAME + textwrap.indent(textwrap.dedent(members), "    "), namespace := {"__name__": "heaps"})
    cls = playout.compiled(namespace["Variant"])
    trees = [playout.Tree(cls(), seed=1, **TEXTBOOK) for _ in range(2)]
    # The interpreter plays, with the same random numbers.
    trees[1]._session.store.rules.usage.alarm.value = True
    compiled, interpreted = (tree.search(simulations=300) for tree in trees)
    assert compiled.interpreted == 0 < interpreted.interpreted
    assert compiled.moves == interpreted.moves
    assert is_shared in (None, trees[0]._session.store.rules.build.unit.shared is not None)


def test_unpacking_an_array():
    body = """
        grid = np.arange(6).reshape(3, 2)
        (a, b), row, last = grid
        row[0] = m
        first, *rest = grid[:, 0]
        c, d = grid[:m, 1]
        return a, b, last, grid, first, rest, c, d
    """
    assert compare(body, top="import numpy as np") == ([], 0, 5)
