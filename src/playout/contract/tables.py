"""Finds the large parts of a position that play never changes, so that its copies need not have their own."""

import contextlib
from collections import defaultdict
from typing import Any

from playout.contract import randomness
from playout.contract.game import Game
from playout.contract.objects.anatomy import Sort, is_array
from playout.contract.objects.reach import Reach
from playout.contract.objects.snapshots import Snapshot, can_change, weight
from playout.contract.objects.walking import Visit, leading_to, walk
from playout.contract.random_games import RandomGame
from playout.native.rng import Rng

_SMALLEST = 1000  # by `weight`. A smaller table is copied sooner than it is checked
_TRIAL_MOVES = 100


class TableChanged(BaseException):
    """Play has changed what was taken for a table, so the tree is wrong. It passes a game's own `except`."""


class Tables:
    """A trial game says which parts they are. It may be wrong, so they are watched."""

    def __init__(self, root: Game, reach: Reach) -> None:
        self.objects: dict[int, Any] = {}
        self._snapshots: list[tuple[Snapshot, Any]] = []  # each with its table's name
        # By name, whether it is a table. The game's later searches keep to this.
        self._verdicts: dict[Any, bool] = reach.notes.setdefault(Tables, {})
        large = _large_attributes([*walk(root, reach.shared)])
        if any(name not in self._verdicts for name, _ in large):
            self._verdicts |= (
                dict.fromkeys((name for name, _ in large), False) | _try_out(root, reach) | self._verdicts
            )
        for name, table in large:
            if self._verdicts[name] and id(table) not in self.objects:
                members = [*walk(table, reach.shared)]
                views = [
                    visit.value for visit in members if is_array(visit.value) and visit.value.base is not None
                ]
                members += [visit for view in views for visit in walk(view.base)]
                if all(_can_be_watched(visit) and visit.value is not root for visit in members):
                    self.objects |= {id(visit.value): visit.value for visit in members}
                    self._snapshots += [(Snapshot.of(visit), name) for visit in members if can_change(visit)]

    def verify(self) -> None:
        if not all(snapshot.holds() for snapshot, _ in self._snapshots):
            raise TableChanged

    def give_up(self) -> None:
        """Put back what has changed, and never share it again."""
        for snapshot, name in self._snapshots:
            if not snapshot.holds():
                snapshot.restore()
                self._verdicts[name] = False


def _can_be_watched(visit: Visit) -> bool:
    return visit.anatomy.sort not in (Sort.LUCK, Sort.OPAQUE)


def _large_attributes(visits: list[Visit]) -> list[tuple[Any, Any]]:
    """Each with its name: its holder's class and its label. An outer one comes before those inside it."""
    weights, large = defaultdict[int, int](int), []
    for visit in reversed(visits[1:]):
        holder, total = visit.holder, weights[id(visit.value)] + weight(visit)
        assert holder
        weights[id(holder.value)] += total
        if total >= _SMALLEST and holder.anatomy.base is object:
            large.append(((type(holder.value), holder.anatomy.label(holder.value, visit.place)), visit.value))
    return large[::-1]


def _try_out(root: Game, reach: Reach) -> dict[Any, bool]:
    """Whether one random game leaves each large attribute, and all that it leads to, as it was."""
    state = root.copy()
    visits = [*walk(state, reach.shared)]
    large = _large_attributes(visits)
    snapshots = [Snapshot.of(visit) for visit in visits if can_change(visit)]
    with contextlib.suppress(Exception), randomness.following(state, Rng(0)):
        game = RandomGame(state, Rng(0), _TRIAL_MOVES).finish()
        if game.state.is_over():
            game.state.score(0)
    spoilt = leading_to((one.visit.value for one in snapshots if not one.holds()), visits)
    changing = {name for name, table in large if id(table) in spoilt}
    return {name: name not in changing for name, _ in large}
