"""A game against the engine. It analyses on the person's turns too, which gives the heat map."""

import dataclasses
import math
import time
from typing import Any

from playout.api.live_game import RESIGN, LiveGame, has_luck, searches_by_seat
from playout.api.options import PUCT, RAVE, UCT, Lookahead, Options
from playout.api.planning import seeds_from, usual_selection
from playout.api.tree import Tree
from playout.arena.engine_player import EnginePlayer, may_answer_at_once
from playout.contract import turns
from playout.contract.game import CHANCE, SIMULTANEOUS, Game
from playout.contract.objects.pairing import carried, holds_part_of, with_copy
from playout.contract.traits import traits_of
from playout.contract.validation import turn_of
from playout.engine.driver.budget import StopSignal
from playout.export import tree_data
from playout.export.masking import veiled_name, view_of
from playout.export.position_data import Json, move_name, offered
from playout.go.customs import take_off_dead
from playout.native.rng import Rng
from playout.viewer.commentary import note_on, verdict_on
from playout.viewer.history import History
from playout.viewer.messages import BadMessageError
from playout.viewer.options import ViewerOptions
from playout.viewer.pane import Pane

_FORCED_MOVE_SECONDS = 0.3  # long enough to see what the dice have done


def playing_tree(state: Game, c: float | None, seed: int, **options: Any) -> Tree:
    """The engine as it plays by default."""
    if c is not None:
        usual = usual_selection(state, Options(evaluator=options.get("evaluator")))
        options["selection"] = dataclasses.replace(
            usual if isinstance(usual, RAVE | PUCT | Lookahead) else UCT(), c=c
        )
    return Tree(state, seed=seed, **options)


