"""The options of a search, and the checks on what callers pass."""

import difflib
import functools
import math
import numbers
import os
import re
from collections.abc import Callable, Collection, Sequence, Set
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, NoReturn, TypedDict

from playout.contract.arguments import require_count, require_number
from playout.engine.selection.gumbel import Gumbel as Gumbel
from playout.engine.selection.lookahead import Lookahead as Lookahead
from playout.engine.selection.puct import PUCT as PUCT
from playout.engine.selection.rave import RAVE as RAVE
from playout.engine.selection.registry import Selection as Selection
from playout.engine.selection.uct import UCT as UCT

if TYPE_CHECKING:
    from playout.learning.model import Model

MOST_THREADS = 1024
LARGEST_BATCH = 1000  # over all threads; an edge counts up to 2,047 simulations under way
_LEAST_MEMORY, _MOST_MEMORY = 1_000_000, 1 << 60  # bytes
_UNIT_POWERS = {"": 0, "k": 1, "m": 2, "g": 3, "t": 4}
_SIZE = re.compile(r"\s*(\d{1,18}(?:\.\d{1,9})?)\s*([kmgt]?)(i?)b?\s*", re.IGNORECASE)


Evaluator = Callable[[Any], Any]


class OptionArguments(TypedDict, total=False):
    selection: Selection | None
    final: Literal["visits", "mean"]
    threads: int
    seed: int | None
    solve: bool
    transpositions: bool | None
    memory: int | str | None
    player: int | None
    discount: float
    horizon: int | None
    evaluator: "Evaluator | Model | None"
    batch: int | None
    optimize: bool | None
    start: Sequence[Any] | None
    target: float | None


class Options(NamedTuple):
    """A search's options. `parse` makes them from what a caller has passed, and checks that."""

    selection: Selection | None = None
    final: Literal["visits", "mean"] = "visits"
    threads: int = 1
    seed: int | None = None
    solve: bool = True
    transpositions: bool | None = None
    memory: int | str | None = None
    player: int | None = None
    discount: float = 1.0
    horizon: int | None = None
    evaluator: "Evaluator | Model | None" = None
    batch: int | None = None
    optimize: bool | None = None
    start: Sequence[Any] | None = None
    target: float | None = None

    @property
    def model(self) -> "Model | None":
        """The evaluator, if it is a learned model."""
        evaluator: Any = self.evaluator
        return evaluator if evaluator is not None and is_model(evaluator) else None

    @property
    def function(self) -> Evaluator | None:
        """The evaluator, if it is the user's own."""
        evaluator: Any = self.evaluator
        return None if evaluator is None or is_model(evaluator) else evaluator

    @classmethod
    def parse(cls, given: Any) -> "Options":
        for name, value in given.items():
            if name not in _CHECKS:
                _refuse_name(name)
            if value is not cls._field_defaults[name]:
                _CHECKS[name](name, value)
        if given.get("batch") is not None and given.get("evaluator") is None:
            raise ValueError(
                "batch is the number of leaves for one call of an evaluator, so it needs evaluator="
            )
        return cls(**given)


def _refuse_name(name: str) -> NoReturn:
    if name == "executor":
        raise TypeError("executor is for a one-shot playout.search; a Tree lives in one process")
    close = difflib.get_close_matches(name, [*Options._fields, "simulations", "seconds"], 1)
    hint = f" Did you mean {close[0]!r}?" if close and close[0] != name else ""
    raise TypeError(f"unknown option {name!r}.{hint} The options are: {', '.join(Options._fields)}")


def _check_selection(name: str, value: Any) -> None:
    if not isinstance(value, Selection):
        raise TypeError(f"{name} must be a value such as playout.UCT(c=1.4), not {value!r}")


def _check_final(name: str, value: Any) -> None:
    if value not in ("visits", "mean"):
        raise ValueError(f"{name} must be 'visits' or 'mean', not {value!r}")


def _check_switch(name: str, value: Any) -> None:
    if value not in (True, False):
        raise TypeError(f"{name} must be True or False, not {value!r}")


def _check_discount(name: str, value: Any) -> None:
    if require_number(name, value) > 1:
        raise ValueError(f"{name} must be above 0 and at most 1, not {value!r}")


def _check_evaluator(name: str, value: Any) -> None:
    if not (callable(value) or is_model(value)):
        advice = ". Load a file with playout.Model.load(path)" if isinstance(value, str | os.PathLike) else ""
        raise TypeError(
            f"{name} must be a playout.Model, or a function from features to (priors, values), not {value!r}"
            + advice
        )


def is_model(evaluator: Any) -> bool:
    """`Model` is not imported to find out, since that loads NumPy."""
    return hasattr(type(evaluator), "_guide")


def _check_start(name: str, value: Any) -> None:
    if isinstance(value, str | Set) or not isinstance(value, Collection):
        raise TypeError(f"{name} must be a list of moves, such as result.best.moves, not {value!r}")


_CHECKS: dict[str, Callable[[str, Any], object]] = {
    "selection": _check_selection,
    "final": _check_final,
    "threads": functools.partial(require_count, most=MOST_THREADS),
    "seed": functools.partial(require_count, least=-math.inf),
    "solve": _check_switch,
    "transpositions": _check_switch,
    "memory": lambda _, value: read_memory(value),
    "player": functools.partial(require_count, least=0),
    "discount": _check_discount,
    "horizon": require_count,
    "evaluator": _check_evaluator,
    "batch": functools.partial(require_count, most=LARGEST_BATCH),
    "optimize": _check_switch,
    "start": _check_start,
    "target": lambda _, value: read_target(value),
}


def require_device(device: Any) -> None:
    if device == "cuda":
        raise ValueError(
            "device='cuda' is not available: this version of Playout grows its trees on the CPU only. "
            "Leave device out; your evaluator can still use a GPU"
        )
    if device != "cpu":
        raise ValueError(f"device must be 'cpu', not {device!r}")


def read_target(value: Any) -> float:
    """The target as a float, which is infinite if there is none."""
    if value is None:
        return math.inf
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"target must be a score, not {value!r}")
    if not math.isfinite(value):
        raise ValueError(f"target must be a finite score, not {value!r}")
    return float(value)


def read_memory(value: Any) -> int:
    """Bytes, from a number or from text such as "64MB" or "2 GiB"."""
    if not isinstance(value, str):
        size = require_count("memory", value)
    elif found := _SIZE.fullmatch(value):
        number, unit, is_binary = found.groups()
        size = int(float(number) * (1024 if is_binary else 1000) ** _UNIT_POWERS[unit.lower()])
    else:
        raise ValueError(f"memory must be bytes, or text such as '64MB' or '2GB', not {value!r}")
    if size < _LEAST_MEMORY:
        raise ValueError(f"memory must be at least 1MB, not {value!r}")
    return min(size, _MOST_MEMORY)
