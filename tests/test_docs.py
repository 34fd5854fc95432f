"""The Python in the README and the manual runs."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"```python\n(.*?)```", re.DOTALL)
PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if BLOCK.search(page.read_text())
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, write, python):
    run = python(write("page.py", "\n".join(BLOCK.findall(page.read_text("utf-8")))), PYTHONUTF8=1)
    assert (run.returncode, run.stderr) == (0, "")


def test_the_chart_shows_the_table():
    chart = runpy.run_path(str(ROOT / "scripts" / "chart.py"))["chart"]
    drawn = chart((ROOT / "docs" / "benchmarks.md").read_text(encoding="utf-8"))
    assert drawn == (ROOT / "docs" / "images" / "speed.svg").read_text(), "run scripts/chart.py"
