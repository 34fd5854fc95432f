"""What a study says about its seats and teams."""

import math
from collections.abc import Iterator, Sequence

from playout.arena.result import name_seats
from playout.contract.wording import counted, listed
from playout.study.balance import Seat
from playout.study.figures import Figures
from playout.study.wording import budget, percent, span, stated

_MANY_DRAWS = 0.5
_FEWEST_DECIMALS, _EXACT_DECIMALS, _MOST_DECIMALS = 2, 4, 6  # of the value of a solved game


def balance(study: Figures) -> Iterator[str]:
    if study.draws >= 1:
        yield f"Every game was drawn. The share of draws in such play is {span(study.draws, percent)}."
        return
    is_solved = study.equilibrium and study.equilibrium.values and len(study.sides) == 2
    yield from _best_play(study) if is_solved else _wins(study)
    for side in study.sides if study.stakes and not is_solved else ():
        if side.score_edge > 0:
            others = "the other" if len(study.sides) == 2 else "the mean of the others"
            yield f"{side.name} outscores {others}, with {stated(side.score, unit=' a game')}."
    yield from _other_players(study)
    yield from _teams(study)
    if study.draws:
        lead_in = "Most games are drawn:" if study.draws.interval[0] > _MANY_DRAWS else "Draws make up"
        yield f"{lead_in} {stated(study.draws, percent)}."


def _best_play(study: Figures) -> Iterator[str]:
    assert study.equilibrium and study.equilibrium.values
    values, error = study.equilibrium.values, 2 * (study.equilibrium.exploitability or 0)
    best = max((0, 1), key=lambda seat: (study.sides[seat].score_edge, -seat))
    side = study.sides[best]
    if side.score_edge:
        yield f"{side.name} is favoured with best play."
    else:
        yield "No seat is shown to be favoured with best play."
    decimals = -math.floor(math.log10(error)) if error else _EXACT_DECIMALS
    decimals = min(max(decimals, _FEWEST_DECIMALS), _MOST_DECIMALS)
    within = f", to within {error:.1g}" if error else ""
    yield f"At the equilibrium, {side.name} scores {values[best]:z.{decimals}f} a game{within}."
    yield f"In the study's games it won {stated(side.wins, percent)}."


def _wins(study: Figures) -> Iterator[str]:
    sides, even = study.sides, f"where an even share is {percent(even_share(study.sides))}"
    # Of two sides, it is enough to say which is favoured.
    for edge, word in ((1, "favoured"), (-1, "at a disadvantage"))[: len(sides) - 1]:
        if found := [side for side in sides if side.edge == edge]:
            verb, wins_verb = ("is", "It wins") if len(found) == 1 else ("are", "They win")
            yield f"{_names(found)} {verb} {word}."
            yield f"{wins_verb} {listed([stated(side.wins, percent) for side in found])} of games, {even}."
    if any(side.edge for side in sides):
        return
    noun = "side" if study.teams == "fixed" else "seat"
    if any(side.depends_on_players for side in sides):
        yield f"Whether a {noun} is favoured depends on the players, as far as these games tell."
    else:
        yield f"No {noun} is shown to {'win more often' if study.stakes else 'be favoured'}."
    most = max(side.wins for side in sides)
    best = [side for side in sides if most - side.wins < 1e-9]
    if len(best) == len(sides):
        yield f"Each won {stated(most, percent)}."
    else:
        verb = "won most" if len(best) == 1 else "tied for the most wins"
        yield f"{_names(best)} {verb}: {stated(most, percent)}, {even}."


def _other_players(study: Figures) -> Iterator[str]:
    """How far a finding holds beyond the players that it was made with."""
    has_edge = any(side.edge or side.score_edge for side in study.sides)
    if has_edge and not study.simulations:
        yield "That is in random play, so it depends on the players."
    if not (again := study.recheck):
        return
    pairs = [*zip(study.sides, again.sides, strict=True)]
    tested = [pair for pair in pairs if pair[0].edge or pair[0].score_edge or pair[0].depends_on_players]
    if len(pairs) == 2:
        tested = [max(tested, key=lambda pair: (pair[0].edge, pair[0].wins))]
    figures = [
        f"{side.name} wins {stated(later.wins, percent)}"
        + f" and scores {stated(later.score)}" * study.stakes
        for side, later in tested
    ]
    yield f"In {counted(again.games, 'more game')} with {budget(again.simulations)}, {listed(figures)}."
    unsteady = [side for side, _ in tested if side.depends_on_players]
    if unsteady and any(side.edge for side in study.sides):
        yield f"So the size of the edge depends on the players, for {_names(unsteady)}."
    elif has_edge and not unsteady:
        yield "So the finding holds at a larger budget."
    if has_edge and study.hidden:
        yield "No budget makes a search bluff, though, so it still depends on the players."


def _teams(study: Figures) -> Iterator[str]:
    if study.teams == "fixed":
        teams = [name_seats(group) for group in study.groups if len(group) > 1]
        yield f"The scores show that {' play as a team, and that '.join(teams)} play as a team."
    elif study.teams in ("dealt", "shifting"):
        yield "Seats win in teams that change from game to game, and each winner counts a whole win."
    if study.smaller_side is not None:
        yield f"The smaller team wins {stated(study.smaller_side, percent)} of games with unequal teams."


def even_share(sides: Sequence[Seat]) -> float:
    """The share of all games that each would win, if none had an edge."""
    return sum(side.wins for side in sides) / len(sides)


def _names(sides: Sequence[Seat]) -> str:
    return listed([side.name for side in sides])
