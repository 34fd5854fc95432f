"""Runs a match's games on an executor."""

import concurrent.futures as futures
import contextlib
import dataclasses
import functools
import os
from collections.abc import Callable

from playout.arena import statistics
from playout.arena.contest import Contest
from playout.arena.players import USUAL_TIMEOUT, PlayerSpec, player_from
from playout.arena.record import MatchRecord
from playout.arena.referee import MatchGame, play_game
from playout.arena.result import MatchResult
from playout.arena.setups import Start
from playout.contract.arguments import require_count, require_number

LARGEST_ELO = 2000  # for `sprt`


def match(
    state: Start,
    a: PlayerSpec,
    b: PlayerSpec,
    *,
    games: int = 100,
    opening: int | None = None,
    longest: int | None = None,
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

    Games come in rounds, in which A takes each side in turn and B takes the others. The games of a round have
    the same setup, luck and opening. A side is a seat, or a team of seats that share their score.

    Args:
        state: The starting position, or a function from a seed to a position.
        a: A dict of a search's budget and options, `"random"`, `"minimax:depth=4"`, a function from a
            position to a move, or for Go `"gtp:"` followed by an engine's command.
        b: The opponent, in the same forms.
        games: How many games to play.
        opening: How many random moves start each round. The default is 2, or 0 if luck or setups already make
            the games differ.
        longest: The turns after which a game is stopped, and counts as a draw. The default is 100,000.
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
    file = None if record is None else MatchRecord(record)
    contest = Contest(
        state, players, file, seed=seed, opening=opening, longest=longest, workers=workers, executor=executor
    )
    if sprt is not None and not (len(sprt) == 2 and -LARGEST_ELO <= sprt[0] < sprt[1] <= LARGEST_ELO):
        raise ValueError(f"sprt must be two Elo differences, the lower first, such as (0, 30), not {sprt!r}")
    names = players[0].name, players[1].name
    known = {number: game for number, game in sorted(file.games.items()) if number < games} if file else {}
    go_records = None
    if sgf is not None:
        from playout.arena.go_records import GoRecords

        if contest.setups.vary:
            raise ValueError("sgf needs all games to start from one position")
        go_records = GoRecords(sgf, contest.setups.first, names, games, known)
    fixture = contest.begin()
    tally = _Tally(MatchResult._of(fixture, names, []), sprt)
    for played in known.values():
        tally.add(played)
        if go_records:
            go_records.add(played)
    missing = [] if tally.verdict else (number for number in range(games) if number not in tally.games)
    with contextlib.closing(contest.play(functools.partial(play_game, fixture), missing)) as finished:
        for played in finished:
            if go_records:
                go_records.add(played)
            tally.add(played)
            if progress:
                progress(tally.result())
            if tally.verdict:
                break
    return tally.result()


class _Tally:
    """The games so far. The sequential test takes rounds in order, so workers' timing cannot change it."""

    def __init__(self, empty: MatchResult, sprt: tuple[float, float] | None) -> None:
        self._empty, self._size, self._sprt = empty, empty.sides.round_size, sprt
        self._tested: list[float] = []  # A's share of the points in each round that the test has seen
        self.games: dict[int, MatchGame] = {}
        self.verdict: str | None = None

    def add(self, game: MatchGame) -> None:
        self.games[game.number] = game
        while self._sprt and not self.verdict:
            numbers = [self._size * len(self._tested) + side for side in range(self._size)]
            if any(number not in self.games for number in numbers):
                break
            self._tested.append(sum(self.games[number].points for number in numbers) / self._size)
            self.verdict = statistics.sprt(self._tested, *self._sprt, self._empty.sides.rivals)

    def result(self) -> MatchResult:
        numbers = range(self._size * len(self._tested)) if self.verdict else sorted(self.games)
        games = [self.games[number] for number in numbers]
        return dataclasses.replace(self._empty, games=games, sprt=self.verdict)
