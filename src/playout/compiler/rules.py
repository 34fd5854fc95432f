"""A compiled game as the engine sees it."""

import contextlib
import copy
import ctypes
import reprlib
from collections.abc import Sequence
from typing import Any, NoReturn

from playout import _contract as contract
from playout._contract import Traits
from playout._cursor import Fault, Rules, Walker
from playout._errors import GameError, attach_route
from playout._game import Game, checks_bounds
from playout._playouts import play_out
from playout.compiler import entry, twins
from playout.compiler.layout import MoveCodec, read_layout, repack
from playout.compiler.reach import Reach
from playout.native import library, scratch, structs
from playout.native.rng import Rng


class CompiledRules(Rules):
    in_interpreter = False

    def __init__(self, state: Game, traits: Traits) -> None:
        self.traits = traits
        # The game's own `copy` has no part in a compiled search, so it cannot spoil one.
        self.root = Game.copy(state)
        self._root_moves = self._interpret_root()
        cls = type(state)
        self.codec = MoveCodec.of(cls, self._root_moves[0])
        reach = Reach(cls, entry.MEMBERS)
        self.layout, record = read_layout(state, reach.assigned)
        self._record = ctypes.create_string_buffer(record)
        settings = repr((self.layout, self.codec, checks_bounds(cls))).encode()
        sources = library.source_digest("compiler", "_cursor.py", "_contract.py")
        self.library = library.obtain(
            "game", reach.digest + settings + sources, self._build, title=traits.name, approve=self._approve
        )

    def _interpret_root(self) -> list[Any]:
        try:
            return [] if self.root.is_over() else contract.distinct_moves(Game.copy(self.root))
        except Exception as error:
            attach_route(error, [])
            raise

    def _build(self) -> bytes:
        from playout.compiler.backend.build import build_game

        return build_game(type(self.root), self.layout, self.codec)

    def _approve(self, fresh: library.Library) -> None:
        self.library = fresh
        twins.spot_check(self)

    def walker(self, seed: int) -> Walker:
        walker = Walker(self.traits.players, seed, self.layout.size)
        cursor = walker.cursor
        cursor.describe, cursor.play_out = map(self.library.address, ("describe", "play_out"))
        cursor.describe_argument = cursor.play_out_argument = structs.address_of(cursor)
        cursor.root = ctypes.addressof(self._record)
        return walker

    def move(self, code: int) -> Any:
        return self.codec.decode(code)

    def root_moves(self) -> list[tuple[int, Any]]:
        return [(self.encode(move), move) for move in self._root_moves]

    def encode(self, move: Any) -> int:
        try:
            return self.codec.encode(move)
        except OverflowError:
            form = f"tuples of {self.codec.parts} ints" if self.codec.parts else "ints"
            raise GameError(
                f"{self.traits.name}.moves() offers {reprlib.repr(move)}, but its moves are compiled "
                f"as {form} of {self.codec.bits} bits, sign included."
            ) from None

    def states(self, line: Sequence[int]) -> list[Game]:
        states = [self.root]
        for code in line:
            states.append(Game.copy(states[-1]))
            states[-1].play(self.move(code))
        return states

    def last_playout(self, walker: Walker, depth: int) -> list[Any]:
        return [*map(self.move, structs.read(walker.cursor.trail, walker.cursor.length)[depth:])]

    def after(self, code: int | None) -> "CompiledRules":
        if code is None:
            return self
        # The machine code is kept even if an attribute's type has drifted, as from 0 to True.
        later = copy.copy(self)
        later.root = self.states([code])[-1]
        later._root_moves = later._interpret_root()
        later._record = ctypes.create_string_buffer(repack(later.root, self.layout))
        return later

    def _audit_playout(self, line: list[int], rng_state: int) -> None:
        state, played = Game.copy(self.root), [*map(self.move, line)]
        try:
            for move in played:
                state.play(move)
            if not state.is_over():
                play_out(state, self.traits, Rng(rng_state), played, contract.LONGEST_GAME)
        except Exception as error:
            attach_route(error, played)
            raise

    def explain(self, walker: Walker) -> NoReturn:
        """Play the same moves in the interpreter, which gives the user a real traceback."""
        cursor = walker.cursor
        codes = structs.read(cursor.trail, cursor.length)
        moves = [self.move(code) for code in codes]
        if cursor.fault == Fault.ENDLESS:
            error = contract.endless(self.traits.name)
            error.moves = moves
            raise error
        raised = scratch.take_exception()
        with (
            contract.stopping_endless_loops()
            if isinstance(raised, TimeoutError)
            else contextlib.nullcontext()
        ):
            contract.audit_line(Game.copy(self.root), moves, self.traits)
            if 0 <= cursor.playout_length <= len(codes):
                self._audit_playout(codes[: cursor.playout_length], cursor.playout_rng)
        twins.Twins(self).follow(codes)
        raise twins.difference(self.traits, twins.describe_failure(raised), moves)
