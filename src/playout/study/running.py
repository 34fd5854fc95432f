"""Runs a study's games on an executor."""

import concurrent.futures as futures
import contextlib
import dataclasses
import functools
import itertools
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from playout.api.live_game import searches_by_seat
from playout.api.options import OptionArguments
from playout.arena.contest import processes_for
from playout.arena.fingerprints import player_fingerprints
from playout.arena.players import player_from, try_seating
from playout.arena.record import seed_for
from playout.arena.referee import Fixture
from playout.arena.scouting import sides_to_seat
from playout.arena.seats import Player
from playout.arena.setups import Setups, Start
from playout.arena.sides import Sides
from playout.cluster.jobs import as_executor, run_jobs
from playout.contract.arguments import require_count
from playout.contract.errors import route_of
from playout.contract.fingerprints.rules import fingerprint
from playout.contract.validation import LONGEST_GAME
from playout.solving.equilibrium import equilibrium_if_small
from playout.solving.strategy import Strategy
from playout.study.balance import LARGER_BUDGET, recheck_size
from playout.study.figures import Figures, figures_of
from playout.study.playing import FIRST_RECHECK, MAIN, RANDOM, StudyGame, play_study_game, tables_for
from playout.study.record import StudyRecord
from playout.study.result import Study, Variants

T = TypeVar("T")
Progress = Callable[[int, int], object]
_LADDER_SHARE, _SHORTEST_LADDER = 5, 60  # by default a ladder's table plays a fifth of the games, or 60


def study(
    state: Start,
    *,
    games: int = 200,
    simulations: int = 1000,
    seed: int | None = None,
    ladder: int | None = None,
    opening: int = 0,
    longest: int = 10_000,
    search: OptionArguments | None = None,
    strategy: Strategy | None = None,
    record: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    executor: futures.Executor | None = None,
    progress: Progress | None = None,
) -> Study:
    """Playtest a game: is a seat favoured, does skill matter, and is any move useless?

    Args:
        state: The starting position, or a function from a seed to a position.
        games: How many games equal players play.
        simulations: The budget for each move. With 0, play is random.
        seed: Makes the study repeatable, on any number of workers.
        ladder: How many games each budget plays against one a tenth its size, to measure skill. With 0 there
            are none.
        opening: How many random turns start each game.
        longest: The number of turns after which a game counts as endless.
        search: A dict of options for the players' searches.
        strategy: What the equal players play by, in place of searches. A small game for two with secrets or
            joint moves gets its equilibrium, unless there is an `opening` or a `search`.
        record: A file that gets each game as it ends. Running the same study again resumes from it.
        workers: How many local processes to use. The default is one for each core.
        executor: A `concurrent.futures.Executor` or a Dask client, in place of local processes.
        progress: Called with the number of games done and the number in all, which grows if a side seems
            favoured and is tested again.
    """
    settings = _Settings(
        games, simulations, ladder, opening, longest, search, as_executor(executor, workers), workers
    )
    (result,) = _play([_Schedule(state, seed, record, settings, strategy)], progress)
    return result


def study_variants(
    variants: Mapping[str, Start],
    *,
    games: int = 200,
    simulations: int = 1000,
    seed: int | None = None,
    ladder: int | None = None,
    opening: int = 0,
    longest: int = 10_000,
    search: OptionArguments | None = None,
    record: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    executor: futures.Executor | None = None,
    progress: Progress | None = None,
) -> Variants:
    """Study several versions of a game with the same seed and settings, and compare them.

    `variants` maps each name to a position, or to a function from a seed to a position. Each variant gets a
    numbered `record` file. `games`, `simulations`, `seed`, `ladder`, `opening`, `longest`, `search`,
    `workers`, `executor` and `progress` are those of `study`.
    """
    if not isinstance(variants, Mapping) or len({*map(str, variants)}) != len(variants) or len(variants) < 2:
        raise ValueError("variants must be a dict of two or more names, each with a position or a function")
    settings = _Settings(
        games, simulations, ladder, opening, longest, search, as_executor(executor, workers), workers
    )
    schedules = list[_Schedule]()
    for number, state in enumerate(variants.values(), 1):
        file = None if record is None else Path(record).with_stem(f"{Path(record).stem}-{number}")
        schedules.append(_Schedule(state, seed, file, settings))
        seed = schedules[0].fixtures[MAIN].seed
    studies, results = {}, _play(schedules, progress)
    for name in variants:
        try:
            studies[str(name)] = next(results)
        except Exception as error:
            error.add_note(f"This happens in the variant {name}.")
            raise
    return Variants(studies)


class _Settings(NamedTuple):
    games: int
    simulations: int
    ladder: int | None
    opening: int
    longest: int
    search: OptionArguments | None
    executor: futures.Executor | None
    workers: int | None


