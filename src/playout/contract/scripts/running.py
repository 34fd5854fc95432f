"""Runs a script's steps in the interpreter: again through the answers so far, and on to the next choice."""

import contextlib
import functools
import inspect
import itertools
import operator
import reprlib
import sys
import threading
import traceback
import types
import zlib
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from playout.contract import randomness, validation
from playout.contract.declarations import declared
from playout.contract.errors import GameError
from playout.contract.game import CHANCE
from playout.contract.objects.anatomy import Unremarked
from playout.contract.scripts.frames import (
    Alarms,
    call_in,
    describe_variables,
    first_line_of_step,
    frames_between,
    is_users,
    line_of,
)
from playout.contract.scripts.luck import Draws, Luck
from playout.contract.scripts.pause import Answer, Event, Pause, Redraw, place_of
from playout.contract.scripts.undoing import Memory, undo
from playout.contract.turns import is_value
from playout.contract.validation import LONGEST_GAME, MOST_MOVES
from playout.contract.watchdog import Overdue, Patience
from playout.native.rng import Rng

# Given the options, their odds if chance chooses, and the place of the bot's answer if there is one. It
# returns the place of its own answer, or None to stop there.
Answerer = Callable[[Sequence[Any], Sequence[Any] | None, int | None], int | None]
_MOST_CHOICES_AFTER_A_PAUSE = 100
_ANSWERS_SHOWN = 30
_IDLE_STEPS = 100  # after so many without a choice, one that changes nothing shows that the game is stuck
# A step that is run again sets the state of generators which other threads draw from too.
_drawing = threading.RLock()


class NoBot:
    """The default of `bot`, since None may be an option."""


class StepPaused(BaseException):
    """Leaves `step` at a choice that has no answer yet. `except Exception` lets it through."""


class Observer:
    """Looks on while a step is run again."""

    callers: tuple[str, ...] = ()  # the functions whose lines it is told of

    def at_answer(self, options: Sequence[Any], place: int) -> None: ...

    def at_line(self, count: int) -> None: ...


