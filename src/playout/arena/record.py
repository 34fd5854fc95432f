"""A match on disk, as JSON lines: a header, then each game as soon as it ends."""

import dataclasses
import io
import json
import os
from pathlib import Path
from typing import Any

from playout._files import append_durably, write_atomically
from playout.arena.referee import MatchGame
from playout.contract.errors import FileError
from playout.resuming.fingerprint import edit_between

VERSION = 1
_FORMAT = "playout match"
_LARGEST_FILE = 1 << 30


class MatchRecord:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path)
        self.header: dict[str, Any] = {}
        self.games: dict[int, MatchGame] = {}
        if self._path.exists():
            self._read()

    def _read(self) -> None:
        if not self._path.is_file():
            raise FileError(self._path, "exists, and is not a file")
        if self._path.stat().st_size > _LARGEST_FILE:
            raise FileError(self._path, "is over 1 GiB, which is the limit for a match record")
        raw = self._path.read_bytes()
        text = io.TextIOWrapper(io.BytesIO(raw), json.detect_encoding(raw), errors="replace").read()
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip(" \t\x1a")]
        if not lines:
            return
        header = _parse(lines[0][1])
        if not isinstance(header, dict) or header.get("format") != _FORMAT:
            raise FileError(self._path, "exists, and is not a match record")
        if type(header.get("version")) is not int:
            raise FileError(self._path, "is damaged: its version is not a whole number")
        if header.get("version") != VERSION:
            raise FileError(self._path, f"has format {header.get('version')}, from a newer Playout")
        self.header = header
        for number, line in lines[1:]:
            fields = _parse(line)
            # A kill may cut the last line short. That game is simply played again.
            if fields is None and number == text.count("\n") + 1:
                break
            game = _game(fields)
            if game is None:
                raise FileError(self._path, f"is damaged: line {number} is not a game")
            self.games[game.number] = game

    def begin(self, settings: dict[str, Any], rules: dict[str, Any]) -> None:
        """Start the file, or make sure that it is of this very match."""
        for name, value in settings.items() if self.header else ():
            if self.header.get(name) != value:
                difference = f"`{name}` is {self.header.get(name)} there, and {value} here"
                raise FileError(self._path, f"records another match: {difference}. Name a new file")
        if self.games and (edit := edit_between(self.header.get("rules"), rules)):
            raise FileError(self._path, f"records a match by other rules: {edit}. Name a new file")
        header = {"format": _FORMAT, "version": VERSION} | settings | {"rules": rules}
        write_atomically(
            self._path, _line(header), *(_line(dataclasses.asdict(game)) for game in self.games.values())
        )

    def add(self, game: MatchGame) -> None:
        append_durably(self._path, _line(dataclasses.asdict(game)))


def _line(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields).encode() + b"\n"


def _parse(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _game(fields: Any) -> MatchGame | None:
    try:
        game = MatchGame(**fields)
    except TypeError:
        return None
    sound = type(game.number) is int and game.number >= 0 and game.a_seat == game.number % 2
    return game if sound and game.points in (0, 0.5, 1) else None
