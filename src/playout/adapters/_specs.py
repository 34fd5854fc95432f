"""Other libraries' games as the command line names them."""

import contextlib
import difflib
import functools
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from playout.adapters._chess import from_chess
from playout.adapters._compiling import in_form
from playout.adapters._gymnasium import from_gymnasium
from playout.adapters._isolation import CrashError, isolated
from playout.adapters._libraries import MissingLibraryError, quietly, require
from playout.adapters._openspiel import from_openspiel
from playout.adapters._openspiel_solving import as_solvable
from playout.adapters._pettingzoo import from_pettingzoo
from playout.adapters._secrets import UndeclaredSecretsError
from playout.api.specs import read_options
from playout.contract.game import Game

_OPTIONS_START = re.compile(r"[:,](?=\s*\w+\s*=)")
_ADAPTER_OPTIONS = ("stochastic", "perfect_information", "resample")


def from_spec(
    spec: str,
    overrides: dict[str, Any] | None,
    find_function: Callable[[str], Any],
    *,
    compiled: bool,
    to_solve: bool = False,
) -> Game:
    """`openspiel:go:board_size=9`, `gym:FrozenLake-v1:is_slippery=false`, `pettingzoo:go_v6` or `chess:FEN`.

    `find_function` loads what the option `resample` names.
    Raises ValueError or TypeError for a bad or refused game, and ImportError for a missing library.
    """
    library, _, rest = spec.partition(":")
    load = _LOADERS[library.lower()]
    if compiled and load is _openspiel:
        raise ValueError("--compile is for games in Python. OpenSpiel's are C++ already")
    # OpenSpiel's own spelling, go(board_size=9,komi=7.5), has its options inside the brackets.
    if load is _openspiel and "(" in rest.partition(":")[0]:
        name, *options = re.split(r"(?<=\)):", rest, maxsplit=1)
    else:
        name, *options = _OPTIONS_START.split(f":{rest}", maxsplit=1)
    given = read_options("".join(options)) | (overrides or {})
    if to_solve and load is _openspiel:
        load = functools.partial(_openspiel, to_solve=True)
    if "resample" in given and load in (_gymnasium, _pettingzoo):
        given["resample"] = find_function(str(given["resample"]))
    with warnings.catch_warnings(record=True) as doubts:
        warnings.filterwarnings("always", category=UserWarning, module=__name__)
        try:
            game = load(name.removeprefix(":").strip(), given)
        except UndeclaredSecretsError as error:
            ways = "the option perfect_information=true", "the option resample=FILE.py:FUNCTION"
            raise UndeclaredSecretsError(*error.args[:2], *ways) from None
    for doubt in doubts:
        print(f"Warning: {doubt.message}", file=sys.stderr)
    return in_form(game, compiled)


def _unknown(library: str, name: str, known: Iterable[str]) -> ValueError:
    names = {other.lower(): other for other in sorted(known)}
    problem = f"{library} has no game called {name!r}." if name else f"say which of {library}'s games to use."
    if close := difflib.get_close_matches(name.lower(), names, 1):
        return ValueError(f"{problem} Did you mean {names[close[0]]}?")
    return ValueError(f"{problem} Its games are: {', '.join(names.values())}.")


@contextlib.contextmanager
def _explaining_failures(name: str) -> Iterator[None]:
    """Turn a failure to set a game up into one sentence. A bad option may raise any kind of exception."""
    try:
        yield
    except Exception as error:
        if type(error).__name__ in ("DependencyNotInstalled", "FailedToImport", "ModuleNotFoundError"):
            raise MissingLibraryError(f"{name} needs another library. {error}") from None
        problem = " ".join(str(error).split()).partition(" was raised from the environment creator")[0]
        kind = "" if isinstance(error, RuntimeError | ValueError | TypeError) else f"{type(error).__name__}: "
        raise ValueError(f"{name} cannot be set up: {kind}{problem[:500]}") from None


