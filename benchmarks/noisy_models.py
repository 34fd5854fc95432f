"""Tasks with a seeded stand-in for a language model: a proposer that often errs, and a judge that is noisy.

A task counts the calls of both, and remembers each answer as it was judged, so all methods are scored alike.
"""

import functools
import itertools
import random
from fractions import Fraction


def clipped(score):
    return min(max(score, 0.0), 1.0)


@functools.cache
def successors(numbers):
    found = []
    for first, second in itertools.combinations(range(len(numbers)), 2):
        a, b = numbers[first], numbers[second]
        rest = [number for place, number in enumerate(numbers) if place not in (first, second)]
        for made in (a + b, a * b, a - b, b - a, *([a / b] if b else []), *([b / a] if a else [])):
            found.append(tuple(sorted([*rest, made])))
    return found


@functools.cache
def is_solvable(numbers):
    return numbers == (24,) or any(map(is_solvable, successors(numbers)))


class TwentyFour:
    """A step joins two numbers. The proposer sees a good one 15 times in 100, and otherwise guesses."""

    steps = 3

    def __init__(self, seed):
        self.random, self.calls, self.is_solved = random.Random(seed), 0, False
        self.start = ()
        while not (self.start and is_solvable(self.start)):
            self.start = tuple(sorted(Fraction(self.random.randint(1, 13)) for _ in range(4)))

    def propose(self, numbers):
        self.calls += 1
        steps = successors(numbers)
        good = [*filter(is_solvable, steps)] if self.random.random() < 0.15 else []
        later = self.random.choice(good or steps)
        self.is_solved |= later == (24,)
        return later

    def is_over(self, numbers):
        return len(numbers) == 1

    def judge(self, numbers):
        """Checking a finished answer is free."""
        if self.is_over(numbers):
            return float(numbers == (24,))
        self.calls += 1
        return clipped(self.random.gauss(0.7 if is_solvable(numbers) else 0.3, 0.25))

    def quality(self):
        return float(self.is_solved)


class Refinement:
    """An answer has 40 parts. A rewrite mends some and breaks others, and there is no last rewrite."""

    steps, start = 1, ()

    def __init__(self, seed):
        self.random, self.calls, self.judged = random.Random(seed), 0, []

    def propose(self, parts):
        self.calls += 1
        draw = self.random.random
        if not parts:
            skill = 0.1 + 0.4 * draw()
            return tuple(draw() < skill for _ in range(40))
        return tuple(draw() > 0.08 if is_right else draw() < 0.1 for is_right in parts)

    def is_over(self, parts):
        return False

    def judge(self, parts):
        self.calls += 1
        truth = sum(parts) / len(parts)
        self.judged.append((clipped(self.random.gauss(truth, 0.03)), truth))
        return self.judged[-1][0]

    def quality(self):
        """The true worth of the answer that the judge liked best."""
        return max(self.judged)[1]
