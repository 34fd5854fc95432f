"""Numba's pipeline, cut short after lowering.

Numba optimises each function and makes machine code for it, then does both again inside every caller.
Here a function only leaves its LLVM text behind, and `linker.py` optimises the whole program once.
"""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
from numba.core import (
    compiler,
    compiler_machinery,
    funcdesc,
    interpreter,
    ir,
    lowering,
    types,
    untyped_passes,
)
from numba.core.codegen import CodeLibrary
from numba.core.compiler_machinery import FunctionPass, LoweringPass, register_pass
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.typed_passes import NativeLowering
from numba.extending import intrinsic

from playout.native.backend.records import INTRINSICS, WORD, call_runtime, numba_type
from playout.native.library import provide_own_symbols
from playout.native.primitives import SYMBOLS
from playout.native.structs import FIELDS


def contexts() -> tuple[Any, Any]:
    """Numba's typing and target contexts, with all that it knows loaded."""
    provide_own_symbols()
    cpu_target.typing_context.refresh()
    cpu_target.target_context.refresh()
    return cpu_target.typing_context, cpu_target.target_context


def runtime(name: str) -> Any:
    return llvm.parse_assembly(Path(__file__).with_name(name).read_text())


class Draft(CodeLibrary):
    """A function's LLVM text and the libraries it calls."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.texts: list[str] = []
        self.callees: list[Any] = []

    def add_ir_module(self, module: Any) -> None:
        # Without `nsw` an overflow wraps. With it the result is undefined, and could pass a bounds check.
        self.texts.append(str(module).replace(" nsw ", " "))

    def add_linking_library(self, library: Any) -> None:
        self.callees.append(library)

    def finalize(self) -> None:
        self._finalized = True

    def get_function(self, name: str) -> Any:
        return self._get_module_for_linking().get_function(name)

    def get_llvm_str(self) -> str:
        return "\n".join(self.texts)

    get_asm_str = get_llvm_str

    def link_into(self, module: Any) -> None:
        """Add this function, and all that it reaches, to `module`."""
        reached, waiting = {self}, [self]
        while waiting:
            draft = waiting.pop()
            for text in draft.texts:
                part = llvm.parse_assembly(text)
                for function in part.functions:
                    if not function.is_declaration and function.linkage.name in ("external", "linkonce_odr"):
                        function.linkage = "weak_odr"
                module.link_in(part)
            for callee in draft.callees:
                if callee not in reached:
                    reached.add(callee)
                    if isinstance(callee, Draft):
                        waiting.append(callee)
                    else:
                        module.link_in(_kept(callee._get_module_for_linking().clone()))
        module.link_in(_kept(runtime("primitives.ll")))

    def _get_module_for_linking(self) -> Any:
        """Asked for when one of Numba's own functions calls one of ours."""
        module = llvm.parse_assembly(str(self.create_module()))
        self.link_into(module)
        return module

    def create_module(self) -> Any:
        return self.codegen._create_empty_module(self.name)


def _kept(module: Any) -> Any:
    """The linker drops a `linkonce` function that nothing needs yet; a later module may."""
    for function in module.functions:
        if not function.is_declaration and function.linkage.name == "linkonce_odr":
            function.linkage = "weak_odr"
    return module


class Lower(lowering.Lower):
    def setup_function(self, described: Any) -> None:
        super().setup_function(described)
        if inlining := getattr(self.func_ir.func_id.func, "inlining", None):
            self.function.attributes.add(inlining)

    def _lower_call_RecursiveCall(self, callee: Any, expression: Any, signature: Any) -> Any:
        """Call by name. Numba's way goes through a pointer that only its own loader fills in."""
        arguments = self.fold_call_args(callee, signature, expression.args, expression.vararg, expression.kws)
        target = callee.get_overloads(signature.args)
        tags = self.fndesc.abi_tags
        name = self.context.mangler(target.qualname, signature.args, abi_tags=tags, uid=target.uid)
        shape = self.call_conv.get_function_type(signature.return_type, signature.args)
        function = self.module.globals.get(name) or lowering.llvmlite.ir.Function(self.module, shape, name)
        status, result = self.call_conv.call_function(
            self.builder, function, signature.return_type, signature.args, arguments
        )
        with self.builder.if_then(status.is_error, likely=False):
            self.call_conv.return_status_propagate(self.builder, status)
        return result


class Interpreter(interpreter.Interpreter):
    def _remove_unused_temporaries(self) -> None:
        """Numba's version also removes some that `:=` still needs. LLVM drops them anyway."""


