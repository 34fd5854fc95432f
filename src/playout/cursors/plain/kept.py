"""Runs a game in the interpreter. Each position of the tree is kept, so no move is played twice."""

import itertools
import threading
import zlib
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import Any, NamedTuple

from playout.contract import lines, turns, validation
from playout.contract.cursor import Call, Rules, Walker
from playout.contract.dice import NO_MOVE
from playout.contract.features import Features
from playout.contract.game import Game
from playout.contract.objective import Objective, Tally
from playout.contract.objects.pairing import holds_part_of
from playout.contract.solutions import Sighting, Solution
from playout.contract.traits import Traits
from playout.contract.validation import Turn
from playout.contract.values import canonical
from playout.cursors.plain.calls import Calls, InterpretedRules, InterpretedWalker
from playout.cursors.plain.whole_lines import WholeLineRules
from playout.native import structs

# A move's code is its menu's number, a hash of the move for RAVE, and its place in that menu. So a code
# also names the position that the move leads to.
_MENU_SHIFT, _LABEL_SHIFT = 32, 16
_PLACE_MASK = (1 << _LABEL_SHIFT) - 1
_FIRST_ROOT = 0
_BOOKKEEPING_BYTES = 200  # for each position: its entry here, and its share of the menus
_CLOSELY_MEASURED, _MEASURED_ONE_IN = 8, 16  # the first few positions are sized, then one in 16
_STEPS_UP, _STEPS_DOWN = 2, 8  # the estimate of their size rises quickly, and falls slowly


class _Menu(NamedTuple):
    """The legal moves of a position. `identity` is its key, or else the code that leads to it."""

    identity: Any
    number: int
    codes: Sequence[int]
    state: Game
    turn: Turn
    moves: list[Any]
    odds: Sequence[float]
    places: dict[str, int] | None  # of the moves sampled so far, by their text


