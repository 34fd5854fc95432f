"""Checks an OpenSpiel game by random play, with the caller's options.

A game that is labelled as perfect information must hide nothing. In any other, the redraw of hidden
information must keep what the player has seen, and give each deal its true odds.
"""

import collections
import contextlib
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from playout.adapters._isolation import CrashError, isolated
from playout.adapters._libraries import require
from playout.adapters._openspiel_redraws import is_dealing, redrawn, view
from playout.contract.randomness import SEEDS
from playout.native.rng import Rng

_STEPS, _COMPARED_STEPS = 150, 40
_OPENING, _LATER_STRIDE = 20, 7  # secrets are mostly dealt early, so later positions are only sampled
_STARTS_TRIED, _OUTCOMES_TRIED, _MOVES_TRIED = 8, 16, 3
_MOST_DEALS, _REDRAWS = 3000, 400
_MOST_DEVIATIONS = 6  # chance alone hardly ever strays so far
_NO_REDRAW = "it has hidden information, and OpenSpiel has no way to redraw it"
_REDRAW = "OpenSpiel's way to redraw its hidden information"
_LABEL = "it is labelled as perfect information, but"
# Trials cannot show these flaws, or not reliably.
_KNOWN_FLAWS = {
    "oh_hell": "gives away which cards were not dealt",
    "euchre": "gives away which cards are in the kitty",
    "colored_trails": "gives away the other proposer's offer",
    "hearts": "deals hands that contradict the play so far, which can crash the process",
}


class Findings(NamedTuple):
    flaw: str | None = None  # why a search would be unsound
    has_late_chance: bool = False  # after a decision
    has_sound_views: bool = True  # whether a redraw also keeps the views of the seats that are not to move


_findings: dict[tuple[Any, ...], Findings] = {}


def findings_for(game: Any) -> Findings:
    """Each game is tried once, in a process of its own."""
    kind = game.get_type()
    is_hidden = kind.information.name == "IMPERFECT_INFORMATION"
    if kind.short_name in _KNOWN_FLAWS:
        return Findings(f"{_REDRAW} {_KNOWN_FLAWS[kind.short_name]}")
    if is_hidden and kind.dynamics.name != "SEQUENTIAL":
        return Findings(_NO_REDRAW)
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return Findings(_NO_REDRAW if is_hidden else None)  # its draws cannot be repeated, so not compared
    if kind.short_name == "bridge":  # else each redraw solves a double-dummy problem
        game = require("pyspiel").load_game("bridge(use_double_dummy_result=false)")
    key = type(game), str(game)
    if key not in _findings or str(game) == "efg_game()":  # all that are read from text have that name
        try:
            _findings[key] = isolated(lambda: _try_redraws(game) if is_hidden else _try_labels(game))
        except CrashError as crash:
            return Findings(f"with these options, a trial of it {crash}")
    return _findings[key]


def _step(state: Any, rng: Rng) -> None:
    def choice(seat: int) -> int:
        moves = state.legal_actions(seat) or [-1]
        return int(moves[int(rng.random() * len(moves))])

    if state.is_chance_node():
        outcomes = state.legal_actions()  # far quicker than their odds, where they are thousands
        state.apply_action(outcomes[int(rng.random() * len(outcomes))])
    elif state.is_simultaneous_node():
        state.apply_actions([*map(choice, range(state.num_players()))])
    else:
        state.apply_action(choice(state.current_player()))


def _positions(game: Any) -> Iterator[Any]:
    """Unfinished positions, from as many random games as it takes."""
    state, rng = game.new_initial_state(), Rng(0)
    for _ in range(0 if state.is_terminal() else _STEPS):
        state = game.new_initial_state() if state.is_terminal() else state
        yield state
        _step(state, rng)


def _try_labels(game: Any) -> Findings:
    """Check a game that claims perfect information."""
    has_late_chance, rng = False, Rng(1)
    for luck in range(_STARTS_TRIED):
        one, other = game.new_initial_state(), game.new_initial_state()
        if not one.is_terminal() and _facts(one) == _facts(other) and _diverge(one, other, luck):
            return Findings(f"{_LABEL} it draws outside its chance nodes, so a copy may hold its future")
    for number, state in enumerate(_positions(game)):
        has_late_chance |= state.is_chance_node() and not is_dealing(state)
        may_hide = state.is_chance_node() or (game.num_players() > 1 and not state.is_simultaneous_node())
        if may_hide and (number < _OPENING or number % _LATER_STRIDE == 0) and _hides_its_choice(state, rng):
            what = "what chance has dealt" if state.is_chance_node() else "another player's move"
            return Findings(f"{_LABEL} its observations do not show {what}")
    return Findings(None, has_late_chance)


def _hides_its_choice(state: Any, rng: Rng) -> bool:
    """Whether two actions look alike to the next player, and yet the game goes on differently."""
    actions, actor, luck = state.legal_actions(), state.current_player(), rng.integers(SEEDS)
    rng.shuffle(actions)
    alike: dict[Any, Any] = {}
    for action in actions[: _OUTCOMES_TRIED if state.is_chance_node() else _MOVES_TRIED]:
        later, same_luck = state.child(action), Rng(luck)
        for _ in range(_COMPARED_STEPS):
            if not later.is_chance_node() and later.current_player() != actor:
                break
            _step(later, same_luck)
        else:
            continue
        if not later.is_terminal() and (shown := _shown(later)):
            other = alike.setdefault((shown, len(later.history())), later)
            if other is later or (not state.is_chance_node() and _is_remembered(other, later)):
                continue
            if _diverge(other.clone(), later, luck):
                return True
    return False


