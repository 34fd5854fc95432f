"""Decides what each name in a game's code means: a method, a helper, a constant or a built-in."""

import copy
import enum
import inspect
import operator
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

from numba.core import ir

from playout.compiler.backend import prelude
from playout.compiler.backend.editing import Definitions, Writer, assignments, is_expression, replace
from playout.compiler.backend.kinds import Constant, ConstantTable, GameType, Unsupported
from playout.compiler.reach import is_library, unwrap
from playout.compiler.shapes import Group, ShapeError, pack, shape_of
from playout.compiler.stand_ins import LUCK
from playout.contract.game import Game
from playout.contract.values import is_array
from playout.native.rng import RngState
from playout.native.structs import view

_MISSING = object()
_BUILTINS: dict[Any, Callable[..., Any]] = {
    any: prelude.any_of,
    all: prelude.all_of,
    sum: prelude.sum_of,
    list: prelude.to_list,
    tuple: prelude.to_list,
    sorted: prelude.sorted_of,
    reversed: prelude.backwards,
    copy.deepcopy: prelude.deep_copy,
}
_EXTREMES: dict[Any, tuple[Callable[..., Any], ...]] = {
    min: (prelude.smaller, prelude.min_of, prelude.min_or),
    max: (prelude.larger, prelude.max_of, prelude.max_or),
}
_RANDOM_MODULES = ("random", "numpy.random", "secrets")


class Draws(Unsupported):
    def __init__(self, where: Any = None) -> None:
        fix = "Set `stochastic = True` on the class and draw from self.rng, or from a method's own rng."
        super().__init__("it draws random numbers", fix, where)


def _luck_of(game: Any) -> RngState:
    return view(RngState, game._playout_luck)


class Resolver:
    """Turns attributes of the game, of classes and of modules into calls and plain globals."""

    def __init__(self, function: Any, argument_types: tuple[Any, ...]) -> None:
        self._function = function
        self._game: Any = next((kind for kind in argument_types if isinstance(kind, GameType)), None)
        self._games = {
            statement.target.name
            for _, statement in assignments(function)
            if isinstance(statement.value, ir.Arg) and argument_types[statement.value.index] == self._game
        }
        self._supers: dict[str, type] = {}
        self._receivers: dict[str, Any] = {}  # bound methods, and the games they are bound to
        self._bound: set[int] = set()  # the calls that have been given that game

    def know_game(self, variable: Any, kind: GameType) -> None:
        self._game = kind
        self._games.add(variable.name)

    def run(self) -> None:
        changed = True
        while changed:
            self._definitions = Definitions(self._function)
            changed = any([self._resolve(*pair) for pair in assignments(self._function)])  # noqa: C419
        for block in self._function.blocks.values():
            for statement in [*block.find_insts(ir.SetAttr)]:
                if statement.target.name in self._games and statement.attr not in self._game.slots:
                    self._set_property(block, statement)

    def _resolve(self, block: Any, statement: Any) -> bool:
        value = statement.value
        if isinstance(value, ir.Var):
            return value.name in self._games and self._mark_game(statement)
        if is_expression(value, "getattr"):
            if value.value.name in self._games:
                return self._member(block, statement)
            return self._static_attribute(statement)
        return is_expression(value, "call") and self._call(statement)

    def _mark_game(self, statement: Any) -> bool:
        new = statement.target.name not in self._games
        self._games.add(statement.target.name)
        return new

    def _call(self, statement: Any) -> bool:
        call = statement.value
        source, callee = self._definitions.source(call.func), self._definitions.names(call.func)
        if source and source.target.name in self._receivers and id(call) not in self._bound:
            self._bound.add(id(call))
            call.args = [self._receivers[source.target.name], *call.args]
            return True
        if not call.args or call.args[-1].name not in self._games:
            return False
        if callee is super:
            self._supers[statement.target.name] = self._definitions.names(call.args[0])
        if callee is super or callee is type:
            statement.value = call.args[-1]
            return True
        return (callee is prelude.copy_game or callee is copy.deepcopy) and self._mark_game(statement)

    def _find(self, name: str, after: type | None = None) -> Any:
        bases = self._game.cls.__mro__
        for base in bases[bases.index(after) + 1 if after else 0 :]:
            if name in vars(base):
                return vars(base)[name]
        return _MISSING

    def _member(self, block: Any, statement: Any) -> bool:
        game, name, where = statement.value.value, statement.value.attr, statement.loc
        if name in self._game.slots and game.name not in self._supers:
            return False
        member = (
            prelude.copy_game if name == "copy" else unwrap(self._find(name, self._supers.get(game.name)))
        )
        if name == "__class__":
            statement.value = game
        elif member is vars(Game)["rng"]:
            if LUCK not in self._game.slots:
                raise Draws(where)
            writer = Writer(block.scope, where)
            writer.call(_luck_of, game, target=statement.target)
            replace(block, statement, writer.statements)
        elif member is _MISSING:
            raise Unsupported(
                f"self.{name} does not exist when the search starts", "Set it in __init__.", where
            )
        elif isinstance(member, property):
            writer = Writer(block.scope, where)
            writer.call(member.fget, game, target=statement.target)
            replace(block, statement, writer.statements)
        else:
            # A class method gets the game as its `cls`, which has the same constants and methods.
            if isinstance(member, FunctionType | classmethod) or member is prelude.copy_game:
                self._receivers[statement.target.name] = game
            statement.value = ir.Global(name, getattr(member, "__func__", member), where)
        return True

    def _set_property(self, block: Any, statement: Any) -> None:
        member = self._find(statement.attr)
        if not (isinstance(member, property) and member.fset):
            problem = f"self.{statement.attr} does not exist when the search starts"
            raise Unsupported(problem, "Set it in __init__.", statement.loc)
        writer = Writer(block.scope, statement.loc)
        writer.call(member.fset, statement.target, statement.value)
        replace(block, statement, writer.statements)

    def _static_attribute(self, statement: Any) -> bool:
        owner, name = self._definitions.names(statement.value.value), statement.value.attr
        is_data = isinstance(owner, list | dict | set | frozenset | str) or type(owner) is tuple
        if (
            owner is None
            or is_data
            or is_array(owner)
            or type(owner).__module__.startswith(("numba", "numpy"))
        ):
            return False
        member = getattr(owner, name, _MISSING)
        if member is _MISSING or (isinstance(owner, type) and is_library(owner)):
            return False
        statement.value = ir.Global(name, member, statement.loc)
        return True


