"""OpenSpiel's states. A game's type and a trial say which of these classes it needs, or why it is refused."""

import contextlib
import math
from typing import Any, Self

import numpy as np

from playout.adapters._libraries import (
    RefusedError,
    no_features,
    quietly,
    require,
    require_flag,
    wrong_type,
)
from playout.adapters._openspiel_redraws import draw, is_dealing, redrawn, view
from playout.adapters._openspiel_trials import findings_for
from playout.contract.game import CHANCE, SIMULTANEOUS, Game
from playout.contract.move_text import illegal_move
from playout.native.rng import Rng

_PASS = -1  # OpenSpiel's invalid action, for a seat that has no part in a joint move
_SEEDS = 1 << 31
_WAY_OUT = (
    "Write it as a playout.Game with resample(), or pass perfect_information=True to let the search see all"
)


def from_openspiel(state: Any, *, perfect_information: bool = False) -> Game:
    """Turn an OpenSpiel state into a game. Moves and outcomes are OpenSpiel's action numbers.

    Args:
        state: A `pyspiel.State`.
        perfect_information: Let the search use what the observations leave out. This also skips the trial
            that looks for hidden information.
    """
    pyspiel = require("pyspiel")
    if not isinstance(state, pyspiel.State):
        raise wrong_type("a pyspiel.State, such as game.new_initial_state()", state)
    require_flag("perfect_information", perfect_information)
    game = state.get_game()
    kind = game.get_type()
    if kind.dynamics.name == "MEAN_FIELD":
        raise RefusedError(
            kind.short_name, "it is a mean-field game, which needs a population's distribution"
        )
    has_chance = kind.chance_mode.name != "DETERMINISTIC" or state.is_chance_node()
    if not perfect_information:
        findings = findings_for(game)
        if findings.flaw:
            is_secret = "information" in findings.flaw
            raise RefusedError(
                kind.short_name, f"{findings.flaw}. {_WAY_OUT}" if is_secret else findings.flaw
            )
        if kind.information.name == "IMPERFECT_INFORMATION":
            return OpenSpielHidden(state.clone(), findings.has_sound_views)
        has_chance |= findings.has_late_chance
    state = _reseeded(state) if kind.chance_mode.name == "SAMPLED_STOCHASTIC" else state.clone()
    if kind.dynamics.name == "SIMULTANEOUS":
        return OpenSpielJoint(state)
    return OpenSpielChance(state) if has_chance else OpenSpiel(state)


def _reseeded(state: Any) -> Any:
    """A copy with its own generator, for a game that samples its chance.

    Such a game keeps its generator in the game object, which a clone would share with the caller's state.
    """
    game = state.get_game()
    name, parameters = game.get_type().short_name, game.get_parameters()
    seeds = {key: Game.rng.integers(_SEEDS) for key in parameters if key.endswith("seed")}
    with contextlib.suppress(RuntimeError), quietly():
        if seeds:
            twin = require("pyspiel").load_game(name, parameters | seeds).deserialize_state(state.serialize())
            if str(twin) == str(state):
                return twin
    raise RefusedError(name, "it draws from a generator of its own, which a copy would share with your state")


class OpenSpiel(Game):
    # Placeholders: `__init__` sets each from the game's type.
    zero_sum = running_score = stochastic = True
    score_range: tuple[float, float] | None = None

    def __init__(self, state: Any) -> None:
        game = state.get_game()
        kind = game.get_type()
        self.state, self.players = state, game.num_players()
        self.zero_sum = self.players == 2 and kind.utility.name == "ZERO_SUM"
        self.running_score = kind.reward_model.name == "REWARDS"
        self.stochastic = kind.chance_mode.name == "SAMPLED_STOCHASTIC"
        # The solver needs the bounds. In other games they are often far wider than real scores, and would
        # make selection explore too much.
        if type(self) is OpenSpiel and self.zero_sum and not self.running_score:
            bounds = game.min_utility(), game.max_utility()
            self.score_range = bounds if all(map(math.isfinite, bounds)) else None
        self._note_turn()

    def _note_turn(self) -> None:
        # OpenSpiel numbers chance and joint turns as Playout does. A lower number means that it is over.
        player = self.state.current_player()
        self.player = player if player >= SIMULTANEOUS else 0

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), state=self.state.clone())
        return twin

    def moves(self) -> list[int]:
        return self.state.legal_actions()  # type: ignore[no-any-return]

    def play(self, move: Any) -> None:
        _require_among(self.moves(), move)
        self.state.apply_action(move)
        self._note_turn()

    def is_over(self) -> bool:
        return self.state.is_terminal()  # type: ignore[no-any-return]

    def score(self, player: int) -> float:
        return self.state.player_return(player)  # type: ignore[no-any-return]

    def rollout(self, rng: Rng) -> None:
        """Play out in C++, except in a puzzle, whose moves go through `play` to be kept as a solution."""
        if self.players == 1 and type(self) is OpenSpiel:
            while not self.is_over():
                moves = self.moves()
                self.play(moves[rng.integers(len(moves))])
            return
        import pyspiel

        bots = [pyspiel.make_uniform_random_bot(seat, rng.integers(_SEEDS)) for seat in range(self.players)]
        pyspiel.evaluate_bots(self.state, bots, rng.integers(_SEEDS))
        self._note_turn()

    def features(self) -> Any:
        """The mover's observation, or else its information state, in OpenSpiel's shape."""
        game, seat = self.state.get_game(), max(self.player, 0)
        kind = game.get_type()
        if kind.provides_observation_tensor:
            cells, shape = self.state.observation_tensor(seat), game.observation_tensor_shape()
        elif kind.provides_information_state_tensor:
            cells, shape = self.state.information_state_tensor(seat), game.information_state_tensor_shape()
        else:
            raise no_features(kind.short_name, "OpenSpiel has no tensor for it")
        return np.array(cells, np.float32).reshape(shape)

    def move_index(self, move: int) -> int:
        return move

    def move_name(self, move: Any) -> str:
        return self._name(self.player, move)

    def _name(self, seat: int, move: int) -> str:
        return " ".join(self.state.action_to_string(seat, move).split()) or str(move)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, OpenSpiel):
            return NotImplemented
        return repr(self) == repr(other) and str(self.state) == str(other.state)

    def __str__(self) -> str:
        return str(self.state).rstrip()

    def __repr__(self) -> str:
        return f"<{self.state.get_game()} after {self.state.history()}>"


