"""`pickle.loads(pickle.dumps(value))`, the usual quick way to copy, compiled as `copy.deepcopy`."""

import copy
import pickle
from typing import Any

from playout.compiler.emit.builder import Value
from playout.compiler.emit.frames import FrameWriter
from playout.compiler.infer.classes import is_compilable
from playout.compiler.infer.kinds import Constant, reachable_from
from playout.compiler.read.bytecode import graph_of
from playout.compiler.read.graph import Op


class _Pickled:
    """What passes from the one call to the other. No other code can see it."""


def _is(value: Value, function: Any) -> bool:
    return type(value.kind) is Constant and value.kind.value is function


def round_trip(w: FrameWriter, op: Op, values: list[Value]) -> Value | None:
    """The result of a call that is either half of the idiom, and otherwise None."""
    if len(values) == 2 and values[1].kind.python is _Pickled:
        return w.call(copy.deepcopy, *w.items(values[1]))
    if not _is(values[0], pickle.dumps) or len(values) - len(op.detail) < 2:
        return None
    ops = graph_of(w.frame.source.code)[w.frame.rank].ops
    later = ops[ops.index(op) + 1]
    if (
        later.name != "call"
        or later.arguments[1:] != op.targets
        or not _is(w[later.arguments[0]], pickle.loads)
    ):
        return None
    nodes = reachable_from(values[1].kind.general).values()
    for slot in (slot for node in nodes for slot in (node.facts.new_slots, *node.facts.slots.values())):
        slot.read(w.version)
    # Pickling ignores `__deepcopy__`.
    has_hook = any(is_compilable(getattr(node.python, "__deepcopy__", None)) for node in nodes)
    return None if has_hook else w.group(_Pickled, values[1:2])
