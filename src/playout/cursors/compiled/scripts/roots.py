"""The interpreter's side of a compiled script: from a paused position to a `Track`, and back."""

import ctypes
import functools
import random
from collections.abc import Sequence
from typing import Any

from playout.compiler.runtime.digests import float_bits
from playout.compiler.runtime.primitives import DICE_WORDS
from playout.compiler.runtime.random_numbers import Dice, words_at
from playout.contract.game import Game
from playout.contract.objects.copying import copy_of
from playout.contract.randomness import drawing_from, shared_generator_for
from playout.contract.scripts import luck
from playout.contract.scripts.pause import Answer, Pause, Redraw
from playout.contract.scripts.running import Observer, rewind, run_on
from playout.cursors.compiled.codes import Codec
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.listing import move_for
from playout.cursors.compiled.scripts import track as tracks
from playout.cursors.compiled.scripts.options import code_at
from playout.cursors.compiled.scripts.secrets import ANOTHER_SEATS, may_deal_first
from playout.cursors.compiled.scripts.track import Track
from playout.native import structs
from playout.native.rng import LiveRng, Rng
from playout.native.structs import address_of, ints_at
from playout.native.workspace import Floorplan, Workspace

_WORD = (1 << 64) - 1


def is_waiting(state: Game) -> bool:
    return isinstance(vars(state).get("_pause"), Pause)


def as_packed(state: Game) -> Game:
    """What lies on the heap for a position. Of a script, that is the start of its step."""
    if is_waiting(state):
        state.moves()  # a redraw for another seat takes full effect only when the options are wanted
        rewind(state := copy_of(state, lambda generator: generator))
    return state


class Log:
    """A paused script's log, in the form that machine code reads."""

    def __init__(self, state: Any, codec: Codec, generators: Sequence[Any]) -> None:
        """`generators` are the program's."""
        self.problem = ""  # why only the interpreter can follow it
        self._lucks: list[Any] = []  # the memory that events point to
        events: list[tuple[int, int]] = []
        answers, sources = iter(_codes_of_answers(state, codec)), luck.Luck(state, state._pause.sources)
        for event in state._pause.log:
            if isinstance(event, Answer):
                events.append((tracks.ANSWER, next(answers)))
            elif isinstance(event, Redraw):
                events.append((tracks.REDRAW + event.seat, event.seed))
                if event.early and event.early.player != event.seat:
                    self.problem = ANOTHER_SEATS
            elif words := _luck_words(event, sources, generators):
                self._lucks.append(words)
                # Machine code sets the luck before it gives the answer that the draws follow.
                events.insert(-1, (tracks.DRAWS if events else tracks.FIRST_DRAWS, address_of(words)))
            else:
                self.problem = "the waiting step has drawn from a generator that compiled code lacks"
        self.length = len(events)
        self.words = (ctypes.c_int64 * (2 * self.length))(*(word for event in events for word in event))


class _Coder(Observer):
    def __init__(self, codec: Codec) -> None:
        self._codec, self.codes = codec, list[int]()

    def at_answer(self, options: Sequence[Any], place: int) -> None:
        self.codes.append(code_at(options, place, self._codec, True))


def _codes_of_answers(state: Any, codec: Codec) -> list[int]:
    """An object's code goes by how it looked at the time, so the step is run again."""
    coder = _Coder(codec)
    if state._pause.chosen:
        pause = rewind(twin := copy_of(state))
        with drawing_from(Rng(0)):
            run_on(twin, pause, has_chance=pause.has_chance, observer=coder)
    return coder.codes


def _luck_words(draws: luck.Draws, sources: luck.Luck, generators: Sequence[Any]) -> Any:
    entries: dict[int, Any] = {}
    for place, state in draws.states:
        generator = sources.generator(place)
        if type(source := sources.sources[place]) is int and source == luck.SUPPLIED:
            entries[tracks.SUPPLIED] = state
            continue
        # One in the position stands for a shared one. The interpreter makes any draw that the code does not.
        for stand_in in (generator, shared_generator_for(generator)):
            if numbers := [number for number, other in enumerate(generators) if other is stand_in]:
                if numbers[0] in entries:
                    return None
                entries[numbers[0]] = generator, state
                break
    words = (ctypes.c_int64 * (1 + (1 + DICE_WORDS) * len(entries)))(len(entries))
    for at, (number, given) in enumerate(entries.items()):
        first = 1 + (1 + DICE_WORDS) * at
        words[first] = number
        if number == tracks.SUPPLIED:
            words[first + 1] = given
        elif not _write_dice(address_of(words) + 8 * (first + 1), *given):
            return None
    return words


def _write_dice(address: int, generator: Any, state: Any) -> bool:
    dice = Dice.from_address(address)
    if isinstance(generator, random.Random):
        (*words, dice.drawn), spare = state[1:]
        dice.has_spare, dice.spare = spare is not None, float_bits(spare or 0.0)
    elif isinstance(state, dict) and "has_gauss" in state and state["bit_generator"] == "MT19937":
        words = [*state["state"]["key"].tolist(), float_bits(state["gauss"])]
        dice.drawn, dice.has_spare = state["state"]["pos"], state["has_gauss"]
    elif isinstance(state, dict) and state["bit_generator"] == "PCG64":
        halves = state["state"]["state"], state["state"]["inc"]
        words, dice.drawn = [half >> shift & _WORD for half in halves for shift in (0, 64)], 1
        dice.has_spare, dice.spare = state["has_uint32"], state["uinteger"]
    else:
        return False
    dice.is_given = 1
    structs.write(ints_at(words_at(address)), words)
    return True


class TrackMemory:
    """One thread's `Track`."""

    def __init__(self, cursor: CompiledCursor) -> None:
        self._workspace = Workspace(_floorplan())
        self._track, cursor.track = self._workspace.record, self._workspace.address

    def load(self, log: Log, start: Log | None) -> None:
        """Take a root's log, and that of the position at which each game of self-play begins."""
        track, self._logs = self._track, (log, start)
        track.latest.size = track.root.size = track.is_from_start = 0
        track.root_length = track.given_length = log.length
        ctypes.memmove(address_of(track.log), log.words, 16 * log.length)
        if start:
            track.start_log, track.start_length = address_of(start.words), start.length

    def prepare_deals(self, state: Any) -> None:
        self._track.may_deal_first = may_deal_first(state)

    def is_from_start(self) -> bool:
        return bool(self._track.is_from_start)


@functools.cache
def _floorplan() -> Floorplan[Track]:
    room = tracks.CHECKPOINT_ROOM
    return Floorplan(Track, {}, {"log": 16 * tracks.MOST_EVENTS, "latest": room, "root": room})


def move_to_root(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    """Play, in the interpreter, what self-play has added to the root's log."""
    track = Track.from_address(cursor.track)
    for event in range(track.given_length, track.root_length):
        kind, value = track.log[2 * event], track.log[2 * event + 1]
        if kind == tracks.ANSWER:
            game.play(move_for(game, facts, value))
            continue
        cursor.luck.state = value
        if kind == tracks.SEED:
            facts.reseed(value)
        else:
            game.resample(kind - tracks.REDRAW, LiveRng(cursor.luck))
