"""Draws boards, results and progress. A game's text is always shown as text, never read as markup."""

import contextlib
import re
import sys
from collections.abc import Iterator

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from playout._game import Game
from playout._result import Result, describe_value, show_proof, show_value, visit_shares
from playout.native import library

_ROWS_SHOWN = 12
_BAR_WIDTH = 24
_EIGHTHS = " ▏▎▍▌▋▊▉"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Orange and blue stay apart under every kind of colour blindness.
_PIECES = {
    r"\b[Xx]\b": "bold dark_orange",
    r"\b[Oo]\b": "bold deep_sky_blue1",
    r"(?<!\S)\.(?!\S)|\b\d+\b": "dim",
}


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def plain(text: str, style: str = "") -> Text:
    return Text(_CONTROL.sub("\ufffd", text), style=style)


def board(state: Game | str) -> Text:
    drawn = str(state)
    text = Text.from_ansi(drawn) if "\x1b[" in drawn else plain(drawn)
    has_pieces = re.search(r"\b[XxOo]\b|(?<!\S)\.(?!\S)", drawn)
    for pattern, style in _PIECES.items() if has_pieces else ():
        text.highlight_regex(pattern, style)
    return text


def _bar(share: float, ascii_only: bool) -> str:
    whole, rest = divmod(round(share * _BAR_WIDTH * 8), 8)
    return ("#" * whole if ascii_only else "█" * whole + _EIGHTHS[rest]).ljust(_BAR_WIDTH)[:_BAR_WIDTH]


def analysis(result: Result, output: Console) -> RenderableType:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for heading in ("move", "visits", "", "share", "mean", ""):
        table.add_column(heading, justify="right" if heading in ("visits", "share", "mean") else "left")
    rows = list(zip(result._names, result.moves, visit_shares(result), strict=True))
    shown = rows[:_ROWS_SHOWN] if output.is_terminal else rows
    for rank, (name, stats, share) in enumerate(shown):
        bar = Text(_bar(share, output.options.ascii_only), style="cyan" if rank else "green")
        cells = (
            plain(name),
            f"{stats.visits:,}",
            bar,
            f"{share:.1%}",
            show_value(stats.mean),
            show_proof(stats.proven),
        )
        table.add_row(*cells, style=None if rank else "bold")
    more = [Text(f"and {len(rows) - len(shown)} more", style="dim")] if len(shown) < len(rows) else []
    speed = result.simulations / max(result.seconds, 1e-9)
    return Group(
        table,
        *more,
        Text(),
        Text.assemble(("best  ", "dim"), plain(result._names[0], "bold"), f"  ({describe_value(result)})"),
        Text.assemble(("line  ", "dim"), plain(" ".join(result._line_names[:24]))),
        Text.assemble(
            ("speed ", "dim"),
            f"{result.simulations:,} simulations in {result.seconds:.2f} s, {speed:,.0f} a second",
        ),
    )


def shows_progress() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.__stdout__, sys.__stderr__))


@contextlib.contextmanager
def working(message: str) -> Iterator[None]:
    """A spinner, unless the output is piped."""
    with console(stderr=True).status(plain(message)) if shows_progress() else contextlib.nullcontext():
        yield


def announcing_compilation() -> contextlib.AbstractContextManager[None]:
    return library.announcing(lambda title: working(f"Compiling {title}"))
