"""All the positions that a game may start from, with their probabilities.

A position that has been dealt already stands for every deal that the seats' `resample` can lead to. The
probabilities are those that redrawing for one seat after the other settles on, as in a match.
"""

import functools
import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from playout.arena.setups import Setups
from playout.contract.errors import GameError
from playout.contract.game import Game
from playout.contract.randomness import drop_supplied_rng
from playout.contract.scripts.script import Script
from playout.cursors.histories.compiled import SHUFFLES
from playout.cursors.histories.draws import DrawnRng, Ends, Unlistable, all_draws
from playout.cursors.histories.knowledge import Knowledge, is_recalled
from playout.native.rng import Rng
from playout.solving.piles import ends_that_count

_MOST_DRAWS, _MOST_DRAWS_AT_ONCE = 300_000, 50_000
_FEWEST_SETUPS, _SETUPS_FOR_EACH, _MOST_SETUPS = 64, 500, 20_000
_MOST_KINDS = 2500  # of setup; with more, too few of each would be seen
_SAMPLED_SETUPS = 1000
_DRAWS_BEFORE_ESTIMATE, _ESTIMATING_DEALS = 5000, 1500
_MOST_ROUNDS, _SETTLED = 100_000, 1e-15
_LEAST_ODDS = 1e-13


def count_kinds(drawn: Sequence[Hashable]) -> float:
    """How many values there seem to be, by how often two draws are equal."""
    equal_pairs = sum(math.comb(count, 2) for count in Counter(drawn).values())
    return math.comb(len(drawn), 2) / max(equal_pairs, 1)


class Deals(NamedTuple):
    states: list[Game]
    odds: list[float]
    are_all: bool = True  # otherwise there are too many, and these are starts whose secrets are to be redrawn
    in_pairs: bool = False  # two neighbours differ only in the order of cards that should not count

    def drawn(self, knowledge: Knowledge, number: int, seed: int) -> Game:
        state, rng = self.states[number], Rng(seed)
        if knowledge.senses.resample and not self.are_all:
            for seat in (0, 1) * SHUFFLES:
                state = knowledge.redrawn(state, seat, rng)
        return state


def deals_of(setups: Setups, knowledge: Knowledge, refuted: int = 0) -> Deals:
    """`refuted` is how often the deals of a pair have turned out to differ."""
    if not setups.vary and (is_recalled(setups.first) or not knowledge.senses.resample):
        return Deals([_own_copy(setups.first)], [1.0])
    try:
        return _Closure(knowledge).deals(setups, refuted)
    except Unlistable:
        return some_deals(setups, _SAMPLED_SETUPS)


def some_deals(setups: Setups, count: int) -> Deals:
    states = [_own_copy(setups.at(number)) for number in range(count if setups.vary else 1)]
    return Deals(states, [1 / len(states)] * len(states), are_all=False)


def _own_copy(state: Game) -> Game:
    drop_supplied_rng(twin := state.copy())
    return twin


