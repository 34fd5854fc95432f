"""Costly games that count their calls, and whose answers never repeat."""

import asyncio
import collections
import itertools
import random
import threading
import time
import zlib

import playout


class Outage(Exception):
    pass


class Model:
    """Stands for a server. `answered` counts by member and position."""

    def __init__(self, pause=0.0, failing=0.0):
        self.pause, self.failing = pause, failing
        self.answered, self.begun = collections.Counter(), 0
        self.under_way = self.most_under_way = 0
        self.loops = set()
        self._lock, self._luck, self._serial = threading.Lock(), random.Random(0), itertools.count()

    @property
    def repeats(self):
        return [call for call, count in self.answered.items() if count > 1 and call[0] != "sample_move"]

    def _begin(self):
        with self._lock:
            self.begun += 1
            self.under_way += 1
            self.most_under_way = max(self.most_under_way, self.under_way)

    def _leave(self):
        with self._lock:
            self.under_way -= 1

    def _answer(self, call):
        with self._lock:
            if self._luck.random() < self.failing:
                raise Outage
            self.answered[call] += 1
            return next(self._serial)

    def ask(self, *call):
        self._begin()
        time.sleep(self.pause)
        self._leave()
        return self._answer(call)

    async def ask_async(self, *call):
        self._begin()
        self.loops.add(asyncio.get_running_loop())
        try:
            await asyncio.sleep(self.pause)
        finally:
            self._leave()
        return self._answer(call)


def worth(text):
    return zlib.crc32(text.encode()) % 1000 / 1000


class Unjudged(playout.Game):
    players, costly, length = 1, True, 8
    model = None

    def __init__(self):
        self.path, self.text = (), ""

    def moves(self):
        self.model.ask("moves", self.path)
        return ["a", "b", "c"]

    def play(self, move):
        self.text += f"{self.model.ask('play', (*self.path, move))} "
        self.path += (move,)

    def is_over(self):
        self.model.ask("is_over", self.path)
        return len(self.path) == self.length

    def score(self, player):
        self.model.ask("score", self.path, player)
        return worth(self.text)


class Essay(Unjudged):
    def evaluate(self, player):
        self.model.ask("evaluate", self.path, player)
        return worth(self.text)


class Drafts(Essay):
    """It never ends."""

    length = None

    def sample_move(self, rng):
        return f"draft {self.model.ask('sample_move', self.path)}"


class AsyncEssay(Essay):
    async def moves(self):
        await self.model.ask_async("moves", self.path)
        for move in "abc":
            yield move

    async def play(self, move):
        self.text += f"{await self.model.ask_async('play', (*self.path, move))} "
        self.path += (move,)

    async def is_over(self):
        await self.model.ask_async("is_over", self.path)
        return len(self.path) == self.length

    async def score(self, player):
        await self.model.ask_async("score", self.path, player)
        return worth(self.text)

    async def evaluate(self, player):
        await self.model.ask_async("evaluate", self.path, player)
        return worth(self.text)


class AsyncDrafts(AsyncEssay):
    length = None

    async def sample_move(self, rng):
        return f"draft {await self.model.ask_async('sample_move', self.path)}"


def with_model(game, **settings):
    """A class of the same name with a model of its own, and that model."""
    model = Model(**settings)
    return type(game.__name__, (game,), {"model": model}), model


def texts(node):
    """Of all the positions below a node, by their paths."""
    found = {node.state.path: node.state.text}
    for child in node.children:
        found |= texts(child)
    return found
