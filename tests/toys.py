"""Small games with known answers. Each can be searched plain or compiled."""

import functools
import itertools

import playout

# Textbook UCT, which a class can check by hand.
TEXTBOOK = {"solve": False, "transpositions": False}


class Graph(playout.Game):
    """A game given by tables. A position is a number; one with no links is finished."""

    def __init__(self, links, movers, scores):
        size, width = 64, 4
        self.players = len(next(iter(scores.values())))
        self.links = [[*links.get(at, ()), *[-1] * width][:width] for at in range(size)]
        self.movers = [movers.get(at, 0) for at in range(size)]
        self.scores = [[*map(float, scores.get(at, [0] * self.players))] for at in range(size)]
        self.at = 0

    @property
    def player(self):
        return self.movers[self.at]

    def moves(self):
        return [move for move, target in enumerate(self.links[self.at]) if target >= 0]

    def play(self, move):
        self.at = self.links[self.at][move]

    def is_over(self):
        return self.links[self.at][0] < 0

    def score(self, player):
        return self.scores[self.at][player]

    def copy(self):
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin


class Nim(playout.Game):
    def __init__(self, stones=21):
        self.stones = stones

    def moves(self):
        return range(1, min(3, self.stones) + 1)

    def play(self, move):
        self.stones -= move
        self.player = 1 - self.player

    def is_over(self):
        return self.stones == 0

    def score(self, player):
        return -1.0 if player == self.player else 1.0


class Corridor(playout.Game):
    players = 1

    def __init__(self, length):
        self.left = length

    def moves(self):
        return [0]

    def play(self, move):
        self.left -= 1

    def is_over(self):
        return self.left == 0

    def score(self, player):
        return 1


@functools.cache
def compiled_twin(cls):
    """One compiled subclass for each class, because types are inferred anew for every class object."""
    return playout.compiled(type(cls.__name__, (cls,), {}))


def best_score(make, width, length):
    """By brute force. Each line is played on a game fresh from `make`, so no copy is involved."""

    def score(line):
        game = make()
        for move in line:
            game.play(move)
        return game.score(0)

    return max(map(score, itertools.product(range(width), repeat=length)))


def after(state, *moves):
    state = state.copy()
    for move in moves:
        state.play(move)
    return state


def solver():
    """A function that gives a position's scores under best play, by brute force."""
    states = {}

    @functools.cache
    def values(key):
        state = states[key]
        if state.is_over():
            return tuple(state.score(seat) for seat in range(state.players))
        return max((solve(after(state, move)) for move in state.moves()), key=lambda v: v[state.player])

    def solve(state):
        states.setdefault(key := repr(state), state)
        return values(key)

    solve.states = states
    return solve


def walk(tree):
    waiting = [tree.root]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.children
