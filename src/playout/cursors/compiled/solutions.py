"""Reads the solutions on a machine's shelf, and turns their codes into moves that are known to be legal."""

import ctypes
import functools
from collections.abc import Iterator, Sequence
from typing import Any

from playout.contract import turns
from playout.contract.cursor import OVER, Rules
from playout.contract.errors import GameError
from playout.contract.game import Game
from playout.contract.playouts import Playout, require_legal_line
from playout.contract.positions import faithful_copy
from playout.contract.solutions import Found, Sighting, Solution
from playout.cursors.compiled import lines, replays
from playout.cursors.compiled.build import Build
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.machine import Machine
from playout.cursors.compiled.shelf import ENTRY_BYTES, Entry
from playout.native import structs
from playout.native.rng import Rng


class CodedMove(int):
    """Stands for a move of a solution. Away from its position, an object's looks do not give its code."""


def sightings(rules: Rules, machine: Machine) -> Iterator[Sighting]:
    """The best first. Each has a copy of its entry, so it can still be read after the machine plays on."""
    cursor = machine.cursor
    for place in range(cursor.shelved):
        found = Entry.from_buffer_copy(Entry.from_address(address := cursor.shelf[place]))
        packed = ctypes.string_at(address + ENTRY_BYTES, 8 * found.length)
        read = functools.partial(_solution, rules, machine, found, packed)
        yield Sighting(found.score, found.length, read, bool(found.is_unchecked))


def _solution(rules: Rules, machine: Machine, found: Entry, packed: bytes) -> Solution | None:
    codes, build, traits = memoryview(packed).cast("q").tolist(), machine.build, rules.traits
    best = _verified(rules, machine, found, codes)
    if best is None or all(map(turns.is_value, best.moves)):
        return best
    # Codes do not tell which of the moves that look alike the game's own playout has chosen.
    start = found.start if traits.picks_own_moves and not build.facts.rollout else len(codes)
    if build.facts.rollout or start < len(codes):
        if moves := _played_out(rules, build, codes[:start], found.rng, best.score):
            coded = (
                best.moves if traits.sampled else [*map(CodedMove, lines.codes_along(rules, build, moves))]
            )
            return Found(coded, best.score, lambda: moves)
        if len(best.moves) > len(codes):
            return best
    coded = best.moves if traits.sampled else [*map(CodedMove, codes)]
    return Found(coded, best.score, lambda: rules.line_of_root(codes))


def _played_out(rules: Rules, build: Build, line: Sequence[int], seed: int, score: float) -> list[Any] | None:
    """A line and its playout, of the root's objects. None if the playout goes another way this time."""
    replay, playout = lines.replayed(rules, build, line), Playout(rules.traits, Rng(seed))
    if rules.objective.tally(rules.traits) or replay.state.is_over():
        return None
    if playout.value(replay.state, keep=False)[0] != score:
        return None
    return [*replay.moves, *map(replay.of_root, playout.played)]


def _verified(rules: Rules, machine: Machine, found: Entry, codes: list[int]) -> Solution | None:
    """Raises if the game's own playout has made an illegal move in it."""
    if found.is_unchecked and not _is_legal(rules, machine, found, codes):
        return None
    facts, has_picks = machine.build.facts, rules.traits.picks_own_moves and found.start < found.length
    is_verified = not has_picks or _repeats_legally(rules, machine, found, codes)
    playout = Playout(rules.traits, Rng(found.rng), checks_all=True)

    def roll_out(state: Game, _: list[Any]) -> None:
        # Only the interpreter can see the moves that `rollout` makes.
        is_wanted = facts.rollout and not state.is_over()
        if is_wanted and (playout.value(state, keep=False)[0] != found.score or not playout.is_whole):
            raise LookupError  # it has gone another way this time

    error = None
    if facts.rollout or not machine.build.is_direct:
        error = replays.replay(rules, machine, codes, [0] * len(codes), found.luck, roll_out).error
    if error and not isinstance(error, GameError):
        return None
    moves = [*rules.moves_along(codes), *playout.played]
    if error:
        raise GameError(error.args[0], moves)
    if not is_verified:
        require_legal_line(faithful_copy(rules.root), rules.traits, moves)
    return Solution(moves, found.score)


def _is_legal(rules: Rules, machine: Machine, found: Entry, codes: list[int]) -> bool:
    twin = machine.twin(rules)
    twin.cursor.wished = len(codes)
    return any(
        cursor.player == OVER and (cursor.length, cursor.scores[0]) == (found.length, found.score)
        for cursor in _positions_on(twin, codes, found.luck)
    )


def _repeats_legally(rules: Rules, machine: Machine, found: Entry, codes: list[int]) -> bool:
    """Play a solution's playout again with every move verified. False if it goes another way."""
    start = found.start
    twin = replays.twin_on(rules, machine, codes[:start], [0] * start, found.luck)
    twin.cursor.rng.state, twin.cursor.wants_checks = found.rng, True
    if not twin.call("play_out"):
        replays.explain(rules, twin)
    return structs.read(twin.cursor.trail, twin.cursor.length) == codes


def _positions_on(spare: Machine, codes: list[int], luck: int) -> Iterator[CompiledCursor]:
    """The cursor at each position of a line, up to its end or the first move that is not legal."""
    cursor = replays.lay_trail(spare, codes, [0] * len(codes), luck).cursor
    cursor.length, cursor.wants_key, cursor.skips_priors = 0, True, True
    while spare.call("describe"):
        yield cursor
        if cursor.player == OVER or cursor.length == len(codes):
            return
        if codes[cursor.length] not in structs.read(cursor.moves, cursor.count):
            return
        cursor.length += 1


def keys_along(spare: Machine, codes: list[int]) -> list[int]:
    return [cursor.key for cursor in _positions_on(spare, codes, 0) if cursor.player != OVER]
