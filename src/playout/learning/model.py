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

from playout.api.live_game import searches_by_seat
from playout.api.saving.container import Container
from playout.contract.arguments import require_count
from playout.contract.errors import FileError, ModelError
from playout.contract.fingerprints.invariants import Invariants, difference, invariants_of
from playout.contract.fingerprints.origin import Origin, change_since, require_origin
from playout.contract.game import Game, is_compiled
from playout.contract.inputs import MOST_RANKS, MOST_SUITS, InputForm, Reading, ViewForm, Viewpoint
from playout.contract.traits import MOST_PLAYERS, Traits, traits_fitting
from playout.cursors.compiled.codes import Codec
from playout.engine.driver.weights import Guide, Scaling, TokenRows, Weights, reserved_rows
from playout.engine.network.layout import MOST_ROWS, WIDEST, head_size
from playout.engine.selection.lookahead import Lookahead
from playout.engine.selection.puct import PUCT
from playout.engine.selection.registry import RULES, Selection
from playout.engine.selection.uct import UCT

MODELS = Container(b"\x89PLAYOUT MODEL\r\n", 2, "Playout model")
OWN_RULE, POLICY_ALONE = "own", "policy"
_RULES: dict[str, Selection | None] = {"Lookahead": Lookahead(), "PUCT": PUCT(), "UCT": UCT(), OWN_RULE: None}
_RULES[POLICY_ALONE] = PUCT()  # for the positions in which the searching seat has no choice to make
_LEAST_PLAYOUT_SHARE = 0.5  # under a rule that learns from playouts, where the model's settings have none
_LARGEST_WEIGHT = 1e6  # sums of such weights cannot overflow
_MOST_FORMS = 1 << 16
_ANEW = "Learn a new one."


class Tuning(NamedTuple):
    """How a search uses a model."""

    rule: str  # one of `_RULES`
    exploration: float = 0.0  # as a share of the range of the scores; 0 for what the rule has by itself
    playout_share: float = 0.0  # the weight of a playout in a leaf's value
    priors: bool = False  # the model's replace the game's, even if the rule could do without
    is_used: bool = True  # if not, it has lost to the game's own search, which is then left as it is

    def __str__(self) -> str:
        if self.rule == POLICY_ALONE:
            return "its policy alone"
        text = "the game's own rule" if self.rule == OWN_RULE else self.rule
        if self.priors or self.rule == "PUCT":
            text += " with learned priors"
        if self.exploration:
            text += f", c = {self.exploration:.2g} of the scores' range"
        if self.playout_share:
            text += f", playouts count {self.playout_share:.0%}"
        return text


class Strength(NamedTuple):
    """A match against the same search without the model. Intervals are 95%.

    `score` is the model's share of the points. With one player, or in a cooperative game, it is its mean
    score, there is no `elo`, and `interval` is for how far that lies above the `baseline`, the mean score
    without the model.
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
            figures = f"in {setting}: a gain of {low:+,.6g} to {high:+,.6g}"
        else:
            elo = f"Elo {self.elo:+z.0f} ({low:+z.0f} to {high:+z.0f})"
            figures = f"against the search without it in {setting}: {elo}"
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
    _origin: Origin | None  # None in format 1, and in the matches of learning
    _reading: Reading
    _tuning: Tuning
    _scaling: Scaling
    _tokens: Any
    _table: Any
    _heads: Any
    _work: float = 0.0  # the seconds that it has learned for, summed over the threads
    _invariants: Invariants = dataclasses.field(default_factory=dict)  # format 1's stand-in for an origin

    @property
    def is_used(self) -> bool:
        """False if it has not held its own against the game's usual search, which is then left as it is."""
        return self._tuning.is_used

    @property
    def plays_alone(self) -> bool:
        """Whether its policy chooses each move with no search, as it may with secrets or joint moves."""
        return self.is_used and self._tuning.rule == POLICY_ALONE

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to `path`. A failed save keeps the old file."""
        header = {
            "game": self.game,
            "games": self.games,
            "strength": self.strength,
            "declared": self._declared,
            "origin": self._origin,
            "layout": self._invariants,
            "forms": [*self._reading.forms.items()],
            "from_features": self._reading.from_features,
            "tuning": self._tuning,
            "work": self._work,
            "scaling": self._scaling,
            "shape": self._table.shape,
        } | ({"viewpoint": self._reading.viewpoint} if self._reading.viewpoint else {})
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
        rule, exploration, share, priors, is_used = self._tuning
        tuning = f"Mix(priors={rule == 'PUCT'!r}, exploration={exploration!r}, playout_share={share!r})"
        tuning += "" if rule in ("UCT", "PUCT") and is_used and not priors else f"{rule} {priors} {is_used}"
        return hashlib.sha256(self._table.tobytes() + tuning.encode()).hexdigest()[:8]

    @functools.cached_property
    def _weights(self) -> Weights:
        token_rows = TokenRows(self._tokens, len(self._heads) - 1, len(self._tokens))
        zero_sum = self._declared["zero_sum"]
        return Weights(token_rows, self._table, self._heads, zero_sum, self._scaling, self._reading)

    def _guide(self, selection: Selection, is_usual: bool, is_unchosen: bool) -> Guide | None:
        """`is_unchosen`: the user has named no rule. `is_usual`: the rule is of the default kind."""
        tuning, rule = self._tuning, RULES[type(selection)]
        if is_usual and not tuning.is_used:
            return None
        share = tuning.playout_share or (_LEAST_PLAYOUT_SHARE if rule.reads_playouts else 0.0)
        gives_priors = rule.needs_priors or (is_usual and tuning.priors)
        plays_alone = is_unchosen and self.plays_alone
        return Guide(self._weights, share, gives_priors, rule.looks_ahead, plays_alone, repr(self))

    def _codec(self) -> Codec | None:
        """A policy knows moves by their codes, so those must not depend on where a search begins."""
        return Codec.having(*self._reading.viewpoint.codec) if self._reading.viewpoint else None

    def _selection(self) -> Selection | None:
        """None for the game's own."""
        return _RULES[self._tuning.rule] if self._tuning.is_used else None

    def _exploration(self) -> float:
        return self._tuning.exploration if self._tuning.is_used else 0.0

    def _traits_of(self, state: Game) -> Traits:
        return traits_fitting(state, lambda traits: declared_by(traits) == self._declared)

    def _require_fit(self, state: Game, traits: Traits) -> None:
        if traits.name != self.game:
            raise ModelError(f"this model is for another game: {self.game}, not {traits.name}")
        require_learnable(state, traits)
        viewpoint = self._reading.viewpoint
        recalls = bool(viewpoint and viewpoint.recalls)
        if searches_by_seat(traits) != bool(viewpoint) or traits.rebuilds != recalls:
            raise ModelError(f"this model is for a version of {self.game} that hides other things. {_ANEW}")
        for kind, then, now in (
            ("version", self._declared, declared_by(traits)),
            ("layout", self._invariants, invariants_of(state) if self._invariants else {}),
        ):
            if change := difference(then, now):
                raise ModelError(f"this model is for another {kind} of {self.game}: {change}. {_ANEW}")
        if self._origin and (change := change_since(self._origin, state)):
            raise ModelError(f"this model is for another version or setup of {self.game}: {change}. {_ANEW}")
        if self._reading.from_features and "features" not in traits.hooks:
            raise ModelError(f"this model reads {self.game}.features(), which is now missing. {_ANEW}")


