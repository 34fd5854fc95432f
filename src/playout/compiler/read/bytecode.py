"""Turns stack instructions into operations. All that differs between Python's versions is in this file."""

import dis
import functools
import operator
import sys
from itertools import pairwise
from types import CodeType
from typing import Any

from playout.compiler.read.graph import RAISED, Block, Edge, analyse
from playout.compiler.read.stack import Stack

_VERSION = sys.version_info[:2]
_HANDLED = "$handled"  # the exception that a bare `raise` raises again
_BINARY = {
    symbol + suffix: getattr(operator, f"__{prefix}{name}__")
    for symbol, name in zip(
        ["+", "&", "//", "<<", "@", "*", "%", "|", "**", ">>", "-", "/", "^"],
        "add and floordiv lshift matmul mul mod or pow rshift sub truediv xor".split(),  # noqa: SIM905
        strict=True,
    )
    for suffix, prefix in (("", ""), ("=", "i"))
} | {"[]": operator.getitem}
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
}
_CONVERSIONS = (None, str, repr, ascii)
# The last three stand for `tuple`, `all` and `any`, so that Python's own expansion of those is never chosen.
_COMMON_CONSTANTS = (AssertionError, NotImplementedError, ..., ..., ...)
_SPECIAL_METHODS = ("__enter__", "__exit__", "__aenter__", "__aexit__")
_IGNORED = frozenset({"NOP", "RESUME", "PRECALL", "EXTENDED_ARG", "COPY_FREE_VARS", "NOT_TAKEN", "TO_BOOL"})
# Instructions that apply a function to the top of the stack. Text names one in `runtime/syntax.py`.
_APPLIED: dict[str, tuple[Any, int]] = {
    "UNARY_NEGATIVE": (operator.neg, 1),
    "UNARY_POSITIVE": (operator.pos, 1),
    "INTRINSIC_UNARY_POSITIVE": (operator.pos, 1),
    "UNARY_INVERT": (operator.invert, 1),
    "UNARY_NOT": (operator.not_, 1),
    "BINARY_SUBSCR": (operator.getitem, 2),
    "GET_ITER": ("start_loop", 1),
    "GET_YIELD_FROM_ITER": ("start_loop", 1),
    "FORMAT_SIMPLE": (format, 1),
    "FORMAT_WITH_SPEC": (format, 2),
}
# The same, but their operands stay on the stack.
_ASKED: dict[str, tuple[Any, int]] = {
    "GET_LEN": (len, 1),
    "MATCH_SEQUENCE": ("is_sequence", 1),
    "MATCH_MAPPING": ("is_mapping", 1),
    "MATCH_KEYS": ("match_keys", 2),
}
_ADDED = {"LIST_APPEND": "append", "LIST_EXTEND": "extend", "SET_ADD": "add", "SET_UPDATE": "update"}
_FUNCTION_PARTS = {8: "closure", 4: "annotations", 16: "annotations", 2: "keyword_defaults", 1: "defaults"}
_NAMING_CLASSES = ("LOAD_", "BUILD_TUPLE", "EXTENDED_ARG", "NOP")  # as `except` does
_UNSUPPORTED = {
    "LOAD_BUILD_CLASS": "a class statement",
    "CHECK_EG_MATCH": "`except*`",
}


@functools.lru_cache(maxsize=4096)
def _read(code: CodeType, _identity: int) -> list[Block]:
    return _Reader(code).read()


def graph_of(code: CodeType) -> list[Block]:
    """The entry comes first."""
    return _read(code, id(code))  # equal code objects may differ in their files and lines


def _assigned_inside(code: CodeType) -> set[str]:
    names = set()
    for inner in (constant for constant in code.co_consts if isinstance(constant, CodeType)):
        own = {one.argval for one in dis.get_instructions(inner) if one.opname.endswith("E_DEREF")}
        names |= (own | _assigned_inside(inner)) & {*inner.co_freevars}
    return names


