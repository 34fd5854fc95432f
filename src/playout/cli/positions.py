"""Reads moves as people type them, and sets up a position from them."""

import itertools
import re
from typing import Any

from playout.api.live_game import LiveGame
from playout.cli.failures import UsageError
from playout.cli.specs import load_game
from playout.contract import turns
from playout.contract.errors import IllegalMoveError
from playout.contract.game import Game
from playout.contract.move_text import WORD, by_name, illegal_move, listing
from playout.contract.objects.pairing import with_copy
from playout.contract.traits import traits_of
from playout.contract.validation import Turn, turn_of
from playout.native.rng import Rng

_SEPARATORS = re.compile(r"[\s,;()\[\]]*")
_MOST_WORDS_IN_A_NAME = 8
_LONGEST_NAME = 16  # in characters, of moves that may be typed with nothing between them


def set_up(
    spec: str,
    moves: str,
    overrides: dict[str, Any] | None = None,
    seed: int | None = None,
    played: list[tuple[Game, Any]] | None = None,
) -> Game:
    """The game that `spec` names, after `moves`. `seed` decides where a stochastic game's moves lead.

    `played` is filled with each position on the way, a record's included, and the move from it.
    """
    state = load_game(spec, overrides, played)
    traits = traits_of(state)
    at, number = _skip(moves, 0), 1
    live = LiveGame(state, seed or 0) if traits.stochastic and at < len(moves) else None
    state = live.state if live else state
    while at < len(moves):
        if state.is_over():
            raise UsageError(f"the game is over after move {number - 1} of --moves, but more moves follow")
        turn, choices = turn_of(state, traits), []
        for seat in range(traits.players if turn == Turn.SIMULTANEOUS else 1):
            where = f"move {number} of --moves" + (f", seat {seat}" if turn == Turn.SIMULTANEOUS else "")
            if at == len(moves):
                raise UsageError(f"{where}: all players move at once here, and this choice is missing")
            try:
                choice, at = _next_move(state, turn, seat, moves, at)
            except IllegalMoveError as error:
                raise UsageError(f"{where}: {error}") from None
            choices.append(choice)
            at = _skip(moves, at)
        move = tuple(choices) if turn == Turn.SIMULTANEOUS else choices[0]
        if played is not None:
            played.append(with_copy(state, move))
        (live or state).play(move)
        number += 1
    return state


def read_move(state: Game, text: str, seat: int = 0) -> Any:
    """The legal move that `text` names, or `seat`'s part of a joint one.

    A game's own `parse_move` need not check legality, nor know of outcomes.
    """
    turn = turn_of(state, traits_of(state))
    own_parser = type(state).parse_move is not Game.parse_move
    if turn == Turn.SAMPLED:
        try:
            return state.parse_move(text)
        except (ValueError, LookupError) as error:
            raise IllegalMoveError(
                f"{text[:40]!r} is not a move here: {error}" if own_parser else error
            ) from None
    legal = turns.options(state, turn, seat)
    for spelling in dict.fromkeys((text, text.lower(), text.upper()) if own_parser else ()):
        try:
            move = state.parse_move(spelling)
        except (ValueError, LookupError):
            continue
        if (place := turns.place_among(legal, move)) is not None:
            return legal[place]
    return by_name(text, [(turns.name_of(state, move), move) for move in legal])


def _skip(text: str, at: int) -> int:
    return _SEPARATORS.match(text, at).end()  # type: ignore[union-attr]


def _word_ends(text: str, at: int, most: int) -> list[int]:
    return [word.end() for word in itertools.islice(WORD.finditer(text, at), most)]


def _next_move(state: Any, turn: Turn, seat: int, text: str, at: int) -> tuple[Any, int]:
    """The move that starts at `at`, and where it ends. A name may span words, and a word may hold names."""
    if turn == Turn.SAMPLED:
        sample = state.copy().sample_move(Rng(0))
        words = 1 if isinstance(sample, str) else len(WORD.findall(state.move_name(sample)))
        end = _word_ends(text, at, max(words, 1))[-1]
        return read_move(state, text[at:end]), end
    ends = _word_ends(text, at, _MOST_WORDS_IN_A_NAME)
    names = [turns.name_of(state, move) for move in turns.options(state, turn, seat)]
    span = max((len(WORD.findall(name)) for name in names), default=1)
    candidates = [*reversed(ends[:span])]
    widths = {len(name) for name in names}
    # 4453 is four moves only where every name has the same width, so that 10 is never taken for 1 and 0.
    if len(widths) == 1 and span == 1 and (width := widths.pop()) <= _LONGEST_NAME and at + width < ends[0]:
        candidates.append(at + width)
    for end in candidates:
        try:
            return read_move(state, text[at:end], seat), end
        except IllegalMoveError:
            continue
    is_run_of_digits = span == 1 and text[at : ends[0]].isdigit()
    shown = text[at : candidates[-1] if is_run_of_digits else candidates[0]]
    if turn == Turn.CHANCE:
        raise IllegalMoveError(
            f"chance moves here, and {shown[:40]!r} is none of its outcomes: {listing(names)}"
        )
    raise illegal_move(repr(shown[:40]), names)
