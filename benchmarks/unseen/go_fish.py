"""Go Fish for three, held as a Counter of rank strings for each hand and a list for the pond."""

import random
from collections import Counter

import playout

RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
ASK_LIMIT = 300


class GoFish(playout.Game):
    players = 3

    def __init__(self, seed=5):
        self.pond = RANKS * 4
        random.Random(seed).shuffle(self.pond)
        self.hands = [Counter() for _ in range(self.players)]
        self.shown = [Counter() for _ in range(self.players)]
        self.books = {}
        self.asks = 0
        self.player = 0
        for seat in list(range(self.players)) * 7:
            self.draw(seat)

    def receive(self, seat, rank, count):
        self.hands[seat][rank] += count
        if self.hands[seat][rank] == 4:
            del self.hands[seat][rank]
            self.shown[seat].pop(rank, None)
            self.books[rank] = seat

    def draw(self, seat):
        if not self.pond:
            return None
        rank = self.pond.pop()
        self.receive(seat, rank, 1)
        return rank

    def moves(self):
        targets = [seat for seat, hand in enumerate(self.hands) if hand and seat != self.player]
        return [(seat, rank) for seat in targets for rank in sorted(self.hands[self.player])]

    def play(self, move):
        target, rank = move
        me = self.player
        self.asks += 1
        caught = self.hands[target].pop(rank, 0)
        self.shown[target].pop(rank, None)
        self.shown[me][rank] = max(self.shown[me][rank], 1) + caught
        if caught:
            self.receive(me, rank, caught)
        elif self.draw(me) != rank:
            self.player = (me + 1) % self.players
        elif rank not in self.books:
            self.shown[me][rank] += 1
        for seat, hand in enumerate(self.hands):
            if not hand:
                self.draw(seat)
        while any(self.hands) and not self.hands[self.player]:
            self.player = (self.player + 1) % self.players

    def resample(self, player, rng):
        secret = {seat: hand - self.shown[seat] for seat, hand in enumerate(self.hands) if seat != player}
        pool = sorted(sum(secret.values(), Counter(self.pond)).elements())
        while True:
            rng.shuffle(pool)
            cards = iter(pool)
            for seat, held in secret.items():
                self.hands[seat] = self.shown[seat] + Counter(next(cards) for _ in range(held.total()))
            self.pond = list(cards)
            # Four of a rank would already have been laid down.
            if all(count < 4 for hand in self.hands for count in hand.values()):
                return

    def is_over(self):
        return len(self.books) == len(RANKS) or self.asks >= ASK_LIMIT

    def score(self, player):
        return list(self.books.values()).count(player)
