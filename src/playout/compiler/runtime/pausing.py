"""Leaving nested calls at once, past every handler, with a digest of what their variables hold.

`emit/pausing.py` writes the code of the primitives here.
"""

from collections.abc import Callable
from typing import Any, NoReturn

from playout.compiler.runtime.digests import absorb, fold_state
from playout.compiler.runtime.primitives import context, expanded, hand_over, is_flat, position_at
from playout.compiler.runtime.visits import Visits
from playout.native.primitives import out_of_line


def until_paused(function: Callable[[], object]) -> bool:
    """Call the function. True if it has paused, and False if it has returned."""
    hand_over()


def leave(**values: Any) -> NoReturn:
    """Go back to `until_paused`. No `except`, `finally` or `with` runs on the way."""
    hand_over()


def kept(name: str) -> Any:
    """One of the values of the latest `leave`. They lie on the heap."""
    hand_over()


def provide(constant: Any) -> None:
    """Give `provided` its answer, for code that the user's functions call and so pass nothing of ours to."""


def provided() -> Any:
    hand_over()


@expanded
def pause(wants_digest: bool, digest: int, **values: Any) -> NoReturn:
    """`leave`. The context gets a digest of the calls that were under way, and of their live variables."""
    own = context()
    own.wants_digest, own.pause_digest, own.is_digest_partial = wants_digest, digest, not wants_digest
    leave(visits=Visits(), **values)


@expanded
def note_number(number: int) -> None:
    context().pause_digest = absorb(context().pause_digest, number)


@expanded
def note_unreadable() -> None:
    context().is_digest_partial = True


@out_of_line
def note_variable(value: Any) -> None:
    context().pause_digest = with_variable(value, context().pause_digest)


@expanded
def with_variable(value: Any, digest: int) -> int:
    """An object of the position counts by its place there, and any other by what it holds."""
    position, visits = position_at(context().heap), kept("visits")
    if value is position:
        return absorb(digest, 1)
    if not (isinstance(value, (int, float, str, range)) or is_flat(position) or visits.count_):
        fold_state(position, 0, visits)
    digest = fold_state(value, digest, visits)
    context().is_digest_partial |= visits.put_off_ != 0
    return digest
