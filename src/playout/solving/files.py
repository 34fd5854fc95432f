"""A saved strategy: a header in JSON, and then its entries and their probabilities, as 64-bit numbers."""

import dataclasses
import json
import math
import os
from typing import Any

from playout.api.saving.container import Container
from playout.contract.errors import FileError
from playout.contract.fingerprints.behaviour import require_form
from playout.contract.fingerprints.origin import require_origin
from playout.cursors.histories.keys import Senses
from playout.solving.odds import Odds
from playout.solving.table import Row

CONTAINER = Container(b"Playout strategy", 1, "strategy")
_HEADER = {
    "game": str,
    "values": list | None,
    "exploitability": float | None,
    "situations": int,
    "is_sampled": bool,
    "senses": dict.fromkeys(("seen_as", "observation_for", "resample", "own_luck", "by_all_draws"), bool)
    | {"attributes": [str]},
    "origin": dict,
    "rows": [{"seat": int, "position": str, "moves": str, "plays": {str: float}}],
}


@dataclasses.dataclass(frozen=True)
class Contents:
    game: str
    values: tuple[float, float] | None
    exploitability: float | None
    situations: int
    is_sampled: bool
    senses: Senses
    odds: Odds
    origin: dict[str, Any] = dataclasses.field(default_factory=dict)  # see `origins.py`
    rows: list[Row] = dataclasses.field(default_factory=list)  # the first of its table


def write(path: str | os.PathLike[str], contents: Contents) -> None:
    header = {name: getattr(contents, name) for name in _HEADER}
    header |= {"senses": vars(contents.senses), "rows": [row._asdict() for row in contents.rows]}
    CONTAINER.write(path, json.dumps(header).encode(), contents.odds.as_bytes())


def _is_number(value: Any) -> bool:
    return type(value) is float and math.isfinite(value)


def read(path: str | os.PathLike[str]) -> Contents:
    text, body = CONTAINER.read(path)
    try:
        require_form(header := json.loads(text), _HEADER)
        origin, values = header["origin"], header["values"]
        require_form(
            origin, {"openspiel": str} if "openspiel" in origin else {"rules": dict, "senses": [str]}
        )
        if "openspiel" not in origin:
            require_origin(origin["rules"])
        if values is not None and not (len(values) == 2 and all(map(_is_number, values))):
            raise ValueError("its values are not two numbers")
        own: dict[str, Any] = {name: header[name] for name in _HEADER} | {"values": values and tuple(values)}
        own["senses"] = Senses(**header["senses"] | {"attributes": tuple(header["senses"]["attributes"])})
        own["rows"] = [Row(**row) for row in header["rows"]]
        return Contents(**own, odds=Odds.from_bytes(body))
    except (ValueError, TypeError, KeyError, RecursionError):
        raise FileError(path, "is damaged: it does not hold a strategy") from None
