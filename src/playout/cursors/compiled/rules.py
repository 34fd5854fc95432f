"""A compiled game as the engine sees it."""

import contextlib
import copy
import functools
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NoReturn

from playout.compiler.emit.unit import Cause
from playout.compiler.layout.packing import Misfit
from playout.contract import turns, validation
from playout.contract.cursor import Rules, Walker
from playout.contract.errors import attach_route
from playout.contract.features import Features
from playout.contract.game import Game, wrapped_by
from playout.contract.history import history_of
from playout.contract.objective import NO_HORIZON, Objective
from playout.contract.objects.pairing import carried
from playout.contract.positions import faithful_copy
from playout.contract.randomness import (
    drop_supplied_rng,
    shared_generator_for,
)
from playout.contract.roots import require_faithful_root
from playout.contract.sharing import Guard
from playout.contract.solutions import Sighting, Solution
from playout.contract.traits import Traits
from playout.cursors.compiled import lines, past, playing, replays, solutions, vetting
from playout.cursors.compiled.book import Book
from playout.cursors.compiled.build import Build, Image
from playout.cursors.compiled.codes import Codec, code_of, usual_code
from playout.cursors.compiled.comparison import Comparison
from playout.cursors.compiled.facts import facts_of
from playout.cursors.compiled.forecast import forecast
from playout.cursors.compiled.machine import Machine
from playout.cursors.compiled.trials import build_for, widened
from playout.cursors.compiled.usage import Usage, has_slowed_search
from playout.native import structs
from playout.native.rng import Rng

