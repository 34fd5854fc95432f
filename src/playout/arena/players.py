"""The kinds of player. Each is described by a plain value, and seated afresh for every game."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from playout.api.budgets import checked_budget
from playout.api.options import Options
from playout.api.specs import read_options
from playout.api.tree import Tree
from playout.arena.engine_player import EnginePlayer
from playout.arena.minimax import minimax_move
from playout.arena.seats import Player, Seated
from playout.contract import turns
from playout.contract.arguments import require_count
from playout.contract.game import SIMULTANEOUS, Game
from playout.contract.traits import traits_of
from playout.contract.values import canonical
from playout.native.rng import Rng

PlayerSpec = str | Mapping[str, Any] | Callable[..., Any] | Player
USUAL_TIMEOUT = 300.0  # seconds for a GTP engine's reply
_USUAL_DEPTH, _GREATEST_DEPTH = 4, 200  # of minimax


@dataclass(frozen=True)
class SearchPlayer:
    budget: dict[str, Any]
    options: dict[str, Any]
    game: Game | None  # its own version of the starting position, such as one with other playouts

    @property
    def name(self) -> str:
        settings = [
            f"{name}={Function(value).name if callable(value) else value}"
            for name, value in sorted((self.budget | self.options).items())
        ]
        if self.game is not None:
            settings.append(f"game={canonical(self.game)[:200]}")
        return ",".join(settings)

    def seat(self, start: Game, seed: int, place: int) -> Seated:
        own, traits = start if self.game is None else self.game, traits_of(start)
        if self.game is not None and (traits.stochastic or traits.hidden):
            raise ValueError(
                f"a player cannot search its own version of {traits.name}, "
                "whose positions do not follow from the moves alone"
            )
        options, rng = {**self.options}, Rng(seed)
        resigns = options.pop("resign", True)

        def new_tree(view: Game, seat: int) -> Tree:
            # With secrets each move has a new tree, and these must not all guess alike.
            return Tree(view, **options, seed=rng.integers(1 << 62) if traits.hidden else seed, player=seat)

        engine = EnginePlayer(
            new_tree, rng, keeps_tree=not traits.hidden, budget=self.budget, resigns=resigns
        )
        if engine.keeps_tree:
            engine.tree(own, place)
        return engine


@dataclass(frozen=True)
class Function:
    """A user's callable as a player. If players move at once it also gets its seat, which no state tells."""

    function: Callable[..., Any]

    @property
    def name(self) -> str:
        return getattr(self.function, "__qualname__", type(self.function).__name__)

    def seat(self, start: Game, seed: int, place: int) -> Seated:
        traits = traits_of(start)
        if "moves_for" not in traits.hooks:
            return _Caller(self.function)
        try:
            inspect.signature(self.function).bind(start, place)
        except TypeError:
            raise ValueError(
                f"players move at once in {traits.name}, so {self.name} must take (state, player)"
            ) from None
        return _Caller(lambda state: self.function(state, place))


class Uniform:
    name = "random"

    def seat(self, start: Game, seed: int, place: int) -> Seated:
        traits, rng = traits_of(start), Rng(seed)

        def choose(state: Game) -> Any:
            move = turns.random_move(state, traits, rng)
            return move[place] if state.player == SIMULTANEOUS else move

        return _Caller(choose)


@dataclass(frozen=True)
class Minimax:
    depth: int

    @property
    def name(self) -> str:
        return f"minimax:depth={self.depth}"

    def seat(self, start: Game, seed: int, place: int) -> Seated:
        traits, rng = traits_of(start), Rng(seed)
        for applies, reason in (
            (traits.hidden, "would see the hidden information"),
            ("moves_for" in traits.hooks, "has no answer to simultaneous moves"),
            (traits.stochastic, "cannot list the draws"),
            (traits.sampled, "cannot list the sampled moves"),
        ):
            if applies:
                raise ValueError(f"minimax {reason} of {traits.name}; use search settings or random")
        return _Caller(lambda state: minimax_move(state, rng, self.depth))


@dataclass
class _Caller(Seated):
    function: Callable[[Game], Any]

    def choose(self, state: Game, seat: int) -> Any:
        return self.function(state)


def try_seating(player: Player, state: Game) -> None:
    """Seat a player once, so that bad settings show before any game and workers need not compile."""
    seated = player.seat(state.copy(), 0, 0)
    if isinstance(seated, EnginePlayer):
        seated.tree(state.copy(), 0)
    seated.close()


def player_from(spec: PlayerSpec, timeout: float = USUAL_TIMEOUT) -> Player:
    if isinstance(spec, Mapping):
        return _searching(dict(spec))
    if callable(spec):
        return Function(spec)
    if isinstance(spec, Player):
        return spec
    if not isinstance(spec, str):
        raise TypeError(
            "a player is a dict of search settings, a name such as 'random', a Strategy or a callable, "
            f"not {spec!r}"
        )
    kind, _, rest = spec.strip().partition(":")
    if kind.lower() == "gtp":
        from playout.arena.gtp_player import GtpPlayer, split_command

        return GtpPlayer(split_command(rest), timeout)
    if spec.strip().lower() == "random":
        return Uniform()
    settings = read_options(rest) if kind.lower() == "minimax" else None
    if settings is None or settings.keys() - {"depth"}:
        raise ValueError(
            f"there is no player {spec!r}; use search settings, random, minimax:depth=4 or gtp:COMMAND"
        )
    return Minimax(require_count("depth", settings.get("depth", _USUAL_DEPTH), most=_GREATEST_DEPTH))


def _searching(settings: dict[str, Any]) -> SearchPlayer:
    budget: dict[str, Any] = {
        name: settings.pop(name) for name in ("simulations", "seconds") if name in settings
    }
    if not budget:
        given = ", ".join(map(str, settings)) or "no settings"
        raise ValueError(f"a searching player needs simulations or seconds, and this one has {given}")
    checked_budget(budget.get("simulations"), budget.get("seconds"), None)
    game = settings.pop("game", None)
    if "seed" in settings:
        raise ValueError("a player's seed comes from the match's, so that its games differ")
    if "player" in settings:
        raise ValueError("a search is for whichever seat it has in each game, so it takes no player=")
    if not isinstance(settings.get("resign", True), bool):
        raise TypeError(f"resign must be True or False, not {settings['resign']!r}")
    Options.parse({name: value for name, value in settings.items() if name != "resign"})
    return SearchPlayer(budget, settings, game)
