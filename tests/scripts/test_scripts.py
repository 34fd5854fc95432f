"""A script is a game like any other: by hand, and in a search."""

import copy
import itertools
import pickle
import random

import pytest
from deck_builder import DeckBuilder
from script_forms import both_ways, played, quick

import playout
from playout.contract.scripts import edits
from playout.contract.scripts.running import Run


class Nim(playout.Script):
    score_range, zero_sum = (-1, 1), True

    def __init__(self, stones=10, is_whole=False):
        self.stones, self.is_whole = stones, is_whole

    def step(self):
        self.stones -= self.choose(self.player, range(1, min(3, self.stones) + 1), "Take how many?")
        self.player = 1 - self.player
        if self.is_whole and self.stones:
            self.step()

    def is_over(self):
        return self.stones == 0

    def score(self, player):
        return -1 if player == self.player else 1


class Soldier:
    def __init__(self):
        self.health = 2

    def wound(self):
        self.health -= 1


class Skirmish(playout.Script):
    """The soldiers look alike. It scores 3 to strike the last one twice, with the second new weapon."""

    players = 1

    def __init__(self):
        self.army, self.phase, self.blows, self.bonus = [Soldier() for _ in range(3)], "rest", 0, 0

    def step(self):
        self.phase = "fight"
        try:
            for _ in range(2):
                self.choose(0, self.army).health -= 1
                self.blows += 1
            weapons = [Soldier(), Soldier()]
            self.bonus = self.choose(0, weapons) is weapons[1]
        finally:
            self.phase = "done"

    def is_over(self):
        return self.blows == 2

    def score(self, player):
        return 2 - self.army[2].health + self.bonus


def test_the_attributes_show_the_game_at_the_choice_and_stay_the_same_objects():
    game = Skirmish()
    army, last = game.army, game.army[2]
    played(game, last, last)
    assert (game.phase, game.blows, last.health, game.is_over()) == ("fight", 2, 0, False)
    for twin in (game.copy(), copy.deepcopy(game), pickle.loads(pickle.dumps(game))):
        assert twin == game
        assert played(twin, twin.moves()[1]).score(0) == 3
    game.play(game.moves()[0])
    assert (game.phase, game.score(0), game.is_over()) == ("done", 2, True)
    assert game.army is army
    assert army[2] is last


@both_ways
def test_options_may_be_objects_that_look_alike(form):
    game = form(Skirmish)()
    result = playout.search(game, simulations=300, seed=0)
    assert (result.proven, result.interpreted) == (3, 0)
    assert result.best.moves[:2] == [game.army[2]] * 2
    played(game, game.army[2], game.army[1])
    assert playout.search(game, simulations=50).proven == 2
    assert playout.check(form(Skirmish)(), games=3)


@both_ways
def test_options_may_be_methods(form):
    class Orders(Skirmish):
        def rest(self):
            self.bonus += 1

        def step(self):
            self.choose(0, [self.rest, self.charge])()
            self.choose(0, [soldier.wound for soldier in self.army])()
            self.blows = 2

        def charge(self):
            self.bonus += 2

    result = playout.search(form(Orders)(), simulations=100, seed=0)
    assert (result.proven, result.interpreted) == (3, 0)


def test_a_new_script_may_be_set_up_by_hand():
    game = Nim()
    game.stones, game.player = 2, 1
    for one in (game.copy(), game):
        assert (one.moves(), one.player, one.question()) == ([1, 2], 1, "Take how many?")
    game = Skirmish()
    game.phase = "truce"
    with pytest.raises(playout.GameError, match=r"`self.phase` has been edited"):
        game.moves()


class Market(playout.Script):
    players = 1

    def __init__(self):
        self.gold, self.gems, self.phase, self.hand, self.days = 0, 0, "buy", [], 0

    def step(self):
        self.gold, self.phase, self.hand = self.gold + 1, "buy", [0]
        for _ in range(2):
            self.gold += self.choose(0, [1, 2])
        self.days += 1

    def is_over(self):
        return self.days == 2

    def score(self, player):
        return self.gold + self.gems + sum(self.hand)


EDITS = {
    "gold": lambda game: setattr(game, "gold", 50),
    "phase": lambda game: setattr(game, "phase", "sell"),
    "hand": lambda game: game.hand.append(7),
}


@pytest.mark.parametrize("name", EDITS)
@pytest.mark.parametrize("moves", [(), (1,), (1, 1)])
@pytest.mark.parametrize("is_copy", [False, True])
def test_an_edit_that_the_step_would_undo_is_refused(name, moves, is_copy):
    for use in (lambda game: game.play(1), lambda game: playout.search(game, simulations=10, seed=0)):
        game = played(Market(), *moves)
        EDITS[name](game := game.copy() if is_copy else game)
        with pytest.raises(playout.GameError, match=f"`self.{name}` has been edited"):
            use(game)


def test_any_other_edit_after_a_move_counts():
    game = played(Market(), 1)
    game.gems = 100
    assert playout.search(game, simulations=50, seed=0).proven == 100 + (1 + 1 + 2) + (1 + 2 + 2)
    assert played(game, 2, 2, 2).score(0) == 109


