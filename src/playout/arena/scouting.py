"""Finds a game's sides before a match, from the scores of games that do not count."""

import dataclasses
import functools
import itertools
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from playout.arena.record import GameRecord
from playout.arena.referee import Fixture, Referee, is_out_of_room
from playout.arena.seats import Player
from playout.arena.setups import round_seeds, seeding_global_generators
from playout.arena.sides import FEWEST_DEALS, Scores, Sides, changing_sides, equal_seats, fixed_sides, varies

Runner = Callable[[Callable[[int], Any], Iterable[int]], Iterator[Any]]  # runs a job for each number
_DEALS, _PLAYOUTS = 12, 12  # of random play, the second for each deal
_SAMPLED_DEALS = 200  # with one game each, to tell teams from ties where that is in doubt
_MOST_MOVES = 50_000  # in either kind of random play, after which no deal is begun
_LONGEST_PILOT = 2000  # in turns. A pilot is a game by the players themselves, on one of those deals
_FIRST_PILOTS = 2  # the others are played only once some game has ended


def sides_to_seat(
    fixture: Fixture, record: GameRecord[Any] | None, run: Runner | None, players: Sequence[Player] = ()
) -> Sides:
    """The sides that the players take. A record that has games is resumed as they were seated."""
    if not (record and record.games):
        return find_sides(fixture, run, players=players)
    sides = record.sides
    if sides.kind == "alone" and (found := find_sides(fixture, None)).kind not in ("alone", "shifting"):
        warnings.warn(
            f"the record was begun with player A in one seat of {fixture.setups.traits.name}, and goes on "
            "that way. Name a new file to have A play a whole side.",
            stacklevel=2,
        )
        sides = sides if found.kind == "together" else dataclasses.replace(sides, kind="shifting")
    return sides


def find_sides(
    fixture: Fixture, run: Runner | None, more: Scores = (), players: Sequence[Player] = ()
) -> Sides:
    """From random play, and the scores of any `more` games.

    Where random play never changes the scores that seats share, the players try some games by `run`.
    They are the fixture's two, unless a tournament has more.
    """
    seats = fixture.setups.traits.players
    if seats == 1 or (seats == 2 and fixture.setups.traits.zero_sum):
        return Sides.apart(seats)
    deals = _random_deals(fixture, range(_DEALS), _PLAYOUTS)
    games, sample = [*itertools.chain(*deals.values())], [deal[0] for deal in deals.values()]
    is_win_or_lose = all(len({*scores}) <= 2 for scores in games)
    wins_are_shared = any(1 < scores.count(max(scores)) < seats for scores in games)
    if games and (len(equal_seats(games)) < seats or (is_win_or_lose and wins_are_shared)):
        sample += itertools.chain(*_random_deals(fixture, range(_DEALS, _SAMPLED_DEALS), 1).values())
    games += [*sample, *more]
    if run and _is_in_doubt(games, deals.values()):
        pilot = functools.partial(_pilot_scores, fixture, players or fixture.players)
        pilots = max(_DEALS, 2 * len(players) + 2)  # enough to reach every player of a tournament
        for numbers in (range(_FIRST_PILOTS), range(_FIRST_PILOTS, pilots)):
            for number, scores in run(pilot, numbers):
                if scores:
                    games.append(scores)
                    deals.setdefault(number, []).append(scores)
            if not games:
                break  # no game seems to end
    changing = changing_sides([*deals.values()], sample) if sample else None
    return fixed_sides(games) or changing or Sides.apart(seats)


def _is_in_doubt(games: Scores, deals: Iterable[Scores]) -> bool:
    """Whether seats may be partners that random play never helped to a win."""
    if not games or any(others and not varies(games, seat) for seat, *others in equal_seats(games)):
        return True
    if len(equal_seats(games)) == 1:
        return True  # or rivals, whom it never helped to a lead
    seats = len(games[0])
    moves_mattered = sum(any(varies(deal, seat) for seat in range(seats)) for deal in deals) >= FEWEST_DEALS
    never_tie = all(len({*scores}) == seats for scores in games)
    return not (seats == 2 or moves_mattered or fixed_sides(games) or never_tie)


def _random_deals(fixture: Fixture, rounds: range, playouts: int) -> dict[int, list[Sequence[float]]]:
    """The scores of several random games on each of some deals. A game that fails is left to the match."""
    deals: dict[int, list[Sequence[float]]] = {}
    moves, seats = 0, fixture.setups.traits.players
    for number in rounds:
        games, rng = list[Sequence[float]](), fixture.trial_rng(number)
        for _ in range(playouts):
            scores, length = fixture.random_game(number, rng)
            moves += length
            if scores is None:
                break
            games.append(scores)
            if seats == len({*scores}):  # it shows that no two seats are partners in this deal
                break
        if games:
            deals[number] = games
        if moves > _MOST_MOVES or (seats == 2 and len(equal_seats(games)) == 2):
            break
    return deals


def _pilot_scores(fixture: Fixture, field: Sequence[Player], number: int) -> tuple[int, list[float] | None]:
    """Each player gets to play every seat, and to meet another."""
    pair, lineup = divmod(number, 4)
    a, b = field[2 * pair % len(field)], field[(2 * pair + 1) % len(field)]
    players = ((a, a), (b, b), (a, b), (b, a))[lineup]
    fixture = dataclasses.replace(fixture, players=players, longest=_LONGEST_PILOT)
    try:
        with seeding_global_generators(round_seeds(fixture.seed, number).global_generators):
            return number, Referee(fixture, pair, round_number=number).run().scores
    except (Exception, SystemExit) as error:
        if is_out_of_room(error):
            raise
        return number, None
