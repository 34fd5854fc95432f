"""Visit counts beyond 2^31 stay exact, up to a limit that is refused."""

import pytest

import playout
from playout.engine.tree.nodes import MOST_VISITS, edge_at, totals_of
from playout.games import ConnectFour


def inflated(visits, **options):
    """A tree whose root has that many visits, with its moves' means kept."""
    tree = playout.Tree(ConnectFour(), seed=1, **options)
    tree.search(simulations=1000)
    root = tree._session.store.search.root
    edges, factor = [edge_at(root, index) for index in range(7)], visits // 1000
    for edge in edges:
        edge.visits, edge.total = edge.visits * factor, edge.total * factor
    root.visits, root.weight = root.visits * factor, root.weight * factor
    for seat in range(2):
        totals_of(root)[seat] *= factor
    return tree, 1000 * factor


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("revalues", [False, True])
@pytest.mark.parametrize("start", [2**31, 2**32, 2**39])
def test_counts_stay_exact(start, revalues, threads, tmp_path):
    tree, before = inflated(start, threads=threads, solve=revalues, transpositions=revalues)
    result = tree.search(simulations=5000)
    assert sum(stats.visits for stats in result.moves) == tree.root.visits == before + 5000 > start
    assert all(-1 <= stats.mean <= 1 for stats in result.moves)
    tree.save(tmp_path / "tree")
    again = playout.Tree.load(tmp_path / "tree", ConnectFour()).search(simulations=1)
    assert sum(stats.visits for stats in again.moves) == before + 5001


def test_the_limit_is_refused():
    tree, before = inflated(MOST_VISITS)
    assert tree.search(simulations=5000).simulations == MOST_VISITS - before
    with pytest.raises(OverflowError, match="1,099,511,627,775 visits"):
        tree.search(simulations=1)
