"""The Numba types of a compiled game and of the lists inside it."""

import itertools
from dataclasses import dataclass
from typing import Any

from numba.core import types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, make_attribute_wrapper, models, register_model

from playout.compiler.layout import Layout, MoveCodec
from playout.compiler.shapes import Block, Group, Number, Ragged, Row, Shape
from playout.contract.game import Game


class Unsupported(Exception):
    """Something in the user's code cannot be compiled. Unlike Numba's errors it passes straight up."""

    def __init__(self, problem: str, fix: str, where: Any = None) -> None:
        super().__init__(problem)
        self.problem, self.fix, self.where = problem, fix, where


class GameType(types.Type):
    """A pointer to a game's record. Each compilation has a type of its own."""

    _serial = itertools.count()

    def __init__(self, cls: type[Game], layout: Layout, codec: MoveCodec) -> None:
        self.cls, self.size, self.codec = cls, layout.size, codec
        self.slots = {slot.name: slot for slot in layout.slots}
        super().__init__(f"Game{next(self._serial)}")


register_model(GameType)(models.OpaqueModel)


@infer_getattr
class _SlotTypes(AttributeTemplate):
    key = GameType

    def generic_resolve(self, game: GameType, name: str) -> Any:
        return value_type(game.slots[name].shape, writable=True) if name in game.slots else None


class ViewType(types.IterableType, types.Sized):
    """A list of fixed length that lies in a record or a constant: a pointer and a length.

    With `lengths`, its items are lists of `item`, of those lengths.
    """

    def __init__(self, item: Shape, lengths: tuple[int, ...] | None, writable: bool) -> None:
        self.item, self.lengths, self.writable = item, lengths, writable
        self.dtype = value_type(item if lengths is None else Row(item, 0), writable=writable)
        self.depth: int = 1 + getattr(self.dtype, "depth", 0)
        super().__init__(f"View{abs(hash(self.key)):x}({self.dtype})")

    @property
    def key(self) -> Any:
        return self.item, self.lengths, self.writable

    @property
    def iterator_type(self) -> "ViewIteratorType":
        return ViewIteratorType(self)

    def unify(self, context: Any, other: Any) -> Any:
        """A variable may hold a view at one time, and a list or a constant at another."""
        if isinstance(other, ViewType) and self.key[:2] == other.key[:2]:
            return ViewType(self.item, self.lengths, self.writable and other.writable)
        return self if self.can_convert_from(context, other) else None

    def can_convert_from(self, _: Any, other: Any) -> Any:
        from numba.core.typeconv import Conversion

        if isinstance(other, ViewType):
            fits = self.key[:2] == other.key[:2] and other.writable
        else:
            laid_out_alike = isinstance(self.item, Number) or getattr(self.dtype, "dtype", 0) == types.int64
            is_list = isinstance(other, types.List) and other.dtype in (self.dtype, types.undefined)
            fits = is_list and self.depth == 1 and laid_out_alike
        return Conversion.safe if fits else None


class ViewIteratorType(types.SimpleIteratorType):
    def __init__(self, view: ViewType) -> None:
        self.view = view
        super().__init__(f"iter({view})", view.dtype)


class TableType(types.IterableType, types.Sized):
    """A constant dict."""

    def __init__(self, keys: ViewType, values: ViewType) -> None:
        self.keys, self.values = keys, values
        super().__init__(f"Table({keys}, {values})")

    @property
    def iterator_type(self) -> ViewIteratorType:
        return self.keys.iterator_type


@register_model(ViewType)
class _ViewModel(models.StructModel):
    def __init__(self, manager: Any, view: ViewType) -> None:
        super().__init__(manager, view, [("data", types.voidptr), ("length", types.int64)])


@register_model(ViewIteratorType)
class _ViewIteratorModel(models.StructModel):
    def __init__(self, manager: Any, iterator: ViewIteratorType) -> None:
        members = [("view", iterator.view), ("index", types.EphemeralPointer(types.int64))]
        super().__init__(manager, iterator, members)


@register_model(TableType)
class _TableModel(models.StructModel):
    def __init__(self, manager: Any, table: TableType) -> None:
        super().__init__(manager, table, [("keys", table.keys), ("values", table.values)])


make_attribute_wrapper(TableType, "keys", "all_keys")
make_attribute_wrapper(TableType, "values", "all_values")


@dataclass(frozen=True)
class Constant:
    """A list, tuple or array from outside the game, packed as it stood when the game was compiled."""

    shape: Shape
    packed: bytes


@dataclass(frozen=True)
class ConstantTable:
    keys: Constant
    values: Constant


def value_type(shape: Shape, *, writable: bool) -> Any:
    match shape:
        case Number(dtype):
            return types.boolean if dtype == "bool" else getattr(types, dtype)
        case Group(items):
            return types.BaseTuple.from_types([value_type(item, writable=writable) for item in items])
        case Row(item, _):
            return ViewType(item, None, writable)
        case Ragged(item, lengths):
            return ViewType(item, lengths, writable)
        case Block(item, dimensions):
            return types.Array(
                value_type(item, writable=writable), len(dimensions), "C", readonly=not writable
            )