class _Closure:
    """The deals that have been found. A seat's `resample` leads from each to one *guess*: a distribution."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge, self._draws_left = knowledge, _MOST_DRAWS
        self._states: list[Game] = []
        self._numbers: dict[Any, int] = {}  # by identity
        self._guess_at: tuple[dict[int, int], ...] = ({}, {})  # by seat and deal
        self._guesses: tuple[list[dict[int, float]], ...] = ([], [])  # by seat
        self._closed = 0  # so many deals have their guesses
        self._ends: list[Ends] = [{}, {}]  # by seat
        self._reordered: dict[int, Game] = {}  # by deal

    def deals(self, setups: Setups, refuted: int) -> Deals:
        if self._knowledge.senses.resample and not isinstance(setups.first, Script):
            first = _own_copy(setups.first)
            self._ends = [ends_that_count(self._knowledge, first, seat, refuted) for seat in (0, 1)]
        starts = Counter(self._starts(setups))
        odds = np.zeros(len(self._states))
        odds[[*starts]] = [count / starts.total() for count in starts.values()]
        if self._knowledge.senses.resample:
            odds = self._settled(odds)
        kept = np.flatnonzero(odds > _LEAST_ODDS).tolist()
        odds = odds[kept] / odds[kept].sum()
        if not self._reordered:
            return Deals([self._states[number] for number in kept], odds.tolist())
        pairs = ((state := self._states[number], self._reordered.get(number, state)) for number in kept)
        return Deals(
            [state for pair in pairs for state in pair], (odds / 2).repeat(2).tolist(), in_pairs=True
        )

    def _starts(self, setups: Setups) -> Iterator[int]:
        """Setups may differ in what both seats see. Only many of them tell how often each kind comes up."""
        kinds = made = 0
        wanted = _FEWEST_SETUPS if setups.vary else 1
        while made < wanted:
            number, known = self._number(_own_copy(setups.at(made))), self._closed
            yield number
            self._close()
            made += 1
            if number >= known and not self._leads_below(number, known):
                kinds += 1  # no redraw of an earlier setup gives it
            if kinds > 1:
                wanted = min(_SETUPS_FOR_EACH * kinds, _MOST_SETUPS)
            if kinds > _MOST_KINDS:
                raise Unlistable

    def _leads_below(self, number: int, limit: int) -> bool:
        if not self._knowledge.senses.resample:
            return False
        return min(self._guesses[0][self._guess_at[0][number]]) < limit

    def _number(self, state: Game) -> int:
        number = self._numbers.setdefault(self._knowledge.identity(state), len(self._states))
        if number == len(self._states):
            self._states.append(state)
        return number

    def _close(self) -> None:
        while self._closed < len(self._states):
            for seat in (0, 1) if self._knowledge.senses.resample else ():
                if self._closed not in self._guess_at[seat]:
                    self._add_guess(self._closed, seat)
            self._closed += 1

    def _add_guess(self, number: int, seat: int) -> None:
        """All the deals in a guess look alike to the seat, so they lead to that same guess."""
        guess: dict[int, float] = {}
        redraw = functools.partial(self._knowledge.redrawn, self._states[number], seat)
        most, ends = min(self._draws_left, _MOST_DRAWS_AT_ONCE), self._ends[seat]
        for (state, rng), odds in all_draws(lambda rng: (redraw(rng), rng), most, ends):
            if (other := self._numbers.get(self._knowledge.identity(state))) is None:
                other = self._number(self._knowledge.playable(self._states[number], seat, state))
            if ends and other not in self._reordered:
                self._reordered[other] = redraw(rng.with_other_order(other))
            guess[other], self._draws_left = guess.get(other, 0.0) + odds, self._draws_left - 1
            if self._draws_left == _MOST_DRAWS - _DRAWS_BEFORE_ESTIMATE:
                self._require_few(self._states[number])
        guesses, guess_at = self._guesses[seat], self._guess_at[seat]
        known = {guess_at.get(other) for other in guess}
        if known == {None}:
            guess_at.update(dict.fromkeys([number, *guess], len(guesses)))
            guesses.append(guess)
        elif (place := known.pop()) is not None and not known and guesses[place].keys() == guess.keys():
            guess_at[number] = place
        else:
            raise GameError(
                f"{self._knowledge.traits.name}.resample({seat}, rng) offers other deals after it has been "
                "called once, so it goes by something that this player cannot see. It must redraw all that."
            )

    def _require_few(self, state: Game) -> None:
        """Give up early on deals so many that random ones hardly ever recur."""
        rng, drawn = Rng(0), []
        for _ in range(_ESTIMATING_DEALS):
            for seat in (0, 1):
                own = DrawnRng(rng, self._ends[seat]) if self._ends[seat] else rng
                state = self._knowledge.redrawn(state, seat, own)
            drawn.append(self._knowledge.identity(state))
        if count_kinds(drawn) > _MOST_DRAWS:
            raise Unlistable

    def _settled(self, odds: Any) -> Any:
        """The deals' probabilities once redrawing for each seat in turn no longer changes them."""
        steps = []
        for guesses, guess_at in zip(self._guesses, self._guess_at, strict=True):
            shares = np.zeros(len(odds))
            for guess in guesses:
                shares[[*guess]] = np.divide([*guess.values()], sum(guess.values()))
            steps.append((np.array([guess_at[number] for number in range(len(odds))]), shares))
        for _ in range(_MOST_ROUNDS):
            former = odds
            for places, shares in steps:
                odds = np.bincount(places, odds)[places] * shares
            if np.abs(odds - former).max() < _SETTLED:
                break
        return odds
