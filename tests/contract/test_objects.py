"""Copying and comparing, on the objects that `copy.deepcopy` and `==` get wrong."""

import array
import collections
import copy
import dataclasses
import functools
import pickle
import random
import sys
import threading
import types
import weakref

import numpy as np
import pytest
from toys import Nim

import playout
from playout.contract.objects.comparing import Rigour, difference, first_difference, same
from playout.contract.objects.walking import digest
from playout.contract.pickling import Pickler
from playout.contract.values import position_digest


class Thing:
    def __init__(self, **attributes):
        vars(self).update(attributes)


class Slotted:
    __slots__ = ("items", "unset")


@dataclasses.dataclass(frozen=True)
class Step:
    piece: object
    square: int


class Bust(Exception):
    def __init__(self, seat, cards):
        super().__init__(f"{seat} is bust")
        self.cards = cards


class Record(dict):
    def __init__(self, **items):
        super().__init__(**items)
        self.__dict__ = self


KING, PAWN, EMPTY = Thing(), Thing(), object()
PIECES = {"rook": [Thing(worth=5)]}
ONLY_AT_THE_START = [Thing(count=0)]


@functools.cache
def card(rank):
    return Thing(rank=rank)


@functools.lru_cache(maxsize=50)
def suit(name):
    return Thing(name=name)


class Interned:
    known = {}

    def __new__(cls, rank):
        return cls.known.get(rank) or cls.known.setdefault(rank, super().__new__(cls))


class Holder(Nim):
    on_the_class = Thing()

    def __init__(self, held=None):
        super().__init__()
        self.held, self.start = held, ONLY_AT_THE_START

    def score(self, player, usual=Thing()):  # noqa: B008
        return self.held in (
            KING,
            PAWN,
            EMPTY,
            PIECES,
            self.on_the_class,
            usual,
            card(0),
            suit(""),
            Interned(0),
        )


def copied(held):
    return Holder(held).copy().held


@pytest.mark.parametrize(
    "find",
    [
        *(lambda: KING, lambda: EMPTY, lambda: PIECES["rook"][0], lambda: Holder.on_the_class),
        *(lambda: Holder.score.__defaults__[0], lambda: card(7), lambda: suit("clubs"), lambda: Interned(3)),
        *(lambda: sys.stdout, lambda: np.dtype("i1"), lambda: random._inst),
    ],
)
def test_what_the_rules_can_name_stays_itself(find):
    copied(Thing())  # caches and registries grow after the class has been met
    assert copied(Thing(deep=({"at": find()},))).deep[0]["at"] is find()


def test_a_global_that_only_init_names_is_the_positions_own():
    assert Holder().copy().start[0] is not ONLY_AT_THE_START[0]


def test_a_global_may_be_defined_anew(monkeypatch):
    copied(KING)
    monkeypatch.setitem(globals(), "KING", new := Thing())
    assert copied([new])[0] is new


def test_an_objects_own_methods_name_things_too():
    first, second = Thing(), Thing()

    class Judge:
        def score(self):
            return first

        def by_a_computed_name(self):
            return second

        def moves(self):
            return getattr(self, "by_a_" + self.rest)()

    twins = copied([first, second, Judge()])
    assert twins[0] is first and twins[1] is second


def test_what_refers_to_the_position_follows_the_copy():
    game = Holder([])
    game.log, view = [1, 2, 3], memoryview(buffer := bytearray(4))
    game.table, game.part, game.buffer = {1: 2}, Thing(), buffer
    game.held = [
        lambda: game.stones,
        lambda own=game: own.stones,
        functools.partial(getattr, game, "stones"),
        game.log.__len__,
        game.log.copy,
        functools.partial(next, iter(game.log)),
        functools.partial(list, game.table.values()),
        functools.partial(dict, types.MappingProxyType(game.table)),
        functools.partial(vars, weakref.proxy(game.part)),
        weakref.ref(game.part),
        np.frombuffer(view, np.uint8).tolist,
    ]
    twin = game.copy()
    twin.stones, twin.log[:], twin.table[1], twin.part.mark, twin.buffer[1] = 77, [8], 5, 6, 9
    wanted = [77, 77, 77, 1, [8], 8, [5], {1: 5}, {"mark": 6}, twin.part, [0, 9, 0, 0]]
    assert [call() for call in twin.held] == wanted
    assert [call() for call in game.held][:7] == [game.stones] * 3 + [3, [1, 2, 3], 1, [2]]


def test_a_closure_keeps_its_own_count_and_shares_a_client():
    def counter(lock):
        count = 0

        def tick():
            nonlocal count
            with lock.inner:
                count += 1
            return count

        return tick

    tick = counter(Thing(inner=threading.Lock()))
    assert [tick(), copied(tick)(), copied(tick)(), tick()] == [1, 2, 2, 2]


