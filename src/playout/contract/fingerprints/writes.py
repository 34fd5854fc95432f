"""Which attributes some functions may write to, by their bytecode, whether or not a game ever gets there.

It follows objects through variables, calls and containers. An attribute is known by its name alone, and in
doubt it counts as written.
"""

import builtins
import collections
import dis
import enum
import inspect
import math
import sys
from collections.abc import Hashable, Iterable
from types import CodeType, FunctionType
from typing import NamedTuple

from playout.contract.objects.code import CONSTRUCTORS, with_nested

_DEEPEST = 4
_FILL_NEW_OBJECTS = (*CONSTRUCTORS, "copy", "__copy__", "__deepcopy__", "__setstate__")
_REFLECTION = {"setattr", "delattr", "vars", "__dict__", "__setattr__", "exec"}
_CHANGERS = {
    *("add", "append", "appendleft", "clear", "difference_update", "discard", "extend", "extendleft", "fill"),
    *("insert", "intersection_update", "move_to_end", "partition", "pop", "popitem", "popleft", "put"),
    *("remove", "resize", "reverse", "rotate", "setdefault", "sort", "subtract", "update"),
    "symmetric_difference_update",
}
_GIVE_NUMBERS = {
    *dir(math),
    *("len", "int", "float", "bool", "str", "repr", "abs", "range", "any", "all", "index", "count"),
    *("zeros", "ones", "empty", "full", "arange", "zeros_like", "integers", "randrange", "randint"),
}
_GIVE_COPIES = {"list", "tuple", "set", "frozenset", "sorted", "reversed", "copy", "deepcopy", "array"}
_READERS = {
    *(name for kind in (builtins, dict, frozenset, str, int) for name in dir(kind) if name[0] != "_"),
    *("astype", "flatten", "item", "tolist", "norm", "bisect", "bisect_left", "bisect_right", "chain"),
    *("choice", "choices", "combinations", "pairwise", "permutations", "product", "sample"),
} - _CHANGERS
_NUMPY_CHANGERS = {"copyto", "fill_diagonal", "nditer", "place", "put_along_axis", "putmask"}
_PUSH_NOTHING = ("POP_", "JUMP", "STORE_", "DELETE_", "RETURN_", "RAISE_", "RERAISE", "END_FOR")
_LEAVE_THE_STACK = ("NOP", "EXTENDED_ARG", "PRECALL", "KW_NAMES", "RESUME", "NOT_TAKEN", "RETURN_GENERATOR")
_ENDS = ("RETURN_VALUE", "RETURN_CONST", "RAISE_", "RERAISE", "JUMP_FORWARD", "JUMP_BACKWARD")
_GATHERERS = ("LIST_APPEND", "SET_ADD", "MAP_ADD", "LIST_EXTEND", "SET_UPDATE", "DICT_UPDATE", "DICT_MERGE")

# A variable, and how many subscripts below its value. -1 is a new container that holds the value.
# An attribute's or a global's variable is its name. So is that of what a function of this name returns.
Place = tuple[Hashable, int]
Places = frozenset[Place]


_COMPUTED: Places = frozenset({("<computed>", -99)})  # no write gets to so low a depth


class Write(enum.IntEnum):
    ITEMS = 1  # a sequence keeps its length
    ANYTHING = 2


class _Value(NamedTuple):
    """What is on the stack."""

    places: Places = _COMPUTED
    name: str | None = None  # under which it was loaded
    owner: Places | None = None  # of which it is an attribute


_NULL, _SLICE = _Value(name="<null>"), _Value(name="<slice>")


def _below(places: Places, *steps: int) -> Places:
    return frozenset((variable, depth + step) for variable, depth in places for step in steps)


def _any_of(values: Iterable[_Value]) -> Places:
    return frozenset(place for value in values for place in value.places)


