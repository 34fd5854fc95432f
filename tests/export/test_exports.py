"""Text, DOT and HTML exports."""

import re

import pytest
from awkward_games import Corridor, Diamond, Marked, Roundabout, Wide
from nim import Nim

import playout
from playout.games import ConnectFour, TicTacToe
from playout.viewer.watch import textbook_tree


def searched(state, simulations):
    tree = textbook_tree(state, None, 1)
    tree.search(simulations=simulations)
    return tree


def test_the_text_tree_lists_the_roots_moves_best_first():
    tree = searched(ConnectFour(), 2000)
    rows = [line.split() for line in tree.to_text().splitlines() if line[0] in "├└"]
    expected = [
        [str(child.move + 1), f"{child.visits:,}", f"{child.mean:+.3f}"] for child in tree.root.children
    ]
    assert [row[1:] for row in rows] == expected


def test_a_wide_node_is_folded():
    lines = searched(Wide(), 2000).to_text(nodes=10).splitlines()
    assert lines[1].startswith("├─ 180")
    shown = sum(line.startswith("├─") for line in lines)
    assert lines[-1] == f"└─ ... {361 - shown} more"


def test_dot_edges_carry_their_visits():
    tree = searched(TicTacToe(), 500)
    edges = re.findall(r'n0 -> n\d+ \[label="(\d)\\l(\d+) visits', tree.to_dot())
    assert {(int(move), int(n)) for move, n in edges} == {(c.move, c.visits) for c in tree.root.children}
    assert tree.to_dot(nodes=17).count(" -> ") == 16


def test_a_shared_position_is_one_node_with_two_edges():
    tree = playout.Tree(Diamond(), seed=1, solve=False, transpositions=True)
    tree.search(simulations=300)
    edges = re.findall(r'n0 -> (n\d+) \[label="(\w+)\\l(\d+) visits', tree.to_dot())
    assert len({node for node, _, _ in edges}) == 1
    assert {(name, int(n)) for _, name, n in edges} == {(c.move, c.visits) for c in tree.root.children}


def test_a_cycle_is_drawn_once():
    tree = playout.Tree(Roundabout(), seed=1, solve=False, transpositions=True)
    tree.search(simulations=200)
    text = tree.to_text(nodes=1000)
    assert "also reached another way" in text
    assert len(text.splitlines()) < 12


def test_proofs_are_exported():
    tree = playout.Tree(Nim(6), seed=1)
    tree.search(simulations=1000)
    root, best = (line.split() for line in tree.to_text().splitlines()[:2])
    assert (root[-2:], best[1], best[-2:]) == (["+1.000", "proven"], "2", ["+1.000", "proven"])
    assert "+1.000 proven" in tree.to_dot()


def test_a_games_text_cannot_leave_its_dot_label():
    dot = searched(Marked(), 20).to_dot()
    assert r"onerror=\"document.title='broken'\">&amp;amp;\\\l" in dot
    assert "onerror" not in re.sub(r'"(\\.|[^"\\])*"', "", dot)


def test_a_line_of_5000_moves_is_exported(tmp_path):
    tree = searched(Corridor(), 5100)
    assert len(tree.to_text(nodes=1500).splitlines()) == 1500
    assert tree.to_dot(nodes=6000).count(" -> ") == 5000
    tree.to_html(tmp_path / "tree.html")
    assert "left=4900" in (tmp_path / "tree.html").read_text(encoding="utf-8")


def test_trees_that_are_new_or_finished_are_exported():
    tree = playout.Tree(TicTacToe())
    assert tree.to_text().split() == ["root", "0", "-"]
    for move in (0, 3, 1, 4, 2):
        tree.advance(move)
    assert "X X X" in tree.to_dot()
    assert tree._repr_html_().startswith("<iframe")


@pytest.mark.parametrize(("nodes", "error"), [(0, ValueError), (2.5, ValueError), ("all", TypeError)])
def test_a_bad_node_count_is_refused(nodes, error):
    with pytest.raises(error, match="nodes must be"):
        playout.Tree(TicTacToe()).to_text(nodes=nodes)
