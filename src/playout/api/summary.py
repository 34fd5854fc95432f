"""From a tree to its result: which move is best, and what is expected to follow."""

import dataclasses
import functools
import math
from collections.abc import Callable
from typing import Any

from playout.api.planning import seeds_from
from playout.api.result import MoveStats, Result
from playout.contract import validation
from playout.contract.cursor import OVER, Rules
from playout.contract.errors import GameError
from playout.contract.game import Game
from playout.contract.objects.pairing import holds_part_of
from playout.contract.replaying import example_states
from playout.contract.solutions import Rank, Solution, moves_of_root, rank_of
from playout.contract.traits import Traits
from playout.contract.turns import draw_index, is_value, name_of, place_among
from playout.contract.validation import LONGEST_GAME, Turn
from playout.contract.values import canonical
from playout.contract.wording import names_along
from playout.engine.driver.policy import ask_policy, plays_by_policy
from playout.engine.driver.ranking import mean_of, ranked
from playout.engine.driver.store import EdgeData, NodeData, Store
from playout.native.rng import Rng

_LONGEST_LINE = 100


def _recommend(
    store: Store, root: NodeData, final: str, *, finished: bool = True
) -> tuple[EdgeData | None, list[MoveStats], list[float]]:
    """The best move's edge if it has been tried; all moves, best first; and the policy."""
    rules, edges = store.rules, ranked(root, final)
    planned = store.planned_choice() if finished else None  # as by Gumbel's rounds
    if planned:
        chosen, shares = planned
        edges.sort(key=lambda edge: (edge.move != chosen, -shares[edge.move]))
    moves, untried = _root_moves(rules, root, edges)
    if planned:
        policy = [shares.pop(edge.move) for edge in edges]
        policy += [shares[code] for code, _ in rules.root_moves() if code in shares]
        return edges[0], moves + untried, policy
    # An untried move is a better hope than a proven loss.
    if untried and not root.proven and all(e.proven is not None and e.proven < root.middle for e in edges):
        return None, untried + moves, policy_by_visits(untried + moves)
    moves += untried
    has_odds = root.turn == Turn.CHANCE and not rules.traits.hidden
    return edges[0], moves, _probabilities(rules, moves) if has_odds else policy_by_visits(moves)


def summarise(
    store: Store,
    final: str,
    simulations: int,
    seconds: float,
    *,
    calls: int = 0,
    finished: bool = True,
    postpones: bool = False,
) -> Result:
    """If it `postpones`, the line and the names are read on demand, so the tree must stay as it is."""
    if plays_by_policy(store):
        return _by_policy(store, simulations, seconds)
    root = store.read(store.root)
    edge, moves, policy = _recommend(store, root, final, finished=finished)
    best, values = _best(store, edge), _without_rounding(store, root)
    solution = best if best and _beats_tree(store, best, root, edge) else None
    if solution:
        moves, values = _led_by(solution.moves[0], moves), (solution.score,)
        policy = [float(stats is moves[0]) for stats in moves]
    elif best and not (store.plan.is_textbook or root.proven):
        values = (max(values[0], best.score),)
    chooses = root.turn != Turn.CHANCE
    fields = {
        "move": moves[0].move if chooses else None,
        "value": values[root.player] if chooses else None,
        "values": values,
        "moves": moves,
        "policy": policy,
        "proven": root.values[root.player] if root.proven else None,
        "best": best,
        "simulations": simulations,
        "seconds": seconds,
        "calls": calls,
    }
    rest = functools.partial(_line_and_names, store, [*moves], edge, solution)
    return Result._postponing(fields, rest) if postpones else Result(**fields, **rest())  # type: ignore[arg-type]


