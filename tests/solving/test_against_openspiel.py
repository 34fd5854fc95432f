"""OpenSpiel measures our strategies, for its own games and for ours."""

import functools

import pytest
from leduc import CALL, FOLD, RAISE, Leduc
from liars_dice import LiarsDice

import playout
from playout.adapters import from_openspiel
from playout.games import KuhnPoker

pyspiel = pytest.importorskip("pyspiel")


def measured(game, odds_in):
    """By OpenSpiel's best reply. `odds_in(state)` gives a dict by its action numbers."""
    table, waiting = {}, [game.new_initial_state()]
    while waiting:
        state = waiting.pop()
        if state.is_player_node() and (key := state.information_state_string()) not in table:
            table[key] = [*odds_in(state).items()]
        waiting += [later for move in state.legal_actions() if not (later := state.child(move)).is_terminal()]
    return pyspiel.exploitability(game, pyspiel.TabularPolicy(table))


def kuhn(strategy, state):
    return strategy.policy(KuhnPoker(), state.history())


def leduc(strategy, state):
    start, names, steps = Leduc(), [FOLD, CALL, RAISE], state.full_history()
    start.cards = [step.action // 2 for step in steps[:2]]
    start.stock = [card // 2 for card in range(6) if card not in state.history()[:2]]
    moves = [step.action // 2 if step.player < 0 else names[step.action] for step in steps[2:]]
    return {names.index(move): odds for move, odds in strategy.policy(start, moves).items()}


def dice(strategy, state):
    start, steps = LiarsDice(), state.history()
    start.dice = [steps[0] + 1, steps[1] + 1]
    return strategy.policy(start, steps[2:])


@pytest.mark.parametrize(
    ("ours", "name", "odds_in"),
    [(KuhnPoker, "kuhn_poker", kuhn), (Leduc, "leduc_poker", leduc), (LiarsDice, "liars_dice", dice)],
)
def test_our_games(ours, name, odds_in):
    strategy = playout.equilibrium(ours(), target=0.01)
    theirs = measured(pyspiel.load_game(name), functools.partial(odds_in, strategy))
    assert 0 < theirs == pytest.approx(strategy.exploitability) and theirs <= 0.01


@pytest.mark.parametrize("name", ["kuhn_poker", "leduc_poker", "liars_dice(dice_sides=3)"])
def test_its_games(name):
    game = pyspiel.load_game(name)
    strategy = playout.equilibrium(game, target=0.01)
    theirs = measured(game, lambda state: strategy.policy(game, state.history()))
    assert 0 < theirs == pytest.approx(strategy.exploitability)
    uniform = pyspiel.exploitability(game, pyspiel.UniformRandomPolicy(game))
    assert playout.exploitability(game, "random") == pytest.approx(uniform)


@pytest.mark.parametrize(("cards", "hidden"), [(3, False), (4, True)])
def test_goofspiel(cards, hidden):
    """With open bids and more cards, OpenSpiel's information states forget the order of the bids."""
    game = pyspiel.load_game(
        "goofspiel", {"num_cards": cards, "points_order": "descending", "imp_info": hidden}
    )
    strategy = playout.equilibrium(game if hidden else from_openspiel(game.new_initial_state()), target=0.01)

    def odds_in(state):
        steps = state.history()
        return strategy.policy(game, zip(steps[::2], steps[1::2], strict=False), player=len(steps) % 2)

    assert (
        0 < measured(pyspiel.convert_to_turn_based(game), odds_in) == pytest.approx(strategy.exploitability)
    )


def test_a_strategy_plays_its_game_through_the_adapter():
    game = pyspiel.load_game("leduc_poker")
    strategy = playout.equilibrium(game, target=0.01)
    result = playout.match(
        from_openspiel(game.new_initial_state()), strategy, "random", seed=0, games=300, workers=1
    )
    assert result.margin > 0.5 and not any(one.forfeit for one in result.games)


def test_a_forgetful_game_is_refused():
    with pytest.raises(playout.UnsolvableError, match="players of liars_dice_ir forget"):
        playout.equilibrium(pyspiel.load_game("liars_dice_ir(dice_sides=4)"))
