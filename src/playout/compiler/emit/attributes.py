"""Getting, setting and deleting attributes, by Python's rules."""

import enum
import functools
import types
from collections.abc import Callable
from typing import Any

from playout.compiler.emit import foreign, memory, records
from playout.compiler.emit.builder import Value
from playout.compiler.emit.names import by_name
from playout.compiler.emit.registry import intrinsic, known
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.classes import (
    OUR_PACKAGES,
    is_builtin_container,
    is_compilable,
    is_held_as_value,
    is_library,
    is_transparent,
    look_up,
    members_of,
)
from playout.compiler.infer.forms import METHOD_FIELDS
from playout.compiler.infer.kinds import INT, Constant, Group, HeapKind, Member, Opaque, Pointer, is_derived
from playout.compiler.infer.reads import MISSING
from playout.compiler.layout.shapes import is_internal
from playout.compiler.runtime import caches, instance_dicts, load_replacements, syntax
from playout.compiler.runtime.arrays.scalars import is_letter_class
from playout.compiler.runtime.primitives import IMPLEMENTATIONS, REPLACEMENTS
from playout.contract.objects.anatomy import slot_names

_FUNCTIONS = (
    *(types.FunctionType, types.MethodDescriptorType, types.WrapperDescriptorType),
    functools._lru_cache_wrapper,
)
Missing = Callable[[], Value]  # writes what happens when there is no such attribute


def find(w: Writer, cls: type, name: str) -> Any:
    """An attribute of a class or its bases, or MISSING."""
    if cls.__module__.startswith("numpy"):
        load_replacements()
    return look_up(w.world.reads, cls.__mro__, name)[0]


def _hook_of(w: Writer, cls: type, name: str) -> Any:
    """The class's own `__getattr__` or the like, which may be borrowed, as in `__getattr__ = dict.get`."""
    found = find(w, cls, name)
    is_borrowed = isinstance(found, _FUNCTIONS) and found.__name__ != name
    return found if is_compilable(found) or is_borrowed else None


def bound(w: Writer, function: Any, owner: Value) -> Value:
    return w.group(types.MethodType, [w.constant(function), owner], METHOD_FIELDS)


@intrinsic(getattr)
def get(w: Writer, owner: Value, given: Value, default: Value | None = None) -> Value:
    def get_from(one: Value) -> Value:
        absent = (lambda: default) if default else None
        return by_name(w, one, given, lambda name: _get(w, one, name, absent), absent=absent)

    return w.split(owner, get_from)


@intrinsic(hasattr)
def _has(w: Writer, owner: Value, given: Value) -> Value:
    absent = w.constant(NotImplemented)
    found = get(w, owner, given, absent)
    return w.is_among(found, lambda kind: kind != absent.kind)


def get_plainly(w: Writer, owner: Value, given: Value) -> Value:
    """`object.__getattribute__`, which asks no hook of the class."""
    return by_name(w, owner, given, lambda name: _get(w, owner, name, None, hooks=False))


def _ask_hook(w: Writer, hook: Any, owner: Value, name: str, default: Missing | None) -> Value:
    """Call `__getattr__` or `__getattribute__`. If it raises AttributeError, the default stands."""
    if not default:
        return w.call(hook, owner, w.constant(name))
    found = w.call(syntax.attribute_from, w.constant(hook), owner, w.constant(name))
    return w.split(found, lambda one: default() if one.kind.python is types.NotImplementedType else one)


