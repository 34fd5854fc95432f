"""The four phases of one traced simulation as the page's data, with the engine's own numbers."""

import math
from typing import Any

from playout.contract import turns, validation
from playout.contract.cursor import TURN_SHIFT
from playout.contract.game import Game
from playout.contract.lines import Replay
from playout.contract.objective import NO_HORIZON
from playout.contract.objects.pairing import holds_part_of
from playout.contract.randomness import drawing_from, own_generators
from playout.contract.replaying import moves_on_trail, resample
from playout.contract.turns import is_legal
from playout.contract.wording import full_name, rounded
from playout.engine.driver.store import EdgeData
from playout.engine.driver.trace import Candidate, Trace
from playout.export import position_data, tree_data
from playout.export.position_data import Json
from playout.export.reader import Fork, PathStep, TreeReader
from playout.export.tree_data import MOST_STEPS
from playout.native.rng import Rng
from playout.viewer.valuing import Rewards, blend

_MOST_BOARDS = 60  # the most positions of a playout that are shown


class _Replay:
    """The simulation again, in the interpreter. Of a long playout it keeps the start and the end."""

    def __init__(self, reader: TreeReader, trace: Trace) -> None:
        self._traits, rules = reader.traits, reader.rules
        self.path: list[Game] = []  # in a redrawn game, the position before each entry of the trace's path
        self.names: list[str] = []
        self.boards: list[Game] = []
        self.is_legal = True
        self._line: Replay | None = None  # from the root, if the playout's moves hold its objects
        self.rewards = Rewards(rules.objective.seat, rules.objective.discount)
        if rules.objective.discount < 1 and not self._traits.redrawn:
            for state in rules.states([choice.move for choice in trace.path])[1:]:
                self.rewards.arrive(state)
        luck = Rng(trace.luck_seed)
        with drawing_from(luck):
            if self._traits.redrawn:
                state = rules.root.copy()
                if self._traits.hidden:
                    resample(state, self._traits, rules.objective.seat, luck)
                self._descend(state, reader, trace)
            elif not self._traits.costly and holds_part_of(rules.root, [*trace.playout]):
                self._line = Replay(rules.root, self._traits)
                for move in rules.line_of_root([choice.move for choice in trace.path]):
                    self._line.play(self._line.legal_form(move))
                state = self._line.state
            else:
                state = reader.versions(reader.follow(trace)[-1])[0].copy()
            self.boards.append(state.copy())
            for number, move in enumerate(trace.playout, 1):
                is_shown = number < _MOST_BOARDS or number == len(trace.playout)
                name = self._play(state, move, named=is_shown)
                if is_shown:
                    self.names.append(name)
                    self.boards.append(state.copy())

    def _descend(self, state: Game, reader: TreeReader, trace: Trace) -> None:
        codes, movers = [], []
        for choice in trace.path:
            self.path.append(state.copy())
            codes.append(choice.played)
            movers.append(choice.player | choice.turn << TURN_SHIFT)
            for move in moves_on_trail(codes, movers, self._traits.players, reader.rules.move):
                self._play(state, move, named=False)
                codes, movers = [], []

    def _play(self, state: Game, move: Any, *, named: bool) -> str:
        move = self._line.carried(move) if self._line else move
        if self._traits.redrawn or self._line:
            self.is_legal = self.is_legal and not state.is_over() and is_legal(state, self._traits, move)
            if not self.is_legal:
                return ""
            move = turns.legal_form(state, self._traits, move)
        name = full_name(state, move) if named else ""
        state.play(move)
        self.rewards.arrive(state)
        return name


def _replay(reader: TreeReader, trace: Trace) -> _Replay | None:
    """None if the game's draws cannot be repeated, because they do not come from `self.rng`."""
    if reader.store.belief:
        return None
    replay = _Replay(reader, trace)
    if not reader.traits.stochastic:
        return replay if replay.is_legal else None
    if not replay.is_legal or _has_own_luck(reader.rules.root):
        return None
    return replay if _Replay(reader, trace).boards == replay.boards else None


def _has_own_luck(root: Game) -> bool:
    return any(generator is not vars(root).get("rng") for generator in own_generators(root))


