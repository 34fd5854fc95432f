"""The assignments that have the form of filling a cache: the function asks whether the value is there yet."""

import operator

from playout.compiler.read.graph import Block, Op

Path = tuple[object, ...]  # an expression such as `a.b[...].c`, whatever its indices


def mark_fills(blocks: list[Block], function_name: str) -> None:
    """Rename such operations to `fill_item`, `fill_attribute` and `fill_global`; see `emit/caches.py`."""
    ops = [op for block in blocks for op in block.ops]
    stores = [op for op in ops if op.name == "store_global" or _applies(op, operator.setitem, setattr)]
    if not stores:
        return
    paths = _paths_in(ops)
    searched, tested = _questions_in(ops, paths)
    for op in stores:
        owner = paths.get(op.arguments[0]) if op.arguments else None
        if op.name == "store_global":
            op.name = "fill_global" if op.arguments and ("global", op.detail) in tested else op.name
        elif op.detail is operator.setitem and (owner in searched or function_name == "__missing__"):
            op.name = "fill_item"
    # One question may stand for several attributes of an object, which are filled together.
    assigned = [(op, paths.get(op.arguments[0], ())) for op in stores if op.detail is setattr]
    lazy = {owner for op, owner in assigned if (*owner, *paths[op.arguments[1]]) in tested}
    for op, owner in assigned:
        op.name = "fill_attribute" if owner and owner in lazy else op.name


def _applies(op: Op, *functions: object) -> bool:
    return op.name == "apply" and op.detail in functions


def _paths_in(ops: list[Op]) -> dict[str, Path]:
    """The expression that each temporary register holds, where it is a simple one."""
    paths: dict[str, Path] = {}
    for op in ops:
        owner = paths.get(op.arguments[0]) if op.arguments else None
        if op.name in ("load", "load_cell"):
            paths[op.targets[0]] = "variable", op.arguments[0]
        elif op.name == "global":
            paths[op.targets[0]] = "global", op.detail
        elif op.name == "constant" and (op.detail is None or type(op.detail) is str):
            paths[op.targets[0]] = (op.detail,)
        elif op.name == "attribute" and owner:
            paths[op.targets[0]] = (*owner, op.detail)
        elif _applies(op, operator.getitem) and owner:
            paths[op.targets[0]] = (*owner, ...)
        elif op.name == "call" and owner == ("global", "type") and op.arguments[-1] in paths:
            paths[op.targets[0]] = (*paths[op.arguments[-1]], "__class__")
    return paths


def _questions_in(ops: list[Op], paths: dict[str, Path]) -> tuple[set[Path], set[Path]]:
    """The containers that are searched for a key, and the values that are tested for being there."""
    searched: set[Path] = set()
    tested: set[Path] = set()
    for op in ops:
        given = [paths.get(name, ()) for name in op.arguments]
        is_tried = bool(op.handler and op.handler.block.can_finish)
        if not (given and given[0]):
            continue
        if (
            _applies(op, operator.contains)
            or (is_tried and _applies(op, operator.getitem))
            or (op.name == "attribute" and op.detail in ("get", "keys"))
        ):
            searched.add(given[0])
        elif op.name == "attribute" and is_tried:
            tested.add((*given[0], op.detail))
        elif op.name == "call" and given[0] in (("global", "hasattr"), ("global", "getattr")) and given[2:]:
            tested.add((*given[1], *given[2]))
        elif op.name == "branch" or _applies(op, operator.not_, bool, operator.is_, operator.is_not):
            tested.add(given[0])
    for op in ops:  # `found = self.table`, and then a test of `found`
        if op.name == "move" and ("variable", op.targets[0]) in tested and op.arguments[0] in paths:
            tested.add(paths[op.arguments[0]])
    return searched, tested
