"""Cutting the loops out of a solution: where it passes a position twice, the moves between are idle."""

import math
from collections.abc import Hashable, Sequence

from playout.contract.cursor import Rules
from playout.contract.lines import score_along
from playout.contract.solutions import Found, Solution, moves_of_root


def without_loops(rules: Rules, solution: Solution) -> Solution:
    """The shorter line is played, since a `key` may leave out something that matters to the score."""
    if rules.traits.costly:  # that could take paid calls
        return solution
    keys = rules.keys_along(solution)
    if len(keys) != len(solution.moves) or len({*keys}) == len(keys):
        return solution
    kept = _plies_outside_loops(keys)
    line = moves_of_root(solution)
    moves = [line[ply] for ply in kept]
    score = score_along(rules.root, rules.traits, rules.objective, moves)
    if score is None or (score < solution.score and not math.isclose(score, solution.score, rel_tol=1e-12)):
        return solution
    return Found([solution.moves[ply] for ply in kept], max(score, solution.score), lambda: moves)


def _plies_outside_loops(keys: Sequence[Hashable]) -> list[int]:
    """The fewest moves of the line that lead to its end. `keys` are those of the positions before them."""
    # A position is known by the first ply at which it occurs, and the end by the line's length.
    first_plies: dict[Hashable, int] = {}
    positions = [first_plies.setdefault(key, ply) for ply, key in enumerate(keys)] + [len(keys)]
    exits: dict[int, list[int]] = {}
    for ply in range(len(keys)):
        exits.setdefault(positions[ply], []).append(ply)
    # Breadth first, since of two loops that overlap only one can be cut.
    reached_by, waiting = {0: -1}, [0]
    for position in waiting:
        for ply in exits.get(position, ()):
            if positions[ply + 1] not in reached_by:
                reached_by[positions[ply + 1]] = ply
                waiting.append(positions[ply + 1])
    kept, position = [], len(keys)
    while position:
        kept.append(reached_by[position])
        position = positions[kept[-1]]
    return kept[::-1]
