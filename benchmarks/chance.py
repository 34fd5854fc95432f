"""python -m benchmarks.chance pig|2048: play in games of chance, at 10 ms a move."""

import argparse
import collections
import concurrent.futures
import functools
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


def play_pig(after, budget, seed, number):
    """Whether the search wins against the optimal policy, and what its mistakes cost."""
    seat, state, rng, cost = number % 2, Pig(), random.Random(f"{seed} {number}"), 0.0
    while not state.is_over():
        if state.player == playout.CHANCE:
            move = draw(state, rng)
        else:
            chances = after[:, state.banked[state.player], state.banked[1 - state.player], state.at_stake]
            move = int(chances.argmax())
            if state.player == seat and state.at_stake:
                move = playout.search(state, seed=rng.getrandbits(60), **budget).move
                cost += chances.max() - chances[move]
        state.play(move)
    return state.score(seat) > 0, cost


def goal_for(budget):
    return 4096 if "evaluator" in budget else 2048


def play_2048(budget, seed, number):
    """The largest tile. A game stops at its goal."""
    state, rng, largest = Game2048(), random.Random(f"{seed} {number}"), 0
    while largest < goal_for(budget) and not state.is_over():
        if state.player == playout.CHANCE:
            state.play(draw(state, rng))
        else:
            state.play(playout.search(state, seed=rng.getrandbits(60), **budget).move)
        largest = max(map(state.tile, range(16)))
    return largest


def play_all(play, games, chunk):
    """One game at a time on each core."""
    with concurrent.futures.ProcessPoolExecutor() as pool:
        return [*pool.map(play, range(games), chunksize=chunk)]


def pig(games, budget, seed):
    after = solve_pig()
    print(f"Under optimal play the first player wins {after[ROLL, 0, 0, 0]:.2%}", flush=True)
    playout.Tree(Pig())
    wins, costs = zip(*play_all(functools.partial(play_pig, after, budget, seed), games, 25), strict=True)
    score, error = np.mean(wins), 196 * statistics.stdev(costs) / math.sqrt(games)
    print(f"Pig: {sum(wins)} of {games}, {score:.1%} ± {196 * math.sqrt(score * (1 - score) / games):.1f}")
    print(f"50% less what its mistakes cost: {0.5 - np.mean(costs):.2%} ± {error:.2f}")


def game_2048(games, budget, seed):
    playout.Tree(Game2048())
    largest = collections.Counter(play_all(functools.partial(play_2048, budget, seed), games, 1))
    goal = goal_for(budget)
    print(
        f"2048: the {goal} tile in {largest[goal]} of {games} games; largest {dict(sorted(largest.items()))}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chance")
    parser.add_argument("game", choices=("pig", "2048"))
    parser.add_argument("--games", type=int)
    parser.add_argument("--simulations", type=int, help="in place of 10 ms")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--model", help="search with this learned model")
    given = parser.parse_args()
    run, usual = (pig, 1000) if given.game == "pig" else (game_2048, 30)
    run(
        given.games or usual,
        ({"simulations": given.simulations} if given.simulations else {"seconds": 0.01})
        | ({"evaluator": playout.Model.load(given.model)} if given.model else {}),
        given.seed,
    )
