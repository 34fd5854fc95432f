"""Another engine as a child process, which is asked one command at a time."""

import collections
import contextlib
import os
import queue
import re
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from typing import IO

from playout.api.live_game import ForfeitError
from playout.contract.wording import printable

_LONGEST_REPLY = 1 << 20  # bytes
_LINES_AHEAD = 1000
_SECONDS_TO_QUIT = 2.0
_REPLY = re.compile(r"([=?])[0-9]*(?:\s+|$)(.*)")


class RefusalError(ForfeitError):
    """The engine answered, with a failure."""


class Engine:
    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self._timeout = timeout
        pipe = subprocess.PIPE
        try:
            # In a group of its own, so that whatever a wrapper script starts can be ended with it.
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except (OSError, ValueError) as error:
            raise ForfeitError(f"cannot be started: {getattr(error, 'strerror', error)}") from None
        self._lines: queue.Queue[bytes] = queue.Queue(_LINES_AHEAD)
        self._last_log_line: collections.deque[bytes] = collections.deque(maxlen=1)
        self._answering, self._closed = True, False
        self._log_reader = threading.Thread(target=self._read_log, args=(self._process.stderr,), daemon=True)
        self._log_reader.start()
        threading.Thread(target=self._read, args=(self._process.stdout,), daemon=True).start()

    def _read(self, output: IO[bytes]) -> None:
        with output:
            while not self._closed:
                self._lines.put(line := output.readline(_LONGEST_REPLY))
                if not line:
                    return

    def _read_log(self, errors: IO[bytes]) -> None:
        """An engine would block if nobody read its log. The last line often says why it crashed."""
        with errors:
            self._last_log_line.extend(filter(bytes.strip, iter(lambda: errors.readline(4096), b"")))

    def ask(self, command: str) -> str:
        self._answering = False
        with contextlib.suppress(OSError):  # if it has gone, the end of its output will show that
            os.write(self._process.stdin.fileno(), f"{command}\n".encode())  # type: ignore[union-attr]
        status, text = self._receive(command)
        self._answering = True
        if status == "?":
            raise RefusalError(f"refused `{command[:40]}`: {_quoted(text)}")
        return text

    def _receive(self, command: str) -> tuple[str, str]:
        deadline, length = time.monotonic() + self._timeout, 0
        status = ""
        lines: list[str] = []
        while (length := length + len(raw := self._next_line(command, deadline))) < _LONGEST_REPLY:
            line = raw.decode(errors="replace").strip()
            if status and not line:
                return status, "\n".join(lines).strip()
            if status:
                lines.append(line)
            elif first := _REPLY.fullmatch(line):  # what comes before it is a banner, or a stray log
                status, lines = first[1], [first[2]]
        raise ForfeitError(f"wrote over 1 MB without finishing its reply to `{command[:40]}`")

    def _next_line(self, command: str, deadline: float) -> bytes:
        try:
            wait = min(max(deadline - time.monotonic(), 0), threading.TIMEOUT_MAX)
            if line := self._lines.get(timeout=wait):
                return line
            code = self._process.wait(_SECONDS_TO_QUIT)
        except queue.Empty:
            raise ForfeitError(f"hung: no reply to `{command[:40]}` in {self._timeout:g} s") from None
        except subprocess.TimeoutExpired:
            raise ForfeitError(f"closed its output at `{command[:40]}`") from None
        self._log_reader.join(_SECONDS_TO_QUIT)
        how = f"signal {-code}" if code < 0 else f"exit status {code}"
        said = "".join(f": {_quoted(line.decode(errors='replace'))}" for line in self._last_log_line.copy())
        raise ForfeitError(f"crashed at `{command[:40]}`, with {how}{said}")

    def close(self) -> None:
        process = self._process
        assert process.stdin
        with contextlib.suppress(OSError), process.stdin:
            if self._answering:
                process.stdin.write(b"quit\n")
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_QUIT if self._answering else 0)
        if process.returncode is None and hasattr(os, "killpg"):
            with contextlib.suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
        self._closed = True
        with contextlib.suppress(queue.Empty):
            self._lines.get_nowait()  # the reader may be waiting for room


def _quoted(text: str) -> str:
    return printable(text.strip()[:200])
