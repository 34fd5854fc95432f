"""`resample` on a step that waits.

The secrets change at the choice, so the step redraws them there whenever it is run again. If the choice is
another seat's, its options may have come from those secrets. They are then found anew, by redrawing at the
first line from which the attributes no longer change on the way to the choice.
"""

import contextlib
import dataclasses
from collections.abc import Callable
from typing import Any

from playout.contract.objects.comparing import first_difference
from playout.contract.scripts.pause import Early, Event, Pause, Redraw
from playout.contract.scripts.running import Observer, rewind, run_on
from playout.contract.scripts.undoing import Memory
from playout.native.rng import Rng


def redraw_at_pause(script: Any, resample: Callable[[Any, int, Any], Any], seat: int, rng: Any) -> Any:
    rng = rng if isinstance(rng, Rng) else Rng(int(rng.random() * (1 << 53)))
    event, is_own = Redraw(seat, rng.state), seat == script.player
    pause: Pause = vars(script).pop("_pause")  # so that `super().resample` logs nothing
    before = Memory(script)
    try:
        return resample(script, seat, rng)
    finally:
        changes = before.changes()
        script._pause = dataclasses.replace(
            pause,
            mark=pause.mark if is_own else 0,  # the variables may hold the secrets of the seat that is asked
            log=(*pause.log, event),
            changes=None if pause.changes is None else changes + pause.changes,
            is_stale=pause.is_stale or (bool(changes) and not is_own),
            unedited=None,
        )


def renew_options(script: Any) -> None:
    """They stay as they are if the step would not have asked this with the new secrets."""
    pause: Pause = script._pause
    script._pause = dataclasses.replace(pause, is_stale=False, question="")
    count = next((at for at, event in enumerate(pause.log[::-1]) if not isinstance(event, Redraw)), None)
    redraws = pause.log[len(pause.log) - count :] if count is not None else pause.log
    before = pause.log[: len(pause.log) - len(redraws)]
    before = before[:-1] if before and isinstance(before[-1], Early) else before
    if not pause.calm_line:
        finder = _CalmFinder(twin := script.copy())
        _run_again(twin, (*before, Early(script.player, pause.callers, 0)), finder)
        pause.calm_line.append(finder.line)
    if pause.calm_line[0]:
        log, twin = (
            (*before, Early(script.player, pause.callers, pause.calm_line[0]), *redraws),
            script.copy(),
        )
        with contextlib.suppress(Exception):
            _run_again(twin, log)
        later = twin._pause
        is_there = later and later.log == log and later.callers == pause.callers
        if is_there and first_difference(script, twin) is None:
            _run_again(script, log)


def _run_again(script: Any, log: tuple[Event, ...], observer: Observer | None = None) -> None:
    pause = dataclasses.replace(rewind(script), log=log)
    run_on(script, pause, has_chance=pause.has_chance, observer=observer)
    if script._pause:
        script._pause.mark, script._pause.calm_line = pause.mark, pause.calm_line


class _CalmFinder(Observer):
    """Finds the first `line` from which the attributes stay as they are; 0 if there is none."""

    def __init__(self, script: Any) -> None:
        self._script, self.line = script, 0
        self._memory: Memory | None = None

    def at_line(self, count: int) -> None:
        if not self._memory or self._memory.changes():
            self._memory, self.line = Memory(self._script, is_for_undoing=False), count

    def at_pause(self) -> None:
        if self._memory and self._memory.changes():
            self.line = 0
