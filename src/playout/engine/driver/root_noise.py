"""Python's handle on the random numbers that a rule draws for the root's moves."""

from playout.engine.tree.state import RootDraws
from playout.native.region import Region

_SALT = 0x2545F4914F6CDD1D  # keeps these draws apart from the search's own


class RootNoise:
    def __init__(self, edges: int, seed: int) -> None:
        self.record = RootDraws(seed=seed ^ _SALT, room=edges)
        if not edges:
            return
        self._numbers = Region(3 * 8 * edges)
        for place, name in enumerate(("numbers", "counts", "values")):
            setattr(self.record, name, self._numbers.address + 8 * edges * place)
