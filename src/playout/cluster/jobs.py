"""Runs numbered jobs on an executor, and runs again those whose worker was lost."""

import concurrent.futures as futures
import itertools
import os
import pickle
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, TypeVar

from playout.cluster.packing import pack, run_packed
from playout.cluster.workers import local_workers
from playout.contract.arguments import require_count
from playout.contract.errors import PlayoutError
from playout.native.system import cores

T = TypeVar("T")

_MOST_IN_FLIGHT, _FEWEST_IN_FLIGHT = 512, 16
_BYTES_IN_FLIGHT = 256 << 20
_WAKE_SECONDS = 0.2  # Ctrl-C does not end a wait on Windows
_ATTEMPTS = 3  # pools that may break with no result between
_CRASHED = "a player, evaluator or game crashed its whole process, or the workers keep being killed"


def as_executor(given: Any, workers: int | None = None) -> futures.Executor | None:
    """Check the `executor` and `workers` arguments. A Dask client is turned into its executor."""
    if workers is not None:
        require_count("workers", workers)
        if given is not None:
            raise ValueError("workers is the number of local processes, so it does not go with an executor")
    executor = given.get_executor(pure=False) if hasattr(given, "get_executor") else given
    if executor is not None and not isinstance(executor, futures.Executor):
        raise TypeError(f"executor must be a concurrent.futures.Executor or a Dask client, not {given!r}")
    return executor


def capacity(executor: futures.Executor) -> int:
    """How many jobs run at once. Executors have no public way to say."""
    if client := getattr(executor, "_client", None):
        return max(sum(client.nthreads().values()), 1)
    return int(getattr(executor, "_max_workers", cores()))


def run_jobs(
    job: Callable[[int], T],
    numbers: Iterable[int],
    game: type,
    executor: futures.Executor | None,
    workers: int,
    *,
    reusable: bool = False,
) -> Generator[T, None, None]:
    """Yield each result as it comes. Without an executor, `workers` local processes are started.

    Each number gets a copy of the job, unless it is `reusable`: running it changes nothing that it holds.
    """
    run = os.urandom(16) if reusable else None  # the key under which a worker caches the unpacked job
    remote = executor is not None and not isinstance(executor, futures.ThreadPoolExecutor)
    packed, waiting, lost = pack(job, game, with_code=remote), iter(numbers), list[int]()
    if executor is not None:
        yield from _run(executor, packed, run, waiting, lost, cancels=True)
        if lost:
            raise PlayoutError(f"{_CRASHED}, and the executor cannot go on")
        return
    failures = 0
    while failures < _ATTEMPTS:
        with local_workers(workers) as pool:
            # loky fails to kill its workers if one of its futures has been cancelled.
            for result in _run(pool, packed, run, waiting, lost, cancels=False):
                failures = 0
                yield result
            if not lost:
                pool.shutdown()  # without killing, so that what a player has printed is flushed
                return
        failures += 1
    raise PlayoutError(_CRASHED)


def _run(
    executor: futures.Executor,
    packed: bytes,
    run: bytes | None,
    waiting: Iterator[int],
    lost: list[int],
    *,
    cancels: bool,
) -> Iterator[Any]:
    """Submit the `lost` jobs and then the `waiting` ones, and yield their results.

    If the executor breaks, this returns with the unfinished jobs in `lost`.
    """
    room = max(min(_BYTES_IN_FLIGHT // len(packed), _MOST_IN_FLIGHT), _FEWEST_IN_FLIGHT)
    running: dict[futures.Future[bytes], int] = {}
    try:
        while True:
            # `lost` doubles as the stack of jobs to submit, so that none is dropped if `submit` raises.
            free = max(room - len(running) - len(lost), 0)
            lost[:0] = reversed([*itertools.islice(waiting, free)])
            while lost:
                future = executor.submit(run_packed, packed, lost[-1], run)
                running[future] = lost.pop()
            if not running:
                return
            done, _ = futures.wait(running, _WAKE_SECONDS, futures.FIRST_COMPLETED)
            # Successes come first, so that they are yielded before a failure is raised.
            for future in sorted(done, key=_has_failed):
                result = _result(future)
                del running[future]
                yield result
    except futures.BrokenExecutor:
        lost += sorted(running.values(), reverse=True)
    finally:
        for future in running if cancels else ():
            future.cancel()


def _has_failed(future: "futures.Future[bytes]") -> bool:
    return future.cancelled() or future.exception() is not None


def _result(future: "futures.Future[bytes]") -> Any:
    try:
        return pickle.loads(future.result())
    except futures.CancelledError:
        raise PlayoutError("the executor gave the work up; its scheduler may have stopped") from None
    except Exception as error:
        # Dask has run the job again by itself, and lost those workers too.
        if type(error).__name__ == "KilledWorker":
            raise PlayoutError(_CRASHED) from None
        raise
