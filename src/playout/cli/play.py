"""playout play"""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.text import Text

from playout.api.live_game import RESIGN, LiveGame, has_luck, searches_by_seat
from playout.api.planning import seeds_from
from playout.api.result import describe_value
from playout.api.tree import Tree
from playout.arena.engine_player import EnginePlayer, may_answer_at_once
from playout.arena.sides import is_draw
from playout.cli import screen
from playout.cli.failures import UsageError
from playout.cli.positions import read_move, set_up
from playout.cli.screen import say
from playout.cli.searching import SearchFlags
from playout.cli.strategies import load_strategy
from playout.contract import turns
from playout.contract.errors import GameOverError, IllegalMoveError
from playout.contract.game import Game
from playout.contract.validation import Turn, final_scores, turn_of
from playout.contract.wording import full_name, rounded
from playout.export.masking import common_question, veiled_name
from playout.export.sheet import text_for
from playout.go.customs import take_off_dead
from playout.native.rng import Rng

if TYPE_CHECKING:
    from playout.solving.strategy import Strategy

_HELP = "Type a move, or: hint, undo, moves, quit."
_MOVES_IN_A_PROMPT = 6
_SAMPLES_SHOWN = 5
_ADDRESS = re.compile(r"(?: object)? at 0x[0-9a-fA-F]+")  # in an object's default text


def run(game: str, moves: str, seat: int, strategy: Path | None, **settings: Any) -> None:
    flags = SearchFlags(**settings)
    played: list[tuple[Game, Any]] = []
    state = set_up(game, moves, seed=settings["seed"], played=played if strategy else None)
    if not 0 <= seat < state.players:
        raise UsageError(f"--seat must be from 0 to {state.players - 1}, not {seat}")
    if state.is_over():
        raise GameOverError("the game is already over, so there is nothing to play")
    terminal = _TerminalGame(state, seat, flags, settings["seed"])
    if strategy:
        terminal.use_strategy(load_strategy(strategy, played[0][0] if played else state), played)
    terminal.play()


class _LeavingError(Exception):
    """The person quits, or the engine resigns."""


class _UndoneError(Exception):
    """The game has gone back to an earlier position."""


