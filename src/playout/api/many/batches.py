"""A crowd's part of an evaluator's batches."""

from playout.api.many.crowds import Crowd
from playout.api.many.results import name_position
from playout.engine.driver.lanes import Lane


class CrowdsLane(Lane):
    def __init__(self, crowd: Crowd) -> None:
        super().__init__(crowd.forest)
        self._crowd, self._gather = crowd, self.kernel("gather_many")

    def gather(self) -> None:
        forest = self.forest
        try:
            if not self._gather(forest.address, self.leaves.address):
                forest.thread_of(forest.current).fail()
        except Exception as error:
            name_position(error, self._crowd.indices[forest.current])
            raise
        forest.thread.walker.raise_interruption()
