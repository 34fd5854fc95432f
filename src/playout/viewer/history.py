"""The course of one game in Play: its positions, its moves, and which position is on the board."""

import bisect
import dataclasses
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from playout.api.live_game import LiveGame
from playout.contract.game import CHANCE, SIMULTANEOUS, Game
from playout.contract.traits import traits_of
from playout.export.position_data import Json, move_name

EVERY_SEAT, NO_SEAT = -1, -2  # as the person's seat: they play every side, or none
_LONGEST_LOG = 400


class Ply(NamedTuple):
    """A position in which a player decides, or the game is over."""

    live: LiveGame
    logged: int  # the length of the log there


@dataclass
class History:
    seat: int  # the person's
    plies: list[Ply] = field(default_factory=list)
    log: list[Json] = field(default_factory=list)
    shown: int = 0  # the ply that is on the board
    resigned: int | None = None  # the seat that has resigned, at the last ply
    last_step: tuple[Game, Any] | None = None  # if the game is over: the position before, and its move
    watchers: set[int] = field(default_factory=set)  # the seats whose secrets have been on the page
    has_begun: bool = False  # whether the game has left the position that it was set up in
    replaced: "History | None" = None  # the game that was given up for this one
    is_record: bool = False  # so it is only looked through, and any move starts a variation
    first_own: int = 0  # undoing to a ply before this one brings `replaced` back

    @property
    def live(self) -> LiveGame:
        return self.plies[self.shown].live

    @property
    def is_at_end(self) -> bool:
        return self.shown == len(self.plies) - 1

    @property
    def is_open(self) -> bool:
        """Whether the next move is simply added."""
        return self.is_at_end and not self.is_record

    @property
    def has_one_seat(self) -> bool:
        return self.seat not in (EVERY_SEAT, NO_SEAT)

    def is_yours(self, seat: int) -> bool:
        return self.seat in (EVERY_SEAT, seat) or (seat == SIMULTANEOUS and self.has_one_seat)

    def add(self, live: LiveGame) -> None:
        self.plies.append(Ply(live, len(self.log)))
        self.shown = len(self.plies) - 1

    def cut_after(self, ply: int) -> None:
        del self.plies[ply + 1 :], self.log[self.plies[ply].logged :]
        self.shown, self.resigned = ply, None

    def branch(self) -> "History":
        """The game up to the position on the board, to be played on differently."""
        other = dataclasses.replace(
            self, plies=[*self.plies], log=[*self.log], replaced=self, first_own=self.shown + 1
        )
        other.is_record = False
        other.cut_after(self.shown)
        return other

    def _previous_turn(self) -> int | None:
        """The latest earlier ply at which the person moved, or if they play no side, at which anyone did."""
        earlier = reversed(range(self.shown))
        turns = (ply for ply in earlier if self.is_yours(self.plies[ply].live.state.player))
        return next(earlier if self.seat == NO_SEAT else turns, None)

    @property
    def _has_given_up(self) -> bool:
        return self.is_at_end and self.resigned is not None and self.is_yours(self.resigned)

    @property
    def can_undo(self) -> bool:
        is_replacing = self.is_open and self.replaced is not None
        return self._has_given_up or is_replacing or self._previous_turn() is not None

    def undone(self) -> "History":
        """The game without the person's latest move, resignation or restart.

        While they look back, it only steps further back, so no later move is lost.
        """
        if not (self.is_open or self._has_given_up):
            self.shown = self.shown if (ply := self._previous_turn()) is None else ply
            return self
        ply = len(self.plies) - 1 if self._has_given_up else self._previous_turn()
        if self.replaced and (ply is None or ply < self.first_own):
            return self.replaced
        if ply is not None:
            self.cut_after(ply)
        return self

    def entries(self, state: Game, move: Any) -> list[Json]:
        """A move's log entries: one for each part of a joint move. In a hidden game outcomes are masked."""
        parts = enumerate(move) if state.player == SIMULTANEOUS else [(int(state.player), move)]
        return [
            {
                "name": "?" if seat == CHANCE and traits_of(state).hidden else move_name(state, part),
                "player": seat,
                "yours": seat != CHANCE and self.is_yours(seat),
                "verdict": None,
            }
            for seat, part in parts
        ]

    def describe(self) -> Json:
        """A long log is cut to the part around the position on the board."""
        lengths, logged = [ply.logged for ply in self.plies], self.plies[self.shown].logged
        start = max(min(logged - _LONGEST_LOG // 2, len(self.log) - _LONGEST_LOG), 0)
        part = enumerate(self.log[start : start + _LONGEST_LOG], start)
        return {
            "seat": self.seat,
            "canUndo": self.can_undo,
            "ply": self.shown,
            "lastPly": len(self.plies) - 1,
            "log": [entry | {"ply": bisect.bisect_right(lengths, at)} for at, entry in part],
            "logStart": start,
            "logLength": len(self.log),
        }
