"""A compiled game's answer to a walk's call; see `engine/regret/walk.py`. It is compiled with the game.

It gives what `plain.py` does. Where machine code cannot go on, the call fails, and that file takes over.
"""

import ctypes
import operator
from typing import Any

from playout.compiler.runtime.caches import has_caches
from playout.compiler.runtime.digests import absorb
from playout.compiler.runtime.primitives import context, expanded, hand_over
from playout.contract.cursor import OVER
from playout.contract.game import CHANCE, SIMULTANEOUS, Game
from playout.contract.validation import MOST_MOVES, PROBABILITY_TOLERANCE, Turn
from playout.contract.views import VIEW_SEED
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.listing import LARGEST_NUMBER, as_number
from playout.cursors.compiled.memory import heap_bytes, put_back, restore
from playout.cursors.compiled.views import NativeViewRng, value_code
from playout.cursors.histories import keys
from playout.native.primitives import copy_bytes, wrapping
from playout.native.structs import Struct, struct, view

SHUFFLES = 8  # rounds in which each seat's unseen part of a deal is redrawn
_WATCHED_VIEWS, _WATCHING_STRIDE = 2048, 16  # so many are all tested, and then one in so many


@struct
class Deal(Struct):
    image: int  # the address of the packed position
    size: int  # in bytes
    fixtures: int  # as in `Context`
    fixtures_size: int
    known: int  # see `Knowledge.open_start`


@struct
class Level(Struct):
    """One history of the present line."""

    first_chain: int  # a digest of all that seat 0 knows; see `keys.py`
    second_chain: int  # and seat 1
    key: int  # of the mover's information set
    mover: int  # a seat or CHANCE
    awaits_second: int  # seat 0 has made its part of a joint move
    is_dealing: int  # no seat has had a turn yet, here either
    image: int  # the address of a copy of the heap
    size: int  # 0 if there is no copy, and the position has to be played to again


@struct
class Line(Struct):
    """The cursor's `saved` has its address."""

    deals: int  # the address of the first
    shuffles: int  # a deal is only a start, whose secrets are redrawn from the cursor's `luck_seed`
    levels: int  # the address of the first
    images: int  # the address of the room for the levels' copies
    images_end: int
    views: int  # that have been taken


DEAL_BYTES, LEVEL_BYTES = ctypes.sizeof(Deal), ctypes.sizeof(Level)


@expanded
@wrapping
def _level(cursor: CompiledCursor, depth: int) -> Level:
    return view(Level, view(Line, cursor.saved).levels + depth * LEVEL_BYTES)


@expanded
@wrapping
def _deal(cursor: CompiledCursor) -> Deal:
    return view(Deal, view(Line, cursor.saved).deals + cursor.trail[0] * DEAL_BYTES)


