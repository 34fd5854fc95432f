"""What `driver/keys.py` needs in machine code: the lines that share nodes, and where a line may lead."""

from playout.contract.cursor import OVER, Call, Cursor, add_to_trail, begin_trail, call_game, mover_of
from playout.contract.validation import LONGEST_GAME, Turn
from playout.engine.tree.nodes import OPEN, Edge, TreeNode
from playout.engine.tree.state import Worker
from playout.engine.tree.traverse import begin_walk, enter, next_edge
from playout.native.primitives import scramble
from playout.native.structs import Struct, ints_at, struct, view

NO_EDGE = -1  # what leads to the root
# `list_edges` writes a row for each edge: its depth, the row of the edge above it, its move, its node, and
# how it reaches that node.
ROW_WORDS = 5
FIRST, SHARED, SHARED_IN_PROOF = range(3)


@struct
class Future(Struct):
    """One line onward from the cursor's trail."""

    seed: int  # decides its moves
    longest: int  # the most that it may have
    digest: int  # of who was to move along it, and of their choices
    listed: int  # how many moves that took listing


def list_edges(worker: Worker, address: int, room: int, least_visits: int) -> int:
    """Write the edges to unfinished positions, depth first, as far as `least_visits`. Returns their count."""
    words, count = ints_at(address), 0
    begin_walk(worker, worker.search.root)
    while count < room and (found := next_edge(worker)):
        edge = view(Edge, found)
        child, at = view(TreeNode, edge.child), count * ROW_WORDS
        if child.key:
            above = count - 1
            while above != NO_EDGE and words[above * ROW_WORDS] >= worker.depth:
                above = words[above * ROW_WORDS + 1]
            words[at], words[at + 1] = worker.depth, above
            words[at + 2], words[at + 3] = edge.move, edge.child
            words[at + 4] = (SHARED if edge.verdict == OPEN else SHARED_IN_PROOF) if edge.shared else FIRST
            count += 1
            if not edge.shared and edge.visits >= least_visits and child.visits:
                enter(worker, child)
    return count


def follow(cursor: Cursor, future: Future, length: int) -> bool:
    """Play on from the trail's first `length` moves. The order of the listed moves makes no difference."""
    begin_trail(cursor, length)
    future.digest = 0
    while call_game(cursor, Call.DESCRIBE):
        future.digest = scramble(future.digest + mover_of(cursor) + 1)
        has_ended = cursor.player == OVER or cursor.turn == Turn.SAMPLED
        if has_ended or cursor.length == length + future.longest or cursor.length == LONGEST_GAME:
            return True
        # Each move draws a ticket by its code, and the highest is played.
        salt, chosen, highest = scramble(future.seed + cursor.length - length + 1), 0, -1
        for place in range(cursor.count):
            if cursor.turn != Turn.CHANCE or cursor.probabilities[place] > 0:
                ticket = scramble(salt ^ cursor.moves[place]) & ((1 << 62) - 1)
                future.digest += ticket
                if ticket > highest:
                    chosen, highest = cursor.moves[place], ticket
        future.listed += cursor.count
        add_to_trail(cursor, chosen, mover_of(cursor))
    return False
