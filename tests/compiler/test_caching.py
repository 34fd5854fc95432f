"""Caches, of `functools` or the user's own, mean what they do in Python, and outlast a simulation."""

import pytest
from differential import compare, native, probe

import playout
from playout.cursors.compiled import trials

FUNCTIONS = """
import functools, random

@functools.cache
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)

@functools.cache
def row(n, fill=0):
    return [fill] * n

@functools.lru_cache(maxsize=3)
def tick(counter, key):
    counter.calls.append(key)
    return len(counter.calls)

@functools.lru_cache(typed=True)
def typed(a, b):
    return a + b

@functools.cache
def untyped(a, b):
    return a + b

@functools.cache
def registry():
    return {}

registry()["limit"] = 9

class Counter:
    def __init__(self):
        self.calls = []
    @functools.lru_cache(maxsize=None)
    def size(self):
        return len(self.calls)
    @functools.cached_property
    def first_size(self):
        return len(self.calls)

class Card:
    def __init__(self, rank):
        self.rank = rank

card = functools.cache(Card)
"""
OWN = """
import collections, functools

FIBS, PATHS, WORDS = {0: 0, 1: 1}, collections.defaultdict(dict), {}
COUNTS = collections.defaultdict(int, {0: 3})

def fib(n):
    if n not in FIBS:
        FIBS[n] = fib(n - 1) + fib(n - 2)
    return FIBS[n]

def paths(a, b):
    try:
        return PATHS[a][b]
    except KeyError:
        PATHS[a][b] = found = []
        for step in range(a + b):
            found.append((step, a))
        return found

def spelled(n, memo={}):
    if (text := memo.get(n)) is None:
        text = memo[n] = "a rather long word " * n
    return text

class Square:
    rings = {}
    def __init__(self, at):
        self.at, self._near = at, None
    def near(self):
        if self._near is None:
            self._near = [other for other in SQUARES if abs(other.at - self.at) == 1]
            self.degree = len(self._near)
        return self._near
    @functools.cached_property
    def name(self):
        return f"the square at {self.at}"
    def ring(self, size):
        if (self.at, size) not in self.rings:
            self.rings[self.at, size] = {self.at - size, self.at + size}
        return self.rings[self.at, size]

SQUARES = [Square(at) for at in range(6)]
"""
WALK = """
import functools, playout

STEPS = {}

def steps(total):
    if total not in STEPS:
        STEPS[total] = [step for step in range(1, 4) if (total + step) % 7]
    return STEPS[total]

@functools.lru_cache(maxsize=SIZE)
def worth(trail):
    return [str(sum(at * step for at, step in enumerate(trail)) % 11).zfill(12)] + [""] * WASTE

class Walk(playout.Game):
    players = 1
    def __init__(self):
        self.total, self.trail, self.points = 0, TRAIL, 0
    def moves(self):
        return steps(self.total)
    def play(self, step):
        self.total += step
        self.trail = GROWN
        self.points += int(worth(self.trail)[0])
    def is_over(self):
        return self.total > 11
    def score(self, player):
        return self.points
"""


def test_cached_functions_give_pythons_answers():
    body = """
        counter = self.counter
        before = counter.size(), counter.first_size
        ticks = [tick(counter, key * (m + 1) % 5) for key in (1, 2, 3, 1, 4, 2, 1, 3, 3, 0, 1)]
        tick.cache_clear()

        @functools.lru_cache(maxsize=m)
        def local(n):
            ticks.append(n)
            return 1 if n < 2 else local(n - 1) + local(n - 2)

        return (
            fib(80 + m), local(6), ticks, tick(counter, 1), before, counter.size(), counter.first_size,
            row(m) is row(m), row(m) is row(m, 0), row(m, fill=1), registry()["limit"],
            typed(m, 1), typed(m, 1.0), untyped(m, 1), untyped(m, 1.0), card(m) in [card(1), card(2)],
        )
    """
    native(body, "self.counter = Counter()", FUNCTIONS)


def test_a_cached_object_that_the_position_holds_too_is_left_to_python():
    outcome = compare("return card(m) is self.top", "self.top = card(2)", FUNCTIONS)
    assert len(outcome.handed_over) == 6
    assert "a cache that gives a new Card" in outcome.handed_over[0]


@pytest.mark.filterwarnings("ignore:.*in the interpreter")  # whether it warns depends on the clock
def test_a_function_that_draws_or_does_not_compile_is_asked_once_for_each_key():
    top = """
        import functools, random
        @functools.cache
        def zobrist(square):
            return random.getrandbits(30)
        @functools.cache
        def odd(n):
            class Local:
                value = n * n
            return Local.value
    """
    state = probe("return zobrist(m) + odd(m)", top=top, inputs=3)
    type(state).score = lambda self, player: self.out
    result = playout.search(state, simulations=50, seed=0, threads=1)
    names = state.function.__globals__
    assert {one.move: one.mean for one in result.moves} == {m: names["zobrist"](m) + m * m for m in range(3)}
    assert compare("return zobrist(m % 2) + odd(m % 2)", top=top).handed_over == []


