"""`if test: moves.append(move)`, and a comprehension's `if`, compiled without a branch.

Whether a square is free is as good as random, and a mispredicted branch costs more than the rest of the
loop's round. So the item is always written after the list's end, and the test is added to the list's size.
"""

import types

from playout.compiler.emit.builder import Value
from playout.compiler.emit.frames import FrameWriter
from playout.compiler.infer.kinds import BOOL, UNBOUND, HeapKind, Kind, exact
from playout.compiler.read.idioms import Filter
from playout.compiler.runtime import lists

_DEEPEST_PART = 2  # tuples within tuples, in a part of the item


def append_if(w: FrameWriter, test: Value, found: Filter) -> bool:
    """Write the append, if that is harmless when the test fails. The caller then takes the other edge."""
    target = w[found.target].kind
    if test.kind != BOOL or test.narrowing or type(target) is not HeapKind or target.python is not list:
        return False
    if target.facts.is_constant or not all(_is_at_hand(w[name].kind) for name in found.registers):
        return False
    parts = [w[part] if isinstance(part, str) else w.constant(part.detail) for part in found.parts]
    item = w.group(tuple, parts) if found.is_tuple else parts[0]
    wanted = test if found.side == 0 else Value(BOOL, w.negate(test.part))
    w.call(lists.push_if, w[found.target], item, wanted)
    return True


def _is_at_hand(kind: Kind) -> bool:
    """Whether reading a variable of this kind can neither fail nor make a tuple nest without end."""
    depth = max(getattr(member, "depth", 0) for member in kind.members)
    is_cell = kind.python is types.CellType
    return UNBOUND not in kind.members and kind == exact(kind) and not is_cell and depth <= _DEEPEST_PART
