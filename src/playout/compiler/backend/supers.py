"""From Python 3.12 on, `super().name` is one instruction, which Numba does not know."""

from typing import Any

from numba.core import byteflow, interpreter, ir


def _trace(_: Any, state: Any, instruction: Any) -> None:
    instance, cls, builtin = state.pop(), state.pop(), state.pop()
    proxy, result = state.make_temp(), state.make_temp()
    state.append(instruction, parts=(builtin, cls, instance), proxy=proxy, result=result)
    pushed = [result]
    if instruction.arg & 1:  # a method is about to be called, and a call expects two items on the stack
        pushed.insert(1 if byteflow.PYVERSION >= (3, 13) else 0, state.make_null())
    for item in pushed:
        state.push(item)


def _translate(self: Any, instruction: Any, parts: tuple[str, ...], proxy: str, result: str) -> None:
    builtin, *arguments = map(self.get, parts)
    self.store(ir.Expr.call(builtin, arguments, (), self.loc), proxy)
    self.store(ir.Expr.getattr(self.get(proxy), self.code_names[instruction.arg >> 2], self.loc), result)


def install() -> None:
    if not hasattr(interpreter.Interpreter, "op_LOAD_SUPER_ATTR"):
        byteflow.TraceRunner.op_LOAD_SUPER_ATTR = _trace
        interpreter.Interpreter.op_LOAD_SUPER_ATTR = _translate
