"""Finds the part of a shuffled pile whose order makes no difference, such as a stock that is never reached.

Deals that differ only there count as one. Otherwise a deck of ten cards would already give millions of them.
Random games only suggest that part. The tree is then listed with two orders of it, which have to agree.
"""

import itertools
from collections.abc import MutableSequence
from typing import Any

from playout.contract.cursor import OVER
from playout.contract.game import Game
from playout.cursors.histories.draws import Ends
from playout.cursors.histories.knowledge import Knowledge
from playout.cursors.histories.plain import History, final_scores
from playout.engine.regret.walk import DEEPEST
from playout.native.rng import Rng

_SHORTEST_PILE, _MOST_COUNTING = 6, 8  # cards
_GAMES, _COMPARED_MOVES = 48, 8
_SEEDS = 1 << 62


def ends_that_count(knowledge: Knowledge, start: Game, seat: int, refuted: int) -> Ends:
    """Of the piles that the seat's `resample` shuffles. The first `refuted` suggestions are passed over."""
    knowledge.redrawn(start, seat, watcher := _Stirring(0, {}))
    found: Ends = {}
    for length in {length for length in watcher.lengths if length >= _SHORTEST_PILE}:
        counts = range(min(length - 1, _MOST_COUNTING + 1))
        tried = (found | {length: (first, count - first)} for count in counts for first in range(count + 1))
        suggested = (ends for ends in tried if _is_idle(knowledge, start, seat, ends))
        found = next(itertools.islice(suggested, refuted, None), found)
    return found


class _Stirring(Rng):
    """After a shuffle, it shuffles what lies between the `ends` once more."""

    def __init__(self, seed: int, ends: Ends) -> None:
        super().__init__(seed)
        self._ends, self.lengths = ends, list[int]()

    def shuffle(self, items: MutableSequence[Any]) -> None:
        super().shuffle(items)
        self.lengths.append(len(items))
        first, last = self._ends.get(len(items), (len(items), 0))
        Rng(self.state + 1).shuffle(middle := [*items[first : len(items) - last]])
        for place, item in enumerate(middle, first):
            items[place] = item


def _is_idle(knowledge: Knowledge, start: Game, seat: int, ends: Ends) -> bool:
    rng = Rng(0)
    for _ in range(_GAMES):
        start, seed = knowledge.redrawn(start, 1 - seat, rng), rng.integers(_SEEDS)
        start, other = (knowledge.redrawn(start, seat, _Stirring(seed, own)) for own in ({}, ends))
        if not _play_alike(History.at_start(knowledge, start), History.at_start(knowledge, other), rng):
            return False
    return True


def _play_alike(one: History, other: History, rng: Rng) -> bool:
    """Along a random line that goes on wherever it can, since the longest games draw the most cards."""
    if _looks(one) != _looks(other):
        return False
    for _ in range(DEEPEST):
        codes = [code for place, code in enumerate(one.codes) if not one.odds or one.odds[place]]
        rng.shuffle(codes)
        pairs = [(one.following(code), other.following(code)) for code in codes[:_COMPARED_MOVES]]
        if any(_looks(first) != _looks(second) for first, second in pairs):
            return False
        if not (unfinished := [pair for pair in pairs if pair[0].mover != OVER]):
            break
        one, other = unfinished[0]
    return True


def _looks(here: History) -> Any:
    if here.mover == OVER:
        return final_scores(here)
    return here.mover, here.chains, sorted(zip(here.codes, here.odds or here.codes, strict=True))
