"""A saved tree holds a costly game's positions."""

import collections
import dataclasses
import enum
import json
import random
import threading
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy
import pytest
from costly_games import Drafts, Essay, texts, with_model

import playout
from playout.contract.literals import from_json, to_json

KILLED = """
import os, sys, playout
log = os.open("calls", os.O_WRONLY | os.O_APPEND | os.O_CREAT)

def ask(*call):
    os.write(log, f"{call}\\n".encode())
    return os.urandom(4).hex()

class Essay(playout.Game):
    players, costly = 1, True
    def __init__(self): self.words = []
    def sample_move(self, rng): return ask("sample_move", self.words, os.urandom(8))
    def play(self, word): self.words.append(word + ask("play", self.words, word))
    def is_over(self): return not ask("is_over", self.words)
    def score(self, player): return 0
    def evaluate(self, player): return int(ask("evaluate", self.words), 16)

tree = playout.Tree.load("tree", Essay()) if os.path.exists("tree") else playout.Tree(Essay(), threads=32)
print(len(tree.top(1000)), flush=True)
tree.search(calls=203)
tree.save("tree")
os.kill(os.getpid(), 9)
"""


def test_no_call_repeats_across_a_kill(write, python, tmp_path):
    script = write("killed.py", KILLED)
    python(script)
    judged = (tmp_path / "calls").read_text().count("evaluate")
    second = python(script)
    calls = (tmp_path / "calls").read_text().splitlines()
    assert (second.stdout, second.stderr) == (f"{judged}\n", "")
    assert len(calls) == len(set(calls)) == 406


class Mood(enum.Enum):
    GOOD = 1


class Pair(NamedTuple):
    left: int
    right: str


@dataclasses.dataclass(frozen=True, slots=True)
class Step:
    text: str
    made = []

    def __post_init__(self):
        self.made.append(self)


@pytest.mark.parametrize(
    "value",
    [
        *("é\ud800", 2**80, -0.0, float("inf"), b"\0", 1j, range(3), Fraction(1, 3), Decimal("0.10")),
        *({1: [(2, None)]}, {1}, frozenset({(1,)}), collections.deque([1], 3), collections.Counter("aab")),
        *(collections.defaultdict(list, a=[1]), Mood.GOOD, Pair(1, "a"), [Step("a"), Step("b")]),
        *(numpy.zeros((0, 3), "float32"), numpy.array([["a", "bc"]]), numpy.int8(3)),
    ],
    ids=ascii,
)
def test_a_value_comes_back_as_it_was_and_no_constructor_runs(value):
    made = len(Step.made)
    assert repr(from_json(json.loads(json.dumps(to_json(value))))) == repr(value)
    assert len(Step.made) == made


def test_what_a_position_holds_twice_stays_one_object():
    notes = [1]
    one, other, third = from_json(to_json([notes, {"again": notes}, [1]]))
    assert one is other["again"] is not third


@pytest.mark.parametrize("name", [["threading", "Thread"], ["this", "Anything"], ["os", "system"]])
def test_a_file_can_name_only_a_dataclass_that_is_imported(name):
    with pytest.raises(ValueError, match="no such class has been imported"):
        from_json(["dataclass", [], *name])


def test_moves_and_positions_may_be_dataclasses_with_arrays(tmp_path):
    @dataclasses.dataclass
    class Edit:
        text: str
        weights: numpy.ndarray

    class Editing(with_model(Drafts)[0]):
        def sample_move(self, rng):
            return Edit(super().sample_move(rng), numpy.arange(3))

        def play(self, edit):
            super().play(edit.text)
            self.latest = edit

    tree = playout.Tree(Editing(), seed=1)
    tree.search(simulations=20)
    tree.save(tmp_path / "tree")
    loaded = playout.Tree.load(tmp_path / "tree", Editing())
    assert repr(loaded.top(20)[-1].state) == repr(tree.top(20)[-1].state)
    loaded.advance(loaded.search(simulations=20).move)
    assert Editing.model.repeats == []


