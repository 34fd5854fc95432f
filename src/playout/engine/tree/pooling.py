"""Adds the root of a tree that grew apart to the root of the main one; see `driver/crews.py`."""

from playout.contract.validation import Turn
from playout.engine.tree.growing import edge_for
from playout.engine.tree.nodes import Edge, TreeNode, edge_at, totals_of, words_of
from playout.engine.tree.state import Worker


def pool_roots(worker: Worker, own: TreeNode, pooled: TreeNode) -> int:
    """Add a crew's `own` root to the main one. Returns 0 after a fault.

    `pooled` holds what has been added before, so that nothing counts twice.
    """
    search, main = worker.search, worker.search.root
    for index in range(own.tried):
        edge = edge_at(own, index)
        at_main = edge_for(worker, main, edge.move, index)
        at_pooled = edge_for(worker, pooled, edge.move, index)
        if at_main < 0 or at_pooled < 0:
            return 0
        target, before = edge_at(main, at_main), edge_at(pooled, at_pooled)
        target.visits += edge.visits - before.visits
        target.total += edge.total - before.total
        before.visits, before.total = edge.visits, edge.total
        if search.seat_words:
            for seat in range(search.players):
                _pool_word(target, edge, before, search.seat_words + seat)
        if search.spread_word:
            _pool_word(target, edge, before, search.spread_word)
        if main.turn == Turn.CHOICE:
            _pool_word(target, edge, before, search.availability_word)
        elif main.turn == Turn.CHANCE:
            words_of(target)[search.probability_word] = words_of(edge)[search.probability_word]
    main.visits += own.visits - pooled.visits
    main.weight += own.weight - pooled.weight
    pooled.visits, pooled.weight = own.visits, own.weight
    for seat in range(search.players):
        totals_of(main)[seat] += totals_of(own)[seat] - totals_of(pooled)[seat]
        totals_of(pooled)[seat] = totals_of(own)[seat]
    return 1


def _pool_word(target: Edge, edge: Edge, before: Edge, word: int) -> None:
    words_of(target)[word] += words_of(edge)[word] - words_of(before)[word]
    words_of(before)[word] = words_of(edge)[word]
