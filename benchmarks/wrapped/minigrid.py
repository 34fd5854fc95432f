"""MiniGrid's room with a door and a key: a grid of objects, and a partial view drawn in each step."""

from minigrid.envs import DoorKeyEnv

from benchmarks.wrapped._episodes import Episode

OPTIONS = {"optimize": False}


class Wrapped(Episode):
    def __init__(self):
        super().__init__(DoorKeyEnv(size=5, max_steps=100))
