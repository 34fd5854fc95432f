"""Machine code in this process: found in memory, else in the cache, else compiled."""

import contextlib
import ctypes
import functools
import hashlib
import importlib.util
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from playout.native import cache, scratch

Announcer = Callable[[str], AbstractContextManager[Any]]
_announcer: ContextVar[Announcer] = ContextVar("announcer", default=contextlib.nullcontext)
_loaded: dict[str, "Library"] = {}
_loading = threading.RLock()


class Library:
    """Loaded machine code. It stays for the life of the process."""

    def __init__(self, content: bytes) -> None:
        import llvmlite.binding as llvm

        imports, exports, code = content.split(b"\n", 2)
        _provide(imports.decode().split())
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        self._addresses: dict[str, int] = {
            name: engine.get_function_address(name) for name in exports.decode().split()
        }
        # At exit a daemon thread may still be running this code.
        engine.detach()

    def address(self, name: str) -> int:
        return self._addresses[f"playout_export_{name}"]

    def function(self, name: str, arguments: int, *, hold_gil: bool = False) -> Callable[..., int]:
        """An exported function, which takes and returns 64-bit ints."""
        prototype = ctypes.PYFUNCTYPE if hold_gil else ctypes.CFUNCTYPE
        return prototype(ctypes.c_int64, *[ctypes.c_int64] * arguments)(self.address(name))


def obtain(
    kind: str,
    digest: bytes,
    build: Callable[[], bytes],
    *,
    title: str,
    approve: Callable[[Library], None] | None = None,
) -> Library:
    """The library whose inputs hash to `digest`. `approve` may reject fresh code by raising."""
    name = f"{kind}-{hashlib.sha256(_toolchain() + digest).hexdigest()[:32]}"
    if name not in _loaded:
        with _loading:
            if name in _loaded:
                return _loaded[name]
            if content := cache.load(name):
                library = Library(content)
            else:
                with _announcer.get()(title):
                    content = build()
                    library = Library(content)
                    if approve:
                        approve(library)
                cache.store(name, content)
            _loaded[name] = library
    return _loaded[name]


@contextlib.contextmanager
def announcing(announcer: Announcer) -> Iterator[None]:
    """Have each compilation inside this block run within `announcer(title)`."""
    token = _announcer.set(announcer)
    try:
        yield
    finally:
        _announcer.reset(token)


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


def target_machine() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu, features = processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(cpu, features, 3, relocation, "jitdefault", jit=True)


@functools.cache
def processor() -> tuple[str, str]:
    import llvmlite.binding as llvm

    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    return llvm.get_host_cpu_name(), features


@functools.cache
def _toolchain() -> bytes:
    """All that shapes machine code besides its source. Importing Numba to ask would take a second."""
    import llvmlite

    versions = []
    for package, file in (("numba", "_version.py"), ("numpy", "version.py")):
        spec = importlib.util.find_spec(package)
        versions.append(Path(spec.origin).with_name(file).read_text() if spec and spec.origin else "")
    described = (sys.version, sys.platform, llvmlite.__version__, versions, processor())
    return hashlib.sha256(repr(described).encode() + source_digest("native")).digest()


@functools.cache
def provide_own_symbols() -> None:
    import llvmlite.binding as llvm

    system = ctypes.CDLL("kernel32" if sys.platform == "win32" else None)
    pause = system.SwitchToThread if sys.platform == "win32" else system.sched_yield
    # Only Linux takes advice about huge pages; elsewhere any harmless function will do.
    advise = system.madvise if sys.platform == "linux" else pause
    functions = {"playout_yield": pause, "playout_madvise": advise}
    functions["PyThread_tss_get"] = ctypes.pythonapi.PyThread_tss_get
    for name, function in functions.items():
        llvm.add_symbol(name, ctypes.cast(function, ctypes.c_void_p).value)
    llvm.add_symbol("playout_scratch_key", scratch.KEY)


def _provide(symbols: list[str]) -> None:
    """Make sure that the code's imports resolve, since LLVM ends the process when one does not."""
    import llvmlite.binding as llvm

    provide_own_symbols()
    llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())  # opens the process's own symbols
    if not all(map(llvm.address_of_symbol, symbols)):
        from playout.native.backend.pipeline import contexts

        contexts()
        if missing := [name for name in symbols if not llvm.address_of_symbol(name)]:
            raise ImportError(f"compiled code needs {', '.join(missing)}, which this process does not have")