@wrapping
def describe_history(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    depth = cursor.length - 1
    level = _level(cursor, depth)
    if depth:
        _go_to(game, cursor, facts, depth - 1)
        _make_move(game, cursor, facts, depth, True)
    else:
        _start(game, cursor, facts)
        level.first_chain, level.second_chain = absorb(0, _deal(cursor).known), absorb(1, _deal(cursor).known)
        level.awaits_second = 0
    if game.is_over():
        cursor.player = OVER
        for seat in range(2):
            cursor.scores[seat] = as_number(game.score(seat))
        return abs(cursor.scores[0]) + abs(cursor.scores[1]) < LARGEST_NUMBER
    _keep(game, cursor, depth)
    if not _report_moves(game, cursor, facts, level):
        return False
    level.is_dealing = level.mover == CHANCE and (not depth or _level(cursor, depth - 1).is_dealing != 0)
    if not level.awaits_second and not _look_around(game, cursor, facts, depth):
        return False
    if level.mover != CHANCE:
        chain = level.second_chain if level.mover else level.first_chain
        cursor.key = level.key = keys.set_key(chain, cursor.moves, cursor.count)
    return True


# Positions


@wrapping
def _start(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    deal = _deal(cursor)
    cursor.root, cursor.root_bytes = deal.image, deal.size
    context().fixtures, context().fixtures_size = deal.fixtures, deal.fixtures_size
    restore(game, cursor)
    if facts.senses.resample and view(Line, cursor.saved).shuffles:
        cursor.luck.state = cursor.luck_seed
        for turn in range(2 * SHUFFLES):
            game.resample(turn & 1, cursor.luck)


@expanded
@wrapping
def _keep(game: Any, cursor: CompiledCursor, depth: int) -> None:
    """A cache may point anywhere into the heap, so with one the heap cannot be put back."""
    line, level = view(Line, cursor.saved), _level(cursor, depth)
    level.image = _level(cursor, depth - 1).image + _level(cursor, depth - 1).size if depth else line.images
    size = heap_bytes(game)
    level.size = 0
    if not has_caches() and level.image + size <= line.images_end:
        level.size = size
        copy_bytes(level.image, context().heap, size)


@expanded
@wrapping
def _go_to(game: Any, cursor: CompiledCursor, facts: Any, depth: int) -> None:
    level = _level(cursor, depth)
    if has_caches() or not level.size:
        _play_again(game, cursor, facts, depth)
    else:
        put_back(game, level.image, level.size)


@wrapping
def _play_again(game: Any, cursor: CompiledCursor, facts: Any, depth: int) -> None:
    _start(game, cursor, facts)
    for ply in range(1, depth + 1):
        _make_move(game, cursor, facts, ply, False)


# Moves


@wrapping
def _make_move(game: Any, cursor: CompiledCursor, facts: Any, depth: int, is_new: bool) -> None:
    """From the position before `depth`. The seats take note only of a move that `is_new`."""
    earlier, level = _level(cursor, depth - 1), _level(cursor, depth)
    code, place = cursor.trail[depth], cursor.movers[depth]
    is_joint = bool(facts.seats) and game.player == SIMULTANEOUS
    if is_new:
        level.first_chain = absorb(earlier.key, code) if earlier.mover == 0 else earlier.first_chain
        level.second_chain = absorb(earlier.key, code) if earlier.mover == 1 else earlier.second_chain
        level.awaits_second = is_joint and earlier.mover == 0
    if facts.seats and is_joint:
        if earlier.mover == 1:
            move = _item(game.moves_for(0), cursor.movers[depth - 1]), _item(game.moves_for(1), place)
            _play(game, facts, level, move, absorb(cursor.trail[depth - 1], code), is_new)
    elif facts.chances and earlier.mover == CHANCE:
        _play(game, facts, level, _item(game.chances(), place)[0], code, is_new)
    elif facts.moves:
        _play(game, facts, level, _item(game.moves(), place), code, is_new)
    else:
        hand_over()


@expanded
def _item(items: Any, place: int) -> Any:
    if isinstance(items, (list, range)):
        return items[place]
    return _counted_item(items, place)


def _counted_item(items: Any, place: int) -> Any:
    for item in items:
        if not place:
            return item
        place -= 1
    return hand_over()


@expanded
def _play(game: Any, facts: Any, level: Level, move: Any, code: int, is_new: bool) -> None:
    if is_new:
        mover = operator.index(game.player)
        level.first_chain = keys.after_move(level.first_chain, mover, _shown(game, facts, move, code, 0))
        level.second_chain = keys.after_move(level.second_chain, mover, _shown(game, facts, move, code, 1))
    returned = game.play(move)
    if isinstance(returned, Game) and returned is not game:
        hand_over()


@expanded
def _shown(game: Any, facts: Any, move: Any, code: int, seat: int) -> int:
    if facts.senses.seen_as:
        return value_code(game.seen_as(move, seat))
    return code if keys.shows_moves(facts.senses) else 0


@wrapping
def _report_moves(game: Any, cursor: CompiledCursor, facts: Any, level: Level) -> bool:
    player = operator.index(game.player)
    cursor.turn, cursor.count = Turn.CHOICE, 0
    if facts.chances and player == CHANCE:
        cursor.turn, cursor.player, level.mover, total = Turn.CHANCE, 0, CHANCE, 0.0
        for outcome, probability in game.chances():
            cursor.probabilities[cursor.count] = odds = as_number(probability)
            total += odds if odds >= 0 else 2.0  # which spoils the sum
            _offer(cursor, outcome)
        return abs(total - 1) <= PROBABILITY_TOLERANCE
    if facts.seats and player == SIMULTANEOUS:
        player = level.awaits_second
        for choice in game.moves_for(player):
            _offer(cursor, choice)
    elif facts.moves and 0 <= player < 2:
        for move in game.moves():
            _offer(cursor, move)
    cursor.player = level.mover = player
    return cursor.count > 0


@expanded
@wrapping
def _offer(cursor: CompiledCursor, move: Any) -> None:
    if cursor.count == MOST_MOVES:
        hand_over()
    cursor.moves[cursor.count] = keys.move_code(move, cursor.moves, cursor.count)
    cursor.count += 1


# What the seats perceive


@wrapping
def _look_around(game: Any, cursor: CompiledCursor, facts: Any, depth: int) -> bool:
    """It spoils the position. False if a view has turned out to depend on a secret."""
    level, line = _level(cursor, depth), view(Line, cursor.saved)
    has_views = facts.senses.resample and (
        not depth or (keys.needs_views(facts.senses) and not level.is_dealing)
    )
    first = value_code(game.observation_for(0)) if facts.senses.observation_for and depth else 0
    second = value_code(game.observation_for(1)) if facts.senses.observation_for and depth else 0
    for seat in range(2):
        code = 0
        if facts.senses.resample and has_views:
            if seat:
                _go_to(game, cursor, facts, depth)
            code = _view_code(game, cursor, facts, seat)
            if line.views < _WATCHED_VIEWS or line.views % _WATCHING_STRIDE == 0:
                cursor.luck.state = keys.OTHER_SEED + line.views
                game.resample(seat, cursor.luck)
                if _view_code(game, cursor, facts, seat) != code:
                    return False
        if seat:
            level.second_chain = keys.after_looking(level.second_chain, second, code)
        else:
            level.first_chain = keys.after_looking(level.first_chain, first, code)
    line.views += 1
    return True


def _view_code(game: Any, cursor: CompiledCursor, facts: Any, seat: int) -> int:
    cursor.luck.state = VIEW_SEED
    game.resample(seat, NativeViewRng(cursor.luck))
    return keys.attributes_code(game, facts.senses.attributes, 0)
