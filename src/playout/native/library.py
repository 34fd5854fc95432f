"""Machine code in this process: found in the cache, or else compiled."""

import contextlib
import ctypes
import functools
import hashlib
import logging
import os
import platform
import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from playout.native import cache, symbols

_loading = threading.RLock()
_APPROVED = b"!approved\n"
_OPTIMISATION_LEVEL = 3
_log = logging.getLogger("playout")
# What each level of the x86-64 standard adds, in LLVM's words. The levels' names sort in this order.
_X86_LEVELS = {
    "x86-64": (),
    "x86-64-v2": ("cx16", "sahf", "popcnt", "sse3", "sse4.1", "sse4.2", "ssse3"),
    "x86-64-v3": ("avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"),
}


class Library:
    """Loaded machine code. It stays for the life of the process.

    `content` is a line of imported names, a line of exported names, and an object file. `_APPROVED` may come
    before them.
    """

    def __init__(self, content: bytes, name: str = "") -> None:
        import llvmlite.binding as llvm

        self._name, self._content = name, content
        self.is_approved = content.startswith(_APPROVED)
        self._functions: dict[tuple[str, bool], Callable[..., int]] = {}
        imports, exports, code = content.removeprefix(_APPROVED).split(b"\n", 2)
        symbols.provide(imports.decode().split())
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        self._addresses: dict[str, int] = {
            name: engine.get_function_address(name) for name in exports.decode().split()
        }
        # At exit a daemon thread may still be running this code.
        engine.detach()

    def approve(self) -> None:
        """Note in the cache that the code has passed a test, so that no later process need repeat it."""
        if not self.is_approved:
            self.is_approved = True
            cache.store(self._name, _APPROVED + self._content)

    def address(self, name: str) -> int:
        return self._addresses[f"playout_export_{name}"]

    def function(self, name: str, arguments: int, *, hold_gil: bool = False) -> Callable[..., int]:
        """An exported function, which takes and returns 64-bit ints."""
        if (name, hold_gil) not in self._functions:
            prototype = ctypes.PYFUNCTYPE if hold_gil else ctypes.CFUNCTYPE
            signature = prototype(ctypes.c_int64, *[ctypes.c_int64] * arguments)
            self._functions[name, hold_gil] = signature(self.address(name))
        return self._functions[name, hold_gil]


def file_name(kind: str, digest: bytes) -> str:
    return f"{kind}-{hashlib.sha256(_toolchain() + digest).hexdigest()[:32]}"


def load(kind: str, digest: bytes, build: Callable[[], bytes], *, title: str) -> Library:
    """Load a new copy of the library whose inputs hash to `digest`. If it is not cached, `build` it."""
    name = file_name(kind, digest)
    with _loading:
        if not (content := cache.load(name)):
            started = time.perf_counter()
            _log.info("compiling %s", title)
            with _announced(title):
                content = build()
            _log.info("compiled %s in %.1f s", title, time.perf_counter() - started)
            cache.store(name, content)
        return Library(content, name)


def _announced(title: str) -> AbstractContextManager[Any]:
    from playout._display import is_terminal, terminal_row

    row = terminal_row if is_terminal(sys.stderr) else contextlib.nullcontext
    return row(f"Playout is compiling {title}")


@functools.cache
def source_digest(*parts: str) -> bytes:
    """A hash of some of Playout's own folders and files."""
    digest = hashlib.sha256()
    for part in parts:
        path = Path(__file__).parent.parent / part
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.suffix in (".py", ".ll"):
                digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.digest()


def target() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple())


def target_machine() -> Any:
    cpu, features = processor()
    relocation = "static" if target().name.startswith("x86") else "default"
    return target().create_target_machine(
        cpu, features, _OPTIMISATION_LEVEL, relocation, "jitdefault", jit=True
    )


@functools.cache
def processor() -> tuple[str, str]:
    import llvmlite.binding as llvm

    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    if chosen := os.environ.get("PLAYOUT_CPU"):
        return _portable_processor(chosen, features.split(",")), ""
    return llvm.get_host_cpu_name(), features


def _portable_processor(chosen: str, features: list[str]) -> str:
    """Check `PLAYOUT_CPU`. Code that needs features which this processor lacks would crash the process."""
    levels = _X86_LEVELS if platform.machine().lower() in ("x86_64", "amd64") else {}
    if chosen == "generic":
        return "x86-64" if levels else chosen
    if chosen not in levels:
        raise ValueError(f"PLAYOUT_CPU is {chosen!r}. It must be one of: {', '.join(['generic', *levels])}")
    needed = [name for level, names in levels.items() if level <= chosen for name in names]
    if missing := [name for name in needed if f"+{name}" not in features]:
        raise ValueError(f"PLAYOUT_CPU is {chosen!r}, but this processor lacks {', '.join(missing)}")
    return chosen


@functools.cache
def _toolchain() -> bytes:
    """All that shapes machine code besides its source."""
    import llvmlite

    return hashlib.sha256(
        repr((sys.version, sys.platform, llvmlite.__version__, processor())).encode()
    ).digest()
