"""OpenSpiel's games under other options, and games whose labels or redraws are wrong."""

import collections
import os
import random
import signal

import numpy as np
import pyspiel
import pytest
from open_spiel.python.games import hangman, iterated_prisoners_dilemma, kuhn_poker, tic_tac_toe  # noqa: F401

import playout
from playout.adapters import from_openspiel
from playout.cli.specs import load_game

THREE_HANDED = "universal_poker(numPlayers=3,blind=100 100 100,stack=1200 1200 1200)"


def dealt(name, *actions):
    state, luck = pyspiel.load_game(name).new_initial_state(), random.Random(0)
    for action in actions:
        state.apply_action(action)
    while state.is_chance_node():
        state.apply_action(luck.choice(state.legal_actions()))
    return state


def redraws(state, count):
    game = from_openspiel(state)
    for seed in range(count):
        twin = game.copy()
        twin.resample(state.current_player(), playout.Rng(seed))
        yield twin.state


def test_merged_suits_leave_the_other_hand_its_true_odds():
    state = dealt("leduc_poker(suit_isomorphism=true)", 1, 0, 1, 1, 0)
    ranks = collections.Counter(twin.history()[1] for twin in redraws(state, 800))
    # Of two cards of each rank, a 1 is in the hand and a 0 on the board.
    assert [ranks[rank] / 800 for rank in range(3)] == pytest.approx([0.25, 0.25, 0.5], abs=0.05)


@pytest.mark.parametrize("name", [THREE_HANDED, "leduc_poker(players=3)", "kuhn_poker(players=4)"])
def test_more_players_cannot_see_each_others_cards(name):
    if name.partition("(")[0] not in pyspiel.registered_names():
        pytest.skip("this build of OpenSpiel lacks the game")
    state = dealt(name)
    seat, twins = state.current_player(), [*redraws(state, 60)]
    assert {twin.information_state_string(seat) for twin in twins} == {state.information_state_string(seat)}
    for other in set(range(state.num_players())) - {seat}:
        assert len({twin.information_state_string(other) for twin in twins}) > 2
    first, second = (playout.search(from_openspiel(one), simulations=60, seed=0) for one in (state, twins[0]))
    assert first.moves == second.moves


def python_game(game_class, **members):
    """One of OpenSpiel's games in Python, with these members of its state replaced."""
    state_class = type("State", (type(game_class().new_initial_state()),), members)
    game = type("Game", (game_class,), {"new_initial_state": lambda self: state_class(self)})()
    return game.new_initial_state(), game


@pytest.mark.skipif(not hasattr(os, "fork"), reason="a trial has no process of its own")
def test_a_trial_that_crashes_costs_only_a_refusal():
    ours = os.getpid()

    def crash(*_):
        assert os.getpid() != ours
        os.kill(os.getpid(), signal.SIGSEGV)

    state, _game = python_game(kuhn_poker.KuhnPokerGame, resample_from_infostate=crash)
    with pytest.raises(playout.PlayoutError, match="crashes the process"):
        from_openspiel(state)


@pytest.mark.parametrize(
    ("other_card", "flaw"),
    [
        (lambda cards, seat, _: cards[1 - seat], "true odds"),
        (lambda cards, seat, _: min({0, 1, 2} - {cards[seat]}), "true odds"),
        (lambda cards, seat, luck: sorted({0, 1, 2} - {cards[seat]})[luck() < 0.5], None),
    ],
)
def test_a_redraw_is_judged_by_what_it_does(other_card, flaw):
    def resample(self, seat, luck):
        twin = self.clone()
        twin.cards[1 - seat] = other_card(self.cards, seat, luck)
        return twin

    state, _game = python_game(kuhn_poker.KuhnPokerGame, resample_from_infostate=resample)
    if flaw is None:
        assert hasattr(from_openspiel(state), "resample")
    else:
        with pytest.raises(playout.PlayoutError, match=flaw):
            from_openspiel(state)


def test_a_secret_word_is_no_perfect_information():
    state = dealt("python_hangman")
    assert state.get_game().get_type().information.name == "PERFECT_INFORMATION"
    with pytest.raises(playout.PlayoutError, match=r"what chance has dealt.*perfect_information=True"):
        from_openspiel(state)
    assert from_openspiel(state, perfect_information=True).moves() == state.legal_actions()
    assert not hasattr(load_game("openspiel:liars_dice:perfect_information=true"), "resample")


def test_a_draw_outside_the_chance_nodes_is_refused():
    def start(self, game):
        tic_tac_toe.TicTacToeState.__init__(self, game)
        self.prize = random.random()

    def returns(self):
        return [self.prize * score for score in tic_tac_toe.TicTacToeState.returns(self)]

    state, _game = python_game(tic_tac_toe.TicTacToeGame, __init__=start, returns=returns)
    with pytest.raises(playout.PlayoutError, match="outside its chance nodes"):
        from_openspiel(state)


@pytest.mark.parametrize(
    "name", ["cursor_go(board_size=5)", "banqi", "chess(chess960=true)", "python_iterated_prisoners_dilemma"]
)
def test_open_games_pass_the_trial(name):
    state = pyspiel.load_game(name).new_initial_state()
    assert playout.check(from_openspiel(state), games=1, horizon=1).moves == 1


def test_a_network_guides_an_openspiel_game():
    state = dealt("connect_four", 3)

    def network(features):
        assert features.shape[1:] == (3, 6, 7)
        return np.tile(np.eye(7)[5] * 0.93 + 0.01, (len(features), 1)), np.zeros(len(features))

    game = from_openspiel(state)
    assert game.features().ravel().tolist() == state.observation_tensor(1)
    assert playout.search(game, evaluator=network, simulations=40, batch=1, seed=0).move == 5
