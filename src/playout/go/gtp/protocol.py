"""Lines of GTP: reading commands and their arguments, and writing replies."""

import math
import re
from typing import NamedTuple

LONGEST_LINE = 65_536
COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"

# Windows shells put a byte-order mark in front of what they pipe.
_DROPPED = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ufeff]")
_COMMAND = re.compile(r"(?:([0-9]+)(?: +|$))?([^ ]*) *(.*)")
_VERTEX = re.compile(r"([A-HJ-Za-hj-z])([0-9]{1,2})")
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")
_COLOURS = {"b": 0, "black": 0, "w": 1, "white": 1}


class GtpError(Exception):
    """A command fails. The text is the reply."""


class Command(NamedTuple):
    id: str
    name: str
    arguments: list[str]


def read_command(line: bytes) -> Command | None:
    """None for a line that is blank, or only a comment."""
    text = _DROPPED.sub("", line.decode(errors="surrogateescape")).partition("#")[0]
    if not (text := text.replace("\t", " ").strip(" ")):
        return None
    number, name, rest = _COMMAND.fullmatch(text).groups("")  # type: ignore[union-attr]
    return Command(number, name, [word for word in rest.split(" ") if word])


def reply(command: Command, text: str, *, failed: bool = False) -> str:
    """An empty line would end the reply early, so there is none inside it."""
    body = "\n".join(line for at, line in enumerate(text.splitlines()) if line.strip() or not at)
    return f"{'?' if failed else '='}{command.id} {body}\n\n"


def syntax_error(word: str, wanted: str) -> GtpError:
    return GtpError(f"syntax error: {word[:40]!a} is not {wanted}")


def is_colour(word: str) -> bool:
    return word.lower() in _COLOURS


def read_colour(word: str) -> int:
    if not is_colour(word):
        raise syntax_error(word, "a colour")
    return _COLOURS[word.lower()]


def read_vertex(word: str, size: int) -> int | None:
    """A move of `Go`, or None for a vertex that is off this board."""
    if word.lower() == "pass":
        return size * size
    if not (found := _VERTEX.fullmatch(word)):
        raise syntax_error(word, "a vertex")
    row, column = size - int(found[2]), COLUMNS.index(found[1].upper())
    return row * size + column if 0 <= row < size and column < size else None


def read_integer(word: str) -> int:
    if not _INTEGER.fullmatch(word):
        raise syntax_error(word, "a whole number")
    return int(word)


def read_number(word: str, *, least: float = -math.inf) -> float:
    try:
        number = float(word)
    except ValueError:
        number = math.nan
    if not (math.isfinite(number) and number >= least):
        raise syntax_error(word, "a number" if least == -math.inf else f"a number from {least:g} on")
    return number
