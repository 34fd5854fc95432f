"""A game against the engine. It analyses on the person's turns too, which gives the heat map."""

import dataclasses
import math
import time
from typing import Any

from playout.api.live_game import LiveGame, has_luck, move_to_play, searches_by_seat
from playout.api.options import PUCT, RAVE, UCT
from playout.api.planning import seeds_from
from playout.api.result import Result
from playout.api.tree import Tree
from playout.contract import turns
from playout.contract.game import CHANCE, SIMULTANEOUS, Game
from playout.contract.validation import LONGEST_GAME, endless, traits_of, turn_of
from playout.contract.values import same
from playout.engine.driver.budget import StopSignal
from playout.go.detect import is_go
from playout.inspection import page_data
from playout.inspection.live.messages import BadMessageError
from playout.inspection.live.pane import Pane
from playout.native.rng import Rng

EVERY_SEAT = -1  # and -2, which is no player, leaves every seat to the engine
_RIVALS_SHOWN = 5
_LONGEST_LOG = 400
_FORCED_MOVE_SECONDS = 0.3  # long enough to see what the dice have done


def playing_tree(state: Game, c: float | None, seed: int, **objective: Any) -> Tree:
    """The engine as it plays by default."""
    own = getattr(type(state), "selection", None) and state.selection  # type: ignore[attr-defined]
    selection = (
        None if c is None else dataclasses.replace(own if isinstance(own, RAVE | PUCT) else UCT(), c=c)
    )
    return Tree(state, selection=selection, seed=seed, **objective)


