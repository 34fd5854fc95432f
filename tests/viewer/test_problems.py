"""Chance, secrets, joint moves, samples and horizons: in the exports, the traces and Play."""

import json
import math
import random
import threading

import pytest
from problems import Darts, Guessing, Orchard, OwnDice, Race, Signs
from secret_games import FaceDown
from toys import after

import playout
from playout.export import tree_data
from playout.export.html_export import _saved
from playout.export.masking import common_text
from playout.export.outline import outline
from playout.games import Game2048, Go, KuhnPoker, Pig
from playout.viewer.game_tab import GameTab
from playout.viewer.messages import BadMessageError
from playout.viewer.options import ViewerOptions
from playout.viewer.pane import Pane
from playout.viewer.watch import textbook_tree

NEVER = threading.Event()


class Gusts(Signs):
    """Joint moves and noise that never recurs."""

    stochastic = True

    def play(self, move):
        super().play(move)
        self.lead += self.rng.random()


class Wild(Race):
    def draw(self):
        return random.randrange(6)


KINDS = {
    "chance": (Pig(3, 12), {}),
    "solo": (Game2048(), {}),
    "stochastic": (Race(8), {}),
    "own generator": (OwnDice(8), {}),
    "global generator": (Wild(8), {}),
    "hidden": (KuhnPoker(), {}),
    "plain hidden": (Guessing(), {}),
    "joint": (Signs(3), {"player": 1}),
    "noisy joint": (Gusts(3), {}),
    "sampled": (Darts(), {}),
    "horizon": (Orchard(), {"horizon": 3, "discount": 0.9}),
    "joint horizon": (Signs(9), {"horizon": 2}),
}


def grown(state, simulations, **objective):
    pane = Pane(textbook_tree(state, 1.0, 1, **objective))
    pane.grow(simulations)
    return pane


def nodes_of(pane, budget=300):
    return tree_data.nodes(pane.reader, outline(pane.reader, budget))


def playing(state, **settings):
    tab = GameTab(ViewerOptions(state, **({"seed": 1, "seconds": 0.002} | settings)))
    tab.set_mode("play")
    return tab


def settled(tab):
    tab.run()
    while tab.running:
        tab.work(60, NEVER)
    return tab.describe()


def test_the_log_names_no_move_that_is_made_face_down():
    tab = playing(FaceDown())
    tab._play.take_seat(1)
    settled(tab)
    assert [entry["name"] for entry in tab._play.history.log] == ["a secret move"]


@pytest.mark.parametrize("kind", KINDS)
def test_every_phase_and_export_of_every_kind(kind):
    state, objective = KINDS[kind]
    pane = Pane(textbook_tree(state, 1.0, 1, **objective))
    for _ in range(2):
        for _ in range(4 * 10):
            pane.step_phase()
            shown = pane.describe(60, with_phases=True)
            json.dumps(shown, allow_nan=False)
        visits = {node["id"]: node["visits"] for node in shown["nodes"]}
        for step in shown["simulation"]["steps"]:
            assert step["id"] <= 0 or visits[step["id"]] == step["after"][1] == step["before"][1] + 1
        pane.grow(100)
    nodes = nodes_of(pane)
    for parent in nodes:
        assert sum(node["visits"] for node in nodes if node["parent"] == parent["id"]) <= parent["visits"]
    for detail in _saved(pane.tree._described()[0], 40)["details"].values():
        for row in detail["children"]:
            assert (row["terms"] is None) == (row["odds"] is not None)
    assert pane.tree.to_dot(nodes=12).count("->") == 11
    assert pane.tree.to_text().startswith("root")


@pytest.mark.parametrize(
    "state", [Race(8), Guessing(), after(KuhnPoker(), 1, 2), Darts(), Pig(goal=12)], ids=type
)
def test_the_score_shown_is_the_one_that_selection_used(state):
    pane, compared = grown(state, 30), 0
    for _ in range(40):
        pane.step_simulation()
        for step in pane.describe(20, with_phases=True)["simulation"]["steps"]:
            if step["byScore"]:
                scores = {row["id"]: row["mean"] + row["terms"]["exploration"] for row in step["rivals"]}
                assert scores[step["id"]] == pytest.approx(max(scores.values()))
                compared += len(scores) > 1
    assert compared > 10