_LARGEST_SHARED_BOOK = 100_000  # moves
_ORDER_TRIALS = 12
_WIDENING_SHARE = 0.02  # of the simulations: if so many overflow, the game is compiled with wider ints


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
        require_faithful_root(state, self.traits)
        self.root = faithful_copy(state)
        drop_supplied_rng(self.root)
        self._root_moves = self._list_root_moves()

    @functools.cached_property
    def _root_moves(self) -> list[Any]:
        """Only `at_image` leaves them to be listed here. They are set before they are put in order."""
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
            vetting.try_in_the_interpreter(self.build, self.root, self.traits)
        if is_new and self._is_checked and self.build.is_sound:
            vetting.spot_check(self.build, self.comparison(), len(self._image.packer.data))
        # An earlier build may have left codes in the tree that a direct one would decode to the wrong moves.
        self.usage.alarm.value |= not self.build.is_sound or (self.build.is_direct and bool(self.book.moves))

    def _order_root_moves(self) -> None:
        if self._root_moves and lines.has_shuffles(self.build, self.traits):
            listed = faithful_copy(self.root, None if self.traits.foresees_draws else shared_generator_for)
            moves = lines.options(self, self.build, listed, validation.turn_of(listed, self.traits))
            self._root_moves = carried(moves, listed, self.root)

    # Many roots

    def can_serve_many(self) -> bool:
        """Whether one machine can take turns at other roots that fit the build, with no Python between."""
        build, facts = self.build, self._facts
        keeps_more = facts.script or facts.solutions or facts.rebuilds
        # Each turn begins with empty caches, and with an evaluator a turn is one simulation.
        loses_caches = facts.features and build.has_caches
        is_apart = hasattr(self.root, "_playout_surroundings") or wrapped_by(self.root)
        return not (
            keeps_more or loses_caches or is_apart or build.may_need_interpreter or self.usage.alarm.value
        )

    def image_of(self, state: Game) -> Image | None:
        """A packed copy of another position of the game, or None if it does not fit the build."""
        require_faithful_root(state, self.traits)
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

    # Machines

    def _spare_machine(self, build: Build, image: Image) -> Machine:
        """A machine for trials, whose use of the interpreter is not counted."""
        book = Book(self.codec, type(self.root)) if self.traits.sampled else build.book
        return Machine(self, 0, build, image, book, Usage())

    def comparison(self) -> Comparison:
        machines = [self._spare_machine(self.build, self._image) for _ in range(2)]
        machines[1].book = machines[0].book
        for machine in machines:
            machine.cursor.discount, machine.cursor.horizon = 1.0, NO_HORIZON
        return Comparison(*machines)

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
        if type(move) is solutions.CodedMove:
            return int(move)
        if self.build.is_direct and (code := usual_code(self.codec, move)) is not None:
            return code
        own = [code for code, other in self.root_moves() if other is move]
        return (own or self.codes_of([move]))[0]

    def own_moves(self) -> dict[int, list[Any]]:
        """Only sampled and redrawn moves are saved. Others are found again by playing down the tree."""
        assert self.book
        kept = self.book.moves.items() if self.traits.redrawn or self.traits.sampled else ()
        return {code: [move] for code, move in kept if usual_code(self.codec, move) is None}

    def adopt_moves(self, moves: dict[int, list[Any]]) -> None:
        assert self.book
        self.book.moves |= {code: move for code, (move,) in moves.items()}
        self.usage.alarm.value |= self.build.is_direct and bool(moves)

    def states(self, line: Sequence[int]) -> list[Game]:
        states = [self.root]
        for code in line:
            states.append(faithful_copy(states[-1]))
            states[-1].play(lines.own_move(self, self.build, states[-1], code))
        return states

    def moves_along(self, line: Sequence[int]) -> list[Any]:
        """Objects that look alike share a code from one position to the next, so they are looked up."""
        moves = super().moves_along(line)
        if (
            self.build.is_direct
            or self.traits.redrawn
            or not any(code_of(move, self.codec)[1] for move in moves)
        ):
            return moves
        return [
            lines.own_move(self, self.build, state, code)
            for state, code in zip(self.states(line), line, strict=False)
        ]

    def line_of_root(self, line: Sequence[int]) -> list[Any]:
        if self.build.is_direct or self.traits.redrawn:
            return self.moves_along(line)
        return lines.replayed(self, self.build, line).moves

    def last_playout(self, walker: Walker, depth: int) -> list[Any]:
        assert isinstance(walker, Machine)
        length = walker.cursor.length
        moves = replays.moves_between(self, walker, depth, length, named=length)
        if self.traits.redrawn or all(map(turns.is_value, moves)):
            return moves
        return self.line_of_root(structs.read(walker.cursor.trail, length))[depth:]

    def sightings(self, walker: Walker) -> Iterator[Sighting]:
        assert isinstance(walker, Machine)
        return solutions.sightings(self, walker)

    def keys_along(self, solution: Solution) -> Sequence[Hashable]:
        if self.traits.sampled or self.objective.tally(self.traits):  # machine code's keys include the tally
            return super().keys_along(solution)
        return solutions.keys_along(
            self._spare_machine(self.build, self._image), [*map(self.encode, solution.moves)]
        )

    # Later roots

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
        return (usage or self.usage).ways_out(self.build)

    def has_unsteady_codes(self) -> bool:
        """Whether moves that look alike come in another order in each copy, as they do from a set.

        Machine code numbers them in its own order, so Python could not tell which one it means.
        """
        if self.build.is_direct or not self.build.translation.depends_on_hashes:
            return False
        if len({code_of(move, self.codec)[0] for move in self._root_moves}) == len(self._root_moves):
            return False
        copies = [faithful_copy(self.root) for _ in range(_ORDER_TRIALS)]  # all alive, so at other addresses
        turn = validation.turn_of(self.root, self.traits)
        listings = (carried(lines.options(self, self.build, one, turn), one, self.root) for one in copies)
        alike = [move for move in self._root_moves if code_of(move, self.codec)[1]]
        orders = {
            tuple(turns.place_among(alike, move) for move in moves if code_of(move, self.codec)[1])
            for moves in listings
        }
        return len(orders) > 1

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
            subject = f"{self.traits.name} is searched as plain Python, since it would spend"
            machine.usage.warn_once(self.build, subject, share)
        return cost > most

    def _note_overflow(self, usage: Usage, share: float) -> bool:
        """Ints may grow further late in a game than they did in the trials. Whether wider ones are due."""
        for number in usage.commonest_sites(1):
            site = self.build.sites[number]
            if site.cause is Cause.OVERFLOW and share >= _WIDENING_SHARE and widened(self.build, site):
                self.build.overflow = site
        return bool(self.build.overflow)

    def warn_if_slowed(self, share: float, seconds: float, total_seconds: float) -> None:
        self._note_overflow(self.usage, share)
        if self.build.is_refusal or has_slowed_search(share, seconds, total_seconds):
            self.usage.warn_once(self.build, f"{self.traits.name} spent", share)

    def explain(self, walker: Walker) -> NoReturn:
        assert isinstance(walker, Machine)
        replays.explain(self, walker)
