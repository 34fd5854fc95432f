"""`contextlib`'s managers."""

import contextlib
import inspect
from typing import Any

from playout.compiler.runtime.primitives import expanded, group, hand_over, replaces, resume

# Every function that `contextmanager` returns has this code.
_WRAPPER = contextlib.contextmanager(lambda: iter([None])).__code__


class Suppressing:
    classes_: Any
    result_: Any

    @expanded
    def __enter__(self) -> Any:
        return self.result_

    @expanded
    def __exit__(self, cls: Any, error: Any, traceback: Any) -> bool:
        return error is not None and isinstance(error, self.classes_)


@replaces(contextlib.suppress)
@expanded
def _suppress(*classes: Any) -> Any:
    return group(Suppressing, classes_=classes, result_=None)


@replaces(contextlib.nullcontext)
@expanded
def _nullcontext(enter_result: Any = None) -> Any:
    return group(Suppressing, classes_=(), result_=enter_result)


def generator_of(function: Any) -> Any:
    """The generator function inside a `@contextmanager` function, or None for any other function."""
    inner = function.__closure__[0].cell_contents if function.__code__ is _WRAPPER else None
    return inner if inspect.isgeneratorfunction(inner) else None


class Managing:
    """A call of a `@contextmanager` function. Only the interpreter can throw an exception into it."""

    generator_: Any

    @expanded
    def __enter__(self) -> Any:
        if not resume(self.generator_):
            hand_over()
        return self.generator_.item_

    @expanded
    def __exit__(self, cls: Any, error: Any, traceback: Any) -> None:
        if error is not None or resume(self.generator_):
            hand_over()


@expanded
def managing(generator: Any) -> Any:
    return group(Managing, generator_=generator)
