"""The examples of planning, chance and hidden cards run, and get their problems right."""

import collections
import itertools
import random
import re
import runpy
import statistics
import sys
from pathlib import Path

import pytest
from dice_race import GOAL, DiceRace
from job_shop import FT06, FT10, JobShop, timetable
from rock_sample import RockSample
from tricks import PLAYED, SUIT_SIZE, Tricks

import playout

ROOT = Path(__file__).parent.parent


@pytest.fixture
def script(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    "game", [JobShop(), DiceRace(3), DiceRace(4), Tricks()], ids=lambda game: type(game).__name__
)
def test_rules(game):
    assert playout.check(game, games=3).compiled


def test_the_rover_samples_good_rocks_and_no_bad_one(script):
    assert playout.check(RockSample(), games=3, horizon=50).compiled
    totals = [int(line.split()[-1]) for line in script("rock_sample.py").splitlines()[1:]]
    assert totals == sorted(totals)
    assert totals[-1] >= 10


def test_the_scheduler_finds_a_feasible_optimum_of_ft06(script):
    assert script("job_shop.py").startswith("All jobs are done at 55.\nmachine 0")
    shop = JobShop(FT06)
    rows = timetable(shop, playout.search(shop, simulations=20_000, seed=2).best.moves)
    assert max(end for row in rows for _, end, _ in row) == 55
    assert all(one[1] <= other[0] for row in rows for one, other in itertools.pairwise(row))
    for job in range(6):
        steps = sorted(
            (start, end, machine) for machine, row in enumerate(rows) for start, end, own in row if own == job
        )
        assert [machine for *_, machine in steps] == shop.machines[job]
        assert [end - start for start, end, _ in steps] == shop.durations[job]
        assert all(one[1] <= other[0] for one, other in itertools.pairwise(steps))


def test_the_scheduler_beats_half_as_many_again_random_samples(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.planning import sample

    options = {"simulations": 20_000, "selection": playout.UCT(c=100)}
    searched = [-playout.search(JobShop(FT10), seed=seed, **options).best.score for seed in range(3)]
    sampled = [sample(FT10, seed, playouts=30_000)[0] for seed in range(3)]
    assert 930 <= statistics.mean(searched) < min(sampled)


def test_the_dice_study_counts_every_game(script):
    shares = [int(share) for share in re.findall(r"wins (\d+)%", script("dice_race.py", 10))]
    assert (len(shares), sum(shares[:3]), sum(shares[3:])) == (7, 100, 100)


def test_a_racer_sends_back_the_rival_who_is_about_to_win():
    game = DiceRace(3)
    game.pawns = [[GOAL - 4, 2], [GOAL, GOAL - 1], [0, 0]]
    game.play(3)
    assert playout.search(game, simulations=500, seed=0).move == 0


def test_the_card_player_takes_more_than_its_share(script):
    assert float(re.search(r"takes (\S+) tricks", script("tricks.py", 20))[1]) > 2.2


def test_redrawn_hands_keep_to_what_is_known():
    game, luck = Tricks(3), random.Random(1)
    for _ in range(10):
        game.play(luck.choice(game.moves()))
    seat, deals = game.player, set()
    assert any(any(game.lacks[other]) for other in range(3) if other != seat)
    for seed in range(50):
        other = game.copy()
        other.resample(seat, playout.Rng(seed))
        deals.add(tuple(other.holder))
        assert collections.Counter(other.holder) == collections.Counter(game.holder)
        for card, (true, drawn) in enumerate(zip(game.holder, other.holder, strict=True)):
            assert true == drawn if true in (seat, PLAYED) else not game.lacks[drawn][card // SUIT_SIZE]
    assert len(deals) > 25
    assert (
        playout.search(other, simulations=200, seed=1).moves
        == playout.search(game, simulations=200, seed=1).moves
    )


def test_cartpole_lasts(script):
    assert script("cartpole.py") == "The pole stayed up for 500 steps of 500.\n"
