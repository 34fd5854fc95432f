"""A costly game in the form of an ordinary one, whose answers repeat because they come from the ledger.

So the search, its playouts, the viewer and the saved form treat it as any plain game.
"""

import functools
from collections.abc import Callable
from typing import Any, Self

from playout.contract import turns
from playout.contract.game import Game
from playout.contract.traits import Traits
from playout.cursors.costly.ledger import Ledger, Position
from playout.native.rng import Rng

_SEEDS = 1 << 62
_KEPT_CLASSES = 64
_ASKED_HOOKS = ("key", "evaluate", "chances")
_FREE_HOOKS = ("move_name", "parse_move", "picture", "detailed_picture")
_DECLARATIONS = ("players", "score_range", "zero_sum", "running_score")


class Replica(Game):
    """A stand-in for one of the ledger's positions. `play` moves it on to the next."""

    def __init__(self, ledger: Ledger, position: Position) -> None:
        self.ledger, self.position = ledger, position

    @property
    def real(self) -> Game:
        """The game's own position, which must not be changed."""
        assert self.position.state is not None
        return self.position.state

    def knows(self, member: str) -> bool:
        return self.ledger.known(self.position, member) is not None

    @property
    def knows_its_moves(self) -> bool:
        """Whether the moves can be listed without a call, or there are none to list."""
        if not self.knows("is_over"):
            return False
        is_sampled = self.ledger.traits.sampled and self.player >= 0
        return self.is_over() or is_sampled or self.knows("moves") or self.knows("chances")

    def copy(self) -> Self:
        return type(self)(self.ledger, self.position)

    def moves(self) -> list[Any]:
        return [*self.ledger.answer(self.position, "moves")]

    def play(self, move: Any) -> None:
        self.position = self.ledger.play(self.position, move)

    def is_over(self) -> bool:
        """Outside a search no call may be made, so a position that was never asked counts as not over."""
        may_answer = self.knows("is_over") or self.ledger.meter.may_call
        return may_answer and self.ledger.answer(self.position, "is_over")

    def score(self, player: int) -> Any:
        return self.ledger.answer(self.position, "score", player)

    def new_sample(self, rng: Rng) -> Any:
        return self.ledger.sample(self.position, rng.integers(_SEEDS))

    def __str__(self) -> str:
        return str(self.real)

    def __repr__(self) -> str:
        return repr(self.real)


def _sample_move(self: Replica, rng: Rng) -> Any:
    """For playouts, which reuse the samples that have been paid for, if there are any."""
    samples = self.ledger.samples(self.position)
    return samples[rng.integers(len(samples))] if samples else self.new_sample(rng)


def _random_move(self: Replica, rng: Rng) -> Any:
    move = self.ledger.answer(self.position, "random_move", rng.integers(_SEEDS))
    return move if self.ledger.traits.sampled else turns.among(self.moves(), move)


def _prior(self: Replica, move: Any) -> Any:
    return self.ledger.prior(self.position, move)


def _asking(member: str) -> Callable[..., Any]:
    return lambda self, *arguments: self.ledger.answer(self.position, member, *arguments)


def _passing_on(member: str) -> Callable[..., Any]:
    return lambda self, *arguments: getattr(self.real, member)(*arguments)


def replica_of(ledger: Ledger, position: Position) -> Replica:
    """A replica whose class has the game's name, hooks and declarations."""
    game: Any = type(ledger.origin)
    free = (name for name in _FREE_HOOKS if getattr(game, name, None) is not getattr(Game, name, None))
    return _replica_class(game, ledger.traits, tuple(free))(ledger, position)


@functools.lru_cache(maxsize=_KEPT_CLASSES)
def _replica_class(game: type, traits: Traits, free_hooks: tuple[str, ...]) -> type[Replica]:
    """Kept from search to search, since all that a new class's code can name has to be walked again."""
    own = {"sample_move": _sample_move, "random_move": _random_move, "prior": _prior}
    hooks = own | {name: _asking(name) for name in _ASKED_HOOKS}
    members: dict[str, Any] = {name: hook for name, hook in hooks.items() if name in traits.hooks}
    members |= {name: _passing_on(name) for name in free_hooks}
    members |= {name: getattr(traits, name) for name in _DECLARATIONS}
    members |= {"costly": traits.paid, "player": property(lambda self: self.real.player)}
    return type(game.__name__, (Replica,), members)
