"""The loop that all threads of training run, on one network.

A step has two phases, each cut into tasks that go to whichever thread is free. In the first, a task plays a
few moves and adds up the slopes of a few samples. In the second, it moves a part of the weights along the
sum of all threads' slopes. So the number of threads changes how fast the steps come, and not what they are.
"""

from playout.contract.cursor import blame_rules
from playout.engine.network import actor
from playout.engine.network.descent import Descent, Slopes, add_slopes, descend
from playout.engine.network.samples import Sample, sample_at
from playout.engine.network.sums import forget_sums
from playout.engine.network.targets import Player, play_move
from playout.native.primitives import acquire, give_way, lock, prefetch, publish, unlock
from playout.native.region import CACHE_LINE
from playout.native.rng import draw_below
from playout.native.structs import FIELDS, Struct, address_of, struct

TASK_SAMPLES = 16
_PREFETCHED_LINES = 4


@struct
class Tasks(Struct):
    """The step under way. Python writes `is_paused` at any time, and the settings while all threads rest."""

    lock: int
    is_paused: int
    finished: int  # tasks of this step
    begun: int
    steps: int  # that are over
    sampling: int  # the number of tasks in the first phase
    descending: int  # and in the second
    moves: float  # that a task of the first phase plays


_PAUSED, _FINISHED = (FIELDS[Tasks][name].offset for name in ("is_paused", "finished"))


@struct
class Learner(Struct):
    """One thread of training. The first two are shared by all."""

    tasks: Tasks
    descent: Descent
    player: Player
    slopes: Slopes
    owed_moves: float  # the fraction of a move that earlier tasks have left unplayed
    summed_at: int  # the step whose weights the player's sums hold


def run(learner: Learner, count: int) -> None:
    """Do so many tasks, or stop at a pause. A fault in the game pauses all threads."""
    tasks = learner.tasks
    while count and not acquire(address_of(tasks) + _PAUSED):
        lock(address_of(tasks))
        task, finished, step = tasks.begun, tasks.finished, tasks.steps
        is_ready = task < tasks.sampling or (finished >= tasks.sampling and task < _task_count(tasks))
        tasks.begun += is_ready
        unlock(address_of(tasks))
        if not is_ready:
            _wait(tasks, finished)
        elif task < tasks.sampling and learner.descent.entropy_bonus:
            _act(learner)
        elif task < tasks.sampling:
            _play(learner, step)
            _sample(learner)
        else:
            descend(learner.descent, task - tasks.sampling, tasks.descending)
        if is_ready:
            _finish(tasks)
            count -= 1


def _task_count(tasks: Tasks) -> int:
    return tasks.sampling + tasks.descending


def _wait(tasks: Tasks, finished: int) -> None:
    while acquire(address_of(tasks) + _FINISHED) == finished and not acquire(address_of(tasks) + _PAUSED):
        give_way()


def _finish(tasks: Tasks) -> None:
    lock(address_of(tasks))
    is_last = tasks.finished + 1 == _task_count(tasks)
    if is_last:
        tasks.begun, tasks.steps = 0, tasks.steps + 1
    publish(address_of(tasks) + _FINISHED, 0 if is_last else tasks.finished + 1)
    unlock(address_of(tasks))


def _play(learner: Learner, step: int) -> None:
    tasks, player = learner.tasks, learner.player
    if learner.summed_at != step:
        learner.summed_at = step
        forget_sums(player.activations)
    learner.owed_moves += tasks.moves
    while learner.owed_moves >= 1 and not acquire(address_of(tasks) + _PAUSED):
        learner.owed_moves -= 1
        if not play_move(player):
            _fail(learner)


def _act(learner: Learner) -> None:
    """A policy learns only from what it has just played, so its samples give their slopes once."""
    for _ in range(TASK_SAMPLES):
        if not actor.decide(learner.player, learner.descent, learner.slopes):
            _fail(learner)
            return


def _fail(learner: Learner) -> None:
    blame_rules(learner.player.start.cursor)
    publish(address_of(learner.tasks) + _PAUSED, True)


def _sample(learner: Learner) -> None:
    player = learner.player
    if player.ring.made == player.ring.pending:
        return
    coming = _draw_sample(player)
    for _ in range(TASK_SAMPLES):
        sample, coming = coming, _draw_sample(player)
        add_slopes(learner.descent, learner.slopes, player.activations, player.ring, sample)


def _draw_sample(player: Player) -> Sample:
    """One of those that have their targets. The oldest is left out, since the next takes its place."""
    ring = player.ring
    ready = min(ring.made, ring.room - 1) - ring.pending
    sample = sample_at(ring, ring.made - ring.pending - 1 - draw_below(player.rng, ready))
    for line in range(_PREFETCHED_LINES):
        prefetch(address_of(sample) + CACHE_LINE * line)
    return sample
