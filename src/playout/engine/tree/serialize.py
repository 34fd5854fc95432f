"""The nodes as a flat stream of 64-bit words that holds no address. `docs/saving.md` gives the format."""

from playout.contract.cursor import OVER, Call, add_to_trail, begin_trail, call_game
from playout.contract.features import LARGEST_INDEX
from playout.contract.validation import LONGEST_GAME, Turn
from playout.engine.tree.arena import allocate
from playout.engine.tree.nodes import (
    CUT,
    EDGE_WORDS,
    MOST_PLIES,
    MOST_VISITS,
    NODE_BYTES,
    PROVEN,
    UNVALUED,
    Edge,
    TreeNode,
    edge_at,
    header_bytes,
    totals_of,
    words_of,
)
from playout.engine.tree.state import Search, Worker, step_at
from playout.engine.tree.transpositions import SHARD_BYTES, SHARDS, find_node, insert_node
from playout.engine.tree.traverse import begin_walk, enter, next_edge, next_node
from playout.native.primitives import clear_bytes, copy_bytes, scramble
from playout.native.structs import address_of, floats_at, ints_at, view

NODE_WORDS = 7  # then a total for each seat
NO_CHILD, CHILD_FOLLOWS, CHILD_SHARED = 0, 1, 2


def write_stream(worker: Worker, root: TreeNode, target: int) -> int:
    """Write the nodes depth first, unless `target` is 0. Returns their size in bytes."""
    search = worker.search
    begin_walk(worker, root)
    current, size = address_of(root), 0
    while current:
        node = view(TreeNode, current)
        if target:
            _write_node(search, node, target + size)
        size += _size(search, node)
        current = next_node(worker)
    return size


def _write_node(search: Search, node: TreeNode, target: int) -> None:
    words, numbers = ints_at(target), floats_at(target)
    words[0] = (
        node.player
        | node.proven << 8
        | node.waiting << 10
        | node.turn << 12
        | node.best << 16
        | node.own << 32
    )
    notes = node.notes if search.is_redrawn else 0  # a foreseen edge is not saved
    words[1] = node.legal | node.listed << 16 | node.tried << 32 | notes << 48
    words[2], words[3], words[4] = node.visits, node.weight, node.key
    numbers[5], numbers[6] = node.lower, node.upper
    copy_bytes(target + 8 * NODE_WORDS, address_of(totals_of(node)), 8 * search.players)
    for index in range(node.listed):
        edge, at = edge_at(node, index), NODE_WORDS + search.players + index * node.edge_words
        link = CHILD_SHARED if edge.shared else CHILD_FOLLOWS if edge.child else NO_CHILD
        words[at], numbers[at + 1] = edge.move, edge.total
        words[at + 2] = edge.visits | edge.plies << 40 | edge.verdict << 56 | link << 60
        words[at + 3] = view(TreeNode, edge.child).key if edge.shared else 0
        extra = node.edge_words - EDGE_WORDS
        copy_bytes(target + 8 * (at + EDGE_WORDS), address_of(edge) + 8 * EDGE_WORDS, 8 * extra)


def read_stream(worker: Worker, source: int, end: int) -> int:
    """Build the nodes, and return the root; or 0 if the stream is not one that `write_stream` can write."""
    root = _read_node(worker, source, end)
    if not root:
        return 0
    begin_walk(worker, view(TreeNode, root))
    source += _size(worker.search, view(TreeNode, root))
    while address := next_edge(worker):
        edge = view(Edge, address)
        if not edge.shared:
            edge.child = _read_node(worker, source, end) if worker.depth <= LONGEST_GAME else 0
            if not edge.child:
                return 0
            source += _size(worker.search, view(TreeNode, edge.child))
            enter(worker, view(TreeNode, edge.child))
    return root if source == end and _link_shared(worker, view(TreeNode, root)) else 0


def _size(search: Search, node: TreeNode) -> int:
    return 8 * (NODE_WORDS + search.players + node.listed * node.edge_words)


