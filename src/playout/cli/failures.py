"""Ends the command with one clear message: status 2 for a usage error, 1 for a failure."""

import contextlib
import errno
import os
import signal
import sys
import sysconfig
import threading
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from playout.cluster.packing import frames_of
from playout.contract.errors import GameOverError, IllegalMoveError, PlayoutError

_PACKAGE = Path(__file__).parents[1]
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_FRAMES_SHOWN = 10
_OUT_OF_MEMORY = "the process has run out of memory, or of address space (`ulimit -v`)"


class UsageError(Exception):
    """The command line asks for something that does not exist or cannot be done."""


@contextlib.contextmanager
def as_usage_errors(prefix: str = "") -> Iterator[None]:
    """Report a ValueError or TypeError as a usage error. The block must run none of the user's code."""
    try:
        yield
    except (ValueError, TypeError) as error:
        raise UsageError(f"{prefix}{error}") from None


@contextlib.contextmanager
def refusals_as_usage_errors(prefix: str = "") -> Iterator[None]:
    """Report a ValueError as a usage error, unless it is a PlayoutError or came from the user's code."""
    try:
        yield
    except ValueError as error:
        frames = frames_of(error)
        if isinstance(error, PlayoutError) or any(_is_users(frame.filename) for frame in frames):
            raise
        raise UsageError(f"{prefix}{error}") from None


@contextlib.contextmanager
def cleaning_up_when_terminated() -> Iterator[None]:
    """Let `kill` or a closed terminal unwind the command, so that workers stop and work is saved."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    with contextlib.ExitStack() as stack:
        for number in (signal.SIGTERM, getattr(signal, "SIGHUP", None)):
            if number and signal.getsignal(number) != signal.SIG_IGN:  # as under `nohup`
                earlier = signal.signal(number, lambda number, _: sys.exit(128 + number))
                stack.callback(signal.signal, number, earlier)
        yield


@contextlib.contextmanager
def reporting_failures() -> Iterator[None]:
    try:
        yield
        print(end="", flush=True)  # or a full disk would show only as the interpreter exits
    except (UsageError, IllegalMoveError, GameOverError) as error:
        _exit(2, f"Error: {error}")
    except PlayoutError as error:
        _exit(1, "\n".join([f"Error: {error}", *getattr(error, "__notes__", ())]))
    except MemoryError as error:
        _exit(1, f"Error: {str(error) or _OUT_OF_MEMORY}")
    except KeyboardInterrupt:
        _exit(130, "Interrupted.")
    except BrokenPipeError:
        raise
    except Exception as error:
        frames = [frame for frame in frames_of(error) if _is_users(frame.filename)]
        if all(_is_standard(frame.filename) for frame in frames) and (words := _system_failure(error)):
            _exit(1, f"Error: {words}")
        if not frames and not isinstance(error, SyntaxError):
            raise
        lines = [*traceback.format_list(frames[-_FRAMES_SHOWN:]), *traceback.format_exception_only(error)]
        _exit(1, "Error in your code:\n" + "".join(lines).rstrip())


def _system_failure(error: Exception) -> str | None:
    if isinstance(error, RuntimeError) and str(error) == "can't start new thread":
        return "the system refuses another thread. Use fewer, or raise its limits (`ulimit -v`, `ulimit -u`)"
    if not isinstance(error, OSError):
        return None
    if error.errno == errno.ENOMEM:
        return _OUT_OF_MEMORY
    if error.errno in _DISK_FULL and error.filename:
        return f"{error.filename} cannot be written: {error.strerror}. What was finished before is kept."
    if error.errno in _DISK_FULL and _output_is_stuck():
        return f"standard output cannot be written: {error.strerror}."
    return f"{error.filename}: {error.strerror}." if error.filename else str(error)


def _output_is_stuck() -> bool:
    """Whether standard output cannot be written. It is then discarded, so as not to fail again at exit."""
    try:
        print(flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return True
    return False


def _is_standard(file: str) -> bool:
    """Whether a file is of Python itself, or of a library that Playout writes or starts workers with."""
    path = Path(file)
    if "site-packages" in path.parts or "dist-packages" in path.parts:
        return not {"rich", "loky"}.isdisjoint(path.parts)
    return path.is_relative_to(_STANDARD_LIBRARY)


def _is_users(file: str) -> bool:
    """Whether a file may hold a game's code or what that calls. The built-in games count as the user's."""
    path = Path(file)
    ours = path.is_relative_to(_PACKAGE) and not path.is_relative_to(_PACKAGE / "games")
    machinery = file.startswith("<frozen") or (
        path.is_relative_to(_STANDARD_LIBRARY)
        and (path.name in ("contextlib.py", "threading.py") or "importlib" in path.parts)
    )
    return not (ours or machinery)


def _exit(status: int, message: str) -> NoReturn:
    print(message, file=sys.stderr)
    raise SystemExit(status)
