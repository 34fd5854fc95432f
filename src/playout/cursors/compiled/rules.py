"""A compiled game as the engine sees it."""

import contextlib
import copy
import functools
import warnings
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NoReturn

from playout.compiler.emit.unit import Cause
from playout.compiler.layout.packing import Misfit
from playout.contract import turns, validation
from playout.contract.cursor import Rules, Walker
from playout.contract.dice import require_repeatable
from playout.contract.errors import InterpretedWarning, attach_route
from playout.contract.features import Features
from playout.contract.game import Game, wrapped_by
from playout.contract.history import history_of
from playout.contract.lines import Replay
from playout.contract.objective import NO_HORIZON, Objective
from playout.contract.objects.pairing import carried
from playout.contract.objects.reach import reach_in
from playout.contract.playouts import Playout
from playout.contract.positions import faithful_copy
from playout.contract.random_games import RandomGame
from playout.contract.randomness import (
    drawing_from,
    drop_supplied_rng,
    named_generators,
    shared_generator_for,
)
from playout.contract.sharing import Guard, held_by_name
from playout.contract.solutions import Found, Sighting, Solution
from playout.contract.validation import Traits, Turn
from playout.contract.watchdog import stopping_endless_loops
from playout.cursors.compiled import past, playing, replays, reports
from playout.cursors.compiled.book import Book
from playout.cursors.compiled.build import Build, Image
from playout.cursors.compiled.codes import Codec, code_of, usual_code
from playout.cursors.compiled.comparison import Comparison, Difference
from playout.cursors.compiled.facts import facts_of
from playout.cursors.compiled.forecast import forecast
from playout.cursors.compiled.generators import BorrowedGenerators
from playout.cursors.compiled.machine import Machine, Usage
from playout.cursors.compiled.shelf import Entry
from playout.cursors.compiled.trials import build_for, widened
from playout.native import structs
from playout.native.rng import Rng

_SPOT_CHECK_MOVES = 100
_LARGEST_SHARED_BOOK = 100_000
_REPEATED_MOVES, _REPEATS = 32, 16
_NOTABLE_SECONDS, _NOTABLE_SHARE = 0.05, 0.1
_WIDENING_SHARE = 0.02  # of the simulations


class _Code(int):
    """Stands for a move of a solution. Away from its position, an object's looks do not give its code."""


