"""Which row of weights a token has. Tokens are given rows as training meets them."""

from playout.contract.inputs import joined
from playout.native.primitives import acquire, in_line, lock, out_of_line, publish, unlock
from playout.native.structs import Array, Struct, address_of, struct


@struct
class Vocabulary(Struct):
    """An open hash table that is never full. Threads read it freely, and add to it under the lock."""

    lock: int
    entries: Array[int]  # pairs of a token and its row; row 0 marks a free one
    mask: int
    tokens: Array[int]  # by row
    size: int  # rows in use
    room: int


@in_line
def _entry(vocabulary: Vocabulary, token: int) -> int:
    entries, at = vocabulary.entries, (token >> 8) & vocabulary.mask
    while acquire(address_of(entries) + 16 * at + 8) and entries[2 * at] != token:
        at = (at + 1) & vocabulary.mask
    return 2 * at


@in_line
def row_of(vocabulary: Vocabulary, token: int, wanted: int) -> int:
    """A token's first row, or 0 if it has none. A new token gets `wanted` rows, while there is room."""
    at = _entry(vocabulary, token)
    if vocabulary.entries[at] == token:
        return vocabulary.entries[at + 1]
    return _add(vocabulary, token, wanted) if 0 < wanted <= vocabulary.room - vocabulary.size else 0


@out_of_line
def _add(vocabulary: Vocabulary, token: int, wanted: int) -> int:
    lock(address_of(vocabulary))
    at = _entry(vocabulary, token)
    if not vocabulary.entries[at + 1] and wanted <= vocabulary.room - vocabulary.size:
        for later in range(1, wanted):
            vocabulary.tokens[vocabulary.size + later] = joined(token, later)
        vocabulary.entries[at] = vocabulary.tokens[vocabulary.size] = token
        publish(address_of(vocabulary.entries) + 8 * at + 8, vocabulary.size)
        vocabulary.size += wanted
    row = vocabulary.entries[at + 1]
    unlock(address_of(vocabulary))
    return row


def index_tokens(vocabulary: Vocabulary, size: int) -> None:
    """Enter the tokens that lie in `tokens` already, from the first free row up to `size`."""
    for row in range(vocabulary.size, size):
        at = _entry(vocabulary, vocabulary.tokens[row])
        vocabulary.entries[at], vocabulary.entries[at + 1] = vocabulary.tokens[row], row
    vocabulary.size = size
