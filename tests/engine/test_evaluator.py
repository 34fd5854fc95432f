"""Evaluators, batches, PUCT and Gumbel."""

import itertools
import math
import threading

import numpy as np
import pytest
from test_chance import Table, expectimax
from toys import TEXTBOOK, Graph, Nim, after, compiled_twin, walk

import playout
from playout import PUCT, Gumbel
from playout.games import ConnectFour, TicTacToe


class Wide(playout.Game):
    """Any of 40 moves but the multiples of 5, six times over."""

    def __init__(self):
        self.line, self.depth = [-1] * 6, 0

    def moves(self):
        return [move for move in range(40) if move % 5]

    def play(self, move):
        self.line[self.depth] = move
        self.depth += 1
        self.player = 1 - self.player

    def is_over(self):
        return self.depth == 6

    def score(self, player):
        return 0.0

    def features(self):
        return [self.line[:3], self.line[3:]]

    def move_index(self, move):
        return move


class Network:
    def __init__(self, priors=None, width=40):
        self.priors, self.seen = np.ones(width) if priors is None else np.array(priors, float), []

    def __call__(self, features):
        self.seen.append(features)
        return np.tile(self.priors, (len(features), 1)), np.zeros(len(features))


def policy_of(result):
    return {stats.move: share for stats, share in zip(result.moves, result.policy, strict=True)}


def assert_intact(tree, simulations):
    assert sum(child.visits for child in tree.root.children) == simulations
    before = tree.search(simulations=200)
    assert sum(stats.visits for stats in before.moves) == simulations + 200


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("selection", [None, Gumbel(considered=32), playout.UCT()])
def test_a_batch_is_full_and_holds_each_leaf_once(either, threads, selection):
    network = Network()
    tree = playout.Tree(
        either(Wide)(), evaluator=network, batch=32, seed=0, threads=threads, selection=selection
    )
    assert tree.search(simulations=1024).simulations == 1024
    rows = np.concatenate(network.seen)
    assert (rows.shape, rows.dtype, len(np.unique(rows, axis=0))) == ((1025, 2, 3), np.float32, 1025)
    assert max(map(len, network.seen)) == 32
    assert len(network.seen) <= 64 or isinstance(selection, Gumbel)
    assert_intact(tree, 1024)


def test_compiled_features_are_those_of_the_interpreter():
    network, game = Network(width=7), after(ConnectFour(), 3, 3, 2)
    playout.search(game, evaluator=network, simulations=7, batch=7, seed=0)
    assert np.array_equal(network.seen[0], [game.features()])
    assert sorted(map(bytes, network.seen[1])) == sorted(
        bytes(after(game, move).features()) for move in range(7)
    )


@pytest.mark.parametrize("selection", [PUCT(), Gumbel(), PUCT(noise=0.25)])
def test_priors_on_illegal_moves_count_for_nothing(either, selection):
    network = Network([move % 5 == 0 for move in range(40)])
    result = playout.search(either(Wide)(), evaluator=network, simulations=3200, seed=0, selection=selection)
    assert sorted(policy_of(result)) == Wide().moves()
    assert selection == PUCT(noise=0.25) or result.policy == pytest.approx([1 / 32] * 32, abs=0.005)


def test_visits_follow_the_priors_among_equal_moves(either):
    network = Network([0, 6, 3, 1, *[0] * 36])
    result = playout.search(either(Wide)(), evaluator=network, simulations=700, seed=0, batch=1, **TEXTBOOK)
    assert result.policy[:4] == pytest.approx([0.6, 0.3, 0.1, 0], abs=0.01)


