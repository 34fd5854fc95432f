"""The standard library gives the interpreter's answers, and gives them as machine code."""

import pytest
from differential import compare, native

TOP = """
import array, bisect, collections, copy, dataclasses, enum, functools
import heapq, itertools, math, operator, random, types
from collections import Counter, OrderedDict, defaultdict, deque
from itertools import *
from math import inf, nan

Point = collections.namedtuple("Point", "x y")
"""


def each(*expressions, before=""):
    """A body that keeps each value in an attribute of its own."""
    lines = [line.strip() for group in expressions for line in group.strip().splitlines()]
    return "\n".join([before, *(f"self.v{at} = {line}" for at, line in enumerate(lines))])


def caught(*expressions):
    """A body that gives the class of each one's error."""
    errors = "ValueError", "OverflowError", "ZeroDivisionError", "KeyError", "IndexError"
    handlers = "".join(f"except {error}:\n    self.v{{0}} = '{error}'\n" for error in errors)
    return "".join(
        f"try:\n    self.v{at} = {one}\n{handlers.format(at)}" for at, one in enumerate(expressions)
    )


def test_float_functions():
    names = (
        "sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh atanh"
    )
    names += " erf erfc fabs degrees radians floor ceil trunc modf isnan isinf isfinite"
    others = """
        math.log(m + 1, 3), math.pow(x, m), math.fmod(m, x), math.atan2(m, -x), math.copysign(m, -x)
        math.acosh(m + 1), math.floor(m), math.ceil(-x), math.isclose(x, 0.23), math.isclose(m, 2, abs_tol=1)
        math.prod([x, m, 3]), math.prod(range(1, m), start=2), math.fsum([x] * 10), math.fsum([])
        math.fsum([1e16, 1.0, (m - 2) * 1e-16]), math.fsum([1e100, x, -1e100, m])
    """
    native(each(*(f"math.{name}(x)" for name in names.split()), others, before="x = m / 7 + 0.09"), top=TOP)


def test_math_raises_as_python_does():
    calls = "sqrt(x)", "log(x)", "exp(x)", "sin(x)", "atanh(x)", "pow(x, -400.5)", "fmod(x, x)", "log(2, x)"
    body = caught(*(f"math.{call}" for call in calls), "math.factorial(m - 2)", "math.isqrt(m - 1)")
    native("x = (0.0, -1.0, 1.0, 1e3, inf, -inf, 1e-3)[m]\n" + body, top=TOP, inputs=7)


def test_whole_number_functions():
    body = """
        math.isqrt(m * 17), math.isqrt((m + 2**30) ** 2 - 1), math.gcd(m * 6, -8)
        math.gcd(), math.gcd(m, 4, 6)
        math.lcm(m, -4), math.lcm(m, 0, 3), math.comb(9, m), math.comb(m, 3), math.perm(m), math.perm(4, m)
        math.factorial(m * 3), math.gcd(*range(m, 20, 6))
    """
    native(each(body), top=TOP)


def test_lengths_are_rounded_as_python_rounds_them():
    body = """
        points = [(random.uniform(-9, 9), random.random() * 10.0**m) for _ in range(300)]
        self.z = [math.hypot(x, y) for x, y in points], math.hypot(m, 4)
        self.a = math.hypot(0, 0), math.hypot(m, 1, 2.5)
        self.b = [math.dist(p, q) for p, q in pairwise(points)], math.fsum(x * y for x, y in points)
    """
    native(body, top=TOP, stochastic=True)


def test_defaultdict():
    body = """
        self.counts[m] += 2
        self.groups[m % 2].append(m)
        self.nested[m][1] += 1
        made = defaultdict(set, {9: {1}})
        made[m].add(3)
        local = defaultdict(lambda: m)
        twin = copy.copy(self.counts)
        twin[7] += 1
        return made, local[4], len(local), twin, self.counts | {5: 5}, {5: 5} | twin, COSTS[m]
    """
    setup = "self.counts, self.groups = defaultdict(int, {1: 1}), defaultdict(list)"
    setup += "\nself.nested = defaultdict(Counter)"
    native(
        body,
        setup,
        TOP + "COSTS = defaultdict(lambda: 7, {1: 2})\nDEEP = [defaultdict(int), defaultdict(int)]",
        3,
    )


def test_a_modules_defaultdicts_can_be_read():
    top = TOP + "COSTS = [defaultdict(int), defaultdict(int, {1: 5})]\nLINKS = defaultdict(list, {0: [1]})"
    native("return COSTS[m % 2][m], len(LINKS[0])", top=top)


