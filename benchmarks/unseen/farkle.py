"""Farkle for two, to 2,000 points; a throw is a sorted tuple of dice, scored with a Counter."""

from collections import Counter
from itertools import combinations, combinations_with_replacement
from math import factorial, prod

import playout

TARGET = 2000
SINGLES = {1: 100, 5: 50}


def points(dice):
    """What these dice are worth, or 0 unless every one of them scores."""
    counts = Counter(dice)
    if len(counts) == 6:
        return 1500
    if sorted(counts.values()) == [2, 2, 2]:
        return 750
    total = 0
    for face, count in counts.items():
        if count >= 3:
            triple = 1000 if face == 1 else 100 * face
            total += triple * 2 ** (count - 3)
        elif face in SINGLES:
            total += SINGLES[face] * count
        else:
            return 0
    return total


def scoring_choices(dice):
    subsets = {kept for size in range(1, len(dice) + 1) for kept in combinations(dice, size)}
    return sorted(filter(points, subsets))


class Farkle(playout.Game):
    def __init__(self):
        self.banked = [0, 0]
        self.thrower = 0
        self.at_stake = 0
        self.dice_left = 6
        self.throw = None
        self.last_turn = False
        self.finished = False

    @property
    def player(self):
        return playout.CHANCE if self.throw is None else self.thrower

    def chances(self):
        n = self.dice_left
        outcomes = []
        for dice in combinations_with_replacement(range(1, 7), n):
            orders = factorial(n) // prod(factorial(count) for count in Counter(dice).values())
            outcomes.append((dice, orders / 6**n))
        return outcomes

    def moves(self):
        return [(kept, action) for kept in scoring_choices(self.throw) for action in ("bank", "roll")]

    def play(self, move):
        if self.throw is None:
            if scoring_choices(move):
                self.throw = move
            else:
                self.end_turn()
            return
        kept, action = move
        self.at_stake += points(kept)
        self.dice_left = self.dice_left - len(kept) or 6
        self.throw = None
        if action == "bank":
            self.banked[self.thrower] += self.at_stake
            self.end_turn()

    def end_turn(self):
        # Reaching the target leaves the other player one turn to catch up.
        self.finished = self.last_turn
        self.last_turn = max(self.banked) >= TARGET
        self.thrower = 1 - self.thrower
        self.at_stake, self.dice_left = 0, 6

    def is_over(self):
        return self.finished

    def score(self, player):
        lead = self.banked[player] - self.banked[1 - player]
        return 0 if lead == 0 else 1 if lead > 0 else -1
