"""GTP engines as players of a match, and its games as SGF."""

import json
import os
import shlex
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from sgfmill import sgf
from test_cli import command

import playout
from playout.cli.specs import load_game
from playout.games import Go, TicTacToe
from playout.go.gtp.client import Engine

KILLED = "exit status 9" if sys.platform == "win32" else "signal 9"
# It logs what it is told, and does what its argument says when it is asked for a move.
SCRIPTED = """
import os, sys, time

print("Welcome!\\n")
with open(__file__ + ".log", "a", buffering=1) as log:
    print(os.getpid(), *sys.argv[2:], sep="|", file=log)
    for line in sys.stdin:
        log.write(line)
        print("log " * 50_000, file=sys.stderr)
        if line.startswith("boardsize 7"):
            print("? unacceptable size\\n", flush=True)
        elif line.startswith("final_status_list") and sys.argv[2:]:
            print("=", sys.argv[2], end="\\n\\n", flush=True)
        else:
            answer = eval(sys.argv[1]) if line.startswith("genmove") else ""
            print("=", answer, end="\\r\\n\\r\\n", flush=True)
"""


def gnugo_command():
    if not (program := shutil.which("gnugo") or shutil.which("gnugo", path="/usr/games")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("GNU Go is not installed")
    return [program, "--mode", "gtp", "--level", "1", "--seed", "1", "--chinese-rules", "--capture-all-dead"]


@pytest.fixture
def scripted(write):
    path = write("an engine.py", SCRIPTED)
    return lambda *words: "gtp:" + shlex.join([sys.executable, "-S", str(path), *words])


@pytest.fixture
def match():
    with ThreadPoolExecutor(1) as executor:
        yield lambda *arguments, **options: playout.match(
            *arguments, **{"games": 1, "opening": 0, "seed": 1, "executor": executor} | options
        )


def root_of(path):
    return sgf.Sgf_game.from_bytes(path.read_bytes()).get_root()


def test_a_whole_game_against_gnu_go_with_both_sides_over_gtp(tmp_path):
    ours = shlex.join([sys.executable, "-m", "playout", "gtp", "--simulations", "400", "--seed", "1"])
    players = f"gtp:{ours}", f"gtp:{shlex.join([*gnugo_command(), '--positional-superko'])}"
    run = command(
        "match", "go:size=9", *players, "--games", 1, "--opening", 0, "--sgf", tmp_path, "--json", "--seed", 0
    )
    (game,) = json.loads(run.stdout)["games"]
    assert game["forfeit"] is None
    assert len(game["moves"]) > 20
    assert game["resigned"] or game["moves"][-2:] == ["pass", "pass"]
    peer, path = Engine(gnugo_command(), 60), tmp_path / "game-0001.sgf"
    try:
        peer.ask(f"loadsgf {path}")
        state = load_game(str(path))
        black = {state.move_name(point) for point in range(81) if state.stone(point) == 0}
        assert set(peer.ask("list_stones black").split()) == black
        assert root_of(path).get("RE")[0] == "WB"[int(game["points"])]
    finally:
        peer.close()


@pytest.mark.parametrize(
    ("deed", "words"),
    [
        ("sys.exit('out of ideas')", "B crashed at `genmove w`, with exit status 1: out of ideas"),
        ("os.kill(os.getpid(), 9)", f"B crashed at `genmove w`, with {KILLED}"),
        ("time.sleep(600)", "B hung: no reply to `genmove w` in 2 s"),
        ("'e5'", "B played the illegal move E5"),
        ("'k1'", "B played the illegal move K1"),
        ("'fish'", "B answered `genmove` with 'fish', which is no move"),
        ("print('? no\\x1b\\n', flush=True)", "B refused `genmove w`: no"),
        ("[print('x' * 999) for _ in iter(int, 1)]", "B wrote over 1 MB"),
    ],
)
def test_an_engine_that_fails_forfeits_and_is_ended(match, scripted, tmp_path, deed, words):
    result = match(Go(9), lambda state: 40, scripted(deed), timeout=2, sgf=tmp_path / "games")
    assert (result.wins, result.games[0].forfeit[: len(words)]) == (1, words)
    assert root_of(tmp_path / "games" / "game-0001.sgf").get("RE") == "B+F"
    for line in (tmp_path / "an engine.py.log").read_text().splitlines():
        if line.isdigit():
            assert not psutil.pid_exists(int(line))


def test_an_engine_gets_the_position_and_its_arguments_as_they_are_and_may_resign(match, scripted, tmp_path):
    player = scripted("'Resign'") + " $HOME ';' *.py 'a b'"
    result = match(Go(9, komi=0.5, handicap=2), lambda state: 0, player, games=2, sgf=tmp_path)
    assert [(game.points, game.resigned, game.forfeit) for game in result.games] == [(1, True, None)] * 2
    assert "Resignations: 0 by A, 2 by B" in str(result)
    started, *told = (tmp_path / "an engine.py.log").read_text().splitlines()[-9:]
    assert started.split("|")[1:] == ["$HOME", ";", "*.py", "a b"]
    assert "|".join(told) == "boardsize 9|clear_board|komi 0.5|play b G7|play b C3|play w A9|genmove b|quit"
    roots = [root_of(tmp_path / f"game-000{number}.sgf") for number in (1, 2)]
    assert [(root.get("RE"), root.get("PB")[0], root.get("HA")) for root in roots] == [
        ("B+R", "A", 2),
        ("W+R", "B", 2),
    ]


def test_an_engine_that_cannot_play_stops_the_match_before_it_starts(match, scripted):
    missing = ".*[Ff]ile" if sys.platform == "win32" else "No such file"
    for state, player, error, words in (
        (Go(9), "gtp:/no/such/engine", playout.PlayoutError, f"cannot be started: {missing}"),
        (Go(7), scripted("0"), playout.PlayoutError, "refused `boardsize 7`: unacceptable size"),
        (Go(9), "gtp:", ValueError, "needs the engine's command"),
        (Go(9), "gtp:engine 'oops", ValueError, "no closing quotation"),
        (TicTacToe(), scripted("0"), ValueError, "plays Go, not TicTacToe"),
    ):
        with pytest.raises(error, match=words):
            match(state, "random", player)
    assert command("match", "connect4", "random", "gtp:gnugo").exit_code == 2


def test_sgf_files_follow_the_record_and_another_match_leaves_them_alone(match, tmp_path):
    folder, record = tmp_path / "games", tmp_path / "match.jsonl"
    match(Go(5), "random", "random", games=2, record=record)
    result = match(Go(5), "random", "random", games=3, record=record, sgf=folder)
    for game, path in zip(result.games, sorted(folder.iterdir()), strict=True):
        margin = load_game(str(path)).margin()
        assert root_of(path).get("RE") == f"{'WB'[margin > 0]}+{abs(margin)}"
        assert game.scores[0] * margin > 0
    files = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(playout.PlayoutError, match=r"game-0001\.sgf is from another match"):
        match(Go(5), "random", "random", seed=2, sgf=folder)
    assert files == {path: path.read_bytes() for path in folder.iterdir()}


def test_stones_that_both_players_call_dead_are_not_counted(match, scripted, tmp_path):
    start = Go(5, komi=0.5)
    start.set_up(black=range(2, 25, 5), white=[*range(3, 25, 5), 10])
    views = [scripted("'pass'", dead) for dead in ("A3", "a3 c1")]
    (game,) = match(start, *views, sgf=tmp_path).games
    assert (game.dead, game.points, root_of(tmp_path / "game-0001.sgf").get("RE")) == (["A3"], 1, "B+4.5")
    (game,) = match(start, views[0], scripted("'pass'")).games
    assert (game.dead, game.points) == ([], 0)


def test_a_search_resigns_unless_it_is_told_not_to(match):
    start = Go(7, komi=100)
    results = [match(start, {"simulations": 1500, "resign": resign}, "random") for resign in (True, False)]
    assert [(result.losses, result.games[0].resigned) for result in results] == [(1, True), (1, False)]
