"""A compiled game as the engine sees it."""

import contextlib
import copy
import ctypes
import reprlib
from collections.abc import Sequence
from typing import Any, NoReturn

from playout.compiler import entry, twins
from playout.compiler.facts import facts_of
from playout.compiler.layout import MoveCodec, read_layout, repack
from playout.compiler.reach import reach_of
from playout.compiler.stand_ins import LUCK
from playout.contract import promises, turns
from playout.contract.cursor import Fault, Rules, Walker
from playout.contract.errors import GameError, attach_route
from playout.contract.features import Features, move_indices, read_features
from playout.contract.game import Game, checks_bounds
from playout.contract.outlook import Outlook
from playout.contract.playouts import Playout
from playout.contract.promises import Traits, Turn
from playout.contract.randomness import drawing_from
from playout.contract.replaying import audit_line, moves_on_trail, resample
from playout.contract.solutions import Solution
from playout.native import library, scratch, structs
from playout.native.rng import Rng


class CompiledRules(Rules):
    in_interpreter = False

    def __init__(
        self, state: Game, traits: Traits, outlook: Outlook, features: Features | None = None
    ) -> None:
        self.traits, self.outlook, self.features = traits, outlook, features
        self._take_root(state)
        cls = type(state)
        try:
            self._facts = facts_of(self.root, traits, outlook, features is not None)
            self.codec = self._choose_codec()
        except Exception as error:
            attach_route(error, [])
            raise
        reach = reach_of(cls, entry.MEMBERS)
        self.layout, record = read_layout(state, reach.assigned, {LUCK: 0} if traits.stochastic else {})
        self._record = ctypes.create_string_buffer(record)
        settings = repr((self.layout, self.codec, checks_bounds(cls), sorted(self._facts))).encode()
        sources = library.source_digest("compiler", "contract")
        self.library = library.obtain(
            "game", reach.digest + settings + sources, self._build, title=traits.name, approve=self._approve
        )

    def _take_root(self, state: Game) -> None:
        # The game's own `copy` has no part in a compiled search, so it cannot spoil one.
        root = self.root = Game.copy(state)
        if type(vars(root).get("rng")) is Rng:
            del vars(root)["rng"]
        try:
            self._turn = None if root.is_over() else promises.turn_of(root, self.traits)
            self._root_moves = (
                [] if self._turn is None else turns.options(Game.copy(root), self._turn, self.outlook.seat)
            )
        except Exception as error:
            attach_route(error, [])
            raise

    def _choose_codec(self) -> MoveCodec:
        root: Any = self.root
        move = self._root_moves[0] if self._root_moves else Game.copy(root).sample_move(Rng(0))
        codec = MoveCodec.of(type(root), move, _SOURCES[self._turn])
        seats = self.traits.players * ("moves_for" in self._facts)
        return codec._replace(seats=seats, features=self.features.dtype if self.features else "")

    def _build(self) -> bytes:
        from playout.compiler.backend.build import build_game

        return build_game(type(self.root), self.layout, self.codec, self._facts)

    def _approve(self, fresh: library.Library) -> None:
        self.library = fresh
        twins.spot_check(self)

    def walker(self, seed: int) -> Walker:
        walker = Walker(self, seed, self.layout.size)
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
            raise GameError(
                f"{self.traits.name} has the move {reprlib.repr(move)}, but its moves are compiled "
                f"as {self.codec.describe()}."
            ) from None

    def states(self, line: Sequence[int]) -> list[Game]:
        states = [self.root]
        for code in line:
            states.append(Game.copy(states[-1]))
            states[-1].play(self.move(code))
        return states

    def last_playout(self, walker: Walker, depth: int) -> list[Any]:
        return self._moves_on_trail(walker, depth, walker.cursor.length)

    def _moves_on_trail(self, walker: Walker, start: int, end: int) -> list[Any]:
        codes, movers = (
            structs.read(part, end)[start:] for part in (walker.cursor.trail, walker.cursor.movers)
        )
        return moves_on_trail(codes, movers, self.traits.players, self.move)

    def best(self, walker: Walker, than: float) -> Solution | None:
        cursor = walker.cursor
        if not cursor.best_score > than:
            return None
        codes = structs.read(cursor.best_trail, cursor.best_length)
        moves = [*map(self.move, codes)]
        if "rollout" in self._facts and not (state := self.states(codes)[-1]).is_over():
            # Only the interpreter can see the moves that `rollout` makes.
            playout = Playout(self.traits, Rng(cursor.best_rng))
            playout.value(state, keep=False)
            if not playout.is_whole:
                return None
            moves += playout.played
        return Solution(moves, cursor.best_score)

    def after(self, code: int | None) -> "CompiledRules":
        return self if code is None else self.at(self.states([code])[-1], self.outlook)

    def at(self, state: Game, outlook: Outlook) -> "CompiledRules":
        # The machine code is kept even if an attribute's type has drifted, as from 0 to True.
        later = copy.copy(self)
        later.outlook = outlook
        later._take_root(state)
        later._record = ctypes.create_string_buffer(repack(later.root, self.layout))
        return later

    def _audit(self, walker: Walker) -> None:
        cursor, traits = walker.cursor, self.traits
        ends = (
            [cursor.length, cursor.playout_length]
            if 0 <= cursor.playout_length <= cursor.length
            else [cursor.length]
        )
        for end, plays_on in zip(ends, (False, True), strict=False):
            state, luck, played = Game.copy(self.root), Rng(cursor.luck_seed), list[Any]()
            playout = Playout(traits, Rng(cursor.playout_rng))
            try:
                with drawing_from(luck):
                    if traits.hidden:
                        resample(state, traits, cursor.seat, luck)
                    audit_line(state, traits, self._moves_on_trail(walker, 0, end), played)
                    if self.features and not state.is_over() and state.player >= 0:
                        move_indices(state, promises.listed_moves(state))
                        read_features(state, self.features)
                    if plays_on and not self.features and not state.is_over():
                        playout.value(state, self.outlook.tally(traits), keep=False)
            except Exception as error:
                attach_route(error, played + playout.played)
                raise

    def explain(self, walker: Walker) -> NoReturn:
        """Play the same moves in the interpreter, which gives the user a real traceback."""
        cursor = walker.cursor
        moves = self._moves_on_trail(walker, 0, cursor.length)
        if cursor.fault == Fault.ENDLESS:
            error = promises.endless(self.traits.name)
            error.moves = moves
            raise error
        raised = scratch.take_exception()
        with (
            promises.stopping_endless_loops()
            if isinstance(raised, TimeoutError)
            else contextlib.nullcontext()
        ):
            self._audit(walker)
        twins.Twins(self).follow(moves, cursor.luck_seed)
        raise twins.difference(self.traits, twins.describe_failure(raised), moves)


_SOURCES: dict[Turn | None, str] = {
    Turn.CHOICE: "moves",
    Turn.CHANCE: "chances",
    Turn.SAMPLED: "sample_move",
    Turn.SIMULTANEOUS: "moves_for",
}
