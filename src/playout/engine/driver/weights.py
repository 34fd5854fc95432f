"""Python's handle on a network's weights, and on one thread's use of them."""

import math
from typing import Any, NamedTuple

import numpy as np

from playout.contract.cursor import Cursor
from playout.contract.inputs import (
    MOST_BOARDS,
    MOST_CARD_MOVES,
    MOST_MEMORIES,
    MOST_SHOWN,
    MOST_SUITS,
    MOST_TOKENS,
    ROWS_OF_CARD_MOVE,
    Inputs,
    Reading,
    ViewForm,
)
from playout.contract.traits import MOST_PLAYERS
from playout.contract.validation import MOST_MOVES
from playout.engine.driver.kernel import native
from playout.engine.network.layout import (
    BOARD_ROWS,
    FIRST_UNIT,
    HELD_BYTES,
    MOST_INPUTS,
    MOST_ROWS,
    UNITS,
    WIDEST,
    Activations,
    Network,
    head_size,
    held_by,
)
from playout.engine.network.vocabulary import Vocabulary, index_tokens
from playout.native.region import CACHE_LINE
from playout.native.structs import address_of
from playout.native.vectors import BLOCK, LARGEST_WEIGHT, ONE
from playout.native.workspace import Floorplan, Workspace

_LONGEST_LIST = max(2 * MOST_INPUTS, UNITS + MOST_MOVES) + 4  # of rows
_ACTIVATIONS = Floorplan(
    Activations,
    {},
    {"held": HELD_BYTES * (MOST_PLAYERS + 1), "tally": 8 * MOST_ROWS, "wide": 2 * WIDEST}
    | dict.fromkeys(("rows", "factors", "upper_rows", "upper"), 8 * _LONGEST_LIST)
    | {"outputs": 8 * MOST_PLAYERS},
)
_INPUTS = Floorplan(
    Inputs,
    {"gains": 8 * MOST_PLAYERS},
    {"tokens": 8 * (MOST_TOKENS + 1), "boards": 16 * (MOST_BOARDS + 1)}
    | {"memories": 16 * (MOST_MEMORIES + 1) * MOST_PLAYERS}
    | {"held": 8 * MOST_SUITS, "unseen": 8 * MOST_SUITS, "shown": 16 * MOST_SHOWN}
    | {"move_tokens": 8 * ROWS_OF_CARD_MOVE * MOST_CARD_MOVES},
)


def address_of_array(array: Any) -> Any:
    return array.ctypes.data


def reserved_rows(players: int) -> int:
    """The rows of the table that come before those of the tokens."""
    return FIRST_UNIT + (players + 1) * UNITS


def whole_blocks(width: int) -> int:
    return math.ceil(width / BLOCK) * BLOCK


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> Any:
    """An array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)


class TokenRows:
    """A `Vocabulary` with `room` rows. `tokens` has one for each row so far, reserved ones too."""

    def __init__(self, tokens: Any, players: int, room: int) -> None:
        slots = 1 << (2 * room).bit_length()
        self._entries, self.tokens = np.zeros(2 * slots, np.int64), np.zeros(room, np.int64)
        self.tokens[: len(tokens)] = tokens
        record = self.record = Vocabulary(mask=slots - 1, size=reserved_rows(players), room=room)
        record.entries, record.tokens = address_of_array(self._entries), address_of_array(self.tokens)
        native(index_tokens)(address_of(record), len(tokens))


class Scaling(NamedTuple):
    """How a network's outputs become scores. The fields are those of `Network`."""

    mean: float
    scale: float
    lowest: float
    highest: float
    least_to_come: float = -1e300
    is_squashed: bool = False


def _form_table(reading: Reading) -> Any:
    """As `Inputs.forms` has them."""
    forms = {**reading.forms, **(reading.viewpoint.cards if reading.viewpoint else {})}
    table = np.zeros((4 << len(forms).bit_length(), 2), np.int64)
    for path, form in forms.items():
        at = path % len(table)
        while table[at, 1]:
            at = (at + 1) % len(table)
        table[at] = path, form
    return table


class Weights:
    """A network as machine code reads it, with a rounded row for each that `token_rows` has room for."""

    def __init__(
        self,
        token_rows: TokenRows,
        table: Any,
        heads: Any,
        zero_sum: bool,
        scaling: Scaling,
        reading: Reading,
    ) -> None:
        """Both arrays are copied. `heads` has a row for each side."""
        self.token_rows, self.reading, self.forms = token_rows, reading, _form_table(reading)
        # A board's bits may reach past the last row, in a damaged file.
        shape = token_rows.record.room + BOARD_ROWS, whole_blocks(table.shape[1])
        self.table, self.heads = aligned_zeros(shape, np.int16), np.array(heads, np.float64, order="C")
        self.round_rows(0, table)
        players = len(heads) - 1
        assert self.heads.shape[1] == head_size(players)
        self.record = Network(width=shape[1], players=players, zero_sum=zero_sum)
        self.record.vocabulary, self.record.table = token_rows.record, self.table.ctypes.data
        if viewpoint := reading.viewpoint:
            self.record.shares_tokens = viewpoint.shares_tokens
            self.record.shares_moves = viewpoint.shares_moves
        self.record.heads = address_of_array(self.heads)
        self.rescale(scaling)

    def round_rows(self, first: int, rows: Any) -> None:
        rounded = np.rint(np.clip(rows, -LARGEST_WEIGHT, LARGEST_WEIGHT) * ONE)
        self.table[first : first + len(rows), : rows.shape[1]] = rounded

    def rescale(self, scaling: Scaling) -> None:
        for name, value in scaling._asdict().items():
            setattr(self.record, name, value)


class Guide(NamedTuple):
    """A model, as a search uses it."""

    weights: Weights
    playout_share: float = 0.0
    gives_priors: bool = False
    looks_ahead: bool = False
    plays_alone: bool = False  # its policy chooses the move, and nothing is searched
    name: str = ""


class Reader:
    """Has cursors report their positions as tokens, and holds the `Activations` that take them further."""

    def __init__(self, guide: Guide) -> None:
        self.guide, weights = guide, guide.weights
        self._workspaces = Workspace(_INPUTS), Workspace(_ACTIVATIONS)
        inputs = self.inputs = self._workspaces[0].record
        activations = self.activations = self._workspaces[1].record
        inputs.forms, inputs.form_mask = address_of_array(weights.forms), len(weights.forms) - 1
        inputs.from_features, inputs.saves = weights.reading.from_features, guide.looks_ahead
        inputs.in_describe, inputs.plays_on = guide.gives_priors, guide.playout_share > 0
        inputs.in_play_out = guide.looks_ahead or guide.playout_share < 1
        inputs.players, inputs.has_own_paths = weights.record.players, not weights.record.shares_tokens
        inputs.rows_of_move = 1
        if viewpoint := weights.reading.viewpoint:
            inputs.usual_form = ViewForm.BAG * viewpoint.recalls
            inputs.suits = max(((card - 1) % MOST_SUITS + 1 for card in viewpoint.cards.values()), default=0)
        activations.network, activations.inputs = weights.record, inputs
        activations.playout_share = guide.playout_share
        for side in range(len(weights.heads)):
            held_by(activations, side).is_begun = False

    def attach(self, cursor: Cursor) -> None:
        cursor.inputs = address_of(self.inputs)
        cursor.skips_priors = self.guide.gives_priors or self.guide.looks_ahead
