"""A node as the viewer knows it: by its path, so that two routes to one position stay apart."""

import itertools

from playout.contract.picture import Picture
from playout.contract.validation import Turn

# Ids are never used twice, so a click on a tree that has just been replaced cannot hit another node.
_ids = itertools.count(1)


def is_exact(label: int) -> bool:
    """Whether a sequel stands for one position or observation, and not for all the rare ones together."""
    return bool(label & 1)


class Place:
    """The end of one path from the root. `link` is the kind of turn that its last step was taken in.

    Where moves alone do not fix a position, a move is followed by a *sequel*: a step that says which of the
    move's possible results came about. A joint move is two steps too: the searcher's choice, and below it the
    other seats' choices as a sequel, which is called a *reply*.
    """

    __slots__ = ("below", "code", "depth", "id", "link", "name", "parent", "picture")

    def __init__(self, parent: "Place | None", code: int, link: Turn) -> None:
        self.id = next(_ids)
        self.parent, self.code, self.link = parent, code, link
        self.depth: int = parent.depth + 1 if parent else 0
        self.below: dict[int, Place] = {}
        self.name: str | None = None
        self.picture: Picture | None = None  # the detailed one, once it has been shown

    def path(self) -> "list[Place]":
        """From the root down to here."""
        places = [self]
        while places[-1].parent:
            places.append(places[-1].parent)
        return places[::-1]

    @property
    def is_reply(self) -> bool:
        """Whether it is the other seats' part of a joint move."""
        return self.link == Turn.SEQUEL and self.parent is not None and self.parent.link == Turn.SIMULTANEOUS
