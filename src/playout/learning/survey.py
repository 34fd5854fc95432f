"""Plays random games to decide how a model should read each part of a position.

A part is named by its *path*, a hash of the attribute names that lead to it. `InputForm` lists the ways to
read one.
"""

import collections
import enum
import itertools
import numbers
import operator
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple

from playout.api.live_game import LiveGame, searches_by_seat
from playout.contract import turns, validation
from playout.contract.errors import GameError
from playout.contract.fingerprints.invariants import SEQUENCES
from playout.contract.game import Game
from playout.contract.inputs import DEEPEST, ITEMS, LEAST_WHOLE, MOST_WHOLE, InputForm, joined
from playout.contract.objects.anatomy import attributes
from playout.contract.random_games import RandomGame
from playout.contract.traits import Traits
from playout.contract.validation import Turn
from playout.contract.values import after_name, has_attributes
from playout.native.rng import Rng

_GAMES, _MOVES = 24, 3000  # at most, but the last game is finished
_PARTS = 150_000  # the most values to look at. After that, games are played but not watched
_LARGEST_READ_CONSTANT = 16  # a larger part that never varies is skipped. A small one may vary later
_FEW_KINDS = 8  # of items, for a list that changes at its end to be read as a stack
_FEW_TEXTS = 32  # with more, a text is read letter by letter
_WIDEST_SMALL_BOARD = 24  # bits. Up to here, an int is as likely a count as a bitboard
_EVEN_USE = 0.3  # a bitboard uses the top bit of each four at least this often, for each use of the lowest
_MOST_INTS = 4000  # at one path, that are looked at
_MANY_KEYS, _UNREPEATED_SHARE = 100, 0.9  # keys never recur if they are more, and this share is distinct
_HISTORY_GROWTH = 0.8  # a list that grows with this share of the moves is their record


class Survey(NamedTuple):
    forms: dict[int, InputForm]
    scores: list[float]  # of all seats, at the ends of the games
    decisions: float  # the mean number in a game
    widest: int  # the most legal moves in a position
    positions: list[list[Game]]  # of each game, the first ones. They are kept only for a policy


def survey(starts: Sequence[Game]) -> Survey:
    """It takes no seed, so that learning that goes on from a saved model reads the game as before."""
    watcher, rng, scores, lengths, widest = _Watcher(), Rng(0), list[float](), list[int](), 1
    moves, positions = 0, list[list[Game]]()

    def play(_: Game, move: Any) -> None:
        live.play(move)

    while len(lengths) < min(len(starts), 2) or (len(lengths) < _GAMES and moves < _MOVES):
        live, decisions = LiveGame(starts[len(lengths) % len(starts)], len(lengths)), 0
        watcher.begin_game()
        positions.append([])
        # Only a second setup can show which parts of a position are its map.
        most_parts = _PARTS // 2 if len(starts) > 1 and not lengths else _PARTS
        with RandomGame(live.state, rng, validation.LONGEST_GAME, play=play) as game:
            for state in game:
                if watcher.parts < most_parts:
                    watcher.look_at(state)
                    if searches_by_seat(live.traits):
                        positions[-1].append(state.copy())
                for _, moves_there in choices_in(state, live.traits):
                    decisions, widest = decisions + 1, max(widest, len(moves_there))
            if not live.state.is_over():
                raise GameError(
                    f"{live.traits.name} is not over after {len(game.played):,} random moves, and a model "
                    "learns from whole games. Have is_over() stop at a limit."
                )
            scores += validation.final_scores(live.state, live.traits)
        lengths.append(decisions)
        moves += len(game.played)
    return Survey(watcher.forms(), scores, max(statistics.fmean(lengths), 1), widest, positions)


def choices_in(state: Game, traits: Traits) -> list[tuple[int, list[Any]]]:
    """Each seat that has to choose here, with its moves."""
    turn = validation.turn_of(state, traits)
    if turn == Turn.CHANCE:
        return []
    seats = range(traits.players) if turn == Turn.SIMULTANEOUS else [int(state.player)]
    return [(seat, turns.options(state, turn, seat)) for seat in seats]


class _Sequence(tuple[Any, ...]):
    """The items of a list or tuple, as they were."""


