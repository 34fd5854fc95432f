"""Positions whose parts go by identity, judged against games that are never copied."""

import collections
import dataclasses
import itertools
import pickle
import warnings
import weakref

import pytest

import playout
from playout.contract.objects.comparing import first_difference
from playout.contract.objects.reach import reach_of
from playout.contract.pickling import Pickler


class Listener:
    heard = 0

    def hear(self, move):
        self.heard = 2 * self.heard + move


class Caller(Listener):
    def __call__(self, move):
        self.hear(move)


@dataclasses.dataclass
class Seat:
    listener: Listener


# How a link to a listener is made, and how it leads to that listener's method.
LINKS = {
    "reference": (weakref.ref, lambda link: link().hear),
    "proxy": (weakref.proxy, lambda link: link.hear),
    "callable proxy": (weakref.proxy, lambda link: link),
    "method": (lambda one: weakref.WeakMethod(one.hear), lambda link: link()),
    "set": (lambda one: weakref.WeakSet([one]), lambda link: next(iter(link)).hear),
    "keys": (lambda one: weakref.WeakKeyDictionary({one: 1}), lambda link: next(link.keys()).hear),
    "values": (lambda one: weakref.WeakValueDictionary(a=one), lambda link: link["a"].hear),
    "dataclass": (Seat, lambda link: link.listener.hear),
    "user list": (lambda one: collections.UserList([one]), lambda link: link[0].hear),
}


class Echo(playout.Game):
    players = 1

    def __init__(self, name):
        make, self.follow = LINKS[name]
        self.listener = Caller() if name == "callable proxy" else Listener()
        self.link, self.turns = make(self.listener), 0
        self.dead = weakref.ref(Listener()), weakref.proxy(Listener())

    def moves(self):
        return range(3)

    def play(self, move):
        self.follow(self.link)(move)
        self.turns += 1

    def is_over(self):
        return self.turns == 3

    def score(self, player):
        return self.listener.heard % 11


@playout.compiled
class CompiledEcho(Echo):
    pass


def score_after(game, line, hand_on=lambda game: game):
    for move in line:
        game = hand_on(game)
        game.play(move)
    return game.score(0)


@pytest.mark.parametrize("name", LINKS)
def test_a_link_leads_to_the_positions_own_object(name):
    game = Echo(name)
    best = max(score_after(Echo(name), line) for line in itertools.product(range(3), repeat=3))
    assert playout.search(game, simulations=200, seed=0).proven == best == 10
    assert game.listener.heard == 0 and game == game.copy()
    playout.check(game, games=2, seed=0)
    assert score_after(game, (2, 0, 1), lambda one: pickle.loads(Pickler.dumps(one))) == 9


@pytest.mark.parametrize("name", ["reference", "set"])
def test_compiled_code_is_not_blamed_for_a_weak_reference(name):
    assert "No faults" in str(playout.check(CompiledEcho(name), games=2, seed=0))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert playout.search(CompiledEcho(name), simulations=200, seed=0).proven == 10
    assert not any("differently" in str(warning.message) for warning in caught)


def test_a_target_outside_the_position_stays_alive_in_another_process():
    game, outsider = Echo("reference"), Listener()
    game.link, outsider.heard = weakref.ref(outsider), 5
    twin = pickle.loads(Pickler.dumps(game))
    assert twin.link().heard == 5 and twin.dead[0]() is None


class Token:
    def __eq__(self, other):
        return self is other


RED, BLUE = Token(), Token()


def test_shared_objects_that_look_alike_still_differ():
    class Marked(Echo):
        def play(self, move):
            self.token = (RED, BLUE)[move]

    one, other = Marked("set"), Marked("set")
    one.play(0)
    other.play(1)
    assert first_difference(one, other) == "self.token"


def test_the_reach_of_a_game_in_use_outlasts_many_other_classes():
    reach = reach_of(Echo)
    for _ in range(300):
        reach_of(type("Other", (), {}))
        assert reach_of(Echo) is reach
