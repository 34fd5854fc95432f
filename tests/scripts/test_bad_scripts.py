"""A faulty step gets an error with its line, and with the answers that lead there."""

import linecache
import re
import time

import pytest

import playout
from playout.contract import watchdog

CALLS, LOG, SQUARES = [0], [], {}


class Faulty(playout.Script):
    """The fault comes after the answers "a" and "y"."""

    players, done = 1, False

    def __init__(self, fault):
        self.fault, self.count = fault, 0

    def step(self):
        if self.choose(0, "ab") + self.choose(0, "xy") == "ay":
            self.go_wrong()
        self.done = True

    def go_wrong(self):
        if self.fault == "empty":
            self.choose(0, [count for count in range(self.count)])  # noqa: C416  # empty
        elif self.fault == "seat":
            self.choose(1, "pq")  # seat
        elif self.fault == "odds":
            self.chance([(1, 0.5), (2, 0.2)])  # odds
        elif self.fault == "caught":
            try:  # noqa: SIM105
                self.choose(0, "")  # caught
            except Exception:
                pass
        while self.fault == "asking":
            self.choose(0, "p")  # asking

    def is_over(self):
        return self.done

    def score(self, player):
        return 0


@playout.compiled
class QuickFaulty(Faulty):
    pass


class Plainly(Faulty):
    def go_wrong(self):
        if self.fault == "differs":
            CALLS[0] += 1
            self.choose(0, range(CALLS[0], CALLS[0] + 2))  # differs
        elif self.fault == "clock":
            self.choose(0, [0, time.perf_counter_ns()])
        elif self.fault == "swallows":
            try:  # noqa: SIM105
                self.choose(0, "pq")  # swallows
            except BaseException:
                pass
        elif self.fault == "swapped":
            self.choose(0, "Which?", [1, 2])  # swapped
        elif self.fault == "bot":
            self.choose(0, "pq", bot="r")  # bot
        while self.fault == "retries":
            try:
                self.choose(0, "pq")  # retries
                break
            except:  # noqa: E722
                continue
        while self.fault == "spins": self.count += 1  # fmt: skip  # noqa: E701  # spins


def error_of(game):
    with pytest.raises(playout.GameError) as caught:
        playout.search(game, simulations=200, seed=0)
    path, line = re.search(r'"([^"]+)", line (\d+)', str(caught.value)).groups()
    return caught.value, linecache.getline(path, int(line)).split("#")[-1].strip()


@pytest.mark.parametrize(
    ("cls", "fault", "words"),
    [
        *(
            (cls, fault, words)
            for cls in (Faulty, QuickFaulty)
            for fault, words in [
                ("empty", "offers no option"),
                ("caught", "offers no option"),
                ("seat", "asks player 1"),
                ("odds", "must add up to 1"),
                ("asking", "may never end"),
            ]
        ),
        (Plainly, "swallows", "swallows"),
        (Plainly, "retries", "swallows"),
        (Plainly, "bot", "bot='r', which is not among"),
        (Plainly, "swapped", "its question before its options"),
        (Plainly, "spins", "neither ends nor asks"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*searched as plain Python")
def test_the_error_has_the_line_and_the_answers(cls, fault, words, monkeypatch):
    monkeypatch.setattr(watchdog, "_LONGEST_SILENCE", 0.3)
    error, comment = error_of(cls(fault))
    assert (words in str(error), comment, error.moves[:2]) == (True, fault, ["a", "y"])


def test_a_step_that_asks_differently_says_what_has_changed():
    game = Plainly("differs")
    game.play("a")
    game.play("y")
    with pytest.raises(
        playout.GameError, match=r"asks differently.*line \d+, after the answers \['a', 'y'\]"
    ):
        game.play(game.moves()[0])


class Tallying(Faulty):
    def go_wrong(self):
        CALLS[0] += 1  # outside
        self.count = CALLS[0]

    def score(self, player):
        return self.count


def test_a_step_that_changes_something_outside_the_game_is_refused():
    error, comment = error_of(Tallying(""))
    assert ("changes `CALLS`" in str(error), comment, error.moves) == (True, "outside", ["a", "y"])
    with pytest.raises(playout.CompileError, match=r"CALLS\[0\] \+= 1"):
        playout.search(playout.compiled(type("Quick", (Tallying,), {}))(""), simulations=200)


def test_a_step_may_fill_a_cache_but_not_a_log():
    class Caching(Faulty):
        def go_wrong(self):
            self.count = SQUARES.setdefault(3, 9)

    class Logging(Faulty):
        def go_wrong(self):
            LOG.append("here")  # log

    assert playout.search(Caching(""), simulations=200).proven == 0
    error, comment = error_of(Logging(""))
    assert ("changes `LOG`" in str(error), comment, error.moves, LOG) == (True, "log", ["a", "y"], [])


@pytest.mark.parametrize(
    ("cls", "fault", "words"), [(Faulty, "asking", "may never end"), (Plainly, "clock", "asks differently")]
)
def test_check_finds_the_line_too(cls, fault, words):
    with pytest.raises(playout.GameError, match=rf"{words}.* line \d+"):
        playout.check(cls(fault), games=30, seed=0)


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"step": lambda self: None}, "101 times without asking anybody"),
        ({"step": lambda self: setattr(self, "count", self.count + 1)}, "200 times without asking anybody"),
        ({"step": lambda self: (yield)}, "is a generator"),
        ({"step": playout.Script.step}, "has no step method"),
        ({"moves": lambda self: [1]}, "`moves` of its own"),
        ({"copy": lambda self: self}, "copy.. of its own"),
        ({"__init__": lambda self, fault: self.choose(0, [1])}, "outside step"),
    ],
)
def test_a_class_that_is_no_script_is_refused_at_once(members, words, monkeypatch):
    monkeypatch.setattr("playout.contract.scripts.running.LONGEST_GAME", 200)
    with pytest.raises(playout.GameError, match=words):
        type("Odd", (Faulty,), members)("")


def test_an_illegal_answer_leaves_the_position_as_it_was():
    game = Faulty("")
    with pytest.raises(ValueError, match="The legal moves are: 'a' 'b'"):
        game.play("x")
    assert game == Faulty("")


@pytest.mark.parametrize("mark", [lambda cls: cls, playout.compiled])
def test_a_generator_in_an_ordinary_game_points_to_scripts(mark):
    @mark
    class Looping(playout.Game):
        def __init__(self):
            self.loop = (turn for turn in range(3))

        moves = play = is_over = score = lambda *_: False

    with pytest.raises(playout.GameError, match=r"`self.loop` is a generator.*playout.Script"):
        playout.search(Looping(), simulations=10)
