"""Plays games side by side, so that their leaves share the evaluator's batches."""

import array
import ctypes
import itertools
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

import numpy as np

from playout.api.options import Options
from playout.api.planning import plan_for, seeds_from
from playout.contract.cursor import OVER, Fault, Rules
from playout.contract.errors import GameError
from playout.contract.features import Features
from playout.contract.game import Game
from playout.contract.randomness import following
from playout.contract.sharing import Guard
from playout.engine.driver.forest import Forest, SmallTree, helpers
from playout.engine.driver.keys import verify_merges
from playout.engine.driver.lanes import LEAST_LANE, Group, Lane, batches
from playout.engine.driver.plan import Plan
from playout.engine.search import self_play
from playout.engine.tree.nodes import totals_of
from playout.engine.tree.state import Worker
from playout.native.rng import Rng
from playout.native.structs import address_of, read

_FIRST_MOVES, _FIRST_ROWS_BYTES = 64, 16 << 10  # the room that a game begins with


@dataclass(frozen=True)
class SelfPlaySettings:
    start: Game
    options: Options
    simulations: int
    sampled_moves: int
    seed: int
    parallel: int
    pads: bool = True  # see `Group`

    def seed_of(self, number: int) -> int:
        """The seed of the game with that number."""
        return seeds_from(self.seed << 64 | number, 1)[0]


class _Finished(NamedTuple):
    rows: bytes  # of `_row_type`
    width: int
    scores: list[float]


def _row_type(features: Features, width: int) -> Any:
    """As `SelfPlayGame.rows` has them."""
    fields = [("player", "i8"), ("policy", "f8", (width,)), ("features", features.dtype, features.shape)]
    return np.dtype(fields, align=True)


