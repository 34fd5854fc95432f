"""Finding the moves that a game lists twice, and those that a node already has."""

from playout.contract.cursor import Cursor
from playout.engine.tree.nodes import TreeNode, edge_at
from playout.native.primitives import clear_bytes, scale_down, scramble
from playout.native.structs import Array, address_of


def has_duplicate(cursor: Cursor, table: Array[int]) -> bool:
    """Whether the cursor lists a move twice. `table` is scratch space for a hash set."""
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


def drop_listed(cursor: Cursor, node: TreeNode, table: Array[int]) -> int:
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
    """Make `table` an empty hash set of (used, move) pairs, with room to spare. Returns its slot count."""
    slots = 2 * members + 1
    clear_bytes(address_of(table), 16 * slots)
    return slots


def _find(table: Array[int], slots: int, move: int) -> int:
    """Where `move` is, or would go."""
    slot = scale_down(scramble(move), slots)
    while table[2 * slot] and table[2 * slot + 1] != move:
        slot = slot + 1 if slot + 1 < slots else 0
    return 2 * slot
