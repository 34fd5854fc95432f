"""All that a costly game has answered, by position. What is here is never asked again."""

import dataclasses
import hashlib
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from playout.contract import validation
from playout.contract.errors import UnsavableWarning
from playout.contract.game import Game
from playout.contract.literals import NotDataError, is_data, to_json
from playout.contract.objects.anatomy import attributes
from playout.contract.objects.comparing import same
from playout.contract.sharing import SharedParts
from playout.contract.traits import Traits, is_async
from playout.contract.values import canonical
from playout.cursors.costly.meter import Call, Meter
from playout.native.rng import Rng


class Position:
    """One position and its answers. It gets its `state` when its `move` is played, and never changes it."""

    __slots__ = ("__weakref__", "answers", "children", "move", "samples", "state", "twin")

    def __init__(self, move: Any = None, state: Game | None = None) -> None:
        self.move, self.state = move, state
        self.answers: dict[tuple[Any, ...], Any] = {}  # by member and arguments; a `prior` is its move's
        self.samples: list[Any] = []
        self.children: dict[str, list[Position]] = {}  # by the text of the move
        self.twin: Position | None = None  # an earlier one with the same key, which answers for both

    @property
    def shared(self) -> "Position":
        return self.twin or self

    def child(self, move: Any) -> "Position":
        alike = self.children.setdefault(canonical(move), [])
        for other in alike:
            # Data of one type with the same text is the same move, even if it has no usable `==`.
            if (
                other.move is move
                or (type(other.move) is type(move) and is_data(move))
                or same(other.move, move)
            ):
                return other
        alike.append(Position(move))
        return alike[-1]

    def all_children(self) -> list["Position"]:
        return [child for alike in [*self.children.values()] for child in alike]


class Ledger:
    __slots__ = ("_by_key", "_has_warned", "_shares", "meter", "origin", "shared_parts", "tools", "traits")

    def __init__(self, start: Game, traits: Traits, *, shares: bool) -> None:
        """If it `shares`, positions with one key have one set of answers."""
        self.traits, self.meter, self._shares = traits, Meter(), shares
        self.origin = _first_copy(start)
        # Tools are attributes that are not data, such as a client. Loading takes them from the given state.
        self.tools = {name for name, value in attributes(start).items() if not is_data(value)}
        self.shared_parts = SharedParts(start, self.origin, ignored=self.tools)
        self._by_key = weakref.WeakValueDictionary[Hashable, Position]()
        self._has_warned = False

    def answer(self, position: Position, member: str, *arguments: int) -> Any:
        """A member's answer, which is paid for only once. `arguments` is nothing, a seat, or a seed."""
        if self.traits.zero_sum and member in ("score", "evaluate") and arguments == (1,):
            return 0.0 - self.answer(position, member, 0)  # a plain minus would make -0.0 of a draw
        key = (member,) if member == "random_move" else (member, *arguments)
        is_identity = member == "key" or (member == "score" and self.traits.running_score)
        if key not in position.answers and not is_identity:
            position = self._answering(position)
        if key not in position.answers:
            given = [*map(Rng, arguments)] if member == "random_move" else arguments
            self._fetch(position, key, position, given)
        return position.answers[key]

    def known(self, position: Position, member: str, *arguments: int) -> Any:
        """An answer that is there already, or None."""
        if self.traits.zero_sum and arguments == (1,):
            rivals = self.known(position, member, 0)
            return None if rivals is None else 0.0 - rivals
        return (position.shared.answers | position.answers).get((member, *arguments))

    def prior(self, position: Position, move: Any) -> Any:
        position = self._answering(position)
        child = self._child(position, move)
        if ("prior",) not in child.answers:
            self._fetch(child, ("prior",), position, [move])
        return child.answers["prior",]

    def samples(self, position: Position) -> list[Any]:
        return self._answering(position).samples

    def sample(self, position: Position, seed: int) -> Any:
        """Pay for a new sampled move. It is kept even if the search has ended by the time it comes."""
        position, drawn = self._answering(position), []

        def keep(move: Any) -> None:
            drawn.append(move)
            position.samples.append(move)
            self._warn_unless_data(lambda: to_json(move))

        state: Any = position.state
        self._ask("sample_move", object(), lambda: False, lambda: state.sample_move(Rng(seed)), keep)
        return drawn[0]

    def play(self, position: Position, move: Any) -> Position:
        before = self._answering(position)
        child = self._child(before, move)
        if child.state is None:
            assert before.state is not None
            state: Any = before.state.copy()
            given = _in_new_containers(child.move)

            def keep(returned: Any) -> None:
                validation.require_played_in_place(state, returned)
                child.state = state
                self._warn_unless_data(lambda: to_json(self.data_of(state)))

            self._ask("play", child, lambda: child.state is not None, lambda: state.play(given), keep)
        return child

    def adopt(self, position: Position, move: Any, state: Game) -> bool:
        """Record `state` as what a move really leads to. False if the ledger had that state already."""
        child = self._child(self._answering(position), move)
        if child.state is not None and not self._differ(child.state, state):
            return False
        alike = position.shared.children[canonical(move)]
        alike[alike.index(child)] = Position(child.move, state.copy())
        return True

    def _differ(self, one: Game, other: Game) -> bool:
        return not same(self._without_tools(one), self._without_tools(other))

    def _without_tools(self, state: Game) -> dict[str, Any]:
        return {name: value for name, value in attributes(state).items() if name not in self.tools}

    def data_of(self, state: Game) -> dict[str, Any]:
        """The attributes that a file has to hold: all but the tools that are still as they were."""
        first = attributes(self.origin)
        return {
            name: value
            for name, value in attributes(state).items()
            if name not in self.tools or not _is_unchanged(value, first[name])
        }

    def register(self, position: Position) -> None:
        """File a position under its key. If another had that key first, make that one its `twin`."""
        answers, seats = position.answers, range(1 if self.traits.zero_sum else self.traits.players)
        # Positions with different running scores cannot share their answers.
        needed = [("key",), *(("score", seat) for seat in seats if self.traits.running_score)]
        if self._shares and position.state is not None and all(key in answers for key in needed):
            with self.meter.lock:
                identity = position.state.player, *(answers[key] for key in needed)
                first = self._by_key.setdefault(identity, position)
                position.twin = None if first is position else first

    def _answering(self, position: Position) -> Position:
        """The position that holds this one's answers: its twin, or itself. Finding out may take a call."""
        if self._shares and not position.twin and self.meter.may_call:
            self.answer(position, "key")
            for seat in range(self.traits.players if self.traits.running_score else 0):
                self.answer(position, "score", seat)
            self.register(position)
        return position.shared

    def _child(self, position: Position, move: Any) -> Position:
        with self.meter.lock:
            return position.child(move)

    def _fetch(self, holder: Position, key: tuple[Any, ...], asked: Position, arguments: Any) -> None:
        member = key[0]

        def make() -> Any:
            return getattr(asked.state, member)(*arguments)

        def keep(answer: Any) -> None:
            answer = holder.answers[key] = _checked(self.traits, member, answer, arguments)
            self._warn_unless_data(lambda: to_json(answer))

        self._ask(member, (holder, key), lambda: key in holder.answers, make, keep)

    def _ask(
        self,
        member: str,
        key: Hashable,
        is_answered: Callable[[], bool],
        make: Callable[[], Any],
        keep: Callable[[Any], None],
    ) -> None:
        is_awaited = is_async(getattr(type(self.origin), member))
        name, is_paid = f"{self.traits.name}.{member}", member in self.traits.paid
        self.meter.ask(Call(name, key, is_paid, is_awaited, is_answered, make, keep))

    def _warn_unless_data(self, write: Callable[[], Any]) -> None:
        try:
            if not self._has_warned:
                write()
        except NotDataError as error:
            self._has_warned = True
            problem = f"This tree of {self.traits.name} cannot be saved: {error}."
            warnings.warn(problem, UnsavableWarning, stacklevel=1)


