"""Reads a game as the command line names it: `connect4`, `nim.py:Nim:stones=15`, `module:Nim`, `game.sgf`."""

import contextlib
import inspect
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from playout import games
from playout.api.specs import read_options
from playout.cli.failures import UsageError, as_usage_errors
from playout.cli.user_code import load_file, load_function, load_module, no_file, suggestion
from playout.contract.arguments import require_count
from playout.contract.game import Game, compiled, is_compiled

if TYPE_CHECKING:
    from playout.go.sgf.reading import Record

_SHORT_NAMES = {"ConnectFour": "connect4", "Game2048": "2048", "KuhnPoker": "kuhn"}
BUILT_IN = {_SHORT_NAMES.get(name, name.lower()): name for name in games.__all__}
_LIBRARIES = ("openspiel", "gym", "gymnasium", "pettingzoo", "chess")
_compiles = ContextVar("compiles", default=False)
_solves = ContextVar("solves", default=False)
_LONGEST_SPEC = 4096
_RECORD_OPTIONS = ("move", "game", "komi", "playouts")
_FILE = re.compile(r"(.+?\.py)(?::(.*))?", re.DOTALL | re.IGNORECASE)
_RECORD = re.compile(r"(.+?\.sgf)(?::(.*))?", re.DOTALL | re.IGNORECASE)


def compiling_games(wanted: bool) -> contextlib.AbstractContextManager[None]:
    """Have the games that are loaded inside this block compiled, as `--compile` asks."""
    return _setting(_compiles, wanted)


def solving_games() -> contextlib.AbstractContextManager[None]:
    """Have the block also load the games that only the solver can take."""
    return _setting(_solves, True)


@contextlib.contextmanager
def _setting(switch: ContextVar[bool], value: bool) -> Iterator[None]:
    token = switch.set(value)
    try:
        yield
    finally:
        switch.reset(token)


def command_line(command: str, game: str, *flags: str) -> str:
    """Another command on the same game, for the user to type."""
    words = ["playout", command, game, *(["--compile"] if _compiles.get() else []), *flags]
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def load_game(
    spec: str, overrides: dict[str, Any] | None = None, played: list[tuple[Game, Any]] | None = None
) -> Game:
    """`played` is filled with a record's earlier positions, each with the move from it."""
    state = _load(spec, overrides, played)
    if _compiles.get() and not is_compiled(state):
        compiled(type(state))
    return state


def _load(spec: str, overrides: dict[str, Any] | None, played: list[tuple[Game, Any]] | None) -> Game:
    if len(spec) > _LONGEST_SPEC:
        raise UsageError(f"the game's name is longer than {_LONGEST_SPEC} characters")
    if _names_library(spec):
        return _load_adapted(spec, overrides)
    if names_record(spec):
        return _load_record(spec, overrides, played)
    cls, given = _class_and_options(spec)
    return _construct(cls, given | (overrides or {}))


def named_class(spec: str) -> tuple[type[Game], dict[str, Any]] | None:
    """The class that `spec` names, and its options. None for a record, or for a library's game."""
    return None if _names_library(spec) or names_record(spec) else _class_and_options(spec)


def _class_and_options(spec: str) -> tuple[type[Game], dict[str, Any]]:
    if file := _FILE.fullmatch(spec):
        cls, options = _class_in(load_file(file[1]), file[1], file[2] or "")
    else:
        name, _, rest = spec.partition(":")
        if known := _built_in(name):
            cls, options = known, rest
        elif rest and "=" not in rest.partition(":")[0]:
            cls, options = _class_in(load_module(name), name, rest)
        else:
            raise UsageError(
                f"there is no game called {name!r}.{suggestion(name.lower(), [*BUILT_IN, *_LIBRARIES])} "
                f"The built-in games are {', '.join(BUILT_IN)}; "
                "name your own as file.py:Class or package.module:Class."
            )
    with as_usage_errors():
        return cls, read_options(options)


def _names_library(spec: str) -> bool:
    return spec.partition(":")[0].lower() in _LIBRARIES


def _load_adapted(spec: str, overrides: dict[str, Any] | None) -> Game:
    from playout.adapters._specs import from_spec

    with as_usage_errors():
        return from_spec(spec, overrides, _named_function, compiled=_compiles.get(), to_solve=_solves.get())


