"""Depth-first walks over the nodes. The stack is the worker's path, so no depth needs recursion."""

from playout.contract.cursor import OVER
from playout.contract.validation import LONGEST_GAME, Turn
from playout.engine.tree.arena import allocate
from playout.engine.tree.nodes import PROVEN, Edge, TreeNode, edge_at, header_bytes, totals_of, words_of
from playout.engine.tree.state import Worker, step_at
from playout.engine.tree.transpositions import find_node, insert_node
from playout.native.primitives import copy_bytes
from playout.native.structs import address_of, ints_at, view

# How a stretch of copying ends. 0 means that the system had no memory left.
COPIED, UNFINISHED, TOO_BIG = 1, 2, 3


def begin_walk(worker: Worker, root: TreeNode) -> None:
    worker.depth = 0
    enter(worker, root)


def enter(worker: Worker, node: TreeNode) -> None:
    step = step_at(worker, worker.depth)
    step.node = node
    step.edge = -1
    worker.depth += 1


def next_edge(worker: Worker) -> int:
    """The address of the next edge that has a node, going back up as needed; 0 at the end."""
    while worker.depth:
        step = step_at(worker, worker.depth - 1)
        step.edge += 1
        if step.edge >= step.node.tried:
            worker.depth -= 1
        elif edge_at(step.node, step.edge).child:
            return address_of(edge_at(step.node, step.edge))
    return 0


def next_node(worker: Worker) -> int:
    """Enter the next node, and return its address; 0 at the end. Each node comes once."""
    while address := next_edge(worker):
        edge = view(Edge, address)
        if not edge.shared:
            enter(worker, view(TreeNode, edge.child))
            return edge.child
    return 0


def begin_copy(worker: Worker, root: TreeNode) -> int:
    """Copy another search's node into this worker's. Returns the copy, or 0 if memory ran out."""
    address = _copy_node(worker, root)
    if address:
        begin_walk(worker, view(TreeNode, address))
    return address


def continue_copy(worker: Worker, least_visits: int, nodes: int) -> int:
    """Copy up to `nodes` more nodes. One with under `least_visits` is dropped, but its edge stays."""
    for _ in range(nodes):
        address = next_edge(worker)
        if not address:
            return COPIED
        edge = view(Edge, address)
        child = view(TreeNode, edge.child)
        edge.child = find_node(worker.search, child.key) if child.key else 0
        edge.shared = edge.child != 0
        # In a joint move, the first edge holds the child of all the seat's choices, so the child's visits
        # count. A node at the horizon is dropped, since the horizon moves on with the root.
        together = step_at(worker, worker.depth - 1).node.turn == Turn.SIMULTANEOUS
        kept = (child.visits if together else edge.visits) >= least_visits and child.turn != Turn.CUT_OFF
        if not edge.shared and kept and worker.depth < LONGEST_GAME:
            edge.child = _copy_node(worker, child)
            if not edge.child:
                return 0
            enter(worker, view(TreeNode, edge.child))
        if worker.arena.used > worker.arena.limit:
            return TOO_BIG
    return UNFINISHED


def _copy_node(worker: Worker, node: TreeNode) -> int:
    search = worker.search
    header, edges = header_bytes(search.players), node.listed * node.edge_words * 8
    address = allocate(worker.arena, header + edges)
    if not address:
        return 0
    copy_bytes(address, address_of(node), header)
    copy_bytes(address + header, node.edges, edges)
    copy = view(TreeNode, address)
    copy.edges, copy.notes = address + header, node.notes if search.is_redrawn else 0
    if worker.cursor.position_bytes:
        for index in range(node.tried):
            worker.arena.used += worker.cursor.position_bytes if edge_at(node, index).visits else 0
    return insert_node(search, worker.arena, copy) if node.key else address


def rescale(worker: Worker) -> None:
    """Turn each value v of a seat into `worker.spare[seat] + worker.values[seat] * v`.

    Proofs are kept, and bounds are reset.
    """
    search, shifts, factors = worker.search, worker.spare, worker.values
    begin_walk(worker, search.root)
    current = address_of(search.root)
    while current:
        node = view(TreeNode, current)
        for seat in range(search.players):
            count = 1 if node.player == OVER else node.weight
            totals_of(node)[seat] = count * shifts[seat] + factors[seat] * totals_of(node)[seat]
        if node.turn != Turn.CHANCE:
            node.lower, node.upper = search.lowest, search.highest
        for index in range(node.tried):
            _rescale_edge(worker, node, edge_at(node, index))
        current = next_node(worker)


def _rescale_edge(worker: Worker, node: TreeNode, edge: Edge) -> None:
    search, shifts, factors, words = worker.search, worker.spare, worker.values, words_of(edge)
    count = 1 if edge.verdict == PROVEN else edge.visits
    shift, factor = shifts[node.player], factors[node.player]
    edge.total = count * shift + factor * edge.total
    if search.seat_words:
        for seat in range(search.players):
            word = search.seat_words + seat
            words[word] = count * shifts[seat] + factors[seat] * words[word]
    # A rule's words are pairs of a total and a count.
    for word in range(search.rule_words, search.rule_words_end, 2):
        words[word] = words[word + 1] * shift + factor * words[word]
    if search.spread_word:
        words[search.spread_word] *= factor * factor
    if node.turn == Turn.SIMULTANEOUS:
        # A regret is a difference of scores. The words after it are scores, or 0 where none has been seen.
        words[search.regret_word] *= factor
        for word in range(search.regret_word + 1, search.weight_word or search.edge_words):
            words[word] = shift + factor * words[word] if words[word] else 0.0


def first_moves(worker: Worker, address: int, room: int) -> int:
    """Count the nodes that have moves, and write the first move of each to `address` while there is room."""
    begin_walk(worker, worker.search.root)
    current, count = address_of(worker.search.root), 0
    while current:
        node = view(TreeNode, current)
        if node.listed:
            if count < room:
                ints_at(address)[count] = edge_at(node, 0).move
            count += 1
        current = next_node(worker)
    return count
