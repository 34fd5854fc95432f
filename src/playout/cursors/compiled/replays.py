"""Following a machine's trail again in the interpreter: to name its moves, or to explain its fault."""

from collections.abc import Callable
from typing import Any, NoReturn

from playout.contract import validation
from playout.contract.cursor import Fault, Rules
from playout.contract.errors import CompileError, GameError, attach_route
from playout.contract.features import move_indices, read_features
from playout.contract.game import Game
from playout.contract.playouts import Playout
from playout.contract.replaying import audit_position, moves_on_trail
from playout.cursors.compiled import trail
from playout.cursors.compiled.machine import Machine, OutOfHeap
from playout.native import structs
from playout.native.rng import Rng

_NAMED_MOVES = 100  # of a trail that is not played again in full


def twin_on(rules: Rules, machine: Machine, codes: list[int], movers: list[int], luck: int) -> Machine:
    twin = machine.twin(rules)
    twin.cursor.redeals = machine.cursor.redeals
    return lay_trail(twin, codes, movers, luck)


def lay_trail(twin: Machine, codes: list[int], movers: list[int], luck: int) -> Machine:
    cursor = twin.cursor
    structs.write(cursor.trail, codes)
    structs.write(cursor.movers, movers)
    cursor.length, cursor.played, cursor.luck_seed, cursor.keeps_luck = len(codes), -1, luck, True
    return twin


def replay(
    rules: Rules,
    machine: Machine,
    codes: list[int],
    movers: list[int],
    luck: int,
    then: Callable[[Game, list[Any]], None] | None = None,
) -> Machine:
    """A twin machine that has played the moves and called `then`. Its `error` holds what was raised."""
    twin = twin_on(rules, machine, codes, movers, luck)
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
        replay(rules, machine, *_trail(machine, min(end, named)), machine.cursor.luck_seed)
    codes, movers = _trail(machine, end)
    return moves_on_trail(codes[start:], movers[start:], rules.traits.players, rules.move)


def first_particle(rules: Rules, machine: Machine) -> Game:
    twin = replay(rules, machine, [], [], 0)
    if twin.error:
        raise twin.error
    state: Game = twin.interpreter.state
    return state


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
            if not state.is_over():
                playout.value(state, rules.objective.tally(traits), keep=False)
        finally:
            played += playout.played

    twin = replay(rules, machine, *_trail(machine, cursor.length), cursor.luck_seed, inspect)
    if twin.error or rules.features or not 0 <= cursor.playout_length <= cursor.length:
        return twin
    return replay(rules, machine, *_trail(machine, cursor.playout_length), cursor.luck_seed, play_on)
