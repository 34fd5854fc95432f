"""`playout study`, and its report in a browser."""

import html
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from designs import Harvest
from driving import chromium, find_chromium
from test_cli import EXAMPLES, command

import playout

DESIGNS = Path(__file__).with_name("designs.py")
QUICK = "--games", 4, "--simulations", 5, "--seed", 1, "--workers", 1
ODD_NAME = "<img src=x onerror=\"document.title='run'\"></svg> & [bold]"


def test_it_prints_a_summary_and_writes_the_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = command("study", f"{EXAMPLES}/everyday/love_letter.py:players=3", *QUICK)
    assert (run.exit_code, run.stderr) == (0, "")
    for words in ("4 games for 3 seats", "Balance", "Seat 2", "The report is in LoveLetter-study.html"):
        assert words in run.stdout
    assert "each from a new setup" in (tmp_path / "LoveLetter-study.html").read_text(encoding="utf-8")


def test_vary_takes_every_combination_and_a_given_seed_stays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    vary = "--vary", "players=2, 3", "--vary", "idle='a,b',(1, 2)"
    run = command("study", f"{DESIGNS}:Harvest:seed=3", *QUICK, "--simulations", 0, *vary, "--json")
    studies = json.loads(run.stdout)["studies"]
    assert {name: (one["length"], one["setups"]) for name, one in studies.items()} == {
        f"players={seats} idle={idle}": (3 * seats, "shared")
        for seats in (2, 3)
        for idle in ("'a,b'", "(1, 2)")
    }
    assert "a,b" in [use["name"] for use in studies["players=2 idle='a,b'"]["moves"]]
    assert len(studies["players=2 idle='a,b'"]["seats"][0]["interval"]) == 2
    assert os.listdir() == []


def test_a_fault_in_a_worker_names_its_line_seed_and_moves(tmp_path):
    run = command("study", f"{DESIGNS}:Brittle", *QUICK, "--html", tmp_path / "report.html")
    assert run.exit_code == 1
    for words in ("KeyError", "in play, line", "study with seed 1", "setup with seed", "lead there: ["):
        assert words in run.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--vary", "goal"], "--vary takes an option"),
        (["--vary", "goal=5,5"], "--vary takes an option"),
        (["--vary", "gaol=5,9"], "unknown option 'gaol'"),
        (["--vary", "players=2,9"], "players must be from 2 to 6"),
        (["--vary", "goal=5,6", "--vary", "goal=7,8"], "goal twice"),
        (["--search", "solv=false"], "Did you mean 'solve'"),
        (["--search", "discount=0.5"], "running_score"),
        (["--html", "nowhere/report.html"], "there is no folder"),
        (["--html", "."], "is a folder"),
    ],
)
def test_usage_errors(arguments, words):
    run = command("study", "pig", *arguments)
    assert (run.exit_code, words in run.stderr) == (2, True), run.stderr


@pytest.mark.skipif(not find_chromium() and os.environ.get("CI") != "true", reason="it needs Chromium")
def test_the_report_keeps_names_as_text_loads_nothing_and_has_two_themes(tmp_path):
    variants = {name: lambda seed: Harvest(seed=seed, idle=ODD_NAME) for name in (ODD_NAME, "other")}
    with ThreadPoolExecutor(1) as executor:
        result = playout.study_variants(
            variants, games=20, simulations=30, ladder=4, seed=1, executor=executor
        )
    result.studies["other"].to_html(tmp_path / "study.html")
    result.to_html(tmp_path / "variants.html")
    with chromium() as browser:
        page, requests, problems = browser.new_page(viewport={"width": 400, "height": 700}), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", problems.append)
        page.on("pageerror", problems.append)
        files = [(tmp_path / name).as_uri() for name in ("study.html", "variants.html")]
        for file in files:
            page.goto(file)
            assert ODD_NAME in page.inner_text("main")
            assert (page.locator("img").count(), page.title()) == (0, "Harvest: a study")
            assert page.evaluate("document.documentElement.scrollWidth") <= 400
        paper = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] - 0"
        light = page.evaluate(paper)
        page.click("#theme")
        assert page.evaluate(paper) < 50 < 200 < light
        page.set_content(result._repr_html_())
        assert page.frame_locator("iframe").locator("h1").inner_text() == "Harvest"
    assert (requests, problems) == (files, [])
    assert html.escape(ODD_NAME) in (tmp_path / "study.html").read_text(encoding="utf-8")


TALKATIVE = """
import playout

class Talkative(playout.Game):
    def __init__(self): self.player, self.left = 0, print("set up") or 3
    def moves(self): return [0, 1]
    def play(self, move): self.player, self.left = 1 - self.player, print("played") or self.left - 1
    def is_over(self): return not self.left
    def score(self, player): return player
"""


@pytest.mark.parametrize("words", ["study {} --simulations 0", "match {} random random"])
def test_what_a_game_prints_stays_out_of_the_json(write, words):
    game = write("talkative.py", TALKATIVE)
    arguments = [word.format(game) for word in f"{words} --games 2 --workers 1 --json".split()]
    run = subprocess.run(
        [sys.executable, "-m", "playout", *arguments], capture_output=True, text=True, check=True
    )
    assert json.loads(run.stdout)["games"]
    assert {*run.stderr.splitlines()} == {"set up", "played"}


def test_an_earlier_report_is_replaced_only_if_it_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("Pig-study.html", "Pig-study-2.html"):
        Path(name).write_text("earlier")
    assert "in Pig-study-3.html" in command("study", "pig:goal=5", *QUICK, "--simulations", 0).stdout
    command("study", "pig:goal=5", *QUICK, "--simulations", 0, "--html", "Pig-study-2.html")
    assert [path.read_bytes() == b"earlier" for path in sorted(tmp_path.iterdir())] == [False, False, True]
