"""Keeping a seat from branching on what it cannot see, and letting it branch on what it can.

A node is *veiled* if some seat cannot tell two of its moves apart. All its moves then lead on by its first
edge, and a seat that chooses further down goes by its *view* of the position; see `contract/views.py`.
`seen_as` says at once which moves are secret. Without it, views are too slow to take at every step, so a
node is tested before it has the visits to make use of a secret, and again as they grow.
"""

from playout.contract.cursor import ALL_SEEING, Call, call_game
from playout.contract.validation import Turn
from playout.engine.tree.nodes import VEILED, TreeNode, edge_at
from playout.engine.tree.state import Worker, lock_node, unlock_node
from playout.engine.tuning import (
    FIRST_LOOK,
    LEAST_TESTED_SHARE,
    LOOK_PERIOD,
    SAMPLED_HANDS,
    TEST_GROWTH,
    VISITS_BEFORE_TEST,
)
from playout.native.primitives import out_of_line, scramble
from playout.native.structs import Array, address_of, ints_at

# The bits of a node's `notes`, besides `VEILED`.
_VARIES = 2  # of a sequel node: the searcher's view differs among its results
_HAS_SECRETS = 2  # of the root: some node is veiled
_HAS_FEW_HANDS = 4  # of the root: the other seats' views recur, so they can learn to choose by them
_TESTS_SHIFT, _MOST_TESTS = 3, 7  # how often the node has been tested
_VIEW_SHIFT = 6  # some bits of a view, to compare later ones with
_VIEW_MASK = 0xFFFF >> _VIEW_SHIFT
_MOST_COMPARED = 1024  # moves in one test


def view_for(worker: Worker, seat: int) -> int:
    """The code of a seat's view at the path's end; 0 after a fault."""
    cursor = worker.cursor
    cursor.viewer = seat
    return cursor.view if call_game(cursor, Call.VIEW) else 0


def note(worker: Worker, node: TreeNode, bits: int) -> None:
    if (node.notes & bits) != bits:
        lock_node(worker.search, node)
        node.notes |= bits
        unlock_node(worker.search, node)


def has_secrets(worker: Worker) -> bool:
    return (worker.search.root.notes & _HAS_SECRETS) != 0


def has_few_hands(worker: Worker) -> bool:
    return (worker.search.root.notes & _HAS_FEW_HANDS) != 0


def test_if_due(worker: Worker, node: TreeNode) -> bool:
    """Call it when the cursor has just described the node. False after a fault."""
    tests, is_wary = node.notes >> _TESTS_SHIFT & _MOST_TESTS, has_secrets(worker)
    # Once the game has shown a secret, a node's first test comes early. The root's comes at once.
    visits_for_each_move = 1 if is_wary and not tests else VISITS_BEFORE_TEST
    due = (visits_for_each_move * node.legal) << (TEST_GROWTH * tests)
    if node.visits < due and (tests or worker.depth):
        return True
    is_minor = node.visits * LEAST_TESTED_SHARE < worker.search.root.visits and not is_wary
    if is_minor or tests == _MOST_TESTS or node.notes & VEILED:
        return True
    return _test(worker, node, tests)


@out_of_line
def _test(worker: Worker, node: TreeNode, tests: int) -> bool:
    """Veil the node if two of its moves give some other seat the same view. False after a fault."""
    cursor, codes = worker.cursor, worker.codes
    count, views = _list_moves(worker, node), ints_at(address_of(codes) + 8 * _MOST_COMPARED)
    mover = -1 if node.turn == Turn.CHANCE else node.player
    if count < 2 and node.turn == Turn.SAMPLED:
        return True
    if count == 1 and mover != cursor.seat:
        return _test_forced(worker, node, tests)
    for seat in range(cursor.players):
        if seat == mover or count == 1:
            continue
        for place in range(count):
            views[place] = _view_after(worker, codes[place], seat)
            if not views[place]:
                return False
            twin = _first_like(views, place)
            if twin < place and _lead_apart(worker, codes[twin], codes[place]):
                return not cursor.fault and _conclude(worker, node, tests, True)
    return not cursor.fault and _conclude(worker, node, tests, False)


