"""`str.format` and `%`, for templates that are known while compiling.

A template is parsed into nested tuples `(literal, field, rest)`, which end with `(literal, None, None)`. A
parser returns None for a template that it leaves to the interpreter.
"""

import operator
import re
import string
from typing import Any

from playout.compiler.runtime.primitives import expanded, interpreted, is_fixed, names_of, static

_MOST_FIELDS = 20  # of a template, since each is expanded inside the one before
_PERCENT = re.compile(r"%(?:(-|\+?0?)([1-9][0-9]{0,3})?([dirsx]|(?:\.[0-9])?f)|(%)|)")
_CONVERSIONS = {None: None, "s": str, "r": repr, "a": ascii}
_FORMAT = str.format  # in compiled code, that expression means the runtime's method


def _linked(literals: list[str], fields: list[Any]) -> Any:
    rest: Any = literals[-1], None, None
    for literal, field in zip(literals[-2::-1], fields[::-1], strict=True):
        rest = literal, field, rest
    return rest if len(fields) <= _MOST_FIELDS else None


def _read_braces(template: str, count: int, names: tuple[str, ...]) -> Any:
    literals, fields = [""], list[Any]()
    try:
        parts = [*string.Formatter().parse(template)]
    except ValueError:
        return None
    given = [name.partition(".")[0] for _, name, _, _ in parts if name is not None]
    automatic = iter(range(len(given)))
    if "" in given and any(name.isdecimal() for name in given):
        return None
    for literal, name, spec, conversion in parts:
        literals[-1] += literal
        if name is not None:
            name, *path = name.split(".")
            key = next(automatic) if not name else int(name) if name.isdecimal() else name
            if key not in (*range(count), *filter(str.isidentifier, names)):
                return None
            if "{" in (spec or "") or conversion not in _CONVERSIONS or not all(map(str.isidentifier, path)):
                return None
            literals.append("")
            fields.append((key, tuple(path), _CONVERSIONS[conversion], spec))
    return _linked(literals, fields)


def _read_percents(template: str, count: int) -> Any:
    literals, fields, end = [""], list[Any](), 0
    for found in _PERCENT.finditer(template):
        flags, width, letter, percent = found.groups("")
        literals[-1], end = literals[-1] + template[end : found.start()] + percent, found.end()
        if not (letter or percent):
            return None
        if letter:
            is_text = letter in "sr"
            spec = "<" if flags == "-" else ">" if is_text else flags
            conversion = _CONVERSIONS[letter] if is_text else _FOR_PERCENT[letter[-1]]
            literals.append("")
            fields.append((len(fields), (), conversion, spec + width + letter * (letter[-1] in "xf")))
    literals[-1] += template[end:]
    return _linked(literals, fields) if len(fields) == count else None


def _whole(number: Any) -> int:
    if isinstance(number, str):
        raise TypeError
    return int(number)


def _real(number: Any) -> float:
    if isinstance(number, str):
        raise TypeError
    return float(number)


_FOR_PERCENT = {"d": _whole, "i": _whole, "x": operator.index, "f": _real}


@expanded
def _followed(value: Any, path: Any) -> Any:
    return _followed(getattr(value, path[0]), path[1:]) if path else value


@expanded
def _filled(template: Any, values: Any, named: Any) -> Any:
    literal, field, rest = template
    if field is None:
        return literal
    key, path, conversion, spec = field
    value = _followed(getattr(named, key) if isinstance(key, str) else values[key], path)
    text = format(value if conversion is None else conversion(value), spec)
    return literal + text + _filled(rest, values, named)


@expanded
def fill_braces(template: str, values: Any, named: Any) -> Any:
    parts = static(_read_braces, template, len(values), names_of(named)) if is_fixed(values) else None
    return (
        interpreted(_FORMAT, template, *values, **named) if parts is None else _filled(parts, values, named)
    )


@expanded
def fill_percents(template: str, given: Any) -> Any:
    values = given if isinstance(given, tuple) else (given,)
    parts = static(_read_percents, template, len(values)) if is_fixed(values) else None
    return interpreted(operator.mod, template, given) if parts is None else _filled(parts, values, None)
