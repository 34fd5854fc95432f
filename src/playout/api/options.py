"""The options of a search, and the checks on what callers pass."""

import difflib
import math
import numbers
import re
from collections.abc import Callable, Collection, Sequence, Set
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Literal, TypedDict, cast

from playout.contract.arguments import require_count, require_number
from playout.engine.selection.gumbel import Gumbel as Gumbel
from playout.engine.selection.puct import PUCT as PUCT
from playout.engine.selection.rave import RAVE as RAVE
from playout.engine.selection.registry import Selection as Selection
from playout.engine.selection.uct import UCT as UCT

if TYPE_CHECKING:
    from playout.api.model.model import Model

MOST_THREADS = 1024
LARGEST_BATCH = 1000  # over all threads; an edge counts up to 2,047 simulations under way
_LEAST_MEMORY = 1_000_000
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


@dataclass(frozen=True)
class Options:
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

    def __post_init__(self) -> None:
        if self.selection is not None and not isinstance(self.selection, Selection):
            raise TypeError(f"selection must be a value such as playout.UCT(c=1.4), not {self.selection!r}")
        if self.final not in ("visits", "mean"):
            raise ValueError(f"final must be 'visits' or 'mean', not {self.final!r}")
        require_count("threads", self.threads, most=MOST_THREADS)
        if self.seed is not None:
            require_count("seed", self.seed, least=-math.inf)
        for name in ("solve", "transpositions", "optimize"):
            if getattr(self, name) not in ((True, False) if name == "solve" else (True, False, None)):
                raise TypeError(f"{name} must be True or False, not {getattr(self, name)!r}")
        if self.memory is not None:
            read_memory(self.memory)
        if self.function is not None and not callable(self.function):
            raise TypeError(
                "evaluator must be a playout.Model, or a function from features to (priors, values), "
                f"not {self.evaluator!r}"
            )
        if self.batch is not None:
            require_count("batch", self.batch, most=LARGEST_BATCH)
            if self.evaluator is None:
                raise ValueError(
                    "batch is the number of leaves for one call of an evaluator, so it needs evaluator="
                )
        if self.player is not None:
            require_count("player", self.player, least=0)
        if self.horizon is not None:
            require_count("horizon", self.horizon)
        if require_number("discount", self.discount) > 1:
            raise ValueError(f"discount must be above 0 and at most 1, not {self.discount!r}")
        if self.start is not None and (
            isinstance(self.start, str | Set) or not isinstance(self.start, Collection)
        ):
            raise TypeError(f"start must be a list of moves, such as result.best.moves, not {self.start!r}")
        read_target(self.target)

    @property
    def model(self) -> "Model | None":
        """The evaluator, if it is one. Its class is not imported to find out, since that loads NumPy."""
        return cast("Model", self.evaluator) if hasattr(type(self.evaluator), "_guide") else None

    @property
    def function(self) -> Evaluator | None:
        """The evaluator, if it is the user's own."""
        return None if self.model else cast("Evaluator | None", self.evaluator)

    @classmethod
    def parse(cls, given: Any) -> "Options":
        for name in given:
            if name == "executor":
                raise TypeError("executor is for a one-shot playout.search; a Tree lives in one process")
            if name not in _NAMES:
                close = difflib.get_close_matches(name, [*_NAMES, "simulations", "seconds"], 1)
                hint = f" Did you mean {close[0]!r}?" if close and close[0] != name else ""
                raise TypeError(f"unknown option {name!r}.{hint} The options are: {', '.join(_NAMES)}")
        return cls(**given)


_NAMES = [field.name for field in fields(Options)]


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
        size = int(float(found[1]) * (1024 if found[3] else 1000) ** " kmgt".index(found[2].lower() or " "))
    else:
        raise ValueError(f"memory must be bytes, or text such as '64MB' or '2GB', not {value!r}")
    if size < _LEAST_MEMORY:
        raise ValueError(f"memory must be at least 1MB, not {value!r}")
    return min(size, 1 << 60)
