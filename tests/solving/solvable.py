"""Small games with secrets, and a slow, obvious judge of strategies for them."""

import collections
import random

from secret_games import FORMS

import playout


class Opposed:
    def score(self, player):
        return super().score(0) * (1 - 2 * player)


OPPOSED_FORMS = [type(form.__name__, (Opposed, form), {"__module__": __name__}) for form in FORMS]


def judge(start, policy, known):
    """Seat 0's value and the exploitability. `known(state, seat)` names an information set."""

    def after(state, move):
        (twin := state.copy()).play(move)
        return twin

    def value(lines, seat, replies):
        """Of `(state, moves, weight)` that `seat` has not told apart."""
        total, own = 0.0, collections.defaultdict(list)
        while lines:
            state, moves, weight = lines.pop()
            if state.is_over():
                total += weight * state.score(seat)
            elif state.player == seat and replies:
                own[known(state, seat)].append((state, moves, weight))
            else:
                odds = state.chances() if state.player == playout.CHANCE else policy(moves).items()
                lines += [(after(state, move), [*moves, move], weight * p) for move, p in odds if p]
        for group in own.values():
            total += max(
                value([(after(s, move), [*moves, move], w) for s, moves, w in group], seat, replies)
                for move in group[0][0].moves()
            )
        return total

    best = [value([(start, [], 1.0)], seat, True) for seat in (0, 1)]
    return value([(start, [], 1.0)], 0, False), sum(best) / 2


class Guess(playout.Game):
    """Seat 0 has a secret of three, and may bet. Seat 1 then calls or folds."""

    def __init__(self, seed=0):
        self.card, self.said, self.player = random.Random(seed).randrange(3), [], 0

    def moves(self):
        return ["bet", "check"] if self.player == 0 else ["call", "fold"]

    def play(self, move):
        self.said.append(move)
        self.player = 1

    def is_over(self):
        return self.said == ["check"] or len(self.said) == 2

    def score(self, player):
        won = 1 if self.said[-1] == "fold" else (1 if self.card == 2 else -1) * len(self.said)
        return -won if player else won

    def resample(self, player, rng):
        if player == 1:
            self.card = rng.integers(3)

    def __str__(self):
        return f"card {self.card}"


GUESS_VALUE = -1 / 9  # it bluffs a sixth of the time, and is called two times in three


class Odds(playout.Game):
    """Both show one or two fingers at once. Seat 0 wins their sum if it is odd. It is worth 1/12."""

    def __init__(self):
        self.player, self.total = playout.SIMULTANEOUS, 0

    def moves_for(self, player):
        return [1, 2]

    def play(self, move):
        self.total = move[0] + move[1]

    def is_over(self):
        return self.total > 0

    def score(self, player):
        return self.total if self.total % 2 != player else -self.total