def _get(w: Writer, owner: Value, name: str, default: Missing | None, *, hooks: bool = True) -> Value:
    kind, cls = owner.kind, owner.kind.python

    def missing() -> Value:
        if hooks and (fallback := _hook_of(w, cls, "__getattr__")) and not is_internal(name):
            return _ask_hook(w, fallback, owner, name, default)
        if default:
            return default()
        # Exceptions, bound methods and the runtime's stand-ins lack attributes that Python's have.
        if (
            w.is_guarded
            and not issubclass(cls, BaseException | types.MethodType)
            and not cls.__module__.startswith(OUR_PACKAGES)
            and not name.startswith("__")
            and not name.endswith("_")
        ):
            w.throw(AttributeError)
        w.mistaken(f"{cls.__name__}.{name}")

    if hooks and is_compilable(hook := find(w, cls, "__getattribute__")) and not is_internal(name):
        has_fallback = _hook_of(w, cls, "__getattr__")
        return _ask_hook(w, hook, owner, name, missing if has_fallback else default)
    getter = getattr(find(w, cls, name), "fget", None) if w.is_guarded and is_transparent(cls) else None
    if getter and (default or (hooks and _hook_of(w, cls, "__getattr__"))):  # it may raise AttributeError
        return _ask_hook(w, w.unit.static_result(syntax.as_hook, getter), owner, name, missing)
    if name == "__class__":
        if type(find(w, cls, name)) is property:
            w.unsupported("a false __class__")
        return w.constant(cls)
    if cls is super and type(kind) is Group:
        return _get_inherited(w, owner, name, missing)
    if type(kind) is Pointer and (field := records.load(w, owner, name)):
        return field
    if type(kind) is Constant:
        return _get_of_constant(w, owner, name, missing)
    if type(kind) is Group and name in (names := kind.names or getattr(cls, "_fields", ())):
        return w.items(owner)[names.index(name)]
    if type(kind) is Opaque and default and is_internal(name, cls) and not w.frame.source.is_users:  # type: ignore[attr-defined]
        return default()  # the runtime asks whether it is one of its own
    if type(kind) is Opaque:
        if default and not hasattr(cls, name):
            w.unsupported("getattr")
        return foreign.attribute(w, owner, name)
    found, base = look_up(w.world.reads, cls.__mro__, name)
    if type(kind) is Member and (own := _get_of_member(w, owner, name, found)):
        return own
    if type(kind) is not HeapKind or _hides_instances(found):
        return _describe(w, found, base, owner, name, missing)
    if (
        name == "__dict__"
        and cls.__dictoffset__
        and not slot_names(cls)
        and not issubclass(cls, BaseException)
    ):
        return w.group(instance_dicts.Attributes, [owner], ["owner_"], cls)  # the tag keeps classes apart
    if name == "__dict__":
        w.unsupported("this use of __dict__")
    is_method = type(found) is types.FunctionType and (is_builtin_container(cls) or base in IMPLEMENTATIONS)
    return w.either(
        w.constant(False) if is_method else memory.has_field(w, owner, name),
        lambda: memory.load_field(w, owner, name),
        lambda: _describe(w, found, base, owner, name, missing),
    )


def _overrides_instances(found: Any) -> bool:
    """Whether it is a data descriptor, such as a property, which wins over an instance's own attribute."""
    is_storage = isinstance(found, types.MemberDescriptorType | types.GetSetDescriptorType)
    return hasattr(type(found), "__set__") and not is_storage


def _hides_instances(found: Any) -> bool:
    """A descriptor that has only `__set__` leaves reading to the instance."""
    return _overrides_instances(found) and hasattr(type(found), "__get__")


def _describe(w: Writer, found: Any, base: Any, owner: Value, name: str, missing: Missing) -> Value:
    """What an instance gets for an attribute that was `found` in its class: the descriptor protocol."""
    sort, cls = type(found), owner.kind.python
    if found is MISSING or (sort is types.MemberDescriptorType and is_transparent(cls)):
        return missing()
    if base in (int, str, float, bytes) and wraps_value(owner):
        owner = member_value(w, owner)
    if isinstance(found, _FUNCTIONS):
        return bound(w, found, owner)
    if sort is staticmethod:
        return w.constant(found.__func__)
    if sort is classmethod:
        return bound(w, found.__func__, w.constant(cls))
    if isinstance(found, property | types.DynamicClassAttribute) and found.fget:
        return w.call(found.fget, owner)
    if sort is functools.cached_property:
        value = w.call(found.func, owner)
        if type(owner.kind) is HeapKind:
            memory.store_field(w, w.call(caches.fills, owner, w.constant(name)), name, value)
        return value
    if not hasattr(sort, "__get__"):
        return w.constant(found)
    if getter := REPLACEMENTS.get(sort.__get__) or (is_compilable(sort.__get__) and sort.__get__):
        return w.call(getter, w.constant(found), owner, w.constant(cls))
    if callable(found):
        return bound(w, found, owner)
    if issubclass(cls, BaseException):
        w.mistaken(f"{cls.__name__}.{name}")
    return foreign.call(w, getattr, [owner, w.constant(name)], {})


