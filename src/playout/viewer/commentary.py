"""What Play says beside the board: why the engine made its move, and whether the moves are a record's."""

from typing import Any

from playout.api.result import Result
from playout.contract.game import SIMULTANEOUS, Game
from playout.contract.turns import place_among
from playout.contract.wording import counted
from playout.export import tree_data
from playout.export.position_data import Json, move_name, shortened
from playout.export.reader import TreeReader
from playout.viewer.history import History
from playout.viewer.options import Recorded

_RIVALS_SHOWN = 5


def verdict_on(move: Any, state: Game, result: Result, reader: TreeReader) -> Json:
    """The engine's figures for its move, and for the leading ones."""
    played = result.moves[place_among([stats.move for stats in result.moves], move) or 0]
    fork = reader.root_fork()
    # In Go the engine passes and tidies up as people do, whatever the search prefers.
    is_preferred = state.player == SIMULTANEOUS or place_among([result.move], move) is not None
    return {
        "share": played.visits / sum(stats.visits for stats in result.moves),
        "mean": played.mean,
        "proven": played.proven,
        "rivals": tree_data.rows(reader, reader.root, fork, fork.edges[:_RIVALS_SHOWN]),
        "way": reader.way(reader.root, fork.turn),
        "instead": None if is_preferred else move_name(state, result.move),
    }


def note_on(record: Recorded | None, history: History) -> str:
    if not record:
        return ""
    if not history.is_record:
        return f"A variation after move {history.first_own - 1} of the record. Undo leaves it."
    result = f"Its result is {shortened(record.result)}." if record.result else ""
    length = f"The record has {counted(len(record.played), 'move')}."
    return " ".join(filter(None, [length, result, record.caution]))