def _is_remembered(one: Any, other: Any) -> bool:
    """An observation may leave out a public move, which the information state then has."""
    seat = max(one.current_player(), 0)
    return bool(one.get_game().get_type().provides_information_state_string) and (
        view(one, seat, remembers=True) != view(other, seat, remembers=True)
    )


def _shown(state: Any) -> tuple[Any, ...]:
    """What the seats to move observe, with their legal actions. Empty if the game has no observations."""
    kind = state.get_game().get_type()
    seats = range(state.num_players()) if state.is_simultaneous_node() else [state.current_player()]
    shown: list[Any] = []
    for seat in seats:
        with contextlib.suppress(Exception):  # a search needs no observations, so broken ones are no flaw
            if kind.provides_observation_string or kind.provides_information_state_string:
                shown.append(view(state, seat, remembers=not kind.provides_observation_string))
            if kind.provides_observation_tensor:
                shown.append(tuple(state.observation_tensor(seat)))
    return (*shown, *((seat, *state.legal_actions(seat)) for seat in seats)) if shown else ()


def _facts(state: Any) -> tuple[Any, ...]:
    has_mover = not state.is_terminal() and not state.is_chance_node()
    return state.current_player(), tuple(state.returns()), has_mover and _shown(state)


def _diverge(one: Any, other: Any, luck: int) -> bool:
    """Whether two states come to look or score differently under the same random play."""
    sides = (one, Rng(luck)), (other, Rng(luck))
    for _ in range(_COMPARED_STEPS):
        for state, rng in sides:
            _step(state, rng)
        if _facts(one) != _facts(other):
            return True
        if one.is_terminal():
            break
    return False


def _try_redraws(game: Any) -> Findings:
    kind, rng = game.get_type(), Rng(1)
    first = next((state for state in _positions(game) if not state.is_chance_node()), None)
    if first is None:
        return Findings()
    try:
        redrawn(first, first.current_player(), rng)
    except RuntimeError:
        return Findings(_NO_REDRAW)
    remembers = kind.provides_information_state_string
    if not remembers and not kind.provides_observation_string:
        return Findings("it has hidden information, and does not say what a player sees")

    def known(state: Any) -> tuple[Any, ...]:
        seat = state.current_player()
        return seat, seat >= 0 and view(state, seat, remembers=remembers), state.legal_actions()

    has_changed, has_sound_views = False, True
    for state in _positions(game):
        for seat in range(game.num_players()):
            twin = redrawn(state, seat, rng)
            has_changed |= not is_dealing(state) and str(twin) != str(state)
            if seat == state.current_player() and known(twin) != known(state):
                return Findings(f"{_REDRAW} changes what the player has seen")
            has_sound_views &= is_dealing(state) or _look_alike(state, twin, seat, remembers)
    deals = _opening_deals(game)
    if deals is None and not has_changed:
        return Findings(f"{_REDRAW} leaves it as it truly is")
    if deals and not _has_true_odds(deals, [known(state) for state, _ in deals], rng):
        return Findings(f"{_REDRAW} does not give each deal its true odds")
    return Findings(has_sound_views=has_sound_views)


def _look_alike(one: Any, other: Any, seat: int, remembers: bool) -> bool:
    try:
        return view(one, seat, remembers=remembers) == view(other, seat, remembers=remembers)
    except Exception:  # a game need only answer for the player to move
        return False


def _opening_deals(game: Any) -> list[tuple[Any, float]] | None:
    """Each position of the first decision, with its probability; None if they are too many."""
    waiting, deals, count = [(game.new_initial_state(), 1.0)], [], 0
    while waiting:
        state, weight = waiting.pop()
        if state.is_chance_node():
            outcomes = state.chance_outcomes()
            if (count := count + len(outcomes)) > _MOST_DEALS:
                return None
            waiting += [(state.child(outcome), weight * odds) for outcome, odds in outcomes]
        elif not state.is_terminal():
            deals.append((state, weight))
    return deals


def _has_true_odds(deals: list[tuple[Any, float]], views: list[Any], rng: Rng) -> bool:
    """Before anyone has acted, what a player should believe follows from the odds of the deal alone."""
    for chosen in {0, len(deals) // 2}:
        state, expected = deals[chosen][0], collections.defaultdict[str, float](float)
        for (deal, weight), seen in zip(deals, views, strict=True):
            if seen == views[chosen]:
                expected[str(deal)] += weight
        total, seat = sum(expected.values()), state.current_player()
        drawn = collections.Counter(str(redrawn(state, seat, rng)) for _ in range(_REDRAWS))
        if not drawn.keys() <= expected.keys():
            continue  # its text tells more than the deal, so they cannot be matched
        for text, weight in expected.items():
            mean = _REDRAWS * weight / total
            if abs(drawn[text] - mean) > _MOST_DEVIATIONS * math.sqrt(mean + 1):
                return False
    return True
