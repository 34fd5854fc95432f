"""Python's handle on a network's weights, and on one thread's use of them."""

import math
from typing import Any, NamedTuple

import numpy as np

from playout.contract.cursor import Cursor
from playout.contract.inputs import MOST_TOKENS, Inputs, Reading
from playout.contract.validation import MOST_MOVES, MOST_PLAYERS
from playout.engine.driver.kernel import native
from playout.engine.network.layers import FIRST_UNIT, UNITS, Network, Pass, head_size
from playout.engine.network.vocabulary import Vocabulary, index_tokens
from playout.native.region import CACHE_LINE, Region
from playout.native.structs import address_of, write


def _address(array: Any) -> Any:
    return array.ctypes.data


def reserved_rows(players: int) -> int:
    return FIRST_UNIT + (players + 1) * UNITS


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> Any:
    """An array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)


class Words:
    """A `Vocabulary` with `room` rows. `tokens` has one for each row so far, reserved ones too."""

    def __init__(self, tokens: Any, players: int, room: int) -> None:
        slots = 1 << (2 * room).bit_length()
        self._entries, self.tokens = np.zeros(2 * slots, np.int64), np.zeros(room, np.int64)
        self.tokens[: len(tokens)] = tokens
        record = self.record = Vocabulary(mask=slots - 1, size=reserved_rows(players), room=room)
        record.entries, record.tokens = _address(self._entries), _address(self.tokens)
        native(index_tokens)(address_of(record), len(tokens))


class Scaling(NamedTuple):
    """How a network's outputs become scores. The fields are those of `Network`."""

    mean: float
    scale: float
    lowest: float
    highest: float
    least_to_come: float = -1e300


class Weights:
    def __init__(self, words: Words, table: Any, heads: Any, zero_sum: bool, scaling: Scaling) -> None:
        """Both arrays are copied. `heads` has a row for each side."""
        self.words, self.table = words, aligned_zeros(table.shape, np.float32)
        self.table[:], self.heads = table, np.array(heads, np.float64, order="C")
        players = len(heads) - 1
        assert self.heads.shape[1] == head_size(players)
        self.record = Network(width=table.shape[1], players=players, zero_sum=zero_sum)
        self.record.vocabulary, self.record.table = words.record, self.table.ctypes.data
        self.record.heads = _address(self.heads)
        self.rescale(scaling)

    def rescale(self, scaling: Scaling) -> None:
        for name, value in scaling._asdict().items():
            setattr(self.record, name, value)


class Guide(NamedTuple):
    """A model, as a search uses it."""

    weights: Weights
    reading: Reading
    playout_share: float = 0.0
    gives_priors: bool = False


class Reader:
    """Has a cursor report its positions as tokens, and holds the `Pass` that takes them through a network."""

    def __init__(self, guide: Guide, cursor: Cursor) -> None:
        self.guide, forms, width = guide, guide.reading.forms, guide.weights.record.width
        words = {"forms": 2 * len(forms), "tokens": MOST_TOKENS + 1, "gains": MOST_PLAYERS}
        own_words = {"wide": width, "errors": width, "rows": MOST_TOKENS + 2, "outputs": MOST_PLAYERS}
        own_words |= dict.fromkeys(("upper_rows", "sums"), UNITS + MOST_MOVES)
        self._region = Region(8 * sum((words | own_words).values()) + 32 * CACHE_LINE)
        inputs = self._region.record(Inputs, **{name: 8 * count for name, count in words.items()})
        numbers = self._region.record(Pass, **{name: 8 * count for name, count in own_words.items()})
        write(inputs.forms, [number for pair in forms.items() for number in pair])
        inputs.form_count, inputs.from_features = len(forms), guide.reading.from_features
        inputs.in_describe, inputs.plays_on = guide.gives_priors, guide.playout_share > 0
        numbers.network, numbers.inputs = guide.weights.record, inputs
        numbers.playout_share = guide.playout_share
        self.inputs, self.numbers = inputs, numbers
        cursor.inputs, cursor.skips_priors = address_of(inputs), guide.gives_priors
