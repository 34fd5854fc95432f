"""Improving whole solutions: `optimize`, `start` and `target`."""

import functools
import itertools
import math
import random

import pytest
from toys import Nim, compiled_twin

import playout


class Ring(playout.Game):
    """A tour of cities on a circle, numbered at random. The shortest goes round it."""

    players = 1

    def __init__(self, count):
        self.spots = random.Random(count).sample(range(count), count)
        self.route, self.left = [0], [*range(1, count)]

    def moves(self):
        return self.left[:]

    def play(self, city):
        self.route.append(city)
        self.left.remove(city)

    def is_over(self):
        return not self.left

    def score(self, player):
        total = 0
        for one, other in itertools.pairwise([*self.route, 0]):
            total += round(
                1000 * math.sin(math.pi * abs(self.spots[one] - self.spots[other]) / len(self.spots))
            )
        return -total


def round_trip(ring):
    count = len(ring.spots)
    return [ring.spots.index((ring.spots[0] + step) % count) for step in range(1, count)]


def replayed(game, moves):
    game = game.copy()
    for move in moves:
        assert move in game.moves()
        game.play(move)
    assert game.is_over()
    return game.score(0)


@functools.cache
def best_of_the_tree_alone(cls, simulations):
    return playout.search(cls(24), simulations=simulations, seed=0, optimize=False).best.score


@pytest.mark.parametrize("threads", [1, 2])
def test_the_default_finds_the_shortest_tour_where_the_tree_alone_does_not(either, threads):
    ring = either(Ring)(24)
    shortest, simulations = replayed(ring, round_trip(ring)), 10_000 if type(ring) is Ring else 20_000
    result = playout.search(ring, simulations=simulations, seed=0, threads=threads)
    assert result.value == result.best.score == replayed(ring, result.best.moves) == shortest
    assert (result.simulations, result.move) == (simulations, result.best.moves[0])
    assert best_of_the_tree_alone(type(ring), simulations) < shortest


def test_a_seed_fixes_the_result_however_the_budget_is_cut(either):
    tree = playout.Tree(either(Ring)(30), seed=4)
    for simulations in (1, 700, 1299):
        pieces = tree.search(simulations=simulations)
    whole = playout.search(either(Ring)(30), simulations=2000, seed=4)
    assert (pieces.best, pieces.moves) == (whole.best, whole.moves)


def test_a_small_problem_is_still_proven(either):
    ring = either(Ring)(6)
    best = max(replayed(ring, order) for order in itertools.permutations(range(1, 6)))
    assert playout.search(ring, simulations=10_000, seed=0).proven == best


def test_a_target_ends_the_search(either):
    ring = either(Ring)(12)
    shortest = replayed(ring, round_trip(ring))
    result = playout.search(ring, target=shortest, seed=0)
    assert result.best.score == shortest
    assert playout.search(ring, simulations=result.simulations - 1, seed=0).best.score < shortest


def test_a_start_is_kept_and_improved(either):
    ring = either(Ring)(40)
    best = round_trip(ring)
    assert playout.search(ring, simulations=1, start=best).best.moves == best
    near = [*best[:10], *best[10:20][::-1], *best[20:]]
    result = playout.search(ring, simulations=20_000, seed=0, start=near, target=replayed(ring, best))
    assert result.best.score == replayed(ring, best)


def test_the_best_solution_outlasts_advancing_pruning_and_saving(tmp_path):
    ring = compiled_twin(Ring)(30)
    tree = playout.Tree(ring, seed=0, memory="1MB")
    best = tree.search(simulations=100_000).best
    assert replayed(ring, best.moves) == best.score
    tree.advance(best.moves[0])
    tree.save(tmp_path / "tree")
    later = playout.Tree.load(tmp_path / "tree", tree.state).search(simulations=500).best
    assert replayed(tree.state, later.moves) == later.score >= best.score


@pytest.mark.parametrize(("threads", "simulations"), [(1, 25_000), (2, 50_000), (16, 60_000)])
def test_a_long_tour_is_close_to_the_shortest(threads, simulations):
    ring = compiled_twin(Ring)(150)
    best = playout.search(ring, simulations=simulations, seed=0, threads=threads).best
    assert replayed(ring, best.moves) == best.score >= 1.1 * replayed(ring, round_trip(ring))


