"""`learn`: from a game's rules to a model, within a budget of time."""

import concurrent.futures as futures
import contextlib
import math
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from playout._display import is_terminal, progress_row
from playout.api.options import MOST_THREADS
from playout.api.planning import seeds_from
from playout.arena.setups import Start
from playout.contract.arguments import require_count, require_number
from playout.learning.model import Model, Strength
from playout.learning.run import LearningProgress, LearningRun
from playout.native.system import cores


def learn(
    state: Start,
    *,
    seconds: float = 120.0,
    threads: int | None = None,
    seed: int | None = None,
    resume: Model | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: bool | Callable[[LearningProgress], object] | None = None,
) -> Model:
    """Learn to value the positions of a compiled game, by self-play from `state` on every core.

    `state` is a position, or a function from a seed to one, for a model that serves every map or deal.
    `seconds` includes the matches that tune and measure the model, but not compiling. Ctrl-C ends learning
    early, with the best model yet. `resume` is a model to go on from. The model is saved to `out` every few
    seconds and at the end. `progress` is shown on a terminal.
    """
    seconds = require_number("seconds", seconds)
    threads = (
        cores() if threads is None else min(require_count("threads", threads, most=MOST_THREADS), cores())
    )
    if seed is not None:
        require_count("seed", seed, least=-math.inf)
    if not isinstance(resume, Model | None):
        raise TypeError(f"resume must be a playout.Model, such as Model.load(path), not {resume!r}")
    if not (callable(progress) or progress in (True, False, None)):
        raise TypeError(f"progress must be True, False or a function, not {progress!r}")
    if out is not None:
        _require_writable(Path(out))
    with futures.ThreadPoolExecutor(threads, "playout") as pool, _showing(progress) as report:
        return LearningRun(state, seconds, pool, seeds_from(seed, threads), resume, out, report).complete()


def _require_writable(path: Path) -> None:
    """Refuse a path that the model could not be saved to, before time is spent on learning."""
    folder = path.resolve().parent
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder, so the model cannot be saved there")
    if not folder.is_dir():
        raise FileNotFoundError(f"there is no folder {folder} to save the model in")
    if (path.is_file() or not path.exists()) and not os.access(folder, os.W_OK):
        raise PermissionError(f"no file can be written in {folder}, so the model cannot be saved there")


@contextlib.contextmanager
def _showing(
    progress: bool | Callable[[LearningProgress], object] | None,
) -> Iterator[Callable[[LearningProgress], object]]:
    if progress is True or (progress is None and is_terminal(sys.stderr)):
        with progress_row() as show:
            yield lambda now: show(now.share, _in_words(now))
    else:
        yield progress if callable(progress) else lambda _: None


def _in_words(now: LearningProgress) -> str:
    strength = f", {_in_brief(now.strength)}" if now.strength else ""
    return f"{now.stage}, {now.games:,} games{strength}"


def _in_brief(strength: Strength) -> str:
    """Short enough for 80 columns."""
    if strength.elo is not None:
        return f"{strength.score:.0%} of the points"
    own, other = (
        f"{one:,.0f}" if abs(one) >= 100 else f"{one:.3g}" for one in (strength.score, strength.baseline)
    )
    return f"score {own} vs {other}"
