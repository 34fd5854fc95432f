"""OpenSpiel's states. A game's type says which of these classes it needs, or why it is refused."""

import contextlib
import math
from typing import Any, Self

from playout.adapters._libraries import RefusedError, quietly, require, wrong_type
from playout.contract.game import CHANCE, SIMULTANEOUS, Game
from playout.contract.move_text import illegal_move
from playout.contract.turns import draw_index
from playout.native.rng import Rng

_PASS = -1  # OpenSpiel's invalid action, for a seat that has no part in a joint move
_SEEDS = 1 << 31
_ATTEMPTS = 1000
# These games have a resampler, but not one to trust.
_FLAWS = {
    "oh_hell": "gives away which cards were not dealt",
    "euchre": "gives away which cards are in the kitty",
    "colored_trails": "gives away the other proposer's offer",
    "hearts": "deals hands that contradict the play so far, which can crash the process",
}


def from_openspiel(state: Any) -> Game:
    """A `pyspiel.State` as a game. Moves and outcomes are OpenSpiel's action numbers."""
    pyspiel = require("pyspiel")
    if not isinstance(state, pyspiel.State):
        raise wrong_type("a pyspiel.State, such as game.new_initial_state()", state)
    kind = state.get_game().get_type()
    if kind.dynamics.name == "MEAN_FIELD":
        raise RefusedError(
            kind.short_name, "it is a mean-field game, which needs a population's distribution"
        )
    if kind.information.name == "IMPERFECT_INFORMATION":
        _require_resampling(state.get_game())
        return OpenSpielHidden(state.clone())
    state = _reseeded(state) if kind.chance_mode.name == "SAMPLED_STOCHASTIC" else state.clone()
    if kind.dynamics.name == "SIMULTANEOUS":
        return OpenSpielJoint(state)
    return OpenSpiel(state) if kind.chance_mode.name == "DETERMINISTIC" else OpenSpielChance(state)


def _require_resampling(game: Any) -> None:
    kind, rng = game.get_type(), Rng(0)
    name = kind.short_name
    if name in _FLAWS:
        raise RefusedError(name, f"OpenSpiel's way to redraw its hidden information {_FLAWS[name]}")
    refusal = RefusedError(name, "it has hidden information, and OpenSpiel has no way to redraw it")
    # Dealing a sampled game would draw from the caller's generator.
    if kind.dynamics.name != "SEQUENTIAL" or kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        raise refusal
    state = game.new_initial_state()
    while state.is_chance_node():
        _draw(state, rng)
    try:
        with quietly():
            state.resample_from_infostate(max(state.current_player(), 0), rng.random)
    except RuntimeError:
        raise refusal from None


def _reseeded(state: Any) -> Any:
    """A sampled game's generator is in its game object, which the caller's states share."""
    game = state.get_game()
    name, parameters = game.get_type().short_name, game.get_parameters()
    seeds = {key: Game.rng.integers(_SEEDS) for key in parameters if key.endswith("seed")}
    with contextlib.suppress(RuntimeError), quietly():
        if seeds:
            return require("pyspiel").load_game(name, parameters | seeds).deserialize_state(state.serialize())
    raise RefusedError(name, "it draws from a generator of its own, which a copy would share with your state")


def _draw(state: Any, rng: Rng) -> None:
    outcomes, odds = zip(*state.chance_outcomes(), strict=True)
    state.apply_action(outcomes[draw_index(odds, rng.random())])


class OpenSpiel(Game):
    # Each is settled for the instance.
    zero_sum = running_score = stochastic = True
    score_range: tuple[float, float] | None = None

    def __init__(self, state: Any) -> None:
        game = state.get_game()
        kind = game.get_type()
        self.state, self.players = state, game.num_players()
        self.zero_sum = self.players == 2 and kind.utility.name == "ZERO_SUM"
        self.running_score = kind.reward_model.name == "REWARDS"
        self.stochastic = kind.chance_mode.name == "SAMPLED_STOCHASTIC"
        # Bounds serve proofs. Elsewhere they are often far wider than real scores, and would blur selection.
        if type(self) is OpenSpiel and self.zero_sum and not self.running_score:
            bounds = game.min_utility(), game.max_utility()
            self.score_range = bounds if all(map(math.isfinite, bounds)) else None
        self._note_turn()

    def _note_turn(self) -> None:
        # OpenSpiel's numbers for chance and joint moves are ours, and the end has one below them.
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
        """In C++, but a puzzle's moves go through `play`, so that they count as a solution."""
        if self.players == 1 and type(self) is OpenSpiel:
            while not self.is_over():
                moves = self.moves()
                self.play(moves[rng.integers(len(moves))])
            return
        import pyspiel

        bots = [pyspiel.make_uniform_random_bot(seat, rng.integers(_SEEDS)) for seat in range(self.players)]
        pyspiel.evaluate_bots(self.state, bots, rng.integers(_SEEDS))
        self._note_turn()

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


class OpenSpielHidden(OpenSpielChance):
    """The tree takes every move for public. So in a search, `play` itself makes the secret ones."""

    def __init__(self, state: Any) -> None:
        super().__init__(state)
        self.stochastic = True
        self._searcher: int | None = None
        self._remembers = state.get_game().get_type().provides_information_state_string

    def resample(self, player: int, rng: Rng) -> None:
        self._searcher = player
        if self._is_dealing():
            self._deal_anew(rng)
        elif self.player == CHANCE:
            self._resample_before_chance(player, rng)
        else:
            self.state = self.state.resample_from_infostate(player, rng.random)

    def _deal_anew(self, rng: Rng) -> None:
        """OpenSpiel cannot redraw half a deal, but nobody looks before it is complete."""
        dealt, game = len(self.state.history()), self.state.get_game()
        self.state = game.new_initial_state()
        while len(self.state.history()) < dealt:
            _draw(self.state, rng)
            if not self.state.is_chance_node():
                self.state = game.new_initial_state()

    def _resample_before_chance(self, player: int, rng: Rng) -> None:
        """With another hole card, a dealer might have stopped drawing by now. Such deals are passed over."""
        for _ in range(_ATTEMPTS):
            with contextlib.suppress(RuntimeError), quietly():
                if (state := self.state.resample_from_infostate(player, rng.random)).is_chance_node():
                    self.state = state
                    return
        raise RefusedError(
            repr(self), "OpenSpiel cannot redraw its hidden information at this turn of chance"
        )

    def play(self, move: Any) -> None:
        super().play(move)
        while self._searcher is not None and self._is_secret():
            if self.player == CHANCE:
                _draw(self.state, self.rng)
            else:
                moves = self.moves()
                self.state.apply_action(moves[self.rng.integers(len(moves))])
            self._note_turn()

    def _is_dealing(self) -> bool:
        return self.player == CHANCE and all(step.player == CHANCE for step in self.state.full_history())

    def _is_secret(self) -> bool:
        if self.player == self._searcher or self.is_over():
            return False
        if self._is_dealing():
            return True
        moves = self.moves()
        if len(moves) < 2:
            return False
        first, last = (self._view(self.state.child(move), self._searcher) for move in (moves[0], moves[-1]))
        return first is not None and first == last

    def _view(self, state: Any, seat: int | None) -> str | None:
        if state.is_terminal():
            return None
        return str(
            state.information_state_string(seat) if self._remembers else state.observation_string(seat)
        )

    def __str__(self) -> str:
        """As the player to move sees it, until the game is over."""
        if self.is_over():
            return super().__str__()
        return "Chance moves." if self.player == CHANCE else str(self._view(self.state, self.player)).rstrip()
