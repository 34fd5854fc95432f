"""Matches, their records and their statistics."""

import json
import math
import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from test_cli import NIM, command
from toys import Nim, after, solver

import playout
from playout.arena import statistics
from playout.arena.minimax import minimax_move
from playout.games import ConnectFour, TicTacToe

QUICK = {"simulations": 30}


@pytest.fixture
def here():
    with ThreadPoolExecutor(1) as executor:
        yield {"executor": executor}


def test_pairs_share_an_opening_and_any_executor_gives_the_same_games(here):
    result = playout.match(ConnectFour(), {"simulations": 500}, "random", games=12, opening=3, seed=1)
    assert result == playout.match(
        ConnectFour(), {"simulations": 500}, "random", games=12, opening=3, seed=1, **here
    )
    assert [game.a_seat for game in result.games] == [0, 1] * 6
    openings = [tuple(game.moves[:3]) for game in result.games]
    assert openings[::2] == openings[1::2]
    assert len(set(openings)) > 3
    assert (result.wins, result.draws, result.losses, result.by_seat) == (12, 0, 0, [(6, 0, 0)] * 2)
    assert 0 < result.elo_interval[0] < result.elo == math.inf
    for game in result.games:
        assert after(ConnectFour(), *(int(name) - 1 for name in game.moves)).score(game.a_seat) == 1


def test_a_local_class_and_a_lambda_reach_the_workers():
    class Local(Nim):
        pass

    result = playout.match(
        Local(9), lambda state: state.stones % 4 or 1, "minimax:depth=9", games=4, opening=0, seed=0
    )
    assert result.by_seat == [(2, 0, 0), (0, 0, 2)]


def test_minimax_at_full_depth_is_perfect():
    solve = solver()
    solve(TicTacToe())
    for state in random.Random(0).sample([s for s in solve.states.values() if not s.is_over()], 150):
        assert solve(after(state, minimax_move(state, playout.Rng(0), 9))) == solve(state)


@pytest.mark.parametrize(
    ("player", "words"),
    [(lambda state: 1 // 0, "B crashed with ZeroDivisionError"), (lambda state: 9, "illegal move 9")],
)
def test_forfeits(here, player, words):
    result = playout.match(TicTacToe(), "random", player, games=2, seed=0, **here)
    assert result.wins == 2
    assert words in result.games[0].forfeit
    assert words in str(result)


def test_a_player_that_kills_its_process():
    with pytest.raises(playout.PlayoutError, match="crashed its whole process"):
        playout.match(TicTacToe(), "random", lambda state: os._exit(3), games=2, seed=0)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.encode(),
        lambda text: text[:-25].encode(),
        lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
    ],
)
def test_an_interrupted_match_resumes(here, tmp_path, resave):
    def interrupt(so_far):
        if len(so_far.games) == 5:
            raise KeyboardInterrupt

    record, calls = tmp_path / "match.jsonl", []
    with pytest.raises(KeyboardInterrupt):
        playout.match(TicTacToe(), QUICK, "random", games=8, record=record, progress=interrupt, **here)
    header, *games = map(json.loads, record.read_text().splitlines())
    assert len(games) == 5
    record.write_bytes(resave(record.read_text()))
    resumed = playout.match(
        TicTacToe(), QUICK, "random", games=8, record=record, progress=calls.append, **here
    )
    assert resumed == playout.match(TicTacToe(), QUICK, "random", games=8, seed=header["seed"], **here)
    assert len(calls) in (3, 4)
    assert len(record.read_text().splitlines()) == 9


def test_a_record_of_format_1_opens_and_other_files_are_left_alone(here, tmp_path):
    record = Path(shutil.copy(Path(__file__).parents[1] / "data" / "match-1.jsonl", tmp_path))
    original = record.read_text()
    result = playout.match(TicTacToe(), QUICK, "random", games=4, record=record, progress=pytest.fail, **here)
    assert [game.moves for game in result.games] == [
        json.loads(line)["moves"] for line in original.splitlines()[1:]
    ]
    for text, words in (
        (original.replace("random", "minimax"), "another match: `players`"),
        (original.replace('"version": 1', '"version": 2'), "newer Playout"),
        (original.replace('"points"', "oops", 1), "line 2 is not a game"),
        (original.replace("[1.0, ", '["n/a", ', 1), "line 2 is not a game"),
        (original.replace('["5", ', "[null, ", 1), "line 2 is not a game"),
        ("my notes\n", "not a match record"),
    ):
        record.write_text(text)
        with pytest.raises(playout.PlayoutError, match=words):
            playout.match(TicTacToe(), QUICK, "random", record=record, **here)
        assert record.read_text() == text


