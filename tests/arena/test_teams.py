"""Matches between teams, in cooperative games, and in games that do not end."""

import functools
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from designs import Endless, Harvest, Lottery
from team_games import Haul, Heavy, Partners, Sabotage, Siege, Traitor, Tug, hard, shuffled, soft
from test_cli import command

import playout
from playout.games import Go, Pig, TicTacToe

RELEASED = Path(__file__).parents[1] / "data" / "4b37004"


@pytest.fixture
def match():
    with ThreadPoolExecutor(1) as executor:
        yield functools.partial(playout.match, executor=executor, seed=1, opening=0)


@pytest.mark.parametrize(
    ("start", "kind", "sides"),
    [
        (Tug(), "fixed", 2),
        (Tug((0, 1, 1)), "fixed", 2),
        (Tug((0, 1, 2, 2, 1, 0)), "fixed", 3),
        (Traitor(), "dealt", 2),
        (Sabotage(), "dealt", 2),
        (functools.partial(shuffled, (0, 0, 1, 1, 1)), "dealt", 2),
        (functools.partial(shuffled, (0, 0, 1, 1, 2, 2)), "dealt", 3),
    ],
)
def test_a_plays_a_whole_side(match, start, kind, sides, tmp_path):
    result = match(start, hard, soft, games=24)
    assert (result.wins, result.margin, result.sides.kind) == (24, 1, kind)
    for game in result.games:
        pulls = game.moves[-result.seats :]
        assert [seat for seat, pull in enumerate(pulls) if pull == "3"] == game.a_seats
        assert [seat for seat, score in enumerate(game.scores) if score] == game.a_seats
    assert "A plays a whole side" in str(result)
    level = match(start, hard, hard, games=24)
    assert (level.score, level.elo, level.margin) == pytest.approx((1 / sides, 0, 0), abs=1e-9)
    match(start, hard, soft, games=5, record=tmp_path / "record")
    assert match(start, hard, soft, games=24, record=tmp_path / "record") == result


def test_a_lopsided_game_of_one_against_two_leaves_equals_level(match):
    result = match(Siege(0.8), "random", "random", games=100)
    assert (result.score, result.draws) == (0.5, 0)
    assert result.by_seat[1] == result.by_seat[2] == result.by_seat[0][::-1]


def test_a_win_in_a_team_that_forms_in_play_is_a_win(match):
    result = match(Partners(), hard, soft, games=8)
    assert (result.sides.kind, result.wins, result.draws) == ("shifting", 8, 0)


@pytest.mark.parametrize("game", [Lottery(3), Lottery(5), Harvest(3), Tug((0, 1, 2)), Pig(players=4, goal=8)])
def test_rivals_that_often_tie_are_no_team(match, game):
    assert {match(game, "random", "random", games=1, seed=seed).sides.kind for seed in range(3)} == {"alone"}


@pytest.mark.parametrize(("game", "lead"), [(Haul(), 8), (Haul((0, 0)), 4), (Heavy(), 1)])
def test_a_cooperative_game_is_judged_by_its_score(match, game, lead, tmp_path):
    result = match(game, hard, soft, games=6, record=tmp_path / "record")
    assert (result.wins, result.margin, result.elo_interval[0] > 0) == (6, lead, True)
    assert ({*result.games[0].moves}, {*result.games[0].b_moves}) == ({"3"}, {"1"})
    assert match(game, hard, soft, games=6, record=tmp_path / "record", progress=pytest.fail) == result
    assert match(game, soft, hard, games=2).losses == 2


class Lockpick(playout.Game):
    """Rivals tie unless one of them hits on the whole code, as random play never does."""

    def __init__(self):
        self.player, self.dialled = 0, []

    def moves(self):
        return range(10)

    def play(self, move):
        self.dialled.append(move)
        self.player = len(self.dialled) % 2

    def is_over(self):
        return len(self.dialled) == 12

    def score(self, player):
        return self.dialled[0] % 2 + 5 * (self.dialled[player::2] == [7] * 6 != self.dialled[1 - player :: 2])


class Alarmed(Lockpick):
    def score(self, player):
        return self.dialled[0] % 2 + 5 * (player == 0 and self.dialled == [7] * 12)


def test_rivals_who_mostly_tie_are_not_taken_for_partners(match):
    def expert(state):
        return 7

    players = {"soft": soft, "hard": hard, "expert": expert}
    result = playout.tournament(Lockpick(), players, games=2, workers=1, seed=0, opening=0)
    assert result.ratings[0].name == "expert"
    assert result.ratings[0].score == 1
    assert match(Alarmed(), expert, soft, games=2).sides.kind == "alone"


def test_a_forfeit_in_any_seat_is_its_players(match):
    def careless(state):
        return 9 if state.player == 2 else 3

    assert [game.points for game in match(Tug(), careless, soft, games=2).games] == [0, 1]
    assert match(Haul(), soft, careless, games=1).games[0].forfeit == "B played the illegal move 9"
    assert match(Haul(), careless, soft, games=1).losses == 1


def test_a_released_record_of_a_team_game_goes_on_as_it_was_seated(match, tmp_path):
    record = shutil.copy(RELEASED / "teams-match.jsonl", tmp_path)
    with pytest.warns(UserWarning, match="begun with player A in one seat"):
        result = match(Tug(), hard, soft, games=8, record=record)
    assert (result.wins, [game.moves.count("3") for game in result.games]) == (8, [1] * 8)
    assert match(Tug(), hard, soft, games=8, record=record, progress=pytest.fail) == result


@pytest.mark.parametrize("damage", ['"groups": [[0, 2], [1]]', '"groups": 4', '"groups": [[0, 1, 2, 3]]'])
def test_a_record_with_impossible_sides_is_refused(match, tmp_path, damage):
    match(Tug(), hard, soft, games=2, record=(record := tmp_path / "record"))
    record.write_text(record.read_text().replace('"groups": [[0, 2], [1, 3]]', damage))
    with pytest.raises(playout.PlayoutError, match="is damaged"):
        match(Tug(), hard, soft, games=2, record=record)


def test_a_game_that_is_too_long_is_a_draw(match, tmp_path):
    result = match(Endless(), hard, soft, games=2, longest=30, record=tmp_path / "record")
    assert [(len(game.moves), game.scores, game.points) for game in result.games] == [(30, None, 0.5)] * 2
    assert "counted as drawn: 2 games" in str(result)
    with pytest.raises(playout.PlayoutError, match="`longest` is 30 there, and 40 here"):
        match(Endless(), hard, soft, games=2, longest=40, record=tmp_path / "record")
    assert match(Traitor(), hard, soft, games=2, longest=4).wins == 2
    assert match(Tug((0, 1, 2)), hard, soft, games=3, longest=2).elo == pytest.approx(0)
    match(Go(size=5), "random", "random", games=1, longest=3, sgf=tmp_path / "games")
    assert b"RE[Void]" in (tmp_path / "games" / "game-0001.sgf").read_bytes()


def test_a_record_takes_a_limit_that_would_have_changed_none_of_its_games(match, tmp_path):
    options = {"record": tmp_path / "record", "games": 2}
    whole = match(TicTacToe(), "random", "random", **options)
    assert match(TicTacToe(), "random", "random", longest=9, progress=pytest.fail, **options) == whole
    with pytest.raises(playout.PlayoutError, match="`longest`"):
        match(TicTacToe(), "random", "random", longest=4, **options)


def test_the_command_takes_longest():
    run = command(
        "match", "connect4", "random", "random", "--games", 2, "--longest", 5, "--workers", 1, "--json"
    )
    assert json.loads(run.stdout)["draws"] == 2
