"""Moving a tree's root on by one move, keeping what still holds."""

import reprlib
from typing import Any

from playout.api.options import Options
from playout.api.planning import objective_for, seeds_from
from playout.contract import turns, validation
from playout.contract.cursor import TURN_SHIFT, Rules
from playout.contract.game import Game
from playout.contract.randomness import drawing_from
from playout.contract.solutions import Solution
from playout.contract.validation import Turn
from playout.contract.values import first_difference, same
from playout.engine.driver.store import EdgeData, Store
from playout.engine.search import redrawn
from playout.native.rng import Rng


def advance(store: Store, options: Options, move: Any, state: Game | None) -> Store:
    """`state` is the position that the move has really led to, if the caller knows it."""
    rules, traits = store.rules, store.rules.traits
    if state is not None and type(state) is not type(rules.root):
        raise TypeError(
            f"state must be the {traits.name} that the move has led to, not {reprlib.repr(state)}"
        )
    # Values that were cut off a step earlier, or that knew less, would mislead the next search. So would keys
    # that hold a discount.
    stale = (
        options.horizon is not None or traits.hidden or (options.discount < 1 and store.plan.transpositions)
    )
    later = (_redrawn if traits.redrawn else _fixed)(store, options, move, state, not stale)
    shifts, factor = _change_of_scale(rules, later)
    if factor != 1 and not stale:
        later.rescale(shifts, factor)
    best = store.best
    if best and best.moves and options.horizon is None and same(best.moves[0], move):
        later.best = Solution(best.moves[1:], shifts[0] + factor * best.score)
    return later


def _fixed(store: Store, options: Options, move: Any, state: Game | None, keep: bool) -> Store:
    rules, root = store.rules, store.read(store.root)
    if root.turn == Turn.SAMPLED:
        code = rules.encode(move)
    else:
        legal = rules.root_moves()
        own = turns.among([other for _, other in legal], move)
        code = next(code for code, other in legal if other is own)
    later = rules.after(code)
    if state is not None and (differing := first_difference(later.root, state)):
        raise ValueError(
            f"state is not the position that {reprlib.repr(move)} leads to: `{differing}` differs"
        )
    return store.after(later, code, next((edge for edge in root.edges if edge.move == code and keep), None))


def _redrawn(store: Store, options: Options, move: Any, state: Game | None, keep: bool) -> Store:
    rules, traits = store.rules, store.rules.traits
    # The root's hidden part may be only a guess, in which another player's real move is not legal.
    if state is None or not traits.hidden:
        move = turns.legal_form(rules.root, traits, move)
    if state is None:
        state = rules.root.copy()
        with drawing_from(Rng(seeds_from(store.seeds[0], 1)[0])):
            validation.play(state, move)
    together, seat = store.search.root.turn == Turn.SIMULTANEOUS, rules.objective.seat
    codes = [*map(rules.encode, [*move[seat:], *move[:seat]] if together else [move])]
    later = rules.at(state, objective_for(state, traits, options))
    fresh = store.after(later, codes[0], None)
    edge = _sequel(store, fresh, codes, together) if keep and not (traits.sampled or fresh.is_over) else None
    return store.after(later, codes[0], edge) if edge else fresh


def _sequel(store: Store, fresh: Store, codes: list[int], together: bool) -> EdgeData | None:
    """The edge to the very position at the root of `fresh`."""
    address, joint = store.root, 0
    for code in codes:
        edges = store.read_exactly(address).edges if address else []
        address = next((edge.child for edge in edges if edge.move == code), 0)
        joint = store.call(redrawn.add_choice, joint, code) if together else 0
    cursor = fresh.threads[0].walker.cursor
    if not address or (cursor.wants_key and not cursor.key):
        return None
    label = store.call(redrawn.sequel_label, joint, cursor.player | cursor.turn << TURN_SHIFT, cursor.key)
    return next((edge for edge in store.read_exactly(address).edges if edge.move == label), None)


def _change_of_scale(rules: Rules, later: Store) -> tuple[list[float], float]:
    """Seen from the new root, a value v of the old one is `shifts[seat] + factor * v`."""
    tally = rules.objective.tally(rules.traits)
    if tally is None or later.is_over:
        return [0.0], 1.0
    tally = tally.leave(rules.root).arrive(later.rules.root)
    return [-offset / tally.weight for offset in tally.offsets], 1 / tally.weight
