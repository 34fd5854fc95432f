"""The Royal Game of Ur with four pieces a side, held as a small Team object of track positions for each."""

from math import comb

import playout

START, FINISH = 0, 15
ROSETTES = {4, 8, 14}
SHARED = range(5, 13)


class Team:
    def __init__(self, pieces):
        self.positions = [START] * pieces

    def __contains__(self, square):
        return square in self.positions

    def shift(self, old, new):
        self.positions[self.positions.index(old)] = new
        self.positions.sort()

    @property
    def finished(self):
        return all(square == FINISH for square in self.positions)


class RoyalGameOfUr(playout.Game):
    def __init__(self, pieces=4):
        self.teams = [Team(pieces), Team(pieces)]
        self.turn = 0
        self.roll = 0
        self.player = playout.CHANCE

    def chances(self):
        for marks in range(5):
            yield marks, comb(4, marks) / 16

    def can_land(self, square):
        if square >= FINISH:
            return square == FINISH
        if square in self.teams[self.turn]:
            return False
        return not (square in SHARED and square in ROSETTES and square in self.teams[1 - self.turn])

    def moves(self):
        squares = sorted(set(self.teams[self.turn].positions))
        return [square for square in squares if self.can_land(square + self.roll)]

    def play(self, move):
        if self.player == playout.CHANCE:
            self.roll = move
            if move > 0 and self.moves():
                self.player = self.turn
            else:
                self.turn = 1 - self.turn
            return
        ours, theirs = self.teams[self.turn], self.teams[1 - self.turn]
        landing = move + self.roll
        ours.shift(move, landing)
        if landing in SHARED and landing in theirs:
            theirs.shift(landing, START)
        if landing not in ROSETTES:
            self.turn = 1 - self.turn
        self.roll = 0
        self.player = playout.CHANCE

    def is_over(self):
        return any(team.finished for team in self.teams)

    def score(self, player):
        return 1 if self.teams[player].finished else -1
