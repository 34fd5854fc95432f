"""The rules of Go, as a Playout game."""

import math
import numbers
import re
import reprlib
from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np

import playout
from playout.games.go import drawing
from playout.games.go.board import Board, can_play, liberties_at, make_move
from playout.games.go.grid import (
    BLACK,
    COLUMN_NAMES,
    EMPTY,
    LARGEST,
    SMALLEST,
    WHITE,
    handicap_moves,
    most_handicap,
    move_of,
    point_of,
    whole_number,
)
from playout.games.go.informed import informed_point
from playout.games.go.planes import planes_of
from playout.games.go.priors import PASS, WINNING_PASS, weight_of
from playout.games.go.scoring import area_lead, owners
from playout.games.go.survey import ownership
from playout.games.go.uniform import uniform_point

_VERTEX = re.compile(r"([A-HJ-T])([1-9][0-9]?)")


@playout.compiled
class Go(Board):
    """Go with area scoring and positional superko. Moves are named as C4 or pass.

    Player 0 is Black. A move is `row * size + column` with row 0 at the top, and `size * size` passes.

    `size` is from 5 to 19, `komi` is added to White's area, and `handicap` is Black's number of stones at the
    start. `playouts` is "informed" to use knowledge of the game, or "uniform" for purely random moves.
    """

    score_range = (-1, 1)
    zero_sum = True
    selection = playout.RAVE(c=0.02, equivalence=2500)
    _seat_names = ("Black", "White")  # for the viewer
    _komi: float

    def __init__(
        self,
        size: int = 19,
        komi: float = 7.5,
        handicap: int = 0,
        playouts: Literal["informed", "uniform"] = "informed",
    ) -> None:
        size = whole_number("size", size, SMALLEST, LARGEST)
        handicap = whole_number(f"handicap on {size}x{size}", handicap, 0, most_handicap(size))
        if playouts not in ("informed", "uniform"):
            raise ValueError(f"playouts must be 'informed' or 'uniform', not {playouts!r}")
        self._informed = playouts == "informed"
        self.komi = komi
        if type(self) is Go and not self._informed:
            self.__class__ = UniformGo  # the same game without a prior
        stones = handicap_moves(size, handicap)
        self._start(size, {point_of(size, move): BLACK for move in stones}, 1 if stones else 0)

    def _start(self, size: int, stones: dict[int, int], player: int) -> None:
        self._lay_out(size, stones, LARGEST if self._informed else size)
        self.player = player

    @property
    def komi(self) -> float:
        return self._komi

    @komi.setter
    def komi(self, komi: float) -> None:
        if isinstance(komi, bool) or not isinstance(komi, numbers.Real):
            raise TypeError(f"komi must be a number, not {komi!r}")
        if not math.isfinite(komi):
            raise ValueError(f"komi must be finite, not {komi!r}")
        self._komi = float(komi)

    def moves(self) -> Iterator[int]:
        for move in range(self.size * self.size + 1):
            if self.is_legal(move):
                yield move

    def is_legal(self, move: int) -> bool:
        if not 0 <= move < self.size * self.size or move != int(move):
            return move == self.size * self.size
        point = point_of(self.size, int(move))
        return self._colors[point] == EMPTY and can_play(self, point, self.player + 1)

    def play(self, move: int) -> None:
        if not self.is_legal(move):
            raise ValueError(self._refusal(move))
        make_move(self, point_of(self.size, int(move)))

    def margin(self) -> float:
        """Black's area less White's and komi. Every stone on the board counts as alive."""
        return area_lead(self) - self._komi

    def score(self, player: int) -> float:
        margin = -self.margin() if player else self.margin()
        return 1.0 if margin > 0 else -1.0 if margin < 0 else 0.0

    def key(self) -> tuple[int, int, int, int]:
        """Under superko the legal moves depend on the earlier positions, so those count too."""
        earlier = 0
        for index in range(min(self._positions, len(self._history))):
            # A sum, since XOR would cancel the stones that positions share. The shift keeps it in 64 bits.
            earlier += self._history[index] >> 11
        return self._hash, earlier, self._positions, self.passes

    def random_move(self, rng: playout.Rng) -> int:
        color = self.player + 1
        point = informed_point(self, color, rng) if self._informed else uniform_point(self, color, rng)
        return move_of(self.size, point)

    def prior(self, move: int) -> float:
        if not self._informed:
            return 1.0
        if move < self.size * self.size:
            return weight_of(self, point_of(self.size, move), self.player + 1)
        return WINNING_PASS if self.passes and self.score(self.player) > 0 else PASS

    def features(self) -> np.ndarray:
        """Twelve planes of `size` by `size`, seen by the player to move."""
        return planes_of(self, self._komi)

    def move_index(self, move: int) -> int:
        return move

    def stone(self, move: int) -> int | None:
        """The player whose stone is on a point, or None."""
        color = self._colors[self._point(move)]
        return None if color == EMPTY else color - 1

    def set_up(
        self,
        black: Iterable[int] = (),
        white: Iterable[int] = (),
        empty: Iterable[int] = (),
        player: int | None = None,
    ) -> None:
        """Put or remove stones, and say who moves. Earlier positions and passes are forgotten."""
        player = self.player if player is None else whole_number("player", player, 0, 1)
        changes: dict[int, int] = {}
        for color, moves in ((BLACK, black), (WHITE, white), (EMPTY, empty)):
            for move in moves:
                if changes.setdefault(self._point(move), color) != color:
                    raise ValueError(f"{self.move_name(move)} is in more than one of black, white and empty")
        stones = {point: color for point, color in (self._stones_by_point() | changes).items() if color}
        trial = Board()
        trial._lay_out(self.size, stones)
        for point in stones:
            if not liberties_at(trial, point):
                name = self.move_name(move_of(self.size, point))
                raise ValueError(f"the set-up leaves the stone at {name} without a liberty")
        self._start(self.size, stones, player)

    def _point(self, move: int) -> int:
        return point_of(self.size, whole_number("a point", move, 0, self.size * self.size - 1))

    def move_name(self, move: int) -> str:
        row, column = divmod(whole_number("a move", move, 0, self.size * self.size), self.size)
        return "pass" if row == self.size else f"{COLUMN_NAMES[column]}{self.size - row}"

    def parse_move(self, text: str) -> int:
        name, size = text.strip().upper(), self.size
        if name == "PASS":
            return size * size
        vertex = _VERTEX.fullmatch(name)
        if not vertex or vertex[1] not in COLUMN_NAMES[:size] or int(vertex[2]) > size:
            raise ValueError(
                f"{reprlib.repr(text)} is not a legal move here. "
                f"Write pass, or a point from A1 to {self.move_name(size - 1)}; there is no column I."
            )
        move = (size - int(vertex[2])) * size + COLUMN_NAMES.index(vertex[1])
        if not self.is_legal(move):
            raise ValueError(self._refusal(move))
        return move

    def _refusal(self, move: int) -> str:
        name = self.move_name(move)
        if self.stone(move) is not None:
            return f"{name} is not a legal move here: the point is taken"
        forgetful = self.copy()
        forgetful.set_up()
        reason = "it repeats an earlier position (ko)" if forgetful.is_legal(move) else "it is suicide"
        return f"{name} is not a legal move here: {reason}"

    def __str__(self) -> str:
        return drawing.as_text(self)

    def __repr__(self) -> str:
        stones, mover = self.size**2 - self._empty_count, ("Black", "White")[self.player]
        return f"<Go {self.size}x{self.size}, komi {self.komi:g}, {stones} stones, {mover} to play>"

    def picture(self) -> playout.Picture:
        """A finished game shows whose area each point is."""
        if not self.is_over():
            return drawing.as_picture(self)
        colors = owners(self)
        area = [colors[point_of(self.size, move)] for move in range(self.size**2)]
        return drawing.as_picture(self, [(color == BLACK) - (color == WHITE) for color in area])

    def detailed_picture(self) -> playout.Picture:
        """The picture with ownership, which takes some hundreds of playouts."""
        return drawing.as_picture(self, ownership(self, playouts=254))


class UniformGo(Go):
    """What `playouts="uniform"` makes. A search is quicker when the game's class has no `prior`."""

    selection = playout.RAVE()
    prior = None  # type: ignore[assignment]

    def random_move(self, rng: playout.Rng) -> int:
        return move_of(self.size, uniform_point(self, self.player + 1, rng))
