"""`resample` on a step that waits.

The secrets change at the choice, so the step redraws them whenever it is run again. But it may have read them
on its way there: into a variable, or into another seat's options. So the redraw is moved up, to the first
line from which it leads to the same choice with the same attributes.
"""

import bisect
import contextlib
import dataclasses
from collections.abc import Callable
from typing import Any

from playout.contract.objects.comparing import first_difference
from playout.contract.scripts.pause import Early, Event, Pause, Redraw
from playout.contract.scripts.running import Observer, repeat_redraw, rewind, run_on
from playout.contract.scripts.undoing import Memory
from playout.contract.values import canonical
from playout.native.rng import Rng


def redraw_at_pause(script: Any, resample: Callable[[Any, int, Any], Any], seat: int, rng: Any) -> Any:
    """The attributes change, and the step's variables do not. `move_redraws_up` sees to those."""
    rng = rng if isinstance(rng, Rng) else Rng(int(rng.random() * (1 << 53)))
    event = Redraw(seat, rng.state)
    pause: Pause = vars(script).pop("_pause")  # so that `super().resample` logs nothing
    before = Memory(script)
    try:
        return resample(script, seat, rng)
    finally:
        changes = before.changes()
        script._pause = dataclasses.replace(
            pause,
            # The variables may hold the secrets of the seat that is asked.
            mark=pause.mark if seat == script.player else 0,
            log=(*pause.log, event),
            changes=None if pause.changes is None else changes + pause.changes,
            is_stale=pause.changes is not None and bool(pause.is_stale or changes or not pause.mark),
            unedited=None,
        )


def move_redraws_up(script: Any) -> None:
    """They stay at the choice if the step would not have asked this with the new secrets."""
    pause: Pause = script._pause
    before = pause.log  # without the redraws at its end
    while before and isinstance(before[-1], Redraw):
        before = before[:-1]
    redraws = [event for event in pause.log[len(before) :] if isinstance(event, Redraw)]
    is_own = all(redraw.seat == script.player for redraw in redraws)
    script._pause = dataclasses.replace(pause, is_stale=False, question=pause.question if is_own else "")

    early, late = [one for one in redraws if one.early], [one for one in redraws if not one.early]

    def run_again(state: Any, line: int) -> tuple[Event, ...]:
        """At line 0, the redraws become part of the step's start, which machine code can begin from."""
        moment = Early(state.player, pause.callers, line)
        log = *before, *early, *(redraw._replace(early=moment) for redraw in late if line)
        earlier = dataclasses.replace(rewind(state), log=log)
        for redraw in () if line else late:
            repeat_redraw(state, redraw, moment.player)
        run_on(state, earlier, has_chance=pause.has_chance)
        return log

    def fits(line: int) -> bool:
        with contextlib.suppress(Exception):
            log = run_again(twin := script.copy(), line)
            later, twin._pause.mark = twin._pause, pause.mark
            is_there = later.log == log and later.callers == pause.callers
            is_alike = not is_own or _told(later) == _told(pause)
            return is_there and is_alike and first_difference(script, twin) is None
        return False

    line = 0
    if not fits(line):
        lines = _lines_after_changes(script, (*before, *early))
        if (place := bisect.bisect_left(lines, True, key=fits)) == len(lines):
            return
        line = lines[place]
    run_again(script, line)
    script._pause.lines_after_changes = pause.lines_after_changes
    if redraws[-1].seat != script.player:
        script._pause.mark = 0


def _told(pause: Pause) -> str:
    return canonical([pause.question, pause.options])


def _lines_after_changes(script: Any, log: tuple[Event, ...]) -> list[int]:
    pause: Pause = script._pause
    if not pause.lines_after_changes:
        finder = _ChangeFinder(twin := script.copy())
        run_on(twin, dataclasses.replace(rewind(twin), log=log), has_chance=pause.has_chance, observer=finder)
        pause.lines_after_changes[:] = finder.lines
    return pause.lines_after_changes[1:]


class _ChangeFinder(Observer):
    """Lists the first line, and each one before which the attributes have changed."""

    def __init__(self, script: Any) -> None:
        self._script, self.callers, self.lines = script, script._pause.callers, list[int]()
        self._memory: Memory | None = None

    def at_line(self, count: int) -> None:
        if not self._memory or self._memory.changes():
            self._memory = Memory(self._script, is_for_undoing=False)
            self.lines.append(count)