class Play:
    pane: Pane[Tree]
    _thinker: Pane[Tree]

    def __init__(
        self,
        start: Game,
        c: float | None,
        seed: int,
        seconds: float,
        objective: dict[str, Any],
        seat: int | None,
    ) -> None:
        self.traits, self.seconds, self.seat = traits_of(start), seconds, seat or 0
        self.turn = 0
        self.has_begun = False
        self._start, self._c, self._seed, self._objective = start, c, seed, objective
        self._rng = Rng(seeds_from(seed, 2)[1])
        self._history: list[
            tuple[LiveGame, int]
        ] = []  # each decision and the end, with the log's length there
        self._log: list[page_data.Json] = []
        self._choices: dict[int, tuple[Any, page_data.Json]] = {}  # the parts of a joint move so far
        self._deal(shuffles=False)
        if seat is None and not self.state.is_over():
            self.take_seat(max(int(self.state.player), 0))
        self.turn = 0  # changes with the position, so that a late click is not taken for the next move

    @property
    def state(self) -> Game:
        """The true position. Nothing that the page shows comes straight from it."""
        return self._history[-1][0].state

    def last_open_position(self) -> Game:
        states = (live.state for live, _ in reversed(self._history))
        return next((state for state in states if not state.is_over()), self._start)

    @property
    def _is_over(self) -> bool:
        return self._resigned or self.state.is_over()

    @property
    def _mover(self) -> int:
        """At a joint turn the engine chooses first, in secret."""
        if self.state.player != SIMULTANEOUS:
            return max(int(self.state.player), 0)
        waiting = [seat for seat in range(self.traits.players) if seat not in self._choices]
        return min(waiting, key=self._is_yours)

    @property
    def watcher(self) -> int:
        """The seat by whose knowledge the game is shown."""
        return self.seat if self.seat >= 0 else self._mover % self.traits.players

    @property
    def engine_moves(self) -> bool:
        return not self._is_over and not self._is_yours(self._mover)

    def _is_yours(self, seat: int) -> bool:
        return self.seat in (EVERY_SEAT, seat) or (seat == SIMULTANEOUS and self.seat >= 0)

    def take_seat(self, seat: int) -> None:
        if seat != self.seat and searches_by_seat(self.traits):
            self.seat, self._choices = seat, {}
            self._face(self.pane.tree)
        self.seat = seat

    def think_again(self) -> None:
        self._thought = 0.0

    def work(self, seconds: float, stop: StopSignal) -> bool:
        """Think for a while, and move if it is time to. Returns whether there is more to do."""
        if self._is_over:
            return False
        pane, started, allowed = self._thinker, time.perf_counter(), self.seconds
        # In a hidden game, a quick answer would tell that there was no other.
        if has_luck(self.traits) and not self.traits.hidden and len(self._options()) == 1:
            allowed = min(allowed, _FORCED_MOVE_SECONDS)
        pane.grow(math.inf, min(seconds, allowed - self._thought), stop)
        self._thought += time.perf_counter() - started
        if self._thought < allowed and not pane.is_solved:
            return True
        if not self.engine_moves or pane.result is None:
            return False
        move = move_to_play(self.state, pane.result, self._rng)
        if is_go(self.state):
            from playout.games.go import choose_move

            if (move := choose_move(self.state, pane.result)) is None:  # type: ignore[arg-type]
                self._resigned, self._remark = True, f"Player {self._mover + 1} resigns."
                return False
        is_secret = self.traits.hidden and self.seat >= 0
        self._choose(move, None if is_secret else self._verdict(pane.result, move))
        return not self._is_over

    def _verdict(self, result: Result, move: Any) -> page_data.Json:
        played = next(stats for stats in result.moves if stats.move is move or same(stats.move, move))
        reader, share = self._thinker.reader, played.visits / sum(stats.visits for stats in result.moves)
        fork = reader.root_fork()
        rivals = page_data.rows(reader, reader.root, fork, fork.edges[:_RIVALS_SHOWN])
        way = reader.way(reader.root, fork.turn)
        return {"share": share, "mean": played.mean, "proven": played.proven, "rivals": rivals, "way": way}

    def _options(self) -> list[Any]:
        return turns.options(self.state, turn_of(self.state, self.traits), self._mover)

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
        moves = page_data.offered(reader.versions(reader.root), self._mover)
        if index >= len(moves):
            raise BadMessageError(f"There are only {len(moves)} legal moves.")
        self._choose(moves[index], None)

    def play_typed(self, turn: int, text: str) -> None:
        """Only the game can tell that a move is illegal where there is no list of them."""
        self._require_turn(turn)
        if not self.traits.sampled or self.state.player == SIMULTANEOUS:
            raise BadMessageError("Only a sampled move can be typed.")
        view = self._history[-1][0].view(self._mover, self._rng)
        try:
            move = view.parse_move(text)
            view.play(move)
        except Exception as error:
            raise BadMessageError(f"The game refuses that move: {str(error)[:200]}") from None
        self._choose(move, None)

    def _require_turn(self, turn: int) -> None:
        if self._is_over:
            raise BadMessageError("The game is over.")
        if turn != self.turn or self.engine_moves:
            raise BadMessageError("It is not your turn.")

    def _choose(self, move: Any, verdict: page_data.Json | None) -> None:
        state, seat = self.state, self._mover
        move = turns.among(legal, move) if (legal := self._options()) else move
        entry = {"name": page_data.move_name(state, move), "player": seat, "yours": self._is_yours(seat)}
        choices = self._choices | {seat: (move, entry | {"verdict": verdict})}
        if state.player == SIMULTANEOUS:
            if len(choices) < self.traits.players:
                self._choices = choices
                self._face(self.pane.tree)
                return
            move = tuple(choices[seat][0] for seat in sorted(choices))
        live, entries = self._history[-1][0].copy(), [entry for _, entry in reversed(choices.values())]
        try:
            self._advance(live, self.pane.tree, move)
            self._log += entries
            self._arrive(live, self.pane.tree)
        except Exception:
            # The tree may have gone ahead of the game.
            self._return_to(len(self._history) - 1)
            raise
        self.has_begun = True

    def _advance(self, live: LiveGame, tree: Tree, move: Any) -> None:
        live.play(move)
        seat = tree._store.rules.objective.seat
        tree.advance(move, state=live.view(seat, self._rng) if self.traits.redrawn else None)

    def _arrive(self, live: LiveGame, tree: Tree) -> None:
        """Let chance move, up to the next decision. Its outcome may be another player's card."""
        for _ in range(LONGEST_GAME):
            if live.state.is_over() or live.state.player != CHANCE:
                break
            outcome = live.outcome()
            name = "?" if self.traits.hidden else page_data.move_name(live.state, outcome)
            self._log.append({"name": name, "player": CHANCE, "yours": False, "verdict": None})
            self._advance(live, tree, outcome)
        else:
            raise endless(self.traits.name)
        self._history.append((live, len(self._log)))
        self._choices = {}
        self._face(tree)

    def _face(self, tree: Tree | None) -> None:
        """Begin a decision. The page sees `pane`, and the search for another seat's secrets is kept apart."""
        live, by_seat = self._history[-1][0], searches_by_seat(self.traits) and not self.state.is_over()
        self._thought, self._resigned, self._remark = 0.0, False, ""
        self.turn += 1
        shown = live.versions(self.watcher) if self.traits.hidden else None
        if is_go(self.state) and self.state.is_over():
            shown = [self._counted(self.state.copy())]
        self.pane = Pane(self._tree(live, self.watcher) if by_seat or tree is None else tree, shown)
        is_apart = by_seat and self._mover != self.watcher
        self._thinker = Pane(self._tree(live, self._mover)) if is_apart else self.pane

    def _counted(self, board: Any) -> Game:
        from playout.games.go import dead_stones
        from playout.go.sgf.writing import describe_margin

        board.set_up(empty=(dead := dead_stones(board)))
        board.passes = 2
        removed = f"Dead stones: {' '.join(map(board.move_name, dead))}. " if dead else ""
        self._remark = f"{removed}The count is {describe_margin(board.margin())}."
        return board  # type: ignore[no-any-return]

    def _tree(self, live: LiveGame, seat: int) -> Tree:
        view = live.view(seat, self._rng)
        return playing_tree(view, self._c, self._seed + self.turn, player=seat, **self._objective)

    def undo(self) -> None:
        """Go back to the person's previous turn. The same luck lies ahead."""
        earlier = [live.state for live, _ in self._history[:-1]]
        yours = [ply for ply, state in enumerate(earlier) if self._is_yours(state.player)]
        if earlier:
            self._return_to(yours[-1] if yours else len(earlier) - 1)

    def _return_to(self, ply: int) -> None:
        del self._history[ply + 1 :], self._log[self._history[ply][1] :]
        self._choices = {}
        self._face(None)

    def restart(self, *, shuffles: bool) -> None:
        """With other luck."""
        self._history, self._log, self.has_begun = [], [], False
        self._deal(shuffles=shuffles)

    def _deal(self, *, shuffles: bool) -> None:
        live = LiveGame(self._start, self._rng.integers(1 << 62))
        if shuffles:
            live.shuffle()
        self._arrive(live, self._tree(live, 0))

    def describe(self) -> page_data.Json:
        reader = self.pane.reader
        return {
            "seat": self.seat,
            "seconds": self.seconds,
            "turn": self.turn,
            "mover": None if self._is_over else self._mover,
            "engineMoves": self.engine_moves,
            "sampled": self.traits.sampled and self.state.player != SIMULTANEOUS,
            "hasLuck": has_luck(self.traits),
            "canUndo": len(self._history) > 1,
            "remark": self._remark,
            "log": self._log[-_LONGEST_LOG:],
            "logLength": len(self._log),
            "root": page_data.detail(reader, reader.root),
        }
