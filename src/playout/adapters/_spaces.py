"""Gymnasium's spaces. Their actions are listed if they are few, and else sampled."""

import contextlib
import functools
import itertools
import math
import re
import reprlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from playout.adapters._libraries import RefusedError
from playout.compiler.runtime.primitives import by_member, static
from playout.contract.errors import IllegalMoveError
from playout.contract.randomness import SEEDS, SuppliedRng
from playout.native.rng import Rng

_MOST_LISTED = 50_000
_MOST_COMBINATIONS = 512
_KINDS = ("Discrete", "Box", "MultiDiscrete", "MultiBinary", "Tuple", "Dict")


class _SpaceLuck:
    """A generator for spaces that keeps no state, so that `space.sample()` follows the search's seed."""

    rng = SuppliedRng()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.random.Generator, name):
            raise AttributeError(name)
        return getattr(np.random.default_rng(self.rng.integers(SEEDS)), name)

    def __reduce__(self) -> str:
        return "SPACE_LUCK"


SPACE_LUCK = _SpaceLuck()


class SpacesByAgent:
    """Stands in for a cached `action_space(agent)`, whose cache would keep every copy alive."""

    def __init__(self, spaces: dict[Any, Any]) -> None:
        self.spaces = spaces

    def __call__(self, agent: Any) -> Any:
        return self.spaces[agent]


def is_space(kind: type) -> bool:
    return any(base.__module__ == "gymnasium.spaces.space" for base in kind.__mro__)


def make_shareable(space: Any) -> None:
    space._np_random = SPACE_LUCK
    for part in _parts(space) if kind_of(space) in ("Tuple", "Dict") else ():
        make_shareable(part)


@by_member
def kind_of(space: Any) -> str | None:
    return static(_kind_of_class, type(space))  # type: ignore[no-any-return]


@functools.lru_cache(maxsize=256)
def _kind_of_class(kind: type) -> str | None:
    return next((base.__name__ for base in kind.__mro__ if base.__name__ in _KINDS), None)


def _parts(space: Any) -> list[Any]:
    return [*(space.spaces.values() if kind_of(space) == "Dict" else space.spaces)]


def _joined(space: Any, actions: Any) -> Any:
    """The action of a Tuple or Dict space, from an action for each of its parts."""
    return dict(zip(space.spaces, actions, strict=True)) if kind_of(space) == "Dict" else tuple(actions)


def is_supported(space: Any) -> bool:
    kind = kind_of(space)
    return all(map(is_supported, _parts(space))) if kind in ("Tuple", "Dict") else kind is not None


def _ranges(space: Any) -> list[range] | None:
    """The values of each cell of an array of whole numbers."""
    kind = kind_of(space)
    if kind == "MultiBinary":
        return [range(2)] * math.prod(space.shape)
    if kind == "MultiDiscrete":
        lows, highs = space.start, space.start + space.nvec - 1
    elif space.dtype.kind != "f":
        lows, highs = space.low, space.high
    else:
        return None
    return [range(int(low), int(high) + 1) for low, high in zip(lows.flat, highs.flat, strict=True)]


def _count(space: Any) -> float:
    kind = kind_of(space)
    if kind == "Discrete":
        return int(space.n)
    if kind in ("Tuple", "Dict"):
        return math.prod(min(_count(part), _MOST_LISTED) for part in _parts(space))
    ranges = _ranges(space)
    return math.inf if ranges is None else math.prod(cell.stop - cell.start for cell in ranges)


def is_listed(space: Any) -> bool:
    return _count(space) <= (_MOST_LISTED if kind_of(space) == "Discrete" else _MOST_COMBINATIONS)


def listed(space: Any, mask: tuple[int, ...] | None = None) -> Any:
    kind = kind_of(space)
    if kind == "Discrete":
        start = int(space.start)
        return range(start, start + int(space.n)) if mask is None else [start + place for place in mask]
    if kind in ("Tuple", "Dict"):
        return [_joined(space, actions) for actions in itertools.product(*map(listed, _parts(space)))]
    return [*np.array([*itertools.product(*_ranges(space) or ())], space.dtype).reshape(-1, *space.shape)]


def place_of(space: Any, action: Any) -> int:
    """Where an action stands among all that are `listed`."""
    kind, place = kind_of(space), 0
    if kind == "Discrete":
        return int(action) - int(space.start)
    if kind in ("Tuple", "Dict"):
        actions = map(action.__getitem__, space.spaces) if kind == "Dict" else action
        for part, chosen in zip(_parts(space), actions, strict=True):
            place = place * int(_count(part)) + place_of(part, chosen)
        return place
    for cell, number in zip(_ranges(space) or (), np.asarray(action).flat, strict=True):
        place = place * len(cell) + cell.index(int(number))
    return place