GOOD = np.ones((4, 40)), np.zeros(4)


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        ((GOOD[0] * np.nan, GOOD[1]), "priors that are NaN"),
        ((-GOOD[0], GOOD[1]), "softmax"),
        ((GOOD[0], GOOD[1] + np.inf), "values that are NaN"),
        ((GOOD[0][:, :39], GOOD[1]), "too few"),
        ((GOOD[0][:3], GOOD[1]), r"shape \(3, 40\)"),
        ((GOOD[0], np.zeros((4, 3))), r"shape \(4, 3\)"),
        ((GOOD[1], GOOD[0]), r"priors of shape \(4,\)"),
        ((GOOD[0], ["1"] * 4), "not an array of numbers"),
        ((None, GOOD[1]), "not an array of numbers"),
        (None, "not a pair"),
    ],
)
def test_a_bad_answer_names_the_evaluator_and_the_shapes(answer, problem):
    calls = []

    def sloppy(features):
        calls.append(1)
        return answer if len(calls) == 3 else Network()(features)

    tree = playout.Tree(Wide(), evaluator=sloppy, batch=4, seed=0)
    with pytest.raises(playout.PlayoutError, match=rf"evaluator .*sloppy.*{problem}.*\(4, n\).*40.*\(4, 2\)"):
        tree.search(simulations=100)
    assert_intact(tree, 4)


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
@pytest.mark.parametrize("failing_call", [1, 16])
def test_the_tree_goes_on_after_the_evaluator_raises(either, error, failing_call):
    network, calls = Network(), itertools.count(1)

    def flaky(features):
        answer = network(features)
        if next(calls) == failing_call:
            raise error
        return answer

    tree = playout.Tree(either(Wide)(), evaluator=flaky, batch=32, seed=0)
    with pytest.raises(error) as raised:
        tree.search(simulations=1024)
    assert error is KeyboardInterrupt or "flaky" in raised.value.__notes__[0]
    done = sum(map(len, network.seen[1 : failing_call - 1]))
    lost = network.seen.pop()
    assert_intact(tree, done)
    tree.search(simulations=2000)
    asked = [*map(bytes, np.concatenate(network.seen))]
    assert len(asked) == len(set(asked))
    assert set(map(bytes, lost)) <= set(asked)


class Bandit(playout.Game):
    """One choice that matters. The evaluator is told the arm, and the game goes on for long."""

    players = 1

    def __init__(self):
        self.arm, self.steps = -1, 0

    def moves(self):
        return range(8 if self.arm < 0 else 1)

    def play(self, move):
        self.arm, self.steps = move if self.arm < 0 else self.arm, self.steps + 1

    def is_over(self):
        return self.steps == 1000

    def score(self, player):
        return 0.0

    def features(self):
        return np.array([self.arm], np.int8)

    def move_index(self, move):
        return move


def bandit_evaluator(priors, values):
    table = np.append(values, priors @ values)
    return lambda features: (np.tile(priors, (len(features), 1)), table[features[:, 0]])


@pytest.mark.parametrize("simulations", [2, 4, 16, 64])
def test_gumbel_improves_on_the_prior(simulations):
    rng, game = np.random.default_rng(simulations), compiled_twin(Bandit)()
    for _ in range(3):
        priors, values = rng.dirichlet(np.ones(8)), rng.normal(500, 100, 8)
        options = {
            "evaluator": bandit_evaluator(priors, values),
            "selection": Gumbel(),
            "simulations": simulations,
        }
        results = [playout.search(game, seed=seed, **options) for seed in range(100)]
        improved = [sum(share * values[move] for move, share in policy_of(one).items()) for one in results]
        assert np.mean(improved) > priors @ values
        assert np.mean([values[result.move] for result in results]) > priors @ values
        assert simulations < 8 or min(improved) > priors @ values


def test_gumbel_follows_its_formulas(either):
    priors, values = np.arange(1, 9) / 36, np.array([0.3, 0.9, 0.1, 0.5, 0.2, 0.8, 0.0, 0.4])
    options = {"evaluator": bandit_evaluator(priors, values), "selection": Gumbel(considered=8), "seed": 1}
    result = playout.search(either(Bandit)(), simulations=48, **options)
    assert sorted(stats.visits for stats in result.moves) == [2, 2, 2, 2, 6, 6, 14, 14]
    assert result.moves[0].visits == 14
    weights = priors * np.exp((50 + 14) * 0.1 * values / 0.9)
    assert policy_of(result) == pytest.approx(dict(enumerate(weights / weights.sum())))


