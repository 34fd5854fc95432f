"""Python's side of a batch: calling the evaluator, and checking its answer."""

import array
import threading
import time
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from playout.contract.errors import EvaluatorError
from playout.engine.driver.kernel import specialised
from playout.engine.driver.plan import Plan
from playout.engine.driver.threads import Thread
from playout.engine.search import batch
from playout.engine.tree.state import STEP_BYTES
from playout.engine.tuning import COLLISIONS_PER_SIMULATION
from playout.native.region import Region
from playout.native.structs import address_of

_USUAL_DEPTH = 128  # sizes the room for parked paths. Deeper paths only make for smaller batches
_FAULTS = {
    batch.BAD_PRIOR: "priors that are NaN, infinite or negative. Priors are weights: apply softmax to logits",
    batch.BAD_VALUE: "values that are NaN or infinite",
}


class Batcher:
    """Runs simulations on some trees of one game, whose leaves share the evaluator's calls."""

    def __init__(self, threads: Sequence[Thread], plan: Plan, turn: threading.Lock) -> None:
        """Each thread's tree may add `plan.batch` leaves to a batch. The caller keeps the threads alive.

        Batchers that share the lock `turn` call the evaluator one at a time.
        """
        rules, variant, leaves = threads[0].rules, threads[0].variant, plan.batch * len(threads)
        assert rules.features is not None
        assert plan.evaluator is not None
        self._evaluator, self._players, self._turn = plan.evaluator, rules.traits.players, turn
        self.features = np.empty((leaves + 1, *rules.features.shape), rules.features.dtype)
        usual_path = batch.PARKED_BYTES + 8 * self._players + _USUAL_DEPTH * STEP_BYTES
        room = (2 + COLLISIONS_PER_SIMULATION) * leaves * usual_path + 2 * batch.LONGEST_PARKED
        self._region, self._workers = Region(room), array.array("q", [thread.address for thread in threads])
        own = self._batch = batch.Batch(*self._workers.buffer_info(), plan.batch)
        own.features, own.row_bytes = self.features.ctypes.data, self.features[0].nbytes
        own.start = own.top = self._region.address
        own.end = own.start + room
        self._priors: Any = ()
        self._values: Any = ()
        # By the form of an answer: views of those two, which machine code reads.
        self._inboxes: dict[Any, tuple[Any, Any]] = {}
        self._address = address_of(self._batch)
        self._gather = specialised(variant, "gather", hold_gil=rules.in_interpreter)
        self._finish, self._abandon = (
            specialised(variant, name, hold_gil=True) for name in ("finish", "abandon")
        )

    @property
    def is_busy(self) -> bool:
        """Whether the latest `run` found a tree short of its goal."""
        return bool(self._batch.busy)

    @property
    def width(self) -> int:
        """Of the latest priors."""
        return self._batch.width

    def run(self) -> int:
        """One batch. Returns the address of a worker whose game has a fault, or 0."""
        own = self._batch
        try:
            faulty = self._gather(self._address)
            if not faulty and (rows := own.rows):
                self._value(rows)
            elif own.top != own.start:
                time.sleep(0)  # every path ran into another thread's leaf
            return faulty
        finally:
            if own.top != own.start:
                self._abandon(self._address)

    def _value(self, rows: int) -> None:
        try:
            with self._turn:
                answer = self._evaluator(self.features[:rows].copy())
        except Exception as error:
            error.add_note(f"It was raised by the evaluator {self._name()}. {self._expectation(rows)}")
            raise
        if not isinstance(answer, (tuple, list)) or len(answer) != 2:
            self._refuse(f"a {type(answer).__name__} that is not a pair", rows)
        try:
            priors, values = np.asarray(answer[0]), np.asarray(answer[1])
        except (TypeError, ValueError, RuntimeError) as error:
            self._refuse_non_numbers(error, rows)
        form = rows, priors.shape, values.shape, priors.dtype, values.dtype
        if (inbox := self._inboxes.get(form)) is None:
            inbox = self._inboxes[form] = self._inbox_for(priors, values, rows)
        inbox[0][...], inbox[1][...] = priors, values
        if fault := self._finish(self._address):
            self._refuse(_FAULTS.get(fault, f"priors of shape {priors.shape}, too few for move_index"), rows)

    def _inbox_for(self, priors: Any, values: Any, rows: int) -> tuple[Any, Any]:
        """Check an answer's shapes and types, and give the arrays to which such an answer is copied."""
        try:
            for numbers in (priors, values):
                numbers.astype(np.float64, casting="same_kind")
        except TypeError as error:
            self._refuse_non_numbers(error, rows)
        shapes = (rows, self._players), *(((rows,), (rows, 1)) if self._players <= 2 else ())
        if priors.ndim != 2 or len(priors) != rows or not priors.size or values.shape not in shapes:
            self._refuse(f"priors of shape {priors.shape} and values of shape {values.shape}", rows)
        own, width, seats = self._batch, priors.shape[1], values.size // rows
        if (width, seats) != (own.width, own.seats) or rows > len(self._priors):
            self._inboxes.clear()
            room = min(2 * rows, len(self.features))
            self._priors, self._values = np.empty((room, width)), np.empty((room, seats))
            own.priors, own.values = self._priors.ctypes.data, self._values.ctypes.data
            own.width, own.seats = width, seats
        return self._priors[:rows], self._values[:rows].reshape(values.shape)

    def _refuse_non_numbers(self, error: Exception, rows: int) -> NoReturn:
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
