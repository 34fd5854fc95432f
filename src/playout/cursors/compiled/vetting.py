"""Short random games that look for what the compiler may have got wrong about a new build."""

import warnings
from typing import Any

from playout.contract import validation
from playout.contract.dice import require_repeatable
from playout.contract.errors import InterpretedWarning
from playout.contract.game import Game
from playout.contract.objects.reach import reach_in
from playout.contract.positions import faithful_copy
from playout.contract.random_games import RandomGame
from playout.contract.randomness import drawing_from, named_generators
from playout.contract.sharing import Guard, held_by_name
from playout.contract.traits import Traits
from playout.contract.watchdog import stopping_endless_loops
from playout.cursors.compiled.build import Build
from playout.cursors.compiled.comparison import Comparison, Difference
from playout.native.rng import Rng

_MOVES, _FEWEST_MOVES = 100, 8
_MOST_BYTES_COMPARED = 1 << 22  # a large position gets fewer moves, since Python copies and compares it
_COMPARED_ONE_IN = 16  # of the whole positions
_REPEATED_MOVES, _REPEATS = 32, 16


def spot_check(build: Build, comparison: Comparison, position_bytes: int) -> None:
    """New code plays beside the interpreter. A fault in the rules is left for the search to report."""
    moves = min(max(_MOST_BYTES_COMPARED // (position_bytes or 1), _FEWEST_MOVES), _MOVES)
    left = 0 if build.library.is_approved else moves
    try:
        while left > 0:
            left -= comparison.play(seed=left, most_moves=left, playouts=False, stride=_COMPARED_ONE_IN)
    except Difference as difference:
        build.is_sound, build.has_warned = False, True
        warnings.warn(
            f"{difference}\nIt is searched in the interpreter instead.", InterpretedWarning, stacklevel=2
        )
    else:
        build.library.approve()


def try_in_the_interpreter(build: Build, root: Game, traits: Traits) -> None:
    """Raises at undeclared luck, or at a change to a shared object.

    The compiler sees no draws in the code that it leaves out, cannot tell what a cache decides, and takes a
    global list that the position holds for the position's own.
    """
    may_miss_draws = build.may_need_interpreter and not traits.stochastic
    may_draw = may_miss_draws and bool(reach_in(root).makes_luck or named_generators(root))

    def play(before: Game, move: Any) -> None:
        if may_draw and len(game.played) <= _REPEATED_MOVES:
            require_repeatable(before, move, traits, _REPEATS)
        validation.play(before, move)

    if may_draw or build.has_caches or held_by_name(root):
        game = RandomGame(faithful_copy(root), Rng(0), _MOVES, play=play)
        with Guard(root, traits), game, drawing_from(Rng(0)), stopping_endless_loops():
            game.finish()
    build.is_tried = True