def test_a_searchs_own_moves_look_for_no_edits(monkeypatch):
    looks = []
    monkeypatch.setattr(edits, "_run_again", lambda script: looks.append(script) or script)
    playout.search(Market(), simulations=50, seed=0)
    assert 1 <= len(looks) <= 2  # at the root


def test_an_iterator_in_the_position_is_taken_back():
    class Rota(Nim):
        def __init__(self):
            self.stones, self.seats = 6, itertools.cycle([0, 1, 1])

        def step(self):
            for _ in range(2):
                self.stones -= self.choose(next(self.seats), [1])

    game = Rota()
    assert [(game.player, game.play(1))[0] for _ in range(6)] == [0, 1, 1, 0, 1, 1]


@both_ways
@pytest.mark.parametrize("is_whole", [False, True])
def test_trees_matches_and_files(form, is_whole, tmp_path):
    game = played(form(Nim)(11, is_whole), 1)
    tree = playout.Tree(game, seed=0)
    tree.search(simulations=30)
    tree.save(tmp_path / "nim.tree")
    tree = playout.Tree.load(tmp_path / "nim.tree", game)
    assert (tree.search(simulations=5000).move, tree.search(simulations=1).proven) == (2, 1)
    tree.advance(2)
    assert tree.search(simulations=5000).proven == -1
    assert game.stones == 10


def test_transpositions_reach_inside_a_step_that_is_the_whole_game():
    class Long(Nim):
        def step(self):
            while self.stones:
                super().step()

    result = playout.search(quick(Long)(61), simulations=50_000, transpositions=True, seed=0)
    assert (result.move, result.proven) == (1, 1)


@both_ways
def test_a_key_need_not_know_the_variables_of_a_step(form):
    class Echo(playout.Script):
        score_range, won = (0, 1), None

        def step(self):
            first = self.choose(0, range(3))
            self.choose(1, range(2))
            self.won = self.choose(0, range(3)) == first == 2

        def key(self):
            return self.won

        def is_over(self):
            return self.won is not None

        def score(self, player):
            return self.won == (player == 0)

    result = playout.search(form(Echo)(), simulations=500, transpositions=True, seed=0)
    assert (result.move, result.proven) == (2, 1)


class Walk(playout.Script):
    players, running_score, steps = 1, True, 0

    def __init__(self, length):
        self.length, self.total = length, 0

    def step(self):
        for _ in range(self.length):
            self.total += self.choose(0, [0, 1, 2], bot=2)

    def is_over(self):
        return self.total >= 10**6

    def score(self, player):
        return self.total


@both_ways
def test_playouts_follow_the_bot_and_stop_at_the_horizon(form):
    result = playout.search(form(Walk)(1000), simulations=60, horizon=40, discount=0.5, seed=0)
    assert result.move == 2
    assert result.best.score == pytest.approx(4 * (1 - 0.5**40))
    assert len(result.best.moves) == 40


def test_a_simulation_asks_in_proportion_to_the_games_length(monkeypatch):
    asked, ask = [], Run.ask
    monkeypatch.setattr(Run, "ask", lambda *arguments: asked.append(0) or ask(*arguments))

    class Counted(playout.Script):
        def __init__(self, length):
            self.length = length

        def step(self):
            while self.length:
                self.length -= self.choose(self.length % 2, "ab") in "ab"

        def is_over(self):
            return not self.length

        def score(self, player):
            return 0

    counts = []
    for length in (100, 100, 800):  # the first search also tests the rules
        game = played(Counted(length), *"ab" * 10)
        asked.clear()
        playout.search(game, simulations=40, seed=0)
        counts.append(len(asked))
    assert 40 * 780 < counts[2] < 8 * counts[1]


def test_the_deck_builder_runs_as_machine_code_and_beats_random_play():
    assert playout.check(DeckBuilder(), games=1).compiled
    game, rng = DeckBuilder(), random.Random(0)
    while not game.is_over():
        move = rng.choice(game.moves())
        if game.player == 0:
            result = playout.search(game, simulations=200, seed=0, threads=1 + game.turn % 3)
            move = result.move
            assert result.interpreted == 0
        game.play(move)
    assert game.score(0) == 1


class Pushing(playout.Script):
    """A helper asks, and may then raise to a handler in the step."""

    players, turns, kept = 1, 0, 0

    def push(self):
        if self.choose(0, [True, False]):
            raise OverflowError
        self.kept += 1

    def step(self):
        try:
            self.push()
        except OverflowError:
            self.kept += self.choose(0, [0, 2])
        self.turns += 1

    def is_over(self):
        return self.turns == 3

    def score(self, player):
        return self.kept


@both_ways
def test_an_exception_after_a_choice_is_no_pause(form):
    result = playout.search(form(Pushing)(), simulations=300, seed=0)
    assert (result.proven, result.line, result.interpreted) == (6, [True, 2] * 3, 0)
