"""Random games with secret deals and moves, written in each of the ways that a game can declare them."""

import itertools
import random

import playout

OPTIONS = 4
WHOLE, PARITY, NOTHING = OPTIONS, 2, 1  # a seat sees a move modulo one of these


class Steps(playout.Game):
    """A fixed order of movers, each with the same options. The scores are a random function of all moves."""

    def __init__(self, seed=0, players=2, length=4, movers=None, sights=None):
        rng = random.Random(seed)
        self.players, self.salt, self.made = players, seed, []
        others = [rng.choice([playout.CHANCE, *range(players)]) for _ in range(length - 2)]
        self.movers = movers or [playout.CHANCE, *others, 0]
        self.sights = sights or [
            [WHOLE if seat == mover else rng.choice([WHOLE, PARITY, NOTHING]) for seat in range(players)]
            for mover in self.movers
        ]
        self.player = self.movers[0]

    def moves(self):
        return range(OPTIONS)

    def chances(self):
        return [(outcome, 1 / OPTIONS) for outcome in range(OPTIONS)]

    def play(self, move):
        self.made.append(move)
        self.player = self.movers[len(self.made) % len(self.movers)]

    def is_over(self):
        return len(self.made) == len(self.movers)

    def score(self, player):
        mixed = self.salt + 7 * player
        for move in self.made:
            mixed = ((mixed + move + 1) ** 2 * 31 + 17) % 10007
        return mixed % 11 / 10

    def known_to(self, seat):
        return tuple(move % sight[seat] for move, sight in zip(self.made, self.sights, strict=False))


class Derived(Steps):
    def resample(self, player, rng):
        for at in range(len(self.made)):
            sight = self.sights[at][player]
            self.made[at] = self.made[at] % sight + sight * rng.integers(OPTIONS // sight)


class Rebuilt(Steps):
    def seen_as(self, move, player):
        return move % self.sights[len(self.made)][player]


class Declared(Derived, Rebuilt):
    pass


class Observed(Derived):
    def observation_for(self, player):
        return len(self.made)


FORMS = [Derived, Rebuilt, Declared, Observed]


class FaceDown(Derived):
    """Seat 0 moves unseen, and then seat 1 in the open."""

    def __init__(self):
        super().__init__(movers=[0, 1], sights=[[WHOLE, NOTHING], [WHOLE, WHOLE]])


class Veiled(FaceDown, Rebuilt):
    pass


class Forced(FaceDown):
    """Seat 0 has one card, so it has no choice."""

    def __init__(self):
        super().__init__()
        self.hand = [2]

    def moves(self):
        return self.hand or range(OPTIONS)

    def play(self, move):
        super().play(move)
        self.hand = []

    def resample(self, player, rng):
        super().resample(player, rng)
        self.hand = [rng.integers(OPTIONS) if player else card for card in self.hand]


def after(game, moves):
    game = game.copy()
    for move in moves:
        game.play(move)
    return game


def look_alikes(game, rng):
    """Two different positions in which seat 0 is to move and knows the same; None if there are none."""
    depth = rng.choice([at for at, mover in enumerate(game.movers) if mover == 0])
    lines = [*itertools.product(range(OPTIONS), repeat=depth)]
    first = after(game, rng.choice(lines))
    others = (after(game, line) for line in rng.sample(lines, len(lines)))
    alike = (one for one in others if one.made != first.made and one.known_to(0) == first.known_to(0))
    return next(((first, one) for one in alike), None)


def best_alone(states):
    """By brute force: a lone player's best mean score, among equally likely positions that look alike."""
    if states[0].is_over():
        return sum(state.score(0) for state in states) / len(states)

    def mean_after(moves):
        groups = {}
        for later in (after(state, [move]) for state in states for move in moves):
            groups.setdefault(later.known_to(0), []).append(later)
        return sum(len(group) * best_alone(group) for group in groups.values()) / len(states) / len(moves)

    if states[0].player == playout.CHANCE:
        return mean_after(range(OPTIONS))
    return max(mean_after([move]) for move in range(OPTIONS))
