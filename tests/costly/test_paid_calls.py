"""Nothing is paid for twice, and `calls=` is exact."""

import collections
import json
import logging
import math
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
from costly_games import AsyncDrafts, AsyncEssay, Drafts, Essay, Outage, Unjudged, texts, with_model, worth
from interrupting import press_ctrl_c

import playout
from playout.contract.objects.reach import Reach
from playout.viewer.own_tree import SharedTree, TreeTab

GAMES = [Essay, Unjudged, Drafts, AsyncEssay, AsyncDrafts]


@pytest.mark.parametrize("threads", [1, 32])
@pytest.mark.parametrize("game", GAMES)
def test_no_call_repeats_and_the_budget_is_exact(game, threads):
    game, model = with_model(game, pause=0.001 * (threads > 1))
    tree = playout.Tree(game(), threads=threads, seed=1)
    assert model.begun == 0
    for budget, total in ((150, 150), (1, 151), (77, 228)):
        assert tree.search(calls=budget).calls == budget
        assert model.begun == total
    assert model.repeats == []
    assert model.most_under_way <= threads


@pytest.mark.parametrize("game", [Essay, Drafts])
def test_as_many_calls_as_threads_are_under_way_at_once(game):
    meeting = threading.Barrier(32, timeout=30)

    class Meeting(with_model(game)[0]):
        def moves(self):
            return range(40)

        def evaluate(self, player):
            meeting.wait()
            return 0

    assert playout.search(Meeting(), simulations=32, threads=32).simulations == 32


def test_a_small_budget_is_not_spread_over_simulations_that_cannot_finish():
    game, _ = with_model(Drafts, pause=0.001)
    # The root's is_over, and four calls for each simulation.
    assert playout.search(game(), calls=41, threads=32).simulations == 10


@pytest.mark.parametrize("threads", [1, 32])
@pytest.mark.parametrize("game", GAMES)
def test_a_search_goes_on_after_failures(game, threads):
    game, model = with_model(game, pause=0.001 * (threads > 1), failing=0.1)
    tree, failures = playout.Tree(game(), threads=threads, seed=2), 0
    while model.begun < 300:
        with pytest.raises(Outage):
            tree.search(calls=1000)
        failures += 1
        assert model.under_way == 0
    model.failing = 0
    assert tree.search(simulations=20).simulations == 20
    assert failures > 1
    assert model.repeats == []
    judged = [call for call in model.answered if call[0] in ("evaluate", "score")]
    assert len(tree.top(10_000)) == len(judged)


@pytest.mark.parametrize("threads", [1, 8])
def test_ctrl_c_loses_no_answer(threads):
    class Interrupted(with_model(AsyncDrafts, pause=0.001)[0]):
        keys = [press_ctrl_c]

        async def evaluate(self, player):
            if self.model.begun > 40 and self.keys:
                self.keys.pop()()
            return await super().evaluate(player)

    tree = playout.Tree(Interrupted(), threads=threads)
    with pytest.raises(KeyboardInterrupt):
        tree.search(calls=10**6)
    assert tree.search(simulations=20).simulations == 20
    assert Interrupted.model.repeats == []


def test_a_costly_game_is_not_played_for_real():
    with pytest.raises(playout.GameError, match="pay for each move a second time"):
        playout.match(type("Duel", (with_model(Essay)[0],), {"players": 2})(), "random", "random", games=2)


def test_a_sample_that_a_failure_left_unplayed_is_used_before_another_is_bought():
    class Once(with_model(Drafts)[0]):
        outages = [Outage()]

        def play(self, move):
            if self.outages:
                raise self.outages.pop()
            super().play(move)

    tree = playout.Tree(Once())
    with pytest.raises(Outage):
        tree.search(simulations=1)
    tree.search(simulations=1)
    assert Once.model.answered["sample_move", ()] == 1


def test_a_bad_answer_is_not_kept():
    class Garbled(with_model(Essay)[0]):
        answers = [0.5, math.nan]

        def evaluate(self, player):
            return self.answers.pop()

    tree = playout.Tree(Garbled())
    with pytest.raises(playout.GameError, match=r"Garbled.evaluate\(0\) is NaN"):
        tree.search(simulations=1)
    assert tree.search(simulations=1).value == 0.5