def _line_and_names(
    store: Store, moves: list[MoveStats], edge: EdgeData | None, solution: Solution | None
) -> dict[str, Any]:
    rules = store.rules
    if solution:
        line = solution.moves[:_LONGEST_LINE]
        line_names = names_along(rules.root, line)
    else:
        codes = expected_line(store, edge)[0] if edge else []
        line = [moves[0].move, *rules.moves_along(codes)[1:]]
        line_names = _line_names(rules, codes, line)
        if not all(map(is_value, line[1:])):
            line[1:] = rules.line_of_root(codes)[1:]
    names = [name_of(rules.root, stats.move) for stats in moves]
    return {"line": line, "_line_names": line_names, "_names": names}


def _by_policy(store: Store, simulations: int, seconds: float) -> Result:
    """What a model that plays without a search says, the likeliest move first."""
    rules, root, (odds, values) = store.rules, store.read(store.root), ask_policy(store)
    tried = {edge.move: (edge.visits, mean_of(edge)) for edge in root.edges}
    legal = sorted(rules.root_moves(), key=lambda pair: -odds.get(pair[0], 0))
    if odds.keys() != dict(legal).keys():
        raise _other_moves(rules.traits)
    moves = [MoveStats(move, *tried.get(code, (0, None))) for code, move in legal]
    policy, names = [odds[code] for code, _ in legal], [name_of(rules.root, move) for _, move in legal]
    return Result(
        move=moves[0].move,
        value=values[root.player],
        values=values,
        moves=moves,
        policy=policy,
        line=[moves[0].move],
        proven=None,
        best=None,
        simulations=simulations,
        seconds=seconds,
        _names=names,
        _line_names=names[:1],
    )


def _other_moves(traits: Traits) -> GameError:
    cause = "a key() that merges positions with other moves, or rules that run differently compiled"
    return GameError(
        f"{traits.name}'s moves here differ from the tree's. playout.check finds the usual causes: "
        f"{'a resample() that changes what the searcher can do' if traits.hidden else cause}."
    )


def with_move_drawn(result: Result, seat: int, seed: int | None) -> Result:
    """The result with its move drawn from the policy, where a fixed one could be exploited."""
    # Seats that search with one seed must not draw alike.
    rng = Rng(seeds_from(seed, seat + 1)[seat])
    place = draw_index(result.policy, rng.random())
    move, name = result.moves[place].move, result._names[place]
    return dataclasses.replace(result, move=move, line=[move], _line_names=[name], _is_drawn=True)


def _without_rounding(store: Store, root: NodeData) -> tuple[float, ...]:
    """A node's totals are kept up by adding and subtracting, so a draw may come out as 1e-17."""
    rounding = 4 * math.ulp(max((abs(score) for score in store.extremes if math.isfinite(score)), default=0))
    return tuple(0.0 if abs(value) < rounding else value for value in root.values)


def _beats_tree(store: Store, best: Solution, root: NodeData, edge: EdgeData | None) -> bool:
    """Whether to recommend the best solution's move over the tree's.

    A solution in hand is certain, so the tree needs a higher estimate, or a proof of as much in as few moves.
    """
    if store.plan.is_textbook or not best.moves:
        return False
    if edge is None:
        return True
    if edge.proven is not None:
        return rank_of(best) > _rank_of_proof(edge)
    if not (store.plan.evaluator or store.plan.guide) and "evaluate" not in store.rules.traits.hooks:
        # The mean is over whole solutions, so if it equals the best, the tree's move is as good.
        return not math.isclose(best.score, mean_of(edge), rel_tol=1e-12)
    return best.score >= mean_of(edge)


def _rank_of_proof(edge: EdgeData) -> Rank:
    """The rank of the solution that a proven edge promises: its own move, and then the proof's."""
    assert edge.proven is not None
    return edge.proven, -(1 + edge.plies)


def _led_by(move: Any, moves: list[MoveStats]) -> list[MoveStats]:
    place = place_among([stats.move for stats in moves], move)
    first = MoveStats(move, 0, None) if place is None else moves[place]
    return [first, *(stats for stats in moves if stats is not first)]