class PlainRules(InterpretedRules):
    label_mask = _PLACE_MASK << _LABEL_SHIFT

    def __init__(
        self,
        state: Game,
        traits: Traits,
        objective: Objective,
        features: Features | None,
        *,
        keys: bool,
        labels: bool,
    ) -> None:
        super().__init__(state, traits, objective, features)
        self._keys, self._labels = keys, labels
        self._position_bytes = _BOOKKEEPING_BYTES + self.positions.bytes_apart(state, self.root)
        self.root_code = _FIRST_ROOT
        self._states: dict[int, Game] = {_FIRST_ROOT: self.root}
        self._tallies = {_FIRST_ROOT: objective.tally(traits)}
        self._menus: dict[int, _Menu] = {}
        self._menu_of: dict[Any, int] = {}  # numbers, by identity
        self._numbers = itertools.count(1)
        self._in_progress: dict[int, threading.Lock] = {}
        self._sampling = threading.Lock()
        self._saved_samples: dict[int, list[Any]] = {}

    def walker(self, seed: int) -> Walker:
        return InterpretedWalker(self, seed, PlainCalls)

    def move(self, code: int) -> Any:
        return self._menus[code >> _MENU_SHIFT].moves[code & _PLACE_MASK]

    def menu_with(self, code: int) -> _Menu:
        return self._menus[code >> _MENU_SHIFT]

    def root_moves(self) -> list[tuple[int, Any]]:
        menu = self.menu([])
        if menu.turn == Turn.SAMPLED:
            return []
        moves, is_borrowed = menu.moves, menu.state is not self.root and not self.traits.costly
        if is_borrowed and holds_part_of(menu.state, moves):  # the menu of a position with the same key
            moves = [*map(turns.carrier(menu.state, self.root, self.traits), moves)]
        return list(zip(menu.codes, moves, strict=True))

    def steps(self, line: Sequence[int]) -> lines.Steps:
        return [(self.menu_with(code).state, self.move(code)) for code in line]

    def line_of_root(self, line: Sequence[int]) -> list[Any]:
        return lines.joined(self.root, self.traits, self.steps(line))

    def encode(self, move: Any) -> int:
        return self.add_sample(self.menu([]), move)

    def states(self, line: Sequence[int]) -> list[Game]:
        return [self.root, *map(self.state, line)]

    def state(self, code: int) -> Game:
        """The position that a move leads to. If another thread is playing that move, wait for it."""
        if code in self._states:
            return self._states[code]
        if not self.is_threaded:
            return self._play(code)
        with self._in_progress.setdefault(code, threading.Lock()):
            state = self._states[code] if code in self._states else self._play(code)
        self._in_progress.pop(code, None)
        return state

    def has_played(self, code: int) -> bool:
        return code in self._states

    def _play(self, code: int) -> Game:
        menu = self.menu_with(code)
        if turns.is_value(move := self.move(code)):
            state, own = self.positions.copy(menu.state), move
        else:
            state, pairing = self.positions.paired_copy(menu.state)
            if (own := pairing.forth(move) if pairing else move) is move:
                own = turns.counterpart(state, self.traits, move, code & _PLACE_MASK)
        validation.play(state, own)
        self._states[code] = state
        # Positions may grow, so their size is measured again and again.
        if len(self._states) < _CLOSELY_MEASURED or not len(self._states) % _MEASURED_ONE_IN:
            size = _BOOKKEEPING_BYTES + self.positions.bytes_apart(state, menu.state)
            steps = _STEPS_UP if size > self._position_bytes else _STEPS_DOWN
            self._position_bytes += (size - self._position_bytes) // steps
        return state

    def tally(self, line: Sequence[int]) -> Tally | None:
        """The discounts and rewards so far at the end of a line, or None if the search needs none."""
        known = len(line) if self._tallies[self.root_code] else 0
        while known and line[known - 1] not in self._tallies:
            known -= 1
        tally = self._tallies[line[known - 1] if known else self.root_code]
        for code in line[known:] if tally else ():
            tally = self._tallies[code] = tally and tally.leave(self.menu_with(code).state)
        return tally

    def menu(self, line: Sequence[int], number: int | None = None) -> _Menu:
        """The menu at the end of a line. A saved tree dictates its `number`."""
        position = line[-1] if line else self.root_code
        state = self.state(position)
        identity = self._key(state, line) if self._keys else position
        if identity not in self._menu_of:
            number = number or next(self._numbers)
            self._menus[number] = self._read_menu(state, identity, number)
            self._menu_of.setdefault(identity, number)
        return self._menus[self._menu_of[identity]]

    def _key(self, state: Game, line: Sequence[int]) -> Any:
        """A node's values include the rewards on the way, so only lines with equal rewards may share it."""
        gained = (*validation.final_scores(state, self.traits),) if self.traits.running_score else None
        tally = self.tally(line)
        return validation.key(state), gained, tally and (tally.steps, tally.offsets)

    def _read_menu(self, state: Game, identity: Any, number: int) -> _Menu:
        turn = validation.turn_of(state, self.traits)
        if turn == Turn.SAMPLED:
            menu = _Menu(identity, number, (), state, turn, [], (), {})
            for move in self._saved_samples.pop(number, ()):
                self.add_sample(menu, move)
            return menu
        moves, odds = (
            (validation.distinct_moves(state), []) if turn == Turn.CHOICE else validation.outcomes(state)
        )
        codes: Sequence[int] = range(number << _MENU_SHIFT, (number << _MENU_SHIFT) + len(moves))
        if self._labels:
            codes = [code | _label(move) for code, move in zip(codes, moves, strict=True)]
        return _Menu(identity, number, codes, state, turn, moves, odds, None)

    def add_sample(self, menu: _Menu, move: Any) -> int:
        assert menu.places is not None
        text = canonical(move)
        with self._sampling:
            place = menu.places.setdefault(text, len(menu.moves))
            if place == len(menu.moves):
                menu.moves.append(move)
        return self._sample_code(menu, place)

    def codes_on(self, menu: _Menu) -> Sequence[int]:
        return menu.codes or [self._sample_code(menu, place) for place in range(len(menu.moves))]

    def _sample_code(self, menu: _Menu, place: int) -> int:
        return menu.number << _MENU_SHIFT | (_label(menu.moves[place]) if self._labels else 0) | place

    def restore_menu(self, line: Sequence[int], first_move: int) -> _Menu:
        """The menu of a saved node, under the number that its codes hold."""
        number = first_move >> _MENU_SHIFT
        self._numbers = itertools.count(max(next(self._numbers), number + 1))
        return self.menu(line, number)

    def own_moves(self) -> dict[int, list[Any]]:
        return {number: menu.moves for number, menu in self._menus.items() if menu.turn == Turn.SAMPLED}

    def adopt_moves(self, moves: dict[int, list[Any]]) -> None:
        self._saved_samples = moves

    def keys_along(self, solution: Solution) -> Sequence[Hashable]:
        """With `evaluate`, a solution lies within the tree, and its moves may be slow to play again."""
        line: list[int] = []
        for move in solution.moves if "evaluate" in self.traits.hooks else ():
            menu = self.menu(line)
            place = turns.place_among(menu.moves, move)
            if place is None or not self.has_played(code := self.codes_on(menu)[place]):
                break
            line.append(code)
        if len(line) < len(solution.moves):
            return super().keys_along(solution)
        return lines.keys_of(lambda: self.states(line)[:-1], self.traits)

    def for_whole_lines(self) -> Rules:
        whole = WholeLineRules(self.root, self.traits, self.objective)
        whole.root, whole.positions = self.root, self.positions
        return whole

    def position_bytes(self) -> int:
        return self._position_bytes

    def after(self, code: int | None) -> "PlainRules":
        later = object.__new__(type(self))
        code = self.root_code if code is None else code
        vars(later).update(vars(self), root=self.state(code), root_code=code)
        later._tallies = {code: self.objective.tally(self.traits)}
        self.verify()
        return later

    def at(self, state: Game, objective: Objective) -> "PlainRules":
        self.verify()
        return PlainRules(state, self.traits, objective, self.features, keys=self._keys, labels=self._labels)

    def start_anew(self, code: int) -> None:
        """Make a position the root, and forget all others."""
        self.root = self.state(code)
        self.root_code, self._states, self._menus, self._menu_of = code, {code: self.root}, {}, {}
        self._tallies = {code: None}

    def keep_only(self, codes: Callable[[], Collection[int]]) -> None:
        numbers = {code >> _MENU_SHIFT for code in codes()}
        self._menus = {number: self._menus[number] for number in numbers}
        self._menu_of = {menu.identity: number for number, menu in self._menus.items()}
        kept = {code: state for code, state in self._states.items() if code >> _MENU_SHIFT in numbers}
        self._states = kept | {self.root_code: self.root}