def test_containers_keep_their_class_and_their_settings():
    slotted = Slotted()
    slotted.items = [1]
    read_only = np.arange(4)
    read_only.flags.writeable = False
    boxes = np.empty(2, object)
    boxes[:] = [[1], [2, 3]]
    held = [
        collections.deque([[1]], 3),
        collections.defaultdict(list, a=[1]),
        collections.OrderedDict(b=[1], a=2),
        collections.Counter("aab"),
        collections.namedtuple("Pair", "one other")([1], 2),
        collections.UserList([[1]]),
        array.array("h", [1]),
        *(slotted, Record(size=[1]), read_only, read_only[1:], boxes, ValueError([1]), Bust(0, [1])),
    ]
    twins = copied(held)
    assert difference(held, twins, rigour=Rigour.IDENTITY) is None
    assert all(twin is not one and type(twin) is type(one) for one, twin in zip(held, twins, strict=True))
    assert (twins[0].maxlen, twins[1]["new"], twins[8].size is twins[8]["size"]) == (3, [], True)
    assert not hasattr(twins[7], "unset") and twins[7].items is not slotted.items
    assert not (twins[9].flags.writeable or twins[10].flags.writeable)
    assert twins[10].base is twins[9] and twins[11][0] is not boxes[0]


@pytest.mark.parametrize("member", [int, lambda number: (number, 1), lambda number: Step(1, number)])
def test_a_set_goes_on_as_its_original(member):
    for seed in range(60):
        rng, original = random.Random(seed), set()

        def play(items, rng, count):
            for _ in range(count):
                action = rng.choice([items.add, items.add, items.discard, lambda _: items and items.pop()])
                action(member(rng.randrange(90)))
            return [*items]

        play(original, rng, rng.randrange(120))
        twin = copied(original)
        assert play(twin, random.Random(seed), 60) == play(original, random.Random(seed), 60)


def test_keys_are_found_in_a_circle():
    piece = Thing()
    step = Step(piece, 3)
    piece.steps, piece.costs = {step}, {step: 1}
    step, frozen = copied([step, frozenset([step])])
    assert step.piece is not piece
    assert step in step.piece.steps and step in frozen and step.piece.costs[step] == 1


def linked_board(size):
    cells = [Thing(owner=0) for _ in range(size * size)]
    for at, cell in enumerate(cells):
        cell.near = tuple(cells[to] for to in (at - 1, at + 1, at - size, at + size) if 0 <= to < len(cells))
    return cells


def test_depth_is_no_limit():
    history = functools.reduce(lambda earlier, move: ([move], earlier), range(5000), None)
    game = Holder([linked_board(100), history])
    twin = game.copy()
    assert twin == game and digest(twin, {}) == digest(game, {})
    cells = twin.held[0]
    assert all(cell.near[-1] is cells[at + 100] for at, cell in enumerate(cells[:-100]))
    cells[-1].owner = 1
    assert first_difference(game, twin) == "self.held[0][9999].owner"
    assert digest(twin, {}) != digest(game, {})
    small, other = Holder(linked_board(8)), Holder(linked_board(8))
    other.held[-1].owner = 1
    assert position_digest(small) != position_digest(other)


class Forgetful:
    def __init__(self):
        self.left = 9

    def __reduce__(self):
        return type(self), ()


class ForgetfulToo(Forgetful):
    def __deepcopy__(self, memo):
        return type(self)()


class Connected(Forgetful):
    """Its lock cannot be copied, but its own hooks deal with that."""

    __reduce__ = object.__reduce__

    def __init__(self):
        self.left, self.lock, self.king = 9, threading.Lock(), KING

    def __getstate__(self):
        return vars(self) | {"lock": None}


class Session(Forgetful):
    opened = 0

    def __deepcopy__(self, memo):
        twin = copy.copy(Thing(left=self.left))
        twin.__class__, Session.opened = Session, Session.opened + 1
        twin.handle = Session.opened
        return twin


@pytest.mark.parametrize("kind", [Forgetful, ForgetfulToo, Connected, Session])
def test_a_hook_stands_only_if_it_loses_nothing(kind):
    engine = kind()
    assert copied(engine).left == 9
    engine.left = 4
    one, other = copied(engine), copied(engine)
    assert one.left == 4 and one is not engine
    assert kind is not Connected or one.king is KING
    assert kind is not Session or one.handle != other.handle


@pytest.mark.parametrize(("part", "name"), [(threading.Lock(), "lock"), ((n for n in "ab"), "generator")])
def test_what_cannot_be_copied_is_named_by_its_path(either, part, name):
    game = either(Holder)(Thing(dealer={"deck": [0, part]}))
    with pytest.raises(playout.GameError, match=rf"`self.held.dealer\['deck'\]\[1\]` is a {name}.*copy\(\)"):
        playout.search(game, simulations=1)


def test_positions_are_equal_by_their_contents_and_shared_objects_by_identity():
    def game(*more):
        cells = [Thing(at=at) for at in range(9)]
        return Holder([cells, {*cells[:5]}, {Thing(at=1), Thing(at=2)}, {cells[3]: 1}, Thing(), *more])

    assert game(KING) == game(KING) == game(KING).copy() != game(PAWN)
    other = game()
    other.held[1].pop()
    other.held[1].add(other.held[0][8])
    assert first_difference(game(), other) == "self.held[1]"
    assert same((KING, [1.0]), (KING, [1])) and not same((KING, 1), (PAWN, 1))


def test_a_position_reaches_another_process_as_it_is():
    grid, engine = np.zeros((2, 2)), Forgetful()
    engine.left = 4
    game = Holder([KING, PIECES["rook"][0], EMPTY, grid, grid[:, 1], engine, linked_board(40), {Step(1, 2)}])
    twin = pickle.loads(Pickler.dumps(game))
    assert twin == game and all(one is other for one, other in zip(twin.held[:3], game.held, strict=False))
    twin.held[3][0, 1] = 5
    assert twin.held[4][0] == 5
