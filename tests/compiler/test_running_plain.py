"""A compiled game that would mostly need the interpreter is searched just as if it were not compiled."""

import warnings
import zlib

import pytest

import playout
from playout.contract.errors import InterpretedWarning

pytestmark = pytest.mark.filterwarnings("ignore:.*in the interpreter")


class Race(playout.Game):
    """Its odd line is reached in the turns from `first` to `last`. A search sees three moves ahead."""

    running_score = True

    def __init__(self, first=0, last=99):
        self.first, self.last, self.turn, self.totals = first, last, 0, [0, 0]

    @property
    def player(self):
        return self.turn % 2

    def moves(self):
        return ["walk", "run", "rest"]

    def play(self, move):
        self.totals[self.player] += len(move) * (self.turn % 3)
        if self.first <= self.turn <= self.last:
            self.odd(move)
        self.turn += 1

    def odd(self, move):
        class Local:
            pass

    def is_over(self):
        return self.turn == 14

    def score(self, player):
        return self.totals[player] - self.totals[1 - player]


class Calling(Race):
    def odd(self, move):
        self.totals[0] += zlib.crc32(move.encode()) % 2


COMPILED = {cls: playout.compiled(type(cls.__name__, (cls,), {})) for cls in (Race, Calling)}


def figures(result):
    return [(stats.move, stats.visits, stats.mean) for stats in result.moves]


@pytest.mark.parametrize(("cls", "line"), [(Race, "class Local"), (Calling, "zlib.crc32")])
def test_the_search_is_the_plain_one(cls, line, tmp_path):
    game = playout.compiled(type("Fresh", (cls,), {}))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        results = [playout.search(game(), simulations=300, seed=1) for _ in range(2)]
    [warning] = [one for one in caught if one.category is InterpretedWarning]
    assert ("as plain Python" in str(warning.message), line in str(warning.message)) == (True, True)
    assert warning.filename == __file__
    assert (
        figures(results[0]) == figures(results[1]) == figures(playout.search(cls(), simulations=300, seed=1))
    )
    assert results[0].interpreted == 300
    tree = playout.Tree(game(), seed=1)
    found = tree.search(simulations=300)
    tree.save(tmp_path / "tree")
    loaded = playout.Tree.load(tmp_path / "tree", game())
    assert (loaded.root.visits, figures(found)) == (300, figures(results[0]))
    assert figures(later := loaded.search(simulations=50)) == figures(tree.search(simulations=50))
    assert later.interpreted == 50


@pytest.mark.parametrize("threads", [1, 2, 16])
def test_a_game_changes_over_in_its_middle_and_back(threads):
    state, shares = COMPILED[Race](7, 8), []
    tree = playout.Tree(state, seed=0, horizon=3, solve=False, threads=threads)
    while not state.is_over():
        fresh = playout.search(state, simulations=60, seed=0, horizon=3, solve=False, threads=threads)
        kept = tree.search(simulations=60)
        shares.append((fresh.interpreted / fresh.simulations, kept.interpreted / kept.simulations))
        state.play(kept.move), tree.advance(kept.move)
        assert tree.state == state
    assert shares == [(0, 0)] * 5 + [(1, 1)] * 4 + [(0, 0)] * 5


def test_a_rare_line_or_keys_that_were_asked_for_keep_the_game_compiled():
    class Rare(Race):
        def odd(self, move):
            if self.totals == [6, 3] and self.turn == 2:
                Race.odd(self, move)

    rare = playout.search(playout.compiled(Rare)(), simulations=300, seed=0)
    assert 0 < rare.interpreted < 300
    shared = playout.search(COMPILED[Race](), simulations=300, seed=0, transpositions=True)
    assert figures(shared) != figures(playout.search(Race(), simulations=300, seed=0))
