"""Python's statements, generators and calls give the interpreter's answers as machine code."""

import pytest
from differential import compare, native

ERRORS = """
class Illegal(ValueError):
    def __init__(self, move):
        super().__init__(move)
        self.move = move

def check(m):
    if m == 1:
        raise Illegal(m)
    if m == 2:
        raise KeyError(m)
    return 6 // (m - 3)

def harmless(m):
    return m & 1

class Undo:
    def __init__(self, log, swallows=False):
        self.log, self.swallows = log, swallows
    def __enter__(self):
        self.log.append(1)
        return self
    def __exit__(self, kind, error, traceback):
        self.log.append(2 if kind is None else 3 + (kind is KeyError))
        return self.swallows
"""
CALLS = """
def f(a, b=2, /, c=3, *rest, d=4, **more):
    return a, b, c, rest, d, len(more), more.get("e")

def g(x, y, z=0):
    return x * 100 + y * 10 + z

def passing(*arguments, **keywords):
    return g(*arguments, **keywords)

def logged(function):
    def wrapper(*arguments, **keywords):
        return function(*arguments, **keywords) + 1
    return wrapper

@logged
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)
"""
GENERATORS = """
def count(n):
    for i in range(n):
        if i == 4:
            return
        yield i

def both(n):
    yield from count(n)
    yield None
    yield from [n, n + 1]

def tree(n):
    if n:
        yield from tree(n - 1)
        yield n
        yield from tree(n // 2)

def careful(log, n):
    for i in range(n):
        try:
            yield 6 // (i - 2)
        except ZeroDivisionError:
            yield -1
    log.append(n)

def summing(n):
    yield n
    return n + 1

def delegating(n):
    yield (yield from summing(n))
"""
OPTIONS = """
class Base:
    def __init__(self, x, y=1):
        self.x, self.items = x + y, [x]
    def twin(self):
        twin = Base.__new__(Base)
        twin.__dict__.update(self.__dict__)
        return twin, self
    def other_twin(self):
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__.copy()
        twin.x += 1
        return twin, self

class Options(Base):
    def __init__(self, *arguments, **keywords):
        self.z, self.kept = keywords.pop("z", 0), keywords
        super().__init__(*arguments, **keywords)
"""
SUBCLASSES = """
from typing import NamedTuple

class Chosen:
    def __new__(cls, m):
        return object.__new__(Odd if m & 1 else Chosen)
    def __init__(self, m):
        self.m = m

class Odd(Chosen):
    def __init__(self, m):
        self.m = -m

class Pair(NamedTuple):
    x: int
    y: int
    def __add__(self, other):
        return Pair(self.x + other[0], self.y + other[1])

class Pile(list):
    def top(self):
        return self[-1]

class Echo(dict):
    def __missing__(self, key):
        return key
"""
CASES = {
    "generators": (
        """
        g, log = both(m), []
        first = next(g)
        lazy = (v * m for v in count(m) if v != 1)
        pairs = [*zip(count(m), enumerate(tree(2), 1))]
        mapped = [*map(lambda a, b: a + b, range(m), filter(None, count(9)))]
        return first, [*g], next(g, 7), sum(lazy), [*lazy], [*tree(m)], [*careful(log, m)], log, pairs, mapped
        """,
        "pass",
        GENERATORS,
    ),
    "a generator's result": ("return [*delegating(m)]", "pass", GENERATORS),
    "closures": (
        """
        total = 0
        def add(k=m, *, times=2):
            nonlocal total
            total += k * times
            return total
        def depth(n):
            return 0 if n == 0 else 1 + depth(n - 1)
        late, early = [lambda: i for i in range(3)], [lambda i=i: i for i in range(3)]
        add(), add(1, times=m)
        x = 1
        seen = (
            [x for x in range(m)], [[x * y for y in range(x)] for x in range(m)],
            [(z := v) for v in range(m + 1)],
        )
        return total, depth(m), [f() for f in late], [f() for f in early], x, seen, z, [m for _ in range(2)]
        """,
    ),
    "exceptions": (
        """
        log = []
        for k in range(m + 1):
            try:
                try:
                    log.append(check(k))
                    [0][k - 4]
                except Illegal as error:
                    log.append((error.move, error.args))
                    continue
                except (KeyError, IndexError):
                    if k == 2:
                        raise
                else:
                    break
                finally:
                    log.append(-k)
            except LookupError:
                log.append("lookup")
            except ArithmeticError:
                log.append("zero")
        else:
            log.append("end")
        try:
            assert m < 3, "large"
            return log
        except AssertionError:
            return log, m
        finally:
            log.append(None)
        """,
        "pass",
        ERRORS,
    ),
    "with": (
        """
        log = []
        for k in range(2):
            with Undo(log) as undo, Undo(undo.log):
                if k == m:
                    break
        return log
        """,
        "pass",
        ERRORS,
    ),
    "exceptions inside with": (
        """
        log = []
        with Undo(log, True):
            log.append(6 // harmless(m))
        with Undo(log, True):
            log.append(check(m))
        try:
            with Undo(log):
                check(m)
        except Exception:
            log.append(0)
        return log
        """,
        "pass",
        ERRORS,
    ),
    "arguments": (
        """
        items = list(range(m + 1))
        stars = f(m), f(*items), f(1, 2, 3, m, d=m, e=1), f(m, *items, d=0), g(*(m, 1), z=2), g(y=m, x=1)
        return (
            stars, passing(m, 2, z=1), passing(*[m, m]), fib(m), max(*items, 2), g(*(v for v in (m, 1))),
            f(1 if m else 2, *items),
        )
        """,
        "pass",
        CALLS,
    ),
    "unpacking": (
        """
        a, *b = range(m + 1)
        *c, (d, e), f = [(1, 2)] * (m + 1) + [(m, m)]
        (g, h), [i] = divmod(m, 2), {m}
        a, d = d, a
        try:
            j, k = b
        except ValueError:
            j = k = None
        try:
            rest = iter(range(m))
            k, _ = rest
        except ValueError:
            pass
        b += rest
        return (
            a, b, c, d, e, f, g, h, i, j, k, [*b, m, *(1, 2)], (*c, c.pop()),
            [x + y for x, (y, _) in enumerate(c)],
        )
        """,
    ),
    "keywords as a dict": (
        """
        return (
            Options(m, z=2), Options(m).kept, isinstance(Options(m).kept, dict), Base(m).twin(),
            Base(m).other_twin(),
        )
        """,
        "pass",
        OPTIONS,
    ),
    "__new__ and operators of subclasses": (
        """
        pair, pile = Pair(m, 1), Pile([1, m])
        pair += (1, 1)
        return Chosen(m).m, pair, (1,) + pair, pile.top(), pile, pile + [1], Echo()[m]
        """,
        "pass",
        SUBCLASSES,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_runs_natively(name):
    native(*CASES[name])


def test_what_is_handed_over_is_not_answered_wrongly():
    top = """
        def cleaning(log):
            try:
                yield 1
                yield 2
            finally:
                log.append(1)

        def stopping():
            yield next(iter(()))

        class Mortal:
            def __init__(self, log):
                self.log = log
            def __del__(self):
                self.log.append(1)
    """
    body = """
        log = []
        try:
            match m:
                case 0:
                    for _ in cleaning(log):
                        break
                case 1:
                    log += stopping()
                case 2:
                    Mortal(log)
                case 3:
                    log += list(None)
                case 4:
                    log += [1].pop(None), range(1, None)
                case 5:
                    log += sorted([{1, 2}, {3}, {1}, set(), {2}])
        except Exception as error:
            return type(error)
        return log
    """
    assert compare(body, top=top).raised == 0
