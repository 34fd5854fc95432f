"""A Go engine that speaks GTP, as a player."""

import os
import shlex
from dataclasses import dataclass
from typing import Any

from playout.api.live_game import RESIGN, ForfeitError
from playout.arena.seats import Seated
from playout.contract.game import Game
from playout.games import Go
from playout.go.gtp.client import Engine
from playout.go.gtp.protocol import GtpError, read_vertex
from playout.go.sgf.reading import stones


@dataclass(frozen=True)
class GtpPlayer:
    command: tuple[str, ...]
    timeout: float

    @property
    def name(self) -> str:
        return f"gtp:{shlex.join(self.command)}"

    def seat(self, start: Game, seed: int, place: int) -> Seated:
        if not isinstance(start, Go):
            raise ValueError(f"a GTP engine plays Go, not {type(start).__name__}")
        program, *arguments = self.command
        return _Controller([os.path.expanduser(program), *arguments], self.timeout, start)


def split_command(line: str) -> tuple[str, ...]:
    """Split a command as a shell does by its quotes. A backslash escapes, except on Windows."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.escape = "" if os.name == "nt" else "\\"
    try:
        words = [*lexer]
    except ValueError as error:
        raise ValueError(f"the engine's command cannot be read: {str(error).lower()}") from None
    if not words:
        raise ValueError("gtp: needs the engine's command, as in 'gtp:gnugo --mode gtp'")
    return tuple(words)


class _Controller(Seated):
    leaves_dead_stones = True

    def __init__(self, command: list[str], timeout: float, start: Go) -> None:
        self._state = start.copy()
        self._chosen = False  # the next move to be observed is the engine's own, which it has played already
        self._engine = Engine(command, timeout)
        try:
            self._set_up(start)
        except BaseException:
            self.close()
            raise

    def _set_up(self, start: Go) -> None:
        for command in (f"boardsize {start.size}", "clear_board", f"komi {start.komi:g}"):
            self._engine.ask(command)
        # Every part of a legal position is legal, so its stones can be played in any order.
        for point in range(start.size**2):
            if (player := start.stone(point)) is not None:
                self._engine.ask(f"play {'bw'[player]} {start.move_name(point)}")
        if start.passes:
            self._engine.ask(f"play {'wb'[start.player]} pass")

    def choose(self, state: Game, seat: int) -> Any:
        answer = self._engine.ask(f"genmove {'bw'[seat]}")
        if answer.lower() == "resign":
            return RESIGN
        try:
            move = read_vertex(answer, self._state.size)
        except GtpError:
            raise ForfeitError(f"answered `genmove` with {answer[:40]!r}, which is no move") from None
        if move is None or not self._state.is_legal(move):
            raise ForfeitError(f"played the illegal move {answer.upper()}")
        self._chosen = True
        return move

    def observe(self, move: Any, drawn: Game | None) -> None:
        if not self._chosen:
            self._engine.ask(f"play {'bw'[self._state.player]} {self._state.move_name(move)}")
        self._chosen = False
        self._state.play(move)

    def dead_stones(self, state: Game) -> set[int]:
        try:
            words = self._engine.ask("final_status_list dead").split()
            points = {read_vertex(word, self._state.size) for word in words}
        except (ForfeitError, GtpError):
            return set()  # the command is optional, and the game has been played in full
        return {point for point in stones(self._state, 0) + stones(self._state, 1) if point in points}

    def close(self) -> None:
        self._engine.close()
