"""Phase 2. Give the leaf a node, and take one of its untried moves."""

from playout._cursor import OVER, Cursor, Fault
from playout.engine.memory import allocate
from playout.engine.nodes import CHILD_OFFSET, EDGE_BYTES, NODE_BYTES, Node, edge_at, totals_of
from playout.engine.select import take
from playout.engine.simulate import accept_scores
from playout.engine.state import Worker, hold, let_go, step_at
from playout.native.primitives import call, clear_bytes, copy_bytes, publish, scale_down, scramble
from playout.native.rng import draw_below
from playout.native.structs import Array, address_of, view

# Most nodes are visited only a few times, so a wide one lists its moves in instalments.
_FIRST_INSTALMENT = 9
_GROWTH = 4


def expand(worker: Worker) -> bool:
    if not worker.leaf and not (describe(worker) and attach_leaf(worker)):
        return False
    search, node = worker.search, view(Node, worker.leaf)
    if node.tried == node.listed < node.legal and not (describe(worker) and _list_more(worker, node)):
        return False
    hold(search, node)
    # Another thread may have taken the last one; then selection goes on from here.
    if node.tried < node.listed:
        take(worker, node, node.tried)
        node.tried += 1
    let_go(search, node)
    return True


def describe(worker: Worker) -> bool:
    """Ask the game about the position at the path's end, and check its answer."""
    cursor = worker.cursor
    if not call(cursor.describe, cursor.describe_argument):
        return False
    if cursor.player == OVER:
        return accept_scores(worker)
    if _has_duplicate(cursor, worker.codes):
        cursor.fault = Fault.RULES
        return False
    return True


def new_node(worker: Worker) -> int:
    """A node for the position that the cursor describes, or 0 if memory ran out."""
    cursor = worker.cursor
    legal = 0 if cursor.player == OVER else cursor.count
    listed = legal if legal < _FIRST_INSTALMENT else _FIRST_INSTALMENT
    header = NODE_BYTES + 8 * cursor.players
    address = allocate(worker.arena, header + listed * EDGE_BYTES)
    if not address:
        cursor.fault = Fault.MEMORY
        return 0
    node = view(Node, address)
    node.visits = node.own = node.tried = node.listed = node.lock = 0
    node.edges = address + header
    node.legal = legal
    node.player = cursor.player
    for seat in range(cursor.players):
        totals_of(node)[seat] = 0.0 if legal else cursor.scores[seat]
    _draw_edges(cursor, node, legal, listed)
    return address


def attach_leaf(worker: Worker) -> bool:
    """Hang a new node on the path's last edge, unless another thread was quicker."""
    address = new_node(worker)
    if not address:
        return False
    view(Node, address).own = 1
    step = step_at(worker, worker.depth - 1)
    hold(worker.search, step.node)
    edge = edge_at(step.node, step.edge)
    if not edge.child:
        publish(address_of(edge) + CHILD_OFFSET, address)
    worker.leaf = edge.child
    let_go(worker.search, step.node)
    return True


def _list_more(worker: Worker, node: Node) -> bool:
    cursor = worker.cursor
    hold(worker.search, node)
    if node.tried == node.listed < node.legal:
        wanted = node.listed * _GROWTH
        listed = node.legal if node.legal < wanted + wanted // 2 else wanted
        unlisted = _drop_listed(cursor, node, worker.codes)
        edges = allocate(worker.arena, listed * EDGE_BYTES)
        if not edges:
            cursor.fault = Fault.MEMORY
        elif cursor.player != node.player or node.listed + unlisted != node.legal:
            cursor.fault = Fault.RULES  # the same moves have led to another position
        else:
            copy_bytes(edges, node.edges, node.listed * EDGE_BYTES)
            node.edges = edges
            _draw_edges(cursor, node, unlisted, listed)
    let_go(worker.search, node)
    return not cursor.fault


def _draw_edges(cursor: Cursor, node: Node, candidates: int, listed: int) -> None:
    """Fill the node's edges up to `listed` with moves drawn at random from the cursor's first ones."""
    moves = cursor.moves
    for index in range(node.listed, listed):
        drawn = draw_below(cursor.rng, candidates)
        edge = edge_at(node, index)
        edge.total = 0.0
        edge.visits = edge.pending = edge.child = 0
        edge.move = moves[drawn]
        candidates -= 1
        moves[drawn] = moves[candidates]
    node.listed = listed


def _has_duplicate(cursor: Cursor, table: Array[int]) -> bool:
    moves = cursor.moves
    ascending = True
    for index in range(1, cursor.count):
        ascending &= moves[index - 1] < moves[index]
    if ascending:
        return False
    slots = _clear_set(table, cursor.count)
    for index in range(cursor.count):
        slot = _find(table, slots, moves[index])
        if table[slot]:
            return True
        table[slot], table[slot + 1] = 1, moves[index]
    return False


def _drop_listed(cursor: Cursor, node: Node, table: Array[int]) -> int:
    """Keep only the cursor's moves that have no edge yet, and count them."""
    slots = _clear_set(table, node.listed)
    for index in range(node.listed):
        move = edge_at(node, index).move
        slot = _find(table, slots, move)
        table[slot], table[slot + 1] = 1, move
    moves, kept = cursor.moves, 0
    for index in range(cursor.count):
        moves[kept] = moves[index]
        kept += 1 - table[_find(table, slots, moves[index])]
    return kept


def _clear_set(table: Array[int], members: int) -> int:
    """A hash set of (used, move) pairs that stays half empty. Returns its number of slots."""
    slots = 2 * members + 1
    clear_bytes(address_of(table), 16 * slots)
    return slots


def _find(table: Array[int], slots: int, move: int) -> int:
    """Where `move` is, or would go."""
    slot = scale_down(scramble(move), slots)
    while table[2 * slot] and table[2 * slot + 1] != move:
        slot = slot + 1 if slot + 1 < slots else 0
    return 2 * slot
