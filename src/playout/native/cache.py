"""Machine code on disk. A file is named by the hash of all that went into it, and carries a checksum."""

import contextlib
import hashlib
import os
from pathlib import Path

import platformdirs

from playout._files import write_atomically

_DIGEST_BYTES = 32
_MOST_FILES = 2000
_ROOT_USER = 0


def folder() -> Path:
    return Path(
        os.environ.get("PLAYOUT_CACHE_DIR") or platformdirs.user_cache_dir("playout", appauthor=False)
    )


def _checksum(name: str, content: bytes) -> bytes:
    return hashlib.sha256(name.encode() + content).digest()


def _path(name: str, user: int) -> Path:
    # Code that a stranger wrote is never run, so each user of a shared folder has their own files.
    return folder() / f"{name}-{user}.bin"


def _user() -> int:
    return os.getuid() if hasattr(os, "getuid") else 0


def load(name: str) -> bytes | None:
    """The stored content, or None if it is missing, damaged or a stranger's. Root's files serve everyone."""
    own = _read(name, _user())
    return _read(name, _ROOT_USER) if own is None and _user() != _ROOT_USER else own


def _read(name: str, user: int) -> bytes | None:
    try:
        with _path(name, user).open("rb") as file:
            if os.fstat(file.fileno()).st_uid not in (_user(), _ROOT_USER):
                return None
            stored = file.read()
    except OSError:
        return None
    content = stored[_DIGEST_BYTES:]
    return content if stored[:_DIGEST_BYTES] == _checksum(name, content) else None


def store(name: str, content: bytes) -> None:
    """Write atomically. A folder that cannot be written costs only the time to compile again."""
    path = _path(name, _user())
    # Machine code holds a game's constants, so it is private unless root is building a portable cache.
    is_for_others = _user() == _ROOT_USER and bool(os.environ.get("PLAYOUT_CPU"))
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, _checksum(name, content), content, mode=0o644 if is_for_others else 0o600)
        _forget_oldest(path.parent)


def _forget_oldest(directory: Path) -> None:
    ours = list(directory.glob(f"*-{'[0-9a-f]' * 32}-{_user()}.bin"))
    if len(ours) > _MOST_FILES:
        ours.sort(key=lambda path: -path.stat().st_atime)
        for path in ours[_MOST_FILES // 2 :]:
            path.unlink()
