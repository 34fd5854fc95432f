"""What the command line asked for. Every tab starts from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from playout.contract.game import Game


class Recorded(NamedTuple):
    """A whole record, of which the position may be only a part."""

    played: Sequence[tuple[Game, Any]]
    end: Game
    result: str
    caution: str = ""  # about how it is scored


@dataclass(frozen=True)
class ViewerOptions:
    state: Game
    c: float | None = None
    seed: int | None = None
    seconds: float = 1.0
    discount: float | None = None
    horizon: int | None = None
    player: int | None = None
    evaluator: Any = None  # for Play
    strategy: Any = None  # by which the engine then plays
    is_start: bool = True  # no moves have set the position up, so what chance does first is the deal
    deals_first_game: bool = False  # the secrets in `state` are not ones that the person has asked for
    played: Sequence[tuple[Game, Any]] = ()  # each position on the way to `state`, and the move from it
    record: Recorded | None = None
    setups: Callable[[int], Game] | None = None  # from a seed, for Restart

    @property
    def objective(self) -> dict[str, Any]:
        return {"discount": self.discount or 1.0, "horizon": self.horizon}