def _get_of_constant(w: Writer, owner: Value, name: str, missing: Missing) -> Value:
    value, reads = owner.kind.value, w.world.reads
    cls = type(value)
    if isinstance(value, types.ModuleType):
        # A library's names may be patched. What its `__getattr__` supplies may be a new object each time.
        never_changes = value.__name__.startswith("playout") or (
            is_library(value) and name not in vars(value)
        )
        found = (reads.steady_attribute if never_changes else reads.attribute)(value, name)
        return missing() if found is MISSING else w.constant(found)
    if isinstance(value, type):
        return _get_of_class(w, owner, name, missing)
    if cls.__module__.startswith("numpy"):
        load_replacements()
    if is_letter_class(cls) or (name == "_value_" and is_derived(owner.kind)):
        return _get(w, w.general(owner), name, missing)
    found, base = look_up(reads, cls.__mro__, name)
    if found is MISSING and is_internal(name, cls) and type(owner.kind.general) in (HeapKind, Group):
        if type(owner.kind.general) is HeapKind and name == "size_":
            return w.constant(len(value))
        return _get(w, w.general(owner), name, missing)
    own = getattr(value, "__dict__", None)
    if own is not None and not _hides_instances(found) and (item := reads.entry(value, name)) is not MISSING:
        return w.constant(item)
    is_code = (
        isinstance(found, _FUNCTIONS)
        or type(found) in (staticmethod, classmethod)
        or is_compilable(getattr(found, "fget", None))
        or is_compilable(getattr(type(found), "__get__", None))
    )
    if is_code or (found is MISSING and is_transparent(cls)):
        return _describe(w, found, base, owner, name, missing)
    item = (reads.attribute if is_transparent(cls) else reads.steady_attribute)(value, name)
    return missing() if item is MISSING else w.constant(item)


def _get_of_class(w: Writer, owner: Value, name: str, missing: Missing) -> Value:
    cls = owner.kind.value
    found, base = look_up(w.world.reads, cls.__mro__, name)
    # What the user's code computes may change, so that code is compiled and not run here.
    of_metaclass, metaclass = look_up(w.world.reads, type(cls).__mro__, name)
    if _runs_code(of_metaclass) and (found is MISSING or _hides_instances(of_metaclass)):
        return _describe(w, of_metaclass, metaclass, owner, name, missing)
    if found is MISSING is of_metaclass and _hook_of(w, type(cls), "__getattr__"):
        return missing()
    if is_compilable(getter := getattr(type(found), "__get__", None)):
        return w.call(getter, w.constant(found), w.constant(None), owner)
    is_of_members = name.startswith("__") and base in (enum.Enum, enum.Flag, int, str)
    if (found is MISSING or is_internal(name) or is_of_members) and is_compilable(of_metaclass):
        return bound(w, of_metaclass, owner)
    if type(found) is classmethod:
        return bound(w, found.__func__, owner)
    if type(found) in (staticmethod, types.FunctionType):
        return w.constant(getattr(found, "__func__", found))
    item = w.world.reads.steady_attribute(cls, name)
    return missing() if item is MISSING else w.constant(item)


def _runs_code(descriptor: Any) -> bool:
    return is_compilable(getattr(descriptor, "fget", None) or getattr(type(descriptor), "__get__", None))


def _get_inherited(w: Writer, proxy: Value, name: str, missing: Missing) -> Value:
    start, receiver = w.items(proxy)

    def get(owner: Value) -> Value:
        is_class = type(owner.kind) is Constant and isinstance(owner.kind.value, type)
        order = (owner.kind.value if is_class else owner.kind.python).__mro__
        if known(w, start) not in order:
            w.fail()
        found, base = look_up(w.world.reads, order[order.index(start.kind.value) + 1 :], name)
        if is_class:
            function = getattr(found, "__func__", found)
            return bound(w, function, owner) if type(found) is classmethod else w.constant(function)
        return _describe(w, found, base, owner, name, missing)

    return w.split(receiver, get)


@intrinsic(super)
def _super(w: Writer, *arguments: Value) -> Value:
    return w.group(super, arguments) if len(arguments) == 2 else w.unsupported("super() outside a method")


# Members of an Enum, and other values that wrap a number or a text


def wraps_value(value: Value) -> bool:
    """Whether `member_value` gives the number or the text that its class derives from."""
    cls = value.kind.python
    is_letter = is_letter_class(cls) and type(value.kind.general) is not Opaque
    return is_letter or issubclass(cls, enum.Enum) or is_derived(value.kind)


def member_value(w: Writer, member: Value) -> Value:
    return get(w, member, w.constant("_value_"))


def by_member(w: Writer, member: Value, values: list[Any]) -> Value:
    """Pick from `values`, which has one constant for each member of the Enum, in order."""
    cls, place = member.kind.python, member.part
    if is_held_as_value(cls):
        numbers = [other._value_ for other in members_of(cls)]
        if issubclass(cls, enum.Flag):
            w.unsupported("an attribute of a Flag")
        if numbers == [*range(numbers[0], numbers[0] + len(numbers))]:
            place = w.compute("sub", "i64", member.part, numbers[0])
        else:
            place = "0"
            for index, number in enumerate(numbers):
                place = w.select(w.compare("eq", "i64", member.part, number), "i64", index, place)
    return memory.constant_at(w, values, place)


