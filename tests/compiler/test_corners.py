"""Corners of Python's behaviour, where the obvious way to compile would give another answer."""

import random
import warnings

from differential import compare, native, probe

import playout
from playout.compiler.runtime.timsort import timsort

TOP = """
import collections, functools, heapq, itertools, json, random, statistics
import numpy as np

def beats(a, b):
    return 0 if a == b else 1 if (a - b) % 3 == 1 else -1

class Judged:
    def __init__(self, rank, log):
        self.rank, self.log = rank, log
    def __lt__(self, other):
        self.log.append(self.rank * 100 + other.rank)
        if self.rank == 99:
            raise KeyError
        return self.rank % 7 < other.rank % 5

class Ring(list):
    def __getitem__(self, at):
        return -1
    def __len__(self):
        return 1

class Backwards(list):
    def __reversed__(self):
        return iter((7, 8))

class Doubling(collections.OrderedDict):
    def __setitem__(self, key, value):
        collections.OrderedDict.__setitem__(self, key, 2 * value)

class Masked(dict):
    def __getitem__(self, key):
        return 0

class Record(dict):
    __getattr__, __setattr__, __delattr__ = dict.get, dict.__setitem__, dict.__delitem__

class Lacking:
    @property
    def size(self):
        raise AttributeError
    def __getattr__(self, name):
        if name[0] == "_":
            raise AttributeError(name)
        return 5

class Point(collections.namedtuple("Point", "x y name")):
    def __iter__(self):
        return iter((self.x, self.y))
    def __len__(self):
        return 2

class Bag(set):
    def __contains__(self, item):
        return True

class Laps:
    count = 0
    def __iter__(self):
        return self
    def __next__(self):
        self.count += 1
        if self.count % 3 == 0:
            raise StopIteration
        return self.count

class Anything(metaclass=type("Meta", (type,), {"__instancecheck__": lambda cls, other: True})):
    pass

class Emptying:
    def __eq__(self, other):
        self.items.clear()
        return False

def attempt(action):
    try:
        return action()
    except (ValueError, TypeError, RuntimeError, KeyError, ZeroDivisionError):
        return -1
"""


def each(*bodies, setup="pass"):
    """One program with a body for each input. None may give another answer, but any may hand over."""
    functions = [
        f"def case{at}(self, m):\n    " + body.replace("\n", "\n    ") for at, body in enumerate(bodies)
    ]
    calls = [f"if m == {at}: return attempt(lambda: case{at}(self, m))" for at in range(len(bodies))]
    return compare("\n".join(calls), setup, "\n".join([TOP, *functions]), inputs=len(bodies))


def test_sorting_makes_the_comparisons_that_python_does():
    for seed in range(120):
        rng = random.Random(seed)
        ranks = [rng.randrange(rng.choice([3, 999])) for _ in range(rng.choice([0, 2, 5, 63, 64, 130, 400]))]
        if seed % 2:  # long runs, which make the merges gallop
            parts = [ranks[at : at + 45] for at in range(0, len(ranks), 45)]
            ranks = [rank for part in parts for rank in sorted(part, reverse=rng.random() < 0.5)]
        asked = []

        def less(one, other, ranks=ranks, asked=asked, seed=seed):
            asked.append((one, other))
            return (ranks[one] < ranks[other]) ^ (seed % 3 == 0 and (one * 7 + other) % 29 == 0)

        key = type("Key", (int,), {"__lt__": lambda self, other, less=less: less(int(self), int(other))})
        wanted, theirs = sorted(range(len(ranks)), key=key), asked.copy()
        asked.clear()
        timsort(got := [*range(len(ranks))], [0] * len(ranks), len(ranks), less)
        assert (got, asked) == (wanted, theirs)


def test_sorting_with_odd_keys_and_comparisons():
    body = """
        hand, log = [3, 1, 2, 1, 3, 1, m], []
        hand.sort(key=lambda card: (hand.count(card), len(hand), card))
        judged = [Judged(at * 31 % 23, log) for at in range(30 * m)]
        judged.sort(reverse=m == 2)
        return (
            hand, log, [one.rank for one in judged],
            sorted([(at * at + m) % 3 for at in range(9)], key=functools.cmp_to_key(beats)),
            [sorted(one) for _, one in sorted((0, {at % 3, at % 4, m}) for at in range(7))],
            heapq.nsmallest(1, judged[:5], key=lambda one: one)[0].rank if m else heapq.nlargest(2, hand),
        )
    """
    native(body, top=TOP)


