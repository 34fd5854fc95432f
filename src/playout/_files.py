"""Writing a file so that it is either all new or left as it was."""

import os
from pathlib import Path


def write_atomically(path: str | os.PathLike[str], *parts: bytes | bytearray, mode: int = 0o666) -> None:
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, target)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        if os.path.lexists(temporary):
            temporary.unlink()
