"""Notices an edit by hand that running the waiting step again would undo.

Nothing is noted for this during play. The step is run again on a copy, which must then be like the script.
"""

import sys
import types
from typing import Any

from playout.contract.errors import GameError
from playout.contract.objects.comparing import first_difference
from playout.contract.objects.copying import copy_of
from playout.contract.randomness import drawing_from
from playout.contract.scripts.running import rewind, run_on
from playout.native.rng import Rng

# Those of Playout's modules that only pass a user's own calls on.
_GO_BETWEENS = ("playout.contract.scripts.script", "playout.contract.history", "playout.cli.")


def is_called_by_hand() -> bool:
    """Whether the caller's caller is outside any search. Nobody edits a search's own positions."""
    frame: types.FrameType | None = sys._getframe(2)
    while frame:
        module = str(frame.f_globals.get("__name__"))
        if module.startswith("playout.") and not module.startswith(_GO_BETWEENS):
            return False
        frame = frame.f_back
    return True


def refuse_lost_edits(script: Any) -> None:
    again = _run_again(script)
    if again is None or not (path := first_difference(script, again, ignores=_is_note)):
        return
    # What comes out differently each time, such as the time of day, has not been edited.
    other = _run_again(script)
    if other is not None and first_difference(again, other, ignores=_is_note) is None:
        raise GameError(
            f"`{path}` has been edited, or depends on what has, but "
            f"{type(script).__name__}.step() sets it on the way to the waiting choice, so the edit would be "
            "lost. Set it up in __init__, or change it in the step."
        )


def _run_again(script: Any) -> Any:
    """None if the step fails, which the next move will report."""
    try:
        pause = rewind(twin := copy_of(script))
        with drawing_from(Rng(0)):
            run_on(twin, pause, has_chance=pause.has_chance)
    except Exception:
        return None
    return twin


def _is_note(name: str, *_: Any) -> bool:
    return name == "_pause" or name.startswith("_playout")
