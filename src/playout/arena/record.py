"""A match or a study on disk, as JSON lines: a header, then each game as soon as it ends."""

import io
import json
import math
import os
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from playout._files import append_durably, write_atomically
from playout.arena.fingerprints import other_player
from playout.arena.referee import MatchGame
from playout.arena.sides import Sides
from playout.contract.arguments import require_count
from playout.contract.errors import FileError
from playout.contract.fingerprints.rules import edit_between
from playout.contract.traits import MOST_PLAYERS

VERSION = 1
_LARGEST_FILE = 1 << 30
_LARGEST_SCORE = 1e300  # that `final_scores` lets through


class _Numbered(Protocol):
    @property
    def number(self) -> int: ...


G = TypeVar("G", bound=_Numbered)


class GameRecord(Generic[G]):
    """A file of finished games. A subclass sets `kind`, and parses its games' dataclass in `read_game`."""

    kind: str

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path)
        self.header: dict[str, Any] = {}
        self.games: dict[int, G] = {}
        if self._path.exists():
            self._read()

    def read_game(self, fields: Any) -> G | None:
        """The game that a line's fields describe. Invalid fields give None, or raise TypeError."""
        raise NotImplementedError

    def _read(self) -> None:
        if not self._path.is_file():
            raise FileError(self._path, "exists, and is not a file")
        if self._path.stat().st_size > _LARGEST_FILE:
            raise FileError(self._path, f"is over 1 GiB, which is the limit for a {self.kind} record")
        raw = self._path.read_bytes()
        # Windows tools may have saved it as UTF-16, with CRLF, or with a Ctrl-Z (\x1a) at the end.
        text = io.TextIOWrapper(io.BytesIO(raw), json.detect_encoding(raw), errors="replace").read()
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip(" \t\x1a")]
        if not lines:
            return
        header = _parse(lines[0][1])
        if not isinstance(header, dict) or header.get("format") != f"playout {self.kind}":
            raise FileError(self._path, f"exists, and is not a {self.kind} record")
        if type(header.get("version")) is not int:
            raise FileError(self._path, "is damaged: its version is not a whole number")
        if header.get("version") != VERSION:
            raise FileError(self._path, f"has format {header.get('version')}, from a newer Playout")
        self.header, seats = header, header.get("seats", 2)
        has_seats = type(seats) is int and 1 <= seats <= MOST_PLAYERS
        if not (sides := has_seats and Sides.read(header.get("sides"), seats)):
            raise FileError(self._path, "is damaged: its seats or sides make no sense")
        self.sides: Sides = sides
        for number, line in lines[1:]:
            fields = _parse(line)
            # A kill may cut the last line short. That game is simply played again.
            if fields is None and number == text.count("\n") + 1:
                break
            try:
                game = self.read_game(fields)
            except TypeError:
                game = None
            if game is None:
                raise FileError(self._path, f"is damaged: line {number} is not a game")
            self.games[game.number] = game

    def begin(
        self, sides: Sides, settings: dict[str, Any], rules: dict[str, Any], players: dict[str, Any]
    ) -> None:
        """Write the file anew with the games that it has. A setting that is None is left out."""
        header = {"format": f"playout {self.kind}", "version": VERSION}
        header |= {name: value for name, value in settings.items() if value is not None}
        if written := sides.written():
            header["sides"] = written
        header["rules"] = rules
        if players:
            header["player_hashes"] = players
        write_atomically(self._path, _line(header), *(_line(vars(game)) for game in self.games.values()))

    def require_same(self, settings: dict[str, Any], rules: dict[str, Any], players: dict[str, Any]) -> None:
        """Make sure that the file is new, or of this very match or study."""
        for name, value in settings.items() if self.header else ():
            if self.header.get(name) != value:
                difference = f"`{name}` is {self.header.get(name)} there, and {value} here"
                raise FileError(self._path, f"records another {self.kind}: {difference}. Name a new file")
        if self.games and (edit := edit_between(self.header.get("rules"), rules)):
            raise FileError(self._path, f"records a {self.kind} by other rules: {edit}. Name a new file")
        if self.games and (edit := other_player(self.header.get("player_hashes"), players)):
            raise FileError(self._path, f"records a {self.kind} with {edit}. Name a new file")

    def add(self, game: G) -> None:
        append_durably(self._path, _line(vars(game)))


class MatchRecord(GameRecord[MatchGame]):
    kind = "match"

    def read_game(self, fields: Any) -> MatchGame | None:
        game, seats, sides = MatchGame(**fields), self.header.get("seats", 2), self.sides
        if seats < 2 or type(game.number) is not int or game.number < 0:
            return None
        teams = sides if game.sides is None else Sides.read({"kind": sides.kind, "groups": game.sides}, seats)
        if not teams or teams.round_size != sides.round_size:
            return None
        a_side = teams.groups[game.number // self._pairings() % sides.round_size]
        shares = [0, *(1 / winners for winners in range(1, seats + 1))]
        is_together = sides.kind == "together"
        is_sound = (
            game.a_seat == a_side[0]
            and game.points in shares
            and type(game.unfinished) is bool
            and all(map(_are_names, (game.moves, game.dead, game.b_moves or [])))
            and is_together == (game.b_moves is not None)
            and (game.scores is None or are_scores(game.scores, 2 if is_together else seats))
        )
        return game if is_sound else None

    def _pairings(self) -> int:
        return 1

    def require_same(self, settings: dict[str, Any], rules: dict[str, Any], players: dict[str, Any]) -> None:
        """`longest` may change, as after an endless game, if it would have changed no game so far."""
        limit = settings["longest"] or math.inf
        if all(
            not game.unfinished and max(len(game.moves), len(game.b_moves or ())) <= limit
            for game in self.games.values()
        ):
            settings = {name: value for name, value in settings.items() if name != "longest"}
        super().require_same(settings, rules, players)


class TournamentRecord(MatchRecord):
    """Its games are numbered across the pairings in turn."""

    kind = "tournament"

    def _pairings(self) -> int:
        return max(math.comb(len(self.header.get("players") or ()), 2), 1) * self.sides.matches_per_pair


def _are_names(value: Any) -> bool:
    return type(value) is list and all(type(name) is str for name in value)


def are_scores(value: Any, seats: int) -> bool:
    is_list = type(value) is list and len(value) == seats
    return is_list and all(type(score) in (int, float) and abs(score) <= _LARGEST_SCORE for score in value)


def seed_for(given: int | None, record: GameRecord[Any] | None) -> int:
    """The given seed, or else that of the record to be resumed, or else a new one."""
    if given is not None:
        return require_count("seed", given, least=-math.inf)
    recorded = record.header.get("seed") if record else None
    return recorded if type(recorded) is int else int.from_bytes(os.urandom(4))


def _line(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields).encode() + b"\n"


def _parse(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None
