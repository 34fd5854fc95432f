"""playout view"""

import contextlib
import errno
import socket
import threading
import webbrowser
from typing import Any

from playout.cli.positions import set_up
from playout.cli.searching import Searcher
from playout.contract.errors import PlayoutError
from playout.contract.game import Game
from playout.inspection.live.server import create_server, listen
from playout.viewer.session import GameSession
from playout.viewer.setup import Setup

_USUAL_PORT = 8765


def run(
    game: str,
    moves: str,
    port: int | None,
    browser: bool,
    *,
    seconds: float,
    seed: int | None,
    c: float | None,
    **objective: Any,
) -> None:
    searcher = Searcher(seconds=seconds, simulations=None, c=c, seed=seed, **objective)
    played: list[tuple[Game, Any]] = []
    state = set_up(game, moves, seed=seed, played=played)
    is_start = not played
    # A game's options may name the deal.
    setup = Setup(
        state,
        c,
        seed,
        seconds,
        is_start=is_start,
        deals_first_game=is_start and "=" not in game,
        played=played,
        **objective,
    )
    with _claim(port) as listener:
        # A game that cannot be searched at all is reported here, before a page opens.
        searcher.tree(played[-1][0] if played and state.is_over() else state)
        server = create_server(lambda: GameSession(setup))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        print(f"Viewing {type(state).__name__} at {address} (Ctrl-C stops it)", flush=True)
        if browser:
            # A browser that runs in the terminal would not return until it is closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            server.run([listener])


def _claim(port: int | None) -> socket.socket:
    try:
        return listen(_USUAL_PORT if port is None else port)
    except OSError as error:
        if port is None:
            return listen(0)
        problem = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
        raise PlayoutError(f"port {port} {problem}. Choose another, or leave --port out.") from None
