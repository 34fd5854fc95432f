"""Turns bytecode into blocks of operations. Only this file and `expressions.py` know Python's versions."""

import dis
import functools
import operator
from itertools import pairwise
from types import CodeType
from typing import Any

from playout.compiler.read.expressions import AFTER_ITERATOR, VERSION, ExpressionReader
from playout.compiler.read.fills import mark_fills
from playout.compiler.read.graph import RAISED, Block, Edge, analyse
from playout.compiler.read.idioms import mark_idioms

_HANDLED = "$handled"  # the exception that a bare `raise` raises again
_IGNORED = frozenset({"NOP", "RESUME", "PRECALL", "EXTENDED_ARG", "COPY_FREE_VARS", "NOT_TAKEN", "TO_BOOL"})
# Instructions that apply a function to the top of the stack. Text names one in `runtime/syntax.py`.
_APPLIED: dict[str, tuple[Any, int]] = {
    "UNARY_NEGATIVE": (operator.neg, 1),
    "UNARY_POSITIVE": (operator.pos, 1),
    "INTRINSIC_UNARY_POSITIVE": (operator.pos, 1),
    "UNARY_INVERT": (operator.invert, 1),
    "UNARY_NOT": (operator.not_, 1),
    "BINARY_SUBSCR": (operator.getitem, 2),
    "FORMAT_SIMPLE": (format, 1),
    "FORMAT_WITH_SPEC": (format, 2),
}
_APPLIED_WITHOUT_POPPING: dict[str, tuple[Any, int]] = {
    "GET_LEN": (len, 1),
    "MATCH_SEQUENCE": ("is_sequence", 1),
    "MATCH_MAPPING": ("is_mapping", 1),
    "MATCH_KEYS": ("match_keys", 2),
}
_ADDING_METHODS = {"LIST_APPEND": "append", "LIST_EXTEND": "extend", "SET_ADD": "add", "SET_UPDATE": "update"}
# The instructions that can come between the start of an `except` clause and its test of the exception.
_LOADING_EXCEPT_CLASSES = ("LOAD_", "BUILD_TUPLE", "EXTENDED_ARG", "NOP")
_CHANGING_CELLS = ("STORE_DEREF", "DELETE_DEREF")
_UNSUPPORTED = {
    "LOAD_BUILD_CLASS": "a class statement",
    "CHECK_EG_MATCH": "`except*`",
}


@functools.lru_cache(maxsize=4096)
def _read(code: CodeType, _identity: int) -> list[Block]:
    return _Reader(code).read()


def graph_of(code: CodeType) -> list[Block]:
    """A function's blocks, starting with its entry."""
    return _read(code, id(code))  # equal code objects may differ in their files and lines


def _assigned_inside(code: CodeType) -> set[str]:
    """The variables of this function or an outer one that an inner function assigns or deletes."""
    names = set()
    for inner in (constant for constant in code.co_consts if isinstance(constant, CodeType)):
        own = {one.argval for one in dis.get_instructions(inner) if one.opname in _CHANGING_CELLS}
        names |= (own | _assigned_inside(inner)) & {*inner.co_freevars}
    return names