def test_a_move_that_is_not_always_legal_has_its_own_count():
    class Blurred(Race):
        def key(self):
            return 0

    pane = grown(Blurred(30), 2000)
    details = [tree_data.detail(pane.reader, entry.place) for entry in outline(pane.reader, 8)]
    counts = [
        {
            row["name"]: math.exp(row["terms"]["exploration"] ** 2 * row["visits"])
            for row in detail["children"]
        }
        for detail in details
        if [stop["name"] for stop in detail["route"]][1:2] == ["leap"] and len(detail["route"]) == 3
    ]
    assert counts
    for count in counts:
        assert count["leap"] / count["walk"] == pytest.approx(5 / 6, abs=0.1)


@pytest.mark.parametrize("state", [Race(8), Guessing(), after(KuhnPoker(), 1, 2), Gusts(3)], ids=type)
def test_the_playout_shown_ends_in_the_scores_that_were_backed_up(state):
    pane = grown(state, 1)
    for _ in range(40):
        pane.step_simulation()
        simulation = pane.describe(20, with_phases=True)["simulation"]
        assert simulation["boards"][-1]["scores"] == simulation["scores"]


def test_outcomes_show_their_declared_odds():
    pane = grown(after(Game2048(), 0), 500)
    odds = {node["name"]: node["odds"] for node in nodes_of(pane) if node["depth"] == 1}
    assert odds["2@b1"] == pytest.approx(0.9 / 15)
    assert {*(odds[name] for name in odds if name[0] == "4")} == {0.1 / 15}
    text = grown(Pig(), 200).tree.to_text(nodes=8).split("\n")
    assert text[1].endswith("then chance")
    assert "(16.7%)" in text[2]


def test_each_draw_shows_the_position_that_its_subtree_is_for():
    reader = grown(Race(6), 3000).reader
    draws = [
        e for e in outline(reader, 400) if e.place.depth == 2 and reader.name(e.place).startswith("draw")
    ]
    means = {
        tree_data.detail(reader, entry.place)["position"]["text"]: entry.edge.total / entry.edge.visits
        for entry in draws
        if reader.name(entry.place.parent) == "leap"
    }
    assert sorted(means) == [f"at {steps} and 0" for steps in range(6)]
    assert (min(means, key=means.get), max(means, key=means.get)) == ("at 0 and 0", "at 5 and 0")


@pytest.mark.parametrize("seat", [0, 1])
def test_a_joint_move_is_the_searchers_choice_and_then_the_reply(seat):
    pane = grown(Signs(2), 600, player=seat)
    beats = {"rock": "scissors", "paper": "rock", "scissors": "paper"}
    replies = [entry.place for entry in outline(pane.reader, 300) if entry.place.depth == 2]
    assert len(replies) == 9
    for place in replies:
        names = [pane.reader.name(place.parent), pane.reader.name(place)]
        first, second = names[::-1] if seat else names
        lead = pane.reader.state(place).lead
        assert (lead > 0, lead < 0) == (beats[first] == second, beats[second] == first)
    root = tree_data.detail(pane.reader, pane.reader.root)
    (other,) = root["others"]
    assert (other["seat"], sum(row["visits"] for row in other["rows"])) == (1 - seat, 600)


@pytest.mark.parametrize("kind", ["horizon", "joint horizon"])
def test_the_horizon_is_not_the_end_of_the_game(kind):
    state, objective = KINDS[kind]
    kinds = {(node["depth"], node["kind"]) for node in nodes_of(grown(state, 400, **objective))}
    assert {one for one in kinds if one[1] in ("horizon", "end")} == {(3, "horizon")}


def test_exports_do_not_depend_on_a_secret():
    trees = [grown(Guessing((11, secret)), 300).tree for secret in (12, 27)]
    assert trees[0].to_dot() == trees[1].to_dot()
    assert "cards: 11 and ? " in trees[0].to_dot()
    shapes = [_saved(tree._described()[0], 30)["shapes"] for tree in trees]
    assert shapes[0] == shapes[1]
    assert {shape[2] for shape in shapes[0]} == {"11", "?"}


