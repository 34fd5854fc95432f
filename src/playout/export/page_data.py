"""Turns trees and positions into the plain data that the page draws. `page/types.js` mirrors it."""

import numbers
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
from playout.contract.validation import Turn, turn_of
from playout.contract.values import canonical
from playout.contract.wording import rounded
from playout.engine.driver.ranking import ranked
from playout.engine.driver.store import EdgeData
from playout.engine.driver.trace import Candidate
from playout.export.masking import common_picture, common_question
from playout.export.outline import Entry
from playout.export.places import Place, is_exact
from playout.export.reader import Fork, TreeReader, mean_of
from playout.export.sheet import text_for
from playout.export.terms import terms_of

Json = dict[str, Any]
_Drawing = TypeVar("_Drawing")

_LONGEST_TEXT = 4000
_LONGEST_NAME = 200
_MOST_ROWS = 1000
_MOST_UNTRIED = 20
MOST_STEPS = 60  # of a path, counted from its end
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


def place_name(reader: TreeReader, place: Place) -> str:
    return label(reader.name(place))


def nodes(reader: TreeReader, entries: list[Entry]) -> list[Json]:
    forks = {entry.place: entry.fork for entry in entries}
    return [
        {
            "id": place.id,
            "parent": place.parent.id if place.parent else 0,
            "order": _order(reader, place),
            "depth": place.depth,
            "name": place_name(reader, place),
            "chooser": chooser,
            "visits": edge.visits,
            "mean": mean_of(edge),
            "proven": edge.proven,
            "tried": len(fork.edges),
            "kind": reader.kind(place, fork),
            "way": reader.way(place.parent, place.link) if place.parent else "choice",
            "odds": reader.odds(place.parent, forks[place.parent], edge) if place.parent in forks else None,
            "line": on_line,
            "repeated": repeated,
        }
        for place, edge, chooser, fork, on_line, repeated in entries
    ]


