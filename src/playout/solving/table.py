"""A strategy as people read it: a row for each situation, with what the seat knows there and how it plays."""

import html
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from playout.contract import turns
from playout.contract.cursor import OVER
from playout.contract.game import CHANCE, SIMULTANEOUS, Game
from playout.contract.wording import full_name, printable
from playout.cursors.histories.knowledge import Knowledge, is_recalled
from playout.cursors.histories.plain import History
from playout.export.guesses import few_versions_of
from playout.export.masking import UNKNOWN, common_text
from playout.solving.deals import Deals
from playout.solving.odds import Odds

_RARE = 0.005  # of a seat's own play; less would show as 0%
_SAMPLED_DEALS, _SORTED_AT_ONCE = 200, 250
_TITLES = ("seat", "position", "moves so far", "plays")
_MORE = "... and more"


class Row(NamedTuple):
    seat: int
    position: str  # as the seat sees it
    moves: str  # so far, likewise
    plays: dict[str, float]  # each legal move's probability, by its name


class _Line(NamedTuple):
    here: History
    reaches: tuple[float, float]  # by seat, the probability that its own play allows this line
    before: "_Line | None" = None
    place: int = 0  # of the last move


def rows_of(knowledge: Knowledge, deals: Deals, odds: Odds) -> Iterator[Row]:
    """Level by level, where a level is one decision deeper than the last."""
    count = len(deals.states) if deals.are_all else _SAMPLED_DEALS
    starts = (deals.drawn(knowledge, number % len(deals.states), number) for number in range(count))
    lines: Iterator[_Line] = (_Line(History.at_start(knowledge, start), (1.0, 1.0)) for start in starts)
    shown = set[int]()
    while True:
        level, rows = list[tuple[_Line, list[float]]](), list[Row]()
        for line in itertools.chain.from_iterable(map(_decisions, lines)):
            here = line.here
            if shares := odds.at(here.key, here.codes):
                level.append((line, shares))
                if here.key not in shown and line.reaches[here.mover] >= _RARE:
                    shown.add(here.key)
                    rows.append(_row(line, shares))
            if len(rows) == _SORTED_AT_ONCE:
                yield from _in_order(rows)
                rows = []
        yield from _in_order(rows)
        if not level:
            return
        lines = (later for line, shares in level for later in _continuations(line, shares))


def _in_order(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (row.seat, row.moves, row.position))


def _decisions(line: _Line) -> Iterator[_Line]:
    waiting = [line]
    while waiting:
        here = (line := waiting.pop()).here
        if here.mover == CHANCE:
            places = (place for place, odds in enumerate(here.odds) if odds)
            waiting += [_Line(here.after(place), line.reaches, line, place) for place in places]
        elif here.mover != OVER:
            yield line


def _continuations(line: _Line, shares: list[float]) -> Iterator[_Line]:
    (first, second), here = line.reaches, line.here
    for place, share in enumerate(shares):
        reaches = (first, second * share) if here.mover else (first * share, second)
        if max(reaches) >= _RARE:
            yield _Line(here.after(place), reaches, line, place)


def by_name(state: Game, moves: Sequence[Any], shares: Sequence[float]) -> dict[str, float]:
    plays: dict[str, float] = {}
    for move, share in zip(moves, shares, strict=True):
        name = turns.name_of(state, move)
        plays[name] = plays.get(name, 0.0) + share
    return plays


def _row(line: _Line, shares: list[float]) -> Row:
    here, seat = line.here, line.here.mover
    state: Any = here.state
    plays = by_name(state, here.moves, shares)
    if is_recalled(state):
        return Row(seat, _one_line(state._information_state(seat)), "", plays)
    names = []
    while line.before:
        names.append(_seen_name(line, seat))
        line = line.before
    position = common_text(few_versions_of(state, here.knowledge.traits, seat))
    return Row(seat, _one_line(position), _one_line(" ".join(reversed(names))), plays)


def _seen_name(line: _Line, seat: int) -> str:
    """The name of the line's last move, as far as the seat has seen it."""
    assert line.before
    here, later = line.before.here, line.here
    state: Any = here.state
    if here.is_drawn or later.first_choice or (here.is_dealing and not here.knowledge.senses.seen_as):
        return ""  # the position shows what has come of it
    move = later.route[-1]
    is_own = here.mover == seat and state.player != SIMULTANEOUS
    if here.knowledge.senses.seen_as and not is_own:
        if not turns.are_alike(state, seen := state.seen_as(move, seat), move):
            return _with_own_part(state, move, seat, UNKNOWN if seen is None else str(seen))
    elif here.knowledge.senses.resample and not is_own and _has_look_alike(line, seat):
        return _with_own_part(state, move, seat, UNKNOWN)
    return full_name(state, move)


def _with_own_part(state: Any, move: Any, seat: int, seen: str) -> str:
    return f"{turns.name_of(state, move[seat])}/{seen}" if state.player == SIMULTANEOUS else seen


def _has_look_alike(line: _Line, seat: int) -> bool:
    """Whether another move of the other seat's, or of chance, would have left the seat knowing the same."""
    assert line.before
    rival, own = line, None
    if line.before.here.first_choice and seat == 1:
        rival, own = line.before, line.place
    assert rival.before
    here = rival.before.here
    places = (at for at in range(len(here.codes)) if at != rival.place and (not here.odds or here.odds[at]))
    others = (here.after(at) if own is None else here.after(at).after(own) for at in places)
    return any(one.chains[seat] == line.here.chains[seat] and one.mover != OVER for one in others)


def _one_line(text: str) -> str:
    return printable("; ".join(" ".join(line.split()) for line in text.splitlines() if line.strip()))


def _cells(rows: list[Row]) -> list[tuple[str, ...]]:
    """With the titles first, and without columns that are empty."""
    cells = [(str(row.seat), row.position, row.moves, as_words(row.plays)) for row in rows]
    kept = [place for place in range(len(_TITLES)) if any(row[place] for row in cells)]
    return [tuple(printable(row[place]) for place in kept) for row in (_TITLES, *cells)]


def as_words(plays: dict[str, float]) -> str:
    likeliest = sorted(plays.items(), key=lambda play: -play[1])
    return ", ".join(
        f"{name} {share:.0%}" for name, share in likeliest if share >= _RARE or share == likeliest[0][1]
    )


def as_text(heading: str, rows: list[Row], has_more: bool) -> str:
    cells = _cells(rows)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells if rows]
    return "\n".join([printable(heading), *lines, *[_MORE] * has_more])


def as_html(heading: str, rows: list[Row], has_more: bool) -> str:
    def line(cells: tuple[str, ...], tag: str) -> str:
        return "".join(f'<{tag} style="text-align:left">{html.escape(cell)}</{tag}>' for cell in cells)

    titles, *cells = _cells(rows)
    body = "".join(f"<tr>{line(row, 'td')}</tr>" for row in cells)
    table = f"<table><thead><tr>{line(titles, 'th')}</tr></thead><tbody>{body}</tbody></table>"
    return f"<p>{html.escape(heading)}</p>{table}{f'<p>{_MORE}</p>' * has_more}"
