"""What a study showed."""

import dataclasses
import math
import os
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from playout.contract.wording import aligned
from playout.export.html_export import notebook_frame, write_page
from playout.study import differences
from playout.study.balance import Seat
from playout.study.estimates import Estimate
from playout.study.figures import Figures
from playout.study.findings import describe_play, findings_of
from playout.study.report import page
from playout.study.wording import budget, percent, stated

_WIDTH, _INDENT, _FRAME_HEIGHT = 100, 9, 760


@dataclass(frozen=True, repr=False)
class Study(Figures):
    """What a study found. Each estimate is a float with a 95% `interval`. `print` shows a summary."""

    @property
    def findings(self) -> dict[str, str]:
        """A few sentences on each topic."""
        return findings_of(self)

    def to_dict(self) -> dict[str, Any]:
        """The study as data for JSON. Each estimate `x` has an `x_interval`, with None for unknown ends."""
        return {"findings": self.findings, **_plain(self)}

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Write the report to `path`, as one self-contained page."""
        write_page(page.of_study(self), path)

    def _repr_html_(self) -> str:
        return notebook_frame(page.of_study(self), "Study", _FRAME_HEIGHT)

    def __repr__(self) -> str:
        return f"Study({self.name}, games={self.games}, simulations={self.simulations})"

    def __str__(self) -> str:
        seats = [(seat.name, stated(seat.wins, percent), stated(seat.score)) for seat in self.sides]
        parts = [_summary(f"{self.name}: {describe_play(self)}", self.findings)]
        parts.append(aligned([("", "wins", "mean score"), *seats]))
        if self.goal is not None:
            rungs = [(budget(rung.simulations), stated(rung.score)) for rung in self.ladder]
            parts.append(aligned([("ladder", "mean score"), *rungs]) if rungs else [])
        elif self.ladder:
            steps = [
                (
                    budget(rung.simulations),
                    budget(rung.against),
                    stated(rung.wins, percent),
                    stated(rung.margin),
                )
                for rung in self.ladder
            ]
            parts.append(aligned([("ladder", "against", "points", "margin"), *steps]))
        return "\n\n".join("\n".join(lines) for lines in parts if lines)


@dataclass(frozen=True, repr=False)
class Variants:
    """The studies of several versions of a game.

    Attributes:
        studies: Each variant's `Study`, by its name.
    """

    studies: dict[str, Study]

    @property
    def findings(self) -> dict[str, str]:
        """How the variants differ."""
        return differences.findings_of(self.studies)

    def to_dict(self) -> dict[str, Any]:
        """The findings and all the studies, as data for JSON."""
        studies = {name: study.to_dict() for name, study in self.studies.items()}
        return {"findings": self.findings, "studies": studies}

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Write the report to `path`: the variants side by side, and then each in full."""
        write_page(page.of_variants(self.studies), path)

    def _repr_html_(self) -> str:
        return notebook_frame(page.of_variants(self.studies), "Study", _FRAME_HEIGHT)

    def __repr__(self) -> str:
        return f"Variants({', '.join(self.studies)})"

    def __str__(self) -> str:
        rows = [("", *self.studies)] + [
            (
                row.title,
                *(stated(row.values[name], row.show) if name in row.values else "" for name in self.studies),
            )
            for row in differences.rows_of(self.studies)
        ]
        return "\n".join([*_summary(differences.describe(self.studies), self.findings), "", *aligned(rows)])


def _summary(heading: str, findings: Mapping[str, str]) -> list[str]:
    return [textwrap.fill(heading, _WIDTH), ""] + [
        textwrap.fill(text, _WIDTH, initial_indent=topic.ljust(_INDENT), subsequent_indent=" " * _INDENT)
        for topic, text in findings.items()
    ]


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [*map(_plain, value)]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if not dataclasses.is_dataclass(value):
        return value
    fields = {}
    for name, figure in vars(value).items():
        if name.startswith("_"):
            continue
        fields[name] = _plain(figure)
        if isinstance(figure, Estimate):
            key = "interval" if isinstance(value, Seat) and name == "wins" else f"{name}_interval"
            fields[key] = _plain(figure.interval)
    return fields
