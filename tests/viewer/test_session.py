"""What a tab's commands do, without a server."""

import threading

import pytest
from awkward_games import Corridor
from nim import Nim
from noughts_and_crosses import NoughtsAndCrosses

import playout
from playout.games import ConnectFour, RandomTree, TicTacToe
from playout.viewer.lane import Lane, textbook_tree
from playout.viewer.messages import BadMessageError
from playout.viewer.outline import outline
from playout.viewer.session import Session, Setup

NEVER = threading.Event()


def work(session):
    session.work(60, NEVER)
    return session.describe()


def first_row(frame):
    return {row["name"]: row["visits"] for row in frame["lanes"][0]["detail"]["children"]}


@pytest.mark.parametrize("game", [TicTacToe, NoughtsAndCrosses])
def test_any_mix_of_speeds_and_steps_gives_the_engines_tree(game):
    session = Session(Setup(game(), c=1.0, seed=5))
    for speed in (0, 0, 5, 0, 3, 6, 1, 1, 1, 4, 2):
        session.set_speed(speed)
        frame = work(session)
    tree = textbook_tree(game(), 1.0, 5)
    tree.search(simulations=frame["lanes"][0]["simulations"])
    assert first_row(frame) == {game().move_name(child.move): child.visits for child in tree.root.children}


def test_no_number_changes_before_the_backup():
    session = Session(Setup(Nim(4), seed=1))
    for _ in range(30):  # enough to reach finished games again and again
        before = {
            node["id"]: (node["visits"], node["mean"]) for node in session.describe()["lanes"][0]["nodes"]
        }
        for _ in range(3):
            session.step_phase()
            nodes = session.describe()["lanes"][0]["nodes"]
            assert {n["id"]: (n["visits"], n["mean"]) for n in nodes if n["id"] in before} == before
        session.step_phase()


def test_the_slider_acts_on_a_running_search_without_restarting_it():
    session = Session(Setup(RandomTree(), c=0.0, seed=1))
    session.set_speed(6)
    session.run()
    greedy = first_row(work(session))
    session.set_c(0, 100.0)
    later = first_row(work(session))
    favourite = max(greedy, key=greedy.get)
    assert later[favourite] == greedy[favourite] > 400
    assert sum(later.values()) == 1000


def test_a_loop_starts_afresh_at_the_node_limit():
    session = Session(Setup(RandomTree(), c=2.0, seed=1))
    session.set_speed(6)
    session.set_loop(True, 200)
    frames = [work(session) for _ in range(8)]
    assert max(len(frame["lanes"][0]["nodes"]) for frame in frames) == 200
    assert min(len(frame["lanes"][0]["nodes"]) for frame in frames if frame["seed"] == "2") == 1


def test_a_loop_ends_when_the_tree_stops_growing():
    session = Session(Setup(RandomTree(depth=2), seed=1))
    session.set_speed(6)
    session.set_loop(True, 200)
    assert "2" in [work(session)["seed"] for _ in range(12)]


def test_the_end_of_a_line_of_5000_moves_can_be_opened():
    lane = Lane(textbook_tree(Corridor(), 1.0, 1))
    lane.grow(5000)
    lane.step_phase()
    assert lane.describe(400, with_phases=True)["nodes"][-1]["depth"] == 30
    lane.top = lane.inspected = outline(lane.explorer, 4990)[-1].place
    shown = lane.describe(400, with_phases=True)
    assert (shown["nodes"][-1]["depth"], shown["nodes"][-1]["kind"]) == (5000, "end")
    assert shown["detail"]["position"]["text"] == "Corridor(left=11)"


@pytest.mark.parametrize("game", [ConnectFour, NoughtsAndCrosses])
def test_a_lane_follows_its_tree_through_pruning(game):
    lane = Lane(playout.Tree(game(), seed=1, memory="1MB", solve=False, transpositions=False))
    first_store = lane.explorer.store
    lane.grow(100)
    lane.inspected = outline(lane.explorer, 100)[-1].place
    lane.grow(30_000)
    assert lane.explorer.store is not first_store
    assert lane.describe(100, with_phases=False)["nodes"][0]["visits"] == lane.tree.root.visits == 30_100


def test_moves_out_of_turn_are_refused():
    session = Session(Setup(TicTacToe(), seed=1, seconds=0.01))
    session.set_mode("play")
    with pytest.raises(BadMessageError, match="only 9 legal"):
        session.play(0, 9)
    session.play(0, 4)
    with pytest.raises(BadMessageError, match="not your turn"):
        session.play(1, 0)
    while session.running:
        frame = work(session)
    assert [entry["player"] for entry in frame["duel"]["log"]] == [0, 1]
    with pytest.raises(BadMessageError, match="not your turn"):
        session.play(0, 0)


def test_watch_studies_the_position_of_the_game():
    session = Session(Setup(TicTacToe(), seed=1))
    session.set_mode("play")
    session.play(0, 4)
    session.set_mode("watch")
    moves = session.describe()["lanes"][0]["detail"]["position"]["moves"]
    assert "".join(move["name"] for move in moves) == "01235678"
