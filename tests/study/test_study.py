"""Studies of games whose answers are known."""

import functools
import json
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from designs import Brittle, Endless, Harvest, Lottery, Script
from problems import Darts, Guessing, OwnDice, Race, Signs
from toys import Corridor, Nim, after

import playout
from playout.arena.sides import Sides
from playout.games import KuhnPoker, TicTacToe
from playout.study import estimates
from playout.study.balance import sides_of
from playout.study.moves import uses_of


@pytest.fixture
def here():
    with ThreadPoolExecutor(1) as executor:
        yield {"executor": executor, "seed": 1}


@pytest.fixture
def study(here):
    return functools.partial(playout.study, **here)


def holds(estimate, truth):
    return estimate.interval[0] <= truth <= estimate.interval[1]


def test_random_tic_tac_toe(study):
    result = study(TicTacToe(), games=4000, simulations=0)
    figures = result.seats[0].wins, result.seats[1].wins, result.draws, result.length
    assert all(map(holds, figures, (737 / 1260, 363 / 1260, 160 / 1260, 7.6262)))
    assert result.seats[0].interval[1] - result.seats[0].interval[0] == pytest.approx(0.0305, abs=0.001)
    # The shares of games that last 5 to 9 moves, by enumeration.
    assert [bar.share for bar in result.lengths] == pytest.approx(
        [0.0952, 0.0881, 0.2643, 0.2, 0.3524], abs=0.02
    )
    assert holds(result.forced, 0.3524 / 7.6262)
    assert result.findings["Balance"].startswith("Seat 0 is favoured.")
    assert (result.ladder, result.lead, [use.verdict for use in result.moves]) == ([], None, [None] * 9)


def test_strong_tic_tac_toe(study):
    result = study(TicTacToe(), games=30, simulations=5000, ladder=20)
    assert (result.draws, result.length, [seat.wins for seat in result.seats]) == (1, 9, [0, 0])
    assert (result.choices, result.forced) == (5, pytest.approx(1 / 9))
    assert result.findings["Balance"].startswith("Every game was drawn.")
    assert result.findings["Skill"].startswith("Skill matters.")
    steps = [(rung.simulations, rung.against) for rung in result.ladder]
    assert steps == [(5, 0), (50, 5), (500, 50), (5000, 500)]


def test_a_game_of_pure_luck(study):
    result = study(Lottery(), games=150, simulations=20)
    assert result.findings["Skill"].startswith("No skill was found.")
    assert result.findings["Balance"].startswith("No seat is shown to be favoured.")
    assert result.findings["Moves"] == "No move is shown to be useless, or always best."
    assert result.findings["Tension"].startswith("The lead is not judged.")
    assert sum(seat.wins for seat in result.seats) + result.draws == pytest.approx(1)
    assert (holds(result.draws, 1 / 36), result.length) == (True, 3)


def test_a_planted_useless_move(study):
    result = study(lambda seed: Harvest(seed=seed), games=30, simulations=100, ladder=0)
    assert {use.name: use.verdict for use in result.moves} == {"sow 1": None, "sow 2": None, "idle": "never"}
    assert [(use.name, use.chosen, use.legal) for use in result.kinds] == [
        ("sow", 180, 180),
        ("idle", 0, 180),
    ]
    assert "Never chosen over another move: idle (0 of 180 turns)." in result.findings["Moves"]
    assert (result.setups, "Caution" in result.findings) == ("fresh", False)


def test_two_games_support_no_claim(study):
    result = study(Harvest(), games=2, simulations=100)
    assert [use.verdict for use in result.moves] == [None] * 3
    assert [(seat.edge, seat.score_edge) for seat in result.seats] == [(0, 0)] * 2
    assert result.findings["Skill"].startswith("No skill was found, but 4 games are too few")
    assert result.findings["Caution"].startswith("All games share one setup")


