"""A board's chains as playouts see them, and the space in which each one's fate is decided."""

from dataclasses import dataclass

from playout.games.go.bitboards import as_bits, beside, components, flood, points_in
from playout.games.go.board import Board
from playout.games.go.grid import BLACK, EDGE, EMPTY, WHITE, move_of, point_of

SAFE = 0.6  # the survival of a chain that is kept in 80% of the playouts
LOST = -0.4  # and of one that is kept in 30%
_LARGEST_SINGLE_EYE = 6


@dataclass(frozen=True)
class Chain:
    stones: int
    color: int
    survival: float  # from -1, if the opponent ends up with its points in every playout, to 1


class Groups:
    """The chains of a board, rated by `owned`, the result of `ownership`. Sets of points are bitboards."""

    def __init__(self, board: Board, owned: list[float]) -> None:
        points = [point_of(board.size, move) for move in range(board.size**2)]
        self.points = as_bits(points)
        self.holding = {
            color: as_bits(point for point in points if board._colors[point] == color)
            for color in (EMPTY, BLACK, WHITE)
        }
        self.chains: list[Chain] = []
        for color, sign in ((BLACK, 1), (WHITE, -1)):
            for stones in components(self.holding[color]):
                for_black = sum(owned[move_of(board.size, point)] for point in points_in(stones))
                self.chains.append(Chain(stones, color, sign * for_black / stones.bit_count()))
        self.safe = sum(chain.stones for chain in self.chains if chain.survival > SAFE)
        self.lost = sum(chain.stones for chain in self.chains if chain.survival < LOST)
        self._rooms = {chain: self._rooms_of(chain) for chain in self.chains if chain.survival > SAFE}

    def _rooms_of(self, chain: Chain) -> list[tuple[int, int]]:
        """A chain's eye spaces once the opponent's lost stones are gone, each with its number of eyes."""
        opposing = self.holding[chain.color ^ EDGE]
        vacant = self.holding[EMPTY] | opposing & self.lost
        rooms = []
        for room in components(flood(beside(chain.stones) & vacant, vacant)):
            if (room & self.holding[EMPTY]).bit_count() > _LARGEST_SINGLE_EYE:
                rooms.append((room, 2))
            elif not beside(room) & opposing & ~room:
                rooms.append((room, 1))
        return rooms

    def has_two_eyes(self, chain: Chain, without: int = 0) -> bool:
        """Whether a chain is safe and has room for two eyes, not counting spaces that overlap `without`."""
        return sum(eyes for room, eyes in self._rooms.get(chain, ()) if not room & without) > 1

    def closed_space(self, target: Chain) -> int:
        """The points connected to the target, bounded by the chains that have two eyes without it.

        A safe chain is not enough of a bound: playouts that break a seki make one side of it look safe.
        """
        walls = sum(chain.stones for chain in self._rooms if self.has_two_eyes(chain, target.stones))
        return flood(target.stones, self.points & ~walls)

    def surroundings(self, target: Chain) -> int:
        """The points connected to the target, bounded by the safe chains."""
        return flood(target.stones, self.points & ~self.safe)

    def is_shut_in(self, target: Chain) -> bool:
        """Whether the target lies in the opponent's area, with no way to a safe chain of its own colour."""
        own, opposing = self.holding[target.color], self.holding[target.color ^ EDGE]
        area = flood(target.stones, self.points & ~(opposing & ~self.lost))
        if area & own & self.safe or not beside(area) & opposing & self.safe:
            return False
        # Early in a handicap game, White has no safe chain anywhere, and the open board is nobody's area.
        return (
            bool(own & self.safe) or 2 * (area & self.holding[EMPTY]).bit_count() <= self.points.bit_count()
        )

    def with_weak_walls(self, space: int, liberties: int) -> int:
        """`space`, plus each chain around it with at most `liberties` outside it, plus those liberties."""
        grown = space
        for chain in self.chains:
            outside = beside(chain.stones) & self.holding[EMPTY] & ~space
            if chain.stones & beside(space) and outside.bit_count() <= liberties:
                grown |= chain.stones | outside
        return grown