class _Reader(ExpressionReader):
    """Follows the control flow and dispatches each instruction. It reads jumps and handlers itself."""

    def __init__(self, code: CodeType) -> None:
        super().__init__(code)
        listing = dis.Bytecode(code)
        self.instructions = [*listing]
        self.places = {one.offset: place for place, one in enumerate(self.instructions)}
        self.handlers = listing.exception_entries  # type: ignore[attr-defined]
        self.starts = {one.argval for one in self.instructions if one.opcode in dis.hasjrel}
        self.starts |= {entry.target for entry in self.handlers}

    def read(self) -> list[Block]:
        entry = self.edge(0, []).block
        while self.waiting:
            offset, self.stack = self.waiting.pop()
            self.ops, self.displays = self.blocks[offset].ops, {}
            self.read_block(self.places[offset])
        inside = _assigned_inside(self.code)
        blocks = analyse(entry, {name: name in inside for name in self.code.co_cellvars})
        mark_idioms(blocks)
        mark_fills(blocks, self.code.co_name)
        return blocks

    def read_block(self, place: int) -> None:
        self.has_ended = False
        while not self.has_ended:
            one, place = self.instructions[place], place + 1
            self.following = self.instructions[place].offset if place < len(self.instructions) else -1
            self.line = (one.positions and one.positions.lineno) or self.line
            self.handler = self.handler_at(one.offset)
            self.read_instruction(one.argrepr if one.opname == "CALL_INTRINSIC_1" else one.opname, one)
            if not self.has_ended and self.following in self.starts:
                self.end("jump", edges=[self.edge(self.following)])

    def handler_at(self, offset: int) -> Edge | None:
        for entry in self.handlers:
            first = self.instructions[self.places[entry.target]]
            is_implicit = first.opname == "CLEANUP_THROW" or "STOPITERATION" in first.argrepr
            if entry.start <= offset < entry.end and not is_implicit:
                return self.edge(entry.target, [*self.stack[: entry.depth], *[None] * entry.lasti, RAISED])
        return None

    def read_instruction(self, name: str, one: Any) -> None:
        if name in _APPLIED:
            function, count = _APPLIED[name]
            self.stack.append(self.apply(function, *self.pop(count)))
        elif name in _APPLIED_WITHOUT_POPPING:
            function, count = _APPLIED_WITHOUT_POPPING[name]
            self.stack.append(self.apply(function, *self.stack[-count:]))
        elif name in _ADDING_METHODS:
            self.add_to_display(_ADDING_METHODS[name], one.arg)
        elif "LOAD_FAST" in name or "STORE_FAST" in name:
            self.move_locals(name, one.argval)
        elif "JUMP" in name:
            self.jump(name, one.argval)
        elif method := getattr(self, "read_" + name.lower().removeprefix("intrinsic_"), None):
            method(one)
        elif name == "TO_BOOL" and "JUMP" not in self.instructions[self.places[self.following]].opname:
            self.stack.append(self.apply(bool, *self.pop(1)))
        elif name not in _IGNORED:
            self.end("unsupported", detail=_UNSUPPORTED.get(name, f"the instruction {name}"))

    # Control

    def jump(self, name: str, offset: int) -> None:
        if "_IF_" not in name:
            self.end("jump", edges=[self.edge(offset)])
            return
        test = self.stack.pop()
        taken = self.edge(offset, [*self.stack, test] if name.endswith("_OR_POP") else None)
        edges = [taken, self.edge(self.following)]
        if name.endswith("NONE"):
            test = self.apply(operator.is_, test, self.constant(None))
        self.end("branch", test, edges=edges[::-1] if "FALSE" in name or "NOT_NONE" in name else edges)

    def read_get_iter(self, _: Any) -> None:
        self.stack += [self.apply("start_loop", self.stack.pop()), *AFTER_ITERATOR]

    read_get_yield_from_iter = read_get_iter

    def read_for_iter(self, one: Any) -> None:
        self.next_item(one.argval, AFTER_ITERATOR, [None, None] * (VERSION >= (3, 12)), self.fresh())

    def read_send(self, one: Any) -> None:
        """`yield from` is a loop, since nothing is ever sent."""
        self.stack.pop()
        result = self.fresh()
        self.next_item(one.argval, AFTER_ITERATOR, [*[None] * (VERSION >= (3, 12)), result], result)

    def read_end_for(self, _: Any) -> None:
        self.pop(2 if VERSION == (3, 12) else 1)

    def read_pop_iter(self, _: Any) -> None:
        self.pop(1 + len(AFTER_ITERATOR))

    def read_end_send(self, _: Any) -> None:
        del self.stack[-2 - len(AFTER_ITERATOR) : -1]

    def read_return_value(self, _: Any) -> None:
        self.end("return", self.stack.pop())

    def read_return_const(self, one: Any) -> None:
        self.end("return", self.constant(one.argval))

    def read_yield_value(self, _: Any) -> None:
        item = self.stack.pop()
        resumed = self.edge(self.following, [*self.stack, self.constant(None)])
        self.end("yield", item, detail=bool(self.handler and self.cleans_up()), edges=[resumed])

    def cleans_up(self) -> bool:
        """Whether the function has a handler that GeneratorExit would enter."""
        names = [
            one.opname for one in self.instructions if not one.opname.startswith(_LOADING_EXCEPT_CLASSES)
        ]
        takes_all = any(one == "PUSH_EXC_INFO" and then != "CHECK_EXC_MATCH" for one, then in pairwise(names))
        return takes_all or bool({"GeneratorExit", "BaseException"} & {*self.code.co_names})

    def read_raise_varargs(self, one: Any) -> None:
        self.end("raise", self.pop(one.arg)[0] if one.arg else self.make("load", _HANDLED))

    def read_reraise(self, _: Any) -> None:
        self.end("raise", self.stack.pop())

    def read_push_exc_info(self, _: Any) -> None:
        self.stack.insert(-1, self.make("move", _HANDLED))
        self.do("move", self.stack[-1], targets=(_HANDLED,))

    def read_pop_except(self, _: Any) -> None:
        self.do("move", self.stack.pop(), targets=(_HANDLED,))

    def read_check_exc_match(self, _: Any) -> None:
        classes = self.stack.pop()
        self.stack.append(self.apply(isinstance, self.stack[-1], classes))
