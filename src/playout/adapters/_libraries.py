"""Importing an optional library, keeping it quiet, and refusing what cannot be searched."""

import contextlib
import importlib
import os
import reprlib
import sys
import threading
from collections.abc import Iterator
from typing import Any

from playout.contract.errors import GameError, PlayoutError

_PACKAGES = {"pyspiel": "open_spiel"}
_redirecting = threading.RLock()


class RefusedError(PlayoutError, ValueError):
    """A search of this game would give wrong answers."""

    def __str__(self) -> str:
        return f"{self.args[0]} cannot be searched: {self.args[1]}."


class NoFeaturesError(GameError, NotImplementedError):
    """An evaluator cannot guide this game, though it can be searched without one."""


class MissingLibraryError(PlayoutError, ImportError):
    """An optional library is not installed."""


def require(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        package = _PACKAGES.get(module, module)
        raise MissingLibraryError(f"{package} is not installed. Run: pip install {package}") from None


def wrong_type(wanted: str, value: object) -> TypeError:
    given = f"the class {value.__name__}" if isinstance(value, type) else type(value).__name__
    return TypeError(f"expected {wanted}, not {given}")


def require_flag(name: str, value: object, *allowed: object) -> None:
    if not any(value is other for other in (True, False, *allowed)):
        raise TypeError(f"{name} must be True or False, not {reprlib.repr(value)}")


def no_features(name: str, reason: str) -> NoFeaturesError:
    return NoFeaturesError(f"{name} has no features for an evaluator: {reason}.")


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Silence the process's standard error, where OpenSpiel's C++ prints each error that it raises."""
    with _redirecting:
        if sys.stderr:
            sys.stderr.flush()
        former, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
        try:
            os.dup2(nowhere, 2)
            yield
        finally:
            os.dup2(former, 2)
            os.close(former)
            os.close(nowhere)
