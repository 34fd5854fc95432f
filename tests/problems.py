"""Small games of each kind, for the command, matches and the viewer."""

import random

import playout

SIGNS = ("rock", "paper", "scissors")


class Signs(playout.Game):
    """Rock, paper, scissors. A round that rock wins counts twice, so the mix is 1/4, 1/2, 1/4."""

    running_score = zero_sum = True

    def __init__(self, rounds=1):
        self.left, self.lead = rounds, 0
        self.player = playout.SIMULTANEOUS

    def moves_for(self, player):
        return range(3)

    def play(self, move):
        first, second = move
        self.lead += (0, 1, -1)[(first - second) % 3] * (2 if {first, second} == {0, 2} else 1)
        self.left -= 1

    def is_over(self):
        return self.left == 0

    def score(self, player):
        return -self.lead if player else self.lead

    def move_name(self, move):
        return SIGNS[move]

    def __str__(self):
        return f"lead {self.lead}, {self.left} to go"


class Race(playout.Game):
    """Walk one step, or leap from 0 to 5. After a leap of 0, one can only walk."""

    stochastic = True

    def __init__(self, goal=12):
        self.goal, self.at, self.hurt, self.leaps = goal, [0, 0], [False, False], [[], []]

    def moves(self):
        return ["walk"] if self.hurt[self.player] else ["walk", "leap"]

    def draw(self):
        return self.rng.integers(6)

    def play(self, move):
        assert move in self.moves()
        step = 1 if move == "walk" else self.draw()
        self.leaps[self.player] += [step] * (move == "leap")
        self.at[self.player] += step
        self.hurt[self.player] = step == 0
        self.player = 1 - self.player

    def key(self):
        return (*self.at, *self.hurt)

    def is_over(self):
        return max(self.at) >= self.goal

    def score(self, player):
        return 1 if self.at[player] >= self.goal else -1

    def __str__(self):
        return f"at {self.at[0]} and {self.at[1]}"


class OwnDice(Race):
    def __init__(self, goal=12):
        super().__init__(goal)
        self.dice = random.Random(0)

    def draw(self):
        return self.dice.randrange(6)


class Guessing(playout.Game):
    """Each holds one of 20 cards, unshuffled at first, and guesses the other's. It prints both."""

    def __init__(self, cards=(11, 12)):
        self.cards, self.guesses = [*cards], []

    def moves(self):
        return [card for card in range(10, 30) if card != self.cards[self.player]]

    def play(self, move):
        self.guesses.append(move)
        self.player = 1 - self.player

    def resample(self, player, rng):
        unseen = [card for card in range(10, 30) if card != self.cards[player]]
        self.cards[1 - player] = unseen[rng.integers(len(unseen))]

    def is_over(self):
        return len(self.guesses) == 2

    def score(self, player):
        return int(self.guesses[player] == self.cards[1 - player])

    def __str__(self):
        return f"cards: {self.cards[0]} and {self.cards[1]}"

    def picture(self):
        picture = playout.Picture(2, 1)
        for seat, card in enumerate(self.cards):
            picture.text(seat + 0.5, 0.5, card)
        return picture


class Darts(playout.Game):
    """Each throws once, and the nearest to 0.3 wins."""

    def __init__(self):
        self.throws = []

    def sample_move(self, rng):
        return rng.random()

    def play(self, move):
        if not 0 <= move <= 1:
            raise ValueError("off the board")
        self.throws.append(move)
        self.player = 1 - self.player

    def is_over(self):
        return len(self.throws) == 2

    def score(self, player):
        return -abs(self.throws[player] - 0.3)


class Orchard(playout.Game):
    """It never ends. Pick 1 now, or plant a tree that gives 1 at every later step."""

    players = 1
    running_score = True

    def __init__(self):
        self.trees = self.fruit = 0

    def moves(self):
        return ["pick", "plant"]

    def play(self, move):
        self.fruit += self.trees + (move == "pick")
        self.trees += move == "plant"

    def is_over(self):
        return False

    def score(self, player):
        return self.fruit
