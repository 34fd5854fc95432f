"""German Whist for two; the hands and the stock are lists of strings such as "QH"."""

import random

import playout

RANKS = "23456789TJQKA"
SUITS = "CDHS"


class GermanWhist(playout.Game):
    def __init__(self, seed=1):
        deck = [rank + suit for suit in SUITS for rank in RANKS]
        random.Random(seed).shuffle(deck)
        self.hands = [sorted(deck[:13]), sorted(deck[13:26])]
        self.stock = deck[26:]
        self.face_up = self.stock.pop()
        self.trumps = self.face_up[1]
        self.shown = set()
        self.lead = None
        self.tricks = [0, 0]
        self.player = 0

    def moves(self):
        hand = self.hands[self.player]
        if self.lead is None:
            return list(hand)
        return [card for card in hand if card[1] == self.lead[1]] or list(hand)

    def strength(self, card):
        rank, suit = card
        return suit == self.trumps, suit == self.lead[1], RANKS.index(rank)

    def play(self, card):
        self.hands[self.player].remove(card)
        self.shown.discard(card)
        if self.lead is None:
            self.lead = card
            self.player = 1 - self.player
            return

        best = max(self.lead, card, key=self.strength)
        winner = self.player if best == card else 1 - self.player
        if self.face_up:
            self.draw(winner)
        else:
            # Only the thirteen tricks after the stock runs out count.
            self.tricks[winner] += 1
        self.lead = None
        self.player = winner

    def draw(self, winner):
        self.shown.add(self.face_up)
        self.hands[winner].append(self.face_up)
        self.hands[1 - winner].append(self.stock.pop())
        self.face_up = self.stock.pop() if self.stock else None
        for hand in self.hands:
            hand.sort()

    def resample(self, player, rng):
        # Suits that the opponent failed to follow are forgotten, since later draws may refill them.
        other = self.hands[1 - player]
        known = [card for card in other if card in self.shown]
        hidden = [card for card in other if card not in self.shown]
        unseen = sorted(hidden + self.stock)
        rng.shuffle(unseen)
        self.hands[1 - player] = sorted(known + unseen[: len(hidden)])
        self.stock = unseen[len(hidden) :]

    def is_over(self):
        return not any(self.hands)

    def score(self, player):
        return self.tricks[player] - self.tricks[1 - player]
