"""The operations of one function, block by block."""

from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

from playout.compiler.infer.kinds import Kind
from playout.compiler.ir import code
from playout.compiler.ir.code import CALLBACK, CONTEXT, CONTEXT_ACCESS, Block, Form, Operand, Phi, Signature

Part = Operand | int


class Unreachable(Exception):
    """The path that was being written has ended."""


class Narrowing(NamedTuple):
    """What a bool tells about a union, as `x is None` does about `x`."""

    subject: "Value"
    if_true: Kind
    if_false: Kind


class Value:
    """A value in the function being written. `parts` has an operand for each of `parts_of(kind)`."""

    __slots__ = ("affixes", "bounds", "items", "kind", "narrowing", "parts")

    def __init__(self, kind: Kind, *parts: str, bounds: tuple[int, int] | None = None) -> None:
        self.kind: Any = kind
        self.parts = parts
        self.bounds = bounds  # of an int, where more is known than its width says
        self.affixes = "", ""  # what a str is known to start and end with
        self.items: list[Value] | None = None  # of a group
        self.narrowing: Narrowing | None = None

    @property
    def part(self) -> str:
        return self.parts[0]


class Builder:
    """Adds operations to the current `block`. It knows LLVM's scalars, and nothing of Python's values."""

    def __init__(self, *, is_kept: bool = True) -> None:
        """Inference walks a function only for its kinds, so its operations are not kept."""
        self._is_kept = is_kept
        self.blocks: list[Block] = []
        self.entry = self.new_block()  # for what must come first. It goes on to `start`
        self.block = self.start = self.new_block()
        self._registers = 0

    def new_block(self) -> Block:
        self.blocks.append(block := Block(len(self.blocks)))
        return block

    def register(self) -> Operand:
        self._registers += 1
        return f"%r{self._registers}"

    def add(self, operation: code.Operation) -> None:
        self.block.operations.append(operation)

    def _value(self, sort: Any, operands: Sequence[Part], *details: Any) -> Operand:
        if not self._is_kept:
            return "%unused"
        self.add(sort((result := self.register(),), [*map(str, operands)], *details))
        return result

    def finish(self) -> list[Block]:
        self.block = self.entry
        self.jump(self.start)
        return self.blocks

    # Scalars

    def compute(self, name: str, form: Form, *operands: Part, cannot_overflow: bool = False) -> Operand:
        return self._value(code.Arithmetic, operands, name, form, cannot_overflow)

    def checked(self, name: str, form: Form, left: Operand, right: Operand) -> tuple[Operand, Operand]:
        self.add(code.Checked(results := (self.register(), self.register()), [left, right], name, form))
        return results

    def compare(self, predicate: str, form: Form, left: Part, right: Part) -> Operand:
        return self._value(code.Compare, (left, right), predicate, form)

    def convert(self, name: str, source: Form, part: Part, form: Form) -> Operand:
        return self._value(code.Convert, (part,), name, source, form)

    def select(self, condition: Operand, form: Form, yes: Part, no: Part) -> Operand:
        return self._value(code.Select, (condition, yes, no), form)

    def negate(self, condition: Operand) -> Operand:
        return self.compute("xor", "i1", condition, "true")

    def phi(self, form: Form) -> Phi:
        self.add(phi := Phi((self.register(),), [], form, []))
        return phi

    def call_outside(
        self, function: Operand, result: Form, *arguments: tuple[Form, Part], may_allocate: bool = False
    ) -> Operand:
        """It gives "" for a function whose result is `void`."""
        results = () if result == "void" else (self.register(),)
        signature = Signature(result, tuple(form for form, _ in arguments))
        operands = [function, *[str(part) for _, part in arguments]]
        self.add(code.CallOutside(results, operands, signature, may_allocate))
        return "".join(results)

    def intrinsic(self, name: str, result: Form, *arguments: tuple[Form, Part]) -> Operand:
        return self.call_outside(f"@llvm.{name}", result, *arguments)

    def call_interpreter(self) -> Operand:
        """It does what the context's `request` says."""
        return self.call_outside(
            self.load_context(CALLBACK, "ptr"), "i64", ("ptr", CONTEXT), may_allocate=True
        )

    # Memory

    def on_stack(self, size: int) -> Operand:
        return self._value(code.OnStack, (), size)

    def offset(self, pointer: Operand, index: Part, stride: int = 1) -> Operand:
        return self._value(code.Address, (pointer, index), stride) if index else pointer

    def load(self, form: Form, pointer: Operand, access: Any, *, is_volatile: bool = False) -> Operand:
        if form == "i1":
            return self.convert("trunc nuw", "i8", self.load("i8", pointer, access), "i1")
        return self._value(code.Load, (pointer,), form, access, is_volatile)

    def store(
        self, form: Form, part: Part, pointer: Operand, access: Any, *, is_volatile: bool = False
    ) -> None:
        if form == "i1":
            form, part = "i8", self.convert("zext", "i1", part, "i8")
        self.add(code.Store((), [str(part), pointer], form, access, is_volatile))

    def load_context(self, field: int, form: Form = "i64") -> Operand:
        return self.load(form, self.offset(CONTEXT, 8 * field), (CONTEXT_ACCESS, field))

    def store_context(self, field: int, part: Part) -> None:
        self.store("i64", part, self.offset(CONTEXT, 8 * field), (CONTEXT_ACCESS, field))

    # The ends of blocks

    def jump(self, target: Block, *, closes_loop: bool = False) -> None:
        self.add(code.Jump((), [], [target], closes_loop))

    def leave_for(self, target: Block) -> NoReturn:
        self.jump(target)
        raise Unreachable

    def fork(self, condition: Operand, *, is_likely: bool = False) -> tuple[Block, Block]:
        """End the block, and give the two that follow."""
        yes, no = self.new_block(), self.new_block()
        self.add(code.Branch((), [condition], [yes, no], is_likely))
        return yes, no

    def switch(self, number: Operand, count: int) -> list[Block]:
        return self.switch_among(number, range(count - 1))

    def switch_among(self, number: Operand, cases: Sequence[int]) -> list[Block]:
        """A block for each case, and a last one for all other numbers."""
        blocks = [self.new_block() for _ in range(len(cases) + 1)]
        self.add(code.Switch((), [number], blocks, [*cases]))
        return blocks

    def give(self, *parts: Part) -> None:
        self.add(code.Return((), [*map(str, parts)], []))
