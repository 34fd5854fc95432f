"""For a profile: code that notes which of the user's lines it is running, in one word, the *mark*."""

import contextlib
import linecache
from collections.abc import Iterator

from playout.compiler.emit.unit import Source
from playout.compiler.emit.writer import Writer

NOT_RUNNING, NO_LINE, FIRST_LINE = 0, 1, 2
DEFINITIONS = """@mark = internal global i64 0
define i64 @playout_export_mark() {
  ret i64 ptrtoint (ptr @mark to i64)
}"""


def setting(mark: int | str) -> str:
    """Volatile, since only another thread reads it."""
    return f"store volatile i64 {mark}, ptr @mark"


def mark_line(w: Writer, source: Source) -> None:
    """Code that the user cannot edit, such as a dataclass's `__eq__`, counts for the line that calls it."""
    if not (w.unit.settings.marks_lines and w.line and linecache.getline(*w.line)):
        return
    if not source.namespace.get("__name__", "").startswith("playout.contract."):
        function = source.code.co_qualname.partition(".<locals>.<")[0]  # a comprehension is part of it
        marked = w.unit.marked_lines
        w.do(setting(marked.setdefault((w.line, function), FIRST_LINE + len(marked))))


@contextlib.contextmanager
def keeping_mark(w: Writer, calls_user: bool) -> Iterator[None]:
    """The caller may be a built-in such as `sorted`, whose time belongs to the line that has called it."""
    former = w.unit.settings.marks_lines and calls_user and w.emit("load volatile i64, ptr @mark")
    yield
    if former:
        w.do(setting(former))
