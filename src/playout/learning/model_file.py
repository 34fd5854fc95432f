"""A model's file. Loading one runs no code from it. `docs/learning.md` gives the format."""

import json
import math
import os
from typing import TYPE_CHECKING, Any

import numpy as np

from playout.api.saving.container import Container
from playout.contract.arguments import require_count
from playout.contract.errors import FileError
from playout.contract.inputs import Form, Reading
from playout.contract.validation import MOST_PLAYERS
from playout.engine.driver.weights import Scaling, reserved_rows
from playout.engine.network.layers import head_size

if TYPE_CHECKING:
    from playout.learning.model import Model

MODELS = Container(b"\x89PLAYOUT MODEL\r\n", 1, "Playout model")
_LARGEST_WEIGHT = 1e6  # sums of such weights cannot overflow
_MOST_ROWS, _WIDEST, _MOST_FORMS = 1 << 20, 4096, 4096


def save(model: "Model", path: str | os.PathLike[str]) -> None:
    header = {
        "game": model.game,
        "games": model.games,
        "strength": model.strength,
        "declared": model._declared,
        "layout": model._layout,
        "forms": [*model._reading.forms.items()],
        "from_features": model._reading.from_features,
        "mix": model._mix,
        "scaling": model._scaling,
        "shape": model._table.shape,
    }
    arrays = model._tokens.astype("<i8"), model._heads.astype("<f8"), model._table.astype("<f4")
    MODELS.write(path, json.dumps(header).encode(), b"".join(array.tobytes() for array in arrays))


def load(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Read the fields of a `Model`."""
    text, body = MODELS.read(path)
    try:
        return _fields(json.loads(text), body)
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError, AttributeError):
        raise FileError(path, "is damaged: what it holds is no model") from None


def _fields(header: dict[str, Any], body: bytearray) -> dict[str, Any]:
    from playout.learning.model import Mix, Strength

    declared = {name: header["declared"][name] for name in ("players", "zero_sum", "running_score")}
    players = require_count("players", declared["players"], most=MOST_PLAYERS)
    rows = require_count("rows", header["shape"][0], least=reserved_rows(players), most=_MOST_ROWS)
    width = require_count("width", header["shape"][1], most=_WIDEST)
    tokens = np.frombuffer(body, "<i8", rows)
    heads = np.frombuffer(body, "<f8", (players + 1) * head_size(players), tokens.nbytes)
    table = np.frombuffer(body, "<f4", offset=tokens.nbytes + heads.nbytes).reshape(rows, width)
    priors, exploration, share = header["mix"]
    mix, scaling = (
        Mix(bool(priors), float(exploration), float(share)),
        Scaling(*map(float, header["scaling"])),
    )
    forms = {
        require_count("path", key, least=-(1 << 63), most=(1 << 63) - 1): Form(form)
        for key, form in header["forms"]
    }
    if not (
        width % 64 == 0
        and len(forms) <= _MOST_FORMS
        and all((np.abs(array) < _LARGEST_WEIGHT).all() for array in (heads, table))
        and 0 <= mix.exploration < math.inf
        and 0 <= mix.playout_share <= 1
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
        "_layout": dict(header["layout"].items()),
        "_reading": Reading(forms, bool(header["from_features"])),
        "_mix": mix,
        "_scaling": scaling,
        "_tokens": tokens,
        "_table": table,
        "_heads": heads.reshape(players + 1, -1),
    }
