"""Runs a game in the interpreter. Each position of the tree is kept, so no move is played twice."""

import ctypes
import itertools
import threading
import zlib
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, NoReturn

from playout import _contract as contract
from playout._contract import LONGEST_GAME, Traits
from playout._cursor import OVER, Fault, Halted, Rules, Walker
from playout._errors import attach_route
from playout._game import Game
from playout._playouts import play_out
from playout._sharing import SharedParts
from playout._values import canonical, size_apart
from playout.native import structs
from playout.native.rng import Rng

# The engine calls Python as a C extension would, so an exception simply comes out of the kernel.
_CALL_OBJECT = ctypes.cast(ctypes.pythonapi.PyObject_CallNoArgs, ctypes.c_void_p).value or 0
# A move's code is its menu's number, a hash of the move for RAVE, and its place in that menu. So a code
# also names the position that the move leads to.
_MENU_SHIFT, _LABEL_SHIFT = 32, 16
_PLACE_MASK = (1 << _LABEL_SHIFT) - 1
_FIRST_ROOT = 0
_CLOSELY_WATCHED_PLAYOUTS = 16
_BOOKKEEPING_BYTES = 200  # for each position: its entry here, and its share of the menus


class _Menu(NamedTuple):
    """The legal moves of a position. `identity` is its key, or else the code that leads to it."""

    identity: Any
    codes: Sequence[int]
    state: Game
    player: int
    moves: list[Any]


class PlainRules(Rules):
    in_interpreter = True
    label_mask = _PLACE_MASK << _LABEL_SHIFT

    def __init__(self, state: Game, traits: Traits, *, keys: bool, labels: bool) -> None:
        self.traits, self._keys, self._labels = traits, keys, labels
        self._position_bytes = _BOOKKEEPING_BYTES + size_apart(state)
        self.root = state.copy()
        self.root_code = _FIRST_ROOT
        self.shared = SharedParts(state, self.root)
        self._states: dict[int, Game] = {_FIRST_ROOT: self.root}
        self._menus: dict[int, _Menu] = {}
        self._menu_of: dict[Any, int] = {}
        self._numbers = itertools.count(1)
        self._in_progress: dict[int, threading.Lock] = {}

    def walker(self, seed: int) -> Walker:
        return _PlainWalker(self, seed)

    def move(self, code: int) -> Any:
        return self._menus[code >> _MENU_SHIFT].moves[code & _PLACE_MASK]

    def root_moves(self) -> list[tuple[int, Any]]:
        menu = self.menu(self.root_code)
        return list(zip(menu.codes, menu.moves, strict=True))

    def states(self, line: Sequence[int]) -> list[Game]:
        return [self.root, *map(self.state, line)]

    def state(self, code: int) -> Game:
        """The position that a move leads to. If another thread is playing that move, wait for it."""
        if code not in self._states:
            with self._in_progress.setdefault(code, threading.Lock()):
                if code not in self._states:
                    menu = self._menus[code >> _MENU_SHIFT]
                    state = menu.state.copy()
                    contract.play(state, menu.moves[code & _PLACE_MASK])
                    self._states[code] = state
            self._in_progress.pop(code, None)
        return self._states[code]

    def menu(self, position: int, number: int | None = None) -> _Menu:
        """A position's menu. A saved tree dictates its `number`."""
        state = self.state(position)
        identity = contract.key(state) if self._keys else position
        if identity not in self._menu_of:
            player, moves = contract.mover(state, self.traits), contract.distinct_moves(state)
            number = number or next(self._numbers)
            codes: Sequence[int] = range(number << _MENU_SHIFT, (number << _MENU_SHIFT) + len(moves))
            if self._labels:
                codes = [code | _label(move) for code, move in zip(codes, moves, strict=True)]
            self._menus[number] = _Menu(identity, codes, state, player, moves)
            self._menu_of.setdefault(identity, number)
        return self._menus[self._menu_of[identity]]

    def restore_menu(self, position: int, first_move: int) -> _Menu:
        """The menu of a saved node, under the number that its codes hold."""
        number = first_move >> _MENU_SHIFT
        self._numbers = itertools.count(max(next(self._numbers), number + 1))
        return self.menu(position, number)

    def last_playout(self, walker: Walker, depth: int) -> list[Any]:
        assert isinstance(walker, _PlainWalker)
        return walker.calls.played

    def position_bytes(self) -> int:
        return self._position_bytes

    def after(self, code: int | None) -> "PlainRules":
        code = self.root_code if code is None else code
        later = object.__new__(PlainRules)
        vars(later).update(vars(self), root=self.state(code), root_code=code)
        self.verify()
        return later

    def keep_only(self, codes: Callable[[], Collection[int]]) -> None:
        numbers = {code >> _MENU_SHIFT for code in codes()}
        self._menus = {number: self._menus[number] for number in numbers}
        self._menu_of = {menu.identity: number for number, menu in self._menus.items()}
        kept = {code: state for code, state in self._states.items() if code >> _MENU_SHIFT in numbers}
        self._states = kept | {self.root_code: self.root}

    def verify(self) -> None:
        self.shared.verify()

    def explain(self, walker: Walker) -> NoReturn:
        """Other faults are raised where they are found, so this one is a tree that has grown too deep."""
        assert walker.cursor.fault == Fault.ENDLESS
        error = contract.endless(self.traits.name)
        error.moves = [self.move(code) for code in structs.read(walker.cursor.trail, walker.cursor.length)]
        raise error


