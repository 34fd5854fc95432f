"""Mancala (Kalah): extra turns, slices, a property, and a score in seeds."""

import playout

PITS = 6
STORES = [PITS, 2 * PITS + 1]


@playout.compiled
class Mancala(playout.Game):
    def __init__(self, seeds=4):
        self.pits = ([seeds] * PITS + [0]) * 2
        self.player = 0

    @property
    def first_pit(self):
        return self.player * (PITS + 1)

    def side(self, player):
        return self.pits[STORES[player] - PITS : STORES[player]]

    def moves(self):
        return [pit for pit in range(PITS) if self.pits[self.first_pit + pit] > 0]

    def play(self, move):
        pit = self.first_pit + move
        seeds, self.pits[pit] = self.pits[pit], 0
        while seeds:
            pit = (pit + 1) % len(self.pits)
            if pit != STORES[1 - self.player]:
                self.pits[pit] += 1
                seeds -= 1
        if pit in STORES:
            return  # the same player goes again
        opposite = 2 * PITS - pit
        if self.pits[pit] == 1 and self.first_pit <= pit < STORES[self.player] and self.pits[opposite]:
            self.pits[STORES[self.player]] += self.pits[opposite] + 1
            self.pits[pit] = self.pits[opposite] = 0
        self.player = 1 - self.player

    def is_over(self):
        return sum(self.side(0)) == 0 or sum(self.side(1)) == 0

    def score(self, player):
        mine, theirs = (sum(self.side(p)) + self.pits[STORES[p]] for p in (player, 1 - player))
        return mine - theirs

    def move_name(self, move):
        return "abcdef"[move]

    def __str__(self):
        north = " ".join(f"{seeds:2}" for seeds in reversed(self.side(1)))
        south = " ".join(f"{seeds:2}" for seeds in self.side(0))
        stores = f"{self.pits[STORES[1]]:2} {' ' * len(south)} {self.pits[STORES[0]]:2}"
        return f"    f  e  d  c  b  a\n   {north}\n{stores}\n   {south}\n    a  b  c  d  e  f"


if __name__ == "__main__":
    print(playout.search(Mancala(), seconds=1))
