"""`contextlib`'s managers that are classes."""

import contextlib
from typing import Any

from playout.compiler.runtime.primitives import expanded, group, replaces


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
