"""The Go games of a match, as a folder of SGF files."""

import datetime
import os
from collections.abc import Container
from pathlib import Path
from typing import Any

from playout._files import write_atomically
from playout.arena.referee import MatchGame
from playout.contract.errors import FileError
from playout.go.customs import refuse_other_games
from playout.go.sgf.writing import as_sgf, describe_margin


class GoRecords:
    def __init__(
        self,
        folder: str | os.PathLike[str],
        start: Any,
        names: tuple[str, str],
        games: int,
        known: Container[int],
    ) -> None:
        """It refuses to write over games that are not among this match's `known` ones."""
        refuse_other_games(start, "sgf is")
        self._folder, self._start = Path(folder), start
        self._names = [
            f"{side}: {name.partition(',game=')[0]}" for side, name in zip("AB", names, strict=True)
        ]
        if self._folder.exists() and not self._folder.is_dir():
            raise FileError(self._folder, "is not a folder, which is what the SGF files need")
        for path in sorted(self._folder.glob("game-*.sgf")):
            digits = path.stem.removeprefix("game-")
            if digits.isdecimal() and 0 < int(digits) <= games and int(digits) - 1 not in known:
                raise FileError(path, "is from another match. Name a new folder")
        self._folder.mkdir(parents=True, exist_ok=True)

    def add(self, game: MatchGame) -> None:
        if (path := self._folder / f"game-{game.number + 1:04}.sgf").exists():
            return
        state, moves = self._start.copy(), []
        for name in game.moves:
            moves.append(state.parse_move(name))
            state.play(moves[-1])
        state.set_up(empty=[point for point in range(state.size**2) if state.move_name(point) in game.dead])
        winner = "BW"[game.a_seat if game.points else 1 - game.a_seat]
        # SGF's results for a game that was not counted: stopped, forfeit or resigned.
        early = "Void" if game.unfinished else f"{winner}+{'F' if game.forfeit else 'R'}"
        properties = {
            "PB": self._names[game.a_seat],
            "PW": self._names[1 - game.a_seat],
            "RE": early if game.scores is None else describe_margin(state.margin()),
            "RO": str(game.number + 1),
            "DT": datetime.date.today().isoformat(),
        }
        if game.forfeit or game.dead:
            properties["GC"] = game.forfeit or f"Dead stones: {' '.join(game.dead)}"
        write_atomically(path, as_sgf(self._start, moves, **properties))