def _require_among(legal: list[int], move: Any) -> None:
    """An illegal action may corrupt the state, or end the process."""
    if move not in legal:
        raise illegal_move(repr(move), [*map(str, legal)])


class OpenSpielChance(OpenSpiel):
    def chances(self) -> list[tuple[int, float]]:
        return self.state.chance_outcomes()  # type: ignore[no-any-return]


class OpenSpielJoint(OpenSpielChance):
    def move_index(self, move: int) -> int:
        return max(move, 0)  # a pass is its seat's only move

    def moves_for(self, player: int) -> list[int]:
        return self.state.legal_actions(player) or [_PASS]

    def play(self, move: Any) -> None:
        if self.player != SIMULTANEOUS:
            super().play(move)
            return
        for seat, choice in zip(range(self.players), move, strict=True):
            _require_among(self.moves_for(seat), choice)
        self.state.apply_actions(list(move))
        self._note_turn()

    def move_name(self, move: Any) -> str:
        if self.player != SIMULTANEOUS:
            return super().move_name(move)
        if isinstance(move, tuple | list):
            return ", ".join(self._name(seat, choice) for seat, choice in enumerate(move))
        # One part of a joint move does not say whose it is.
        names = (self._name(seat, move) for seat in range(self.players) if move in self.moves_for(seat))
        return " / ".join(dict.fromkeys(names))

    def _name(self, seat: int, move: int) -> str:
        return "pass" if move == _PASS else super()._name(seat, move)


class _Recalling:
    """Tells the solver all that a seat has seen."""

    state: Any

    def _information_state(self, player: int) -> str:
        return self.state.information_state_string(player)  # type: ignore[no-any-return]


class OpenSpielRecalled(_Recalling, OpenSpielJoint):
    """A game with hidden information, for the solver alone. It cannot be redrawn."""


class OpenSpielHidden(_Recalling, OpenSpielChance):
    """A game with hidden information.

    The tree treats every move in it as public. So during a search, `play` goes on to make the moves that the
    searcher cannot see, at random, and they never become nodes.
    """

    # Its redraw starts from all that a seat has seen, so `advance` needs no particles to carry a belief.
    _resample_recalls = True
    _has_sound_views = True

    def __init__(self, state: Any, has_sound_views: bool) -> None:
        super().__init__(state)
        self.stochastic = True
        if not has_sound_views:
            self._has_sound_views = False
        self._searcher: int | None = None  # the seat of the latest `resample`, which only a search calls
        self._remembers = state.get_game().get_type().provides_information_state_string

    def resample(self, player: int, rng: Rng) -> None:
        self._searcher = player
        self.state = redrawn(self.state, player, rng)

    def observation_for(self, player: int) -> str | None:
        """What `player` sees, or None where that might give away a secret.

        The mover's view is always safe, since the trial refuses the game otherwise. Another seat's is given
        only if the trial found it safe, and once the deal is complete.
        """
        is_shown = player == self.player or (self._has_sound_views and not self._is_being_dealt())
        return self._view(player) if is_shown else None

    def _playout_view(self, player: int) -> Any:
        return (player >= 0 and OpenSpielHidden.observation_for(self, player)) or self.state.history()

    def _is_being_dealt(self) -> bool:
        return self.player == CHANCE and is_dealing(self.state)

    def _without_observations(self) -> Game:
        """This position without `observation_for`, to load a tree that was saved without observations."""
        twin = object.__new__(_Unobserved)
        vars(twin).update(vars(self.copy()))
        vars(twin).pop("_has_sound_views", None)
        return twin

    def _view(self, player: int) -> str:
        return view(self.state, player, remembers=self._remembers)

    def play(self, move: Any) -> None:
        super().play(move)
        while self._searcher is not None and self._is_secret_from(self._searcher):
            if self.player == CHANCE:
                draw(self.state, self.rng)
            else:
                moves = self.moves()
                self.state.apply_action(moves[self.rng.integers(len(moves))])
            self._note_turn()

    def _is_secret_from(self, searcher: int) -> bool:
        """Whether the next move is hidden from `searcher`: a deal, or a choice that leaves its view alike."""
        if self.player == searcher or self.is_over():
            return False
        if is_dealing(self.state):
            return True
        moves = self.moves()
        if len(moves) < 2:
            return False
        first, last = self.state.child(moves[0]), self.state.child(moves[-1])
        if first.is_terminal() or last.is_terminal():
            return False
        return len({view(state, searcher, remembers=self._remembers) for state in (first, last)}) == 1

    def __str__(self) -> str:
        """As the player to move sees it, until the game is over."""
        if self.is_over():
            return super().__str__()
        return "Chance moves." if self.player == CHANCE else self._view(self.player).rstrip()


class _Unobserved(OpenSpielHidden):
    observation_for = None  # type: ignore[assignment]


_Unobserved.__name__ = OpenSpielHidden.__name__  # by which a saved tree knows its game