def simulated_pairs(rng, elo, count):
    """Both games of a pair lean the same way, as they do when an opening suits one player."""
    for _ in range(count):
        chance = statistics.expected_score(elo) + rng.choice((-0.2, 0.2))
        yield sum(rng.random() < chance for _ in range(2)) / 2


def test_the_interval_covers_the_truth_95_times_in_100():
    assert statistics.elo(0.75) == pytest.approx(190.85, abs=0.01)
    rng, truth = random.Random(0), statistics.expected_score(100)
    intervals = [statistics.score_interval([*simulated_pairs(rng, 100, 50)]) for _ in range(2000)]
    assert 0.935 < sum(low < truth < high for low, high in intervals) / 2000 < 0.97


@pytest.mark.parametrize(("elo", "right"), [(0, "H0"), (100, "H1")])
def test_the_sequential_test_errs_5_times_in_100(elo, right):
    rng, verdicts = random.Random(1), []
    for _ in range(400):
        pairs, stream = [], simulated_pairs(rng, elo, 10**6)
        while not (pairs and (verdict := statistics.sprt(pairs, 0, 100))):
            pairs.append(next(stream))
        verdicts.append(verdict)
    assert verdicts.count(right) / 400 > 0.92


@pytest.mark.parametrize(
    ("null", "alternative", "sides", "draws"),
    [(200, 300, 2, 0), (400, 600, 2, 0), (0, 40, 2, 0.8), (0, 150, 4, 0)],
)
def test_the_sequential_test_keeps_its_rate_far_from_even_and_with_many_draws(
    null, alternative, sides, draws
):
    rng, wrong = random.Random(2), 0
    for elo, mistake in [(null, "H1"), (alternative, "H0")] * 300:
        wins, rounds = statistics.expected_score(elo, sides) - draws / 2, []
        while not (verdict := statistics.sprt(rounds, null, alternative, sides)):
            rounds.append(sum(rng.choices((1, 0.5, 0), (wins, draws, 1 - wins - draws), k=sides)) / sides)
        wrong += verdict == mistake
    assert wrong / 600 < 0.06


@pytest.mark.parametrize("counts", [(3, 9, 20), (0, 5, 7), (4, 0, 0), (0, 12, 0), (6, 1, 0)])
@pytest.mark.parametrize("mean", [0.2, 0.5, 0.93])
def test_the_likeliest_distribution_with_a_mean_is_the_one_that_brute_force_finds(counts, mean):
    def likelihood(odds):
        return sum(count * math.log(max(one, 1e-300)) for count, one in zip(counts, odds, strict=True))

    halves = [2 * min(mean, 1 - mean) * step / 4000 for step in range(4001)]
    best = max(likelihood((1 - mean - half / 2, half, mean - half / 2)) for half in halves)
    loss = likelihood([count / sum(counts) for count in counts]) - best
    seen = {score: count for score, count in zip((0, 0.5, 1), counts, strict=True) if count}
    assert statistics.misfit(seen, mean) == pytest.approx(loss, abs=1e-4)


def test_the_command(write):
    run = command(
        "match",
        "connect4",
        "simulations=300,c=1",
        "simulations=5,playouts=uniform",
        "--sprt",
        "0,100",
        "--seed",
        1,
        "--json",
    )
    result = json.loads(run.stdout)
    assert (result["sprt"], run.stderr) == ("H1", "")
    assert len(result["games"]) < 60
    bot = write("match_bot.py", "def greedy(state):\n    return min(3, state.stones)\n")
    run = command("match", NIM, "simulations=2000", f"{bot}:greedy", "--games", 2, "--seed", 0)
    assert "A scores 100.0% in 2 games" in run.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["connect4", "randum", "random"], "there is no player 'randum'"),
        (["connect4", "threads=2", "random"], "needs simulations or seconds, and this one has threads"),
        (["connect4", "seconds=1,solv=false", "random"], "Did you mean 'solve'"),
        (["connect4", "random", "random", "--sprt", "30"], "--sprt takes two"),
        (["randomtree", "random", "random"], "between two players"),
    ],
)
def test_usage_errors(arguments, words):
    run = command("match", *arguments)
    assert (run.exit_code, words in run.stderr) == (2, True), run.stderr
