"""python -m benchmarks.dead_stones FOLDER: `dead_stones` beside the marks in counted games of Go.

A game counts if its main line ends with both players' territory, TB and TW.
"""

import argparse
import statistics
import time
from pathlib import Path

import playout
from playout.games.go import Go, dead_stones
from playout.go.sgf.reading import Record


def counted_board(path):
    """The last position and its dead stones, or None for a game that was not counted."""
    record = Record(path)
    last = record._nodes[-1]
    if not ("TB" in last and "TW" in last):
        return None
    state = record.positions(Go(record.size, record.komi()))[-1]
    black, white = (record._points(name, last[name], "the count") for name in ("TB", "TW"))
    dead = {point for point in black if state.stone(point) == 1}
    return state, dead | {point for point in white if state.stone(point) == 0}


def black_wins(state, dead):
    counted = state.copy()
    counted.set_up(empty=dead)
    return counted.margin() > 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of SGF files, at any depth")
    agreed, same_winner, seconds = 0, 0, []
    for path in sorted(parser.parse_args().folder.rglob("*.sgf")):
        try:
            board = counted_board(path)
        except playout.PlayoutError as error:
            print(f"left out: {error}")
            continue
        if board is None:
            continue
        state, marked = board
        found = {*dead_stones(state)}  # the first call on each size of board compiles
        started = time.perf_counter()
        dead_stones(state)
        seconds.append(time.perf_counter() - started)
        agreed += found == marked
        same_winner += black_wins(state, found) == black_wins(state, marked)
        if found != marked:
            print(f"{path.name} differs at {' '.join(map(state.move_name, sorted(found ^ marked)))}")
    if not seconds:
        parser.error("the folder holds no counted game")
    print(f"Of {len(seconds)} games, {agreed} have the same dead stones, and {same_winner} the same winner.")
    print(
        f"A board takes {statistics.median(seconds):.2f} s at the median, and {max(seconds):.1f} s at most."
    )


if __name__ == "__main__":
    main()
