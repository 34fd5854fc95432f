"""A dice race for three or four, and a designer's question: is going first an advantage?"""

import math
import random
import sys

import playout

GOAL = 12


@playout.compiled
class DiceRace(playout.Game):
    """Roll, then move one of your two pawns. Rivals where it lands start again. Get both home to win."""

    score_range = (0, 1)

    def __init__(self, players=4):
        self.players = players
        self.pawns = [[0, 0] for _ in range(players)]
        self.roller = 0
        self.die = 0
        self.player = playout.CHANCE

    def chances(self):
        return [(face, 1 / 6) for face in range(1, 7)]

    def moves(self):
        return [pawn for pawn in range(2) if self.pawns[self.roller][pawn] < GOAL]

    def play(self, move):
        if self.player == playout.CHANCE:
            self.die, self.player = move, self.roller
            return
        square = min(self.pawns[self.roller][move] + self.die, GOAL)
        for seat in range(self.players):
            for pawn in range(2):
                if seat != self.roller and self.pawns[seat][pawn] == square < GOAL:
                    self.pawns[seat][pawn] = 0
        self.pawns[self.roller][move] = square
        if not self.is_over():
            self.roller = (self.roller + 1) % self.players
            self.die, self.player = 0, playout.CHANCE

    def is_over(self):
        return min(self.pawns[self.roller]) == GOAL

    def score(self, player):
        return 1.0 if player == self.roller else 0.0


def winner(players, simulations, dice):
    """Of one game in which every seat searches."""
    game = DiceRace(players)
    tree = playout.Tree(game, seed=dice.getrandbits(32))
    while not game.is_over():
        move = (
            dice.randint(1, 6) if game.player == playout.CHANCE else tree.search(simulations=simulations).move
        )
        game.play(move)
        tree.advance(move)
    return game.roller


def wins_by_seat(players, games, simulations=200):
    dice = random.Random(1)
    winners = [winner(players, simulations, dice) for _ in range(games)]
    return [winners.count(seat) for seat in range(players)]


if __name__ == "__main__":
    games = int(sys.argv[1]) if len(sys.argv) > 1 else 500
    for players in (3, 4):
        print(f"{players} players, {games} games, 95% intervals; a fair share is {1 / players:.0%}")
        for seat, wins in enumerate(wins_by_seat(players, games)):
            share = wins / games
            print(f"  seat {seat + 1} wins {share:.0%} ± {1.96 * math.sqrt(share * (1 - share) / games):.0%}")
