"""The everyday functions of `statistics`."""

import math
import statistics
from typing import Any

from playout.compiler.runtime.primitives import hand_over, rarely_interpreted, replaces


def _nonempty(data: Any) -> Any:
    if not (items := list(data)):
        hand_over()
    return items


@replaces(statistics.mean)
def _mean(data: Any) -> Any:
    total, items = 0, _nonempty(data)
    for item in items:
        if type(item) is not int:
            return rarely_interpreted("Only for other numbers than ints.", statistics.mean, items)
        total += item
    return total / len(items) if total % len(items) else total // len(items)


@replaces(statistics.fmean)
def _fmean(data: Any) -> float:
    return math.fsum(items := _nonempty(data)) / len(items)


@replaces(statistics.median)
def _median(data: Any) -> Any:
    items = sorted(_nonempty(data))
    middle = len(items) // 2
    return items[middle] if len(items) % 2 else (items[middle - 1] + items[middle]) / 2
