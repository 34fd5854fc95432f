"""Every rewrite that the compiler makes for speed, by name. `Settings.skipped` switches any of them off.

LLVM does the classic ones afterwards, so these are only what it cannot know.
"""

import enum
from collections.abc import Callable, Container

from playout.compiler.ir.code import Module
from playout.compiler.passes.releases import drop_idle_releases


class Pass(enum.Enum):
    # The first ones change what inference sees, so they are made as a function is walked.
    TRUST_COUNTERS = "`count += 1` has no check of overflow: `read/idioms.py`"
    APPEND_WITHOUT_BRANCH = "`if test: moves.append(move)` has no branch: `emit/filters.py`"
    UNROLL_DIRECTIONS = "a short loop over constants is written out: `emit/frames.py`"
    KEEP_ON_STACK = "an object that cannot outlast its call never reaches the heap: `emit/frames.py`"
    LIST_MOVES_ONCE = "`moves` takes the list that `is_over` has made: `emit/sharing.py`"
    # The others rewrite the finished operations.
    DROP_IDLE_RELEASES = "the heap is freed only where it is used: `releases.py`"


_REWRITES: dict[Pass, Callable[[Module], None]] = {Pass.DROP_IDLE_RELEASES: drop_idle_releases}


def improve(module: Module, skipped: Container[Pass]) -> None:
    for name, rewrite in _REWRITES.items():
        if name not in skipped:
            rewrite(module)
