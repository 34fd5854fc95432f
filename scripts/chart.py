"""Draws docs/images/speed.svg from the first table of docs/benchmarks.md: `make screenshots`."""

import re
from html import escape
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
ROW = re.compile(r"^\| ([^|]+) \|(?: [\d,]+ \|){3} ([\d.]+)x \| .+ \|$", re.MULTILINE)
WIDTH, LEFT, LONGEST_BAR, TOP, LINE = 760, 230, 460, 48, 30


def chart(page: str) -> str:
    rows = sorted(ROW.findall(page), key=lambda row: -float(row[1]))
    unit = LONGEST_BAR / float(rows[0][1])
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {TOP + LINE * (len(rows) + 1) + 8}" '
        f'width="{WIDTH}" font-family="system-ui, sans-serif" font-size="14" fill="#1f2328">',
        '<rect width="100%" height="100%" rx="8" fill="#f6f8fa"/>',
        '<text x="16" y="28" font-weight="600">Simulations a second, as a multiple of OpenSpiel\'s</text>',
    ]
    for place, (game, ratio) in enumerate([*rows, ("OpenSpiel's C++ bot", "1")]):
        y, length = TOP + LINE * place, unit * float(ratio)
        colour = "#2f6fde" if place < len(rows) else "#8c959f"
        parts += [
            f'<text x="{LEFT - 10}" y="{y + 15}" text-anchor="end">{escape(game, quote=False)}</text>',
            f'<rect x="{LEFT}" y="{y}" width="{length:.1f}" height="20" rx="2" fill="{colour}"/>',
            f'<text x="{LEFT + length + 8:.1f}" y="{y + 15}">{ratio}x</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "images" / "speed.svg").write_text(chart((DOCS / "benchmarks.md").read_text(encoding="utf-8")))