def test_the_users_own_caches_give_pythons_answers():
    body = """
        square = SQUARES[m]
        return (
            fib(70 + m), paths(m, 2), paths(2, m) is paths(2, m), spelled(m), COUNTS[m], m in COUNTS,
            WORDS.setdefault(m, "x" * 9 * m), [one.at for one in square.near()], square.degree,
            square.near() is square.near(), square.name, square.ring(2), SQUARES[2].near()[0].at,
        )
    """
    native(body, top=OWN)


def walk(size=None, trail="(0, 0)", grown="self.trail[1], step", waste=0):
    source = WALK.replace("SIZE", str(size)).replace("TRAIL", trail).replace("GROWN", grown)
    exec(source.replace("WASTE", str(waste)), names := {"__name__": "walk"})
    return names["Walk"]


@pytest.mark.parametrize(
    "options",
    [{}, {"size": 5, "trail": "()", "grown": "(*self.trail, step)", "waste": 20_000}],
    ids=["flat", "outgrowing its room"],
)
def test_whole_games_with_caches_are_solved_as_in_python(options):
    def best(state):
        if state.is_over():
            return state.points
        return max(best((child := state.copy(), child.play(move))[0]) for move in state.moves())

    state, judge = playout.compiled(walk(**options))(), walk(**options | {"waste": 0})()
    for threads in (1, 2, 16) * 4:
        if state.is_over():
            break
        tree = playout.Tree(state, seed=0, threads=threads)
        result = tree.search(simulations=20_000)
        assert (result.proven, result.interpreted) == (best(judge), 0)
        state.play(result.move)
        judge.play(result.move)
    assert state.is_over()


def test_a_cache_lasts_from_one_simulation_to_the_next():
    top = """
        import functools, json
        @functools.cache
        def slow(n):
            return [json.dumps(n)]
    """
    state = probe("return slow(m % 2)", top=top, inputs=200)
    assert 2 <= playout.search(state, simulations=200, seed=0, threads=1).interpreted < 10


def test_python_filling_a_cache_does_not_compile_the_game_again(caplog):
    state = probe("return fib(m + 20), len(SQUARES[m].near()), COUNTS[m]", top=OWN)
    type(state).score = lambda self, player: self.out[2]
    names = state.function.__globals__
    playout.search(state, simulations=20, seed=0)
    names["fib"](60), names["COUNTS"][77]
    with caplog.at_level("INFO", "playout"):
        playout.search(state, simulations=20, seed=0)
    assert not [message for message in caplog.messages if "compiling" in message]
    names["COUNTS"][4] = 8
    assert playout.search(state, simulations=20, seed=0).move == 4


@pytest.mark.parametrize(
    "line",
    [
        "FIBS[9] = FIBS.get(9, 0) + 1",
        "COUNTS[m % 2] += 1",
        "paths(1, 1).append((m, m))",
        "SQUARES[m].near(); SQUARES[m]._near = []",
    ],
)
def test_other_changes_to_a_cache_are_refused(line):
    with pytest.raises(playout.PlayoutError, match=r"module|FIBS|COUNTS|PATHS|SQUARES"):
        playout.search(probe(line, top=OWN), simulations=50, seed=0, threads=1)


def test_a_global_that_is_filled_on_first_use():
    top = """
        TABLE = None
        def table():
            global TABLE
            if TABLE is None:
                TABLE = [n * n for n in range(6)]
            return TABLE
    """
    state = probe("return table()[m]", top=top)
    type(state).score = lambda self, player: self.out
    result = playout.search(state, simulations=20, seed=0)
    assert (result.proven, result.interpreted) == (25, 0)


def test_caches_survive_the_compaction_of_a_long_game(monkeypatch):
    monkeypatch.setattr("playout.cursors.compiled.machine.LARGEST_HEAP", 1 << 20)
    source = WALK.replace("self.total > 11", "self.total > 400").replace("SIZE", "2").replace("TRAIL", "()")
    source = source.replace("GROWN", "(*self.trail[-3:], step)").replace("WASTE", "1500")
    exec(source, names := {"__name__": "walk"})
    best = playout.search(playout.compiled(names["Walk"])(), simulations=3, seed=0, threads=1).best
    judge = names["Walk"]()
    for move in best.moves:
        judge.play(move)
    assert judge.is_over()
    assert judge.points == best.score


def test_a_cached_result_that_was_filled_beforehand_is_pythons():
    top = """
        import functools
        @functools.lru_cache(maxsize=2000)
        def exits(room):
            return [room]
        exits(4).append(30)
        for room in range(100, 1600):  # however long ago that was
            exits(room)
    """
    assert compare("return sum(exits(m))", top=top).handed_over == []


def test_the_latest_game_keeps_its_build_when_too_many_are_kept(monkeypatch):
    monkeypatch.setattr(trials, "_builds", {object(): [] for _ in range(trials._KEPT_CLASSES)})
    state = probe("return m")
    playout.search(state, simulations=20, seed=0)
    monkeypatch.setattr(trials, "new_build", None)  # so that a second build fails
    assert playout.search(state, simulations=20, seed=0).simulations
    assert len(trials._builds) == trials._KEPT_CLASSES
