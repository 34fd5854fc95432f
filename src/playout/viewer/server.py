"""Serves the page on this machine only, and gives each tab a worker of its own over a WebSocket."""

import asyncio
import collections
import contextlib
import errno
import json
import os
import re
import socket
import threading
import time
import webbrowser
from collections.abc import Callable

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from playout.contract.errors import PlayoutError
from playout.export.html_export import PAGE
from playout.viewer.tab import Tab
from playout.viewer.tab_thread import TabThread

MOST_TABS = 16
_RELOAD_SECONDS = 1.0  # how long a reloaded page waits for its old connection to close
# Any port, so that the page can be reached through a forwarded one.
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")
# Not from `mimetypes`: the Windows registry may call scripts plain text, which browsers refuse to run.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_USUAL_PORT = 8765
_POLL_SECONDS = 0.1


class LocalOnly:
    """Turns away other sites' pages, whether they call us directly or point their own name at 127.0.0.1."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if _LOCAL_HOST.fullmatch(host) and headers.get("origin") in (None, f"http://{host}"):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocket(scope, receive, send).close()
        else:
            await PlainTextResponse("The viewer answers only its own page, on 127.0.0.1.", 403)(
                scope, receive, send
            )


class _Outbox:
    """Keeps only the newest frame, so that a slow tab never holds the search up."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._errors: collections.deque[str] = collections.deque(maxlen=32)
        self._frames: collections.deque[str] = collections.deque(maxlen=1)
        self._filled = asyncio.Event()

    def put(self, text: str, is_frame: bool) -> None:
        (self._frames if is_frame else self._errors).append(text)
        with contextlib.suppress(RuntimeError):  # the server has stopped
            self._loop.call_soon_threadsafe(self._filled.set)

    async def deliver(self, connection: WebSocket) -> None:
        with contextlib.suppress(WebSocketDisconnect, RuntimeError):
            while await self._filled.wait():
                self._filled.clear()
                while waiting := self._errors or self._frames:
                    await connection.send_text(waiting.popleft())


def _refusal(title: str) -> str:
    return json.dumps({"type": "error", "title": title, "text": ""})


def create_app(open_tab: Callable[[], Tab]) -> Starlette:
    files = {file.name: file for file in PAGE.iterdir() if file.suffix in _TYPES}
    workers: set[TabThread] = set()
    named: dict[str, TabThread] = {}  # open or closed, by the name that the page has made up for itself

    arriving = asyncio.Lock()  # a page that is reloaded twice must find what its first reload has taken over

    async def opener_after(names: list[str]) -> Callable[[], Tab] | None:
        """What opens the tab for a page that has had these names, the latest first. None if none is known.

        A reloaded page resumes its old tab. A duplicated page finds that in use, and gets a new one.
        """
        if not (name := next((name for name in names if name in named), None)):
            return None
        worker, deadline = named[name], time.monotonic() + _RELOAD_SECONDS
        while worker.thread.is_alive():
            if worker in workers and time.monotonic() > deadline:
                return open_tab
            await asyncio.sleep(0.01)
        return named.pop(name).open_tab

    async def page_file(request: Request) -> Response:
        file = files.get(request.path_params["name"] or "index.html")
        if file is None:
            return PlainTextResponse("Not found.", 404)
        return Response(file.read_bytes(), media_type=_TYPES[file.suffix], headers=_HEADERS)

    async def serve_tab(connection: WebSocket) -> None:
        await connection.accept()
        query, outbox = connection.query_params, _Outbox()
        async with arriving:
            opener = await opener_after(query.get("was", "").split(","))
            if len(workers) >= MOST_TABS:
                await connection.send_text(
                    _refusal(f"{MOST_TABS} tabs are open already. Close one, and reload this one.")
                )
                await connection.close(1013)
                return
            if query.get("played") and not opener:
                outbox.put(
                    _refusal("The server no longer has this page's game, so this is a new one."), False
                )
            worker = TabThread(opener or open_tab, outbox.put)
            workers.add(worker)
            if name := query.get("tab"):
                named[name] = worker
            for closed in [name for name in named if named[name] not in workers][:-MOST_TABS]:
                del named[closed]
        delivery = asyncio.create_task(outbox.deliver(connection))
        try:
            while (message := await connection.receive())["type"] == "websocket.receive":
                while worker.is_swamped and worker.thread.is_alive():
                    await asyncio.sleep(0.01)
                worker.submit(message.get("text"))
        finally:
            worker.close()
            workers.discard(worker)
            delivery.cancel()

    routes = [WebSocketRoute("/socket", serve_tab), Route("/{name:path}", page_file)]
    return Starlette(routes=routes, middleware=[Middleware(LocalOnly)])


def listen(port: int) -> socket.socket:
    """Claim a port, or with 0 any free one. Connections queue up from now on."""
    return socket.create_server(("127.0.0.1", port))


def create_server(open_tab: Callable[[], Tab]) -> uvicorn.Server:
    """Start it with `run([listener])`."""
    config = uvicorn.Config(
        create_app(open_tab),
        ws="websockets-sansio",
        ws_per_message_deflate=False,
        lifespan="off",
        log_level="error",
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)


def _claim_port(port: int | None) -> socket.socket:
    try:
        return listen(_USUAL_PORT if port is None else port)
    except OSError as error:
        if port is None:
            return listen(0)
        reason = os.strerror(error.errno or 0)  # the error's own text repeats the address
        problem = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({reason})"
        raise PlayoutError(f"port {port} {problem}. Choose another, or leave the port out.") from None


def serve(open_tab: Callable[[], Tab], name: str, port: int | None, *, browser: bool) -> None:
    """Put the page on a port, say where it is, and wait for Ctrl-C."""
    server, listener = create_server(open_tab), _claim_port(port)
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
        listener.close()
