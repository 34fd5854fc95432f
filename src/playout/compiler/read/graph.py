"""A function as blocks of operations on named registers, the same in every version of Python.

A register is a variable, by its own name; a temporary, such as `%1`; or a place on the stack, such as `$0`.
"""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

RAISED = "$raised"  # on an edge to a handler: the exception
_CONSULTING = ("get", "items", "start_loop", operator.getitem, operator.contains, operator.not_, bool)


@dataclass(slots=True)
class Edge:
    block: "Block"
    renames: dict[str, str]  # the target's stack registers, and those that fill them


@dataclass(slots=True, eq=False)
class Op:
    """`emit/operations.py` has a function for each `name`. A block's last operation has its `edges`."""

    name: str
    targets: tuple[str, ...]
    arguments: tuple[str, ...]
    detail: Any
    line: int
    handler: Edge | None = None
    edges: tuple[Edge, ...] = ()


@dataclass(slots=True, eq=False)
class Block:
    ops: list[Op] = field(default_factory=list)
    live: frozenset[str] = frozenset()  # the registers whose values on entry may still be read
    rank: int = 0  # its place in the graph's order
    changed_in_loop: frozenset[str] | None = None  # None unless a loop comes back here
    loop_end: int = -1  # the rank of that loop's last block
    can_finish: bool = False  # some path returns or yields. As a handler, it may swallow its exception

    def edges(self) -> Iterator[Edge]:
        yield from self.ops[-1].edges
        yield from (op.handler for op in self.ops if op.handler)

    def successors(self) -> Iterator["Block"]:
        return (edge.block for edge in self.edges())


def analyse(entry: Block, cells: dict[str, bool]) -> list[Block]:
    """The blocks, each after all that lead to it other than by a loop.

    `cells` are the variables that inner functions use, and whether one of those assigns it.
    """
    blocks = _in_order(entry)
    _drop_needless_cells(blocks, cells)
    _find_live_registers(blocks)
    _find_loops(blocks)
    _find_ways_to_finish(blocks)
    return blocks


def is_only_consulted(blocks: list[Block], mapping: str) -> bool:
    """Whether a `**` parameter is only read or passed on with `**`, so that no dict need be made for it."""
    ops = [op for block in blocks for op in block.ops]
    names = {mapping, *(op.targets[0] for op in ops if op.name == "load" and op.arguments == (mapping,))}
    return not any(names & {*edge.renames.values()} for op in ops for edge in op.edges) and all(
        op.name in ("load", "branch")
        or (
            op.name == "keywords"
            and all(key is None for key, one in zip(op.detail, op.arguments, strict=True) if one in names)
        )
        or (
            op.name in ("attribute", "apply") and op.detail in _CONSULTING and not names & {*op.arguments[1:]}
        )
        for op in ops
        if names & {*op.arguments}
    )


def _in_order(entry: Block) -> list[Block]:
    """The blocks in reverse postorder, each given its rank."""
    finished, seen, path = [], {entry}, [(entry, [*entry.successors()])]
    while path:
        block, waiting = path[-1]
        if not waiting:
            finished.append(path.pop()[0])
        elif (successor := waiting.pop()) not in seen:
            seen.add(successor)
            path.append((successor, [*successor.successors()]))
    finished.reverse()
    for rank, block in enumerate(finished):
        block.rank = rank
    return finished


def _drop_needless_cells(blocks: list[Block], cells: dict[str, bool]) -> None:
    """A variable that is never assigned once it has been captured is captured by value."""
    for name, assigned_inside in cells.items():
        if assigned_inside or _is_assigned_after_capture(blocks, name):
            continue
        for op in (op for block in blocks for op in block.ops if op.detail is not None):
            if op.name == "make_cell" and op.detail == name:
                op.name = "move"
            elif op.name == "store_cell" and op.detail == name:
                op.name, op.targets, op.arguments = "move", (name,), op.arguments[1:]


def _is_assigned_after_capture(blocks: list[Block], name: str) -> bool:
    waiting = [
        (block, place)
        for block in blocks
        for place, op in enumerate(block.ops)
        if op.name == "capture" and op.detail == name
    ]
    seen: set[Block] = set()
    while waiting:
        block, place = waiting.pop()
        if any(op.name == "store_cell" and op.detail == name for op in block.ops[place:]):
            return True
        fresh = {*block.successors()} - seen
        seen |= fresh
        waiting += [(successor, 0) for successor in fresh]
    return False


def _needed(edge: Edge | None) -> set[str]:
    return {edge.renames.get(name, name) for name in edge.block.live} if edge else set()


def _live_before(block: Block, place: int) -> set[str]:
    live = {name for edge in block.ops[-1].edges for name in _needed(edge)}
    for op in reversed(block.ops[place:]):
        is_idle = op.name == "move" and op.targets[0] not in live
        live.difference_update(op.targets)
        live.update(() if is_idle else op.arguments, _needed(op.handler) if op.handler else ())
    return live - {RAISED}


def live_after(block: Block, op: Op) -> set[str]:
    """The registers that keep their values through an operation, and may be read afterwards."""
    return (_live_before(block, block.ops.index(op) + 1) - {*op.targets} | _needed(op.handler)) - {RAISED}


def _find_live_registers(blocks: list[Block]) -> None:
    changed = True
    while changed:
        changed = False
        for block in reversed(blocks):
            if (live := _live_before(block, 0)) != block.live:
                block.live, changed = frozenset(live), True


def _find_loops(blocks: list[Block]) -> None:
    for block in blocks:
        for header in {other for other in block.successors() if other.rank <= block.rank}:
            header.loop_end = block.rank
            body = blocks[header.rank : block.rank + 1]
            assigned = {name for inner in body for op in inner.ops for name in op.targets}
            renames = [edge.renames for inner in body for edge in inner.edges()]
            on_stack = {name for one in renames for name, source in one.items() if source != name}
            header.changed_in_loop = frozenset(assigned | on_stack | (header.changed_in_loop or set()))


def _find_ways_to_finish(blocks: list[Block]) -> None:
    """Only a block that is bound to raise cannot finish; an endless loop counts as one that can."""
    for block in reversed(blocks):
        block.can_finish = block.ops[-1].name in ("return", "yield", "unsupported") or any(
            other.can_finish or other.rank <= block.rank for other in block.successors()
        )
