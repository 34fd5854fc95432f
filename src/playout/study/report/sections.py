"""The cards of a report."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from playout.contract.wording import counted, listed
from playout.study import differences
from playout.study.balance import Seat
from playout.study.balance_findings import even_share
from playout.study.figures import Figures
from playout.study.findings import namesake_note
from playout.study.ladder import Rung
from playout.study.moves import MoveUse, label_kinds
from playout.study.report.charts import COLORS, Row, bars, histogram, lead_curves
from playout.study.report.markup import Content, Markup, tag
from playout.study.wording import budget, number, percent, short, stated

_MOVES_AT_EACH_END, _MOST_MOVES = 7, 400
_SENTENCE_END = re.compile(r"(?<=[^.]\.) ")


def _card(title: str, note: str, *content: Content) -> Markup:
    return tag("section.card", tag("h2", title), tag("p.note", note), content)


def findings(found: Mapping[str, str]) -> Markup:
    def entry(topic: str, text: str) -> Content:
        verdict, *rest = _SENTENCE_END.split(text, maxsplit=1)
        return tag("dt", topic), tag("dd", tag("strong", verdict), " ", rest)

    return tag(
        "section.card.findings", tag("h2", "Findings"), tag("dl", (entry(*one) for one in found.items()))
    )


def cards(study: Figures) -> Markup:
    charts = (card(study) for card in (_seats, _skill, _length, _choices, _lead))
    labels = label_kinds(study.kinds, study.moves)
    notes = ["Moves whose names start with the same word count as one.", *namesake_note(study, labels)]
    kinds = _moves(
        "Kinds of move", " ".join(notes), [replace(use, name=labels[use.name]) for use in study.kinds]
    )
    moves = _moves("Moves", "Turns with one legal move are left out.", study.moves)
    return tag("div.cards", charts, kinds, moves)


def _seats(study: Figures) -> Markup:
    def wins(seats: Sequence[Seat]) -> list[Row]:
        even = even_share(seats)
        return [Row(seat.name, seat.wins, COLORS[at % len(COLORS)], even) for at, seat in enumerate(seats)]

    if study.goal is not None:
        seat = study.seats[0]
        reached = bars([Row(f"Reaches {number(study.goal)}", seat.wins)], percent)
        return _card(
            "Score", "What the players achieve.", bars([Row("Mean score", seat.score)], number), reached
        )
    level = sum(side.score for side in study.sides) / len(study.sides)
    scores = [
        Row(side.name, side.score, COLORS[at % len(COLORS)], level) for at, side in enumerate(study.sides)
    ]
    others = []
    if again := study.recheck:
        others.append((again.games, f"with {budget(again.simulations)}", again.sides))
    if study.random_sides:
        others.append((study.random_games, "of random play", study.random_sides))
    ties = (
        "Each winner counts a whole win"
        if study.teams in ("dealt", "shifting")
        else "Those who tie for a win share it"
    )
    rest = [Row("Drawn", study.draws, "var(--outline)")]
    if study.smaller_side is not None:
        rest.append(Row("The smaller team", study.smaller_side, "var(--outline)", 0.5))
    return _card(
        "Balance",
        f"The dashed mark is an even share. {ties}, and a draw is a tie of all.",
        (tag("h3", "Wins"), bars([*wins(study.sides), *rest], percent)),
        (tag("h3", "Mean score"), bars(scores, number)),
        (
            (tag("h3", f"Wins in {counted(games, 'game')} {players}"), bars(wins(sides), percent))
            for games, players, sides in others
        ),
    )


def _skill(study: Figures) -> Markup | None:
    if not (whole := study.against_random):
        return None
    if study.goal is not None:
        rows = [Row("Random play", study.random_seats[0].score, "var(--outline)")]
        rows += [Row(budget(rung.simulations), rung.score) for rung in study.ladder]
        return _card("Skill", "The mean score at each budget.", bars(rows, number))

    def label(rung: Rung) -> str:
        return f"{rung.simulations:,} against {f'{rung.against:,}' if rung.against else 'random'}"

    last = f", and {whole.games:,} in the last row" * (whole != study.ladder[0])
    rungs = [(rung, "var(--exploit)") for rung in study.ladder if rung != whole] + [(whole, "var(--accent)")]
    return _card(
        "Skill",
        "A player with more simulations takes each side in turn against weaker ones, "
        f"for {counted(study.ladder[0].games, 'game')} a step{last}. The dashed mark is an equal's.",
        tag("h3", "Share of the points"),
        bars([Row(label(rung), rung.wins, color, 1 / study.rivals) for rung, color in rungs], percent),
        tag("h3", "Margin over the others' mean score"),
        bars([Row(label(rung), rung.margin, color, 0) for rung, color in rungs], number),
    )


def _length(study: Figures) -> Markup:
    note = f"The mean is {stated(study.length, unit=' turn(s)')}."
    return _card("Length", note, histogram(study.lengths, "Turns in a game", "var(--exploit)"))


def _choices(study: Figures) -> Markup | None:
    if study.choices is None or study.forced is None:
        return None
    note = f"The mean is {stated(study.choices)}, and {stated(study.forced, percent)} of turns are forced."
    return _card("Choices", note, histogram(study.choice_counts, "Legal moves in a turn", "var(--explore)"))


def _lead(study: Figures) -> Markup | None:
    if not (lead := study.lead):
        return None
    judge = "the winner's own searches, which saw no secrets" if study.hidden else "the players' own searches"
    return _card(
        "Tension",
        f"Where the eventual winner stood, in {counted(lead.games, 'won game')}, as judged by {judge}.",
        tag("p.key", tag("span.ahead", "clearly ahead"), tag("span.behind", "clearly behind")),
        lead_curves(lead.stages),
    )


def _moves(title: str, note: str, uses: Sequence[MoveUse]) -> Markup | None:
    """A card of how often moves are chosen. Of many, only the most and least chosen show at first."""
    rows = {}
    for use in uses:
        if use.share is not None:
            label = tag("span", short(use.name), title=use.name), use.verdict and tag("em", use.verdict)
            color = "var(--trace)" if use.verdict else "var(--exploit)"
            rows[use] = Row(label, use.share, color, use.random_share, f" of {counted(use.legal, 'turn')}")
    if not rows:
        return None
    note = f"How often each is chosen when it is legal. The dashed mark is random play's share. {note}"
    if forced := [short(use.name) for use in uses if not use.legal]:
        note += f" Only ever forced: {listed(forced)}."
    if len(rows) <= 3 * _MOVES_AT_EACH_END:
        return _card(title, note, bars([*rows.values()], percent))
    # By the cautious end of each interval, since a move that was legal once has a share of 0 or 1.
    most = sorted(rows, key=lambda use: -rows[use].value.interval[0])[:_MOVES_AT_EACH_END]
    least = sorted(
        rows, key=lambda use: (use.verdict not in ("never", "rarely"), rows[use].value.interval[1])
    )
    commonest = sorted(rows, key=lambda use: -use.legal)[:_MOST_MOVES]

    def in_order(chosen: Sequence[MoveUse]) -> list[Row]:
        names = {use.name for use in chosen}
        return [row for use, row in rows.items() if use.name in names]

    whole = (
        f"All {len(rows):,}" if len(rows) <= _MOST_MOVES else f"The {_MOST_MOVES} commonest of {len(rows):,}"
    )
    return _card(
        title,
        note,
        bars(
            ["Most chosen", *in_order(most), "Least chosen", *in_order(least[:_MOVES_AT_EACH_END])], percent
        ),
        tag("details", tag("summary", whole), bars(in_order(commonest), percent)),
    )


def side_by_side(studies: differences.Studies) -> Markup:
    colors = {name: COLORS[at % len(COLORS)] for at, name in enumerate(studies)}

    def even(row: differences.Measure, study: Figures) -> float | None:
        level = even_share(study.sides) if row.topic == "Balance" else 1 / study.rivals
        return level if row.by_seats else None

    def card(row: differences.Measure) -> Markup:
        rows = [
            Row(name, value, colors[name], even(row, studies[name])) for name, value in row.values.items()
        ]
        return _card(row.title, "The dashed mark is an even share." * row.by_seats, bars(rows, row.show))

    return tag("div.cards", map(card, differences.rows_of(studies)))
