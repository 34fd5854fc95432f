"""Ctrl-C, as the main thread gets it."""

import signal
import sys
import threading


def press_ctrl_c():
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)  # the console also runs the handler in a thread of its own
    else:
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
