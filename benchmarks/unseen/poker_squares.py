"""The patience Poker Squares, held as a 5 by 5 nested list of card strings such as "QH", drawn by chance."""

from collections import Counter

import playout

ORDER = "23456789TJQKA"
BY_PATTERN = {(4, 1): 50, (3, 2): 25, (3, 1, 1): 10, (2, 2, 1): 5, (2, 1, 1, 1): 2}


def hand_value(cards):
    ranks = Counter(card[0] for card in cards)
    pattern = tuple(sorted(ranks.values(), reverse=True))
    if pattern in BY_PATTERN:
        return BY_PATTERN[pattern]
    run = "".join(sorted(ranks, key=ORDER.index))
    straight = run in ORDER or run == "2345A"
    flush = len({card[-1] for card in cards}) == 1
    if straight and flush:
        return 100 if run == "TJQKA" else 75
    if flush:
        return 20
    return 15 if straight else 0


class PokerSquares(playout.Game):
    players = 1

    def __init__(self):
        self.rows = [["" for _ in range(5)] for _ in range(5)]
        self.deck = [rank + suit for rank in ORDER for suit in "SHDC"]
        self.card = ""
        self.player = playout.CHANCE

    @property
    def columns(self):
        return [list(column) for column in zip(*self.rows, strict=True)]

    def chances(self):
        return [(card, 1 / len(self.deck)) for card in self.deck]

    def moves(self):
        return [divmod(i, 5) for i in range(25) if not self.rows[i // 5][i % 5]]

    def play(self, move):
        if self.player == playout.CHANCE:
            self.deck.remove(move)
            self.card, self.player = move, 0
        else:
            row, col = move
            self.rows[row][col] = self.card
            self.card, self.player = "", playout.CHANCE

    def is_over(self):
        return all(all(row) for row in self.rows)

    def score(self, player):
        return sum(hand_value(hand) for hand in self.rows + self.columns)
