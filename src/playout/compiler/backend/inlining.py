"""Writes comprehensions, generator expressions and local functions out as plain loops in their caller."""

import builtins
import inspect
import operator
from collections.abc import Callable
from types import CellType, FunctionType
from typing import Any

from numba.core import bytecode, ir, ir_utils

from playout.compiler.backend import prelude
from playout.compiler.backend.editing import (
    Definitions,
    Writer,
    assignments,
    is_expression,
    position,
    remove_unused,
    replace,
    variables_read,
)
from playout.compiler.backend.kinds import Unsupported
from playout.native.backend.pipeline import Interpreter

_MOST_INLINED = 500


class Consumer:
    """What becomes of the values of inlined code. This one takes an ordinary function's result."""

    def begin(self, writer: Writer, result: Any) -> None:
        pass

    def on_yield(self, writer: Writer, result: Any, value: Any) -> Any:
        """Returns a variable which is true if the generator is to be left there, or None."""
        raise Unsupported("a local function yields", "Make it a method, or return a list.", writer.where)

    def on_return(self, writer: Writer, result: Any, value: Any) -> None:
        writer.assign(value, result)


class _Collect(Consumer):
    def begin(self, writer: Writer, result: Any) -> None:
        writer.assign(ir.Expr.build_list([], writer.where), result)

    def on_yield(self, writer: Writer, result: Any, value: Any) -> Any:
        writer.call(writer.assign(ir.Expr.getattr(result, "append", writer.where)), value)

    def on_return(self, writer: Writer, result: Any, value: Any) -> None:
        pass


class _Sum(_Collect):
    def begin(self, writer: Writer, result: Any) -> None:
        writer.constant(0, result)

    def on_yield(self, writer: Writer, result: Any, value: Any) -> Any:
        writer.assign(ir.Expr.binop(operator.add, result, value, writer.where), result)


class _Any(Consumer):
    def on_yield(self, writer: Writer, result: Any, value: Any) -> Any:
        return writer.call(bool, value, target=result)

    def on_return(self, writer: Writer, result: Any, value: Any) -> None:
        writer.constant(False, result)


class _All(Consumer):
    def on_yield(self, writer: Writer, result: Any, value: Any) -> Any:
        truth = writer.call(bool, value, target=result)
        return writer.assign(ir.Expr.unary(operator.not_, truth, writer.where))

    def on_return(self, writer: Writer, result: Any, value: Any) -> None:
        writer.constant(True, result)


class _First(_Collect):
    """Collects at most one value, for `next`."""

    def on_yield(self, writer: Writer, result: Any, value: Any) -> Any:
        super().on_yield(writer, result, value)
        return writer.call(bool, result)


_FUSED: dict[Any, type[Consumer]] = {any: _Any, all: _All, sum: _Sum}


def read(source: Callable[..., Any]) -> Any:
    """The intermediate form of a function, with nothing local left to inline."""
    identity = bytecode.FunctionIdentity.from_function(source)
    function = Interpreter(identity).interpret(bytecode.ByteCode(identity))
    flatten(function)
    return function


def flatten(function: Any) -> None:
    _spell_out_super(function)
    for _ in range(_MOST_INLINED):
        if not _inline_one(function):
            remove_unused(function)
            return
    raise Unsupported("a local function calls itself", "Make it a method, which may.", function.loc)


def _spell_out_super(function: Any) -> None:
    """`super()` finds its arguments in the frame, which inlined code does not have."""
    source, definitions = function.func_id.func, Definitions(function)
    cells = dict(zip(source.__code__.co_freevars, source.__closure__ or (), strict=True))
    first = next((s.target for _, s in assignments(function) if isinstance(s.value, ir.Arg)), None)
    for block, statement in assignments(function):
        call = statement.value
        if is_expression(call, "call") and definitions.names(call.func) is super and not call.args:
            writer = Writer(block.scope, statement.loc)
            call.args = [writer.refer(cells["__class__"].cell_contents), first]
            replace(block, statement, [*writer.statements, statement])


def _inline_one(function: Any) -> bool:
    definitions = Definitions(function)
    for block, statement in assignments(function):
        call = statement.value
        if not is_expression(call, "call"):
            continue
        made = definitions.value(call.func)
        if is_expression(made, "make_function"):
            _inline_local(function, block, statement, made, definitions)
            return True
        if template := _template(call, definitions):
            splice(function, block, statement, read(template[0]), _bind(template[0], call, template[1]))
            return True
    return False


def _inline_local(function: Any, block: Any, statement: Any, made: Any, definitions: Definitions) -> None:
    cells = tuple(CellType(None) for _ in made.code.co_freevars)
    # A local function of inlined code sees the globals of that code's own module.
    source = FunctionType(made.code, vars(made).get("home", function.func_id.func.__globals__), closure=cells)
    callee = read(source)
    captured = definitions.value(made.closure).items if made.closure else []
    for _, inner in assignments(callee):
        if inner.target.unversioned_name in made.code.co_freevars:
            raise Unsupported(
                "it assigns to a variable of the enclosing function", "Return the value.", inner.loc
            )
    defaults = definitions.value(made.defaults).items if isinstance(made.defaults, ir.Var) else made.defaults
    source.__defaults__ = tuple(defaults or ())
    arguments = _bind(source, statement.value, [])
    consumer = Consumer()
    if made.code.co_name == "<genexpr>":
        consumer = _fuse(function, statement.target, definitions)
    splice(function, block, statement, callee, arguments, captured, consumer)


