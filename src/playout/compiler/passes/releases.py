"""Freeing the heap stops LLVM from keeping a position in registers, so it is done only where it is needed."""

from playout.compiler.ir.code import Allocate, Call, CallOutside, Function, Module, Operation, Release


def drop_idle_releases(module: Module) -> None:
    frugal: set[Function] = set()

    def may_allocate(operation: Operation) -> bool:
        if type(operation) is Call:
            return operation.callee not in frugal
        return type(operation) is Allocate or (type(operation) is CallOutside and operation.may_allocate)

    for function in module.functions:
        if not function.is_exported and not any(map(may_allocate, function.operations())):
            frugal.add(function)
    has_heap = any(function not in frugal and not function.is_exported for function in module.functions)
    for block in (block for function in frugal for block in function.blocks):
        block.operations = [
            one for one in block.operations if type(one) is not Release or (has_heap and not one.is_optional)
        ]
