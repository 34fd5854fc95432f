"""Writing files so that a failure loses nothing, and names the file."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path


def write_atomically(path: str | os.PathLike[str], *parts: bytes | bytearray, mode: int = 0) -> None:
    """The file is either all new or left as it was. Without a `mode`, a private file stays private."""
    if os.path.exists(path) and not os.path.isfile(path):
        # A pipe or a device must not be replaced by a file.
        with _naming(path), open(path, "wb") as stream:
            stream.writelines(parts)
        return
    target = Path(os.path.realpath(path))
    mode = mode or (target.stat().st_mode & 0o666 | 0o600 if os.path.exists(target) else 0o666)
    temporary = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with _naming(path):
            with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.writelines(parts)
                file.flush()
                os.fsync(file.fileno())
            os.replace(temporary, target)
    finally:
        if os.path.lexists(temporary):
            temporary.unlink()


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
