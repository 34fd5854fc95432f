"""The interpreter's record of the moves that cannot be decoded from their codes."""

import ctypes
from collections.abc import Iterable
from typing import Any

from playout.contract.objects.copying import copy_of_part
from playout.cursors.compiled import codes

KNOWN_SLOTS, PROBES = 1 << 14, 8


class Book:
    """Turns codes back into moves."""

    def __init__(self, codec: codes.Codec, game: type) -> None:
        self.codec, self._game = codec, game
        self.moves: dict[int, Any] = {}  # those that are not just what their codes decode to
        # A hash table of the codes that native code has reported. One that is pushed out is reported again.
        self.known = (ctypes.c_int64 * (KNOWN_SLOTS + PROBES))()

    def remember(self, code: int, move: Any) -> None:
        is_usual = codes.has_usual_class(self.codec, move) and codes.usual_code(self.codec, move) is not None
        if not is_usual and code not in self.moves:
            self.moves[code] = copy_of_part(move, self._game)

    def recall(self, code: int) -> Any:
        return (
            copy_of_part(self.moves[code], self._game)
            if code in self.moves
            else codes.usual_move(self.codec, code)
        )

    def codes_of(self, moves: Iterable[Any]) -> list[int]:
        """The codes of all the moves of one position."""
        found: list[int] = []
        are_ints_usual = not (self.codec.parts or self.codec.is_real)
        for move in moves:
            if are_ints_usual and type(move) is int and move.bit_length() < 64:
                found.append(move)  # by far the commonest case
                continue
            code, may_repeat = codes.code_of(move, self.codec)
            found.append(codes.told_apart(code, found, len(found)) if may_repeat else code)
            self.remember(found[-1], move)
        return found