class Play:
    history: History
    pane: Pane
    _engine_pane: Pane

    def __init__(self, given: ViewerOptions, seed: int) -> None:
        self._given, self._seed = given, seed
        self.traits, self.seconds = traits_of(given.state), given.seconds
        self._rng = Rng(seeds_from(seed, 2)[1])
        self._engine = EnginePlayer(self._new_tree, self._rng, keeps_tree=not searches_by_seat(self.traits))
        self._choices: dict[int, tuple[Any, Json]] = {}  # the parts of a joint move so far
        self.turn = 0  # changes with the position, so that a late click is not taken for the next move
        self._deal(History(given.player or 0), given.state, shuffles=given.deals_first_game)
        if given.player is None and self.state.player > 0 and not self.state.is_over():
            self.history.seat = int(self.state.player)
            self.history.watchers.clear()
            self._begin_decision()
        self.turn = 0

    @property
    def state(self) -> Game:
        """The true position. Nothing that the page shows comes straight from it."""
        return self.history.live.state

    def last_open_position(self) -> Game:
        states = (ply.live.state for ply in self.history.plies[self.history.shown :: -1])
        return next((state for state in states if not state.is_over()), self._given.state)

    @property
    def _resigned(self) -> int | None:
        return self.history.resigned if self.history.is_at_end else None

    @property
    def _is_over(self) -> bool:
        return self._resigned is not None or self.state.is_over()

    @property
    def _mover(self) -> int:
        """The seat that decides now.

        At a joint turn the engine chooses first, in secret, unless the person is only looking back.
        """
        if self.state.player != SIMULTANEOUS:
            return max(int(self.state.player), 0)
        waiting = [seat for seat in range(self.traits.players) if seat not in self._choices]
        return (min if self.history.is_at_end else max)(waiting, key=self.history.is_yours)

    @property
    def watcher(self) -> int:
        """The seat by whose knowledge the game is shown."""
        return self.history.seat if self.history.has_one_seat else self._mover % self.traits.players

    @property
    def _person_moves(self) -> bool:
        return not self._is_over and self.history.is_yours(self._mover)

    @property
    def engine_moves(self) -> bool:
        return self.history.is_open and not (self._is_over or self._person_moves)

    def take_seat(self, seat: int) -> bool:
        """Change the person's seat. Returns whether it dealt anew, as they had seen another's secrets."""
        if seat == self.history.seat:
            return False
        if self.traits.hidden and self._given.is_start and seat >= 0 and self.history.watchers - {seat}:
            self.restart(seat)
            return True
        self.history.seat = seat
        if searches_by_seat(self.traits):
            self._begin_turn()
        return False

    def think_again(self) -> None:
        self._seconds_thought = 0.0

    def work(self, seconds: float, stop: StopSignal) -> bool:
        """Think for a while, and move if it is time to. Returns whether there is more to do."""
        if self._is_over:
            return False
        pane, started, allowed = self._engine_pane, time.perf_counter(), self.seconds
        if may_answer_at_once(self.traits, self._options()) or (self._given.strategy and self.engine_moves):
            allowed = min(allowed, _FORCED_MOVE_SECONDS)
        pane.grow(math.inf, min(seconds, allowed - self._seconds_thought), stop)
        self._seconds_thought += time.perf_counter() - started
        if self._seconds_thought < allowed and not pane.is_solved:
            return True
        if not self.engine_moves or pane.result is None:
            return False
        if strategy := self._given.strategy:
            self._choose(strategy._choice_in(self.history.live, self._mover, self._rng), None)
            return not self._is_over
        if (move := self._engine.decide(self.state, pane.result)) is RESIGN:
            self.history.resigned = self._mover
            return False
        is_secret = self.traits.hidden and self.history.has_one_seat
        verdict = None if is_secret else verdict_on(move, self.state, pane.result, pane.reader)
        self._choose(self._true_form(move, pane.session.caller.state), verdict)
        return not self._is_over

    def _options(self) -> list[Any]:
        return turns.options(self.state, turn_of(self.state, self.traits), self._mover)

    def _true_form(self, move: Any, view: Game | None) -> Any:
        """A move of a view's, made of the objects of the true position."""
        if view is None or not holds_part_of(view, [move]):
            return move
        return turns.carried_over(view, self.state, self.traits, move, self._mover)

    def _offered(self) -> list[Any]:
        """The moves on the page."""
        versions = self.pane.reader.versions(self.pane.reader.root)
        moves = offered(versions, self._mover)
        if moves and holds_part_of(versions[0], moves):
            return [*map(turns.carrier(versions[0], self.state, self.traits, self._mover), moves)]
        return moves

    def play(self, turn: int, index: int) -> None:
        """Play the person's move: by its place among the legal ones, or a sampled one by its node's id."""
        self._require_turn(turn)
        reader = self.pane.reader
        if self.traits.sampled and self.state.player != SIMULTANEOUS:
            place = reader.places.get(index)
            if place is None or place.parent is not reader.root:
                raise BadMessageError("That is not a move from this position.")
            self._choose(reader.rules.move(place.code), None)
            return
        moves = self._offered()
        if index >= len(moves):
            raise BadMessageError(f"There are only {len(moves)} legal moves.")
        self._choose(moves[index], None)

    def play_named(self, name: str) -> None:
        """Play the move of this name, if there is one. A key can be pressed before the page is up to date."""
        if self._person_moves:
            moves = self._offered()
            named = [move for move in moves if move_name(self.state, move).lower() == name.lower()]
            exact = [move for move in named if move_name(self.state, move) == name] or named
            if len(exact) == 1:
                self._choose(exact[0], None)

    def play_typed(self, turn: int, text: str) -> None:
        """Play a typed move. Sampled moves have no list to check it against, so it is tried on a copy."""
        self._require_turn(turn)
        if not self.traits.sampled or self.state.player == SIMULTANEOUS:
            raise BadMessageError("Only a sampled move can be typed.")
        view = self.history.live.view(self._mover, self._rng)
        try:
            move = view.parse_move(text)
            view.play(move)
        except Exception as error:
            raise BadMessageError(f"The game refuses that move: {str(error)[:200]}") from None
        self._choose(move, None)

    def _require_turn(self, turn: int) -> None:
        if self._is_over:
            raise BadMessageError("The game is over.")
        if turn != self.turn or not self._person_moves:
            raise BadMessageError("It is not your turn.")

    def _choose(self, move: Any, verdict: Json | None) -> None:
        state, seat = self.state, self._mover
        move = turns.among(legal, move) if (legal := self._options()) else move
        entry = {
            "name": move_name(state, move),
            "player": seat,
            "yours": self.history.is_yours(seat),
        }
        if not self.history.is_open:
            self.history = self.history.branch()
        choices = self._choices | {seat: (move, entry | {"verdict": verdict})}
        if state.player == SIMULTANEOUS:
            if len(choices) < self.traits.players:
                self._choices = choices
                self._begin_decision()
                return
            move = tuple(choices[seat][0] for seat in sorted(choices))
        live, entries = self.history.live.copy(), [choices[seat][1] for seat in sorted(choices)]
        if self.history.has_one_seat and (veiled := veiled_name(state, self.traits, move, self.history.seat)):
            entries = [entry if entry["yours"] else entry | {"name": veiled} for entry in entries]
        ply = self.history.shown
        try:
            self._advance(live, carried([move], state, live.state)[0])
            self.history.log += entries
            self._play_chance(live)
        except Exception:
            # The tree may have gone ahead of the game.
            self.history.cut_after(ply)
            self._begin_turn()
            raise
        self.history.has_begun = True

    def _advance(self, live: LiveGame, move: Any) -> None:
        step = with_copy(live.state, move)
        self._engine.follow(live.state)
        live.play(move)
        if live.state.is_over():
            self.history.last_step = step
        self._engine.observe(move, live.view(0, self._rng) if self.traits.stochastic else None)

    def _play_chance(self, live: LiveGame) -> None:
        """Let chance move, up to the next decision."""
        for outcome in live.outcomes():
            self.history.log += self.history.entries(live.state, outcome)
            self._advance(live, outcome)
        self.history.add(live)
        self._choices = {}
        self._begin_decision()

    def _begin_turn(self) -> None:
        self._choices = {}
        self._engine.forget()
        self._begin_decision()

    def _begin_decision(self) -> None:
        """Set up the searches for this position.

        The page sees only `pane`. A search that knows another seat's secrets gets `_engine_pane` to itself.
        """
        self._seconds_thought, self._remark = 0.0, ""
        self.history.watchers.add(self.watcher)
        self.turn += 1
        shown = self.history.live.versions(self.watcher) if self.traits.hidden else None
        if self.state.is_over():
            self._remark = take_off_dead(counted := self.state.copy())
            shown = [counted] if self._remark else shown
        self.pane = Pane(self._tree(self.watcher), shown)
        is_apart = searches_by_seat(self.traits) and self.engine_moves and self._mover != self.watcher
        self._engine_pane = Pane(self._tree(self._mover)) if is_apart else self.pane

    def _tree(self, seat: int) -> Tree:
        view = self.history.live.view(seat, self._rng)
        if not (view.is_over() and self.history.last_step):
            return self._engine.tree(view, seat)
        # No tree can start where the game is over, but one can get there.
        before, move = self.history.last_step
        start = view_of(before, self.traits, seat, self._rng)
        tree, move = self._new_tree(start, seat), turns.carried_over(before, start, self.traits, move)
        tree.advance(move, state=view if self.traits.redrawn else None)
        return tree

    def _new_tree(self, view: Game, seat: int) -> Tree:
        options = self._given.objective | {"player": seat, "evaluator": self._given.evaluator}
        return playing_tree(view, self._given.c, self._seed + self.turn, **options)

    def undo(self) -> None:
        """Go back to the person's previous turn. The same luck lies ahead."""
        if self.history.can_undo:
            self.history = self.history.undone()
            self.history.has_begun = True
            self._begin_turn()

    def review(self, ply: int) -> None:
        """Put another of the game's positions on the board. The later moves stay."""
        ply = min(max(ply, 0), len(self.history.plies) - 1)
        if ply != self.history.shown:
            self.history.shown, self.history.has_begun = ply, True
            self._begin_turn()

    @property
    def _can_resign(self) -> bool:
        is_seated = self.history.has_one_seat or self._person_moves
        return self.traits.players == 2 and is_seated and self.history.is_open and not self._is_over

    def resign(self) -> None:
        if not self._can_resign:
            raise BadMessageError("There is no game that you could resign.")
        self.history.resigned, self.history.has_begun = self.watcher, True

    def restart(self, seat: int) -> None:
        """Start a new game, with other luck. Undo brings the old game back."""
        old = self.history
        new = History(seat, replaced=old if old.has_begun else old.replaced)
        try:
            setups = self._given.setups
            start = setups(self._rng.integers(1 << 30)) if setups else self._given.state
            self._deal(new, start, shuffles=self._given.is_start)
        except Exception:
            self.history = old
            self._engine.forget()
            raise

    def _deal(self, history: History, start: Game, *, shuffles: bool) -> None:
        self.history, luck, record = history, self._rng.integers(1 << 62), self._given.record
        played, start = (record.played, record.end) if record else (self._given.played, start)
        for count, (before, move) in enumerate(played):
            if before.player != CHANCE:
                history.add(self._live(before, luck, count))
            history.log += history.entries(before, move)
            history.last_step = before, move
        history.first_own = len(history.plies)
        live = self._live(start, luck, len(played))
        if shuffles and not live.state.is_over():
            live.shuffle()
        self._engine.forget()
        self._play_chance(live)
        if record:
            history.is_record, history.shown = True, len(self._given.played)
            self._begin_turn()

    def _live(self, state: Game, luck: int, played: int) -> LiveGame:
        """After so many of the moves that have set the game up."""
        live = LiveGame(state, luck)
        if self._given.strategy:
            live.keep_past(self._given.played[:played])
        return live

    def put_away(self) -> None:
        """Free the trees, while the game waits for its page to be loaded again."""
        del self.pane, self._engine_pane
        self._engine.forget()

    def take_up(self) -> None:
        """Make the trees again after `put_away`."""
        self._begin_turn()

    def describe(self) -> Json:
        reader = self.pane.reader
        return self.history.describe() | {
            "seconds": self.seconds,
            "turn": self.turn,
            "mover": None if self._is_over else self._mover,
            "personMoves": self._person_moves,
            "engineMoves": self.engine_moves,
            "sampled": self.traits.sampled and self.state.player != SIMULTANEOUS,
            "hasLuck": has_luck(self.traits),
            "canResign": self._can_resign,
            "resigned": self._resigned,
            "remark": self._remark,
            "note": note_on(self._given.record, self.history),
            "root": tree_data.detail(reader, reader.root),
        }
