"""Kuhn poker: a small example of hidden information."""

import playout

PASS, BET = 0, 1
CARDS = "JQK"
UNDEALT = -1


@playout.compiled
class KuhnPoker(playout.Game):
    """Poker with three cards, one for each player, an ante of 1 and a single bet of 1."""

    score_range = (-2, 2)
    zero_sum = True

    def __init__(self) -> None:
        self.cards = [UNDEALT, UNDEALT]
        self.stakes = [1, 1]
        self.turns = 0
        self.folded = -1  # the player who has folded, if any
        self.player = playout.CHANCE

    def chances(self) -> list[tuple[int, float]]:
        deck = [card for card in range(3) if card != self.cards[0]]
        return [(card, 1 / len(deck)) for card in deck]

    def moves(self) -> range:
        return range(PASS, BET + 1)

    def play(self, move: int) -> None:
        if self.player == playout.CHANCE:
            self.cards[0 if self.cards[0] == UNDEALT else 1] = move
            self.player = playout.CHANCE if self.cards[1] == UNDEALT else 0
            return
        if move == BET:
            self.stakes[self.player] = 2
        elif self.faces_bet():
            self.folded = self.player
        self.turns += 1
        self.player = 1 - self.player

    def faces_bet(self) -> bool:
        return self.stakes[0] != self.stakes[1]

    def is_over(self) -> bool:
        return self.folded >= 0 or (self.turns >= 2 and not self.faces_bet())

    def score(self, player: int) -> float:
        wins = self.folded != player if self.folded >= 0 else self.cards[player] > self.cards[1 - player]
        return min(self.stakes) if wins else -min(self.stakes)

    def resample(self, player: int, rng: playout.Rng) -> None:
        if self.cards[1 - player] != UNDEALT:
            unseen = [card for card in range(3) if card != self.cards[player]]
            self.cards[1 - player] = unseen[rng.integers(len(unseen))]

    def move_name(self, move: int) -> str:
        if self.player == playout.CHANCE:
            return CARDS[move]
        return (("fold", "call") if self.faces_bet() else ("check", "bet"))[move]

    def card_name(self, seat: int) -> str:
        """Either player's card. The command line and the viewer mask whatever `resample` would change."""
        return "-" if self.cards[seat] == UNDEALT else CARDS[self.cards[seat]]

    def __str__(self) -> str:
        return "\n".join(
            f"seat {seat}: card {self.card_name(seat)}, stake {self.stakes[seat]}"
            + ", folded" * (seat == self.folded)
            for seat in (0, 1)
        )

    def picture(self) -> playout.Picture:
        picture = playout.Picture(5, 4.5)
        for seat in (0, 1):
            x = 0.6 + 2.2 * seat
            picture.text(x + 0.8, 0.25, "folded" if seat == self.folded else f"Seat {seat}", size=0.3)
            picture.rect(x, 0.6, 1.6, 2.1, color="faint" if seat == self.folded else seat, stroke=0.08)
            picture.text(x + 0.8, 1.65, self.card_name(seat), size=1)
            for chip in range(self.stakes[seat]):
                picture.circle(x + 1.05 + 0.5 * chip - 0.25 * self.stakes[seat], 3.05, 0.18, color=seat)
        moves = () if self.player == playout.CHANCE or self.is_over() else self.moves()
        for move in moves:
            picture.rect(0.6 + 2.2 * move, 3.5, 1.6, 0.9, color="faint")
        for move in moves:
            picture.text(1.4 + 2.2 * move, 3.95, self.move_name(move), size=0.36)
            picture.target(move, 0.6 + 2.2 * move, 3.5, 1.6, 0.9)
        return picture
