"""A Gymnasium environment's action mask, from whichever of its wrappers still shows one."""

import functools
from typing import Any

import numpy as np

from playout.adapters import _spaces as spaces
from playout.adapters._environments import layers
from playout.adapters._libraries import RefusedError, require
from playout.adapters._trials import names_randomness
from playout.compiler.runtime.primitives import by_member, expanded, split, static

# Each layer's observation and info, from the outside in. Those that are not known are None.
Shown = list[tuple[Any, Any]]


@functools.lru_cache(maxsize=256)
def _tap_for(kind: type, method: str) -> Any:
    """A class for each class of layer, so that the compiler keeps apart what they return."""

    class Tap:
        """Stands in for a layer's method, and notes what it shows."""

        def __init__(self, layer: Any, shown: Shown, depth: int) -> None:
            self.layer, self.shown, self.depth = layer, shown, depth

        def __call__(self, *arguments: Any, **options: Any) -> Any:
            returned = getattr(kind, method)(self.layer, *arguments, **options)
            self.shown[self.depth] = returned[0], returned[-1]
            return returned

    return Tap


@expanded
def _tap(layer: Any, method: str, shown: Shown, depth: int) -> None:
    vars(layer)[method] = static(_tap_for, type(layer), method)(layer, shown, depth)


@expanded
def listening(env: Any, method: str, *arguments: Any, **options: Any) -> tuple[Any, Shown]:
    """What `step` or `reset` returns, and what each layer showed on the way."""
    stack = layers(env)
    shown: Shown = [(None, None)] * len(stack)
    tapped = [depth for depth in range(1, len(stack)) if method not in vars(stack[depth])]
    for depth in tapped:
        split(_tap, stack[depth], method, shown, depth)
    try:
        returned = getattr(env, method)(*arguments, **options)
    finally:
        for depth in tapped:
            del vars(stack[depth])[method]
    shown[0] = returned[0], returned[-1]
    return returned, shown


def is_declared(env: Any) -> bool:
    """Whether some layer's observation space has an action mask."""
    observed: list[Any] = [getattr(layer, "observation_space", None) for layer in layers(env)]
    return any(spaces.kind_of(space) == "Dict" and "action_mask" in space.spaces for space in observed)


def legal_places(name: str, env: Any, shown: Shown) -> tuple[int, ...] | None:
    """The indices of the legal actions in the outermost action space. None if there is no mask."""
    masks = [spaces.mask_in(info, observation) for observation, info in shown]
    if len(masks) == 1 and _fits(masks[0], env.action_space):
        return spaces.allowed(masks[0])
    stack = layers(env)
    if all(mask is None for mask in masks):
        methods = [getattr(layer, "action_masks", None) for layer in stack]
        masks = [method() if callable(method) else None for method in methods]
    offered = [depth for depth, mask in enumerate(masks) if mask is not None]
    if not offered:
        return None
    for depth in offered:
        # A mask that wrappers only hand on is about the actions of the layer that made it.
        maker = max(other for other in offered if _are_equal(masks[other], masks[depth]))
        for layer in (maker, depth):
            if _fits(masks[depth], stack[layer].action_space):
                return _outwards(name, stack[: layer + 1], spaces.allowed(masks[depth]))
    raise RefusedError(name, "an action mask needs a Discrete space, and one entry for each action")


def _are_equal(mask: Any, other: Any) -> bool:
    return mask is not None and other is not None and np.array_equal(mask, other)


def _fits(mask: Any, space: Any) -> bool:
    return mask is not None and spaces.kind_of(space) == "Discrete" and np.shape(mask) == (space.n,)


def _is_steady_mapper(kind: type) -> bool:
    return issubclass(kind, require("gymnasium").ActionWrapper) and not names_randomness(kind, "action")


@by_member
def _maps_actions(wrapper: Any) -> Any:
    return static(_is_steady_mapper, type(wrapper))


def _outwards(name: str, stack: list[Any], places: Any) -> tuple[int, ...]:
    """Translate legal indices from the innermost layer of `stack` to the outermost."""
    for wrapper in stack[-2::-1]:
        outer, inner = wrapper.action_space, wrapper.env.action_space
        if _maps_actions(wrapper) and spaces.kind_of(outer) == "Discrete":
            mapped = enumerate(map(wrapper.action, spaces.listed(outer)))
            places = tuple(place for place, action in mapped if action - inner.start in places)
        elif outer is not inner and outer != inner:
            culprit = type(wrapper).__name__
            raise RefusedError(
                name, f"{culprit} changes the actions that its mask is for. Give it a mask of its own"
            )
    return tuple(places)
