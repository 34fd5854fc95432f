"""Tournaments, and the intervals of their ratings."""

import functools
import itertools
import json
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from team_games import Haul, Traitor, Tug, hard, soft
from test_cli import command

import playout
from playout.arena import statistics
from playout.arena.ratings import Meeting, fit_ratings
from playout.games import Pig, TicTacToe


@pytest.fixture
def tournament():
    with ThreadPoolExecutor(1) as executor:
        yield functools.partial(playout.tournament, executor=executor, seed=1)


def simulated(rng, elos, rounds, sides, draws, alike):
    """With the chance `alike`, all games of a round end as its first does."""
    pair_up = itertools.combinations if sides == 2 else itertools.permutations
    for a, b in pair_up(range(len(elos)), 2):
        share = statistics.expected_score(elos[a] - elos[b], sides)
        drawn = draws * 2 * min(share, 1 - share)
        points = rng.choice([1, 0.5, 0], (rounds, sides), p=[share - drawn / 2, drawn, 1 - share - drawn / 2])
        points = np.where(rng.random((rounds, 1)) < alike, points[:, :1], points)
        yield Meeting(a, b, rounds * sides, points.mean(axis=1))


@pytest.mark.parametrize(
    ("elos", "rounds", "sides", "draws", "alike"),
    [
        ((0, 0, 0, 0), 50, 2, 0, 0),
        ((0, 100, 250, 300), 50, 2, 0.7, 0.5),
        ((0, 400, 800, 850), 50, 2, 0, 1),
        ((0, 900, 1000), 20, 2, 0.2, 0),
        ((0, 50, 200), 5, 2, 0, 0.5),
        ((0, 80, 300), 12, 4, 0, 0.2),
    ],
)
def test_an_interval_covers_the_truth_95_times_in_100(elos, rounds, sides, draws, alike):
    rng, covered = np.random.default_rng(0), []
    for _ in range(300):
        fitted = fit_ratings(len(elos), [*simulated(rng, elos, rounds, sides, draws, alike)], sides)
        zero = np.mean([elo for elo, one in zip(elos, fitted, strict=True) if one.sets_zero])
        covered.append(
            [low <= elo - zero <= high for elo, (_, (low, high), _) in zip(elos, fitted, strict=True)]
        )
    assert 0.935 < np.mean(covered) < 0.99
    assert np.mean(covered, axis=0).min() > 0.91


def test_ratings_give_back_the_differences_that_made_the_scores():
    elos, pairs = np.array([-150, 20, 130]), itertools.permutations(range(3), 2)
    meetings = [Meeting(a, b, 10**6, [statistics.expected_score(elos[a] - elos[b], 3)] * 2) for a, b in pairs]
    assert [one[0] for one in fit_ratings(3, meetings, 3)] == pytest.approx(elos, abs=0.01)


@pytest.mark.parametrize("game", [Tug(), Traitor(), Haul(), Tug((0, 1, 2))], ids=type)
def test_players_that_take_every_point_are_in_order_with_open_intervals(tournament, game):
    result = tournament(game, {"soft": soft, "hard": hard, "even": lambda state: 2}, games=60, opening=0)
    assert [(one.name, one.score) for one in result.ratings] == [("hard", 1), ("even", 0.5), ("soft", 0)]
    assert result.cross_table["even"] == {"hard": 0, "soft": 1}
    assert all(math.isfinite(one.elo) for one in result.ratings)
    assert (result.ratings[0].interval[1], result.ratings[2].interval[0]) == (math.inf, -math.inf)
    assert result.ratings[0].interval[0] > 0 > result.ratings[2].interval[1]
    assert sum(len(match.games) for match in result.matches.values()) == 180
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["ratings"][0]["interval"][1] is None


@pytest.mark.parametrize("game", [TicTacToe(), Pig(players=3, goal=8)], ids=type)
def test_a_record_is_extended_and_refuses_other_players(tournament, game, tmp_path):
    players, record, calls = ["random", {"simulations": 20}, "random"], tmp_path / "record", []
    whole = tournament(game, players, games=12)
    assert whole.players == ("random", "simulations=20", "random #2")
    tournament(game, players, games=5, record=record)
    assert (
        tournament(game, players, games=12, record=record, progress=lambda *both: calls.append(both)) == whole
    )
    assert calls == [(done, 36) for done in range(19, 37)]
    with pytest.raises(playout.PlayoutError, match="another tournament: `players`"):
        tournament(game, players[::-1][:2], record=record)
    with pytest.raises(playout.PlayoutError, match="not a match record"):
        playout.match(game, "random", "random", record=record)


def test_a_forfeit_names_its_pair(tournament):
    result = tournament(TicTacToe(), {"sound": "random", "broken": lambda state: 1 // 0}, games=2)
    assert "Game 1 of sound (A) against broken (B) is forfeit: B crashed" in str(result)


@pytest.mark.parametrize(
    ("players", "words"),
    [
        ("random", "must be a list"),
        (["random"], "two players or more"),
        (["random", "rand"], "no player 'rand'"),
    ],
)
def test_bad_players(tournament, players, words):
    with pytest.raises((TypeError, ValueError), match=words):
        tournament(TicTacToe(), players)


def test_the_command():
    players = "random", "minimax:depth=2", "simulations=200"
    run = command("tournament", "tictactoe", *players, "--games", 10, "--seed", 1, "--workers", 1)
    lines = run.stdout.splitlines()
    assert lines[0].split() == ["player", "Elo", "95%", "interval", "score", "games"]
    assert (lines[3].split()[:2], lines[5].split()) == (["3", "random"], ["against", "1", "2", "3"])
    run = command("tournament", "tictactoe", "random")
    assert (run.exit_code, "two players or more" in run.stderr) == (2, True)
