"""What is particular about copying and comparing an environment: its spaces, and what it draws with."""

import array
import re
from typing import Any

from playout.adapters._screens import copy_part, is_screen_part, shows_pixels
from playout.adapters._spaces import SPACE_LUCK, is_space
from playout.contract.objects import comparing
from playout.contract.objects.anatomy import Sort, anatomy_of, is_generator
from playout.contract.objects.copying import CannotCopy, Copier, Way
from playout.contract.objects.reach import Reach, reach_of

# The methods of an environment or a state that a search calls.
SEARCHED = (
    *("step", "observe", "action_masks", "get_legal_actions", "move", "is_game_over", "game_result"),
    *("get_possible_actions", "take_action", "is_terminal", "get_reward", "get_current_player"),
    *("getPossibleActions", "takeAction", "isTerminal", "getReward", "getCurrentPlayer"),
)


class IdleDraws:
    """Stands in for the generator of a grid world whose draws decide nothing."""

    def random(self) -> float:
        return 0.5


def reach_of_subject(subject: Any) -> Reach:
    return reach_of(type(subject), SEARCHED)


class SubjectCopier(Copier):
    def may_share(self, value: Any) -> bool:
        """A class's space or a module's generator has the caller's luck in it."""
        parts = value.values() if isinstance(value, dict) else value if type(value) is tuple else ()
        return not (is_space(type(value)) or is_generator(value) or is_space(type(next(iter(parts), None))))

    def way_for(self, kind: type) -> Way:
        if kind is type(SPACE_LUCK):
            return Copier.itself
        if is_screen_part(kind):
            return SubjectCopier._screen_part
        if is_space(kind):
            return SubjectCopier._space
        way = super().way_for(kind)
        return SubjectCopier.array if way is Copier.array else way

    def _screen_part(self, value: Any, depth: int) -> Any:
        twin = self.copies[id(value)] = copy_part(value, lambda part: self.twin(part, depth))
        return twin

    def _space(self, value: Any, depth: int) -> Any:
        """Left to itself, a space seeds a generator from the system when it is first sampled."""
        twin = self.mutable(value, 0)
        if getattr(twin, "_np_random", None) is None:
            twin._np_random = SPACE_LUCK
        return twin

    def array(self, value: Any, depth: int) -> Any:
        if value.base is not None and shows_pixels(value):
            raise CannotCopy(value, "view of a Surface's pixels")
        return super().array(value, depth)


def is_opaque(value: Any) -> bool:
    """Whether it may hold state that `difference` cannot see, as a simulator in C++ does."""
    is_closed = anatomy_of(type(value)).sort is Sort.OPAQUE or isinstance(value, bytearray | array.array)
    return is_closed and is_data(value) and not hasattr(value, "equals")  # a data frame can be compared


def is_data(value: Any) -> bool:
    """Whether a value is part of a position. Code, generators and rendering objects are not."""
    is_luck = is_generator(value) or isinstance(value, IdleDraws | type(SPACE_LUCK))
    return not (is_luck or callable(value) or is_screen_part(type(value)))


def difference(left: Any, right: Any) -> str | None:
    """The path of an attribute in which two environments differ, or None if none is found."""
    path = comparing.difference(
        left, right, rigour=comparing.Rigour.CONTENTS, alike=comparing.are_equal, ignores=_is_ignored
    )
    return path and re.split(r"\[|\.<", path)[0].removeprefix("self").removeprefix(".")


def _is_ignored(name: str, one: Any, other: Any) -> bool:
    is_luck = name == "_np_random_seed" or one is SPACE_LUCK or other is SPACE_LUCK
    return is_luck or is_screen_part(type(one))