def test_counter():
    body = """
        a, b = Counter([m, 1, 2, 2, m % 3]), Counter({2: m, 3: -1, 1: 1})
        self.a = a[9], a.most_common(), a.most_common(1), a.most_common(-1), a.total(), list(a.elements())
        self.b = a + b, a - b, a | b, a & b, +b, -b, a.copy(), Counter("hello"), Counter(x=m)
        self.c = a == b, a != b, a <= b, a < a + a, a >= b, a > b, Counter({1: m}) == Counter(), b == dict(b)
        del a[8], a[1]
        a.update(b); a.update([7]); a.subtract([m]); a.subtract(b)
        self.hand += a; self.hand -= b; self.hand |= b; self.hand &= a
        return a
    """
    native(body, "self.hand = Counter([1, 2, 2])", TOP)


def test_ordered_dict_and_namespace():
    body = """
        self.seen[m] = 9
        self.seen.move_to_end(1)
        self.seen.move_to_end(m, last=False)
        twin = self.seen.copy()
        self.a = twin.popitem(), twin.popitem(last=False), twin, list(reversed(self.seen))
        self.z = self.seen == OrderedDict(sorted(self.seen.items())), self.seen == dict(self.seen)
        self.b = twin | {8: 1}
        return types.SimpleNamespace(x=m, y=[m]), OrderedDict.fromkeys([m, 2], 0)
    """
    native(body, "self.seen = OrderedDict([(1, 1), (2, 2), (3, 3)])", TOP)


def test_deque():
    body = """
        queue, order = deque([m]), []
        while queue:
            order.append(at := queue.popleft())
            if at < 30:
                queue.extend((2 * at + 1, 2 * at + 2))
        self.last.append(m); self.last.appendleft(7); self.last += [m, 8]
        self.ring.rotate(m - 2); self.ring.extendleft(range(m)); self.ring[1] = self.ring.pop()
        self.ring.insert(1, 5); self.ring.remove(5); self.ring.reverse(); del self.ring[0]
        self.z = self.ring.copy(), self.ring + self.last, list(reversed(self.ring))
        self.a = m in self.ring, self.last.maxlen
        return order, deque(order, m), self.ring == deque([1]), self.ring[-1], copy.deepcopy(self.last)
    """
    native(body, "self.last, self.ring = deque([1, 2], maxlen=3), deque(range(5))", TOP)
    assert compare(
        "for x in self.q:\n    self.q.append(self.q.popleft())", "self.q = deque([1])", TOP, 1
    ).raised


def test_combinatorics():
    body = """
        list(combinations(range(m), 2)), list(combinations([5, 6, 7, 8], m)), list(combinations("abc", 0))
        list(combinations_with_replacement(range(m), 2)), list(combinations_with_replacement("ab", m))
        list(permutations(range(m), 2)), list(permutations((m, 1, 2))), list(permutations([1, 2, 3, 4], m))
        list(product(range(m), "ab")), list(product((0, 1), repeat=3)), list(product([m, 1], repeat=m))
        list(product(*[range(2)] * m)), list(product()), list(product([m], "xy", (0.5, None)))
    """
    native(each(body), top=TOP)


def test_iteration():
    body = """
        list(chain(xs, "ab")), list(chain(xs, (1,), range(m)))
        list(chain.from_iterable([xs, xs])), list(chain(*[xs] * m))
        list(islice(count(m), 3)), list(islice(count(0.5, m), 1, 8, 3)), list(islice(cycle(xs), m, 9))
        list(islice(it := iter(xs), m, 3)), list(islice(it, 0)), list(it), list(islice(xs, m, None))
        list(repeat(1, m)), list(zip(xs, repeat("a")))
        list(accumulate(xs)), list(accumulate(xs, max, initial=2))
        list(pairwise(xs)), list(takewhile(bool, xs))
        list(dropwhile(lambda x: x > m, xs)), list(filterfalse(None, xs))
        list(starmap(pow, zip(xs, xs))), list(compress("abcd", xs))
        list(zip_longest(xs, range(m), fillvalue=-1))
        list(zip_longest(*[range(x) for x in xs])), [(k, list(g)) for k, g in groupby(xs)]
        [k for k, _ in groupby(xs, lambda x: x % 2)], [list(g) for _, g in list(groupby(xs))]
    """
    native(each(body, before="xs = [3, m, 1, 1, 0, 2]"), top=TOP)


