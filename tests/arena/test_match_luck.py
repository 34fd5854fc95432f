"""Matches in games with chance, secrets, joint moves and sampled moves."""

import collections
import functools
from concurrent.futures import ThreadPoolExecutor

import pytest
from problems import Darts, Guessing, OwnDice, Race, Signs
from test_cli import command

import playout
from playout.arena.minimax import minimax_move
from playout.games import KuhnPoker, Pig

QUICK = {"simulations": 60}


NOTES = []


def note(what):
    """A player is copied for each game, with all that it encloses, but this is found by name."""
    NOTES.append(what)


@pytest.fixture
def match():
    NOTES.clear()
    with ThreadPoolExecutor(1) as executor:
        yield functools.partial(playout.match, executor=executor, seed=1)


@pytest.mark.parametrize("game", [Pig(goal=15), KuhnPoker(), Race(), OwnDice(), Signs(3), Darts()], ids=type)
@pytest.mark.parametrize("opening", [None, 1])
def test_a_seed_repeats_a_match_and_its_record_resumes(match, game, opening, tmp_path):
    whole = match(game, QUICK, "random", games=8, opening=opening)
    assert [played.forfeit for played in whole.games] == [None] * 8
    assert len({tuple(played.moves) for played in whole.games}) > 2
    options = {"opening": opening, "record": tmp_path / "match.jsonl"}
    match(game, QUICK, "random", games=3, **options)
    assert match(game, QUICK, "random", games=8, **options) == whole


def test_each_seat_rolls_the_same_dice_in_both_games_of_a_pair(match):
    def dice(game):
        state, rolled = Pig(goal=40), ([], [])
        for name in game.moves:
            rolled[state.roller].extend([name] * (state.player == playout.CHANCE))
            state.play(state.parse_move(name))
        assert [state.score(0), state.score(1)] == game.scores
        return rolled

    games = match(Pig(goal=40), lambda state: int(state.at_stake > 9), "random", games=60).games
    for first, second in zip(games[::2], games[1::2], strict=True):
        for one, other in zip(dice(first), dice(second), strict=True):
            assert one[: len(other)] == other[: len(one)]
    faces = collections.Counter(face for game in games[::2] for seat in dice(game) for face in seat)
    assert all(0.12 < faces[face] / faces.total() < 0.21 for face in "123456")


@pytest.mark.parametrize("game", [Race(), OwnDice()], ids=type)
def test_equal_players_split_every_pair_of_a_stochastic_game(match, game):
    def leap(state):
        return state.moves()[-1]

    result = match(game, leap, leap, games=40)
    assert [one.moves for one in result.games[::2]] == [one.moves for one in result.games[1::2]]
    assert result.wins == 20
    assert 0 < result.by_seat[0][0] < 20


def test_a_player_cannot_foresee_the_games_own_generator(match):
    def seer(state):
        if "leap" in state.moves():
            note((state.draw(), state.leaps[0]))
        return state.moves()[-1]

    match(OwnDice(300), seer, lambda state: "walk", games=1)
    leaps = NOTES[-1][1]
    assert sum(foreseen == leap for (foreseen, _), leap in zip(NOTES, leaps, strict=False)) < 0.35 * len(
        leaps
    )


def test_a_player_never_sees_a_secret_and_each_pair_is_dealt_anew(match):
    def peek(state):
        note(state.cards[state.player])
        return state.cards[1 - state.player]

    result = match(Guessing(), peek, "random", games=100)
    assert sum(game.scores[game.a_seat] for game in result.games) < 15
    assert len(set(NOTES)) > 15


def test_a_search_draws_its_part_of_a_joint_move_from_the_mix(match):
    result = match(Signs(), {"simulations": 500}, lambda state, player: note(player) or 0, games=60)
    signs = collections.Counter(game.moves[0].split(",")[game.a_seat] for game in result.games)
    assert NOTES == [1, 0] * 30
    assert min(signs["rock"], signs["scissors"]) > 4
    assert 18 < signs["paper"] == result.wins < 42


def test_a_sampled_move_that_the_game_refuses_is_forfeit(match):
    result = match(Darts(), "random", lambda state: 7, games=2)
    assert result.wins == 2
    assert "B played 7, on which the game crashed with ValueError: off the board" in result.games[0].forfeit


def test_minimax_averages_over_chance():
    class Counted(Pig):
        def evaluate(self, player):
            return (self.banked[player] + self.at_stake * (player == self.roller)) / 100

    # A roll gains 20/6 on average and loses a sixth of the stake, so it pays below 20.
    for stake, move in ((19, "roll"), (21, "hold")):
        state = Counted()
        state.at_stake = stake
        assert state.move_name(minimax_move(state, playout.Rng(0), 1)) == move


@pytest.mark.parametrize(
    ("game", "player", "words"),
    [
        (KuhnPoker(), "minimax", "would see the hidden information"),
        (Signs(), "minimax", "simultaneous"),
        (Race(), "minimax", "cannot list the draws"),
        (Darts(), "minimax", "sampled moves"),
        (Signs(), lambda state: 0, r"must take \(state, player\)"),
        (Race(), QUICK | {"game": Race()}, "its own version"),
        (Signs(), QUICK | {"player": 1}, "takes no player="),
    ],
)
def test_unsound_players_are_refused(match, game, player, words):
    with pytest.raises(ValueError, match=words):
        match(game, player, "random")


def test_the_command_refuses_them_too():
    for player, words in (("minimax", "hidden information"), ("simulations=9,discount=0.5", "running_score")):
        run = command("match", "kuhnpoker", player, "random")
        assert (run.exit_code, words in run.stderr) == (2, True), run.stderr
