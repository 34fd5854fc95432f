"""Many small searches give what a loop over `search` gives."""

import dataclasses
import pickle
import random

import numpy as np
import pytest
from everyday.checkers import Checkers
from everyday.hearts import Hearts
from everyday.love_letter import LoveLetter
from problems import Darts, Guessing, Orchard, OwnDice, Race, Signs
from secret_games import Rebuilt
from toys import Nim, after, compiled_twin

import playout
from playout.contract.random_games import random_positions
from playout.games import ConnectFour, Game2048, Go, KuhnPoker, Othello, Pig, TicTacToe


class Looped(playout.Script):
    def __init__(self):
        self.stones, self.seat = 15, 0

    def step(self):
        self.stones -= self.choose(self.seat, [1, 2]) * self.choose(self.seat, [1, 2])
        self.seat = 1 - self.seat

    def is_over(self):
        return self.stones <= 0

    def score(self, player):
        return player == self.seat


KINDS = {
    "built in": (ConnectFour, {}),
    "proofs": (TicTacToe, {}),
    "priors": (Othello, {}),
    "rave": (lambda: Go(5), {}),
    "gumbel": (ConnectFour, {"selection": playout.Gumbel()}),
    "chance": (Pig, {}),
    "solo": (Game2048, {}),
    "hidden": (KuhnPoker, {}),
    "objects": (compiled_twin(Checkers), {}),
    "cards": (compiled_twin(Hearts), {}),
    "stochastic cards": (compiled_twin(LoveLetter), {}),
    "stochastic": (lambda: compiled_twin(Race)(20), {}),
    "own generator": (lambda: compiled_twin(OwnDice)(20), {}),
    "joint": (lambda: compiled_twin(Signs)(4), {"player": 1}),
    "sampled": (compiled_twin(Darts), {}),
    "horizon": (compiled_twin(Orchard), {"horizon": 4, "discount": 0.9}),
    "rebuilt": (compiled_twin(Rebuilt), {}),
    "script": (compiled_twin(Looped), {}),
    "plain": (lambda: Nim(20), {}),
    "plain hidden": (Guessing, {}),
}


def positions(start, count, stride=3):
    """From several whole games of random play."""
    met = [state.copy() for state in random_positions(start, playout.Rng(count), count * stride)]
    return met[::stride]


def figures(result):
    names = [stats.move if isinstance(stats.move, int) else None for stats in result.moves]
    moves = [(stats.visits, stats.mean, stats.proven) for stats in result.moves]
    return names, moves, result.values, result.policy, result.proven, result.simulations, len(result.line)


def one_by_one(states, **options):
    return [playout.search(state, seed=5 << 64 | at, **options) for at, state in enumerate(states)]


@pytest.mark.parametrize("kind", KINDS)
def test_each_result_is_that_of_a_lone_search(kind):
    make, options = KINDS[kind]
    states, options = positions(make(), 24), options | {"simulations": 60}
    before, expected = [*map(str, states)], [*map(figures, one_by_one(states, **options))]
    for threads in (1, 2, 16):
        results = playout.search_many(states, seed=5, threads=threads, **options)
        assert [*map(figures, results)] == expected
    assert [*map(str, states)] == before
    for state, result in zip(states, results, strict=True):
        if state.player >= 0 and kind != "sampled":
            assert result.move in state.moves()


def by_contents(features):
    """Answers that differ from one position to the next, and depend on nothing else."""
    sums = features.reshape(len(features), -1).astype(np.int64) @ np.arange(features[0].size)
    return (sums[:, None] * np.arange(1, 10)) % 7 + 1, sums % 11 / 10 - 0.5


@pytest.mark.parametrize("selection", [None, playout.Gumbel()])
@pytest.mark.parametrize("game", [ConnectFour, TicTacToe])
def test_an_evaluator_gets_one_batch_from_all_the_trees(game, selection):
    sizes, states = [], positions(game(), 600, 1)

    def counted(features):
        sizes.append(len(features))
        return by_contents(features)

    options = {"simulations": 12, "selection": selection}
    expected = [*map(figures, one_by_one(states[:40], evaluator=by_contents, batch=1, **options))]
    runs = [playout.search_many(states, evaluator=counted, seed=5, threads=n, **options) for n in (1, 2, 16)]
    assert [*map(figures, runs[0][:40])] == expected
    assert [*map(figures, runs[0])] == [*map(figures, runs[1])] == [*map(figures, runs[2])]
    assert max(sizes) == 600
    assert len(sizes) <= 3 * 13


