"""Variants side by side: the figures that can be compared, and where they are shown to differ."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from playout.contract.wording import counted
from playout.study.estimates import FEWEST_GAMES, Estimate
from playout.study.figures import Figures
from playout.study.wording import Format, budget, listed, number, percent, stated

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
    players = f"searches of {budget(first.simulations)} a move" if first.simulations else "random players"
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
        for seat in study.seats:
            yield "Balance", f"{seat.name}'s wins", f"{seat.name} wins more often", percent, seat.wins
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
    sentences: dict[str, list[str]] = {}
    if rivals := {name: study for name, study in studies.items() if study.goal is None}:
        sentences["Balance"] = [*_favoured(rivals)]
    rows = rows_of(studies)
    for topic in dict.fromkeys(row.topic for row in rows):
        found = [text for row in rows if row.topic == topic and (text := _difference(row, studies))]
        sentences.setdefault(topic, []).extend(found)
        if not sentences[topic]:
            seats_differ = len({len(study.seats) for study in studies.values()}) > 1 and topic == "Skill"
            sentences[topic] = ["No difference is shown."]
            sentences[topic] += ["Points at tables of different sizes are not compared."] * seats_differ
    if shared := [name for name, study in studies.items() if study.setups == "shared"]:
        sentences["Caution"] = [f"With {listed(shared)}, all games share one setup, but for any secrets."]
    return {topic: " ".join(found) for topic, found in sentences.items()}


def _favoured(studies: Studies) -> Iterator[str]:
    by_verdict: dict[str, list[str]] = {}
    for name, study in studies.items():
        ahead, behind = ([seat.name for seat in study.seats if seat.edge == edge] for edge in (1, -1))
        if study.draws >= 1:
            verdict = "every game was drawn"
        elif ahead or behind:
            verdict = f"the game {'favours' if ahead else 'works against'} {listed(ahead or behind)}"
        else:
            verdict = "no seat is shown to win more often"
        by_verdict.setdefault(verdict, []).append(name)
    for verdict, names in by_verdict.items():
        yield f"{'In every variant' if len(names) == len(studies) else f'With {listed(names)}'}, {verdict}."


def _difference(row: Measure, studies: Studies) -> str | None:
    """The widest gap between two intervals, if any lie apart."""

    def sample(name: str) -> int:
        lead = studies[name].lead
        return lead.games if lead and row.topic == "Tension" else studies[name].games

    values = {name: value for name, value in row.values.items() if sample(name) >= FEWEST_GAMES}
    pairs = [
        (high, low)
        for high in values
        for low in values
        if values[high].exceeds(values[low])
        and not (row.by_seats and len(studies[high].seats) != len(studies[low].seats))
    ]
    if not pairs:
        return None
    high, low = max(pairs, key=lambda pair: values[pair[0]] - values[pair[1]])
    figures = f"{stated(values[high], row.show)} against {stated(values[low], row.show)}"
    return f"{row.higher} with {high} than with {low}. That is {figures}."
