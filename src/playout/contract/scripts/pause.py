"""A step that waits for an answer, and all that it takes to run it up to there again."""

import dataclasses
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from playout.contract.objects.anatomy import Unremarked
from playout.contract.objects.comparing import same
from playout.contract.scripts.luck import Draws
from playout.contract.scripts.undoing import Former, Memory, bytes_of

_EVENT_BYTES = 24


class Answer(NamedTuple):
    """In a step's log: a choice, and what was chosen."""

    player: int
    count: int  # type: ignore[assignment]  # of the options
    place: int  # of the chosen one among them
    values: frozenset[Any] | None  # the options, if they are numbers, texts or tuples of those

    def place_again(self, chosen: Any, player: int, options: list[Any]) -> int | None:
        """Where it is among the options, whose order may be a set's. None if this is another choice."""
        if player != self.player or len(options) != self.count:
            return None
        if self.values is None:
            same_object = (at for at, option in enumerate(options) if option is chosen)
            return self.place if options[self.place] is chosen else next(same_object, self.place)
        try:
            if frozenset(options) != self.values:
                return None
        except TypeError:
            return None
        return self.place if options[self.place] == chosen else options.index(chosen)


class Early(NamedTuple):
    """A moment on the way to a choice."""

    player: int  # who is asked there
    callers: tuple[str, ...]  # the functions whose lines count
    line: int  # how many of those have begun in the step


class Redraw(NamedTuple):
    """In a step's log: a call of `resample` while the step was waiting for the next answer."""

    seat: int
    seed: int  # the state of its `rng`
    early: Early | None = None  # when it is repeated, if not at the choice; see `redrawing.py`


Event = Answer | Redraw | Draws


@dataclasses.dataclass(eq=False, repr=False)
class Pause(Unremarked):
    """Only its `mark` takes part in comparisons, since the rest knows secrets that `resample` redraws."""

    mark: int  # a digest of where the step waits and of its variables, or 0 if those may hold secrets
    options: list[Any]
    odds: list[Any] | None  # beside the options, where chance chooses
    question: str
    changes: list[Former] | None  # what leads back to the step's start. A playout does not keep that
    log: tuple[Event, ...]
    chosen: list[Any]  # the option of each answer in the log
    sources: list[Any]  # see `Luck`
    first_key: Any  # the game's own key at the step's start
    has_chance: bool  # the rules may call `chance`
    callers: tuple[str, ...]  # the functions that wait
    line: str  # of the choice
    is_stale: bool = False  # the step may have read secrets that have been redrawn since
    lines_after_changes: list[int] = dataclasses.field(default_factory=list)  # once known; copies share it
    # Before the first move, the position may still be set up by hand.
    unedited: Memory | None = None
    edits: list[Former] = dataclasses.field(default_factory=list)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pause) and self.mark == other.mark

    def __hash__(self) -> int:
        return self.mark

    def __repr__(self) -> str:
        return f"Pause({self.mark})"

    def note_edits(self) -> list[Former]:
        if self.unedited:
            self.edits = self.unedited.changes(ignored="_playout")
        return self.edits

    def __getstate__(self) -> dict[str, Any]:
        self.note_edits()
        return vars(self) | {"unedited": None}

    def _playout_copy(self, copied: Callable[[Any], Any]) -> "Pause":
        twin = object.__new__(Pause)
        vars(twin).update(self.__getstate__())
        for name in ("options", "changes", "chosen", "sources", "edits"):
            setattr(twin, name, copied(getattr(self, name)))
        return twin

    def __sizeof__(self) -> int:
        return bytes_of(self.changes or []) + _EVENT_BYTES * (len(self.options) + len(self.log))


def place_of(option: Any, options: Sequence[Any]) -> int | None:
    """That of the very object, or else of an equal one, or else of one that looks the same."""
    for is_it in (operator.is_, _are_equal, same):
        for place, other in enumerate(options):
            if is_it(other, option):
                return place
    return None


def _are_equal(one: Any, other: Any) -> bool:
    try:
        return bool(one == other)
    except (ValueError, RuntimeError):  # it compares arrays, or goes round a cycle
        return same(one, other)


def places_of_firsts(options: Sequence[Any]) -> list[int]:
    """For each option, the place of the first that equals it. Equal options count as one."""
    found: list[int] = []
    hashed: dict[Any, int] = {}
    for place, option in enumerate(options):
        try:
            found.append(hashed.setdefault(option, place))
        except TypeError:
            found.append(next((first for first in found if _are_equal(options[first], option)), place))
    return found
