"""GNU Go as an opponent and a second opinion, over the Go Text Protocol."""

import contextlib
import shutil
import subprocess

PROGRAM = shutil.which("gnugo") or shutil.which("gnugo", path="/usr/games")
COLORS = ("black", "white")


@contextlib.contextmanager
def gnugo(size, komi, *options):
    """Gives a function that sends one command and returns the reply's text."""
    if not PROGRAM:
        raise RuntimeError("GNU Go is not installed; Debian's package is gnugo")
    command = [PROGRAM, "--mode", "gtp", "--chinese-rules", *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(line):
            print(line, file=process.stdin, flush=True)
            reply = ""
            while text := process.stdout.readline().strip():
                reply += text + " "
            if not reply.startswith("="):
                raise RuntimeError(f"GNU Go answered {line!r} with {reply!r}")
            return reply[1:].strip()

        try:
            ask(f"boardsize {size}")
            ask(f"komi {komi}")
            yield ask
        finally:
            process.kill()
