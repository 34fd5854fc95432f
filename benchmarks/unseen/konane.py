"""Konane, the Hawaiian jumping game, on 8 by 8; the stones are a dict from (row, col) to colour."""

import playout

SIZE = 8
COLOURS = ["black", "white"]
DIRECTIONS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
OPENINGS = [(0, 0), (3, 3), (4, 4), (7, 7)]


def on_board(square):
    return all(0 <= n < SIZE for n in square)


def step(square, direction):
    dr, dc = DIRECTIONS[direction]
    return square[0] + dr, square[1] + dc


class Konane(playout.Game):
    def __init__(self):
        self.stones = {(row, col): COLOURS[(row + col) % 2] for row in range(SIZE) for col in range(SIZE)}
        self.first_hole = None
        self.turn = 0

    @property
    def player(self):
        return self.turn % 2

    def jumps_from(self, start):
        enemy = COLOURS[1 - self.player]
        for direction in DIRECTIONS:
            path = [start]
            while True:
                over = step(path[-1], direction)
                landing = step(over, direction)
                if self.stones.get(over) != enemy or landing in self.stones or not on_board(landing):
                    break
                path.append(landing)
                yield tuple(path)

    def moves(self):
        # A path of one square lifts that stone, which is how both players open.
        if self.turn == 0:
            return [(square,) for square in OPENINGS]
        if self.turn == 1:
            beside = [step(self.first_hole, direction) for direction in DIRECTIONS]
            return [(square,) for square in beside if square in self.stones]
        paths = []
        for square, colour in self.stones.items():
            if colour == COLOURS[self.player]:
                paths.extend(self.jumps_from(square))
        return paths

    def play(self, path):
        colour = self.stones.pop(path[0])
        if self.turn == 0:
            self.first_hole = path[0]
        if len(path) > 1:
            for i in range(1, len(path)):
                (r1, c1), (r2, c2) = path[i - 1], path[i]
                del self.stones[(r1 + r2) // 2, (c1 + c2) // 2]
            self.stones[path[-1]] = colour
        self.turn += 1

    def is_over(self):
        return not self.moves()

    def score(self, player):
        return -1 if player == self.player else 1
