"""What the page may ask for. Values are numbers, a few words, or a move: nothing names a file or module."""

import json
from collections.abc import Callable
from typing import Any

from playout.viewer.history import NO_SEAT

LONGEST_MESSAGE = 1024
SPEEDS = 8
MODES = ("watch", "compare", "play")

Check = tuple[Callable[[Any], bool], str]


class BadMessageError(Exception):
    """The page has asked for something that cannot be done. The search goes on."""


def _whole(low: int, high: int) -> Check:
    return lambda value: type(value) is int and low <= value <= high, f"a whole number from {low} to {high}"


def _number(low: float, high: float) -> Check:
    return (
        lambda value: type(value) in (int, float) and low <= value <= high,
        f"a number from {low:g} to {high:g}",
    )


_FLAG: Check = (lambda value: type(value) is bool, "true or false")
_TEXT: Check = (lambda value: type(value) is str, "text")
_PANE, _ID = _whole(0, 1), _whole(0, 2**53)
_COMMANDS: dict[str, dict[str, Check]] = {
    "run": {},
    "pause": {},
    "step_phase": {},
    "step_simulation": {},
    "restart": {},
    "reseed": {},
    "undo": {},
    "resign": {},
    "review": {"ply": _ID},
    "review_by": {"plies": _whole(-(2**53), 2**53)},
    "set_mode": {"mode": (lambda value: value in MODES, f"one of {', '.join(MODES)}")},
    "set_speed": {"speed": _whole(0, SPEEDS - 1)},
    "set_c": {"pane": _PANE, "c": _number(0, 1e300)},
    "set_loop": {"loop": _FLAG, "limit": _whole(2, 2000)},
    "set_budget": {"nodes": _whole(20, 2000)},
    "set_seat": {"seat": _whole(NO_SEAT, 63)},
    "set_seconds": {"seconds": _number(0.001, 3600)},
    "open": {"pane": _PANE, "node": _ID},
    "inspect": {"pane": _PANE, "node": _ID},
    "play": {"turn": _ID, "move": _ID},
    "play_typed": {"turn": _ID, "text": _TEXT},
    "play_named": {"name": _TEXT},
}


def parse(text: str | None) -> tuple[str, dict[str, Any]]:
    """A command's name and its checked arguments."""
    if text is None:
        raise BadMessageError("A message must be text.")
    if len(text) > LONGEST_MESSAGE:
        raise BadMessageError(f"A message may have at most {LONGEST_MESSAGE} characters.")
    try:
        message = json.loads(text)
    except (ValueError, RecursionError):
        raise BadMessageError("A message must be JSON.") from None
    name = message.pop("type", None) if isinstance(message, dict) else None
    if not isinstance(name, str) or name not in _COMMANDS:
        raise BadMessageError(f"A message needs a type: one of {', '.join(_COMMANDS)}.")
    fields = _COMMANDS[name]
    if message.keys() != fields.keys():
        raise BadMessageError(f"{name} takes {', '.join(fields) or 'no arguments'}.")
    for field, (accepts, expected) in fields.items():
        if not accepts(message[field]):
            raise BadMessageError(f"{field} must be {expected}.")
    return name, message
