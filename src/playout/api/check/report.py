"""`check`: seeded random games that test a game's rules against their contract."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

from playout.api.check.checker import Checker
from playout.api.check.searches import search_along
from playout.api.options import Options
from playout.api.planning import require_ledger_fits, seeds_from
from playout.contract.arguments import require_count
from playout.contract.game import Game, is_compiled
from playout.contract.objective import Objective
from playout.contract.roots import require_faithful_root
from playout.contract.sharing import Guard
from playout.contract.traits import traits_of
from playout.contract.validation import LONGEST_GAME
from playout.contract.wording import counted
from playout.native.rng import Rng

_MOVES_PER_GAME = 200  # allowed for each game that is asked for, so that fewer long ones are played
_MOST_SIMULATIONS = 64  # in each of the searches, which have one for each game played


@dataclass(frozen=True)
class CheckReport:
    """What `check` covered. It is returned only if nothing was wrong.

    Attributes:
        games: How many random games were played.
        moves: How many moves they had in all.
        longest: The number of moves in the longest game.
        widest: The most legal moves in any position.
        lowest_score: The lowest score seen.
        highest_score: The highest score seen.
        compiled: Whether the machine code was compared with the interpreter.
        seconds: How long the check took.
        calls: How many calls a costly game made.
    """

    games: int
    moves: int
    longest: int
    widest: int
    lowest_score: float
    highest_score: float
    compiled: bool
    seconds: float
    _ways_out: tuple[str, ...] = ()  # the lines of a compiled game that need the interpreter
    calls: int = 0

    def __str__(self) -> str:
        if self.calls:
            moves, calls = counted(self.moves, "move"), counted(self.calls, "call")
            return f"No faults in {moves} of one game, which took {calls}."
        both = " Compiled and interpreted, the rules agree." if self.compiled else ""
        return (
            f"No faults in {counted(self.games, 'random game')} ({counted(self.moves, 'move')}).{both}\n"
            f"The longest game had {counted(self.longest, 'move')}, "
            f"the widest choice was among {self.widest:,}, "
            f"and scores ran from {self.lowest_score:g} to {self.highest_score:g}."
        ) + describe_ways_out(self._ways_out)


def describe_ways_out(lines: Sequence[str]) -> str:
    return "\n".join(["\nThese lines need the interpreter when they are reached:", *lines]) if lines else ""


def _compare_with_interpreter(state: Game, games: int, rng: Rng, horizon: int | None) -> tuple[str, ...]:
    """Raise if machine code and Python play differently. Returns the source lines that need Python."""
    from playout.cursors.compiled.rules import CompiledRules

    rules = CompiledRules(state, traits_of(state), Objective(), is_checked=False)
    comparison = rules.comparison()
    for _ in range(games):
        comparison.play(rng.integers(1 << 62), horizon or LONGEST_GAME, playouts=horizon is None)
    return tuple(rules.ways_out(comparison.machines[0].usage))


def check(
    state: Game, *, games: int = 100, seed: int = 0, horizon: int | None = None, calls: int | None = None
) -> CheckReport:
    """Test a game's rules by random games and short searches, and raise `GameError` at the first fault.

    Args:
        state: The position that the games start from.
        games: How many to play. Long games get fewer.
        seed: Decides the random moves.
        horizon: For a game that need not end, how many moves to play.
        calls: For a costly game, the most calls to make in the one game that is played. The default is 20.
    """
    horizon = None if horizon is None else require_count("horizon", horizon)
    games = require_count("games", games)
    rng = Rng(seeds_from(require_count("seed", seed, least=-math.inf), 1)[0])
    started = time.perf_counter()
    calls = None if calls is None else require_count("calls", calls)
    traits = traits_of(state)
    if traits.costly:
        from playout.api.check.costly import check_costly

        require_ledger_fits(state, traits, Options())
        moves, widest, scores, spent = check_costly(state, traits, rng, horizon, calls)
        return CheckReport(
            games=1,
            moves=moves,
            longest=moves,
            widest=widest,
            lowest_score=min(scores, default=math.nan),
            highest_score=max(scores, default=math.nan),
            compiled=False,
            seconds=time.perf_counter() - started,
            calls=spent,
        )
    if calls is not None:
        raise ValueError(f"calls counts the calls of a costly game: set costly = True on {traits.name}")
    require_faithful_root(state, traits)
    checker = Checker(state, rng, horizon)
    lengths: list[int] = []
    with Guard(state, traits) as guard:
        while len(lengths) < games and sum(lengths) < _MOVES_PER_GAME * games:
            lengths.append(checker.play_game())
            guard.glance()
    checker.conclude()
    # A fault in the rules themselves would explain a difference better, so they come first.
    ways_out = _compare_with_interpreter(state, len(lengths), rng, horizon) if is_compiled(state) else ()
    simulations = max(min(len(lengths), _MOST_SIMULATIONS), 2)
    search_along(*checker.longest, traits, simulations, seed, horizon)
    return CheckReport(
        games=len(lengths),
        moves=sum(lengths),
        longest=max(lengths),
        widest=checker.widest,
        lowest_score=min(checker.scores, default=math.nan),
        highest_score=max(checker.scores, default=math.nan),
        compiled=is_compiled(state),
        seconds=time.perf_counter() - started,
        _ways_out=ways_out,
    )
