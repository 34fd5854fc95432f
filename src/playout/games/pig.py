"""Pig, the dice game: a small example of declared chance."""

import math
from collections.abc import Iterator

import playout

ROLL, HOLD = 0, 1
FACES = 6


@playout.compiled
class Pig(playout.Game):
    """Roll a die until you hold and bank the points, or lose them to a 1. The first to the goal wins.

    There are 2 to 6 `players`, and `goal` is the number of points that wins.
    """

    score_range = (-1, 1)

    def __init__(self, players: int = 2, goal: int = 100) -> None:
        if type(players) is not int or not 2 <= players <= 6:
            raise ValueError(f"players must be from 2 to 6, not {players!r}")
        if type(goal) is not int or not 1 <= goal <= 1000:
            raise ValueError(f"goal must be from 1 to 1000, not {goal!r}")
        self.players, self.goal = players, goal
        self.banked = [0] * players
        self.at_stake = 0
        self.roller = 0
        self.player = 0

    @property
    def zero_sum(self) -> bool:
        return self.players == 2

    def moves(self) -> range:
        return range(ROLL, HOLD + 1 if self.at_stake else HOLD)

    def chances(self) -> Iterator[tuple[int, float]]:
        for face in range(1, FACES + 1):
            yield face, 1 / FACES

    def play(self, move: int) -> None:
        if self.player == playout.CHANCE:
            self.land(move)
        elif move == ROLL:
            self.player = playout.CHANCE
        else:
            self.banked[self.roller] += self.at_stake
            self.pass_die()

    def land(self, face: int) -> None:
        self.at_stake += face
        self.player = self.roller
        if face == 1:
            self.pass_die()

    def pass_die(self) -> None:
        self.at_stake = 0
        self.player = self.roller = self.roller + 1 if self.roller + 1 < self.players else 0

    def is_over(self) -> bool:
        return self.banked[self.roller] + self.at_stake >= self.goal

    def score(self, player: int) -> float:
        return 1.0 if player == self.roller else -1.0

    def enough(self) -> int:
        """The stake at which to hold, by Neller and Presser's rule "keep pace and end race".

        It is 21, more when behind and less when ahead. Once anyone is near the goal, roll on to the win.
        """
        own, rival = self.banked[self.roller], 0
        for seat in range(self.players):
            rival = max(rival, self.banked[seat] if seat != self.roller else 0)
        return self.goal if max(own, rival) >= self.goal - 29 else max(21 + (rival - own + 4) // 8, 1)

    def prior(self, move: int) -> float:
        """Lean towards the rule of `enough`, since the dice are too noisy for a search to see close calls."""
        return math.exp(max(min(self.at_stake + 0.5 - self.enough(), 8.0), -8.0)) if move == HOLD else 1.0

    def rollout(self, rng: playout.Rng) -> None:
        while not self.is_over():
            enough, face = min(self.enough(), self.goal - self.banked[self.roller]), 0
            while face != 1 and (self.at_stake < enough or self.player == playout.CHANCE):
                face = 1 + rng.integers(FACES)
                self.land(face)
            if face != 1 and not self.is_over():
                self.play(HOLD)

    def move_name(self, move: int) -> str:
        return str(move) if self.player == playout.CHANCE else ("roll", "hold")[move]

    def __str__(self) -> str:
        return "\n".join(
            f"seat {seat}: {points:3} of {self.goal}"
            + f", and {self.at_stake} at stake" * (seat == self.roller)
            for seat, points in enumerate(self.banked)
        )

    def picture(self) -> playout.Picture:
        """A bar for each player: solid for what is banked, and an outline for what is at stake."""
        picture = playout.Picture(6, self.players + 1.3)
        for seat, points in enumerate(self.banked):
            stake = self.at_stake * (seat == self.roller)
            banked, reach = (4.2 * min(part / self.goal, 1) for part in (points, points + stake))
            picture.rect(0.4, seat + 0.2, 4.2, 0.6, color="faint")
            picture.rect(0.4, seat + 0.2, banked, 0.6, color=seat)
            if stake:
                picture.rect(0.4 + banked, seat + 0.225, reach - banked, 0.55, color=seat, stroke=0.05)
            picture.circle(0.17, seat + 0.5, 0.12 if seat == self.roller else 0.05, color=seat)
            picture.text(5.3, seat + 0.5, f"{points}+{stake}" if stake else points, size=0.32)
        if self.player == playout.CHANCE:
            picture.text(3, self.players + 0.75, "the die rolls")
        moves = () if self.player == playout.CHANCE or self.is_over() else self.moves()
        for move in moves:
            picture.rect(0.4 + 2.7 * move, self.players + 0.25, 2.5, 1, color="faint")
        for move in moves:
            picture.text(1.65 + 2.7 * move, self.players + 0.75, self.move_name(move))
            picture.target(move, 0.4 + 2.7 * move, self.players + 0.25, 2.5, 1)
        return picture
