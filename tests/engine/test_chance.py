"""Declared chance, and simulators that draw their own."""

import functools
import random

import numpy as np
import pytest
from toys import after, compiled_twin, walk

import playout
from playout import CHANCE
from playout.contract.values import canonical
from playout.games import Pig

SAFE, GAMBLE = 0, 1


class Gamble(playout.Game):
    """`gamble` wins 30% of the time, and `safe` draws."""

    def __init__(self):
        self.result, self.done = 0.0, False

    def moves(self):
        return [SAFE, GAMBLE]

    def play(self, move):
        self.done = True
        if move == GAMBLE:
            self.result = 1.0 if self.draw() < 0.3 else -1.0

    def draw(self):
        return self.rng.random()

    def is_over(self):
        return self.done

    def score(self, player):
        return -self.result if player else self.result


class Declared(Gamble):
    stochastic = True


_GENERATOR = np.random.default_rng(0)


class FromModule(Gamble):
    def draw(self):
        return random.random()


class FromGlobal(Gamble):
    def draw(self):
        return _GENERATOR.uniform()


class FromOwn(Gamble):
    def __init__(self, generator):
        super().__init__()
        self.dice = {"own": generator}

    def draw(self):
        return self.dice["own"].random()


def declared(cls):
    return type(cls.__name__, (cls,), {"stochastic": True})


def test_a_declared_gamble_is_refused_on_every_seed(either):
    game = either(Declared)()
    assert {playout.search(game, simulations=300, seed=seed).move for seed in range(100)} == {SAFE}
    gamble = playout.search(game, simulations=4000, seed=0, selection=playout.UCT(c=50)).moves[1]
    assert (gamble.mean, gamble.proven) == (pytest.approx(-0.4, abs=0.06), None)


@pytest.mark.parametrize("make", [random.Random, np.random.default_rng, np.random.RandomState, playout.Rng])
def test_a_generator_in_the_state_does_not_foretell_the_draws(make):
    for seed in range(10):
        game = declared(FromOwn)(make(seed))
        assert playout.search(game, simulations=300, seed=seed).move == SAFE
        assert game.draw() == make(seed).random()


def test_a_stochastic_game_may_draw_from_anywhere():
    random.seed(0)
    assert playout.search(declared(FromModule)(), simulations=500, seed=0).move == SAFE


@pytest.mark.parametrize(
    "game",
    [Gamble(), FromModule(), FromGlobal(), FromOwn(random.Random(1))],
    ids=lambda game: type(game).__name__,
)
def test_undeclared_randomness_is_named(game):
    with pytest.raises(playout.GameError, match=r"undeclared randomness.*stochastic = True"):
        playout.search(game, simulations=100, seed=0)


@pytest.mark.parametrize("cls", [Gamble, FromModule])
def test_undeclared_randomness_is_named_by_the_compiler(cls):
    with pytest.raises(playout.GameError, match="stochastic = True"):
        playout.search(playout.compiled(type("Undeclared", (cls,), {}))(), simulations=100)


class TwoDraws(playout.Game):
    """Chance twice, then the player collects the first draw or the second."""

    players = 1

    def __init__(self):
        self.player, self.drawn, self.count, self.kept = CHANCE, [0, 0], 0, -1

    def chances(self):
        return [(1, 0.7), (2, 0.2), (3, 0.1), (9, 0.0)]

    def moves(self):
        return [0, 1]

    def play(self, move):
        if self.player == CHANCE:
            self.drawn[self.count] = move
            self.count += 1
            self.player = CHANCE if self.count < 2 else 0
        else:
            self.kept = self.drawn[move]

    def is_over(self):
        return self.kept >= 0

    def score(self, player):
        return self.kept


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("stochastic", [False, True])
def test_chance_at_the_root_and_twice_in_a_row(either, threads, stochastic):
    tree = playout.Tree(either(declared(TwoDraws) if stochastic else TwoDraws)(), seed=0, threads=threads)
    result = tree.search(simulations=6000)
    assert (result.move, result.value, result.proven, result.best) == (None, None, None, None)
    assert [(stats.move, share) for stats, share in zip(result.moves, result.policy, strict=True)] == [
        (1, 0.7),
        (2, 0.2),
        (3, 0.1),
        (9, 0.0),
    ]
    for node in (tree.root, tree.root.children[0]):
        shares = [child.visits / node.visits for child in node.children]
        assert shares == pytest.approx([0.7, 0.2, 0.1], abs=0.01)
    assert result.values[0] == pytest.approx(0.49 + 2 * 0.32 + 3 * 0.19, abs=0.04)
    assert "chance moves" in str(result)
    tree.advance(1)
    tree.advance(3)
    assert tree.root.visits > 0
    assert tree.search(simulations=50).move == 1
    with pytest.raises(ValueError, match="not a legal move"):
        playout.Tree(TwoDraws(), seed=0).advance(4)