@pytest.mark.parametrize("game", [Essay, Unjudged, Drafts, AsyncEssay])
@pytest.mark.parametrize("simulations", [0, 60])
def test_looking_saving_and_loading_make_no_call(game, simulations, tmp_path):
    game, model = with_model(game)
    tree = playout.Tree(game(), seed=3)
    if simulations:
        assert str(tree.search(simulations=simulations))
    before = model.begun
    tree.save(tmp_path / "tree")
    loaded = playout.Tree.load(tmp_path / "tree", game())
    for one in (tree, loaded):
        one.to_html(tmp_path / "tree.html")
        assert one.to_text() and one.to_dot() and one._repr_html_()
    assert texts(loaded.root) == texts(tree.root)
    assert loaded.top(5) == tree.top(5)
    assert model.begun == before
    loaded.search(simulations=60)
    assert model.repeats == []


@pytest.mark.parametrize("game", [Essay, Drafts])
def test_pruning_loses_no_answer(game, caplog):
    game, model = with_model(game)
    tree = playout.Tree(game(), seed=4)
    tree._session.store.plan = tree._session.store.plan._replace(memory=40_000)
    with caplog.at_level(logging.INFO, "playout"):
        result = tree.search(simulations=500)
    assert "pruned the tree of" in caplog.text
    assert model.repeats == []
    assert result.calls == model.begun


@pytest.mark.parametrize("game", [Essay, Unjudged, AsyncDrafts])
@pytest.mark.parametrize("simulations", [0, 10])
def test_the_live_page_pays_only_for_its_steps_and_once(game, simulations):
    game, model = with_model(game)
    tree = playout.Tree(game(), seed=1)
    if simulations:
        tree.search(simulations=simulations)
    before, tab = model.begun, TreeTab(SharedTree(tree))
    assert json.dumps(tab.describe(), allow_nan=False)
    assert model.begun == before
    for _ in range(4 * 10):
        tab.step_phase()
        assert json.dumps(tab.describe(), allow_nan=False)
    assert (sum(child.visits for child in tree.root.children), model.repeats) == (simulations + 10, [])


def test_advancing_keeps_the_answer_that_was_searched():
    game, model = with_model(Essay)
    tree = playout.Tree(game(), seed=5)
    move = tree.search(simulations=40).move
    searched, before = texts(tree.root), model.begun
    tree.advance(move)
    assert type(tree.state) is game
    assert texts(tree.root) == {path: text for path, text in searched.items() if path[:1] == (move,)}
    assert model.begun == before
    while len(tree.state.path) < game.length:
        tree.advance(tree.search(simulations=3).move)
    with pytest.raises(playout.PlayoutError, match="already over"):
        tree.search(calls=5)
    assert model.repeats == []


@pytest.mark.parametrize("searched", [False, True])
def test_advancing_takes_the_callers_word_for_what_happened(searched):
    game, model = with_model(Essay)
    tree, real = playout.Tree(game(), seed=5), game()
    if searched:
        tree.search(simulations=20)
    real.path, real.text = ("b",), "what really came"
    tree.advance("b", state=real)
    tree.search(simulations=5)
    assert all(text.startswith("what really came") for text in texts(tree.root).values())
    assert model.answered["play", ("b",)] == searched
    with pytest.raises(playout.PlayoutError, match="'z'"):
        tree.advance("z")


def test_top_ranks_all_that_was_judged():
    game, model = with_model(Drafts)
    tree = playout.Tree(game(), seed=6)
    assert tree.search(simulations=50).best is None
    answers = tree.top(1000)
    assert {tuple(one.moves) for one in answers} == {
        call[1] for call in model.answered if call[0] == "evaluate"
    }
    assert [one.score for one in answers] == sorted((worth(one.state.text) for one in answers), reverse=True)
    assert all(one.state.path == tuple(one.moves) and not one.is_over for one in answers)
    answers[0].state.text = "a copy"
    assert tree.top()[0].state.text != "a copy"


def test_only_the_named_members_are_counted():
    class Judged(with_model(Drafts)[0]):
        costly = ("evaluate",)

    result = playout.search(Judged(), calls=25)
    assert (result.calls, result.simulations) == (25, 25)
    assert Judged.model.repeats == []


