"""Choosing a node's next edge during the backup, which spares the next descent the work.

A descent cannot start on a node before it has chosen at the one above, so the processor mostly waits. In a
backup all nodes of the path are known, and their choices overlap. The edge is the very one that selection
would take, as long as the choice depends on nothing but the node. That rules out other threads, and an
exploration constant that has changed since.
"""

from playout.contract.validation import Turn
from playout.engine.search.variant import Variant
from playout.engine.selection.formula_table import prefetch_formulas
from playout.engine.tree.nodes import TreeNode
from playout.engine.tree.state import Search, Worker
from playout.engine.tuning import FORESIGHT_VISITS
from playout.native.primitives import in_line
from playout.native.structs import address_of


@in_line
def is_foreseeing(search: Search, variant: Variant) -> bool:
    return variant.may_foresee and search.foresees != 0 and search.root.visits >= FORESIGHT_VISITS


@in_line
def foresee(worker: Worker, node: TreeNode, variant: Variant) -> None:
    """Note the edge to take next, at a node that has tried them all."""
    if node.tried == node.legal <= node.visits and node.turn == Turn.CHOICE:
        node.notes = 1 + variant.rule.choose(worker, node, variant.fixed)


@in_line
def foreseen_edge(search: Search, node: TreeNode, variant: Variant) -> int:
    """The index of the edge that `foresee` has chosen, or -1."""
    if not (variant.may_foresee and search.foresees):
        return -1
    prefetch_formulas(search.formulas, node.visits + node.own + 1)  # for the backup, once the playout is over
    return node.notes - 1


def note_wider_scores(search: Search) -> None:
    """An exploration constant that follows the range of the scores has changed, so the choices are stale."""
    if search.adaptive and address_of(search.root) and search.root.visits >= FORESIGHT_VISITS:
        search.foresees = 0
