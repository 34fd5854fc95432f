"""Tugs of war, with every way of forming teams. Each seat pulls once, and the harder side wins."""

import random

import playout


class Tug(playout.Game):
    """`teams` has each seat's team. A team's pull is the mean of its seats', and the first of equals wins."""

    def __init__(self, teams=(0, 1, 0, 1)):
        self.players, self.teams, self.pulls = len(teams), teams, []

    def moves(self):
        return [1, 2, 3]

    def play(self, move):
        self.pulls.append(move)
        self.player = len(self.pulls) % self.players

    def is_over(self):
        return len(self.pulls) == self.players

    def pull(self, team):
        pulls = [pull for pull, own in zip(self.pulls, self.teams, strict=True) if own == team]
        return sum(pulls) / len(pulls)

    def score(self, player):
        return int(self.teams[player] == max(sorted({*self.teams}), key=self.pull))


def shuffled(teams, seed):
    return Tug(tuple(random.Random(seed).sample(teams, len(teams))))


class Traitor(Tug):
    """Chance picks the seat that pulls alone."""

    def __init__(self, players=4):
        super().__init__((0,) * players)
        self.player = playout.CHANCE

    def chances(self):
        return [(seat, 1 / self.players) for seat in range(self.players)]

    def play(self, move):
        if self.player == playout.CHANCE:
            self.teams, self.player = tuple(int(seat == move) for seat in range(self.players)), 0
        else:
            super().play(move)


class Partners(Tug):
    """The first pull also names seat 0's partner."""

    def play(self, move):
        if not self.pulls:
            self.teams = tuple(int(seat not in (0, move)) for seat in range(4))
        super().play(move)


class Haul(Tug):
    """All pull one load."""

    def score(self, player):
        return sum(self.pulls)


class Heavy(Tug):
    """The load moves only if all pull their hardest, which random play hardly ever does."""

    def moves(self):
        return range(-26, 4)

    def score(self, player):
        return int(min(self.pulls) == 3)


class Sabotage(Traitor):
    """The traitor wins unless all the others pull their hardest, which random play hardly ever does."""

    moves = Heavy.moves

    def score(self, player):
        others = [pull for pull, team in zip(self.pulls, self.teams, strict=True) if not team]
        return int(self.teams[player] == (min(others) < 3))


class Siege(Tug):
    """Seat 0 against the rest. A coin decides, and `holds` is the chance of seat 0."""

    def __init__(self, holds=0.5):
        super().__init__((0, 1, 1))
        self.holds, self.winner = holds, None

    def chances(self):
        return [(0, self.holds), (1, 1 - self.holds)]

    def play(self, move):
        if self.player == playout.CHANCE:
            self.winner, self.player = move, 0
        else:
            super().play(move)
            self.player = self.player or playout.CHANCE

    def is_over(self):
        return self.winner is not None

    def score(self, player):
        return int(self.teams[player] == self.winner)


def hard(state):
    return 3


def soft(state):
    return 1
