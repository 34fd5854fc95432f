"""Pig, the dice game: a small example of declared chance."""

from collections.abc import Iterator

import playout

ROLL, HOLD = 0, 1
FACES = 6


@playout.compiled
class Pig(playout.Game):
    """Roll a die until you hold and bank the points, or lose them to a 1. The first to the goal wins."""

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

    def rollout(self, rng: playout.Rng) -> None:
        """Neller and Presser's "keep pace and end race": hold at 21, more when behind, never near the end."""
        while not self.is_over():
            own, rival = self.banked[self.roller], 0
            for seat in range(self.players):
                rival = max(rival, self.banked[seat] if seat != self.roller else 0)
            racing = max(own, rival) >= self.goal - 29
            enough = self.goal - own if racing else min(21 + (rival - own + 4) // 8, self.goal - own)
            face = 0
            while face != 1 and (self.at_stake < max(enough, 1) or self.player == playout.CHANCE):
                face = 1 + rng.integers(FACES)
                self.land(face)
            if face != 1 and not self.is_over():
                self.play(HOLD)

    def move_name(self, move: int) -> str:
        return str(move) if self.player == playout.CHANCE else ("roll", "hold")[move]

    def __str__(self) -> str:
        return "\n".join(
            f"player {seat + 1}: {points:3}" + f" + {self.at_stake} at stake" * (seat == self.roller)
            for seat, points in enumerate(self.banked)
        )

    def picture(self) -> playout.Picture:
        picture = playout.Picture(6, self.players + 1.4)
        for seat, points in enumerate(self.banked):
            banked = 4.6 * points / self.goal
            stake = min(4.6 * self.at_stake / self.goal, 4.6 - banked) * (seat == self.roller)
            picture.rect(0.2, seat + 0.2, 4.6, 0.6, color="faint")
            picture.rect(0.2, seat + 0.2, banked, 0.6, color=seat)
            picture.rect(0.2 + banked, seat + 0.2, stake, 0.6, color=seat, stroke=0.05)
            picture.text(
                5.4, seat + 0.5, f"{points}+{self.at_stake}" if seat == self.roller else points, size=0.34
            )
        for move, name in enumerate(("roll", "hold") if self.player != playout.CHANCE else ()):
            picture.rect(0.6 + 2.6 * move, self.players + 0.3, 2.2, 0.8, color="faint")
            picture.text(1.7 + 2.6 * move, self.players + 0.7, name)
            picture.target(move, 0.6 + 2.6 * move, self.players + 0.3, 2.2, 0.8)
        return picture
