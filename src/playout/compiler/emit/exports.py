"""The functions through which C calls a program."""

from playout.compiler.emit import marks
from playout.compiler.emit.builder import Builder
from playout.compiler.emit.unit import Settings, Version
from playout.compiler.infer.kinds import NONE, Constant
from playout.compiler.ir.code import (
    CONTEXT,
    REQUEST,
    STACK_FLOOR,
    Call,
    Convert,
    Function,
    OnStack,
    Operand,
    as_word,
)

STACK_BYTES = 400 << 10  # that compiled code may use
_ENGINE_CONTEXT_BYTES = 128


def _export(name: str, count: int, w: Builder) -> Function:
    return Function(name, ["i64"] * count, ["i64"], can_fail=False, is_exported=True, blocks=w.finish())


def export_address(name: str, variable: Operand) -> Function:
    w = Builder()
    w.give(as_word(variable))
    return _export(name, 0, w)


def export_version(name: str, number: int, version: Version, settings: Settings) -> Function:
    """It sets the limit of the stack. If a game's call fails, it asks the interpreter by its `number`."""
    w, callee = Builder(), version.function
    assert callee
    if settings.is_engine:
        w.add(OnStack((CONTEXT,), [], _ENGINE_CONTEXT_BYTES))
    else:
        w.add(Convert((CONTEXT,), ["%a0"], "inttoptr", "i64", "ptr"))
    height = w.convert("ptrtoint", "ptr", w.on_stack(1), "i64")
    w.store_context(STACK_FLOOR, w.compute("sub", "i64", height, STACK_BYTES))
    given = [
        w.convert("inttoptr" if form == "ptr" else "bitcast", "i64", f"%a{at}", form)
        for at, form in enumerate(callee.parameters)
    ]
    results = tuple(w.register() for _ in range(callee.can_fail + len(callee.results)))
    if settings.marks_lines:
        marks.set_mark(w, marks.NO_LINE)
    w.add(Call(results, given, callee))
    if settings.marks_lines:
        marks.set_mark(w, marks.NOT_RUNNING)
    if callee.can_fail:
        done, w.block = w.fork(results[0], is_likely=True)
        if not settings.is_engine:
            w.store_context(REQUEST, -1 - number)  # the numbers from 0 on are those of foreign calls
        w.give(0 if settings.is_engine else w.call_interpreter())
        w.block = done
    if callee.results:
        form = callee.results[-1]
        w.give(w.convert("zext" if form == "i1" else "bitcast", form, results[-1], "i64"))
    else:
        result = version.result.kind
        w.give(1 if type(result) is not Constant or result == NONE else int(result.value))
    return _export(name, len(given) if settings.is_engine else 1, w)
