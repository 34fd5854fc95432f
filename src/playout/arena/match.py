"""Runs a match's games on an executor."""

import concurrent.futures as futures
import contextlib
import dataclasses
import functools
import os
from collections.abc import Callable, Iterable
from typing import Any

from playout.api.live_game import ForfeitError
from playout.arena import statistics
from playout.arena.fingerprints import player_fingerprints
from playout.arena.players import USUAL_TIMEOUT, Function, PlayerSpec, SearchPlayer, player_from, try_seating
from playout.arena.record import MatchRecord, seed_for
from playout.arena.referee import Fixture, MatchGame, play_game
from playout.arena.result import MatchResult
from playout.arena.seats import Player
from playout.arena.setups import Setups, Start
from playout.cluster.jobs import as_executor, run_jobs
from playout.contract.arguments import require_count, require_number
from playout.contract.errors import PlayoutError
from playout.contract.fingerprints.rules import fingerprint
from playout.native.system import cores

_LARGEST_ELO = 2000


def match(
    state: Start,
    a: PlayerSpec,
    b: PlayerSpec,
    *,
    games: int = 100,
    opening: int | None = None,
    seed: int | None = None,
    sprt: tuple[float, float] | None = None,
    record: str | os.PathLike[str] | None = None,
    sgf: str | os.PathLike[str] | None = None,
    timeout: float = USUAL_TIMEOUT,
    workers: int | None = None,
    executor: futures.Executor | None = None,
    progress: Callable[[MatchResult], object] | None = None,
) -> MatchResult:
    """Measure player A against player B.

    Games come in rounds, in which A takes each seat in turn and B takes the others. The games of a round have
    the same setup, luck and opening.

    Args:
        state: The starting position, or a function from a seed to a position.
        a: A dict of a search's budget and options, `"random"`, `"minimax:depth=4"`, a function from a
            position to a move, or for Go `"gtp:"` followed by an engine's command.
        b: The opponent, in the same forms.
        games: How many games to play.
        opening: How many random moves start each round. The default is 2, or 0 if luck or setups already make
            the games differ.
        seed: Decides the openings, the luck and the players' seeds.
        sprt: Two Elo differences. The match stops early once the results favour one of them.
        record: A file that gets each game as it ends. Running the same match again resumes from it.
        sgf: A folder that gets each game of Go as an SGF file.
        timeout: The seconds that a GTP engine may take over one reply.
        workers: How many local processes to use. The default is one for each core.
        executor: A `concurrent.futures.Executor` or a Dask client, in place of local processes.
        progress: Called with the result so far after each game.
    """
    games, timeout = require_count("games", games), require_number("timeout", timeout)
    players = player_from(a, timeout), player_from(b, timeout)
    executor = as_executor(executor, workers)
    file = None if record is None else MatchRecord(record)
    seed = seed_for(seed, file)
    setups = Setups(state, seed)
    _check_arguments(setups, players, sprt, sgf)
    state, seats = setups.first, setups.traits.players
    if opening is None:
        opening = setups.usual_opening
    fixture = Fixture(setups, players, seed, require_count("opening", opening, least=0))
    rules = fingerprint(state) if file else {}
    for player in players:
        try:
            try_seating(player, state)
        except ForfeitError as error:
            raise PlayoutError(f"the player {player.name} {error}") from None
    names = players[0].name, players[1].name
    known = {number: game for number, game in sorted(file.games.items()) if number < games} if file else {}
    go_records = None
    if sgf is not None:
        from playout.arena.go_records import GoRecords

        go_records = GoRecords(sgf, state, names, games, known)
    if file:
        game: dict[str, Any] = {"game": type(state).__name__, "position": setups.digest()}
        game |= {"seats": seats} if seats > 2 else {}
        game |= {"players": [*names], "seed": seed, "opening": fixture.opening}
        file.begin(game, rules, player_fingerprints(players, state))
    tally = _Tally(MatchResult(names, [], None, seats, setups.could_vary), sprt)
    for played in known.values():
        tally.add(played)
        if go_records:
            go_records.add(played)
    missing = [] if tally.verdict else (number for number in range(games) if number not in tally.games)
    processes = processes_for(players, workers)
    job = functools.partial(play_game, fixture)
    # A user's callable may keep state, so each game gets a fresh copy of it.
    reusable = not any(isinstance(player, Function) for player in players)
    jobs = run_jobs(job, missing, type(state), executor, processes, reusable=reusable)
    with contextlib.closing(jobs) as finished:
        for played in finished:
            if file:
                file.add(played)
            if go_records:
                go_records.add(played)
            tally.add(played)
            if progress:
                progress(tally.result())
            if tally.verdict:
                break
    return tally.result()


def processes_for(players: Iterable[Player], workers: int | None) -> int:
    threads = max(
        int(one.options.get("threads", 1)) if isinstance(one, SearchPlayer) else 1 for one in players
    )
    return int(workers or max(cores() // threads, 1))


def _check_arguments(
    setups: Setups, players: Iterable[Player], sprt: tuple[float, float] | None, sgf: object
) -> None:
    if setups.traits.players == 1:
        raise ValueError(
            f"a match is between two players or more, and {setups.traits.name} has 1. "
            "To measure a game for one, use a study"
        )
    if setups.vary and any(isinstance(one, SearchPlayer) and one.game is not None for one in players):
        raise ValueError("a player cannot search its own version of a game whose setups vary")
    if setups.vary and sgf is not None:
        raise ValueError("sgf needs all games to start from one position")
    if sprt is not None and not (len(sprt) == 2 and -_LARGEST_ELO <= sprt[0] < sprt[1] <= _LARGEST_ELO):
        raise ValueError(f"sprt must be two Elo differences, the lower first, such as (0, 30), not {sprt!r}")


class _Tally:
    """The games so far. The sequential test takes rounds in order, so workers' timing cannot change it."""

    def __init__(self, empty: MatchResult, sprt: tuple[float, float] | None) -> None:
        self._empty, self._seats, self._sprt = empty, empty.seats, sprt
        self._tested: list[float] = []
        self.games: dict[int, MatchGame] = {}
        self.verdict: str | None = None

    def add(self, game: MatchGame) -> None:
        self.games[game.number] = game
        while self._sprt and not self.verdict:
            numbers = [self._seats * len(self._tested) + seat for seat in range(self._seats)]
            if any(number not in self.games for number in numbers):
                break
            self._tested.append(sum(self.games[number].points for number in numbers) / self._seats)
            self.verdict = statistics.sprt(self._tested, *self._sprt, self._seats)

    def result(self) -> MatchResult:
        numbers = range(self._seats * len(self._tested)) if self.verdict else sorted(self.games)
        games = [self.games[number] for number in numbers]
        return dataclasses.replace(self._empty, games=games, sprt=self.verdict)
