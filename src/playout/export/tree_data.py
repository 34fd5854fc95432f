"""A tree as the plain data that the page draws. `page/types.js` mirrors it."""

import numbers

from playout.contract import turns
from playout.contract.game import Game
from playout.contract.validation import Turn
from playout.engine.driver.ranking import ranked
from playout.engine.driver.store import EdgeData
from playout.engine.driver.trace import Candidate
from playout.export.outline import Entry
from playout.export.places import Place, is_exact
from playout.export.position_data import MOST_MOVES, Json, label, offered, position
from playout.export.reader import Fork, TreeReader, mean_of
from playout.export.terms import terms_of

MOST_STEPS = 60  # of a path, counted from its end
_MOST_UNTRIED = 20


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


def route(reader: TreeReader, place: Place) -> list[Json]:
    """The root, and the last steps from it."""
    root, *steps = place.path()
    return [{"id": step.id, "name": place_name(reader, step)} for step in (root, *steps[-MOST_STEPS:])]


def detail(reader: TreeReader, wanted: Place, *, most_rows: int = MOST_MOVES, closely: bool = False) -> Json:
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
