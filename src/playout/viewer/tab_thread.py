"""The thread behind one tab. It alone touches the tab's trees: it runs commands, searches and reports."""

import json
import queue
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from playout.contract.errors import PlayoutError
from playout.viewer import messages
from playout.viewer.messages import BadMessageError
from playout.viewer.tab import Tab

# Between two frames the search runs this many times as long as a frame takes, which bounds their cost.
_SEARCH_PER_FRAME = 30
_SHORTEST_SLICE, _LONGEST_SLICE = 0.12, 2.0
_MOST_WAITING = 256
_PACKAGE = Path(__file__).parents[2]


class TabThread:
    """`send(text, is_frame)` is called from the worker's thread. A frame makes earlier frames obsolete."""

    def __init__(self, open_tab: Callable[[], Tab], send: Callable[[str, bool], None]) -> None:
        self.open_tab = open_tab  # once the thread has ended, this resumes its tab after a reload
        self._send = send
        self._inbox: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._attention = threading.Event()  # wakes the thread, and stops its search, when a command comes
        self._closed = False
        self._handled = 0  # commands so far, by which the page knows that a frame is up to date
        self._due = 0.0  # when the next step of the search may start
        self._slice = _SHORTEST_SLICE
        self.thread = threading.Thread(target=self._run, name="playout-viewer", daemon=True)
        self.thread.start()

    @property
    def is_swamped(self) -> bool:
        return self._inbox.qsize() >= _MOST_WAITING

    def submit(self, text: str | None) -> None:
        self._inbox.put(text and text[: messages.LONGEST_MESSAGE + 1])
        self._attention.set()

    def close(self) -> None:
        self._closed = True
        self._attention.set()

    def _run(self) -> None:
        try:
            tab = self.open_tab()
        except Exception as error:
            self._report(error)
            return
        while not self._closed:
            try:
                with tab.turn():
                    self._take_turn(tab)
            except (Exception, SystemExit) as error:
                self._report(error)
                with tab.turn():
                    tab.recover()
                    self._publish_if_possible(tab)
            if self._inbox.empty():
                self._attention.wait(max(self._due - time.perf_counter(), 0) if tab.has_work else None)
        self.open_tab = tab.close()

    def _take_turn(self, tab: Tab) -> None:
        self._attention.clear()
        if self._closed:
            self._attention.set()
            return
        commands = self._inbox.qsize()
        for _ in range(commands):
            self._run_command(tab, self._inbox.get())
        # What a person has done is shown before the search goes on.
        if tab.has_work and not commands and time.perf_counter() >= self._due:
            wait = tab.work(self._slice, self._attention)
            self._due = time.perf_counter() + wait
        self._publish(tab)

    def _run_command(self, tab: Tab, text: str | None) -> None:
        self._handled += 1
        try:
            name, arguments = messages.parse(text)
            if not hasattr(tab, name):
                raise BadMessageError(f"This view has no {name}.")
            getattr(tab, name)(**arguments)
        except BadMessageError as error:
            self._send(json.dumps({"type": "error", "title": str(error), "text": ""}), False)
            return
        if name in ("run", "set_speed", "set_mode") or (name == "set_c" and not tab.running):
            self._due = 0.0

    def _publish(self, tab: Tab) -> None:
        started = time.thread_time()
        frame = tab.describe() | {"handled": self._handled}
        self._send(json.dumps(frame, separators=(",", ":"), allow_nan=False), True)
        cost = time.thread_time() - started
        self._slice = min(max(_SEARCH_PER_FRAME * cost, _SHORTEST_SLICE), _LONGEST_SLICE)

    def _publish_if_possible(self, tab: Tab) -> None:
        try:
            self._publish(tab)
        except Exception as error:
            self._report(error)

    def _report(self, error: BaseException) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        users = [frame for frame in frames if not Path(frame.filename).is_relative_to(_PACKAGE)]
        shown = [] if isinstance(error, PlayoutError) else (users or frames)[-8:]
        text = "".join([*traceback.format_list(shown), *traceback.format_exception_only(error)])
        title = "The search stopped at an error in the game."
        self._send(json.dumps({"type": "error", "title": title, "text": text[-8000:].rstrip()}), False)