class Table(playout.Game):
    """Three-way branching to depth 5. Who moves, the odds and the scores come from a seeded table."""

    def __init__(self, seed, players):
        rng = random.Random(seed)
        self.players, self.at, self.depth = players, 0, 0
        self.movers = [0] + [rng.randrange(-1, players) if rng.random() < 0.7 else -1 for _ in range(363)]
        self.odds = [rng.uniform(0.1, 0.45) for _ in range(364)]
        self.scores = [rng.random() for _ in range(3 * 364)]

    @property
    def player(self):
        return self.movers[self.at]

    def moves(self):
        return range(3)

    def chances(self):
        yield 0, self.odds[self.at]
        yield 1, 0.5
        yield 2, 0.5 - self.odds[self.at]

    def play(self, move):
        self.at, self.depth = 3 * self.at + 1 + move, self.depth + 1

    def is_over(self):
        return self.depth == 5

    def score(self, player):
        own = self.scores[3 * self.at]
        return 1 - own if player else own

    def copy(self):
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def key(self):
        return self.at


class Drawing(Table):
    """The same game with its chance inside `play`."""

    stochastic = True

    def play(self, move):
        Table.play(self, move)
        while self.depth < 5 and self.movers[self.at] == CHANCE:
            point = self.rng.random()
            Table.play(self, 1 if point < 0.5 else 0 if point < 0.5 + self.odds[self.at] else 2)


def expectimax(state):
    if state.is_over():
        return np.array([state.score(seat) for seat in range(state.players)])
    if state.player == CHANCE:
        return sum(odds * expectimax(after(state, outcome)) for outcome, odds in state.chances())
    return max((expectimax(after(state, move)) for move in state.moves()), key=lambda v: v[state.player])


@pytest.mark.parametrize("players", [1, 2])
@pytest.mark.parametrize(
    ("cls", "options"),
    [
        (Table, {}),
        (Table, {"solve": False, "transpositions": False}),
        (Table, {"threads": 2}),
        (Drawing, {}),
        (Drawing, {"threads": 2}),
    ],
)
def test_values_converge_to_expectimax(cls, options, players):
    compiled = compiled_twin(cls)
    for seed in range(4):
        tree, exact = (
            playout.Tree(compiled(seed, players), seed=seed, **options),
            expectimax(Table(seed, players)),
        )
        # Plain averages carry their exploration with them, which only fades.
        averages = cls is Drawing or "solve" in options
        assert tree.search(simulations=150_000).values == pytest.approx(
            (*exact,), abs=0.06 if averages else 0.012
        )
    assert tree.search(simulations=1_500_000).values == pytest.approx((*exact,), abs=0.012)


@pytest.mark.parametrize("cls", [Table, Drawing])
def test_plain_values_approach_expectimax_too(cls):
    result = playout.search(cls(1, 2), simulations=12_000, seed=0)
    assert result.value == pytest.approx(expectimax(Table(1, 2))[0], abs=0.04)


def test_pig_with_its_cycles_converges_to_value_iteration():
    goal, wins = 10, {}
    positions = [(a, b, k) for a in range(goal) for b in range(goal) for k in range(goal - a)]
    for _ in range(60):
        for a, b, k in positions:
            rolls = [wins.get((a, b, k + face), 1.0 if a + k + face >= goal else 0.5) for face in range(2, 7)]
            roll = (1 - wins.get((b, a, 0), 0.5) + sum(rolls)) / 6
            wins[a, b, k] = max(roll, 1 - wins.get((b, a + k, 0), 0.5)) if k else roll
    result = playout.search(Pig(goal=goal), simulations=300_000, seed=0)
    assert result.value == pytest.approx(2 * wins[0, 0, 0] - 1, abs=0.02)


class Hand(playout.Game):
    """A draw decides who moves next, and which moves are legal. With `noise` no draw ever comes again."""

    stochastic = True

    def __init__(self, noise=0.0):
        self.noise, self.blur, self.card, self.played, self.player = noise, 0.0, -1, -1, 0

    def moves(self):
        return [0] if self.card < 0 else [self.card, self.card + 1]

    def play(self, move):
        if self.card < 0:
            self.card, self.blur = self.rng.integers(4), self.noise * self.rng.random()
            self.player = self.card % 2
        else:
            assert self.card <= move <= self.card + 1
            self.played = move

    def is_over(self):
        return self.played >= 0

    def score(self, player):
        return -self.played if player else self.played