def color_range(reader: TreeReader, entries: list[Entry]) -> tuple[float, float]:
    """The values at the two ends of the colour scale.

    With a running score, means lie far closer together than single scores, so the scale spans the means.
    """
    traits, low, high = reader.traits, 0.0, 0.0
    if traits.running_score and not traits.score_range and traits.players == 1:
        edges = sorted((entry.edge for entry in entries), key=lambda edge: -edge.visits)
        means = [mean for edge in edges[: len(edges) // 4 + 8] if (mean := mean_of(edge)) is not None]
        low, high = min(means, default=0.0), max(means, default=0.0)
    return (low, high) if low < high else reader.score_range()


def _order(reader: TreeReader, place: Place) -> float:
    """Siblings stand in the game's own order where it has one, and keep their places as the tree grows."""
    if place.link == Turn.SAMPLED:
        move = reader.rules.move(place.code)
        if isinstance(move, numbers.Real) and -1e300 < float(move) < 1e300:
            return float(move)
    return float(place.id if place.link == Turn.SEQUEL else place.code)


def offered(versions: list[Game], seat: int) -> list[Any]:
    """The moves that are legal in every version of a position; at a joint turn, `seat`'s."""
    if not versions or any(one.is_over() or one.player != versions[0].player for one in versions):
        return []
    turn = turn_of(versions[0], traits_of(versions[0]))
    moves, *others = (turns.options(version, turn, seat) for version in versions)
    for other in others:
        legal = {*map(canonical, other)}
        moves = [move for move in moves if canonical(move) in legal]
    return moves[:_MOST_ROWS]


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


def route(reader: TreeReader, place: Place) -> list[Json]:
    """The root, and the last steps from it."""
    root, *steps = place.path()
    return [{"id": step.id, "name": place_name(reader, step)} for step in (root, *steps[-MOST_STEPS:])]


def detail(reader: TreeReader, wanted: Place, *, most_rows: int = _MOST_ROWS, closely: bool = False) -> Json:
    """All about one node, or about its nearest ancestor that the tree holds.

    `closely` adds what is slow to make: the detailed picture, and below the root the untried moves.
    """
    place, edge, above = [*reader.descend(wanted)][-1]
    fork, versions = reader.fork(place, edge), reader.versions(place)
    if above and place.parent:
        own = rows(reader, place.parent, above, [edge])[0]
    else:
        own = row(place.id, "", edge, None, None)
    has_moves = fork.turn != Turn.SEQUEL and all(map(reader.rules.knows_moves, versions))
    seat = reader.rules.objective.seat
    moves = offered(versions, seat) if has_moves else []
    detailed = place if closely and len(versions) == 1 and not reader.traits.redrawn else None
    return own | {
        "route": route(reader, place),
        "chooser": above.player if above else reader.root_seat,
        "parentVisits": above.visits if above else None,
        "way": reader.way(place.parent, place.link) if place.parent else "choice",
        "kind": reader.kind(place, fork),
        "onward": reader.way(place, fork.turn),
        "mover": fork.player if fork.edges else None,
        "position": position(versions, moves, seat, detailed=detailed, guessed=_is_guessed(reader, place)),
        "isExample": _is_example(reader, place),
        "areGuesses": reader.traits.hidden
        and (fork.turn in (Turn.CHANCE, Turn.SEQUEL) or fork.player != seat),
        "tried": len(fork.edges),
        "children": rows(reader, place, fork, fork.edges[:most_rows]),
        "untried": _untried_rows(reader, place, fork) if closely or place is reader.root else [],
        "others": _other_seats(reader, place, fork, most_rows),
    }


def _is_example(reader: TreeReader, place: Place) -> bool:
    """Whether the position rests on earlier draws that might have been others."""
    traits = reader.traits
    is_known = place.link == Turn.SEQUEL and is_exact(place.code)
    return (traits.stochastic or traits.hidden) and place.depth > 1 and not is_known


def _is_guessed(reader: TreeReader, place: Place) -> bool:
    """Whether secrets may have come out on the way. Only the searcher's own first move rests on no guess."""
    known_depth = int(reader.rules.root.player == reader.rules.objective.seat)
    return reader.traits.hidden and place.depth > known_depth


def _other_seats(reader: TreeReader, place: Place, fork: Fork, most_rows: int) -> list[Json]:
    """At a joint turn, the choices of the seats that the search is not for."""
    if fork.turn != Turn.SIMULTANEOUS or not fork.edges:
        return []
    tables, state = [], reader.state(place)
    for node in reader.chain(fork.edges[0].child):
        if node.turn == Turn.SIMULTANEOUS:
            edges = ranked(node, "visits")[:most_rows]
            tables.append({"seat": node.player, "rows": choice_rows(reader, state, edges, node.visits)})
    return tables


def choice_rows(reader: TreeReader, state: Game | None, edges: list[EdgeData], visits: int) -> list[Json]:
    """Rows for another seat's choices at a joint turn. They have no node on the page, so ids are negative."""
    names = [label(turns.name_of(state, reader.rules.move(edge.move))) for edge in edges]
    return [
        row(-1 - rank, name, edge, None, edge.visits / max(visits, 1))
        for rank, (name, edge) in enumerate(zip(names, edges, strict=True))
    ]


def rows(
    reader: TreeReader,
    above: Place,
    fork: Fork,
    edges: list[EdgeData],
    rivals: dict[int, Candidate] | None = None,
) -> list[Json]:
    """`rivals` has the moves' terms by code, if they are not to be those of the tree as it stands."""
    rivals = reader.candidates(above, fork) if rivals is None else rivals
    places = [reader.child(above, edge.move, fork.turn) for edge in edges]
    return [
        row(
            place.id,
            place_name(reader, place),
            edge,
            terms_of(reader, above, rivals.get(edge.move)),
            reader.odds(above, fork, edge),
        )
        for place, edge in zip(places, edges, strict=True)
    ]


def _untried_rows(reader: TreeReader, above: Place, fork: Fork) -> list[Json]:
    return [
        row(
            -1 - rank,
            place_name(reader, reader.child(above, one.move, fork.turn)),
            EdgeData(one.move, 0, 0.0, 0),
            terms_of(reader, above, one),
            None,
        )
        for rank, one in enumerate(reader.untried(above, fork)[:_MOST_UNTRIED])
    ]


def row(number: int, name: str, edge: EdgeData, terms: Json | None, odds: float | None) -> Json:
    return {
        "id": number,
        "name": name,
        "visits": edge.visits,
        "mean": mean_of(edge),
        "proven": edge.proven,
        "cut": edge.cut,
        "terms": terms,
        "odds": odds,
    }
