"""A network that is being trained: its weights as floats, their rounded twins, and what Adam keeps."""

import math
from typing import Any

import numpy as np

from playout.contract.inputs import Reading
from playout.contract.traits import Traits
from playout.engine.driver.weights import (
    Scaling,
    TokenRows,
    Weights,
    address_of_array,
    aligned_zeros,
    reserved_rows,
    whole_blocks,
)
from playout.engine.network.descent import Adam, Descent
from playout.engine.network.layout import BIAS, FIRST_UNIT, MOST_ROWS, UNITS, head_size
from playout.learning.model import Model

# These were chosen by matches, in Othello and Connect Four.
_USUAL_TOKENS = 10  # the tokens of a position with more learn more slowly, since their changes add up
_DECAY = 0.03  # of the weights, times the rate
_MEAN_SHARE, _SQUARE_SHARE = 0.3, 0.01  # Adam's 1 - beta
_TOKEN_SPREAD, _HEAD_SPREAD, _FIRST_BIAS = 0.08, 0.3, 0.05  # of the initial weights
_MOVE_WEIGHT = 0.2  # of the priors' loss, beside that of the values


class Parameters:
    def __init__(
        self, traits: Traits, start: Model | Reading, width: int, scaling: Scaling, rng: np.random.Generator
    ) -> None:
        """`start` is a model to go on from, or a new one's way to read. A model may be wider than `width`."""
        self._rng, self._token_factor, self._reserved = rng, 1.0, reserved_rows(traits.players)
        self._is_new = not isinstance(start, Model)
        if isinstance(start, Model):
            tokens, heads, reading = start._tokens, start._heads, start._reading
            self.table = self._widened(start._table, width)
        else:
            tokens, heads, reading = np.zeros(self._reserved), self._first_heads(traits.players), start
            self.table = self._first_table(width)
        token_rows, rows = TokenRows(tokens, traits.players, MOST_ROWS), self.table[: len(tokens)]
        self.weights = Weights(token_rows, rows, heads, traits.zero_sum, scaling, reading)
        self._moments = aligned_zeros((MOST_ROWS, 2, self.table.shape[1]), np.float32)
        self._head_moments = np.zeros((heads.size, 2))
        self._adams = [Adam(mean_share=_MEAN_SHARE, square_share=_SQUARE_SHARE) for _ in range(2)]
        descent = self.descent = Descent(move_weight=_MOVE_WEIGHT)
        descent.network, (descent.tokens, descent.upper) = self.weights.record, self._adams
        descent.table, descent.moments = address_of_array(self.table), address_of_array(self._moments)
        descent.head_moments = address_of_array(self._head_moments)

    def _first_heads(self, players: int) -> Any:
        heads = self._rng.normal(0, _HEAD_SPREAD, (players + 1, head_size(players)))
        heads[:, :UNITS] = heads[:, 2 * UNITS :: UNITS + 1] = 0  # the biases of the units, and of the seats
        return heads

    def _first_table(self, width: int) -> Any:
        table, units = aligned_zeros((MOST_ROWS, width), np.float32), slice(FIRST_UNIT, self._reserved)
        table[BIAS], table[units] = _FIRST_BIAS, self._rng.normal(0, width**-0.5, table[units].shape)
        return table

    def _widened(self, old: Any, width: int) -> Any:
        """The values stay as they are, since the narrow layer gives the new units no say at first."""
        table = aligned_zeros((MOST_ROWS, max(width, whole_blocks(old.shape[1]))), np.float32)
        rows = slice(self._reserved, len(old))
        table[rows] = self._rng.normal(0, _TOKEN_SPREAD / 4, table[rows].shape)
        table[: len(old), : old.shape[1]] = old
        return table

    def scale_to_tokens(self, usual_tokens: float) -> None:
        """Call it once the commonest tokens are known. Their random weights make the wide units differ."""
        self._token_factor = min(math.sqrt(_USUAL_TOKENS / usual_tokens), 1)
        if self._is_new:
            rows = self.table[self._reserved : self.weights.token_rows.record.size]
            rows[:] = self._rng.normal(0, _TOKEN_SPREAD * self._token_factor, rows.shape)
            self.weights.round_rows(self._reserved, rows)

    def set_rate(self, rate: float) -> None:
        for adam, own_rate in zip(self._adams, (rate * self._token_factor, rate), strict=True):
            adam.rate, adam.keeping = own_rate, 1 - _DECAY * rate

    def copies(self) -> tuple[Any, Any, Any]:
        """Copies of the tokens, the table and the heads."""
        token_rows = self.weights.token_rows
        size = token_rows.record.size
        return token_rows.tokens[:size].copy(), self.table[:size].copy(), self.weights.heads.copy()