def _root_moves(
    rules: Rules, root: NodeData, edges: list[EdgeData]
) -> tuple[list[MoveStats], list[MoveStats]]:
    """The statistics of the visited moves, and those of the untried ones."""
    traits = rules.traits
    # What another player or chance can really do may be a secret.
    is_known = not traits.hidden or (root.turn != Turn.CHANCE and root.player == rules.objective.seat)
    if is_known and root.turn != Turn.SAMPLED and not (len(edges) == root.legal and rules.trusts_nodes):
        legal = dict(rules.root_moves())
    else:
        legal = {edge.move: rules.move(edge.move) for edge in edges}
    if any(edge.move not in legal for edge in edges):
        raise _other_moves(traits)
    moves = [MoveStats(legal.pop(edge.move), edge.visits, mean_of(edge), edge.proven) for edge in edges]
    return moves, [MoveStats(move, 0, None) for move in legal.values()]


def policy_by_visits(moves: list[MoveStats]) -> list[float]:
    """Shares of the visits among the open moves, unless the best is proven or untried."""
    best = moves[0]
    if not best.visits:
        weights = [int(not stats.visits) for stats in moves]
    elif best.proven is not None:
        weights = [int(stats is best) for stats in moves]
    else:
        weights = [stats.visits if stats.proven is None else 0 for stats in moves]
    total = sum(weights)
    return [weight / total for weight in weights]


def _probabilities(rules: Rules, moves: list[MoveStats]) -> list[float]:
    outcomes = [move for _, move in rules.root_moves()]
    key_of = keys_among(outcomes)
    odds = dict(zip(map(key_of, outcomes), validation.outcomes(rules.root)[1], strict=True))
    return [odds[key_of(stats.move)] for stats in moves]


def keys_among(legal: list[Any]) -> Callable[[Any], str]:
    """A function from a move to a key of its own, even where some of these moves look alike."""
    alike: dict[str, list[Any]] = {}
    for move in legal:
        alike.setdefault(canonical(move), []).append(move)

    def key_of(move: Any) -> str:
        group = alike.get(text := canonical(move), [])
        return f"{text} {place_among(group, move)}" if len(group) > 1 else text

    return key_of


def expected_line(store: Store, edge: EdgeData, longest: int = _LONGEST_LINE) -> tuple[list[int], bool]:
    """The codes of the best line from `edge`, and whether it ends the game. It stops at a joint move."""
    codes, seen, turn, is_whole = [edge.move], {0, store.root}, store.search.root.turn, False
    while edge.child not in seen and len(codes) < longest and turn != Turn.SIMULTANEOUS:
        seen.add(edge.child)
        node = store.read(edge.child)
        turn, is_whole = node.turn, node.player == OVER
        if not (edges := ranked(node, "visits")):
            break
        edge = edges[0]
        if turn not in (Turn.SEQUEL, Turn.SIMULTANEOUS):
            codes.append(edge.move)
    return codes, is_whole


def _best(store: Store, edge: EdgeData | None) -> Solution | None:
    """The best solution so far. It may be a proof that `advance` kept, which no playout repeats."""
    best = store.best
    has_solutions = store.rules.traits.has_solutions
    if has_solutions and edge and edge.proven is not None and rank_of(best) < _rank_of_proof(edge):
        codes, is_whole = expected_line(store, edge, LONGEST_GAME)
        if is_whole and rank_of(best) < (edge.proven, -len(codes)):
            best = Solution(store.rules.line_of_root(codes), edge.proven)
    return best and Solution([*moves_of_root(best)], best.score)


def _line_names(rules: Rules, codes: list[int], line: list[Any]) -> list[str]:
    if type(rules.root).move_name is Game.move_name:
        states = []
    elif rules.traits.redrawn and len(line) > 1:
        states = example_states(rules.root, rules.traits, rules.objective.seat, line)[:-1]
    else:
        states = rules.states([] if rules.traits.redrawn else codes[:-1])
    if states and not (rules.traits.redrawn or rules.traits.costly) and holds_part_of(rules.root, line[:1]):
        return names_along(rules.root, rules.line_of_root(codes) or line)
    return [name_of(states[ply] if ply < len(states) else None, move) for ply, move in enumerate(line)]