class Writes:
    """`assigned` has the attributes that may be set, and `changed` the containers that may be changed."""

    def __init__(self, functions: Iterable[FunctionType]) -> None:
        self.sites = collections.Counter[Hashable]()  # how many instructions write straight to each name
        self.assigned: dict[str, Places] = {}  # with what they may be given
        self.changed: dict[Place, Write] = {}
        self._sources: dict[Hashable, set[tuple[Hashable, int, int]]] = collections.defaultdict(set)
        self._writes: set[tuple[Place, Write, Places]] = set()  # each with what it puts there
        self._named: dict[str | None, list[tuple[CodeType, CodeType]]] = collections.defaultdict(list)
        codes = [(code, one.__code__) for one in functions for code in with_nested(one.__code__)]
        for code, outer in codes:
            self._named[code.co_name].append((code, outer))
            if code.co_name in CONSTRUCTORS:
                self._named[code.co_qualname.split(".")[-2:][0]].append((code, outer))
        played = {
            name for code, _ in codes if code.co_name not in _FILL_NEW_OBJECTS for name in code.co_names
        }
        self.has_computed_names = not _REFLECTION.isdisjoint(played)
        self._restarts = "__init__" in played
        for code, outer in dict.fromkeys(codes):
            self._read(code, outer)
        self._spread()

    def only_hands_on(self, name: str) -> bool:
        """Whether the attribute is only ever set to another object's, as when a scratch board is laid out."""
        waiting = [*self.assigned.get(name, ())]
        for variable, depth in waiting:
            if (variable, depth) != (name, 0):
                if depth or not isinstance(variable, tuple) or not self._sources.get(variable):
                    return False
                waiting += {
                    (source, step) for source, step, least in self._sources[variable] if not least
                } - {*waiting}
        return True

    def _flow(self, variable: Hashable, places: Places, least: int = 0) -> None:
        """The variable may hold these. Only a write at least `least` subscripts down reaches them."""
        self._sources[variable] |= {(source, depth, least) for source, depth in places}

    def _from(self, method: str) -> Places:
        """What a special method returns, if there is one."""
        return frozenset({(method, 0)} if method in self._named else ())

    def _copy(self, places: Places) -> Places:
        self._flow(variable := object(), places, least=1)
        return frozenset({(variable, 0)})

    def _write(self, target: Places, kind: Write, put: Places = frozenset()) -> None:
        self._writes |= {(place, kind, put) for place in target if place[1] >= 0}
        self.sites.update(variable for variable, depth in target if not depth)

    def _spread(self) -> None:
        """A write through a variable is one to all that the variable may hold."""
        puts: dict[Place, set[Place]] = collections.defaultdict(set)
        waiting, count = [*self._writes], 0
        while waiting:
            place, kind, put = waiting.pop()
            (variable, depth), new = place, {one for one in put if one[1] > -_DEEPEST} - puts[place]
            if new or kind > self.changed.get(place, 0):
                self.changed[place] = max(kind, self.changed.get(place, kind))
                puts[place] |= new
                self._flow(variable, _below(frozenset(new), -depth - 1), least=depth + 1)
                waiting += [(source, kind, frozenset(new)) for source in self._sources_of(place)]
            if not waiting and count != (count := sum(map(len, self._sources.values()))):
                # What was put into a container is within reach of the writes that came before.
                waiting = [
                    (source, kind, frozenset(puts[place]))
                    for place, kind in self.changed.items()
                    for source in self._sources_of(place)
                ]

    def _sources_of(self, place: Place) -> list[Place]:
        variable, depth = place
        sources = self._sources.get(variable, ())
        return [
            (one, depth + step)
            for one, step, least in sources
            if least <= depth <= _DEEPEST - step and depth >= -step
        ]

    def _read(self, code: CodeType, outer: CodeType) -> None:
        stack: list[_Value] | None = []
        ahead: dict[int, list[_Value]] = {}  # the stack with which a jump arrives
        has_keywords = False
        for step in dis.get_instructions(code):
            stack = _joined(stack, ahead.pop(step.offset, None))
            if step.opcode in dis.hasjrel:
                room = len(stack) + dis.stack_effect(step.opcode, step.arg, jump=True)
                ahead[step.argval] = _joined([*stack, _NULL][: max(room, 0)], ahead.get(step.argval))
            has_keywords |= step.opname in ("KW_NAMES", "CALL_KW", "CALL_FUNCTION_EX")
            if step.opname not in _LEAVE_THE_STACK:
                # A handler starts with an empty stack, so pad it with more than any instruction takes.
                stack[:0] = [_Value()] * (8 + (step.arg or 0) % 256 - len(stack))
                self._step(step, stack, code, outer, has_keywords)
                has_keywords &= not step.opname.startswith("CALL")
            if step.opname.startswith(_ENDS):
                stack = None

    def _step(
        self, step: dis.Instruction, stack: list[_Value], code: CodeType, outer: CodeType, has_keywords: bool
    ) -> None:
        name, number = step.opname, step.arg or 0
        effect = dis.stack_effect(step.opcode, step.arg, jump=False)

        def take(count: int) -> list[_Value]:
            return [stack.pop() if stack else _Value() for _ in range(count)][::-1]

        if "_FAST" in name or name.endswith(("_DEREF", "_CLOSURE")):
            words = step.argval if isinstance(step.argval, tuple) else (step.argval,)
            actions = [part for part in name.split("_") if part in ("LOAD", "STORE")]
            for action, word in zip(actions, words, strict=False):
                if action == "LOAD":
                    stack.append(_Value(frozenset({((outer, word), 0)})))
                else:
                    self._flow((outer, word), stack.pop().places)
        elif name in ("LOAD_GLOBAL", "LOAD_NAME"):
            stack += [*[_NULL] * (effect - 1), _Value(frozenset({(step.argval, 0)}), step.argval)]
        elif name in ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR"):
            owner = _any_of(taken := take(3 if "SUPER" in name else 1))
            places = frozenset({(step.argval, 0)}) | (owner if step.argval in ("T", "flat") else frozenset())
            stack += [_Value(places, step.argval, owner), *[_NULL] * (effect + len(taken) - 1)]
        elif name in ("STORE_ATTR", "DELETE_ATTR", "STORE_GLOBAL"):
            self._flow(step.argval, stored := _any_of(take(-effect)[:1]))
            if code.co_name not in _FILL_NEW_OBJECTS or (self._restarts and code.co_name == "__init__"):
                self.assigned[step.argval] = self.assigned.get(step.argval, stored) | stored
                self.sites[step.argval] += 1
        elif name in ("STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR"):
            put, target, *index = [_Value()] * (name == "DELETE_SUBSCR") + take(-effect)
            if name == "STORE_SUBSCR" and index != [_SLICE]:
                self._write(target.places, Write.ITEMS, put.places)
            else:
                self._write(target.places, Write.ANYTHING, _below(put.places, 1))
        elif name in ("BINARY_SUBSCR", "BINARY_SLICE") or (name == "BINARY_OP" and step.argrepr == "[]"):
            whole, *index = take(1 - effect)
            is_slice = name == "BINARY_SLICE" or index == [_SLICE]  # which of an array is a view
            stack.append(
                _Value(whole.places if is_slice else _below(whole.places, 1) | self._from("__getitem__"))
            )
        elif name == "BINARY_OP":
            left, right = take(2)
            result = self._copy(left.places | right.places) if step.argrepr in ("+", "*") else _COMPUTED
            if step.argrepr.endswith("="):
                added = _below(right.places, 1) if step.argrepr == "+=" else frozenset()
                self._writes |= {(place, Write.ANYTHING, added) for place in left.places if place[1] >= 0}
                result |= left.places
            stack.append(_Value(result))
        elif name in ("CALL", "CALL_KW", "CALL_FUNCTION_EX"):
            taken = take(number + 2 if name == "CALL" else 1 - effect)
            callee, *arguments = [value for value in taken if value is not _NULL] or [_Value()]
            if name == "CALL_FUNCTION_EX":
                arguments = [_Value(_below(_any_of(arguments), 1))]
            has_out = has_keywords and any(type(one) is tuple and "out" in one for one in code.co_consts)
            stack.append(_Value(self._call(callee, arguments, has_keywords, has_out)))
        elif name in ("RETURN_VALUE", "YIELD_VALUE"):
            self._flow(code.co_name, _below(stack[-1].places, -(name == "YIELD_VALUE")))
        elif name == "GET_ITER":
            stack += stack[-1:] * effect  # since Python 3.15 an iterator takes two places
        elif name == "FOR_ITER":
            stack.append(_Value(_below(stack[-1].places | self._from("__iter__"), 1)))
        elif name.startswith("UNPACK_"):
            # In `first, *rest = ...`, the rest is a list of items.
            items = _below(stack.pop().places, 1, 0 if name == "UNPACK_EX" else 1)
            stack += [_Value(items)] * (effect + 1)
        elif name in _GATHERERS:
            put_in = _below(_any_of(take(-effect)), -name.endswith(("_APPEND", "_ADD")))
            stack[-number] = _Value(stack[-number].places | self._copy(put_in))
            # The loop's exit has its own record of the stack, which shares only the container's variable.
            for variable, _ in stack[-number].places:
                self._flow(variable, put_in, least=1)
        elif name == "COPY":
            stack.append(stack[-number])
        elif name == "SWAP":
            stack[-1], stack[-number] = stack[-number], stack[-1]
        elif name == "PUSH_NULL":
            stack.append(_NULL)
        elif name == "BUILD_SLICE" or isinstance(step.argval, slice):
            take(1 - effect)
            stack.append(_SLICE)
        elif isinstance(step.argval, CodeType):
            stack.append(_Value(name=step.argval.co_name))
        elif name in ("MAKE_FUNCTION", "SET_FUNCTION_ATTRIBUTE"):
            stack.append(take(1 - effect)[-1])
        elif name.startswith("BUILD_"):
            stack.append(_Value(self._copy(_below(_any_of(take(1 - effect)), -1))))
        elif name.startswith(_PUSH_NOTHING):
            take(-effect)
        elif name.startswith(("LOAD_", "COMPARE_OP", "CONTAINS_OP", "IS_OP")) or effect > 0:
            stack += [_Value()] * (effect + len(take(1 - effect)))
        else:
            stack += [_Value(_any_of(take(1 - effect)))]

    def _call(self, callee: _Value, arguments: list[_Value], has_keywords: bool, has_out: bool) -> Places:
        name, given, owner = callee.name, _any_of(arguments), callee.owner or frozenset()
        is_built_in = name not in self._named and (
            name in _READERS or name in _GIVE_NUMBERS or name in _CHANGERS
        )
        result = _COMPUTED if is_built_in else callee.places | {(name, 0)}
        for code, outer in self._named.get(name, ()):
            self._pass(code, outer, [_Value(owner)], arguments, in_order=not has_keywords)
        for code, outer in (found for value in arguments for found in self._named.get(value.name, ())):
            self._pass(code, outer, [], [_Value(_below(given, 0, 1))], in_order=False)  # as `map` calls it
            result |= {(code.co_name, -1)}
        if name in _CHANGERS:
            self._write(owner, Write.ANYTHING, _below(given, 0, 1) if name != "append" else given)
            if name in ("add", "put"):  # NumPy has functions of these names
                self._write(given if has_out or len(arguments) > 2 else frozenset(), Write.ITEMS)
            return result | _below(owner, 1) | given
        is_reader = name in _READERS or (name not in self._named and _numpy_only_reads(name, len(arguments)))
        if has_out or not (is_reader or name in self._named or name in _GIVE_NUMBERS or name in _GIVE_COPIES):
            # It may be `heappush`, or a function in a variable.
            self._write(_below(given | owner, 0, 1, 2), Write.ANYTHING, given)
            return result | _below(given | owner, -1, 0, 1) | {("<lambda>", 0)}
        if name in _GIVE_COPIES:
            return result | self._copy(given | owner)
        if name in ("min", "max", "sum") and len(arguments) == 1:
            return result | _below(given, 1)
        return result | _below(given | owner, -1, 0, 1) if is_reader and name not in _GIVE_NUMBERS else result

    def _pass(
        self, code: CodeType, outer: CodeType, owner: list[_Value], arguments: list[_Value], *, in_order: bool
    ) -> None:
        gathering = bool(code.co_flags & inspect.CO_VARARGS) + bool(code.co_flags & inspect.CO_VARKEYWORDS)
        words = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + gathering]
        is_member = "." in code.co_qualname.rpartition("<locals>.")[2]
        if in_order and not gathering:
            # A method may be static, or called on its class.
            is_method = words[:1] in (("self",), ("cls",)) and len(words) > len(arguments)
            for values in (
                [owner + arguments] if is_method else [arguments, owner + arguments][: 1 + is_member]
            ):
                for word, value in zip(words, values, strict=False):
                    self._flow((outer, word), value.places)
        else:
            for word in words:
                self._flow((outer, word), _below(_any_of(owner + arguments), 0, -bool(gathering)))


def _numpy_only_reads(name: str | None, arguments: int) -> bool:
    function = vars(sys.modules["numpy"]).get(name or "") if "numpy" in sys.modules else None
    # A ufunc writes to the argument that follows its inputs.
    return (
        callable(function)
        and name not in _NUMPY_CHANGERS
        and arguments <= getattr(function, "nin", arguments)
    )


def _joined(one: list[_Value] | None, other: list[_Value] | None) -> list[_Value]:
    """The stack where two ways meet. They are lined up at the top."""
    if one is None or other is None:
        return one or other or []
    pairs = zip(one[::-1], other[::-1], strict=False)
    return [a if a == b else _Value(a.places | b.places) for a, b in pairs][::-1]
