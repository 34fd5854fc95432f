"""What `Script`'s own methods do in machine code."""

import operator
from typing import Any

from playout.compiler.runtime.digests import absorb
from playout.compiler.runtime.pausing import kept, pause, provide, provided, until_paused, with_variable
from playout.compiler.runtime.primitives import context, expanded, hand_over, is_native, replaces, word_of
from playout.contract.cursor import TURN_SHIFT
from playout.contract.game import CHANCE
from playout.contract.scripts import script
from playout.contract.scripts.running import NoBot
from playout.contract.scripts.script import Script
from playout.contract.validation import LONGEST_GAME, MOST_MOVES, PROBABILITY_TOLERANCE, Turn
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.listing import as_number
from playout.cursors.compiled.memory import collect_garbage
from playout.cursors.compiled.scripts import playouts
from playout.cursors.compiled.scripts.options import code_at, firsts, place_of_code, place_of_move
from playout.cursors.compiled.scripts.track import (
    ANSWER,
    DRAWS,
    IDLE,
    PAUSED,
    PLAYING_OUT,
    REDRAW,
    RUNNING,
    SEED,
    back_to_root,
    current,
    current_cursor,
    note,
    rewind,
    save_checkpoint,
    set_luck,
)
from playout.native.primitives import out_of_line, wrapping

_MOST_STEPS = 64 * LONGEST_GAME  # in one run. The interpreter finds out whether more is too many

# What the cursor's calls use


@expanded
def is_in_use(facts: Any) -> bool:
    return is_native() and facts.script


@expanded
def start_over(game: Any, facts: Any) -> None:
    """The way to the root can wait for `catch_up`, unless something is to be redrawn there."""
    provide(facts)
    back_to_root()
    if facts.redrawn:
        _run(game)


@expanded
def finish_deal(game: Any) -> None:
    """Every seat's secrets have been redrawn, so the first choice may have other options."""
    if current().may_deal_first:
        current().dealt = current().length
        _run(game)


@expanded
def catch_up(game: Any) -> None:
    if current().is_behind:
        _run(game)


@expanded
@wrapping
def queue_trail(cursor: CompiledCursor) -> None:
    """Add the trail's new moves to the log, so that one run plays them all."""
    for index in range(cursor.played, cursor.length):
        if cursor.movers[index] >> TURN_SHIFT != Turn.SEQUEL:
            note(ANSWER, cursor.trail[index])
            current().is_behind = True
    cursor.played = cursor.length


@expanded
def grant_wishes(game: Any, cursor: CompiledCursor) -> None:
    if cursor.length < cursor.wished and current().state == PAUSED:
        current().wishes = True
        _run(game)
        current().wishes = False


