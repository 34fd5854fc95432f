"""The probabilities of a strategy's moves, by the keys of their information sets."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from playout.engine.driver.sequence_form import Floats, Ints, SequenceForm

_SPREAD = 0x2545F4914F6CDD1D
_LARGEST_SHARE = 1.001  # with room for rounding


def _entries(keys: Any, codes: Ints) -> Ints:
    """One number for a set and one of its moves. Saved strategies hold them."""
    return keys + codes * _SPREAD  # type: ignore[no-any-return]


def entries_in(form: SequenceForm, seat: int) -> Ints:
    """For each of a seat's sequences but the empty one."""
    keys = np.repeat(form.by_set(seat, "keys"), np.diff(form.by_set(seat, "starts")))
    return _entries(keys, form.by_sequence(seat, "labels")[1:])


class Odds:
    """A move that is never played has no entry."""

    def __init__(self, entries: Ints, shares: Floats) -> None:
        self._unsorted: tuple[Ints, Floats] | None = entries, shares

    @classmethod
    def of(cls, form: SequenceForm, policies: Sequence[Floats]) -> "Odds":
        entries = np.concatenate([entries_in(form, seat)[: len(policies[seat]) - 1] for seat in (0, 1)])
        shares = np.concatenate([policy[1:] for policy in policies])
        return cls(entries[shares > 0], shares[shares > 0])

    @functools.cached_property
    def _sorted(self) -> tuple[Ints, Floats]:
        assert self._unsorted
        (entries, shares), self._unsorted = self._unsorted, None
        order = np.argsort(entries)
        return entries[order], shares[order]

    def shares_of(self, wanted: Ints) -> Floats:
        entries, shares = self._sorted
        if not len(entries):
            return np.zeros(len(wanted))
        places = np.minimum(np.searchsorted(entries, wanted), len(entries) - 1)
        return np.where(entries[places] == wanted, shares[places], 0.0)

    def at(self, key: int, codes: list[int]) -> list[float] | None:
        """None if the set is unknown."""
        shares = self.shares_of(_entries(key, np.array(codes, np.int64)))
        return (shares / total).tolist() if (total := shares.sum()) else None

    def as_bytes(self) -> bytes:
        entries, shares = self._sorted
        return entries.astype("<i8").tobytes() + shares.astype("<f8").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes | bytearray) -> "Odds":
        """Raises ValueError unless `as_bytes` may have written them."""
        entries, shares = np.frombuffer(data, "<i8").reshape(2, -1)
        shares = shares.view("<f8")
        if not ((shares > 0) & (shares < _LARGEST_SHARE)).all():
            raise ValueError("a probability is out of range")
        return cls(entries, shares)
