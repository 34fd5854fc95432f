"""A compiled game as the engine sees it."""

import copy
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NoReturn

from playout.compiler.emit.unit import Cause
from playout.compiler.game import entry, reports
from playout.compiler.game.book import Book
from playout.compiler.game.build import Build, Image
from playout.compiler.game.codes import Codec, usual_code
from playout.compiler.game.facts import facts_of
from playout.compiler.game.machine import Machine, OutOfHeap, Usage
from playout.compiler.game.trials import build_for
from playout.compiler.game.twins import Difference, Twins
from playout.contract import promises, turns
from playout.contract.cursor import Fault, Rules, Walker
from playout.contract.errors import CompileError, GameError, InterpretedWarning, attach_route
from playout.contract.features import Features, move_indices, read_features
from playout.contract.game import Game
from playout.contract.outlook import NO_HORIZON, Outlook
from playout.contract.playouts import Playout
from playout.contract.promises import Traits, Turn
from playout.contract.randomness import may_draw, own_generators, stand_in_for
from playout.contract.replaying import audit_position, moves_on_trail, require_repeatable
from playout.contract.solutions import Solution
from playout.contract.values import copy_of
from playout.native import structs
from playout.native.rng import Rng

_SPOT_CHECK_MOVES = 100
_LARGEST_SHARED_BOOK = 100_000
_REPEATED_MOVES, _REPEATS = 32, 16
_NOTABLE_SECONDS = 0.05


