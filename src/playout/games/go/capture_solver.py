"""Whether a chain in a small space can be captured, read out to the end.

Playouts pass only when no sensible move is left, so they break some sekis. They also miss kills that need
sacrifices in an exact order. This search is exhaustive, and either side may pass at any time.
"""

from collections import Counter
from collections.abc import Iterator

from playout.games.go.bitboards import beside, components, flood, points_in

_LARGEST_DEAD_SHAPE = 6
_LONGEST_LINE = 120  # moves, well within Python's limit on recursion

# The attacker's stones, the defender's, the point that ko forbids, and whether the attacker moves.
_Position = tuple[int, int, int, bool]


class _TooLongError(Exception):
    pass


class CaptureSolver:
    """A depth-first search for the capture of the chain `target`.

    The favoured side moves first. There are no ko threats, as at the end of a game.
    A favoured defender may even retake a ko at once, so that what only a ko could capture is left alone.
    Stones are played in `space`, and those outside it cannot be taken. Sets of points are bitboards.
    """

    def __init__(
        self, target: int, space: int, attackers: int, defenders: int, *, favours_attacker: bool
    ) -> None:
        self._stone, self._space, self._favours_attacker = target & -target, space, favours_attacker
        self._start = attackers & (space | beside(space)), defenders & (space | beside(space))
        self._board = space | self._start[0] | self._start[1]
        self._captures: dict[_Position, bool] = {}
        self._line: set[_Position] = set()
        self._cycled, self._most = False, 0
        self._wins: tuple[Counter[int], Counter[int]] = Counter(), Counter()  # by side and move
        self.positions = 0  # that have been read

    def can_capture(self, most_positions: int) -> bool | None:
        """Whether the attacker can force the capture, or None if `most_positions` are too few to tell."""
        self._most, proven = most_positions, -1
        # A line that comes back to a position counts for the defender, before that position's value is known.
        # So only captures are certain, until a pass over the whole tree finds no new one.
        try:
            while not self._read((*self._start, 0, self._favours_attacker)):
                self._captures = {position: True for position, won in self._captures.items() if won}
                if not self._cycled or len(self._captures) == proven:
                    return False
                self._cycled, proven = False, len(self._captures)
        except _TooLongError:
            return None
        return True

    def _read(self, position: _Position) -> bool:
        if position in self._captures:
            return self._captures[position]
        if position in self._line:
            self._cycled = True
            return False
        self.positions += 1
        if self.positions > self._most or len(self._line) > _LONGEST_LINE:
            raise _TooLongError
        if (captured := self._at_a_glance(position)) is None:
            attacking = position[3]
            captured = not attacking
            self._line.add(position)
            for move, following in self._successors(position):
                if self._read(following) == attacking:
                    self._wins[attacking][move] += 1
                    captured = attacking
                    break
            self._line.remove(position)
        self._captures[position] = captured
        return captured

    def _at_a_glance(self, position: _Position) -> bool | None:
        """Whether the target is captured, if that is plain without reading on, and otherwise None."""
        attackers, defenders, ko, attacking = position
        if not defenders & self._stone:
            return True
        chain = flood(self._stone, defenders)
        if chain & ~self._space:
            return False
        empty = self._space & ~(attackers | defenders)
        liberties = beside(chain) & empty
        if attacking and liberties.bit_count() == 1 and liberties != ko:
            return True
        if (liberties & ~beside(self._board & ~chain)).bit_count() > 1:  # two eyes
            return False
        # The defender has captured a group next to the target that is large enough to leave two eyes.
        cleared = flood(liberties & self._start[0], empty & self._start[0])
        if cleared.bit_count() > _LARGEST_DEAD_SHAPE and any(
            room.bit_count() > _LARGEST_DEAD_SHAPE for room in components(cleared)
        ):
            return False
        return None

    def _successors(self, position: _Position) -> Iterator[tuple[int, _Position]]:
        """First the moves that have won most often elsewhere in the tree, then the target's liberties."""
        attackers, defenders, ko, attacking = position
        empty, wins = self._space & ~(attackers | defenders), self._wins[attacking]
        moves = [1 << point for point in points_in(empty & ~ko)]
        near = beside(flood(self._stone, defenders))
        moves.sort(
            key=lambda move: (wins[move], move & near != 0, (beside(move) & empty).bit_count()), reverse=True
        )
        if ko or not attacking:  # otherwise the attacker's pass changes nothing
            # A pass is move 0. It comes last, unless it has served the defender better than any stone.
            moves.insert(0 if not attacking and wins[0] > wins[(moves or [0])[0]] else len(moves), 0)
        own, other = (attackers, defenders) if attacking else (defenders, attackers)
        for move in moves:
            if (after := self._play(own, other, move) if move else (own, other, 0)) is not None:
                mover, waiting, new_ko = after
                new_ko = new_ko if self._favours_attacker or not attacking else 0
                yield move, ((mover, waiting, new_ko, False) if attacking else (waiting, mover, new_ko, True))

    def _play(self, own: int, other: int, move: int) -> tuple[int, int, int] | None:
        """Both sides' stones and the ko after a move, or None for a suicide."""
        own |= move
        empty, taken = self._space & ~(own | other), 0
        for stones in components(beside(move) & other):
            if not self._has_liberty(chain := flood(stones, other), empty):
                taken |= chain
        if not taken:
            return (own, other, 0) if self._has_liberty(flood(move, own), empty) else None
        is_ko = taken.bit_count() == 1 and not beside(move) & (own | empty)
        return own, other ^ taken, taken if is_ko else 0

    def _has_liberty(self, chain: int, empty: int) -> bool:
        return bool(beside(chain) & empty or chain & ~self._space)
