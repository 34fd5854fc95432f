"""Models that a seed fixes, and a look into the trees that use them."""

import dataclasses

import numpy as np

from playout.api.tree import session_of
from playout.arena.setups import Setups
from playout.contract.objective import NO_HORIZON, Objective
from playout.contract.traits import traits_of
from playout.cursors.compiled import inputs
from playout.cursors.compiled.rules import CompiledRules
from playout.engine.driver.trace import candidates
from playout.engine.driver.weights import Guide, Reader
from playout.engine.network.layout import BIAS, FIRST_UNIT, LEAK, UNITS
from playout.learning.model import Tuning
from playout.learning.run import trainer_for
from playout.learning.starts import Starts, over_all_deals
from playout.learning.survey import survey
from playout.native.structs import read
from playout.native.vectors import ONE

ROUNDS = 10


def machine_for(game):
    return CompiledRules(game, traits_of(game), Objective(0, 1.0, NO_HORIZON), for_model=True).walker(0)


def new_trainer(start, learners=2, resume=None, work=6.5):
    starts = Starts(Setups(over_all_deals(start), 0), resume)
    found = survey(starts.sample)
    return trainer_for(starts, found, [*range(1, learners + 1)], resume, work)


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


def outputs_of(table, heads, rows, side):
    wide = np.maximum(table[rows].sum(axis=0), 0)
    units = table[FIRST_UNIT + side * UNITS :][:UNITS] @ wide + heads[side, :UNITS]
    return wide, heads[side, UNITS:].reshape(-1, UNITS + 1) @ [*np.maximum(units, LEAK * units), 1]


def value_from_scratch(model, state, seat):
    """By the interpreter and NumPy, with no sums kept from other positions."""
    if state.is_over():
        return state.score(seat)
    reader, machine = Reader(Guide(model._weights)), machine_for(state)
    reader.attach(machine.cursor)
    inputs.report_inputs(state, machine.cursor, machine.build.facts)
    own, row_of = reader.inputs, {token % 2**64: row for row, token in enumerate(model._tokens.tolist())}
    found = [row_of.get((token + (own.mover << 8)) % 2**64) for token in read(own.tokens, own.count)]
    pairs = read(own.boards, 2 * own.board_count)
    for token, word in zip(pairs[::2], pairs[1::2], strict=True):
        if first := row_of.get((token + (own.mover << 8)) % 2**64):
            found += [first + bit for bit in range(64) if word >> bit & 1]
    table, scaling = np.rint(model._table.astype(float) * ONE) / ONE, model._scaling
    outputs = (
        scaling.mean
        + scaling.scale * outputs_of(table, model._heads, [BIAS, *filter(None, found)], own.mover)[1]
    )
    middle, reach = (scaling.highest + scaling.lowest) / 2, (scaling.highest - scaling.lowest) / 2
    values = middle + reach * np.tanh((outputs - middle) / reach)
    return (-values[0] if seat else values[0]) if model._declared["zero_sum"] else values[seat]
