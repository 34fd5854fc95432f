"""The terms of each move's selection score, for the viewer."""

import ctypes

from playout.contract.validation import Turn
from playout.engine.search.variant import Variant
from playout.engine.selection.exploration import exploration_constant, legal_visits
from playout.engine.selection.rule import Terms
from playout.engine.tree.nodes import LOCK_OFFSET, TreeNode, edge_at, words_of
from playout.engine.tree.state import Search
from playout.native.primitives import lock, unlock
from playout.native.structs import address_of, view

TERMS_BYTES = ctypes.sizeof(Terms)


def write_terms(search: Search, node: TreeNode, target: int, room: int, ahead: int, variant: Variant) -> int:
    """Write the `Terms` of up to `room` edges to zeroed memory at `target`, and return their number.

    Where legal moves vary, each has its own N, which selection raises before it chooses. `ahead` is added to
    N: 1 for the next choice, and 0 for the one just made.
    """
    count = 0
    lock(address_of(node) + LOCK_OFFSET)
    for index in range(node.tried):
        edge, terms = edge_at(node, index), view(Terms, target + count * TERMS_BYTES)
        available = words_of(edge)[search.availability_word] if variant.is_redrawn else 0.0
        # Another seat's moves may be chosen elsewhere, and then are never counted as available here.
        varies = variant.is_redrawn and node.turn == Turn.CHOICE
        if not node.waiting and count < room and (available or not varies):
            terms.move = edge.move
            terms.parent_visits = (
                legal_visits(node, available + ahead) if varies else float(node.visits + node.own)
            )
            terms.constant = exploration_constant(search, node)
            variant.rule.explain(search, node, index, terms)
            count += 1
    unlock(address_of(node) + LOCK_OFFSET)
    return count
