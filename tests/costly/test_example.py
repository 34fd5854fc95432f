"""The Game of 24 example, against a small server that speaks OpenAI's protocol."""

import asyncio
import http.server
import itertools
import json
import random
import re
import runpy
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


def completion(text, finish="stop", refusal=None):
    message = {"role": "assistant", "content": text, "refusal": refusal}
    return 200, {"choices": [{"message": message, "finish_reason": finish}]}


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
        status, reply = self.server.mishap(len(self.server.prompts)) or completion(text)
        if request.keys() & {"max_tokens", "temperature"}:  # as reasoning models do
            status, reply = 400, {"error": {"message": "unsupported parameter"}}
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.prompts, server.mishap = [], lambda count: None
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


@pytest.fixture(scope="module")
def example():
    return runpy.run_path(str(EXAMPLE))


@pytest.fixture
def solve(example, server, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    url = f"http://127.0.0.1:{server.server_port}/v1"
    return lambda numbers, calls: asyncio.run(example["solve"](numbers, url, "small", calls, 1))


def test_it_outlasts_a_busy_endpoint_within_its_budget(server, solve):
    server.mishap = lambda count: count % 3 == 1 and (429 if count % 2 else 503, {"error": {}})
    numbers = [1, 1, 1, 9]
    assert not is_solvable([*map(Fraction, numbers)])  # so the whole budget is spent
    assert (solve(numbers, 20), len(server.prompts)) == (None, 20)


@pytest.mark.parametrize(
    ("reply", "words", "requests"),
    [
        (completion(None, "length"), "raise MOST_TOKENS", 1),
        (completion(None, refusal="No"), "refused: No", 1),
        (completion("", "content_filter"), "content filter", 1),
        ((429, {"error": {"code": "insufficient_quota", "message": "no credit"}}), "no credit", 1),
        ((429, {"error": {"message": "slow down"}}), "slow down", 5),
    ],
)
def test_it_stops_paying_for_no_answers(server, solve, reply, words, requests):
    server.mishap = lambda count: reply
    with pytest.raises(Exception, match=words):
        solve([4, 9, 10, 13], 100)
    assert len(server.prompts) == requests


def test_a_verdict_is_read_with_its_negation(example):
    values = {
        0.9: ["Sure.", "Not at first sight, but sure"],
        0.5: ["Likely", "It isn't impossible."],
        0.3: ["I am not sure.", "I can't be sure", "Unsure", "Hmm."],
        0.2: ["Not likely.", "Unlikely", "Likely not"],
        0.05: ["No, impossible.", "I am sure that it cannot.", "Sure? Impossible!"],
    }
    assert {value: {*map(example["verdict_in"], texts)} for value, texts in values.items()} == {
        value: {value} for value in values
    }
