"""Runs a match's games on an executor."""

import concurrent.futures as futures
import contextlib
import functools
import os
from collections.abc import Callable, Container
from typing import Any

from playout.api.live_game import has_luck
from playout.arena import statistics
from playout.arena.players import USUAL_TIMEOUT, PlayerSpec, Searching, player_from
from playout.arena.record import MatchRecord
from playout.arena.referee import Fixture, MatchGame, play_game
from playout.arena.result import MatchResult, pair_scores
from playout.arena.seats import ForfeitError
from playout.cluster.jobs import as_executor, run_jobs
from playout.contract.arguments import require_count, require_number
from playout.contract.errors import GameOverError, PlayoutError
from playout.contract.game import Game
from playout.contract.validation import traits_of
from playout.contract.values import position_digest
from playout.go.detect import is_go
from playout.native.system import cores
from playout.resuming.fingerprint import fingerprint

_LARGEST_ELO = 2000
_USUAL_OPENING = 2


def match(
    state: Game,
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
    """Play A against B from `state`, in pairs of games that share `opening` random moves and swap seats.

    By default there are 2 of them, or none where luck makes the games differ. A pair shares its luck too.
    A player is a dict of search settings, "random", "minimax:depth=4", a callable from state to move,
    or in Go "gtp:" and the command of an engine, which has `timeout` seconds for each reply.
    """
    games, timeout = require_count("games", games), require_number("timeout", timeout)
    players = player_from(a, timeout), player_from(b, timeout)
    _check_arguments(state, sprt)
    executor = as_executor(executor, workers)
    file = None if record is None else MatchRecord(record)
    if seed is None:
        seed = file.header.get("seed") if file else None
        seed = seed if type(seed) is int else int.from_bytes(os.urandom(4))
    seed = require_count("seed", seed, least=-float("inf"))
    if opening is None:
        opening = 0 if has_luck(traits_of(state)) else _USUAL_OPENING
    fixture = Fixture(state, players, seed, require_count("opening", opening, least=0))
    rules = fingerprint(state) if file else {}
    for player in players:
        # Compiles once rather than in every worker, and shows bad settings before any game starts.
        try:
            player.seat(state.copy(), 0, 0).close()
        except ForfeitError as error:
            raise PlayoutError(f"the player {player.name} {error}") from None
    names = players[0].name, players[1].name
    known = {number: game for number, game in sorted(file.games.items()) if number < games} if file else {}
    writers = [] if sgf is None else [_sgf_writer(sgf, state, names, games, known)]
    if file:
        writers.insert(0, file.add)
        game = {"game": type(state).__name__, "position": position_digest(state)}
        file.begin(game | {"players": [*names], "seed": seed, "opening": fixture.opening}, rules)
    tally = _Tally(names, sprt)
    for played in known.values():
        tally.add(played)
        if sgf is not None:
            writers[-1](played)
    missing = [] if tally.verdict else (number for number in range(games) if number not in tally.games)
    threads = max(int(one.options.get("threads", 1)) if isinstance(one, Searching) else 1 for one in players)
    processes = int(workers or max(cores() // threads, 1))
    job = functools.partial(play_game, fixture)
    with contextlib.closing(run_jobs(job, missing, type(state), executor, processes)) as finished:
        for played in finished:
            for write in writers:
                write(played)
            tally.add(played)
            if progress:
                progress(tally.result())
            if tally.verdict:
                break
    return tally.result()


def _check_arguments(state: Game, sprt: tuple[float, float] | None) -> None:
    traits = traits_of(state)
    if traits.players != 2:
        raise ValueError(f"a match is between two players, and {traits.name} has {traits.players}")
    if state.is_over():
        raise GameOverError("the game is already over, so there is nothing to play")
    if sprt is not None and not (len(sprt) == 2 and -_LARGEST_ELO <= sprt[0] < sprt[1] <= _LARGEST_ELO):
        raise ValueError(f"sprt must be two Elo differences, the lower first, such as (0, 30), not {sprt!r}")


def _sgf_writer(
    folder: str | os.PathLike[str], state: Any, names: tuple[str, str], games: int, known: Container[int]
) -> Callable[[MatchGame], None]:
    if not is_go(state):
        raise ValueError(f"sgf is for games of Go, not of {type(state).__name__}")
    from playout.go.records import GoRecords

    records = GoRecords(folder, state, names)
    records.check(games, known)
    return records.add


class _Tally:
    """The sequential test takes pairs in their order, so it decides alike on any number of workers."""

    def __init__(self, names: tuple[str, str], sprt: tuple[float, float] | None) -> None:
        self._names, self._sprt = names, sprt
        self._tested: list[float] = []
        self.games: dict[int, MatchGame] = {}
        self.verdict: str | None = None

    def add(self, game: MatchGame) -> None:
        self.games[game.number] = game
        while self._sprt and not self.verdict:
            pair = [self.games.get(2 * len(self._tested) + half) for half in (0, 1)]
            if None in pair:
                break
            self._tested += pair_scores([*filter(None, pair)])
            self.verdict = statistics.sprt(self._tested, *self._sprt)

    def result(self) -> MatchResult:
        numbers = range(2 * len(self._tested)) if self.verdict else sorted(self.games)
        return MatchResult(self._names, [self.games[number] for number in numbers], self.verdict)
