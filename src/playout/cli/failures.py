"""Ends the command with one clear message: status 2 for a usage error, 1 for a failure."""

import contextlib
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path

from playout.contract.errors import GameOverError, IllegalMoveError, PlayoutError

_PACKAGE = Path(__file__).parents[1]


class UsageError(Exception):
    """The command line asks for something that does not exist or cannot be done."""


@contextlib.contextmanager
def as_usage_errors(prefix: str = "") -> Iterator[None]:
    """For code that checks arguments, and runs nothing of the user's."""
    try:
        yield
    except (ValueError, TypeError) as error:
        raise UsageError(f"{prefix}{error}") from None


@contextlib.contextmanager
def refusals_as_usage_errors(prefix: str = "") -> Iterator[None]:
    """For code that checks options against a game, and so runs the user's code too."""
    try:
        yield
    except ValueError as error:
        frames = traceback.extract_tb(error.__traceback__)
        if isinstance(error, PlayoutError) or any(_is_users(frame.filename) for frame in frames):
            raise
        raise UsageError(f"{prefix}{error}") from None


@contextlib.contextmanager
def reporting_failures() -> Iterator[None]:
    try:
        yield
    except (UsageError, IllegalMoveError, GameOverError) as error:
        _exit(2, f"Error: {error}")
    except (PlayoutError, MemoryError) as error:
        _exit(1, f"Error: {error}")
    except KeyboardInterrupt:
        _exit(130, "Interrupted.")
    except BrokenPipeError:
        raise
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if _is_users(frame.filename)]
        if not frames and isinstance(error, OSError):
            _exit(1, f"Error: {error}")
        if not frames and not isinstance(error, SyntaxError):
            raise
        lines = [*traceback.format_list(frames[-10:]), *traceback.format_exception_only(error)]
        _exit(1, "Error in the game's code:\n" + "".join(lines).rstrip())


def _is_users(file: str) -> bool:
    ours = Path(file).is_relative_to(_PACKAGE) and not Path(file).is_relative_to(_PACKAGE / "games")
    machinery = (
        file.startswith("<frozen")
        or Path(file).name in ("contextlib.py", "threading.py")
        or "importlib" in file
    )
    return not (ours or machinery)


def _exit(status: int, message: str) -> None:
    print(message, file=sys.stderr)
    raise SystemExit(status)
