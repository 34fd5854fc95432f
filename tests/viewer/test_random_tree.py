"""RandomTree has the shape and the odds that it promises."""

import collections
import statistics

import pytest

import playout
from playout.games import RandomTree
from playout.viewer.watch import textbook_tree


def levels(state):
    level = [state]
    while True:
        yield level
        if level[0].is_over():
            return
        level = [after(parent, move) for parent in level for move in parent.moves()]


def after(state, move):
    later = state.copy()
    later.play(move)
    return later


def test_shape():
    *inner, leaves = levels(RandomTree())
    assert len(inner) == 11
    assert all(leaf.is_over() for leaf in leaves)
    widths = collections.Counter(len(state.moves()) for level in inner for state in level)
    assert sorted(widths) == [1, 2, 3]
    assert min(widths.values()) > 0.3 * widths.total()


def test_leans_add_up_to_the_odds_of_a_win():
    assert [after(RandomTree(), move).lean for move in range(3)] == [-0.3, 0, 0.3]
    scores = collections.defaultdict(list)
    for seed in range(3):
        for leaf in list(levels(RandomTree(seed=seed)))[-1]:
            scores[round(leaf.lean, 1)].append(leaf.score(0))
    for lean in (-0.6, -0.3, 0, 0.3, 0.6):
        assert statistics.mean(scores[lean]) == pytest.approx(min(max(0.5 + lean, 0), 1), abs=0.05)


def test_without_a_bias_scores_are_uniform():
    scores = [leaf.score(0) for leaf in list(levels(RandomTree(bias=0)))[-1]]
    assert statistics.quantiles(scores) == pytest.approx([0.25, 0.5, 0.75], abs=0.04)


def test_a_bias_makes_one_branch_thick_and_none_evens_them_out():
    def shares(bias):
        return textbook_tree(RandomTree(bias=bias), 1.0, 1).search(simulations=200).policy

    assert max(shares(0)) < 0.5 < max(shares(0.3))
    assert min(shares(0.3)) > 0.01


@pytest.mark.parametrize("seed", [0, -1, 2**70])
def test_compiled_and_interpreted_agree(seed):
    assert "the rules agree" in str(playout.check(RandomTree(seed=seed), games=20))


@pytest.mark.parametrize("options", [{"bias": -0.1}, {"bias": float("nan")}, {"depth": 0}, {"seed": 0.5}])
def test_bad_options_are_refused(options):
    with pytest.raises((ValueError, TypeError), match=f"{next(iter(options))} must be"):
        RandomTree(**options)
