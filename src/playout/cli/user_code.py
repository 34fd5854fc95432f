"""Loads the user's files, modules and functions, as the command line names them."""

import difflib
import importlib
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from playout.cli.failures import UsageError

_UNIMPORTABLE = "_playout_game"  # the module name for a file whose own name is taken, or has a dot
_loaded: dict[Path, ModuleType] = {}


def load_function(source: str, name: str) -> Callable[[Any], Any]:
    module = load_file(source) if source.lower().endswith(".py") else load_module(source)
    if not callable(function := getattr(module, name, None)):
        raise UsageError(f"{source} has no function called {name!r}.{suggestion(name, vars(module))}")
    return function  # type: ignore[no-any-return]


class _FreshLoader(importlib.machinery.SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """Python's own cache misses an edit that keeps the file's size and is made within a second."""
        return self.source_to_code(self.get_data(self.path), self.path)


def load_file(file: str) -> ModuleType:
    path = Path(file if "\0" in file else os.path.expanduser(file))
    if not os.path.isfile(path):
        raise no_file(path)
    if not os.access(path, os.R_OK):
        raise UsageError(f"{path} cannot be read")
    path = path.resolve()
    if path in _loaded:
        return _loaded[path]
    sys.path.insert(0, str(path.parent))
    sys.dont_write_bytecode = True
    name = path.stem if path.stem not in sys.modules and "." not in path.stem else _UNIMPORTABLE
    spec = importlib.util.spec_from_file_location(name, path, loader=_FreshLoader(name, str(path)))
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except ValueError as error:
        if "null bytes" not in str(error):
            raise
        raise UsageError(f"{path} is not UTF-8 text, which Python needs; save it as UTF-8") from None
    if name == _UNIMPORTABLE:
        import cloudpickle

        cloudpickle.register_pickle_by_value(module)  # a match's workers could not import it
    _loaded[path] = module
    return module


def load_module(name: str) -> ModuleType:
    if not all(part.isidentifier() for part in name.split(".")):
        raise UsageError(f"{name!r} is neither a .py file nor a module; write file.py:Class or module:Class")
    sys.path.insert(0, os.getcwd())
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise UsageError(f"there is no module {name}; for a file, write {name}.py:Class") from None


def no_file(path: Path) -> UsageError:
    try:
        others = [name for name in os.listdir(path.parent) if name.endswith(path.suffix)]
    except (OSError, ValueError):
        others = []
    return UsageError(f"there is no file {path}.{suggestion(path.name, others)}")


def suggestion(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(word, list(known), 1)
    return f" Did you mean {close[0]}?" if close else ""
