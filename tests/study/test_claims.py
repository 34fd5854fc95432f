"""A study claims only what holds: of teams, of seats at other budgets, and of variants."""

import functools
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from designs import Harvest, Lottery, Script
from team_games import Haul, Siege, Traitor, Tug
from toys import Nim

import playout
from playout.arena.referee import Fixture
from playout.arena.setups import Setups
from playout.games import TicTacToe
from playout.study import differences
from playout.study.figures import figures_of
from playout.study.playing import StudyGame, Table


@pytest.fixture
def study():
    with ThreadPoolExecutor(1) as executor:
        yield functools.partial(playout.study, executor=executor, seed=1)


def test_one_against_two_is_judged_by_sides(study):
    fair, lopsided = (study(Siege(holds), games=300, simulations=0) for holds in (0.5, 1 / 3))
    assert [seat.edge for seat in fair.seats] == [0, 0, 0]
    assert fair.findings["Balance"].startswith("No side is shown to be favoured.")
    assert "seats 1 and 2 play as a team" in fair.findings["Balance"]
    assert [seat.edge for seat in lopsided.seats] == [-1, 1, 1]
    assert lopsided.findings["Balance"].startswith("Team 1+2 is favoured.")
    assert lopsided.seats[1].interval[0] < 2 / 3 < lopsided.seats[1].interval[1]


def test_teams_that_change_with_the_deal(study):
    result = study(Traitor(3), games=300, simulations=0)
    # Of the 27 ways to pull, the lone seat wins 11, and ties 5, which it loses.
    assert result.smaller_side.interval[0] < 11 / 27 < result.smaller_side.interval[1]
    assert (result.teams, [seat.edge for seat in result.seats]) == ("dealt", [0, 0, 0])
    assert "The smaller team" in result._repr_html_()


@pytest.mark.parametrize("game", [Tug(), Traitor()], ids=type)
def test_the_ladder_gives_a_search_a_whole_side(study, game):
    result = study(game, games=4, simulations=39, ladder=30)
    assert result.against_random.wins > 0.75
    assert "an equal would take 50.0%" in result.findings["Skill"]


def test_the_ladder_of_a_cooperative_game_gives_a_search_all_seats(study):
    assert study(Haul(), games=2, simulations=200, ladder=3).against_random.score == 12


def test_rivals_whose_best_play_ties_do_not_play_together(study):
    result = study(lambda seed: Harvest(seed=seed), games=6, simulations=1000, ladder=0)
    assert (result.draws, result.goal) == (1, None)


def test_a_released_record_of_a_team_game_is_resumed(study, tmp_path):
    record = Path(shutil.copy(Path(__file__).parents[1] / "data" / "4b37004" / "teams-study.jsonl", tmp_path))
    games = record.read_text().splitlines()[1:]
    with pytest.warns(UserWarning, match="in one seat"):
        result = study(Tug(), games=3, simulations=5, ladder=4, record=record)
    assert record.read_text().splitlines()[1 : len(games) + 1] == games
    assert (result.groups, result.rivals) == ([[0, 2], [1, 3]], 4)


class Trap(playout.Game):
    """Seat 1 wins by finding one move of forty."""

    zero_sum, score_range = True, (-1, 1)

    def __init__(self):
        self.player, self.pick = 1, None

    def moves(self):
        return range(40)

    def play(self, move):
        self.pick = move

    def is_over(self):
        return self.pick is not None

    def score(self, player):
        return 1 if player == (self.pick == 17) else -1


def test_an_edge_that_a_larger_budget_takes_away_depends_on_the_players(study, tmp_path):
    options = {"games": 150, "simulations": 10, "ladder": 0, "record": tmp_path / "record"}
    result = study(Trap(), **options)
    assert (result.seats[0].wins > 0.6, result.recheck.simulations, result.recheck.sides[0].wins) == (
        True,
        40,
        0,
    )
    assert [(seat.edge, seat.depends_on_players) for seat in result.seats] == [(0, True)] * 2
    assert result.findings["Balance"].startswith("Whether a seat is favoured depends on the players")
    assert study(Trap(), progress=pytest.fail, **options).to_dict() == result.to_dict()


def test_an_edge_that_lasts_is_claimed_after_few_more_games(study):
    result = study(Nim(5), games=50, simulations=200, ladder=0)
    assert ([seat.edge for seat in result.seats], result.recheck.games) == ([1, -1], 30)
    assert "So the finding holds at a larger budget." in result.findings["Balance"]
    assert "depends on the players" in study(Lottery(2, 3), games=50, simulations=0).findings["Balance"]


def fair_study(rng, fixture, games):
    """The figures of made-up games, in which the seats are equal and wins differ in size."""
    played = []
    for number in range(games):
        stake, length = rng.choice((-4, -1, -1, 0, 1, 1, 4)), 2 + int(rng.expovariate(0.5))
        played.append(StudyGame(number, [stake, -stake], length, choices=rng.choices((1, 2, 2, 3), k=length)))
    return figures_of([fixture], [Table(0, 0)], [played])


def test_equal_seats_and_variants_are_said_to_differ_5_times_in_100_at_most():
    rng, fixture = random.Random(0), Fixture(Setups(TicTacToe(), 0), (None, None), 0, 0)
    studies = [fair_study(rng, fixture, 40) for _ in range(1200)]
    assert (
        0.01 < sum(any(one.edge or one.score_edge for one in study.seats) for study in studies) / 1200 < 0.06
    )
    for size in (2, 8):
        groups = [dict(zip("abcdefgh", studies[at : at + size], strict=False)) for at in range(0, 1200, size)]
        texts = [" ".join(differences.findings_of(group).values()) for group in groups]
        assert sum(" than with " in text or "favours" in text for text in texts) / len(texts) < 0.06


def test_a_mean_that_is_the_same_in_every_game_is_not_called_constant(study):
    pace = study(TicTacToe(), games=4, simulations=5000, ladder=0).findings["Pace"]
    assert "A turn offers 1 to 9 moves, and 5 on average." in pace
    assert "Every turn offered 2 moves." in study(Script([1, 1]), games=2, simulations=0).findings["Pace"]


def test_nobody_wins_most_in_a_tie(study):
    results = [
        study(Lottery(seats), games=4, simulations=0, seed=seed) for seats in (2, 3) for seed in range(12)
    ]
    leaders = [
        sum(max(s.wins for s in one.seats) - seat.wins < 1e-9 for seat in one.seats) for one in results
    ]
    assert ["won most" in one.findings["Balance"] for one in results] == [count == 1 for count in leaders]
    assert {1, 2} <= {*leaders}


def test_a_kind_is_not_mistaken_for_a_move_of_its_name(study):
    class Sowing(Harvest):
        def moves(self):
            return [*super().moves(), "rest"]

    result = study(lambda seed: Sowing(seed=seed, idle="sow"), games=80, simulations=100, ladder=0)
    assert "Always chosen when legal: any sow (480 of 480 turns)." in result.findings["Moves"]
    assert "sow (0 of 480 turns)" in result.findings["Moves"]
    assert result._repr_html_().count("is every move that starts with that word") == 2
