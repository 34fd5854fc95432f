"""Catches a game's own `copy` that shares something which `play` changes."""

import enum
from collections import deque
from collections.abc import Container, Iterator
from typing import Any

from playout.contract import glue
from playout.contract.errors import GameError
from playout.contract.game import Game
from playout.contract.values import ATOMS, attributes, is_array, same

# What is bigger, such as a model or a table, is taken to be shared on purpose.
_MOST_ITEMS = 50_000
_CONTAINERS = (list, dict, set, deque, bytearray)


class SharedParts:
    """Watches the mutable objects that a state and its copy both hold."""

    def __init__(self, state: Game, twin: Game, ignored: Container[str] = ()) -> None:
        self._game = type(state).__name__
        if twin is state or type(twin) is not type(state):
            returned = "self" if twin is state else type(twin).__name__
            advice = "" if twin is state else f" {glue.COPY.format(name=self._game)}"
            raise GameError(
                f"{self._game}.copy() returned {returned}. It must return a new {self._game}.{advice}"
            )
        self._watched: list[tuple[str, Any, Any]] = []
        if type(state).copy is Game.copy:
            return
        theirs = {id(part) for value in attributes(twin).values() for part in _mutable_parts(value)}
        for name, value in attributes(state).items():
            shared = (
                part for part in _mutable_parts(None if name in ignored else value) if id(part) in theirs
            )
            self._watched += [(name, part, part.copy()) for part in shared]

    def __bool__(self) -> bool:
        return bool(self._watched)

    def verify(self) -> None:
        """If a shared part has changed, put it back as it was and raise."""
        changed = [(name, part, former) for name, part, former in self._watched if not same(part, former)]
        for _, part, former in changed:
            _restore(part, former)
        if changed:
            raise GameError(
                f"{self._game}.copy() shares `{changed[0][0]}` with the original, so a move in one changes "
                "both. Copy it all the way down, or delete copy(): the inherited one does that."
            )


def _mutable_parts(value: Any) -> Iterator[Any]:
    waiting, seen, room = [value], set(), _MOST_ITEMS
    while waiting and room > 0:
        part = waiting.pop()
        if type(part) in ATOMS or id(part) in seen or callable(part) or isinstance(part, enum.Enum):
            continue
        seen.add(id(part))
        if is_array(part):
            room -= part.size
            if room > 0 and part.flags.writeable:
                yield part
        elif isinstance(part, (*_CONTAINERS, tuple)):
            room -= len(part)
            if room > 0:
                if not isinstance(part, tuple):
                    yield part
                waiting += part.values() if isinstance(part, dict) else part
        elif type(getattr(part, "__dict__", None)) is dict and type(part).__name__ != "module":
            waiting.append(vars(part))


def _restore(part: Any, former: Any) -> None:
    if is_array(part):
        part[...] = former
    else:
        part.clear()
        (part.update if isinstance(part, dict | set) else part.extend)(former)
