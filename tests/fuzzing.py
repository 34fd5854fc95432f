"""Feeds one of Playout's readers damaged input: python tests/fuzzing.py READER CASES [SEED]

Each case has to end in a result or a clear error, within the limits below. Counts of both are printed.
"""

import faulthandler
import functools
import hashlib
import io
import json
import random
import re
import sys
import threading
import warnings
from fractions import Fraction
from pathlib import Path

import numpy as np

import playout
from playout.cli.contestants import _read_player
from playout.cli.failures import UsageError
from playout.cli.positions import set_up
from playout.cli.specs import load_game
from playout.games import ConnectFour, Go, KuhnPoker, Pig, TicTacToe
from playout.go.gtp import commands
from playout.go.gtp.channel import Channel
from playout.go.gtp.serving import serve
from playout.viewer import messages
from playout.viewer.game_tab import GameTab
from playout.viewer.options import ViewerOptions

CASE_SECONDS = 90  # compiling included
MOST_BYTES = 3 << 30
CLEAR = UsageError, playout.PlayoutError, messages.BadMessageError

ODD = [
    *("", "0", "-1", "1.5", "1e308", "1e999", "-1e999", "nan", "inf", "9" * 30, "9" * 5000, "0x10", "1_0"),
    *("1j", "true", "null", "None", "[]", "{}", "()", "[1]", "'a'", '"', "b'a'", "...", "(" * 300),
    *("[" * 300, "-" * 3000, "\0", "\n", "\t", " ", "\\", "\ufeff", "\udc80", "é", "²", "٣", "碁"),
    *("~", "~nobody-at-all", "%s", "{0}", ":", ",", "=", ";", ".", ")", "]", "a" * 300, "pass", "z99"),
]
TOKEN = re.compile(r"[\w.+-]+|.", re.DOTALL)


def damage(rng, text):
    tokens = TOKEN.findall(text)
    for _ in range(rng.choice([0, 1, 1, 1, 2, 3])):
        at = rng.randrange(len(tokens))
        tokens[at : at + rng.choice([0, 1, 1, 1])] = [rng.choice(rng.choice([ODD, ODD, tokens]))]
    return "".join(tokens)


def moves(rng):
    game, line = rng.choice(
        [
            ("connect4", "4453"),
            ("tictactoe", "4, 0, 8"),
            ("go:size=9", "e5 C3 pass g7"),
            ("hex:swap=true", "f6 swap c3"),
            ("othello", "d3 c3"),
            ("gomoku", "h8 h9"),
            ("pig", "roll 4 hold"),
        ]
    )
    assert str(set_up(game, damage(rng, line)))


def games(rng):
    spec = rng.choice(
        [
            "go:size=9,komi=7.5,handicap=2,playouts=uniform",
            "hex:size=7,swap=true",
            "pig:players=3,goal=50",
            "randomtree:bias=0.3,depth=11,seed=4",
            "connect4:playouts=uniform",
            "playout.games:Othello",
            "kuhn",
            "~/none.py:Game",
            "none.sgf:move=3",
        ]
    )
    state = load_game(damage(rng, spec))
    assert str(state) and not state.is_over()


def players(rng):
    spec = rng.choice(
        [
            "simulations=10,c=1.4,threads=2,solve=false",
            "seconds=0.1,memory=64MB,final=mean,playouts=uniform",
            "simulations=5,selection=puct,discount=1,horizon=3",
            "simulations=5,selection=gumbel,transpositions=true,batch=4",
            "minimax:depth=3",
            "gtp:engine --level 'a b'",  # read, and never started
            "random",
        ]
    )
    assert _read_player(damage(rng, spec), ConnectFour(), lambda own: load_game("connect4", own))


RECORD = (
    "(;GM[1]FF[4]CA[UTF-8]SZ[9]KM[6.5]HA[2]AB[cc][gg]AW[aa:ab];W[ee]C[a\\]b](;AE[aa]PL[B];B[];W[tt])(;B[dd]))"
)


def records(rng):
    Path("game.sgf").write_bytes(damage(rng, RECORD).encode(errors="surrogateescape"))
    assert str(load_game("game.sgf"))


LINES = [
    *("play b e5", "7 play white C3", "play w pass", "genmove b", "reg_genmove w", "undo", "komi 7.5"),
    *("boardsize 9", "clear_board", "fixed_handicap 3", "place_free_handicap 12", "set_free_handicap c3 g7"),
    *("time_settings 60 5 1", "kgs-time_settings byoyomi 60 5 3", "kgs-time_settings canadian 60 5 3"),
    *("time_left b 30 0", "final_score", "final_status_list dead", "loadsgf game.sgf 2", "showboard"),
    *("lz-analyze b interval 10", "lz-genmove_analyze w 10", "kgs-genmove_cleanup b", "get_komi"),
]


def gtp(rng):
    Path("game.sgf").write_text(RECORD)
    lines = [damage(rng, line) for line in rng.choices(LINES, k=8)]
    source = "\n".join([*lines, "99 name"]).encode(errors="surrogateescape")
    channel = Channel(io.BytesIO(source), sink := io.BytesIO())
    settings = commands.Settings(Go, lambda state: playout.Tree(state, seed=1), simulations=5)
    serve(commands.Commands(Go(9), settings, channel), channel)
    replies = sink.getvalue().decode()
    assert replies.endswith("=99 Playout\n\n") and "internal error" not in replies, replies
    if "syntax error" in replies:
        raise UsageError


