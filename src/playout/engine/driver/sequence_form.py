"""Owns a game's sequence form and its memory, and runs `engine/regret` on it."""

import ctypes
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playout.contract.cursor import Cursor
from playout.engine.driver.kernel import native
from playout.engine.regret import discounted, listing, sampling
from playout.engine.regret.form import RECENT_LEAVES, SIDE_BYTES, Form, Side, index_sets, side_of
from playout.engine.regret.walk import BY_CHANCE, DEEPEST, FRAME_BYTES, Status, Walk, frame_at
from playout.native.region import Region
from playout.native.structs import Struct, address_of, write

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
SET_BYTES, SEQUENCE_BYTES, LEAF_BYTES, WITNESS_BYTES = 48, 72, 16, 16  # a sequence's include `measure`'s
_OPTIONS = 1 << 20  # the legal moves of all the positions of one history
_FIRST_ROOM, _SMALL_ROOM = 1 << 9, 1 << 14  # a small array grows fourfold, and any other twofold


class _Arrays:
    """Some of a record's arrays, which have one length and grow together."""

    def __init__(self, record: Struct, room: str, entry_bytes: int, **types: type) -> None:
        self._record, self._room, self.entry_bytes, self.room = record, room, entry_bytes, 0
        self.by_name: dict[str, Any] = {name: np.zeros(0, kind) for name, kind in types.items()}
        self.resize(_FIRST_ROOM, 0)

    def resize(self, room: int, kept: int) -> None:
        for name, former in self.by_name.items():
            array = self.by_name[name] = np.zeros(room + 1, former.dtype)
            array[:kept] = former[:kept]
            setattr(self._record, name, array.ctypes.data)
        self.room = room
        setattr(self._record, self._room, room)


class Measure(NamedTuple):
    policies: list[Floats]  # by seat and sequence
    value: float  # for seat 0
    exploitability: float


