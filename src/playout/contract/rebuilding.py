"""In place of `resample`: the positions that would have shown a seat what it has seen since the start.

Chance is weighed by its probabilities. Of the moves that look alike, a player is taken to make any.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from playout.contract import turns, validation
from playout.contract.errors import GameError
from playout.contract.game import CHANCE, SIMULTANEOUS
from playout.contract.history import ATTRIBUTE, History, Origin, history_of, note_of
from playout.contract.objects.anatomy import attributes
from playout.contract.objects.comparing import first_difference
from playout.contract.objects.copying import take_place_of
from playout.contract.traits import Traits
from playout.contract.validation import Turn
from playout.contract.values import code_of_value
from playout.native.rng import Rng

_MOST_GUESSES = (2_000, 16_000)  # a sample is kept of any more. The second limit is for a second attempt
_FEWEST_SAMPLED = 16
_KEPT_BELIEFS = 256
_PLACES, _STATES_PER_PLACES = 2520, 1000  # see `spread`. Most small numbers divide the first
_GOLDEN_STEP = 0.6180339887498949  # between one move's offset for sampling and the next, so that none recurs
_NOT_LEGAL = object()
_WRITE_RESAMPLE = "Write resample(player, rng), which redraws what a player cannot see."


class Belief(NamedTuple):
    """The positions are shared, so they must not be changed."""

    states: list[Any]
    weights: list[float]  # they add up to 1
    is_sample: bool = False  # there were too many positions to keep them all

    def spread(self) -> list[int]:
        """Places in `states` to draw from uniformly. Each comes about as often as its weight deserves."""
        return _spread(self.weights, _PLACES * (1 + len(self.states) // _STATES_PER_PLACES), 0.5)


class _Perception(NamedTuple):
    """All that a seat learns from one move."""

    mover: int
    look: int  # a code for the move as the seat sees it
    sequel: int  # who moves next, the seat's observation, and its own options


def belief_of(state: Any, traits: Traits, seat: int) -> Belief:
    history = history_of(state)
    if history.origin is None:
        raise GameError(f"{traits.name} was searched from inside its own play(). {_WRITE_RESAMPLE}")
    seen = _perceptions(state, history, traits, seat)
    for most in _MOST_GUESSES:
        belief = _belief_after(history.origin, seen, traits, seat, most)
        if len(belief.states) >= (_FEWEST_SAMPLED if belief.is_sample else 1):
            break
    if not belief.states:
        raise GameError(
            f"{traits.name} has too many secrets at once to rebuild its deals from seen_as: none of "
            f"{most:,} guesses fits all that player {seat} has seen. {_WRITE_RESAMPLE}"
        )
    return belief


def rebuild(state: Any, traits: Traits, seat: int, rng: Rng) -> None:
    """Do what `resample` would."""
    if ATTRIBUTE not in vars(state):
        return
    belief = belief_of(state, traits, seat)
    take_place_of(state, belief.states[_spread(belief.weights, 1, rng.random())[0]].copy())


def line_of(state: Any, traits: Traits) -> Iterator[tuple[Any, Any]]:
    """Each earlier position, which lasts only until the next is asked for, with the move made there."""
    return _replayed(_first(history_of(state).origin), history_of(state), traits)


def _first(origin: Origin | None) -> Any:
    assert origin
    state = origin.state.copy()
    vars(state)[ATTRIBUTE] = History(origin)
    return state


def _replayed(state: Any, history: History, traits: Traits) -> Iterator[tuple[Any, Any]]:
    for note in history.moves():
        legal = (move for move, _ in _weighted_moves(state, traits) if note_of(move) == note)
        if (move := next(legal, _NOT_LEGAL)) is _NOT_LEGAL:
            raise _not_by_moves(traits, "one of them is not legal")
        yield state, move
        validation.play(state, move)


def _not_by_moves(traits: Traits, problem: str) -> GameError:
    return GameError(
        f"{traits.name} has seen_as and no resample, so its deals are rebuilt from the moves since the "
        f"start. But when those are played again, {problem}. Change a position only by play(), with all "
        f"luck from chances(). Or else: {_WRITE_RESAMPLE}"
    )


def _perceptions(state: Any, history: History, traits: Traits, seat: int) -> list[_Perception]:
    again, looks, sequels = _first(history.origin), [], []
    for before, move in _replayed(again, history, traits):
        looks.append((before.player, _look(before, move, seat)))
        sequels.append(_sequel(before, traits, seat))
    if looks and (differing := first_difference(again, state)):
        raise _not_by_moves(traits, f"`{differing}` differs")
    sequels = [*sequels[1:], _sequel(again, traits, seat)]
    return [_Perception(*look, sequel) for look, sequel in zip(looks, sequels, strict=False)]


def _look(state: Any, move: Any, seat: int) -> int:
    own = move if state.player == seat else None  # a seat knows its own choice, whatever `seen_as` says
    if state.player == SIMULTANEOUS:
        own = move[seat]
    return code_of_value((own, state.seen_as(move, seat)))


def _sequel(state: Any, traits: Traits, seat: int) -> int:
    if state.is_over():
        return 0
    turn, observed = validation.turn_of(state, traits), traits.observed and state.observation_for(seat)
    options = turns.options(state, turn, seat) if state.player in (seat, SIMULTANEOUS) else []
    return code_of_value((int(state.player), observed, sorted(map(code_of_value, options))))


def _weighted_moves(state: Any, traits: Traits) -> list[tuple[Any, float]]:
    turn = None if state.is_over() else validation.turn_of(state, traits)
    if turn == Turn.CHANCE:
        return [pair for pair in zip(*validation.outcomes(state, distinct=False), strict=True) if pair[1]]
    if turn == Turn.SIMULTANEOUS:
        menus = (turns.options(state, turn, seat) for seat in range(traits.players))
        return [(move, 1.0) for move in itertools.product(*menus)]
    return [(move, 1.0) for move in validation.listed_moves(state)] if turn is not None else []


def _belief_after(
    origin: Origin, seen: Sequence[_Perception], traits: Traits, seat: int, most: int
) -> Belief:
    """It goes on from the longest beginning of `seen` that has been worked out before."""
    keys = [*itertools.accumulate(seen, lambda key, step: hash((key, step)), initial=hash((seat, most)))]
    kept = dict(origin.beliefs)  # another thread may change it
    known = max((length for length, key in enumerate(keys) if key in kept), default=0)
    belief: Belief = kept.get(keys[known]) or Belief([_first(origin)], [1.0])
    for length in range(known, len(seen)):
        belief = _step(belief, seen[length], traits, seat, most, length * _GOLDEN_STEP % 1)
    if known < len(seen):
        origin.beliefs = dict([*kept.items(), (keys[-1], belief)][-_KEPT_BELIEFS:])
    return belief


def _step(belief: Belief, seen: _Perception, traits: Traits, seat: int, most: int, offset: float) -> Belief:
    """The belief one move later. Of more than `most` ways to go on, an evenly spaced sample is played."""
    ways, weights = [], []
    for state, weight in zip(belief.states, belief.weights, strict=True):
        alike = [pair for pair in _weighted_moves(state, traits) if _look(state, pair[0], seat) == seen.look]
        ways += [(state, move) for move, _ in alike]
        weights += [weight * (odds if seen.mover == CHANCE else 1 / len(alike)) for _, odds in alike]
    kept = [*enumerate(weights)]
    if len(ways) > most:
        # In their own order, an even stride would keep meeting the same outcomes.
        Rng(len(ways)).shuffle(kept)
        places = _spread([weight for _, weight in kept], most, offset)
        kept = [(kept[place][0], len([*run])) for place, run in itertools.groupby(places)]
    later: dict[int, list[Any]] = {}  # each distinct position, and its weight
    for place, weight in kept:
        state, move = ways[place]
        twin = state.copy()
        validation.play(twin, turns.carried_over(state, twin, traits, move))
        if _sequel(twin, traits, seat) == seen.sequel:
            later.setdefault(code_of_value(attributes(twin)), [twin, 0.0])[1] += weight
    total = sum(weight for _, weight in later.values())
    shares = [weight / total for _, weight in later.values()]
    return Belief([state for state, _ in later.values()], shares, belief.is_sample or len(ways) > most)


def _spread(weights: Sequence[float], count: int, offset: float) -> list[int]:
    """The places of evenly spaced points among the weights, laid end to end."""
    ends = [*itertools.accumulate(weights)]
    passed = [0, *(min(math.ceil(end * count / ends[-1] - offset), count) for end in ends[:-1]), count]
    return [place for place in range(len(ends)) for _ in range(passed[place], passed[place + 1])]