class Dicey(Race):
    def features(self):
        return self.at

    def move_index(self, move):
        return int(move == "walk")


class Counted(Nim):
    def features(self):
        return [self.stones, self.player]

    def move_index(self, move):
        return move


@pytest.mark.parametrize("game", [Counted, Dicey])
def test_users_games_share_batches_too(either, game):
    states, sizes = [either(game)(size) for size in range(20, 30)], []

    def counted(features):
        sizes.append(len(features))
        return by_contents(features)

    results = playout.search_many(states, evaluator=counted, simulations=9, seed=5)
    expected = one_by_one(states, evaluator=by_contents, simulations=9, batch=1)
    assert ([*map(figures, results)], max(sizes)) == ([*map(figures, expected)], 10)


def test_games_of_several_kinds_and_shapes_can_be_mixed():
    states = [Go(5), ConnectFour(), Go(7), Nim(9), Pig(3), Pig(2, 20), Go(5, komi=0.5), ConnectFour()]
    results = playout.search_many(iter(states), simulations=40, seed=5)
    assert [*map(figures, results)] == [*map(figures, one_by_one(states, simulations=40))]


@pytest.mark.parametrize("game", [ConnectFour, lambda: Nim(40)])
def test_a_generator_may_play_on_in_the_position_that_it_gives(game):
    def record(state, copies):
        rng = random.Random(3)
        while not state.is_over():
            yield state.copy() if copies else state
            state.play(rng.choice([*state.moves()]))

    results = playout.search_many(record(game(), copies=False), simulations=40, seed=5)
    assert [*map(figures, results)] == [*map(figures, one_by_one([*record(game(), True)], simulations=40))]


def test_results_outlive_changes_to_the_positions_and_can_be_pickled():
    states = positions(ConnectFour(), 6)
    expected = [dataclasses.replace(one, seconds=0) for one in one_by_one(states, simulations=50)]
    results = playout.search_many(states, simulations=50, seed=5)
    for state in states:
        state.play(random.Random(0).choice([*state.moves()]))
    for found in (pickle.loads(pickle.dumps(results)), results):
        assert [dataclasses.replace(one, seconds=0) for one in found] == expected
    assert (results[-1], results[1:3]) == (results[5], [results[1], results[2]])
    assert [*playout.search_many([], simulations=5)] == []


def test_a_tree_that_outgrows_its_memory_is_pruned():
    states, options = [ConnectFour(), after(ConnectFour(), 3)], {"simulations": 30_000, "memory": "1MB"}
    results = playout.search_many(states, seed=5, **options)
    assert [*map(figures, results)] == [*map(figures, one_by_one(states, **options))]


class Brittle(Nim):
    def play(self, move):
        super().play(move)
        self.ratio = 100 // (self.stones - 50)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_position_whose_game_raises_is_named(either, threads):
    states = [either(Brittle)(stones) for stones in (20, 30, 54, 40)]
    with pytest.raises(ZeroDivisionError) as caught:
        playout.search_many(states, simulations=200, threads=threads)
    notes = "\n".join(caught.value.__notes__)
    assert "states[2]" in notes
    assert "moves" in notes


@pytest.mark.parametrize(
    ("states", "options", "message"),
    [
        (ConnectFour(), {}, "must be a list of positions"),
        ([ConnectFour(), "board"], {}, "Game"),
        ([TicTacToe(), after(TicTacToe(), 0, 3, 1, 4, 2)], {}, r"states\[1\]: the game is already over"),
        ([ConnectFour()], {"seconds": 1}, "no seconds"),
        ([ConnectFour()], {"device": "cuda"}, "on the CPU only"),
        ([ConnectFour()], {"device": "tpu"}, "device must be 'cpu'"),
        ([ConnectFour()], {"simulations": 0}, "simulations"),
    ],
)
def test_bad_input_is_refused(states, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        playout.search_many(states, **{"simulations": 5} | options)