def _openspiel(name: str, options: dict[str, Any], *, to_solve: bool = False) -> Game:
    pyspiel = require("pyspiel")
    short_name = name.partition("(")[0].strip()
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if short_name not in kinds:
        raise _unknown("OpenSpiel", short_name, kinds)
    if name.count("(") != name.count(")") or ("(" in name and not name.endswith(")")):
        raise ValueError(f"the brackets in {name!r} do not match")
    defaults = kinds[short_name].parameter_specification
    perfect_information = options.pop("perfect_information", False)
    for option, value in options.items():
        if option not in defaults:
            known = f"Its options are: {', '.join(defaults)}." if defaults else "It has no options."
            raise ValueError(f"{short_name}: unknown option {option!r}. {known}")
        wanted = type(defaults[option])
        if wanted is str or (wanted is float and type(value) is int):
            options[option] = wanted(value)
        elif wanted is dict:
            options[option] = pyspiel.game_parameters_from_string(str(value))
        elif type(value) is not wanted:
            raise ValueError(f"the option {option} takes a value like {defaults[option]!r}, not {value!r}")

    def start() -> Any:
        parameters = pyspiel.game_parameters_from_string(name) | options
        parameters.pop("name")
        return pyspiel.load_game(short_name, parameters).new_initial_state()

    def rehearse() -> None:
        with contextlib.suppress(Exception):  # it is raised again below
            start()

    # Some options crash OpenSpiel, so they are tried in a child process first.
    try:
        isolated(rehearse)
    except CrashError as crash:
        raise ValueError(f"{short_name} cannot be set up: with these options, OpenSpiel {crash}") from None
    with _explaining_failures(short_name), quietly():
        state = start()
    if to_solve and not perfect_information:
        return as_solvable(state)  # type: ignore[no-any-return]
    return from_openspiel(state, perfect_information=perfect_information)


def _gymnasium(name: str, options: dict[str, Any]) -> Game:
    gymnasium = require("gymnasium")
    known = [*gymnasium.registry]
    if ":" not in name and name not in {*known, *(other.rpartition("-v")[0] for other in known)}:
        raise _unknown("Gymnasium", name, known)
    seed, ours = options.pop("seed", 0), _pop_adapter_options(options)
    with _explaining_failures(name), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        env = gymnasium.make(name, **options)
        observation, info = env.reset(seed=seed)
    with contextlib.closing(env):
        return from_gymnasium(env, observation=observation, info=info, ended=False, **ours)


def _pettingzoo(name: str, options: dict[str, Any]) -> Game:
    pettingzoo = require("pettingzoo")
    known = {other.rpartition("/")[2].replace("-v", "_v"): other for other in pettingzoo.aec_registry}
    bare = name.rpartition("/")[2].replace("-v", "_v")
    found = [other for short, other in known.items() if bare in (short, short.rpartition("_v")[0])]
    if not found:
        raise _unknown("PettingZoo", bare, known)
    seed, ours = options.pop("seed", 0), _pop_adapter_options(options)
    with _explaining_failures(name):
        env = pettingzoo.make("aec", found[-1], **options)
        env.reset(seed=seed)
    with contextlib.closing(env):
        return from_pettingzoo(env, **ours)


def _pop_adapter_options(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options.pop(name) for name in _ADAPTER_OPTIONS if name in options}


def _chess(fen: str, options: dict[str, Any]) -> Game:
    chess = require("chess")
    fen, chess960 = str(options.pop("fen", fen or chess.STARTING_FEN)), options.pop("chess960", False)
    if options:
        raise ValueError(f"chess: unknown option {next(iter(options))!r}. Its options are: fen, chess960.")
    if type(chess960) is not bool:
        raise ValueError(f"the option chess960 takes true or false, not {chess960!r}")
    try:
        board = chess.Board(fen.replace("_", " "), chess960=chess960)
    except ValueError as error:
        raise ValueError(f"that is not a position in FEN: {error}") from None
    if faults := [flag.name.lower().replace("_", " ") for flag in board.status()]:
        raise ValueError(f"{board.fen()} is not a legal position: {', '.join(faults)}")
    return from_chess(board)


_LOADERS = {
    "openspiel": _openspiel,
    "gym": _gymnasium,
    "gymnasium": _gymnasium,
    "pettingzoo": _pettingzoo,
    "chess": _chess,
}
