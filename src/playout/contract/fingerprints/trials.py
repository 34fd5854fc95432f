"""Random games that show how rules play. They are the same in any process, and for any order of the moves."""

import collections
import contextlib
import dis
import random
import sys
from collections.abc import Callable, Iterable, Iterator
from types import CodeType, FrameType
from typing import Any, NamedTuple

from playout.contract import randomness, turns, validation
from playout.contract.fingerprints.definitions import digest, looks_random
from playout.contract.game import Game
from playout.contract.objects.anatomy import attributes, global_generators
from playout.contract.objects.code import steps_of
from playout.contract.traits import traits_of
from playout.contract.validation import Turn
from playout.contract.values import canonical
from playout.contract.views import fixed_luck
from playout.native.rng import Rng

MOST_MOVES = 5000
_USUAL_MOVES = 600
_USUAL_WORK = 200_000  # in watched instructions
_WORK_OF_AN_OPTION = 10
_RUNAWAY = 20_000_000  # instructions in one move
_WATCHED_LATER = 16  # once the usual work is done, one move in so many is watched, since watching is slow
_ENDS_KEPT = 3
_ASKED_MOVES = 12


def _redrawn(state: Any, seat: int, _: Any, rng: Rng) -> list[str]:
    """The attributes that change, without their names."""
    before = {name: canonical(part) for name, part in attributes(state).items()}
    state.resample(seat, rng)
    return sorted(
        text for name, part in attributes(state).items() if (text := canonical(part)) != before[name]
    )


_QUESTIONS: dict[str, tuple[str, Callable[[Any, int, Any, Rng], Any]]] = {
    "evaluate": ("estimates", lambda state, seat, move, rng: _rounded([state.evaluate(seat)])),
    "observation_for": ("observations", lambda state, seat, move, rng: state.observation_for(seat)),
    "resample": ("secrets", _redrawn),
    "seen_as": ("secrets", lambda state, seat, move, rng: state.seen_as(move, seat)),
}


class Extent(NamedTuple):
    """How far a trial goes, so that a later one can go just as far."""

    moves: int  # in all its games
    watched: int  # so many at the start have every instruction traced


class _Runaway(BaseException):
    """It passes a game's own `except`."""


