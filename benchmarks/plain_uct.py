"""A plain UCT that needs no Playout, so that PyPy can run it: the peer in `benchmarks.pypy`.

Its arguments are a module, a class and a number of simulations. For each line of input it runs one search,
and prints the simulations a second.
"""

import enum
import importlib
import math
import random
import sys
import time
import types
from pathlib import Path

ATOMS = (int, float, str, tuple, frozenset, type(None), enum.Enum)
DEALING = Path(__file__).parents[1] / "src" / "playout" / "contract" / "dealing.py"


class Rng(random.Random):
    integers = random.Random.randrange


RNG = Rng()


def playouts_deal():
    """Hearts calls it, so it is part of the rules. This PyPy's ints have no `bit_count`."""
    source = DEALING.read_text().replace("choice.bit_count()", "bin(choice).count('1')")
    sys.modules["playout.native.rng"], names = types.SimpleNamespace(Rng=Rng), {}
    exec(f"from __future__ import annotations\n{source}", names)
    return names["deal"]


def copy(value, made):
    """Several times quicker than `deepcopy`, which would hold the peer back."""
    if isinstance(value, ATOMS):
        return value
    if id(value) not in made:
        if isinstance(value, list):
            made[id(value)] = [copy(item, made) for item in value]
        elif isinstance(value, (set, dict)):
            twin = made[id(value)] = value.copy()
            for key in value if isinstance(value, dict) else ():
                twin[key] = copy(value[key], made)
        else:
            twin = made[id(value)] = object.__new__(type(value))
            names = value.__slots__ if hasattr(value, "__slots__") else vars(value)
            for name in names:
                object.__setattr__(twin, name, copy(getattr(value, name), made))
    return made[id(value)]


class Node:
    def __init__(self):
        self.children, self.visits, self.total = {}, 0, 0.0

    def choose(self, labels):
        """The place among `labels` of the move to try."""
        log, best, best_score = math.log(self.visits or 1), 0, -math.inf
        for place, label in enumerate(labels):
            child = self.children.get(label)
            if child is None:
                self.children[label] = Node()
                return place
            score = child.total / child.visits + math.sqrt(2 * log / child.visits)
            if score > best_score:
                best, best_score = place, score
        return best


def search(position, simulations):
    root, is_hidden = Node(), hasattr(position, "resample")
    moves_vary = is_hidden or getattr(position, "stochastic", False)
    for _ in range(simulations):
        state, node, path = copy(position, {}), root, []
        if is_hidden:
            state.resample(state.player, RNG)
        while (node is root or node.visits) and not state.is_over():
            moves = list(state.moves())
            labels = moves if moves_vary else range(len(moves))
            place = node.choose(labels)
            node = node.children[labels[place]]
            path.append((node, state.player))
            state.play(moves[place])
        while not state.is_over():
            state.play(random.choice(list(state.moves())))
        scores = [state.score(player) for player in range(state.players)]
        root.visits += 1
        for node, mover in path:
            node.visits += 1
            node.total += scores[mover]


if __name__ == "__main__":
    game = type("Game", (), {"players": 2, "player": 0})
    sys.modules["playout"] = types.SimpleNamespace(Game=game, Rng=Rng, deal=playouts_deal())
    start, count = getattr(importlib.import_module(sys.argv[1]), sys.argv[2])(), int(sys.argv[3])
    for _ in sys.stdin:
        started = time.perf_counter()
        search(start, count)
        print(count / (time.perf_counter() - started), flush=True)
