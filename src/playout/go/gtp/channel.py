"""The two streams of an engine. Input is read ahead, so that a search can tell when some has come."""

import contextlib
import os
import queue
import sys
import threading
from collections.abc import Iterator
from typing import BinaryIO

from playout.go.gtp.protocol import LONGEST_LINE

_LINES_AHEAD = 256


class Channel:
    """Lines in and text out. It also serves as a search's `stop`: set while input waits, or once it ends."""

    def __init__(self, source: BinaryIO, sink: BinaryIO) -> None:
        self._sink = sink
        self._lines: queue.Queue[bytes] = queue.Queue(_LINES_AHEAD)
        self._next: bytes | None = None
        threading.Thread(target=self._read, args=(source,), daemon=True).start()

    def _read(self, source: BinaryIO) -> None:
        with contextlib.suppress(OSError, ValueError):
            while line := source.readline(LONGEST_LINE + 1):
                rest = line
                while rest and not rest.endswith(b"\n"):  # only the start of an overlong line is kept
                    rest = source.readline(LONGEST_LINE)
                self._lines.put(line)
        self._lines.put(b"")

    def __iter__(self) -> Iterator[bytes]:
        while self.wait(None) and (line := self._next):
            self._next = None
            yield line

    def is_set(self) -> bool:
        return self._next is not None or not self._lines.empty()

    def wait(self, seconds: float | None) -> bool:
        """Whether input has come, or ended, within that time."""
        if self._next is None:
            with contextlib.suppress(queue.Empty):
                self._next = self._lines.get(timeout=seconds)
        return self._next is not None

    def write(self, text: str) -> None:
        self._sink.write(text.encode(errors="replace"))
        self._sink.flush()


def take_standard_streams() -> Channel:
    """From here on, whatever else is printed, by Python or by native code, goes to standard error."""
    sys.stdout.flush()
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return Channel(source, sink)
