"""Random problems of each kind, with the exact worth of each first move. Scores span about 1."""

import functools
import random

import playout
from playout import CHANCE

MOVES = 3


class Tabled(playout.Game):
    """Its lists never change, so copies share them."""

    def copy(self):
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin


class Network(Tabled):
    """Each move leads to one of two places. Those from `len(owners)` on end the game."""

    players = 1

    def __init__(self, owners, targets, odds, pay, costs):
        self.owners, self.targets, self.odds, self.pay, self.costs = owners, targets, odds, pay, costs
        self.place, self.arc, self.paid, self.player = 0, 0, 0.0, owners[0]

    def moves(self):
        return range(MOVES)

    def chances(self):
        return [(0, self.odds[self.arc]), (1, 1 - self.odds[self.arc])]

    def play(self, move):
        if self.player == CHANCE:
            self.arrive(move)
        else:
            self.arc, self.player = self.place * MOVES + move, CHANCE

    def arrive(self, side):
        self.paid += self.costs[self.arc]
        self.place, self.arc = self.targets[2 * self.arc + side], 0
        self.player = 0 if self.is_over() else self.owners[self.place]

    def is_over(self):
        return self.place >= len(self.owners)

    def score(self, player):
        if not self.is_over():
            return -self.paid
        return self.pay[(self.place - len(self.owners)) * self.players + player] - self.paid

    def key(self):
        return self.place, self.arc, self.paid


class Duel(Network):
    players, zero_sum = 2, True


class Threesome(Network):
    players = 3


class Simulated(Network):
    stochastic = running_score = True

    def play(self, move):
        self.arc = self.place * MOVES + move
        self.arrive(int(self.rng.random() >= self.odds[self.arc]))


def worths(game):
    """By value iteration, each player choosing what is best for themselves."""
    inner, seats = len(game.owners), range(game.players)
    values = [[0.0 for _ in seats] for _ in range(inner)]
    values += [game.pay[at : at + game.players] for at in range(0, len(game.pay), game.players)]

    def after(place, move):
        arc = place * MOVES + move
        odds, (one, other) = game.odds[arc], (values[game.targets[2 * arc + side]] for side in (0, 1))
        return [odds * one[seat] + (1 - odds) * other[seat] - game.costs[arc] for seat in seats]

    for _ in range(200):
        for place in reversed(range(inner)):
            options = (after(place, move) for move in range(MOVES))
            values[place] = max(options, key=lambda value: value[game.owners[place]])
    return [after(0, move)[game.owners[0]] for move in range(MOVES)]


def network(rng, players, *, cycles=False, cost=0.0):
    """Three layers of three places, or with `cycles` one side of each move leads to any of them."""
    inner, ends, arcs = 9, 6, range(9 * MOVES)

    def target(arc, side):
        layer = arc // MOVES // 3 + 1
        if cycles:
            return inner + rng.randrange(ends) if side else rng.randrange(inner)
        return 3 * layer + rng.randrange(3 if layer < 3 else ends)

    pay = [rng.random() - 0.5 for _ in range(ends * players)]
    if players == 2:
        pay[1::2] = [-score for score in pay[::2]]
    owners = [rng.randrange(players) for _ in range(inner)]
    targets = [target(arc, side) for arc in arcs for side in (0, 1)]
    odds, costs = [rng.uniform(0.2, 0.8) for _ in arcs], [cost * rng.randrange(4) for _ in arcs]
    return owners, targets, odds, pay, costs


def lottery(rng):
    """Two moves pay about 0.2. The third pays about 1 on average, but nearly always nothing."""
    rare, prize = rng.randrange(MOVES), rng.uniform(30, 60)
    targets = [place for move in range(MOVES) for place in ((3, 4) if move == rare else (1, 2))]
    odds = [0.02 if move == rare else rng.random() for move in range(MOVES)]
    return [0], targets, odds, [0.15, 0.25, prize, 0.0], [0.0] * MOVES


