"""A position's moves as codes in the cursor, and the move behind a code. It runs compiled and interpreted."""

from typing import Any

from playout.compiler.runtime.primitives import as_tuple, context, expanded, hand_over, interpreted, is_native
from playout.contract.game import CHANCE
from playout.contract.playouts import moves_between_checks, require_legal
from playout.contract.validation import MOST_MOVES, PROBABILITY_TOLERANCE, Turn
from playout.cursors.compiled import codes
from playout.cursors.compiled.book import KNOWN_SLOTS, PROBES, Book
from playout.cursors.compiled.cursor import CompiledCursor
from playout.native.primitives import out_of_line, scramble, wrapping
from playout.native.rng import share_at
from playout.native.structs import ints_at

LARGEST_NUMBER = 1e300  # a score or a prior beyond it counts as infinite
_SALT = 0x2545F4914F6CDD1D  # so that the code 0 does not look like an empty slot


@expanded
def as_number(value: Any) -> float:
    """What `score`, `evaluate` or `prior` has returned."""
    if isinstance(value, str):
        hand_over()
    return float(value)


@expanded
def _remember(facts: Any, code: int, move: Any) -> None:
    """Enter a move in the book. A hash table of codes spares compiled code from doing so each time."""
    if not is_native():
        facts.remember(code, move)
    elif not codes.is_direct(facts.codec):
        known, mark = ints_at(context().known), scramble(code ^ _SALT)
        first = slot = mark & KNOWN_SLOTS - 1
        while known[slot] != mark and known[slot] and slot < first + PROBES - 1:
            slot += 1
        if known[slot] != mark:
            interpreted(Book.remember, code, move)
            known[slot] = mark


@expanded
@wrapping
def offer(cursor: CompiledCursor, facts: Any, move: Any) -> None:
    """Add the move's code to the cursor's `moves`."""
    count = cursor.count
    if count == MOST_MOVES:
        hand_over()
    code, may_repeat = codes.code_of(move, facts.codec)
    code = codes.told_apart(code, cursor.moves, count) if may_repeat else code
    _remember(facts, code, move)
    cursor.moves[count], cursor.count = code, count + 1


@expanded
@wrapping
def offer_all(cursor: CompiledCursor, facts: Any, moves: Any) -> None:
    cursor.count = 0
    for move in moves:
        offer(cursor, facts, move)


@expanded
@wrapping
def offer_unless_among(cursor: CompiledCursor, facts: Any, moves: Any, code: int) -> bool:
    """False as soon as a move has the code. Otherwise all are offered. It is for a direct codec."""
    if isinstance(moves, (list, tuple, range)):
        for move in moves:
            if codes.code_of(move, facts.codec)[0] == code:
                return False
    cursor.count = 0
    for move in moves:
        offer(cursor, facts, move)
        if cursor.moves[cursor.count - 1] == code:
            return False
    return True


