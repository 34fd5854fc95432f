"""Seeded searches whose visit counts no refactor may change.

After a change that is meant to alter the search, run this file to write the counts anew.
"""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
from connect4_lists import ListConnectFour
from isolation import Isolation
from mancala import Mancala
from peg_solitaire import PegSolitaire
from toys import Nim

import playout
from playout import games

SIGNATURE = Path(__file__).parents[1] / "data" / "signature.json"


def by_discs(features):
    """Exact in floating point, so that it answers alike on every machine."""
    columns = features.sum(axis=(1, 2))
    return columns / 8, (features[:, 0, :, 3] - features[:, 1, :, 3]).sum(axis=1) / np.float32(8)


CASES = {
    "tictactoe": (games.TicTacToe, 2000, {}),
    "connect4": (games.ConnectFour, 5000, {}),
    "connect4 uniform": (lambda: games.ConnectFour("uniform"), 5000, {}),
    "connect4 textbook": (
        games.ConnectFour,
        5000,
        {"selection": playout.UCT(c=1.4), "solve": False, "transpositions": False},
    ),
    "connect4 rave": (games.ConnectFour, 5000, {"selection": playout.RAVE()}),
    "connect4 puct": (games.ConnectFour, 5000, {"selection": playout.PUCT(noise=0.25)}),
    "connect4 gumbel": (games.ConnectFour, 2000, {"selection": playout.Gumbel()}),
    "connect4 evaluator": (games.ConnectFour, 1000, {"evaluator": by_discs}),
    "connect4 pruned": (games.ConnectFour, 60_000, {"memory": "1MB"}),
    "othello": (games.Othello, 2000, {}),
    "othello uniform": (lambda: games.Othello(playouts="uniform"), 2000, {}),
    "hex": (lambda: games.Hex(7, swap=True), 2000, {}),
    "gomoku": (games.Gomoku, 1000, {}),
    "go": (lambda: games.Go(9), 1000, {}),
    "go uniform": (lambda: games.Go(9, playouts="uniform"), 1000, {}),
    "pig": (lambda: games.Pig(players=3), 3000, {}),
    "2048": (games.Game2048, 1000, {}),
    "2048 discounted": (games.Game2048, 1000, {"discount": 0.9, "horizon": 20}),
    "kuhn poker": (games.KuhnPoker, 3000, {}),
    "random tree": (games.RandomTree, 500, {}),
    "mancala": (Mancala, 3000, {}),
    "connect4 on lists": (ListConnectFour, 3000, {}),
    "isolation": (Isolation, 2000, {}),
    "peg solitaire": (PegSolitaire, 2000, {}),
    "plain nim": (lambda: Nim(30), 1000, {}),
}


def signature_of(case):
    """The visits of the top three levels, after a search and again one move later."""
    make, simulations, options = CASES[case]
    tree, visits = playout.Tree(make(), seed=1, **options), []
    for _ in range(2):
        result = tree.search(simulations=simulations)
        level = [tree.root]
        for _ in range(3):
            level = [child for node in level for child in node.children]
            visits += [(str(node.move), node.visits) for node in level]
        tree.advance(result.moves[0].move)
    return hashlib.sha256(repr(visits).encode()).hexdigest()[:16]


@pytest.mark.parametrize("case", CASES)
def test_the_visits_are_as_recorded(case):
    assert signature_of(case) == json.loads(SIGNATURE.read_text())[case]


if __name__ == "__main__":
    SIGNATURE.write_text(json.dumps({case: signature_of(case) for case in CASES}, indent=2) + "\n")