@register_pass(mutates_CFG=True, analysis_only=False)
class _Translate(FunctionPass):
    _name = "playout_translate"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        state["func_ir"] = Interpreter(state.func_id).interpret(state.bc)
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _Adapt(FunctionPass):
    _name = "playout_adapt"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        state.pipeline.adapt(state)
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _LowerToDraft(LoweringPass):
    _name = "playout_lower"

    def __init__(self) -> None:
        LoweringPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        context = state.targetctx
        draft = state.library = Draft(context.codegen(), state.func_id.func_qualname)
        described = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            state.func_ir,
            state.typemap,
            state.return_type,
            state.calltypes,
            mangler=context.mangler,
            inline=False,
            abi_tags=[],
            noalias=getattr(state.func_id.func, "noalias", False),
        )
        with context.push_code_library(draft):
            lower = state.pipeline.lower_class(context, draft, described, state.func_ir, state.metadata)
            lower.lower()
        # Numba identifies a compiled function by its entry point, which must be some built-in method.
        entry_point = object().__sizeof__
        context.insert_user_function(entry_point, described, [draft])
        state["cr"] = compiler._LowerResult(described, lower.call_helper, entry_point, lower.env)
        return True


class Pipeline(compiler.CompilerBase):
    """Compiles plain functions that call each other. A subclass may accept more by overriding `adapt`."""

    lower_class: type[Lower] = Lower
    options: dict[str, Any] = {"error_model": "numpy"}

    def define_pipelines(self) -> list[Any]:
        stock = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        replacements = {
            untyped_passes.TranslateByteCode: _Translate,
            untyped_passes.InlineClosureLikes: _Adapt,
            NativeLowering: _LowerToDraft,
        }
        manager = compiler_machinery.PassManager("nopython")
        for step, description in stock.passes:
            manager.add_pass(replacements.get(step, step), description)
        manager.finalize()
        return [manager]

    def adapt(self, state: Any) -> None:
        """Swap each global for what Numba should see in its place."""
        for block in state.func_ir.blocks.values():
            for statement in block.find_insts(ir.Assign):
                if isinstance(statement.value, ir.Global | ir.FreeVar):
                    statement.value.value = self.translate(statement.value.value)

    @classmethod
    def translate(cls, value: Any) -> Any:
        if isinstance(value, type) and value in FIELDS:
            return numba_type(value)
        if not isinstance(value, FunctionType):
            return value
        if value in SYMBOLS:
            return _external(value)
        return INTRINSICS.get(value) or cls.function(value)

    @classmethod
    @functools.cache
    def function(cls, source: Callable[..., Any]) -> "Function":
        return Function(source, cls)


class Function(CPUDispatcher):
    """A Python function that compiled code can call."""

    def __init__(self, source: Callable[..., Any], pipeline: type[Pipeline]) -> None:
        options = {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        super().__init__(source, targetoptions=options | pipeline.options, pipeline_class=pipeline)
        # Numba mistakes the last positional argument for a keyword-only one.
        parameters = [
            parameter.replace(kind=parameter.POSITIONAL_OR_KEYWORD)
            if parameter.kind == parameter.KEYWORD_ONLY
            else parameter
            for parameter in self._compiler.pysig.parameters.values()
        ]
        self._compiler.pysig = inspect.Signature(parameters, __validate_parameters__=False)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        # One version for all constants: LLVM specialises far more cheaply than Numba does.
        plain = [types.unliteral(argument) for argument in arguments]
        return super().get_call_template(plain, {name: types.unliteral(t) for name, t in keywords.items()})

    def fold_argument_types(self, arguments: Any, keywords: Any) -> Any:
        signature, folded = super().fold_argument_types(arguments, keywords)
        return signature, tuple(types.unliteral(argument) for argument in folded)


@functools.cache
def _external(declaration: Callable[..., Any]) -> Any:
    declared = inspect.signature(declaration)
    result = numba_type(declared.return_annotation)
    signature = result(*[types.int64] * len(declared.parameters))

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        if result == types.none:
            call_runtime(builder, declaration.__name__, lowering.llvmlite.ir.VoidType(), *arguments)
            return context.get_dummy_value()
        return call_runtime(builder, declaration.__name__, WORD, *arguments)

    def describe(*_: Any) -> Any:
        return signature, generate

    context = inspect.Parameter("context", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    describe.__signature__ = declared.replace(  # type: ignore[attr-defined]
        parameters=[context, *declared.parameters.values()]
    )
    defined = intrinsic(describe)
    cpu_target.typing_context.refresh()
    return defined
