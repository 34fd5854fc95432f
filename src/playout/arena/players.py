"""The kinds of player. Each is described by a plain value, and seated afresh for every game."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from playout.api.budgets import checked_budget
from playout.api.options import Options
from playout.api.specs import read_options
from playout.api.tree import Tree
from playout.arena.engine_player import EnginePlayer
from playout.arena.seats import Player, Seated
from playout.contract import turns, validation
from playout.contract.arguments import require_count
from playout.contract.game import CHANCE, SIMULTANEOUS, Game
from playout.contract.values import canonical
from playout.native.rng import Rng

PlayerSpec = str | Mapping[str, Any] | Callable[..., Any] | Player
USUAL_TIMEOUT = 300.0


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
        return ",".join(settings + ([] if self.game is None else [f"game={canonical(self.game)[:200]}"]))

    def seat(self, start: Game, seed: int, place: int) -> Seated:
        own, traits = start if self.game is None else self.game, validation.traits_of(start)
        if self.game is not None and (traits.stochastic or traits.hidden):
            raise ValueError(
                f"a player cannot search its own version of {traits.name}, "
                "whose positions do not follow from the moves alone"
            )
        options, rng = {**self.options}, Rng(seed)
        resigns = options.pop("resign", True)

        def new_tree(view: Game, seat: int) -> Tree:
            return Tree(view, **options, seed=rng.integers(1 << 62) if traits.hidden else seed, player=seat)

        engine = EnginePlayer(new_tree, rng, not traits.hidden, self.budget, resigns)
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
        traits = validation.traits_of(start)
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
        traits, rng = validation.traits_of(start), Rng(seed)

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
        traits, rng = validation.traits_of(start), Rng(seed)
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


def minimax_move(state: Game, rng: Rng, depth: int) -> Any:
    """Alpha-beta, which averages over chance.

    At its horizon it uses the game's `evaluate` or running score, or else calls the position even.
    """
    traits = validation.traits_of(state)
    me = state.player
    even = sum(traits.score_range or (0,)) / 2

    def value(parent: Game, move: Any, place: int, left: int, alpha: float, beta: float) -> float:
        node: Any = parent.copy()
        node.play(turns.counterpart(node, traits, move, place))
        if node.is_over():
            return float(node.score(me))
        # Chance after a move costs no depth. Chance after chance does, since such a chain need not end.
        left -= node.player == parent.player == CHANCE
        if left < 0 or (not left and node.player != CHANCE):
            if "evaluate" in traits.hooks:
                return float(node.evaluate(me))
            return float(node.score(me) if traits.running_score else even)
        if node.player == CHANCE:
            outcomes = enumerate(zip(*validation.outcomes(node), strict=True))
            return sum(
                odds * value(node, one, at, left, -math.inf, math.inf) for at, (one, odds) in outcomes if odds
            )
        for at, reply in enumerate(list(node.moves())):
            found = value(node, reply, at, left - 1, alpha, beta)
            alpha, beta = (max(alpha, found), beta) if node.player == me else (alpha, min(beta, found))
            if alpha >= beta:
                break
        return alpha if node.player == me else beta

    moves = [*enumerate(state.moves())]
    rng.shuffle(moves)
    # Deepening one ply at a time keeps the earlier best among equals, and so prefers the quicker win.
    for plies in range(depth):
        best, best_value = 0, -math.inf
        for index, (at, move) in enumerate(moves):
            if (found := value(state, move, at, plies, best_value, math.inf)) > best_value:
                best, best_value = index, found
        moves.insert(0, moves.pop(best))
    return moves[0][1]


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
        from playout.arena.outside import Outside, split_command

        return Outside(split_command(rest), timeout)
    settings = read_options(rest) if kind.lower() == "minimax" else None
    if spec.strip().lower() == "random":
        return Uniform()
    if settings is None or settings.keys() - {"depth"}:
        raise ValueError(
            f"there is no player {spec!r}; use search settings, random, minimax:depth=4 or gtp:COMMAND"
        )
    return Minimax(require_count("depth", settings.get("depth", 4), most=200))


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
