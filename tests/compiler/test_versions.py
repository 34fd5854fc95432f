"""What is new in the latest Python compiles, and a version that is not known yet is refused."""

import sys

import pytest
from differential import compare, native, probe

import playout
from playout.contract.versions import NEWEST_PYTHON

from_3_15 = pytest.mark.skipif(sys.version_info < (3, 15), reason="the syntax is new in Python 3.15")


@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_later_python_is_refused_in_a_sentence(monkeypatch, is_compiled):
    state = probe("return m") if is_compiled else playout.games.TicTacToe()
    monkeypatch.setattr(sys, "version_info", (3, NEWEST_PYTHON[1] + 1, 0, "final", 0))
    with pytest.raises(
        playout.PlayoutError, match=rf"^This Playout .* Python 3\.{NEWEST_PYTHON[1] + 1}, .*\.$"
    ):
        playout.search(state, simulations=10)


def test_a_generator_expression_takes_its_iterator_at_once():
    native(
        """
        log = []
        later = (x for x in Noisy(log))
        log.append(2)
        return log, list(later), set(x + m for x in log)
        """,
        top="""
        class Noisy:
            def __init__(self, log):
                self.log = log
            def __iter__(self):
                self.log.append(1)
                return iter((5, 6))
        """,
    )


@from_3_15
def test_unpacking_in_comprehensions():
    native("""
        rows = [[m, 1], [], [2, m, 3]]
        return (
            [*row for row in rows],
            [*range(n) for row in rows for n in row if n != 2],
            {*row for row in rows},
            {**{n: at for n in row} for at, row in enumerate(rows)},
            tuple(*row for row in rows),
            sum(*(n, m) for n in range(3)),
            max(*[*row for row in rows]),
        )
    """)


@from_3_15
def test_lazy_imports():
    top = "lazy import heapq\nlazy from math import gcd\nlazy import no_such_module\n"
    outcome = compare(
        "return no_such_module.x if m == 5 else (gcd(m, 4), heapq.nsmallest(1, [m, 3]))", top=top
    )
    assert outcome == ([], 0, 1)


@from_3_15
@pytest.mark.parametrize("is_compiled", [False, True])
def test_an_object_that_is_imported_lazily_keeps_its_identity(tmp_path, monkeypatch, is_compiled):
    (tmp_path / "lazy_pieces.py").write_text("class Piece:\n    pass\nKING = Piece()\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lazy_pieces", raising=False)
    setup = "import lazy_pieces; self.pieces = [lazy_pieces.Piece(), lazy_pieces.KING]"
    state = probe("return int(self.pieces[m] is KING)", setup, "lazy from lazy_pieces import KING\n", 2)
    members = {name: vars(type(state))[name] for name in ("moves", "function", "play", "is_over")}
    cls = type("Finding", (playout.Game,), members | {"players": 1, "score": lambda self, _: self.out})
    vars(game := (playout.compiled(cls) if is_compiled else cls)()).update(vars(state))
    result = playout.search(game, simulations=10, seed=0)
    assert (result.move, result.proven) == (1, 1)
