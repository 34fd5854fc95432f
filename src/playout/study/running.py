"""Runs a study's games on an executor."""

import concurrent.futures as futures
import contextlib
import functools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from playout.api.options import OptionArguments
from playout.arena.fingerprints import player_fingerprints
from playout.arena.match import processes_for
from playout.arena.players import player_from, try_seating
from playout.arena.record import seed_for
from playout.arena.referee import Fixture
from playout.arena.seats import Player
from playout.arena.setups import Setups, Start
from playout.cluster.jobs import as_executor, run_jobs
from playout.contract.arguments import require_count
from playout.contract.errors import route_of
from playout.contract.fingerprints.rules import fingerprint
from playout.contract.validation import LONGEST_GAME
from playout.study.figures import figures_of
from playout.study.playing import MAIN, RANDOM, StudyGame, play_study_game, tables_for
from playout.study.record import StudyRecord
from playout.study.result import Study, Variants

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
        record: A file that gets each game as it ends. Running the same study again resumes from it.
        workers: How many local processes to use. The default is one for each core.
        executor: A `concurrent.futures.Executor` or a Dask client, in place of local processes.
        progress: Called with the number of games done and the number in all.
    """
    executor = as_executor(executor, workers)
    schedule = _Schedule(state, seed, record, games, simulations, ladder, opening, longest, search)
    (result,) = _play([schedule], executor, workers, progress)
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
    executor, schedules = as_executor(executor, workers), list[_Schedule]()
    for number, state in enumerate(variants.values(), 1):
        file = None if record is None else Path(record).with_stem(f"{Path(record).stem}-{number}")
        schedules.append(_Schedule(state, seed, file, games, simulations, ladder, opening, longest, search))
        seed = schedules[0].fixtures[MAIN].seed
    studies, results = {}, _play(schedules, executor, workers, progress)
    for name in variants:
        try:
            studies[str(name)] = next(results)
        except Exception as error:
            error.add_note(f"This happens in the variant {name}.")
            raise
    return Variants(studies)


class _Schedule:
    """The games of one study, and those of them that have been played."""

    def __init__(
        self,
        state: Start,
        seed: int | None,
        record: str | os.PathLike[str] | None,
        games: int,
        simulations: int,
        ladder: int | None,
        opening: int,
        longest: int,
        search: OptionArguments | None,
    ) -> None:
        games, opening = require_count("games", games), require_count("opening", opening, least=0)
        if ladder is None:
            ladder = max(games // _LADDER_SHARE, min(games, _SHORTEST_LADDER))
        ladder = require_count("ladder", ladder, least=0)
        self.longest = require_count("longest", longest, most=LONGEST_GAME)
        self.tables = tables_for(require_count("simulations", simulations, least=0))
        players = {table.a: player_for(table.a, search) for table in self.tables}
        self.record = None if record is None else StudyRecord(record)
        seed = seed_for(seed, self.record)
        setups = Setups(state, seed)
        self.fixtures = [Fixture(setups, (players[a], players[b]), seed, opening) for a, b in self.tables]
        seats, tables = setups.traits.players, len(self.tables)
        # The games at each table. Those of the ladder are rounded up to whole rounds.
        counts = [games, games if ladder else 0, *[ladder + -ladder % seats] * tables][:tables]
        if tables > RANDOM + 1:
            counts[-1] *= 2  # the verdict on skill rests on this table, and its games are cheap
        # A game keeps its number however many are played, so that a record can be extended.
        self.numbers = [range(table, count * tables, tables) for table, count in enumerate(counts)]
        self.played: dict[int, StudyGame] = dict(self.record.games) if self.record else {}
        self._begin(players[self.tables[MAIN].a])

    def _begin(self, player: Player) -> None:
        fixture, setups = self.fixtures[MAIN], self.fixtures[MAIN].setups
        rules = fingerprint(setups.first) if self.record else {}
        try:
            try_seating(player, setups.first)
        except Exception as error:
            if setups.vary and route_of(error) is not None:
                error.add_note(f"The game starts from the setup with seed {setups.seed_of(0)}.")
            raise
        if self.record:
            game = {"game": setups.traits.name, "position": setups.digest(), "seats": setups.traits.players}
            settings = {"player": player.name, "seed": fixture.seed, "opening": fixture.opening}
            self.record.begin(game | settings, rules, player_fingerprints([player], setups.first))

    def missing(self) -> list[int]:
        return sorted(number for table in self.numbers for number in table if number not in self.played)

    def result(self) -> Study:
        played = [[self.played[number] for number in table] for table in self.numbers]
        return Study(**vars(figures_of(self.fixtures[MAIN], self.tables, played)))


def player_for(simulations: int, search: OptionArguments | None) -> Player:
    if search is not None and not isinstance(search, Mapping):
        raise TypeError(f"search must be a dict of options, such as {{'horizon': 20}}, not {search!r}")
    options: dict[str, Any] = dict(search or {})
    if refused := sorted(options.keys() & {"simulations", "seconds", "seed", "player", "game", "resign"}):
        raise ValueError(f"search cannot have {refused[0]}, which is the study's to decide")
    return player_from(options | {"simulations": simulations, "resign": False} if simulations else "random")


def _play(
    schedules: Sequence[_Schedule],
    executor: futures.Executor | None,
    workers: int | None,
    progress: Progress | None,
) -> Iterator[Study]:
    total = sum(len(table) for schedule in schedules for table in schedule.numbers)
    done = total - sum(len(schedule.missing()) for schedule in schedules)
    for schedule in schedules:
        main = schedule.fixtures[MAIN]
        job = functools.partial(play_study_game, schedule.fixtures, schedule.longest)
        processes = processes_for(main.players, workers)
        jobs = run_jobs(job, schedule.missing(), type(main.setups.first), executor, processes, reusable=True)
        with contextlib.closing(jobs) as finished:
            for game in finished:
                schedule.played[game.number] = game
                if schedule.record:
                    schedule.record.add(game)
                done += 1
                if progress:
                    progress(done, total)
        yield schedule.result()
