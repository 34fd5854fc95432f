"""A search inside a service or a game loop: awaited, cancelled, on a deadline, with progress."""

import asyncio
import collections
import contextvars
import dataclasses
import logging
import random
import sys
import threading
import time
import types

import pytest
from costly_games import AsyncDrafts, AsyncEssay, Essay, Outage, with_model

import playout
from playout.api.only_move import search_to_play
from playout.api.progress import showing
from playout.engine.driver.budget import Budget
from playout.games import ConnectFour, KuhnPoker
from playout.native import cache, library

NEVER = 600  # seconds: a test that waits this long has failed


async def until(condition):
    while not condition():
        await asyncio.sleep(0.001)


async def cancel(task):
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


def test_an_awaited_search_gives_the_same_result():
    options = {"simulations": 500, "seed": 1}
    assert asyncio.run(playout.search_async(ConnectFour(), **options)) == playout.search(
        ConnectFour(), **options
    )
    with pytest.raises(TypeError, match="unknown option"):
        asyncio.run(playout.search_async(ConnectFour(), simulations=1, sed=1))


@pytest.mark.parametrize("threads", [1, 2])
def test_a_cancelled_search_leaves_the_tree_usable(threads):
    async def main():
        tree = playout.Tree(ConnectFour(), threads=threads)
        task = asyncio.create_task(tree.search_async(seconds=NEVER))
        await until(lambda: tree.root.visits > 100)
        with pytest.raises(playout.PlayoutError, match="being searched"):
            await tree.search_async(simulations=1)
        await cancel(task)
        tree.advance(3)
        before = tree.root.visits
        await tree.search_async(simulations=50)
        assert tree.root.visits == before + 50

    asyncio.run(main())


@pytest.mark.parametrize("game", [AsyncEssay, AsyncDrafts])
def test_members_run_on_the_callers_loop_and_no_call_repeats_with_32_tasks(game):
    game, model = with_model(game, pause=0.002, failing=0.1)

    async def main():
        tree = playout.Tree(game(), threads=32)
        while model.begun < 400:
            with pytest.raises(Outage):
                await tree.search_async(calls=1000)
        model.failing = 0
        assert (await tree.search_async(calls=300)).calls == 300
        assert model.loops == {asyncio.get_running_loop()}

    asyncio.run(main())
    assert 1 < model.most_under_way <= 32
    assert model.repeats == []


def test_members_see_the_callers_context():
    request = contextvars.ContextVar("request")

    class Traced(with_model(AsyncEssay)[0]):
        async def evaluate(self, player):
            return request.get()

    async def main():
        request.set(7)
        return await playout.search_async(Traced(), simulations=3, threads=2)

    assert asyncio.run(main()).value == 7


@pytest.mark.parametrize("at_once", [False, True])
def test_cancelling_cancels_the_calls_under_way(at_once):
    game, model = with_model(AsyncDrafts, pause=NEVER * at_once)

    async def main():
        tree = playout.Tree(game(), threads=8)
        task = asyncio.create_task(tree.search_async(calls=10**6))
        await until(lambda: at_once or tree.root.visits > 5)
        model.pause = NEVER
        await until(lambda: model.under_way)
        await cancel(task)
        await until(lambda: not model.under_way)
        model.pause = 0
        assert (await tree.search_async(simulations=20)).simulations == 20

    asyncio.run(main())
    assert model.repeats == []


def test_a_deadline_does_not_wait_for_a_call_and_its_answer_is_kept():
    may_answer = threading.Event()

    class Stuck(with_model(Essay)[0]):
        def evaluate(self, player):
            assert len(self.path) < 2 or may_answer.wait(NEVER)
            return super().evaluate(player)

    tree = playout.Tree(Stuck(), seed=1)
    tree.search(simulations=3)
    assert tree.search(deadline=time.monotonic() + 0.2).simulations == 0
    may_answer.set()
    tree.search(simulations=30)
    assert Stuck.model.repeats == []


def test_an_async_member_is_never_ignored():
    class Free(AsyncEssay):
        costly = False

    class Wrapped(playout.Game):
        moves, is_over, score = (lambda self: [1]), (lambda self: False), (lambda self, player: 0)

        def play(self, move):
            return asyncio.sleep(0)

    class WrappedEnd(Wrapped):
        def is_over(self):
            return asyncio.sleep(0, False)

    for game in (Free, Wrapped, WrappedEnd):
        with pytest.raises(playout.GameError, match=r"is async.*costly = True"):
            playout.search(game(), simulations=5)

    async def blocking():
        playout.search(with_model(AsyncEssay)[0](), simulations=5)

    with pytest.raises(playout.PlayoutError, match="await search_async"):
        asyncio.run(blocking())


