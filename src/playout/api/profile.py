"""Where a compiled search spends its time."""

import collections
import warnings
from typing import Any, NamedTuple

from playout.api.planning import compiled_rules
from playout.api.tree import Tree, session_of
from playout.compiler.emit import marks
from playout.compiler.emit.unit import Line
from playout.contract.arguments import require_number
from playout.contract.errors import InterpretedWarning
from playout.contract.game import Game
from playout.cursors.compiled.profiling import sampling
from playout.cursors.compiled.rules import CompiledRules
from playout.cursors.compiled.trials import marking_lines

_TIMED_SHARE = 0.25  # of the seconds, for a search without marks, since they slow the code down


class Profile(NamedTuple):
    """The shares are of the search's time, and add up to 1."""

    speed: float  # simulations a second
    lines: dict[tuple[Line, str], float]  # with each one's function; the largest first
    handling: float  # Playout's own code around the rules
    tree: float
    interpreter: float
    ways_out: list[str]  # the lines that need the interpreter


def profile(state: Game, seconds: float, **options: Any) -> Profile:
    """Proofs are off, since they would end the search of a small game."""
    require_number("seconds", seconds)
    with warnings.catch_warnings(action="ignore", category=InterpretedWarning):
        tree = Tree(state, solve=False, **options)
        timed, session = tree.search(seconds=_TIMED_SHARE * seconds), session_of(tree)
        speed, rules = timed.simulations / timed.seconds, session.store.rules
        if not isinstance(rules, CompiledRules):
            refused = compiled_rules(state, rules.traits, session.store.plan, session.options)
            return Profile(speed, {}, 0, 0, 1, refused.ways_out())
        with marking_lines(rules.build) as build:
            tree = Tree(state, solve=False, **options)
            with sampling(build) as counts:
                result = tree.search(seconds=(1 - _TIMED_SHARE) * seconds)
    marked = session_of(tree).store.rules
    _, interpreted_seconds = marked.interpreted()
    interpreter = min(interpreted_seconds / result.seconds, 1)
    shares = collections.defaultdict[int, float](float)
    for mark, count in (+counts).most_common():  # `+` drops the counts of zero
        shares[mark] = (1 - interpreter) * count / counts.total()
    places = {mark: place for place, mark in build.unit.marked_lines.items()}
    lines = {places[mark]: share for mark, share in shares.items() if mark in places}
    ways_out = marked.ways_out() if result.interpreted else []
    return Profile(speed, lines, shares[marks.NO_LINE], shares[marks.NOT_RUNNING], interpreter, ways_out)