class Run(Unremarked):
    """One call of `step`. While it lasts, it is the script's `_pause`."""

    def __init__(
        self, script: Any, earlier: Pause | None, answerer: Answerer | None, has_chance: bool
    ) -> None:
        """It repeats the step that has led to `earlier`, whose changes must have been undone."""
        self._script, self._answerer, self.has_chance = script, answerer, has_chance
        self._earlier = earlier
        self._log: tuple[Event, ...] = earlier.log if earlier else ()
        self._luck = Luck(script, [*earlier.sources] if earlier else [])
        self._read = 0  # how many events of the log have been repeated
        self._start = None if answerer else Memory(script)  # a playout is never taken back
        self._first_key = script.key() if self._start and hasattr(type(script), "key") else None
        self.given: list[Any] = []  # the options that have been chosen in this step
        self.observer: Observer | None = None
        self._alarms = Alarms()
        self._has_stopped = False  # `StepPaused` has been raised, for a pause or a fault
        self._choices_since_stopping = 0
        self._line = ""  # of the choice that has paused it
        self._pause: Pause | None = None
        self._fault: BaseException | None = None
        self._at_pause: Memory | None = None  # only if a handler will run on the way out

    def _playout_copy(self, copied: Callable[[Any], Any]) -> None:
        """A copy that the step itself makes has the attributes alone."""

    def finish(self) -> Pause | None:
        """Call `step`. None if it returns without a pause."""
        script, has_returned = self._script, False
        vars(script)["_pause"] = self
        try:
            self._go_on()
            self._set_alarms()
            self._refuse_suspended(script.step())
            has_returned = True
        except StepPaused:
            if not self._has_stopped:
                raise
        except Overdue as error:
            places = [one for one in traceback.walk_tb(error.__traceback__) if is_users(one[0])]
            where = line_of(*places[-1]) if places else self._first_line()
            raise self._error("is in a loop that neither ends nor asks anybody", where) from None
        except Exception:
            # A handler may trip over a pause that it has not swallowed, and that is undone below.
            if not self._has_stopped:
                raise
        finally:
            self._alarms.cancel()
            self._luck.stop_repeating()
            vars(script).pop("_pause", None)
        if self._fault:
            raise self._fault
        if has_returned and self._has_stopped:
            raise self._swallowed()
        if self._read < len(self._log):
            raise self._asks_differently("it ended without asking", self._first_line())
        return self._pause and self._completed(self._pause)

    def _refuse_suspended(self, returned: Any) -> None:
        if inspect.isgenerator(returned) or inspect.iscoroutine(returned):
            returned.close()
            advice = "Make it a plain def, which calls self.choose(player, options) for each answer."
            raise self._error("is a generator or is async", self._first_line(), advice)

    def _completed(self, pause: Pause) -> Pause:
        if self._at_pause:
            undo(self._at_pause.changes())  # what `finally` and `with` have done on the way out
            vars(self._script).pop("_pause", None)
        pause.changes = self._start.changes() if self._start else None
        return pause

    # Choices

    def ask(self, player: Any, options: Any, odds: list[Any] | None, question: str, bot: Any) -> Any:
        """The log's answer, or else the answerer's. With neither, the step pauses here."""
        Patience.note_progress()
        if type(options) not in (list, tuple, range):
            if isinstance(options, str) and isinstance(question, list | tuple | range | set):
                advice = "Write choose(player, options, question)."
                self._refuse("gives `choose` its question before its options", advice)
            options = self._listed(options)
        if self._has_stopped:
            return self._after_stopping(options)
        if not 0 < len(options) <= MOST_MOVES:
            many = f"more than {MOST_MOVES:,} options, which is the limit"
            advice = "" if options else "Skip the choice then, or offer a pass."
            self._refuse(f"offers {many if options else 'no option'}", advice)
        if odds is None and (type(player) is not int or not 0 <= player < self._script.players):
            player = self._seat(player)
        place = self._repeat(player, options) if self._read < len(self._log) else None
        if place is None and self._answerer:
            place = self._answer(player, options, odds, bot)
        if place is None:
            self._stop_at(player, [*options], odds, question)
        return self.given[-1]

    def _listed(self, options: Any) -> list[Any]:
        if not (hasattr(options, "__iter__") or hasattr(options, "__getitem__")):
            advice = "Give a list, a range or any other iterable."
            self._refuse(f"offers {reprlib.repr(options)} as options", advice)
        return [*itertools.islice(options, MOST_MOVES + 1)]

    def outcomes(self, pairs: Any) -> tuple[list[Any], list[Any]]:
        """The argument of `chance`, taken apart."""
        pairs = self._listed(pairs.items() if isinstance(pairs, dict) else pairs)
        if not self.has_chance:
            advice = "Write `self.chance(...)` in a method that `step` names."
            self._refuse("reaches `chance` by a computed name", advice)
        try:
            return validation.split_outcomes(pairs, "The call") if pairs else ([], [])
        except GameError as error:
            self._refuse("gives `chance` bad odds", error.args[0])

    def _seat(self, player: Any) -> int:
        if not (hasattr(player, "__index__") and 0 <= operator.index(player) < self._script.players):
            advice = f"The seats are the ints from 0 to {self._script.players - 1}."
            self._refuse(f"asks player {reprlib.repr(player)}", advice)
        return operator.index(player)

    def _repeat(self, player: int, options: Sequence[Any]) -> int | None:
        """Give the log's next answer."""
        offered = [*options]  # `resample` may change the list
        self._redraw(player)
        if self._read == len(self._log):
            return None
        event = self._log[self._read]
        assert isinstance(event, Answer)
        assert self._earlier
        place = event.place_again(self._earlier.chosen[len(self.given)], player, offered)
        if place is None:
            before = f"{event.count} options" if event.values is None else reprlib.repr({*event.values})
            now = f"{_who(player)} {reprlib.repr(offered)}"
            change = f"it offered {now}, where it had offered {_who(event.player)} {before}"
            self._fail(self._asks_differently(change, self._here()))
        if self.observer:
            self.observer.at_answer(offered, place)
        self._read += 1
        self.given.append(offered[place])
        self._go_on()
        return place

    def _upcoming(self) -> Event | None:
        return self._log[self._read] if self._read < len(self._log) else None

    def _redraw(self, player: int) -> None:
        while isinstance(event := self._upcoming(), Redraw):
            self._read += 1
            if not event.early:
                repeat_redraw(self._script, event, player)

    def _redraw_early(self, event: Redraw, player: int, line: int) -> None:
        repeat_redraw(self._script, event, player)

    def _set_alarms(self) -> None:
        for event in self._log:
            if isinstance(event, Redraw) and (early := event.early):
                action = functools.partial(self._redraw_early, event, early.player)
                self._alarms.add(early.callers, early.line, action)
        if self.observer and self.observer.callers:
            self._alarms.add(self.observer.callers, None, self.observer.at_line)

    def _go_on(self) -> None:
        """Set up what happens from here to the next choice."""
        if self._read == len(self._log):
            self._luck.stop_repeating()
            if self._start:
                self._luck.watch(self._start.generators)
        if isinstance(event := self._upcoming(), Draws):
            self._read += 1
            self._luck.repeat(event)

    def _answer(self, player: int, options: Sequence[Any], odds: list[Any] | None, bot: Any) -> int | None:
        assert self._answerer
        advised = None if bot is NoBot else place_of(bot, options)
        if advised is None and bot is not NoBot:
            problem = f"gives bot={reprlib.repr(bot)}, which is not among {reprlib.repr(options)}"
            self._refuse(problem)
        try:
            with _Asking(self._script, player):
                place = self._answerer(options, odds, advised)
        except GameError as error:
            self._fail(GameError(f"{error.args[0]} The step was at {self._here()}.", error.moves))
        except Overdue:
            raise
        except BaseException as error:
            self._fail(error)
        if place is not None:
            self.given.append(options[place])
        return place

    # Stopping

    def _stop_at(self, player: int, options: list[Any], odds: list[Any] | None, question: str) -> NoReturn:
        script, frames = self._script, _waiting_frames()
        self._alarms.cancel()
        self._has_stopped, self._line, draws = True, self._here(), self._luck.drawn()
        mark = self._mark(options, frames)
        vars(script)["player"] = player
        self._pause = Pause(
            mark=mark,
            options=options,
            odds=odds,
            question=question,
            changes=None,
            log=(*self._log, draws) if draws.states else self._log,
            chosen=self.given[:],
            sources=self._luck.sources,
            first_key=self._first_key,
            has_chance=self.has_chance,
            callers=tuple(frame.f_code.co_qualname for frame in frames),
            line=self._line,
        )
        if any(call_in(frame).has_handler for frame in frames):
            self._at_pause = Memory(script, [options])
        raise StepPaused

    def _mark(self, options: list[Any], frames: list[types.FrameType]) -> int:
        """A digest of how far the step has come, which its attributes do not show."""
        script = self._script
        told = [script.player, len(self.given), describe_variables(script, frames) if self._start else None]
        if not hasattr(type(script), "resample"):  # or else these may be secrets
            told.append([option for option in options if is_value(option)])
            if not declared(script, "stochastic"):
                told.append([event.place for event in self._log if isinstance(event, Answer)])
        return zlib.crc32(repr(told).encode(errors="replace"))

    def _fail(self, fault: BaseException) -> NoReturn:
        """Leave the step as a pause does, since the user's `except Exception` would catch the fault."""
        self._has_stopped, self._fault = True, self._fault or fault
        raise StepPaused

    def _refuse(self, problem: str, advice: str = "") -> NoReturn:
        """Fail, for something that is wrong with the choice at hand."""
        self._fail(self._error(problem, self._here(), advice))

    def _after_stopping(self, options: Sequence[Any]) -> Any:
        """A choice in a handler, such as a `finally`, or after one that has swallowed the pause."""
        self._choices_since_stopping += 1
        if not self._fault and not _is_pausing(sys.exception()):
            self._fault = self._swallowed()
        if self._choices_since_stopping < _MOST_CHOICES_AFTER_A_PAUSE or not options:
            raise StepPaused
        # A loop that catches everything ends only if it gets answers.
        return options[Rng(self._choices_since_stopping).integers(len(options))]

    # Messages

    def _here(self) -> str:
        frame = _waiting_frames()[0]
        return line_of(frame, frame.f_lineno)

    def _first_line(self) -> str:
        return first_line_of_step(self._script)

    def _swallowed(self) -> GameError:
        return self._error(
            "swallows the exception by which a choice pauses it",
            self._line,
            "Write `except Exception:` in place of a bare `except:` or `except BaseException:`, and do not "
            "return from a `finally`.",
        )

    def _asks_differently(self, change: str, where: str) -> GameError:
        return self._error(
            "asks differently when it is run again",
            where,
            f"This time {change}. A step must depend on nothing but the position, its answers and its random "
            "draws: not on a global that changes, the clock, or an edit of the position while it waits.",
        )

    def _error(self, problem: str, where: str, advice: str = "") -> GameError:
        shown = [*map(reprlib.repr, self.given[-_ANSWERS_SHOWN:])]
        if len(self.given) > _ANSWERS_SHOWN:
            shown.insert(0, "...")
        answers = f"after the answers [{', '.join(shown)}] in this step" if shown else "before any answer"
        return GameError(
            f"{type(self._script).__name__}.step() {problem}, at {where}, {answers}. {advice}".strip()
        )


