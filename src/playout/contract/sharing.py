"""Catches changes to what positions share. A cache may change, but nothing on which the game depends."""

import contextlib
import time
from collections.abc import Callable, Container, Sequence
from typing import Any, Self

from playout.contract import glue, randomness, turns, validation
from playout.contract.errors import GameError
from playout.contract.game import Game
from playout.contract.objects.anatomy import ATOMS, attributes
from playout.contract.objects.reach import reach_of
from playout.contract.objects.snapshots import Record, Snapshot, can_change, changed, weight
from playout.contract.objects.walking import Visit, walk
from playout.contract.random_games import RandomGame
from playout.contract.traits import Traits
from playout.contract.values import canonical
from playout.contract.watchdog import finding_line
from playout.native.rng import Rng

_MOST_WATCHED = 200_000  # by `weight`. What is bigger, such as a model, is taken to be shared on purpose
_TRIAL_GAMES, _TRIAL_MOVES, _TRIAL_SECONDS = 24, 200, 0.5
_RIVAL_MOVES = 4  # from each position but the first, where a rival plays a whole trial game


def common_parts(state: Game, twin: Game, ignored: Container[str] = ()) -> list[Record]:
    """Snapshots of what a state and its copy both hold, unless the rules can name it."""
    skipped = reach_of(type(state)).shared
    left_out = {id(value) for name, value in attributes(state).items() if name in ignored}
    theirs, room, found = {id(visit.value) for visit in walk(twin, skipped)}, _MOST_WATCHED, list[Record]()
    for visit in walk(state, skipped, lambda value: id(value) not in left_out):
        is_watched = id(visit.value) in theirs and id(visit.value) not in left_out and can_change(visit)
        if is_watched and weight(visit) <= room:
            room -= weight(visit)
            found.append(Snapshot.of(visit))
    return found


class SharedParts:
    """Watches what a game's own `copy` shares with the original."""

    def __init__(self, state: Game, twin: Game, ignored: Container[str] = ()) -> None:
        self._game = type(state).__name__
        if twin is state or type(twin) is not type(state):
            returned = "self" if twin is state else type(twin).__name__
            advice = "" if twin is state else f" {glue.COPY.format(name=self._game)}"
            raise GameError(
                f"{self._game}.copy() returned {returned}. It must return a new {self._game}.{advice}"
            )
        self._watched = [] if type(state).copy is Game.copy else common_parts(state, twin, ignored)

    def __bool__(self) -> bool:
        return bool(self._watched)

    def verify(self) -> None:
        """If a shared part has changed, put it back as it was and raise."""
        if spoilt := changed(self._watched):
            path = spoilt[0].path()
            _restore(spoilt)
            raise GameError(
                f"{self._game}.copy() shares `{path}` with the original, so a move in one changes "
                "both. Copy it all the way down, or delete copy(): the inherited one does that."
            )


class Guard:
    """Raises if play in its block changes something shared on which the game depends.

    That is what the rules can name, and `more`.
    """

    def __init__(self, root: Game, traits: Traits, more: list[Record] | None = None) -> None:
        self._root, self._traits, self._more = root, traits, more or []
        self._reach = reach_of(type(root))
        self._touched: dict[int, Record] = {}

    def __enter__(self) -> Self:
        self._reach.refresh()
        self._more[:] = [record if record.holds() else record.again() for record in self._more]
        with self._reach.lock:
            self._reach.searches += 1
        return self

    def glance(self) -> None:
        """Note what has changed so far, since it may change back. One search of a game need do this."""
        if not self._reach.has_been_guarded:
            self._note_changes()

    def _note_changes(self) -> None:
        self._touched |= {id(record): record for record in (*self._reach.changed(), *changed(self._more))}

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        try:
            if error is None or isinstance(error, Exception):
                self.judge()
        except GameError as cause:
            # It explains strange faults, but the game's own exceptions come through as they are.
            if error is None or isinstance(error, GameError):
                raise
            error.add_note(f"A likely cause: {cause}")
        finally:
            with self._reach.lock:
                self._reach.searches -= 1

    def judge(self) -> None:
        """Raise now if the play so far has changed such a thing."""
        self._note_changes()
        if self._touched or self._reach.has_blind_spots:
            with self._reach.lock:
                self._require_harmless([*self._touched.values()])
            self._touched = {}
        self._reach.has_been_guarded = True

    def _require_harmless(self, touched: list[Record]) -> None:
        reach, traits = self._reach, self._traits
        path = touched[0].path() if touched else "something that the rules can name"
        present = [record.again() for record in touched]
        is_alone = reach.searches == 1  # or else taking a change back would pull a cache from under another

        def take_back(*, anyway: bool = False) -> None:
            if is_alone or anyway:
                _restore(changed([*reach.records, *self._more]))

        if _depends_on_others(self._root, traits, take_back):
            take_back(anyway=True)
            line, moves = _first_change(self._root, touched[0]) if touched else ("", [])
            take_back(anyway=True)
            raise GameError(
                f"{traits.name} changes `{path}`, which all of its positions share, and plays differently "
                "afterwards. Keep what changes in an attribute that __init__ makes for each game, with "
                f"copy.deepcopy if it starts from a global.{line and f' The change is at {line}.'}",
                moves,
            )
        if hasattr(self._root, "_playout_play_on"):
            _refuse_repeated_changes(self._root, touched, traits, take_back)
        take_back()
        if is_alone:
            _restore(present)
        # They are harmless caches, and need no more watching.
        for records in (reach.records, self._more):
            records[:] = [record for record in records if id(record) not in self._touched]
        reach.has_blind_spots = False


