"""The server and the command, without a browser."""

import contextlib
import http.client
import json
import signal
import subprocess
import sys
import threading
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from playout.games import ConnectFour, TicTacToe
from playout.viewer.server import MOST_TABS, listen


def get(address, path="/", **headers):
    with contextlib.closing(http.client.HTTPConnection(urlsplit(address).netloc, timeout=30)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read()


def socket_to(address, **options):
    return connect(address.replace("http", "ws") + "socket", proxy=None, max_size=None, **options)


def receive(socket, wanted):
    while not wanted(message := json.loads(socket.recv(timeout=60))):
        pass
    return message


def test_only_its_own_page_is_answered(serve):
    address = serve(TicTacToe())
    assert get(address)[0] == get(address, Host="localhost:9000")[0] == 200
    for host in ("example.test", "127.0.0.1.example.test", "localhost.example.test:80"):
        assert get(address, Host=host)[0] == 403
    for origin in ("http://example.test", "null", "http://127.0.0.1:1"):
        assert get(address, Origin=origin)[0] == 403
        with pytest.raises(InvalidStatus, match="403"), socket_to(address, origin=origin):
            pass


@pytest.mark.parametrize("path", ["/../server.py", "/%2e%2e/server.py", "/page/main.js", "/main.js%00"])
def test_only_the_pages_files_are_served(serve, path):
    assert get(serve(TicTacToe()), path)[0] == 404


def test_it_listens_on_the_loopback_address_only():
    with listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


BAD_MESSAGES = {
    "{": "must be JSON",
    "[" * 1000: "must be JSON",
    "[]": "needs a type",
    "": "must be JSON",
    b"run": "must be text",
    " " * 2_000_000: "at most 1024",
    '{"type": ["run"]}': "needs a type",
    '{"type": "describe"}': "needs a type",
    '{"type": "run", "game": "nim.py:Nim"}': "no arguments",
    '{"type": "set_mode", "mode": "nim.py:Nim"}': "one of watch",
    '{"type": "set_c", "pane": 0, "c": NaN}': "c must be",
    '{"type": "set_c", "pane": 0, "c": -1}': "c must be",
    '{"type": "set_c", "pane": 1, "c": 1}': "no such slider",
    '{"type": "set_speed", "speed": true}': "speed must be",
    '{"type": "set_budget", "nodes": 1000000}': "nodes must be",
    '{"type": "play", "turn": 0, "move": 0}': "belongs to Play",
}


def test_bad_messages_get_an_error_and_the_search_lives_on(serve):
    with socket_to(serve(TicTacToe())) as socket:
        for sent, (message, complaint) in enumerate(BAD_MESSAGES.items(), 1):
            socket.send(message)
            assert complaint in receive(socket, lambda reply: reply["type"] == "error")["title"]
            socket.send('{"type": "step_simulation"}')
            frame = receive(socket, lambda reply, sent=sent: reply.get("handled") == 2 * sent)
            assert frame["panes"][0]["simulations"] == sent


def test_a_closed_tab_stops_its_search(serve):
    earlier = set(threading.enumerate())
    with socket_to(serve(ConnectFour())) as socket:
        socket.send('{"type": "set_speed", "speed": 7}')
        socket.send('{"type": "run"}')
        receive(socket, lambda frame: frame["panes"][0]["simulations"] > 100)
        [worker] = [
            thread for thread in set(threading.enumerate()) - earlier if thread.name == "playout-viewer"
        ]
    worker.join(30)
    assert not worker.is_alive()


def test_one_tab_too_many_is_told_so(serve):
    address = serve(TicTacToe())
    with contextlib.ExitStack() as tabs:
        replies = [tabs.enter_context(socket_to(address)).recv(timeout=60) for _ in range(MOST_TABS + 1)]
    assert [json.loads(reply)["type"] for reply in replies] == ["frame"] * MOST_TABS + ["error"]


VIEW = [sys.executable, "-m", "playout", "view", "--no-browser"]


def test_the_command_serves_until_it_is_interrupted():
    arguments = [*VIEW, "tictactoe", "--moves", "4", "--port", "0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().split()[3]
            with socket_to(address) as socket:
                assert len(receive(socket, bool)["panes"][0]["detail"]["position"]["moves"]) == 8
                process.terminate() if sys.platform == "win32" else process.send_signal(signal.SIGINT)
                assert process.communicate(timeout=30) == ("", "")
        finally:
            process.kill()


def test_a_busy_port_is_explained():
    with listen(0) as listener:
        port = str(listener.getsockname()[1])
        ended = subprocess.run([*VIEW, "--port", port], capture_output=True, text=True, timeout=60)
    assert ended.returncode == 1
    assert f"port {port} is in use" in ended.stderr
