"""Small operations on Numba's intermediate form of a function."""

from collections.abc import Iterator
from typing import Any

from numba.core import ir, ir_utils


class Writer:
    """Collects new statements that all stand at one place in the user's source."""

    def __init__(self, scope: Any, where: Any) -> None:
        self.scope, self.where = scope, where
        self.statements: list[Any] = []

    def assign(self, value: Any, target: Any = None) -> Any:
        target = target or self.scope.redefine(ir_utils.mk_unique_var("$playout"), self.where)
        self.statements.append(ir.Assign(value, target, self.where))
        return target

    def constant(self, value: Any, target: Any = None) -> Any:
        return self.assign(ir.Const(value, self.where), target)

    def refer(self, value: Any) -> Any:
        return self.assign(ir.Global(getattr(value, "__name__", "value"), value, self.where))

    def call(self, function: Any, *arguments: Any, target: Any = None) -> Any:
        callee = function if isinstance(function, ir.Var) else self.refer(function)
        return self.assign(ir.Expr.call(callee, arguments, (), self.where), target)


def is_expression(value: Any, *operations: str) -> Any:
    return isinstance(value, ir.Expr) and value.op in operations


def assignments(function: Any) -> Iterator[tuple[Any, Any]]:
    """Each assignment with its block. The block may be edited meanwhile."""
    for block in [*function.blocks.values()]:
        for statement in [*block.find_insts(ir.Assign)]:
            yield block, statement


def position(block: Any, statement: Any) -> int:
    # Statements compare by value, so `list.index` could find another.
    return next(index for index, other in enumerate(block.body) if other is statement)


def replace(block: Any, statement: Any, statements: list[Any]) -> None:
    index = position(block, statement)
    block.body[index : index + 1] = statements


class Definitions:
    """Where each variable gets its value, as the function stood when this was made."""

    def __init__(self, function: Any) -> None:
        self._assignments: dict[str, list[Any]] = {}
        for _, statement in assignments(function):
            self._assignments.setdefault(statement.target.name, []).append(statement)

    def source(self, variable: Any) -> Any:
        """The one assignment behind a variable and its copies, or None if there are several."""
        seen = set()
        while variable.name not in seen and len(found := self._assignments.get(variable.name, [])) == 1:
            seen.add(variable.name)
            if not isinstance(found[0].value, ir.Var):
                return found[0]
            variable = found[0].value
        return None

    def value(self, variable: Any) -> Any:
        source = self.source(variable)
        return source and source.value

    def names(self, variable: Any) -> Any:
        """The global object that a variable holds, or None."""
        value = self.value(variable)
        return value.value if isinstance(value, ir.Global | ir.FreeVar) else None


def variables_read(statement: Any) -> list[Any]:
    if not isinstance(statement, ir.Assign):
        return list(statement.list_vars())
    value = statement.value
    return (
        [value]
        if isinstance(value, ir.Var)
        else list(value.list_vars())
        if isinstance(value, ir.Inst)
        else []
    )


def remove_unused(function: Any) -> None:
    """Drop the assignments that nothing reads and that do nothing. Numba could not type them all."""
    while True:
        statements = [statement for block in function.blocks.values() for statement in block.body]
        used = {variable.name for statement in statements for variable in variables_read(statement)}
        unused = [
            (block, statement)
            for block, statement in assignments(function)
            if statement.target.name not in used and _is_inert(statement.value)
        ]
        if not unused:
            return
        for block, statement in unused:
            replace(block, statement, [])


def _is_inert(value: Any) -> bool:
    inert = ("make_function", "build_tuple", "build_list", "cast", "getattr")
    return isinstance(value, ir.Global | ir.FreeVar | ir.Const | ir.Var) or is_expression(value, *inert)
