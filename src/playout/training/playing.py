"""Plays the games of one shard side by side, so that their leaves share the evaluator's batches."""

import threading
from dataclasses import dataclass
from typing import Any

import numpy as np

from playout import _contract as contract
from playout import _turns as turns
from playout._advancing import advance
from playout._dealer import Dealer
from playout._errors import attach_route
from playout._features import move_indices, read_features
from playout._game import CHANCE, Game
from playout._options import Gumbel, Options
from playout._planning import plan_for, seeds_from
from playout._summary import recommend
from playout.engine.evaluating import Batcher
from playout.engine.store import Store
from playout.native.rng import Rng


@dataclass(frozen=True)
class Setting:
    start: Game
    options: Options
    simulations: int
    sampled_moves: int
    seed: int


class _Table:
    """One game under way, and what it has to teach so far."""

    def __init__(self, setting: Setting, first: Store, number: int) -> None:
        search_seed, luck, choices = seeds_from(setting.seed << 64 | number, 3)
        self.number, self._setting, self._rng = number, setting, Rng(choices)
        self._dealer = Dealer(setting.start, luck)
        self.store = Store(first.rules.at(setting.start, first.rules.outlook), first.plan, [search_seed])
        self.store.plant()
        self.played: list[Any] = []
        self.turns: list[tuple[Any, list[int], list[float], int]] = []
        self._pass_chance()

    def begin_search(self) -> None:
        store, simulations = self.store, self._setting.simulations
        store.draws.begin(store.search, simulations)
        worker = store.threads[0].worker
        worker.goal = worker.simulations + simulations

    def move(self) -> None:
        setting, rules = self._setting, self.store.rules
        _, stats, policy = recommend(self.store, self.store.read(self.store.root), "visits")
        moves, state = [one.move for one in stats], rules.root
        self.turns.append(
            (read_features(state, rules.features), move_indices(state, moves), policy, state.player)
        )
        # Gumbel's choice is a draw already.
        draws = len(self.turns) <= setting.sampled_moves and not isinstance(setting.options.selection, Gumbel)
        self._play(moves[turns.draw_index(policy, self._rng.random()) if draws else 0])
        self._pass_chance()

    def _pass_chance(self) -> None:
        while not self.store.is_over and self.store.rules.root.player == CHANCE:
            self._dealer.state = self.store.rules.root
            self._play(self._dealer.outcome())

    def _play(self, move: Any) -> None:
        self.played.append(move)
        if len(self.played) > contract.LONGEST_GAME:
            raise contract.endless(self.store.rules.traits.name)
        self.store = advance(self.store, self._setting.options, move, None)


def play_together(setting: Setting, numbers: range) -> dict[str, Any]:
    """The arrays of a shard. Each game depends on the seed and its number alone."""
    rules, plan = plan_for(setting.start, setting.options)
    assert plan.evaluator is not None and rules.features is not None
    first = Store(rules, plan, [0])
    tables = [_Table(setting, first, number) for number in numbers]
    batcher = Batcher(rules, plan.evaluator, plan.batch, len(tables), threading.Lock())
    while live := [table for table in tables if not table.store.is_over]:
        for table in live:
            table.begin_search()
        batcher.serve([table.store.threads[0] for table in live])
        while not (faulty := batcher.run()) and batcher.is_busy:
            pass
        for table in live:
            try:
                if not faulty:
                    table.move()
                elif table.store.threads[0].address == faulty:
                    table.store.threads[0].fail()
            except Exception as error:
                attach_route(error, [*table.played, *getattr(error, "moves", ())])
                raise
    return _arrays(tables, batcher.width, np.empty((0, *rules.features.shape), rules.features.dtype))


def _arrays(tables: list[_Table], width: int, no_features: Any) -> dict[str, Any]:
    rows = [turn for table in tables for turn in table.turns]
    lengths = [len(table.turns) for table in tables]
    policy = np.zeros((len(rows), width), np.float32)
    for row, (_, indices, shares, _) in zip(policy, rows, strict=True):
        row[indices] = shares
    scores = [contract.final_scores(table.store.rules.root, table.store.rules.traits) for table in tables]
    return {
        "features": np.stack([row[0] for row in rows]) if rows else no_features,
        "policy": policy,
        "outcome": np.repeat(np.array(scores, np.float32), lengths, axis=0),
        "player": np.array([row[3] for row in rows], np.int8),
        "game": np.repeat([table.number for table in tables], lengths).astype(np.int64),
    }
