"""`math`."""

import math
from typing import Any

from playout.compiler.runtime.primitives import c_math, expanded, replaces, wraps_ints


@expanded
def _checked(result: float, argument: Any) -> float:
    if not wraps_ints() and result - result != 0 and argument - argument == 0:
        raise ValueError
    return result


@replaces(math.sqrt)
@expanded
def _sqrt(x: Any, /) -> float:
    return _checked(c_math("sqrt", x), x)


@replaces(math.log)
@expanded
def _log(x: Any, /) -> float:
    return _checked(c_math("log", x), x)


@replaces(math.exp)
@expanded
def _exp(x: Any, /) -> float:
    result = c_math("exp", x)
    if not wraps_ints() and result - result != 0 and x - x == 0:
        raise OverflowError
    return result


@replaces(math.cos)
@expanded
def _cos(x: Any, /) -> float:
    result = c_math("cos", x)
    if not wraps_ints() and result != result and x == x:
        raise ValueError
    return result