@expanded
def play_on(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    if is_native():
        current().plays_out = True
        _run(game)
        current().plays_out, current().is_spent = False, True
    else:
        playouts.play_on_in_interpreter(game, cursor, facts)
    return True


@expanded
def with_waiting_calls(key: int, facts: Any) -> int:
    """Add to a position's key what its attributes do not show. 0 if that is not known and has to be."""
    own = context()
    # The choice's options may be secrets that `resample` has redrawn since.
    digest = own.pause_digest if facts.resample else _with_options(own.pause_digest)
    return absorb(key, digest) if key and (facts.redrawn or not own.is_digest_partial) else 0


def _with_options(digest: int) -> int:
    for option in kept("options"):
        digest = with_variable(option, digest)
    for share in kept("odds"):
        digest = with_variable(share, digest)
    return digest


# Running


@out_of_line
@wrapping
def _run(game: Any) -> None:
    """From the latest checkpoint, through the log, to a choice without an answer or the end."""
    track = current()
    if track.is_spent:
        hand_over()
    rewind(game)
    track.state, track.is_behind, track.has_run = RUNNING, False, True
    while track.read < track.dealt:
        track.read += 1
        _repeat(game, game.player, track.log[2 * track.read - 2], track.log[2 * track.read - 1])
    for count in range(_MOST_STEPS):
        if count and game.is_over():
            if track.read < track.length and track.log[2 * track.length - 2] == ANSWER:
                hand_over()
            track.state = IDLE
            return
        if count and track.read == track.length and track.state == RUNNING and not track.plays_out:
            save_checkpoint(game)
        if until_paused(game.step):
            track.state = PAUSED
            return
        collect_garbage(game, False)
    hand_over()


@expanded
def _is_the_position(game: Any) -> bool:
    return word_of(game) == context().heap


@replaces(Script.choose)
@expanded
def _choose(self: Any, player: Any, options: Any, question: Any = "", *, bot: Any = NoBot) -> Any:
    seat = operator.index(player)
    if not 0 <= seat < current_cursor().players:
        hand_over()
    if isinstance(options, (list, tuple, range)):
        return _ask(self, seat, options, None, bot)
    return _ask(self, seat, list(options), None, bot)


@replaces(Script.chance)
@expanded
def _chance(self: Any, pairs: Any) -> Any:
    outcomes, odds, total = [], [], 0.0
    for outcome, probability in pairs.items() if isinstance(pairs, dict) else pairs:
        if not (share := as_number(probability)) >= 0:
            hand_over()
        outcomes.append(outcome)
        odds.append(share)
        total += share
    if not (provided().chances and abs(total - 1) <= PROBABILITY_TOLERANCE):
        hand_over()
    return _ask(self, CHANCE, outcomes, odds, NoBot)


@expanded
def _ask(game: Any, player: int, options: Any, odds: Any, bot: Any) -> Any:
    if not (0 < len(options) <= MOST_MOVES and _is_the_position(game)):
        hand_over()
    if current().state != PLAYING_OUT:
        if provided().resample and isinstance(options, list):
            options = [*options]  # `resample` may change the list
        if (place := _follow_log(game, player, options, odds)) >= 0:
            return options[place]
    advised = -1 if bot is NoBot else place_of_move(bot, options)
    if bot is not NoBot and advised < 0:
        hand_over()
    place = playouts.answer(game, current_cursor(), provided(), player, options, odds, advised)
    if provided().tally and place < 0:
        _pause(game, player, options, odds)
    return options[place]


@wrapping
def _follow_log(game: Any, player: int, options: Any, odds: Any) -> int:
    """The place of the log's next answer. If it has none, a playout begins with -1, or the step pauses."""
    track, cursor, codec = current(), current_cursor(), provided().codec
    if track.state != RUNNING:
        hand_over()
    while track.read < track.length:
        kind, value = track.log[2 * track.read], track.log[2 * track.read + 1]
        track.read += 1
        if kind != ANSWER:
            _repeat(game, player, kind, value)
        elif (place := place_of_code(options, value, codec)) >= 0:
            return place
        else:
            hand_over()
    if track.plays_out:
        track.state = PLAYING_OUT
        return -1
    if provided().solutions and track.wishes and cursor.length < cursor.wished:
        place = place_of_code(options, cursor.trail[cursor.length], codec)
        if place >= 0:
            note(ANSWER, cursor.trail[cursor.length])
            track.read, cursor.length, cursor.played = track.length, cursor.length + 1, cursor.length + 1
            return place
    return _pause(game, player, options, odds)


@out_of_line
@wrapping
def _repeat(game: Any, player: int, kind: int, value: int) -> None:
    """An event of the log other than an answer."""
    own = context()
    if kind == DRAWS:
        set_luck(value)
    elif kind == SEED:
        own.luck.state, own.seed, own.epoch = value, value, own.epoch + 1
    elif provided().resample:
        former, game.player, own.luck.state = game.player, player, value
        game.resample(kind - REDRAW, own.luck)
        game.player = former


@out_of_line
def _pause(game: Any, player: int, options: Any, odds: Any) -> int:
    """Equal options become one, with the sum of their odds. `first` comes to hold places in `distinct`."""
    distinct: list[Any] = []
    shares, first = [], firsts(options, provided().codec)
    for place in range(len(options)):
        if first[place] == place:
            first[place] = len(distinct)
            distinct.append(options[place])
            shares.append(0.0)
        else:
            first[place] = first[first[place]]
        if odds is not None:
            shares[first[place]] += odds[place]
    former, game.player = game.player, player
    wants_digest = bool(provided().resample or current_cursor().wants_key)
    pause(wants_digest, former, options=distinct, odds=shares)


# What a search asks of a game


@replaces(script.is_paused)
@expanded
def _is_paused(game: Any) -> bool:
    return current().state == PAUSED


@replaces(script.with_waiting_step)
@expanded
def _own_key(game: Any, key: Any) -> Any:
    """`with_waiting_calls` adds the rest."""
    return key(game)


@replaces(script.redraw)
@expanded
def _redraw(game: Any, resample: Any, seat: Any, rng: Any) -> Any:
    track = current()
    state = track.state
    if state == PAUSED and _is_the_position(game):
        note(REDRAW + seat, rng.state)
        track.state = IDLE  # `super().resample` logs nothing
    returned = resample(game, seat, rng)
    track.state = state
    return returned


@expanded
def _require_pause(game: Any) -> None:
    if not (current().state == PAUSED and _is_the_position(game)):
        hand_over()


@replaces(Script.moves)
@expanded
def _moves(self: Any) -> Any:
    _require_pause(self)
    return kept("options").copy()


@replaces(Script.chances)
@expanded
def _chances(self: Any) -> Any:
    _require_pause(self)
    return list(zip(kept("options"), kept("odds"), strict=False))


@replaces(Script.play)
def _play(self: Any, move: Any) -> None:
    _require_pause(self)
    options = kept("options")
    if (place := place_of_move(move, options)) < 0:
        hand_over()
    note(ANSWER, code_at(options, place, provided().codec, True))
    _run(self)


@replaces(Script.question)
@expanded
def _question(self: Any) -> None:
    hand_over("question(), which is for people")
