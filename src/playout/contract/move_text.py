"""Moves from text: by name where they can be listed, and by their form where they are sampled."""

import math
import numbers
import re
import reprlib
from collections.abc import Iterator, Sequence
from typing import Any

from playout.contract.errors import IllegalMoveError

WORD = re.compile(r"[^\s,;()\[\]]+")
_MOVES_LISTED = 30

Named = Sequence[tuple[str, Any]]


def listing(names: list[str]) -> str:
    rest = f" and {len(names) - _MOVES_LISTED} more" if len(names) > _MOVES_LISTED else ""
    return " ".join(names[:_MOVES_LISTED]) + rest


def illegal_move(shown: str, legal: list[str]) -> IllegalMoveError:
    return IllegalMoveError(f"{shown} is not a legal move here. The legal moves are: {listing(legal)}")


def join_names(names: list[str]) -> str:
    """A joint move, from the name of each seat's choice."""
    return ",".join(f"({name})" if "," in name else name for name in names)


def by_name(text: str, named: Named) -> Any:
    """The one move with exactly this name, or else without brackets and spaces, or else in any case."""
    for simplify in (str, _bare, lambda name: _bare(name).casefold()):
        matches = [move for name, move in named if simplify(name) == simplify(text)]
        if len(matches) == 1:
            return matches[0]
    raise illegal_move(reprlib.repr(text), [name for name, _ in named])


def _bare(name: str) -> str:
    return ",".join(name.strip().strip("()[]").replace(",", " ").split())


def joint_by_name(text: str, menus: Sequence[Named]) -> tuple[Any, ...]:
    """Each seat's choice in turn. The longest name that fits is taken."""
    words, choices = WORD.findall(text), list[Any]()
    for menu in menus:
        split = [(WORD.findall(name), move) for name, move in menu]
        fitting = [
            (len(name), name == words[: len(name)], move)
            for name, move in split
            if [*map(str.casefold, name)] == [*map(str.casefold, words[: len(name)])]
        ]
        if not fitting:
            break
        length, _, choice = max(fitting, key=lambda fit: fit[:2])
        words, choices = words[length:], [*choices, choice]
    if words or len(choices) < len(menus):
        example = join_names([menu[0][0] for menu in menus])
        raise IllegalMoveError(
            f"{reprlib.repr(text)} is not a legal move here. It needs a choice for each seat, as in {example}"
        )
    return tuple(choices)


def like_sample(text: str, sample: Any, example: str) -> Any:
    """Read a sampled move: text if `sample` is text, and otherwise numbers in the form that it has."""
    words = iter(WORD.findall(text))
    try:
        move = text.strip() if isinstance(sample, str) else _filled(sample, words)
        if text.strip() and (isinstance(sample, str) or next(words, None) is None):
            return move
    except (ValueError, OverflowError):
        pass
    except TypeError:
        raise IllegalMoveError(
            f"a move such as {example} cannot be read from text unless the game has parse_move"
        ) from None
    raise IllegalMoveError(f"{reprlib.repr(text)} is not a move here. One looks like this: {example}")


def _filled(form: Any, words: Iterator[str]) -> Any:
    if type(form) in (tuple, list):
        return type(form)([_filled(part, words) for part in form])
    if getattr(form, "ndim", 0):
        array = form.copy()
        array[...] = _filled(form.tolist(), words)
        return array
    if not isinstance(form, str | numbers.Real):
        raise TypeError
    word = next(words, "")
    if isinstance(form, bool):
        return bool(("false", "true").index(word.lower()))
    value = type(form)(word)  # type: ignore[call-arg]
    if not word or (not isinstance(value, str) and not math.isfinite(value)):
        raise ValueError
    return value
