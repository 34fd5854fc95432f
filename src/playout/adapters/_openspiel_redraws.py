"""What a seat sees of an OpenSpiel state, and drawing the rest anew."""

import contextlib
import functools
from typing import Any, NamedTuple

from playout.adapters._libraries import RefusedError, quietly, require
from playout.contract.game import CHANCE
from playout.contract.turns import draw_index
from playout.native.rng import Rng

_ATTEMPTS = 1000
_CARDS = 52  # in bridge, whose higher actions are calls


def draw(state: Any, rng: Rng) -> None:
    outcomes, odds = zip(*state.chance_outcomes(), strict=True)
    state.apply_action(outcomes[draw_index(odds, rng.random())])


def view(state: Any, seat: int, *, remembers: bool) -> str:
    """All that the seat has seen if the game `remembers` that, and else what it sees now."""
    return str(state.information_state_string(seat) if remembers else state.observation_string(seat))


def is_dealing(state: Any) -> bool:
    return bool(state.is_chance_node()) and all(step.player == CHANCE for step in state.full_history())


def redrawn(state: Any, seat: int, rng: Rng) -> Any:
    """A state that `seat` cannot tell from this one."""
    if is_dealing(state):
        return _dealt_anew(state, rng)
    game = state.get_game()
    name = game.get_type().short_name
    if name in ("leduc_poker", "universal_poker") and (table := _poker_table(str(game))):
        return _with_other_hands(state, table, seat, rng)
    if name == "bargaining":
        # OpenSpiel's redraw takes each turn of chance for the deal, even the draws for an early end.
        deal, *rest = state.history()
        dealt = game.new_initial_state().child(deal).resample_from_infostate(seat, rng.random)
        return _after(dealt, rest)
    if name == "bridge":
        seat = _whose_knowledge(state, seat)
    if state.is_chance_node():
        return _redrawn_before_chance(state, seat, rng)
    return state.resample_from_infostate(seat, rng.random)


def _after(state: Any, actions: list[int]) -> Any:
    for action in actions:
        state.apply_action(action)
    return state


def _dealt_anew(state: Any, rng: Rng) -> Any:
    """A new deal of as many cards. OpenSpiel cannot redraw half a deal, and nobody has seen it yet."""
    dealt, game = len(state.history()), state.get_game()
    twin = game.new_initial_state()
    while len(twin.history()) < dealt:
        draw(twin, rng)
        if not twin.is_chance_node():
            twin = game.new_initial_state()
    return twin


def _redrawn_before_chance(state: Any, seat: int, rng: Rng) -> Any:
    """With another hole card, a dealer might have stopped drawing by now. Such deals are passed over."""
    for _ in range(_ATTEMPTS):
        with contextlib.suppress(RuntimeError), quietly():
            if (twin := state.resample_from_infostate(seat, rng.random)).is_chance_node():
                return twin
    raise RefusedError(
        str(state.get_game()), "OpenSpiel cannot redraw its hidden information at this turn of chance"
    )


def _whose_knowledge(state: Any, seat: int) -> int:
    """The seat to redraw for in bridge: the declarer in place of the dummy, and otherwise `seat`.

    For the dummy, OpenSpiel deals cards to hands that have shown out of their suit. The dummy makes no
    decision once its cards are on the table, so it may share the declarer's view.
    """
    bidding = [step.player for step in state.full_history() if step.action >= _CARDS]
    plays = [step.player for step in state.full_history()[_CARDS + len(bidding) :]]
    if not plays:
        return seat
    declarer, dummy = (plays[0] - 1) % 4, (plays[0] + 1) % 4  # on either side of the opening leader
    return declarer if seat == dummy else seat


class _PokerTable(NamedTuple):
    deck: tuple[int, ...]
    seen_by: tuple[frozenset[int], ...]  # the seats that see each card of the opening deal


@functools.lru_cache(maxsize=64)
def _poker_table(description: str) -> _PokerTable | None:
    """None for a subgame, whose hands come from given ranges and not from a deck."""
    with quietly():
        game = require("pyspiel").load_game(description)
    options = game.get_parameters()
    if any(options.get(name) for name in ("handReaches", "boardCards", "potSize")):
        return None
    state, seen_by = game.new_initial_state(), []
    deck = state.legal_actions() * (2 if options.get("suit_isomorphism") else 1)
    while state.is_chance_node():
        cards, seats = state.legal_actions(), range(game.num_players())
        one, state = state.child(cards[-1]), state.child(cards[0])
        seen_by.append(
            frozenset(
                s for s in seats if one.information_state_string(s) != state.information_state_string(s)
            )
        )
    return _PokerTable(tuple(deck), tuple(seen_by))


def _with_other_hands(state: Any, table: _PokerTable, seat: int, rng: Rng) -> Any:
    """Replay a poker game with the cards that `seat` has not seen dealt anew.

    OpenSpiel's own redraws crash with three players, and forget a rank's second card when suits are merged.
    """
    steps = state.full_history()
    actions, unseen = [step.action for step in steps], [*table.deck]
    secret = [place for place, seats in enumerate(table.seen_by) if seat not in seats]
    for place, step in enumerate(steps):
        if step.player == CHANCE and place not in secret:
            unseen.remove(step.action)
    for place in secret:
        actions[place] = unseen.pop(rng.integers(len(unseen)))
    return _after(state.get_game().new_initial_state(), actions)