def simulation(reader: TreeReader, trace: Trace) -> Json:
    places, replay, traits = reader.follow(trace), _replay(reader, trace), reader.traits
    has_horizon = reader.rules.objective.horizon != NO_HORIZON
    values_itself = "evaluate" in traits.hooks or ("rollout" in traits.hooks and not has_horizon)
    if replay:
        shown, is_over = [[state] for state in replay.boards], replay.boards[-1].is_over()
    else:
        shown, is_over = [reader.versions(places[-1])], not (values_itself or has_horizon)
    seat, names = reader.rules.objective.seat, replay.names if replay else []
    is_proven, is_cycle = _early_stops(reader, trace)
    endings = {"over": is_over, "proven": is_proven, "valued": values_itself, "horizon": replay is not None}
    ending = next((word for word, holds in endings.items() if holds), "either")
    guide = None if is_proven or trace.is_over else reader.store.plan.guide
    if guide and ending != "valued" and not trace.playout:
        ending = "unseen"
    return {
        "path": [place.id for place in places],
        "steps": [_step(reader, step, replay) for step in reader.steps(trace)[-MOST_STEPS:]],
        "scores": trace.scores,
        "redrawn": traits.redrawn,
        "guessed": traits.hidden,
        "ending": ending,
        "blend": guide and blend(guide, trace),
        "discounted": replay and replay.rewards.terms(trace.scores),
        "isCycle": is_cycle,
        "playoutLength": len(trace.playout),
        "playout": [position_data.label(rounded(name) if traits.sampled else name) for name in names],
        "boards": [position_data.position(versions, [], seat, guessed=traits.hidden) for versions in shown],
    }


def _early_stops(reader: TreeReader, trace: Trace) -> tuple[bool, bool]:
    """Whether the path ends at a proven position, and whether at one that it has passed already."""
    if reader.traits.redrawn:
        return False, False
    store, addresses = reader.store, [reader.store.root]
    for choice in trace.path:
        edges = store.read_exactly(addresses[-1]).edges
        addresses.append(next(edge.child for edge in edges if edge.move == choice.move))
    *passed, leaf = addresses
    return bool(leaf) and leaf not in passed and store.read_exactly(leaf).proven, leaf in passed


def _step(reader: TreeReader, step: PathStep, replay: _Replay | None) -> Json:
    above, place, choice, ply = step
    state = replay.path[ply] if replay and replay.path else None
    way, rivals = reader.way(above, choice.turn), _rivals(reader, step, state)
    edges = [EdgeData(*one[:3], 0, one.proven, cut=one.cut) for one in rivals[:MOST_STEPS]]
    taken = EdgeData(choice.move, choice.before[1], choice.before[0], 0)
    visits = sum(rival.visits for rival in rivals)
    if place is None:
        state = reader.state(above) if state is None else state
        *rows, own_row = tree_data.choice_rows(reader, state, [*edges, taken], visits)
        number = next(
            (row["id"] for row, edge in zip(rows, edges, strict=True) if edge.move == choice.move), 0
        )
        name, odds = own_row["name"], None
    else:
        fork = Fork(choice.player, visits, edges, choice.turn)
        rows = tree_data.rows(reader, above, fork, edges, {one.move: one for one in rivals})
        number, name = place.id, tree_data.place_name(reader, place)
        odds = reader.odds(above, fork, taken) if way == "chance" else None
    own = next((rival for rival in rivals if rival.move == choice.move), None)
    is_scored = own is not None and own.score is not None and own.proven is None
    # A sample that comes again is taken whatever its score, and so is a neglected move now and then.
    is_outscored = own is not None and is_scored and _is_below(_score(own), _score(rivals[0]))
    return {
        "id": number,
        "name": name,
        "way": way,
        "byScore": is_scored and not is_outscored,
        "isOutscored": is_outscored,
        "odds": odds,
        "chooser": choice.player,
        "parentVisits": choice.parent_visits + (way == "choice" and reader.store.variant.rule.looks_ahead),
        "before": choice.before,
        "after": choice.after,
        "tried": len(rivals),
        "rivals": rows,
    }


def _is_below(score: float, other: float) -> bool:
    """Selection works its scores out in another order, so equal ones may differ in their last digits."""
    return score < other and not math.isclose(score, other, rel_tol=1e-13, abs_tol=1e-13)


def _score(rival: Candidate) -> float:
    if rival.score is None:
        return rival.visits
    return -math.inf if rival.proven is not None or rival.cut else rival.score


def _rivals(reader: TreeReader, step: PathStep, state: Game | None) -> list[Candidate]:
    """The moves that this simulation had to pick from at a step, best first."""
    choice = step.choice
    rivals = sorted(choice.candidates, key=_score, reverse=True)
    if reader.way(step.above, choice.turn) == "reply":
        return [rival for rival in rivals if rival.move in reader.replies(step.above)]
    if reader.way(step.above, choice.turn) != "choice" or not reader.traits.redrawn:
        return rivals
    if state is not None:
        legal = {*map(reader.rules.encode, validation.distinct_moves(state))}
        return [rival for rival in rivals if rival.move in legal]
    # Without the position: a move that had a higher score cannot have been legal.
    codes = [rival.move for rival in rivals]
    is_scored = choice.move in codes and rivals[0].score is not None
    return rivals[codes.index(choice.move) :] if is_scored else rivals