def layout_of(space: Any) -> Any:
    """Spaces with the same layout give arrays of one shape."""
    if kind_of(space) in ("Tuple", "Dict"):
        return tuple(map(layout_of, _parts(space)))
    return getattr(space, "shape", None), frozen(getattr(space, "nvec", getattr(space, "n", None)))


def as_array(space: Any, observation: Any) -> Any:
    """An array keeps its shape and type, and the rest is flattened. None if it fits no array of the space."""
    with contextlib.suppress(NotImplementedError, AttributeError, LookupError, TypeError, ValueError):
        if kind_of(space) in ("Box", "MultiBinary"):
            array = np.array(observation, space.dtype)
            return array if array.shape == space.shape else array.reshape(space.shape)
        if space.is_np_flattenable:
            from gymnasium import spaces

            return spaces.flatten(space, observation).astype(np.float32).reshape(spaces.flatdim(space))
    return None


def sample(space: Any, rng: Rng) -> Any:
    kind = kind_of(space)
    if kind == "Discrete":
        return int(space.start) + rng.integers(int(space.n))
    if kind in ("Tuple", "Dict"):
        return _joined(space, [sample(part, rng) for part in _parts(space)])
    if (ranges := _ranges(space)) is not None:
        cells: list[float] = [cell.start + rng.integers(cell.stop - cell.start) for cell in ranges]
    else:
        bounds = zip(space.low.ravel().tolist(), space.high.ravel().tolist(), strict=True)
        cells = [_between(low, high, rng) for low, high in bounds]
    return np.array(cells, space.dtype).reshape(space.shape)


def _between(low: float, high: float, rng: Rng) -> float:
    """Uniform between two bounds, exponential from one, and normal with none, as in Gymnasium."""
    share = rng.random()
    if math.isfinite(low) and math.isfinite(high):
        return min(max(low * (1 - share) + high * share, low), high)
    if math.isfinite(low) or math.isfinite(high):
        return low - math.log1p(-share) if math.isfinite(low) else high + math.log1p(-share)
    return math.sqrt(-2 * math.log1p(-share)) * math.cos(math.tau * rng.random())  # Box and Muller


def _numbers(action: Any) -> Iterator[Any]:
    if isinstance(action, tuple | dict):
        for part in action.values() if isinstance(action, dict) else action:
            yield from _numbers(part)
    else:
        yield from np.asarray(action).flat


def name_of(action: Any) -> str:
    """An action's numbers with all their digits, so that `parse` gives exactly the action back."""
    return ",".join(str(int(number) if number.dtype.kind == "b" else number) for number in _numbers(action))


def parse(space: Any, text: str) -> Any:
    words = iter(re.findall(r"[^\s,()\[\]]+", text))

    def read(part: Any) -> Any:
        if kind_of(part) in ("Tuple", "Dict"):
            return _joined(part, [read(inner) for inner in _parts(part)])
        if kind_of(part) == "Discrete":
            return int(next(words, ""))
        number = float if part.dtype.kind == "f" else int
        cells = [number(next(words, "")) for _ in range(math.prod(part.shape))]
        return np.array(cells, part.dtype).reshape(part.shape)

    try:
        action = read(space)
        if next(words, None) is None and space.contains(action):
            return action
    except (ValueError, OverflowError):
        pass
    raise IllegalMoveError(f"{reprlib.repr(text)} is not an action in {space}")


def mask_in(*sources: Any) -> Any:
    """The first action mask in these observations and infos, under its conventional key."""
    for source in sources:
        mask = source.get("action_mask") if isinstance(source, dict) else None
        if isinstance(mask, (int, float, str)):
            raise RefusedError("The environment", "an action mask needs one entry for each action")
        if mask is not None:
            return mask
    return None


def allowed(mask: Any) -> tuple[int, ...] | None:
    return None if mask is None else tuple(np.flatnonzero(mask).tolist())


def frozen(observation: Any) -> Any:
    """A hashable value that equal observations share."""
    if isinstance(observation, np.ndarray | np.generic) and not observation.dtype.hasobject:
        return observation.tobytes()
    if isinstance(observation, dict):
        return tuple((name, frozen(part)) for name, part in observation.items())
    if isinstance(observation, tuple | list):
        return tuple(map(frozen, observation))
    if hasattr(observation, "to_numpy"):  # a data frame's text leaves out rows and digits
        return frozen(observation.to_numpy())
    return repr(observation)
