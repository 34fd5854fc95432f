"""Samples which of the user's lines a compiled game is running."""

import collections
import contextlib
import ctypes
import sys
import threading
import traceback
from collections.abc import Iterator

from playout.cursors.compiled.build import Build
from playout.cursors.compiled.machine import Machine

_SECONDS_BETWEEN_SAMPLES = 0.0003


@contextlib.contextmanager
def sampling(build: Build) -> Iterator[collections.Counter[int]]:
    """Count the marks of a build that sets them, while this thread searches.

    The time in the interpreter is left out: that holds the GIL, so it would get too few samples.
    """
    mark = ctypes.c_int64.from_address(build.library.function("mark", 0)())
    counts, searcher, is_done = collections.Counter[int](), threading.get_ident(), threading.Event()

    def sample() -> None:
        while not is_done.wait(_SECONDS_BETWEEN_SAMPLES):
            seen, stack = mark.value, traceback.walk_stack(sys._current_frames()[searcher])
            counts[seen] += all(frame.f_code is not Machine.answer.__code__ for frame, _ in stack)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield counts
    finally:
        is_done.set()
        sampler.join()
