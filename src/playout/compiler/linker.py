"""From a program's text to an optimised object file."""

from pathlib import Path

import llvmlite.binding as llvm

from playout.native.library import processor, target, target_machine

# An object file depends on these as well as on its program's text, so they are part of its cache key.
SOURCES = ("compiler/linker.py", "compiler/ir")
# Before Zen 3, AMD's `pdep` takes up to 300 cycles. Hygon's copies of Zen are reported as "generic".
_SLOW_PDEP = ("bdver4", "znver1", "znver2", "generic")
# By target: the instruction that tells the processor that it is waiting for a lock.
_PAUSES = {
    "x86-64": "call void @llvm.x86.sse2.pause()",
    "aarch64": "call void @llvm.aarch64.isb(i32 15)",  # ARM's own hint, `yield`, does nothing on most cores
}


def has_fast_pdep(processor: str, features: str) -> bool:
    return "+bmi2" in features.split(",") and processor not in _SLOW_PDEP


def _primitives(program: str) -> str:
    """The LLVM text to append to a program."""
    names = ["primitives", "pdep" if has_fast_pdep(*processor()) else "find_bit"]
    if "_rows(" in program:  # only a model's code calls `playout_add_rows` and its like
        names.append("vectors")
    texts = [(Path(__file__).with_name("ir") / f"{name}.ll").read_text() for name in names]
    pause = _PAUSES.get(target().name, "")
    return "\n".join(
        [*texts, f"define linkonce_odr void @playout_pause() alwaysinline {{ {pause} ret void }}"]
    )


def build(program: str, inlining: int) -> bytes:
    """A line of imported symbols, a line of exported ones, then the object file: what `Library` loads.

    `inlining` is LLVM's threshold.
    """
    machine = target_machine()
    context = llvm.create_context()
    module = llvm.parse_assembly(f"{program}\n{_primitives(program)}", context)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for function in module.functions:
        if not function.is_declaration and not function.name.startswith("playout_export_"):
            function.linkage = "internal"
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.inlining_threshold = inlining
    tuning.loop_vectorization = tuning.loop_interleaving = False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    imports = [
        one.name for one in module.functions if one.is_declaration and not one.name.startswith("llvm.")
    ]
    exports = [one.name for one in module.functions if one.name.startswith("playout_export_")]
    return b"\n".join([" ".join(imports).encode(), " ".join(exports).encode(), machine.emit_object(module)])
