"""Reads moves as people type them, and sets up a position from them."""

import re
from typing import Any

from playout._contract import distinct_moves, traits_of
from playout._errors import IllegalMoveError
from playout._game import Game, illegal_move
from playout._values import same
from playout.cli.failures import UsageError
from playout.cli.specs import load_game

_SEPARATORS = re.compile(r"[\s,;()\[\]]*")
_WORD = re.compile(r"[^\s,;()\[\]]+")
_MOST_WORDS_IN_A_NAME = 8
_LONGEST_NAME = 16


def set_up(spec: str, moves: str, overrides: dict[str, Any] | None = None) -> Game:
    state = load_game(spec, overrides)
    traits_of(state)
    at, number = _skip(moves, 0), 1
    while at < len(moves):
        if state.is_over():
            raise UsageError(f"the game is over after move {number - 1} of --moves, but more moves follow")
        try:
            move, at = _next_move(state, moves, at)
        except IllegalMoveError as error:
            raise UsageError(f"move {number} of --moves: {error}") from None
        state.play(move)
        at, number = _skip(moves, at), number + 1
    return state


def read_move(state: Game, text: str) -> Any:
    """The legal move that `text` names. A game's own `parse_move` need not check legality."""
    legal = distinct_moves(state)
    own_parser = type(state).parse_move is not Game.parse_move
    for spelling in dict.fromkeys((text, text.lower(), text.upper()) if own_parser else (text,)):
        try:
            move = state.parse_move(spelling)
        except (ValueError, LookupError):
            continue
        for other in legal:
            if same(move, other):
                return other
    raise illegal_move(repr(text[:40]), [state.move_name(move) for move in legal])


def _skip(text: str, at: int) -> int:
    return _SEPARATORS.match(text, at).end()  # type: ignore[union-attr]


def _next_move(state: Game, text: str, at: int) -> tuple[Any, int]:
    """The move that starts at `at`, and where it ends. A name may span words, and a word may hold names."""
    ends = [
        word.end() for word, _ in zip(_WORD.finditer(text, at), range(_MOST_WORDS_IN_A_NAME), strict=False)
    ]
    names = [state.move_name(move) for move in state.moves()]
    span = max((len(_WORD.findall(name)) for name in names), default=1)
    candidates = [*reversed(ends[:span])]
    widths = {len(name) for name in names}
    # 4453 is four moves only where every name has the same width, so that 10 is never taken for 1 and 0.
    if len(widths) == 1 and span == 1 and (width := widths.pop()) <= _LONGEST_NAME and at + width < ends[0]:
        candidates.append(at + width)
    for end in candidates:
        try:
            return read_move(state, text[at:end]), end
        except IllegalMoveError:
            continue
    shown = text[at : candidates[-1] if text[at : ends[0]].isdigit() and span == 1 else candidates[0]]
    raise illegal_move(repr(shown[:40]), names)
