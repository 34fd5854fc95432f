"""A game, its positions and its moves as the plain data that the page draws. `page/types.js` mirrors it."""

import re
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from playout.contract import turns
from playout.contract.game import Game
from playout.contract.objects.anatomy import ATOMS
from playout.contract.objects.comparing import same
from playout.contract.picture import picture_of
from playout.contract.traits import traits_of
from playout.contract.validation import turn_of
from playout.contract.values import canonical
from playout.contract.wording import rounded
from playout.export.masking import common_picture, common_question
from playout.export.places import Place
from playout.export.sheet import text_for

Json = dict[str, Any]
_Drawing = TypeVar("_Drawing")

MOST_MOVES = 1000  # that are listed for one position
_LONGEST_TEXT = 4000
_LONGEST_NAME = 200
_ENUM_REPR = re.compile(r"<\w+\.(\w+): [^<>]*>")
_NO_EXAMPLE = "This position is too rare for an example to be found."


def game_facts(state: Game) -> Json:
    traits = traits_of(state)
    seats = getattr(type(state), "_seat_names", [f"Seat {seat}" for seat in range(traits.players)])
    return {
        "name": traits.name,
        "players": traits.players,
        "seats": seats,
        "hidden": traits.hidden,
        "scoreRange": traits.score_range,
    }


def shortened(text: str, most: int = _LONGEST_NAME) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def label(name: str) -> str:
    """A move's name on the page. The repr of a dataclass has an enum's value too, which nobody needs."""
    return shortened(_ENUM_REPR.sub(r"\1", name))


def move_name(state: Game, move: Any) -> str:
    name = turns.name_of(state, move)
    return label(rounded(name) if hasattr(type(state), "sample_move") else name)


def offered(versions: list[Game], seat: int) -> list[Any]:
    """The moves that are legal in every version of a position; at a joint turn, `seat`'s."""
    if not versions or any(one.is_over() or one.player != versions[0].player for one in versions):
        return []
    turn = turn_of(versions[0], traits_of(versions[0]))
    moves, *others = (turns.options(version, turn, seat) for version in versions)
    for other in others:
        legal = {*map(canonical, other)}
        moves = [move for move in moves if canonical(move) in legal]
    return moves[:MOST_MOVES]


def _attempt(faults: list[str], member: str, draw: Callable[[], _Drawing]) -> _Drawing | None:
    """A game that fails to show itself can still be played, so the error is shown in its place."""
    try:
        return draw()
    except Exception as error:
        own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == member]
        where = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
        faults.append(shortened(f"{member}{where} raised {type(error).__name__}: {error}", _LONGEST_TEXT))
        return None


def position(
    versions: list[Game], moves: list[Any], seat: int, *, detailed: Place | None = None, guessed: bool = False
) -> Json:
    """What all the versions have in common. `detailed` is the place that keeps the detailed picture."""
    faults, picture, text = list[str](), None, _NO_EXAMPLE
    if detailed:
        picture = detailed.picture = detailed.picture or _attempt(
            faults, "detailed_picture", lambda: picture_of(versions[0], "detailed_picture")
        )
    if versions:
        picture = picture or _attempt(faults, "picture", lambda: common_picture(versions))
        text = "" if picture else _attempt(faults, "__str__", lambda: text_for(versions, seat)) or ""
    areas = _areas(moves, picture._targets) if picture else [None] * len(moves)
    over = bool(versions) and all(version.is_over() for version in versions)
    results = [[float(one.score(seat)) for seat in range(one.players)] for one in versions if over]
    movers = {None if version.is_over() else int(version.player) for version in versions}
    return {
        "player": movers.pop() if len(movers) == 1 else None,
        "over": over,
        "scores": results[0] if over and results.count(results[0]) == len(results) else None,
        "varies": len(versions) > 1,
        "guessed": guessed,
        "faults": faults,
        "text": shortened(text, _LONGEST_TEXT),
        "question": shortened(
            _attempt(faults, "question", lambda: common_question(versions)) or "", _LONGEST_TEXT
        ),
        "picture": picture
        and {"width": picture._width, "height": picture._height, "shapes": picture._shapes},
        "moves": [
            {"name": move_name(versions[0], move), "area": area}
            for move, area in zip(moves, areas, strict=True)
        ],
    }


def _areas(moves: list[Any], targets: list[tuple[Any, list[float]]]) -> list[list[float] | None]:
    simple = {move: area for move, area in targets if type(move) in ATOMS}
    return [
        simple[move]
        if type(move) in ATOMS and move in simple
        else next((area for other, area in targets if same(move, other)), None)
        for move in moves
    ]
