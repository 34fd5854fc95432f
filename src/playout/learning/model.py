"""`Model`: what `learn` has found out about a game."""

import dataclasses
import functools
import hashlib
import json
import math
import os
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from playout.api.saving.container import Container
from playout.contract.arguments import require_count
from playout.contract.errors import FileError, ModelError
from playout.contract.fingerprints.invariants import Invariants, difference, invariants_of
from playout.contract.game import Game, is_compiled
from playout.contract.inputs import InputForm, Reading
from playout.contract.validation import MOST_PLAYERS, Traits, traits_fitting
from playout.engine.driver.weights import Guide, Scaling, Weights, Words, reserved_rows
from playout.engine.network.layers import head_size
from playout.engine.selection.puct import PUCT
from playout.engine.selection.registry import RULES, Selection
from playout.engine.selection.uct import UCT

MODELS = Container(b"\x89PLAYOUT MODEL\r\n", 1, "Playout model")
_LARGEST_WEIGHT = 1e6  # sums of such weights cannot overflow
_MOST_ROWS, _WIDEST, _MOST_FORMS = 1 << 20, 4096, 4096


class Tuning(NamedTuple):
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
    _invariants: Invariants
    _reading: Reading
    _tuning: Tuning
    _scaling: Scaling
    _tokens: Any
    _table: Any
    _heads: Any

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to `path`. A failed save keeps the old file."""
        header = {
            "game": self.game,
            "games": self.games,
            "strength": self.strength,
            "declared": self._declared,
            "layout": self._invariants,
            "forms": [*self._reading.forms.items()],
            "from_features": self._reading.from_features,
            "mix": self._tuning,
            "scaling": self._scaling,
            "shape": self._table.shape,
        }
        arrays = self._tokens.astype("<i8"), self._heads.astype("<f8"), self._table.astype("<f4")
        MODELS.write(path, json.dumps(header).encode(), b"".join(array.tobytes() for array in arrays))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a model from `path`. Loading runs no code from the file."""
        text, body = MODELS.read(path)
        try:
            return cls(**_fields(json.loads(text), body))
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError, AttributeError):
            raise FileError(path, "is damaged: what it holds is no model") from None

    def __repr__(self) -> str:
        """A saved tree tells models apart by this."""
        return f"Model({self.game}, {self.games:,} games, {self._digest})"

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    @functools.cached_property
    def _digest(self) -> str:
        """Saved trees hold it, so the text that it hashes must not change."""
        tuning = "Mix(priors={!r}, exploration={!r}, playout_share={!r})".format(*self._tuning)
        return hashlib.sha256(self._table.tobytes() + tuning.encode()).hexdigest()[:8]

    @functools.cached_property
    def _weights(self) -> Weights:
        words = Words(self._tokens, len(self._heads) - 1, len(self._tokens))
        return Weights(words, self._table, self._heads, self._declared["zero_sum"], self._scaling)

    def _guide(self, selection: Selection) -> Guide:
        return Guide(
            self._weights, self._reading, self._tuning.playout_share, RULES[type(selection)].needs_priors
        )

    def _selection(self) -> Selection:
        return PUCT() if self._tuning.priors else UCT()

    def _traits_of(self, state: Game) -> Traits:
        return traits_fitting(state, lambda traits: declared_by(traits) == self._declared)

    def _require_fit(self, state: Game, traits: Traits) -> None:
        if traits.name != self.game:
            raise ModelError(f"this model is for another game: {self.game}, not {traits.name}")
        require_learnable(state, traits)
        for kind, then, now in (
            ("version", self._declared, declared_by(traits)),
            ("layout", self._invariants, invariants_of(state)),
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


def _fields(header: dict[str, Any], body: bytearray) -> dict[str, Any]:
    """The fields of a `Model` from its file. `docs/learning.md` gives the format."""
    declared = {name: header["declared"][name] for name in ("players", "zero_sum", "running_score")}
    players = require_count("players", declared["players"], most=MOST_PLAYERS)
    rows = require_count("rows", header["shape"][0], least=reserved_rows(players), most=_MOST_ROWS)
    width = require_count("width", header["shape"][1], most=_WIDEST)
    tokens = np.frombuffer(body, "<i8", rows)
    heads = np.frombuffer(body, "<f8", (players + 1) * head_size(players), tokens.nbytes)
    table = np.frombuffer(body, "<f4", offset=tokens.nbytes + heads.nbytes).reshape(rows, width)
    priors, exploration, share = header["mix"]
    tuning, scaling = (
        Tuning(bool(priors), float(exploration), float(share)),
        Scaling(*map(float, header["scaling"])),
    )
    forms = {
        require_count("path", key, least=-(1 << 63), most=(1 << 63) - 1): InputForm(form)
        for key, form in header["forms"]
    }
    if not (
        width % 64 == 0
        and len(forms) <= _MOST_FORMS
        and all((np.abs(array) < _LARGEST_WEIGHT).all() for array in (heads, table))
        and 0 <= tuning.exploration < math.inf
        and 0 <= tuning.playout_share <= 1
        and all(abs(number) <= 1e300 for number in scaling)
        and scaling.scale > 0
        and scaling.lowest <= scaling.highest
    ):
        raise ValueError
    strength = None
    if header["strength"]:
        games, seconds, score, baseline, elo, (low, high), *unfinished = header["strength"]
        figures = float(seconds), float(score), float(baseline), None if elo is None else float(elo)
        strength = Strength(int(games), *figures, (float(low), float(high)), *map(int, unfinished))
    return {
        "game": str(header["game"]),
        "games": require_count("games", header["games"], least=0),
        "strength": strength,
        "_declared": declared,
        "_invariants": dict(header["layout"].items()),
        "_reading": Reading(forms, bool(header["from_features"])),
        "_tuning": tuning,
        "_scaling": scaling,
        "_tokens": tokens,
        "_table": table,
        "_heads": heads.reshape(players + 1, -1),
    }
