"""Othello on bitboards."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import playout
from playout.games._boards import LETTERS, Playouts, is_informed

PASS = 64
# Square a1 is bit 0, and h8 is bit 63. That bit is kept as the sign, so a board fits a signed 64-bit word.
H8 = -(1 << 63)
INNER_COLUMNS, INNER_ROWS = 0x7E7E7E7E7E7E7E7E, 0x00FFFFFFFFFFFF00
INNER = INNER_COLUMNS & INNER_ROWS
CORNERS = 0x0100000000000081 | H8


def signed(squares: int) -> int:
    """The lowest 64 bits, with h8 as the sign. Compiled, this costs nothing."""
    return (squares & (1 << 64) - 1 ^ -H8) + H8


def count(squares: int) -> int:
    return (squares & ~H8).bit_count() + (squares < 0)


def runs(starts: int, discs: int, step: int) -> tuple[int, int]:
    """The unbroken runs of discs that begin next to a start: going up the line, and going down it."""
    pairs = discs & discs << step
    up, down = discs & starts << step, discs & starts >> step
    up |= discs & up << step
    down |= discs & down >> step
    for _ in range(2):
        up |= pairs & up << 2 * step
        down |= pairs >> step & down >> 2 * step
    return up, down


def ends(mine: int, theirs: int, step: int) -> int:
    """The squares just past each run of their discs that begins next to one of mine."""
    up, down = runs(mine, theirs, step)
    return up << step | down >> step


def legal_squares(mine: int, theirs: int) -> int:
    straight = ends(mine, theirs & INNER_COLUMNS, 1) | ends(mine, theirs & INNER_ROWS, 8)
    diagonal = ends(mine, theirs & INNER, 7) | ends(mine, theirs & INNER, 9)
    return signed(straight | diagonal) & ~(mine | theirs)


def trapped(disc: int, mine: int, theirs: int, step: int) -> int:
    """The discs of theirs that a new disc flips along one line."""
    up, down = runs(disc, theirs, step)
    return (up if signed(up << step) & mine else 0) | (down if down >> step & mine else 0)


def gains(square: int, mine: int, theirs: int) -> int:
    """The new disc, and those that it flips."""
    disc = signed(1 << square)
    straight = trapped(disc, mine, theirs & INNER_COLUMNS, 1) | trapped(disc, mine, theirs & INNER_ROWS, 8)
    return disc | straight | trapped(disc, mine, theirs & INNER, 7) | trapped(disc, mine, theirs & INNER, 9)


def around(squares: int) -> int:
    """The squares and their neighbours."""
    wide = squares | signed(squares << 1) & ~0x0101010101010101 | squares >> 1 & 0x7F7F7F7F7F7F7F7F
    return wide | signed(wide << 8) | wide >> 8 & 0x00FFFFFFFFFFFFFF


@playout.compiled
class Othello(playout.Game):
    """Outflank and flip discs on an 8x8 board. Moves are the squares 0 to 63, named a1 to h8, or 64: pass.

    `playouts` is "informed" to use knowledge of the game, or "uniform" for purely random moves.
    """

    score_range = (-1, 1)
    zero_sum = True

    def __init__(self, *, playouts: Playouts = "informed") -> None:
        self.informed = is_informed(playouts)
        self.player = 0
        self.mine, self.theirs = 1 << 28 | 1 << 35, 1 << 27 | 1 << 36  # as the player to move sees them
        self.legal = legal_squares(self.mine, self.theirs)
        if not self.informed and type(self) is Othello:
            self.__class__ = UniformOthello  # the same game without a prior

    def moves(self) -> Iterator[int]:
        if not self.legal:
            yield PASS
        for n in range(count(self.legal)):
            yield playout.nth_bit(self.legal, n)

    def play(self, move: int) -> None:
        gained = 0 if move == PASS else gains(move, self.mine, self.theirs)
        self.mine, self.theirs = self.theirs & ~gained, self.mine | gained
        self.legal = legal_squares(self.mine, self.theirs)
        self.player = 1 - self.player

    def is_over(self) -> bool:
        return not self.legal and not legal_squares(self.theirs, self.mine)

    def score(self, player: int) -> float:
        lead = count(self.discs(player)) - count(self.discs(1 - player))
        return (lead > 0) - (lead < 0)

    def discs(self, player: int) -> int:
        return self.mine if player == self.player else self.theirs

    def random_move(self, rng: playout.Rng) -> int:
        if not self.legal:
            return PASS
        # One informed move in 16 is uniform too.
        squares = self.sensible_squares() if self.informed and rng.integers(16) else self.legal
        return playout.nth_bit(squares, rng.integers(count(squares)))

    def sensible_squares(self) -> int:
        """Take a corner, or else avoid the squares next to a free corner, above all the diagonal ones."""
        risky = around(CORNERS & ~(self.mine | self.theirs))
        return self.legal & CORNERS or self.legal & ~risky or self.legal & ~(risky & INNER) or self.legal

    def prior(self, move: int) -> float:
        """Favour corners, and moves that leave the opponent few safe replies and flip few outer discs."""
        if not self.informed or move == PASS:
            return 1.0
        gained = gains(move, self.mine, self.theirs)
        mine, theirs = self.mine | gained, self.theirs & ~gained
        free, replies = ~(mine | theirs), legal_squares(theirs, mine)
        risky = around(CORNERS & free)
        merit = 3 * (CORNERS >> move & 1) - (risky >> move & 1) * (1 + 2 * (INNER >> move & 1))
        handed_over = 0.5 * count(replies & ~risky) + 2.5 * count(replies & CORNERS)
        return math.exp(merit - handed_over - 0.25 * count(gained & around(free)))

    def features(self) -> NDArray[np.float32]:
        """Three boards: the discs of the player to move, the opponent's, and the legal squares."""
        planes = np.empty((3, 8, 8), np.float32)
        for plane, squares in enumerate((self.mine, self.theirs, self.legal)):
            for square in range(64):
                planes[plane, square >> 3, square & 7] = squares >> square & 1
        return planes

    def move_index(self, move: int) -> int:
        return move

    def move_name(self, move: int) -> str:
        return "pass" if move == PASS else f"{LETTERS[move % 8]}{move // 8 + 1}"

    def __str__(self) -> str:
        def mark(square: int) -> str:
            marks = (("X", self.discs(0)), ("O", self.discs(1)), ("*", self.legal))
            return next((mark for mark, squares in marks if squares >> square & 1), ".")

        rows = [" ".join([str(row + 1), *map(mark, range(8 * row, 8 * row + 8))]) for row in range(8)]
        tally = f"  X {count(self.discs(0))}, O {count(self.discs(1))}"
        return "\n".join(["  " + " ".join(LETTERS[:8]), *rows, tally])

    def picture(self) -> playout.Picture:
        picture = playout.Picture(8.5, 9.2)
        for square in range(64):
            x, y = square % 8 + 0.5, square // 8 + 0.5
            picture.rect(x + 0.03, y + 0.03, 0.94, 0.94, color="faint")
            picture.target(square, x, y)
        for line in range(8):
            picture.text(line + 1, 0.22, LETTERS[line], size=0.34)
            picture.text(0.22, line + 1, line + 1, size=0.34)
        for square in range(64):
            x, y = square % 8 + 1, square // 8 + 1
            if self.legal >> square & 1:
                picture.circle(x, y, 0.38, color=self.player, stroke=0.02)
            elif (self.mine | self.theirs) >> square & 1:
                picture.circle(x, y, 0.39, color=self.discs(1) >> square & 1)
        for player in range(2):
            picture.circle(3.2 + 2 * player, 8.9, 0.2, color=player)
            picture.text(3.8 + 2 * player, 8.9, count(self.discs(player)))
        return picture


class UniformOthello(Othello):
    """What `playouts="uniform"` makes. A search is quicker when the game's class has no `prior`."""

    prior = None  # type: ignore[assignment]
