"""A folder of self-play games. `docs/networks.md` gives the format."""

import io
import itertools
import json
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from playout.contract.errors import FileError

VERSION = 1
_NAME = re.compile(r"games-(\d{1,18})-(\d{1,18})\.npz")
_LARGEST_SETTINGS = 1 << 20


def shard_path(folder: Path, numbers: range) -> Path:
    return folder / f"games-{numbers[0]:07}-{numbers[-1]:07}.npz"


def pack_shard(arrays: dict[str, Any], settings: dict[str, Any]) -> bytes:
    packed = io.BytesIO()
    np.savez_compressed(packed, version=VERSION, settings=json.dumps(settings), **arrays)
    return packed.getvalue()


def find_shards(folder: Path) -> dict[range, Path]:
    """By the games that they hold, in order."""
    named = ((_NAME.fullmatch(path.name), path) for path in folder.iterdir())
    found = sorted((int(name[1]), int(name[2]), path) for name, path in named if name)
    for (_, end, earlier), (start, _, path) in itertools.pairwise(found):
        if start <= end:
            raise FileError(path, f"holds games that {earlier.name} has too")
    return {range(start, end + 1): path for start, end, path in found}


def read_settings(path: Path) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.getinfo("settings.npy").file_size > _LARGEST_SETTINGS or archive.testzip():
                raise ValueError
        with np.load(path) as shard:
            version, settings = int(shard["version"]), dict(json.loads(shard["settings"].item()))
    except (ValueError, TypeError, KeyError, EOFError, RecursionError, zipfile.BadZipFile, zlib.error):
        raise FileError(
            path, "is damaged, or is no shard. Delete it, and its games are played again"
        ) from None
    if version > VERSION:
        raise FileError(path, f"has format {version}, from a newer Playout; this one reads up to {VERSION}")
    return settings