class _Asking:
    """In the block, `player` is the seat that is asked. The step may use that attribute in its own way."""

    def __init__(self, script: Any, player: int) -> None:
        self._own, self._player = vars(script), player

    def __enter__(self) -> None:
        self._own["player"], self._player = self._player, self._own["player"]

    def __exit__(self, *_: object) -> None:
        self._own["player"] = self._player


def repeat_redraw(script: Any, event: Redraw, player: int) -> None:
    with _Asking(script, player):
        script.resample(event.seat, Rng(event.seed))


def _who(player: int) -> str:
    return "chance" if player == CHANCE else f"player {player}"


def _waiting_frames() -> list[types.FrameType]:
    return [*frames_between(sys._getframe(), Run.finish.__code__)]


def _is_pausing(error: BaseException | None) -> bool:
    while error and not isinstance(error, StepPaused):
        error = error.__context__
    return error is not None


def rewind(script: Any) -> Pause:
    """Take a paused script back to the start of its step."""
    pause: Pause = script._pause
    if pause.changes is None:
        raise GameError(f"This {type(script).__name__} has been used for a playout, and cannot play on.")
    undo(pause.changes)
    vars(script).pop("_pause", None)
    return pause


def run_on(
    script: Any,
    earlier: Pause | None,
    answerer: Answerer | None = None,
    *,
    has_chance: bool,
    observer: Observer | None = None,
) -> None:
    """From the start of a step, through the log of `earlier`, to a choice without an answer or the end."""
    idle = 0  # steps in a row that have asked nobody
    may_draw = declared(script, "stochastic") or randomness.named_generators(script)
    with _drawing if may_draw else contextlib.nullcontext(), Patience():
        while earlier or not script.is_over():
            before = Memory(script, is_for_undoing=False) if idle == _IDLE_STEPS and not may_draw else None
            run = Run(script, earlier, answerer, has_chance)
            run.observer = observer
            if pause := run.finish():
                vars(script)["_pause"] = pause
                return
            earlier, idle = None, 0 if run.given else idle + 1
            Patience.note_progress()
            is_stuck = before and idle and before.is_complete and not before.changes()
            if is_stuck or idle == LONGEST_GAME:
                raise GameError(
                    f"{type(script).__name__}.step(), at {first_line_of_step(script)}, has run {idle:,} "
                    "times without asking anybody, and is_over() is still false. The game may never end."
                )