def declared_by(traits: Traits) -> dict[str, Any]:
    return {"players": traits.players, "zero_sum": traits.zero_sum, "running_score": traits.running_score}


def require_learnable(state: Game, traits: Traits) -> None:
    name, network = traits.name, "a network of your own as evaluator="
    for applies, problem, way in (
        (
            traits.observed and not searches_by_seat(traits),
            "has observation_for, but does not say what its players cannot see, so a model would see it all",
            "Write resample(player, rng), which redraws that",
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
    rows = require_count("rows", header["shape"][0], least=reserved_rows(players), most=MOST_ROWS)
    width = require_count("width", header["shape"][1], most=WIDEST)
    tokens = np.frombuffer(body, "<i8", rows)
    heads = np.frombuffer(body, "<f8", (players + 1) * head_size(players), tokens.nbytes)
    table = np.frombuffer(body, "<f4", offset=tokens.nbytes + heads.nbytes).reshape(rows, width)
    tuning, work, bounds = _tuning_in(header), float(header.get("work", 0)), header["scaling"]
    scaling = Scaling(*map(float, bounds[:5]))._replace(is_squashed=any(bounds[5:]))  # type: ignore[arg-type]
    viewpoint = _viewpoint_in(header)
    forms = {
        _word(key): (require_count("form", form, most=sum(ViewForm)) if viewpoint else InputForm(form))
        for key, form in header["forms"]
    }
    if not (
        width % 64 == 0
        and len(forms) <= _MOST_FORMS
        and all((np.abs(array) < _LARGEST_WEIGHT).all() for array in (heads, table))
        and tuning.rule in _RULES
        and (viewpoint or tuning.rule != POLICY_ALONE)
        and 0 <= work < math.inf
        and 0 <= tuning.exploration < math.inf
        and 0 <= tuning.playout_share <= 1
        and all(abs(number) <= 1e300 for number in scaling)
        and scaling.scale > 0
        and scaling.lowest <= scaling.highest
        and (scaling.lowest < scaling.highest or not scaling.is_squashed)
    ):
        raise ValueError
    if (origin := header.get("origin")) is not None:
        require_origin(origin)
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
        "_origin": origin,
        "_invariants": dict(header["layout"].items()),
        "_reading": Reading(forms, bool(header["from_features"]), viewpoint),
        "_tuning": tuning,
        "_scaling": scaling,
        "_tokens": tokens,
        "_table": table,
        "_heads": heads.reshape(players + 1, -1),
        "_work": work,
    }


def _viewpoint_in(header: dict[str, Any]) -> Viewpoint | None:
    if "viewpoint" not in header:
        return None
    shares_tokens, shares_moves, recalls, (parts, is_real, dtype), table = header["viewpoint"]
    Codec.having(parts, is_real, dtype)
    cards = {
        _word(int(key)): require_count("card", card, most=MOST_SUITS * MOST_RANKS)
        for key, card in table.items()
    }
    if len(cards) > _MOST_FORMS:
        raise ValueError
    return Viewpoint(bool(shares_tokens), bool(shares_moves), bool(recalls), (parts, is_real, dtype), cards)


def _word(key: Any) -> int:
    return require_count("key", key, least=-(1 << 63), most=(1 << 63) - 1)


def _tuning_in(header: dict[str, Any]) -> Tuning:
    if "mix" in header:  # format 1
        has_priors, exploration, share = header["mix"]
        return Tuning("PUCT" if has_priors else "UCT", float(exploration), float(share))
    rule, exploration, share, priors, is_used = header["tuning"]
    return Tuning(rule, float(exploration), float(share), bool(priors), bool(is_used))
