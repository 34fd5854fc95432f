"""Matches with more than two seats, margins, and a new setup for each round."""

import functools
import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from test_cli import EXAMPLES, command

import playout
from playout.arena import statistics
from playout.games import Pig

LOVE_LETTER = f"{EXAMPLES}/everyday/love_letter.py"


class Bids(playout.Game):
    """Each seat names a number, and scores it on top of a head start that the seed gives."""

    def __init__(self, players=3, seed=None):
        self.players, self.bids = players, []
        self.starts = [0 if seed is None else random.Random(seed + seat).random() for seat in range(players)]

    def moves(self):
        return range(4)

    def play(self, move):
        self.bids.append(move)
        self.player = len(self.bids) % self.players

    def is_over(self):
        return len(self.bids) == self.players

    def score(self, player):
        return self.bids[player] + self.starts[player]


@pytest.fixture
def match():
    with ThreadPoolExecutor(1) as executor:
        yield functools.partial(playout.match, executor=executor, seed=1, opening=0)


def test_a_takes_each_seat_in_turn_and_b_the_others(match):
    result = match(Bids(4), {"simulations": 400}, lambda state: 1, games=8)
    assert [game.scores for game in result.games] == [
        [3 if seat == number % 4 else 1 for seat in range(4)] for number in range(8)
    ]
    assert (result.by_seat, result.margin, result.margin_interval) == ([(2, 0, 0)] * 4, 2, (2, 2))
    assert "Margin +2 a game" in str(result)


def test_equal_players_are_level_at_any_table(match):
    tied = match(Bids(3), lambda state: 2, lambda state: 2, games=6)
    assert (tied.draws, tied.score, tied.elo) == (6, pytest.approx(1 / 3), pytest.approx(0))
    result = match(Bids(5), "random", "random", games=500)
    assert result.elo_interval[0] < 0 < result.elo_interval[1] < 100
    assert result.margin_interval[0] < 0 < result.margin_interval[1] < 0.3


def test_the_sequential_test_stops_after_a_whole_round(match):
    result = match(Bids(3), lambda state: 3, "random", games=900, sprt=(0, 100))
    assert (result.sprt, len(result.games)) == ("H1", 45)


def test_a_forfeit_in_any_of_bs_seats_is_bs(match):
    result = match(Bids(3), "random", lambda state: 9 if state.player == 2 else 0, games=3)
    assert [game.forfeit for game in result.games] == ["B played the illegal move 9"] * 2 + [None]


def test_a_round_shares_its_setup_and_the_record_resumes(match, tmp_path):
    def pass_(state):
        return 0

    record = tmp_path / "match.jsonl"
    whole = match(lambda seed: Bids(seed=seed), pass_, pass_, games=12)
    setups = [tuple(game.scores) for game in whole.games]
    assert setups[::3] == setups[1::3] == setups[2::3]
    assert (len(set(setups)), whole.shared_setup) == (4, False)
    match(lambda seed: Bids(seed=seed), pass_, pass_, games=5, record=record)
    assert match(lambda seed: Bids(seed=seed), pass_, pass_, games=12, record=record) == whole
    with pytest.raises(playout.PlayoutError, match="another match: `position`"):
        match(Bids(seed=1), pass_, pass_, record=record)


def test_a_setup_that_draws_from_the_global_generator_follows_the_seed(match):
    before = random.getstate()
    first, second = (match(lambda _: Bids(seed=random.random()), "random", "random", games=6) for _ in "12")
    assert (first, first.shared_setup, random.getstate()) == (second, False, before)


@pytest.mark.parametrize(
    ("start", "player", "words"),
    [
        (lambda seed: Bids(2 + seed % 2), "random", "All games need the same number"),
        (lambda seed: None, "random", "expected an instance"),
        (lambda seed: 1 // 0, "random", "in making the setup with seed"),
        (lambda seed: Bids(seed=seed), {"simulations": 9, "game": Bids()}, "whose setups vary"),
        (Bids, "random", "not a class"),
    ],
)
def test_bad_setups(match, start, player, words):
    with pytest.raises(Exception, match=words):
        match(start, player, "random")


@pytest.mark.parametrize(("freedom", "table"), [(1, 12.706), (2, 4.303), (3, 3.182), (9, 2.262), (99, 1.984)])
def test_students_quantiles(freedom, table):
    assert statistics.student_quantile(freedom) == pytest.approx(table, abs=0.005)


def test_the_command_says_when_games_share_a_setup():
    arguments = "match", f"{LOVE_LETTER}:players=3", "random", "random", "--games", 6, "--workers", 1
    assert "All games share one setup" in command(*arguments).stdout
    result = json.loads(command(*arguments, "--fresh", "--json").stdout)
    assert (result["shared_setup"], result["seats"], len(result["margin_interval"])) == (False, 3, 2)
    for game in ("tictactoe", f"{LOVE_LETTER}:seed=1"):
        run = command("match", game, "random", "random", "--fresh")
        assert (run.exit_code, "--fresh needs a class" in run.stderr) == (2, True)


def test_a_lone_game_does_not_weigh_as_much_as_a_round(match):
    result = match(Pig(players=3, goal=5), "random", "random", games=7)
    margins = [game.scores[game.a_seat] * 1.5 - sum(game.scores) / 2 for game in result.games]
    assert result.margin == pytest.approx(sum(margins) / 7)
    assert sum(result.margin_interval) / 2 == pytest.approx(sum(margins) / 7)