class HeavyTails(Tabled):
    """Each move pays its scale times a Pareto draw. The best has the heaviest tail, and the lowest median."""

    players, stochastic = 1, True

    def __init__(self, scales, shapes):
        self.scales, self.shapes, self.won = scales, shapes, -1.0

    def moves(self):
        return range(MOVES)

    def play(self, move):
        self.won = self.scales[move] * ((1 - self.rng.random()) ** (-1 / self.shapes[move]) - 1)

    def is_over(self):
        return self.won >= 0

    def score(self, player):
        return self.won


def heavy_tails(rng):
    best = rng.randrange(MOVES)
    shapes = [2.1 if move == best else 30.0 for move in range(MOVES)]
    means = [1.0 if move == best else rng.uniform(0.6, 0.7) for move in range(MOVES)]
    return [mean * (shape - 1) for mean, shape in zip(means, shapes, strict=True)], shapes


def pareto_means(game):
    return [scale / (shape - 1) for scale, shape in zip(game.scales, game.shapes, strict=True)]


class Foggy(playout.Game):
    """Three steps in one of two unseen states. Each move pays by the state, and gives a noisy sign of it."""

    players = 1
    stochastic = running_score = True

    def __init__(self, rewards, clarity, stays):
        self.rewards, self.clarity, self.stays = rewards, clarity, stays
        self.hidden, self.sign, self.steps, self.total = 0, 0, 0, 0.0

    def moves(self):
        return range(MOVES)

    def play(self, move):
        self.total += self.rewards[2 * move + self.hidden]
        self.hidden ^= self.rng.random() >= self.stays[move]
        self.sign = self.hidden ^ (self.rng.random() >= self.clarity[move])
        self.steps += 1

    def is_over(self):
        return self.steps == 3

    def score(self, player):
        return self.total

    def resample(self, player, rng):
        self.hidden = rng.integers(2)

    def observation_for(self, player):
        return self.sign


def foggy(rng):
    rewards = [rng.uniform(0.2, 0.4) * sign for sign in (1, -1, -1, 1)] + [rng.uniform(-0.1, 0)] * 2
    return rewards, [0.5, rng.uniform(0.5, 0.7), 0.95], [rng.uniform(0.85, 1) for _ in range(MOVES)]


def by_bayes(game, belief=0.5, steps=3):
    """`belief` is the probability of state 1."""

    def worth(move):
        total = (1 - belief) * game.rewards[2 * move] + belief * game.rewards[2 * move + 1]
        later = belief * game.stays[move] + (1 - belief) * (1 - game.stays[move])
        for right in (game.clarity[move], 1 - game.clarity[move]) if steps > 1 else ():
            odds = later * right + (1 - later) * (1 - right)
            total += odds * max(by_bayes(game, later * right / odds, steps - 1))
        return total

    return [*map(worth, range(MOVES))]


# The class, its arguments from a generator, and its solver.
KINDS = {
    "chance": (Network, functools.partial(network, players=1), worths),
    "cycles": (Network, functools.partial(network, players=1, cycles=True), worths),
    "cyclic duels": (Duel, functools.partial(network, players=2, cycles=True), worths),
    "three players": (Threesome, functools.partial(network, players=3), worths),
    "step costs": (Simulated, functools.partial(network, players=1, cycles=True, cost=0.0625), worths),
    "rare outcomes": (Network, lottery, worths),
    "rare draws": (Simulated, lottery, worths),
    "heavy tails": (HeavyTails, heavy_tails, pareto_means),
    "observations": (Foggy, foggy, by_bayes),
}


@functools.cache
def exact_worths(kind, seed):
    cls, draw, solve = KINDS[kind]
    return solve(cls(*draw(random.Random(seed))))


def mean_error(kind, form, problems, simulations, **options):
    """How far the value is from the exact one, plus what the chosen move gives up."""
    cls, draw, _ = KINDS[kind]
    cls, total = form(cls), 0.0
    for seed in range(problems):
        game = cls(*draw(random.Random(seed)))
        result = playout.search(game, simulations=simulations, seed=seed, **options)
        exact = exact_worths(kind, seed)
        total += abs(result.value - max(exact)) + max(exact) - exact[result.move]
    return total / problems
