"""The keys of information sets. Machine code and the interpreter give the same ones, in every process.

The views are those of `contract/views.py`, whose keys differ between the two, and so would not do.
Saved strategies hold the keys, so they must not change. What a seat knows is a chain of digests: of
the start, of each of its own decisions, and of what it has perceived after each move.
"""

from dataclasses import dataclass
from typing import Any

from playout.compiler.runtime.digests import absorb, fold_value, holds_identity
from playout.compiler.runtime.primitives import expanded
from playout.cursors.compiled.codes import told_apart
from playout.cursors.compiled.views import VIEW_DEPTH
from playout.native.primitives import wrapping

OTHER_SEED = 0x07E2  # of a redraw that must leave the view as it is
_MOVE_DEPTH = 3  # of the objects that count


@dataclass(frozen=True)
class Senses:
    """The ways in which a game tells a seat things."""

    seen_as: bool
    observation_for: bool
    resample: bool
    attributes: tuple[str, ...]  # those that make up a view. The rules never read the others
    own_luck: bool = False  # `resample` draws from another generator than the one that it is given
    # One seed gives no single view, as `resample` keeps an order that the seat cannot see.
    # So a view is the least of all that it may give.
    by_all_draws: bool = False


@expanded
def shows_moves(senses: Senses) -> bool:
    return not (senses.seen_as or senses.resample)


@expanded
def needs_views(senses: Senses) -> bool:
    """After each move, and not only at the start. Half a deal has none, as `resample` may not expect it."""
    return senses.resample and not (senses.seen_as and senses.observation_for)


@expanded
def move_code(move: Any, earlier: Any, count: int) -> int:
    """It differs from the codes of the `count` moves that were listed earlier, even if they look alike."""
    code = fold_value(move, 0, _MOVE_DEPTH)
    return told_apart(code, earlier, count) if holds_identity(move, 0, _MOVE_DEPTH) else code


@expanded
def attributes_code(game: Any, names: Any, code: int) -> int:
    if not names:
        return code
    return attributes_code(game, names[1:], fold_value(getattr(game, names[0], None), code, VIEW_DEPTH))


@wrapping
def set_key(chain: int, codes: Any, count: int) -> int:
    """At a seat's decision. It also knows its legal moves, though their order may depend on a secret."""
    mixed = 0
    for place in range(count):
        mixed ^= codes[place]
    return absorb(chain, mixed)


@wrapping
def after_move(chain: int, mover: int, shown: int) -> int:
    return absorb(absorb(chain, mover), shown)


@wrapping
def after_looking(chain: int, observation: int, view: int) -> int:
    return absorb(absorb(chain, observation), view)
