"""The short cuts in sets and dicts give Python's answers, in Python's order."""

import pytest
from differential import native

SQUARES = "[(r, c) for r in range(-12, 28, 4) for c in (-9, -8, 0, m, 23, 24, 1 << 62)]"


@pytest.mark.parametrize(
    "start", ["set()", "self.walls", "set(WALLS)", "copy.deepcopy(self).walls", "{5, 70}"]
)
def test_a_set_of_squares(start):
    native(
        f"""
        walls, squares, seen = {start}, {SQUARES}, []
        for turn in range(5):
            for at, square in enumerate(squares):
                if (at * 7 + turn + m) % 3:
                    walls.add(square)
                else:
                    walls.discard(square)
            if turn == 1:
                seen.append([walls.pop() for _ in range(9 + m)])
            if turn == 2:
                walls &= set(squares[m::2])
            if turn == 3 and m % 2:
                walls.clear()
            seen.append([one for one in squares if one in walls and one not in WALLS])
            seen += [list(walls), list(walls - WALLS), list(WALLS & walls), list(frozenset(walls))]
        return seen, walls <= set(squares), WALLS <= walls
        """,
        "self.walls = {(0, 0), (4, 23), (40, 1), (9, 9)}\nself.walls.remove((9, 9))",
        "import copy\nWALLS = {(r, 0) for r in range(-9, 40)}",
    )


def test_a_square_is_found_under_any_equal_value():
    native(
        """
        walls = {(1, 0), (m, 2)}
        longer = tuple([1, 0, 5][: 2 + m % 2])
        alike = (1.0, 0) in walls, (True, False) in walls, Square(m, 2) in walls
        return alike, longer in walls, Odd(1, 0) in walls
        """,
        top="""
        import collections
        Square = collections.namedtuple("Square", "row column")
        class Odd(Square):
            __hash__ = lambda self: 5
        """,
    )


def test_a_loop_over_a_set_sees_a_change_that_keeps_its_size():
    native(
        """
        items, seen = set(range(0, 200, 3)), []
        for item in items:
            seen.append(item)
            if item % 7 == m and item + 3 in items:
                items.remove(item + 3)
                items.add(item + 1)
        return seen
        """
    )


def test_a_tuple_is_one_key_however_it_is_held():
    native(
        """
        table = {(1, 2): "pair", (): "empty", ((1, 2), "a", (3,)): "nested", tuple(range(10)): "long"}
        table.update({(1 << bit, bit): "high" for bit in range(62)})
        keys = tuple([1, 2, 3][: m % 4]), (1.0, 2), Square(True, 2), (tuple([1, 2]), "a", tuple([m]))
        return [table.get(key) for key in (*keys, tuple(range(5 + m)), (1 << 55 + m, 55 + m))], list(table)
        """,
        top="import collections\nSquare = collections.namedtuple('Square', 'row column')",
    )


def test_an_object_that_equals_a_tuple_finds_its_entry():
    native(
        """
        (cells := self.cells)[Point(m, 5)] = m
        return cells.get(Point(1, m)), cells[m, 5], cells.get((Point(1, 2), m)), len(cells)
        """,
        "self.cells = {(1, 2): 7, (3, 5): 8, ((1, 2), 4): 9}",
        """
        class Point:
            def __init__(self, x, y):
                self.pair = x, y
            def __hash__(self):
                return hash(self.pair)
            def __eq__(self, other):
                return self.pair == (other.pair if isinstance(other, Point) else other)
        """,
    )


def test_a_long_constant_list_is_searched_by_hash():
    native(
        """
        name = "abcdef"[m] + str(m)
        return name in SQUARES, m in PRIMES, float(m) in PRIMES, bool(m) in (*PRIMES, 1), name in MIXED
        """,
        top="""
        SQUARES, PRIMES = [file + rank for file in "abcd" for rank in "012"], (2, 3, 5, 7, 11, 13, 17, 19, 23)
        MIXED = [*SQUARES, 3]
        """,
    )


def test_text_is_unpacked_without_a_list():
    native(
        """
        try:
            rank, suit = ("QH", "10H", "", "Q", "é♥", "7C")[m]
        except ValueError:
            return None
        return suit, rank
        """
    )