@pytest.mark.parametrize(
    ("fortunes", "decided", "changes", "comebacks"),
    [
        ([1, 1, 1, 1, 1], 0, 0, 0),
        ([0, -1, 1, 0.1, 1, 1, 1, 1], 0.5, 1, 1),
        ([0.1, -0.1, 0.1, -0.1, 1], 0.8, 0, 0),
        ([-1, 1, 0, 1, -1], 0.8, 2, 1),
    ],
)
def test_the_lead(study, fortunes, decided, changes, comebacks):
    lead = study(Script(fortunes), games=2, simulations=100, search={"horizon": 1}, ladder=0).lead
    assert (lead.decided, lead.changes, lead.comebacks) == (pytest.approx(decided), changes, comebacks)
    assert (lead.stages[0].behind, lead.stages[-1].ahead) == (fortunes[0] == -fortunes[-1], 1)


def test_a_solved_game_is_decided_at_once(study):
    result = study(Nim(5), games=12, simulations=300, ladder=0)
    assert (result.seats[0].wins, result.lead.decided, result.distinct_games <= 3) == (1, 0, True)
    assert result.findings["Tension"].startswith("Games are decided early.")
    assert "different course" in result.findings["Caution"]


def test_one_seat_is_judged_by_its_score(study):
    result = study(lambda seed: Harvest(1, seed), games=20, simulations=60)
    assert 18 <= result.seats[0].score <= 24
    assert result.findings["Skill"].startswith("Skill matters.")
    assert (result.draws, "Balance" in result.findings) == (0, False)


def test_seats_that_share_a_score_play_together(study):
    class Together(Harvest):
        def score(self, player):
            return sum(self.totals)

    result = study(Together(), games=12, simulations=60)
    assert "play together" in result.findings["Score"]
    assert result.findings["Skill"].startswith("Skill matters.")


@pytest.mark.parametrize(
    "game", [KuhnPoker(), Guessing(), Race(), OwnDice(), Signs(2), Darts(), Corridor(3)], ids=type
)
@pytest.mark.parametrize("games", [1, 5])
def test_any_kind_of_game_repeats_and_resumes(study, game, games, tmp_path):
    options = {"simulations": 10, "record": tmp_path / "study.jsonl"}
    whole = study(game, games=games, simulations=10)
    study(game, games=1, **options)
    assert study(game, games=games, **options).to_dict() == whole.to_dict()
    assert study(game, games=games, progress=pytest.fail, **options).to_dict() == whole.to_dict()
    assert json.loads(json.dumps(whole.to_dict(), allow_nan=False))["games"] == games
    assert type(game).__name__ in str(whole)
    assert type(game).__name__ in whole._repr_html_()


def test_a_record_of_another_study_or_a_damaged_one_is_left_alone(study, tmp_path):
    record = tmp_path / "study.jsonl"
    study(Nim(5), games=2, simulations=10, record=record)
    original = record.read_text()
    for text, words in (
        (original.replace("simulations=10", "simulations=20"), "another study: `player`"),
        (original.replace('"uses": {', '"uses": {"x": [1], '), "is not a game"),
        (original.replace('"scores": [', '"scores": [0, '), "is not a game"),
        (original.replace("playout study", "playout match"), "not a study record"),
    ):
        record.write_text(text)
        with pytest.raises(playout.PlayoutError, match=words):
            study(Nim(5), games=2, simulations=10, record=record)
        assert record.read_text() == text


def test_workers_give_the_same_study_even_with_the_global_generator(study):
    class Global(Race):
        def draw(self):
            return random.randrange(6)

    calls, options = [], {"games": 6, "simulations": 10, "ladder": 2}
    result = playout.study(Global(), seed=1, workers=2, progress=lambda *both: calls.append(both), **options)
    assert result.to_dict() == study(Global(), **options).to_dict()
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    assert calls == [(done, 16) for done in range(1, 17)]


def test_a_class_that_travels_by_value_is_unpacked_once_and_so_compiled_once(study):
    class Local(Nim):
        def score(self, player):
            return id(type(self).play)

        def play(self, move):
            self.stones = 0

    result = study(Local(), games=20, simulations=0)
    assert result.seats[0].score.interval == (id(Local.play), id(Local.play))


