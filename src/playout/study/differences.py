"""Variants side by side: the figures that can be compared, and where they are shown to differ."""

import itertools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from playout.arena.statistics import DOUBT
from playout.contract.wording import counted, listed
from playout.study.balance import RECHECK_DOUBT, edge_among
from playout.study.estimates import FEWEST_GAMES, Estimate
from playout.study.figures import Figures
from playout.study.findings import equal_players
from playout.study.wording import Format, number, percent, stated

Studies = Mapping[str, Figures]
_TOPICS = ("Balance", "Score", "Skill", "Tension", "Pace")


class Measure(NamedTuple):
    """One figure, for the variants that have it."""

    topic: str
    title: str
    higher: str  # what a higher value means
    show: Format
    values: dict[str, Estimate]
    by_seats: bool  # it changes with the number of seats, whatever the design


def describe(studies: Studies) -> str:
    first = next(iter(studies.values()))
    players = " or ".join(dict.fromkeys(map(equal_players, studies.values())))
    return (
        f"{counted(len(studies), 'variant')}, each with {counted(first.games, 'game')} played by {players}. "
        f"Seed {first.seed}. Ranges in brackets are 95% intervals."
    )


def rows_of(studies: Studies) -> list[Measure]:
    rows: dict[str, Measure] = {}
    for name, study in studies.items():
        for topic, title, higher, show, value in _figures(study):
            if value is not None:
                by_seats = topic == "Skill" or title.endswith("wins")
                rows.setdefault(title, Measure(topic, title, higher, show, {}, by_seats)).values[name] = value
    return sorted(rows.values(), key=lambda row: (_TOPICS.index(row.topic), not row.by_seats))


def _figures(study: Figures) -> Iterator[tuple[str, str, str, Format, Estimate | None]]:
    if study.goal is not None:
        yield "Score", "Mean score", "Scores are higher", number, study.seats[0].score
    else:
        for side in study.sides:
            yield "Balance", f"{side.name}'s wins", f"{side.name} wins more often", percent, side.wins
        yield (
            "Balance",
            "Games won by the smaller team",
            "The smaller team wins more often",
            percent,
            study.smaller_side,
        )
        yield "Balance", "Draws", "Draws are commoner", percent, study.draws
        if rung := study.against_random:
            yield "Skill", "Points against random play", "Skill earns more points", percent, rung.wins
    if lead := study.lead:
        yield (
            "Tension",
            "Share of a game until it is decided",
            "Games are decided later",
            percent,
            lead.decided,
        )
        yield "Tension", "Lead changes in a game", "The lead changes more often", number, lead.changes
    yield "Pace", "Turns in a game", "Games take more turns", number, study.length
    yield "Pace", "Moves to choose from", "A turn offers more moves", number, study.choices
    yield "Pace", "Forced turns", "More turns are forced", percent, study.forced


def findings_of(studies: Studies) -> dict[str, str]:
    """Half of the risk of a false finding goes to the favoured sides, and half to all the comparisons."""
    sentences: dict[str, list[str]] = {}
    if rivals := {name: study for name, study in studies.items() if study.goal is None}:
        sentences["Balance"] = [*_favoured(rivals)]
    rows = rows_of(studies)
    doubt = DOUBT / max(sum(len(_comparisons(row, studies)) for row in rows), 1)  # each pair counts twice
    for topic in dict.fromkeys(row.topic for row in rows):
        found = [text for row in rows if row.topic == topic and (text := _difference(row, studies, doubt))]
        if found and topic == "Balance":
            found.append("How the variants compare in this depends on the players.")
        sentences.setdefault(topic, []).extend(found)
        if not sentences[topic]:
            seats_differ = len({study.rivals for study in studies.values()}) > 1 and topic == "Skill"
            sentences[topic] = ["No difference is shown."]
            sentences[topic] += ["Points at tables of different sizes are not compared."] * seats_differ
    if shared := [name for name, study in studies.items() if study.setups == "shared"]:
        sentences["Caution"] = [f"With {listed(shared)}, all games share one setup, but for any secrets."]
    return {topic: " ".join(found) for topic, found in sentences.items()}


def _favoured(studies: Studies) -> Iterator[str]:
    by_verdict: dict[str, list[str]] = {}
    for name, study in studies.items():
        # An edge that has passed a recheck has already run a smaller risk.
        findings = 2 * len(studies) * (RECHECK_DOUBT / 2 if study.recheck else 1)
        ahead, behind = (
            [one.name for one in study.sides if edge_among(one, findings) == edge] for edge in (1, -1)
        )
        if study.draws >= 1:
            verdict = "every game was drawn"
        elif ahead or behind:
            verdict = f"the game {'favours' if ahead else 'works against'} {listed(ahead or behind)}"
        else:
            verdict = f"no {'side' if study.teams == 'fixed' else 'seat'} is shown to win more often"
        by_verdict.setdefault(verdict, []).append(name)
    for verdict, names in by_verdict.items():
        yield f"{'In every variant' if len(names) == len(studies) else f'With {listed(names)}'}, {verdict}."
    if any("the game" in verdict for verdict in by_verdict) and not next(iter(studies.values())).simulations:
        yield "That is in random play, so it depends on the players."
    if unsteady := [
        name for name, one in studies.items() if any(side.depends_on_players for side in one.sides)
    ]:
        yield f"With {listed(unsteady)}, the balance depends on the players, as far as these games tell."


def _comparisons(row: Measure, studies: Studies) -> list[tuple[str, str]]:
    """Each two variants whose figures can be compared, in both orders."""

    def sample(name: str) -> int:
        lead = studies[name].lead
        return lead.games if lead and row.topic == "Tension" else studies[name].games

    pairs = itertools.permutations([name for name in row.values if sample(name) >= FEWEST_GAMES], 2)
    sizes = {name: (len(study.sides), study.rivals) for name, study in studies.items()}
    return [(one, other) for one, other in pairs if not row.by_seats or sizes[one] == sizes[other]]


def _difference(row: Measure, studies: Studies, doubt: float) -> str | None:
    """The widest gap that is shown, if any is."""
    values = row.values
    pairs = [
        (high, low) for high, low in _comparisons(row, studies) if values[high].exceeds(values[low], doubt)
    ]
    if not pairs:
        return None
    high, low = max(pairs, key=lambda pair: values[pair[0]] - values[pair[1]])
    figures = f"{stated(values[high], row.show)} against {stated(values[low], row.show)}"
    return f"{row.higher} with {high} than with {low}. That is {figures}."
