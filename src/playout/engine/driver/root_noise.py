"""Python's handle on the random numbers that a rule draws for the root's moves."""

from playout.contract.validation import MOST_MOVES
from playout.engine.tree.state import DRAWS_SALT, RootDraws
from playout.native.workspace import Floorplan, Workspace

_FLOORPLAN = Floorplan(RootDraws, {}, dict.fromkeys(("numbers", "counts", "values"), 8 * MOST_MOVES))


class RootNoise:
    def __init__(self, edges: int, seed: int) -> None:
        self._workspace = Workspace(_FLOORPLAN) if edges else None
        self.record = self._workspace.record if self._workspace else RootDraws()
        self.record.seed, self.record.room = seed ^ DRAWS_SALT, edges
