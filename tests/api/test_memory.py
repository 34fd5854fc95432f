"""The memory cap."""

import sys

import pytest
from test_planning import Aim
from toys import TEXTBOOK, Nim

import playout
from playout.games import ConnectFour

MEASURED = """
import re, playout
from playout.games import ConnectFour

def megabytes(field):
    return int(re.search(field + r":\\s+(\\d+)", open("/proc/self/status").read())[1]) / 1000

playout.search(ConnectFour(), simulations=1000, threads=2)
before = megabytes("VmRSS")
open("/proc/self/clear_refs", "w").write("5")
{}
print(megabytes("VmHWM") - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
@pytest.mark.parametrize(
    ("code", "most"),
    [
        (
            "playout.search(ConnectFour(), simulations=4_000_000, memory='32MB', threads=2)",
            42,
        ),
        ("for _ in range(1000): playout.search(ConnectFour(), simulations=1000, threads=2)", 8),
    ],
    ids=["ten times the cap", "a thousand searches"],
)
def test_memory_levels_off(python, code, most):
    playout.search(ConnectFour(), simulations=1, seed=0)
    run = python("-c", MEASURED.format(code))
    assert float(run.stdout) < most, run.stderr


@pytest.mark.parametrize("options", [{}, TEXTBOOK, {"threads": 2}, {"selection": playout.RAVE()}])
def test_pruning_keeps_the_counts_and_the_most_visited_part(options):
    tree = playout.Tree(ConnectFour(), memory="1MB", seed=0, **options)
    tree.search(simulations=5000)
    favourite = tree.root.children[0]
    result = tree.search(simulations=200_000)
    assert tree._session.store.used_bytes < 1_000_000
    assert sum(stats.visits for stats in result.moves) == 205_000
    assert favourite.children[0].children
    assert result.move == 3 or "selection" in options


@pytest.mark.parametrize("seed", [4, 8, 14])
def test_pruning_spares_the_favourites_among_nearly_equal_moves(seed):
    tree = playout.Tree(Aim(6), memory="1MB", seed=seed, solve=False, transpositions=False)
    for _ in range(250):
        favourites = {move.move: len(move.children) for move in tree.root.children[:4]}
        tree.search(simulations=20)
        assert all(len(move.children) >= favourites.get(move.move, 0) for move in tree.root.children)
    assert not all(move.children for move in tree.root.children)


def test_a_seed_decides_the_pruning_whatever_instances_were_made_before():
    game = type("Fresh", (Aim,), {})
    options = {"simulations": 3000, "memory": "1MB", "seed": 0}
    first = playout.search(game(6), **options)
    unusual = game()
    for index in range(20):
        setattr(unusual, f"note_{index}", index)
    assert playout.search(game(6), **options).moves == first.moves


@pytest.mark.parametrize(("selection", "part"), [(None, 5000), (playout.UCT(c=1), 10_000)])
def test_a_seed_still_decides_the_result(selection, part):
    """Neither search runs in bursts, which the end of a budget would cut short."""
    options = {"selection": selection, "seed": 0}
    tree = playout.Tree(ConnectFour(), memory="1MB", **options)
    for _ in range(6):
        parts = tree.search(simulations=part)
    assert parts.moves == playout.search(ConnectFour(), simulations=6 * part, memory=10**6, **options).moves


def test_proofs_still_come():
    compiled = playout.compiled(type("Nim", (Nim,), {}))
    result = playout.search(compiled(19), simulations=10**7, memory="1 mb", transpositions=False, seed=0)
    assert (result.move, result.proven) == (3, 1)


def test_a_plain_games_positions_count_and_are_freed():
    class Heavy(Nim):
        def __init__(self):
            super().__init__(30)
            self.load = bytearray(10_000)

    tree = playout.Tree(Heavy(), memory="2MB", seed=0)
    assert tree.search(simulations=2000).simulations == tree.root.visits == 2000
    assert len(tree._session.store.rules._states) < 200


def test_a_plain_position_counts_at_the_size_it_has_grown_to():
    class Diary(Nim):
        pages = ()

        def play(self, move):
            super().play(move)
            self.pages = (*self.pages, bytearray(5000))

        def evaluate(self, player):
            return 0

    tree = playout.Tree(Diary(60), memory="4MB", seed=0)
    tree.search(simulations=3000)
    assert sum(5000 * len(state.pages) for state in tree._session.store.rules._states.values()) < 4_000_000


@pytest.mark.parametrize("memory", ["lots", "64 XB", "-5MB", 1000, "1e999"])
def test_a_bad_cap(memory):
    with pytest.raises(ValueError, match="memory must be"):
        playout.Tree(Nim(), memory=memory)
