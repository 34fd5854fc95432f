"""Small designs whose studies have known answers."""

import random

import playout


class Lottery(playout.Game):
    """Each seat picks a box and rolls a die, and the box makes no difference. Seat 0 adds `bonus`."""

    def __init__(self, players=3, bonus=0):
        self.players, self.bonus, self.rolls = players, bonus, []

    def moves(self):
        return ["left", "right"]

    def chances(self):
        return [(face, 1 / 6) for face in range(1, 7)]

    def play(self, move):
        if self.player == playout.CHANCE:
            self.rolls.append(move + self.bonus * (not self.rolls))
            self.player = len(self.rolls) % self.players
        else:
            self.player = playout.CHANCE

    def is_over(self):
        return len(self.rolls) == self.players

    def score(self, player):
        return int(self.rolls[player] == max(self.rolls))


class Harvest(playout.Game):
    """Each takes three turns, for a crop that the seed sets. To idle is useless."""

    def __init__(self, players=2, seed=0, idle="idle"):
        rng = random.Random(seed)
        self.players, self.idle, self.totals = players, idle, [0] * players
        self.crops = [
            dict(zip(("sow 1", "sow 2"), rng.sample(range(5, 9), 2), strict=True)) for _ in range(3)
        ]
        self.turn = 0

    def moves(self):
        return ["sow 1", "sow 2", self.idle]

    def play(self, move):
        self.totals[self.player] += self.crops[self.turn // self.players].get(move, -20)
        self.turn += 1
        self.player = self.turn % self.players

    def is_over(self):
        return self.turn == 3 * self.players

    def score(self, player):
        return self.totals[player]


class Script(playout.Game):
    """No choice matters, but `evaluate` follows a script of seat 0's fortunes. The last is the result."""

    def __init__(self, fortunes):
        self.fortunes, self.turn = fortunes, 0

    def moves(self):
        return range(2)

    def play(self, move):
        self.turn += 1
        self.player = self.turn % 2

    def is_over(self):
        return self.turn == len(self.fortunes)

    def evaluate(self, player):
        return self.fortunes[self.turn - 1] * (-1 if player else 1)

    score = evaluate


class Brittle(playout.Game):
    """It raises once the total meets a number that its seed sets."""

    def __init__(self, seed=0):
        self.total, self.trap = 0, 5 + seed % 4

    def moves(self):
        return [1, 2, 3]

    def play(self, move):
        self.total += move
        self.player = 1 - self.player
        if self.total == self.trap:
            raise KeyError("no such card")

    def is_over(self):
        return self.total > 10

    def score(self, player):
        return int(player == self.player)


class Endless(Brittle):
    def play(self, move):
        self.player = 1 - self.player
