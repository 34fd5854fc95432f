"""One build serves every move of a game, and what a position only carries along costs nothing."""

import collections
import copy
import functools
import operator
import random

import numpy as np
import pytest

import playout
from playout.contract.objective import Objective
from playout.contract.traits import traits_of
from playout.cursors.compiled import entry, machine, trials
from playout.cursors.compiled.rules import CompiledRules

TURNS = 5
quiet = pytest.mark.filterwarnings("ignore:.*in the interpreter")


class Base(playout.Game):
    """Its score sums up all that a subclass does, so a wrong value anywhere changes the best score."""

    players = 1

    def __init__(self, *setup):
        self.turn = self.total = 0
        self.start(*setup)

    def moves(self):
        return [0, 1, 2]

    def play(self, move):
        self.total = (3 * self.total + self.step(move)) % 1009
        self.turn += 1

    def is_over(self):
        return self.turn == TURNS

    def score(self, player):
        return self.total


def best_score(game, line=()):
    """By brute force. Each position is made anew, so no copy is trusted."""
    state = game()
    for move in line:
        state.play(move)
    return state.score(0) if state.is_over() else max(best_score(game, (*line, m)) for m in state.moves())


def compiled(cls):
    return playout.compiled(type(cls.__name__, (cls,), {}))


@pytest.fixture
def builds(monkeypatch, cold):
    made, make = [], trials.new_build
    monkeypatch.setattr(trials, "new_build", lambda *given: made.append(make(*given)) or made[-1])
    return made


def play_whole_games(game, builds, line=(1, 0, 2, 2, 1)):
    """With fresh searches and with one tree. Gives the number of simulations that were interpreted."""
    state, tree, interpreted = game(), playout.Tree(game(), seed=0, optimize=False), 0
    first_builds = len(builds)
    for turn, move in enumerate(line):
        results = (
            playout.search(state, simulations=2000, seed=0, optimize=False),
            tree.search(simulations=2000),
        )
        assert [result.proven for result in results] == [best_score(game, line[:turn])] * 2
        assert len(builds) == first_builds, f"compiled again after {turn} moves"
        interpreted += sum(result.interpreted for result in results)
        state.play(move), tree.advance(move)
    return interpreted


def machine_at(state, *line):
    runner = CompiledRules(state, traits_of(state), Objective()).walker(0)
    trials.start_trail(runner, 0)
    for place, move in enumerate(line):
        runner.cursor.trail[place], runner.cursor.movers[place], runner.cursor.length = move, 0, place + 1
    assert runner.call("describe") and not runner.usage.simulations
    return runner


class Note:
    def __init__(self, move):
        self.marks, self.seen, self.pair = [], {}, [move, move]


class Growing(Base):
    def start(self):
        self.groups, self.tallies, self.note, self.path, self.chain = [], [], None, (), None
        self.stock, self.queues, self.grid = [5, 4, 3, 2, 1, 0], {}, np.arange(6).reshape(2, 3)
        self.view = {"log": [], "options": ["ab", "cd"]}
        self.kind, self.first = np.dtype("int8"), operator.itemgetter(0)

    def step(self, move):
        self.groups.append({move, self.turn})
        self.tallies.append(collections.Counter("ab" * move))
        self.note, self.path, self.chain = Note(move), (*self.path, move), ((move, 1), (self.chain, 0))
        self.note.pair.pop()
        self.queues.setdefault(move, collections.deque()).append(frozenset(self.path))
        self.grid = self.grid[::-1] + move
        self.view["log"].append((move, sorted(self.view["options"])[0]))
        if move == 2:
            self.later = [self.turn]
        sizes = len(self.groups[-1]), self.tallies[0]["a"], len(self.note.marks), len(self.queues[move])
        numbers = (
            self.stock.pop(),
            int(self.grid[0, 1]),
            self.first(self.path),
            self.chain[0][0],
        )
        return sum(sizes) + sum(numbers) + len(getattr(self, "later", ())) + len(np.zeros(2, self.kind))


class Shrinking(Base):
    """Its position is flat."""

    def start(self):
        self.stock, self.bits = [8, 1, 6, 3, 7, 2], 1

    def step(self, move):
        self.bits = self.bits << 20 | move
        return self.stock.pop() * move + self.bits % 7


@pytest.mark.parametrize("cls", [Growing, Shrinking])
def test_every_position_of_a_game_fits_its_first_build(cls, builds):
    assert play_whole_games(compiled(cls), builds) == 0


