"""What a stone would do to the chains around it. Playouts and priors both ask."""

from playout.games.go.board import (
    LIBERTY,
    Board,
    can_play,
    first_side,
    has_one_liberty,
    liberties_at,
    only_liberty,
    place,
    sides_in_atari,
    sides_in_chain,
    sides_of,
    two_liberties,
)
from playout.games.go.grid import EDGE, EMPTY, NOWHERE, SIDES

_LARGEST_DEAD_SHAPE = 6
_LONGEST_LADDER = 40  # ataris


def liberties_after(board: Board, point: int, color: int) -> int:
    """The packed liberties of the chain that a stone here would be part of, were it to capture nothing."""
    friends = sides_of(board._shapes[point], color)
    liberties = board._liberties[point] - LIBERTY[point] * friends.bit_count()
    while friends:
        stone = point + first_side(friends)
        friends &= ~sides_in_chain(board, point, stone)
        liberties += liberties_at(board, stone)
    return liberties


def is_self_atari(board: Board, point: int, color: int) -> bool:
    """Whether a stone here leaves its own chain in atari. A move that captures never counts."""
    return (
        open_sides(board, point) < 2
        and has_one_liberty(liberties_after(board, point, color))
        and not sides_in_atari(board, point) & sides_of(board._shapes[point], color ^ EDGE)
    )


def makes_dead_shape(board: Board, point: int, color: int) -> bool:
    """Whether capturing the chain that a stone here would be part of leaves room for one eye only."""
    friends = sides_of(board._shapes[point], color)
    stones, links, most_links = 1, friends.bit_count(), friends.bit_count()
    while friends:
        stone = point + first_side(friends)
        friends &= ~sides_in_chain(board, point, stone)
        count = board._stones[board._chains[stone]]
        stones += count
        if stones > _LARGEST_DEAD_SHAPE:
            return False
        for _ in range(count):
            own = sides_of(board._shapes[stone], color).bit_count() + (stone - point in SIDES)
            links, most_links = links + own, max(most_links, own)
            stone = board._next[stone]
    return _is_one_eye(stones, links // 2, most_links)


def _is_one_eye(points: int, links: int, most_links: int) -> bool:
    """Whether a space is a dead shape, from its size, its adjacent pairs, and the most neighbours of a point.

    Those are: up to three points, the square, the pyramid, the bulky and crossed fives, and the rabbity six.
    """
    has_square = links == points
    if points == _LARGEST_DEAD_SHAPE:
        return has_square and most_links == 4
    return has_square or most_links == points - 1


def vital_point(board: Board, start: int, owner: int) -> int:
    """The point that makes or denies two eyes, if `start` lies in a small space that `owner` encloses."""
    region, done, links, vital, most_links = [start], 0, 0, NOWHERE, 0
    while done < len(region):
        point = region[done]
        done += 1
        if sides_of(board._shapes[point], owner ^ EDGE):
            return NOWHERE
        for step in SIDES:
            if board._colors[point + step] == EMPTY and point + step not in region:
                region.append(point + step)
        if len(region) > _LARGEST_DEAD_SHAPE:
            return NOWHERE
        own = sides_of(board._shapes[point], EMPTY).bit_count()
        links += own
        if own > most_links:
            vital, most_links = point, own
    return vital if done >= 3 and _is_one_eye(done, links // 2, most_links) else NOWHERE


def counter_capture(board: Board, stone: int) -> int:
    """A point where a chain's owner can capture one of its neighbours, or NOWHERE."""
    color = board._colors[stone]
    for _ in range(board._stones[board._chains[stone]]):
        for step in SIDES:
            liberties = liberties_at(board, stone + step)
            if (board._colors[stone + step] == color ^ EDGE) & has_one_liberty(liberties):
                point = only_liberty(liberties)
                if can_play(board, point, color):
                    return point
        stone = board._next[stone]
    return NOWHERE


def open_sides(board: Board, point: int) -> int:
    return sides_of(board._shapes[point], EMPTY).bit_count()


def dies_in_ladder(board: Board, stone: int, point: int, color: int) -> bool:
    """Whether the chain at `stone` is lost to a series of ataris once this colour has played `point`.

    The chaser always takes the liberty with more room, so this reads one line and not a tree.
    """
    trial, prey = board.copy(), board._colors[stone]
    for _ in range(2 * _LONGEST_LADDER):
        if not can_play(trial, point, color):
            return color == prey
        place(trial, point, color)
        color ^= EDGE
        liberties = liberties_at(trial, stone)
        if has_one_liberty(liberties):
            if color != prey:
                return True
            if counter_capture(trial, stone):
                return False
            point = only_liberty(liberties)
        else:
            point, other = two_liberties(trial, stone)
            if color == prey or not point:
                return False
            if _room(trial, other, prey) > _room(trial, point, prey):
                point = other
    return False


def _room(board: Board, point: int, prey: int) -> int:
    """How much the chased chain would gain by this point, less if the chaser cannot safely take it."""
    joins = sides_of(board._shapes[point], prey).bit_count() > 1
    return 2 * open_sides(board, point) + joins - 8 * is_self_atari(board, point, prey ^ EDGE)
