"""The puzzle SameGame, held as a list of strings, one for each column from the bottom up."""

import random
from collections import deque

import playout

CLEAR_BONUS = 1000


class SameGame(playout.Game):
    players = 1

    def __init__(self, width=12, height=10, colours="RGBY", seed=2):
        rng = random.Random(seed)
        self.columns = ["".join(rng.choices(colours, k=height)) for _ in range(width)]
        self.points = 0

    def colour_at(self, x, y):
        if 0 <= x < len(self.columns) and 0 <= y < len(self.columns[x]):
            return self.columns[x][y]
        return None

    def group(self, start):
        colour = self.colour_at(*start)
        members = set()
        frontier = deque([start])
        while frontier:
            x, y = frontier.popleft()
            if (x, y) in members or self.colour_at(x, y) != colour:
                continue
            members.add((x, y))
            frontier.extend([(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)])
        return members

    def groups(self):
        seen = set()
        for x, column in enumerate(self.columns):
            for y in range(len(column)):
                if (x, y) not in seen:
                    members = self.group((x, y))
                    seen |= members
                    yield members

    def moves(self):
        return [min(members) for members in self.groups() if len(members) > 1]

    def play(self, move):
        gone = self.group(move)
        self.points += (len(gone) - 2) ** 2
        fallen = (
            "".join(block for y, block in enumerate(column) if (x, y) not in gone)
            for x, column in enumerate(self.columns)
        )
        self.columns = [column for column in fallen if column]

    def is_over(self):
        return all(len(members) == 1 for members in self.groups())

    def score(self, player):
        return self.points + (0 if self.columns else CLEAR_BONUS)
