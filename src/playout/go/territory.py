"""Who owns what in a position of Go, and the count that follows."""

from typing import Any

from playout.games.go import Go, ownership
from playout.games.go.dead import judge_dead
from playout.go.sgf.writing import describe_margin

_LIKELY, _LEANING = 0.6, 0.2  # owned in 80% of the playouts, and in 60%
_GAP = 4  # spaces between the board and the map


class Territory:
    def __init__(self, state: Go) -> None:
        self._state = state
        self._owned = ownership(state)
        self._dead = [state.move_name(point) for point in judge_dead(state, self._owned)]
        self._margin = round(sum(self._owned) - state.komi, 1)

    def fields(self) -> dict[str, Any]:
        owned = {self._state.move_name(point): round(share, 3) for point, share in enumerate(self._owned)}
        return {"ownership": owned, "dead": self._dead, "margin": self._margin}

    def drawing(self, width: int) -> str:
        """The board, with a map of its owners beside it where there is room, and otherwise below."""
        state, size = self._state, self._state.size
        board = [f"{('Black (X)', 'White (O)')[state.player]} to play", *str(state).split("\n")]
        marks = [*map(_mark, self._owned)]
        rows = [f"{size - row:2} {' '.join(marks[row * size : (row + 1) * size])}" for row in range(size)]
        owners = ["Ownership", *rows, board[-1]]
        left = max(map(len, board)) + _GAP
        if left + max(map(len, owners)) <= width:
            lines = [stones.ljust(left) + owned for stones, owned in zip(board, owners, strict=True)]
        else:
            lines = [*board, "", *owners]
        return "\n".join(lines)

    def notes(self) -> dict[str, str]:
        score = f"{describe_margin(self._margin)} on average, with komi {self._state.komi:g}"
        return {"score": score} | ({"dead": " ".join(self._dead)} if self._dead else {})


def _mark(share: float) -> str:
    marks = "Xx" if share > 0 else "Oo"
    return marks[0] if abs(share) >= _LIKELY else marks[1] if abs(share) >= _LEANING else "."
