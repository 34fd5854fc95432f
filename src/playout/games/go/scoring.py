"""Area scoring: a player has their stones, and the empty regions that touch no others."""

from playout.games.go.board import Board, sides_of
from playout.games.go.grid import BLACK, EDGE, EMPTY, SIDES, WHITE


def area_lead(board: Board) -> int:
    """Black's area less White's."""
    lead, open_sides = board._stone_lead, 0
    for place in range(board._empty_count):
        shape = board._shapes[board._empties[place]]
        open_sides |= sides_of(shape, EMPTY)
        lead += int(sides_of(shape, BLACK) != 0) - int(sides_of(shape, WHITE) != 0)
    if not open_sides:  # every empty region is a single point, as at the end of nearly all playouts
        return lead
    colors = owners(board)
    return colors.count(BLACK) - colors.count(WHITE)


def owners(board: Board) -> list[int]:
    """By point, the colour whose area it is. Any other value is nobody's."""
    colors = list(board._colors)
    for place in range(board._empty_count):
        start = board._empties[place]
        if colors[start] != EMPTY:
            continue
        region, touched, done = [start], 0, 0
        colors[start] = EDGE  # marks the point as visited
        while done < len(region):
            for step in SIDES:
                point = region[done] + step
                if colors[point] == EMPTY:
                    colors[point] = EDGE
                    region.append(point)
                touched |= board._colors[point] % EDGE  # the edge counts as 0, and BLACK | WHITE is EDGE
            done += 1
        for point in region:
            colors[point] = touched or EDGE
    return colors
