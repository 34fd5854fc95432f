"""Dots and Boxes."""

from __future__ import annotations

import playout

Edge = tuple[str, int, int]
Box = tuple[int, int]


def sides(row: int, col: int) -> set[Edge]:
    return {("h", row, col), ("h", row + 1, col), ("v", row, col), ("v", row, col + 1)}


class DotsAndBoxes(playout.Game):
    zero_sum = True

    def __init__(self, rows: int = 3, cols: int = 3) -> None:
        self.rows, self.cols = rows, cols
        horizontal = {("h", r, c) for r in range(rows + 1) for c in range(cols)}
        vertical = {("v", r, c) for r in range(rows) for c in range(cols + 1)}
        self.all_edges: set[Edge] = horizontal | vertical
        self.drawn: set[Edge] = set()
        self.owners: dict[Box, int] = {}
        self.player = 0

    def boxes_beside(self, edge: Edge) -> list[Box]:
        kind, r, c = edge
        if kind == "h":
            candidates = [(r - 1, c), (r, c)]
        elif kind == "v":
            candidates = [(r, c - 1), (r, c)]
        else:
            raise ValueError(f"unknown kind of edge: {kind!r}")
        return [(r, c) for r, c in candidates if r in range(self.rows) and c in range(self.cols)]

    def moves(self) -> list[Edge]:
        return sorted(self.all_edges - self.drawn)

    def play(self, move: Edge) -> None:
        if move in self.drawn:
            raise ValueError(f"{move} has already been drawn")
        self.drawn.add(move)
        completed = [box for box in self.boxes_beside(move) if sides(*box) <= self.drawn]
        if completed:
            self.owners.update({box: self.player for box in completed})
        else:
            self.player ^= 1

    def is_over(self) -> bool:
        return len(self.owners) == self.rows * self.cols

    def score(self, player: int) -> int:
        mine = sum(owner == player for owner in self.owners.values())
        return mine - (len(self.owners) - mine)

    def __str__(self) -> str:
        lines = []
        for r in range(self.rows + 1):
            dashes = ("---" if ("h", r, c) in self.drawn else "   " for c in range(self.cols))
            lines.append("+" + "+".join(dashes) + "+")
            if r < self.rows:
                line = ""
                for c in range(self.cols + 1):
                    line += "|" if ("v", r, c) in self.drawn else " "
                    line += f"{self.owners.get((r, c), ''):^3}"
                lines.append(line.rstrip())
        return "\n".join(lines)
