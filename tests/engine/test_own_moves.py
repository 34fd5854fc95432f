"""Moves that are objects of the position, so that each copy has its own."""

import itertools

import pytest

import playout

SPOTS = (5, 1, 4, 2, 3)


class Town:
    def __init__(self, spot):
        self.spot = spot


class Round(playout.Game):
    """Visit each town on a road once, from 0, by the shortest way."""

    players = 1

    def __init__(self):
        self.towns, self.route = [Town(spot) for spot in SPOTS], []

    def moves(self):
        return [town for town in self.towns if town not in self.route]

    def play(self, town):
        self.route.append(town)

    def is_over(self):
        return len(self.route) == len(self.towns)

    def score(self, player):
        return -sum(abs(a - b) for a, b in itertools.pairwise([0, *(town.spot for town in self.route)]))


class Ticked(Round):
    def moves(self):
        return [town for town in self.towns if not hasattr(town, "is_seen")]

    def play(self, town):
        town.is_seen = True
        self.route.append(town)


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize("problem", [Round, Ticked])
def test_each_copy_plays_its_own_objects(problem, optimize):
    result = playout.search(problem(), simulations=3000, seed=0, optimize=optimize)
    assert [town.spot for town in result.best.moves] == sorted(SPOTS)
    assert result.value == -5


@pytest.mark.parametrize("name", ["worth", "size", "rank", "suit"])
def test_objects_that_look_alike_are_told_apart_whatever_their_attributes_are_called(either, name):
    class Card:
        pass

    cards = [Card() for _ in range(4)]
    for card in cards:
        setattr(card, name, 1)

    class Alike(Round):
        def __init__(self):
            self.towns, self.route = cards[:], []

        def score(self, player):
            return sum(at * cards.index(card) for at, card in enumerate(self.route))

    best = playout.search(either(Alike)(), simulations=500, seed=0).best
    assert (best.moves, best.score) == (cards, 14)


@pytest.mark.parametrize("problem", [Round, Ticked])
def test_check_accepts_them(problem):
    assert playout.check(problem(), games=5, seed=0).games == 5


@pytest.mark.parametrize("optimize", [False, True])
def test_objects_that_all_refer_to_each_other_are_matched(optimize):
    problem = Round()
    problem.towns = [Town(spot) for spot in range(14)]
    for town in problem.towns:
        town.roads = [*problem.towns]
    best = playout.search(problem, simulations=80, seed=0, optimize=optimize).best
    assert sorted(town.spot for town in best.moves) == [*range(14)]
