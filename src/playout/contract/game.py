"""The class that games derive from, and the decorator that compiles one."""

import reprlib
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Self, TypeVar, overload

from playout.contract.history import note_moves_of
from playout.contract.move_text import by_name, joint_by_name, like_sample
from playout.contract.objects.anatomy import Unremarked, attributes
from playout.contract.objects.comparing import first_difference
from playout.contract.objects.copying import copy_of
from playout.contract.picture import picture_of
from playout.contract.randomness import SuppliedRng
from playout.native.rng import Rng

CHANCE = -1
"""The value of `player` while chance moves. The game then needs `chances`."""
SIMULTANEOUS = -2
"""The value of `player` while all seats move at once. The game then needs `moves_for`."""


class Game:
    """The base class of games. A subclass holds the rules, and an instance is one position.

    Write `moves`, `play`, `is_over` and `score`, and keep `player` up to date. All else is optional.
    """

    players: int = 2
    """The number of seats, from 1 to 64. The default is 2."""
    player: int = 0
    """The seat that moves now, counted from 0, or `CHANCE` or `SIMULTANEOUS`."""
    rng = SuppliedRng()
    """The `Rng` for a stochastic game to draw from. During a search it follows the search's seed."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if callable(getattr(cls, "seen_as", None)) and not hasattr(cls, "resample"):
            note_moves_of(cls, has_own_copy=cls.copy is not Game.copy)

    def moves(self) -> Iterable[Any]:
        """The legal moves: a list, a range, or yielded one by one."""
        raise NotImplementedError

    def play(self, move: Any) -> None:
        """Change this position by one legal move."""
        raise NotImplementedError

    def is_over(self) -> bool:
        """Whether the game has ended."""
        raise NotImplementedError

    def score(self, player: int) -> float:
        """A finished game's result for `player`, in any unit. Higher is better."""
        raise NotImplementedError

    def copy(self) -> Self:
        """An independent copy. The default copies deeply, and you may write a quicker one."""
        return copy_of(self)

    def move_name(self, move: Any) -> str:
        """How people write a move, an outcome, or one seat's part of a joint move, in this position."""
        return ",".join(map(str, move)) if type(move) is tuple else str(move)

    def parse_move(self, text: str) -> Any:
        """The legal move that `move_name` writes as `text`, whatever its case, spaces and brackets.

        A joint move is each seat's choice in turn. A sampled move is read in the form that samples have.
        """
        game: Any = self

        def named(moves: Iterable[Any]) -> list[tuple[str, Any]]:
            return [(name_of(self, move), move) for move in moves]

        if self.player == CHANCE:
            return by_name(text, named(outcome for outcome, _ in game.chances()))
        if self.player == SIMULTANEOUS:
            return joint_by_name(text, [named(game.moves_for(seat)) for seat in range(self.players)])
        if hasattr(type(self), "sample_move"):
            sample = game.copy().sample_move(Rng(0))
            return like_sample(text, sample, Game.move_name(self, sample))
        return by_name(text, named(self.moves()))

    # A search looks at which of these a class has, so they are declared for editors alone.
    # Their types are loose, so that a game may use a property or its own type of move.
    if TYPE_CHECKING:
        score_range: Any
        """The lowest and highest possible score, as a pair. A move that reaches the top is proven best."""
        zero_sum: Any
        """Set it to True if there are two players, whose scores always add up to 0."""
        selection: Any
        """The game's own default selection rule, such as `RAVE()`."""
        stochastic: Any
        """Set it to True if `play` draws random numbers."""
        running_score: Any
        """Set it to True if `score` gives the total so far in every position."""
        costly: Any
        """True, or the names of the methods, if calls are slow or paid for. Their answers are kept."""

        def key(self) -> Any:
            """A hashable value that equal positions share, so that they can share a node."""

        def random_move(self, rng: Rng, /) -> Any:
            """One legal move for a playout, chosen more quickly or wisely than by a uniform pick."""

        def rollout(self, rng: Rng, /) -> Any:
            """Play this position to the end of the game, in place of the usual playout."""

        def evaluate(self, player: int, /) -> Any:
            """An estimate of the final `score` of `player`, in place of any playout."""

        def prior(self, move: Any, /) -> Any:
            """How promising `move` looks, as a weight of 0 or more. Higher ones are explored more."""

        def chances(self) -> Any:
            """The `(outcome, probability)` pairs while `player` is `CHANCE`. `play` gets one outcome."""

        def sample_move(self, rng: Rng, /) -> Any:
            """Draw one move. It replaces `moves` where they are continuous or too many to list."""

        def resample(self, player: int, rng: Rng, /) -> Any:
            """Redraw all that `player` cannot see, using only what they can see and `rng`."""

        def observation_for(self, player: int, /) -> Any:
            """What `player` has just perceived, in a stochastic game or one with hidden information."""

        def seen_as(self, move: Any, player: int, /) -> Any:
            """What `player` sees of a move or outcome that is about to be played. By default, the move."""

        def moves_for(self, player: int, /) -> Any:
            """One seat's moves while all move at once. `play` gets a tuple of every seat's choice."""

        def features(self) -> Any:
            """The position as a network's input: an array, or lists of numbers, of a fixed shape."""

        def move_index(self, move: Any, /) -> Any:
            """The index of `move` among a network's priors, from 0."""

        def question(self) -> Any:
            """What the player to move is asked, for the terminal and the viewer."""

        def picture(self) -> Any:
            """The position as a `Picture`, for the viewer and notebooks."""

        def detailed_picture(self) -> Any:
            """A slower `Picture`, which the viewer asks for only when you look at this position."""

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        # A class names these in place of having its own `__eq__`, which would count among a model's rules.
        names: Any = getattr(self, "_playout_incidental", None)
        ignores = names and (lambda name, own, _: name in names and own is getattr(self, name))
        return first_difference(self, other, ignores=ignores) is None

    __eq__.by_attributes = True  # type: ignore[attr-defined]

    def _repr_svg_(self) -> str | None:
        """A game with a `picture` method draws itself in a notebook."""
        picture = picture_of(self)
        return picture and picture._repr_svg_()

    @reprlib.recursive_repr()
    def __repr__(self) -> str:
        own = [(name, value) for name, value in attributes(self).items() if not isinstance(value, Unremarked)]
        shown = ", ".join(f"{name}={value!r}" for name, value in own)
        return f"{type(self).__name__}({shown})"


