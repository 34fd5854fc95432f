"""In OpenSpiel's hidden games, each seat chooses by what it sees, and by no more."""

import random
from pathlib import Path

import pyspiel
import pytest
from open_spiel.python.games import kuhn_poker

import playout
from playout.adapters import from_openspiel

JACK, QUEEN, KING = range(3)
PASS, BET = range(2)


def after(name, *actions):
    state = pyspiel.load_game(name).new_initial_state()
    for action in actions:
        state.apply_action(action)
    return state


def test_the_other_player_chooses_by_their_own_card():
    game = from_openspiel(after("kuhn_poker", QUEEN, JACK))
    result = playout.search(game, simulations=3000, seed=0, selection=playout.UCT(c=2))
    # A jack folds to the bet and a king calls it: +1 or -2. One choice for both cards would give 0 or +1.
    assert next(row.mean for row in result.moves if row.move == BET) == pytest.approx(-0.5, abs=0.2)
    assert result.move == PASS


@pytest.mark.parametrize(
    "name",
    ["kuhn_poker(players=3)", "leduc_poker", "universal_poker", "blackjack", "bargaining", "gin_rummy"],
)
def test_no_observation_depends_on_what_its_seat_cannot_see(name):
    if name.partition("(")[0] not in pyspiel.registered_names():
        pytest.skip("this build of OpenSpiel lacks the game")
    game, luck, seen = from_openspiel(after(name)), random.Random(0), set()
    for step in range(60):
        for seat in range(0 if game.is_over() else game.players):
            twin = game.copy()
            twin.resample(seat, playout.Rng(step))
            assert twin.observation_for(seat) == game.observation_for(seat)
            seen.add(game.observation_for(seat))
        if game.is_over():
            game = from_openspiel(after(name))
        game.play(luck.choice(game.state.legal_actions()))
    assert len(seen) > 5


def test_a_view_that_leaks_between_turns_is_left_out():
    class State(kuhn_poker.KuhnPokerState):
        def information_state_string(self, seat):
            return str((self.cards[seat], self.bets) if seat == self.current_player() else self.cards)

        def resample_from_infostate(self, seat, luck):
            twin = self.clone()
            twin.cards[1 - seat] = sorted({0, 1, 2} - {self.cards[seat]})[luck() < 0.5]
            return twin

    class Leaky(kuhn_poker.KuhnPokerGame):
        def new_initial_state(self):
            return State(self)

    rules = Leaky()
    game = from_openspiel(rules.new_initial_state().child(QUEEN).child(KING))
    assert [*map(game.observation_for, range(2))] == ["(1, [])", None]


def test_advance_follows_the_real_state():
    state, luck = after("leduc_poker"), random.Random(1)
    tree = playout.Tree(from_openspiel(state), player=1, seed=0)
    while not state.is_terminal():
        is_ours = state.current_player() == 1
        action = tree.search(simulations=20).move if is_ours else luck.choice(state.legal_actions()[-2:])
        state.apply_action(action)
        tree.advance(action)
        assert tree.state.state.history() == state.history()


def test_advance_takes_an_observation():
    state = after("kuhn_poker", QUEEN, KING)
    tree = playout.Tree(from_openspiel(state), seed=0)
    for action in (PASS, BET):
        state.apply_action(action)
        tree.advance(action, observation=state.information_state_string(0))
    result = tree.search(simulations=2000)
    # A call wins 2 from the jack and loses 2 to the king, and a fold loses 1.
    assert (result.move, result.value) == (BET, pytest.approx(0, abs=0.2))


def test_a_tree_that_was_saved_without_observations_still_opens():
    path = Path(__file__).parents[1] / "data" / "kuhn-openspiel-1.tree"
    tree = playout.Tree.load(path, from_openspiel(after("kuhn_poker", KING, JACK)))
    assert tree.root.visits == 50
    assert sum(row.visits for row in tree.search(simulations=50).moves) == 100
