"""Short random episodes whose every draw is controlled by a `Luck`, for trials that compare two of them."""

from typing import Any, NamedTuple

from playout.adapters._environments import Environment, layers
from playout.adapters._sandbox import Sandbox
from playout.adapters._steering import Luck
from playout.contract.random_games import RandomGame
from playout.native.rng import Rng


class Episode(NamedTuple):
    views: list[Any]  # at the start, and after each step
    end: Environment


def play_on(game: Environment, steps: int, seed: int) -> Episode:
    """Play random moves in `game`. With one seed, two games get the same moves while they look the same."""
    return Episode([*(one.view() for one in RandomGame(game, Rng(seed), steps)), game.view()], game)


def modules_of(sandbox: Sandbox) -> set[str]:
    return {base.__module__ for layer in layers(sandbox.subject) for base in type(layer).__mro__[:-1]}


def play_on_copy(game: Environment, steps: int, luck: Luck) -> Episode:
    """As `play_on`, in a copy of the game that draws from `luck`."""
    twin = game.copy()
    twin.sandbox = game.sandbox.steered(luck.renew)
    with luck.steering(modules_of(game.sandbox)):
        return play_on(twin, steps, luck.seed)
