"""Turns trees, positions and traces into the plain data that the page draws. `page/types.js` mirrors it."""

from typing import Any

from playout._contract import distinct_moves
from playout._game import Game
from playout._picture import picture_of
from playout._values import ATOMS, same
from playout.engine.store import EdgeData
from playout.engine.trace import Trace
from playout.viewer.explorer import Explorer, Place, is_end, mean_of
from playout.viewer.outline import Entry

Json = dict[str, Any]

_LONGEST_TEXT = 4000
_LONGEST_NAME = 80
_MOST_ROWS = 1000
_MOST_STEPS = 60  # of a path, counted from its end
_MOST_BOARDS = 60  # of a playout


def game_facts(state: Game) -> Json:
    return {"name": type(state).__name__, "players": int(state.players)}


def move_name(state: Game, move: Any) -> str:
    return str(state.move_name(move))[:_LONGEST_NAME]


def nodes(explorer: Explorer, entries: list[Entry]) -> list[Json]:
    """`order` puts siblings in the game's own order, so that they keep their places as the tree grows."""
    return [
        {
            "id": place.id,
            "parent": place.parent.id if place.parent else 0,
            "order": float(place.code),
            "depth": place.depth,
            "name": explorer.name(place)[:_LONGEST_NAME],
            "chooser": chooser,
            "visits": edge.visits,
            "mean": mean_of(edge),
            "proven": edge.proven,
            "tried": len(fork.edges),
            "end": is_end(fork),
            "line": on_line,
            "repeated": repeated,
        }
        for place, edge, chooser, fork, on_line, repeated in entries
    ]


def position(state: Game, *, with_moves: bool = False) -> Json:
    over, picture = bool(state.is_over()), picture_of(state)
    moves = distinct_moves(state)[:_MOST_ROWS] if with_moves and not over else []
    areas = _areas(moves, picture._targets) if picture else [None] * len(moves)
    return {
        "player": None if over else int(state.player),
        "scores": [float(state.score(seat)) for seat in range(state.players)] if over else None,
        "text": "" if picture else str(state)[:_LONGEST_TEXT],
        "picture": picture
        and {"width": picture._width, "height": picture._height, "shapes": picture._shapes},
        "moves": [
            {"name": move_name(state, move), "area": area} for move, area in zip(moves, areas, strict=True)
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


def route(explorer: Explorer, place: Place) -> list[Json]:
    """The root, and the last steps from it."""
    root, *steps = place.path()
    return [
        {"id": step.id, "name": explorer.name(step)[:_LONGEST_NAME]} for step in (root, *steps[-_MOST_STEPS:])
    ]


def detail(explorer: Explorer, wanted: Place, *, most_rows: int = _MOST_ROWS) -> Json:
    """All about one node, or about its nearest ancestor that the tree holds."""
    descent = list(explorer.descend(wanted))
    place, edge, above = descent[-1]
    rivals = explorer.exploration(descent[-2][0], descent[-2][1].child) if above else {}
    fork, terms = explorer.fork(place, edge.child), explorer.exploration(place, edge.child)
    return _row(explorer, place, edge, rivals) | {
        "route": route(explorer, place),
        "chooser": above.player if above else int(explorer.rules.root.player),
        "parentVisits": above.visits if above else None,
        "position": position(explorer.state(place), with_moves=True),
        "tried": len(fork.edges),
        "children": [
            _row(explorer, explorer.child(place, below.move), below, terms)
            for below in fork.edges[:most_rows]
        ],
    }


def _row(explorer: Explorer, place: Place, edge: EdgeData, terms: dict[int, float]) -> Json:
    return {
        "id": place.id,
        "name": explorer.name(place)[:_LONGEST_NAME],
        "visits": edge.visits,
        "mean": mean_of(edge),
        "proven": edge.proven,
        "cut": edge.cut,
        "exploration": terms.get(place.code),
    }


def simulation(explorer: Explorer, trace: Trace) -> Json:
    """The four phases of one simulation, with the engine's own numbers."""
    places = explorer.follow(trace)
    steps = []
    for above, place, choice in list(zip(places, places[1:], trace.path, strict=False))[-_MOST_STEPS:]:
        rivals = sorted(choice.candidates, key=lambda rival: rival.mean + rival.exploration, reverse=True)
        steps.append(
            {
                "id": place.id,
                "name": explorer.name(place)[:_LONGEST_NAME],
                "chooser": choice.player,
                "parentVisits": choice.parent_visits,
                "before": choice.before,
                "after": choice.after,
                "tried": len(rivals),
                "rivals": [
                    _row(
                        explorer, explorer.child(above, move), EdgeData(move, visits, total, 0), {move: term}
                    )
                    for move, visits, total, _, term, *_ in rivals[:_MOST_STEPS]
                ],
            }
        )
    return {
        "path": [place.id for place in places],
        "steps": steps,
        "scores": trace.scores,
        "guided": bool(explorer.store.search.guided),
        "playoutLength": len(trace.playout),
        **_playout(explorer.state(places[-1]), trace.playout),
    }


def _playout(start: Game, moves: list[Any]) -> Json:
    """The playout again, on a copy. A long one is shown by its first positions and its last."""
    state, names, boards = start.copy(), [], [position(start)]
    for number, move in enumerate(moves, 1):
        shown = number < _MOST_BOARDS or number == len(moves)
        if shown:
            names.append(move_name(state, move))
        state.play(move)
        if shown:
            boards.append(position(state))
    return {"playout": names, "boards": boards}
