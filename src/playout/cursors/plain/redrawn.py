"""Runs a redrawn game in the interpreter: each simulation plays down from the root with fresh draws."""

import copy
import enum
import hashlib
from collections.abc import Callable, Sequence
from typing import Any

from playout.contract import turns, validation
from playout.contract.cursor import OVER, TURN_SHIFT, Call, Rules, Walker
from playout.contract.features import Features
from playout.contract.game import Game
from playout.contract.history import without_notes
from playout.contract.objective import Objective, Tally
from playout.contract.objects.anatomy import ATOMS, attributes, is_array
from playout.contract.randomness import drawing_from
from playout.contract.rebuilding import belief_of, line_of
from playout.contract.replaying import resample
from playout.contract.traits import Traits
from playout.contract.validation import Turn
from playout.contract.values import canonical, code_of_value
from playout.contract.views import VIEW_SEED, fixed_luck, key_of_spare
from playout.cursors.plain.calls import Calls, InterpretedRules, InterpretedWalker, calls_of
from playout.native import structs
from playout.native.rng import Rng

_LARGEST_AS_TEXT = 20_000  # numbers in an array. A larger one goes by its bytes, which is far quicker
_SIMPLE = frozenset({int, str})
_MOST_KEPT_CODES = 100_000
_OUTLINED_DEPTH = 4


def _outline(value: Any, depth: int = _OUTLINED_DEPTH, *, follows: bool = True, owned: bool = False) -> Any:
    """What identifies a move, leaving out the objects that its own objects list.

    A move may be a node of a graph, and its neighbours would bring in the whole graph.
    """
    if type(value) in ATOMS or isinstance(value, enum.Enum):
        return value
    if isinstance(value, tuple | list | set | frozenset | dict):
        items = value.items() if isinstance(value, dict) else value
        parts = [_outline(item, depth - 1, follows=not owned, owned=owned) for item in items] if depth else []
        return parts if isinstance(value, tuple | list) else sorted(map(canonical, parts))
    if not (own := attributes(value)) or isinstance(value, type) or callable(value):
        return value
    return [_outline(own[name], depth - 1, owned=True) for name in sorted(own)] if follows and depth else None


def _as_numbers(value: Any) -> Any:
    """True, 1.0 and 1 are one observation, as they are one key of a dict."""
    value = value.tolist() if hasattr(type(value), "tolist") else value
    if isinstance(value, tuple | list):
        return [*map(_as_numbers, value)]
    if isinstance(value, dict):
        return {key: _as_numbers(item) for key, item in value.items()}
    return int(value) if type(value) is bool or (type(value) is float and value.is_integer()) else value


def _shortened(part: Any) -> Any:
    if is_array(part) and part.size > _LARGEST_AS_TEXT and not part.dtype.hasobject:
        return part.shape, hashlib.sha256(part.tobytes()).digest()
    return part


