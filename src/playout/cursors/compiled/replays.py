"""Following a machine's trail again in the interpreter: to name its moves, or to explain its fault."""

from collections.abc import Callable
from typing import Any, NoReturn

from playout.contract import validation
from playout.contract.cursor import Fault, Rules
from playout.contract.errors import CompileError, GameError, attach_route
from playout.contract.features import move_indices, read_features
from playout.contract.game import Game
from playout.contract.playouts import Playout, require_legal_line
from playout.contract.positions import faithful_copy
from playout.contract.replaying import audit_position, moves_on_trail
from playout.contract.solutions import Solution
from playout.cursors.compiled import entry
from playout.cursors.compiled.machine import Machine, OutOfHeap
from playout.native import structs
from playout.native.rng import Rng

_NAMED_MOVES = 100  # of a trail that is not played again in full


def _twin_on(rules: Rules, machine: Machine, codes: list[int], movers: list[int], luck: int) -> Machine:
    twin = machine.twin(rules)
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
        twin.interpret(entry.catch_up)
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


def best_solution(rules: Rules, machine: Machine) -> Solution | None:
    """Raises if the game's own playout has made an illegal move in it."""
    cursor, facts = machine.cursor, machine.build.facts
    codes = structs.read(cursor.best_trail, cursor.best_length)
    has_picks = rules.traits.picks_own_moves and cursor.best_start < cursor.best_length
    is_verified = not has_picks or _repeats_legally(rules, machine, codes)
    playout = Playout(rules.traits, Rng(cursor.best_rng), checks_all=True)

    def roll_out(state: Game, _: list[Any]) -> None:
        # Only the interpreter can see the moves that `rollout` makes.
        is_wanted = facts.rollout and not state.is_over()
        if is_wanted and (playout.value(state, keep=False)[0] != cursor.best_score or not playout.is_whole):
            raise LookupError

    error = None
    if facts.rollout or not machine.build.is_direct:
        error = _replay(rules, machine, codes, [0] * len(codes), cursor.best_luck, roll_out).error
    if error and not isinstance(error, GameError):
        return None
    moves = [*rules.moves_along(codes), *playout.played]
    if error:
        raise GameError(error.args[0], moves)
    if not is_verified:
        require_legal_line(faithful_copy(rules.root), rules.traits, moves)
    return Solution(moves, cursor.best_score)


def _repeats_legally(rules: Rules, machine: Machine, codes: list[int]) -> bool:
    """Play the best solution's playout again with every move verified. False if it goes another way."""
    start = machine.cursor.best_start
    twin = _twin_on(rules, machine, codes[:start], [0] * start, machine.cursor.best_luck)
    twin.cursor.rng.state, twin.cursor.wants_checks = machine.cursor.best_rng, True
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
    raised = raised or GameError(
        f"{rules.traits.name} has given different answers in one position. It has undeclared randomness, "
        "or a key() that two positions with different moves share."
    )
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
