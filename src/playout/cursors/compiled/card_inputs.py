"""How the cards of a view stand to one another, as tokens. It runs compiled and interpreted.

A network that knows each card only as itself is very slow to find out what follows suit, or beats what. So it
is also told how the mover's cards compare with the unseen ones, and with the few that are *shown* in places
of their own, such as a trump or a trick. `learning/decks.py` finds the suits and ranks.

A card is `rank * MOST_SUITS + suit`, and the cards of one suit are a mask with a bit for each rank.
"""

from playout.contract.cursor import Cursor
from playout.contract.inputs import (
    CARD_KEY,
    MOST_CARD_MOVES,
    MOST_RANKS,
    MOST_SHOWN,
    MOST_SUITS,
    MOVE_KEY,
    ROWS_OF_CARD_MOVE,
    Inputs,
    ViewForm,
    joined,
)
from playout.cursors.compiled.inputs import emit, form_at
from playout.native.primitives import wrapping

_SUIT, _RANK, _HELD, _UNSEEN, _STANDING, _SHAPE = range(1 << 44, 7 << 44, 1 << 44)  # markers in tokens
_MANY = 3  # cards above or below another, beyond which their number is not told
_RANKS_IN_A_BAND = 3
_OTHER_SUIT, _LOWER, _HIGHER = range(3)


@wrapping
def clear_cards(inputs: Inputs) -> None:
    inputs.shown_count = inputs.bags_entered = 0
    for suit in range(inputs.suits):
        inputs.held[suit] = inputs.unseen[suit] = 0


@wrapping
def note_card(digest: int, inputs: Inputs, place: int, form: int) -> None:
    card = form_at(inputs, joined(CARD_KEY, digest)) - 1
    if card < 0:
        return
    if form & ViewForm.HELD:
        inputs.held[card % MOST_SUITS] |= 1 << (card // MOST_SUITS)
    elif form & ViewForm.UNSEEN:
        inputs.unseen[card % MOST_SUITS] |= 1 << (card // MOST_SUITS)
    elif not inputs.bags_entered and inputs.shown_count < MOST_SHOWN:
        inputs.shown[2 * inputs.shown_count], inputs.shown[2 * inputs.shown_count + 1] = place, card
        inputs.shown_count += 1


@wrapping
def _counted(ranks: int, most: int) -> int:
    """How many there are, up to `most`."""
    count = 0
    while ranks and count < most:
        ranks, count = ranks & (ranks - 1), count + 1
    return count


@wrapping
def _around(ranks: int, card: int, most: int) -> int:
    """How many of those ranks are above the card's, and how many below it, as one number."""
    rank = card // MOST_SUITS
    return _counted(ranks >> (rank + 1), most) * (most + 1) + _counted(ranks & ((1 << rank) - 1), most)


@wrapping
def _relation(card: int, other: int) -> int:
    if card % MOST_SUITS == other % MOST_SUITS:
        return _HIGHER if card > other else _LOWER
    return _OTHER_SUIT


@wrapping
def _beside_shown(inputs: Inputs, card: int, by_rank: bool) -> int:
    """Which of the shown cards have its suit, and `by_rank`, which of those it beats."""
    total = 0
    for at in range(inputs.shown_count):
        relation = _relation(card, inputs.shown[2 * at + 1])
        total += joined(inputs.shown[2 * at], relation if by_rank else int(relation != _OTHER_SUIT))
    return total


@wrapping
def report_cards(inputs: Inputs, cursor: Cursor) -> None:
    """Call it once the view has been read."""
    for at in range(inputs.shown_count):
        _report_shown(inputs, inputs.shown[2 * at], inputs.shown[2 * at + 1])
    for suit in range(inputs.suits):
        _report_suit(inputs, suit)
    inputs.rows_of_move = ROWS_OF_CARD_MOVE if cursor.count <= MOST_CARD_MOVES else 1
    for place in range(cursor.count if inputs.rows_of_move > 1 else 0):
        _describe_move(
            inputs, form_at(inputs, joined(MOVE_KEY, cursor.moves[place])) - 1, place, cursor.count
        )


@wrapping
def _report_shown(inputs: Inputs, place: int, card: int) -> None:
    suit = card % MOST_SUITS
    emit(inputs, joined(place, _SUIT), suit)
    emit(inputs, joined(place, _RANK), card // MOST_SUITS)
    emit(inputs, joined(place, _STANDING), _beside_shown(inputs, card, True))
    emit(inputs, joined(place, _HELD), _around(inputs.held[suit], card, _MANY))
    emit(inputs, joined(place, _UNSEEN), _around(inputs.unseen[suit], card, _MANY))


@wrapping
def _report_suit(inputs: Inputs, suit: int) -> None:
    ranks, rank = inputs.held[suit], 0
    emit(inputs, joined(_HELD, suit), _counted(ranks, MOST_RANKS))
    # The suit stands for its lowest card here.
    emit(inputs, joined(_SHAPE, _beside_shown(inputs, suit, False)), _counted(ranks, MOST_RANKS))
    while ranks >> rank:
        if ranks >> rank & 1:
            _report_held(inputs, suit, rank)
        rank += 1


@wrapping
def _report_held(inputs: Inputs, suit: int, rank: int) -> None:
    emit(inputs, _RANK, rank)
    for at in range(inputs.shown_count):
        if inputs.shown[2 * at + 1] % MOST_SUITS == suit:
            emit(inputs, joined(inputs.shown[2 * at], _SHAPE), 0)
            emit(inputs, joined(inputs.shown[2 * at], _SHAPE), 1 + rank)


@wrapping
def _describe_move(inputs: Inputs, card: int, place: int, count: int) -> None:
    """The tokens whose rows are added to the move's own. `card` is -1 for a move that plays none."""
    tokens = inputs.move_tokens
    if card < 0:
        for kind in range(ROWS_OF_CARD_MOVE - 1):
            tokens[kind * count + place] = _SHAPE
        return
    suit, rank = card % MOST_SUITS, card // MOST_SUITS
    role, standing = _beside_shown(inputs, card, False), _beside_shown(inputs, card, True)
    tokens[place] = joined(_STANDING, standing)
    tokens[count + place] = joined(_RANK, rank)
    tokens[2 * count + place] = joined(joined(_RANK, role), rank // _RANKS_IN_A_BAND)
    tokens[3 * count + place] = joined(joined(_UNSEEN, role), _around(inputs.unseen[suit], card, _MANY))
    tokens[4 * count + place] = joined(joined(_HELD, standing), _around(inputs.held[suit], card, 1))
