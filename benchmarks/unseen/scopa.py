"""One deal of Scopa for two; cards are frozen dataclasses, and each seat is a small object with its piles."""

import random
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import combinations

import playout

SUITS = ("coins", "cups", "swords", "clubs")
PRIME_POINTS = {7: 21, 6: 18, 1: 16, 5: 15, 4: 14, 3: 13, 2: 12}


@dataclass(frozen=True, order=True)
class Card:
    value: int
    suit: str


@dataclass
class Seat:
    hand: list = field(default_factory=list)
    pile: list = field(default_factory=list)
    sweeps: int = 0

    def prime(self):
        by_suit = defaultdict(list)
        for card in self.pile:
            by_suit[card.suit].append(PRIME_POINTS.get(card.value, 10))
        if len(by_suit) < len(SUITS):
            return 0
        return sum(max(points) for points in by_suit.values())

    def tallies(self):
        coins = [card for card in self.pile if card.suit == "coins"]
        return len(self.pile), len(coins), int(Card(7, "coins") in coins), self.prime()


class Scopa(playout.Game):
    def __init__(self, seed=7):
        self.deck = [Card(value, suit) for suit in SUITS for value in range(1, 11)]
        shuffler = random.Random(seed)
        shuffler.shuffle(self.deck)
        while sum(card.value == 10 for card in self.deck[-4:]) >= 3:
            shuffler.shuffle(self.deck)
        self.table = [self.deck.pop() for _ in range(4)]
        self.seats = [Seat(), Seat()]
        self.last_taker = 0
        self.player = 0
        self.deal_hands()

    def deal_hands(self):
        for seat in self.seats:
            seat.hand = sorted(self.deck.pop() for _ in range(3))

    def captures(self, card):
        # A single card of the same value has to be taken ahead of any sum.
        matches = [(other,) for other in self.table if other.value == card.value]
        if matches:
            return matches
        return [
            group
            for size in range(2, len(self.table) + 1)
            for group in combinations(self.table, size)
            if sum(other.value for other in group) == card.value
        ]

    def moves(self):
        hand = self.seats[self.player].hand
        return [(card, taken) for card in hand for taken in self.captures(card) or [()]]

    def play(self, move):
        card, taken = move
        seat = self.seats[self.player]
        seat.hand.remove(card)
        if taken:
            self.table = [other for other in self.table if other not in taken]
            seat.pile += [card, *taken]
            self.last_taker = self.player
            if not self.table and not self.is_over():
                seat.sweeps += 1
        else:
            self.table.append(card)

        if self.is_over():
            self.seats[self.last_taker].pile.extend(self.table)
            self.table.clear()
        elif not any(s.hand for s in self.seats):
            self.deal_hands()
        self.player = (self.player + 1) % 2

    def resample(self, player, rng):
        opponent = self.seats[1 - player]
        unseen = sorted(opponent.hand + self.deck)
        rng.shuffle(unseen)
        count = len(opponent.hand)
        opponent.hand, self.deck = sorted(unseen[:count]), unseen[count:]

    def is_over(self):
        return not self.deck and all(not seat.hand for seat in self.seats)

    def score(self, player):
        me, you = self.seats[player], self.seats[1 - player]
        pairs = zip(me.tallies(), you.tallies(), strict=True)
        return me.sweeps - you.sweeps + sum((a > b) - (a < b) for a, b in pairs)
