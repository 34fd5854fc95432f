"""How the GTP engine spends its time."""

import time

import pytest
from test_gtp import talk

import playout
from playout.go.gtp import commands
from playout.go.gtp.clock import Clock, read_kgs_time, read_time


@pytest.mark.parametrize(
    ("control", "total"),
    [
        (read_time("300", "0", "0"), 300),
        (read_time("10", "0", "0"), 10),
        (read_time("0", "5", "1"), 5 * 150),
        (read_time("60", "30", "10"), 60 + 30 * 15),
        (read_kgs_time("byoyomi", ["20", "10", "3"]), 20 + 10 * 150),
    ],
)
def test_the_clock_is_used_well_and_never_runs_out(control, total):
    """The referee's clock is kept here, and each move reaches it a little late."""
    clock, left, stones, used = Clock(control), control.main, 0, 0
    for move in range(150):
        seconds = clock.allowance(361 - 2 * move) + 0.005
        clock.spend(seconds)
        left, used = left - seconds, used + seconds
        if left < 0 and not stones and control.stones:
            left, stones = left + control.period, control.stones
        assert left > 0
        left, stones = (control.period, control.stones) if stones == 1 else (left, max(stones - 1, 0))
    assert used > 0.7 * total


@pytest.mark.parametrize(
    ("lines", "least", "most"),
    [
        ([], 1, 1),
        (["time_settings 0 1 0", "time_left b 0 0"], 1, 1),
        (["time_settings 0 20 1"], 15, 19.9),
        (["time_settings 3600 0 0", "time_left w 1 0"], 30, 200),
        (["time_settings 3600 0 0", "time_left b 1 0"], 0, 0.1),
        (["time_settings 3600 0 0", "time_left b 1 0", "clear_board"], 30, 200),
        (["time_settings 60 300 25", "time_left b 20 10"], 1.5, 2),
        (["kgs-time_settings byoyomi 60 30 5", "time_left b 30 5"], 20, 29.9),
    ],
)
def test_a_move_gets_its_time_from_the_clock(lines, least, most, monkeypatch):
    budgets = []

    class Hasty(playout.Tree):
        def search(self, *, seconds, **_):
            budgets.append(seconds)
            monkeypatch.setattr(time, "monotonic", lambda: 1e6)
            return super().search(simulations=50)

    monkeypatch.setattr(time, "monotonic", lambda: 0)
    talk(*lines, "genmove b", simulations=None, new_tree=Hasty)
    assert least <= budgets[0] <= most


def test_slow_decisions_about_passing_do_not_lose_on_time(monkeypatch):
    now = [0.0]

    class Punctual(playout.Tree):
        def search(self, *, seconds, **_):
            now[0] += seconds + 1e-6
            return super().search(simulations=2)

    def slow_choice(state, result, **_):
        now[0] += 0.2
        return result.move

    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    monkeypatch.setattr(commands, "choose_move", slow_choice)
    replies = talk("time_settings 5 0 0", *["genmove b"] * 50, simulations=None, new_tree=Punctual)
    assert [reply for reply in replies if reply.startswith("?")] == []
    assert 2.5 < now[0] < 5
