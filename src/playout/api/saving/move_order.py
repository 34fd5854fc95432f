"""Finding a move again, where a file knows it by its place and a set lists it elsewhere in each process."""

import collections
import numbers
import zlib
from collections.abc import Set
from typing import Any

from playout.contract import turns, validation
from playout.contract.game import CHANCE, Game
from playout.contract.objects.anatomy import attributes
from playout.contract.objects.pairing import with_copy
from playout.contract.objects.walking import Visit, walk
from playout.contract.values import canonical, position_digest, without_addresses


def may_vary(state: Game, moves: list[Any]) -> bool:
    """Whether the moves may come from a set that another process orders differently. Numbers never do."""
    if not all(map(turns.is_value, moves)):
        return True
    if all(map(_is_numeric, moves)) or state.player == CHANCE:
        return False
    return any(isinstance(part, Set) for part in (state.moves(), *attributes(state).values()))


def _is_numeric(move: Any) -> bool:
    return all(map(_is_numeric, move)) if isinstance(move, tuple) else isinstance(move, numbers.Number)


def order_of(state: Game, moves: list[Any]) -> list[int]:
    """A checksum of the moves' names, and then their places in the order of those names."""
    names = names_of(state, moves)
    return [_checksum(sorted(names)), *sorted(range(len(moves)), key=names.__getitem__)]


def places_now(state: Game, moves: list[Any], saved: list[int] | None) -> list[int]:
    """For each place in the list of which `order_of` gave `saved`, the place of that move in this one."""
    if saved and (now := order_of(state, moves))[0] == saved[0] and len(now) == len(saved):
        return [place for _, place in sorted(zip(saved[1:], now[1:], strict=True))]
    return [*range(len(moves))]


def names_of(state: Game, moves: list[Any]) -> list[str]:
    """Moves that look alike also go by where their objects are kept, and failing that by what they do."""
    names = [*map(canonical, moves)]
    if len({*names}) < len(names):
        routes = _routes_in(state)
        names = [name + _whereabouts(move, routes) for name, move in zip(names, moves, strict=True)]
    counts = collections.Counter(names)
    return [
        name + _outcome(state, move) if counts[name] > 1 else name
        for name, move in zip(names, moves, strict=True)
    ]


def mark_of(state: Game, moves: list[Any], place: int) -> int | list[int]:
    """One move's place, and where that may vary, checksums of its looks and its whereabouts."""
    if not may_vary(state, moves):
        return place
    return [
        place,
        _checksum(canonical(moves[place])),
        _checksum(_whereabouts(moves[place], _routes_in(state))),
    ]


def marked(state: Game, moves: list[Any], mark: int | list[int]) -> Any:
    """The move that `mark_of` was given. If none looks like it any more, its place decides."""
    if not isinstance(mark, list):
        return moves[mark]
    (place, looks, whereabouts), routes, alike = mark, _routes_in(state), []
    for move in moves[place:] + moves[:place]:
        if _checksum(canonical(move)) == looks:
            if _checksum(_whereabouts(move, routes)) == whereabouts:
                return move
            alike.append(move)
    return alike[0] if alike else moves[place]


def _routes_in(state: Game) -> dict[int, Visit]:
    """By id, the objects that can be reached without going through a set."""
    return {id(visit.value): visit for visit in walk(state, enters=lambda part: not isinstance(part, Set))}


def _whereabouts(move: Any, routes: dict[int, Visit]) -> str:
    if turns.is_value(move):
        return ""
    parts = (id(visit.value) for visit in walk(move, enters=lambda part: id(part) not in routes))
    return " ".join(sorted(without_addresses(routes[part].path()) for part in parts if part in routes))


def _outcome(state: Game, move: Any) -> str:
    after, own = with_copy(state, move)
    validation.play(after, own)
    return position_digest(after)


def _checksum(names: str | list[str]) -> int:
    return zlib.crc32(ascii(names).encode())
