"""A Gymnasium environment's action mask, from whichever of its wrappers still shows one."""

from collections.abc import Callable
from typing import Any

import numpy as np

from playout.adapters import _spaces as spaces
from playout.adapters._environments import layers
from playout.adapters._libraries import RefusedError, require
from playout.adapters._trials import names_randomness

# Each layer's observation and info, from the outside in. Those that are not known are None.
Shown = list[tuple[Any, Any]]


def listening(env: Any, method: str, *arguments: Any, **options: Any) -> tuple[Any, Shown]:
    """What `step` or `reset` returns, and what each layer showed on the way."""
    inner = layers(env)[1:]
    shown: Shown = [(None, None)] * (1 + len(inner))

    def noting(depth: int, call: Callable[..., Any]) -> Callable[..., Any]:
        def noted(*arguments: Any, **options: Any) -> Any:
            returned = call(*arguments, **options)
            shown[depth] = returned[0], returned[-1]
            return returned

        return noted

    tapped = [(depth, layer) for depth, layer in enumerate(inner, 1) if method not in vars(layer)]
    for depth, layer in tapped:
        vars(layer)[method] = noting(depth, getattr(layer, method))
    try:
        return noting(0, getattr(env, method))(*arguments, **options), shown
    finally:
        for _, layer in tapped:
            del vars(layer)[method]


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
        maker = max(other for other in offered if np.array_equal(masks[other], masks[depth]))
        for layer in (maker, depth):
            if _fits(masks[depth], stack[layer].action_space):
                return _outwards(name, stack[: layer + 1], spaces.allowed(masks[depth]))
    raise RefusedError(name, "an action mask needs a Discrete space, and one entry for each action")


def _fits(mask: Any, space: Any) -> bool:
    return mask is not None and spaces.kind_of(space) == "Discrete" and np.shape(mask) == (space.n,)


def _outwards(name: str, stack: list[Any], places: Any) -> tuple[int, ...]:
    """Translate legal indices from the innermost layer of `stack` to the outermost."""
    for wrapper in stack[-2::-1]:
        outer, inner = wrapper.action_space, wrapper.env.action_space
        kind = type(wrapper)
        maps = issubclass(kind, require("gymnasium").ActionWrapper) and not names_randomness(kind, "action")
        if maps and spaces.kind_of(outer) == "Discrete":
            mapped = enumerate(map(wrapper.action, spaces.listed(outer)))
            places = tuple(place for place, action in mapped if action - inner.start in places)
        elif outer is not inner and outer != inner:
            raise RefusedError(
                name, f"{kind.__name__} changes the actions that its mask is for. Give it a mask of its own"
            )
    return tuple(places)
