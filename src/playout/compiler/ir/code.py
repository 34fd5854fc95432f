"""Typed operations, in blocks, in functions. Each register is assigned once, and phis merge them."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

Form = str  # a scalar type, by LLVM's name for it: `i64`, `double` or `ptr`
Operand = str  # a register, such as `%r1`, or a literal
CONTEXT = "%context"  # each function's register for its thread's `Context`
# The first fields of `Context` in `runtime/thread_state.py`, in the same order.
TOP, END, SITE, RAISED, STACK_FLOOR, CONSTANTS_SIZE, CALLBACK, REQUEST, ARGUMENTS, ANSWER = range(10)
CONTEXT_ACCESS = "context"
CONSTANTS = "@constants"  # the objects that modules and classes hold. They are copied there after loading


def as_word(pointer: Operand) -> Operand:
    """A literal pointer as a literal int."""
    return f"ptrtoint (ptr {pointer} to i64)"


def among_constants(offset: int) -> Operand:
    return f"getelementptr inbounds (i8, ptr {CONSTANTS}, i64 {offset})"


@dataclass(slots=True, eq=False)
class Operation:
    results: tuple[Operand, ...]
    operands: list[Operand]


@dataclass(slots=True, eq=False)
class Arithmetic(Operation):
    """On ints it wraps around. `name` is LLVM's, such as `add`, `ashr` or `fneg`."""

    name: str
    form: Form
    cannot_overflow: bool = False


@dataclass(slots=True, eq=False)
class Checked(Operation):
    """`add`, `sub` or `mul` of signed ints. Its results are the wrapped value, and whether it has wrapped."""

    name: str
    form: Form


@dataclass(slots=True, eq=False)
class Compare(Operation):
    predicate: str
    form: Form


@dataclass(slots=True, eq=False)
class Convert(Operation):
    name: str
    source: Form
    form: Form


@dataclass(slots=True, eq=False)
class Select(Operation):
    """Of a condition and two values."""

    form: Form


@dataclass(slots=True, eq=False)
class Phi(Operation):
    """It has an operand for each of the `sources`."""

    form: Form
    sources: "list[Block]"

    @property
    def register(self) -> Operand:
        return self.results[0]

    def add(self, operand: Operand, source: "Block") -> None:
        self.operands.append(operand)
        self.sources.append(source)


# Memory


@dataclass(slots=True, eq=False)
class Address(Operation):
    """A pointer plus an index times `stride`, which stays inside one object."""

    stride: int


@dataclass(slots=True, eq=False)
class Load(Operation):
    """Accesses of different classes never overlap. One of class None may overlap any other."""

    form: Form
    access: Hashable
    is_volatile: bool = False


@dataclass(slots=True, eq=False)
class Store(Operation):
    """Of a value at a pointer."""

    form: Form
    access: Hashable
    is_volatile: bool = False


@dataclass(slots=True, eq=False)
class OnStack(Operation):
    """Room that lasts until the function returns. Each time that it runs, it gives the same room."""

    size: int


@dataclass(slots=True, eq=False)
class Allocate(Operation):
    """So many bytes of the heap, a multiple of 8."""

    if_full: "Block"


@dataclass(slots=True, eq=False)
class Release(Operation):
    """Free the heap above an address. An optional one is needed only for what this call has allocated."""

    is_optional: bool


# Calls


@dataclass(slots=True, eq=False)
class Call(Operation):
    """If the callee `can_fail`, the first result is false when it has failed."""

    callee: "Function"


class Signature(NamedTuple):
    """Of a function that is not made from Python: C's, LLVM's own, or one of those in `primitives.ll`."""

    result: Form  # or `void`
    parameters: tuple[Form, ...]


@dataclass(slots=True, eq=False)
class CallOutside(Operation):
    """The first operand is the function."""

    signature: Signature
    may_allocate: bool = False


# Where control goes


@dataclass(slots=True, eq=False)
class Require(Operation):
    """Go on if a condition holds, as it nearly always does. `otherwise` has no phis."""

    otherwise: "Block"


@dataclass(slots=True, eq=False)
class Ending(Operation):
    """The last operation of a block. A block that has none is never left."""

    targets: "list[Block]"


@dataclass(slots=True, eq=False)
class Jump(Ending):
    closes_loop: bool = False


@dataclass(slots=True, eq=False)
class Branch(Ending):
    is_likely: bool = False


@dataclass(slots=True, eq=False)
class Switch(Ending):
    """There is a target for each case, and a last one for all other numbers."""

    cases: list[int]


@dataclass(slots=True, eq=False)
class Return(Ending):
    pass


@dataclass(slots=True, eq=False)
class Fail(Ending):
    """Return with no result. The context says why."""


@dataclass(slots=True, eq=False)
class Block:
    number: int
    operations: list[Operation] = field(default_factory=list)


@dataclass(eq=False)
class Function:
    """Its parameters are the registers `%a0`, `%a1` and so on. It starts at its first block."""

    name: str
    parameters: list[Form]
    results: list[Form]
    attributes: str = ""  # LLVM's, such as `noinline`
    can_fail: bool = True
    is_recursive: bool = False
    is_exported: bool = False  # it has C's calling convention, and must find its context itself
    blocks: list[Block] = field(default_factory=list)

    def operations(self) -> Iterator[Operation]:
        for block in self.blocks:
            yield from block.operations


@dataclass
class Module:
    functions: list[Function] = field(default_factory=list)  # each after its callees, but for recursion
    tables: dict[bytes, Operand] = field(default_factory=dict)  # constant data, and the address of each
    variables: dict[Operand, int] = field(default_factory=dict)  # addresses of zeroed memory, with its size
    imports: dict[Operand, tuple[Signature, str]] = field(default_factory=dict)  # each with its attributes
    has_alias_classes: bool = True
