"""Liar's Dice for two, with one die each. Sixes are wild."""

import random

import playout

FACES = 6
LIAR = 2 * FACES  # the moves below it are bids: "one 1" is 0, and "two 6s" is 11


@playout.compiled
class LiarsDice(playout.Game):
    """Bid ever higher on what the two dice show, or call the last bid a lie."""

    zero_sum = True
    score_range = (-1, 1)

    def __init__(self, seed=0):
        rng = random.Random(seed)
        self.dice = [rng.randint(1, FACES), rng.randint(1, FACES)]
        self.bid = -1
        self.winner = None
        self.player = 0

    def moves(self):
        return range(self.bid + 1, LIAR + (self.bid >= 0))  # "liar" needs a bid to doubt

    def play(self, move):
        if move == LIAR:
            count, face = self.bid // FACES + 1, self.bid % FACES + 1
            shown = sum(die in (face, FACES) for die in self.dice)
            self.winner = 1 - self.player if shown >= count else self.player
        else:
            self.bid = move
        self.player = 1 - self.player

    def is_over(self):
        return self.winner is not None

    def score(self, player):
        return 1 if player == self.winner else -1

    def resample(self, player, rng):
        self.dice[1 - player] = 1 + rng.integers(FACES)

    def observation_for(self, player):
        return self.dice[player]

    def move_name(self, move):
        return "liar" if move == LIAR else f"{move // FACES + 1}x{move % FACES + 1}"

    def __str__(self):
        return f"dice {self.dice[0]} {self.dice[1]}, bid {self.move_name(self.bid) if self.bid >= 0 else '-'}"