class _Watcher:
    """Keeps what each path has held in each position, in a form that can be compared and hashed."""

    def __init__(self) -> None:
        self.parts = 0
        self._games: list[list[dict[int, list[Any]]]] = []
        self._links: set[int] = set()  # the paths that lead back to an owner's class, or too deep
        self._sizes: dict[int, int] = {}  # by path, the most values that it has held
        self._large_ints: dict[int, list[int]] = collections.defaultdict(list)

    def begin_game(self) -> None:
        self._games.append([])

    def look_at(self, state: Game) -> None:
        self._held: dict[int, list[Any]] = collections.defaultdict(list)
        self._fields(state, 0, (type(state),), DEEPEST)
        self._games[-1].append(self._held)

    def _fields(self, owner: Any, path: int, owners: tuple[type, ...], depth: int) -> tuple[Any, ...]:
        fields = sorted(attributes(owner).items())
        return tuple(
            self._frozen(value, joined(path, after_name(0, name)), owners, depth) for name, value in fields
        )

    def _frozen(self, value: Any, path: int, owners: tuple[type, ...], depth: int) -> Any:
        self.parts += 1
        if isinstance(value, numbers.Integral) and not LEAST_WHOLE <= int(value) <= MOST_WHOLE:
            self._large_ints[path].append(int(value))
        if value is None or isinstance(value, numbers.Number | enum.Enum):
            return value
        before, below = self.parts, joined(path, ITEMS)
        frozen: Any = None
        if isinstance(value, str):
            frozen = value
        elif not depth or type(value) in owners:
            self._links.add(path)
            return None
        elif hasattr(value, "flat"):
            frozen, self.parts = value.tobytes(), self.parts + value.size // 64
            before -= value.size
        elif isinstance(value, SEQUENCES):
            frozen = _Sequence(self._frozen(item, below, owners, depth - 1) for item in value)
        elif isinstance(value, Mapping):
            items = value.items()
            frozen = frozenset(
                (_key(key), self._frozen(item, below, owners, depth - 1)) for key, item in items
            )
        elif isinstance(value, Set):
            frozen, self.parts = frozenset((_key(item), None) for item in value), self.parts + len(value)
        elif has_attributes(type(value)):
            frozen = (type(value), self._fields(value, path, (*owners, type(value)), depth - 1))
        self._sizes[path] = max(self._sizes.get(path, 0), self.parts - before)
        self._held[path].append(frozen)
        return frozen

    def forms(self) -> dict[int, InputForm]:
        forms = {path: self._form(path) for path in self._sizes}
        forms |= dict.fromkeys(self._links, InputForm.SKIPPED)
        # A history is redundant only beside something else that shows the position.
        others = [path for path in self._sizes if forms[path] != InputForm.HISTORY and self._varies(path)]
        histories = [path for path, form in forms.items() if form == InputForm.HISTORY]
        within = {joined(path, ITEMS) for path in histories}
        if not set(others) - within:
            forms |= dict.fromkeys(histories, InputForm.STACK)
        forms = {path: _form_of_ints(values) for path, values in self._large_ints.items()} | forms
        return {path: form for path, form in forms.items() if form != InputForm.USUAL}

    def _positions(self, path: int) -> Iterator[list[Any]]:
        return (position.get(path, []) for game in self._games for position in game)

    def _varies(self, path: int) -> bool:
        return any(one != other for one, other in itertools.pairwise(self._positions(path)))

    def _form(self, path: int) -> InputForm:
        if not self._varies(path):
            return InputForm.SKIPPED if self._sizes[path] > _LARGEST_READ_CONSTANT else InputForm.USUAL
        values = {value for position in self._positions(path) for value in position}
        if all(isinstance(value, str) for value in values):
            return InputForm.SPELLED if len(values) > _FEW_TEXTS else InputForm.USUAL
        if all(isinstance(value, frozenset) for value in values):
            return InputForm.SKIPPED if self._never_recurs(path, lambda pair: pair[0]) else InputForm.USUAL
        lists = [value for value in values if isinstance(value, _Sequence)]
        if len(lists) < len(values) or not self._changes_length(path):
            return InputForm.USUAL
        return self._form_of_lists(path, lists)

    def _steps(self, path: int) -> Iterator[tuple[Any, Any]]:
        """Each value at the path, before and after a move."""
        for game in self._games:
            for before, after in itertools.pairwise(game):
                if len(before.get(path, ())) == len(after.get(path, ())):
                    yield from zip(before.get(path, ()), after.get(path, ()), strict=True)

    def _changes_length(self, path: int) -> bool:
        return any(len(before) != len(after) for before, after in self._steps(path))

    def _form_of_lists(self, path: int, lists: list[_Sequence]) -> InputForm:
        steps = [*self._steps(path)]
        changes_at_end = all(before[: len(after)] == after[: len(before)] for before, after in steps)
        growth = statistics.fmean(len(after) > len(before) for before, after in steps)
        is_alone = all(len(position) <= 1 for position in self._positions(path))
        if self._never_recurs(path, lambda item: item):
            return InputForm.SKIPPED
        if changes_at_end and is_alone and growth > _HISTORY_GROWTH:
            return InputForm.HISTORY
        is_stack = changes_at_end and len({item for items in lists for item in items}) <= _FEW_KINDS
        return InputForm.STACK if is_stack else InputForm.BAG

    def _never_recurs(self, path: int, part: Callable[[Any], Any]) -> bool:
        """Whether nearly every key or item is seen in one game only, as hashes of past positions are."""
        games = [
            {part(item) for position in game for value in position.get(path, ()) for item in value}
            for game in self._games
            if game
        ]
        distinct = len(set().union(*games))
        return len(games) > 1 and distinct > max(_MANY_KEYS, _UNREPEATED_SHARE * sum(map(len, games)))


def _form_of_ints(seen: list[int]) -> InputForm:
    """Tell bitboards from hashes, and from counts and packed digits. `seen` is in the order of play."""
    width = max(number.bit_length() + (number < 0) for number in seen)
    values = [number & ((1 << width) - 1) for number, _ in itertools.groupby(seen[:_MOST_INTS])]
    if width <= _WIDEST_SMALL_BOARD or len(values) < 2:
        return InputForm.USUAL
    # Half of a hash's bits are set, and half of them change with each move, to within 2.5 deviations.
    counts = [one.bit_count() for one in (*values, *map(operator.xor, values, values[1:]))]
    if statistics.fmean(abs(count - width / 2) < 1.25 * width**0.5 for count in counts) > 0.9:
        return InputForm.HASHED
    # Digits use their low bits far more than their high ones.
    lowest_bits = int("1" * (width // 4 + 1), 16)
    uses = [sum((value >> shift & lowest_bits).bit_count() for value in values) for shift in range(4)]
    return InputForm.BITS if uses[3] > _EVEN_USE * uses[0] else InputForm.USUAL


def _key(value: Any) -> Any:
    """A stand-in for a dict key or set member that is equal in copies of the position."""
    cls: Any = type(value)
    if not has_attributes(cls) or cls.__hash__ is not object.__hash__:
        return value
    return tuple(item for item in attributes(value).values() if isinstance(item, int | str))
