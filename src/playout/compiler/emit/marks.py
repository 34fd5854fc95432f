"""For a profile: code that notes which of the user's lines it is running, in one word, the *mark*."""

import contextlib
import linecache
from collections.abc import Iterator

from playout.compiler.emit.builder import Builder
from playout.compiler.emit.unit import Source
from playout.compiler.emit.writer import Writer

NOT_RUNNING, NO_LINE, FIRST_LINE = 0, 1, 2
MARK = "@mark"


def set_mark(w: Builder, mark: int | str) -> None:
    """Volatile, since only another thread reads it."""
    w.store("i64", mark, MARK, None, is_volatile=True)


def mark_line(w: Writer, source: Source) -> None:
    """Code that the user cannot edit, such as a dataclass's `__eq__`, counts for the line that calls it."""
    if not (w.unit.settings.marks_lines and w.line and linecache.getline(*w.line)):
        return
    if not source.namespace.get("__name__", "").startswith("playout.contract."):
        function = source.code.co_qualname.partition(".<locals>.<")[0]  # a comprehension is part of it
        marked = w.unit.marked_lines
        set_mark(w, marked.setdefault((w.line, function), FIRST_LINE + len(marked)))


@contextlib.contextmanager
def keeping_mark(w: Writer, calls_user: bool) -> Iterator[None]:
    """The caller may be a built-in such as `sorted`, whose time belongs to the line that has called it."""
    former = w.unit.settings.marks_lines and calls_user and w.load("i64", MARK, None, is_volatile=True)
    yield
    if former:
        set_mark(w, former)
