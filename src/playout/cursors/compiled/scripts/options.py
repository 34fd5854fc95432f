"""A choice's options, of which equal ones count as one, and their codes. It runs compiled and interpreted."""

from typing import Any

from playout.compiler.runtime.primitives import by_member, expanded, is_native, is_object
from playout.compiler.runtime.visits import Visits
from playout.contract.scripts.pause import places_of_firsts
from playout.cursors.compiled import codes
from playout.native.primitives import scramble, wrapping
from playout.native.structs import ints_at

_MOST_COMPARED = 12  # among more options, equal ones are found by a table


def firsts(options: Any, codec: Any) -> list[int]:
    """For each option, the place of the first that equals it."""
    if not is_native():
        return places_of_firsts(options)
    found, known, table = [0] * len(options), [0] * len(options), Visits()
    for place in range(len(options)):
        known[place], may_repeat = codes.code_of(options[place], codec)
        first = 0
        if len(options) > _MOST_COMPARED:
            entry = ints_at(table.entry(scramble(known[place]) | 1))
            entry[0] = entry[0] or place + 1
            first = entry[0] - 1
        while first < place and not (
            known[first] == known[place] and (not may_repeat or options[first] == options[place])
        ):
            first += 1
        found[place] = first
    return found


@expanded
def code_at(options: Any, place: int, codec: Any, is_exact: bool) -> int:
    """Only if it `is_exact` does the code tell options that look alike apart."""
    code, may_repeat = codes.code_of(options[place], codec)
    if not (is_native() and codes.is_direct(codec)) and may_repeat and is_exact:
        return _ranked(options, place, codec, code)
    return code


def _ranked(options: Any, place: int, codec: Any, code: int) -> int:
    """As `codes.told_apart` numbers it among the distinct options."""
    first, rank = firsts(options, codec), 0
    for earlier in range(first[place]):
        rank += first[earlier] == earlier and codes.code_of(options[earlier], codec)[0] == code
    return _with_rank(code, rank)


@expanded
@wrapping
def _with_rank(code: int, rank: int) -> int:
    return code ^ (rank << 1)


@expanded
def place_of_code(options: Any, code: int, codec: Any) -> int:
    """-1 if no option has it."""
    for place in range(len(options)):
        own, may_repeat = codes.code_of(options[place], codec)
        if own == code:
            return place
        is_alike = not codes.is_direct(codec) and may_repeat and codes.rank_among_alike(own, code) >= 0
        if is_alike and _ranked(options, place, codec, own) == code:
            return place
    return -1


@by_member
def place_of_move(move: Any, options: Any) -> int:
    """That of the very object, or else of an equal one, or else -1."""
    if is_object(move):
        for place in range(len(options)):
            if options[place] is move:
                return place
    for place in range(len(options)):
        if options[place] == move:
            return place
    return -1
