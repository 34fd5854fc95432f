"""Python's side of a batch: calling the evaluator, and checking its answer."""

import threading
import time
from collections.abc import Callable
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


class Leaves:
    """One thread's part of a batch: the features of its leaves, and the paths that wait for their values."""

    def __init__(self, thread: Thread, each: int, trees: int = 1) -> None:
        """`each` is how many leaves a tree may add."""
        rules, self.room = thread.rules, each * trees
        assert rules.features is not None
        self.features = np.zeros((self.room + 1, *rules.features.shape), rules.features.dtype)
        usual_path = batch.PARKED_BYTES + 8 * rules.traits.players + _USUAL_DEPTH * STEP_BYTES
        size = (2 + COLLISIONS_PER_SIMULATION) * self.room * usual_path + 2 * batch.LONGEST_PARKED
        self._region = Region(size)
        record = self.record = batch.Batch(each)
        record.features, record.row_bytes = self.features.ctypes.data, self.features[0].nbytes
        record.start = record.top = self._region.address
        record.end, self.address = record.start + size, address_of(record)


class Evaluator:
    """The user's function, and its latest answer as machine code reads it."""

    def __init__(self, function: Callable[[Any], Any], players: int, most_rows: int) -> None:
        self._function, self._players, self._most_rows = function, players, most_rows
        self._priors: Any = ()
        self._values: Any = ()
        # By the shapes and types of an answer, the views of those two that it is copied to.
        self._inboxes: dict[Any, tuple[Any, Any]] = {}
        self._addresses, self._width, self._seats = (0, 0), 0, 0
        self._shape: tuple[int, ...] = ()  # of the latest features
        self._needed = 0

    def ask(self, features: Any, needed: int) -> None:
        """The function may keep the features. `needed` is the least number of priors for each row."""
        self._shape, self._needed = features.shape, needed
        try:
            answer = self._function(features)
        except Exception as error:
            error.add_note(f"It was raised by the evaluator {self._name()}. {self._expectation()}")
            raise
        if not isinstance(answer, (tuple, list)) or len(answer) != 2:
            self._refuse(f"a {type(answer).__name__} that is not a pair")
        try:
            priors, values = np.asarray(answer[0]), np.asarray(answer[1])
        except (TypeError, ValueError, RuntimeError) as error:
            self._refuse_non_numbers(error)
        form = self._shape[0], priors.shape, values.shape, priors.dtype, values.dtype
        if (inbox := self._inboxes.get(form)) is None:
            inbox = self._inboxes[form] = self._inbox_for(priors, values)
        inbox[0][...], inbox[1][...] = priors, values

    def hand_to(self, leaves: batch.Batch, first_row: int = 0) -> None:
        """Point a part of the batch at its rows of the answer."""
        width, seats = leaves.width, leaves.seats = self._width, self._seats
        leaves.priors = self._addresses[0] + 8 * width * first_row
        leaves.values = self._addresses[1] + 8 * seats * first_row

    def refuse(self, fault: int) -> NoReturn:
        """Raise what `batch.finish` has found wrong."""
        too_few = f"priors of shape {(self._shape[0], self._width)}, too few for move_index"
        self._refuse(_FAULTS.get(fault, too_few))

    def _inbox_for(self, priors: Any, values: Any) -> tuple[Any, Any]:
        """Check an answer's shapes and types, and give the arrays to which such an answer is copied."""
        try:
            for numbers in (priors, values):
                numbers.astype(np.float64, casting="same_kind")
        except TypeError as error:
            self._refuse_non_numbers(error)
        rows = self._shape[0]
        shapes = (rows, self._players), *(((rows,), (rows, 1)) if self._players <= 2 else ())
        if priors.ndim != 2 or len(priors) != rows or not priors.size or values.shape not in shapes:
            self._refuse(f"priors of shape {priors.shape} and values of shape {values.shape}")
        width, seats = priors.shape[1], values.size // rows
        if (width, seats) != (self._width, self._seats) or rows > len(self._priors):
            self._inboxes.clear()
            room = min(2 * rows, self._most_rows)
            self._priors, self._values = np.empty((room, width)), np.empty((room, seats))
            self._addresses = self._priors.ctypes.data, self._values.ctypes.data
            self._width, self._seats = width, seats
        return self._priors[:rows], self._values[:rows].reshape(values.shape)

    def _refuse_non_numbers(self, error: Exception) -> NoReturn:
        self._refuse(f"something that is not an array of numbers ({str(error).rstrip('.')})")

    def _refuse(self, what: str) -> NoReturn:
        raise EvaluatorError(f"The evaluator {self._name()} returned {what}. {self._expectation()}") from None

    def _name(self) -> str:
        return getattr(self._function, "__qualname__", type(self._function).__name__)

    def _expectation(self) -> str:
        rows = self._shape[0]
        values = f"({rows}, {self._players})" + (f" or ({rows},)" if self._players <= 2 else "")
        return (
            f"Given features of shape {self._shape}, it must return (priors, values): "
            f"priors of shape ({rows}, n) with n at least {self._needed}, and values of shape {values}."
        )


class Batcher:
    """Runs one thread's simulations on a tree, a batch at a time."""

    def __init__(self, thread: Thread, plan: Plan, turn: threading.Lock) -> None:
        """Batchers that share the lock `turn` call the evaluator one at a time."""
        assert plan.evaluator is not None
        self._thread, self._turn, self._leaves = thread, turn, Leaves(thread, plan.batch)
        self._evaluator = Evaluator(plan.evaluator, thread.rules.traits.players, plan.batch)
        self._gather = specialised(thread.variant, "gather", hold_gil=thread.rules.in_interpreter)
        self._finish, self._abandon = (
            specialised(thread.variant, name, hold_gil=True) for name in ("finish", "abandon")
        )

    @property
    def is_busy(self) -> bool:
        """Whether the latest `run` found the tree short of its goal."""
        return bool(self._leaves.record.busy)

    def run(self) -> None:
        """One batch."""
        leaves, evaluator = self._leaves, self._evaluator
        record = leaves.record
        try:
            if not self._gather(self._thread.address, leaves.address):
                self._thread.fail()
            if rows := record.rows:
                with self._turn:
                    evaluator.ask(leaves.features[:rows].copy(), record.needed)
                evaluator.hand_to(record)
                if fault := self._finish(leaves.address):
                    evaluator.refuse(fault)
            elif record.top != record.start:
                time.sleep(0)  # every path ran into another thread's leaf
        finally:
            if record.top != record.start:
                self._abandon(leaves.address)
