"""The viewer's page as one file: its modules, its style and a tree, with nothing left to load."""

import base64
import html
import json
import os
from pathlib import Path

from playout._files import write_atomically
from playout.export import position_data, tree_data
from playout.export.outline import outline
from playout.export.position_data import Json
from playout.export.reader import TreeReader
from playout.export.terms import rule_of

PAGE = Path(__file__).with_name("page")
_ROWS_BELOW_THE_ROOT = 24
_DEEPEST = 200
_POLICY = "default-src 'none'; script-src data: 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"


def write_page(page: str, path: str | os.PathLike[str]) -> None:
    write_atomically(path, page.encode(errors="backslashreplace"))


def notebook_frame(page: str, title: str, height: int) -> str:
    """A frame keeps the page's style and scripts apart from the notebook's."""
    return (
        f'<iframe title="{title}" sandbox="allow-scripts" srcdoc="{html.escape(page)}" '
        f'style="width: 100%; height: {height}px; border: 1px solid #8884; border-radius: 8px"></iframe>'
    )


def tree_page(reader: TreeReader, own: Json, nodes: int) -> str:
    """`own` is what the search recommends."""
    # With "<" escaped, no text from the game can close the element that holds it.
    data = json.dumps(_saved(reader, nodes) | {"own": own}, separators=(",", ":")).replace("<", "\\u003c")
    modules = {f"playout/{file.name}": _as_data_url(file) for file in sorted(PAGE.glob("*.js"))}
    head = (
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        f"<style>{_read(PAGE / 'style.css')}</style>\n"
        f'<script type="importmap">{json.dumps({"imports": modules})}</script>\n'
        f'<script type="application/json" id="saved">{data}</script>\n'
        '<script type="module">import "playout/main.js";</script>\n'
    )
    before, _, rest = _read(PAGE / "index.html").partition("<!-- assets -->")
    return before + head + rest.partition("<!-- /assets -->")[2]


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8")


def _as_data_url(module: Path) -> str:
    """A module as a data URL. That has no folder, so its relative imports go through the import map."""
    source = _read(module).replace('from "./', 'from "playout/')
    return "data:text/javascript;base64," + base64.b64encode(source.encode()).decode()


def _saved(reader: TreeReader, nodes: int) -> Json:
    entries = outline(reader, nodes, rows=_DEEPEST)
    # Positions have most of their shapes in common, so each shape is stored once.
    shapes: dict[str, int] = {}
    details = [tree_data.detail(reader, reader.root)]
    for entry in entries[1:]:
        detail = tree_data.detail(reader, entry.place, most_rows=_ROWS_BELOW_THE_ROOT)
        listed = {row["name"] for row in detail["children"]}
        detail["position"]["moves"] = [move for move in detail["position"]["moves"] if move["name"] in listed]
        details.append(detail)
    included = {entry.place.id for entry in entries}
    for detail in details:
        for rank, row in enumerate(detail["children"]):
            if row["id"] not in included:
                row["id"] = -1 - rank  # listed, but no link
        if picture := detail["position"]["picture"]:
            picture["shapes"] = [
                shapes.setdefault(json.dumps(shape), len(shapes)) for shape in picture["shapes"]
            ]
    return {
        "game": position_data.game_facts(reader.rules.root),
        "range": tree_data.color_range(reader, entries),
        "rule": rule_of(reader),
        "nodes": tree_data.nodes(reader, entries),
        "details": {detail["id"]: detail for detail in details},
        "shapes": [json.loads(shape) for shape in shapes],
    }
