"""The worked example in docs/mcts.md is what the engine does."""

from pathlib import Path

from playout.games import TicTacToe
from playout.viewer.watch import textbook_tree

PAGE = (Path(__file__).parents[2] / "docs" / "mcts.md").read_text(encoding="utf-8")


def test_the_worked_example():
    state = TicTacToe()
    for move in (4, 0, 2):
        state.play(move)
    tree = textbook_tree(state, 1.4, 3)
    tree.search(simulations=24)
    trace = tree._session.trace()
    first, second, third = trace.path
    for rival in sorted(first.candidates, key=lambda rival: rival.mean + rival.exploration)[-3:]:
        terms = f"{rival.mean:.3f} | {rival.exploration:.3f} | {rival.mean + rival.exploration:.3f}"
        assert f"| {rival.move} | {rival.visits} | {terms} |" in PAGE
    assert (
        f"So O takes {first.move}. One row down, X chooses by X's own means, and takes {second.move}." in PAGE
    )
    assert f"Here O takes {third.move}." in PAGE
    assert "Here X takes {} and O takes {}, so O wins.".format(*trace.playout) in PAGE
    for choice in (first, second):
        assert "{:g} in {} ".format(*choice.before) in PAGE
        assert "to {:g} in {}.".format(*choice.after) in PAGE
