"""Puts the live page on a port, says where it is, and waits for Ctrl-C."""

import contextlib
import errno
import os
import socket
import threading
import time
import webbrowser
from collections.abc import Callable

from playout.contract.errors import PlayoutError
from playout.viewer.server import create_server, listen
from playout.viewer.tab import Tab

_USUAL_PORT = 8765
_POLL_SECONDS = 0.1


def claim_port(port: int | None) -> socket.socket:
    try:
        return listen(_USUAL_PORT if port is None else port)
    except OSError as error:
        if port is None:
            return listen(0)
        reason = os.strerror(error.errno or 0)  # the error's own text repeats the address
        problem = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({reason})"
        raise PlayoutError(f"port {port} {problem}. Choose another, or leave the port out.") from None


def serve(listener: socket.socket, open_tab: Callable[[], Tab], name: str, *, browser: bool) -> None:
    server = create_server(open_tab)
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
    # The server has a thread to itself, since a notebook has an event loop running in the main one.
    thread = threading.Thread(target=server.run, args=([listener],), name="playout-server", daemon=True)
    thread.start()
    try:
        with contextlib.suppress(KeyboardInterrupt):
            print(f"Viewing {name} at {address} (Ctrl-C stops it)", flush=True)
            if browser:
                # A browser that runs in the terminal would not return until it is closed.
                threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
            while thread.is_alive():
                time.sleep(_POLL_SECONDS)  # Ctrl-C during `join` would lose track of the thread
    finally:
        server.should_exit = True
        thread.join()