G = TypeVar("G", bound=type[Game])


@overload
def compiled(cls: G, /) -> G: ...
@overload
def compiled(*, boundscheck: bool = True) -> Callable[[G], G]: ...
def compiled(cls: G | None = None, /, *, boundscheck: bool = True) -> G | Callable[[G], G]:
    """A class decorator: searches run the game `cls`, and its subclasses, as machine code.

    The class itself stays ordinary Python. `@compiled(boundscheck=False)` drops the checks on indices and
    loops, so a wrong index may crash the process.
    """

    def mark(game: G) -> G:
        if not (isinstance(game, type) and issubclass(game, Game)):
            raise TypeError(f"@playout.compiled goes on a subclass of playout.Game, not on {game!r}")
        game._playout_boundscheck = bool(boundscheck)  # type: ignore[attr-defined]
        return game

    return mark if cls is None else mark(cls)


def is_compiled(state: Game) -> bool:
    return hasattr(type(state), "_playout_boundscheck")


def wrapped_by(state: Game) -> str:
    """The names of the classes that hold an adapted game's rules, since one adapter serves many games."""
    return state._playout_wraps if hasattr(type(state), "_playout_wraps") else ""  # type: ignore[attr-defined]


def checks_bounds(cls: type[Game]) -> bool:
    return bool(getattr(cls, "_playout_boundscheck", True))


def name_of(state: Game | None, move: Any) -> str:
    """A move's name in a position, or without one its default name."""
    if state is None:
        return Game.move_name(Game(), move)
    try:
        return str(state.move_name(move))
    except (LookupError, TypeError, ValueError):
        # A `move_name` that was written for the players' moves need not know the outcomes.
        if state.player != CHANCE:
            raise
        return name_of(None, move)
