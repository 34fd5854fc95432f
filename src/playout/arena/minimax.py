"""Alpha-beta to a fixed depth, which averages over chance. It is a yardstick for matches."""

import math
from typing import Any

from playout.contract import turns, validation
from playout.contract.game import CHANCE, Game
from playout.contract.traits import traits_of
from playout.native.rng import Rng


def minimax_move(state: Game, rng: Rng, depth: int) -> Any:
    """At its horizon it uses the game's `evaluate` or running score, or else calls the position even."""
    traits = traits_of(state)
    me = state.player
    even = sum(traits.score_range) / 2 if traits.score_range else 0.0

    def value(parent: Game, move: Any, place: int, left: int, alpha: float, beta: float) -> float:
        """For `me`, of the move at `place` in the parent's list, with `left` more plies to look at."""
        node: Any = parent.copy()
        node.play(turns.counterpart(node, traits, move, place))
        if node.is_over():
            return float(node.score(me))
        # Chance after a move costs no depth. Chance after chance does, since such a chain need not end.
        if node.player == parent.player == CHANCE:
            left -= 1
        if left < 0 or (left == 0 and node.player != CHANCE):
            if "evaluate" in traits.hooks:
                return float(node.evaluate(me))
            return float(node.score(me) if traits.running_score else even)
        if node.player == CHANCE:
            outcomes = enumerate(zip(*validation.outcomes(node), strict=True))
            return sum(
                odds * value(node, one, at, left, -math.inf, math.inf) for at, (one, odds) in outcomes if odds
            )
        for at, reply in enumerate(list(node.moves())):
            found = value(node, reply, at, left - 1, alpha, beta)
            if node.player == me:
                alpha = max(alpha, found)
            else:
                beta = min(beta, found)
            if alpha >= beta:
                break
        return alpha if node.player == me else beta

    moves = [*enumerate(state.moves())]
    rng.shuffle(moves)
    # Deepening one ply at a time keeps the earlier best among equals, and so prefers the quicker win.
    for plies in range(depth):
        best, best_value = 0, -math.inf
        for index, (at, move) in enumerate(moves):
            if (found := value(state, move, at, plies, best_value, math.inf)) > best_value:
                best, best_value = index, found
        moves.insert(0, moves.pop(best))
    return moves[0][1]