@pytest.mark.parametrize("threads", [1, 8])
def test_equal_positions_share_their_answers(threads, tmp_path):
    asked = collections.Counter()

    class Sums(playout.Game):
        players, costly = 1, True

        def __init__(self):
            self.total = 0

        def moves(self):
            asked["moves", self.total] += 1
            return [1, 2, 2, 3]

        def play(self, move):
            asked["play", self.total, move] += 1
            self.total += move

        def is_over(self):
            return self.total >= 12

        def key(self):
            return self.total

        def score(self, player):
            return -abs(self.total - 13)

        def evaluate(self, player):
            asked["evaluate", self.total] += 1
            return -1

    tree = playout.Tree(Sums(), threads=threads, seed=7)
    tree.search(simulations=15)
    tree.save(tmp_path / "tree")
    result = playout.Tree.load(tmp_path / "tree", Sums()).search(calls=10_000)
    assert (result.proven, sum(result.best.moves)) == (0, 13)
    assert max(asked.values()) == 1


def test_a_costly_duel_with_chance_has_the_value_of_the_free_one():
    class Bet(playout.Game):
        zero_sum = True

        def __init__(self):
            self.steps = []

        def moves(self):
            return [1, 2]

        def chances(self):
            return [(1, 0.75), (-1, 0.25)]

        def play(self, move):
            self.steps.append(move)
            self.player = (1, playout.CHANCE, 0)[len(self.steps) - 1]

        def is_over(self):
            return len(self.steps) == 3

        def score(self, player):
            return math.prod(self.steps) * (1 - 2 * player)

    # Player 0 doubles a bet worth 0.5, and player 1 does not. The search ends when nothing is left to ask.
    result = playout.search(type("Bet", (Bet,), {"costly": True})(), calls=1000, seed=1)
    assert (result.move, result.value) == (2, pytest.approx(1, abs=0.05))
    assert result.calls < 50


def test_a_budget_too_small_for_a_move_says_so_and_loses_nothing():
    game, model = with_model(Drafts)
    tree = playout.Tree(game())
    with pytest.raises(playout.PlayoutError, match="after 3 calls, before it had a move"):
        tree.search(calls=3)
    assert tree.search(calls=2).simulations == 1
    assert model.begun == 5


def test_a_copy_that_shares_data_is_caught():
    class Shallow(with_model(Essay)[0]):
        def __init__(self):
            super().__init__()
            self.notes = []

        def copy(self):
            twin = Shallow()
            vars(twin).update(vars(self))
            return twin

        def play(self, move):
            self.notes.append(move)

    for use in (lambda: playout.search(Shallow(), calls=20), lambda: playout.check(Shallow())):
        with pytest.raises(playout.GameError, match=r"shares `self\.notes`"):
            use()


@pytest.mark.parametrize("game", GAMES)
def test_check_says_how_many_calls_it_makes(game, capsys):
    game, model = with_model(game)
    report = playout.check(game())
    assert "at most 20 calls" in capsys.readouterr().err
    assert (report.calls, model.begun, model.repeats) == (20, 20, [])
    assert "20 calls" in str(report)
    assert playout.check(game(), calls=6).calls == 6


@pytest.mark.parametrize(
    ("members", "options", "message"),
    [
        ({"costly": ("evalute",)}, {}, "tuple of the members"),
        ({"costly": False}, {}, "set costly = True"),
        ({"stochastic": True}, {}, "needs no stochastic"),
        ({"resample": lambda *_: None}, {}, "has resample"),
        ({"evaluate": None, "rollout": lambda *_: None}, {}, "rollout"),
        ({}, {"optimize": True}, "is costly"),
        ({}, {"calls": 0}, "at least 1"),
        ({}, {"calls": None, "simulations": 5, "executor": ThreadPoolExecutor(1)}, "pay again"),
    ],
)
def test_what_would_pay_twice_is_refused(members, options, message):
    game = type("Essay", (with_model(Essay)[0],), members)
    with pytest.raises((ValueError, playout.GameError), match=message):
        playout.search(game(), **{"calls": 10} | options)


def test_a_later_search_does_not_walk_what_the_game_can_name_again():
    game, _ = with_model(Essay)
    playout.search(game(), calls=10, seed=0)
    with mock.patch.object(Reach, "__init__", autospec=True, side_effect=Reach.__init__) as walks:
        assert playout.search(game(), calls=10, seed=1).calls > 0
    assert walks.call_count == 0
