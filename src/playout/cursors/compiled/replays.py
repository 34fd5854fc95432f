"""Following a machine's trail again in the interpreter: to name its moves, or to explain its fault."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from playout.contract import validation
from playout.contract.cursor import OVER, Fault, Rules
from playout.contract.errors import CompileError, GameError, attach_route
from playout.contract.features import move_indices, read_features
from playout.contract.game import Game
from playout.contract.playouts import Playout, require_legal_line
from playout.contract.positions import faithful_copy
from playout.contract.replaying import audit_position, moves_on_trail
from playout.contract.solutions import Solution
from playout.cursors.compiled import trail
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.machine import Machine, OutOfHeap
from playout.cursors.compiled.shelf import ENTRY_BYTES, Entry
from playout.native import structs
from playout.native.rng import Rng

_NAMED_MOVES = 100  # of a trail that is not played again in full


def _twin_on(rules: Rules, machine: Machine, codes: list[int], movers: list[int], luck: int) -> Machine:
    twin = machine.twin(rules)
    twin.cursor.redeals = machine.cursor.redeals
    return _lay_trail(twin, codes, movers, luck)


def _lay_trail(twin: Machine, codes: list[int], movers: list[int], luck: int) -> Machine:
    cursor = twin.cursor
    structs.write(cursor.trail, codes)
    structs.write(cursor.movers, movers)
    cursor.length, cursor.played, cursor.luck_seed, cursor.keeps_luck = len(codes), -1, luck, True
    return twin


def _replay(
    rules: Rules,
    machine: Machine,
    codes: list[int],
    movers: list[int],
    luck: int,
    then: Callable[[Game, list[Any]], None] | None = None,
) -> Machine:
    """A twin machine that has played the moves and called `then`. Its `error` holds what was raised."""
    twin = _twin_on(rules, machine, codes, movers, luck)
    try:
        twin.interpret(trail.catch_up)
        if then:
            twin.interpret(lambda state, _, interpreter: then(state, interpreter.played))
    except Exception as error:
        twin.error = error
    return twin


def _trail(machine: Machine, length: int) -> tuple[list[int], list[int]]:
    return structs.read(machine.cursor.trail, length), structs.read(machine.cursor.movers, length)


def moves_between(rules: Rules, machine: Machine, start: int, end: int, *, named: int) -> list[Any]:
    """Moves of the trail. Compiled playouts put none in the book, so the first `named` are replayed."""
    if not machine.build.is_direct:
        _replay(rules, machine, *_trail(machine, min(end, named)), machine.cursor.luck_seed)
    codes, movers = _trail(machine, end)
    return moves_on_trail(codes[start:], movers[start:], rules.traits.players, rules.move)


def first_particle(rules: Rules, machine: Machine) -> Game:
    twin = _replay(rules, machine, [], [], 0)
    if twin.error:
        raise twin.error
    state: Game = twin.interpreter.state
    return state


def shelved(machine: Machine) -> Iterator[tuple[Entry, bytes]]:
    """Copies of the machine's best solutions, best first, each with its codes."""
    cursor = machine.cursor
    for place in range(cursor.shelved):
        found = Entry.from_buffer_copy(Entry.from_address(address := cursor.shelf[place]))
        yield found, ctypes.string_at(address + ENTRY_BYTES, 8 * found.length)


def solution_of(rules: Rules, machine: Machine, found: Entry, codes: list[int]) -> Solution | None:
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
            raise LookupError

    error = None
    if facts.rollout or not machine.build.is_direct:
        error = _replay(rules, machine, codes, [0] * len(codes), found.luck, roll_out).error
    if error and not isinstance(error, GameError):
        return None
    moves = [*rules.moves_along(codes), *playout.played]
    if error:
        raise GameError(error.args[0], moves)
    if not is_verified:
        require_legal_line(faithful_copy(rules.root), rules.traits, moves)
    return Solution(moves, found.score)


def _positions_on(spare: Machine, codes: list[int], luck: int) -> Iterator[CompiledCursor]:
    """The cursor at each position of a line, up to its end or the first move that is not legal."""
    cursor = _lay_trail(spare, codes, [0] * len(codes), luck).cursor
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
    twin = _twin_on(rules, machine, codes[:start], [0] * start, found.luck)
    twin.cursor.rng.state, twin.cursor.wants_checks = found.rng, True
    if not twin.call("play_out"):
        explain(rules, twin)
    return structs.read(twin.cursor.trail, twin.cursor.length) == codes


def explain(rules: Rules, machine: Machine) -> NoReturn:
    """Raise the game's own exception, or the promise that it has broken, with the moves that lead there."""
    cursor, raised, machine.error = machine.cursor, machine.error, None
    if raised and (isinstance(raised, CompileError) or not isinstance(raised, Exception)):
        raise raised
    if isinstance(raised, OutOfHeap):
        raise GameError(raised.args[0], moves_between(rules, machine, 0, machine.failed_length, named=0))
    if cursor.fault == Fault.ENDLESS:
        moves = moves_between(rules, machine, 0, cursor.length, named=_NAMED_MOVES)
        raise GameError(validation.endless(rules.traits.name).args[0], moves)
    played = machine.interpreter.played
    if not isinstance(raised, GameError):
        twin = _audit(rules, machine)
        # A broken promise explains an exception in our own code, such as one at a score that is no number.
        if isinstance(twin.error, GameError) or not raised:
            raised, played = twin.error, twin.interpreter.played
    raised = raised or validation.unrepeatable(rules.traits.name)
    attach_route(raised, played)
    raise raised


def _audit(rules: Rules, machine: Machine) -> Machine:
    """Ask the trail's last position all that a search does, and then play the playout again."""
    cursor, traits = machine.cursor, rules.traits

    def inspect(state: Game, _: list[Any]) -> None:
        if state.is_over():
            validation.final_scores(state, traits)
            return
        audit_position(state, traits)
        if rules.features and state.player >= 0:
            move_indices(state, [] if traits.sampled else validation.listed_moves(state))
            read_features(state, rules.features)

    def play_on(state: Game, played: list[Any]) -> None:
        playout = Playout(traits, Rng(cursor.playout_rng), checks_all=True)
        try:
            state.is_over() or playout.value(state, rules.objective.tally(traits), keep=False)
        finally:
            played += playout.played

    twin = _replay(rules, machine, *_trail(machine, cursor.length), cursor.luck_seed, inspect)
    if twin.error or rules.features or not 0 <= cursor.playout_length <= cursor.length:
        return twin
    return _replay(rules, machine, *_trail(machine, cursor.playout_length), cursor.luck_seed, play_on)
