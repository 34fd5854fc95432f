"""Threads that grow trees apart still give one tree's counts and values."""

import pytest
from problems import Race, Signs
from secret_games import FORMS, NOTHING, PARITY, WHOLE, best_alone
from toys import compiled_twin

import playout
from playout.api import planning
from playout.engine.driver import crews


@pytest.fixture(autouse=True)
def apart(monkeypatch):
    """Every thread stays apart, on any machine."""
    monkeypatch.setattr(crews, "SECONDS_FOR_EACH_SHARER", 1e9)
    monkeypatch.setattr(crews, "LEAST_TREE_APART", 100)
    monkeypatch.setattr(planning, "cores", lambda: 16)


def trees_of(tree):
    return 1 + len(tree._session.store.crews._trees)


@pytest.mark.parametrize("threads", [2, 16])
@pytest.mark.parametrize("form", FORMS[::2])
def test_the_value_is_that_of_brute_force(form, threads):
    sights = [[WHOLE], [NOTHING], [PARITY], [WHOLE]]
    game = compiled_twin(form)(0, 1, movers=[0, playout.CHANCE, playout.CHANCE, 0], sights=sights)
    tree = playout.Tree(game, threads=threads, seed=0)
    assert tree.search(simulations=400_000).value == pytest.approx(best_alone([game]), abs=0.02)
    assert trees_of(tree) == threads


@pytest.mark.parametrize(
    "state", [compiled_twin(Race)(20), compiled_twin(Signs)(3), compiled_twin(FORMS[0])(1)], ids=type
)
def test_every_simulation_is_counted_once(state, tmp_path):
    tree = playout.Tree(state, threads=4, seed=0, memory="1MB")
    for done in range(30_000, 120_001, 30_000):
        result = tree.search(simulations=30_000)
        assert (result.simulations, sum(stats.visits for stats in result.moves)) == (30_000, done)
        assert tree.root.visits == done
    tree.save(tmp_path / "tree")
    loaded = playout.Tree.load(tmp_path / "tree", state)
    assert sum(stats.visits for stats in loaded.search(simulations=1000).moves) == 121_000


def test_a_small_budget_goes_to_one_tree():
    tree = playout.Tree(compiled_twin(Race)(20), threads=16)
    tree.search(simulations=150)
    assert trees_of(tree) == 1


def test_an_interrupted_search_keeps_all_its_visits():
    def interrupt(result):
        if result.simulations > 20_000:
            raise KeyboardInterrupt

    tree = playout.Tree(compiled_twin(Race)(20), threads=3)
    with pytest.raises(KeyboardInterrupt):
        tree.search(seconds=60, progress=interrupt)
    assert tree.root.visits == sum(thread.simulations for thread in tree._session.store.threads)
