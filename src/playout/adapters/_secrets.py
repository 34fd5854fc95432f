"""What the agent may know. A copy of an environment holds its secrets too, and no trial finds them all.

So an environment is either on the list here, or its caller says whether it has any.
"""

import inspect
import reprlib
from typing import Any

from playout.adapters._environments import PASSIVE_WRAPPERS, Hidden, is_from, layers
from playout.adapters._libraries import RefusedError, require_flag
from playout.native.rng import Rng

# In these, the observations so far tell all that bears on what follows. Blackjack's hole card is the
# exception, and the adapter redraws it.
_OPEN_CLASSES = {
    "gymnasium.envs.classic_control": (
        *("AcrobotEnv", "CartPoleEnv", "Continuous_MountainCarEnv", "MountainCarEnv", "PendulumEnv"),
    ),
    "gymnasium.envs.toy_text": ("BlackjackEnv", "CliffWalkingEnv", "FrozenLakeEnv", "TaxiEnv"),
    "gymnasium.envs.mujoco": (
        *("AntEnv", "HalfCheetahEnv", "HopperEnv", "HumanoidEnv", "HumanoidStandupEnv", "PusherEnv"),
        *("InvertedDoublePendulumEnv", "InvertedPendulumEnv", "ReacherEnv", "SwimmerEnv", "Walker2dEnv"),
    ),
    # Not those that drop, blur or delay observations, draw ahead, or call a function of the user's.
    "gymnasium.wrappers": (
        *PASSIVE_WRAPPERS,
        *("TimeLimit", "Autoreset", "ClipReward", "NormalizeReward"),
        *("ClipAction", "DiscretizeAction", "RepeatAction", "RescaleAction"),
        *("FlattenObservation", "FrameStackObservation", "NormalizeObservation", "RescaleObservation"),
        *("ReshapeObservation", "TimeAwareObservation"),
    ),
    "pettingzoo.utils.wrappers": PASSIVE_WRAPPERS,
    **{f"pettingzoo.classic.{game}": ("raw_env",) for game in ("chess", "connect_four", "go", "tictactoe")},
}


class UndeclaredSecretsError(RefusedError):
    """Its arguments are the name, the doubt, and how to write each of the two ways out."""

    def __str__(self) -> str:
        name, doubt, openly, redrawn = self.args
        return (
            f"{name} cannot be searched yet: {doubt}, and a search would cheat with whatever a copy holds. "
            f"If the agent may know all of that, pass {openly}. Otherwise pass {redrawn}, which redraws "
            "what the agent cannot know, such as hidden cards or prices to come."
        )


def doubt_about(env: Any) -> str | None:
    """Why it may hide something, or None if it is known not to. A subclass inherits no trust."""
    for layer in reversed(layers(env)):
        kind = type(layer)
        if not any(is_from(home, layer) and kind.__name__ in names for home, names in _OPEN_CLASSES.items()):
            whose = "it" if layer is env.unwrapped else f"its wrapper {kind.__name__}"
            return f"{whose} may hold more than the observations show"
        for name in vars(layer):
            if inspect.isfunction(getattr(kind, name, None)):
                return f"its `{name}` has been replaced"
    if getattr(env.unwrapped, "fickle_passenger", False):
        return "its observations do not show `fickle_step`"
    return None


def require_declared(name: str, env: Any, perfect_information: bool, resample: Any, *takes: str) -> None:
    """`takes` names the parameters of `resample`."""
    require_flag("perfect_information", perfect_information)
    form = f"({', '.join(takes)})"
    if resample is None:
        if not perfect_information and (doubt := doubt_about(env)):
            raise UndeclaredSecretsError(
                name, doubt, "perfect_information=True", f"resample=, a function of {form}"
            )
        return
    if perfect_information:
        raise ValueError("pass perfect_information=True or resample=, not both")
    try:
        inspect.signature(resample).bind(*takes)
    except TypeError:
        raise TypeError(f"resample must be a function of {form}, not {reprlib.repr(resample)}") from None


def require_working_resample(game: Hidden) -> None:
    """Refuse a function that sets a secret on a wrapper, which leaves the true one in place beneath it."""
    twin = game.copy()
    stack = layers(twin.sandbox.subject)
    before = [{*vars(layer)} for layer in stack]
    twin.resample(twin.player, Rng(0))
    for depth, layer in enumerate(stack):
        for name in vars(layer).keys() - before[depth]:
            if any(hasattr(inner, name) for inner in stack[depth + 1 :]):
                raise RefusedError(
                    game.sandbox.name,
                    f"resample sets `{name}` on the wrapper {type(layer).__name__}, so the true one stays. "
                    f"Set env.unwrapped.{name}",
                )
