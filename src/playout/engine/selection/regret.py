"""Simultaneous moves: regret matching. Each seat draws its part alone, so none can answer another's.

An edge's regret is how much more its move would have earned than what was played. Moves are drawn in
proportion to it, and in a zero-sum duel their shares of the visits tend to an equilibrium.
"""

from playout.contract.validation import Turn
from playout.engine.tree.nodes import MOST_SEQUELS, Edge, TreeNode, edge_at, totals_of, words_of
from playout.engine.tree.state import Search, Step, Worker, lock_node, step_at, unlock_node
from playout.engine.tuning import LEARNING_RATE, REGRET_EXPLORATION
from playout.native.primitives import out_of_line
from playout.native.rng import draw_fraction
from playout.native.structs import Array, view

# Beside its regret, an edge keeps what it has lately earned against each choice of the other seats. Those
# choices are hashed to this many words, and a collision only makes the estimate rougher.
RIVAL_WORDS = 8
_ALMOST_ZERO = 1e-300  # 0 itself stands for a choice that has not been met


def choose(worker: Worker, node: TreeNode) -> int:
    """Draw one of the cursor's moves by its regret. `worker.codes` has the index of each one's edge."""
    word, count, indices = worker.search.regret_word, worker.cursor.count, worker.codes
    total = 0.0
    for place in range(count):
        total += _positive(words_of(edge_at(node, indices[place]))[word])
    uniform = REGRET_EXPLORATION / (1 + node.visits / count) ** (1 / 3) if total > 0 else 1.0
    # The last move whose share begins at or before the point is drawn. Its step keeps its odds.
    point, drawn = draw_fraction(worker.cursor.rng), 0
    for place in range(count):
        regret = _positive(words_of(edge_at(node, indices[place]))[word])
        odds = uniform / count + ((1 - uniform) * regret / total if total > 0 else 0.0)
        if point >= 0:
            drawn, step_at(worker, worker.depth).odds = indices[place], odds
        point -= odds
    return drawn


def note_rivals(worker: Worker) -> None:
    """Set `rivals` on each step of the joint move at the path's end."""
    first, parts = worker.depth, 0
    while parts < worker.search.players:
        first -= 1
        parts += not step_at(worker, first).is_aside
    for own in range(first, worker.depth):
        rivals = 0
        for other in range(first, worker.depth):
            step = step_at(worker, other)
            # A step aside is followed by the same choice in the searcher's tree.
            if not step.is_aside and other != own + step_at(worker, own).is_aside:
                rivals = 3 * rivals + step.edge
        step_at(worker, own).rivals = rivals % RIVAL_WORDS


@out_of_line
def learn_regret(worker: Worker, depth: int, scores: Array[float]) -> None:
    """Update the regrets of the step at `depth`.

    Only the played move's score is known, so each move is credited with an estimate. The played move's error,
    divided by its probability, is added to its own, which makes the estimates unbiased.
    """
    search, step = worker.search, step_at(worker, depth)
    node, word, score = step.node, search.regret_word, _joint_value(worker, depth, scores)
    for index in range(node.tried):
        edge = edge_at(node, index)
        guess = _guess(search, step, edge, score)
        words_of(edge)[word] += guess - score
        if index == step.edge:
            words_of(edge)[word] += (score - guess) / step.odds
            place = word + 1 + step.rivals
            earned = guess + LEARNING_RATE * (score - guess) if words_of(edge)[place] else score
            words_of(edge)[place] = earned or _ALMOST_ZERO


def _joint_value(worker: Worker, depth: int, scores: Array[float]) -> float:
    """The mean of the position that the joint move led to, if it has a node; else this simulation's score.

    Dividing by small odds would magnify the luck of later turns until it drowned the regrets.
    """
    search, seat = worker.search, step_at(worker, depth).node.player
    sequel = depth
    while sequel < worker.depth and (
        step_at(worker, sequel).node.turn != Turn.SEQUEL or step_at(worker, sequel).is_aside
    ):
        sequel += 1
    # That mean is of no use in the other seats' tree, since the node knows nothing of their secrets. Nor is
    # it past MOST_SEQUELS, where different joint moves share a node.
    if step_at(worker, depth).is_aside or sequel + 1 >= worker.depth:
        return scores[seat]
    step = step_at(worker, sequel)
    if step.node.tried >= MOST_SEQUELS:
        return scores[seat]
    reached = view(TreeNode, edge_at(step.node, step.edge).child)
    lock_node(search, reached)
    mean = totals_of(reached)[seat] / reached.weight
    unlock_node(search, reached)
    return mean


def _guess(search: Search, step: Step, edge: Edge, score: float) -> float:
    """What a move would have earned against the others' choice: its recent earnings, or else its mean."""
    earned = words_of(edge)[search.regret_word + 1 + step.rivals]
    if earned:
        return earned
    return edge.total / edge.visits if edge.visits else score


def _positive(regret: float) -> float:
    return max(0.0, regret)
