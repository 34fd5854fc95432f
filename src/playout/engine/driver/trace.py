"""One real simulation, stopped before its backup so that the numbers behind each choice can be read."""

import array
import ctypes
import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from playout.contract.cursor import OVER, TURN_SHIFT
from playout.contract.game import Game
from playout.contract.validation import Turn, turn_of
from playout.engine.driver.kernel import native
from playout.engine.driver.store import NodeData, Store
from playout.engine.search import loop, redrawn
from playout.engine.tree import reading
from playout.engine.tree.nodes import Edge, TreeNode
from playout.engine.tree.state import STEP_BYTES, Rule, Step
from playout.native.structs import address_of, read


class Candidate(NamedTuple):
    """A visited move as selection saw it. Its score is `mean + exploration`, where UCT chooses."""

    move: int
    visits: int
    total: float
    mean: float
    exploration: float | None


class Choice(NamedTuple):
    """One step of the path. `move` is not among the candidates if it was untried."""

    player: int
    parent_visits: int
    candidates: list[Candidate]
    move: int
    before: tuple[float, int]  # the edge's total and visits
    after: tuple[float, int]
    turn: Turn


class Trace(NamedTuple):
    path: list[Choice]
    playout: list[Any]  # the game's own moves, from the path's end on
    scores: list[float]
    luck_seed: int  # in a redrawn game, where `resample` and `self.rng` began


def candidates(store: Store, address: int, *, ahead: int = 1) -> list[Candidate]:
    """A node's visited moves, with the two terms of their UCT scores.

    In a redrawn game each move has its own N, which selection raises first: `ahead` is 0 once it has.
    """
    node = store.read_exactly(address)
    weights = _weights(store, node, ahead)
    terms = {e.move: weights[e.move] / math.sqrt(e.visits) for e in node.edges if e.move in weights}
    return [Candidate(e.move, e.visits, e.total, e.total / e.visits, terms.get(e.move)) for e in node.edges]


def _weights(store: Store, node: NodeData, ahead: int) -> dict[int, float]:
    """For each move, c * sqrt(ln N) as its prior scales it. Empty where that is not how selection goes."""
    search = store.search
    is_uct = store.plan.tuning.rule == Rule.UCT and not search.rave_words
    if not is_uct or node.turn not in (Turn.CHOICE, Turn.SAMPLED):
        return {}
    if node.turn == Turn.CHOICE and search.redraws:
        spread = store.extremes[search.players + node.player] - store.extremes[node.player]
        c = search.exploration * (spread if search.adaptive and spread > 0 else 1.0)
        # The priors of a redrawn game are asked for anew in each simulation, and not kept.
        counts = {} if search.prior_word else _words(node.address, search.odds_word)
        return {move: c * math.sqrt(math.log(count + ahead)) for move, count in counts.items() if count}
    weight = array.array("d", [0.0])
    store.call(reading.write_weight, address_of(search), node.address, weight.buffer_info()[0])
    favours = _words(node.address, search.prior_word) if search.guided else {}
    return {edge.move: weight[0] * favours.get(edge.move, 1.0) for edge in node.edges}


def _words(address: int, word: int) -> dict[int, float]:
    """One of the extra words of each edge, by its move."""
    node = TreeNode.from_address(address)
    tried = node.tried  # first, since a search may move the edges to a larger block
    edges = [node.edges + 8 * node.edge_words * index for index in range(tried)]
    return {Edge.from_address(at).move: ctypes.c_double.from_address(at + 8 * word).value for at in edges}


def sequel_labels(store: Store, joint: Sequence[int], state: Game) -> tuple[int, int]:
    """The codes under which a sequel node files an unfinished position: by itself, and with the rest.

    `joint` has the codes of the joint move that led there, from the searcher's seat on.
    """
    rules = store.rules
    if store.threads[0].walker.cursor.wants_key:
        # Only the rules can say what the key is, and they say it of a root.
        probe = Store(rules.at(state, rules.objective), store.plan, [0])
        probe.plant()
        key = probe.threads[0].walker.cursor.key
    else:
        key = 0
    turn = turn_of(state, rules.traits)
    mover = (rules.objective.seat if turn == Turn.SIMULTANEOUS else max(state.player, 0)) | turn << TURN_SHIFT
    choices = functools.reduce(functools.partial(store.call, redrawn.add_choice), joint, 0)
    own, shared = (store.call(redrawn.sequel_label, choices, int(mover), one) for one in (key, 0))
    return own, shared


def trace_simulation(store: Store) -> Trace:
    """Run one simulation. No other may be running."""
    thread = store.threads[0]
    worker, cursor = thread.worker, thread.walker.cursor
    known = store.extremes[:]
    thread.run_part(loop.descend)
    try:
        steps = [Step.from_address(worker.path + depth * STEP_BYTES) for depth in range(worker.depth)]
        nodes = [address_of(step.node) for step in steps]
        codes = read(cursor.trail, len(nodes))
        # The playout may have widened the range of scores, on which the default c depends.
        learned, store.extremes[:] = store.extremes[:], known
        seen = [(store.read_exactly(node), candidates(store, node, ahead=0)) for node in nodes]
        store.extremes[:] = learned
        has_ended = worker.leaf or cursor.player == OVER
        playout = [] if has_ended else store.rules.last_playout(thread.walker, len(nodes))
        scores = read(cursor.scores, cursor.players)
    finally:
        native(loop.ascend, hold_gil=True)(address_of(worker), 0)
    path = []
    for address, code, (node, rivals) in zip(nodes, codes, seen, strict=True):
        before, after = (
            next(((edge.total, edge.visits) for edge in data.edges if edge.move == code), (0.0, 0))
            for data in (node, store.read_exactly(address))
        )
        path.append(Choice(node.player, node.visits + node.own, rivals, code, before, after, node.turn))
    return Trace(path, playout, scores, cursor.luck_seed)
