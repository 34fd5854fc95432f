"""A trick-taking game for three, in which nobody sees the other hands."""

import random
import sys

import playout

RANKS, SUITS = "9TJQKA", "cdhs"
SUIT_SIZE, TRUMPS, HAND_SIZE = 6, 3, 6
DECK_SIZE = 4 * SUIT_SIZE
UNDEALT, PLAYED = 3, 4  # where a card is, if no seat holds it


@playout.compiled
class Tricks(playout.Game):
    """Six cards each from 24. Follow suit if you can, spades are trumps, and each trick is a point."""

    players = 3

    def __init__(self, deal=0):
        self.holder = [card // HAND_SIZE for card in range(DECK_SIZE)]
        random.Random(deal).shuffle(self.holder)
        # The suits that each seat has failed to follow. The last row is for UNDEALT, which lacks none.
        self.lacks = [[False] * 4 for _ in range(4)]
        self.table = [0, 0, 0]  # by seat
        self.on_table = 0
        self.suit_led = 0
        self.tricks = [0, 0, 0]
        self.player = 0

    def moves(self):
        hand = [card for card in range(DECK_SIZE) if self.holder[card] == self.player]
        following = [card for card in hand if card // SUIT_SIZE == self.suit_led]
        return following if self.on_table > 0 and len(following) > 0 else hand

    def play(self, card):
        if self.on_table == 0:
            self.suit_led = card // SUIT_SIZE
        elif card // SUIT_SIZE != self.suit_led:
            self.lacks[self.player][self.suit_led] = True
        self.holder[card], self.table[self.player] = PLAYED, card
        self.on_table = (self.on_table + 1) % 3
        self.player = (self.player + 1) % 3
        if self.on_table == 0:
            strengths = [self.strength(played) for played in self.table]
            self.player = strengths.index(max(strengths))
            self.tricks[self.player] += 1

    def strength(self, card):
        """Trumps are the last suit, so they have the highest numbers."""
        return card if card // SUIT_SIZE in (TRUMPS, self.suit_led) else -1

    def is_over(self):
        return sum(self.tricks) == HAND_SIZE

    def score(self, player):
        return self.tricks[player]

    def resample(self, player, rng):
        """Deal the unseen cards again, until no seat has a suit that it is known to lack."""
        unseen = [card for card in range(DECK_SIZE) if self.holder[card] not in (player, PLAYED)]
        places = sorted([self.holder[card] for card in unseen])  # sorted, so that the true deal is forgotten
        rng.shuffle(places)
        while any(self.lacks[places[at]][card // SUIT_SIZE] for at, card in enumerate(unseen)):
            rng.shuffle(places)
        for at, card in enumerate(unseen):
            self.holder[card] = places[at]

    def move_name(self, card):
        return RANKS[card % SUIT_SIZE] + SUITS[card // SUIT_SIZE]

    def __str__(self):
        """As the player to move sees it."""
        hand = [self.move_name(card) for card in range(DECK_SIZE) if self.holder[card] == self.player]
        table = [self.move_name(self.table[self.player - back]) for back in range(self.on_table, 0, -1)]
        return f"tricks: {self.tricks}\ntable: {' '.join(table)}\nhand: {' '.join(hand)}"


def tricks_won(deal, seat, simulations=500):
    """By a seat that searches, against two that play at random."""
    game, luck = Tricks(deal), random.Random(f"play {deal}")
    while not game.is_over():
        searches = game.player == seat
        game.play(
            playout.search(game, simulations=simulations, seed=deal).move
            if searches
            else luck.choice(game.moves())
        )
    return game.tricks[seat]


if __name__ == "__main__":
    deals = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    won = [tricks_won(deal, seat) for deal in range(deals) for seat in range(3)]
    print(f"Against random play the search takes {sum(won) / len(won):.2f} tricks of 6. An even share is 2.")