def _get_of_member(w: Writer, member: Value, name: str, found: Any) -> Value | None:
    cls = member.kind.python
    if name in ("value", "name") and not is_compilable(getattr(found, "fget", None)):
        name = f"_{name}_"
    if name == "_value_" and is_held_as_value(cls):
        return Value(INT, member.part)
    if name in cls.__members__:
        return w.constant(cls[name])
    values = [w.world.reads.entry(other, name) for other in members_of(cls)]
    return None if any(value is MISSING for value in values) else by_member(w, member, values)


# Changing attributes


def _forbid(w: Writer, owner: Value, name: str) -> Value:
    value = owner.kind.value
    if not (isinstance(value, type | types.ModuleType | types.FunctionType) or is_transparent(type(value))):
        w.mistaken(f"assigning to {type(value).__name__}.{name}")
    whose = (
        getattr(value, "__name__", None) or f"a {type(value).__name__} that belongs to a module or a class"
    )
    memory.forbid(w, f"assigns to `{name}` of {whose}")
    return w.constant(None)


@intrinsic(setattr)
def _set(w: Writer, owners: Value, given: Value, value: Value) -> Value:
    def assign(owner: Value) -> Value:
        if (own := _hook_of(w, owner.kind.python, "__setattr__")) and not _is_field(owner, given):
            w.call(own, owner, given, value)
            return w.constant(None)
        return set_plainly(w, owner, given, value)

    return w.split(owners, assign)


def _is_field(owner: Value, name: Value) -> bool:
    """Whether it is one of the runtime's own, of which a container's hooks must not hear."""
    return type(name.kind) is Constant and is_internal(name.kind.value, owner.kind.python)


def set_plainly(w: Writer, owner: Value, given: Value, value: Value) -> Value:
    return by_name(w, owner, given, lambda name: _set_named(w, owner, name, value), members=False)


def _set_named(w: Writer, owner: Value, name: str, value: Value) -> Value:
    cls = owner.kind.python
    if type(owner.kind) is Pointer:
        return records.store(w, owner, name, value)
    found = find(w, cls, name)
    if isinstance(found, property):
        if not (found.fset or is_transparent(cls)):
            w.unsupported(f"assigning to {cls.__name__}.{name}")
        if not found.fset:
            w.throw(AttributeError)
        w.call(found.fset, owner, value)
    elif _overrides_instances(found):
        w.call(type(found).__set__, w.constant(found), owner, value)
    elif type(owner.kind) is Constant and not is_internal(name, cls):
        return _forbid(w, owner, name)
    elif (
        name == "__dict__"
        and value.kind.python is instance_dicts.Attributes
        and "is_copy_" in value.kind.names
    ):
        w.call(instance_dicts.assign_attributes, owner, value)
    elif type((owner := w.general(owner)).kind) is not HeapKind or name in ("__class__", "__dict__"):
        w.unsupported(f"assigning to {cls.__name__}.{name}")
    elif (
        cls.__dictoffset__
        or is_internal(name, cls)
        or isinstance(found, types.MemberDescriptorType)
        or name == "maxlen"  # the runtime keeps a deque's under its public name
    ):
        memory.store_field(w, owner, name, value)
    else:
        w.throw(AttributeError)
    return w.constant(None)


@intrinsic(delattr)
def _delete(w: Writer, owners: Value, given: Value) -> Value:
    def delete(owner: Value) -> Value:
        if own := _hook_of(w, owner.kind.python, "__delattr__"):
            w.call(own, owner, given)
            return w.constant(None)
        return delete_plainly(w, owner, given)

    return w.split(owners, delete)


def delete_plainly(w: Writer, owner: Value, given: Value) -> Value:
    return by_name(w, owner, given, lambda name: _delete_named(w, owner, name), members=False)


def _delete_named(w: Writer, owner: Value, name: str) -> Value:
    cls = owner.kind.python
    if type(owner.kind) is Constant:
        return _forbid(w, owner, name)
    if type(owner.kind) is not HeapKind or _overrides_instances(find(w, cls, name)):
        w.unsupported(f"deleting {cls.__name__}.{name}")

    def remove() -> Value:
        memory.delete_field(w, owner, name)
        return w.constant(None)

    return w.either(memory.has_field(w, owner, name), remove, lambda: w.throw(AttributeError))
