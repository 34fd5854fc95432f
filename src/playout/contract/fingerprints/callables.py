"""What files keep of a user's function or object that plays or evaluates, so as to notice another one."""

import collections
import functools
import random
import sys
from collections.abc import Callable, Iterator
from types import MethodType
from typing import Any

from playout.contract import randomness, turns, validation
from playout.contract.features import first_features, read_features
from playout.contract.fingerprints.definitions import Definitions, brief, digest, looks_random
from playout.contract.fingerprints.rules import edit_between
from playout.contract.game import Game
from playout.contract.objects.anatomy import ATOMS, Sort, anatomy_of, attributes, global_generators, is_array
from playout.contract.random_games import random_positions
from playout.contract.traits import Traits, traits_of
from playout.contract.validation import Turn
from playout.contract.values import canonical
from playout.native.rng import Rng

_MOST_OBJECTS = 200_000
_SAMPLED_WEIGHTS = 256  # of each tensor
_PROBE_MOVES, _PROBES, _KEPT_ANSWERS = 48, 8, 256
_TOLERANCE = 1e-3  # of the largest answer. Other hardware rounds differently
_CONTAINERS = (list, tuple, collections.deque, dict)


def callable_fingerprint(function: Callable[..., Any]) -> dict[str, Any]:
    """Digests of its code, and of the settings and weights that it reads. What it writes to is left out."""
    definitions = Definitions(function, ("__call__",))
    held = {name: values for name, values in definitions.held.items() if definitions.is_constant(name)}
    texts = {name: canonical([*_substance(values, definitions)]) for name, values in held.items()}
    owner = function.__self__ if isinstance(function, MethodType) else function
    texts["what it holds"] = canonical([*_substance(owner, definitions)])
    return {
        "python": sys.implementation.cache_tag,
        "code": definitions.code() or {"its code": digest(type(function).__name__)},
        "constants": {name: digest(text) for name, text in texts.items() if not looks_random(text)},
    }


def _substance(root: Any, definitions: Definitions) -> Iterator[Any]:
    """The values that it leads to. Of a library's object only the arrays count, as a network's weights."""
    waiting, seen = [(root, True)], dict[int, Any]()
    for value, is_own in waiting:
        kind = type(value)
        if kind in ATOMS or isinstance(value, set | frozenset) or anatomy_of(kind).sort is Sort.VALUE:
            yield from [value] * is_own
        elif id(value) in seen or len(seen) > _MOST_OBJECTS:
            continue
        elif is_array(value):
            yield brief(value)
        elif hasattr(kind, "tolist") and hasattr(kind, "reshape"):  # a tensor, which may lie on a GPU
            flat = value.reshape(-1)
            yield flat[:: len(flat) // _SAMPLED_WEIGHTS + 1].tolist(), f"{abs(flat).sum().tolist():.4g}"
        elif hasattr(kind, "_guide"):  # a `Model`
            yield repr(value)
        elif isinstance(value, dict):
            waiting += [(part, is_own) for key in sorted(value, key=canonical) for part in (key, value[key])]
        elif isinstance(value, _CONTAINERS):
            waiting += [(item, is_own) for item in value]
        elif isinstance(value, functools.partial | MethodType):
            parts = (
                value.__self__ if isinstance(value, MethodType) else (value.func, value.args, value.keywords)
            )
            waiting.append((parts, is_own))
        elif anatomy_of(kind).sort is Sort.SINGULAR or hasattr(value, "__code__"):
            yield from [getattr(value, "__qualname__", None) or getattr(value, "_name_", None)] * is_own
        elif anatomy_of(kind).sort is not Sort.LUCK and not kind.__module__.startswith("playout."):
            is_users = kind in definitions.classes
            for name, part in sorted(attributes(value).items()):
                is_read = name in definitions.mentioned
                # A library's base class keeps its weights under private names.
                if definitions.is_constant(name) and (is_read or not is_users or name.startswith("_")):
                    waiting.append((part, is_own and is_read))
        seen[id(value)] = value


def evaluator_fingerprint(evaluator: Callable[..., Any], start: Game) -> dict[str, Any]:
    """With its answers for some positions, since its weights may be out of sight, as on a server."""
    found = callable_fingerprint(evaluator)
    first, second = _answers(evaluator, start, 0), _answers(evaluator, start, 1)
    return found | {"answers": first if first and _are_close(first, second) else None}


def other_evaluator(earlier: Any, present: dict[str, Any]) -> str | None:
    """How two evaluators differ, in words. The code decides only for one whose answers do not repeat."""
    if isinstance(earlier, dict) and earlier.get("answers") and present["answers"]:
        return None if _are_close(earlier["answers"], present["answers"]) else "it now gives other answers"
    return edit_between(earlier, present)


def _answers(evaluator: Callable[..., Any], start: Game, seed: int) -> list[list[float]] | None:
    """Some of its priors, and its values. It is asked about one position at a time, as any search may ask."""
    import numpy as np

    if (traits := traits_of(start)).costly:
        return None
    try:
        with randomness.borrowed(global_generators(), 0), randomness.following(start, Rng(0)):
            start, form = randomness.with_fresh_luck(start, 0), first_features(start, traits)
            positions = random_positions(start, random.Random(0), _PROBE_MOVES, pick=_in_any_order)
            rows = [read_features(one, form).copy() for one in positions if one.player >= 0]
        with randomness.borrowed(global_generators(), seed):
            answers = [evaluator(row[None]) for row in rows[:: len(rows) // _PROBES + 1]]
        parts = [
            np.concatenate([np.ravel(answer[part]) for answer in answers]).astype(float) for part in (0, 1)
        ]
    except Exception:
        return None  # a search reports the fault
    priors, values = parts
    # Sums of neighbours, so that every prior counts.
    priors = np.add.reduceat(priors, range(0, len(priors), len(priors) // _KEPT_ANSWERS + 1))
    return [priors.tolist(), values.tolist()] if all(np.isfinite(part).all() for part in parts) else None


def _in_any_order(state: Game, traits: Traits, rng: random.Random) -> Any:
    """A move that does not depend on the order in which the moves are listed."""
    if (turn := validation.turn_of(state, traits)) not in (Turn.CHOICE, Turn.CHANCE):
        return turns.random_move(state, traits, Rng(int(rng.random() * 2**32)))
    options = sorted(turns.options(state, turn, 0), key=canonical)
    return options[int(rng.random() * len(options))]


def _are_close(one: Any, other: Any) -> bool:
    try:
        return all(
            abs(a - b) <= _TOLERANCE * largest
            for part, twin in zip(one, other, strict=True)
            for largest in [max(map(abs, twin))]
            for a, b in zip(part, twin, strict=True)
        )
    except (TypeError, ValueError, OverflowError):
        return False
