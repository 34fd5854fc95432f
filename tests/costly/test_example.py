"""The Game of 24 example, against a small server that speaks OpenAI's protocol."""

import http.server
import itertools
import json
import random
import re
import threading
from fractions import Fraction
from pathlib import Path

import pytest

pytest.importorskip("openai")
EXAMPLE = Path(__file__).parents[2] / "examples" / "game_of_24.py"


def steps(numbers):
    for (i, a), (j, b) in itertools.permutations(enumerate(numbers), 2):
        rest = [number for place, number in enumerate(numbers) if place not in (i, j)]
        for sign, made in (("+", a + b), ("-", a - b), ("*", a * b), *([("/", a / b)] if b else [])):
            yield f"{a} {sign} {b}", [*rest, made]


def is_solvable(numbers):
    return numbers == [24] or any(is_solvable(left) for _, left in steps(numbers))


class Model(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt, luck = request["messages"][0]["content"], random.Random(len(self.server.prompts))
        self.server.prompts.append(prompt)
        numbers = [*map(Fraction, re.findall(r"(?:Numbers:|Can) ([-\d/ ]+)", prompt)[-1].split())]
        if prompt.startswith("Can"):
            text = "Sure." if is_solvable(numbers) else "That is impossible."
        else:
            good = (step for step, left in steps(numbers) if is_solvable(left))
            guess = luck.choice([*steps(numbers)])[0]
            text = luck.choice([f"Try {next(good, guess)} = 5", guess, "99 + 1", "Hmm."])
        body = json.dumps({"choices": [{"message": {"role": "assistant", "content": text}}]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.prompts = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_it_solves_a_puzzle_in_two_runs_and_judges_no_position_twice(server, python):
    def run(calls):
        url = f"http://127.0.0.1:{server.server_port}/v1"
        options = "--base-url", url, "--model", "small", "--calls", calls, "--checkpoint", "tree"
        done = python(EXAMPLE, 4, 9, 10, 13, *options, no_proxy="127.0.0.1", OPENAI_API_KEY="none")
        assert done.stdout, done.stderr
        return done

    assert (run(4).stdout, len(server.prompts)) == ("No solution was found.\n", 4)
    numbers = [*map(Fraction, (4, 9, 10, 13))]
    for step in run(400).stdout.strip().split(", "):
        numbers = dict(steps(numbers))[step]
    assert numbers == [24]
    judged = [prompt for prompt in server.prompts if prompt.startswith("Can")]
    assert len(judged) == len(set(judged))
