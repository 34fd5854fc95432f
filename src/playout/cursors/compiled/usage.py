"""How much a compiled game needs the interpreter, and what the user is told about that."""

import collections
import ctypes
import warnings
from dataclasses import dataclass, field

from playout.compiler.emit.unit import Cause
from playout.contract.errors import InterpretedWarning
from playout.cursors.compiled import reports
from playout.cursors.compiled.build import Build

_NAMED_SITES = 10
_NOTABLE_SECONDS, _NOTABLE_SHARE = 0.05, 0.1


@dataclass
class Usage:
    """How much a tree's simulations have needed the interpreter. All its threads and stores share one."""

    simulations: int = 0
    seconds: float = 0.0
    values: int = 0  # that have been converted for the calls of libraries
    # How often each site has needed it. A negative number stands for no site.
    sites: collections.Counter[int] = field(default_factory=collections.Counter)
    reasons: dict[reports.Finding, None] = field(default_factory=dict)  # those that have no site
    # While it is set, no compiled code runs.
    alarm: ctypes.c_int64 = field(default_factory=ctypes.c_int64)

    def commonest_sites(self, most: int | None = None) -> list[int]:
        return [number for number, _ in self.sites.most_common(most) if number >= 0]

    def ways_out(self, build: Build) -> list[str]:
        """The lines that the compiler knows to need the interpreter, and those that have needed it."""
        numbers = {*reports.numbers_of(build.unit, Cause.UNSUPPORTED, Cause.CALL), *self.commonest_sites()}
        return [*map(str, [*self.reasons, *reports.findings(build.unit, numbers)])]

    def warn_once(self, build: Build, subject: str, share: float) -> None:
        """`subject` begins the sentence, and `share` is that of the simulations."""
        if build.has_warned:
            return
        build.has_warned = True
        lines = [
            f"{subject} most of its search in the interpreter, which {share:.0%} of the simulations need:",
            *map(str, self.reasons or reports.findings(build.unit, self.commonest_sites(_NAMED_SITES))),
        ]
        warnings.warn("\n".join(lines), InterpretedWarning, stacklevel=6)


def has_slowed_search(share: float, seconds: float, total_seconds: float) -> bool:
    """One slow call in a short search may be no more than the interpreter warming up."""
    return (seconds >= _NOTABLE_SECONDS or share >= _NOTABLE_SHARE) and 2 * seconds >= total_seconds
