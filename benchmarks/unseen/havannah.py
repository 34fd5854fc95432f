"""Havannah with five cells a side; each player's stones are a set of cube-coordinate tuples."""

from collections import deque
from itertools import permutations, product

import playout

RADIUS = 4
OFFSETS = list(permutations((-1, 0, 1)))


def hexagon(radius):
    return {cell for cell in product(range(-radius, radius + 1), repeat=3) if sum(cell) == 0}


CELLS = hexagon(RADIUS)
OUTSIDE = hexagon(RADIUS + 1) - CELLS
CORNERS = set(permutations((-RADIUS, 0, RADIUS)))
EDGES = [
    {cell for cell in CELLS - CORNERS if cell[axis] == limit}
    for axis in range(3)
    for limit in (-RADIUS, RADIUS)
]


def neighbours(cell):
    x, y, z = cell
    return [(x + dx, y + dy, z + dz) for dx, dy, dz in OFFSETS]


def flood(starts, allowed):
    seen = set(starts)
    queue = deque(seen)
    while queue:
        for cell in neighbours(queue.popleft()):
            if cell in allowed and cell not in seen:
                seen.add(cell)
                queue.append(cell)
    return seen


def is_bridge(group):
    return len(group & CORNERS) >= 2


def is_fork(group):
    return sum(1 for edge in EDGES if edge & group) >= 3


def is_ring(group):
    if len(group) < 6:
        return False
    # A ring may go round the player's own stone, which the flood would miss.
    if any(group.issuperset(neighbours(cell)) for cell in group):
        return True
    rest = CELLS - group
    return bool(rest - flood(OUTSIDE, rest))


class Havannah(playout.Game):
    def __init__(self):
        self.stones = [set(), set()]
        self.player = 0
        self.winner = None

    @property
    def empty(self):
        return CELLS - self.stones[0] - self.stones[1]

    def moves(self):
        return sorted(self.empty)

    def play(self, cell):
        mine = self.stones[self.player]
        mine.add(cell)
        group = flood([cell], mine)
        if is_bridge(group) or is_fork(group) or is_ring(group):
            self.winner = self.player
        self.player ^= 1

    def is_over(self):
        return self.winner is not None or not self.empty

    def score(self, player):
        return 0.5 if self.winner is None else float(self.winner == player)