def test_subclasses_are_asked_only_where_python_asks_them():
    body = """
        ring, table = Ring([1, 2, m]), Doubling({1: m}, b=2)
        table.update([(3, 4)])
        table.setdefault(5, 6)
        record, bag, rest = Record(gone=1), Bag({1, 2}), iter([1, 2, 3])
        record.kept = m
        x, y = point = Point(m, 1, 7)
        del record.gone
        items = [Emptying(), m]
        items[0].items = items
        return (
            [x for x in ring], list(reversed(ring)), m in ring, ring.count(2), list(reversed(Backwards())),
            list(table.items()), dict(Masked({1: m})), list(record.items()), record.kept, record.gone,
            attempt(lambda: Lacking().size), bag.issuperset([7]), bag.isdisjoint([7]), bag.intersection([7]),
            x, y, len(point), (*point, 0), max(*point),
            {1}.intersection(rest), list(rest), m in items, m + 1 is 1 + m,
        )
    """
    native(body, top=TOP)


def test_generators_made_with_a_seed_give_pythons_numbers():
    body = """
        seed = (0, 7, 2**32 - 1, 2**32, 2**62 + 5, 12345)[m]
        plain, modern = random.Random(-seed), np.random.default_rng(seed)
        legacy = np.random.RandomState(m * 99)
        plain.shuffle(deck := list(range(9)))
        return (
            deck, [plain.random() for _ in range(400)][::57], plain.gauss(), plain.gauss(),
            plain.randint(1, 6), modern.integers(1000), modern.random(3), modern.normal(),
            modern.permutation(5),
            legacy.randint(1000), legacy.randn(3), legacy.choice(7, 2, replace=False),
        )
    """
    native(body, top=TOP)


def test_containers_that_change_during_a_loop_and_iterators_after_an_exception():
    each(
        "items = map(lambda x: 6 // x, [0, 1, 2])\nattempt(lambda: next(items))\nreturn list(items)",
        "items = filter(lambda x: 6 // x, [0, 1, 2])\nattempt(lambda: next(items))\nreturn list(items)",
        "items = (next(items) for _ in range(2))\nreturn next(items, 5)",
        "hand = [3, 1, 2]\nhand.sort(key=hand.index)\nreturn hand",
        "hand = [3, 1, 2]\nhand.sort(key=lambda x: hand.append(x) or hand.pop())\nreturn hand",
        "hand = [Judged(r, []) for r in (5, 0, 3, 99)]\nattempt(hand.sort)\n"
        "return [one.rank for one in hand]",
        "heap = [Judged(1, [])]\nattempt(lambda: heapq.heappush(heap, Judged(99, [])))\nreturn heap[1].rank",
        "return [one.rank for one in heapq.nsmallest(2, [Judged(r, []) for r in (5, 0, 3, 9, 7)])]",
        "table = dict.fromkeys(range(8))\nseen = []\nfor key in table:\n"
        "    seen.append(key)\n    if key == 2: del table[0]; table[20] = 1\nreturn seen",
        "table = collections.OrderedDict(a=1, b=2)\nfor key in table:\n    table.move_to_end('b', False)",
        "table = {1: 2}\nkeys = reversed(table)\ntable[3] = 4\nreturn list(keys)",
        "items = enumerate(Laps())\nreturn list(items), list(items)",
        "items = iter(range(9))\npairs = zip(items, [1])\nreturn list(pairs), list(pairs), next(items)",
        "counts = collections.Counter('aab')\nitems = counts.elements()\ncounts['c'] = 1\nreturn list(items)",
        "itertools.repeat(1, 1.5)",
        "return isinstance(m, Anything)",
        "one, other = m * 1000, 1000 * m\nreturn one is other",
        "board = np.arange(4)\nboard.shape = 2, 2\nreturn board.ndim",
        "line = collections.deque([1, 2, 3])\nfor _ in line:\n    line.rotate(1)",
        "line = collections.deque([1, 2, 3])\nfor _ in line:\n    line.append(4)\n    line.pop()",
        "line = collections.deque([1, 2, 3])\nfor _ in reversed(line):\n    line.reverse()",
        "line, seen = collections.deque([1, 2, 3]), []\nfor item in reversed(line):\n"
        "    seen.append(item)\n    line[0] = 9\nreturn seen",
        "return len(sum([b'a'], b''))",
    )


