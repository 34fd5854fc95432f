"""State classes that were written for `mctspy`, `mcts` or `monte-carlo-tree-search`. None is imported."""

import copy
import functools
from typing import Any, NamedTuple, Self

from playout.adapters import _trials as trials
from playout.adapters._copying import SubjectCopier, difference, reach_of_subject
from playout.adapters._libraries import RefusedError, require_flag, wrong_type
from playout.adapters._sandbox import Sandbox
from playout.contract.errors import GameError, UncopyableError
from playout.contract.game import Game, compiled
from playout.contract.objects.addresses import TiedError, refuse_stale_ids
from playout.contract.objects.anatomy import Sort, attributes
from playout.contract.objects.walking import leading_to, walk
from playout.contract.random_games import random_positions
from playout.contract.values import canonical
from playout.native.rng import Rng

_TRIAL_STEPS, _SURVEYED_STEPS = 4, 24


class _Names(NamedTuple):
    """What a library calls the members of a state. With no `player`, one player maximises."""

    moves: str
    play: str
    is_over: str
    score: str
    player: str | None


_MCTSPY = _Names("get_legal_actions", "move", "is_game_over", "game_result", "next_to_move")
_SNAKE = _Names("get_possible_actions", "take_action", "is_terminal", "get_reward", "get_current_player")
_CAMEL = _Names("getPossibleActions", "takeAction", "isTerminal", "getReward", "getCurrentPlayer")


def from_mctspy(state: Any, *, stochastic: bool | None = None, compiled: bool = False) -> Game:
    """Turn a state written for `mctspy` into a game. Moves are the state's own actions.

    Args:
        state: The state. Seat 0 is the player for whom `next_to_move` is 1.
        stochastic: Whether moves or rewards draw random numbers. By default the adapter finds out by trying.
        compiled: Whether to compile the state's class.
    """
    _require_members(state, _MCTSPY, "mctspy")
    game = _wrap(MctspyState, state, _MCTSPY, stochastic)
    return _in_form(game, compiled)


def from_mcts(state: Any, *, stochastic: bool | None = None, compiled: bool = False) -> Game:
    """Turn a state written for `mcts` or `monte-carlo-tree-search` into a game.

    Args:
        state: The state. Seat 0 maximises its reward, and seat 1 minimises it.
        stochastic: Whether moves or rewards draw random numbers. By default the adapter finds out by trying.
        compiled: Whether to compile the state's class.
    """
    spellings: Any = zip(_SNAKE, _CAMEL, strict=True)
    names = _Names(*(snake if hasattr(state, snake) else camel for snake, camel in spellings))
    if not hasattr(state, str(names.player)):
        names = names._replace(player=None)
    _require_members(state, names, "mcts")
    game = _wrap(MctsState, state, names, stochastic)
    return _in_form(game, compiled)


def _require_members(state: Any, names: _Names, library: str) -> None:
    if isinstance(state, type):
        raise wrong_type(f"a state for {library}", state)
    for name in filter(None, names):
        if not hasattr(type(state), name) and not hasattr(state, name):
            spellings = f"{_SNAKE[_CAMEL.index(name)]} or {name}" if name in _CAMEL else name
            raise TypeError(f"{type(state).__name__} is no state for {library}: it has no {spellings}")


def _wrap(cls: "type[MctsState]", state: Any, names: _Names, stochastic: bool | None) -> "MctsState":
    require_flag("stochastic", stochastic, None)
    named = trials.names_randomness(type(state), names.play, names.score)
    original = Sandbox(type(state).__name__, state)
    try:
        sandbox = original.copy()
    except RefusedError:
        # It holds a model or a connection. Its library never copies it, and trusts it to stay as it is.
        visits = [*walk(state)]
        tools = leading_to((one.value for one in visits if one.anatomy.sort is Sort.OPAQUE), visits)
        own = _apart(original, [one.value for one in visits if id(one.value) in tools])
        return cls(own, names, named if stochastic is None else stochastic, is_shared=True)
    with trials.trying_out(sandbox):
        tried = cls(sandbox, names, True, is_shared=False)
        changes, varies = _behaviour(tried)
        some_change, held = _survey_moves(tried)
    stochastic = (named or varies) if stochastic is None else stochastic
    # A move may refer to a part of its state, so a state that moves never change is copied only once.
    is_shared = not (changes or some_change or (stochastic and sandbox.generators))
    if is_shared:
        sandbox = _apart(original, [one.value for one in walk(state) if type(one.value) in held])
    else:
        refuse_stale_ids(state, sandbox.subject, reach_of_subject(state), is_refreshed=False)
    return cls(sandbox, names, stochastic, is_shared=is_shared)


def _apart(original: Sandbox, kept: list[Any]) -> Sandbox:
    """A copy that the caller's later changes do not reach. The `kept` objects stay the caller's own."""
    state = original.subject
    reach = reach_of_subject(state)
    try:
        twin = SubjectCopier(reach, {id(one): one for one in kept if one is not state}).copy(state)
        refuse_stale_ids(state, twin, reach, is_refreshed=False)
    except (UncopyableError, TiedError):
        return original
    return Sandbox(original.name, twin)