def _refuse_repeated_changes(
    root: Game, touched: list[Record], traits: Traits, take_back: Callable[..., None]
) -> None:
    """A script's step runs again for each choice. That leaves a cache as it is, but spoils a log."""
    deadline = time.monotonic() + _TRIAL_SECONDS
    for seed in range(_TRIAL_GAMES if touched else 0):
        for _ in range(2):
            earlier = [record.again() for record in touched]
            transcript(randomness.with_fresh_luck(root, seed), traits, seed)
        for record in changed(earlier):
            line, moves = _first_change(root, record.again())
            if line and "-packages" not in line:  # a library's own counts are beyond the user's reach
                take_back(anyway=True)
                raise GameError(
                    f"{traits.name}.step() changes `{record.path()}`, which is outside the game, at {line}. "
                    "A step is run again for each choice, so keep what it changes in an attribute.",
                    moves,
                )
        if time.monotonic() > deadline:
            break


def _first_change(root: Game, record: Record) -> tuple[str, list[Any]]:
    """The line that makes a change, and the moves of a random game that lead there."""
    deadline = time.monotonic() + _TRIAL_SECONDS
    for seed in range(_TRIAL_GAMES if record.holds() else 0):
        game = RandomGame(randomness.with_fresh_luck(root, seed), Rng(seed), _TRIAL_MOVES)
        with contextlib.suppress(Exception), randomness.following(root, Rng(seed)):
            with finding_line(lambda: not record.holds()) as lines:
                for _ in game:
                    if lines or time.monotonic() > deadline:
                        break
            if lines:
                return lines[0], game.played
    return "", []


def _restore(records: Sequence[Record]) -> None:
    for record in records:
        record.restore()


def _depends_on_others(root: Game, traits: Traits, reset: Callable[[], None]) -> bool:
    """Whether a game goes another way when other games are played before it and beside it."""

    def told(seed: int, has_rivals: bool = False) -> list[Any]:
        return transcript(randomness.with_fresh_luck(root, seed), traits, seed, has_rivals=has_rivals)

    deadline = time.monotonic() + _TRIAL_SECONDS
    for seed in range(_TRIAL_GAMES):
        after_others = told(seed, has_rivals=True)
        reset()
        alone = told(seed)
        beside_others = told(seed, has_rivals=True)
        has_raised = isinstance(alone[-1], type)  # as when a server is down
        if not (has_raised or alone == after_others == beside_others):
            reset()
            # A game that never repeats itself gives no evidence, unless it is a change that cannot be undone.
            return alone == told(seed) or not reach_of(type(root)).makes_luck
        if time.monotonic() > deadline:
            break
    return False


def transcript(state: Game, traits: Traits, seed: int, *, has_rivals: bool = False) -> list[Any]:
    """Play a random game, and list what a search would be told. Rivals play on from each of its positions."""
    told: list[Any] = []
    rng = Rng(seed)
    try:
        while len(told) < _TRIAL_MOVES and (not told or told[-1][0] is not None):
            if has_rivals:
                _play_rival(state, traits, len(told), _RIVAL_MOVES if told else _TRIAL_MOVES)
            with randomness.following(state, Rng(rng.integers(randomness.SEEDS))):
                told.append(_step(state, traits, rng))
    except Exception as error:
        told.append(type(error))
    return told


def _step(state: Any, traits: Traits, rng: Rng) -> tuple[Any, ...]:
    """Make a random move. The answer starts with None if the game is over."""
    if state.is_over():
        return None, validation.final_scores(state, traits)
    estimate = state.evaluate(0) if "evaluate" in traits.hooks else traits.running_score and state.score(0)
    player, moves = state.player, turns.options(state, validation.turn_of(state, traits), 0)
    # Objects may be in a set, whose order goes by their addresses.
    moves = sorted(moves, key=canonical) if player >= 0 else []
    validation.play(
        state, moves[rng.integers(len(moves))] if moves else turns.random_move(state, traits, rng)
    )
    return player, estimate, len(moves), [move for move in moves if type(move) in ATOMS]


def _play_rival(state: Game, traits: Traits, seed: int, longest: int) -> None:
    rival, rng = randomness.with_fresh_luck(state, seed), Rng(~seed)
    with contextlib.suppress(Exception), randomness.following(rival, rng):
        for _ in range(longest):
            if _step(rival, traits, rng)[0] is None:
                break


def held_by_name(state: Game) -> dict[int, Visit]:
    """The objects that a position holds, that the rules can also name, and that may change."""
    shared = reach_of(type(state)).shared
    visits = walk(state, enters=lambda value: value is state or id(value) not in shared)
    return {
        id(one.value): one for one in visits if id(one.value) in shared and one.holder and can_change(one)
    }
