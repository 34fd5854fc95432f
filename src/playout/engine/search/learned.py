"""A learned model's part in a search: a leaf's value, and a new node's priors."""

from playout.engine.network.layers import write_priors, write_values
from playout.engine.network.layout import Activations
from playout.engine.tree.state import Worker
from playout.native.structs import view


def value_leaf(worker: Worker) -> None:
    """Write the model's value to the cursor's scores, blended with the playout's if there was one."""
    activations = view(Activations, worker.model)
    if activations.playout_share < 1 and not activations.inputs.is_idle:
        write_values(activations, worker.values)
        blend(worker, activations)


def blend(worker: Worker, activations: Activations) -> None:
    """Move the playout's scores, in the cursor, towards the model's, in the worker's `values`."""
    scores, share = worker.cursor.scores, activations.playout_share
    for seat in range(worker.cursor.players):
        value = worker.values[seat]
        scores[seat] = value + share * (scores[seat] - value) if share else value


def give_priors(worker: Worker) -> None:
    write_priors(view(Activations, worker.model), worker.cursor)