class RedrawnRules(InterpretedRules):
    """A move's code is the same in every position and process: an int itself, or else a hash."""

    def __init__(
        self, state: Game, traits: Traits, objective: Objective, features: Features | None = None
    ) -> None:
        super().__init__(state, traits, objective, features)
        self.particles: list[Game] = []
        if traits.rebuilds and not state.is_over():
            belief = belief_of(self.root, traits, objective.seat)
            self.particles = [belief.states[place] for place in belief.spread()]
        self._recalled: dict[int, list[int]] = {}
        self._moves: dict[int, Any] = {}
        self._codes: dict[Any, int] = {}
        self._table_texts: dict[int, str] = {}  # by id, so that no table is written out for every key

    def key_of(self, state: Any) -> int:
        if "key" in self.traits.hooks:
            return code_of_value(state.key())
        tables = self.positions.tables
        if len(tables) != len(self._table_texts):
            self._table_texts = dict.fromkeys(tables, "")
        return code_of_value(self._changing_part(state), self._table_texts)

    def _changing_part(self, state: Game) -> dict[str, Any]:
        tables = self.positions.tables
        return {name: _shortened(part) for name, part in attributes(state).items() if id(part) not in tables}

    def walker(self, seed: int) -> Walker:
        return InterpretedWalker(self, seed, RedrawnCalls)

    def move(self, code: int) -> Any:
        return self._moves.get(code, code)

    def encode(self, move: Any) -> int:
        if type(move) is int and -(1 << 63) <= move < 1 << 63:
            return move
        is_simple = type(move) is str or (type(move) is tuple and _SIMPLE.issuperset(map(type, move)))
        if is_simple and move in self._codes:
            return self._codes[move]
        code = code_of_value(move if self.traits.redrawn else _outline(move))
        # The optimiser needs no move back from its code.
        if self.traits.redrawn:
            self._moves.setdefault(code, move)
        if is_simple and len(self._codes) < _MOST_KEPT_CODES:
            self._codes[move] = code
        return code

    def observation_code(self, observation: Any) -> int:
        return code_of_value(_as_numbers(observation))

    def seen_codes(self, state: Any, move: Any) -> list[int]:
        return [self.observation_code(state.seen_as(move, seat)) for seat in range(self.traits.players)]

    def recalled_in(self, particle: Game) -> list[int]:
        """By seat, a code for all that it has seen on the way to a rebuilt position."""
        if id(particle) not in self._recalled:
            seen = [self.seen_codes(*step) for step in line_of(particle, self.traits)]
            self._recalled[id(particle)] = [hash(codes) for codes in zip(*seen, strict=True)]
        return self._recalled[id(particle)]

    def with_particles(
        self, walker: Walker, codes: Sequence[int], movers: Sequence[int], seeds: dict[int, int]
    ) -> Rules:
        later = copy.copy(self)
        later.particles = [calls_of(walker).kept[place] for place in seeds]
        later.root, later.particle_count = later.particles[0], len(seeds)
        return later

    def root_moves(self) -> list[tuple[int, Any]]:
        moves = turns.options(self.root, validation.turn_of(self.root, self.traits), self.objective.seat)
        return [(self.encode(move), move) for move in moves]

    def states(self, line: Sequence[int]) -> list[Game]:
        assert not line
        return [self.root]

    def after(self, code: int | None) -> "RedrawnRules":
        assert code is None
        return self

    def at(self, state: Game, objective: Objective) -> "RedrawnRules":
        later = RedrawnRules(state, self.traits, objective, self.features)
        # Sampled moves hardly ever come again, so their codes would only pile up.
        if not self.traits.sampled:
            later._moves, later._codes = self._moves, self._codes
        return later

    def own_moves(self) -> dict[int, list[Any]]:
        return {code: [move] for code, move in self._moves.items()}

    def adopt_moves(self, moves: dict[int, list[Any]]) -> None:
        self._moves |= {code: move for code, (move,) in moves.items()}


