"""The instructions that work within one block: variables, attributes, operators, displays and calls."""

import functools
import operator
import sys
from types import CodeType
from typing import Any

from playout.compiler.read.stack import Stack

VERSION = sys.version_info[:2]
# From 3.15 on, the stack has an index above a loop's iterator. Compiled code does not use it.
AFTER_ITERATOR = [None] * (VERSION >= (3, 15))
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
# From 3.14 on, Python inlines a call of `tuple`, `all`, `any`, `list` or `set` if the name equals one of
# these constants. With `...` in their places that test always fails, which leaves the ordinary call.
_COMMON_CONSTANTS = (AssertionError, NotImplementedError, *[...] * 5, None, "", True, False, -1)
_SPECIAL_METHODS = ("__enter__", "__exit__", "__aenter__", "__aexit__")
_FUNCTION_PARTS = {8: "closure", 4: "annotations", 16: "annotations", 2: "keyword_defaults", 1: "defaults"}


class ExpressionReader(Stack):
    """It has a method `read_...` for each instruction that is not in a table."""

    def __init__(self, code: CodeType) -> None:
        super().__init__(code.co_firstlineno)
        self.code = code
        self.keywords: tuple[str, ...] = ()  # of the next call
        self.latest_super = ""  # the register into which the name `super` was last loaded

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
        self.stack += [None] * (one.opname == "LOAD_METHOD" or (VERSION >= (3, 12) and one.arg & 1))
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
        leave = self.stack[-5 if VERSION >= (3, 14) else -4]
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
        after_star, before_star = divmod(one.arg, 256)
        self.unpack(before_star + 1 + after_star, before_star)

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
        keywords = self.stack.pop() if VERSION >= (3, 14) or one.arg & 1 else None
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
            part = self.take_keywords(part) if _FUNCTION_PARTS[flag] == "keyword_defaults" else part
            self.push("function_part", function, part, detail=_FUNCTION_PARTS[flag])
