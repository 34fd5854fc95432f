"""What each command does. A method takes the command's words, and returns the text of the reply."""

import importlib.metadata
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from playout.api.only_move import OnlyMove
from playout.api.tree import Tree
from playout.contract.errors import FileError
from playout.games.go import Go, choose_move, dead_stones, ownership
from playout.go.foreign_rules import allows_suicide
from playout.go.gtp.analysis import Reporter, Request, read_request
from playout.go.gtp.board import Board
from playout.go.gtp.channel import Channel
from playout.go.gtp.clock import Clock, TimeControl, read_kgs_time, read_time
from playout.go.gtp.protocol import (
    GtpError,
    read_colour,
    read_integer,
    read_number,
    read_vertex,
    syntax_error,
)
from playout.go.gtp.restrictions import forbids_resigning, restricted
from playout.go.gtp.scoring import margin_without, statuses
from playout.go.gtp.thinking import Thinker, stages
from playout.go.sgf.reading import Record
from playout.go.sgf.writing import describe_margin

_USUAL_SECONDS = 1.0  # for a move, without a clock or a budget
_DECISION_DECAY = 0.9  # after one slow `choose_move`, the time kept back for it shrinks by this factor a move

# An iterator is a reply that is sent line by line as it comes.
Reply = str | Iterator[str] | None


@dataclass(frozen=True)
class Settings:
    new_board: Callable[[int], Go]
    new_tree: Callable[[Go], Tree]
    seconds: float | None = None
    simulations: int | None = None
    version: str | None = None
    resigns: bool = True
    captures_dead: bool = False