class RedrawnCalls(Calls):
    rules: RedrawnRules
    keeps_positions = False

    def __init__(self, rules: RedrawnRules, walker: Walker) -> None:
        super().__init__(rules, walker)
        self._movers, self._luck = walker.cursor.movers, Rng(0)
        rules.positions.draw_from(rules.root, walker.cursor.rng.state)
        self._offered: dict[int, Any] = {}  # a move may be an object of the position that offered it
        self._choices: dict[int, Any] = {}  # by seat, the parts of a joint move so far
        self._line: list[Any] = []
        self.kept: list[Game] = []  # the particles of the next belief

    def by_call(self) -> dict[Call, Callable[[], None]]:
        return super().by_call() | {Call.KEEP: lambda: self.kept.append(self._state), Call.VIEW: self.view}

    def describe(self) -> None:
        self.halt_if_told()
        with drawing_from(self._luck):
            super().describe()
            if self.cursor.wants_observations:
                self._report_observations(self._state)

    def play_out(self) -> None:
        with drawing_from(self._luck):
            super().play_out()

    def view(self) -> None:
        cursor, positions = self.cursor, self.rules.positions
        try:
            with drawing_from(self._luck):
                state = self.reach()[0]
            spare = positions.spare(state, VIEW_SEED)
            if cursor.peeks:
                move = turns.carried_over(state, spare, self.traits, self._move(cursor.peeked))
                with fixed_luck(spare):
                    validation.play(spare, move)
            if spare.is_over():
                cursor.view = code_of_value(cursor.peeked)  # nobody is left to choose, so no two are alike
            else:
                cursor.view = key_of_spare(spare, self.traits, cursor.viewer, positions.tables)
        except Exception as error:
            self.blame(error, [self._move(cursor.peeked)] if cursor.peeks else [])
            raise

    def _move(self, code: int) -> Any:
        return self._offered[code] if code in self._offered else self.rules.move(code)

    def line(self) -> list[Any]:
        return self._line

    def way_to_root(self, played: list[Any], depth: int) -> Callable[[], list[Any]]:
        moves, pairing = [*self._line, *played], self.tracer.latest
        return lambda: [*map(pairing.back, moves)] if pairing else moves

    def label(self, move: Any) -> int:
        return self.rules.encode(move)

    def reach(self) -> tuple[Game, Tally | None]:
        """Play the trail's moves that the position has not seen yet. A new trail starts from the root."""
        cursor = self.cursor
        if cursor.played < 0:
            self.start_over()
        for ply in range(cursor.played, cursor.length):
            turn, seat = divmod(self._movers[ply], 1 << TURN_SHIFT)
            if turn != Turn.SEQUEL:
                move = self._move(self.trail[ply])
                if turn == Turn.SIMULTANEOUS:
                    self._choose(seat, move)
                else:
                    self._play(move)
        cursor.played = cursor.length
        return self._state, self._tally

    def start_over(self) -> None:
        cursor, rules = self.cursor, self.rules
        self.watch()
        start = rules.particles[cursor.luck_seed % len(rules.particles)] if rules.particles else rules.root
        self._state = rules.positions.start(start, cursor.luck_seed, self.playout.copy)
        self._tally = rules.objective.tally(self.traits)
        self._luck.state, cursor.played, self._line, self._choices = cursor.luck_seed, 0, [], {}
        if self.traits.hidden and not (rules.particles or self._state.is_over()):
            resample(self._state, self.traits, cursor.seat, self._luck)
        if "seen_as" in self.traits.hooks:
            recalled = rules.recalled_in(start) if self.traits.rebuilds else []
            structs.write(cursor.seen, recalled or [0] * self.traits.players)
        if self.traits.rebuilds:
            without_notes(self._state)

    def _choose(self, seat: int, choice: Any) -> None:
        self._choices[seat] = choice
        if len(self._choices) == self.traits.players:
            self._play(tuple(self._choices.pop(seat) for seat in range(self.traits.players)))

    def _play(self, move: Any) -> None:
        if "seen_as" in self.traits.hooks:
            structs.write(self.cursor.seen, seen := self.rules.seen_codes(self._state, move))
            self.cursor.is_seen_whole = seen[self.cursor.seat] == self.rules.observation_code(move)
        self._line.append(move)
        self._tally = self._tally and self._tally.leave(self._state)
        validation.play(self._state, move)

    def report_moves(self, state: Any, tally: Tally | None) -> None:
        cursor, traits = self.cursor, self.traits
        turn = cursor.turn = validation.turn_of(state, traits)
        together = turn == Turn.SIMULTANEOUS
        seat = (cursor.seat + len(self._choices)) % traits.players if together else max(state.player, 0)
        if turn == Turn.CHANCE:
            moves, odds = validation.outcomes(state)
            structs.write(cursor.probabilities, odds)
        else:
            moves = [self.sample(state)] if cursor.wants_sample else turns.options(state, turn, seat)
            if not together:
                self.report_weights(state, tally, moves)
        codes = [*map(self.rules.encode, moves)]
        self._offered = dict(zip(codes, moves, strict=True))
        structs.write(self.moves, codes)
        cursor.player, cursor.count = seat, len(codes)
        if cursor.wants_key and self.traits.redrawn and not (self._choices or cursor.wants_sample):
            cursor.key = self.rules.key_of(state)

    def _report_observations(self, state: Any) -> None:
        cursor = self.cursor
        if self._choices or (cursor.player == OVER and not cursor.observes_end):
            return
        try:
            for seat in range(self.traits.players):
                if cursor.length or seat != cursor.seat:
                    cursor.observations[seat] = self.rules.observation_code(state.observation_for(seat))
        except Exception as error:
            self.blame(error, [])
            raise