@pytest.mark.parametrize("simulations", [0, 30])
def test_a_game_that_raises_is_reported_with_its_seed_and_moves(study, simulations):
    with pytest.raises(
        playout.GameError, match=r"Brittle raised KeyError: 'no such card' \(in play.*designs"
    ) as caught:
        study(lambda seed: Brittle(seed), simulations=simulations)
    error = caught.value
    assert (error.seed, f"setup with seed {error.setup_seed}." in str(error)) == (1, True)
    state = after(Brittle(error.setup_seed), *error.moves[:-1])
    with pytest.raises(KeyError):
        state.play(error.moves[-1])


@pytest.mark.parametrize(("simulations", "moves"), [(0, 50), (5, 100_000)])
def test_a_game_that_never_ends(study, simulations, moves):
    with pytest.raises(playout.GameError, match=r"may never end(.|\n)*seed 1") as caught:
        study(Endless(), games=1, ladder=0, simulations=simulations, longest=50)
    assert len(caught.value.moves) >= moves


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"games": 0}, "games must be at least 1"),
        ({"simulations": -1}, "simulations must be at least 0"),
        ({"search": {"seconds": 1}}, "search cannot have seconds"),
        ({"search": {"horizn": 1}}, "Did you mean 'horizon'"),
        ({"search": "c=1"}, "must be a dict"),
    ],
)
def test_bad_arguments(study, options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        study(Nim(), **options)


def test_variants_differ_only_where_they_do(here):
    variants = {"fair": Lottery(2), "rigged": Lottery(2, bonus=2)}
    result = playout.study_variants(variants, games=200, simulations=0, **here)
    balance = result.findings["Balance"]
    assert "With fair, no seat is shown" in balance
    assert "With rigged, the game favours Seat 0." in balance
    assert result.findings["Pace"] == "No difference is shown."
    assert holds(result.studies["rigged"].seats[0].wins, 26 / 36)


def test_a_share_of_turns_allows_for_the_turns_of_a_game_being_alike():
    rng, covered = random.Random(0), 0
    for _ in range(500):
        leanings = [rng.choice((0.1, 0.5)) for _ in range(60)]
        parts = [(sum(rng.random() < leaning for _ in range(20)), 20) for leaning in leanings]
        covered += holds(estimates.share_of_turns(parts), 0.3)
    assert 0.92 < covered / 500 < 0.98


def test_four_wins_in_four_favour_no_seat():
    assert [sides_of([[1, 0]] * games, Sides.apart(2), "ab", False)[0].edge for games in (4, 10)] == [0, 1]


def test_many_seats_and_moves_raise_no_more_false_alarms():
    rng, names, seats, moves = random.Random(0), [*map(str, range(6))], 0, 0
    for _ in range(200):
        winners = [rng.randrange(6) for _ in range(40)]
        games = [[float(seat == winner) for seat in range(6)] for winner in winners]
        seats += any(seat.edge for seat in sides_of(games, Sides.apart(6), names, False))
        picks = [rng.randrange(20) for _ in range(80)]
        uses = [{str(move): [1, move == pick, 1 / 20, 0] for move in range(20)} for pick in picks]
        moves += any(use.verdict for use in uses_of(uses))
    assert max(seats, moves) <= 14


def test_study_is_the_function_whatever_was_imported_first(python):
    run = python("-c", "import playout.study.result, playout; print(playout.study.__name__)")
    assert run.stdout == "study\n"


def test_an_opening_longer_than_the_game_is_refused(study):
    with pytest.raises(playout.GameError, match="over within each opening of 9 random turns"):
        study(TicTacToe(), games=2, simulations=0, opening=9)


def test_moves_that_are_named_by_address_are_counted_together():
    class Coin:
        pass

    class Take(playout.Game):
        def __init__(self):
            self.coins = [Coin(), Coin()]

        def moves(self):
            return [*self.coins, "stop"]

        def play(self, move):
            self.coins = []

        def is_over(self):
            return not self.coins

        def score(self, player):
            return 0

    moves = playout.study(Take(), games=12, simulations=0, seed=0, workers=1).to_dict()["moves"]
    assert len(moves) == 2 and [move["legal"] for move in moves] == [12, 12]