class _Schedule:
    """The games of one study, and those of them that have been played."""

    def __init__(
        self,
        state: Start,
        seed: int | None,
        record: str | os.PathLike[str] | None,
        settings: _Settings,
        strategy: Strategy | None = None,
    ) -> None:
        games = require_count("games", settings.games)
        opening = require_count("opening", settings.opening, least=0)
        usual_ladder = max(games // _LADDER_SHARE, min(games, _SHORTEST_LADDER))
        ladder = require_count(
            "ladder", usual_ladder if settings.ladder is None else settings.ladder, least=0
        )
        self._longest = require_count("longest", settings.longest, most=LONGEST_GAME)
        simulations = require_count("simulations", settings.simulations, least=0)
        self._tables, larger = tables_for(simulations), LARGER_BUDGET * simulations
        players = {
            budget: player_for(budget, settings.search) for budget in (*(a for a, _ in self._tables), larger)
        }
        self._executor, self._processes = settings.executor, processes_for(players.values(), settings.workers)
        self._record = None if record is None else StudyRecord(record)
        seed = seed_for(seed, self._record)
        self._setups = Setups(state, seed)
        self._strategy = self._strategy_for(state, settings, strategy)
        sides = self._begin(Fixture(self._setups, (players[simulations], players[0]), seed, opening))
        self.fixtures = [
            Fixture(self._setups, (players[a], players[b]), seed, opening, None, None if a == b else sides)
            for a, b in (*self._tables, (larger, larger))
        ]
        if self._strategy:
            self.fixtures[MAIN] = dataclasses.replace(self.fixtures[MAIN], players=(self._strategy,) * 2)
        tables = len(self._tables)
        counts = _games_by_table(tables, games, ladder, sides.round_size)
        # A game keeps its number however many are played, so that a record can be extended.
        self._numbers = [range(table, count * tables, tables) for table, count in enumerate(counts)]
        self._rechecks = range(0)
        self._played: dict[int, StudyGame] = dict(self._record.games) if self._record else {}
        self.total = sum(counts)
        self.done = self.total - len(self._missing())

    def _strategy_for(self, state: Start, settings: _Settings, given: Strategy | None) -> Strategy | None:
        """No search bluffs, so where an equilibrium can be had, that tells the truth about the seats."""
        if given is not None:
            if not isinstance(given, Strategy):
                raise TypeError(f"strategy must be a playout.Strategy, not {given!r}")
            if not settings.simulations:
                raise ValueError("with 0 simulations play is random, so it does not go with a strategy")
            try_seating(given, self._setups.first)
            return given
        header = self._record.header if self._record else {}
        is_searched = settings.opening or settings.search or (header and "strategy" not in header)
        if is_searched or not settings.simulations or not searches_by_seat(self._setups.traits):
            return None
        return equilibrium_if_small(state)

    def _begin(self, fixture: Fixture) -> Sides:
        """Try the search, find the sides and start the record."""
        player, setups, record = fixture.players[0], self._setups, self._record
        rules = fingerprint(setups.first) if record else {}
        try:
            try_seating(player, setups.first)
        except Exception as error:
            if setups.vary and route_of(error) is not None:
                error.add_note(f"The game starts from the setup with seed {setups.seed_of(0)}.")
            raise
        run = self._run if len(self._tables) > 1 else None
        if not record:
            return sides_to_seat(fixture, None, run)
        settings = {"game": setups.traits.name, "position": setups.digest(), "seats": setups.traits.players}
        settings |= {"player": player.name, "seed": fixture.seed, "opening": fixture.opening}
        settings |= {"strategy": self._strategy and self._strategy.name}
        hashes = player_fingerprints([player], setups.first)
        record.require_same(settings, rules, hashes)
        sides = sides_to_seat(fixture, record, run)
        record.begin(sides, settings, rules, hashes)
        return sides

    def _run(self, job: Callable[[int], T], numbers: Iterable[int]) -> Generator[T, None, None]:
        return run_jobs(
            job, numbers, type(self._setups.first), self._executor, self._processes, reusable=True
        )

    def _missing(self) -> list[int]:
        numbers = itertools.chain(*self._numbers, self._rechecks)
        return sorted(number for number in numbers if number not in self._played)

    def play(self, after_game: Callable[[], object]) -> Study:
        self._play_missing(after_game)
        figures = self._figures()
        if (
            figures.simulations
            and not self._strategy
            and figures.goal is None
            and (count := recheck_size(figures.sides, figures.games))
        ):
            self._rechecks = range(FIRST_RECHECK, FIRST_RECHECK + count)
            self.total += count
            self.done = self.total - len(self._missing())
            self._play_missing(after_game)
            figures = self._figures()
        return Study(**vars(figures))

    def _play_missing(self, after_game: Callable[[], object]) -> None:
        job = functools.partial(play_study_game, self.fixtures, self._longest)
        with contextlib.closing(self._run(job, self._missing())) as finished:
            for game in finished:
                self._played[game.number] = game
                if self._record:
                    self._record.add(game)
                self.done += 1
                after_game()

    def _figures(self) -> Figures:
        *played, rechecks = ([self._played[at] for at in table] for table in (*self._numbers, self._rechecks))
        return figures_of(self.fixtures[:-1], self._tables, played, rechecks, self._strategy)


def _games_by_table(tables: int, games: int, ladder: int, round_size: int) -> list[int]:
    if tables == 1:  # all play is random
        return [games]
    rungs = [ladder + -ladder % round_size] * (tables - RANDOM - 1)  # rounded up to whole rounds
    rungs[-1] *= 2  # the verdict on skill rests on this table, and its games are cheap
    return [games, games if ladder else 0, *rungs]


def player_for(simulations: int, search: OptionArguments | None) -> Player:
    if search is not None and not isinstance(search, Mapping):
        raise TypeError(f"search must be a dict of options, such as {{'horizon': 20}}, not {search!r}")
    options: dict[str, Any] = dict(search or {})
    if refused := sorted(options.keys() & {"simulations", "seconds", "seed", "player", "game", "resign"}):
        raise ValueError(f"search cannot have {refused[0]}, which is the study's to decide")
    return player_from(options | {"simulations": simulations, "resign": False} if simulations else "random")


def _play(schedules: Sequence[_Schedule], progress: Progress | None) -> Iterator[Study]:
    def report() -> None:
        if progress:
            progress(sum(one.done for one in schedules), sum(one.total for one in schedules))

    return (schedule.play(report) for schedule in schedules)
