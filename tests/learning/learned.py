"""Models that a seed fixes, and a look into the trees that use them."""

import dataclasses

from playout.api.tree import session_of
from playout.arena.setups import Setups
from playout.contract.inputs import Reading
from playout.contract.objective import NO_HORIZON, Objective
from playout.contract.validation import traits_of
from playout.cursors.compiled.rules import CompiledRules
from playout.engine.driver.trace import candidates
from playout.learning.model import Tuning
from playout.learning.starts import Starts
from playout.learning.survey import survey
from playout.learning.trainer import Trainer

ROUNDS = 10


def machine_for(game):
    return CompiledRules(game, traits_of(game), Objective(0, 1.0, NO_HORIZON), for_model=True).walker(0)


def new_trainer(start, learners=2, resume=None, work=6.5):
    starts = Starts(Setups(start, 0))
    found = survey(starts.sample)
    return Trainer(starts, found, [*range(1, learners + 1)], resume or Reading(found.forms), work)


def train(trainer, steps, rounds=ROUNDS):
    for number in range(rounds):
        trainer.train_by_steps(steps // rounds, number / rounds)


def trained(start, steps, tuning=Tuning("UCT", 0.2), learners=2, rounds=ROUNDS):  # noqa: B008
    """Each step learns from 96 samples."""
    train(trainer := new_trainer(start, learners), steps, rounds)
    return dataclasses.replace(trainer.model(tuning), _origin=trainer._starts.origin)


def first_values(tree):
    """Before any simulation: the minimax value of each of the root's moves, for the player who chooses."""
    store = session_of(tree).store
    return {store.rules.move(one.move): one.later_mean for one in candidates(store, store.root, untried=True)}
