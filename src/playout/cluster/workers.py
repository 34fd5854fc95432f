"""Local worker processes, which end with the process that started them, however that ends."""

import contextlib
import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

_MOST_ON_WINDOWS = 60  # Windows cannot wait on more processes at once
_FEEDER_SECONDS = 0.5
_STARTS_A_PROCESS = ("subprocess.Popen", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.system")
_STARTING_SECONDS = 0.1  # for a start that is already under way


@contextlib.contextmanager
def local_workers(count: int) -> Iterator[Any]:
    """An executor. Workers that are still running at the end of the block are killed."""
    import loky

    count = min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count
    # Nothing is sent through this pipe. The system closes our end if we are killed, and the workers see that.
    lifeline, held = multiprocessing.Pipe(duplex=False)
    with lifeline, held:
        pool = loky.ProcessPoolExecutor(count, initializer=_watch_parent, initargs=(lifeline,))
        calls = pool._call_queue
        try:
            yield pool
        finally:
            pool.shutdown(kill_workers=True)
            # This thread frees semaphores as it ends. If Python exits meanwhile, loky warns of a leak.
            if calls._thread:
                calls._thread.join(_FEEDER_SECONDS)


def _watch_parent(lifeline: Any) -> None:
    threading.Thread(target=_exit_with_parent, args=(lifeline,), daemon=True).start()


def _exit_with_parent(lifeline: Any) -> None:
    from loky.backend.utils import kill_process_tree

    with contextlib.suppress(EOFError, OSError):
        lifeline.recv_bytes()
    watcher = threading.get_ident()

    def hold_back(event: str, _: Any) -> None:
        if event in _STARTS_A_PROCESS and threading.get_ident() != watcher:
            threading.Event().wait()

    try:
        # A process that began after the others had been listed would be left behind.
        sys.addaudithook(hold_back)
        time.sleep(_STARTING_SECONDS)
        kill_process_tree(multiprocessing.current_process())  # with any engine that it has started
    finally:
        os._exit(1)
