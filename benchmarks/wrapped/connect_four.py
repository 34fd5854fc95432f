"""PettingZoo's Connect Four, without its wrappers."""

from pettingzoo.classic.connect_four import connect_four

import playout


class Wrapped(playout.Game):
    def __init__(self):
        self.env = connect_four.raw_env()
        self.env.reset()

    @property
    def player(self):
        return int(self.env.agent_selection == "player_1")

    def moves(self):
        mask = self.env.observe(self.env.agent_selection)["action_mask"]
        return [column for column in range(7) if mask[column]]

    def play(self, column):
        self.env.step(column)

    def is_over(self):
        return self.env.terminations["player_0"]

    def score(self, player):
        return self.env.rewards[f"player_{player}"]
