"""When to pass and when to resign.

To a search, two passes end the game with every stone alive. People take the dead stones off first. So the
engine passes only when the board is settled and it wins by both counts, or has nothing left to try.
"""

from collections.abc import Iterable

import playout
from playout.games.go.bitboards import points_in
from playout.games.go.board import liberties_at
from playout.games.go.game import Go
from playout.games.go.grid import SIDES, move_of, point_of
from playout.games.go.groups import Groups
from playout.games.go.informed import is_sensible
from playout.games.go.survey import ownership, require_go
from playout.games.go.tactics import is_self_atari

_PLAYOUTS = 254  # two of the batches in which `ownership` runs them
_SETTLED = 0.6  # the ownership from which a point is taken for decided
_MOST_OPEN = 0.1  # of the board: with more undecided, an opponent's pass is too early to follow
_HOPELESS = -0.9  # the value of winning one game in 20
_EARLIEST_RESIGNATION = 0.25  # of the board covered by stones
_LEAST_EVIDENCE = 200  # the fewest visits on which to resign a game that is not proven lost
_SECOND_SEARCH = 2000  # simulations
_TOLERANCE = 0.2  # what a stone may cost against a pass that the search prefers


class _Prospects:
    """How things stand for the player to move, were they to pass."""

    def __init__(self, state: Go, seed: int | None) -> None:
        passed = state.copy()
        passed.play(state.size**2)
        owned = ownership(passed, playouts=_PLAYOUTS, seed=seed)
        sign = -1 if state.player else 1
        # `dead_stones` is too slow to run at every move, so chains in doubt count as open points.
        dead = [move_of(state.size, point) for point in points_in(Groups(state, owned).lost)]
        cleared = state.copy()
        cleared.set_up(empty=dead)
        self.to_capture = [move for move in dead if state.stone(move) != state.player]
        # The shared liberties of a seki are undecided too, but nobody can play there.
        undecided = [move for move, share in enumerate(owned) if abs(share) < _SETTLED]
        self.open = [move for move in undecided if state.stone(move) is not None or _is_free(state, move)]
        # The mover's lead in points, counted four ways. `at_worst` gives every open point to the opponent.
        self.as_it_stands = sign * state.margin()
        self.without_dead = sign * cleared.margin()
        self.expected = sign * (sum(owned) - state.komi)
        self.at_worst = self.expected - sum(1 + sign * owned[move] for move in self.open)


def choose_move(
    state: Go,
    result: playout.Result,
    *,
    resign: bool = True,
    capture_dead: bool = False,
    seed: int | None = 0,
) -> int | None:
    """Decide what to play after a search: a point, the pass, or None to resign.

    Args:
        state: The position that was searched.
        result: The result of that search.
        resign: Whether a hopeless game may be resigned.
        capture_dead: Whether to capture all dead stones before passing.
        seed: Decides the playouts that judge the board. None draws a fresh one.
    """
    require_go(state)
    if {stats.move for stats in result.moves} != set(state.moves()):
        raise ValueError("the result is not that of a search of this position")
    passing, area = state.size**2, state.size**2
    late = area - state._empty_count >= _EARLIEST_RESIGNATION * area
    is_decided = late and abs(result.value) > -_HOPELESS
    if result.move != passing and not state.passes and not is_decided:
        return int(result.move)
    prospects = _Prospects(state, seed)
    if len(prospects.open) <= (_MOST_OPEN * area if state.passes else 0):
        wins = min(prospects.as_it_stands, prospects.without_dead, prospects.at_worst) > 0
        if wins and not (capture_dead and prospects.to_capture):
            return passing
        if prospects.at_worst > 0 and (tidying := _tidying_move(state, prospects, seed)) is not None:
            return tidying
    if result.move == passing and result.proven is not None and result.proven > 0:
        result = _search_again(state, seed)
    if result.value < _HOPELESS and prospects.expected < 0:
        if state.passes and prospects.as_it_stands > 0 and late:
            return passing
        visits = sum(stats.visits for stats in result.moves)
        if resign and late and (result.proven is not None or visits >= _LEAST_EVIDENCE):
            return None
        if not prospects.open:
            return passing
    return _best_stone(state, result) if result.move == passing else int(result.move)


def _is_free(state: Go, move: int) -> bool:
    """Whether the player to move can play here without harm."""
    point, color = point_of(state.size, move), state.player + 1
    return (
        state.is_legal(move) and is_sensible(state, point, color) and not is_self_atari(state, point, color)
    )


def _liberties(state: Go, stones: Iterable[int]) -> list[int]:
    """The empty points next to these stones, as moves, with those of the weakest chains first."""
    points = sorted((point_of(state.size, move) for move in stones), key=lambda p: liberties_at(state, p))
    around = (point + step for point in points for step in SIDES)
    return [move_of(state.size, point) for point in dict.fromkeys(around) if not state._colors[point]]


def _tidying_move(state: Go, prospects: _Prospects, seed: int | None) -> int | None:
    """A move that fills an open point or helps to capture dead stones, if the game stays won after it.

    Once every move wins, a search has no reason to prefer the ones that finish the game.
    """
    useful = [
        move for move in (*prospects.open, *_liberties(state, prospects.to_capture)) if _is_free(state, move)
    ]
    if not useful:
        return None
    after = state.copy()
    after.play(useful[0])
    after.player = state.player
    return useful[0] if _Prospects(after, seed).at_worst > 0 else None


def _search_again(state: Go, seed: int | None) -> playout.Result:
    """Search as if the opponent had not passed. A search that proves a win by passing ranks no other move."""
    resumed = state.copy()
    resumed.passes = 0
    return playout.search(resumed, simulations=_SECOND_SEARCH, seed=seed, solve=False)


def _best_stone(state: Go, result: playout.Result) -> int:
    """The search prefers to pass. Play on if a sensible move costs little."""
    passing, least = result.moves[0], (result.moves[0].mean or 0) - _TOLERANCE
    for stats in result.moves[1:]:
        costs_little = stats.mean is None or stats.mean >= least
        if costs_little and _is_free(state, stats.move):
            return int(stats.move)
    return int(passing.move)
