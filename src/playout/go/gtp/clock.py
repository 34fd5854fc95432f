"""One player's clock, and the time that a move may take on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from playout.go.gtp.protocol import GtpError, read_number

_LAG_SECONDS = 0.3  # kept back from every deadline, for the pipe and the network
_SAFE_SHARE = 0.9  # of the time that is left
_SHORTEST_SEARCH = 0.002  # seconds
# A game ends with about a quarter of the board empty, and the players share the rest.
_MOVES_PER_EMPTY_POINT = 0.4
_FEWEST_MOVES_AHEAD = 15


@dataclass(frozen=True)
class TimeControl:
    """Main time, then `stones` moves in every `period`. Japanese byo-yomi has `periods` to spare."""

    main: float
    period: float = 0
    stones: int = 0
    periods: int = 0


def read_time(main: str, period: str, stones: str) -> TimeControl | None:
    """None is no limit, which the protocol writes as a period without stones, and some clients as zeros."""
    control = TimeControl(read_number(main, least=0), read_number(period, least=0), _count(stones))
    if not control.period:
        return TimeControl(control.main) if control.main else None
    return control if control.stones else None


def read_kgs_time(system: str, times: Sequence[str]) -> TimeControl | None:
    match system.lower(), times:
        case "none", []:
            return None
        case "absolute", [main]:
            return read_time(main, "0", "0")
        case "canadian", [main, period, stones]:
            return read_time(main, period, stones)
        case "byoyomi", [main, period, periods]:
            control = read_time(main, period if _count(periods) else "0", "1")
            return control and replace(control, periods=_count(periods))
    raise GtpError("syntax error: expected none, absolute MAIN, or byoyomi or canadian MAIN PERIOD COUNT")


def _count(word: str) -> int:
    return int(read_number(word, least=0))


class Clock:
    """The time that a player has left. It keeps its own count, as not every controller sends `time_left`."""

    def __init__(self, control: TimeControl) -> None:
        self._control = control
        self._left = control.main
        self._stones = 0  # to be played in the time that is left; 0 during main time
        self.spend(0, moves=0)  # without main time, this starts the first period

    def set(self, seconds: float, stones: int) -> None:
        # With Japanese byo-yomi, controllers count periods in place of stones.
        self._left, self._stones = max(seconds, 0), min(stones, 1) if self._control.periods else stones
        self.spend(0, moves=0)

    def spend(self, seconds: float, moves: int = 1) -> None:
        control = self._control
        self._left -= seconds
        if not self._stones and self._left <= 0 and control.stones:
            self._left, self._stones = self._left + control.period, control.stones
        if self._stones:
            self._stones -= moves
            if not self._stones:
                self._left, self._stones = control.period, control.stones

    def allowance(self, empty_points: int) -> float:
        """Seconds for the next move."""
        if self._stones:
            return max(_usable(self._left) / self._stones, _SHORTEST_SEARCH)
        share = _usable(self._left) / max(_MOVES_PER_EMPTY_POINT * empty_points, _FEWEST_MOVES_AHEAD)
        overtime = _usable(self._control.period) / self._control.stones if self._control.stones else 0
        return max(share + overtime, _SHORTEST_SEARCH)


def _usable(seconds: float) -> float:
    return max(seconds * _SAFE_SHARE - _LAG_SECONDS, seconds / 4)
