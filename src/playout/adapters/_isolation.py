"""Running a library's C++ in a child process, where a crash costs only the child."""

import faulthandler
import os
import signal
import warnings
from collections.abc import Callable
from multiprocessing import Pipe
from typing import Any, NoReturn, TypeVar

from playout.adapters._libraries import quietly

T = TypeVar("T")
_MOST_SECONDS = 120


class CrashError(Exception):
    """The job gave no answer. The message says what it did, as in "crashes the process"."""


def isolated(job: Callable[[], T]) -> T:
    """What `job` returns in a fork of this process. It should catch the exceptions that it expects.

    Windows cannot fork, so there the job runs unprotected in this process.
    """
    if not hasattr(os, "fork"):
        with quietly():
            return job()
    ours, theirs = Pipe(duplex=False)
    with warnings.catch_warnings():
        # Python warns that a fork of a threaded process may deadlock. The time limit covers that.
        warnings.simplefilter("ignore")
        child = os.fork()
    if child == 0:
        _answer(job, theirs)
    theirs.close()
    try:
        if not ours.poll(_MOST_SECONDS):
            os.kill(child, signal.SIGKILL)
            raise CrashError(f"gives no answer in {_MOST_SECONDS} seconds")
        has_failed, answer = ours.recv()
    except EOFError:
        raise CrashError("crashes the process") from None
    except KeyboardInterrupt:
        os.kill(child, signal.SIGKILL)
        raise
    finally:
        ours.close()
        _reap(child)
    if has_failed:
        raise CrashError(f"fails with {answer}")
    return answer  # type: ignore[no-any-return]


def _reap(child: int) -> None:
    # A program that ignores SIGCHLD has no children to wait for.
    if signal.getsignal(signal.SIGCHLD) != signal.SIG_IGN:
        os.waitpid(child, 0)


def _answer(job: Callable[[], Any], pipe: Any) -> NoReturn:
    import resource

    try:
        # A crash leaves no core file and no text, and an orphan ends by itself.
        faulthandler.disable()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        nowhere = os.open(os.devnull, os.O_WRONLY)
        for stream in (1, 2):
            os.dup2(nowhere, stream)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(2 * _MOST_SECONDS)
        pipe.send((False, job()))
    except Exception as error:
        pipe.send((True, f"{type(error).__name__}: {' '.join(str(error).split())[:200].rstrip('.')}"))
    finally:
        os._exit(0)