class _Reader(Stack):
    """It has a method `read_...` for each instruction that is not in a table."""

    def __init__(self, code: CodeType) -> None:
        super().__init__(code.co_firstlineno)
        self.code, listing = code, dis.Bytecode(code)
        self.instructions = [*listing]
        self.places = {one.offset: place for place, one in enumerate(self.instructions)}
        self.handlers = listing.exception_entries  # type: ignore[attr-defined]
        self.starts = {one.argval for one in self.instructions if one.opcode in dis.hasjrel}
        self.starts |= {entry.target for entry in self.handlers}
        self.keywords: tuple[str, ...] = ()
        self.latest_super = ""

    def read(self) -> list[Block]:
        entry = self.edge(0, []).block
        while self.waiting:
            offset, self.stack = self.waiting.pop()
            self.ops, self.displays = self.blocks[offset].ops, {}
            self.read_block(self.places[offset])
        inside = _assigned_inside(self.code)
        return analyse(entry, {name: name in inside for name in self.code.co_cellvars})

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
        elif name in _ASKED:
            function, count = _ASKED[name]
            self.stack.append(self.apply(function, *self.stack[-count:]))
        elif name in _ADDED:
            self.add_to_display(_ADDED[name], one.arg)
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

    # Variables

    def move_locals(self, instruction: str, names: Any) -> None:
        verbs = [word for word in instruction.split("_") if word in ("LOAD", "STORE")]
        for verb, name in zip(verbs, names if len(verbs) > 1 else [names], strict=True):
            if verb == "STORE":
                self.do("move", self.stack.pop(), targets=(name,))
            elif instruction == "LOAD_FAST_AND_CLEAR":
                self.push("move", name)
                self.do("unbind", targets=(name,))
            elif name in self.code.co_cellvars or name in self.code.co_freevars:
                self.push("capture", name, detail=name)
            else:
                self.push("load", name)

    def read_delete_fast(self, one: Any) -> None:
        self.make("load", one.argval)
        self.do("unbind", targets=(one.argval,))

    def read_load_closure(self, one: Any) -> None:
        self.push("capture", one.argval, detail=one.argval)

    def read_make_cell(self, one: Any) -> None:
        self.do("make_cell", one.argval, detail=one.argval, targets=(one.argval,))

    def read_load_deref(self, one: Any) -> None:
        self.push("load_cell", one.argval)

    def read_store_deref(self, one: Any) -> None:
        self.do("store_cell", one.argval, self.stack.pop(), detail=one.argval)

    def read_load_const(self, one: Any) -> None:
        self.stack.append(self.constant(one.argval))

    read_load_small_int = read_load_const

    def read_load_common_constant(self, one: Any) -> None:
        self.stack.append(self.constant(_COMMON_CONSTANTS[one.arg]))

    def read_load_assertion_error(self, _: Any) -> None:
        self.stack.append(self.constant(AssertionError))

    def read_load_global(self, one: Any) -> None:
        self.stack += [None] * (one.arg & 1)
        self.push("global", detail=one.argval)
        self.latest_super = self.stack[-1] if one.argval == "super" else self.latest_super

    def read_store_global(self, one: Any) -> None:
        self.do("store_global", *self.pop(one.opname == "STORE_GLOBAL"), detail=one.argval)

    read_delete_global = read_store_global

    def read_import_name(self, one: Any) -> None:
        self.push("import", *self.pop(2), detail=one.argval)

    def read_import_from(self, one: Any) -> None:
        self.push("attribute", self.stack[-1], detail=one.argval)

    # The stack itself

    def read_pop_top(self, _: Any) -> None:
        self.stack.pop()

    read_pop_iter = read_pop_top

    def read_push_null(self, _: Any) -> None:
        self.stack.append(None)

    read_return_generator = read_push_null

    def read_copy(self, one: Any) -> None:
        self.stack.append(self.stack[-one.arg])

    def read_swap(self, one: Any) -> None:
        self.stack[-1], self.stack[-one.arg] = self.stack[-one.arg], self.stack[-1]

    # Attributes, items and operators

    def read_load_attr(self, one: Any) -> None:
        owner = self.stack.pop()
        self.stack += [None] * (one.opname == "LOAD_METHOD" or (_VERSION >= (3, 12) and one.arg & 1))
        self.push("attribute", owner, detail=one.argval)

    read_load_method = read_load_attr

    def read_load_super_attr(self, one: Any) -> None:
        owner = self.make("call", *self.pop(3), detail=())
        self.stack += [None] * (one.arg & 1)
        self.push("attribute", owner, detail=one.argval)

    def read_load_special(self, one: Any) -> None:
        self.push("attribute", self.stack.pop(), detail=_SPECIAL_METHODS[one.arg])
        self.stack.append(None)

    def read_before_with(self, _: Any) -> None:
        manager = self.stack.pop()
        self.push("attribute", manager, detail="__exit__")
        self.push("call", self.make("attribute", manager, detail="__enter__"), detail=())

    def read_with_except_start(self, _: Any) -> None:
        leave = self.stack[-5 if _VERSION >= (3, 14) else -4]
        self.stack.append(self.apply("leave_with", leave, self.stack[-1]))

    def read_store_attr(self, one: Any) -> None:
        value, owner = self.pop(2)
        self.apply(setattr, owner, self.constant(one.argval), value)

    def read_delete_attr(self, one: Any) -> None:
        self.apply(delattr, self.stack.pop(), self.constant(one.argval))

    def read_store_subscr(self, _: Any) -> None:
        value, owner, index = self.pop(3)
        self.apply(operator.setitem, owner, index, value)

    def read_delete_subscr(self, _: Any) -> None:
        self.apply(operator.delitem, *self.pop(2))

    def read_build_slice(self, one: Any) -> None:
        self.stack.append(self.apply(slice, *self.pop(one.arg)))

    def read_binary_slice(self, _: Any) -> None:
        owner, *bounds = self.pop(3)
        self.stack.append(self.apply(operator.getitem, owner, self.apply(slice, *bounds)))

    def read_store_slice(self, _: Any) -> None:
        value, owner, *bounds = self.pop(4)
        self.apply(operator.setitem, owner, self.apply(slice, *bounds), value)

    def read_binary_op(self, one: Any) -> None:
        self.stack.append(self.apply(_BINARY[one.argrepr], *self.pop(2)))

    def read_compare_op(self, one: Any) -> None:
        outcome = self.apply(_COMPARISONS[one.argval], *self.pop(2))
        self.stack.append(self.apply(bool, outcome) if one.argrepr.startswith("bool") else outcome)

    def read_is_op(self, one: Any) -> None:
        self.stack.append(self.apply(operator.is_not if one.arg else operator.is_, *self.pop(2)))

    def read_contains_op(self, one: Any) -> None:
        found = self.apply(operator.contains, *self.pop(2)[::-1])
        self.stack.append(self.apply(operator.not_, found) if one.arg else found)

    # Displays and text

    def read_build_tuple(self, one: Any) -> None:
        self.push("tuple", *self.pop(one.arg))

    def read_build_list(self, one: Any) -> None:
        items = self.pop(one.arg)
        self.stack.append(made := self.apply("list_of", self.make("tuple", *items)))
        self.displays[made] = [(self.ops[-1], [(False, item) for item in items])]

    def read_build_set(self, one: Any) -> None:
        items = self.pop(one.arg)
        self.stack.append(made := self.apply(set))
        for item in items:
            self.make("call", self.make("attribute", made, detail="add"), item, detail=())

    def read_list_to_tuple(self, _: Any) -> None:
        self.finish_tuple()

    def read_build_map(self, one: Any) -> None:
        flat = self.pop(2 * one.arg)
        self.build_dict(flat[::2], flat[1::2])

    def read_build_const_key_map(self, one: Any) -> None:
        *values, keys = self.pop(one.arg + 1)
        self.build_dict([*map(self.constant, self.constants[keys])], values)

    def read_map_add(self, one: Any) -> None:
        pair = self.pop(2)
        self.displays.pop(self.stack[-one.arg], None)
        self.apply(operator.setitem, self.stack[-one.arg], *pair)

    def read_dict_update(self, one: Any) -> None:
        other = self.stack.pop()
        self.apply("display_update", self.stack[-one.arg], other)
        self.displays.get(self.stack[-one.arg], []).append((self.ops[-1], [(None, other)]))

    read_dict_merge = read_dict_update

    def read_unpack_sequence(self, one: Any) -> None:
        self.unpack(one.arg, None)

    def read_unpack_ex(self, one: Any) -> None:
        self.unpack((one.arg & 0xFF) + 1 + (one.arg >> 8), one.arg & 0xFF)

    def read_convert_value(self, one: Any) -> None:
        self.stack.append(self.apply(_CONVERSIONS[one.arg], self.stack.pop()))

    def read_format_value(self, one: Any) -> None:
        value, *spec = self.pop(2 if one.arg & 4 else 1)
        value = self.apply(_CONVERSIONS[one.arg & 3], value) if one.arg & 3 else value
        self.stack.append(self.apply(format, value, *spec))

    def read_build_string(self, one: Any) -> None:
        pieces = self.pop(one.arg) or [self.constant("")]
        self.stack.append(functools.reduce(functools.partial(self.apply, operator.add), pieces))

    def read_match_class(self, one: Any) -> None:
        self.stack.append(self.apply("match_class", *self.pop(3), self.constant(one.arg)))

    # Functions

    def read_kw_names(self, one: Any) -> None:
        self.keywords = self.code.co_consts[one.arg]

    def read_call(self, one: Any) -> None:
        names = self.constants[self.stack.pop()] if one.opname == "CALL_KW" else self.keywords
        operands = [*filter(None, self.pop(one.arg + 2))]
        if operands == [self.latest_super] and "__class__" in self.code.co_freevars and self.code.co_argcount:
            operands += [self.make("load_cell", name) for name in ("__class__", self.code.co_varnames[0])]
        self.push("call", *operands, detail=names)
        self.keywords = ()

    read_call_kw = read_call

    def read_call_function_ex(self, one: Any) -> None:
        keywords = self.stack.pop() if _VERSION >= (3, 14) or one.arg & 1 else None
        operands = [*filter(None, self.pop(3))]
        self.push("call_spread", *operands, *([self.take_keywords(keywords)] if keywords else []))

    def read_make_function(self, one: Any) -> None:
        self.push("function", detail=self.constants[self.stack.pop()])
        for flag in _FUNCTION_PARTS:
            if (one.arg or 0) & flag:
                self.set_function_part(flag)

    def read_set_function_attribute(self, one: Any) -> None:
        self.set_function_part(one.arg)

    def set_function_part(self, flag: int) -> None:
        part, function = self.pop(2)
        if _FUNCTION_PARTS[flag] == "annotations":
            self.stack.append(function)
        else:
            part = self.take_keywords(part) if flag == 2 else part
            self.push("function_part", function, part, detail=_FUNCTION_PARTS[flag])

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

    def read_for_iter(self, one: Any) -> None:
        self.next_item(one.argval, [] if _VERSION < (3, 12) else [None, None], self.fresh())

    def read_send(self, one: Any) -> None:
        """`yield from` is a loop, since nothing is ever sent."""
        self.stack.pop()
        self.next_item(one.argval, [*[None] * (_VERSION >= (3, 12)), result := self.fresh()], result)

    def read_end_for(self, _: Any) -> None:
        self.pop(2 if _VERSION == (3, 12) else 1)

    def read_end_send(self, _: Any) -> None:
        del self.stack[-2]

    def read_return_value(self, _: Any) -> None:
        self.end("return", self.stack.pop())

    def read_return_const(self, one: Any) -> None:
        self.end("return", self.constant(one.argval))

    def read_yield_value(self, _: Any) -> None:
        item = self.stack.pop()
        if self.handler and self.cleans_up():
            # Python would run that code at the moment when an unfinished generator is dropped.
            self.end("unsupported", detail="`yield` inside `with` or before `finally`")
            return
        self.end("yield", item, edges=[self.edge(self.following, [*self.stack, self.constant(None)])])

    def cleans_up(self) -> bool:
        """Whether the function has a handler that GeneratorExit would enter."""
        names = [one.opname for one in self.instructions if not one.opname.startswith(_NAMING_CLASSES)]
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
