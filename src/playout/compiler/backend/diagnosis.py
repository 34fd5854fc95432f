"""Boils a page of Numba's errors down to the user's line, one sentence and a fix."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from playout.compiler.backend.kinds import Unsupported
from playout.compiler.explain import compile_error, method_error
from playout.contract.errors import CompileError
from playout.contract.game import Game

_OURS = tuple(str(Path(__file__).parents[2] / folder) + os.sep for folder in ("compiler", "native"))
_SIMPLER = "Write it with numbers, lists, tuples, arrays and loops."
_FIXED_LENGTH = (
    "Lists in attributes keep their length: make it as long as it can get, and count what is in use."
)

# What Numba says, what that means, and the fix. The first match counts.
_KNOWN = (
    (
        r"Unknown attribute '(append|pop|remove|insert|extend|clear)' of type View",
        r"\1() changes a list's length",
        _FIXED_LENGTH,
    ),
    (r"function (?:delitem|iadd)>.*\n\s*>>> \w+\(View", "this changes a list's length", _FIXED_LENGTH),
    (
        r"NameError: name '(\w+)' is not defined",
        r"the name \1 is not defined",
        "Check its spelling, or import it.",
    ),
    (r"Untyped global name '(\w+)'", r"\1 is not available in compiled code", _SIMPLER),
    (
        r"opcode \((?:GET_YIELD_FROM_ITER|SEND)\)",
        "it uses `yield from`",
        "Write `for item in ...: yield item`.",
    ),
    (r"opcode \(IMPORT_NAME\)", "it imports inside a function", "Move the import to the top of the file."),
    (r"opcode \(UNPACK_EX\)", "it unpacks with a *", "Use an index and a slice."),
    (r"^unreachable$|CALL_FUNCTION_EX", "a call has both *arguments and keywords", "Drop one of them."),
    (r"opcode \(STORE_GLOBAL\)", "it changes a global variable", "Keep what changes in an attribute."),
    (r"opcode \((\w+)\)", r"it uses a construct that is not supported (\1)", _SIMPLER),
    (
        r"Cannot unify (.+?) and (.+?) for",
        r"a variable is \1 at one time and \2 at another",
        "Keep it to one type.",
    ),
    (
        r"Can't unify return type from the following types: (.+)",
        r"a function returns values of different types (\1)",
        "Return one type on every path.",
    ),
    (
        r"Cannot infer the type of variable|imprecise type",
        "an empty list never gets an item",
        "Remove it, or fill it.",
    ),
    (r"Unknown attribute '(\w+)' of type (.+)", r"\2 has no \1 in compiled code", _SIMPLER),
    (
        r">>> setitem\((?:readonly|Table)",
        "it changes a constant",
        "Keep what changes in an attribute that __init__ sets.",
    ),
    (
        r">>> (?:static_)?getitem\((.+)\)",
        r"it cannot index like this (\1)",
        "Index a list with an int, and keep a tuple's items to one type.",
    ),
    (r">>> (\w+\(.*\))", r"\1 is not supported", _SIMPLER),
)
_PLAIN_WORDS = (
    (r"Literal\[(\w+)\]\([^()]*\)", r"\1"),
    (r"<iv=[^>]*>", ""),
    (r"View[0-9a-f]+", "list"),
    (r"\bGame\d+", "the game"),
    (r"unicode_type", "str"),
    (r"\b(int|float)64", r"\1"),
    (r"\b(Uni)?Tuple\(", "tuple("),
    (r"\bnone\b", "None"),
    (r"range_state_int64", "range"),
)


class Failure(NamedTuple):
    function: Any
    argument_types: Any
    error: Exception


def diagnose(cls: type[Game], failures: list[Failure], error: Exception) -> CompileError:
    """`failures` has the functions that failed, innermost first."""
    if isinstance(error, Unsupported):
        if isinstance(error.where, str):
            return method_error(cls, error.where, f"is at fault: {error.problem}", error.fix)
        return compile_error(cls, *_place(error.where, failures), error.problem, error.fix)
    # Numba also tries functions with types that it has not finished inferring.
    settled = [failure for failure in failures if all(kind.is_precise() for kind in failure.argument_types)]
    settled = [failure for failure in settled if _users(_where(failure))] or settled or failures
    cause = settled[0].error if settled else error
    return compile_error(cls, *_place(settled and _where(settled[0]), settled), *_meaning(cause))


def _where(failure: Failure) -> tuple[str, int]:
    text = str(failure.error)
    if getattr(place := getattr(failure.error, "loc", None), "line", None):
        return place.filename, place.line  # type: ignore[union-attr]
    if found := re.search(r"Raised from (.+) \((\d+)(?::\d+)?\)", text):
        return found[1], int(found[2])
    code = failure.function.__code__
    return code.co_filename, code.co_firstlineno


def _users(place: tuple[str, int]) -> bool:
    return not place[0].startswith(_OURS)


def _place(where: Any, failures: list[Failure]) -> tuple[str | None, int | None]:
    exact = [where if isinstance(where, tuple) else (where.filename, where.line)] if where else []
    return next(filter(_users, [*exact, *map(_where, failures)]), (None, None))


def _meaning(error: Exception) -> tuple[str, str]:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    for pattern, problem, fix in _KNOWN:
        if found := re.search(pattern, text):
            return _plain(found.expand(problem)), fix
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("Failed in ")]
    return _plain(lines[0].rstrip(".") if lines else type(error).__name__), _SIMPLER


def _plain(text: str) -> str:
    for pattern, word in _PLAIN_WORDS:
        text = re.sub(pattern, word, text)
    return text[:200]