class Screen:
    def __init__(self, game):
        self.game, self.rows, self.corner = game, game.rows, game.grid[:1]


class Piece:
    def __init__(self, name):
        self.name, self.steps, self.sprite = name, 0, np.asarray(["ab", "cd"], dtype="c")


class Decorated(Base):
    def start(self, title="a game with a long title"):
        self.rows, self.grid, self.pieces = [], np.zeros(3, int), [Piece("a"), Piece("b")]
        self.title, self.screen, self.words = title, Screen(self), np.array(["some", "words"])

    def step(self, move):
        self.rows.append(move)
        self.grid[0] += move
        self.pieces.append(copy.copy(self.pieces[move % 2]))
        self.pieces[-1].steps += move
        return sum(piece.steps for piece in self.pieces) + int(self.grid[0])


def test_attributes_that_the_rules_never_read_take_no_room_and_survive(builds):
    game = compiled(Decorated)
    assert play_whole_games(game, builds) == 0
    heavy = game({"any": [[0.5] * 1000, 10**400]})
    heavy.added = "later"
    runners = machine_at(game(), 1, 2), machine_at(heavy, 1, 2)
    assert (len(builds), runners[0].cursor.root_bytes) == (1, runners[1].cursor.root_bytes)
    found = runners[1].unpack()
    assert (found.title, found.added, [*found.words]) == (heavy.title, "later", ["some", "words"])
    assert [piece.name for piece in found.pieces] == ["a", "b", "b", "a"]
    assert found.screen.game is found and found.screen.rows is found.rows == [1, 2]
    found.grid[0] += 10
    assert (found.screen.corner[0], heavy.grid[0], heavy.rows) == (13, 0, [])


@quiet
def test_objects_that_only_the_interpreter_tells_apart_share_no_node():
    class Hidden(Base):
        def start(self):
            self.pieces = [Piece("a"), Piece("bb"), Piece("ccc")]

        def step(self, move):
            self.pieces.append(self.pieces.pop(move))
            if self.turn == TURNS - 1 and move == 2:

                class Local:
                    size = len(self.pieces[0].name) * 10 + len(self.pieces[1].name)

                return Local.size
            return 0

    assert (
        playout.search(compiled(Hidden)(), simulations=2000, seed=0, optimize=False).proven
        == best_score(Hidden)
        == 32
    )


class Town:
    def __init__(self, number):
        self.toll = number % 2


class Touring(Base):
    def start(self, size):
        rng = random.Random(size)
        self.far = [[rng.randrange(99) for _ in range(size)] for _ in range(size)]
        self.heights, self.names = np.arange(size * size), {str(n): n for n in range(size)}
        self.slopes, self.at = tuple(range(10 * size)), 0

    def step(self, move):
        former, self.at = self.at, (2 * self.at + move) % 7
        numbers = self.far[former][self.at], self.heights[self.at], self.names[str(move)], self.slopes[move]
        return int(numbers[0] + numbers[1] + numbers[2] + numbers[3])


class Visiting(Touring):
    """It is not flat, and its towns are alike but for their identities."""

    def start(self, size):
        super().start(size)
        self.towns = [Town(number) for number in range(size)]
        self.town, self.places = self.towns[0], {town: at for at, town in enumerate(self.towns)}

    def step(self, move):
        former, self.town = self.places[self.town], self.towns[2 * move]
        return (super().step(0) + self.town.toll + 100 * former) * (self.turn == TURNS - 1)


@pytest.mark.parametrize("cls", [Touring, Visiting])
def test_a_table_that_play_never_changes_is_not_copied(cls, builds):
    game = compiled(cls)
    assert play_whole_games(lambda: game(40), builds) == 0
    runner = machine_at(game(40), 1)
    assert (runner.cursor.root_bytes < 200, builds[0].unit.layout.is_flat) == (True, cls is Touring)
    assert runner.unpack().far == game(40).far
    other = game(40)
    other.far[0][0] += 500
    assert machine_at(other, 1).cursor.key == runner.cursor.key  # so the table is no part of it
    for threads in (1, 2, 16):
        found = playout.search(other, simulations=2000, threads=threads, optimize=False).proven
        assert found == best_score(lambda: copy.deepcopy(other))


