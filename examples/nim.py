"""Nim: take one to three stones. Whoever takes the last one wins."""

import playout


@playout.compiled
class Nim(playout.Game):
    def __init__(self, stones=21):
        self.stones = stones
        self.player = 0

    def moves(self):
        return range(1, min(3, self.stones) + 1)

    def play(self, move):
        self.stones -= move
        self.player = 1 - self.player

    def is_over(self):
        return self.stones == 0

    def score(self, player):
        return -1.0 if player == self.player else 1.0

    def __str__(self):
        return f"{'o ' * self.stones}({self.stones})"


if __name__ == "__main__":
    print(playout.search(Nim(), seconds=1))
