"""Options written as text, for a game or a player."""

import ast
import re
from typing import Any

_OPTION_START = re.compile(r",\s*(?=[A-Za-z_]\w*\s*=)")


def read_options(text: str) -> dict[str, Any]:
    """`size=9,komi=7.5`. A value is a Python literal, true or false, or else text."""
    options = {}
    for item in _OPTION_START.split(text.strip().rstrip(",")) if text.strip() else ():
        name, equals, value = (part.strip() for part in item.partition("="))
        if not equals or not name.isidentifier():
            raise ValueError(f"{item!r} is not an option; write name=value, with commas between")
        if name in options:
            raise ValueError(f"the option {name} is given twice")
        try:
            options[name] = ast.literal_eval(value.title() if value.lower() in ("true", "false") else value)
        except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            options[name] = value
    return options
