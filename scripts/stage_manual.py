"""Copies the manual to `build/manual` for Zensical, and adds a page for each file that it links to.

The manual writes such a link as `../examples/nim.py`, which a repository browser follows as it is.
"""

import posixpath
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parent.parent
STAGE = ROOT / "build" / "manual"
OUTSIDE_LINK = re.compile(r"\]\(\.\./([^)#]+?)/?(?:#[^)]*)?\)")
FOLDER = "source"
FRONT_MATTER = "---\nsearch:\n  exclude: true\n---\n"


def page_of(path: Path) -> str:
    return f"{FOLDER}/{path.relative_to(ROOT).as_posix()}.md"


def pages_for(path: Path) -> Iterator[tuple[str, str]]:
    """The address and Markdown of a file's page, or of a folder's and those of all the Python below it."""
    if path.is_dir():
        inside = sorted(path.rglob("*.py"))
        here = posixpath.dirname(page_of(path))
        body = "\n".join(
            f"- [`{file.relative_to(path).as_posix()}`]({posixpath.relpath(page_of(file), here)})"
            for file in inside
        )
        for file in inside:
            yield from pages_for(file)
    else:
        body = f"````{path.suffix[1:]}\n{path.read_text(encoding='utf-8')}````"
    yield page_of(path), f"{FRONT_MATTER}# `{path.relative_to(ROOT).as_posix()}`\n\n{body}\n"


def stage(page: Path, menu: str) -> None:
    text = page.read_text(encoding="utf-8")
    if f"- {page.name}" not in menu:
        sys.exit(f"the menu in mkdocs.yml lacks {page.name}")
    for target in OUTSIDE_LINK.findall(text):
        if not (ROOT / target).exists():
            sys.exit(f"{page.name} links to ../{target}, which does not exist")
        for address, source in pages_for(ROOT / target):
            (STAGE / address).parent.mkdir(parents=True, exist_ok=True)
            (STAGE / address).write_text(source, encoding="utf-8")
    page.write_text(OUTSIDE_LINK.sub(lambda link: f"]({page_of(ROOT / link[1])})", text), encoding="utf-8")


if __name__ == "__main__":
    shutil.rmtree(STAGE, ignore_errors=True)
    shutil.copytree(ROOT / "docs", STAGE)
    for page in sorted(STAGE.glob("*.md")):
        stage(page, (ROOT / "mkdocs.yml").read_text(encoding="utf-8"))
