"""A hidden position that has no text of its own, laid out by its attributes for one seat.

It is made from guesses at the position, and shows only what they agree on; see `masking.py`.
"""

import collections
import dataclasses
import enum
import re
import textwrap
import weakref
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from playout.contract.game import Game
from playout.contract.objects.anatomy import Sort, Unremarked, anatomy_of, attributes, is_array
from playout.contract.traits import traits_of
from playout.export.masking import UNKNOWN, common_text
from playout.export.owners import personal_parts

_WIDTH, _DEEPEST, _MOST_VALUES = 52, 4, 1500
_COLLECTIONS = (list, tuple, set, frozenset, collections.deque)
_BLANK = (": none", ": no")  # a seat's rows like these are left out
_SHORT_GROUP, _NO_BREAK = re.compile(r"\([^()]{,40}\)"), "\xa0"  # such as a card, which stays on one line
_OURS = ("player", "players", "rng", "_pause")

Column = Sequence[Any]  # one part of the position, in each of the guesses

_personal_by_players = weakref.WeakKeyDictionary[type, dict[int, set[str]]]()  # for each class of game


def text_for(versions: Sequence[Game], seat: int) -> str:
    """What a seat may read of a position."""
    first = versions[0]
    if _has_text(first) or not traits_of(first).hidden:
        return common_text(versions)
    by_seat: list[list[str]] = [[] for _ in range(first.players)]
    shared, writer, personal = list[str](), _Writer(), _personal_parts(first)
    for name, column in _parts(versions):
        if name in personal and all(_has_one_for_each(value, first.players) for value in column):
            for owner, rows in enumerate(by_seat):
                own = [value[owner] for value in column]
                written = (writer.row(*part) for part in (_parts(own) if _is_bare(own) else [(name, own)]))
                rows += [row for row in written if not row.endswith(_BLANK)]
        else:
            shared.append(writer.row(name, column))
    others = [(f"Seat {owner}", rows) for owner, rows in enumerate(by_seat) if owner != seat]
    groups = [(f"Seat {seat} (you)", by_seat[seat]), ("The table", shared), *others]
    return "\n".join("\n".join([title, *rows]) for title, rows in groups if rows)


def _has_text(value: object) -> bool:
    """Whether its author has said how it reads. A dataclass's text is only its attributes."""
    kind = type(value)
    is_generated = dataclasses.is_dataclass(value) and hasattr(kind.__repr__, "__wrapped__")
    has_repr = kind.__repr__ not in (object.__repr__, Game.__repr__) and not is_generated
    return kind.__str__ is not object.__str__ or has_repr


def _is_bare(column: Column) -> bool:
    return all(type(value) is type(column[0]) for value in column) and not _has_text(column[0])


def _parts(column: Column, *, inside: bool = False) -> Iterator[tuple[str, Column]]:
    """The attributes that are worth showing. Those of a game's engine or table count as its own."""
    own = [attributes(value) for value in column]
    for name, value in own[0].items():
        is_tool = anatomy_of(type(value)).sort in (Sort.LUCK, Sort.SINGULAR) or callable(value)
        is_ours = isinstance(value, Unremarked) or (isinstance(column[0], Game) and name in _OURS)
        if is_ours or (is_tool and not (value is None or isinstance(value, enum.Enum))):
            continue
        part = [one.get(name) for one in own]
        if isinstance(column[0], Game) and not inside and _is_bare(part):
            yield from ((f"{name} {inner}", values) for inner, values in _parts(part, inside=True))
        else:
            yield name, part


def _has_one_for_each(value: Any, players: int) -> bool:
    if isinstance(value, dict):
        return value.keys() == {*range(players)}
    return isinstance(value, list | tuple) and len(value) == players


def _personal_parts(state: Game) -> set[str]:
    """The parts with an item for each seat. A trial tells them from a pair of dice in a game for two."""
    known = _personal_by_players.setdefault(type(state), {1: set()})
    if state.players not in known:
        known[state.players] = personal_parts(state, _lists_by_seat)
    return known[state.players]


def _lists_by_seat(state: Game) -> dict[str, Any]:
    return {name: value for name, (value,) in _parts([state]) if _has_one_for_each(value, state.players)}


class _Writer:
    def __init__(self) -> None:
        self._left = _MOST_VALUES

    def row(self, name: str, column: Column) -> str:
        text = f"{name.strip('_').replace('_', ' ')}: {self._text(column, 0)}"
        text = _SHORT_GROUP.sub(lambda group: group[0].replace(" ", _NO_BREAK), text)
        lines = textwrap.fill(text, _WIDTH, initial_indent="  ", subsequent_indent="      ")
        return lines.replace(_NO_BREAK, " ")

    def _text(self, column: Column, depth: int) -> str:
        first, self._left = column[0], self._left - 1
        if depth > _DEEPEST or self._left < 0:
            return "…"
        if all(map(is_array, column)):
            return self._text([value.tolist() for value in column], depth + 1)
        if all(isinstance(value, _COLLECTIONS) and type(value).__str__ is object.__str__ for value in column):
            return self._items(column, depth)
        pairs: list[tuple[str, Column]]
        if all(isinstance(value, Mapping) and value.keys() == first.keys() for value in column):
            pairs = [(_word(key), [value[key] for value in column]) for key in sorted(first, key=_word)]
        elif _is_bare(column):
            pairs = [*_parts(column, inside=True)]
        else:
            return _word(first) if len({*map(_word, column)}) == 1 else UNKNOWN
        texts = [self._text(part, depth + 1) for _, part in pairs]
        if {*texts} == {UNKNOWN} and _is_bare(column):
            return UNKNOWN
        return _joined([f"{name} {text}" for (name, _), text in zip(pairs, texts, strict=True)], depth)

    def _items(self, column: Column, depth: int) -> str:
        """Secrets are given as counts."""
        if len({*map(len, column)}) > 1:
            return UNKNOWN
        lists = [sorted(one, key=_word) if isinstance(one, set | frozenset) else one for one in column]
        texts = [self._text(items, depth + 1) for items in zip(*lists, strict=True)]
        return f"{len(texts)} hidden" if {*texts} == {UNKNOWN} else _joined(texts, depth)


def _joined(texts: list[str], depth: int) -> str:
    text = (", " if any(" " in one for one in texts) else " ").join(texts)
    return f"({text})" if depth else text or "none"


def _word(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, enum.Enum) and type(value).__str__ in (enum.Enum.__str__, int.__repr__):
        return str(value.name)
    return "none" if value is None else str(value)
