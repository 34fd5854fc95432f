"""The position that a record reaches."""

import re
from pathlib import Path

from sgfmill import sgf_properties

from playout.contract.errors import FileError
from playout.games import Go
from playout.games.go.grid import COLUMN_NAMES, LARGEST, SMALLEST
from playout.go.foreign_rules import ForbiddenMoveError, after_move, allows_suicide, counts_territory
from playout.go.sgf.nodes import Properties, SgfError, main_line

MOST_STEPS = 3_000  # nodes of the main line that move or set up stones
APPLICATION = "Playout"  # in the AP of the records that it writes
_MOST_KOMI_STONES = 5  # a larger komi is in points, even if it ends in a quarter
_COLOURS = {"B": 0, "W": 1}
_NAMES = ("Black", "White")
_SETUP = ("AB", "AW", "AE")
_SIZE = re.compile(r"(\d{1,4})(?:\s*[:xX]\s*(\d{1,4}))?", re.ASCII)
_VERTEX = re.compile(rb"([a-hj-t])([0-9]{1,2})")
_REAL = re.compile(r"-?\d{1,308}(?:\.\d+)?", re.ASCII)
_KOMI = re.compile(r"([-+]?(?:\d{1,4}(?:[.,]\d*)?|[.,]\d+))\s*(?:points?|pts?\.?|moku|目)?", re.ASCII)