def swap_builtins(function: Any) -> None:
    """Send the built-ins that Numba lacks, or compiles slowly, to the prelude."""
    definitions = Definitions(function)
    for block, statement in assignments(function):
        value, writer = statement.value, Writer(block.scope, statement.loc)
        if is_expression(value, "unary") and value.fn is operator.not_:
            value.value = writer.call(bool, value.value)
        elif is_expression(value, "call") and callable(callee := definitions.names(value.func)):
            _swap_call(writer, value, callee)
        replace(block, statement, [*writer.statements, statement])


def _swap_call(writer: Writer, call: Any, callee: Any) -> None:
    if callee is print:
        raise Unsupported("compiled code cannot print", "Remove the call.", writer.where)
    if callee is zip:
        call.kws = ()
        if call.vararg and not call.args:
            call.func, call.args, call.vararg = writer.refer(prelude.transposed), [call.vararg], None
    elif callee in _BUILTINS and call.args:
        call.func = writer.refer(_BUILTINS[callee])
    elif callee in _EXTREMES and call.args:
        pairwise, of_items, with_default = _EXTREMES[callee]
        while len(call.args) > 2:
            call.args = [writer.call(pairwise, *call.args[:2]), *call.args[2:]]
        call.func = writer.refer(pairwise if len(call.args) == 2 else with_default if call.kws else of_items)


def constant_form(name: str, value: Any) -> Any:
    """What Numba should see in place of a global that is not a function."""
    _refuse_randomness(value)
    if isinstance(value, enum.Enum) and isinstance(value, int):
        return int(value)
    if isinstance(value, int) and not -(1 << 63) <= value < 1 << 64:
        raise Unsupported(f"{name} needs more than 64 bits", "Split it over several ints.")
    try:
        if isinstance(value, dict):
            return ConstantTable(_packed(list(value)), _packed(list(value.values())))
        if isinstance(value, set | frozenset | list | tuple) or is_array(value):
            packed = _packed(list(value) if isinstance(value, set | frozenset) else value)
            return (
                tuple(constant_form(name, item) for item in value)
                if isinstance(packed.shape, Group)
                else packed
            )
    except ShapeError as problem:
        raise Unsupported(
            f"{name} {problem}", "A constant list, set or dict holds only numbers, or lists of them."
        ) from None
    if isinstance(value, type) and issubclass(value, Game):
        raise Unsupported(f"it makes a new {value.__name__}", "Use self.copy().")
    return value


def _packed(value: Any) -> Constant:
    shape = shape_of(value)
    return Constant(shape, pack(shape, value))


def _refuse_randomness(value: Any) -> None:
    owner = getattr(value, "__self__", value) if inspect.isroutine(value) else value
    described = owner if isinstance(owner, ModuleType | FunctionType) else type(owner)
    module = described.__name__ if isinstance(described, ModuleType) else described.__module__
    if any(module == name or module.startswith(f"{name}.") for name in _RANDOM_MODULES):
        raise Draws
