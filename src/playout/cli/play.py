"""playout play"""

from typing import Any

from playout._contract import final_scores, traits_of
from playout._errors import GameOverError, IllegalMoveError
from playout._game import Game
from playout._result import describe_value
from playout.arena.seats import is_go
from playout.cli import screen
from playout.cli.failures import UsageError
from playout.cli.positions import read_move, set_up
from playout.cli.searching import Searcher

_HELP = "Type a move, or: hint, undo, moves, quit."


def run(game: str, moves: str, seat: int, **settings: Any) -> None:
    searcher = Searcher(**settings)
    state = set_up(game, moves)
    if not 0 <= seat < state.players:
        raise UsageError(f"--seat must be from 0 to {state.players - 1}, not {seat}")
    if state.is_over():
        raise GameOverError("the game is already over, so there is nothing to play")
    _Table(state, seat, searcher).play()


class _Table:
    def __init__(self, state: Game, seat: int, searcher: Searcher) -> None:
        self._seat, self._searcher = seat, searcher
        self._tree = searcher.tree(state)
        self._turns: list[Game] = []  # the positions in which the person has moved
        self._output = screen.console()

    def _say(self, message: str, style: str = "") -> None:
        self._output.print(screen.plain(message, style), soft_wrap=True)

    def _show(self, state: Game) -> None:
        self._output.print("\n", screen.board(state), "\n", sep="", soft_wrap=True)

    def play(self) -> None:
        self._say(f"You have seat {self._seat}. {_HELP}", "dim")
        while not (state := self._tree.state).is_over():
            if state.player != self._seat:
                if not self._engine_turn(state):
                    return
            elif not self._person_turn(state):
                return
        self._show(state)
        if is_go(state):
            from playout.cli.go import take_off_dead

            self._say(take_off_dead(state))
        self._say(self._verdict(final_scores(state, traits_of(state))), "bold")

    def _engine_turn(self, state: Any) -> bool:
        """False if it resigns."""
        with screen.working("Thinking"):
            result = self._searcher.search(self._tree)
        move = result.move
        if is_go(state):
            from playout.games.go import choose_move

            with screen.announcing_compilation():
                move = choose_move(state, result)
            if move is None:
                self._say("The engine resigns. You win.", "bold")
                return False
        who = "The engine" if state.players == 2 else f"The engine in seat {state.player}"
        self._say(f"{who} plays {state.move_name(move)} ({describe_value(result)}).")
        self._tree.advance(move)
        return True

    def _person_turn(self, state: Game) -> bool:
        """False if the person leaves."""
        self._show(state)
        while True:
            try:
                text = input("Your move: ").strip()
            except EOFError:
                self._say("")
                return False
            try:
                # A move comes first, in case a game calls one "hint" or "q".
                move = read_move(state, text)
            except IllegalMoveError as error:
                if text.lower() in ("quit", "exit", "q"):
                    return False
                if self._obey(text.lower(), state, error):
                    return True
            else:
                self._turns.append(state)
                self._tree.advance(move)
                return True

    def _obey(self, word: str, state: Game, not_a_move: IllegalMoveError) -> bool:
        """Carry out a word that is not a move. True if the position has changed."""
        if word in ("undo", "u") and self._turns:
            self._tree = self._searcher.tree(self._turns.pop())
            return True
        if word in ("undo", "u"):
            self._say("There is no move of yours to take back.")
        elif word in ("hint", "h"):
            self._output.print(screen.analysis(self._searcher.search_live(self._tree), self._output))
        elif word == "moves":
            self._say(" ".join(state.move_name(move) for move in state.moves()))
        else:
            self._say(_HELP if word in ("", "help", "?") else f"{not_a_move}\n{_HELP}", "yellow")
        return False

    def _verdict(self, scores: list[float]) -> str:
        mine = scores[self._seat]
        if len(scores) == 1:
            return f"The game is over. You score {mine:g}."
        best_other = max(score for seat, score in enumerate(scores) if seat != self._seat)
        outcome = (
            "You win" if mine > best_other else "The engine wins" if mine < best_other else "It is a draw"
        )
        return f"{outcome}. Scores by seat: {', '.join(f'{score:g}' for score in scores)}."
