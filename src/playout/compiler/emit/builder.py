"""The text of one LLVM function, block by block."""

from collections.abc import Callable
from typing import Any, NoReturn

from playout.compiler.infer.kinds import Kind

# The first fields of `Context` in `runtime/primitives.py`, in the same order.
TOP, END, SITE, RAISED, STACK_FLOOR, CONSTANTS_SIZE, CALLBACK, REQUEST, ARGUMENTS, ANSWER = range(10)
LIKELY = "!prof !0"
CONTEXT_ACCESS = "context"


class Unreachable(Exception):
    """The path that was being written has ended."""


class Value:
    """A value in the function being written. `parts` has an LLVM operand for each of `parts_of(kind)`."""

    __slots__ = ("affixes", "bounds", "items", "kind", "parts", "test")

    def __init__(self, kind: Kind, *parts: str, bounds: tuple[int, int] | None = None) -> None:
        self.kind: Any = kind
        self.parts = parts
        self.bounds = bounds  # of an int, where more is known than its width says
        self.affixes = "", ""  # what a str is known to start and end with
        self.items: list[Value] | None = None  # of a group
        # For a bool that tests a union: that union, and its narrower kinds if this is true and if false.
        self.test: tuple[Value, Kind, Kind] | None = None

    @property
    def part(self) -> str:
        return self.parts[0]


class BasicBlock:
    __slots__ = ("label", "lines")

    def __init__(self, number: int) -> None:
        self.label = f"%b{number}"
        self.lines: list[Any] = []


class Phi:
    __slots__ = ("form", "incoming", "name")

    def __init__(self, name: str, form: str) -> None:
        self.name, self.form = name, form
        self.incoming: list[str] = []

    def add(self, part: str, block: BasicBlock) -> None:
        self.incoming.append(f"[{part}, {block.label}]")

    def __str__(self) -> str:
        return f"{self.name} = phi {self.form} {', '.join(self.incoming)}"


class Builder:
    def __init__(self, access_tag: Callable[[Any], str]) -> None:
        self.access_tag = access_tag  # accesses with different tags never overlap
        self.blocks: list[BasicBlock] = []
        self.entry = self.new_block()
        self.block = self.start = self.new_block()
        self._registers = 0

    def new_block(self) -> BasicBlock:
        self.blocks.append(block := BasicBlock(len(self.blocks)))
        return block

    def register(self) -> str:
        self._registers += 1
        return f"%r{self._registers}"

    def emit(self, instruction: str) -> str:
        name = self.register()
        self.block.lines.append(f"{name} = {instruction}")
        return name

    def do(self, instruction: str) -> None:
        self.block.lines.append(instruction)

    def phi(self, form: str) -> Phi:
        self.block.lines.append(phi := Phi(self.register(), form))
        return phi

    def on_stack(self, size: int) -> str:
        self.entry.lines.append(f"{(name := self.register())} = alloca [{size} x i8], align 8")
        return name

    def jump(self, target: BasicBlock) -> None:
        self.do(f"br label {target.label}")

    def fork(self, condition: str, hint: str = "") -> tuple[BasicBlock, BasicBlock]:
        """End the block, and give the two that follow."""
        yes, no = self.new_block(), self.new_block()
        self.do(f"br i1 {condition}, label {yes.label}, label {no.label}{hint and ', ' + hint}")
        return yes, no

    def end(self, instruction: str) -> NoReturn:
        self.do(instruction)
        raise Unreachable

    def offset(self, pointer: str, distance: int | str) -> str:
        return self.emit(f"getelementptr inbounds i8, ptr {pointer}, i64 {distance}") if distance else pointer

    def load(self, form: str, pointer: str, access: Any) -> str:
        if form == "i1":
            return self.emit(f"trunc nuw i8 {self.load('i8', pointer, access)} to i1")
        return self.emit(f"load {form}, ptr {pointer}{_aligned(form)}{self.access_tag(access)}")

    def store(self, form: str, part: str, pointer: str, access: Any) -> None:
        if form == "i1":
            form, part = "i8", self.emit(f"zext i1 {part} to i8")
        self.do(f"store {form} {part}, ptr {pointer}{_aligned(form)}{self.access_tag(access)}")

    def load_context(self, field: int, form: str = "i64") -> str:
        return self.load(form, self.offset("%context", 8 * field), (CONTEXT_ACCESS, field))

    def store_context(self, field: int, part: str, form: str = "i64") -> None:
        self.store(form, part, self.offset("%context", 8 * field), (CONTEXT_ACCESS, field))

    def select(self, condition: str, form: str, yes: str | int, no: str | int) -> str:
        return self.emit(f"select i1 {condition}, {form} {yes}, {form} {no}")

    def negate(self, condition: str) -> str:
        return self.emit(f"xor i1 {condition}, true")

    def body(self) -> str:
        self.entry.lines.append(f"br label {self.start.label}")
        return "\n".join(
            f"{block.label[1:]}:\n  " + "\n  ".join(map(str, block.lines or ["unreachable"]))
            for block in self.blocks
        )


def _aligned(form: str) -> str:
    """LLVM would take a wide int to lie on a boundary of 16 bytes."""
    return ", align 8" if form[0] == "i" and len(form) > 3 else ""
