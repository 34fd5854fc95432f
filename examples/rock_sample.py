"""RockSample(7, 8): a rover samples the good rocks, which it can tell from the bad only by a noisy sensor."""

import math

import playout

SIZE = 7
ROCKS = [(2, 0), (0, 1), (3, 1), (6, 3), (2, 4), (3, 4), (5, 5), (1, 6)]
STEPS = [(1, 0), (-1, 0), (0, -1), (0, 1)]  # moves 0 to 3
SAMPLE, CHECK = 4, 5  # CHECK + n points the sensor at rock n
NAMES = ["east", "west", "north", "south", "sample", *(f"check {rock}" for rock in range(len(ROCKS)))]


@playout.compiled
class RockSample(playout.Game):
    """A good rock pays 10 and turns bad, a bad one costs 10, and leaving to the east pays 10."""

    players = 1
    stochastic = running_score = True

    def __init__(self):
        self.x, self.y, self.total = 0, 3, 0
        self.good = [False] * len(ROCKS)
        self.sampled = [False] * len(ROCKS)
        self.reading = None

    def moves(self):
        for move, (_, dy) in enumerate(STEPS):
            if 0 <= self.y + dy < SIZE and not (move == 1 and self.x == 0):
                yield move
        yield from range(SAMPLE, CHECK + len(ROCKS))

    def play(self, move):
        self.reading = None
        if move >= CHECK:
            x, y = ROCKS[move - CHECK]
            # The sensor is always right on the spot. Its edge over a guess halves every 20 squares.
            is_right = self.rng.random() < (1 + 2 ** (-math.hypot(x - self.x, y - self.y) / 20)) / 2
            self.reading = "good" if self.good[move - CHECK] == is_right else "bad"
        elif move < SAMPLE:
            self.x, self.y = self.x + STEPS[move][0], self.y + STEPS[move][1]
            self.total += 10 * self.is_over()
        elif (self.x, self.y) in ROCKS:
            rock = ROCKS.index((self.x, self.y))
            self.total += 10 if self.good[rock] else -10
            self.good[rock], self.sampled[rock] = False, True

    def is_over(self):
        return self.x == SIZE

    def score(self, player):
        return self.total

    def resample(self, player, rng):
        """What is known before any reading. The tree takes the readings into account."""
        self.good = [rng.random() < 0.5 and not sampled for sampled in self.sampled]

    def observation_for(self, player):
        return self.reading

    def move_name(self, move):
        return NAMES[move]


if __name__ == "__main__":
    world = RockSample()
    world.rng = playout.Rng(3)
    world.resample(0, world.rng)
    print("The good rocks are", [rock for rock, good in enumerate(world.good) if good])
    tree = playout.Tree(RockSample(), discount=0.95, horizon=30, seed=0)
    for _ in range(60):
        move = tree.search(simulations=10_000).move
        world.play(move)
        print(f"{NAMES[move]:8} {world.reading or '':5} total {world.total}")
        if world.is_over():
            break
        tree.advance(move, observation=world.observation_for(0))
