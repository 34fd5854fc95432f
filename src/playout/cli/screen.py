"""Draws boards, results and progress. A game's text is always shown as text, never read as markup."""

import contextlib
import re
import sys
from collections.abc import Iterator
from typing import Any

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from playout.api.result import Result, describe_value, show_proof, visit_shares
from playout.contract.game import SIMULTANEOUS, Game
from playout.contract.turns import name_of
from playout.contract.wording import rounded, show_value
from playout.native import library

_ROWS_SHOWN = 12
_MOVES_SHOWN = 24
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


def analysis(result: Result, state: Game, output: Console) -> RenderableType:
    """The table of a search's moves. Its bars are visits, or odds at chance, or the mix at a joint turn."""
    by_chance, together = result.value is None, state.player == SIMULTANEOUS
    shorten = rounded if hasattr(type(state), "sample_move") else str
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("outcome" if by_chance else "move")
    for heading in ("visits", "", "odds" if by_chance else "mix" if together else "share", "mean", ""):
        table.add_column(heading, justify="right" if heading else "left")
    shares = result.policy if by_chance or together else visit_shares(result)
    rows = list(zip(map(shorten, result._names), result.moves, shares, strict=True))
    shown = rows[:_ROWS_SHOWN] if output.is_terminal else rows
    for rank, (name, stats, share) in enumerate(shown):
        is_best = not (rank or by_chance or together)
        bar = Text(_bar(share, output.options.ascii_only), style="green" if is_best else "cyan")
        numbers = f"{share:.1%}", show_value(stats.mean), show_proof(stats.proven)
        table.add_row(plain(name), f"{stats.visits:,}", bar, *numbers, style="bold" if is_best else None)
    lines = [Text(f"and {len(rows) - len(shown)} more", style="dim")] if len(shown) < len(rows) else []
    lines.append(Text())

    def add(label: str, *parts: Text | str) -> None:
        lines.append(Text.assemble((f"{label:6}", "dim"), *parts))

    if by_chance:
        whose = "; the means are seat 0's" if state.players > 1 else ""
        add("next", plain("chance", "bold"), f"  ({describe_value(result)}{whose})")
    elif together:
        add("best", plain("draw from the mix", "bold"), f"  ({describe_value(result)})")
    else:
        add("best", plain(rows[0][0], "bold"), f"  ({describe_value(result)})")
    if not together:
        add("line", plain(shorten(" ".join(result._line_names[:_MOVES_SHOWN]))))
    if best := result.best:
        names = shorten(" ".join(line_names(state, best.moves[:_MOVES_SHOWN])))
        rest = f" ... ({len(best.moves):,} moves)" if len(best.moves) > _MOVES_SHOWN else ""
        add("found", plain(f"{best.score:.10g}", "bold"), " by ", plain(names + rest))
    speed = result.simulations / max(result.seconds, 1e-9)
    add("speed", f"{result.simulations:,} simulations in {result.seconds:.2f} s, {speed:,.0f} a second")
    return Group(table, *lines)


def line_names(start: Game, moves: list[Any]) -> list[str]:
    """The names of a line's moves. Steps may be costly, so it is played only if the game names its moves."""
    if type(start).move_name is Game.move_name:
        return [name_of(None, move) for move in moves]
    state, names = start.copy(), []
    for move in moves:
        names.append(name_of(state, move))
        state.play(move)
    return names


def shows_progress() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.__stdout__, sys.__stderr__))


@contextlib.contextmanager
def working(message: str) -> Iterator[None]:
    """A spinner, unless the output is piped."""
    with console(stderr=True).status(plain(message)) if shows_progress() else contextlib.nullcontext():
        yield


def announcing_compilation() -> contextlib.AbstractContextManager[None]:
    return library.announcing(lambda title: working(f"Compiling {title}"))