class Commands:
    def __init__(self, start: Go, settings: Settings, channel: Channel) -> None:
        self._settings, self._channel = settings, channel
        self._board = Board(start, settings.new_board)
        self._thinker = Thinker(settings.new_tree)
        self._control: TimeControl | None = None
        self._clocks: dict[int, Clock] = {}
        self._decision_seconds = 0.0  # the seconds that choose_move has lately taken after a search
        self.table: dict[str, Callable[..., Reply]] = {
            "protocol_version": lambda: "2",
            "name": lambda: "Playout",
            "version": lambda: settings.version or importlib.metadata.version("playout"),
            "known_command": lambda command: "true" if command in self.table else "false",
            "list_commands": lambda: "\n".join(self.table),
            "quit": lambda *_: None,
            "boardsize": lambda size: self._new_game(read_integer(size)),
            "clear_board": lambda: self._new_game(self._board.state.size),
            "komi": self._komi,
            "get_komi": lambda: f"{self._board.state.komi:g}",
            "kgs-rules": self._set_rules,
            "fixed_handicap": lambda stones: self._handicap(stones, fixed=True),
            "place_free_handicap": lambda stones: self._handicap(stones, fixed=False),
            "set_free_handicap": self._set_free_handicap,
            "play": lambda colour, vertex: self._play(read_colour(colour), self._vertex(vertex)),
            "undo": self._undo,
            "genmove": lambda colour: self._generate(read_colour(colour)),
            "reg_genmove": lambda colour: self._generate(read_colour(colour), plays=False),
            "kgs-genmove_cleanup": lambda colour: self._generate(read_colour(colour), cleans_up=True),
            "time_settings": lambda main, period, stones: self._set_time(read_time(main, period, stones)),
            "kgs-time_settings": lambda system, *times: self._set_time(read_kgs_time(system, times)),
            "time_left": self._time_left,
            "final_score": self._final_score,
            "final_status_list": self._final_status_list,
            "loadsgf": self._loadsgf,
            "showboard": lambda: f"\n{self._board.state}",
            "clear_cache": self._thinker.forget,
            "lz-analyze": lambda *words: self._analyze(*self._analysis(words)),
            "lz-genmove_analyze": lambda *words: self._generate_analyzing(*self._analysis(words)),
        }

    def _vertex(self, word: str) -> int | None:
        return read_vertex(word, self._board.state.size)

    def _new_game(self, size: int) -> None:
        self._board.clear(size)
        self._thinker.forget()
        self._set_time(self._control)

    def _komi(self, komi: str) -> None:
        self._board.state.komi = read_number(komi)

    def _set_rules(self, rules: str) -> None:
        self._board.allows_suicide = allows_suicide(rules)

    def _handicap(self, stones: str, *, fixed: bool) -> str:
        points = self._board.place_handicap(read_integer(stones), fixed=fixed)
        return " ".join(map(self._board.state.move_name, points))

    def _set_free_handicap(self, *vertices: str) -> None:
        self._board.set_handicap([*map(self._vertex, vertices)])

    def _play(self, player: int, move: int | None) -> None:
        self._board.play(player, move)
        assert move is not None
        self._thinker.note(move)

    def _undo(self) -> None:
        self._board.undo()
        self._thinker.forget()

    def _loadsgf(self, filename: str, *rest: str) -> str:
        # GTP has no quotes, so a name with spaces comes as several words.
        words = [filename, *rest]
        number = read_integer(words.pop()) if rest and rest[-1].lstrip("-").isdigit() else None
        try:
            record = Record(Path(" ".join(words)))
            blank = self._board.blank(record.size)
            blank.komi = record.komi(default=blank.komi)
            positions = record.positions(blank, None if number is None else max(number - 1, 0))
        except FileError as error:
            raise GtpError("cannot load file") from error
        self._board.load(positions)
        if record.rules:
            self._set_rules(record.rules)
        self._thinker.forget()
        return ("black", "white")[self._board.state.player]

    def _set_time(self, control: TimeControl | None) -> None:
        self._control = control
        self._clocks = {player: Clock(control) for player in (0, 1)} if control else {}
        if control:
            # A board size is compiled at its first search, which must not be on the clock.
            self._thinker.tree(self._board.facing(self._board.state.player))
            ownership(self._board.state, playouts=1)

    def _time_left(self, colour: str, seconds: str, stones: str) -> None:
        player, left, count = read_colour(colour), read_number(seconds), max(read_integer(stones), 0)
        # Some controllers send zeros in a game without a limit, and some never describe their clock.
        if player in self._clocks or left > 0:
            self._clocks.setdefault(player, Clock(TimeControl(left))).set(left, count)

    def _generate(self, player: int, *, plays: bool = True, cleans_up: bool = False) -> str:
        *_, move = self._think(self._board.facing(player), None, plays=plays, cleans_up=cleans_up)
        return move

    def _analysis(self, words: Sequence[str]) -> tuple[Go, Request]:
        """The position to search, and the request. Bad arguments must fail here, before the reply begins."""
        request = read_request(words, self._board.state.size)
        player = self._board.state.player if request.player is None else request.player
        return restricted(self._board.facing(player), request.restrictions), request

    def _generate_analyzing(self, state: Go, request: Request) -> Iterator[str]:
        for text in self._think(state, request):
            yield text if text.startswith("info") else f"play {text}\n"

    def _think(
        self, state: Go, request: Request | None, *, plays: bool = True, cleans_up: bool = False
    ) -> Iterator[str]:
        """The reports that are asked for, and then the move."""
        started, player, clock = time.monotonic(), state.player, self._clocks.get(state.player)
        tree = self._thinker.tree(state)
        reporter = Reporter(state, request) if request and request.interval else None
        seconds, simulations = self._settings.seconds, self._settings.simulations
        allowance = clock.allowance(self._board.empty_points) if clock else math.inf
        # `choose_move` runs playouts of its own. Time is kept back for it, or in a hurry it is skipped.
        hurried = allowance < 2 * self._decision_seconds
        deadlines = [started + allowance - (0 if hurried else self._decision_seconds)] if clock else []
        if seconds or not (clock or simulations):
            deadlines.append(time.monotonic() + (seconds or _USUAL_SECONDS))
        interval = request.interval if request else 0
        forced = None if simulations else OnlyMove(tree)
        for result in stages(tree, interval, simulations, min(deadlines, default=None), forced):
            if reporter:
                yield reporter.line(tree, result)
        searched, move = time.monotonic(), result.move
        if not hurried or state.passes or move == state.size**2:
            cleans_up = cleans_up or self._settings.captures_dead
            resigns = self._settings.resigns and not (
                request and forbids_resigning(request.restrictions, player)
            )
            move = choose_move(state, result, resign=resigns, capture_dead=cleans_up)
            if move is not None and move not in state.moves():  # `allow` or `avoid` rules it out
                move = result.move
        self._decision_seconds = (
            max(time.monotonic() - searched, _DECISION_DECAY * self._decision_seconds) if clock else 0
        )
        if plays and move is not None:
            self._play(player, move)
        if plays and clock:
            clock.spend(time.monotonic() - started)
        yield "resign" if move is None else state.move_name(move)

    def _analyze(self, state: Go, request: Request) -> Iterator[str]:
        state.passes = 0  # otherwise a pass that wins by counting dead stones as alive would end the analysis
        tree, reporter = self._thinker.tree(state), Reporter(state, request)
        for result in stages(tree, request.interval, None, None, self._channel):
            if request.interval and not self._channel.is_set():
                yield reporter.line(tree, result)
        # A proven position needs no more search, but the reply lasts until there is input.
        while not self._channel.wait(request.interval or None):
            yield reporter.line(tree, result)

    def _final_score(self) -> str:
        return describe_margin(margin_without(self._board.state, dead_stones(self._board.state)))

    def _final_status_list(self, status: str) -> str:
        if status.lower() not in ("alive", "dead", "seki"):
            raise syntax_error(status, "alive, dead or seki")
        state = self._board.state
        chains = statuses(state, dead_stones(state))[status.lower()]
        return "\n".join(" ".join(map(state.move_name, chain)) for chain in chains)