def _label(move: Any) -> int:
    number = move if type(move) is int else zlib.crc32(canonical(move).encode())
    return (number & _PLACE_MASK) << _LABEL_SHIFT


class _PlainWalker(Walker):
    def __init__(self, rules: PlainRules, seed: int) -> None:
        super().__init__(rules.traits.players, seed)
        cursor = self.cursor
        self.calls = _Calls(rules, self)
        self._bound = self.calls.describe, self.calls.play_out
        cursor.describe = cursor.play_out = _CALL_OBJECT
        cursor.describe_argument, cursor.play_out_argument = map(id, self._bound)

    def halt_when(self, test: Callable[[], bool] | None) -> None:
        self.calls.should_halt = test


class _Calls:
    """The cursor's two calls. Kept apart from the walker so that a dropped tree is freed at once."""

    def __init__(self, rules: PlainRules, walker: Walker) -> None:
        cursor = self._cursor = walker.cursor
        self._rules = rules
        self._trail, self._moves, self._scores = cursor.trail, cursor.moves, cursor.scores
        self._rng_state = cursor.rng
        self._rng = Rng(0)
        self.played: list[Any] = []
        self._watched = _CLOSELY_WATCHED_PLAYOUTS if rules.shared else 0
        self.should_halt: Callable[[], bool] | None = None

    def describe(self) -> None:
        cursor, rules = self._cursor, self._rules
        position = self._trail[cursor.length - 1] if cursor.length else rules.root_code
        try:
            state = rules.state(position)
            if state.is_over():
                cursor.player = OVER
                structs.write(self._scores, contract.final_scores(state, rules.traits))
            else:
                menu = rules.menu(position)
                cursor.key = menu.codes[0] >> _MENU_SHIFT
                cursor.player = menu.player
                cursor.count = len(menu.moves)
                structs.write(self._moves, menu.codes)
                if "prior" in rules.traits.hooks:
                    structs.write(cursor.priors, contract.priors(menu.state, menu.moves))
        except Exception as error:
            self._blame(error, [])
            raise

    def play_out(self) -> None:
        cursor, rules = self._cursor, self._rules
        played = self.played = []
        try:
            if self.should_halt and self.should_halt():
                raise Halted
            state = rules.state(self._trail[cursor.length - 1])
            if state.is_over():
                cursor.player = OVER
                structs.write(self._scores, contract.final_scores(state, rules.traits))
            else:
                cursor.player = 0
                structs.write(self._scores, self._finish(state, played))
        except Exception as error:
            self._blame(error, played)
            raise
        if self._watched:
            self._watched -= 1
            rules.verify()

    def _finish(self, state: Game, played: list[Any]) -> list[float]:
        cursor, rng = self._cursor, self._rng
        rng.state, depth = self._rng_state.state, cursor.length
        movers: list[int] | None = [] if cursor.wants_trail else None
        scores = play_out(
            state, self._rules.traits, rng, played, LONGEST_GAME - depth, self.should_halt, movers
        )
        self._rng_state.state = rng.state
        if movers:
            for ply, (move, mover) in enumerate(zip(played, movers, strict=True), depth):
                self._trail[ply], cursor.movers[ply] = _label(move), mover
            cursor.length += len(played)
        return scores

    def _blame(self, error: Exception, played: list[Any]) -> None:
        # A broken copy makes rules fail in strange ways, so it is the better explanation.
        self._rules.verify()
        codes = structs.read(self._trail, self._cursor.length)
        attach_route(error, [*map(self._rules.move, codes), *played])