class _TerminalGame:
    """One game between the person at the terminal and the engine."""

    def __init__(self, state: Game, seat: int, flags: SearchFlags, seed: int | None) -> None:
        self._seat, self._flags = seat, flags
        # The first of these seeds is the search's. The dice need another, or it could foresee them.
        _, luck, choices = seeds_from(seed, 3)
        self._live, self._rng = LiveGame(state, luck), Rng(choices)
        self._traits = self._live.traits
        keeps_tree = not searches_by_seat(self._traits)
        self._engine = EnginePlayer(self._new_tree, self._rng, keeps_tree, flags.budget)
        self._engine.tree(self._view(seat), seat)  # bad settings show before the first move
        self._undo_stack: list[LiveGame] = []  # the positions in which the person has moved
        self._strategy: Strategy | None = None

    def use_strategy(self, strategy: "Strategy", played: list[tuple[Game, Any]]) -> None:
        """Have the engine play by a strategy, which needs the moves that have set the position up."""
        self._strategy = strategy
        self._live.keep_past(played)

    def _show(self) -> None:
        text = text_for(self._live.versions(self._seat), self._seat)
        say(Text.assemble("\n", screen.board(text), "\n"))

    def _view(self, seat: int) -> Game:
        return self._live.view(seat, self._rng)

    def _new_tree(self, view: Game, seat: int) -> Tree:
        return self._flags.tree(view, player=seat)

    def play(self) -> None:
        say(f"You have seat {self._seat}. {_HELP}" if self._traits.players > 1 else _HELP, "dim")
        while not (state := self._live.state).is_over():
            try:
                self._take_turn(state, turn_of(state, self._traits))
            except _UndoneError:
                continue
            except _LeavingError:
                return
        self._show()
        if counting := take_off_dead(state):
            say(counting)
        say(self._verdict(final_scores(state, self._traits)), "bold")

    def _take_turn(self, state: Game, turn: Turn) -> None:
        if turn == Turn.CHANCE:
            self._chance_turns(state)
        elif turn == Turn.SIMULTANEOUS:
            own = self._person_choice(state, turn)
            seats = range(self._traits.players)
            move = tuple(own if seat == self._seat else self._engine_choice(turn, seat)[0] for seat in seats)
            veiled = veiled_name(state, self._traits, move, self._seat)
            for seat in seats:
                if seat != self._seat:
                    say(f"{self._who(seat)} plays {veiled or turns.name_of(state, move[seat])}.")
            self._advance(move)
        elif state.player == self._seat:
            self._advance(self._person_choice(state, turn))
        else:
            move, remark = self._engine_choice(turn, state.player)
            name = rounded(full_name(state, move)) if turn == Turn.SAMPLED else full_name(state, move)
            veiled = veiled_name(state, self._traits, move, self._seat)
            say(f"{self._who(state.player)} plays {veiled or name}{remark}.")
            self._advance(move)

    def _who(self, seat: int) -> str:
        return "The engine" if self._traits.players == 2 else f"The engine in seat {seat}"

    def _advance(self, move: Any) -> None:
        self._engine.follow(self._live.state)
        self._live.play(move)
        self._engine.observe(move, self._view(self._seat) if self._traits.stochastic else None)

    def _chance_turns(self, state: Game) -> None:
        names: list[str] = []
        for outcome in self._live.outcomes():
            names.append(full_name(state, outcome))
            self._advance(outcome)
        # An outcome may be another player's card. The position shows what the person has learned.
        say("Chance moves." if self._traits.hidden else f"Chance gives {' '.join(names)}.", "cyan")

    def _engine_choice(self, turn: Turn, seat: int) -> tuple[Any, str]:
        """The engine's move, and a remark with its value. Hidden games get none, as it would leak secrets."""
        legal = turns.options(self._live.state, turn, seat)
        if may_answer_at_once(self._traits, legal):
            return legal[0], ""
        if self._strategy:
            return self._strategy._choice_in(self._live, seat, self._rng), ""
        with screen.working("Thinking"):
            view = self._view(seat)
            move = self._engine.choose(view, seat)
        if move is RESIGN:
            say("The engine resigns. You win.", "bold")
            raise _LeavingError
        result = self._engine.result
        assert result
        # The value belongs to the search's own move, which the engine may have declined.
        remark = "" if self._traits.hidden or move is not result.move else f" ({describe_value(result)})"
        move = turns.carried_over(view, self._live.state, self._traits, move, seat)
        return (move if turn == Turn.SAMPLED else turns.among(legal, move)), remark

    def _person_choice(self, state: Game, turn: Turn) -> Any:
        self._show()
        if question := common_question([state]):
            say(question, "bold")
        names = [turns.name_of(state, move) for move in turns.options(state, turn, self._seat)]
        if any(_ADDRESS.search(name) for name in names):
            say("Type a number. A `__str__` on these objects would give them names.", "dim")
            say("  ".join(f"{at}: {_ADDRESS.sub('', name)}" for at, name in enumerate(names, 1)))
            names = [str(at) for at in range(1, len(names) + 1)]
        listed = has_luck(self._traits) and 0 < len(names) <= _MOVES_IN_A_PROMPT
        prompt = screen.plain(f"Your move ({', '.join(names)}): " if listed else "Your move: ").plain
        while True:
            try:
                text = input(prompt).strip()
            except EOFError:
                say("")
                raise _LeavingError from None
            try:
                move = self._read(state, turn, text, names)
            except IllegalMoveError as error:
                self._run_command(text.lower(), state, names, error)
            else:
                self._undo_stack.append(self._live.copy())
                return move

    def _read(self, state: Game, turn: Turn, text: str, names: list[str]) -> Any:
        """The move that `text` names or begins. A listed move wins over a command, should one be "hint"."""
        is_command = text.lower() in ("hint", "undo", "moves", "quit", "exit", "help", "?", "")
        if turn == Turn.SAMPLED:
            if is_command:
                raise IllegalMoveError
            return self._require_playable(read_move(state, text))
        if text in names:
            return turns.options(state, turn, self._seat)[names.index(text)]
        try:
            return read_move(state, text, self._seat)
        except IllegalMoveError:
            begun = [name for name in names if name.lower().startswith(text.lower())]
            if is_command or len(begun) != 1 or not begun[0].isalpha():
                raise
            return read_move(state, begun[0], self._seat)

    def _require_playable(self, move: Any) -> Any:
        """Try a sampled move on a copy. With no list of moves, only the game can tell that it is illegal."""
        try:
            self._view(self._seat).play(move)
        except Exception as error:
            raise IllegalMoveError(f"The game refuses that move: {type(error).__name__}: {error}") from None
        return move

    def _run_command(self, word: str, state: Game, names: list[str], not_a_move: IllegalMoveError) -> None:
        """Carry out a word that is not a move."""
        if word in ("quit", "exit", "q"):
            raise _LeavingError
        if word in ("undo", "u") and self._undo_stack:
            self._live = self._undo_stack.pop()
            self._engine.forget()
            raise _UndoneError
        if word in ("undo", "u"):
            say("There is no move of yours to take back.")
        elif word in ("hint", "h") and self._strategy:
            say(f"The strategy plays {self._strategy._advice_in(self._live, self._seat)}.")
        elif word in ("hint", "h"):
            tree = self._engine.tree(self._view(self._seat), self._seat)
            self._flags.analyze(tree)
        elif word == "moves" and names:
            say(" ".join(names))
        elif word == "moves":
            view = self._view(self._seat)
            samples = (turns.random_move(view, self._traits, self._rng) for _ in range(_SAMPLES_SHOWN))
            say(f"Moves such as: {rounded('  '.join(map(view.move_name, samples)))}")
        else:
            say(_HELP if word in ("", "help", "?") else f"{not_a_move}\n{_HELP}", "yellow")

    def _verdict(self, scores: list[float]) -> str:
        mine = scores[self._seat]
        if len(scores) == 1:
            return f"The game is over. You score {mine:,.10g}."
        if mine < max(scores):
            outcome = "The engine wins"
        elif is_draw(scores):
            outcome = "It is a draw"
        else:
            outcome = "You win" if scores.count(mine) == 1 else "You share the win"
        return f"{outcome}. Scores by seat: {', '.join(f'{score:zg}' for score in scores)}."
