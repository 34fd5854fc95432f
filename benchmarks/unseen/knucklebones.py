"""Knucklebones, the dice-placing duel; each side is a dict from a column's name to its list of dice."""

import playout

COLUMNS = ("left", "middle", "right")
HEIGHT = 3


class Side:
    def __init__(self):
        self.columns = {name: [] for name in COLUMNS}

    def open_columns(self):
        return [name for name, dice in self.columns.items() if len(dice) < HEIGHT]

    def place(self, name, die):
        self.columns[name].append(die)

    def knock_out(self, name, die):
        while die in self.columns[name]:
            self.columns[name].remove(die)

    @property
    def full(self):
        return not self.open_columns()

    @property
    def total(self):
        total = 0
        for dice in self.columns.values():
            for face in set(dice):
                total += face * dice.count(face) ** 2
        return total


class Knucklebones(playout.Game):
    def __init__(self):
        self.sides = (Side(), Side())
        self.turn = 0
        self.die = None
        self.player = playout.CHANCE

    def chances(self):
        return [(face, 1 / 6) for face in range(1, 7)]

    def moves(self):
        return self.sides[self.turn].open_columns()

    def play(self, move):
        if self.player == playout.CHANCE:
            self.die = move
            self.player = self.turn
        else:
            self.sides[self.turn].place(move, self.die)
            self.turn = 1 - self.turn
            self.sides[self.turn].knock_out(move, self.die)
            self.die = None
            self.player = playout.CHANCE

    def is_over(self):
        return any(side.full for side in self.sides)

    def score(self, player):
        totals = [side.total for side in self.sides]
        if totals[0] == totals[1]:
            return 0
        return 1 if totals.index(max(totals)) == player else -1