def trees(rng):
    state, rules = rng.choice([(ConnectFour(), 4), (Pig(goal=20), 4), (KuhnPoker(), 1)])
    selection = rng.choice([playout.UCT(), playout.RAVE(), playout.PUCT(noise=0.2), playout.Gumbel()][:rules])
    tree = playout.Tree(state, selection=selection, seed=rng.getrandbits(30))
    tree.search(simulations=40)
    tree.save("tree")
    damage_container(rng, Path("tree"))
    assert str(playout.Tree.load("tree", state).search(simulations=400))


class Story(playout.Game):
    """A costly game that can go on from whatever a damaged file leaves in its position."""

    players, costly, told = 1, True, ""

    def sample_move(self, rng):
        return rng.integers(4), "word", Fraction(1, 3)

    def play(self, move):
        self.told, self.notes = f"{self.told!s:.99}.", {"last": [move, b"x", {0.5}, np.eye(2)]}

    def is_over(self):
        return len(str(self.told)) > 3

    def score(self, player):
        return 1

    def evaluate(self, player):
        return 0.5


def checkpoints(rng):
    tree = playout.Tree(Story(), seed=rng.getrandbits(30))
    tree.search(calls=40)
    tree.save("checkpoint")
    damage_container(rng, Path("checkpoint"), header_share=0.9)
    tree = playout.Tree.load("checkpoint", Story())
    assert str(tree.search(calls=40, simulations=100)) and tree.top(3) and tree.to_text()
    tree.save("checkpoint")


@functools.cache
def learned():
    return playout.learn(Pig(goal=20), seconds=0.1, seed=0)


def models(rng):
    learned().save("model")
    damage_container(rng, Path("model"))
    model = playout.Model.load("model")
    assert str(model.strength)
    assert str(playout.search(Pig(goal=20), evaluator=model, simulations=40))


def strategies(rng):
    Path("strategy").write_bytes((Path(__file__).parent / "data" / "kuhn-1.strategy").read_bytes())
    damage_container(rng, Path("strategy"), header_share=0.8)
    strategy = playout.Strategy.load("strategy")
    assert str(strategy) and strategy._repr_html_()
    assert playout.exploitability(KuhnPoker(), strategy) >= 0
    assert str(playout.Strategy.load("strategy", KuhnPoker()))


def damage_container(rng, path, header_share=0.5):
    """The checksum is made right again, or it would catch everything."""
    data = path.read_bytes()[:-32]
    end = 32 + int.from_bytes(data[20:24], "little")
    header, nodes = data[32:end], bytearray(data[end:])
    if rng.random() < header_share:
        header = damage(rng, header.decode()).encode(errors="surrogateescape")
    else:
        at = rng.randrange(len(nodes))
        nodes[at] = rng.choice([0, 1, 127, 255, nodes[at] ^ 1 << rng.randrange(8)])
    data = data[:20] + len(header).to_bytes(4, "little") + data[24:32] + header + nodes
    path.write_bytes(data + hashlib.sha256(data).digest())


MESSAGES = [
    *({"type": name} for name in ("run", "pause", "step_phase", "step_simulation")),
    *({"type": name} for name in ("restart", "reseed", "undo", "resign")),
    {"type": "review", "ply": 1},
    {"type": "review_by", "plies": -1},
    {"type": "play_named", "name": "4"},
    *({"type": "set_mode", "mode": mode} for mode in messages.MODES),
    *({"type": name, "pane": 1, "node": 2} for name in ("open", "inspect")),
    *({"type": "play", "turn": turn, "move": 1} for turn in range(3)),
    {"type": "play_typed", "turn": 0, "text": "1"},
    {"type": "set_speed", "speed": 5},
    {"type": "set_c", "pane": 0, "c": 1e300},
    {"type": "set_loop", "loop": True, "limit": 2},
    {"type": "set_budget", "nodes": 20},
    {"type": "set_seat", "seat": 1},
    {"type": "set_seconds", "seconds": 0.001},
]


def viewer(rng):
    tab = GameTab(ViewerOptions(rng.choice([TicTacToe(), Pig(goal=20), KuhnPoker()]), seed=1, seconds=0.001))
    for last, message in enumerate(rng.choices(MESSAGES, k=12), -11):
        try:
            name, arguments = messages.parse(
                damage(rng, json.dumps(message)) if last % 2 == 0 else json.dumps(message)
            )
            getattr(tab, name)(**arguments)
        except messages.BadMessageError:
            if last == 0:
                raise
        if tab.running:
            tab.work(0.001, threading.Event())
        json.dumps(tab.describe(), allow_nan=False)


READERS = {
    reader.__name__: reader
    for reader in (moves, games, players, records, gtp, trees, checkpoints, models, strategies, viewer)
}


def main(name, cases, first="0"):
    if sys.platform == "linux":  # no other system enforces this limit
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    faulthandler.enable()
    warnings.simplefilter("error")
    counts = {"read": 0, "refused": 0, "failed": 0}
    for seed in range(int(first), int(first) + int(cases)):
        faulthandler.dump_traceback_later(CASE_SECONDS, exit=True)
        try:
            READERS[name](random.Random(seed))
            counts["read"] += 1
        except CLEAR:
            counts["refused"] += 1
        except Exception as error:
            counts["failed"] += 1
            print(f"seed {seed}: {error!r:.300}", file=sys.stderr)
    print(json.dumps(counts))


if __name__ == "__main__":
    main(*sys.argv[1:])