def _survey_moves(game: "MctsState") -> tuple[bool, set[type]]:
    """Whether any of some random moves changes its state, and the classes of the objects that moves hold."""
    changes, held = False, set[type]()

    def play(position: Any, move: Any) -> None:
        nonlocal changes
        visits = walk([*position.moves()])
        held.update(type(one.value) for one in visits if one.anatomy.base is object)
        former, before = position.state, position.sandbox.copy().subject
        position.play(move)
        changes |= difference(before, former) is not None

    for _ in random_positions(game, Rng(2), _SURVEYED_STEPS, play=play):
        pass
    return changes, held


def _behaviour(game: "MctsState") -> tuple[bool, bool]:
    """Whether a move changes the state that it is made in, and whether its result varies."""
    changes = varies = False
    for state in random_positions(game, Rng(1), _TRIAL_STEPS):
        first, second = state.copy(), state.copy()
        former = first.state
        for twin in (first, second):
            twin.play(min(twin.moves(), key=canonical))
        changes |= former is first.state or difference(state.state, former) is not None
        varies |= first.sandbox != second.sandbox
    return changes, varies


def _value(member: Any) -> Any:
    """The value of a member that may be an attribute, a property or a method."""
    return member() if callable(member) else member


class MctsState(Game):
    # Placeholders: `__init__` sets both.
    zero_sum = stochastic = True

    def __init__(self, sandbox: Sandbox, names: _Names, stochastic: bool, *, is_shared: bool) -> None:
        self.sandbox, self.names, self.stochastic = sandbox, names, stochastic
        self.players = 2 if names.player else 1
        self.zero_sum = self.players == 2
        self.is_shared = is_shared  # whether copies share the state, which is safe if no move changes it
        self._reward: float | None = None
        self._note_turn()

    @property
    def state(self) -> Any:
        return self.sandbox.subject

    @property
    def title(self) -> str:
        return type(self.state).__name__

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.sandbox = Sandbox(self.sandbox.name, self.state) if self.is_shared else self.sandbox.copy()
        return twin

    def moves(self) -> Any:
        return _value(getattr(self.state, self.names.moves))

    def play(self, move: Any) -> None:
        self.sandbox.seed(self.rng)
        self.sandbox.subject = self._after(move)
        self._note_turn()

    def _after(self, move: Any) -> Any:
        if (later := getattr(self.state, self.names.play)(move)) is None:
            raise GameError(f"{self.title}.{self.names.play}() must return the next state, not None.")
        return later

    def _note_turn(self) -> None:
        self._over = bool(_value(getattr(self.state, self.names.is_over)))
        if self._over:
            # Asked once, so that a random reward is the same for both seats.
            self._reward = _value(getattr(self.state, self.names.score))
        elif self.names.player:
            self._take_side(_value(getattr(self.state, self.names.player)))

    def _take_side(self, side: Any) -> None:
        if side not in (1, -1):
            raise GameError(f"{self.title}.{self.names.player} is {side!r}. It must be 1 or -1.")
        self.player = int(side == -1)

    def is_over(self) -> bool:
        return self._over

    def score(self, player: int) -> float:
        if not hasattr(self._reward, "__float__"):
            raise GameError(f"{self.title}.{self.names.score} gave {self._reward!r}, not a number.")
        reward = float(self._reward)  # type: ignore[arg-type]
        return 0.0 - reward if player else reward  # `-reward` would make a draw -0.0

    def move_name(self, move: Any) -> str:
        return super().move_name(move if _has_text(move) else tuple(attributes(move).values()))

    def __str__(self) -> str:
        if _has_text(self.state):
            return str(self.state)
        return "\n".join(
            f"{name}:\n{value}" if "\n" in str(value) else f"{name}: {value}"
            for name, value in attributes(self.state).items()
        )


def _has_text(value: object) -> bool:
    return type(value).__str__ is not object.__str__ or type(value).__repr__ is not object.__repr__


class MctspyState(MctsState):
    score_range = (-1, 1)


class CompiledState(MctsState):
    """Holds the state without a sandbox. Its traits are class attributes, which the compiler can read.

    Saved trees hold a digest of its attributes, so it cannot have those of the plain form.
    """

    names: _Names
    copy = Game.copy

    def __init__(self, state: Any) -> None:
        self.subject, self._reward, self.player = state, None, 0
        self._note_turn()

    @property
    def state(self) -> Any:
        return self.subject

    def play(self, move: Any) -> None:
        self.subject = self._after(move)
        self._note_turn()

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank, (self.names, self.stochastic, hasattr(self, "score_range")), vars(self)


@functools.cache
def _compiled_class(names: _Names, stochastic: bool, is_mctspy: bool) -> type[CompiledState]:
    members = {
        "names": names,
        "stochastic": stochastic,
        "players": 2 if names.player else 1,
        "zero_sum": bool(names.player),
    }
    members |= {"score_range": MctspyState.score_range} if is_mctspy else {}
    return compiled(type((MctspyState if is_mctspy else MctsState).__name__, (CompiledState,), members))


def _blank(*traits: Any) -> CompiledState:
    return object.__new__(_compiled_class(*traits))


def _in_form(game: MctsState, is_compiled: bool) -> Game:
    require_flag("compiled", is_compiled)
    if not is_compiled:
        return game
    cls = _compiled_class(game.names, game.stochastic, isinstance(game, MctspyState))
    return cls(game.state).copy()