def test_with_one_move_considered_gumbel_draws_from_the_prior():
    priors = np.array([0.5, 0.3, 0.2, 0, 0, 0, 0, 0])
    options = {"evaluator": bandit_evaluator(priors, np.zeros(8)), "selection": Gumbel(considered=1)}
    moves = [playout.search(Bandit(), simulations=1, seed=seed, **options).move for seed in range(600)]
    assert np.bincount(moves, minlength=8) / 600 == pytest.approx(priors, abs=0.06)


def test_puct_follows_its_formula():
    priors, values = np.arange(1, 9) / 36, np.array([0.3, 0.9, 0.1, 0.5, 0.2, 0.8, 0.0, 0.4])
    visits, total = np.zeros(8), priors @ values
    for done in range(300):
        seen = [priors @ values, *values[visits > 0]]
        hope = total / (1 + done) - 0.1 * (max(seen) - min(seen) or 1) * math.sqrt(priors[visits > 0].sum())
        arm = np.argmax(
            np.where(visits > 0, values, hope) + 2 * priors * math.sqrt(max(done, 1)) / (1 + visits)
        )
        visits[arm] += 1
        total += values[arm]
    options = {"evaluator": bandit_evaluator(priors, values), "selection": PUCT(c=2), "batch": 1}
    result = playout.search(Bandit(), simulations=300, seed=0, **options, **TEXTBOOK)
    assert {stats.move: stats.visits for stats in result.moves} == dict(enumerate(visits))


def test_root_noise_is_a_dirichlet_draw():
    options = {
        "evaluator": bandit_evaluator(np.eye(8)[0], np.zeros(8)),
        "selection": PUCT(noise=0.5, alpha=0.4),
    }
    game = compiled_twin(Bandit)()
    results = [playout.search(game, simulations=400, seed=seed, batch=1, **options) for seed in range(150)]
    noise = 2 * np.array([[policy_of(result)[move] for move in range(1, 8)] for result in results])
    assert noise.mean() == pytest.approx(1 / 8, abs=0.01)
    assert noise.var() == pytest.approx(1 / 8 * 7 / 8 / (8 * 0.4 + 1), rel=0.25)


@pytest.mark.parametrize("selection", [PUCT(), Gumbel()])
@pytest.mark.parametrize("evaluator", [None, Network(width=9)])
@pytest.mark.parametrize("threads", [1, 2])
def test_tic_tac_toe_is_drawn_with_a_reused_tree(selection, evaluator, threads):
    tree = playout.Tree(TicTacToe(), evaluator=evaluator, selection=selection, seed=0, threads=threads)
    while not tree.state.is_over():
        result = tree.search(simulations=4000)
        assert sum(result.policy) == pytest.approx(1)
        tree.advance(result.move)
    assert tree.state.score(0) == 0


class Valued(Table):
    def features(self):
        return self.at

    def move_index(self, move):
        return move


@pytest.mark.parametrize("selection", [PUCT(), Gumbel()])
def test_chance_is_passed_through(either, selection):
    game = either(Valued)(1, 2)

    def halves(features):
        assert all(game.movers[int(at)] != playout.CHANCE for at in features)
        return np.ones((len(features), 3)), np.full((len(features), 2), 0.5)

    result = playout.search(game, evaluator=halves, selection=selection, simulations=20_000, seed=0)
    assert result.moves[0].mean == pytest.approx(expectimax(Table(1, 2))[0], abs=0.03)


class Seen(Graph):
    def features(self):
        return [self.at]

    def move_index(self, move):
        return move

    def key(self):
        return self.at


@pytest.mark.parametrize("selection", [PUCT(), Gumbel()])
def test_three_players_and_a_cycle(either, selection):
    game = either(Seen)({0: [1, 2], 2: [3, 4, 0]}, {2: 1}, {1: (2, 0, 0), 3: (3, 2, 0), 4: (0, 1, 5)})
    options = {
        "evaluator": lambda rows: (np.ones((len(rows), 4)), np.ones((len(rows), 3))),
        "selection": selection,
    }
    assert playout.search(game, simulations=500, seed=0, **options).move == 1
    with pytest.raises(playout.PlayoutError, match=r"values of shape \(1, 3\)\.$"):
        playout.search(game, simulations=5, evaluator=Network(width=4), seed=0)