def _named_function(spec: str) -> Any:
    source, _, name = spec.rpartition(":")
    if not (source and name):
        raise UsageError(f"name the function as file.py:function or package.module:function, not {spec!r}")
    return load_function(source, name)


def names_record(spec: str) -> bool:
    """Whether `spec` names a Go record. Any existing file may be one: a pipe, for one, has no suffix."""
    if _names_library(spec):
        return False
    name, rest = _path_and_options(spec)
    is_file = os.path.exists(name) and not os.path.isdir(name) and (not rest or "=" in rest.partition(":")[0])
    return not _FILE.fullmatch(spec) and bool(_RECORD.fullmatch(spec) or (is_file and not _built_in(name)))


def _path_and_options(spec: str) -> tuple[str, str]:
    """Split at the first colon that is not a Windows drive letter's."""
    drive, rest = os.path.splitdrive(spec)
    path, _, options = rest.partition(":")
    return drive + path, options


def _load_record(spec: str, overrides: dict[str, Any] | None, played: list[tuple[Game, Any]] | None) -> Game:
    record, blank, moves = open_record(spec, overrides)
    *earlier, state = record.positions(blank, moves)
    if played is not None:
        played += zip(earlier, record.moves(), strict=False)
    return state


def open_record(spec: str, overrides: dict[str, Any] | None = None) -> "tuple[Record, Any, int | None]":
    """The record, its empty board, and how many of its moves are wanted."""
    from playout.go.sgf.reading import Record

    file, options = named.groups("") if (named := _RECORD.fullmatch(spec)) else _path_and_options(spec)
    path = Path(os.path.expanduser(file))
    if not os.path.exists(path):
        raise no_file(path)
    with as_usage_errors():
        given = read_options(options) | (overrides or {})
        if unknown := [name for name in given if name not in _RECORD_OPTIONS]:
            raise ValueError(f"unknown option {unknown[0]!r}. A record takes: {', '.join(_RECORD_OPTIONS)}.")
        game = require_count("game", given.pop("game", 1))
        moves = require_count("move", given.pop("move"), least=0) if "move" in given else None
    record = Record(path, game)
    if moves is not None and moves > record.length:
        raise UsageError(f"{path} has {record.length} moves, so there is no move {moves}")
    blank: Any = _construct(games.Go, given | {"size": record.size})
    if "komi" not in given:
        blank.komi = record.komi()
    if record.caution:
        print(record.caution, file=sys.stderr)
    return record, blank, moves


def _built_in(name: str) -> type[Game] | None:
    bare = re.sub(r"[-_ ]", "", name).lower()
    return next(
        (getattr(games, cls) for known, cls in BUILT_IN.items() if bare in (known, cls.lower())), None
    )


def _class_in(module: ModuleType, source: str, rest: str) -> tuple[type[Game], str]:
    name, _, options = rest.partition(":")
    if "=" in name:
        name, options = "", rest
    found = {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Game)
    }
    own = [key for key, value in found.items() if value.__module__ == module.__name__]
    if not name and len(own) == 1:
        name = own[0]
    if name in found and found[name] is not Game:
        return found[name], options
    listed = f"Its games are: {', '.join(own)}." if own else "It defines no subclass of playout.Game."
    if not name:
        raise UsageError(f"say which class of {source} to use, as in {source}:Class. {listed}")
    problem = "is not a subclass of playout.Game" if hasattr(module, name) else "does not exist"
    raise UsageError(f"{name} in {source} {problem}. {listed}")


def _construct(cls: type[Game], options: dict[str, Any]) -> Game:
    signature = inspect.signature(cls)
    try:
        signature.bind(**options)
    except TypeError as error:
        known = (
            f"Its options are: {', '.join(signature.parameters)}."
            if signature.parameters
            else "It has no options."
        )
        problem = str(error).replace("got an unexpected keyword argument", "unknown option")
        raise UsageError(f"{cls.__name__}: {problem}. {known}") from None
    for name, value in options.items():
        default = getattr(signature.parameters.get(name), "default", None)
        if isinstance(default, int | float) and isinstance(value, str):
            raise UsageError(f"the option {name} takes a value like {default!r}, not {value!r}")
    try:
        return cls(**options)
    except (ValueError, TypeError) as error:
        if not cls.__module__.startswith(games.__name__):
            raise
        raise UsageError(f"{cls.__name__}: {error}") from None
