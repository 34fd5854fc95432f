"""Catanatron for two: a state in dicts with formatted keys, and a board on networkx. Hands are open."""

import catanatron
from catanatron.game import TURNS_LIMIT

import playout

COLORS = catanatron.Color.RED, catanatron.Color.BLUE


class Wrapped(playout.Game):
    stochastic = True

    def __init__(self, engine=None):
        self.engine = engine or catanatron.Game([*map(catanatron.RandomPlayer, COLORS)], seed=3)

    @property
    def player(self):
        return self.engine.state.current_player_index

    def moves(self):
        return [*dict.fromkeys(self.engine.state.playable_actions)]

    def play(self, action):
        self.engine.execute(action, validate_action=False)

    def is_over(self):
        return self.engine.state.num_turns >= TURNS_LIMIT or self.engine.winning_color() is not None

    def score(self, player):
        return int(self.engine.state.colors[player] == self.engine.winning_color())