def _lead_apart(worker: Worker, move: int, other: int) -> bool:
    """Two moves that lead to the very same position hide nothing."""
    return _view_after(worker, move, ALL_SEEING) != _view_after(worker, other, ALL_SEEING)


def _test_forced(worker: Worker, node: TreeNode, tests: int) -> bool:
    """The only move of this deal is compared with another deal's, as the searcher sees them."""
    is_first, noted = worker.codes[0] == edge_at(node, 0).move, node.notes >> _VIEW_SHIFT
    # The view after the first edge's move is noted once, and any other move waits for that.
    if node.tried < 2 or (is_first and noted) or not (is_first or noted):
        return True
    if not (seen := _view_after(worker, worker.codes[0], worker.cursor.seat)):
        return False
    if is_first:
        note(worker, node, _some_bits(seen) << _VIEW_SHIFT)
    return is_first or _conclude(worker, node, tests, _some_bits(seen) == noted)


def _conclude(worker: Worker, node: TreeNode, tests: int, has_secret: bool) -> bool:
    lock_node(worker.search, node)
    others = node.notes & ~(_MOST_TESTS << _TESTS_SHIFT)
    node.notes = others | ((tests + 1) << _TESTS_SHIFT) | (VEILED if has_secret else 0)
    unlock_node(worker.search, node)
    if has_secret:
        note(worker, worker.search.root, _HAS_SECRETS)
    return True


def _view_after(worker: Worker, move: int, seat: int) -> int:
    worker.cursor.peeks, worker.cursor.peeked = True, move
    seen = view_for(worker, seat)
    worker.cursor.peeks = False
    return seen


def _some_bits(view: int) -> int:
    """As many as fit in `notes`. They are never 0, which means that none have been noted."""
    return ((view >> 1) & _VIEW_MASK) or 1


def _list_moves(worker: Worker, node: TreeNode) -> int:
    """Write the moves to compare to `worker.codes`. Returns their number."""
    cursor, count = worker.cursor, 0
    is_sampled = node.turn == Turn.SAMPLED
    listed = node.tried if is_sampled else cursor.count
    for step in range(min(listed, _MOST_COMPARED)):
        place = (node.visits + step) % listed
        worker.codes[count] = edge_at(node, place).move if is_sampled else cursor.moves[place]
        if node.turn != Turn.CHANCE or cursor.probabilities[place] > 0:
            count += 1
    return count


def _first_like(views: Array[int], last: int) -> int:
    """The place of the first view that equals the one at `last`."""
    place = 0
    while views[place] != views[last]:
        place += 1
    return place


@out_of_line
def count_hands(worker: Worker) -> bool:
    """At the root, before the cursor describes it: do the others' views recur? False after a fault."""
    cursor, views = worker.cursor, worker.codes
    luck, recurs, count = cursor.luck_seed, False, 0
    while count < SAMPLED_HANDS and not recurs:
        cursor.luck_seed, cursor.played = scramble(luck + count + 1), -1
        views[count] = view_for(worker, (cursor.seat + 1) % cursor.players)
        if not views[count]:
            return False
        recurs, count = _first_like(views, count) < count, count + 1
    cursor.luck_seed, cursor.played = luck, -1
    if recurs:
        note(worker, worker.search.root, _HAS_FEW_HANDS)
    return True


def own_view(worker: Worker, sequel: TreeNode) -> int:
    """Where the searcher is to choose below a sequel node: its view, or 0 if that has never varied."""
    visits, seat = sequel.visits, worker.cursor.seat
    if sequel.notes & _VARIES:
        return view_for(worker, seat)
    if visits < FIRST_LOOK or (visits >= 2 * FIRST_LOOK and visits % LOOK_PERIOD):
        return 0
    seen, noted = view_for(worker, seat), sequel.notes >> _VIEW_SHIFT
    is_new = noted != 0 and noted != _some_bits(seen)
    note(worker, sequel, _VARIES if is_new else _some_bits(seen) << _VIEW_SHIFT)
    return seen if is_new else 0