def test_one_value_is_the_movers_and_is_kept_within_the_range():
    def favours_the_centre(features):
        return np.ones((len(features), 9)), 5 * (features[:, 0, 1, 1] - features[:, 1, 1, 1])

    result = playout.search(TicTacToe(), evaluator=favours_the_centre, simulations=9, batch=9, seed=0)
    assert (result.move, result.moves[0].mean) == (4, 1)


@pytest.mark.parametrize("selection", [PUCT(noise=0.3), Gumbel()])
def test_saving_and_pruning(either, selection, tmp_path):
    game, options = either(Wide)(), {"evaluator": Network(range(40)), "selection": selection, "seed": 1}
    straight = playout.Tree(game, **options)
    straight.search(simulations=160)
    straight.save(tmp_path / "tree")
    with pytest.raises(ValueError, match="evaluator="):
        playout.Tree.load(tmp_path / "tree", game)
    loaded = playout.Tree.load(tmp_path / "tree", game, evaluator=options["evaluator"])
    assert loaded.search(simulations=160) == straight.search(simulations=160)
    capped = playout.Tree(game, memory="1MB", **options)
    assert sum(stats.visits for stats in capped.search(simulations=5000).moves) == 5000
    assert sum(1 for _ in walk(capped)) < 5000


def test_other_budgets():
    stop = threading.Event()
    stop.set()
    for budget in ({"seconds": 1e-9}, {"stop": stop}):
        assert playout.search(Wide(), evaluator=Network(), seed=0, **budget).move in Wide().moves()
        with pytest.raises(ValueError, match=r"Gumbel.*simulations="):
            playout.search(Wide(), selection=Gumbel(), seed=0, **budget)


class Shifty(Wide):
    def features(self):
        return np.zeros(2 + self.depth // 2)


class Negative(Wide):
    def move_index(self, move):
        return move - 2 * self.depth


@pytest.mark.parametrize(("cls", "problem"), [(Shifty, "shape"), (Negative, "move_index")])
def test_faults_in_features_and_indices(either, cls, problem):
    with pytest.raises(playout.GameError, match=problem) as raised:
        playout.search(either(cls)(), evaluator=Network(), simulations=500, seed=0)
    assert raised.value.moves
    with pytest.raises(playout.GameError, match=problem):
        playout.check(cls())


@pytest.mark.parametrize(
    ("game", "options", "problem"),
    [
        (Nim(), {"evaluator": print}, r"Nim\.features\(\) and Nim\.move_index\(\)"),
        (Wide(), {"evaluator": print, "selection": playout.RAVE()}, "RAVE"),
        (Wide(), {"evaluator": print, "batch": 600, "threads": 2}, "batch times threads"),
        (Wide(), {"evaluator": 3}, "evaluator must be"),
        (Wide(), {"batch": 8}, "needs evaluator="),
    ],
)
def test_refusals(game, options, problem):
    with pytest.raises((ValueError, TypeError), match=problem):
        playout.search(game, simulations=10, **options)


class Roads(playout.Game):
    """The first move fixes the score. The best road is narrow, so a batch soon runs out of room on it."""

    SCORES, WIDTHS = (16, 10, -16), (2, 4, 4)

    def __init__(self):
        self.road, self.steps = 0, 0

    def moves(self):
        return range(self.WIDTHS[self.road] if self.steps > 2 else 1 if self.steps else 3)

    def play(self, move):
        self.road = self.road if self.steps else move
        self.player, self.steps = 1 - self.player, self.steps + 1

    def is_over(self):
        return self.steps == 30

    def score(self, player):
        return self.SCORES[self.road] * (1 - 2 * player)

    def features(self):
        return [self.score(self.player)]

    def move_index(self, move):
        return move


@pytest.mark.parametrize("simulations", [50, 100, 200])
def test_a_batch_does_not_send_a_small_search_to_a_move_that_is_known_to_be_worse(simulations):
    def exact(features):
        return np.ones((len(features), 4)), features[:, 0]

    budget = {"evaluator": exact, "simulations": simulations, "batch": 16}
    assert {playout.search(Roads(), seed=seed, **budget).move for seed in range(10)} == {0}