def test_read_only_arrays_and_numpys_arguments():
    body = """
        board = np.arange(9).reshape(3, 3)
        line = board.diagonal()
        def put(target):
            target[0] = m
        def add(target):
            target += 1
        items = iter([1, 2, 3, m])
        np.fill_diagonal(board, 4)
        return (
            attempt(lambda: put(line)), attempt(lambda: put(line[::-1].flat)),
            attempt(lambda: add(np.diag(board))),
            attempt(line.sort), attempt(lambda: line.fill(0)), attempt(lambda: put(line.copy())), board,
            np.array([line, board[0]]), np.fromiter(items, int, count=2), list(items),
            np.delete(np.arange(6), (0, m)),
        )
    """
    native(body, top=TOP)


def test_sliding_windows_are_read_only():
    body = """
        cells = np.arange(5)
        try:
            np.lib.stride_tricks.sliding_window_view(cells, 2)[0, 0] = m + 7
        except ValueError:
            return cells
    """
    native(body, top=TOP)


def test_an_empty_array_can_have_a_long_axis():
    body = """
        try:
            return np.zeros(m - m).reshape(0, 100_000).shape
        except ValueError:
            return None
    """
    assert compare(body, top=TOP).raised == 0


def test_changing_a_sequence_by_an_array_is_numpys_arithmetic():
    native("items = [1, 2, 3]\nitems *= np.array([m])\nreturn items", top=TOP)
    body = "items = collections.deque([1, 2])\nitems += np.array([m])\nreturn len(items)"
    assert compare(body, top=TOP).raised == 0


def test_divmod_calls_a_class_that_defines_it():
    top = """
        class Odd:
            def __floordiv__(self, other):
                return 1
            __mod__ = __rfloordiv__ = __rmod__ = __floordiv__
            def __divmod__(self, other):
                return 3, other
            __rdivmod__ = __divmod__
    """
    native("return divmod(Odd(), m), divmod(m if m % 2 else m / 2, 2)", top=top)
    assert compare("return divmod(m, Odd())", top=top).raised == 0


def test_a_library_is_given_and_gives_back_what_it_does_in_python():
    body = """
        spread = statistics.pvariance(x * x + 0.5 for x in range(m + 3))
        other = statistics.pvariance({1: 0.5, 3: m}.values())
        return spread, other, np.linalg.norm(np.arange(4).reshape(2, 2).diagonal())
    """
    assert compare(body, top=TOP).handed_over == []
    each(
        "return statistics.pvariance(np.ones((2, 2)).flat)",
        "return np.std({1: 2, 3: 4}.values())",
        "return json.dumps(x for x in [1])",
        "data = bytearray(3)\nnp.frombuffer(data, np.uint8)[1] = 7\nreturn data",
        "np.frombuffer(bytes([m]), np.uint8)[0] = 1",
        "board = np.zeros(2)\nboard.setflags(write=False)\nboard[0] = 1",
        "return random.Random('words').random()",
        "return np.random.default_rng([m, 2]).random()",
        "return type('Dice', (random.Random,), {})(m).random()",
    )


def test_a_read_only_array_in_the_position():
    setup = "self.table = np.arange(4); self.table.flags.writeable = False"
    outcome = each("self.table[0] = 5", "return self.table[1:].fill(2)", "return self.table + 1", setup=setup)
    assert outcome.handed_over == []


def test_an_iterator_in_the_position_follows_its_list():
    setup = "self.items = [1, 2, 3]; self.rest = iter(self.items)"
    state = probe("self.items[0] = m\nreturn next(self.rest) + 10 * next(self.rest)", setup)
    type(state).score = lambda self, player: self.out
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        result = playout.search(state, simulations=50, seed=0)
    assert {one.move: one.mean for one in result.moves} == {m: m + 20 for m in range(6)}
