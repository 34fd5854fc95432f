"""The interpreter's stack while a function is read, and the operations that take its place."""

import operator
from typing import Any

from playout.compiler.read.graph import Block, Edge, Op


class Stack:
    """The interpreter's stack, with the names of registers for values and None for its NULL."""

    def __init__(self, line: int) -> None:
        self.stack: list[Any] = []
        self.blocks: dict[int, Block] = {}  # by the offsets at which they begin
        self.waiting: list[tuple[int, list[Any]]] = []  # the blocks still to be read, with their stacks
        self.ops: list[Op] = []  # of the current block
        self.constants: dict[str, Any] = {}
        # Lists and dicts being built in this block, which may turn out to be a call's arguments. Each step
        # is an operation with the (label, register) pairs that it adds. A list's label says whether the part
        # is starred. A dict's is the key: None for `**`, and `...` if it is not a constant.
        self.displays: dict[str, list[tuple[Op, list[tuple[Any, str]]]]] = {}
        self.handler: Edge | None = None
        self.following = -1  # the offset of the next instruction
        self.temporaries, self.line, self.has_ended = 0, line, False

    def edge(self, offset: int, stack: list[Any] | None = None) -> Edge:
        stack = self.stack if stack is None else stack
        if offset not in self.blocks:
            self.blocks[offset] = Block()
            self.waiting.append((offset, [name and f"${depth}" for depth, name in enumerate(stack)]))
        return Edge(self.blocks[offset], {f"${depth}": name for depth, name in enumerate(stack) if name})

    def pop(self, count: int) -> list[Any]:
        taken = self.stack[len(self.stack) - count :]
        del self.stack[len(self.stack) - count :]
        return taken

    def fresh(self) -> str:
        self.temporaries += 1
        return f"%{self.temporaries}"

    def do(self, name: str, *arguments: str, detail: Any = None, targets: tuple[str, ...] = ()) -> None:
        self.ops.append(Op(name, targets, arguments, detail, self.line, self.handler))

    def make(self, name: str, *arguments: str, detail: Any = None) -> str:
        self.do(name, *arguments, detail=detail, targets=(target := self.fresh(),))
        return target

    def push(self, name: str, *arguments: str, detail: Any = None) -> None:
        self.stack.append(self.make(name, *arguments, detail=detail))

    def apply(self, function: Any, *arguments: str) -> str:
        return self.make("apply", *arguments, detail=function)

    def constant(self, value: Any) -> str:
        self.constants[name := self.make("constant", detail=value)] = value
        return name

    def end(self, name: str, *arguments: str, edges: Any = (), **rest: Any) -> None:
        self.do(name, *arguments, **rest)
        self.ops[-1].edges, self.has_ended = tuple(edges), True

    def unpack(self, count: int, star: int | None) -> None:
        targets = tuple(self.fresh() for _ in range(count))
        self.do("unpack", self.stack.pop(), detail=star, targets=targets)
        self.stack += targets[::-1]

    def next_item(self, done: int, padding: list[None], left_on_stack: list[Any], result: str) -> None:
        """`padding` lies on top of the iterator, for as long as that is on the stack."""
        loop, targets = self.pop(1 + len(padding))[0], (self.fresh(), self.fresh())
        edges = (
            self.edge(self.following, [*self.stack, targets[0], *padding, targets[1]]),
            self.edge(done, self.stack + padding + left_on_stack),
        )
        self.end("next", loop, targets=(*targets, result), edges=edges)

    # Displays

    def add_to_display(self, method: str, depth: int) -> None:
        item = self.stack.pop()
        made = self.stack[-depth]
        earlier = self.displays.get(made, [])
        if method == "extend" and item in self.constants and len(earlier) == 1 and not earlier[0][1]:
            # A literal list is made at its full length, so that it may count as one of fixed length.
            self.ops.remove(op := earlier[0][0])
            self.ops.append(op)
            op.arguments, earlier[0] = (item,), (op, [(True, item)])
            return
        self.apply(f"display_{method}", made, item)
        earlier.append((self.ops[-1], [(method == "extend", item)]))

    def take_display(self, made: str) -> list[tuple[Any, str]]:
        """Drop the operations that would build a list or dict, and give its parts instead."""
        steps = self.displays.pop(made)
        self.ops[:] = [op for op in self.ops if all(op is not other for other, _ in steps)]
        return [part for _, parts in steps for part in parts]

    def build_dict(self, keys: list[str], values: list[str]) -> None:
        self.stack.append(made := self.apply(dict))
        steps = self.displays[made] = [(self.ops[-1], [])]
        for key, value in zip(keys, values, strict=True):
            self.apply(operator.setitem, made, key, value)
            steps.append((self.ops[-1], [(self.constants.get(key, ...), value)]))

    def take_keywords(self, made: str) -> str:
        """A dict that is only passed on as keywords need not exist, if its keys are known."""
        if made not in self.displays or any(
            key is ... for _, parts in self.displays[made] for key, _ in parts
        ):
            return made
        for op, added in self.displays[made][:-1]:
            # A mapping must be read before a later argument can change it.
            if op.detail == "display_update" and not self._is_literal(added[0][1]):
                added[0] = None, self._insert_before(op, "snapshot")
        parts = []
        for key, name in self.take_display(made):
            parts += self.take_display(name) if key is None and self._is_literal(name) else [(key, name)]
        return self.make("keywords", *[name for _, name in parts], detail=[key for key, _ in parts])

    def _is_literal(self, made: str) -> bool:
        """Whether it is a dict with known keys that is only merged into another: `f(**options, x=1)`."""
        steps = self.displays.get(made, [])
        keys = [key for _, parts in steps for key, _ in parts]
        users = [op for op in self.ops if made in op.arguments and op.detail != "display_update"]
        is_known = all(type(key) is str for key in keys) and len({*keys}) == len(keys)
        return bool(steps) and is_known and len(users) == len(keys)

    def _insert_before(self, op: Op, function: Any) -> str:
        """Apply a function to what a step adds to its display, at that very point."""
        applied = Op("apply", (result := self.fresh(),), op.arguments[1:], function, op.line, op.handler)
        self.ops.insert(self.ops.index(op), applied)
        return result

    def finish_tuple(self) -> None:
        if (made := self.stack.pop()) not in self.displays:
            self.stack.append(self.apply(tuple, made))
            return
        # What is spread must be read before a later item can change it, as in `(*pile, pile.pop())`.
        steps = self.displays[made]
        for op, added in steps:
            later = [
                one for one in self.ops[self.ops.index(op) :] if all(one is not step for step, _ in steps)
            ]
            if op.detail == "display_extend" and any(one.name not in ("load", "constant") for one in later):
                added[0] = True, self._insert_before(op, tuple)
        parts = self.take_display(made)
        self.push("spread", *[name for _, name in parts], detail=[starred for starred, _ in parts])
