"""Three kinds of chart. Each shows its figures' intervals."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from playout.study.estimates import Bar, Estimate
from playout.study.lead import Stage
from playout.study.report.markup import Content, Markup, tag
from playout.study.wording import Format, fitted, percent, span, stated

COLORS = ("#e69f00", "#3a9ad9", "#009e73", "#cc79a7", "#d55e00", "#f0e442")  # the viewer's, for seats
_WIDTH, _HEIGHT = 480, 200
_LEFT, _RIGHT, _TOP, _BOTTOM = 40.0, 464.0, 10.0, 160.0
_MOST_LABELS = 12


class Row(NamedTuple):
    label: Content
    value: Estimate
    color: str = "var(--exploit)"
    mark: float | None = None  # a level to compare it with
    remark: str = ""


def bars(lines: Sequence[Row | str], show: Format) -> Markup:
    """Horizontal bars on one scale, which for shares runs to 100%. Text among them is a heading."""
    rows = [line for line in lines if isinstance(line, Row)]
    ends = [end for row in rows for end in (row.value, *row.value.interval) if math.isfinite(end)]
    low, high = (0.0, 1.0) if show is percent else (min(0, *ends), max(0, *ends))

    def between(start: float, end: float) -> str:
        left, right = sorted(min(max((one - low) / (high - low or 1), 0), 1) for one in (start, end))
        return f"left:{left:.2%};width:{right - left:.2%}"

    def draw(row: Row | str) -> Markup:
        if isinstance(row, str):
            return tag("h3", row)
        track = tag(
            "span.track",
            tag("i.fill", style=f"{between(0, row.value)};background:{row.color}"),
            None if row.mark is None else tag("i.mark", style=between(row.mark, row.mark)),
            tag("i.whisker", style=between(*row.value.interval)),
        )
        figure = tag("b", fitted(row.value, show)(row.value)), tag("small", span(row.value, show), row.remark)
        return tag("div.row", tag("span.label", row.label), track, figure)

    return tag("div.bars", map(draw, lines))


def histogram(shares: Sequence[Bar], title: str, color: str) -> Markup:
    grid, y = _grid(max(bar.share.interval[1] for bar in shares))
    step, every = (_RIGHT - _LEFT) / len(shares), math.ceil(len(shares) / _MOST_LABELS)
    width, shapes = min(step * 0.82, 56.0), []
    for at, bar in enumerate(shares):
        x, (low, high) = _LEFT + step * (at + 0.5), bar.share.interval
        name = f"{bar.least:,}" if bar.least == bar.most else f"{bar.least:,} to {bar.most:,}"
        tip = tag("title", f"{name}: {stated(bar.share, percent)}")
        size = {"width": width, "height": _BOTTOM - y(bar.share)}
        shapes.append(tag("rect", tip, x=x - width / 2, y=y(bar.share), rx=2, fill=color, **size))
        if bar.share:
            shapes.append(tag("line.whisker", x1=x, x2=x, y1=y(low), y2=y(high)))
        if at % every == 0:
            shapes.append(tag("text.middle", f"{bar.least:,}", x=x, y=_BOTTOM + 15))
    covered = max(bar.most - bar.least + 1 for bar in shares)
    return _figure(title if covered == 1 else f"{title}, in steps of {covered:,}", grid, shapes)


def lead_curves(stages: Sequence[Stage]) -> Markup:
    grid, y = _grid(1)
    across = [_LEFT + (_RIGHT - _LEFT) * stage.time / stages[-1].time for stage in stages]

    def points(values: Sequence[float]) -> list[str]:
        return [f"{x:.1f},{y(value):.1f}" for x, value in zip(across, values, strict=True)]

    shapes = [
        tag("text.middle", f"{stage.time:.0%}", x=x, y=_BOTTOM + 15)
        for x, stage in zip(across, stages, strict=True)
    ]
    for name, values in (
        ("ahead", [one.ahead for one in stages]),
        ("behind", [one.behind for one in stages]),
    ):
        lows, highs = (points([value.interval[end] for value in values]) for end in (0, 1))
        shapes.append(tag(f"polygon.{name}", points=" ".join(lows + highs[::-1])))
        shapes.append(tag(f"polyline.{name}", points=" ".join(points(values))))
        shapes += [
            tag(f"circle.{name}", tag("title", stated(value, percent)), cx=x, cy=y(value), r=3)
            for x, value in zip(across, values, strict=True)
        ]
    return _figure("Share of the game that has been played", grid, shapes)


def _grid(highest: float) -> tuple[list[Markup], Callable[[float], float]]:
    """Grid lines at round percentages, and a function from a share to its y coordinate."""
    step = next(step for step in (0.01, 0.02, 0.05, 0.1, 0.25) if highest <= 5 * step)
    lines = math.ceil(highest / step)

    def y(share: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * share / (lines * step)

    shapes = []
    for level in (line * step for line in range(lines + 1)):
        shapes.append(tag("line.grid", x1=_LEFT, x2=_RIGHT, y1=y(level), y2=y(level)))
        shapes.append(tag("text.end", f"{level:.0%}", x=_LEFT - 6, y=y(level) + 4))
    return shapes, y


def _figure(title: str, *shapes: Content) -> Markup:
    caption = tag("text.middle", title, x=(_LEFT + _RIGHT) / 2, y=_HEIGHT - 5)
    return tag("svg", shapes, caption, viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img", aria_label=title)
