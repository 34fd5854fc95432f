"""Operations that machine code needs and Python lacks. Their bodies are in `compiler/ir/primitives.ll`."""

import ctypes
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])
WORD_MASK = (1 << 64) - 1
WYRAND_MIX = 0xE7037ED1A0B428DB
SYMBOLS: dict[Callable[..., Any], str] = {}


def external(declaration: F) -> F:
    """Declare a function over 64-bit ints that is written in LLVM's language as `playout_<name>`."""

    @wraps(declaration)
    def native_only(*_: Any) -> Any:
        raise TypeError(f"{declaration.__name__} runs in native code only")

    SYMBOLS[native_only] = f"playout_{declaration.__name__}"
    return cast(F, native_only)


def out_of_line(function: F) -> F:
    """Never inline this function. It is rarely called, or large, and its callers' code is to stay small."""
    function.inlining = "noinline"  # type: ignore[attr-defined]
    return function


def in_line(function: F) -> F:
    """Always inline this function: a step of the inner loop with too many callers for LLVM to do so."""
    function.inlining = "alwaysinline"  # type: ignore[attr-defined]
    return function


def wrapping(function: F) -> F:
    """Compile this function as the engine is: its ints wrap around at 64 bits, and nothing is checked."""
    function.is_wrapping = True  # type: ignore[attr-defined]
    return function


@external
def lock(address: int) -> None:
    """Take the spin lock in the byte at `address`. After a short spin it yields the processor."""


@external
def unlock(address: int) -> None:
    """Release that lock."""


@external
def give_way() -> None:
    """Let another thread have this processor, if one is waiting for it."""


@external
def publish(address: int, value: int) -> None:
    """Store a word so that a thread which reads it also sees all that was written before."""


@external
def acquire(address: int) -> int:  # type: ignore[empty-body]
    """Load a word stored by `publish`."""


@external
def order_reads() -> None:
    """Keep the reads that follow from being made before those that came earlier."""


@external
def call(function: int, argument: int) -> int:  # type: ignore[empty-body]
    """Call the C function at an address."""


@external
def reserve(size: int) -> int:  # type: ignore[empty-body]
    """Memory from the system, in huge pages where it has them; 0 when there is none left."""


@external
def release(address: int) -> None:
    """Give back what `reserve` returned."""


def copy_bytes(target: int, source: int, size: int) -> None:
    """Copy between regions that do not overlap. It runs in the interpreter too."""
    ctypes.memmove(target, source, size)


SYMBOLS[copy_bytes] = "playout_copy_bytes"


@external
def clear_bytes(target: int, size: int) -> None:
    """Fill with zeros."""


@external
def prefetch(address: int) -> None:
    """Start loading a cache line."""


def scramble(state: int) -> int:
    """64 random bits from a generator's state (wyrand's output function). It runs in the interpreter too."""
    state &= WORD_MASK
    product = state * (state ^ WYRAND_MIX)
    bits = (product ^ product >> 64) & WORD_MASK
    return bits - (1 << 64) if bits >> 63 else bits  # signed, as machine code has it


SYMBOLS[scramble] = "playout_scramble"


@external
def lowest_bit(bits: int) -> int:  # type: ignore[empty-body]
    """The position of the lowest set bit. There must be one."""


@external
def scale_down(bits: int, limit: int) -> int:  # type: ignore[empty-body]
    """Map 64 random bits to `range(limit)`."""