def test_a_compacted_position_keeps_all_that_it_had(monkeypatch, builds):
    class Littering(Growing, Decorated, Visiting):
        def start(self):
            Growing.start(self), Visiting.start(self, 9)
            self.rows = []
            self.screen = Screen(self)

        def step(self, move):
            self.rows.append(len([move] * (40_000 + move)))
            return Growing.step(self, move) + Visiting.step(self, move)

    compactions, compact = [], machine.Machine._compact
    monkeypatch.setattr(machine, "LARGEST_HEAP", 1 << 20)
    monkeypatch.setattr(machine.Machine, "_compact", lambda self: compactions.append(0) or compact(self))
    state = compiled(Littering)()
    runner = machine_at(state, 1, 0, 2, 2, 1)
    for move in (1, 0, 2, 2, 1):
        state.play(move)
    found = runner.unpack()
    assert compactions and (found.total, found.groups) == (state.total, state.groups)
    assert found.screen.rows is found.rows == state.rows


@quiet
def test_what_only_the_interpreter_makes_fits_the_first_build(builds):
    class Gathering(Base):
        def start(self):
            self.found, self.note = [], None

        def step(self, move):
            if self.turn == 1 and move == 0:

                class Local:
                    pair = {"a": (1.5, "b")}

                self.found.append(Local.pair)
                self.note, self.extra, self.unseen = Note(move), {1, 2}, [self]
            return (
                move + len(self.found) + len(getattr(self, "extra", ())) + bool(self.note and self.note.pair)
            )

    assert play_whole_games(compiled(Gathering), builds) > 0


def test_the_form_of_the_first_move_may_change(builds, tmp_path):
    class Phases(Base):
        def start(self):
            pass

        def moves(self):
            return [[(0, 1), (1, 1)], ["pass", 3], [2.5, (1, 2, 3)]][self.turn % 3]

        def step(self, move):
            return sum(move) if isinstance(move, tuple) else 7 if move == "pass" else int(move)

    game = compiled(Phases)
    assert play_whole_games(game, builds, [(1, 1), "pass", 2.5, (0, 1), 3]) == 0
    tree = playout.Tree(game(), seed=0, optimize=False)
    tree.advance((0, 1))
    tree.search(simulations=10)
    tree.save(tmp_path / "tree")
    trials._builds.clear()
    loaded = playout.Tree.load(tmp_path / "tree", tree.state)
    assert loaded.root.visits == 10
    assert loaded.search(simulations=2000).proven == best_score(game, [(0, 1)])


def test_tables_of_another_size_fit_the_first_build(builds):
    class Roads(Base):
        def start(self, size):
            self.far = [[row * column for column in range(size)] for row in range(size)]

        def step(self, move):
            return self.far[-1][move + self.turn] + len(self.far)

    game = compiled(Roads)
    for size in (30, 41):
        assert play_whole_games(functools.partial(game, size), builds) == 0
    assert len(builds) == 1


@quiet
@pytest.mark.parametrize("has_forecast", [False, True])
def test_ints_that_outgrow_the_trials_are_widened_once(has_forecast, builds):
    class Doubling(Base):
        def start(self):
            self.stake = 1

        def step(self, move):
            self.stake *= 2 + move
            if has_forecast and move > 2:
                print(move)
            return self.stake % 11

    game = compiled(Doubling)

    def rich():
        state = game()
        state.stake = 1 << 61
        return state

    results = [
        playout.search(state, simulations=2000, seed=0, optimize=False) for state in (game(), rich(), rich())
    ]
    assert [result.proven for result in results] == [best_score(game), best_score(rich), best_score(rich)]
    assert (len(builds), results[-1].interpreted) == (2, 0)
    assert (results[1].interpreted == 0) == has_forecast


def counter(step):
    count = 0

    def advance():
        nonlocal count
        count += step
        return count

    return advance, lambda: count


def doubled(function):
    @functools.wraps(function)
    def wrapper(*given):
        return 2 * function(*given)

    return wrapper


@doubled
def named_effect(game):
    return game.gold


class Effects(Base):
    def start(self):
        self.gold, self.log, self.pending = 0, [], []
        self.cards = [
            lambda: self.gain(1),
            functools.partial(self.gain, 5),
            lambda n=3, *, k=2: self.gain(n * k),
        ]
        self.note, self.spend, self.effect = self.log.append, self.gain, named_effect
        self.advance, self.peek = counter(2)

    def gain(self, amount):
        self.gold += amount
        return self.gold

    def step(self, move):
        self.note(self.cards[move]())
        owed = sum(effect() for effect in self.pending)
        self.pending.append((lambda: self.gold * move) if move else (lambda: len(self.log)))
        self.advance(), self.spend(-1)
        self.latest = self.log.pop
        return owed + self.peek() + sum(self.log) + self.effect(self) + (self.effect is named_effect)