def test_functools_and_operator():
    body = """
        functools.reduce(operator.xor, xs), functools.reduce(lambda a, b: a + [b], xs, [])
        operator.concat(xs, xs)
        list(map(functools.partial(pow, m), xs)), functools.partial(sorted, reverse=True)(xs, reverse=m > 2)
        sorted(xs, key=functools.cmp_to_key(lambda a, b: b % 3 - a % 3)), operator.countOf(xs, 1)
        operator.indexOf(xs, 1)
        sorted(ps, key=operator.itemgetter(1)), operator.itemgetter(m, 0)(xs)
        operator.itemgetter(m)(xs), SECOND(xs)
        max(ps, key=operator.attrgetter("y", "x")), operator.attrgetter("p.x")(self), list(map(X, ps))
        operator.methodcaller("count", m)(xs), ONES(xs)
    """
    top = (
        TOP
        + "from operator import itemgetter, attrgetter, methodcaller\n"
        + "SECOND, X, ONES = itemgetter(1), attrgetter('x'), methodcaller('count', 1)"
    )
    before = "xs = [3, m, 1, 1, 0, 2]; ps = [Point(x, -x / 2) for x in xs]"
    native(each(body, before=before), "self.p = Point(1, 2)", top)


def test_heapq_and_bisect():
    body = """
        heap = [(x * 7 + m) % 5 + (0.0 if x % 2 else 0) for x in range(12)]
        heapq.heapify(heap)
        self.a = heap[:], heapq.heappop(heap), heapq.heappushpop(heap, m), heapq.heapreplace(heap, 3), heap
        heapq.heappush(self.events, (m, "new"))
        self.b = heapq.nsmallest(m, heap), heapq.nlargest(2, heap, key=lambda x: x % 3)
        xs = [0, 1, 1, 3, 4]
        bisect.insort(xs, m); bisect.insort_left(xs, 1.0)
        self.z = xs, bisect.bisect(xs, m)
        return bisect.bisect_left(xs, m, 1, 4), bisect.bisect(xs, m, key=lambda x: 2 * x)
    """
    native(body, "self.events = [(1, 'a'), (3, 'b')]", TOP)


@pytest.mark.parametrize(
    "draws",
    [
        """
        random.random(), random.randint(1, 6), random.randrange(m + 1), random.randrange(2, 20, 3)
        random.choice(xs), random.choice("abc"), random.shuffle(xs), xs, random.getrandbits(9)
        random.sample(xs, m), random.sample(range(500), 8), random.sample("ab", counts=[3, 4], k=m)
        random.choices(xs, k=m), random.choices("abc", [1, m, 0.5], k=3)
        random.choices("ab", cum_weights=(1, 4))
        """,
        """
        random.uniform(1, m), random.triangular(0, 9, m)
        [random.gauss(m, 2) for _ in range(3)], random.gauss()
        random.normalvariate(0, 1), random.lognormvariate(0, 1)
        random.expovariate(2), random.betavariate(2, m + 0.5)
        random.gammavariate(m + 0.5, 1), random.paretovariate(2)
        random.weibullvariate(1, 2), random.vonmisesvariate(0, m)
        """,
    ],
    ids=["discrete", "continuous"],
)
def test_random(draws):
    native(each(draws, before="xs = [3, m, 1, 1, 0, 2]"), top=TOP, stochastic=True)


def test_an_int_is_compared_exactly_with_a_float():
    body = """
        [(n < x, n == x, x <= n, x > n) for x in (2.0**53, 2.0**63, -(2.0**63), 1e18, 0.5, inf, nan)]
        min(n, 1.5), n != float(n)
    """
    native(
        each(body, before="n = (2**53 + 1, 2**63 - 1, -(2**63), 10**18, 1 - 2**63, 10**18 - 1)[m]"), top=TOP
    )


def test_bytearray():
    body = """
        self.board[m] += 60 * m
        self.board.append(m); self.board.insert(0, 9); self.board.extend([1, 2]); del self.board[1]
        self.board[1:3] = [m] * m
        self.a = self.board.pop(), self.board[::2], self.board.copy(), self.board * 2, self.board + self.board
        self.z = m in self.board, self.board.count(0), self.board.find(m, 2)
        self.b = self.board.index(9), sum(self.board)
        self.z = bytearray(m), bytearray(b"ab"), bytearray(range(m)) == bytearray([0])
        return copy.deepcopy(self.board), T[m]
    """
    native(body, "self.board = bytearray(6)", TOP + "T = bytearray(b'abcdef')")
    assert compare("return bytes(self.b), self.b == b'a', self.b.hex()", "self.b = bytearray(b'a')") == (
        [],
        6,
        0,
    )


def test_array():
    body = """
        self.small[0] = 40 * m
        self.single[1] = m / 3
        self.single.append(m)
        made = array.array("d", [m]) * 3
        made += array.array("d", range(m))
        self.a = made, made.tolist(), self.small[:], copy.copy(self.single), copy.deepcopy(self.small), T[m]
        self.z = self.small.typecode, self.small == array.array("q", [40, 2])
        return self.single[1] == m / 3, max(self.small)
    """
    setup = "self.small, self.single = array.array('b', [1, 2]), array.array('f', [0.1, 0.2])"
    native(body, setup, TOP + "T = array.array('i', range(1000, 1006))")