def _label(move: Any) -> int:
    """A hash of a move that is the same in every position, which RAVE needs."""
    number = move if type(move) is int else zlib.crc32(canonical(move).encode())
    return (number & _PLACE_MASK) << _LABEL_SHIFT


class PlainCalls(Calls):
    rules: PlainRules
    keeps_positions = True
    label = staticmethod(_label)

    def __init__(self, rules: PlainRules, walker: Walker) -> None:
        super().__init__(rules, walker)
        self._has_tally = rules.tally([]) is not None
        self._dice = None if rules.traits.costly else rules.positions.dice_watch()
        self._best_tested: Sighting | None = None

    def halt_when(self, test: Callable[[], bool] | None) -> None:
        super().halt_when(test)
        if self._dice:
            self._dice.has_drawn()  # a run begins or ends, and what is drawn between runs is not the game's

    def look_for_dice(self, state: Game, played: list[Any]) -> None:
        dice = self._dice
        if not dice or not ((has_drawn := dice.has_drawn()) or dice.is_blind):
            return
        if has_drawn and not (played and dice.is_wary):
            dice.is_wary = True
            dice.test_move(*self._latest_move())
        if played:
            best = next(iter(self.shelf.sightings), None)
            is_reported, self._best_tested = best is not self._best_tested, best
            dice.after_line(state, played, has_drawn=has_drawn, is_reported=is_reported)
        elif not self.cursor.length:
            dice.after_move(*self._latest_move())

    def _latest_move(self) -> tuple[Game, Any]:
        if not (length := self.cursor.length):
            return self.rules.root, NO_MOVE
        return self.rules.menu_with(code := self.trail[length - 1]).state, self.rules.move(code)

    def by_call(self) -> dict[Call, Callable[[], None]]:
        return super().by_call() | {Call.MOVE_ROOT: self._move_root}

    def _move_root(self) -> None:
        try:
            self.rules.start_anew(self.codes()[-1])
        except Exception as error:
            self.blame(error, [])
            raise

    def codes(self) -> list[int]:
        return structs.read(self.trail, self.cursor.length)

    def line(self) -> list[Any]:
        return [*map(self.rules.move, self.codes())]

    def way_to_root(self, played: list[Any], depth: int) -> Callable[[], list[Any]]:
        rules, codes, pairing = self.rules, structs.read(self.trail, depth), self.tracer.latest
        root, traits, steps = rules.root, rules.traits, rules.steps(codes)
        end = rules.state(codes[-1]) if codes else root
        return lambda: lines.joined(
            root, traits, steps, end, [*map(pairing.back, played)] if pairing else played
        )

    def reach(self) -> tuple[Game, Tally | None]:
        cursor, rules = self.cursor, self.rules
        code = self.trail[cursor.length - 1] if cursor.length else rules.root_code
        dice = self._dice if self._dice and self._dice.is_wary and not rules.has_played(code) else None
        state = rules.state(code)
        if dice:
            dice.after_move(*self._latest_move())
        cursor.position_bytes = rules.position_bytes()
        return state, rules.tally(self.codes()) if self._has_tally else None

    def report_moves(self, state: Game, tally: Tally | None) -> None:
        cursor, rules, length = self.cursor, self.rules, self.cursor.length
        # Only a tally needs more of the line than its last move.
        menu = rules.menu(self.codes() if tally or not length else [self.trail[length - 1]])
        codes, moves = menu.codes, menu.moves if menu.codes else []
        if cursor.wants_sample:
            moves = [self.sample(menu.state)]
            codes = [rules.add_sample(menu, moves[0])]
        elif not codes:
            # A node of sampled moves has no move yet, but its first edge must name this menu.
            self.moves[0] = menu.number << _MENU_SHIFT
        cursor.key, cursor.turn, cursor.count = menu.number, menu.turn, len(codes)
        cursor.player = 0 if menu.odds else menu.state.player
        structs.write(self.moves, codes)
        if menu.odds:
            structs.write(cursor.probabilities, menu.odds)
        else:
            self.report_weights(menu.state, tally, moves)
