"""The classes of `queue`, as a game's own path-finding uses them: filled and emptied by one thread."""

import collections
import heapq
import queue
from typing import Any

from playout.compiler.runtime.primitives import expanded, group, hand_over, implements, replaces


@implements(queue.Queue, queue.SimpleQueue)
class Queue:
    queue: Any

    @expanded
    def qsize(self) -> int:
        return len(self.queue)

    @expanded
    def empty(self) -> bool:
        return not self.queue

    @expanded
    def full(self) -> bool:
        return False

    @expanded
    def put(self, item: Any, block: Any = True, timeout: Any = None) -> None:
        if isinstance(self, queue.PriorityQueue):
            heapq.heappush(self.queue, item)
        else:
            self.queue.append(item)

    @expanded
    def get(self, block: Any = True, timeout: Any = None) -> Any:
        if not self.queue or timeout is not None:
            hand_over()
        if isinstance(self, queue.PriorityQueue):
            return heapq.heappop(self.queue)
        return self.queue.pop() if isinstance(self, queue.LifoQueue) else self.queue.popleft()

    @expanded
    def put_nowait(self, item: Any) -> None:
        self.put(item)

    @expanded
    def get_nowait(self) -> Any:
        return self.get()


def _register(cls: type, container: type) -> None:
    @replaces(cls)
    @expanded
    def make(maxsize: Any = 0) -> Any:
        if maxsize > 0:
            hand_over("a queue with a maxsize")
        return group(cls, queue=container())


_register(queue.Queue, collections.deque)
_register(queue.SimpleQueue, collections.deque)
_register(queue.LifoQueue, list)
_register(queue.PriorityQueue, list)