def test_a_tool_in_the_position_comes_from_the_state_that_is_given(tmp_path):
    class Connected(with_model(Essay)[0]):
        def __init__(self, client):
            super().__init__()
            self.client = client

        def copy(self):
            twin = Connected(self.client)
            twin.path, twin.text = self.path, self.text
            return twin

    tree = playout.Tree(Connected(threading.Lock()))
    tree.search(simulations=10)
    tree.save(tmp_path / "tree")
    loaded = playout.Tree.load(tmp_path / "tree", Connected(client := threading.Lock()))
    assert [answer.state.client for answer in loaded.top(10)] == [client] * 10


def test_what_cannot_be_saved_is_reported_at_the_first_node(tmp_path):
    class Opaque(with_model(Essay)[0]):
        def play(self, move):
            super().play(move)
            self.reply = object()

    tree = playout.Tree(Opaque())
    with pytest.warns(UserWarning, match="cannot be saved: <object") as caught:
        tree.search(simulations=1)
        assert len(caught) == 1
        tree.search(simulations=10)
    assert len(caught) == 1
    with pytest.raises(ValueError, match="cannot be saved"):
        tree.save(tmp_path / "tree")


def test_a_tool_that_has_changed_is_not_passed_off_as_the_first(tmp_path):
    class Drawing(with_model(Essay)[0]):
        def __init__(self):
            super().__init__()
            self.luck = random.Random(0)

        def play(self, move):
            self.text += str(self.luck.random())

    with pytest.warns(UserWarning, match="is a Random"):
        playout.search(Drawing(), simulations=1)


def test_an_advanced_tree_loads_from_its_first_position_or_its_root(tmp_path):
    game, model = with_model(Essay)
    tree = playout.Tree(game(), seed=1)
    tree.advance(tree.search(simulations=30).move)
    tree.save(tmp_path / "tree")
    playout.Tree.load(tmp_path / "tree", tree.state).save(tmp_path / "tree")
    assert texts(playout.Tree.load(tmp_path / "tree", game()).root) == texts(tree.root)
    with pytest.raises(playout.PlayoutError, match="another position"):
        playout.Tree.load(tmp_path / "tree", tree.root.children[0].state)
    assert model.repeats == []


def test_a_save_waits_for_the_calls_that_a_search_has_left(tmp_path):
    stop, may_answer = threading.Event(), threading.Event()

    class Slow(with_model(Essay)[0]):
        def evaluate(self, player):
            if len(self.path) == 2 and not stop.is_set():
                stop.set()
                assert may_answer.wait(30)
            return super().evaluate(player)

    tree = playout.Tree(Slow(), seed=1)
    assert tree.search(stop=stop).simulations == 3
    threading.Timer(0.05, may_answer.set).start()
    tree.save(tmp_path / "tree")
    assert len(playout.Tree.load(tmp_path / "tree", Slow()).top(10)) == 4


class Chat(playout.Game):
    """Notes each question on the position that it was asked in, and takes the replies apart."""

    players, costly = 1, ("sample_move", "play")

    def __init__(self):
        self.asked, self.steps = 0, []

    def sample_move(self, rng):
        self.asked += 1
        return {"steps": [rng.integers(1 << 30)]}

    def play(self, reply):
        self.steps.append(reply.pop("steps").pop())

    def is_over(self):
        return False

    def score(self, player):
        return 0

    def evaluate(self, player):
        return len(self.steps)


def test_notes_on_the_root_and_replies_taken_apart_spoil_nothing(tmp_path):
    tree = playout.Tree(Chat(), seed=1)
    tree.search(calls=20)
    tree.save(tmp_path / "tree")
    again = playout.Tree.load(tmp_path / "tree", Chat())
    assert again.state.asked == tree.state.asked > 0
    answers = again.top(100)
    assert len(answers) == 10
    for answer in answers:
        assert answer.moves == [{"steps": [step]} for step in answer.state.steps]


def test_a_client_that_cannot_be_copied_is_explained():
    chat = Chat()
    chat.client = threading.Lock()
    with pytest.raises(TypeError, match=r"Chat could not be copied\. Keep a client on the class"):
        playout.Tree(chat)