class Fussy(Ring):
    """The last four cities must not be neighbours in a row. Random tours hardly ever meet that rule."""

    def is_barred(self, city):
        spots = [self.spots[one] for one in self.route[-3:]] + [self.spots[city]]
        gaps = [abs(one - other) for one, other in itertools.pairwise(spots)]
        return len(self.left) > 1 and gaps == [1, 1, 1]

    def moves(self):
        return [city for city in self.left if not self.is_barred(city)]


class Strict(Fussy):
    def play(self, city):
        if self.is_barred(city):
            raise ValueError("barred")
        Ring.play(self, city)


@pytest.mark.parametrize("cls", [Fussy, Strict])
def test_a_rule_that_only_good_lines_meet_is_kept(either, cls):
    ring = either(cls)(20)
    tree = playout.Tree(ring, seed=0)
    for simulations in (300, 150, 150, 1400):
        best = tree.search(simulations=simulations).best
        assert replayed(ring, best.moves) == best.score
        assert all(replayed(ring, one.moves) == one.score for one in tree.top(10))
    assert best.score > 1.6 * replayed(Ring(20), round_trip(ring))


class Likeliest(Ring):
    def moves(self):
        return sorted(
            self.left, key=lambda city: self.spots[city] - self.spots[0] + 99 * self.is_behind(city)
        )

    def is_behind(self, city):
        return self.spots[city] < self.spots[0]


def test_the_line_of_the_first_listed_moves_is_tried_at_once():
    ring = Likeliest(30)
    assert playout.search(ring, simulations=70, seed=0).best.moves == round_trip(ring)


class Needle(playout.Game):
    """Only twelve sevens in a row pay, and the prior knows it."""

    players = 1

    def __init__(self):
        self.steps, self.sevens = 0, 0

    def moves(self):
        return range(10)

    def play(self, move):
        self.steps, self.sevens = self.steps + 1, self.sevens + (move == 7)

    def is_over(self):
        return self.steps == 12

    def score(self, player):
        return self.sevens == 12

    def prior(self, move):
        return 100 if move == 7 else 1


def test_a_prior_steers_the_playouts(either):
    assert playout.search(either(Needle)(), simulations=150, seed=0).best.score == 1


@pytest.mark.parametrize(
    ("game", "options", "problem"),
    [
        (Nim(), {"optimize": True}, "optimize=True .* Nim has 2 players"),
        (Nim(), {"start": [1]}, "start .* Nim has 2 players"),
        (Nim(), {"target": 1}, "target .* Nim has 2 players"),
        (Ring(5), {"start": [1, 1]}, r"start\[1\] is 1, but it is not legal"),
        (Ring(5), {"start": [1, 2, 3, 4, 1]}, r"start\[4\] .* the game is over"),
        (Ring(5), {"start": [1], "optimize": False}, "leaves Ring unfinished"),
        (Ring(5), {"start": "1234"}, "start must be a list"),
        (Ring(5), {"target": math.nan}, "target must be a finite score"),
        (Ring(5), {"optimize": "yes"}, "optimize must be True or False"),
    ],
)
def test_refusals(game, options, problem):
    with pytest.raises((ValueError, TypeError), match=problem):
        playout.search(game, simulations=10, **options)


class Bag(playout.Game):
    players = 1

    def __init__(self):
        self.items = frozenset()

    def moves(self):
        return [item for item in range(7) if item not in self.items]

    def play(self, move):
        self.items |= {move}

    def is_over(self):
        return len(self.items) == 3

    def score(self, player):
        return sum(2**item for item in self.items)


def test_the_best_solutions_are_not_orders_of_one(either):
    tree = playout.Tree(either(Bag)(), seed=0)
    tree.search(simulations=3000)
    scores = sorted(
        (sum(2**item for item in bag) for bag in itertools.combinations(range(7), 3)), reverse=True
    )
    assert [answer.score for answer in tree.top(6)] == scores[:6]
