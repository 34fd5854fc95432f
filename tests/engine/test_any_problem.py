"""Every kind of game goes with the tree's other features."""

import pytest
from test_chance import Drawing, Hand, Table
from test_hidden import UNEVEN, Auction, Lead, Matrix
from test_planning import Aim, NoisyAim, RolledTour, Walk, Writer
from toys import walk

import playout

KINDS = {
    "chance": (Table, (1, 2), {}),
    "stochastic": (Drawing, (1, 2), {}),
    "noise": (Hand, (1.0,), {}),
    "hidden": (Lead, (), {"player": 0}),
    "joint": (Matrix, (UNEVEN, 8), {}),
    "sampled": (Aim, (6,), {}),
    "sampled and stochastic": (NoisyAim, (6,), {}),
    "horizon": (Walk, (), {"horizon": 6, "discount": 0.9, "transpositions": True, "optimize": False}),
    "solution": (RolledTour, (), {"solve": False, "optimize": False}),
}


def goes_on_after_loading(game, path, **options):
    straight, first = (playout.Tree(game, seed=2, **options) for _ in range(2))
    first.search(simulations=300)
    first.save(path)
    straight.search(simulations=300)
    return playout.Tree.load(path, game).search(simulations=300), straight.search(simulations=300)


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_tree_goes_on_as_if_it_had_not_stopped(either, kind, tmp_path):
    cls, arguments, options = KINDS[kind]
    loaded, straight = goes_on_after_loading(either(cls)(*arguments), tmp_path / "tree", **options)
    assert loaded == straight


def test_moves_of_any_plain_kind_are_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(Writer, "calls", [])
    for game in (Auction(), Writer()):
        loaded, straight = goes_on_after_loading(game, tmp_path / "tree")
        assert repr((loaded.moves, loaded.line, loaded.best)) == repr(
            (straight.moves, straight.line, straight.best)
        )


def test_a_move_that_no_file_can_hold_is_refused(tmp_path):
    members = {"sample_move": lambda *_: abs, "play": lambda self, move: Aim.play(self, move(-1))}
    tree = playout.Tree(type("Odd", (Aim,), members)(), seed=0)
    tree.search(simulations=5)
    with pytest.raises(ValueError, match=r"cannot be saved.*abs"):
        tree.save(tmp_path / "tree")
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize("kind", ["joint", "sampled", "sampled and stochastic"])
@pytest.mark.parametrize("threads", [1, 2])
def test_pruning_keeps_the_counts_exact(either, kind, threads):
    cls, arguments, options = KINDS[kind]
    game = either(cls)(*arguments)
    simulations = 60_000 if type(game) is not cls else 5000
    tree = playout.Tree(game, seed=0, memory="1MB", threads=threads, **options)
    first = tree._session.store
    result = tree.search(simulations=simulations)
    assert tree._session.store is not first
    assert sum(stats.visits for stats in result.moves) == simulations
    assert any(child.children for child in tree.root.children)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "joint"])
def test_every_node_can_be_read(kind):
    cls, arguments, options = KINDS[kind]
    tree = playout.Tree(cls(*arguments), seed=0, **options)
    assert "simulations" in str(tree.search(simulations=200))
    assert all(node.visits > 0 and "freed" not in repr(node) for node in walk(tree))
