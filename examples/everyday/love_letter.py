"""One round of Love Letter (classic 16 cards), as a designer would write it."""

from __future__ import annotations
import random
from dataclasses import dataclass, field
from enum import Enum
import playout


class Card(Enum):
    GUARD = 1
    PRIEST = 2
    BARON = 3
    HANDMAID = 4
    PRINCE = 5
    KING = 6
    COUNTESS = 7
    PRINCESS = 8


COPIES = {
    Card.GUARD: 5,
    Card.PRIEST: 2,
    Card.BARON: 2,
    Card.HANDMAID: 2,
    Card.PRINCE: 2,
    Card.KING: 1,
    Card.COUNTESS: 1,
    Card.PRINCESS: 1,
}


@dataclass(frozen=True)
class Move:
    card: Card
    target: int | None = None
    guess: Card | None = None

    def __str__(self):
        return (
            self.card.name
            + (f">{self.target}" if self.target is not None else "")
            + (f"?{self.guess.name}" if self.guess else "")
        )


@dataclass
class Seat:
    hand: list[Card] = field(default_factory=list)
    discards: list[Card] = field(default_factory=list)
    protected: bool = False
    out: bool = False
    knows: dict[int, Card] = field(default_factory=dict)


class LoveLetter(playout.Game):
    score_range = (0, 1)

    def __init__(self, players=2, seed=0):
        self.players = players
        self.deck = [card for card, n in COPIES.items() for _ in range(n)]
        random.Random(seed).shuffle(self.deck)
        self.burnt = self.deck.pop()
        self.face_up = [self.deck.pop() for _ in range(3)] if players == 2 else []
        self.seats = [Seat([self.deck.pop()]) for _ in range(players)]
        self.player = 0
        self.over = False
        self.seats[0].hand.append(self.deck.pop())

    def moves(self):
        hand = self.seats[self.player].hand
        if Card.COUNTESS in hand and (Card.KING in hand or Card.PRINCE in hand):
            return [Move(Card.COUNTESS)]
        targets = [i for i, s in enumerate(self.seats) if i != self.player and not s.out and not s.protected]
        moves = []
        for card in sorted(set(hand), key=lambda c: c.value):
            match card:
                case Card.GUARD if targets:
                    moves += [Move(card, t, g) for t in targets for g in Card if g is not Card.GUARD]
                case Card.PRIEST | Card.BARON | Card.KING if targets:
                    moves += [Move(card, t) for t in targets]
                case Card.PRINCE:
                    moves += [Move(card, t) for t in [*targets, self.player]]
                case _:
                    moves.append(Move(card))
        return moves

    def play(self, move):
        me = self.seats[self.player]
        me.protected = False
        self.discard(self.player, move.card)
        you = None if move.target is None else self.seats[move.target]
        match move.card:
            case Card.GUARD if you and move.guess in you.hand:
                self.knock_out(move.target)
            case Card.PRIEST if you:
                me.knows[move.target] = you.hand[0]
            case Card.BARON if you:
                if me.hand[0] is you.hand[0]:
                    me.knows[move.target] = you.knows[self.player] = me.hand[0]
                else:
                    self.knock_out(min(self.player, move.target, key=lambda i: self.seats[i].hand[0].value))
            case Card.HANDMAID:
                me.protected = True
            case Card.PRINCE:
                self.discard(move.target, you.hand[0])
                if not you.out:
                    you.hand.append(self.deck.pop() if self.deck else self.burnt)
            case Card.KING if you:
                me.hand, you.hand = you.hand, me.hand
                for seat in self.seats:
                    seat.knows.pop(self.player, None)
                    seat.knows.pop(move.target, None)
                me.knows[move.target], you.knows[self.player] = you.hand[0], me.hand[0]
        self.over = not self.deck or sum(not s.out for s in self.seats) == 1
        if not self.over:
            self.player = next(
                i % self.players for i in range(self.player + 1, 99) if not self.seats[i % self.players].out
            )
            self.seats[self.player].hand.append(self.deck.pop())

    def discard(self, who, card):
        seat = self.seats[who]
        seat.hand.remove(card)
        seat.discards.append(card)
        for other in self.seats:
            if other.knows.get(who) is card:
                del other.knows[who]
        if card is Card.PRINCESS:
            self.knock_out(who)

    def knock_out(self, who):
        seat = self.seats[who]
        seat.out = True
        while seat.hand:
            self.discard(who, seat.hand[0])

    def is_over(self):
        return self.over

    def score(self, player):
        rank = [
            (s.hand[0].value, sum(c.value for c in s.discards)) if not s.out else (0, 0) for s in self.seats
        ]
        return (rank[player] == max(rank)) / rank.count(max(rank))

    def resample(self, player, rng):
        knows = self.seats[player].knows
        others = [i for i in range(self.players) if i != player]
        unseen = [*self.deck, self.burnt, *(c for i in others for c in self.seats[i].hand)]
        for card in knows.values():
            unseen.remove(card)
        unseen.sort(key=lambda c: c.value)
        rng.shuffle(unseen)
        for i in others:
            seat = self.seats[i]
            kept = [knows[i]] if i in knows else []
            seat.hand = kept + [unseen.pop() for _ in range(len(seat.hand) - len(kept))]
        for i in others:  # what the others have seen must fit the new deal
            seat = self.seats[i]
            seat.knows = {j: self.seats[j].hand[0] for j in seat.knows}
        self.burnt, *self.deck = unseen

    def __str__(self):
        name = lambda cards: " ".join(c.name for c in cards)
        return (
            "\n".join(f"{i}: {name(s.hand)} | {name(s.discards)}" for i, s in enumerate(self.seats))
            + f"\nface up: {name(self.face_up)}; deck {len(self.deck)}"
        )