def positions_from(root: Position) -> Iterator[tuple[Position, list[Any]]]:
    """Each position once, with the moves that lead to it. Twins come last, so exact lines are preferred."""
    waiting, twins, seen = deque([(root, list[Any]())]), deque[tuple[Position, list[Any]]](), {root}
    while waiting or twins:
        position, line = (waiting or twins).popleft()
        yield position, line
        for child in position.shared.all_children():
            if child not in seen:
                seen.add(child)
                (twins if child.twin else waiting).append((child, [*line, child.move]))


def data_digest(state: Game) -> str:
    """A hash of a position without its tools, such as a client, which differ between processes."""
    data = {name: value for name, value in attributes(state).items() if is_data(value)}
    return hashlib.sha256(canonical({"player": state.player} | data).encode()).hexdigest()


def _first_copy(start: Game) -> Game:
    try:
        return start.copy()
    except TypeError as error:
        error.add_note(
            f"{type(start).__name__} could not be copied. "
            "Keep a client on the class or in a global, or write a copy() that shares it."
        )
        raise


def _in_new_containers(move: Any) -> Any:
    """`play` may take a parsed reply apart, and the ledger's move must stay as it came."""
    if type(move) is dict:
        return {name: _in_new_containers(part) for name, part in move.items()}
    return type(move)(map(_in_new_containers, move)) if type(move) in (list, set) else move


def _is_unchanged(tool: Any, first: Any) -> bool:
    """Whether a tool is as it was at first.

    A random generator shows its state only through `__getstate__`. A lock has none, and counts as unchanged.
    """
    if tool is first or type(tool) is not type(first):
        return tool is first
    kind: Any = type(tool)
    if kind.__eq__ is not object.__eq__:
        return same(tool, first)
    try:
        return same(tool.__getstate__(), first.__getstate__())
    except TypeError:
        return True


def _checked(traits: Traits, member: str, answer: Any, arguments: Any) -> Any:
    """Validate an answer. A bad one counts as a failed call, so that it can be asked for again."""
    if member in ("score", "evaluate"):
        # All seats are checked together, so the others are given a score that passes.
        asked, passing = arguments[0], traits.score_range[0] if traits.score_range else 0
        echo = _echo(traits, member, lambda seat: answer if seat == asked else passing)
        return validation.final_scores(echo, dataclasses.replace(traits, zero_sum=False), member)[asked]
    echo = _echo(traits, member, lambda *_: answer)
    if member == "moves":
        # A language model may well propose one step twice.
        distinct = dict.fromkeys(map(Position().child, validation.listed_moves(echo)))
        return [child.move for child in distinct]
    if member == "chances":
        return [*zip(*validation.outcomes(echo), strict=True)]
    if member == "prior":
        return validation.priors(echo, arguments)[0]
    if member == "key":
        return validation.key(echo)[1]
    return bool(answer) if member == "is_over" else answer


def _echo(traits: Traits, member: str, answer: Callable[..., Any]) -> Any:
    """A stand-in game that repeats an answer, for validation functions that ask and check in one step."""
    return type(traits.name, (), {member: staticmethod(answer), "player": 0})()
