"""pytest rewrites each `assert` of a test module into code that explains it. This undoes that."""

from typing import Any

from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks

from playout.compiler.backend.editing import assignments, variables_read

_TEMPORARY = "@py_assert"


def drop_explanations(function: Any) -> None:
    if not any(_TEMPORARY in statement.target.name for _, statement in assignments(function)):
        return
    for block in function.blocks.values():
        values = [statement.value for statement in block.find_insts(ir.Assign)]
        if any(isinstance(value, ir.Global) and value.name == "@pytest_ar" for value in values):
            block.body = [ir.StaticRaise(AssertionError, (), block.loc)]
        _drop_clearing(block)
    for label in compute_cfg_from_blocks(function.blocks).dead_nodes():
        del function.blocks[label]


def _drop_clearing(block: Any) -> None:
    """Setting the temporaries to None afterwards would give each a second type."""
    nones: dict[str, Any] = {}
    needless: dict[str, Any] = {}
    for statement in block.body:
        value = getattr(statement, "value", None)
        is_none = isinstance(value, ir.Const) and value.value is None
        if isinstance(statement, ir.Assign) and (
            is_none or (isinstance(value, ir.Var) and value.name in nones)
        ):
            nones[statement.target.name] = statement
            if _TEMPORARY in statement.target.name:
                needless[statement.target.name] = statement
        else:
            for variable in variables_read(statement):
                needless.pop(variable.name, None)
    block.body = [other for other in block.body if not any(other is one for one in needless.values())]
