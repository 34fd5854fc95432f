"""Showing people a position that is not fully known: what all its possible versions have in common.

The versions come from `resample`, so a secret cannot show, whatever the game prints or draws.
"""

import difflib
import re
from collections.abc import Sequence
from typing import Any

from playout.contract.game import Game
from playout.contract.picture import Picture, picture_of
from playout.contract.randomness import with_fresh_luck
from playout.contract.replaying import resample
from playout.contract.traits import Traits
from playout.contract.views import is_secret
from playout.native.rng import Rng

UNKNOWN = "?"
_TOKEN = re.compile(r"\x1b\[[0-9;]*m|\s+|-?\w+(?:\.\d+)?[♠♥♦♣]?|.")
_MOST_TOKENS_ALIGNED = 400  # in one line; aligning takes quadratic time


def view_of(state: Game, traits: Traits, seat: int, rng: Rng) -> Game:
    """A copy that tells `seat` neither a secret nor a coming draw."""
    view: Game = with_fresh_luck(state, rng.integers(1 << 28)) if traits.stochastic else state.copy()
    if traits.hidden and not view.is_over():
        resample(view, traits, seat, rng)
    return view


def veiled_name(state: Any, traits: Traits, move: Any, seat: int) -> str | None:
    """What to tell `seat` of a move that is secret from it. None if the move can be named."""
    if not is_secret(state, traits, move, seat):
        return None
    seen = state.seen_as(move, seat) if "seen_as" in traits.hooks else None
    return "a secret move" if seen is None else f"a secret move (seen as {seen})"


def common_question(versions: Sequence[Game]) -> str:
    """What the player to move is asked, if the game says."""
    if not versions or not callable(getattr(type(versions[0]), "question", None)):
        return ""
    return common_text(["" if one.is_over() else one.question() or "" for one in versions])


def common_text(versions: Sequence[object]) -> str:
    first, *others = dict.fromkeys(map(str, versions))
    if not others:
        return first
    texts = [text.split("\n") for text in (first, *others)]
    if len({*map(len, texts)}) == 1:
        return "\n".join(_common_line(lines) for lines in zip(*texts, strict=True))
    lines = [line if all(line in text for text in texts) else UNKNOWN for line in texts[0]]
    return "\n".join(lines if UNKNOWN in lines else [*lines, UNKNOWN])  # others have more lines


def _common_line(lines: Sequence[str]) -> str:
    tokens, *others = (_TOKEN.findall(line) for line in dict.fromkeys(lines))
    kept, gaps = set(range(len(tokens))), set[int]()  # before a gap's token, another version has more
    for other in others:
        if len(other) == len(tokens):
            kept -= {at for at, token in enumerate(tokens) if token != other[at]}
        else:
            ends = tokens[:_MOST_TOKENS_ALIGNED], other[:_MOST_TOKENS_ALIGNED]
            edits = difflib.SequenceMatcher(None, *ends, autojunk=False).get_opcodes()
            kept &= {at for kind, start, end, *_ in edits if kind == "equal" for at in range(start, end)}
            gaps |= {
                at
                for kind, at, _, start, end in edits
                if kind == "insert" and "".join(other[start:end]).strip()
            }
    shown = [
        token if at in kept or token.isspace() else "" if token[0] == "\x1b" else UNKNOWN.ljust(len(token))
        for at, token in enumerate(tokens)
    ]
    for at in sorted(gaps, reverse=True):
        if not any(UNKNOWN in token for token in shown[max(at - 1, 0) : at + 1]):
            shown.insert(at, UNKNOWN)
    return "".join(shown)


def common_picture(versions: Sequence[Game]) -> Picture | None:
    """Shapes that vary are left out, and words that vary in one place become a question mark."""
    picture = picture_of(versions[0])
    if picture is None or len(versions) == 1:
        return picture
    others = [other._shapes for version in versions[1:] if (other := picture_of(version))]
    shapes = [{*map(repr, other)} for other in others]
    places = [{attributes.get("transform") for _, attributes, _ in other} for other in others]
    common = Picture(picture._width, picture._height)
    common._targets = picture._targets
    for shape in picture._shapes:
        tag, attributes, _ = shape
        if all(repr(shape) in other for other in shapes):
            common._shapes.append(shape)
        elif tag == "text" and all(attributes["transform"] in other for other in places):
            common._shapes.append((tag, attributes | {"fill": "currentColor"}, UNKNOWN))
    return common
