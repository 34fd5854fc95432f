"""The transposition table: nodes by key, in many small hash tables so that threads rarely meet."""

import ctypes

from playout.engine.tree.arena import allocate
from playout.engine.tree.nodes import TreeNode
from playout.engine.tree.state import Arena, Search
from playout.native.primitives import clear_bytes, lock, scramble, unlock
from playout.native.structs import Struct, address_of, ints_at, struct, view


@struct
class Shard(Struct):
    lock: int
    buckets: int  # address; each bucket heads a chain through `TreeNode.next`
    capacity: int  # a power of two
    count: int


SHARDS = 256
SHARD_BYTES = ctypes.sizeof(Shard)


def find_node(search: Search, key: int) -> int:
    """The node with this key, or 0."""
    shard = _lock_shard(search, key)
    found = _look_up(shard, key)
    _unlock_shard(search, shard)
    return found


def insert_node(search: Search, arena: Arena, node: TreeNode) -> int:
    """Returns the node, or one with the same key that came first; 0 if memory ran out."""
    shard = _lock_shard(search, node.key)
    found = _look_up(shard, node.key)
    if not found and (shard.count < shard.capacity or _grow(shard, arena)):
        _chain(shard, node)
        shard.count += 1
        found = address_of(node)
    _unlock_shard(search, shard)
    return found


def _lock_shard(search: Search, key: int) -> Shard:
    shard = view(Shard, search.table + (scramble(key) >> 48 & search.shard_mask) * SHARD_BYTES)
    if search.threaded:
        lock(address_of(shard))
    return shard


def _unlock_shard(search: Search, shard: Shard) -> None:
    if search.threaded:
        unlock(address_of(shard))


def _look_up(shard: Shard, key: int) -> int:
    address = ints_at(shard.buckets)[scramble(key) & (shard.capacity - 1)] if shard.capacity else 0
    while address and view(TreeNode, address).key != key:
        address = view(TreeNode, address).next
    return address


def _chain(shard: Shard, node: TreeNode) -> None:
    buckets, bucket = ints_at(shard.buckets), scramble(node.key) & (shard.capacity - 1)
    node.next = buckets[bucket]
    buckets[bucket] = address_of(node)


def _grow(shard: Shard, arena: Arena) -> bool:
    former, count = ints_at(shard.buckets), shard.capacity
    capacity = 4 * count if count else 4
    buckets = allocate(arena, 8 * capacity)
    if not buckets:
        return False
    clear_bytes(buckets, 8 * capacity)
    shard.buckets, shard.capacity = buckets, capacity
    for bucket in range(count):
        address = former[bucket]
        while address:
            node = view(TreeNode, address)
            address = node.next
            _chain(shard, node)
    return True