@wrapping
def offer_outcomes(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    cursor.count = 0
    for outcome, probability in game.chances():
        offer(cursor, facts, outcome)
        cursor.probabilities[cursor.count - 1] = as_number(probability)


@wrapping
def pick_outcome(game: Any, cursor: CompiledCursor, rng: Any) -> Any:
    """Draw one as from `offer_outcomes`, but with no code for each. It is for compiled code only."""
    listed = game.chances()
    pairs = listed if isinstance(listed, (list, tuple)) else list(listed)
    if len(pairs) > MOST_MOVES:
        hand_over()
    cursor.turn, cursor.player, cursor.count = Turn.CHANCE, 0, len(pairs)
    for at in range(len(pairs)):
        _, probability = pairs[at]
        cursor.probabilities[at] = as_number(probability)
    if not has_probabilities(cursor):
        hand_over()
    outcome, _ = pairs[share_at(rng.random(), cursor.probabilities, len(pairs), 1)]
    return outcome


@wrapping
def has_probabilities(cursor: CompiledCursor) -> bool:
    total, sound = 0.0, True
    for index in range(cursor.count):
        total += cursor.probabilities[index]
        sound &= cursor.probabilities[index] >= 0
    return sound and abs(total - 1) <= PROBABILITY_TOLERANCE


def _among(moves: Any, facts: Any, code: int) -> Any:
    """The move that has the code. Moves that share a code are counted, as `told_apart` numbered them."""
    passed = 0
    for move in moves:
        own, may_repeat = codes.code_of(move, facts.codec)
        if may_repeat and (rank := codes.rank_among_alike(own, code)) >= 0:
            own = code if rank == passed else ~code
            passed += 1
        if own == code:
            if not is_native():
                _remember(facts, code, move)
            return move
    hand_over()


def _outcomes(game: Any) -> Any:
    for outcome, _ in game.chances():
        yield outcome


@expanded
def _is_decodable(facts: Any, code: int) -> bool:
    return codes.is_direct(facts.codec) if is_native() else facts.is_decodable(code)


@expanded
def move_for(game: Any, facts: Any, code: int) -> Any:
    """The move behind a code. Unless the code decodes to it, it is sought among the position's moves.

    A copy from the book would not do, because the move may be one of the position's own objects.
    """
    if _is_decodable(facts, code):
        return codes.usual_move(facts.codec, code)
    if facts.chances and game.player == CHANCE:
        return _among(_outcomes(game), facts, code)
    if facts.sample_move:
        return interpreted(Book.recall, code) if is_native() else facts.book.recall(code)
    if not facts.moves:
        hand_over()
    return _among(game.moves(), facts, code)


@expanded
def _choice_for(game: Any, facts: Any, seat: int, code: int) -> Any:
    if _is_decodable(facts, code):
        return codes.usual_move(facts.codec, code)
    return _among(game.moves_for(seat), facts, code)


@expanded
def joint_move(game: Any, cursor: CompiledCursor, facts: Any, seat: int) -> Any:
    """The choices from that seat on."""
    if seat == facts.seats:
        return ()
    choice = _choice_for(game, facts, seat, cursor.choices[seat])
    rest = joint_move(game, cursor, facts, seat + 1)
    return as_tuple(tuple, (choice,), rest) if is_native() else (choice, *rest)


@out_of_line
@wrapping
def verify(game: Any, cursor: CompiledCursor, facts: Any, move: Any, code: int) -> int:
    """See that `random_move` has given a legal move. Returns how many more to trust."""
    if is_native():
        listed, is_legal = 0, False
        for other in game.moves():
            listed, is_legal = listed + 1, is_legal | (codes.code_of(other, facts.codec)[0] == code)
            if listed > MOST_MOVES:
                hand_over()
        if not is_legal:
            hand_over()
    else:
        listed = require_legal(game, move, "random_move")
    return 0 if cursor.wants_checks else moves_between_checks(listed, cursor.trails)


@expanded
def pick(cursor: CompiledCursor, facts: Any, moves: Any, rng: Any) -> tuple[Any, int]:
    """A move chosen at random, and its code."""
    if isinstance(moves, (list, tuple, range)):
        return _pick_listed(cursor, facts, moves, rng)
    if not codes.is_direct(facts.codec):
        return _pick_listed(cursor, facts, list(moves), rng)
    offer_all(cursor, facts, moves)
    code = cursor.moves[rng.integers(cursor.count)]
    return codes.usual_move(facts.codec, code), code


@expanded
def _pick_listed(cursor: CompiledCursor, facts: Any, moves: Any, rng: Any) -> tuple[Any, int]:
    if len(moves) > MOST_MOVES:
        hand_over()
    move = moves[place := rng.integers(len(moves))]
    code, may_repeat = codes.code_of(move, facts.codec)
    # Only the moves of a solution, or of a playout that is shown, must be found again from their codes.
    if may_repeat and (facts.solutions or cursor.wants_checks or not is_native()):
        offer_all(cursor, facts, moves)
        code = cursor.moves[place]
    return move, code