def _read_node(worker: Worker, source: int, end: int) -> int:
    search, words, numbers = worker.search, ints_at(source), floats_at(source)
    if source + 8 * NODE_WORDS > end:
        return 0
    listed, header = words[1] >> 16 & 0xFFFF, header_bytes(search.players)
    address = allocate(worker.arena, header + 8 * listed * search.edge_words)
    if not address:
        return 0
    node = view(TreeNode, address)
    # A bit field keeps only the low bits of what it is given, so these need no masks.
    node.player, node.proven, node.best, node.own = words[0], words[0] >> 8, words[0] >> 16, words[0] >> 32
    node.turn, node.legal, node.listed, node.tried = words[0] >> 12, words[1], listed, words[1] >> 32
    node.visits, node.weight, node.key = words[2], words[3], words[4]
    node.lower, node.upper = numbers[5], numbers[6]
    node.waiting = UNVALUED if words[0] >> 10 & 3 and search.is_evaluated else 0
    node.edges, node.edge_words, node.lock = address + header, search.edge_words, 0
    node.notes = words[1] >> 48 if search.is_redrawn else 0
    if source + _size(search, node) > end or not _is_sound(search, node):
        return 0
    copy_bytes(address + NODE_BYTES, source + 8 * NODE_WORDS, 8 * search.players)
    for index in range(listed):
        edge, at = edge_at(node, index), NODE_WORDS + search.players + index * node.edge_words
        counts, link = words[at + 2], words[at + 2] >> 60
        edge.move, edge.total, edge.pending = words[at], numbers[at + 1], 0
        edge.visits, edge.plies = counts & MOST_VISITS, counts >> 40 & MOST_PLIES
        edge.verdict = counts >> 56 & 3
        # Until the child is built, `child` holds the link's kind, or the key of a shared node.
        edge.shared, edge.child = link == CHILD_SHARED, words[at + 3] if link == CHILD_SHARED else link
        untried_link = link != NO_CHILD and index >= node.tried
        unproven_best = node.best == index + 1 and (edge.verdict != PROVEN or not edge.visits)
        unfindable = edge.shared and not (search.table and edge.child)
        if edge.verdict > CUT or untried_link or unproven_best or unfindable:
            return 0
        extra = node.edge_words - EDGE_WORDS
        copy_bytes(address_of(edge) + 8 * EDGE_WORDS, source + 8 * (at + EDGE_WORDS), 8 * extra)
        if node.waiting and not 0 <= words_of(edge)[search.prior_word] <= LARGEST_INDEX:
            return 0
        worker.arena.used += worker.cursor.position_bytes if edge.visits else 0
    if node.key and (not search.table or insert_node(search, worker.arena, node) != address):
        return 0
    return address


def _is_sound(search: Search, node: TreeNode) -> bool:
    """Whether a loaded node's counts and flags agree with each other, and with this search."""
    if node.player == OVER:
        return node.proven == 1 and not (node.legal or node.listed or node.tried or node.best)
    counted = node.best <= node.tried <= node.listed <= node.legal and node.listed > 0
    if search.is_redrawn or node.turn == Turn.SAMPLED:
        complete = node.listed == node.legal and node.turn < Turn.CUT_OFF
    elif node.turn == Turn.CHANCE:
        complete = node.tried == node.legal and search.probability_word != 0
    else:
        complete = node.turn == Turn.CHOICE and (not search.lists_all or node.tried == node.legal)
    has_proof = node.proven == 0 or (node.proven == 1 and node.best != 0)
    return counted and complete and node.player < search.players and has_proof


def _link_shared(worker: Worker, root: TreeNode) -> bool:
    """Replace the key on each shared edge by the address of its node. False if one is missing."""
    begin_walk(worker, root)
    while address := next_edge(worker):
        edge = view(Edge, address)
        if not edge.shared:
            enter(worker, view(TreeNode, edge.child))
            continue
        edge.child = find_node(worker.search, edge.child)
        if not edge.child:
            return False
    return True


def renew_keys(worker: Worker) -> bool:
    """Ask a compiled game for the key of each loaded node, since keys may differ between its builds."""
    search, cursor = worker.search, worker.cursor
    cursor.wants_sample = False
    clear_bytes(search.table, SHARDS * SHARD_BYTES if search.table else 0)
    begin_walk(worker, search.root)
    current = address_of(search.root)
    while current:
        node = view(TreeNode, current)
        # The trail already leads to the node's parent, which was described before it.
        begin_trail(cursor, max(worker.depth - 2, 0))
        if worker.depth > 1:
            step = step_at(worker, cursor.length)
            add_to_trail(cursor, edge_at(step.node, step.edge).move, 0)
        if node.player != OVER and not call_game(cursor, Call.DESCRIBE):
            return False
        if node.key:
            node.key = cursor.key
            # Two saved nodes may now have one key. They must stay distinct, so the later gets another.
            while find_node(search, node.key):
                node.key = scramble(node.key + 1) | 1
            insert_node(search, worker.arena, node)
        current = next_node(worker)
    return True
