"""Batches for an evaluator from many trees, which several threads may gather."""

import collections
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from playout.engine.driver.evaluator import Evaluator, Leaves
from playout.engine.driver.forest import Forest
from playout.engine.driver.kernel import specialised

LEAST_LANE = 256  # trees. With fewer, waking a thread takes about as long as its work on one batch


class Lane:
    """A forest, and its part of each batch. One thread at a time works on it."""

    def __init__(self, forest: Forest) -> None:
        self.forest, self.leaves = forest, Leaves(forest.thread, forest.template.plan.batch, len(forest))
        self._finish = self.kernel("finish")

    def kernel(self, name: str) -> Callable[..., int]:
        template = self.forest.template
        return specialised(template.variant, name, hold_gil=template.rules.in_interpreter)

    def step(self, evaluator: Evaluator) -> None:
        """Back up the answer to the latest batch, and gather the next one."""
        if self.leaves.record.rows and (fault := self._finish(self.leaves.address)):
            evaluator.refuse(fault)
        self.gather()

    def gather(self) -> None:
        raise NotImplementedError


class Group:
    """Lanes whose leaves go to the evaluator in one call."""

    def __init__(self, lanes: Sequence[Lane], *, pads: bool) -> None:
        """If it `pads`, every batch has one shape: other leaves fill the spare rows."""
        template, self.lanes, self._pads = lanes[0].forest.template, lanes, pads
        assert template.plan.evaluator is not None
        room = sum(lane.leaves.room for lane in lanes)
        self.evaluator = Evaluator(template.plan.evaluator, template.rules.traits.players, room)
        self._leaves, self._is_filled = [lane.leaves for lane in lanes], False

    def evaluate(self) -> bool:
        """Have the gathered leaves valued. False if the lanes have no more work."""
        records = [leaves.record for leaves in self._leaves]
        parts = [leaves.features[: leaves.record.rows] for leaves in self._leaves]
        if (some := next((part for part in parts if len(part)), None)) is not None:
            if self._pads:
                parts = self._padded(some[0])
            self.evaluator.ask(np.concatenate(parts), max(record.needed for record in records))
            first_row = 0
            for record, part in zip(records, parts, strict=True):
                self.evaluator.hand_to(record, first_row)
                first_row += len(part)
        return any(record.busy for record in records)

    def _padded(self, filler: Any) -> list[Any]:
        """Each lane's features, with a real position in every spare row."""
        for leaves in self._leaves:
            # Later rows still hold earlier leaves. The next one may have been used as scratch space.
            rows = leaves.record.rows
            leaves.features[rows : rows + 1 if self._is_filled else None] = filler
        self._is_filled = True
        return [leaves.features[: leaves.room] for leaves in self._leaves]


def batches(groups: Sequence[Group], pool: ThreadPoolExecutor | None) -> Iterator[None]:
    """Work until all the lanes are done, and pause after each batch.

    The caller's thread calls the evaluator for each group in turn. Meanwhile the pool gathers for the others.
    """

    def begin(group: Group) -> tuple[Group, list[Future[None] | None]]:
        # With no other group to evaluate meanwhile, the caller's thread takes a lane itself.
        kept = len(group.lanes) if pool is None else int(len(groups) == 1)
        sent = [pool.submit(lane.step, group.evaluator) for lane in group.lanes[kept:]] if pool else []
        return group, [*[None] * kept, *sent]

    waiting = collections.deque(map(begin, groups))
    while waiting:
        group, steps = waiting.popleft()
        for lane, step in zip(group.lanes, steps, strict=True):
            if step is None or step.cancel():
                lane.step(group.evaluator)
        for step in steps:
            if step and not step.cancelled():
                step.result()
        if group.evaluate():
            waiting.append(begin(group))
        yield