@pytest.mark.parametrize(
    ("texts", "common"),
    [
        (["you: A♠ 10♥ | they: K♦", "you: A♠ 10♥ | they: 10♣"], "you: A♠ 10♥ | they: ? "),
        (["deck [1, 2]\npot 3", "deck [-4, 2]\npot 3"], "deck [?, 2]\npot 3"),
        (["bid 2; has a b", "bid 2; has c"], "bid 2; has ? ?"),
        (["pot 3\nace\nking", "pot 3\nqueen"], "pot 3\n?\n?"),
    ],
)
def test_what_varies_is_masked(texts, common):
    assert common_text(texts) == common


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in ("solo", "horizon")])
@pytest.mark.parametrize("seat", [0, 1, -1, -2])
def test_a_whole_game_in_play_with_undo(kind, seat):
    state, objective = KINDS[kind]
    tab = playing(state, **objective)
    tab.set_seat(seat)
    while (play := settled(tab)["play"])["mover"] is not None:
        assert seat in (-1, play["mover"])
        tab.play(play["turn"], play["root"]["children"][0]["id"] if play["sampled"] else 0)
    assert play["root"]["position"]["scores"] is not None
    tab.undo()
    assert tab.describe()["play"]["logLength"] < play["logLength"]
    for mode in ("compare", "play"):
        tab.set_mode(mode)
    tab.restart()
    assert not any(entry["player"] >= 0 for entry in tab.describe()["play"]["log"])


def test_2048_is_dealt_and_undo_keeps_the_luck():
    tab = playing(Game2048())
    logs = []
    for _ in range(2):
        play = tab.describe()["play"]
        assert [entry["player"] for entry in play["log"]] == [playout.CHANCE] * 2
        tab.play(play["turn"], 0)
        logs.append([*tab.describe()["play"]["log"]])
        tab.undo()
    assert logs[0] == logs[1]
    assert len(logs[0]) == 4


def test_nothing_that_is_sent_tells_the_engines_card():
    def frames(secret):
        tab = playing(Guessing((secret, 11)), player=1)
        tab.set_seconds(60)  # the engine is still thinking, on any machine
        tab.work(0.0005, NEVER)
        yield tab.describe()
        tab.set_mode("watch")
        tab.step_simulation()
        yield tab.describe()

    def without_ids(data):
        if isinstance(data, dict):
            return {key: without_ids(data[key]) for key in data if key not in ("id", "parent", "path")}
        return [*map(without_ids, data)] if isinstance(data, list) else data

    assert without_ids([*frames(12)]) == without_ids([*frames(27)])
    play = settled(playing(Guessing((12, 11)), player=1))["play"]
    assert [entry["verdict"] for entry in play["log"]] == [None]
    assert [shape[2] for shape in play["root"]["position"]["picture"]["shapes"]] == ["?", "11"]


@pytest.mark.parametrize(("moves", "seen"), [((1, 0), "?"), ((1, 1), "J")])
@pytest.mark.parametrize("stochastic", [False, True])
def test_a_card_comes_out_at_a_showdown_but_not_after_a_fold(moves, seen, stochastic):
    members = {name: member for name, member in vars(KuhnPoker).items() if not name.startswith("_playout")}
    plain = type("Plain", (playout.Game,), members | {"stochastic": stochastic})
    tab = playing(after(plain(), 2, 0), is_start=False)
    tab.set_seat(-1)
    for move in moves:
        tab.play(tab.describe()["play"]["turn"], move)
    tab.set_seat(0)
    words = [shape[2] for shape in tab.describe()["play"]["root"]["position"]["picture"]["shapes"]]
    assert [word for word in words if len(word) == 1] == ["K", seen]


def test_a_sampled_move_can_be_typed():
    tab = playing(Darts())
    turn = tab.describe()["play"]["turn"]
    for text, words in (("far", "One looks like this"), ("7", "off the board")):
        with pytest.raises(BadMessageError, match=words):
            tab.play_typed(turn, text)
    tab.play_typed(turn, "0.3")
    assert settled(tab)["play"]["root"]["position"]["scores"][0] == 0


def test_go_is_counted_without_its_dead_stones():
    game = Go(7, komi=0.5)
    game.set_up(black=[*range(1, 49, 7), *range(3, 49, 7)], white=[21, *range(4, 49, 7), *range(5, 49, 7)])
    tab = playing(game)
    tab.set_seat(-1)
    for _ in range(2):
        play = tab.describe()["play"]
        tab.play(play["turn"], [move["name"] for move in play["root"]["position"]["moves"]].index("pass"))
    play = tab.describe()["play"]
    assert play["remark"] == "Dead stones: A4. The count is B+6.5."
    assert play["root"]["position"]["scores"] == [1, -1]


def test_the_engine_resigns_a_hopeless_game_of_go():
    game = Go(7, komi=0.5)
    game.set_up(black=[*range(1, 49, 7), *range(3, 49, 7), *range(5, 49, 7)], player=1)
    tab = playing(game, player=0, seconds=0.3)
    play = settled(tab)["play"]
    assert (play["mover"], play["resigned"]) == (None, 1)
    with pytest.raises(BadMessageError, match="over"):
        tab.play(play["turn"], 0)
