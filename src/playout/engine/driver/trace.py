"""One real simulation, stopped before its backup so that the numbers behind each choice can be read."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

from playout.contract.cursor import OVER, TURN_SHIFT
from playout.contract.game import Game
from playout.contract.validation import Turn, turn_of
from playout.engine.driver.kernel import specialised
from playout.engine.driver.store import EdgeData, NodeData, Store
from playout.engine.network.layout import Activations
from playout.engine.selection import sequels
from playout.engine.selection.rule import Terms
from playout.engine.tree.nodes import TreeNode
from playout.engine.tree.state import STEP_BYTES, Found, Step
from playout.native.structs import address_of, read


class Candidate(NamedTuple):
    """A move as selection saw it. Its terms are None or 0 where no formula chooses."""

    move: int
    visits: int
    total: float
    mean: float
    exploration: float | None = None
    parent_visits: int = 0  # the N in that term
    prior: float | None = None  # UCT and RAVE: the factor on that term. PUCT: the prior, with its noise
    later_mean: float = 0.0  # RAVE's, or Lookahead's minimax value; and its share in the blend with `mean`
    later_share: float = 0.0
    later_visits: float = 0.0
    constant: float = 0.0  # the c in the exploration term
    proven: float | None = None  # selection passes over a move that is proven or cut
    cut: bool = False

    @property
    def score(self) -> float | None:
        blend = self.mean + self.later_share * (self.later_mean - self.mean)
        return None if self.exploration is None else blend + self.exploration


class Choice(NamedTuple):
    """One step of the path. `move` is not among the candidates if it was untried."""

    player: int
    parent_visits: int
    candidates: list[Candidate]
    move: int
    before: tuple[float, int]  # the edge's total and visits
    after: tuple[float, int]
    turn: Turn
    played: int  # the same as `move`, unless that stands in for secret ones


class Trace(NamedTuple):
    path: list[Choice]
    playout: list[Any]  # the game's own moves, from the path's end on
    scores: list[float]
    luck_seed: int  # in a redrawn game, where `resample` and `self.rng` began
    is_over: bool = False  # the game ends with the path
    modelled: list[float] | None = None  # a model's own scores, before a playout's were blended in


def candidates(store: Store, address: int, *, ahead: int = 1, untried: bool = False) -> list[Candidate]:
    """A node's visited moves, or else the `untried` ones that it has edges for, with their terms.

    In a redrawn game each move has its own N, which selection raises before it chooses. `ahead` is 1 for the
    next choice, and 0 for the one just made.
    """
    node = store.read_exactly(address).as_seen()
    found, has_priors = _terms(store, node, ahead), store.variant.fixed.have_priors
    is_planned = store.variant.rule.root_plan is not None and address == store.root
    visited = {edge.move for edge in node.edges}
    edges = [EdgeData(move, 0, 0.0, 0) for move in found if move not in visited] if untried else node.edges
    listed = []
    for edge in edges:
        mean = edge.total / (edge.visits or 1)
        one = Candidate(edge.move, edge.visits, edge.total, mean, proven=edge.proven, cut=edge.cut)
        if terms := found.get(edge.move):
            one = one._replace(
                exploration=None if is_planned else terms.exploration,
                parent_visits=int(terms.parent_visits),
                prior=terms.prior if has_priors else None,
                later_mean=terms.later_mean,
                later_share=terms.later_share,
                later_visits=terms.later_visits,
                constant=terms.constant,
            )
        listed.append(one)
    return listed


def _terms(store: Store, node: NodeData, ahead: int) -> dict[int, Terms]:
    # Adaptive branching chooses at random, so it has no formula to show.
    if (
        node.turn not in (Turn.CHOICE, Turn.SAMPLED)
        or store.variant.rule.branching
        or node.stand_in is not None
    ):
        return {}
    rows, write_terms = (Terms * node.legal)(), specialised(store.variant, "write_terms", hold_gil=True)
    count = write_terms(address_of(store.search), node.address, address_of(rows), len(rows), ahead)
    return {row.move: row for row in rows[:count]}


def sequel_labels(store: Store, joint: Sequence[int], state: Game) -> tuple[int, int]:
    """The codes of the two sequel edges that may lead to a position: its own, and the shared one.

    `joint` has the codes of the joint move that led there, from the searcher's seat on.
    """
    rules = store.rules
    if rules.traits.observed:
        key = rules.observation_code(state.observation_for(rules.objective.seat))
    elif store.threads[0].walker.cursor.wants_key:
        # The rules give a key only when they describe a position, so make this one the root of a spare tree.
        probe = Store(rules.at(state, rules.objective), store.plan, [0])
        probe.plant()
        key = probe.threads[0].walker.cursor.key
    else:
        key = 0
    turn = turn_of(state, rules.traits)
    mover = (rules.objective.seat if turn == Turn.SIMULTANEOUS else max(state.player, 0)) | turn << TURN_SHIFT
    choices = functools.reduce(functools.partial(store.call, sequels.add_to_hash), joint, 0)
    own, shared = (store.call(sequels.sequel_label, choices, int(mover), one) for one in (key, 0))
    return own, shared


def trace_simulation(store: Store) -> Trace:
    """Run one simulation. No other may be running."""
    thread = store.threads[0]
    worker, cursor = thread.worker, thread.walker.cursor
    known = store.extremes[:]
    cursor.wants_checks = True  # the playout is to be shown
    try:
        found = thread.run_part("select_expand_simulate")
    finally:
        cursor.wants_checks = False
    try:
        steps = [Step.from_address(worker.path + depth * STEP_BYTES) for depth in range(worker.depth)]
        nodes = [address_of(step.node) for step in steps if not step.is_aside]
        codes = [cursor.trail[depth] for depth, step in enumerate(steps) if not step.is_aside]
        # The playout may have widened the range of scores, on which the default c depends.
        learned, store.extremes[:] = store.extremes[:], known
        seen = [(store.read_exactly(node), candidates(store, node, ahead=0)) for node in nodes]
        store.extremes[:] = learned
        is_over = cursor.player == OVER if found != Found.VALUED_NODE else _is_end(worker.leaf)
        has_ended = found == Found.VALUED_NODE or cursor.player == OVER
        playout = [] if has_ended else store.rules.last_playout(thread.walker, len(steps))
        scores = read(cursor.scores, cursor.players)
        modelled = read(worker.values, cursor.players) if _has_asked_model(store, found, is_over) else None
    finally:
        specialised(store.variant, "back_up", hold_gil=True)(thread.address, found)
    path = []
    for address, code, (node, rivals) in zip(nodes, codes, seen, strict=True):
        later = store.read_exactly(address)
        move = code if later.stand_in is None else later.stand_in
        before, after = (
            next(((edge.total, edge.visits) for edge in data.as_seen().edges if edge.move == move), (0.0, 0))
            for data in (node, later)
        )
        path.append(Choice(node.player, node.visits + node.own, rivals, move, before, after, node.turn, code))
    return Trace(path, playout, scores, cursor.luck_seed, is_over, modelled)


def _has_asked_model(store: Store, found: int, is_over: bool) -> bool:
    guide, worker = store.plan.guide, store.threads[0].worker
    if guide is None or is_over or found == Found.CYCLE:
        return False
    if found == Found.VALUED_NODE:
        return guide.looks_ahead and not TreeNode.from_address(worker.leaf).proven
    return guide.playout_share < 1 and not Activations.from_address(worker.model).inputs.is_idle


def _is_end(address: int) -> bool:
    return TreeNode.from_address(address).player == OVER