def test_many_searches_answer_on_a_deadline_that_has_passed():
    async def main():
        due = time.monotonic() - 1
        return await asyncio.gather(*(playout.search_async(ConnectFour(), deadline=due) for _ in range(32)))

    assert [(result.simulations, result.move in range(7)) for result in asyncio.run(main())] == [
        (1, True)
    ] * 32


def test_a_deadline_is_kept_and_checked():
    playout.search(ConnectFour(), deadline=(due := time.monotonic() + 0.05))
    assert time.monotonic() >= due - 0.001
    for wrong, message in ((time.time(), "time.time"), (float("nan"), "instant"), ("soon", "instant")):
        with pytest.raises((TypeError, ValueError), match=message):
            playout.search(ConnectFour(), deadline=wrong)


@pytest.mark.parametrize("game", [ConnectFour, with_model(Essay)[0]])
@pytest.mark.parametrize("threads", [1, 2])
def test_progress_is_told_on_the_callers_thread_while_the_search_runs(game, threads):
    seen, stop = [], threading.Event()

    def note(result):
        seen.append((threading.current_thread(), result.simulations))
        stop.set()

    options = {"stop": stop, "progress": note, "threads": threads, "solve": False}
    for search in (playout.search, lambda *a, **k: asyncio.run(playout.search_async(*a, **k))):
        stop.clear()
        assert search(game(), **options).simulations == seen[-1][1]
    assert len(seen) >= 4
    assert {thread for thread, _ in seen} == {threading.current_thread()}


def test_progress_leaves_the_result_alone_and_its_error_ends_the_search():
    options = {"simulations": 2000, "seed": 1}
    assert playout.search(ConnectFour(), progress=str, **options) == playout.search(ConnectFour(), **options)

    async def fail(result):
        raise Outage

    tree = playout.Tree(ConnectFour())
    with pytest.raises(Outage):
        asyncio.run(tree.search_async(seconds=NEVER, progress=fail))
    for wrong in (fail, "yes"):
        with pytest.raises(TypeError, match="progress"):
            tree.search(simulations=1, progress=wrong)
    assert tree.search(simulations=5).simulations == 5