class CompiledRules(Rules):
    in_interpreter = False
    past: "past.Past | None" = None

    def __init__(
        self,
        state: Game,
        traits: Traits,
        objective: Objective,
        features: Features | None = None,
        *,
        is_checked: bool = True,
        for_model: bool = False,
        codec: Codec | None = None,
        any_codec: bool = False,
    ) -> None:
        """If `is_checked`, new code is compared with the interpreter here. Otherwise the caller does it.

        The root's first move sets the codec, unless one is given or `any_codec` that has a build will do.
        """
        self._is_checked = is_checked
        self.traits, self.objective, self.features, self.usage = traits, objective, features, Usage()
        self._read_root(state)
        try:
            first = self._root_moves[0] if self._root_moves else faithful_copy(self.root).sample_move(Rng(0))
            codec = codec or Codec.of(first, is_sampled=traits.sampled)
            self._facts = facts_of(self.root, traits, objective, features, codec, for_model)
        except Exception as error:
            attach_route(error, [])
            raise
        self.book: Book | None = None
        self._find_build(any_codec=any_codec and not for_model)

    @property
    def codec(self) -> Codec:
        return self._facts.codec

    def _read_root(self, state: Game) -> None:
        self.root = faithful_copy(state)
        drop_supplied_rng(self.root)
        self._root_moves = self._list_root_moves()

    @functools.cached_property
    def _root_moves(self) -> list[Any]:
        self._root_moves = self._list_root_moves()
        self._order_root_moves()
        return self._root_moves

    def _list_root_moves(self) -> list[Any]:
        root = self.root
        try:
            if root.is_over():
                return []
            turn, listed = validation.turn_of(root, self.traits), faithful_copy(root)
            return carried(turns.options(listed, turn, self.objective.seat), listed, root)
        except Exception as error:
            attach_route(error, [])
            raise

    def _find_build(self, *, any_codec: bool = False) -> None:
        former, root = vars(self).get("build"), self.root
        if self.traits.rebuilds:
            root = history_of(root).origin.state  # type: ignore[union-attr]
        with getattr(root, "_playout_surroundings", contextlib.nullcontext)():
            (self._facts, self.build, _), self._image, is_new = build_for(
                root, self._facts, self._spare_machine, any_codec=any_codec, moves=self._root_moves[:1]
            )
        if self.build is not former:
            self.usage = Usage()
        if len(self.build.book.moves) > _LARGEST_SHARED_BOOK:
            self.build.book = Book(self.codec, type(root))
        self.book = self.book or (Book(self.codec, type(root)) if self.traits.sampled else self.build.book)
        self._order_root_moves()
        if self.traits.rebuilds and not self.root.is_over():
            self.past = past.rebuilt(self)
        if self._is_checked and not self.build.is_tried:
            self._try_in_the_interpreter()
        if is_new and self._is_checked and self.build.is_sound:
            self._spot_check()
        # An earlier build may have left codes in the tree that a direct one would decode to the wrong moves.
        self.usage.alarm.value |= not self.build.is_sound or (self.build.is_direct and bool(self.book.moves))

    def _order_root_moves(self) -> None:
        if self._root_moves and self._has_shuffles():
            listed = faithful_copy(self.root, None if self.traits.foresees_draws else shared_generator_for)
            self._root_moves = carried(
                self._options(listed, validation.turn_of(listed, self.traits)), listed, self.root
            )

    # Many roots

    def can_serve_many(self) -> bool:
        """Whether one machine can take turns at other roots that fit the build, with no Python between."""
        build, facts = self.build, self._facts
        keeps_more = facts.script or facts.solutions or facts.rebuilds
        # Each turn begins with empty caches, and with an evaluator a turn is one simulation.
        loses_caches = facts.features and build.unit.caches.any.kind.members
        is_apart = hasattr(self.root, "_playout_surroundings") or wrapped_by(self.root)
        return not (
            keeps_more or loses_caches or is_apart or build.may_need_interpreter or self.usage.alarm.value
        )

    def image_of(self, state: Game) -> Image | None:
        """A packed copy of another position of the game, or None if it does not fit the build."""
        drop_supplied_rng(root := faithful_copy(state))
        try:
            return self.build.pack(root)
        except Misfit:
            return None

    def at_image(self, image: Image, objective: Objective) -> "CompiledRules":
        """The rules for a position from `image_of`. Its moves are listed once they are needed."""
        other = object.__new__(CompiledRules)
        other.__dict__ = vars(self) | {"root": image.state, "_image": image, "objective": objective}
        del other._root_moves
        other.trusts_nodes = self.build.is_direct and not self.traits.redrawn
        return other

    def _spare_machine(self, build: Build, image: Image) -> Machine:
        """A machine for trials, whose use of the interpreter is not counted."""
        return Machine(
            self,
            0,
            build,
            image,
            Book(self._facts.codec, type(self.root)) if self.traits.sampled else build.book,
            Usage(),
        )

    def comparison(self) -> Comparison:
        machines = [self._spare_machine(self.build, self._image) for _ in range(2)]
        machines[1].book = machines[0].book
        for machine in machines:
            machine.cursor.discount, machine.cursor.horizon = 1.0, NO_HORIZON
        return Comparison(*machines)

    def _spot_check(self) -> None:
        """New code plays beside the interpreter. A fault in the rules is left for the search to report."""
        build = self.build
        left, comparison = 0 if build.library.is_approved else _SPOT_CHECK_MOVES, self.comparison()
        try:
            while left > 0:
                left -= comparison.play(left, left, playouts=False, stride=16)
        except Difference as difference:
            build.is_sound, build.has_warned = False, True
            warnings.warn(
                f"{difference}\nIt is searched in the interpreter instead.", InterpretedWarning, stacklevel=2
            )
        else:
            build.library.approve()

    def _try_in_the_interpreter(self) -> None:
        """The compiler sees no draws in the code that it leaves out, cannot tell what a cache decides, and
        takes a global list that the position holds for the position's own.
        """
        traits, is_fixed = self.traits, self.build.may_need_interpreter and not self.traits.stochastic
        may_draw = is_fixed and bool(reach_in(self.root).makes_luck or named_generators(self.root))

        def play(before: Game, move: Any) -> None:
            if may_draw and len(game.played) <= _REPEATED_MOVES:
                require_repeatable(before, move, traits, _REPEATS)
            validation.play(before, move)

        if may_draw or self.build.unit.caches.any.kind.members or held_by_name(self.root):
            game = RandomGame(faithful_copy(self.root), Rng(0), _SPOT_CHECK_MOVES, play=play)
            with Guard(self.root, traits), game, drawing_from(Rng(0)), stopping_endless_loops():
                game.finish()
        self.build.is_tried = True

    def searched(self) -> contextlib.AbstractContextManager[object]:
        may_interpret = self.build.may_need_interpreter or self.usage.alarm.value
        return Guard(self.root, self.traits) if may_interpret else contextlib.nullcontext()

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
        if type(move) is _Code:
            return int(move)
        if self.build.is_direct and (code := usual_code(self._facts.codec, move)) is not None:
            return code
        own = [code for code, other in self.root_moves() if other is move]
        return (own or self.codes_of([move]))[0]

    def own_moves(self) -> dict[int, list[Any]]:
        """Only sampled and redrawn moves are saved. Others are found again by playing down the tree."""
        assert self.book
        kept = self.book.moves.items() if self.traits.redrawn or self.traits.sampled else ()
        return {code: [move] for code, move in kept if usual_code(self._facts.codec, move) is None}

    def adopt_moves(self, moves: dict[int, list[Any]]) -> None:
        assert self.book
        self.book.moves |= {code: move for code, (move,) in moves.items()}
        self.usage.alarm.value |= self.build.is_direct and bool(moves)

    def _has_shuffles(self) -> bool:
        return self.build.draws and not (self.traits.redrawn or self.build.is_direct)

    def _options(self, state: Game, turn: Turn) -> list[Any]:
        """As machine code orders the moves that look alike; see `luck.in_steady_order`."""
        dice = BorrowedGenerators(self.build, self._has_shuffles())
        with dice.borrowed(), drawing_from(Rng(0)):
            dice.reseed(0)
            return turns.options(state, turn, 0)

    def _own_move(self, state: Game, code: int) -> Any:
        """The move as this position lists it, since it may be one of the position's own objects."""
        if self.build.is_direct:
            return self.move(code)
        moves = self._options(state, validation.turn_of(state, self.traits))
        found = self.codes_of(moves)
        return moves[found.index(code)] if code in found else self.move(code)

    def states(self, line: Sequence[int]) -> list[Game]:
        states = [self.root]
        for code in line:
            states.append(faithful_copy(states[-1]))
            states[-1].play(self._own_move(states[-1], code))
        return states

    def moves_along(self, line: Sequence[int]) -> list[Any]:
        """Objects that look alike share a code from one position to the next, so they are looked up."""
        moves = super().moves_along(line)
        if (
            self.build.is_direct
            or self.traits.redrawn
            or not any(code_of(move, self._facts.codec)[1] for move in moves)
        ):
            return moves
        return [self._own_move(state, code) for state, code in zip(self.states(line), line, strict=False)]

    def line_of_root(self, line: Sequence[int]) -> list[Any]:
        if self.build.is_direct or self.traits.redrawn:
            return self.moves_along(line)
        return self._replayed(line).moves

    def _replayed(self, line: Sequence[int]) -> Replay:
        replay = Replay(self.root, self.traits, faithful_copy(self.root))
        for code in line:
            replay.play(self._own_move(replay.state, code))
        return replay

    def last_playout(self, walker: Walker, depth: int) -> list[Any]:
        assert isinstance(walker, Machine)
        length = walker.cursor.length
        moves = replays.moves_between(self, walker, depth, length, named=length)
        if self.traits.redrawn or all(map(turns.is_value, moves)):
            return moves
        return self.line_of_root(structs.read(walker.cursor.trail, length))[depth:]

    def sightings(self, walker: Walker) -> Iterator[Sighting]:
        assert isinstance(walker, Machine)
        for found, codes in replays.shelved(walker):
            read = functools.partial(self._solution, walker, found, codes)
            yield Sighting(found.score, found.length, read, bool(found.is_unchecked))

    def keys_along(self, solution: Solution) -> Sequence[Hashable]:
        if self.traits.sampled or self.objective.tally(self.traits):  # machine code's keys include the tally
            return super().keys_along(solution)
        return replays.keys_along(
            self._spare_machine(self.build, self._image), [*map(self.encode, solution.moves)]
        )

    def _solution(self, machine: Machine, found: Entry, packed: bytes) -> Solution | None:
        codes, facts = memoryview(packed).cast("q").tolist(), machine.build.facts
        best = replays.solution_of(self, machine, found, codes)
        if best is None or all(map(turns.is_value, best.moves)):
            return best
        # Codes do not tell which of the moves that look alike the game's own playout has chosen.
        start = found.start if self.traits.picks_own_moves and not facts.rollout else len(codes)
        if facts.rollout or start < len(codes):
            if moves := self._played_out(codes[:start], found.rng, best.score):
                coded = best.moves if self.traits.sampled else [*map(_Code, self._codes_along(moves))]
                return Found(coded, best.score, lambda: moves)
            if len(best.moves) > len(codes):
                return best
        coded = best.moves if self.traits.sampled else [*map(_Code, codes)]
        return Found(coded, best.score, lambda: self.line_of_root(codes))

    def _played_out(self, line: Sequence[int], seed: int, score: float) -> list[Any] | None:
        """A line and its playout, of the root's objects. None if the playout goes another way this time."""
        replay, playout = self._replayed(line), Playout(self.traits, Rng(seed))
        if self.objective.tally(self.traits) or replay.state.is_over():
            return None
        if playout.value(replay.state, keep=False)[0] != score:
            return None
        return [*replay.moves, *map(replay.of_root, playout.played)]

    def _codes_along(self, moves: Sequence[Any]) -> list[int]:
        replay, codes = Replay(self.root, self.traits, faithful_copy(self.root)), []
        for move in moves:
            legal = self._options(replay.state, Turn.CHOICE)
            own = turns.among(legal, replay.carried(move))
            codes.append(self.codes_of(legal)[turns.place_among(legal, own) or 0])
            replay.play(own)
        return codes

    def after(self, code: int | None) -> "CompiledRules":
        return self if code is None else self.at(self.states([code])[-1], self.objective)

    def at(self, state: Game, objective: Objective) -> "CompiledRules":
        later = copy.copy(self)
        later.objective, later.past, later.particle_count = objective, None, 0
        later._read_root(state)
        if later.root.is_over():
            # A finished game is not worth a build, so the interpreter describes it.
            later.usage, later._image = Usage(), self._image._replace(state=later.root)
            later.usage.alarm.value = True
        else:
            later._find_build()
        return later

    def observation_code(self, observation: Any) -> int:
        return playing.observation_code(observation)

    def with_particles(
        self, walker: Walker, codes: Sequence[int], movers: Sequence[int], seeds: dict[int, int]
    ) -> Rules:
        assert isinstance(walker, Machine)
        later = copy.copy(self)
        later.past = past.extended(self.past, codes, movers, [*seeds.values()])
        later.particle_count = len(later.past.seeds)
        later._read_root(replays.first_particle(later, walker))
        return later

    # The interpreter

    def interpreted(self) -> tuple[int, float]:
        return self.usage.simulations, self.usage.seconds

    def ways_out(self, usage: Usage | None = None) -> list[str]:
        unit, seen = self.build.unit, [number for number in (usage or self.usage).sites if number >= 0]
        numbers = {*reports.numbers_of(unit, Cause.UNSUPPORTED, Cause.CALL), *seen}
        return [*map(str, [*(usage or self.usage).reasons, *reports.findings(unit, numbers)])]

    def is_slower_than_plain(self, most: float) -> bool:
        """Whether the interpreter would take over this share of a plain search's time. If so, it warns."""
        if not (self.build.may_need_interpreter or self.build.books_every_move or self.usage.alarm.value):
            return False
        machine = self._spare_machine(self.build, self._image)
        machine.usage.alarm.value |= self.usage.alarm.value
        cost, share = forecast(machine)
        if self._note_overflow(machine.usage, share):
            self._find_build()
            return self.is_slower_than_plain(most)
        if cost > most:
            self._warn("is searched as plain Python, since it would spend", share, machine.usage)
        return cost > most

    def _note_overflow(self, usage: Usage, share: float) -> bool:
        """Ints may grow further late in a game than they did in the trials. Whether wider ones are due."""
        sites = [self.build.sites[number] for number, _ in usage.sites.most_common(1) if number >= 0]
        if (
            sites
            and sites[0].cause is Cause.OVERFLOW
            and share >= _WIDENING_SHARE
            and widened(self.build, sites[0])
        ):
            self.build.overflow = sites[0]
        return bool(self.build.overflow)

    def warn_if_slowed(self, share: float, seconds: float, total_seconds: float) -> None:
        self._note_overflow(self.usage, share)
        # One slow call in a short search may be no more than the interpreter warming up.
        is_notable = seconds >= _NOTABLE_SECONDS or share >= _NOTABLE_SHARE
        if self.build.is_refusal or (is_notable and 2 * seconds >= total_seconds):
            self._warn("spent", share, self.usage)

    def _warn(self, verb: str, share: float, usage: Usage) -> None:
        if self.build.has_warned:
            return
        self.build.has_warned = True
        commonest = [number for number, _ in usage.sites.most_common(10) if number >= 0]
        lines = [
            f"{self.traits.name} {verb} most of its search in the interpreter, "
            f"which {share:.0%} of the simulations need:",
            *map(str, usage.reasons or reports.findings(self.build.unit, commonest)),
        ]
        warnings.warn("\n".join(lines), InterpretedWarning, stacklevel=6)

    def explain(self, walker: Walker) -> NoReturn:
        assert isinstance(walker, Machine)
        replays.explain(self, walker)
