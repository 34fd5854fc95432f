"""A made-up planning problem, for watching what the exploration constant does."""

import playout

MASK = 0xFFFFFFFF
DEEPEST = 1000


def scramble(bits: int) -> int:
    """A 32-bit hash. No product passes 63 bits, so each fits a machine word."""
    bits = (bits ^ bits >> 16) * 0x45D9F3B & MASK
    bits = (bits ^ bits >> 16) * 0x45D9F3B & MASK
    return bits ^ bits >> 16


@playout.compiled
class RandomTree(playout.Game):
    """One player walks down a random tree in which some branches lean toward a win.

    The root has 3 children and every other node 1 to 3. Siblings lean evenly from -bias to +bias, leans add
    up along the path, and a leaf scores 1 with probability 0.5 plus that sum, or else 0. With `bias=0` a
    leaf's score is uniform on [0, 1]. `seed` fixes the shape of the tree and each leaf's draw.

    `depth` is the number of moves from the root to a leaf.
    """

    players = 1
    score_range = (0, 1)

    def __init__(self, bias: float = 0.3, depth: int = 11, seed: int = 0) -> None:
        if not isinstance(bias, int | float) or not 0 <= bias <= 1:
            raise ValueError(f"bias must be a number from 0 to 1, not {bias!r}")
        if not isinstance(depth, int) or not 1 <= depth <= DEEPEST:
            raise ValueError(f"depth must be a whole number from 1 to {DEEPEST}, not {depth!r}")
        if not isinstance(seed, int):
            raise TypeError(f"seed must be a whole number, not {seed!r}")
        self.bias = float(bias)
        self.steps_left = depth
        self.path_hash = scramble(seed + 1 & MASK)
        self.branches = 3
        self.lean = 0.0

    def moves(self) -> range:
        return range(self.branches)

    def play(self, move: int) -> None:
        if self.branches > 1:
            self.lean += self.bias * (2 * move / (self.branches - 1) - 1)
        self.path_hash = scramble(self.path_hash + 0x9E3779B9 * (move + 1) & MASK)
        self.branches = 1 + self.path_hash % 3
        self.steps_left -= 1

    def is_over(self) -> bool:
        return self.steps_left == 0

    def score(self, player: int) -> float:
        draw = self.path_hash / (MASK + 1)
        if self.bias == 0:
            return draw
        return 1.0 if draw < 0.5 + self.lean else 0.0

    def move_name(self, move: int) -> str:
        return "abc"[move]

    def __str__(self) -> str:
        return f"lean {self.lean:+.2f}\n{self.steps_left} steps left"
