"""Runs a game in the interpreter. Each position of the tree is kept, so no move is played twice."""

import ctypes
import itertools
import threading
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, NoReturn

from playout import _contract as contract
from playout._contract import LONGEST_GAME, Traits
from playout._cursor import OVER, Fault, Halted, Rules, Walker
from playout._errors import attach_route
from playout._game import Game
from playout._sharing import SharedParts
from playout.native import structs
from playout.native.rng import Rng

# The engine calls Python as a C extension would, so an exception simply comes out of the kernel.
_CALL_OBJECT = ctypes.cast(ctypes.pythonapi.PyObject_CallNoArgs, ctypes.c_void_p).value or 0
# A move's code is its menu's number followed by its place in that menu, so it also names a position.
_PLACE_BITS = 16
_PLACE_MASK = (1 << _PLACE_BITS) - 1
_FIRST_ROOT = 0
_CLOSELY_WATCHED_PLAYOUTS = 16


class _Menu(NamedTuple):
    """The legal moves of the position `state`, whose code is `position`."""

    position: int
    state: Game
    player: int
    moves: list[Any]


class PlainRules(Rules):
    in_interpreter = True

    def __init__(self, state: Game, traits: Traits) -> None:
        self.traits = traits
        self.root = state.copy()
        self.root_code = _FIRST_ROOT
        self.shared = SharedParts(state, self.root)
        self._states: dict[int, Game] = {_FIRST_ROOT: self.root}
        self._menus: dict[int, _Menu] = {}
        self._menu_of: dict[int, int] = {}
        self._numbers = itertools.count(1)
        self._in_progress: dict[int, threading.Lock] = {}

    def walker(self, seed: int) -> Walker:
        return _PlainWalker(self, seed)

    def move(self, code: int) -> Any:
        return self._menus[code >> _PLACE_BITS].moves[code & _PLACE_MASK]

    def root_moves(self) -> list[tuple[int, Any]]:
        first, menu = self.menu(self.root_code)
        return list(enumerate(menu.moves, first))

    def states(self, line: Sequence[int]) -> list[Game]:
        return [self.root, *map(self.state, line)]

    def state(self, code: int) -> Game:
        """The position that a move leads to. If another thread is playing that move, wait for it."""
        if code not in self._states:
            with self._in_progress.setdefault(code, threading.Lock()):
                if code not in self._states:
                    menu = self._menus[code >> _PLACE_BITS]
                    state = menu.state.copy()
                    contract.play(state, menu.moves[code & _PLACE_MASK])
                    self._states[code] = state
            self._in_progress.pop(code, None)
        return self._states[code]

    def menu(self, position: int) -> tuple[int, _Menu]:
        """The code of a position's first move, and its menu."""
        if position not in self._menu_of:
            state = self.state(position)
            player = contract.mover(state, self.traits)
            number = next(self._numbers)
            self._menus[number] = _Menu(position, state, player, contract.distinct_moves(state))
            self._menu_of.setdefault(position, number)
        number = self._menu_of[position]
        return number << _PLACE_BITS, self._menus[number]

    def last_playout(self, walker: Walker, depth: int) -> list[Any]:
        assert isinstance(walker, _PlainWalker)
        return walker.calls.played

    def after(self, code: int) -> "PlainRules":
        later = object.__new__(PlainRules)
        vars(later).update(vars(self), root=self.state(code), root_code=code)
        self.verify()
        return later

    def keep_only(self, codes: Callable[[], Collection[int]]) -> None:
        numbers = {code >> _PLACE_BITS for code in codes()}
        self._menus = {number: self._menus[number] for number in numbers}
        self._menu_of = {menu.position: number for number, menu in self._menus.items()}
        kept = {code: state for code, state in self._states.items() if code >> _PLACE_BITS in numbers}
        self._states = kept | {self.root_code: self.root}

    def verify(self) -> None:
        self.shared.verify()

    def explain(self, walker: Walker) -> NoReturn:
        """Other faults are raised where they are found, so this one is a tree that has grown too deep."""
        assert walker.cursor.fault == Fault.ENDLESS
        error = contract.endless(self.traits.name)
        error.moves = [self.move(code) for code in structs.read(walker.cursor.trail, walker.cursor.length)]
        raise error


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
                first, menu = rules.menu(position)
                cursor.player = menu.player
                cursor.count = len(menu.moves)
                structs.write(self._moves, range(first, first + len(menu.moves)))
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
            else:
                cursor.player = 0
                state = state.copy()
                self._finish(state, played)
            structs.write(self._scores, contract.final_scores(state, rules.traits))
        except Exception as error:
            self._blame(error, played)
            raise
        if self._watched:
            self._watched -= 1
            rules.verify()

    def _finish(self, state: Game, played: list[Any]) -> None:
        rng, traits, should_halt = self._rng, self._rules.traits, self.should_halt
        rng.state = self._rng_state.state
        below, seats = rng.integers, range(traits.players)
        for _ in range(LONGEST_GAME - self._cursor.length):
            if state.player not in seats:
                contract.mover(state, traits)
            moves: Any = state.moves()
            if type(moves) is not list and type(moves) is not range:
                moves = list(itertools.islice(moves, contract.MOST_MOVES)) if moves is not None else None
            if not moves:
                moves = contract.listed_moves(state)
            move = moves[below(len(moves))]
            played.append(move)
            state.play(move)
            if state.is_over():
                self._rng_state.state = rng.state
                return
            if should_halt and should_halt():
                raise Halted
        raise contract.endless(traits.name)

    def _blame(self, error: Exception, played: list[Any]) -> None:
        # A broken copy makes rules fail in strange ways, so it is the better explanation.
        self._rules.verify()
        codes = structs.read(self._trail, self._cursor.length)
        attach_route(error, [*map(self._rules.move, codes), *played])