def test_closures_and_bound_methods_follow_the_position(builds):
    game = compiled(Effects)
    assert play_whole_games(game, builds) == 0
    state, found = game(), machine_at(game(), 1, 0, 2).unpack()
    for move in (1, 0, 2):
        state.play(move)
    state.play(2), found.play(2)
    assert (found.total, found.latest(), found.log) == (state.total, state.latest(), state.log)


def test_positions_that_differ_only_in_a_closure_share_no_node():
    class Choosing(Base):
        def start(self):
            self.bonuses = [lambda: self.turn, lambda: 7 * self.turn, lambda: 3 * self.turn]
            self.bonus = self.bonuses[0]

        def step(self, move):
            if self.turn == 0:
                self.bonus = self.bonuses[move]
            return self.bonus() * (self.turn == TURNS - 1)

    game = compiled(Choosing)
    assert len({machine_at(game(), move).cursor.key for move in range(3)}) == 3
    assert playout.search(game(), simulations=2000, seed=0, optimize=False).proven == 28


ROWS, SPARE = [[1, 2], [3, 4], [5, 6]], Note(4)


def test_what_a_module_holds_may_come_into_the_position(builds):
    class Borrowing(Base):
        def start(self):
            self.row = self.note = None

        def step(self, move):
            same = (self.row is ROWS[move]) + (self.note is SPARE)
            self.row, self.note = ROWS[move], SPARE if move else None
            return self.row[0] + 10 * same

    assert play_whole_games(compiled(Borrowing), builds) == 0


class Cell:
    def __init__(self):
        self.owner, self.neighbours = 0, []


class Linked(Base):
    """Each of its chains is far longer than Python's stack is deep."""

    def start(self, side=100):
        self.cells = [Cell() for _ in range(side * side)]
        for at, cell in enumerate(self.cells):
            near = (at - 1, at + 1, at - side, at + side)
            cell.neighbours = [self.cells[other] for other in near if 0 <= other < side * side]
        self.dicts = self.pairs = None
        for number in range(3000):
            self.dicts, self.pairs = {"next": self.dicts}, (number, self.pairs)

    def step(self, move):
        self.cells[move].neighbours[-1].owner += 1
        self.dicts, (number, self.pairs) = self.dicts["next"], self.pairs
        return number + sum(cell.owner for cell in self.cells[1].neighbours)


def test_depth_is_no_limit():
    state = compiled(Linked)()
    runner = machine_at(state, 2, 0)
    found = runner.unpack()
    state.play(2), state.play(0)
    assert found == state
    assert found.cells[-1].neighbours[-1] is found.cells[-101]


class Draws(playout.Game):
    """Each turn ends with a card, and so does the game."""

    def __init__(self):
        self.deck, self.totals, self.player, self.turns = ["2C", "3H", "5S", "7D", "9C"], [0, 0], 0, 0

    def moves(self):
        return ["draw", "also draw"]

    def chances(self):
        return ((card, 1 / len(self.deck)) for card in self.deck)

    def play(self, move):
        if self.player == playout.CHANCE:
            self.deck.remove(move)
            self.totals[self.turns % 2] += int(move[0])
            self.turns += 1
        self.player = self.turns % 2 if self.player == playout.CHANCE else playout.CHANCE

    def is_over(self):
        return self.turns == 4

    def score(self, player):
        return self.totals[player] - self.totals[1 - player]


def test_a_playout_draws_the_outcomes_that_the_interpreter_does():
    state = compiled(Draws)()
    comparison = CompiledRules(state, traits_of(state), Objective()).comparison()
    for seed in range(20):
        trails = []
        for one, run in zip(comparison.machines, ("call", "interpret"), strict=True):
            trials.start_trail(one, seed)
            assert getattr(one, run)("play_out" if run == "call" else entry.play_out)
            cursor = one.cursor
            steps = [(cursor.trail[at], cursor.movers[at]) for at in range(cursor.length)]
            trails.append((steps, cursor.turn, cursor.scores[0]))
        assert trails[0] == trails[1]
        assert len(trails[0][0]) == 8
