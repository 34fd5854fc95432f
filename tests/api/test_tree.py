"""Reusing a tree, looking into it, and sharing it between threads."""

import gc
import threading
import time
import weakref

import pytest
from interrupting import press_ctrl_c
from toys import TEXTBOOK, Nim, walk

import playout
from playout.games import ConnectFour


def numbers(node):
    return node.visits, {child.move: (child.mean, numbers(child)) for child in node.children}


def assert_counts_add_up(tree):
    for node in list(walk(tree))[1:]:
        if children := node.children:
            assert node.visits == 1 + sum(child.visits for child in children)


def test_advance_keeps_the_subtree_and_its_views(either):
    tree = playout.Tree(either(Nim)(), seed=0, **TEXTBOOK)
    tree.search(simulations=500)
    old_root, (kept, freed, _) = tree.root, tree.root.children
    before, grandchild = numbers(kept), kept.children[0]
    visits = grandchild.visits
    tree.advance(kept.move)
    assert numbers(tree.root) == numbers(kept) == before
    assert grandchild.visits == visits
    for stale in (old_root, freed):
        with pytest.raises(playout.PlayoutError, match="freed"):
            _ = stale.visits
    tree.search(simulations=100)
    assert tree.root.visits == before[0] + 100
    assert_counts_add_up(tree)


def test_a_whole_game_with_unvisited_and_illegal_moves(either):
    tree = playout.Tree(either(Nim)(8), seed=0)
    with pytest.raises(ValueError, match=r"4 is not a legal move here\. The legal moves are: 1 2 3"):
        tree.advance(4)
    tree.advance(1)
    while not tree.state.is_over():
        tree.advance(tree.search(simulations=2000).move)
    assert tree.state.score(1) == 1
    for use in (lambda: tree.search(simulations=1), lambda: tree.advance(1)):
        with pytest.raises(ValueError, match="already over"):
            use()


def test_advance_frees_the_other_positions_of_a_plain_game():
    alive = weakref.WeakValueDictionary()

    class Tracked(Nim):
        def copy(self):
            twin = super().copy()
            alive[id(twin)] = twin
            return twin

    gc.disable()
    try:
        tree = playout.Tree(Tracked(), seed=0, **TEXTBOOK)
        tree.search(simulations=300)
        tree.advance(2)
        assert len(alive) == sum(1 for _ in walk(tree))
        del tree
        assert not alive
    finally:
        gc.enable()


@pytest.mark.parametrize("threads", [1, 2, 8])
def test_threads_lose_no_visit(either, threads):
    tree = playout.Tree(either(Nim)(30), threads=threads, seed=0, **TEXTBOOK)
    assert tree.search(simulations=5003).simulations == tree.root.visits == 5003
    assert_counts_add_up(tree)


def test_threads_lose_no_visit_at_full_speed():
    result = playout.search(ConnectFour(), simulations=500_001, threads=2, seed=0, **TEXTBOOK)
    assert sum(stats.visits for stats in result.moves) == 500_001
    assert result.move == 3


def test_threads_overlap_calls_that_block():
    together = threading.Barrier(3, timeout=20)

    class Blocking(Nim):
        def play(self, move):
            if self.stones == 21:
                together.wait()
            super().play(move)

    assert playout.search(Blocking(), simulations=3, threads=3, seed=0).simulations == 3


def test_other_threads_may_read_but_not_change():
    tree, stop = playout.Tree(ConnectFour(), threads=2, seed=0, **TEXTBOOK), threading.Event()
    searching = threading.Thread(target=tree.search, kwargs={"stop": stop})
    searching.start()
    try:
        seen = [0]
        while seen[-1] < 50_000:
            seen.append(sum(child.visits for child in tree.root.children))
        for change in (lambda: tree.advance(0), lambda: tree.search(simulations=1)):
            with pytest.raises(playout.PlayoutError, match="being searched"):
                change()
    finally:
        stop.set()
        searching.join()
    assert seen == sorted(seen)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_leaves_the_tree_usable(either, threads):
    tree = playout.Tree(either(Nim)(200), threads=threads, seed=0, **TEXTBOOK)

    def interrupt():
        while not tree.root.visits:
            time.sleep(0.001)
        press_ctrl_c()

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        tree.search(seconds=60)
    tree.search(simulations=1)
    before = tree.root.visits
    tree.search(simulations=100)
    assert tree.root.visits == before + 100 == sum(child.visits for child in tree.root.children)


@pytest.mark.parametrize("while_the_helper", ["starts", "is waited for"])
def test_the_search_after_ctrl_c_waits_for_a_helper_that_is_still_in_the_game(monkeypatch, while_the_helper):
    entered, left, start = threading.Event(), threading.Event(), threading.Thread.start

    class Slow(Nim):
        def rollout(self, rng):
            if threading.current_thread().name == "playout" and not entered.is_set():
                entered.set()
                time.sleep(0.2)
                press_ctrl_c()
                time.sleep(0.3)
                left.set()
            entered.wait()
            self.play(self.stones)

    def start_slowly(thread):
        start(thread)
        left.wait()

    tree = playout.Tree(Slow(200), threads=2, seed=0, **TEXTBOOK)
    if while_the_helper == "starts":
        monkeypatch.setattr(threading.Thread, "start", start_slowly)
    with pytest.raises(KeyboardInterrupt):
        tree.search(simulations=20)
    monkeypatch.undo()
    tree.search(simulations=10)
    assert left.is_set()
    assert tree.root.visits == sum(child.visits for child in tree.root.children)


@pytest.mark.parametrize("threads", [1, 3])
def test_the_games_exception_comes_through_and_the_tree_goes_on(threads):
    failures = [KeyError("once")]

    class Flaky(Nim):
        def play(self, move):
            if self.stones == 5 and failures:
                raise failures.pop()
            super().play(move)

    tree = playout.Tree(Flaky(), seed=0, threads=threads, **TEXTBOOK)
    with pytest.raises(KeyError, match="once") as caught:
        tree.search(simulations=1000)
    assert "The moves that lead there" in caught.value.__notes__[0]
    before = tree.root.visits
    tree.search(simulations=200)
    assert tree.root.visits == before + 200


def test_advance_survives_an_attribute_whose_type_drifts():
    @playout.compiled
    class Drifting(Nim):
        def __init__(self):
            super().__init__(9)
            self.last, self.bonus = 0, 0.0

        def play(self, move):
            super().play(move)
            self.last = move == 1 if move < 3 else move
            self.bonus = 0 if move == 1 else 0.5

    tree = playout.Tree(Drifting(), seed=0)
    tree.advance(1)
    assert tree.search(simulations=1000).proven == -1
