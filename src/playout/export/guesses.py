"""Guesses at a hidden position, enough of them that what they all agree on can be shown as a fact."""

import contextlib

from playout.contract.game import Game
from playout.contract.objects.walking import walk
from playout.contract.traits import Traits
from playout.export.masking import common_picture, common_question, view_of
from playout.export.sheet import text_for
from playout.native.rng import Rng

_ROUND = 24  # guesses: enough that a hidden coin hardly ever agrees in all
_MOST_ROUNDS = 20
_MOST_OBJECTS_COPIED = 30_000  # about a tenth of a second


def few_versions_of(state: Game, traits: Traits, seat: int, seed: int = 0) -> list[Game]:
    """What the position may be, for all that `seat` knows."""
    if not traits.hidden or state.is_over():
        return [state]
    rng = Rng(seed)
    return [view_of(state, traits, seat, rng) for _ in range(_ROUND)]


def versions_of(state: Game, traits: Traits, seat: int) -> list[Game]:
    """The same, with the rare versions that disagree where a few would not, such as a hand without spades.

    The true position is never among them, or a question mark would tell that the rare thing has happened.
    """
    kept = few_versions_of(state, traits, seat)
    if len(kept) == 1:
        return kept
    objects = sum(1 for _ in walk(state))
    # A game's fault in showing itself is reported where the position is shown.
    with contextlib.suppress(Exception):
        shown = _shown(kept, seat)
        for seed in range(1, min(_MOST_OBJECTS_COPIED // (objects * _ROUND), _MOST_ROUNDS)):
            more = kept + few_versions_of(state, traits, seat, seed)
            if (less := _shown(more, seat)) != shown:
                kept, shown = more, less
    return kept


def _shown(versions: list[Game], seat: int) -> object:
    picture = common_picture(versions)
    return picture and picture._shapes, text_for(versions, seat), common_question(versions)
