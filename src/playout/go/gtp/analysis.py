"""A search as Leela Zero reports it, which is the form that Lizzie and Sabaki draw."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from playout.api.result import Result
from playout.api.summary import expected_line
from playout.api.tree import Tree, session_of
from playout.games import Go
from playout.go.gtp.protocol import GtpError, is_colour, read_colour, read_integer
from playout.go.gtp.restrictions import Restriction, read_restriction

_Z = 1.96  # standard deviations, for 95%
_LONGEST_VARIATION = 20
_LONGEST_INTERVAL = 86_400  # seconds


@dataclass(frozen=True)
class Request:
    player: int | None = None
    interval: float = 1.0  # in seconds; 0 for no reports
    fewest: int = 0  # moves in a report
    most: int | None = None
    restrictions: Sequence[Restriction] = ()


def read_request(arguments: Sequence[str], size: int) -> Request:
    """`[colour] [[interval] centiseconds] [minmoves N] [maxmoves N] [allow|avoid colour vertices N]...`"""
    words, restrictions = iter(arguments), []
    player, numbers = None, {"interval": 100, "minmoves": 0, "maxmoves": 0}
    for word in words:
        if is_colour(word):
            player = read_colour(word)
        elif word.lower() in ("allow", "avoid"):
            restrictions.append(read_restriction(word.lower(), words, size))
        elif word.lower() in numbers:
            numbers[word.lower()] = read_integer(next(words, ""))
        else:
            numbers["interval"] = read_integer(word)
    if min(numbers.values()) < 0:
        raise GtpError("syntax error: a number is below 0")
    interval = min(numbers["interval"] / 100, _LONGEST_INTERVAL)
    return Request(player, interval, numbers["minmoves"], numbers["maxmoves"] or None, restrictions)


class Reporter:
    def __init__(self, state: Go, request: Request) -> None:
        self._state, self._request = state, request
        prior = getattr(state, "prior", None)  # Go with uniform playouts has none
        weights = {move: prior(move) if prior else 1 for move in state.moves()}
        total = sum(weights.values()) or 1
        self._priors = {move: weight / total for move, weight in weights.items()}

    def line(self, tree: Tree, result: Result) -> str:
        store, name = session_of(tree).store, self._state.move_name
        edges = {store.rules.move(edge.move): edge for edge in store.read(store.root).edges}
        shown = [
            stats for rank, stats in enumerate(result.moves) if stats.visits or rank < self._request.fewest
        ]
        entries = []
        for order, stats in enumerate(shown[: self._request.most]):
            rate = ((result.value if stats.mean is None else stats.mean) + 1) / 2
            bound = _lower_bound(rate, stats.visits) if stats.proven is None else rate
            codes = expected_line(store, edges[stats.move])[0] if stats.visits else []
            variation = [stats.move, *map(store.rules.move, codes[1:_LONGEST_VARIATION])]
            entries.append(
                f"info move {name(stats.move)} visits {stats.visits} winrate {_rate(rate)} "
                f"prior {_rate(self._priors[stats.move])} lcb {_rate(bound)} order {order} "
                f"pv {' '.join(map(name, variation))}"
            )
        return " ".join(entries) + "\n"


def _lower_bound(rate: float, visits: int) -> float:
    """The lower end of Wilson's 95% interval for a win rate."""
    reach = _Z * math.sqrt(max(visits * rate * (1 - rate), 0) + _Z**2 / 4)
    return (visits * rate + _Z**2 / 2 - reach) / (visits + _Z**2)


def _rate(share: float) -> int:
    """In ten-thousandths, as Leela Zero writes it."""
    return min(max(round(10_000 * share), 0), 10_000)
