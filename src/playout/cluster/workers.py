"""Local worker processes, which end with the process that started them, however that ends."""

import contextlib
import multiprocessing
import os
import sys
import threading
from collections.abc import Iterator
from typing import Any

_MOST_ON_WINDOWS = 60  # Windows cannot wait on more processes at once


@contextlib.contextmanager
def local_workers(count: int) -> Iterator[Any]:
    """An executor. Workers that are still running at the end of the block are killed."""
    import loky

    count = min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count
    # Nothing is sent through this pipe. The system closes our end if we are killed, and the workers see that.
    lifeline, held = multiprocessing.Pipe(duplex=False)
    with lifeline, held:
        pool = loky.ProcessPoolExecutor(count, initializer=_watch_parent, initargs=(lifeline,))
        try:
            yield pool
        finally:
            pool.shutdown(kill_workers=True)


def _watch_parent(lifeline: Any) -> None:
    threading.Thread(target=_exit_with_parent, args=(lifeline,), daemon=True).start()


def _exit_with_parent(lifeline: Any) -> None:
    from loky.backend.utils import kill_process_tree

    with contextlib.suppress(EOFError, OSError):
        lifeline.recv_bytes()
    try:
        kill_process_tree(multiprocessing.current_process())  # with any engine that it has started
    finally:
        os._exit(1)
