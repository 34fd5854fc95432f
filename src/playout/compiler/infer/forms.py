"""A live object as the fields that `runtime/` keeps for it. Inference and packing both read this form."""

import array
import collections
import enum
import functools
import gc
import sys
import types
from typing import Any, NamedTuple

from playout.compiler.infer.classes import CONTAINERS, is_transparent, value_base
from playout.compiler.infer.closures import is_filled
from playout.compiler.runtime import dict_tables, packed, set_slots, set_tables
from playout.compiler.runtime.arrays.scalars import is_letter_class, item_class, scalar_class
from playout.compiler.runtime.primitives import Keywords
from playout.compiler.runtime.sequences import GROWING
from playout.contract.objects import sets
from playout.contract.objects.anatomy import attributes, is_array, owner_of_memory
from playout.contract.values import canonical

LONGEST_FIXED_TUPLE = 8
_SORTING_DEPTH = 3
HOLE = object()  # a place in a buffer that holds nothing
ARRAY_FIELDS = ("data_", "room_", "offset_", "shape_", "strides_")
RANGE_FIELDS = ("start", "stop", "step")
METHOD_FIELDS = ("function", "__self__")


class Run(NamedTuple):
    """The contents of a buffer: a list with HOLEs where nothing is, or the array that owns the memory."""

    items: Any
    dtype: Any = None


class ObjectForm(NamedTuple):
    fields: dict[str, Any]
    is_value: bool = False  # a group rather than a node
    tag: Any = None  # an array's dtype and number of dimensions


def form_of(value: Any, *, any_length: bool = False) -> ObjectForm | None:
    """None for an object that has to stay in the interpreter."""
    cls = type(value)
    if cls is list:
        return ObjectForm({"size_": len(value), "room_": len(value), "items_": Run(value)})
    if _is_plain_class(cls):  # type: ignore[arg-type]
        return ObjectForm({**attributes(value)})
    if cls is tuple and (any_length or len(value) > LONGEST_FIXED_TUPLE):
        return ObjectForm({"size_": len(value), "items_": Run(value)})
    if cls is tuple or (isinstance(value, tuple) and hasattr(cls, "_fields") and not attributes(value)):
        return ObjectForm(dict(enumerate(value)), is_value=True)  # type: ignore[arg-type]
    if (base := value_base(cls)) and not attributes(value):  # type: ignore[arg-type]
        if base is not tuple:
            return ObjectForm({"_value_": base.__getnewargs__(value)[0]}, is_value=True)
        if len(value) <= LONGEST_FIXED_TUPLE:
            return ObjectForm(dict(enumerate(value)), is_value=True)  # type: ignore[arg-type]
    if is_letter_class(cls) and isinstance(value, str) and len(value) > 1:
        return ObjectForm({"_value_": str(value)}, is_value=True)
    if cls is types.CellType:
        return ObjectForm({"contents": value.cell_contents} if is_filled(value) else {})
    if cls is range or cls is slice:
        return ObjectForm({name: getattr(value, name) for name in RANGE_FIELDS}, is_value=True)
    if (fields := _value_fields(value)) is not None:
        return ObjectForm(fields, is_value=True)
    if is_array(value):
        return _array_form(value)
    if not is_transparent(cls) or getattr(value, "__dict__", None) is value:  # its items are its attributes
        return None
    return ObjectForm(_contents(value) | attributes(value))


@functools.lru_cache(maxsize=1024)
def _is_plain_class(cls: type) -> bool:
    """Whether an instance is its attributes and nothing else."""
    return is_transparent(cls) and not issubclass(cls, (*CONTAINERS, Keywords))


def _value_fields(value: Any) -> dict[str, Any] | None:
    """The fields of an immutable object other than a tuple, a range or a slice; None for any other class."""
    cls = type(value)
    if cls is complex:
        return {"real": value.real, "imag": value.imag}
    if cls is getattr(sys.modules.get("fractions"), "Fraction", None):
        return {"numerator": value.numerator, "denominator": value.denominator}
    if cls is bytes:
        return {"text_": value.decode("latin-1")}
    if cls is types.MappingProxyType:
        return {"mapping_": gc.get_referents(value)[0]}
    if cls is types.MethodType:
        return dict(zip(METHOD_FIELDS, (value.__func__, value.__self__), strict=True))
    if cls is functools.partial:
        vars(keywords := Keywords()).update(value.keywords)
        return {"func": value.func, "args": value.args, "keywords": keywords}
    return vars(value) if cls is Keywords else None


