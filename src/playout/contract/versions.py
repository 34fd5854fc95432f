"""Which versions of Python are known, and how the newest hold a module's names."""

import sys
import types
from collections.abc import Mapping
from typing import Any

from playout.contract.errors import PlayoutError

NEWEST_PYTHON = (3, 15)
_LAZY_IMPORT: Any = getattr(types, "LazyImportType", None)


def require_known_python() -> None:
    """Each version changes the bytecode from which the search is compiled, and may do so without a sign."""
    if (running := tuple(sys.version_info[:2])) > NEWEST_PYTHON:
        raise PlayoutError(
            "This Playout runs on Python {}.{} at the latest and cannot read the bytecode of Python {}.{}, "
            "so upgrade Playout or use an earlier Python.".format(*NEWEST_PYTHON, *running)
        )


def global_value(namespace: Mapping[str, Any], name: str, default: Any = None) -> Any:
    """`namespace.get`, which carries out a lazy import as a use of the name would, if it can."""
    value = namespace.get(name, default)
    if type(value) is not _LAZY_IMPORT or not isinstance(namespace, dict):
        return value
    try:
        namespace[name] = value.resolve()
    except Exception:  # the error belongs to the line that uses the name, which may never run
        return default
    return namespace[name]
