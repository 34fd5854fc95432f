"""Writing files so that a failure loses nothing, and names the file."""

import contextlib
import os
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

if sys.platform != "win32":
    import fcntl

# Temporary files without the prefix are from earlier releases, which took no lock.
_TEMPORARY = re.compile(r"\.(?P<prefix>playout-)?[0-9a-f]{16}\.tmp")
_ABANDONED_AFTER = 24 * 3600  # seconds, for a file whose lock says nothing


def write_atomically(path: str | os.PathLike[str], *parts: bytes | bytearray, mode: int = 0) -> None:
    """The file is either all new or left as it was. Without a `mode`, a private file stays private."""
    if os.path.exists(path) and not os.path.isfile(path):
        # A pipe or a device must not be replaced by a file.
        with _naming(path), open(path, "wb") as stream:
            stream.writelines(parts)
        return
    target = Path(os.path.realpath(path))
    mode = mode or (target.stat().st_mode & 0o666 | 0o600 if os.path.exists(target) else 0o666)
    _remove_abandoned(target.parent)
    with _naming(path), _temporary_in(target.parent, mode) as (file, temporary):
        file.writelines(parts)
        file.flush()
        os.fsync(file.fileno())
        if sys.platform == "win32":
            file.close()  # an open file cannot be renamed there
        os.replace(temporary, target)


@contextlib.contextmanager
def _temporary_in(folder: Path, mode: int) -> Iterator[tuple[BinaryIO, Path]]:
    """A new file, locked for as long as its writer lives."""
    while True:
        temporary = folder / f".playout-{os.urandom(8).hex()}.tmp"
        try:
            with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                # Another process may have taken it for abandoned just before the lock.
                if _lock(file.fileno()) is not False and os.path.lexists(temporary):
                    yield file, temporary
                    return
        finally:
            with contextlib.suppress(OSError):
                temporary.unlink()


def _lock(descriptor: int) -> bool | None:
    """False if another holds the lock, and None where there are no locks."""
    if sys.platform == "win32":
        return None
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return False if isinstance(error, BlockingIOError) else None
    return True


def _remove_abandoned(folder: Path) -> None:
    """Remove the temporary files of writers that were killed."""
    try:
        names = [name for name in os.listdir(folder) if name.endswith(".tmp")]
    except OSError:
        return
    for found in filter(None, map(_TEMPORARY.fullmatch, names)):
        path = folder / found[0]
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            if path.is_symlink() or not path.is_file():
                continue
            can_lock = found["prefix"] and sys.platform != "win32"
            is_free = _lock(stack.enter_context(open(path, "r+b")).fileno()) if can_lock else None
            if is_free or (is_free is None and time.time() - path.stat().st_mtime > _ABANDONED_AFTER):
                path.unlink()


def append_durably(path: str | os.PathLike[str], content: bytes) -> None:
    with _naming(path), open(path, "ab") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


@contextlib.contextmanager
def _naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """A failed write, as on a full disk, has no file name of its own."""
    try:
        yield
    except OSError as error:
        raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
