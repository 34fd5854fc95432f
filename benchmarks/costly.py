"""python -m benchmarks.costly [quality] [overlap] [deadline]: costly steps, and searches inside a service.

`quality` counts calls, so it may run on a busy machine. The other two are timed.
"""

import argparse
import asyncio
import statistics
import time

import playout
from benchmarks.noisy_models import Refinement, TwentyFour
from playout.games import ConnectFour

FIRST_SEED = 1000  # the rule's constants were chosen on seeds below this
CALL_SECONDS = 0.1


class Searched(playout.Game):
    players, score_range = 1, (0, 1)
    costly = ("sample_move", "evaluate")

    def __init__(self, task):
        self.task, self.at = task, task.start

    def copy(self):
        twin = type(self)(self.task)
        twin.at = self.at
        return twin

    def sample_move(self, rng):
        return self.task.propose(self.at)

    def play(self, move):
        self.at = move

    def is_over(self):
        return self.task.is_over(self.at)

    def score(self, player):
        return self.task.judge(self.at)

    evaluate = score


def ours(task, calls, seed, **options):
    playout.search(Searched(task), calls=calls, seed=seed, **options)
    assert task.calls <= calls


def repeated_sampling(task, calls, seed):
    """Whole answers, each from the start. It pays the judge only where an answer cannot be checked."""
    while task.calls + max(task.steps, 2) <= calls:
        state = task.start
        for _ in range(task.steps):
            state = task.propose(state)
        task.judge(state)


def treequest(task, calls, seed, prior):
    """It has no finished positions, so a step from one starts a new attempt."""
    import numpy
    import treequest

    def generate(state):
        later = task.propose(task.start if state is None or task.is_over(state) else state)
        return later, task.judge(later)

    numpy.random.seed(seed)
    algorithm = treequest.ABMCTSA(dist_type=prior)
    tree = algorithm.init_tree()
    while task.calls + 2 <= calls and not getattr(task, "is_solved", False):
        tree = algorithm.step(tree, {"model": generate}, inplace=True)


METHODS = {
    "Playout": ours,
    "Playout, threads=8": lambda *given: ours(*given, threads=8),
    "Playout, selection=UCT()": lambda *given: ours(*given, selection=playout.UCT()),
    "repeated sampling": repeated_sampling,
    "AB-MCTS-A, Gaussian": lambda *given: treequest(*given, "gaussian"),
    "AB-MCTS-A, beta": lambda *given: treequest(*given, "beta"),
}


def quality(arguments):
    for kind, count in ((TwentyFour, arguments.tasks), (Refinement, arguments.tasks // 5)):
        for name, method in METHODS.items():
            scores = []
            for seed in range(FIRST_SEED, FIRST_SEED + count):
                method(task := kind(seed), arguments.calls, seed)
                scores.append(task.quality())
            error = statistics.stdev(scores) / count**0.5
            print(f"{kind.__name__:11} {name:25} {statistics.mean(scores):.3f} ± {error:.3f}", flush=True)


class Waiting(playout.Game):
    players, costly = 1, ("play", "evaluate")

    def __init__(self):
        self.steps = ()

    def moves(self):
        return range(4)

    def play(self, move):
        time.sleep(CALL_SECONDS)
        self.steps += (move,)

    def is_over(self):
        return False

    def score(self, player):
        return hash(self.steps) % 100 / 100

    def evaluate(self, player):
        time.sleep(CALL_SECONDS)
        return self.score(player)


class Awaiting(Waiting):
    costly = ("sample_move", "evaluate")

    async def sample_move(self, rng):
        await asyncio.sleep(CALL_SECONDS)
        return rng.random()

    def play(self, move):
        self.steps += (move,)

    async def evaluate(self, player):
        await asyncio.sleep(CALL_SECONDS)
        return self.score(player)


def overlap(arguments):
    def rate(game, threads):
        result = asyncio.run(playout.search_async(game(), calls=40 * threads, threads=threads))
        return result.calls / result.seconds

    for name, game in (("listed moves, def", Waiting), ("sampled moves, async def", Awaiting)):
        one, many = rate(game, 1), statistics.median(rate(game, 32) for _ in range(3))
        print(f"{name:25} {one:.1f} calls/s alone, {many:.0f} with 32 at once: {many / one:.1f}x", flush=True)


class Plain(playout.Game):
    """Thirty picks of a digit, which no search of a second can prove."""

    def __init__(self):
        self.picks = []

    def moves(self):
        return range(10)

    def play(self, move):
        self.picks.append(move)
        self.player = 1 - self.player

    def is_over(self):
        return len(self.picks) == 30

    def score(self, player):
        return sum(self.picks) % 2 == player


def deadline(arguments):
    async def lateness(game):
        due = time.monotonic() + 1

        async def answer():
            await playout.search_async(game(), deadline=due)
            return time.monotonic() - due

        return max(await asyncio.gather(*(answer() for _ in range(32))))

    for name, game in (("compiled", ConnectFour), ("plain", Plain), ("costly", Awaiting)):
        playout.search(game(), simulations=2)
        late = [1000 * asyncio.run(lateness(game)) for _ in range(5)]
        print(
            f"{name:9} the last of 32 is late by {statistics.median(late):.0f} ms, at worst {max(late):.0f}"
        )


SECTIONS = {section.__name__: section for section in (quality, overlap, deadline)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="default: all")
    parser.add_argument("--calls", type=int, default=200)
    parser.add_argument("--tasks", type=int, default=300)
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no section {unknown.pop()!r}; choose from {', '.join(SECTIONS)}")
    for section in arguments.sections or SECTIONS:
        SECTIONS[section](arguments)
