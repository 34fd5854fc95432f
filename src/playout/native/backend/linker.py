"""Joins compiled functions into one optimised object file with C entry points."""

import contextlib
import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import cgutils, config, types
from numba.core.compiler_lock import global_compiler_lock

from playout.native.backend.pipeline import Draft, Pipeline, contexts, runtime
from playout.native.backend.records import WORD, call_runtime, numba_type
from playout.native.library import processor, target_machine

_INLINING_THRESHOLD = 1500
# Before Zen 3, AMD's `pdep` takes up to 300 cycles. Hygon's copies of Zen are reported as "generic".
_SLOW_PDEP = ("bdver4", "znver1", "znver2", "generic")


def build(pipeline: type[Pipeline], exports: Iterable[Callable[..., Any]]) -> bytes:
    """Compile functions whose parameters are ints and structs, as `Library` loads them.

    Each returns its int, or 0 if it raises.
    """
    with global_compiler_lock, _compiling():
        _, context = contexts()
        draft = Draft(context.codegen(), "exports")
        wrappers = draft.create_module()
        for source in exports:
            parameters = inspect.signature(source).parameters.values()
            arguments = tuple(numba_type(parameter.annotation) for parameter in parameters)
            function = pipeline.function(source)
            function.compile(arguments)
            compiled = function.overloads[arguments]
            draft.add_linking_library(compiled.library)
            _export(context, wrappers, source.__name__, compiled)
        draft.add_ir_module(wrappers)
        module = llvm.parse_assembly(str(draft.create_module()))
        module.link_in(runtime("allocator.ll"))
        if has_fast_pdep(*processor()):
            module.link_in(runtime("pdep.ll"))
        draft.link_into(module)
        return _emit(module)


@contextlib.contextmanager
def _compiling() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is for the user's own functions. It would break Numba's built-ins here."""
    disabled, config.DISABLE_JIT = config.DISABLE_JIT, 0
    try:
        yield
    finally:
        config.DISABLE_JIT = disabled


def has_fast_pdep(processor: str, features: str) -> bool:
    return "+bmi2" in features.split(",") and processor not in _SLOW_PDEP


def _export(context: Any, module: Any, name: str, compiled: Any) -> None:
    signature = compiled.signature
    shape = ir.FunctionType(WORD, [WORD] * len(signature.args))
    wrapper = ir.Function(module, shape, f"playout_export_{name}")
    builder = ir.IRBuilder(wrapper.append_basic_block())
    call_runtime(builder, "enter", ir.VoidType(), builder.alloca(ir.IntType(8)))
    arguments = [
        word if kind == types.int64 else builder.inttoptr(word, cgutils.voidptr_t)
        for word, kind in zip(wrapper.args, signature.args, strict=True)
    ]
    callee = context.declare_function(module, compiled.fndesc)
    status, result = context.call_conv.call_function(
        builder, callee, signature.return_type, signature.args, arguments
    )
    with builder.if_then(status.is_error, likely=False):
        exception = builder.bitcast(status.excinfoptr, cgutils.voidptr_t)
        known = builder.select(status.is_user_exc, exception, cgutils.voidptr_t(None))
        call_runtime(builder, "fail", ir.VoidType(), known)
        builder.ret(WORD(0))
    returns_nothing = signature.return_type == types.none
    builder.ret(
        WORD(1) if returns_nothing else context.cast(builder, result, signature.return_type, types.int64)
    )


def _emit(module: Any) -> bytes:
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and not symbol.name.startswith(("playout_export_", "llvm.")):
            symbol.linkage = "internal"
    module.verify()
    machine = target_machine()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.inlining_threshold = _INLINING_THRESHOLD
    tuning.loop_vectorization = tuning.loop_interleaving = False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    if any(variable.name.startswith("numba.dynamic.globals") for variable in module.global_variables):
        raise NotImplementedError("it holds the address of a Python object, which no other process shares")
    imports = [
        symbol.name
        for symbol in (*module.functions, *module.global_variables)
        if symbol.is_declaration and not symbol.name.startswith("llvm.")
    ]
    exports = [symbol.name for symbol in module.functions if symbol.name.startswith("playout_export_")]
    return b"\n".join([" ".join(imports).encode(), " ".join(exports).encode(), machine.emit_object(module)])
