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
    """Sets of points are bitboards."""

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
        """The regions that it touches once the opponent's lost stones are gone, each with its eyes."""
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
        """Whether it is safe, and has room for them that holds none of these points."""
        return sum(eyes for room, eyes in self._rooms.get(chain, ()) if not room & without) > 1

    def closed_space(self, target: Chain) -> int:
        """All that is connected to it, up to the chains that live whatever becomes of it.

        To be safe is not enough: that is also what playouts say of a chain whose partner in a seki they ruin.
        """
        walls = sum(chain.stones for chain in self._rooms if self.has_two_eyes(chain, target.stones))
        return flood(target.stones, self.points & ~walls)

    def surroundings(self, target: Chain) -> int:
        """All that is connected to it, up to the safe chains."""
        return flood(target.stones, self.points & ~self.safe)

    def is_shut_in(self, target: Chain) -> bool:
        """Whether it lies in an area of the opponent's, with no way to a safe chain of its own."""
        own, opposing = self.holding[target.color], self.holding[target.color ^ EDGE]
        area = flood(target.stones, self.points & ~(opposing & ~self.lost))
        if area & own & self.safe or not beside(area) & opposing & self.safe:
            return False
        # Early in a handicap game, White has no safe chain anywhere, and the open board is nobody's area.
        return (
            bool(own & self.safe) or 2 * (area & self.holding[EMPTY]).bit_count() <= self.points.bit_count()
        )

    def with_weak_walls(self, space: int, liberties: int) -> int:
        """A space with the chains around it that have at most so many liberties elsewhere, and with those."""
        grown = space
        for chain in self.chains:
            outside = beside(chain.stones) & self.holding[EMPTY] & ~space
            if chain.stones & beside(space) and outside.bit_count() <= liberties:
                grown |= chain.stones | outside
        return grown