def test_complex_numbers():
    body = """
        z + 1j, 2 + z, z - m, m - z, z * 1j, z * -m, 0.5 * z, -z
        z.conjugate(), abs(z), bool(z), z.real, z.imag, (1, 1j)[m % 2].imag, list(self.seen | {z})
        z == m - 2, z != self.z, hash(z), hash(z * 0.1), complex(m), {1j: "up", 1: "right"}.get(z + 2)
        math.copysign(1, (0 - z * 0).imag), math.copysign(1, (-z + 1).imag)
    """
    setup = "self.z, self.seen = 1j, {complex(x, -x % 3) for x in range(9)}"
    native(each(body, before="z = complex(m - 2, m % 3)"), setup, TOP)


def test_dataclasses_as_tuples_and_dicts():
    top = """
@dataclasses.dataclass
class Hand:
    size: int
    inner: object = None
"""
    before = "hand = Hand(m, Hand(1, [Point(m, 2), {'a': (m,)}]) if m % 2 else None)"
    native(each("dataclasses.astuple(hand)\ndataclasses.asdict(hand)", before=before), top=TOP + top)


def test_suppress():
    body = """
        items = [1, 2]
        with contextlib.suppress(ValueError, KeyError), contextlib.nullcontext(m) as number:
            items.remove(number)
            items.append(6 // (m - 2))
        return items
    """
    assert compare(body, top="import contextlib") == ([], 0, 1)


@pytest.mark.parametrize("name", ["Queue", "LifoQueue", "PriorityQueue", "SimpleQueue"])
def test_queues(name):
    body = f"""
        waiting, taken = queue.{name}(), []
        for number in range(m):
            waiting.put((number * 5 % 7, "a"))
        while not waiting.empty():
            taken.append((waiting.qsize(), waiting.get()))
        return taken
    """
    native(body, top="import queue")


def test_averages():
    body = "mean(range(m + 1)), fmean([0.1, m]), median(x * x for x in range(m + 1))"
    native(each(body), top="from statistics import fmean, mean, median")


HOOKS = """
class Leaf:
    def __init__(self, n):
        self.n = n
    def __deepcopy__(self, memo):
        return Leaf(self.n)

class Branch:
    def __init__(self, leaf):
        self.leaf = leaf
    def __deepcopy__(self, memo):
        memo[id(self)] = twin = Branch(copy.deepcopy(self.leaf, memo))
        return twin

class Sharing(Branch):
    def __deepcopy__(self, memo):
        memo[id(self.leaf)] = self.leaf
        return Sharing(copy.deepcopy(self.leaf, memo))
"""


def test_a_deepcopy_hook_can_note_its_copy_after_another_hook_has_run():
    body = """
        leaf = Leaf(m)
        branch, twin = copy.deepcopy((Branch(leaf), leaf))
        return branch.leaf is twin, twin is leaf, twin.n
    """
    native(body, top=TOP + HOOKS)


def test_a_deepcopy_hook_can_share_an_object_through_the_memo():
    compare("one = Sharing(Leaf(m))\nreturn copy.deepcopy(one).leaf is one.leaf", top=TOP + HOOKS)


def test_a_deepcopy_hook_may_note_an_object_of_another_class():
    top = """
class Ring:
    def __deepcopy__(self, memo):
        memo[id(self)] = Leaf(7)
        twin = Ring()
        twin.size, twin.next = 1, copy.deepcopy(self.next, memo)
        return twin
"""
    body = "ring = Ring()\nring.size, ring.next = m, ring\nreturn type(copy.deepcopy(ring).next) is Ring"
    assert compare(body, top=TOP + HOOKS + top).raised == 0


def test_a_view_of_a_dict_is_ordered_only_against_sets():
    native("keys = {m: 1}.keys()\nreturn keys <= {0, 1}, keys >= {0: 2}.keys(), {2} <= keys")
    native("keys = {m: 1}.keys()\nreturn keys < {0, 1}, keys < {m}, keys > set(), {1, 2} > keys")
    assert compare("return {m: 1} < {0: 1, 1: 2}").raised == 6
    assert compare("return {m: 1}.keys() <= [0, 1] if m % 2 else {m: 1}.keys() >= [0]").raised == 6


def test_singledispatch_and_the_attributes_of_several_classes():
    top = """
class Base:
    pass

class Derived(Base):
    pass

@functools.singledispatch
def describe(value, more):
    return more

describe.register(int, lambda value, more: value + more)
describe.register(Base, lambda value, more: 10 * ("extra" in vars(value)))
"""
    body = """
        things = [Base(), Derived()]
        vars(things[m % 2])["extra"] = m
        return [describe(one, more=m) for one in (m, True, "text", *things)]
    """
    native(body, top=TOP + top)
