"""From a study's games to its figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from playout.api.live_game import has_luck, searches_by_seat
from playout.arena.referee import Fixture
from playout.study import estimates, outcomes
from playout.study.estimates import Bar, Estimate
from playout.study.lead import LEAST_BUDGET, Lead, lead_of
from playout.study.moves import MoveUse, uses_of
from playout.study.outcomes import Rung, Seat
from playout.study.playing import MAIN, RANDOM, StudyGame, Table


@dataclass(frozen=True, repr=False)
class Figures:
    """The numbers that a study measures. docs/studies.md describes each field."""

    name: str
    games: int
    simulations: int
    seed: int
    opening: int
    setups: Literal["fresh", "shared", "only"]
    distinct_games: int | None
    hidden: bool
    goal: float | None
    stakes: bool
    seats: list[Seat]
    draws: Estimate
    length: Estimate
    lengths: list[Bar]
    choices: Estimate | None
    choice_counts: list[Bar]
    forced: Estimate | None
    moves: list[MoveUse]
    kinds: list[MoveUse]
    ladder: list[Rung]
    against_random: Rung | None
    random_seats: list[Seat]
    random_games: int
    lead: Lead | None


def figures_of(fixture: Fixture, tables: Sequence[Table], played: Sequence[Sequence[StudyGame]]) -> Figures:
    """`played` has each table's games, in their order."""
    setups, traits, main = fixture.setups, fixture.setups.traits, played[MAIN]
    scores = [[game.scores for game in games] for games in played]
    everything = [one for table in scores for one in table]
    goal = None
    if outcomes.is_cooperative(everything):
        goal = traits.score_range[1] if traits.score_range else max(map(max, everything))
    names = getattr(type(setups.first), "_seat_names", [f"Seat {seat}" for seat in range(traits.players)])
    at_random = scores[RANDOM] if len(scores) > RANDOM else []
    rungs = [outcomes.rung_of(*one) for one in [*zip(tables, scores, strict=True)][RANDOM + 1 :] if one[1]]
    choices = [game.choices for game in main if game.choices]
    moves, kinds = uses_of(game.uses for game in main), uses_of(game.kinds for game in main)
    hidden = searches_by_seat(traits)
    differ_anyway = has_luck(traits) or setups.vary
    return Figures(
        name=traits.name,
        games=len(main),
        simulations=tables[MAIN].a,
        seed=fixture.seed,
        opening=fixture.opening,
        setups="fresh" if setups.vary else "shared" if setups.could_vary else "only",
        distinct_games=None if differ_anyway else len({tuple(game.moves) for game in main}),
        hidden=hidden,
        goal=goal,
        stakes=outcomes.has_stakes(everything),
        seats=outcomes.seats_of(scores[MAIN], names, goal),
        draws=estimates.share([goal is None and outcomes.is_draw(one) for one in scores[MAIN]]),
        length=estimates.mean([game.length for game in main], 0),
        lengths=estimates.distribution([[game.length] for game in main]),
        choices=estimates.mean_of_turns([(sum(one), len(one)) for one in choices]) if choices else None,
        choice_counts=estimates.distribution(choices) if choices else [],
        forced=estimates.share_of_turns([(one.count(1), len(one)) for one in choices]) if choices else None,
        moves=moves,
        kinds=kinds if 1 < len(kinds) < len(moves) else [],
        ladder=rungs[:-1] or rungs,
        against_random=rungs[-1] if rungs else None,
        random_seats=outcomes.seats_of(at_random, names, goal) if at_random else [],
        random_games=len(at_random),
        lead=lead_of(main, winners_view=hidden) if tables[MAIN].a >= LEAST_BUDGET else None,
    )
