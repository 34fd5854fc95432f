"""A tree for scripts: as indented text, and in Graphviz's DOT language."""

from collections import defaultdict

from playout.contract.wording import show_value
from playout.export.masking import common_text
from playout.export.outline import Entry, outline
from playout.export.places import Place
from playout.export.reader import TreeReader, mean_of

_LONGEST_NAME = 60
_NODE_STYLES = {
    "chance": ", style=diagonals",
    "joint": ", peripheries=2",
    "horizon": ', style="rounded,dotted"',
}
_REMARKS = {"chance": "  then chance", "horizon": "  horizon"}


def as_text(reader: TreeReader, nodes: int) -> str:
    entries = outline(reader, nodes)
    children, odds = _children(entries), _odds(reader, entries)
    rows: list[tuple[str, str]] = []
    waiting: list[tuple[Entry | str, str, str]] = [(entries[0], "", "")]
    while waiting:
        entry, lead, indent = waiting.pop()
        if isinstance(entry, str):
            rows.append((lead + entry, ""))
            continue
        visits = f"{entry.edge.visits:,}".rjust(len(f"{entries[0].edge.visits:,}"))
        rows.append((lead + _name(reader, entry) + odds[entry.place], f"{visits}  {_verdict(reader, entry)}"))
        below: list[Entry | str] = [*children[entry.place]]
        if below and (folded := len(entry.fork.edges) - len(below)):
            below.append(f"... {folded} more")
        for from_end, child in enumerate(reversed(below)):
            waiting.append(
                (child, indent + ("├─ " if from_end else "└─ "), indent + ("│  " if from_end else "   "))
            )
    width = max(len(left) for left, _ in rows)
    return "\n".join(f"{left:{width}}  {right}".rstrip() for left, right in rows)


def as_dot(reader: TreeReader, nodes: int) -> str:
    """Edges carry their own visits, so a position that two routes share is one node with two counts."""
    entries = outline(reader, nodes)
    children, odds = _children(entries), _odds(reader, entries)
    lines = ["digraph tree {", '  node [shape=box, style=rounded, fontname="Courier"];']
    numbers: dict[Place, int] = {}
    by_address: dict[int, int] = {}
    for number, entry in enumerate(entries):
        place, edge = entry.place, entry.edge
        may_be_shared = edge.child and not reader.traits.redrawn
        numbers[place] = by_address.setdefault(edge.child, number) if may_be_shared else number
        if numbers[place] == number:
            folded = len(entry.fork.edges) - len(children[place])
            label = _position(reader, place) + ([f"+{folded} more"] if folded else [])
            style = _NODE_STYLES.get(reader.kind(place, entry.fork), "")
            lines.append(f"  n{number} [label={_quoted(label)}{style}];")
        if place.parent:
            label = [
                _name(reader, entry) + odds[place],
                f"{edge.visits:,} visits",
                _verdict(reader, entry),
            ]
            width = 1 + 5 * min(edge.visits / entries[0].edge.visits, 1) ** 0.5
            style = f"label={_quoted(label)}, penwidth={width:.2f}" + ', color="#d55e00"' * entry.on_line
            style += ", style=dashed" * (reader.way(place.parent, place.link) in ("chance", "draw"))
            lines.append(f"  n{numbers[place.parent]} -> n{numbers[place]} [{style}];")
    return "\n".join([*lines, "}", ""])


def _children(entries: list[Entry]) -> dict[Place | None, list[Entry]]:
    children: dict[Place | None, list[Entry]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: (not entry.on_line, -entry.edge.visits)):
        children[entry.place.parent].append(entry)
    return children


def _odds(reader: TreeReader, entries: list[Entry]) -> dict[Place, str]:
    """The text after each step's name: its odds if it is drawn, and nothing if it is chosen."""
    forks, texts = {entry.place: entry.fork for entry in entries}, {}
    for place, edge, *_ in entries:
        odds = reader.odds(place.parent, forks[place.parent], edge) if place.parent else None
        texts[place] = "" if odds is None else f" ({odds:.1%})"
    return texts


def _name(reader: TreeReader, entry: Entry) -> str:
    name = _printable(reader.name(entry.place))[:_LONGEST_NAME] if entry.place.parent else "root"
    return f"with {name}" if entry.place.is_reply else name


def _verdict(reader: TreeReader, entry: Entry) -> str:
    proven = entry.edge.proven
    value = show_value(mean_of(entry.edge)) if proven is None else f"{show_value(proven)} proven"
    value += _REMARKS.get(reader.kind(entry.place, entry.fork), "")
    return value + "  (also reached another way)" * entry.repeated


def _position(reader: TreeReader, place: Place) -> list[str]:
    text = common_text(versions) if (versions := reader.versions(place)) else "?"
    return [_printable(line)[:_LONGEST_NAME] for line in text.splitlines()[:30]]


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def _quoted(lines: list[str]) -> str:
    """Graphviz gives a meaning to backslashes and to HTML entities, even inside quotes."""
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return '"' + "".join(line + "\\l" for line in escaped) + '"'
