"""One trial after another. Each plays a whole line, and counts as a simulation."""

from playout.contract.cursor import Fault
from playout.engine.optimise import annealing, learning
from playout.engine.optimise.lines import Problem
from playout.native.structs import view


def run(problem: Problem, method: int, is_annealer: int, trials: int, work: int) -> None:
    """Run trials until either count is used up, the target is reached, or there is a fault."""
    cursor, last_trial, last_work = problem.cursor, problem.trials + trials, problem.work + work
    cursor.fault = Fault.NONE
    while problem.trials < last_trial and problem.work < last_work and cursor.best_score < problem.target:
        if is_annealer:
            annealing.trial(problem, view(annealing.Annealer, method))
        else:
            learning.trial(problem, view(learning.PlayoutLearner, method))
        if cursor.fault:
            return
        problem.trials += 1
