"""python -m benchmarks.card_game [CLASSES]: how long the compiler analyses a game of many classes."""

import argparse
import random
import time

from playout.compiler.emit.unit import Settings
from playout.compiler.infer.world import World
from playout.compiler.program import Program
from playout.compiler.runtime.primitives import context, position_at

TABLE = """
import playout


class Seat:
    def __init__(self, deck):
        self.deck, self.hand, self.discard, self.board = deck[3:], deck[:3], [], []
        self.life, self.gold, self.armour = 60, 3, 0

    def draw(self):
        if self.deck:
            self.hand.append(self.deck.pop())

    def hurt(self, amount):
        blocked = min(self.armour, amount)
        self.armour -= blocked
        self.life -= amount - blocked


class Card:
    def __init__(self):
        self.charges = 0

    def price(self, seat):
        return self.cost

    def upkeep(self, seat, rival):
        self.charges += 1


class Duel(playout.Game):
    def __init__(self):
        self.seats = [Seat([cls() for cls in CARDS[start::2]]) for start in range(2)]
        self.player = self.turns = 0

    def moves(self):
        seat, rival = self.seats[self.player], self.seats[1 - self.player]
        held = enumerate(seat.hand)
        return [at for at, card in held if card.price(seat) <= seat.gold and card.allows(seat, rival)] + [-1]

    def play(self, move):
        seat, rival = self.seats[self.player], self.seats[1 - self.player]
        if move >= 0:
            card = seat.hand.pop(move)
            seat.gold -= card.price(seat)
            card.resolve(seat, rival)
            seat.board.append(card)
        for card in seat.board[-3:]:
            card.upkeep(seat, rival)
        seat.gold += 2
        seat.draw()
        self.player, self.turns = 1 - self.player, self.turns + 1

    def is_over(self):
        return self.turns == 80 or any(seat.life <= 0 for seat in self.seats)

    def score(self, player):
        seat = self.seats[player]
        return seat.life + sum(card.worth(seat) for card in seat.board) - self.seats[1 - player].life
"""
CARD = """

class Card{number}({base}):
    cost = {cost}

    def allows(self, seat, rival):
        return {test}

    def price(self, seat):
        return max(super().price(seat) - len(seat.board) // {large}, 0)

    def resolve(self, seat, rival):
        {effects[0]}
        if {test}:
            {effects[1]}
        for _ in range({small}):
            {effects[2]}

    def upkeep(self, seat, rival):
        super().upkeep(seat, rival)
        if self.charges % {large} == 0:
            {effects[3]}

    def worth(self, seat):
        return {small} + self.charges // {large}
"""
TESTS = ("seat.life > {}", "len(rival.hand) < {}", "rival.armour <= {}", "len(seat.discard) != {}")
EFFECTS = (
    *("rival.hurt({})", "seat.gold += {}", "seat.armour += {}", "seat.life += {}", "seat.draw()"),
    "rival.discard += [rival.hand.pop()] if len(rival.hand) > {} else []",
)


def source_of(classes, seed=0):
    """A game with 25 lines for each class of card. Every tenth class derives from the one before it."""
    rng, cards = random.Random(seed), []
    for number in range(classes):
        cards.append(
            CARD.format(
                number=number,
                base=f"Card{number - 1}" if number % 10 == 9 else "Card",
                cost=rng.randrange(6),
                small=rng.randrange(1, 4),
                large=rng.randrange(3, 9),
                test=rng.choice(TESTS).format(rng.randrange(3, 12)),
                effects=[effect.format(rng.randrange(1, 4)) for effect in rng.choices(EFFECTS, k=4)],
            )
        )
    return f"{TABLE}{''.join(cards)}\n\nCARDS = [{', '.join(f'Card{n}' for n in range(classes))}]\n"


def one_move():
    game = position_at(context().heap)
    game.play(game.moves()[0])
    return game.is_over() and game.score(0) > 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("classes", nargs="?", type=int, default=200)
    classes = parser.parse_args().classes
    source = source_of(classes)
    exec(compile(source, "<cards>", "exec"), module := {"__name__": "cards"})
    started = time.process_time()
    text = Program([one_move], Settings(), World(), [module["Duel"]()]).text
    print(
        f"{len(source.splitlines()):,} lines, {classes} classes: {time.process_time() - started:.1f} s "
        f"in the front end, {len(text) / 1e6:.1f} MB for LLVM"
    )


if __name__ == "__main__":
    main()
