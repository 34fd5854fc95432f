"""Asks a learned policy what it plays at a tree's root."""

import array
import ctypes
from typing import NamedTuple

from playout.contract.cursor import Call, Walker, begin_trail
from playout.contract.validation import Turn
from playout.contract.views import VIEW_SEED
from playout.engine.driver.store import Store
from playout.native.structs import address_of, read

# Where a policy reads parts that are only sometimes known, it has learned to play by a mixture over the rest.
_VIEWS = 16
_CALL = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)


class PolicyAnswer(NamedTuple):
    odds: dict[int, float]  # by code
    values: tuple[float, ...]  # by seat


def plays_by_policy(store: Store) -> bool:
    """Whether the model's policy chooses the root's move. It cannot speak for chance, or for another seat."""
    guide, root = store.plan.guide, store.search.root
    return bool(
        guide and guide.plays_alone and root.turn != Turn.CHANCE and root.player == store.rules.objective.seat
    )


def describe_root(store: Store, walker: Walker, number: int) -> None:
    """Have the game report the seat's view of that number. A fixed seed redraws what the seat cannot see."""
    cursor = walker.cursor
    begin_trail(cursor)
    cursor.luck_seed = VIEW_SEED + number
    if not _CALL(cursor.functions[Call.DESCRIBE])(cursor.arguments[Call.DESCRIBE]):
        store.rules.explain(walker)


def ask_policy(store: Store) -> PolicyAnswer:
    """It has a cursor of its own, so any thread may ask."""
    from playout.engine.driver.weights import Reader
    from playout.engine.network import layers

    rules = store.rules
    assert store.plan.guide
    walker, reader = rules.walker(0), Reader(store.plan.guide)
    cursor, activations = walker.cursor, address_of(reader.activations)
    views = _VIEWS if rules.traits.hidden else 1
    odds, totals = dict[int, float](), [0.0] * cursor.players
    values = array.array("d", totals)
    reader.attach(cursor)
    for number in range(views):
        describe_root(store, walker, number)
        store.call(layers.write_priors, activations, address_of(cursor))
        store.call(layers.write_values, activations, values.buffer_info()[0])
        codes, shares = read(cursor.moves, cursor.count), read(cursor.priors, cursor.count)
        for code, share in zip(codes, shares, strict=True):
            odds[code] = odds.get(code, 0.0) + share / views
        totals = [total + value / views for total, value in zip(totals, values, strict=True)]
    return PolicyAnswer(odds, tuple(totals))
