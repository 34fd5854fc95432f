"""The kinds of player. Each is described by a plain value, and seated afresh for every game."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from playout._game import Game
from playout._options import Options, require_count
from playout._specs import read_options
from playout._tree import Tree, checked_budget
from playout._values import canonical
from playout.arena.seats import RESIGN, Player, Seated, is_go
from playout.native.rng import Rng

PlayerSpec = str | Mapping[str, Any] | Callable[[Any], Any]
USUAL_TIMEOUT = 300.0


@dataclass(frozen=True)
class Searching:
    budget: dict[str, Any]
    options: dict[str, Any]
    game: Game | None  # its own version of the starting position, such as one with other playouts

    @property
    def name(self) -> str:
        settings = [f"{name}={value}" for name, value in sorted((self.budget | self.options).items())]
        return ",".join(settings + ([] if self.game is None else [f"game={canonical(self.game)[:200]}"]))

    def seat(self, start: Game, seed: int) -> Seated:
        own = start if self.game is None else self.game
        options: dict[str, Any] = self.options | {"seed": seed}
        resigns = options.pop("resign", True)
        if is_go(own):
            return _GoSearcher(Tree(own, **options), self.budget, resigns)
        return _Searcher(Tree(own, **options), self.budget)


@dataclass
class _Searcher(Seated):
    tree: Tree
    budget: dict[str, Any]

    def choose(self, state: Game) -> Any:
        return self.tree.search(**self.budget).move

    def observe(self, move: Any) -> None:
        self.tree.advance(move)


@dataclass
class _GoSearcher(_Searcher):
    resigns: bool

    def choose(self, state: Any) -> Any:
        from playout.games.go import choose_move

        move = choose_move(state, self.tree.search(**self.budget), resign=self.resigns)
        return RESIGN if move is None else move

    def dead_stones(self, state: Any) -> set[int]:
        from playout.games.go import dead_stones

        return set(dead_stones(state))


@dataclass(frozen=True)
class Function:
    """A player that needs only the position and a generator."""

    name: str
    function: Callable[[Game, Rng], Any]

    def seat(self, start: Game, seed: int) -> Seated:
        return _Caller(self.function, Rng(seed))


@dataclass
class _Caller(Seated):
    function: Callable[[Game, Rng], Any]
    rng: Rng

    def choose(self, state: Game) -> Any:
        return self.function(state, self.rng)


def random_move(state: Game, rng: Rng) -> Any:
    moves = list(state.moves())
    return moves[rng.integers(len(moves))]


def minimax_move(state: Game, rng: Rng, depth: int) -> Any:
    """Alpha-beta. At its horizon it uses the game's `evaluate`, or else calls the position even."""
    me = state.player
    even = sum((getattr(type(state), "score_range", None) and state.score_range) or (0,)) / 2  # type: ignore[attr-defined]

    def value(parent: Game, move: Any, left: int, alpha: float, beta: float) -> float:
        node: Any = parent.copy()
        node.play(move)
        if node.is_over():
            return float(node.score(me))
        if not left:
            return float(node.evaluate(me) if hasattr(type(node), "evaluate") else even)
        for reply in list(node.moves()):
            found = value(node, reply, left - 1, alpha, beta)
            alpha, beta = (max(alpha, found), beta) if node.player == me else (alpha, min(beta, found))
            if alpha >= beta:
                break
        return alpha if node.player == me else beta

    moves = list(state.moves())
    rng.shuffle(moves)
    # Deepening one ply at a time keeps the earlier best among equals, and so prefers the quicker win.
    for plies in range(depth):
        best, best_value = 0, -math.inf
        for index, move in enumerate(moves):
            if (found := value(state, move, plies, best_value, math.inf)) > best_value:
                best, best_value = index, found
        moves.insert(0, moves.pop(best))
    return moves[0]


def player_from(spec: PlayerSpec, timeout: float = USUAL_TIMEOUT) -> Player:
    if isinstance(spec, Mapping):
        return _searching(dict(spec))
    if callable(spec):
        return Function(getattr(spec, "__qualname__", type(spec).__name__), lambda state, _: spec(state))
    if not isinstance(spec, str):
        raise TypeError(
            f"a player is a dict of search settings, a name such as 'random', or a callable, not {spec!r}"
        )
    kind, _, rest = spec.strip().partition(":")
    if kind.lower() == "gtp":
        from playout.arena.outside import Outside, split_command

        return Outside(split_command(rest), timeout)
    settings = read_options(rest) if kind.lower() == "minimax" else None
    if spec.strip().lower() == "random":
        return Function("random", random_move)
    if settings is None or settings.keys() - {"depth"}:
        raise ValueError(
            f"there is no player {spec!r}; use search settings, random, minimax:depth=4 or gtp:COMMAND"
        )
    depth = require_count("depth", settings.get("depth", 4), most=200)
    return Function(f"minimax:depth={depth}", lambda state, rng: minimax_move(state, rng, depth))


def _searching(settings: dict[str, Any]) -> Searching:
    budget: dict[str, Any] = {
        name: settings.pop(name) for name in ("simulations", "seconds") if name in settings
    }
    if not budget:
        raise ValueError("a searching player needs simulations or seconds")
    checked_budget(budget.get("simulations"), budget.get("seconds"), None)
    game = settings.pop("game", None)
    if "seed" in settings:
        raise ValueError("a player's seed comes from the match's, so that its games differ")
    if not isinstance(settings.get("resign", True), bool):
        raise TypeError(f"resign must be True or False, not {settings['resign']!r}")
    Options.parse({name: value for name, value in settings.items() if name != "resign"})
    return Searching(budget, settings, game)