class _GameMemory:
    """Where one game after another is played, with the memory for its moves and rows."""

    def __init__(self, game: self_play.SelfPlayGame) -> None:
        self.game, self.number = game, 0  # the number of the game that is being played here
        self.rows: Any = ()
        self._played = array.array("q")
        self.make_room_for_moves()

    def make_room_for_moves(self) -> None:
        self._played.frombytes(bytes(8 * (len(self._played) or _FIRST_MOVES)))
        self.game.played, self.game.most_moves = self._played.buffer_info()  # type: ignore[assignment]

    def make_room_for_rows(self, row_type: Any) -> None:
        """Room for one more, of a type that is at least as wide as the present one."""
        game, former = self.game, self.rows[: self.game.decisions]
        self.rows = np.zeros(max(2 * len(former), _FIRST_ROWS_BYTES // row_type.itemsize, 1), row_type)
        if len(former):
            _copy_rows(former, self.rows[: len(former)])
        game.rows, game.row_bytes = self.rows.__array_interface__["data"][0], row_type.itemsize
        game.width, game.most_decisions = row_type["policy"].shape[0], len(self.rows)


def _copy_rows(source: Any, target: Any) -> None:
    target["player"], target["features"] = source["player"], source["features"]
    target["policy"][:, : source["policy"].shape[1]] = source["policy"]


class _GamesLane(Lane):
    """The games that one thread plays. As soon as one is over, the next takes its place."""

    def __init__(self, run: "_Run", parallel: int) -> None:
        super().__init__(Forest(run.rules, run.plan, [0] * parallel, run.settings.simulations))
        self._run, self._play_on = run, self.kernel("play_on")
        self._games, self._waiting = (self_play.SelfPlayGame * parallel)(), array.array("q", [0]) * parallel
        self._memories = [*map(_GameMemory, self._games)]
        record = self._record = self_play.ParallelGames(games=address_of(self._games))
        record.forest, record.waiting = self.forest.address, self._waiting.buffer_info()[0]  # type: ignore[assignment]
        record.sampled_moves, self._address = min(run.settings.sampled_moves, 1 << 62), address_of(record)
        self._row_types: dict[int, Any] = {}
        for place in range(parallel):
            self._begin(place)

    def gather(self) -> None:
        while True:
            if not self._play_on(self._address, self.leaves.address):
                self._fail(self.forest.current)
            if not (count := self._record.waiting_count):
                return
            for place in self._waiting[:count]:
                self._attend(place)

    def _begin(self, place: int) -> None:
        memory, rules = self._memories[place], self._run.rules
        game, memory.number = memory.game, next(self._run.numbers, -1)
        if memory.number < 0:
            game.stage = self_play.IDLE
            return
        # A plain game's rules keep the positions of their tree, and a compiled one's walker keeps its root.
        own_rules = rules.at(rules.root, rules.objective) if rules.in_interpreter else rules
        self.forest.seat(place, own_rules, self._run.settings.seed_of(memory.number))
        game.stage, game.length, game.decisions = self_play.NEW, 0, 0
        game.is_watched = memory.number == self._run.first_number

    def _attend(self, place: int) -> None:
        memory, rules = self._memories[place], self._run.rules
        game, root = memory.game, Worker.from_address(self.forest.tree_address(place)).search.root
        if root.player == OVER:
            rows = ctypes.string_at(game.rows, game.decisions * game.row_bytes)
            scores = read(totals_of(root), rules.traits.players)
            self._run.finished[memory.number] = _Finished(rows, game.width, scores)
            self._begin(place)
        elif game.length == game.most_moves:
            memory.make_room_for_moves()
        elif game.is_watched:
            game.is_watched = False
            if not game.length:  # later roots are known to machine code alone
                verify_merges(SmallTree(self.forest, place, self.forest.rules_of(place)))
        else:
            if (width := max(game.width, self.leaves.record.width)) not in self._row_types:
                self._row_types[width] = _row_type(self._run.features, width)
            memory.make_room_for_rows(self._row_types[width])

    def _fail(self, place: int) -> NoReturn:
        """Raise the game's fault, with the moves that led to it.

        A compiled game has moved on in machine code only, so its moves are first replayed in Python.
        """
        thread, game, moves = self.forest.thread_of(place), self._memories[place].game, []
        thread.walker.cursor.fault = thread.walker.cursor.fault or Fault.RULES
        if not thread.rules.in_interpreter:
            for code in read(game.played, game.length):
                moves.append(thread.rules.move(code))
                thread.rules = thread.rules.after(code)
        try:
            thread.fail()
        except GameError as error:
            error.moves[:0] = moves
            raise
        except Exception as error:
            error.add_note(f"Those moves are counted from {thread.rules.root!r}.")
            raise


class _Run:
    """What all the lanes share."""

    def __init__(self, settings: SelfPlaySettings, shards: Sequence[range], rules: Rules, plan: Plan) -> None:
        assert rules.features
        self.settings, self.rules, self.plan, self.features = settings, rules, plan, rules.features
        self.numbers, self.first_number = itertools.chain(*shards), shards[0][0]
        self.finished: dict[int, _Finished] = {}

    def take_shard(self, numbers: range) -> dict[str, Any]:
        games = [self.finished.pop(number) for number in numbers]
        types = {width: _row_type(self.features, width) for width in {game.width for game in games}}
        counts = [len(game.rows) // types[game.width].itemsize for game in games]
        rows, done = np.zeros(sum(counts), types[max(types)]), 0
        for width, alike in itertools.groupby(games, lambda game: game.width):
            part = np.frombuffer(b"".join(game.rows for game in alike), types[width])
            _copy_rows(part, rows[done : done + len(part)])
            done += len(part)
        return {
            "features": np.ascontiguousarray(rows["features"]),
            "policy": rows["policy"].astype(np.float32),
            "outcome": np.repeat(np.array([game.scores for game in games], np.float32), counts, axis=0),
            "player": rows["player"].astype(np.int8),
            "game": np.repeat(np.array(numbers, np.int64), counts),
        }


def play_shards(
    settings: SelfPlaySettings, shards: Sequence[range], threads: int
) -> Generator[tuple[range, dict[str, Any]] | None, None, None]:
    """Each shard's arrays in turn, and None after each batch. A game depends only on its seed and number.

    With several threads and enough games, two groups of them take turns at the evaluator.
    """
    with following(settings.start, Rng(settings.seed_of(shards[0].start))):
        rules, plan = plan_for(settings.start, settings.options)
        run, games = _Run(settings, shards, rules, plan), sum(map(len, shards))
        threads, parallel = 1 if rules.in_interpreter else threads, min(settings.parallel, games)
        lanes = max(min(threads, parallel // LEAST_LANE), 1)
        groups = [
            Group(
                [_GamesLane(run, (parallel + place) // lanes) for place in range(lanes)], pads=settings.pads
            )
            for _ in range(2 if threads > 1 and games >= 2 * parallel else 1)
        ]
        waiting, awaited = [*reversed(shards)], shards[0].start
        with Guard(rules.root, rules.traits) as guard, helpers(threads - 1) as pool:
            for _ in batches(groups, pool):
                yield None
                while awaited in run.finished:
                    awaited += 1
                    if awaited == waiting[-1].stop:
                        guard.judge()
                        yield waiting[-1], run.take_shard(waiting.pop())
                        awaited = waiting[-1].start if waiting else -1
