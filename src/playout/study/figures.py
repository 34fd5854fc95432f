"""From a study's games to its figures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from playout.api.live_game import has_luck, searches_by_seat
from playout.arena.referee import Fixture
from playout.arena.scouting import find_sides
from playout.arena.sides import Kind, Scores, Sides, is_draw
from playout.solving.strategy import Strategy
from playout.study import balance, estimates
from playout.study.balance import Equilibrium, Recheck, Seat
from playout.study.estimates import Bar, Estimate
from playout.study.ladder import Rung, rung_of
from playout.study.lead import LEAST_BUDGET, Lead, lead_of
from playout.study.moves import MoveUse, uses_of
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
    teams: Kind
    groups: list[list[int]]
    rivals: int
    seats: list[Seat]
    sides: list[Seat]
    smaller_side: Estimate | None
    recheck: Recheck | None
    equilibrium: Equilibrium | None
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
    random_sides: list[Seat]
    random_games: int
    lead: Lead | None


class _Standing:
    """Turns games' scores into results by side and by seat, in the light of all the study's games."""

    def __init__(self, fixture: Fixture, everything: Scores) -> None:
        traits, sides = fixture.setups.traits, find_sides(fixture, None, everything)
        if sides.kind == "alone" and fixture.sides.change:  # as only the players' own games have shown
            sides = fixture.sides
        self.sides = Sides.apart(traits.players, sides.kind) if sides.change else sides
        self.stakes = balance.has_stakes(everything, self.sides)
        self.goal: float | None = None
        if self.sides.round_size == 1:
            self.goal = traits.score_range[1] if traits.score_range else max(map(max, everything))
        usual = [f"Seat {seat}" for seat in range(traits.players)]
        self._seat_names = getattr(type(fixture.setups.first), "_seat_names", usual)
        self._side_names = [
            f"Team {'+'.join(map(str, group))}" if len(group) > 1 else self._seat_names[group[0]]
            for group in self.sides.groups
        ]

    def by_side(self, games: Scores) -> list[Seat]:
        """In a cooperative game, a win is reaching the goal."""
        if not games:
            return []
        if self.goal is None:
            return balance.sides_of(games, self.sides, self._side_names, self.stakes)
        reached = estimates.share([scores[0] >= self.goal for scores in games])
        return [Seat(self._side_names[0], reached, estimates.mean([scores[0] for scores in games]))]

    def by_seat(self, sides: Sequence[Seat]) -> list[Seat]:
        """Each seat has the figures of its side."""
        seats = {seat: side for side, group in zip(sides, self.sides.groups, strict=False) for seat in group}
        return [replace(seats[seat], name=self._seat_names[seat]) for seat in sorted(seats)]


def figures_of(
    fixtures: Sequence[Fixture],
    tables: Sequence[Table],
    played: Sequence[Sequence[StudyGame]],
    rechecks: Sequence[StudyGame] = (),
    strategy: Strategy | None = None,
) -> Figures:
    """`played` has each table's games, in their order, and `rechecks` those at the larger budget.

    The `strategy` is the one that has played at the main table, if any.
    """
    fixture, main = fixtures[MAIN], played[MAIN]
    setups, traits = fixture.setups, fixture.setups.traits
    scores = [[game.scores for game in games] for games in played]
    standing = _Standing(fixtures[-1], [one for table in scores for one in table])
    sides, recheck, goal = standing.by_side(scores[MAIN]), None, standing.goal
    if rechecks:
        again = standing.by_side([game.scores for game in rechecks])
        recheck = Recheck(balance.LARGER_BUDGET * tables[MAIN].a, len(rechecks), again)
        sides = [*map(balance.rechecked, sides, again)]
    solved = None
    if strategy:
        solved = Equilibrium([*strategy.values] if strategy.values else None, strategy.exploitability)
        sides = balance.at_equilibrium(sides, solved, standing.stakes)
    at_random = scores[RANDOM] if len(scores) > RANDOM else []
    random_sides = standing.by_side(at_random)
    ladder = [*zip(tables, fixtures, scores, strict=True)][RANDOM + 1 :]
    rungs = [rung_of(table, own, games) for table, own, games in ladder if games]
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
        stakes=standing.stakes,
        teams=standing.sides.kind,
        groups=[*map(list, standing.sides.groups)],
        rivals=fixtures[-1].sides.rivals,
        seats=standing.by_seat(sides),
        sides=sides,
        smaller_side=balance.smaller_side_wins(scores[MAIN]) if standing.sides.change else None,
        recheck=recheck,
        equilibrium=solved,
        draws=estimates.share([goal is None and is_draw(one) for one in scores[MAIN]]),
        length=estimates.mean([game.length for game in main], 0),
        lengths=estimates.distribution([[game.length] for game in main]),
        choices=estimates.mean_of_turns([(sum(one), len(one)) for one in choices]) if choices else None,
        choice_counts=estimates.distribution(choices) if choices else [],
        forced=estimates.share_of_turns([(one.count(1), len(one)) for one in choices]) if choices else None,
        moves=moves,
        kinds=kinds if 1 < len(kinds) < len(moves) else [],
        ladder=rungs[:-1] or rungs,
        against_random=rungs[-1] if rungs else None,
        random_seats=standing.by_seat(random_sides),
        random_sides=random_sides,
        random_games=len(at_random),
        lead=lead_of(main, winners_view=hidden) if tables[MAIN].a >= LEAST_BUDGET else None,
    )
