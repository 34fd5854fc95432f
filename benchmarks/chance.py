"""python -m benchmarks.chance pig|2048: play in games of chance, at 10 ms a move."""

import argparse
import collections
import math
import random
import statistics

import numpy as np

import playout
from playout.games import Game2048, Pig
from playout.games.pig import HOLD, ROLL

GOAL = 100


def solve_pig():
    """By value iteration: the chance of winning after each move, indexed [move, own, rival, at stake]."""
    after = np.ones((2, GOAL, GOAL, GOAL + 6))
    for total in range(2 * GOAL - 2, -1, -1):
        own = np.arange(max(total - GOAL + 1, 0), min(total, GOAL - 1) + 1)
        rival, change = total - own, 1.0
        while change > 1e-10:
            before = after[ROLL, own, rival, 0]
            bust = 1 - before[::-1]
            for stake in range(GOAL - own[0] - 1, -1, -1):
                a, b = own[live := own + stake < GOAL], rival[live]
                rolls = after[:, a, b, stake + 2 : stake + 7].max(axis=0).sum(axis=1)
                after[ROLL, a, b, stake] = (bust[live] + rolls) / 6
                after[HOLD, a, b, stake] = 1 - after[ROLL, b, a + stake, 0] if stake else 0
            change = np.abs(after[ROLL, own, rival, 0] - before).max()
    return after


def draw(state, rng):
    outcomes, odds = zip(*state.chances(), strict=True)
    return rng.choices(outcomes, odds)[0]


def pig(games, budget, seed):
    after, wins, regrets = solve_pig(), 0, []
    print(f"Under optimal play the first player wins {after[ROLL, 0, 0, 0]:.2%}", flush=True)
    for number in range(games):
        seat, state, rng = number % 2, Pig(), random.Random(f"{seed} {number}")
        tree = playout.Tree(state, seed=seed << 20 | number)
        regrets.append(0.0)
        while not state.is_over():
            if state.player == playout.CHANCE:
                move = draw(state, rng)
            else:
                chances = after[:, state.banked[state.player], state.banked[1 - state.player], state.at_stake]
                move = int(chances.argmax())
                if state.player == seat and state.at_stake:
                    move = tree.search(**budget).move
                    regrets[-1] += chances.max() - chances[move]
            state.play(move)
            tree.advance(move)
        wins += state.score(seat) > 0
    score, error = wins / games, 1.96 * statistics.stdev(regrets) / math.sqrt(games)
    print(f"Pig: {wins} of {games} games, {score:.1%} ± {196 * math.sqrt(score * (1 - score) / games):.1f}")
    print(f"50% less what its mistakes cost: {0.5 - np.mean(regrets):.2%} ± {100 * error:.2f}")


def game_2048(games, budget, seed):
    """A game stops at the 2048 tile."""
    reached = collections.Counter()
    for number in range(games):
        state, rng = Game2048(), random.Random(f"{seed} {number}")
        tree, largest = playout.Tree(state, seed=seed << 20 | number), 0
        while largest < 2048 and not state.is_over():
            move = draw(state, rng) if state.player == playout.CHANCE else tree.search(**budget).move
            state.play(move)
            tree.advance(move)
            largest = max(map(state.tile, range(16)))
        reached[largest] += 1
    print(
        f"2048: the tile in {reached[2048]} of {games} games; largest tiles {dict(sorted(reached.items()))}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chance")
    parser.add_argument("game", choices=("pig", "2048"))
    parser.add_argument("--games", type=int)
    parser.add_argument("--simulations", type=int, help="in place of 10 ms")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    run, usual = (pig, 1000) if given.game == "pig" else (game_2048, 30)
    run(
        given.games or usual,
        {"simulations": given.simulations} if given.simulations else {"seconds": 0.01},
        given.seed,
    )
