"""Refuses a position whose copies would play another game than it does."""

import time
import weakref
from typing import Any

from playout.contract import randomness
from playout.contract.game import Game, is_compiled
from playout.contract.objects.addresses import TiedError, refuse_pythons_ids, refuse_stale_ids
from playout.contract.objects.copying import Copier
from playout.contract.objects.reach import Reach, reach_in, reach_of
from playout.contract.objects.walking import Visit, walk
from playout.contract.random_games import random_positions
from playout.contract.sharing import transcript
from playout.contract.traits import Traits
from playout.contract.watchdog import stopping_endless_loops
from playout.native.rng import Rng

_TRIAL_MOVES, _TRIAL_SECONDS = 200, 0.5
_COMPARED_GAMES = 8
_TRIED = "whether play ties anything to an address"


def require_faithful_root(state: Game, traits: Traits) -> None:
    if hasattr(state, "_playout_refuse_lost_edits") and not traits.costly:
        state._playout_refuse_lost_edits()
    reach = reach_of(type(state))
    reach = reach if reach.has_met_position else reach_in(state)
    if traits.costly or not (reach.calls_id or reach.weak_tables):
        return
    reach.refresh()
    _require_untied(state, traits, reach)
    if _TRIED not in reach.notes:
        _try_later_positions(state, traits, reach)
        reach.notes[_TRIED] = True


def _try_later_positions(state: Game, traits: Traits, reach: Reach) -> None:
    """A table may be empty until play fills it."""
    deadline, start = time.monotonic() + _TRIAL_SECONDS, randomness.with_fresh_luck(state, 0)
    try:
        with randomness.following(start, Rng(0)), stopping_endless_loops():
            for later in random_positions(start, Rng(0), _TRIAL_MOVES):
                _require_untied(later, traits, reach, is_refreshed=False)
                if time.monotonic() > deadline:
                    break
    except TiedError:
        raise
    except Exception:  # the search reports a fault in the rules, with its moves
        return
    finally:
        for record in () if reach.searches else reach.changed():
            record.restore()


def _require_untied(state: Game, traits: Traits, reach: Reach, *, is_refreshed: bool = True) -> None:
    if reach.calls_id and is_compiled(state):
        # This covers the ids that a copy leaves behind.
        refuse_pythons_ids(state, reach, is_refreshed=is_refreshed)
    elif reach.calls_id:
        refuse_stale_ids(state, state.copy(), reach, is_refreshed=is_refreshed)
    if reach.weak_tables:
        _refuse_weak_entries(state, traits, reach)


def _refuse_weak_entries(state: Game, traits: Traits, reach: Reach) -> None:
    owned = {id(one.value): one for one in walk(state, reach.shared) if one.anatomy.blank}
    for name, table in [*reach.weak_tables]:
        is_by_value = isinstance(table, weakref.WeakValueDictionary)
        held = [owned[id(one)] for one in (table.values() if is_by_value else table) if id(one) in owned]
        # The rules would be handed the original, which does no harm only if it is a mere value.
        held = [one for one in held if not (is_by_value and _is_value(one.value))]
        if held and (is_by_value or _needs_entries(state, traits, reach, table, held)):
            raise TiedError(
                f"`{name}` is a {type(table).__name__} that all positions share, and it holds "
                f"`{held[0].path()}`, but not a copy of that. Keep it in an attribute that __init__ makes "
                "for each game."
            )


def _is_value(value: Any) -> bool:
    cls: Any = type(value)
    return cls.__eq__ is not object.__eq__ and cls.__hash__ is not None


def _needs_entries(state: Game, traits: Traits, reach: Reach, table: Any, keys: list[Visit]) -> bool:
    """Whether a copy plays differently once it is given the original's entries. With a cache it does not."""
    is_set = isinstance(table, weakref.WeakSet)
    entries = [(key.value, None if is_set else table[key.value]) for key in keys]
    for seed in range(_COMPARED_GAMES):
        heir, own = Copier(reach).copy((state, entries))  # its entries go when it does
        for key, value in own:
            table.update([key] if is_set else {key: table.get(key, value)})
        told = transcript(state.copy(), traits, seed)
        if told != transcript(heir, traits, seed):
            return told == transcript(state.copy(), traits, seed)  # or else no game repeats itself
    return False