def _fuse(function: Any, generator: Any, definitions: Definitions) -> Consumer:
    """Pick the consumer of a generator expression, and take the call that it stands for out."""
    for block, statement in assignments(function):
        call = statement.value
        if is_expression(call, "call") and call.args and call.args[0].name == generator.name and not call.kws:
            callee = definitions.names(call.func)
            if callee is next:
                writer = Writer(block.scope, statement.loc)
                writer.call(
                    prelude.first_or if call.args[1:] else prelude.first, *call.args, target=statement.target
                )
                replace(block, statement, writer.statements)
                return _First()
            if callable(callee) and callee in _FUSED and len(call.args) == 1:
                statement.value = generator
                return _FUSED[callee]()
    return _Collect()


def _bind(source: Callable[..., Any], call: Any, first: list[Any]) -> list[Any]:
    try:
        if call.vararg:
            raise TypeError("it is called with *arguments")
        bound = inspect.signature(source).bind(*first, *call.args, **dict(call.kws))
    except TypeError as error:
        raise Unsupported(
            f"a call does not match its function: {error}", "Pass them one by one.", call.loc
        ) from None
    bound.apply_defaults()
    return list(bound.arguments.values())


def _template(call: Any, definitions: Definitions) -> tuple[Callable[..., Any], list[Any]] | None:
    """A built-in that takes a function is replaced by code in which that function can be inlined."""
    method, callee = definitions.value(call.func), definitions.names(call.func)
    if "key" in dict(call.kws):
        if is_expression(method, "getattr") and method.attr == "sort":
            return _sort_by_key, [method.value]
        return next(((template, []) for builtin, template in _BY_KEY if callee is builtin), None)
    return next(((template, []) for builtin, template in _MAPPING if callee is builtin), None)


def _max_by_key(items: Any, key: Any) -> Any:
    listed = list(items)
    return prelude.extreme_by(listed, [key(item) for item in listed], True)


def _min_by_key(items: Any, key: Any) -> Any:
    listed = list(items)
    return prelude.extreme_by(listed, [key(item) for item in listed], False)


def _sorted_by_key(items: Any, key: Any, reverse: Any = False) -> Any:
    listed = list(items)
    return prelude.sorted_by(listed, [key(item) for item in listed], reverse)


def _sort_by_key(items: Any, key: Any, reverse: Any = False) -> None:
    items[:] = sorted(items, key=key, reverse=reverse)


def _map(function: Any, items: Any) -> Any:
    return [function(item) for item in items]


def _filter(function: Any, items: Any) -> Any:
    return [item for item in items if function(item)]


_BY_KEY = ((max, _max_by_key), (min, _min_by_key), (sorted, _sorted_by_key))
_MAPPING = ((builtins.map, _map), (builtins.filter, _filter))


def splice(
    function: Any,
    block: Any,
    call: Any,
    callee: Any,
    arguments: list[Any],
    captured: list[Any] | None = None,
    consumer: Consumer | None = None,
) -> None:
    """Put the body of `callee` in the place of the statement `call`."""
    consumer, scope, result = consumer or Consumer(), block.scope, call.target
    blocks = ir_utils.add_offset_to_labels(callee.blocks, max(function.blocks) + 1)
    names = {v.name for part in blocks.values() for statement in part.body for v in statement.list_vars()}
    fresh = {
        name: scope.redefine(ir_utils.mk_unique_var(name.replace(".", "_")), call.loc)
        for name in sorted(names)
    }
    ir_utils.replace_vars(blocks, fresh)
    labels = iter(range(max(blocks) + 1, 1 << 62))
    after, index = next(labels), position(block, call)
    function.blocks[after] = _block(scope, call.loc, block.body[index + 1 :])
    opening = Writer(scope, call.loc)
    consumer.begin(opening, result)
    block.body[index:] = [*opening.statements, ir.Jump(min(blocks), call.loc)]
    for label, part in blocks.items():
        body: list[Any] = []
        function.blocks[label] = _block(scope, part.loc, body)
        casts = {s.target.name: s for s in part.find_insts(ir.Assign) if is_expression(s.value, "cast")}
        for statement in part.body:
            value, writer = getattr(statement, "value", None), Writer(scope, statement.loc)
            if isinstance(statement, ir.Return):
                value = statement.value
                if value.name in casts:
                    casts[value.name].value = casts[value.name].value.value
                consumer.on_return(writer, result, value)
                body += [*writer.statements, ir.Jump(after, statement.loc)]
            elif isinstance(value, ir.Yield):
                leave = consumer.on_yield(writer, result, value.value)
                writer.constant(None, statement.target)
                body += writer.statements
                if leave:
                    body.append(ir.Branch(leave, after, resume := next(labels), statement.loc))
                    function.blocks[resume] = _block(scope, statement.loc, body := [])
            else:
                if isinstance(value, ir.Arg):
                    given = arguments[value.index]
                    statement.value = (
                        given if isinstance(given, ir.Var) else ir.Global("default", given, call.loc)
                    )
                elif isinstance(value, ir.FreeVar) and captured:
                    statement.value = captured[value.index]
                elif is_expression(value, "make_function"):
                    vars(value).setdefault("home", callee.func_id.func.__globals__)
                body.append(statement)


def _block(scope: Any, where: Any, body: list[Any]) -> Any:
    block = ir.Block(scope, where)
    block.body = body
    return block


def drop_raised_values(function: Any) -> None:
    """A failing game is replayed in the interpreter, so compiled code need not build the message."""
    for block in function.blocks.values():
        if isinstance(raising := block.terminator, ir.Raise) and raising.exception:
            needless = {raising.exception.name}
            body = [ir.StaticRaise(RuntimeError, ("the game raised an exception",), raising.loc)]
            for statement in reversed(block.body[:-1]):
                name = statement.target.name if isinstance(statement, ir.Assign) else ""
                if name in needless and name.startswith("$"):
                    needless.update(variable.name for variable in variables_read(statement))
                else:
                    body.insert(0, statement)
            block.body = body
