"""What the calls between `step` and a choice hold, which the position's attributes do not show."""

import dis
import enum
import functools
import inspect
import itertools
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from playout.contract.objects.anatomy import ATOMS, Sort, anatomy_of
from playout.contract.scripts.undoing import Memory
from playout.contract.values import canonical

_DEEPEST = 3
_NO_FALL_THROUGH = (
    "RETURN_VALUE",
    "RETURN_CONST",
    "RAISE_VARARGS",
    "RERAISE",
    "JUMP_FORWARD",
    "JUMP_BACKWARD",
)


class CallSite(NamedTuple):
    """A place at which a function waits for another."""

    name: str  # the function's, and the call's number in it
    live: tuple[str, ...]  # the variables that may still be read
    has_handler: bool  # an exception from here runs some of the function's code


def frames_between(inner: types.FrameType | None, outer: types.CodeType) -> Iterator[types.FrameType]:
    """The user's frames, from the innermost outwards, up to one that runs `outer`."""
    while inner and inner.f_code is not outer:
        if is_users(inner):
            yield inner
        inner = inner.f_back


def is_users(frame: types.FrameType) -> bool:
    return not str(frame.f_globals.get("__name__")).startswith("playout.contract.")


def line_of(frame: types.FrameType, line: int) -> str:
    return f'"{frame.f_code.co_filename}", line {line}'


def first_line_of_step(script: Any) -> str:
    code = getattr(inspect.unwrap(type(script).step), "__code__", None)
    return f'"{code.co_filename}", line {code.co_firstlineno}' if code else "its start"


def call_in(frame: types.FrameType) -> CallSite:
    return _call_at(frame.f_code, frame.f_lasti)


@functools.lru_cache(maxsize=4096)
def _call_at(code: types.CodeType, offset: int) -> CallSite:
    steps, handlers = [*dis.get_instructions(code)], dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
    places = {step.offset: at for at, step in enumerate(steps)}
    here = max(at for at, step in enumerate(steps) if step.offset <= offset)

    def handlers_of(at: int) -> list[int]:
        return [places[one.target] for one in handlers if one.start <= steps[at].offset < one.end]

    def following(at: int) -> list[int]:
        step = steps[at]
        onward = [] if step.opname.startswith(_NO_FALL_THROUGH) or at + 1 == len(steps) else [at + 1]
        return onward + handlers_of(at) + ([places[step.argval]] if step.opcode in dis.hasjrel else [])

    def is_read_later(name: str) -> bool:
        waiting, seen = following(here), set[int]()
        while waiting:
            if (at := waiting.pop()) not in seen:
                seen.add(at)
                if (use := _first_use(steps[at], name)) == "LOAD":
                    return True
                waiting += [] if use else following(at)
        return False

    # A comprehension or a lambda is as a rule used up where it is written. A def may be called at any time.
    inner = [one for one in code.co_consts if isinstance(one, types.CodeType) and one.co_name.isidentifier()]
    live = {name for one in (code, *inner) for name in one.co_freevars}
    live.update(filter(is_read_later, (*code.co_varnames, *code.co_cellvars)))
    number = sum(step.opname in ("CALL", "CALL_KW", "CALL_FUNCTION_EX") for step in steps[:here])
    order = dict.fromkeys((*code.co_varnames, *code.co_cellvars, *code.co_freevars))
    return CallSite(
        f"{code.co_name}.{number}", tuple(filter(live.__contains__, order)), bool(handlers_of(here))
    )


def _first_use(step: dis.Instruction, name: str) -> str | None:
    """LOAD, STORE or DELETE. One instruction may stand for two, as STORE_FAST_LOAD_FAST does."""
    if step.opcode not in (*dis.haslocal, *dis.hasfree) or step.opname == "LOAD_FAST_AND_CLEAR":
        return None
    verbs = [word for word in step.opname.split("_") if word in ("LOAD", "STORE", "DELETE")]
    names = step.argval if isinstance(step.argval, tuple) else (step.argval,)
    return next((verb for verb, one in zip(verbs, names, strict=False) if one == name), None)


def describe_variables(state: Any, frames: list[types.FrameType]) -> list[Any]:
    """Where each call waits, and its variables that still matter. An object of the position is a number."""
    numbers: dict[int, int] = {}

    def described(value: Any, depth: int) -> Any:
        if type(value) in ATOMS:
            return value
        anatomy = anatomy_of(type(value))
        if anatomy.sort is Sort.VALUE or isinstance(value, enum.Enum | type):
            return canonical(value)
        if value is state or anatomy.sort is not Sort.READABLE or not depth:
            return type(value).__name__
        if anatomy.blank:
            if not numbers:
                owned = Memory(state, is_for_undoing=False).objects
                numbers.update((id(one), at) for at, one in enumerate(owned))
            if id(value) in numbers:
                return [numbers[id(value)]]
        parts = [described(part, depth - 1) for part in anatomy.parts(value)]
        is_set = anatomy.base in (set, frozenset)
        frame = None if anatomy.build else anatomy.frame(value)
        return type(value).__name__, frame, sorted(map(repr, parts)) if is_set else parts

    found = []
    for frame in frames:
        call, values = call_in(frame), frame.f_locals
        found.append((call.name, [described(values.get(name), _DEEPEST) for name in call.live]))
    return found


class Alarms:
    """Counts the lines of some functions as they run, and calls an action at a given count."""

    def __init__(self) -> None:
        self._alarms: list[_Alarm] = []
        self._former: Any = None

    def add(self, names: tuple[str, ...], line: int | None, action: Callable[[int], None]) -> None:
        """Call `action(count)` before the `line`th line that these functions run, or with None each."""
        if not self._alarms:
            self._former = sys.gettrace()
            sys.settrace(self._trace)
        self._alarms.append(_Alarm(names, line, action, itertools.count(1)))

    def _trace(self, frame: types.FrameType, event: str, _: Any) -> Any:
        concerned = [alarm for alarm in self._alarms if frame.f_code.co_qualname in alarm.names]
        for alarm in concerned if event == "line" else ():
            count = next(alarm.counts)
            if alarm.line is None or alarm.line == count:
                alarm.action(count)
            if alarm.line == count:
                self._alarms.remove(alarm)
                if not self._alarms:
                    sys.settrace(self._former)
        return self._trace if concerned else None

    def cancel(self) -> None:
        if self._alarms:
            self._alarms = []
            sys.settrace(self._former)


class _Alarm(NamedTuple):
    names: tuple[str, ...]
    line: int | None
    action: Callable[[int], None]
    counts: Iterator[int]
