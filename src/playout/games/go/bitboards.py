"""Sets of points as the bits of an int, for the questions about a board that plain Python answers."""

from collections.abc import Iterable, Iterator

from playout.games.go.grid import WIDTH


def as_bits(points: Iterable[int]) -> int:
    return sum(1 << point for point in points)


def points_in(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


def beside(bits: int) -> int:
    """Every point that touches one of these, the edge included."""
    return bits << 1 | bits >> 1 | bits << WIDTH | bits >> WIDTH


def flood(start: int, within: int) -> int:
    """`start`, and whatever of `within` is connected to it."""
    while (grown := start | beside(start) & within) != start:
        start = grown
    return start


def components(bits: int) -> Iterator[int]:
    while bits:
        yield (component := flood(bits & -bits, bits))
        bits ^= component
