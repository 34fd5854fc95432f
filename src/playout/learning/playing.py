"""Plays the games of one shard side by side, so that their leaves share the evaluator's batches."""

import array
import threading
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from playout.api.options import Options
from playout.api.planning import plan_for, seeds_from
from playout.contract.cursor import Fault, Rules
from playout.contract.errors import GameError
from playout.contract.game import Game
from playout.contract.randomness import following
from playout.contract.sharing import Guard
from playout.contract.validation import LONGEST_GAME, MOST_MOVES
from playout.engine.driver.evaluator import Batcher
from playout.engine.driver.kernel import specialised
from playout.engine.driver.keys import verify_merges
from playout.engine.driver.plan import Plan
from playout.engine.driver.root_noise import RootNoise
from playout.engine.driver.store import Store
from playout.engine.search import self_play
from playout.engine.tree.nodes import totals_of
from playout.native.region import Region
from playout.native.rng import Rng
from playout.native.structs import address_of, read

_LARGEST_CHUNK = 1 << 20  # too small for a huge page, of which thousands of trees would each waste most


@dataclass(frozen=True)
class SelfPlayTerms:
    start: Game
    options: Options
    simulations: int
    sampled_moves: int
    seed: int


class _GameInProgress:
    """One game in progress. The kernel plays its moves, and advances the root of its store."""

    def __init__(self, rules: Rules, plan: Plan, seed: int) -> None:
        self.store = Store(rules.at(rules.root, rules.objective), plan, [seed])
        self.store.plant()
        self.store.use_draws(RootNoise(MOST_MOVES, seed))
        self.thread, self._played = self.store.threads[0], Region(8 * LONGEST_GAME)
        self.thread.arena.largest_chunk = _LARGEST_CHUNK
        self.record = self_play.SelfPlayGame()
        self.record.worker, self.record.played = self.thread.worker, self._played.address  # type: ignore[assignment]

    def verify_keys(self) -> None:
        """Test the first search once it is done. After it, the root moves on in machine code alone."""
        worker = self.thread.worker
        if not self.record.length and (worker.simulations >= worker.goal or worker.search.root.proven):
            verify_merges(self.store)

    def fail(self) -> NoReturn:
        """Raise the game's fault, with the moves that led to it.

        A compiled game has moved on in machine code only, so its moves are first replayed in Python.
        """
        thread, moves = self.thread, []
        thread.walker.cursor.fault = thread.walker.cursor.fault or Fault.RULES
        for code in () if thread.rules.in_interpreter else read(self.record.played, self.record.length):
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


class _Rows:
    """The growing arrays to which the kernel writes one training row for each decision."""

    def __init__(self, terms: SelfPlayTerms, features: Any) -> None:
        self.record = self_play.TrainingRows(
            terms.simulations, terms.sampled_moves, row_bytes=features[0].nbytes
        )
        self.features, self.policy, self.sources = features[:0], np.empty((0, 0)), np.empty((0, 2), np.int64)

    def reserve(self, rows: int, width: int) -> None:
        record = self.record
        if record.rows + rows <= len(self.sources) and width <= record.width:
            return
        more, wider = record.rows + 8 * rows, max(width - record.width, 0)
        self.features = np.pad(self.features, [(0, more), *[(0, 0)] * (self.features.ndim - 1)])
        self.policy = np.pad(self.policy, [(0, more), (0, wider)])
        self.sources = np.pad(self.sources, [(0, more), (0, 0)])
        record.width += wider
        for name in ("features", "policy", "sources"):
            setattr(record, name, getattr(self, name).ctypes.data)


def play_together(terms: SelfPlayTerms, numbers: range) -> dict[str, Any]:
    """The arrays of a shard. Each game depends on the seed and its number alone."""
    with following(terms.start, Rng(seeds_from(terms.seed << 64 | numbers.start, 1)[0])):
        rules, plan = plan_for(terms.start, terms.options)
        with Guard(rules.root, rules.traits):
            return _played(terms, numbers, rules, plan)


def _played(terms: SelfPlayTerms, numbers: range, rules: Rules, plan: Plan) -> dict[str, Any]:
    games = [_GameInProgress(rules, plan, seeds_from(terms.seed << 64 | number, 1)[0]) for number in numbers]
    variant = games[0].store.variant
    batcher = Batcher([game.thread for game in games], plan, threading.Lock())
    rows = _Rows(terms, batcher.features)
    listed = array.array("q", [address_of(game.record) for game in games])
    move_on, arguments = specialised(variant, "move_on", hold_gil=rules.in_interpreter), listed.buffer_info()
    while True:
        rows.reserve(len(games), batcher.width)
        if faulty := move_on(address_of(rows.record), *arguments):
            games[faulty - 1].fail()
        if faulty := batcher.run():
            next(game for game in games if game.thread.address == faulty).fail()
        games[0].verify_keys()
        if not batcher.is_busy:
            break
    order = np.argsort(rows.sources[: rows.record.rows, 0], kind="stable")
    places, movers = rows.sources[order].T
    scores = [totals_of(game.store.search.root)[: rules.traits.players] for game in games]  # type: ignore[index]
    return {
        "features": rows.features[order],
        "policy": rows.policy[order].astype(np.float32),
        "outcome": np.array(scores, np.float32)[places],
        "player": movers.astype(np.int8),
        "game": places + numbers.start,
    }
