"""Selection rules and evaluators as the command line names them."""

import dataclasses
import os
from typing import TYPE_CHECKING, Any, get_args

from playout.api.options import Evaluator, Selection
from playout.cli.failures import UsageError
from playout.cli.user_code import load_function

if TYPE_CHECKING:
    from playout.learning.model import Model

_RULES = {rule.__name__.lower(): rule for rule in get_args(Selection)}
_FIELDS = {name: [field.name for field in dataclasses.fields(rule)] for name, rule in _RULES.items()}
CONSTANTS = [*dict.fromkeys(name for names in _FIELDS.values() for name in names)]  # of all the rules


def read_selection(usual: Selection, selection: str | None = None, **given: Any) -> Selection:
    """The rule called `selection`, with the given constants.

    Without a name it is the `usual` rule if that has those constants, and otherwise the first rule that does.
    """
    constants = {name: value for name, value in given.items() if value is not None}
    names = [str(selection).lower()] if selection else [type(usual).__name__.lower(), *_RULES]
    name = next((name for name in names if name in _RULES and set(constants) <= set(_FIELDS[name])), None)
    if name is None:
        forms = ", ".join(f"{name} (with {', '.join(own)})" for name, own in _FIELDS.items())
        asked = f"{selection or 'one rule'}" + (f" with {', '.join(constants)}" if constants else "")
        raise ValueError(f"selection must be one of {forms}; not {asked}")
    rule: Selection = usual if isinstance(usual, _RULES[name]) else _RULES[name]()
    return dataclasses.replace(rule, **constants)


def load_evaluator(spec: str) -> "Evaluator | Model":
    """A model's file, or a function."""
    source, _, name = str(spec).rpartition(":")
    if os.path.isfile(spec) and not str(spec).endswith(".py"):
        from playout.learning.model import Model

        return Model.load(spec)
    if not source or not name.isidentifier():
        raise UsageError(
            f"there is no model {spec!r}. Any other evaluator is named as file.py:function or module:function"
        )
    return load_function(source, name)
