"""The passes, in the order in which they run."""

import os
from collections.abc import Callable

from playout.compiler.ir.code import Module
from playout.compiler.passes.releases import drop_idle_releases

PASSES: tuple[Callable[[Module], None], ...] = (drop_idle_releases,)


def improve(module: Module) -> None:
    skipped = os.environ.get("PLAYOUT_SKIP_PASSES", "").split(",")
    for rewrite in PASSES:
        if rewrite.__name__ not in skipped:
            rewrite(module)
