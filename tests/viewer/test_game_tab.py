"""What a tab's commands do, without a server."""

import threading

import pytest
from awkward_games import Corridor
from nim import Nim
from noughts_and_crosses import NoughtsAndCrosses

import playout
from playout.export.outline import outline
from playout.games import ConnectFour, RandomTree, TicTacToe
from playout.viewer.game_tab import GameTab
from playout.viewer.messages import BadMessageError
from playout.viewer.options import ViewerOptions
from playout.viewer.pane import Pane
from playout.viewer.watch import textbook_tree

NEVER = threading.Event()


def work(tab):
    tab.work(60, NEVER)
    return tab.describe()


def first_row(frame):
    return {row["name"]: row["visits"] for row in frame["panes"][0]["detail"]["children"]}


@pytest.mark.parametrize("game", [TicTacToe, NoughtsAndCrosses])
def test_any_mix_of_speeds_and_steps_gives_the_engines_tree(game):
    tab = GameTab(ViewerOptions(game(), c=1.0, seed=5))
    for speed in (0, 0, 5, 0, 3, 6, 1, 1, 1, 4, 2):
        tab.set_speed(speed)
        frame = work(tab)
    tree = textbook_tree(game(), 1.0, 5)
    tree.search(simulations=frame["panes"][0]["simulations"])
    assert first_row(frame) == {game().move_name(child.move): child.visits for child in tree.root.children}


def test_no_number_changes_before_the_backup():
    tab = GameTab(ViewerOptions(Nim(4), seed=1))
    for _ in range(30):  # enough to reach finished games again and again
        before = {node["id"]: (node["visits"], node["mean"]) for node in tab.describe()["panes"][0]["nodes"]}
        for _ in range(3):
            tab.step_phase()
            nodes = tab.describe()["panes"][0]["nodes"]
            assert {n["id"]: (n["visits"], n["mean"]) for n in nodes if n["id"] in before} == before
        tab.step_phase()


def test_the_slider_acts_on_a_running_search_without_restarting_it():
    tab = GameTab(ViewerOptions(RandomTree(), c=0.0, seed=1))
    tab.set_speed(6)
    tab.run()
    greedy = first_row(work(tab))
    tab.set_c(0, 100.0)
    later = first_row(work(tab))
    favourite = max(greedy, key=greedy.get)
    assert later[favourite] == greedy[favourite] > 400
    assert sum(later.values()) == 1000


def test_a_loop_starts_afresh_at_the_node_limit():
    tab = GameTab(ViewerOptions(RandomTree(), c=2.0, seed=1))
    tab.set_speed(6)
    tab.set_loop(True, 200)
    frames = [work(tab) for _ in range(8)]
    assert max(len(frame["panes"][0]["nodes"]) for frame in frames) == 200
    assert min(len(frame["panes"][0]["nodes"]) for frame in frames if frame["seed"] == "2") == 1


def test_a_loop_ends_when_the_tree_stops_growing():
    tab = GameTab(ViewerOptions(RandomTree(depth=2), seed=1))
    tab.set_speed(6)
    tab.set_loop(True, 200)
    assert "2" in [work(tab)["seed"] for _ in range(12)]


def test_the_end_of_a_line_of_5000_moves_can_be_opened():
    pane = Pane(textbook_tree(Corridor(), 1.0, 1))
    pane.grow(5000)
    pane.step_phase()
    assert pane.describe(400, with_phases=True)["nodes"][-1]["depth"] == 30
    pane.top = pane.inspected = outline(pane.reader, 4990)[-1].place
    shown = pane.describe(400, with_phases=True)
    assert (shown["nodes"][-1]["depth"], shown["nodes"][-1]["kind"]) == (5000, "end")
    assert shown["detail"]["position"]["text"] == "Corridor(left=11)"


@pytest.mark.parametrize("game", [ConnectFour, NoughtsAndCrosses])
def test_a_pane_follows_its_tree_through_pruning(game):
    pane = Pane(playout.Tree(game(), seed=1, memory="1MB", solve=False, transpositions=False))
    first_store = pane.reader.store
    pane.grow(100)
    pane.inspected = outline(pane.reader, 100)[-1].place
    pane.grow(30_000)
    assert pane.reader.store is not first_store
    assert pane.describe(100, with_phases=False)["nodes"][0]["visits"] == pane.tree.root.visits == 30_100


def test_moves_out_of_turn_are_refused():
    tab = GameTab(ViewerOptions(TicTacToe(), seed=1, seconds=0.01))
    tab.set_mode("play")
    with pytest.raises(BadMessageError, match="only 9 legal"):
        tab.play(0, 9)
    tab.play(0, 4)
    with pytest.raises(BadMessageError, match="not your turn"):
        tab.play(1, 0)
    while tab.running:
        frame = work(tab)
    assert [entry["player"] for entry in frame["play"]["log"]] == [0, 1]
    with pytest.raises(BadMessageError, match="not your turn"):
        tab.play(0, 0)


def test_watch_studies_the_position_of_the_game():
    tab = GameTab(ViewerOptions(TicTacToe(), seed=1))
    tab.set_mode("play")
    tab.play(0, 4)
    tab.set_mode("watch")
    moves = tab.describe()["panes"][0]["detail"]["position"]["moves"]
    assert "".join(move["name"] for move in moves) == "01235678"