class SequenceForm:
    def __init__(self, cursor: Cursor, call: tuple[int, int], odds: list[float], memory: int) -> None:
        """`call` is the function that describes a history, and its argument. `odds` are the deals'."""
        self._memory, self._deals, options = memory, len(odds), 8 * (_OPTIONS + len(odds))
        self._region = region = Region(4 * options + FRAME_BYTES * DEEPEST + 8 * RECENT_LEAVES + (1 << 14))
        form = self._form = region.record(Form, sides=2 * SIDE_BYTES, recent=8 * RECENT_LEAVES)
        by_option = dict.fromkeys(("codes", "sequences", "shares", "values"), options)
        walk = self.walk = region.record(Walk, frames=FRAME_BYTES * DEEPEST, **by_option)
        walk.function, walk.argument = call
        walk.cursor, walk.form, walk.option_room = cursor, form, options // 8
        walk.lowest_sum = walk.lowest_score = math.inf
        walk.highest_sum = walk.highest_score = -math.inf
        write(walk.codes, range(len(odds)))
        write(walk.shares, odds)
        self.sides = side_of(form, 0), side_of(form, 1)
        self._leaves = _Arrays(form, "leaf_room", LEAF_BYTES, pairs=int, payoffs=float)
        self._witnesses = _Arrays(form, "witness_room", WITNESS_BYTES, earlier=int, codes=int)
        by_set = dict.fromkeys(("keys", "parents", "starts", "witnesses"), int)
        by_sequence = dict.fromkeys(("regrets", "totals", "policy", "plan", "gains"), float) | {"labels": int}
        self._sets = [_Arrays(side, "set_room", SET_BYTES, **by_set) for side in self.sides]
        self._sequences = [
            _Arrays(side, "sequence_room", SEQUENCE_BYTES, **by_sequence) for side in self.sides
        ]
        self._slots: list[Ints] = [np.zeros(0, int)] * 2
        for seat, side in enumerate(self.sides):
            side.starts[0] = 1
            self._index(seat)
        self.iterations = 0
        self.rewind()

    @staticmethod
    def load() -> None:
        """Compile the solver if need be, so that the time for that is in no budget."""
        native(index_sets)

    def rewind(self) -> None:
        """Have the walk begin again, and forget the leaves."""
        first = frame_at(self.walk, 0)
        first.seat, first.count, first.next, first.end = BY_CHANCE, self._deals, 0, self._deals
        first.odds, first.witness = 1.0, -1
        self.walk.depth = self.walk.histories = self.walk.difference = self._form.leaves = 0

    # What it holds

    def by_set(self, seat: int, name: str) -> Ints:
        count = self.sides[seat].sets + (name == "starts")  # one more entry ends the last set
        return self._sets[seat].by_name[name][:count]  # type: ignore[no-any-return]

    def by_sequence(self, seat: int, name: str) -> Any:
        return self._sequences[seat].by_name[name][: _sequences_in(self.sides[seat])]

    def witness(self, number: int) -> tuple[int, int]:
        """The number of the history before it, or -1, and the code of its last move or its deal."""
        return self._form.earlier[number], self._form.codes[number]

    @property
    def set_count(self) -> int:
        return sum(side.sets for side in self.sides)

    @property
    def bytes_used(self) -> int:
        parts = (self._leaves, self._witnesses, *self._sets, *self._sequences)
        return sum(part.room * part.entry_bytes for part in parts)

    # Walks

    def list_histories(self, count: int) -> Status:
        """FULL means that the memory is used up."""
        return self._advance(listing.list_histories, count)

    def resume_sampling(self) -> None:
        self.rewind()
        self.drop_leaves()
        frame_at(self.walk, 0).end = 0

    def sample_histories(self, count: int) -> Status:
        if (status := self._advance(sampling.sample_histories, count)) == Status.FULL:
            self.walk.is_closed, status = True, Status.GOING
        return status

    def _advance(self, export: Any, count: int) -> Status:
        run, last = native(export, hold_gil=True), self.walk.histories + count
        while (status := run(address_of(self.walk), last - self.walk.histories)) == Status.FULL:
            if not self._make_room():
                break
        return Status(status)

    def _make_room(self) -> bool:
        """Enlarge the array that is too small for the cursor's history. False if there is no memory."""
        cursor, form = self.walk.cursor, self._form
        if cursor.player not in (0, 1):
            return self._grow(self._leaves, form.leaves)
        seat, side = cursor.player, self.sides[cursor.player]
        if side.sets == side.set_room:
            if has_grown := self._grow(self._sets[seat], side.sets + 1, in_full=True):
                self._index(seat)
            return has_grown
        if _sequences_in(side) + cursor.count > side.sequence_room:
            return self._grow(self._sequences[seat], _sequences_in(side))
        return self._grow(self._witnesses, form.witnesses)

    def _grow(self, arrays: _Arrays, kept: int, *, in_full: bool = False) -> bool:
        """Near the limit an array takes only a part of what is left, unless it has to grow `in_full`."""
        spare = (self._memory - self.bytes_used) // arrays.entry_bytes
        more = arrays.room * (3 if arrays.room < _SMALL_ROOM and spare > 16 * arrays.room else 1)
        more = more if in_full else min(more, spare // 2)
        if more > spare or more < arrays.room // 16:
            return False
        arrays.resize(arrays.room + more, kept)
        return True

    def _index(self, seat: int) -> None:
        self._slots[seat] = np.zeros(2 * self.sides[seat].set_room, int)
        self.sides[seat].slots = self._slots[seat].ctypes.data  # type: ignore[assignment]
        native(index_sets)(address_of(self.sides[seat]))

    def drop_leaves(self) -> bool:
        """Free their memory for the information sets. False if they have had none to speak of."""
        had_some = self._form.leaves > 0 or self._leaves.room > _FIRST_ROOM
        self._form.leaves = 0
        self._leaves.resize(_FIRST_ROOM, 0)
        return had_some

    # Strategies

    def iterate(self, count: int) -> None:
        """Improve the `totals`. All the leaves must have been listed."""
        if not self.iterations:
            for side in self.sides:
                arrays = side, side.regrets, side.policy, side.plan
                native(discounted.make_plan)(*map(address_of, arrays))
        native(discounted.iterate)(address_of(self._form), self.iterations, count)
        self.iterations += count

    def average(self) -> tuple[list[Floats], list[Floats]]:
        """By seat: the policy that the `totals` stand for, and its plan."""
        policies, plans = ([np.zeros(_sequences_in(side)) for side in self.sides] for _ in range(2))
        for side, policy, plan in zip(self.sides, policies, plans, strict=True):
            native(discounted.make_plan)(
                address_of(side), address_of(side.totals), policy.ctypes.data, plan.ctypes.data
            )
        return policies, plans

    def begin_measure(self) -> None:
        for side in self.sides:
            ctypes.memset(address_of(side.gains), 0, 8 * _sequences_in(side))

    def count_leaves(self) -> tuple[list[Floats], list[Floats]]:
        """Add the present leaves to the measure. Returns the `average`."""
        policies, plans = self.average()
        for seat in (0, 1):
            native(discounted.add_gains)(address_of(self._form), seat, plans[1 - seat].ctypes.data)
        return policies, plans

    def end_measure(self) -> Measure:
        """Of the average strategy, with the present leaves and all that have been counted before."""
        policies, plans = self.count_leaves()
        value = float(np.sum(plans[0] * self.by_sequence(0, "gains")))
        for side in self.sides:
            native(discounted.reply_best)(address_of(side))
        return Measure(policies, value, max(sum(side.gains[0] for side in self.sides) / 2, 0.0))


def _sequences_in(side: Side) -> int:
    return side.starts[side.sets]
