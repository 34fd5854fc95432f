"""`Model`: what `learn` has found out about a game."""

import dataclasses
import functools
import hashlib
import os
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from playout.contract.errors import ModelError
from playout.contract.fingerprints.attributes import Layout, difference, layout_of
from playout.contract.game import Game, is_compiled
from playout.contract.inputs import Reading
from playout.contract.validation import Traits
from playout.engine.driver.weights import Guide, Scaling, Weights, Words
from playout.engine.selection.puct import PUCT
from playout.engine.selection.registry import RULES, Selection
from playout.engine.selection.uct import UCT


class Mix(NamedTuple):
    """How a search uses a model."""

    priors: bool  # it selects by PUCT with the model's priors, or else by UCT
    exploration: float  # as a share of the range of the scores
    playout_share: float  # the weight of a playout in a leaf's value

    def __str__(self) -> str:
        playouts = f", playouts count {self.playout_share:.0%}" if self.playout_share else ""
        rule = "PUCT with learned priors" if self.priors else "UCT"
        return f"{rule}, c = {self.exploration:.2g} of the scores' range{playouts}"


class Strength(NamedTuple):
    """A match against the same search without the model. Intervals are 95%.

    `score` is the model's share of the points. With one player it is its mean score, there is no `elo`,
    and `interval` is for how far that lies above the `baseline`, the mean score without the model.
    """

    games: int
    seconds: float  # for each move
    score: float
    baseline: float
    elo: float | None
    interval: tuple[float, float]
    unfinished: int = 0  # games that were cut off, since they seemed not to end

    @property
    def is_better(self) -> bool:
        return self.interval[0] > 0

    def brief(self) -> str:
        if self.elo is None:
            return f"scores {self.score:,.6g} against {self.baseline:,.6g} without it"
        return f"takes {self.score:.0%} of the points"

    def __str__(self) -> str:
        low, high = self.interval
        setting = f"{self.games} games at {self.seconds * 1000:.2g} ms a move"
        if self.elo is None:
            figures = f"in {setting}: a gain of {low:+,.5g} to {high:+,.5g}"
        else:
            figures = (
                f"against the search without it in {setting}: Elo {self.elo:+.0f} ({low:+.0f} to {high:+.0f})"
            )
        verdict = (
            "" if self.is_better else " It is worse." if high < 0 else " That does not show it to be better."
        )
        cut = f" Games cut off before their end: {self.unfinished}." if self.unfinished else ""
        return f"The model {self.brief()} {figures}.{verdict}{cut}"


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A small network for one game, made by `playout.learn`. Pass it to a search as `evaluator=`."""

    game: str  # the class's name
    games: int  # that it has learned from
    strength: Strength | None  # None if learning was interrupted, and no match has measured these weights
    _declared: dict[str, Any]
    _layout: Layout
    _reading: Reading
    _mix: Mix
    _scaling: Scaling
    _tokens: Any
    _table: Any
    _heads: Any

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to `path`. A failed save keeps the old file."""
        from playout.learning.model_file import save

        save(self, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a model from `path`. Loading runs no code from the file."""
        from playout.learning.model_file import load

        return cls(**load(path))

    def __repr__(self) -> str:
        """A saved tree tells models apart by this."""
        return f"Model({self.game}, {self.games:,} games, {self._digest})"

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    @functools.cached_property
    def _digest(self) -> str:
        return hashlib.sha256(self._table.tobytes() + repr(self._mix).encode()).hexdigest()[:8]

    @functools.cached_property
    def _weights(self) -> Weights:
        words = Words(self._tokens, len(self._heads) - 1, len(self._tokens))
        return Weights(words, self._table, self._heads, self._declared["zero_sum"], self._scaling)

    def _guide(self, selection: Selection) -> Guide:
        return Guide(
            self._weights, self._reading, self._mix.playout_share, RULES[type(selection)].needs_priors
        )

    def _selection(self) -> Selection:
        return PUCT() if self._mix.priors else UCT()

    def _require_fit(self, state: Game, traits: Traits) -> None:
        if traits.name != self.game:
            raise ModelError(f"this model is for another game: {self.game}, not {traits.name}")
        require_learnable(state, traits)
        for kind, then, now in (
            ("version", self._declared, declared_by(traits)),
            ("layout", self._layout, layout_of(state)),
        ):
            if change := difference(then, now):
                raise ModelError(
                    f"this model is for another {kind} of {self.game}: {change}. Learn a new one."
                )
        if self._reading.from_features and "features" not in traits.hooks:
            raise ModelError(
                f"this model reads {self.game}.features(), which is now missing. Learn a new one."
            )


def declared_by(traits: Traits) -> dict[str, Any]:
    return {"players": traits.players, "zero_sum": traits.zero_sum, "running_score": traits.running_score}


def require_learnable(state: Game, traits: Traits) -> None:
    name, network = traits.name, "a network of your own as evaluator="
    for applies, problem, way in (
        (
            traits.hidden or traits.observed,
            "hides something from its players, and a model would see it",
            f"Search it without a model, or with {network} and features() that show what the mover knows",
        ),
        (
            "moves_for" in traits.hooks,
            "has players who move at once, whose best play is a mixture",
            "Search it without a model, or write evaluate()",
        ),
        (
            traits.sampled,
            "has sample_move, and learning compares all the moves of a position",
            f"Give it moves() with a choice of them, or search it with evaluate() or {network}",
        ),
        (
            not is_compiled(state),
            "is not compiled, and a model runs in machine code",
            "Put @playout.compiled on the class, or pass --compile; `playout check` says whether it compiles",
        ),
    ):
        if applies:
            raise ModelError(f"{name} {problem}. {way}.")
