"""Finds a `resample` that redraws what a seat has known, in a few random games.

A strategy remembers all that its seat has perceived. In such a game it would know more than the rules allow.
"""

import collections
import contextlib
import dataclasses
import functools
import itertools
from collections.abc import Iterator
from typing import Any

from playout.contract.cursor import OVER
from playout.contract.game import CHANCE, Game
from playout.contract.objects.anatomy import ATOMS
from playout.contract.turns import draw_index
from playout.contract.values import canonical
from playout.cursors.histories.draws import Unlistable, all_draws
from playout.cursors.histories.knowledge import Knowledge
from playout.cursors.histories.plain import History
from playout.native.rng import Rng

Fact = tuple[str, Any, int]  # a path, a value that lies there, and how many equal ones come before it
_GAMES, _STEPS, _REDRAWS, _QUICK_VERSIONS = 3, 24, 2, 6
_MOST_VERSIONS, _MOST_SEQUELS, _DEEPEST = 300, 3000, 4
_PILES = (list, tuple, set, frozenset, collections.deque)


def forgotten(knowledge: Knowledge, starts: list[Game]) -> tuple[int, str] | None:
    """A seat, and the path of something that it forgets."""
    blind = dataclasses.replace(knowledge.senses, seen_as=False, observation_for=False, resample=False)
    rules, rng = Knowledge(knowledge.traits, blind), Rng(0)
    for _ in range(_GAMES):
        here = _at_random(History(rules, starts[rng.integers(len(starts))], (0, 0)), rng, [])
        for _ in range(_STEPS):
            if here.mover == OVER:
                break
            choices: list[tuple[int, int]] = []
            later = _at_random(_chosen(here, rng, choices), rng, choices)
            for seat in (0, 1) if later.mover != OVER else ():
                with contextlib.suppress(Unlistable):
                    if lost := _Step(knowledge, here, seat, dict(choices).get(seat), rng).loses(later.state):
                        return seat, min(path for path, _, _ in lost)
            here = later
    return None


def _chosen(here: History, rng: Rng, choices: list[tuple[int, int]]) -> History:
    place = rng.integers(len(here.codes))
    choices.append((here.mover, here.codes[place]))
    return here.after(place)


def _at_random(here: History, rng: Rng, choices: list[tuple[int, int]]) -> History:
    """The next position in which seats choose, or the end."""
    while here.mover == CHANCE or here.first_choice:
        here = here.after(draw_index(here.odds, rng.random())) if here.odds else _chosen(here, rng, choices)
    return here


@dataclasses.dataclass
class _Step:
    """From one position in which seats choose to the next, as one seat sees it."""

    knowledge: Knowledge
    start: History
    seat: int
    own_code: int | None  # of its own move
    rng: Rng
    _names: tuple[str, ...] = ()  # of the attributes that are still of interest

    def loses(self, end: Game) -> set[Fact]:
        """What `resample` changes at the end, though it holds whatever the secrets and the others' moves."""
        redraw = functools.partial(self.knowledge.redrawn, self.start.state, self.seat)
        self._names = self.knowledge.senses.attributes
        views = (self.knowledge.redrawn(end, self.seat, self.rng) for _ in range(_REDRAWS))
        lost = self._facts(end) - set.intersection(*map(self._facts, views))
        self._names = tuple(name for name in self._names if any(name in path for path, _, _ in lost))
        # A few guesses nearly always settle it, before all are gone through.
        some = (next(self._ends(redraw(self.rng), self.own_code), end) for _ in range(_QUICK_VERSIONS))
        versions = (version for version, _ in all_draws(redraw, _MOST_VERSIONS))
        playable = (self.knowledge.playable(self.start.state, self.seat, version) for version in versions)
        every = (one for version in playable for one in self._ends(version, self.own_code))
        for count, other in enumerate(itertools.chain(some, every) if lost else ()):
            if not (lost := lost & self._facts(other)) or count == _MOST_SEQUELS:
                return set()
        if not lost:
            return lost
        # What the rules reset, whatever the seat has known or done, is only a blank.
        known = set.intersection(*(self._facts(version) for version, _ in all_draws(redraw, _MOST_VERSIONS)))
        others = itertools.islice(self._ends(self.start.state, None), _MOST_SEQUELS)
        return lost - (set.intersection(lost, *map(self._facts, others)) - known)

    def _ends(self, version: Game, own_code: int | None) -> Iterator[Game]:
        return self._ends_after(History(self.start.knowledge, version, (0, 0)), own_code)

    def _ends_after(self, here: History, own_code: int | None) -> Iterator[Game]:
        for place, code in enumerate(here.codes):
            is_allowed = here.mover != self.seat or own_code in (None, code)
            if here.odds[place] if here.odds else is_allowed:
                later = here.after(place)
                if later.mover == CHANCE or later.first_choice:
                    yield from self._ends_after(later, own_code)
                elif later.mover != OVER:
                    yield later.state

    def _facts(self, state: Game) -> set[Fact]:
        parts = ((getattr(state, name, None), f"self.{name}") for name in self._names)
        found = (pair for part, path in parts for pair in _contents(part, path, 0))
        return {(*pair, nth) for pair, count in collections.Counter(found).items() for nth in range(count)}


def _contents(value: Any, path: str, depth: int) -> Iterator[tuple[str, Any]]:
    """A pile's cards share its path, since their order may mean nothing."""
    if depth == _DEEPEST or _is_card(value):
        yield path, value if type(value) in ATOMS else canonical(value)
    elif isinstance(value, _PILES):
        for place, item in enumerate(value):
            yield from _contents(item, path if _is_card(item) else f"{path}[{place}]", depth + 1)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _contents(item, f"{path}[{canonical(key)}]", depth + 1)
    else:
        for name, item in vars(value).items():
            yield from _contents(item, f"{path}.{name}", depth + 1)


def _is_card(value: Any) -> bool:
    if type(value) in ATOMS or isinstance(value, tuple):
        return True
    parts = getattr(value, "__dict__", {}).values()
    return not any(isinstance(part, (*_PILES, dict)) for part in (value, *parts))
