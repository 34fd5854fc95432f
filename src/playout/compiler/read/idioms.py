"""Two common shapes of code that can be compiled better than step by step."""

import operator
from collections.abc import Iterator
from typing import NamedTuple

from playout.compiler.read.graph import Block, Edge, Op

COUNTING = {"count_up": operator.add, "count_down": operator.sub}  # in `syntax.py`, and what they replace
_STEPS = (operator.add, operator.iadd, operator.sub, operator.isub)
# A counter that starts and moves by at most this would need 2**53 steps in one call to overflow.
_SMALL = 1 << 10
_MOST_JUMPS = 8  # that are followed, since jumps may go round in a circle


class Filter(NamedTuple):
    """A branch on one side of which an item is appended, and nothing else happens; see `emit/filters.py`."""

    side: int  # the index of the edge that leads to the append
    target: str  # the register of the list
    parts: tuple[str | Op, ...]  # of the item: registers, and operations that give constants
    is_tuple: bool

    @property
    def registers(self) -> Iterator[str]:
        return (part for part in self.parts if type(part) is str)


def mark_idioms(blocks: list[Block]) -> None:
    _mark_counters(blocks)
    for branch in (block.ops[-1] for block in blocks if block.ops[-1].name == "branch"):
        branch.detail = _filter_on(branch, 0) or _filter_on(branch, 1)


def _mark_counters(blocks: list[Block]) -> None:
    """Drop the overflow check of `count += 1` where it cannot fail, since it keeps LLVM from using a select.

    That is so for a variable which is only ever given small constants, and such steps.
    """
    ops = [op for block in blocks for op in block.ops]
    sources: dict[str, list[Op]] = {}
    for op in ops:
        for target in op.targets:
            sources.setdefault(target, []).append(op)

    def made_by(register: str, name: str) -> Op | None:
        found = sources.get(register, ())
        return found[0] if register[0] == "%" and len(found) == 1 and found[0].name == name else None

    def is_small(register: str) -> bool:
        constant = made_by(register, "constant")
        return constant is not None and type(constant.detail) is int and abs(constant.detail) <= _SMALL

    def step_of(variable: str, register: str) -> Op | None:
        step = made_by(register, "apply")
        if not (step and step.detail in _STEPS and is_small(step.arguments[1])):
            return None
        load = made_by(step.arguments[0], "load")
        return step if load and load.arguments == (variable,) else None

    for variable, assignments in sources.items():
        if variable[0] in "%$" or variable in blocks[0].live or {op.name for op in assignments} != {"move"}:
            continue
        steps = [step_of(variable, op.arguments[0]) for op in assignments if not is_small(op.arguments[0])]
        for step in filter(None, steps) if all(steps) else ():
            step.detail = "count_up" if step.detail in (operator.add, operator.iadd) else "count_down"


def _filter_on(branch: Op, side: int) -> Filter | None:
    edge = branch.edges[side]
    *ops, jump = edge.block.ops
    if jump.name != "jump" or not ops or edge.block.changed_in_loop is not None:
        return None
    if _destination(edge, jump.edges[0]) != _destination(branch.edges[1 - side]):
        return None
    made = {op.targets[0]: op for op in ops if op.name in ("load", "load_cell", "constant", "tuple")}
    append, others = ops[-1], [op for op in ops[:-1] if op not in made.values()]
    if append.name == "apply" and append.detail == "display_append" and not others:
        target, item = append.arguments
    elif append.name == "call" and len(append.arguments) == 2 and not append.detail and len(others) == 1:
        method, item = others[0], append.arguments[1]
        if (method.name, method.detail, method.targets) != ("attribute", "append", append.arguments[:1]):
            return None
        target = method.arguments[0]
    else:
        return None

    def source(register: str) -> str | Op:
        """Where a value comes from, in the registers of the block that branches."""
        op = made.get(register)
        if op and op.name in ("load", "load_cell"):
            register = op.arguments[0]
        elif op:
            return op
        return edge.renames.get(register, register)

    is_tuple = item in made and made[item].name == "tuple"
    parts, listed = tuple(map(source, made[item].arguments if is_tuple else [item])), source(target)
    if type(listed) is not str or any(type(part) is Op and part.name != "constant" for part in parts):
        return None
    # A value that is loaded and then dropped could still raise, if its variable is unbound.
    used = {target, item, *(made[item].arguments if is_tuple else ())}
    return Filter(side, listed, parts, is_tuple) if made.keys() <= used else None


def _destination(*edges: Edge) -> tuple[Block, dict[str, str]]:
    """The first block after some edges that does more than jump, and the sources of its live registers."""
    path = [*edges]
    while len(ops := path[-1].block.ops) == 1 and ops[0].name == "jump" and len(path) < _MOST_JUMPS:
        path.append(ops[0].edges[0])
    sources = {name: name for name in path[-1].block.live}
    for edge in reversed(path):
        sources = {name: edge.renames.get(source, source) for name, source in sources.items()}
    return path[-1].block, sources
