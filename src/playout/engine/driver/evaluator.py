"""Python's side of a batch: calling the evaluator, and checking its answer."""

import array
import ctypes
import threading
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from playout.contract.cursor import Rules
from playout.contract.errors import EvaluatorError
from playout.engine.driver.kernel import specialised
from playout.engine.search import batch
from playout.engine.search.variant import Variant
from playout.engine.tree.state import STEP_BYTES
from playout.native.region import Region
from playout.native.structs import address_of

if TYPE_CHECKING:
    from playout.engine.driver.threads import Thread

_USUAL_DEPTH = 128  # sizes the room for parked paths. Deeper paths only make for smaller batches
_FAULTS = {
    batch.BAD_PRIOR: "priors that are NaN, infinite or negative. Priors are weights: apply softmax to logits",
    batch.BAD_VALUE: "values that are NaN or infinite",
}


class Batcher:
    """Runs simulations on some trees of one game, whose leaves share the evaluator's calls."""

    def __init__(
        self,
        rules: Rules,
        variant: Variant,
        evaluator: Callable[[Any], Any],
        each: int,
        trees: int,
        turn: threading.Lock,
    ) -> None:
        """Each of `trees` trees may add `each` leaves to a batch.

        Threads that share the lock `turn` call the evaluator one at a time.
        """
        assert rules.features is not None
        self._evaluator, self._players, self._turn, self.each = evaluator, rules.traits.players, turn, each
        self.features = np.empty((each * trees + 1, *rules.features.shape), rules.features.dtype)
        paths = (
            (2 + batch.COLLISIONS_PER_SIMULATION)
            * each
            * trees
            * (batch.PARKED_BYTES + 8 * self._players + _USUAL_DEPTH * STEP_BYTES)
        )
        self._region = Region(paths + 2 * batch.LONGEST_PARKED)
        start = self._region.address
        self._batch = batch.Batch(
            each=each, features=self.features.ctypes.data, row_bytes=self.features[0].nbytes
        )
        self._batch.start = self._batch.top = start
        self._batch.end = start + paths + 2 * batch.LONGEST_PARKED
        self.width = 0  # of the priors
        self._address = address_of(self._batch)
        self._gather = specialised(variant, "gather", hold_gil=rules.in_interpreter)
        self._finish, self._abandon = (
            specialised(variant, name, hold_gil=True) for name in ("finish", "abandon")
        )

    @property
    def is_busy(self) -> bool:
        """Whether the latest `run` found a tree short of its goal."""
        return bool(self._batch.busy)

    def serve(self, threads: Sequence["Thread"]) -> None:
        """Name the workers for `run`. The caller keeps them alive."""
        self._workers = array.array("q", [thread.address for thread in threads])
        self._listed = self._workers.buffer_info()

    def run(self) -> int:
        """One batch. Returns the address of a worker whose game has a fault, or 0."""
        try:
            faulty = self._gather(self._address, *self._listed)
            if not faulty and self._batch.rows:
                self._value(self._batch.rows)
            elif self._batch.top != self._batch.start:
                time.sleep(0)  # every path ran into another thread's leaf
            return faulty
        finally:
            if self._batch.top != self._batch.start:
                self._abandon(self._address)

    def _value(self, rows: int) -> None:
        try:
            with self._turn:
                answer = self._evaluator(self.features[:rows].copy())
        except Exception as error:
            error.add_note(f"It was raised by the evaluator {self._name()}. {self._expectation(rows)}")
            raise
        priors, values = self._arrays(answer, rows)
        seats, self.width = values.size // rows, priors.shape[-1] if priors.ndim else 0
        shapes = (rows, self._players), *(((rows,), (rows, 1)) if self._players <= 2 else ())
        if priors.ndim != 2 or len(priors) != rows or not priors.size or values.shape not in shapes:
            self._refuse(f"priors of shape {priors.shape} and values of shape {values.shape}", rows)
        if fault := self._finish(self._address, _start_of(priors), priors.shape[1], _start_of(values), seats):
            self._refuse(_FAULTS.get(fault, f"priors of shape {priors.shape}, too few for move_index"), rows)

    def _arrays(self, answer: Any, rows: int) -> tuple[Any, Any]:
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            self._refuse(f"a {type(answer).__name__} that is not a pair", rows)
        try:
            priors, values = np.asarray(answer[0]), np.asarray(answer[1])
            return priors.astype(np.float64, "C", "same_kind"), values.astype(np.float64, "C", "same_kind")
        except (TypeError, ValueError, RuntimeError) as error:
            self._refuse(f"something that is not an array of numbers ({str(error).rstrip('.')})", rows)

    def _refuse(self, what: str, rows: int) -> NoReturn:
        raise EvaluatorError(
            f"The evaluator {self._name()} returned {what}. {self._expectation(rows)}"
        ) from None

    def _name(self) -> str:
        return getattr(self._evaluator, "__qualname__", type(self._evaluator).__name__)

    def _expectation(self, rows: int) -> str:
        values = f"({rows}, {self._players})" + (f" or ({rows},)" if self._players <= 2 else "")
        return (
            f"Given features of shape {self.features[:rows].shape}, it must return (priors, values): "
            f"priors of shape ({rows}, n) with n at least {self._batch.needed}, and values of shape {values}."
        )


def _start_of(numbers: Any) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(numbers))
