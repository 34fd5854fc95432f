"""What the compiler settles before the game runs: methods taken from a type, pure calls and type hints."""

from differential import compare, native

UNBOUND = """
import collections, enum, numpy as np

class Suit(enum.IntEnum):
    CLUBS, HEARTS = 3, 6

class Stack(list):
    def append(self, item):
        raise KeyError

class Token:
    pass

ONES, LENGTH, UPPER, PUSH, GET = int.bit_count, int.bit_length, str.upper, list.append, dict.get
TOTAL, LEFT, UNION = np.ndarray.sum, collections.deque.popleft, set.union
WHOLE, FIND, JOIN = float.is_integer, tuple.index, ",".join
SPECIAL = int.__add__, int.__rsub__, int.__lt__, float.__mul__, int.__neg__, list.__len__, dict.__getitem__
HASH, SAME, DOUBLE = object.__hash__, object.__eq__, (2).__mul__
"""


def test_unbound_methods_of_built_in_types():
    body = """
        stack, token, (add, rsub, less, times, negate, size, item) = Stack(), Token(), SPECIAL
        PUSH(stack, m)
        try:
            wrong = ONES("text" if m % 2 else m)
        except TypeError:
            wrong = None
        return [
            (ONES(m), ONES(m > 2), LENGTH([Suit.CLUBS, Suit.HEARTS][m % 2]), UPPER("ab"[m % 2]), wrong),
            (stack[:], GET({1: 2}, m), JOIN("abc"[:m]), TOTAL(np.arange(m)), LEFT(collections.deque([m]))),
            (UNION({m}, [1]), WHOLE(m / 2), FIND((m, 3), 3), [*map(ONES, range(m))]),
            (size(stack), item({m: 1}, m)),
            (add(m, True), add(m, 1.5) is NotImplemented, rsub(m, 9), less(m, Suit.CLUBS), times(0.5, m)),
            (negate(m), m.__floordiv__(2), DOUBLE(m), HASH(token) == hash(token), SAME(token, token)),
        ]
    """
    assert compare(body, top=UNBOUND) == ([], 0, 0)


PURE = """
import fractions, json, math, re, struct, unicodedata, numpy as np
WIDE = np.dtype("int64")
"""


def test_pure_library_calls_on_known_values():
    body = """
        rows, steps = json.loads("[[1, 2], [3]]"), np.linspace(0, 1, 3)
        rows[0].append(m)
        steps[0] += m
        return [
            (np.can_cast(np.int8(m).dtype, WIDE), np.issubdtype(type(m), np.floating), rows, steps),
            (np.result_type(np.int8, np.uint8) == np.int16, np.promote_types("f4", WIDE).itemsize),
            (struct.calcsize("<hq"), math.gamma(5), re.compile("a+").match("aab").end()),
            (re.split("-", "a-b"),),
            (unicodedata.lookup("BLACK CHESS KING"), np.prod((2, 3)), float("inf")),
        ]
    """
    assert compare(body, top=PURE) == ([], 0, 0)


def test_a_call_that_is_not_pure_or_that_raises_waits_for_the_game(capsys):
    body = "return json.loads('[') if m else (time.time() > 0, print('dealt'))"
    assert compare(body, top="import json, time")[1:] == (1, 5)
    assert "dealt" in capsys.readouterr().out


HINTS = """
import collections, collections.abc, typing, numpy as np, numpy.typing as npt
from typing import Annotated, Callable, Generic, List, Literal, Optional, TypeVar, Union, cast

T = TypeVar("T")
Row = list[T]

class Box(Generic[T]):
    def __init__(self, item):
        self.item = item

class Table:
    def __class_getitem__(cls, key):
        return key + 1
"""


def test_type_hints_cost_nothing():
    body = """
        def pick(
            a: List[int], b: Optional["Box"] = None, *c: Callable[[int, str], Box[int]] | None
        ) -> dict[str, tuple[Literal[1, 2], ...]] | Annotated[npt.NDArray[np.int8], m] | type[Box]:
            return a[0]

        row, queue = Row[int](range(m)), collections.deque[Box[int]]([m])
        twice = cast(collections.abc.Callable[[int], int], lambda n: 2 * n)
        handlers = dict[str, Callable[[], None]]()
        return [
            (pick([m]), cast(tuple[int, int], (m, 1)), row, queue, twice(m), len(handlers), Box[int](m).item),
            (isinstance(m or None, Union[int, str]), isinstance(m, Box | None), Table[m], set[int]([m])),
        ]
    """
    assert compare(body, top=HINTS) == ([], 0, 0)


def test_arrays_are_joined_with_lists():
    body = """
        small, real = np.arange(m, dtype=np.int8), np.ones(2, np.float32)
        return np.concatenate([small, [1]]), np.hstack([real, m, [2]]), np.vstack([[m, 1], real])
    """
    native(body, top="import numpy as np")
    body = "return np.concatenate([np.ones(1, np.int8), [1]][: 1 + m % 2])"
    assert len(compare(body, top="import numpy as np").handed_over) == 3
