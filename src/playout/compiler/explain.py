"""Writes a CompileError: the user's file and line, what is wrong, and a fix."""

import dis
import inspect
import linecache
from types import FunctionType

from playout.contract.errors import CompileError
from playout.contract.game import Game


def compile_error(
    game: type[Game], file: str | None, line: int | None, problem: str, fix: str
) -> CompileError:
    lines = [f"{game.__name__} cannot be compiled: {problem}."]
    if file:
        lines.append(f'  File "{file}", line {line}')
        if source := linecache.getline(file, line or 0).strip():
            lines.append(f"    {source}")
    lines.append(f"{fix} Without @playout.compiled the class runs as it is, only slower.")
    return CompileError("\n".join(lines))


def method_error(game: type[Game], method: str, problem: str, fix: str) -> CompileError:
    member = inspect.getattr_static(game, method, None)
    code = getattr(getattr(member, "fget", member), "__code__", None)
    file, line = (code.co_filename, code.co_firstlineno) if code else (None, None)
    return compile_error(game, file, line, f"{method}() {problem}", fix)


def attribute_error(game: type[Game], name: str, problem: str, fix: str) -> CompileError:
    file, line = _first_assignment(game, name)
    return compile_error(game, file, line, f"self.{name} {problem}", fix)


def _first_assignment(game: type[Game], name: str) -> tuple[str | None, int | None]:
    methods = [
        member for base in game.__mro__ for member in vars(base).values() if isinstance(member, FunctionType)
    ]
    for method in sorted(methods, key=lambda method: method.__name__ != "__init__"):
        for instruction in dis.get_instructions(method):
            if instruction.opname == "STORE_ATTR" and instruction.argval == name and instruction.positions:
                return method.__code__.co_filename, instruction.positions.lineno
    return None, None