@pytest.mark.parametrize("noise", [0.0, 1.0])
def test_moves_and_movers_may_differ_from_draw_to_draw(either, noise):
    tree = playout.Tree(either(Hand)(noise), seed=0)
    assert tree.search(simulations=6000).value == pytest.approx((1 + 1 + 3 + 3) / 4, abs=0.08)
    assert {node.move for node in walk(tree)} == {None, 0, 1, 2, 3, 4}
    assert noise == 0 or len(tree.root.children[0].children) < 20


def test_advancing_a_stochastic_game(either):
    game = either(Hand)()
    tree = playout.Tree(game, seed=0)
    tree.search(simulations=2000)
    real = after(game, 0)
    tree.advance(0, state=real)
    assert tree.state == real
    assert 400 < tree.root.visits < 600
    assert tree.search(simulations=100).move == (real.card if real.player else real.card + 1)

    def drawn(seed):
        tree = playout.Tree(game, seed=seed)
        tree.advance(0)
        return tree.state.card

    assert [*map(drawn, range(30))] == [*map(drawn, range(30))]
    assert {*map(drawn, range(30))} == {0, 1, 2, 3}


def test_a_deterministic_game_refuses_a_state_that_the_move_does_not_lead_to():
    tree = playout.Tree(Pig(), seed=0)
    with pytest.raises(ValueError, match="not the position"):
        tree.advance(0, state=Pig())
    tree.advance(0, state=after(Pig(), 0))
    assert tree.state.player == CHANCE


def test_a_seed_repeats_a_stochastic_search_in_both_ways_to_run():
    results = [playout.search(cls(3, 2), simulations=500, seed=5) for cls in (Drawing, Drawing)]
    compiled = compiled_twin(Drawing)
    assert results[0] == results[1] == playout.search(compiled(3, 2), simulations=500, seed=5)


class Odds(TwoDraws):
    def __init__(self, first, second):
        super().__init__()
        self.first, self.second = first, second

    def chances(self):
        return [(1, self.first), (2, self.second)] if self.count else [(1, 1.0)]


@pytest.mark.parametrize("odds", [(0.5, 0.4), (1.5, -0.5), (float("nan"), 1.0)])
def test_bad_probabilities(either, odds):
    for run in (playout.check, functools.partial(playout.search, simulations=10, seed=0)):
        with pytest.raises(playout.GameError, match="add up to 1") as raised:
            run(either(Odds)(*odds))
        assert raised.value.moves == [1]


def test_chance_without_chances_says_what_is_missing(either):
    with pytest.raises(playout.GameError, match="CHANCE, which needs a chances method"):
        playout.search(either(type("Bare", (TwoDraws,), {"chances": None}))(), simulations=10, seed=0)


class Breaks(Hand):
    def score(self, player):
        return [0.0, 1.0, 2.0][self.card]


def test_an_exception_after_a_draw_comes_with_its_moves(either):
    tree = playout.Tree(either(Breaks)(), seed=0)
    with pytest.raises(IndexError) as raised:
        tree.search(simulations=200)
    assert raised.value.__notes__[0] in (
        "The moves that lead there: [0, 3]",
        "The moves that lead there: [0, 4]",
    )


def test_transpositions_need_fixed_positions():
    with pytest.raises(ValueError, match="Declared has stochastic = True"):
        playout.search(Declared(), simulations=10, transpositions=True)


class CalledCoin(playout.Game):
    """The coin is called after it has fallen, so the best play always wins."""

    players, stochastic = 1, True

    def __init__(self, ballast):
        self.ballast, self.coin, self.call = ballast, None, None

    def moves(self):
        return ["toss"] if self.coin is None else [0, 1]

    def play(self, move):
        if move == "toss":
            self.coin = self.rng.integers(2)
        else:
            self.call = move

    def is_over(self):
        return self.call is not None

    def score(self, player):
        return self.call == self.coin


class CoinInAnArray(CalledCoin):
    coin = property(lambda self: int(self.ballast[-1]) - 1 if self.ballast[-1] else None)

    @coin.setter
    def coin(self, side):
        self.ballast[-1] = 0 if side is None else side + 1


@pytest.mark.parametrize(
    "make", [lambda: CalledCoin("x" * 30_000), lambda: CoinInAnArray(np.zeros(30_000))], ids=["text", "array"]
)
def test_the_results_of_a_move_are_told_apart_in_a_large_position(make):
    assert playout.search(make(), simulations=400, seed=0).value > 0.85


def test_a_table_that_is_written_once_gives_the_same_text():
    table = {number: [np.arange(number), (0.5, "x")] for number in range(4)}
    position, kept = {"env": [table, table[2], 7]}, dict.fromkeys([id(table), id(table[2])], "")
    assert [canonical(position, kept=kept) for _ in range(2)] == [canonical(position)] * 2
    assert kept[id(table)] == canonical(table)
