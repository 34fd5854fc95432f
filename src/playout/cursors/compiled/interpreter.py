"""The interpreter runs `entry.py` for a simulation that compiled code cannot finish."""

import ctypes
from collections import ChainMap
from collections.abc import Callable
from typing import Any

from playout.contract.features import Features, read_features
from playout.contract.game import Game
from playout.contract.objects.anatomy import attributes
from playout.contract.objects.reach import reach_of
from playout.contract.objects.walking import digest
from playout.contract.positions import faithful_copy
from playout.contract.randomness import drawing_from, shared_generator_for, shared_generators
from playout.contract.traits import Traits
from playout.contract.values import code_of_value
from playout.cursors.compiled.book import Book
from playout.cursors.compiled.build import Build
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.generators import BorrowedGenerators
from playout.native.rng import LiveRng


class Interpreter:
    """The `facts` of `entry.py` in the interpreter: the build's `Facts`, with the methods that it calls."""

    def __init__(
        self,
        build: Build,
        book: Book,
        cursor: CompiledCursor,
        traits: Traits,
        features: Features | None,
        alarm: Any,
    ) -> None:
        vars(self).update(vars(build.facts))
        self.book, self.traits, self.draws = book, traits, build.draws
        self._build, self._cursor, self._features, self._alarm = build, cursor, features, alarm
        self._dice = BorrowedGenerators(build, build.draws or build.facts.redrawn)
        self.reseed, self.is_direct = self._dice.reseed, build.is_direct
        self.state: Any = None
        self.played: list[Any] = []
        self.new_root: Game | None = None

    def run(self, function: Callable[[Any, CompiledCursor, Any], Any], root: Game) -> Any:
        """From the root if the cursor has a new trail, and otherwise from where the last call ended."""
        if self._cursor.played < 0:
            self.state, self.played = self.copy(root), []
        with self._dice.borrowed(), drawing_from(LiveRng(self._cursor.luck)):
            return function(self.state, self._cursor, self)

    def copy(self, state: Game) -> Game:
        return faithful_copy(state, None if self.traits.foresees_draws else shared_generator_for)

    def remember(self, code: int, move: Any) -> None:
        self.book.remember(code, move)
        if self._build.is_direct and code in self.book.moves:
            self._alarm.value = True  # compiled code would take the code for another move

    def is_decodable(self, code: int) -> bool:
        return self._build.is_direct and code not in self.book.moves

    def make_root(self, state: Game) -> None:
        self.new_root = self.copy(state)

    def write_features(self, state: Game) -> bool:
        row = read_features(state, self._features).tobytes()
        ctypes.memmove(self._cursor.evaluation.row, row, len(row))
        return True

    def looks_digest(self, state: Game) -> int:
        return code_of_value(attributes(state))

    def position_digest(self, state: Game) -> int:
        if self._build.facts.script and not self.traits.redrawn:
            return 0  # the interpreter cannot see all that a waiting step holds, and proofs rest on this
        shared = ChainMap(reach_of(type(state)).shared, {id(one): one for one in shared_generators()})
        return int.from_bytes(digest(state, shared), signed=True)