class CompiledRules(Rules):
    in_interpreter = False

    def __init__(
        self,
        state: Game,
        traits: Traits,
        outlook: Outlook,
        features: Features | None = None,
        *,
        is_checked: bool = True,
    ) -> None:
        """Unless new code `is_checked` against the interpreter here, the caller does that."""
        self._is_checked = is_checked
        self.traits, self.outlook, self.features, self.usage = traits, outlook, features, Usage()
        self._read_root(state)
        try:
            first = self._root_moves[0] if self._root_moves else Game.copy(self.root).sample_move(Rng(0))  # type: ignore[attr-defined]
            self._facts = facts_of(self.root, traits, outlook, features, Codec.of(first))
        except Exception as error:
            attach_route(error, [])
            raise
        self.book = Book(self._facts.codec) if traits.sampled else None
        self._find_build(state)

    def _read_root(self, state: Game) -> None:
        # The game's own `copy` has no part in a compiled search, so it cannot spoil one.
        root = self.root = Game.copy(state)
        if type(vars(root).get("rng")) is Rng:
            del vars(root)["rng"]
        try:
            turn = None if root.is_over() else promises.turn_of(root, self.traits)
            self._root_moves = [] if turn is None else turns.options(Game.copy(root), turn, self.outlook.seat)
        except Exception as error:
            attach_route(error, [])
            raise

    def _find_build(self, state: Game) -> None:
        def copy_for(build: Build | None) -> Game:
            kept = build.kept_objects(state) if build else {}
            if getattr(type(state), "stochastic", None) is not False:
                kept |= {id(holder[key]): stand_in_for(holder[key]) for holder, key in own_generators(state)}
            if not kept:
                return self.root
            root = copy_of(state, kept)
            if type(vars(root).get("rng")) is Rng:
                del vars(root)["rng"]
            return root

        self.build, self._image, is_new = build_for(state, self._facts, copy_for, self._spare_machine)
        if len(self.build.book.moves) > _LARGEST_SHARED_BOOK:
            self.build.book = Book(self._facts.codec)
        self.book = self.book or self.build.book
        if is_new and self._is_checked and self.build.is_sound:
            self._spot_check()
        # Codes that are no moves of the usual form may be in the tree from an earlier build.
        self.usage.alarm.value |= not self.build.is_sound or (self.build.is_direct and bool(self.book.moves))

    def _spare_machine(self, build: Build, image: Image) -> Machine:
        """For trials, which count for nothing."""
        return Machine(
            self, 0, build, image, Book(self._facts.codec) if self.traits.sampled else build.book, Usage()
        )

    def twins(self) -> Twins:
        machines = [self._spare_machine(self.build, self._image) for _ in range(2)]
        machines[1].book = machines[0].book
        for machine in machines:
            machine.cursor.discount, machine.cursor.horizon = 1.0, NO_HORIZON
        return Twins(*machines)

    def _spot_check(self) -> None:
        """New code plays beside the interpreter. A fault in the rules is left for the search to report."""
        build = self.build
        cls: type = type(self.root)
        if build.hands_over() and not self.traits.stochastic and may_draw(cls):
            self._require_repeatable()
        left, twins = _SPOT_CHECK_MOVES * build.is_fresh, self.twins()
        try:
            while left > 0:
                left -= twins.play(left, left, playouts=False, stride=16)
        except Difference as difference:
            build.is_sound, build.has_warned = False, True
            build.library.forget()
            warnings.warn(
                f"{difference}\nIt is searched in the interpreter instead.", InterpretedWarning, stacklevel=2
            )

    def _require_repeatable(self) -> None:
        """The compiler cannot see draws in the code that it leaves to the interpreter."""
        state, rng, played = Game.copy(self.root), Rng(0), list[Any]()
        while len(played) < _REPEATED_MOVES and not state.is_over():
            played.append(turns.random_move(before := Game.copy(state), self.traits, rng))
            try:
                state = Game.copy(before)
                state.play(played[-1])
                require_repeatable(before, played[-1], state, self.traits, _REPEATS)
            except Exception as error:
                attach_route(error, played)
                raise

    def walker(self, seed: int) -> Walker:
        assert self.book
        return Machine(self, seed, self.build, self._image, self.book, self.usage)

    # Moves

    def move(self, code: int) -> Any:
        assert self.book
        return self.book.recall(code)

    def codes_of(self, moves: Iterable[Any]) -> list[int]:
        assert self.book
        found = self.book.codes_of(moves)
        self.usage.alarm.value |= self.build.is_direct and any(code in self.book.moves for code in found)
        return found

    def root_moves(self) -> list[tuple[int, Any]]:
        return [*zip(self.codes_of(self._root_moves), self._root_moves, strict=True)]

    def encode(self, move: Any) -> int:
        own = (
            (code for code, other in self.root_moves() if other is move)
            if type(move) is not int
            else iter(())
        )
        return next(own, None) or self.codes_of([move])[0]

    def own_moves(self) -> dict[int, list[Any]]:
        """Other moves are found again by playing down the tree."""
        assert self.book
        kept = self.book.moves.items() if self.traits.redrawn or self.traits.sampled else ()
        return {code: [move] for code, move in kept if usual_code(self._facts.codec, move) is None}

    def adopt_moves(self, moves: dict[int, list[Any]]) -> None:
        assert self.book
        self.book.moves |= {code: move for code, (move,) in moves.items()}
        self.usage.alarm.value |= self.build.is_direct and bool(moves)

    def _own_move(self, state: Game, code: int) -> Any:
        """A move may be an object of the position."""
        turn = Turn.SAMPLED if self.build.is_direct else promises.turn_of(state, self.traits)
        moves = turns.options(state, turn, 0)
        found = self.codes_of(moves)
        return moves[found.index(code)] if code in found else self.move(code)

    def states(self, line: Sequence[int]) -> list[Game]:
        states = [self.root]
        for code in line:
            states.append(Game.copy(states[-1]))
            states[-1].play(self._own_move(states[-1], code))
        return states

    def _replay(
        self, machine: Machine, length: int, then: Callable[..., Any] | None = None, trail: Any = None
    ) -> Machine:
        """A machine whose interpreter has followed another's trail, and has then run a function."""
        twin = self._spare_machine(
            self.build,
            self.build.pack(machine.root) if machine.root is not self._image.state else self._image,
        )
        twin.book, cursor, original = machine.book, twin.cursor, machine.cursor
        structs.write(cursor.trail, structs.read(trail or original.trail, length))
        structs.write(cursor.movers, [0] * length if trail else structs.read(original.movers, length))
        cursor.length, cursor.played, cursor.luck_seed = (
            length,
            -1,
            original.best_luck if trail else original.luck_seed,
        )
        cursor.rng.state, cursor.keeps_luck = original.best_rng if trail else original.playout_rng, True
        try:
            twin.interpret(entry.catch_up)
            if then:
                twin.interpret(then)
        except Exception as error:
            twin.error = error
        return twin

    def last_playout(self, walker: Walker, depth: int) -> list[Any]:
        assert isinstance(walker, Machine)
        if not self.build.is_direct:
            self._replay(walker, walker.cursor.length)  # only for the moves to be entered in the book
        codes, movers = (
            structs.read(part, walker.cursor.length)[depth:]
            for part in (walker.cursor.trail, walker.cursor.movers)
        )
        return moves_on_trail(codes, movers, self.traits.players, self.move)

    def best(self, walker: Walker, than: float) -> Solution | None:
        assert isinstance(walker, Machine)
        cursor, rest = walker.cursor, list[Any]()
        if not cursor.best_score > than:
            return None

        def roll_out(state: Game, own: Any, _: Any) -> None:
            # Only the interpreter can see the moves that `rollout` makes.
            if self._facts.rollout and not state.is_over():
                (playout := Playout(self.traits, Rng(own.rng.state))).value(state, keep=False)
                if not playout.is_whole or promises.final_scores(state, self.traits)[0] != cursor.best_score:
                    raise LookupError
                rest.extend(playout.played)

        if (self._facts.rollout or not self.build.is_direct) and self._replay(
            walker, cursor.best_length, roll_out, cursor.best_trail
        ).error:
            return None
        return Solution(
            [*map(self.move, structs.read(cursor.best_trail, cursor.best_length)), *rest], cursor.best_score
        )

    def after(self, code: int | None) -> "CompiledRules":
        return self if code is None else self.at(self.states([code])[-1], self.outlook)

    def at(self, state: Game, outlook: Outlook) -> "CompiledRules":
        later = copy.copy(self)
        later.outlook = outlook
        later._read_root(state)
        if later.root.is_over():
            # A finished game is not worth a build, so the interpreter describes it.
            later.usage, later._image = Usage(), self._image._replace(state=later.root)
            later.usage.alarm.value = True
        else:
            later._find_build(state)
        return later

    # The interpreter

    def interpreted(self) -> tuple[int, float]:
        return self.usage.simulations, self.usage.seconds

    def ways_out(self, usage: Usage | None = None) -> list[str]:
        """Every line that is known to need the interpreter."""
        unit = self.build.unit
        seen = {number for number in (usage or self.usage).sites if number >= 0}
        return [
            *map(
                str, reports.findings(unit, {*reports.numbers_of(unit, Cause.UNSUPPORTED, Cause.CALL), *seen})
            )
        ]

    def warn_if_slowed(self, share: float, seconds: float, total_seconds: float) -> None:
        build = self.build
        if build.has_warned or 2 * seconds < total_seconds or (seconds < _NOTABLE_SECONDS and share < 0.1):
            return
        build.has_warned = True
        found = reports.findings(
            build.unit, [number for number, _ in self.usage.sites.most_common(10) if number >= 0]
        )
        head = f"{self.traits.name} spent most of its search in the interpreter, for {share:.0%} of the simulations:"
        warnings.warn("\n".join([head, *map(str, found)]), InterpretedWarning, stacklevel=4)

    def explain(self, walker: Walker) -> NoReturn:
        """Play the same moves in the interpreter, which gives the user a real traceback."""
        assert isinstance(walker, Machine)
        cursor, raised, walker.error = walker.cursor, walker.error, None
        if raised and (isinstance(raised, CompileError) or not isinstance(raised, Exception)):
            raise raised
        if isinstance(raised, OutOfHeap):
            codes, movers = (
                structs.read(part, walker.failed_length) for part in (cursor.trail, cursor.movers)
            )
            raised.moves = moves_on_trail(codes, movers, self.traits.players, self.move)
            raise raised
        if isinstance(raised, GameError):
            attach_route(raised, walker.interpreter.played)
            raise raised
        if cursor.fault == Fault.ENDLESS:
            codes, movers = (structs.read(part, cursor.length) for part in (cursor.trail, cursor.movers))
            self._replay(walker, min(cursor.length, 100))
            raise GameError(
                promises.endless(self.traits.name).args[0],
                moves_on_trail(codes, movers, self.traits.players, self.move),
            )
        for length in {cursor.length: None, max(cursor.playout_length, 0): None}:
            twin = self._replay(
                walker,
                min(length, cursor.length),
                self._audit(length != cursor.length or cursor.playout_length == length),
            )
            if isinstance(twin.error, GameError) or (twin.error and not raised):
                attach_route(twin.error, twin.interpreter.played)
                raise twin.error
        if raised:
            attach_route(raised, walker.interpreter.played)
            raise raised
        raise GameError(
            f"{self.traits.name} has given different answers in one position: undeclared randomness, or a key() that two positions with different moves share.",
            twin.interpreter.played,
        )

    def _audit(self, plays_on: bool) -> Callable[..., None]:
        def audit(state: Game, cursor: Any, interpreter: Any) -> None:
            if state.is_over():
                promises.final_scores(state, self.traits)
                return
            audit_position(state, self.traits)
            if self.features and state.player >= 0:
                move_indices(state, promises.listed_moves(state))
                read_features(state, self.features)
            elif plays_on:
                playout = Playout(self.traits, Rng(cursor.rng.state))
                try:
                    playout.value(state, self.outlook.tally(self.traits), keep=False)
                finally:
                    interpreter.played += playout.played

        return audit
