"""Briscola for two, held as lists of frozen dataclass cards with an IntEnum suit."""

import random
from dataclasses import dataclass
from enum import IntEnum

import playout

WEAKEST_FIRST = [2, 4, 5, 6, 7, 8, 9, 10, 3, 1]
POINTS = {1: 11, 3: 10, 10: 4, 9: 3, 8: 2}


class Suit(IntEnum):
    COINS = 0
    CUPS = 1
    SWORDS = 2
    BATONS = 3


@dataclass(frozen=True, order=True)
class Card:
    suit: Suit
    rank: int

    @property
    def points(self):
        return POINTS.get(self.rank, 0)

    def beats(self, led, trumps):
        if self.suit == led.suit:
            return WEAKEST_FIRST.index(self.rank) > WEAKEST_FIRST.index(led.rank)
        return self.suit == trumps


class Briscola(playout.Game):
    def __init__(self, seed=11):
        deck = [Card(suit, rank) for suit in Suit for rank in range(1, 11)]
        random.Random(seed).shuffle(deck)
        self.hands = [sorted(deck[:3]), sorted(deck[3:6])]
        self.stock = deck[6:]
        self.turned_up = self.stock[-1]
        self.won = [[], []]
        self.led = None
        self.player = 0

    def moves(self):
        return list(self.hands[self.player])

    def play(self, move):
        self.hands[self.player].remove(move)
        if self.led is None:
            self.led = move
            self.player = 1 - self.player
            return
        taker = self.player if move.beats(self.led, self.turned_up.suit) else 1 - self.player
        self.won[taker] += [self.led, move]
        self.led = None
        if self.stock:
            for seat in (taker, 1 - taker):
                self.hands[seat] = sorted([*self.hands[seat], self.stock.pop(0)])
        self.player = taker

    def resample(self, player, rng):
        # With the stock gone, the other hand follows from the cards played.
        if not self.stock:
            return
        size = len(self.hands[1 - player])
        hidden = sorted(self.hands[1 - player] + self.stock[:-1])
        rng.shuffle(hidden)
        self.hands[1 - player] = sorted(hidden[:size])
        self.stock = [*hidden[size:], self.turned_up]

    def is_over(self):
        return not any(self.hands)

    def score(self, player):
        return sum(card.points for card in self.won[player]) - 60
