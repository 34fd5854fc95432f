"""A small deck-builder, written as a loop. Some cards ask a question while they are being played.

    playout play examples/deck_builder.py

Each turn, play one action card, and buy one card with your coins. The game ends when the castles are gone.
"""

import playout

COST = {"penny": 0, "cottage": 2, "crown": 3, "broom": 2, "raider": 4, "scout": 3, "ingot": 6, "castle": 8}
COINS = {"penny": 1, "crown": 2, "ingot": 3, "raider": 2}
POINTS = {"cottage": 1, "castle": 6}
ACTIONS = ("raider", "scout", "broom")
HAND, MOST_TURNS = 5, 60


class Seat:
    def __init__(self):
        self.deck, self.hand, self.discards = [], [], ["penny"] * 7 + ["cottage"] * 3

    def points(self):
        return sum(POINTS.get(card, 0) for card in self.deck + self.hand + self.discards)


@playout.compiled
class DeckBuilder(playout.Script):
    stochastic = True
    score_range = (0, 1)

    def __init__(self):
        self.seats, self.turn, self.castles = [Seat(), Seat()], 0, 5
        for seat in self.seats:
            self.draw(seat, HAND)

    def step(self):
        player = self.turn % 2
        me = self.seats[player]
        if held := [card for card in ACTIONS if card in me.hand]:
            action = self.choose(player, [*held, "none"], "Play which action?", bot=held[0])
            if action == "raider":
                self.raid(1 - player)
            elif action == "scout":
                self.scout(player)
            elif action == "broom":
                self.sweep(player)
        self.buy(player)
        me.discards += me.hand
        me.hand = []
        self.draw(me, HAND)
        self.turn += 1

    def raid(self, victim):
        """The other player discards down to three cards."""
        seat = self.seats[victim]
        while len(seat.hand) > 3:
            worst = min(seat.hand, key=lambda card: COINS.get(card, 0))
            card = self.choose(victim, seat.hand, "You are raided. Discard which card?", bot=worst)
            seat.hand.remove(card)
            seat.discards.append(card)

    def scout(self, player):
        """Draw two cards. You may swap one of your cards for a third."""
        me = self.seats[player]
        self.draw(me, 2)
        idle = next((card for card in me.hand if card not in COINS), "none")
        if (card := self.choose(player, [*me.hand, "none"], "Swap which card?", bot=idle)) != "none":
            me.hand.remove(card)
            self.draw(me, 1)
            me.discards.append(card)

    def sweep(self, player):
        """Take up to two of your cards out of the game."""
        hand = self.seats[player].hand
        for _ in range(2):
            junk = "cottage" if "cottage" in hand and self.castles > 3 else "none"
            if (card := self.choose(player, [*hand, "none"], "Sweep away which card?", bot=junk)) == "none":
                return
            hand.remove(card)

    def buy(self, player):
        me = self.seats[player]
        coins = sum(COINS.get(card, 0) for card in me.hand)
        affordable = [card for card, cost in COST.items() if cost <= coins]
        usual = next((card for card in ("castle", "ingot", "crown") if card in affordable), "none")
        card = self.choose(player, [*affordable, "none"], f"Buy which card, for up to {coins}?", bot=usual)
        if card != "none":
            me.discards.append(card)
            self.castles -= card == "castle"

    def draw(self, seat, count):
        for _ in range(count):
            if not seat.deck:
                seat.deck, seat.discards = seat.discards, []
                self.rng.shuffle(seat.deck)
            if seat.deck:
                seat.hand.append(seat.deck.pop())

    def is_over(self):
        return self.castles == 0 or self.turn == MOST_TURNS

    def score(self, player):
        lead = self.seats[player].points() - self.seats[1 - player].points()
        return 0.5 if lead == 0 else float(lead > 0)

    def resample(self, player, rng):
        """Nobody knows the order of a deck, or the other player's hand."""
        me, other = self.seats[player], self.seats[1 - player]
        me.deck, unseen, held = sorted(me.deck), sorted(other.deck + other.hand), len(other.hand)
        rng.shuffle(me.deck)
        rng.shuffle(unseen)
        other.hand[:], other.deck = unseen[:held], unseen[held:]

    def __str__(self):
        rows = [f"seat {n}, {s.points():2} points: {' '.join(s.hand)}" for n, s in enumerate(self.seats)]
        return "\n".join([f"turn {self.turn + 1}, {self.castles} castles left", *rows])


if __name__ == "__main__":
    print(playout.search(DeckBuilder(), seconds=1))