class Trial:
    """Random games from one start, which are played as it is made."""

    def __init__(
        self,
        start: Game,
        extent: Extent | None = None,
        watched: Iterable[CodeType] = (),
        most: int = MOST_MOVES,
        asked: Iterable[str] = (),
    ) -> None:
        """Without an `extent`, it plays for a fixed amount of work, and to the first end or `most` moves.

        It notes which instructions of the `watched` code have run, and what the members in `asked` answer.
        """
        self.failure: str | None = None
        self.lines: list[str] = []  # a digest of each position's options and of each game's scores
        self.run: dict[CodeType, set[int]] = {code: set() for code in watched}  # offsets
        self.ends: list[Game] = []
        self._seen: dict[str, list[Any]] = collections.defaultdict(list)
        self._rng, self._work, self._most_work = random.Random(0), 0, 0
        self._traits, self.extent = traits_of(start), Extent(0, 0)
        self._asked = sorted(self._traits.hooks.intersection(asked, _QUESTIONS))
        with randomness.borrowed(global_generators(), 0), randomness.following(start, Rng(0)):
            try:
                self._play(start, extent, min(most, MOST_MOVES))
            except (Exception, _Runaway) as error:
                self.failure = type(error).__name__  # a real game reports it, with the moves that lead to it

    def digests(self) -> dict[str, str]:
        """Of the moves, turns, probabilities, scores and features, and of what was asked."""
        return {name: digest(repr(seen)) for name, seen in self._seen.items()}

    def final_attributes(self, names: Iterable[str]) -> dict[str, str]:
        texts = {name: canonical([attributes(end).get(name) for end in self.ends]) for name in names}
        return {name: digest(text) for name, text in texts.items() if not looks_random(text)}

    def untried(self, code: CodeType) -> set[str]:
        """The values, operators and assignments in code that never ran and does not raise."""
        found, stretch, run = set[str](), set[str](), self.run[code]
        steps = [*dis.get_instructions(code)]
        # After an instruction that only widens an argument, a trace does not report the real one.
        run = run | {
            step.offset + 2 for step in steps if step.opname == "EXTENDED_ARG" and step.offset in run
        }
        for step in steps_of(code):
            if step.opname in ("RAISE_VARARGS", "RERAISE"):
                stretch = set()
            elif step.offset in run or step.opname.startswith(("RETURN_", "JUMP_")):
                found |= stretch | (set() if step.offset in run else _effect_of(step))
                stretch = set()
            else:
                stretch |= _effect_of(step)
        return found | stretch

    def _play(self, start: Game, wanted: Extent | None, most: int) -> None:
        moves = watched = 0
        while not start.is_over():
            state = randomness.with_fresh_luck(start, moves) if self._traits.stochastic else start.copy()
            is_over = False
            while not is_over:
                is_early = (
                    moves < wanted.watched if wanted else self._work < _USUAL_WORK and moves < _USUAL_MOVES
                )
                if moves == (wanted.moves if wanted else most) or not (wanted or is_early or not self.ends):
                    return
                self.extent = Extent(moves := moves + 1, watched := watched + is_early)
                with self._watching(is_early or not moves % _WATCHED_LATER):
                    move = self._pick(state)
                if moves <= _ASKED_MOVES:
                    self._ask(state, move)
                with self._watching(is_early or not moves % _WATCHED_LATER):
                    validation.play(state, move)
                    is_over = state.is_over()
            with self._watching(True):
                scores = validation.final_scores(state, self._traits)
            self.lines.append(digest(scores))
            self._seen["scores"].append(_rounded(scores))
            self.ends += [state] * (len(self.ends) < _ENDS_KEPT)

    def _ask(self, state: Game, move: Any) -> None:
        """It goes unwatched, so these members' code still counts as untried."""
        for name in self._asked:
            for seat in range(self._traits.players):
                spare = randomness.with_fresh_luck(state, 0)
                aspect, question = _QUESTIONS[name]
                # The games themselves must go as they would have without this.
                with fixed_luck(spare) as rng, contextlib.suppress(Exception):
                    self._seen[aspect].append(digest(question(spare, seat, move, rng)))

    def _pick(self, state: Any) -> Any:
        traits, seen, turn = self._traits, self._seen, validation.turn_of(state, self._traits)
        seen["turns"].append(int(state.player))
        if traits.running_score:
            seen["scores"].append(_rounded(validation.final_scores(state, traits)))
        if turn == Turn.SAMPLED:
            move = state.sample_move(Rng(self.extent.moves))
            seen["moves"].append(digest(move))
            return move
        if turn == Turn.CHANCE:
            outcomes, odds = validation.outcomes(state)
            seen["probabilities"].append(
                digest(sorted(zip(map(canonical, outcomes), _rounded(odds), strict=True)))
            )
        elif "features" in traits.hooks and self.extent.moves % _WATCHED_LATER == 1:
            seen["features"].append(digest(state.features()))
        seats = range(traits.players if turn == Turn.SIMULTANEOUS else 1)
        choices = [sorted(turns.options(state, turn, seat), key=canonical) for seat in seats]
        self._work += _WORK_OF_AN_OPTION * sum(map(len, choices))
        self.lines.append(digest(choices))
        seen["moves"].append(self.lines[-1])
        # Python promises the sequence of `random()` for good, and that of no other method.
        parts = [listed[int(self._rng.random() * len(listed))] for listed in choices]
        return tuple(parts) if turn == Turn.SIMULTANEOUS and len(parts) > 1 else parts[0]

    @contextlib.contextmanager
    def _watching(self, is_wanted: bool) -> Iterator[None]:
        if not (is_wanted and self.run):
            yield
            return
        former, self._most_work = sys.gettrace(), self._work + _RUNAWAY
        sys._getframe().f_trace_opcodes = True  # Python 3.12 reports instructions only after this
        sys.settrace(self._enter)
        try:
            yield
        finally:
            sys.settrace(former)

    def _enter(self, frame: FrameType, *_: object) -> Any:
        if (run := self.run.get(frame.f_code)) is None:
            return None

        def note(frame: FrameType, _: str, __: object) -> Any:
            run.add(frame.f_lasti)
            self._work += 1
            if self._work > self._most_work:
                raise _Runaway
            return note

        frame.f_trace, frame.f_trace_lines, frame.f_trace_opcodes = note, False, True
        return note


def _effect_of(step: dis.Instruction) -> set[str]:
    if step.opcode in dis.hasconst or step.opname == "LOAD_SMALL_INT":
        is_value = step.opname != "KW_NAMES" and not isinstance(step.argval, CodeType | None)
        return {canonical(step.argval)} if is_value else set()
    if step.opname in ("BINARY_OP", "COMPARE_OP", "STORE_ATTR", "LOAD_ATTR", "UNARY_NEGATIVE", "UNARY_NOT"):
        return {f"{step.opname} {step.argrepr}"}
    return set()


def _rounded(numbers: Iterable[float]) -> list[str]:
    """A sum in another order differs in its last digits. Adding 0.0 turns -0.0 into 0.0."""
    return [f"{number + 0.0:.9g}" for number in numbers]