class Record:
    """One game of a file: its main line, and what it says about the board."""

    def __init__(self, path: Path, game: int = 1) -> None:
        self._path = path
        try:
            self._nodes = main_line(path, game)
        except SgfError as error:
            raise FileError(path, str(error)) from None
        if (kind := self._text("GM")) not in ("", "1") and kind.lower() != "go":
            raise FileError(path, f"records another game than Go: it has GM[{_shown(kind)}]")
        self._steps = [node for node in self._nodes if not node.keys().isdisjoint((*_COLOURS, *_SETUP, "PL"))]
        if sum(max(len(_moves(node)), 1) for node in self._steps) > MOST_STEPS:
            raise FileError(path, f"has over {MOST_STEPS:,} moves and setups, which is the limit")
        self.size, self.rules, self.result = self._read_size(), self._text("RU"), self._text("RE")
        self.length = sum(len(_moves(node)) for node in self._steps)
        self._handicap = int(text) if re.fullmatch(r"[0-9]{1,3}", text := self._text("HA")) else 0

    def _text(self, name: str) -> str:
        """A property of the game, which not every program puts in the root."""
        value = next((node[name][0] for node in self._nodes if name in node), b"")
        return value.decode(errors="replace").strip()

    def _read_size(self) -> int:
        text = self._text("SZ") or "19"
        found = _SIZE.fullmatch(text)
        if (
            not found
            or int(found[2] or found[1]) != int(found[1])
            or not SMALLEST <= int(found[1]) <= LARGEST
        ):
            problem = f"has SZ[{_shown(text)}], and a board must be square, from {SMALLEST} to {LARGEST}"
            raise FileError(self._path, problem)
        return int(found[1])

    def komi(self, default: float | None = None) -> float:
        """The komi in points. If the record has none it is `default`, or else the usual one."""
        if not (text := self._text("KM")):
            usual = 0.5 if self._handicap > 1 else 7.5
            return usual if default is None else default
        if _REAL.fullmatch(text) and self._is_own():
            return float(text)
        if not (found := _KOMI.fullmatch(text)):
            raise FileError(self._path, f"has KM[{_shown(text)}], which is no komi. Write one like KM[6.5]")
        komi = float(found[1].replace(",", "."))
        if komi == 0 and not self._handicap and self._is_from_fox():
            return 7.5 if self.rules.lower() in ("chinese", "cn") else 6.5
        # The Fox server writes hundredths. Chinese records count stones, which are two points each.
        if komi >= 200 and komi % 25 == 0:
            return komi / 50 if komi < 500 else komi / 100
        return 2 * komi if komi % 0.5 == 0.25 and 0 < komi < _MOST_KOMI_STONES else komi

    @property
    def caution(self) -> str:
        """What to tell whoever opens the record, if its rules count in another way than the search does."""
        if not counts_territory(self.rules):
            return ""
        return (
            "The record's rules count territory, but Playout counts area, "
            "so a close game may get the other winner."
        )

    def _is_own(self) -> bool:
        """Whether Playout wrote it, so that its komi is in points. Without AP, a match's labels show it."""
        labels = {self._text(name)[:3] for name in ("PB", "PW")}
        return self._text("AP").partition(":")[0] == APPLICATION or labels == {"A: ", "B: "}

    def _is_from_fox(self) -> bool:
        """The Fox server writes KM[0] in even games that had komi. Its name may be any of AP's values."""
        return any(b"foxwq" in name.lower() for node in self._nodes for name in node.get("AP", []))

    def positions(self, blank: Go, moves: int | None = None) -> list[Go]:
        """The position before each of the first `moves` moves, or of all, and then the one after them."""
        state = blank.copy()
        self._apply_handicap(state)
        before: list[Go] = []
        for node in self._steps:
            self._set_up(state, node, len(before))
            for player, value in _moves(node):
                if state.player != player or state.is_over():
                    state.set_up(player=player)
                before.append(state)
                if moves is not None and len(before) > moves:
                    return before
                state = self._play(before, value)
            # Programs also write PL beside a move, and mean the turn after it.
            if _moves(node) and _turn(node) not in (None, state.player):
                state.set_up(player=_turn(node))
        if state.is_over():
            state.set_up(player=state.player)  # a game that was passed out can still be looked into
        return [*before, state]

    def moves(self) -> list[int | None]:
        """The moves of the main line, in order. One that is off the board is None."""
        values = [value for node in self._steps for _, value in _moves(node)]
        return [self.size**2 if _is_pass(value) else self._point(value) for value in values]

    def _apply_handicap(self, state: Go) -> None:
        """Place the handicap stones if the record gives only their number, and give White the first move."""
        if self._handicap < 2:
            return
        first = next((node for node in self._steps if "AB" in node or _moves(node)), None)
        if first is not None and "AB" not in first and _moves(first)[0][0] == 0:
            return  # Black plays the stones as moves
        if first is None or "AB" not in first:
            try:
                state.set_up(black=stones(Go(size=self.size, handicap=self._handicap), 0))
            except ValueError:
                problem = f"has HA[{self._handicap}] without its stones, which have no fixed places"
                raise FileError(self._path, problem) from None
        state.set_up(player=1)

    def _set_up(self, state: Go, node: Properties, played: int) -> None:
        where = f"the setup after move {played}" if played else "the setup"
        black, white, empty = (self._points(name, node.get(name, []), where) for name in _SETUP)
        player = state.player if _turn(node) is None or _moves(node) else _turn(node)
        if black or white or empty or player != state.player:
            try:
                state.set_up(black=black, white=white, empty=empty - black - white, player=player)
            except ValueError as error:
                raise FileError(self._path, f"has a fault in {where}: {error}") from None

    def _points(self, name: str, values: list[bytes], where: str) -> set[int]:
        points: set[int] = set()
        for value in set(values):
            corners = [self._point(corner) for corner in value.split(b":", 1)]
            if None in corners and not _is_pass(value):
                problem = f"has {name}[{_shown(value)}] in {where}, which is off the board"
                raise FileError(self._path, problem)
            if places := [divmod(corner, self.size) for corner in corners if corner is not None]:
                rows, columns = zip(*places, strict=True)
                for row in range(min(rows), max(rows) + 1):
                    points.update(range(row * self.size + min(columns), row * self.size + max(columns) + 1))
        return points

    def _point(self, value: bytes) -> int | None:
        if vertex := _VERTEX.fullmatch(_bare(value)):  # as people name a point, and SmartGo writes it
            row, column = self.size - int(vertex[2]), COLUMN_NAMES.index(vertex[1].decode().upper())
            return row * self.size + column if 0 <= row < self.size and column < self.size else None
        try:
            row, column = sgf_properties.interpret_go_point(_bare(value), self.size)
        except (ValueError, TypeError):
            return None
        return int((self.size - 1 - row) * self.size + column)

    def _play(self, before: list[Go], value: bytes) -> Go:
        move = self.size**2 if _is_pass(value) else self._point(value)

        def illegal(reason: str) -> FileError:
            name = f"[{_shown(value)}]" if move is None else before[-1].move_name(move)
            played = f"move {len(before)}, {_NAMES[before[-1].player]} {name}"
            return FileError(self._path, f"has an illegal move: {played}, {reason}")

        if move is None:
            raise illegal("is off the board")
        previous = before[-2] if len(before) > 1 else None
        try:
            return after_move(before[-1], move, previous, suicide=allows_suicide(self.rules))
        except ForbiddenMoveError as error:
            raise illegal(str(error)) from None


def stones(state: Go, player: int) -> list[int]:
    return [point for point in range(state.size**2) if state.stone(point) == player]


def _moves(node: Properties) -> list[tuple[int, bytes]]:
    return [(_COLOURS[name], value) for name in node if name in _COLOURS for value in node[name]]


def _turn(node: Properties) -> int | None:
    return {b"b": 0, b"1": 0, b"w": 1, b"2": 1}.get(_bare(node.get("PL", [b""])[0])[:1])


def _bare(value: bytes) -> bytes:
    """A value in lower case and without white space, which mail programs insert when they wrap lines.

    In SGF a capital is a coordinate beyond 26, and no board that is read here is that large.
    """
    return b"".join(value.split()).lower()


def _is_pass(value: bytes) -> bool:
    return _bare(value) in (b"", b"tt", b"pass")


def _shown(value: str | bytes) -> str:
    return repr((value if isinstance(value, str) else value.decode(errors="replace"))[:20])[1:-1]
