"""Draws boards, results and progress. A game's text is always shown as text, never read as markup."""

import contextlib
import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from playout._display import Show, is_terminal, terminal_row
from playout.api.result import Result, describe_value, show_proof, visit_shares
from playout.contract.game import SIMULTANEOUS, Game
from playout.contract.wording import names_along, rounded, show_value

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


def console() -> Console:
    return Console(markup=False, highlight=False, emoji=False)


def say(message: str | Text, style: str = "") -> None:
    console().print(plain(message, style) if isinstance(message, str) else message, soft_wrap=True)


def print_json(data: dict[str, Any]) -> None:
    """JSON has no infinity, so a number that is not finite becomes null."""
    print(json.dumps(json.loads(json.dumps(data), parse_constant=lambda _: None)))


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
    bar = "#" * whole if ascii_only else "█" * whole + _EIGHTHS[rest]
    return bar.ljust(_BAR_WIDTH)[:_BAR_WIDTH]


def analysis(result: Result, state: Game) -> RenderableType:
    """The table of a search's moves. Its bars are visits, or odds at chance, or the mix at a joint turn."""
    output = console()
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
        lines.append(labelled(label, *parts))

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
        names = shorten(" ".join(names_along(state, best.moves[:_MOVES_SHOWN])))
        rest = f" ... ({len(best.moves):,} moves)" if len(best.moves) > _MOVES_SHOWN else ""
        add("found", plain(f"{best.score:.10g}", "bold"), " by ", plain(names + rest))
    speed = result.simulations / max(result.seconds, 1e-9)
    add("speed", f"{result.simulations:,} simulations in {result.seconds:.2f} s, {speed:,.0f} a second")
    return Group(table, *lines)


def labelled(label: str, *parts: Text | str) -> Text:
    return Text.assemble((f"{label:6}", "dim"), *parts)


def shows_progress() -> bool:
    return is_terminal(sys.__stdout__) and is_terminal(sys.__stderr__)


def working(
    words: str, below: Callable[[], RenderableType] | None = None
) -> contextlib.AbstractContextManager[Show]:
    """A row of progress that goes away afterwards, unless the output is piped."""
    if shows_progress():
        return terminal_row(words, below=below)
    return contextlib.nullcontext(lambda share, words: None)


@contextlib.contextmanager
def keeping_stdout_for_json(as_json: bool) -> Iterator[None]:
    """Whatever the game prints goes to standard error, also in the workers, which inherit the descriptor."""
    with contextlib.ExitStack() as stack:
        if as_json:
            output = os.dup(1)
            stack.callback(os.close, output)
            stack.callback(os.dup2, output, 1)
            os.dup2(2, 1)
            stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        yield
