"""The functions for which the compiler writes code itself, as it meets each call."""

from collections.abc import Callable
from typing import Any, TypeVar

from playout.compiler.emit.builder import Value
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.kinds import Constant

F = TypeVar("F", bound=Callable[..., Any])
# Each takes the writer and the call's arguments. By returning None it leaves the call to the runtime.
INTRINSICS: dict[Any, Callable[..., Value | None]] = {}


def intrinsic(*functions: Any) -> Callable[[F], F]:
    def register(write: F) -> F:
        INTRINSICS.update(dict.fromkeys(functions, write))
        return write

    return register


def known(w: Writer, value: Value, what: str = "a name") -> Any:
    """The value of a constant."""
    if type(value.kind) is not Constant:
        w.unsupported(f"{what} that is not known until the game runs")
    return value.kind.value
