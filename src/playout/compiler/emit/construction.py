"""What a call of a class makes."""

import enum
import inspect
import typing
from typing import Any

from playout.compiler.emit import attributes, foreign, memory
from playout.compiler.emit.binding import bind
from playout.compiler.emit.builder import Value
from playout.compiler.emit.frames import FrameWriter
from playout.compiler.emit.operations import has_known_items
from playout.compiler.emit.registry import intrinsic, known
from playout.compiler.infer.classes import (
    OUR_PACKAGES,
    is_builtin_container,
    is_compilable,
    is_transparent,
    look_up,
    value_base,
)
from playout.compiler.infer.forms import LONGEST_FIXED_TUPLE
from playout.compiler.infer.kinds import DERIVED_FIELDS
from playout.compiler.runtime import enums, load_replacements

_PLAIN_EXCEPTIONS = (
    *(BaseException, Exception, ArithmeticError, AssertionError, IndexError, KeyError, LookupError),
    *(NotImplementedError, OverflowError, RuntimeError, TypeError, ValueError, ZeroDivisionError),
)


def construct(w: FrameWriter, cls: Any, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    if issubclass(cls, enum.Enum):
        return w.call(enums.by_value, w.constant(cls), *arguments, **keywords)
    maker = attributes.find(w, cls, "__new__")
    maker = getattr(maker, "__func__", maker)
    if issubclass(cls, tuple) and hasattr(cls, "_fields") and maker.__module__.startswith("namedtuple_"):
        defaults = [*map(w.constant, maker.__defaults__ or ())]
        bound = bind(w, maker.__code__, [w.constant(cls), *arguments], keywords, defaults, {})
        return w.group(cls, [bound[name] for name in cls._fields])
    if typing.is_typeddict(cls):
        return w.call(dict, *arguments, **keywords)
    if not (is_transparent(cls) or value_base(cls)):
        if load_replacements():  # one of the new ones may be for this class
            return w.call(cls, *arguments, **keywords)
        return foreign.call(w, cls, arguments, keywords)
    is_special = is_compilable(attributes.find(w, type(cls), "__call__")) or hasattr(cls, "__del__")
    if inspect.isabstract(cls) or is_special:
        w.unsupported(f"making a {cls.__name__}")
    if is_compilable(maker) or value_base(cls):
        made = w.call(maker, w.constant(cls), *arguments, **keywords)
    else:
        made = _blank(w, w.constant(cls))
    if issubclass(cls, BaseException):
        memory.store_field(w, made, "args", w.group(tuple, arguments))

    def start(one: Value) -> Value:
        own = one.kind.python  # `__new__` may have chosen another class
        if cls in own.__mro__ and is_compilable(method := attributes.find(w, own, "__init__")):
            w.call(method, one, *arguments, **keywords)
        elif (arguments or keywords) and not (
            is_compilable(maker) or issubclass(cls, BaseException) or value_base(cls)
        ):
            w.unsupported(f"making a {cls.__name__} with arguments")
        return one

    return w.split(made, start)


@intrinsic(*[cls.__init__ for cls in _PLAIN_EXCEPTIONS])
def _start_exception(w: FrameWriter, exception: Value, *arguments: Value) -> Value:
    memory.store_field(w, exception, "args", w.group(tuple, arguments))
    return w.constant(None)


@intrinsic(int.__new__, float.__new__, str.__new__, tuple.__new__)
def _derived_value(w: FrameWriter, given: Value, /, *arguments: Value, **keywords: Value) -> Value | None:
    cls = known(w, given, "a class")
    if not (base := value_base(cls)):
        return None
    if base is tuple:
        is_known = len(arguments) == 1 and not keywords and has_known_items(arguments[0])
        is_short = is_known and len(w.items(arguments[0])) <= LONGEST_FIXED_TUPLE
        return w.group(cls, w.items(arguments[0])) if is_short else None
    return w.group(cls, [w.settled(w.call(base, *arguments, **keywords))], DERIVED_FIELDS)


@intrinsic(object.__new__)
def _blank(w: FrameWriter, given: Value, *_: Value) -> Value:
    def make(one: Value) -> Value:
        cls = known(w, one, "a class")
        if not is_transparent(cls):
            w.unsupported(f"making a {cls.__name__}")
        is_local = is_builtin_container(cls) or cls.__module__.startswith(OUR_PACKAGES)
        made = memory.new_object(w, memory.site_node(w, cls) if is_local else w.world.class_node(cls))
        if is_compilable(clear := look_up(w.world.reads, cls.__mro__, "blank_")[0]):
            w.call(clear, made)
        return made

    return w.split(given, make)
