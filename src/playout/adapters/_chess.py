"""python-chess boards, variants included."""

import contextlib
import reprlib
from typing import Any, Self

from playout.adapters._compiling import compilable, in_form
from playout.adapters._libraries import RefusedError, require, wrong_type
from playout.contract.game import Game
from playout.contract.move_text import illegal_move
from playout.contract.picture import Picture
from playout.native.bits import nth_bit
from playout.native.rng import Rng

_SQUARE_COLORS = "#b58863", "#f0d9b5"
_FILLED_PIECES = " ♟♞♝♜♛♚"
_AS_TEXT = "\ufe0e"  # or else a pawn is drawn as an emoji


def from_chess(board: Any, *, compiled: bool = False) -> Game:
    """Turn a python-chess board into a game. White is seat 0, and moves are `chess.Move` objects.

    Args:
        board: A `chess.Board`, or a variant's. It is copied, and never changed.
        compiled: Whether searches run python-chess as machine code.
    """
    chess = require("chess")
    if not isinstance(board, chess.Board):
        raise wrong_type("a chess.Board", board)
    if board.status() & chess.STATUS_OPPOSITE_CHECK:
        raise RefusedError(board.fen(), "the side that is not to move is in check")
    return in_form(Chess(board), compiled)


def _copied(board: Any) -> Any:
    """A copy with only as much history as the repetition rules need.

    That reaches back to the last capture or pawn move, unless captured pieces can return, as in crazyhouse.
    """
    return board.copy(stack=hasattr(board, "pockets") or board.halfmove_clock)


@compilable
class Chess(Game):
    score_range = (-1, 1)
    zero_sum = True

    def __init__(self, board: Any) -> None:
        self.board = _copied(board)
        self._note_turn()

    def _note_turn(self) -> None:
        # `outcome` takes moves back to count repetitions, so it is asked before threads share the board.
        self.player, self.outcome = int(not self.board.turn), self.board.outcome()

    @property
    def _playout_wraps(self) -> str:
        return type(self.board).__name__

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), board=_copied(self.board))
        return twin

    def moves(self) -> list[Any]:
        return list(self.board.generate_legal_moves())

    def random_move(self, rng: Rng) -> Any:
        """A move of a random piece, which is quicker than listing them all."""
        board = self.board
        pieces = 0 if hasattr(board, "pockets") else board.occupied_co[board.turn]
        while pieces:
            piece = 1 << nth_bit(pieces, rng.integers(pieces.bit_count()))
            if moves := list(board.generate_legal_moves(piece)):
                return moves[rng.integers(len(moves))]
            pieces ^= piece
        moves = self.moves()
        return moves[rng.integers(len(moves))]

    def play(self, move: Any) -> None:
        if not self.board.is_legal(move):
            raise illegal_move(str(move), [*map(str, self.moves())])
        self.board.push(move)
        self._note_turn()

    def is_over(self) -> bool:
        return self.outcome is not None

    def score(self, player: int) -> float:
        white_wins = self.outcome.winner
        return 0.0 if white_wins is None else 1.0 if white_wins == (player == 0) else -1.0

    def move_name(self, move: Any) -> str:
        # `san` plays the move and takes it back, which another thread must not see.
        return str(self.board.copy(stack=False).san(move))

    def parse_move(self, text: str) -> Any:
        for parse in (self.board.parse_san, self.board.parse_uci):
            with contextlib.suppress(ValueError):
                if move := parse(text.strip()):
                    return move
        raise illegal_move(reprlib.repr(text), [*map(self.move_name, self.moves())])

    def __str__(self) -> str:
        ranks = (f"{8 - row} {line}" for row, line in enumerate(str(self.board).splitlines()))
        return "\n".join([*ranks, "  a b c d e f g h"])

    def picture(self) -> Picture:
        picture = Picture(8, 8)
        for square in range(64):
            rank, file = divmod(square, 8)
            picture.rect(file, 7 - rank, 1, 1, color=_SQUARE_COLORS[(rank + file) % 2])
            if piece := self.board.piece_at(square):
                place = file + 0.5, 7.5 - rank
                body = _FILLED_PIECES[piece.piece_type] + _AS_TEXT
                picture.text(*place, body, color="white" if piece.color else "black", size=0.9)
                picture.text(*place, piece.unicode_symbol() + _AS_TEXT, color="black", size=0.9)
        return picture
