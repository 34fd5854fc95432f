"""Fits Go's priors to its own searches, and writes src/playout/games/go/priors.json.

It plays 9x9 games with the present priors, about 20 a minute. A move's odds are the product of its cues'
factors, which are fitted so that the odds match the squares of the searches' visits. The present ones
were fitted to 18,000 positions, which were searched with factors that had been set by judgement.
"""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import playout
from playout.games import Go
from playout.games.go.board import is_eye
from playout.games.go.cues import COUNT, FIRST_CUES, SORTS, cues_of
from playout.games.go.grid import point_of

TARGET = Path(__file__).parents[1] / "src" / "playout" / "games" / "go" / "priors.json"
SIZE, SIMULATIONS, KEPT_MOVES = 9, 2200, 8
DECIDED = 0.75  # past this value a search's moves say little, since all win or all lose
CAUTION = 2.0  # the penalty on a logarithm's square, which keeps rare cues near 1
ROUNDS, STEP, MOMENTUM = 120, 0.12, 0.8

Lesson = list[tuple[list[int], int]]  # of one position: each move's cues and visits


def play(seed: int) -> Iterator[Lesson]:
    rng = random.Random(seed)
    state = Go(SIZE, rng.choice([5.5, 6.5, 7.5, 7.5]))
    centre = [row * SIZE + column for row in range(2, SIZE - 2) for column in range(2, SIZE - 2)]
    for _ in range(rng.choice([1, 2, 3, 4])):
        state.play(rng.choice([*filter(state.is_legal, centre)]))
    tree = playout.Tree(state, seed=seed)
    while not state.is_over():
        result = tree.search(simulations=SIMULATIONS)
        if abs(result.value) > DECIDED or result.move == SIZE * SIZE:
            return
        yield lesson(state, {stats.move: stats.visits for stats in result.moves[:KEPT_MOVES]})
        move = result.sample(0.6, seed=rng.getrandbits(30)) if rng.random() < 0.3 else result.move
        state.play(move)
        tree.advance(move)


def lesson(state: Go, visits: dict[int, int]) -> Lesson:
    color, points = state.player + 1, {move: point_of(SIZE, move) for move in state.moves()}
    return [
        ([*cues_of(state, point, color)], visits.get(move, 0))
        for move, point in points.items()
        if point and not is_eye(state, point, color)
    ]


def fit(lessons: list[Lesson]) -> np.ndarray:
    """The logarithm of each cue's factor: a softmax regression, with each step scaled by the cue's count."""
    lessons = [one for one in lessons if any(visits for _, visits in one)]
    moves = [move for one in lessons for move in one]
    position = np.repeat(np.arange(len(lessons)), [*map(len, lessons)])  # by move
    owner = np.repeat(np.arange(len(moves)), [len(cues) for cues, _ in moves])  # the move of each of `cues`
    cues = np.array([cue for own, _ in moves for cue in own])

    def counts(odds: np.ndarray) -> np.ndarray:
        """How often each cue is chosen, if moves are chosen by these odds."""
        return np.bincount(cues, (odds / np.bincount(position, odds)[position])[owner], COUNT)

    seen = counts(np.array([visits for _, visits in moves], float) ** 2)
    logarithms, speed = np.zeros(COUNT), np.zeros(COUNT)
    for _ in range(ROUNDS):
        expected = counts(np.exp(np.bincount(owner, logarithms[cues])))
        slope = seen - expected - CAUTION * logarithms
        speed = MOMENTUM * speed + STEP * slope / ((expected + seen) / 2 + CAUTION)
        logarithms += speed
    return logarithms


def write(logarithms: np.ndarray) -> None:
    lines = []
    for sort, count in SORTS.items():
        own = logarithms[FIRST_CUES[sort] :][:count].round(2).tolist()
        lines.append(f'"{sort}": {json.dumps({number: one for number, one in enumerate(own) if one})}')
    TARGET.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=420)
    write(fit([one for seed in range(parser.parse_args().games) for one in play(seed + 1)]))
