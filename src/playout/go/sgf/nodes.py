"""From a file to the nodes of a game's main line. sgfmill parses; this mends what it would trip over."""

import json
import re
from pathlib import Path

from sgfmill import sgf_grammar

Properties = dict[str, list[bytes]]

LARGEST_FILE = 16_000_000
MOST_ITEMS = 500_000  # nodes, brackets, properties and values, up to the end of the wanted game
DEEPEST_NESTING = 5_000  # some servers open a variation for every move

# Some servers leave out the first semicolon. Text in front may have brackets of its own, and smileys.
_START = re.compile(
    rb"\(\s*+(?:;\s*+(?:[;()]|[A-Za-z]{1,64}\s*+\[)|(?=(?:[A-Z][A-Za-z]{0,63}|[A-Z]{2}\s*+)\[))"
)
_ITEM = re.compile(rb"\[[^\]]*+\]?|[();]|[A-Za-z]{1,64}")
_MORE_NODES = re.compile(rb"\s*+;\s*+[A-Za-z]{1,64}\[")
# In a legacy encoding, the second byte of a character may be that of `\` or `]`. So right after a byte that
# is not UTF-8, a bracket ends its value only if SGF follows.
_SGF_FOLLOWS = (
    r"[\s;()]*+(?:[A-Z][A-Za-z]{0,63}\s*+)?\[|[\s;]*+\)[^\[\]]{0,999}+(?!\])|[^\]]{0,999};\s*+[BW]\["
)
_BRACKET_IN_TEXT = re.compile(rf"(?<=[^\0-\x7f])\\*+\](?!{_SGF_FOLLOWS})")
_FALSE_ESCAPE = re.compile(r"(?<=[^\0-\x7f])\\++(?=\])")
_SHIFTED_TEXT = re.compile(r"\x1b\$[@B][!-~]*+")  # ISO 2022 spells kanji in ASCII, brackets included


class SgfError(ValueError):
    """The message completes a sentence that starts with the file's name."""


def main_line(path: Path, game: int = 1) -> list[Properties]:
    """The first variation at every fork, of one game of the file."""
    try:
        with path.open("rb") as file:
            raw = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise SgfError(f"cannot be read: {error.strerror}") from None
    if len(raw) > LARGEST_FILE:
        raise SgfError(f"is over {LARGEST_FILE // 10**6} MB, which is the limit for SGF")
    if not raw:
        raise SgfError("is empty")
    encoding = json.detect_encoding(raw)  # tells UTF-8, -16 and -32 apart, with or without a byte-order mark
    return _parse(_without_false_brackets(raw.decode(encoding, "replace")).encode(), game)


def _without_false_brackets(text: str) -> str:
    """Blank out the brackets that are really part of a character in a legacy encoding.

    Names and comments are never used, so they need no proper decoding. Only where they end matters.
    """
    if "\N{REPLACEMENT CHARACTER}" in text:
        text = _FALSE_ESCAPE.sub("", _BRACKET_IN_TEXT.sub(" ", text))
    return _SHIFTED_TEXT.sub(" ", text)


def _parse(data: bytes, game: int) -> list[Properties]:
    # Escapes occur only in text, which is not used, and each costs sgfmill's patterns memory.
    data = data.replace(b"\\\\", b"  ").replace(b"\\]", b"  ").replace(b"\\", b" ")
    start, end = _find_game(data, game)
    if _MORE_NODES.match(data, end):
        raise SgfError(f"is damaged: moves follow the closing bracket in line {len(data[:end].splitlines())}")
    data = data[:start] + _with_stray_nodes_bracketed(data[start:end])
    inside, end = data[start + 1 :], len(data)
    opening = b"(" if inside.lstrip().startswith(b";") else b"(;"
    try:
        tree = sgf_grammar.parse_sgf_game(opening + inside)
    except ValueError as error:
        stop = start + 1 + sgf_grammar.tokenise(opening + inside)[1] - len(opening)
        if not (rest := data[stop:end].lstrip()):
            raise SgfError(f"is damaged: {error}") from None
        line = len(data[: end - len(rest) + 1].splitlines())
        shown = rest[:80].decode(errors="ignore")[:20]
        raise SgfError(f"is damaged: line {line} has {shown!r} outside any value") from None
    nodes: list[Properties] = tree.sequence
    while tree.children:
        tree = tree.children[0]
        nodes += tree.sequence
    return nodes


def _with_stray_nodes_bracketed(game: bytes) -> bytes:
    """Nodes that follow a closed variation are one more variation, whose brackets were left out."""
    pieces, copied, previous = [], 0, b""
    added: list[int] = []  # by open bracket, how many have been opened here inside it
    for item in _ITEM.finditer(game):
        if item[0] == b"(":
            added.append(0)
        elif item[0] == b")":
            pieces += [game[copied : item.start()], b")" * added.pop()]
            copied = item.start()
        elif item[0] == b";" and previous == b")":
            pieces += [game[copied : item.start()], b"("]
            copied = item.start()
            added[-1] += 1
        previous = item[0]
    return b"".join([*pieces, game[copied:]])


def _find_game(data: bytes, game: int) -> tuple[int, int]:
    """Where a game of the collection starts and ends. Limits are checked here, before anything is built."""
    start = end = items = 0
    for before in range(game):
        if not (found := _START.search(data, end)):
            games = f"{before} game{'s' * (before > 1)}"
            raise SgfError(f"has {games}, so there is no game {game}" if before else "is not an SGF file")
        start, depth = found.start(), 0
        for item in _ITEM.finditer(data, start):
            items += 1
            depth += (item[0] == b"(") - (item[0] == b")")
            if items > MOST_ITEMS:
                raise SgfError(f"has over {MOST_ITEMS:,} nodes, properties and values, which is the limit")
            if depth > DEEPEST_NESTING:
                raise SgfError(f"nests variations over {DEEPEST_NESTING:,} deep, which is the limit")
            if not depth:
                end = item.end()
                break
        else:
            raise SgfError("is cut short: it ends before the game's closing bracket")
    return start, end
