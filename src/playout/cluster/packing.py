"""Getting a job, with the user's game in it, to a worker that may not have their files."""

import functools
import os
import pickle
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from playout.contract.errors import PlayoutError
from playout.contract.game import checks_bounds, compiled

_FRAMES = "_playout_frames"
_registering = threading.Lock()


def pack(job: Callable[[int], Any], game: type, *, with_code: bool) -> bytes:
    """Classes and functions from a script or a notebook always travel by value.

    `with_code` sends those from the user's own modules too, which a worker may lack or have an old copy of.
    """
    import cloudpickle

    from playout.contract.pickling import Pickler

    with _registering:
        known = cloudpickle.list_registry_pickle_by_value()
        modules = (
            [module for module in _own_modules(game) if module.__name__ not in known] if with_code else []
        )
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            # `--compile` marks a class after its import, so the worker has to mark its own import too.
            return Pickler.dumps((job, game if hasattr(game, "_playout_boundscheck") else None))
        except (TypeError, ValueError, pickle.PicklingError, RecursionError) as error:
            if not modules:
                raise PlayoutError(
                    f"the game, its players and options cannot be sent to a worker: {error}"
                ) from None
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
    # Some global of those modules cannot travel, so the workers have to import them.
    return pack(job, game, with_code=False)


def run_packed(packed: bytes, number: int, run: bytes | None = None) -> bytes:
    """This is what runs in a worker. It unpacks the job once for all calls that name the same `run`."""
    import cloudpickle

    job = _unpack(packed) if run is None else _unpack_once(packed, run)
    try:
        return bytes(cloudpickle.dumps(job(number)))
    except Exception as error:
        # A traceback does not travel with its exception, but its attributes do.
        vars(error)[_FRAMES] = [tuple(frame) for frame in frames_of(error)]
        raise


def frames_of(error: BaseException) -> traceback.StackSummary:
    """Where an exception has been raised, even if that was in a worker."""
    if _FRAMES in vars(error):
        return traceback.StackSummary.from_list(vars(error)[_FRAMES])
    return traceback.extract_tb(error.__traceback__)


def _unpack(packed: bytes) -> Any:
    job, game = pickle.loads(packed)
    if game:
        compiled(boundscheck=checks_bounds(game))(game)
    return job


@functools.lru_cache(maxsize=1)
def _unpack_once(packed: bytes, run: bytes) -> Any:
    """Cached, since each unpacking gives a class sent by value new methods, which need compiling again."""
    return _unpack(packed)


def _own_modules(game: type) -> list[ModuleType]:
    """The top-level modules that lie in the working folder, beside the script or beside the game."""
    beside = [sys.modules.get(name) for name in ("__main__", game.__module__.partition(".")[0])]
    folders = {Path(os.getcwd()), *filter(None, map(_folder, beside))}
    installed = {sys.prefix, sys.base_prefix}
    folders = {
        folder
        for folder in folders
        if folder.name not in ("site-packages", "dist-packages")
        and not any(map(folder.is_relative_to, installed - {"/usr"}))
    }
    return [
        module
        for name, module in sys.modules.copy().items()
        if "." not in name
        and name not in ("playout", "__main__")
        and name not in sys.stdlib_module_names
        and _folder(module) in folders
        and module.__name__ == name
    ]


def _folder(module: ModuleType | None) -> Path | None:
    file = getattr(module, "__dict__", {}).get("__file__")
    if not isinstance(file, str) or not file.endswith(".py"):
        return None
    path = Path(file).absolute()
    return path.parents[1] if path.name == "__init__.py" else path.parent
