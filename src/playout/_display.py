"""The one display of progress: a row on standard error for each piece of work under way."""

import contextlib
import html
import random
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

with contextlib.ExitStack() as _importing:
    # Importing rich draws from `random`, which the caller may have seeded.
    _importing.callback(random.setstate, random.getstate())
    from rich.console import Console, RenderableType
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
    from rich.table import Column

Show = Callable[[float | None, str], None]  # takes the share of the work that is done, if known, and words
_BAR_WIDTH, _LOGGED_BAR_WIDTH = 14, 20


class _Rows(Progress):
    """All the rows on the terminal. They share one display, since two would draw over each other."""

    current: "_Rows | None" = None
    changing = threading.Lock()

    def __init__(self) -> None:
        is_main = threading.current_thread() is threading.main_thread()
        super().__init__(
            BarColumn(_BAR_WIDTH),
            TaskProgressColumn(),
            TimeRemainingColumn(compact=True, elapsed_when_finished=True),
            TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1)),
            console=Console(stderr=True, markup=False, highlight=False, emoji=False),
            transient=True,
            expand=True,
            # What is printed meanwhile goes above the rows. Another thread must not swap the streams.
            redirect_stdout=is_main and is_terminal(sys.stdout),
            redirect_stderr=is_main,
        )

    def get_renderables(self) -> Iterator[RenderableType]:
        yield from super().get_renderables()
        yield from (task.fields["below"]() for task in self.tasks if task.fields["below"])


def is_terminal(stream: Any) -> bool:
    return stream is not None and bool(stream.isatty())


def progress_row() -> contextlib.AbstractContextManager[Show]:
    """A row that is left when the work ends: in a notebook, on a terminal, or as one line of a log."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if getattr(shell, "kernel", None) is not None:
        return _notebook_row()
    return terminal_row(stays=True) if is_terminal(sys.stderr) else _log_row()


@contextlib.contextmanager
def terminal_row(
    words: str = "", *, stays: bool = False, below: Callable[[], RenderableType] | None = None
) -> Iterator[Show]:
    """A row that `stays` is printed at the end. `below` draws more under the rows, from another thread."""
    with _Rows.changing:
        rows = _Rows.current = _Rows.current or _Rows()
        row = rows.add_task(words, total=None, below=below)
        rows.start()
        rows.console.show_cursor()  # or it would stay hidden if the process were killed

    def show(share: float | None, words: str) -> None:
        rows.update(row, total=None if share is None else 1, completed=share, description=words)

    try:
        yield show
    finally:
        with _Rows.changing:
            last = [task for task in rows.tasks if task.id == row and task.description and stays]
            rows.remove_task(row)
            if not rows.tasks:
                _Rows.current = None
                rows.stop()
            if last:
                rows.console.print(rows.make_tasks_table(last))


@contextlib.contextmanager
def _log_row() -> Iterator[Show]:
    line = ""

    def show(share: float | None, words: str) -> None:
        nonlocal line
        bar = "#" * round((share or 0) * _LOGGED_BAR_WIDTH)
        line = ("" if share is None else f"[{bar:{_LOGGED_BAR_WIDTH}}] {share:4.0%} ") + words

    try:
        yield show
    finally:
        if line and sys.stderr:
            print(line, file=sys.stderr, flush=True)


@contextlib.contextmanager
def _notebook_row() -> Iterator[Show]:
    """Rich would need ipywidgets here."""
    output = sys.modules["IPython.display"].display({"text/html": ""}, raw=True, display_id=True)

    def show(share: float | None, words: str) -> None:
        value = "" if share is None else f' value="{share:.3f}"'
        markup = f"<progress{value}></progress> {html.escape(words)}"
        output.update({"text/html": markup, "text/plain": words}, raw=True)

    yield show
