"""Allocating the tree's memory, and keeping a subtree while the rest is freed."""

from playout.engine.nodes import EDGE_BYTES, NODE_BYTES, Node, edge_at
from playout.engine.state import Arena, Worker, step_at
from playout.native.primitives import copy_bytes, release, reserve
from playout.native.structs import Array, address_of, ints_at, view

_SMALLEST_CHUNK = 16 << 10
_LARGEST_CHUNK = 16 << 20
_CHUNK_HEADER = 16


def allocate(arena: Arena, size: int) -> int:
    """The address of `size` bytes, or 0 if the system has no more."""
    if arena.top + size > arena.end and not _add_chunk(arena, size):
        return 0
    address = arena.top
    arena.top = address + size
    return address


def _add_chunk(arena: Arena, needed: int) -> bool:
    size = arena.size + _SMALLEST_CHUNK
    size = _LARGEST_CHUNK if size > _LARGEST_CHUNK else size
    size = needed + _CHUNK_HEADER if size < needed + _CHUNK_HEADER else size
    chunk = reserve(size)
    if not chunk:
        return False
    ints_at(chunk)[0] = arena.chunks
    arena.chunks = chunk
    arena.top = chunk + _CHUNK_HEADER
    arena.end = chunk + size
    arena.size += size
    return True


def free_arena(arena: Arena) -> None:
    while arena.chunks:
        chunk = arena.chunks
        arena.chunks = ints_at(chunk)[0]
        release(chunk)
    arena.top = arena.end = arena.size = 0


def copy_subtree(worker: Worker, root: Node, arena: Arena) -> int:
    """Copy `root` and all below it into `arena`, depth first. Returns the copy, or 0 if memory ran out."""
    players = worker.search.players
    new_root = _copy_node(root, players, arena)
    if not new_root:
        return 0
    _begin_walk(worker, view(Node, new_root))
    while _next_child(worker):
        step = step_at(worker, worker.depth - 1)
        edge = edge_at(step.node, step.edge)
        edge.child = _copy_node(view(Node, edge.child), players, arena)
        if not edge.child:
            return 0
        _enter(worker, view(Node, edge.child))
    return new_root


def _copy_node(node: Node, players: int, arena: Arena) -> int:
    header = NODE_BYTES + 8 * players
    address = allocate(arena, header + node.listed * EDGE_BYTES)
    if address:
        copy_bytes(address, address_of(node), header)
        copy_bytes(address + header, node.edges, node.listed * EDGE_BYTES)
        view(Node, address).edges = address + header
    return address


def first_moves(worker: Worker, address: int, room: int) -> int:
    """Count the nodes that have moves, and write the first move of each to `address` while there is room."""
    codes = ints_at(address)
    _begin_walk(worker, worker.search.root)
    count = _note_first_move(worker.search.root, codes, 0, room)
    while _next_child(worker):
        step = step_at(worker, worker.depth - 1)
        child = view(Node, edge_at(step.node, step.edge).child)
        count = _note_first_move(child, codes, count, room)
        _enter(worker, child)
    return count


def _note_first_move(node: Node, codes: Array[int], count: int, room: int) -> int:
    if not node.listed:
        return count
    if count < room:
        codes[count] = edge_at(node, 0).move
    return count + 1


def _begin_walk(worker: Worker, root: Node) -> None:
    """A depth-first walk keeps its stack in the worker's path."""
    worker.depth = 0
    _enter(worker, root)


def _enter(worker: Worker, node: Node) -> None:
    step = step_at(worker, worker.depth)
    step.node = node
    step.edge = -1
    worker.depth += 1


def _next_child(worker: Worker) -> bool:
    """Move the top step to the next edge that has a node, going back up as needed."""
    while worker.depth:
        step = step_at(worker, worker.depth - 1)
        step.edge += 1
        if step.edge >= step.node.tried:
            worker.depth -= 1
        elif edge_at(step.node, step.edge).child:
            return True
    return False
