"""playout check"""

import warnings
from typing import Any

from playout.api.check.report import check, describe_ways_out
from playout.api.planning import compiled_rules
from playout.api.tree import Tree, session_of
from playout.cli import screen
from playout.cli.positions import set_up
from playout.contract.errors import CompileError, InterpretedWarning
from playout.contract.game import Game, compiled, is_compiled

_TIMED_SECONDS = 0.4
_CLEAR_GAIN = 1.2  # a smaller ratio of speeds may be noise


def run(game: str, moves: str, games: int, seed: int, horizon: int | None) -> None:
    state = set_up(game, moves)
    with screen.working(f"Checking {type(state).__name__}"):
        report = check(state, games=games, seed=seed, horizon=horizon)
    print(report, flush=True)
    if not (is_compiled(state) or report.calls) and not type(state).__module__.startswith("playout.adapters"):
        print(_forecast(state, seed, horizon))


def _timed(state: Game, **options: Any) -> tuple[float, Tree]:
    """The simulations a second of a short search, and its tree."""
    tree = Tree(state, solve=False, **options)
    result = tree.search(seconds=_TIMED_SECONDS)
    return result.simulations / result.seconds, tree


def _forecast(state: Game, seed: int, horizon: int | None) -> str:
    """A sentence on what `@playout.compiled` would do for this game, found by trying it."""
    cls = type(state)
    try:
        plain, _ = _timed(state, seed=seed, horizon=horizon)
    except ValueError as error:
        return f"It was not tried compiled, since it cannot be searched like this: {error}."
    compiled(cls)
    try:
        with warnings.catch_warnings(action="ignore", category=InterpretedWarning):
            quick, tree = _timed(state, seed=seed, horizon=horizon)
            session = session_of(tree)
            rules = session.store.rules
            if rules.in_interpreter:
                rules = compiled_rules(state, rules.traits, session.store.plan, session.options)
    except CompileError as error:
        return f"With @playout.compiled, {error}"
    finally:
        # This undoes `compiled(cls)`.
        del cls._playout_boundscheck  # type: ignore[attr-defined]
    ratio = quick / plain
    decimals = 1 if ratio < 10 else 0
    change = f"about {ratio:,.{decimals}f} times as fast" if ratio > _CLEAR_GAIN else "no faster"
    return (
        f"It would compile. With @playout.compiled or --compile it runs {change}: "
        f"{quick:,.0f} simulations a second, against {plain:,.0f}."
    ) + describe_ways_out(rules.ways_out())
