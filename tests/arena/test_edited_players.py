"""Records, shards and trees are never resumed with another player or evaluator."""

import functools
import sys
import types
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import playout
from playout.arena.fingerprints import other_player, player_fingerprints
from playout.arena.players import player_from
from playout.games import Go, TicTacToe

BOTS = """
import functools, random, types
import numpy as np

PLACE, NET = 10, types.SimpleNamespace(weights=np.array([11.0]))

def pick(state, place=12):
    moves = sorted(state.moves())
    return moves[(place + PLACE + int(NET.weights[0])) % len(moves)]

def counting(place):
    calls = 0
    def bot(state):
        nonlocal calls
        calls += 1
        return pick(state, place)
    return bot

class Bot:
    def __init__(self, place):
        self.place, self.weights, self.seen, self.rng = place, np.array([13]), {}, random.Random()
    def train(self):
        self.weights[0] += 1
    def __call__(self, state):
        self.seen[str(state)] = self.rng.random()
        return pick(state, self.place + int(self.weights[0]))

BOTS = [pick, counting(14), Bot(15), Bot(16).__call__, functools.partial(pick, place=17)]
"""


def bots(old="", new=""):
    exec(BOTS.replace(old, new), names := {"__name__": "__main__"})
    return names["BOTS"]


def hashes(spec, start=None):
    return player_fingerprints([player_from(spec)], start or TicTacToe())


@pytest.mark.parametrize(
    ("old", "new", "edited"),
    [
        ("sorted(state.moves())", "list(state.moves())", [0, 1, 2, 3, 4]),
        ("10", "20", [0, 1, 2, 3, 4]),
        ("11", "21", [0, 1, 2, 3, 4]),
        ("13", "23", [2, 3]),
        ("14", "24", [1]),
        ("15", "25", [2]),
        ("16", "26", [3]),
        ("17", "27", [4]),
        ("    moves = sorted", "    # In order.\n    moves = sorted", []),
        ("[0] += 1", "[0] += 2", []),
    ],
)
def test_an_edit_of_a_bot_is_noticed_and_its_own_notes_are_not(old, new, edited):
    earlier, present = [*map(hashes, bots())], bots(old, new)
    for bot in present:
        bot(TicTacToe())
    assert [at for at, bot in enumerate(present) if other_player(earlier[at], hashes(bot))] == edited


def test_a_record_is_refused_once_its_bot_has_been_trained(tmp_path):
    record, bot = tmp_path / "match.jsonl", bots()[2]
    with ThreadPoolExecutor(1) as executor:
        play = functools.partial(playout.match, TicTacToe(), "random", bot, record=record, executor=executor)
        play(games=2)
        assert len(play(games=4).games) == 4
        before = record.read_bytes()
        bot.train()
        with pytest.raises(playout.PlayoutError, match="another version of player B"):
            play(games=4)
    assert record.read_bytes() == before


def test_a_search_s_own_game_and_an_engine_s_files_count(tmp_path):
    def own(last):
        state = Go(9)
        state.play(last)
        return hashes({"simulations": 1, "game": state}, Go(9))

    assert other_player(own(80), own(80)) is None
    assert "the game of" in other_player(own(80), own(79))
    script, log = tmp_path / "engine.py", tmp_path / "engine.log"
    engine = f"gtp:'{sys.executable}' '{script}' '{log}'"
    script.write_text("1")
    earlier = hashes(engine)
    log.write_text("played")
    assert other_player(earlier, hashes(engine)) is None
    script.write_text("2")
    assert "engine.py has changed" in other_player(earlier, hashes(engine))


@pytest.mark.parametrize("kind", ["shards", "tree", "match", "study"])
def test_an_evaluator_is_known_by_its_answers(kind, tmp_path):
    weights, path = tmp_path / "weights", tmp_path / kind

    def network(features):
        return np.ones((len(features), 9)), np.full(len(features), float(weights.read_text()))

    def run():
        if kind == "shards":
            playout.selfplay(TicTacToe(), network, path, games=2, simulations=4, workers=1)
        elif kind == "tree" and path.exists():
            playout.Tree.load(path, TicTacToe(), evaluator=network)
        elif kind == "tree":
            (tree := playout.Tree(TicTacToe(), evaluator=network)).search(simulations=4)
            tree.save(path)
        else:
            with ThreadPoolExecutor(1) as executor:
                common, search = {"games": 2, "record": path, "executor": executor}, {"evaluator": network}
                if kind == "match":
                    playout.match(TicTacToe(), search | {"simulations": 4}, "random", **common)
                else:
                    playout.study(TicTacToe(), simulations=4, ladder=0, search=search, **common)

    for value in ("0.5", "0.500001"):
        weights.write_text(value)
        run()
    weights.write_text("0.51")
    with pytest.raises(playout.PlayoutError, match=r"evaluator.*other answers"):
        run()


def test_an_evaluator_with_noise_is_known_by_its_code_and_weights():
    layer = types.SimpleNamespace(weights=np.ones(9))

    def network(features):
        return layer.weights + np.random.random((len(features), 9)), np.zeros(len(features))

    spec = {"simulations": 1, "evaluator": network}
    earlier = hashes(spec)
    assert other_player(earlier, hashes(spec)) is None
    layer.weights[3] = 2
    assert "layer has changed" in other_player(earlier, hashes(spec))