def test_the_bar_in_a_log_a_terminal_and_a_notebook(capsys, monkeypatch):
    def bar():
        playout.search(ConnectFour(), simulations=1000, progress=True)
        return capsys.readouterr().err

    assert bar().startswith(f"[{'#' * 20}] 100% 1,000 simulations")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert bar().count("\r") >= 2
    shown = []

    def display(content, **_):
        shown.append(content["text/html"])
        return types.SimpleNamespace(update=display)

    shell = types.SimpleNamespace(kernel=object())
    monkeypatch.setitem(sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setitem(sys.modules, "IPython.display", types.SimpleNamespace(display=display))
    assert bar() == ""
    assert shown[-1].startswith('<progress value="1.000"></progress> 1,000 simulations')


def test_the_first_bar_leaves_a_seeded_generator_alone(python):
    script = "import random, playout; random.seed(1)\n"
    script += "playout.search(playout.games.ConnectFour(), simulations=9, progress=True)\n"
    assert python("-c", script + "print(random.random())").stdout == f"{random.Random(1).random()}\n"


def test_the_bar_is_half_full_halfway_to_a_deadline(capsys):
    result = playout.search(ConnectFour(), simulations=10, seed=1)
    with showing(True, Budget(deadline=time.monotonic() + NEVER), can_await=False) as show:
        show(dataclasses.replace(result, seconds=NEVER))
    assert " 50% " in capsys.readouterr().err


@pytest.mark.parametrize("temperature", [0.5, 1, 4])
def test_sample_follows_the_visits(temperature):
    result = playout.search(ConnectFour(), simulations=300, seed=1)
    odds = {stats.move: stats.visits ** (1 / temperature) for stats in result.moves}
    drawn = collections.Counter(result.sample(temperature=temperature, seed=seed) for seed in range(4000))
    for move, weight in odds.items():
        assert drawn[move] / 4000 == pytest.approx(weight / sum(odds.values()), abs=0.03)
    assert result.sample(temperature=0) == result.sample(temperature=1e-9) == result.move
    with pytest.raises(ValueError, match="temperature"):
        result.sample(temperature=-1)


def after(state, moves):
    for move in moves:
        state.play(move)
    return state


def test_sample_never_passes_over_a_proven_win():
    result = playout.search(after(ConnectFour(), [3, 0, 3, 0, 3, 1]), simulations=300, seed=1)
    assert {result.sample(temperature=9, seed=seed) for seed in range(50)} == {3}


def test_a_timed_search_in_play_ends_when_one_move_is_left():
    threatened = after(ConnectFour(), [3, 0, 3, 0, 3])
    result = search_to_play(playout.Tree(threatened), seconds=NEVER)
    assert (result.move, result.proven) == (3, None)
    assert search_to_play(playout.Tree(threatened), simulations=50_000).simulations == 50_000
    assert search_to_play(playout.Tree(ConnectFour()), seconds=0.05).seconds >= 0.05


class Digits(playout.Game):
    players = 1

    def __init__(self):
        self.digits = []

    def moves(self):
        return range(3)

    def play(self, move):
        self.digits.append(move)

    def is_over(self):
        return len(self.digits) == 3

    def score(self, player):
        return sum(digit * 3**place for place, digit in enumerate(self.digits))


def test_nodes_and_answers_have_their_positions(either):
    tree = playout.Tree(either(Digits)(), optimize=False, seed=1)
    tree.search(simulations=1000)
    assert [answer.score for answer in tree.top(4)] == [26, 25, 24, 23]
    assert [answer.state.digits for answer in tree.top(2)] == [[2, 2, 2], [1, 2, 2]]
    node = tree.root.children[1].children[0]
    tree.advance(first := tree.root.children[1].move)
    assert node.state.digits == [first, node.move]


def test_top_has_the_solution_that_only_a_playout_has_seen(either):
    tree = playout.Tree(either(Digits)(), seed=1)
    best = tree.search(simulations=1).best
    assert [(one.state.digits, one.score) for one in tree.top(3)] == [(best.moves, best.score)]


@pytest.mark.parametrize("costly", [False, True])
def test_top_counts_a_running_score_only_at_the_horizon(costly):
    tree = playout.Tree(
        type("Digits", (Digits,), {"running_score": True, "costly": costly})(), horizon=2, seed=1
    )
    tree.search(simulations=2000)
    assert [(one.score, len(one.moves)) for one in tree.top(20)] == [(score, 2) for score in range(8, -1, -1)]


def test_a_node_of_a_hidden_game_has_no_one_position():
    tree = playout.Tree(KuhnPoker(), player=0)
    tree.search(simulations=20)
    with pytest.raises(playout.PlayoutError, match="many positions"):
        _ = tree.root.children[0].state


def test_compiling_is_logged(caplog, monkeypatch, tmp_path):
    monkeypatch.setenv("PLAYOUT_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(library, "Library", lambda content, name: content)
    with caplog.at_level(logging.INFO, "playout"):
        for _ in range(2):
            library.load("game", b"", lambda: b"code", title="Digits")
    assert [record.getMessage()[:16] for record in caplog.records] == ["compiling Digits", "compiled Digits "]


@pytest.mark.skipif(cache._user() != 0, reason="only root's files serve others")
def test_roots_portable_cache_serves_another_user(monkeypatch, tmp_path):
    monkeypatch.setenv("PLAYOUT_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("PLAYOUT_CPU", "generic")
    cache.store("game", b"code")
    assert all(file.stat().st_mode & 0o004 for file in tmp_path.iterdir())
    monkeypatch.setattr(cache, "_user", lambda: 1234)
    assert cache.load("game") == b"code"


def test_a_portable_cache_does_not_depend_on_the_processor(python):
    script = """
import os, llvmlite.binding as llvm
llvm.get_host_cpu_name = lambda: os.environ["HOST"]
from playout.native import library
print(library._toolchain().hex())
"""
    keys = [
        python("-c", script, HOST=host, PLAYOUT_CPU=cpu).stdout for cpu in ("generic", "") for host in "ab"
    ]
    assert keys[0] == keys[1] != keys[2] != keys[3]
    assert "must be one of" in python("-c", script, HOST="a", PLAYOUT_CPU="z80").stderr
