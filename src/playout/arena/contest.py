"""What a match and a tournament share: their checks, their record, and running their games."""

import concurrent.futures as futures
import contextlib
import dataclasses
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import Any, TypeVar

from playout.api.live_game import ForfeitError
from playout.arena.fingerprints import player_fingerprints
from playout.arena.players import Function, SearchPlayer, try_seating
from playout.arena.record import MatchRecord, seed_for
from playout.arena.referee import Fixture, MatchGame
from playout.arena.scouting import sides_to_seat
from playout.arena.seats import Player
from playout.arena.setups import Setups, Start
from playout.cluster.jobs import as_executor, run_jobs
from playout.contract.arguments import require_count
from playout.contract.errors import PlayoutError
from playout.contract.fingerprints.rules import fingerprint
from playout.contract.validation import LONGEST_GAME
from playout.native.system import cores

T = TypeVar("T")


class Contest:
    """Some players at one game. Making it checks the arguments, and plays nothing."""

    def __init__(
        self,
        state: Start,
        players: Sequence[Player],
        record: MatchRecord | None,
        *,
        seed: int | None,
        opening: int | None,
        longest: int | None,
        workers: int | None,
        executor: futures.Executor | None,
    ) -> None:
        self._players, self._record = players, record
        self._executor = as_executor(executor, workers)
        self._processes = processes_for(players, workers)
        self._longest = None if longest is None else require_count("longest", longest)
        self._seed = seed_for(seed, record)
        self.setups = setups = Setups(state, self._seed)
        self._opening = (
            setups.usual_opening if opening is None else require_count("opening", opening, least=0)
        )
        if setups.traits.players == 1:
            raise ValueError(
                f"a match is between two players or more, and {setups.traits.name} has 1. "
                "To measure a game for one, use a study"
            )
        if setups.vary and any(isinstance(one, SearchPlayer) and one.game is not None for one in players):
            raise ValueError("a player cannot search its own version of a game whose setups vary")

    def begin(self) -> Fixture:
        """Try the players, find the sides and start the record. Returns the first two players' fixture."""
        state, record, players = self.setups.first, self._record, self._players
        rules = fingerprint(state) if record else {}
        for player in players:
            try:
                try_seating(player, state)
            except ForfeitError as error:
                raise PlayoutError(f"the player {player.name} {error}") from None
        seats = self.setups.traits.players
        settings: dict[str, Any] = {
            "game": type(state).__name__,
            "position": self.setups.digest() if record else None,
            "seats": seats if seats > 2 else None,
            "players": [player.name for player in players],
            "seed": self._seed,
            "opening": self._opening,
            "longest": self._longest,
        }
        hashes = player_fingerprints(players, state) if record else {}
        if record:
            record.require_same(settings, rules, hashes)
        pair, longest = (players[0], players[1]), self._longest or LONGEST_GAME
        fixture = Fixture(self.setups, pair, self._seed, self._opening, longest)
        sides = sides_to_seat(fixture, record, self._run, players)
        fixture = dataclasses.replace(fixture, known_sides=sides)
        if record:
            record.begin(fixture.sides, settings, rules, hashes)
        return fixture

    def play(
        self, job: Callable[[int], MatchGame], numbers: Iterable[int]
    ) -> Generator[MatchGame, None, None]:
        """Yield each game as it ends, once it is in the record."""
        with contextlib.closing(self._run(job, numbers)) as finished:
            for game in finished:
                if self._record:
                    self._record.add(game)
                yield game

    def _run(self, job: Callable[[int], T], numbers: Iterable[int]) -> Generator[T, None, None]:
        # A user's callable may keep state, so each game gets a fresh copy of it.
        reusable = not any(isinstance(player, Function) for player in self._players)
        game = type(self.setups.first)
        return run_jobs(job, numbers, game, self._executor, self._processes, reusable=reusable)


def processes_for(players: Iterable[Player], workers: int | None) -> int:
    threads = max(
        int(one.options.get("threads", 1)) if isinstance(one, SearchPlayer) else 1 for one in players
    )
    return int(workers or max(cores() // threads, 1))