def _contents(value: Any) -> dict[str, Any]:
    if isinstance(value, GROWING):
        base: Any = next(base for base in GROWING if isinstance(value, base))
        items = [*base.__iter__(value)]
        fields = {"size_": len(items), "room_": len(items), "items_": Run(items)}
        if isinstance(value, array.array):
            return fields | {"typecode_": value.typecode, "limits_": packed.limits_of(value.typecode)}
        return fields | (
            {"maxlen": value.maxlen, "changes_": 0} if isinstance(value, collections.deque) else {}
        )
    if isinstance(value, dict):
        return _dict_fields(value)
    return _set_fields(value) if isinstance(value, set | frozenset) else {}


def _dict_fields(value: dict[Any, Any]) -> dict[str, Any]:
    """Hashes and index are left for the machine code to fill in."""
    base: Any = collections.OrderedDict if isinstance(value, collections.OrderedDict) else dict
    size, room = dict.__len__(value), dict_tables.room_for(dict.__len__(value))
    spare = [HOLE] * (room - size)
    return {
        "size_": size,
        "used_": size,
        "changes_": 0,
        "room_": room,
        "keys_": Run([*base.keys(value), *spare]),
        "values_": Run([*base.values(value), *spare]),
        "hashes_": Run([0] * room),
        "index_": Run([0] * dict_tables.index_size(room)),
    } | ({"default_factory": value.default_factory} if isinstance(value, collections.defaultdict) else {})


def has_steady_hash(value: Any) -> bool:
    """Whether every run of Python hashes it alike."""
    if isinstance(value, tuple | frozenset):
        return type(value).__hash__ in (tuple.__hash__, frozenset.__hash__) and all(
            map(has_steady_hash, value)
        )
    if hasattr(value, "__dataclass_fields__") and type(value).__hash__ is not object.__hash__:  # type: ignore[comparison-overlap]
        return all(map(has_steady_hash, attributes(value).values()))
    is_number = isinstance(value, int | float | complex) or scalar_class(type(value)) is not None
    return is_number and type(value).__hash__ is not enum.Enum.__hash__  # type: ignore[comparison-overlap]


def _sorting_text(value: Any, depth: int = _SORTING_DEPTH) -> str:
    """Text that puts a set's items in one order in every process. It does not follow links far."""
    if isinstance(value, tuple | frozenset):
        parts = [_sorting_text(item, depth - 1) for item in value] if depth else []
        return f"[{','.join(parts if isinstance(value, tuple) else sorted(parts))}]"
    if isinstance(value, CONTAINERS) or is_array(value):
        return ""
    if _is_plain_class(type(value)):  # type: ignore[arg-type]
        own = sorted(attributes(value).items()) if depth else ()
        return type(value).__name__ + ",".join(_sorting_text(item, depth - 1) for _, item in own)
    return canonical(value)


def _set_fields(value: Any) -> dict[str, Any]:
    """A set with steady hashes is copied slot by slot from CPython's table, which keeps its order.

    The items of any other are sorted, and the machine code later moves them to their slots.
    """
    if all(map(has_steady_hash, value)):
        header, words = sets.header_of(value), sets.slots_of(value)
        by_address = {id(item): item for item in value}
        items = [by_address.get(address, HOLE) for address in words[::2]]
        hashes = [
            code if address else set_slots.EMPTY
            for address, code in zip(words[::2], words[1::2], strict=True)
        ]
        fill, finger = header.fill, header.finger
    else:
        items = sorted(value, key=_sorting_text)
        items += [HOLE] * (set_tables.table_size(2 * len(items)) - len(items))
        hashes, fill, finger = [set_slots.EMPTY] * len(items), set_tables.UNPLACED, 0
    counts = {"size_": len(value), "fill_": fill, "mask_": len(items) - 1, "finger_": finger}
    return counts | {"items_": Run(items), "hashes_": Run(set_slots.packed_words(hashes))}


def _array_form(array: Any) -> ObjectForm | None:
    numpy, dtype = sys.modules["numpy"], item_class(array.dtype)
    if type(array) is not numpy.ndarray or not (dtype and array.ndim and array.itemsize):
        return None
    owner, is_writable = owner_of_memory(array), array.flags.writeable
    if owner is None:
        owner = array = array.copy()
    elif owner.dtype != array.dtype:
        return None
    offset = (array.ctypes.data - owner.ctypes.data) // array.itemsize
    strides = tuple(stride // array.itemsize for stride in array.strides)
    room = owner.size if is_writable else ~owner.size  # a negative one marks an array that is read-only
    values = Run(owner, dtype), room, offset, array.shape, strides
    return ObjectForm(dict(zip(ARRAY_FIELDS, values, strict=True)), is_value=True, tag=(dtype, array.ndim))
