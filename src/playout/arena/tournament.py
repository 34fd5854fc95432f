"""Runs a tournament's games on an executor."""

import concurrent.futures as futures
import contextlib
import dataclasses
import functools
import itertools
import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence

from playout.api.planning import seeds_from
from playout.arena.contest import Contest
from playout.arena.players import USUAL_TIMEOUT, PlayerSpec, player_from
from playout.arena.record import TournamentRecord
from playout.arena.referee import Fixture, MatchGame, play_game
from playout.arena.result import MatchResult
from playout.arena.seats import Player
from playout.arena.setups import Start
from playout.arena.standings import TournamentResult
from playout.contract.arguments import require_count, require_number


def tournament(
    state: Start,
    players: Sequence[PlayerSpec] | Mapping[str, PlayerSpec],
    *,
    games: int = 100,
    opening: int | None = None,
    longest: int | None = None,
    seed: int | None = None,
    record: str | os.PathLike[str] | None = None,
    timeout: float = USUAL_TIMEOUT,
    workers: int | None = None,
    executor: futures.Executor | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> TournamentResult:
    """Play a match between every two players, and rate them all on one scale.

    `opening`, `longest`, `seed`, `record`, `timeout`, `workers` and `executor` are those of `match`.

    Args:
        state: The starting position, or a function from a seed to a position.
        players: Two or more, in the forms that `match` takes: a list, or a dict by their names.
        games: How many games each pair plays. It is rounded up to whole rounds.
        progress: Called with the number of games done and the number in all.
    """
    games = require_count("games", games)
    names, entrants = _entrants(players, require_number("timeout", timeout))
    file = None if record is None else TournamentRecord(record)
    contest = Contest(
        state, entrants, file, seed=seed, opening=opening, longest=longest, workers=workers, executor=executor
    )
    first = contest.begin()
    sides, each_two = first.sides, itertools.combinations(range(len(entrants)), 2)
    pairs = [pair for a, b in each_two for pair in ((a, b), (b, a))[: sides.matches_per_pair]]
    fixtures = []
    # Each pair has its own openings, deals and luck, so that the matches are independent.
    for (a, b), own_seed in zip(pairs, seeds_from(first.seed, len(pairs)), strict=True):
        setups, pair = first.setups.with_seed(own_seed), (entrants[a], entrants[b])
        fixtures.append(dataclasses.replace(first, setups=setups, players=pair, seed=own_seed))
    rounds = math.ceil(games / (sides.round_size * sides.matches_per_pair))
    total = rounds * sides.round_size * len(pairs)
    played = {number: game for number, game in file.games.items() if number < total} if file else {}
    missing = [number for number in range(total) if number not in played]
    with contextlib.closing(contest.play(functools.partial(_play, fixtures), missing)) as finished:
        for game in finished:
            played[game.number] = game
            if progress:
                progress(len(played), total)
    matches = {}
    for at, (a, b) in enumerate(pairs):
        own = [played[number] for number in range(at, total, len(pairs))]
        own = [dataclasses.replace(game, number=number) for number, game in enumerate(own)]
        matches[names[a], names[b]] = MatchResult._of(first, (names[a], names[b]), own)
    return TournamentResult(tuple(names), matches)


def _play(fixtures: Sequence[Fixture], number: int) -> MatchGame:
    """Games are numbered across the pairs in turn, so that a record can be extended."""
    own_number, pair = divmod(number, len(fixtures))
    return dataclasses.replace(play_game(fixtures[pair], own_number), number=number)


def _entrants(
    players: Sequence[PlayerSpec] | Mapping[str, PlayerSpec], timeout: float
) -> tuple[list[str], list[Player]]:
    if isinstance(players, str) or not isinstance(players, Iterable):
        raise TypeError(f"players must be a list of players, or a dict of them by name, not {players!r}")
    specs = [*(players.values() if isinstance(players, Mapping) else players)]
    if len(specs) < 2:
        raise ValueError(f"a tournament needs two players or more, and this one has {len(specs)}")
    entrants = [player_from(spec, timeout) for spec in specs]
    names = map(str, players) if isinstance(players, Mapping) else (player.name for player in entrants)
    return distinct_names(names), entrants


def distinct_names(names: Iterable[str]) -> list[str]:
    """A name that is taken gets a number."""
    distinct: list[str] = []
    for name in names:
        numbered = (f"{name} #{number}" for number in itertools.count(2))
        distinct.append(next(one for one in itertools.chain([name], numbered) if one not in distinct))
    return distinct
