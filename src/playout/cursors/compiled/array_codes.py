"""A short array of floats as its own code. Otherwise each sampled one would cost a call of the book."""

from typing import Any

import numpy as np

from playout.compiler.runtime.primitives import expanded, from_word, is_native, word_of
from playout.native.primitives import wrapping

ARRAY = np.ndarray
FORMS = {("float32", 1), ("float32", 2), ("float64", 1)}  # the dtypes and lengths that fit a code
_HALF = 32
_LOW = (1 << _HALF) - 1


@expanded
def has_form(move: Any, dtype: str, length: int) -> bool:
    return type(move) is np.ndarray and move.ndim == 1 and move.dtype == dtype and len(move) == length


@expanded
@wrapping
def code_of(move: Any, dtype: str, length: int) -> int:
    if not is_native():
        return int.from_bytes(move.tobytes().ljust(8, b"\0"), "little", signed=True)
    if dtype == "float64":
        return word_of(move[0])
    return (word_of(move[0]) & _LOW) | (word_of(move[1]) << _HALF if length == 2 else 0)


@expanded
@wrapping
def move_of(code: int, dtype: str, length: int) -> Any:
    if not is_native():
        return np.frombuffer(code.to_bytes(8, "little", signed=True), dtype, length).copy()
    move = np.zeros(length, dtype)
    for at in range(length):
        move[at] = from_word(move[0], code >> (_HALF * at))
    return move
