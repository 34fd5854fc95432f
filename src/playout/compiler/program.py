"""A whole program: inference to a fixed point, then its operations, the passes over them, and LLVM's text."""

import contextlib
import functools
import gc
import inspect
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from playout.compiler.emit import marks
from playout.compiler.emit.calls import CallWriter, source_of
from playout.compiler.emit.exports import export_address, export_version
from playout.compiler.emit.functions import Unsettled, prepare
from playout.compiler.emit.records import kind_of_annotation
from playout.compiler.emit.sharing import find_shared
from playout.compiler.emit.unit import Settings, Unit, Version
from playout.compiler.infer.kinds import NEVER, HeapKind, Kind, join
from playout.compiler.infer.world import Origin, World
from playout.compiler.ir.code import CONSTANTS, Module
from playout.compiler.ir.lowering import lower
from playout.compiler.layout.fixtures import free_lengths, layouts_for, pack_fixtures
from playout.compiler.layout.packing import Misfit, Packer
from playout.compiler.layout.shapes import Layout
from playout.compiler.layout.writers import Link
from playout.compiler.passes.order import Pass, improve
from playout.compiler.runtime import load_replacements

_MOST_ATTEMPTS = 8  # at the final walk
_MOST_WALKS = 50_000  # of single functions, before inference has settled
_RECURSION_LIMIT = 30_000  # each call that is being compiled takes some tens of Python's frames
_compiling = threading.RLock()


class TooIntricate(Exception):
    """Inference does not come to an end."""


@contextlib.contextmanager
def _room_to_work() -> Iterator[None]:
    """Nearly all that the compiler makes lasts until it ends, so collecting garbage would only cost time."""
    with _compiling, contextlib.ExitStack() as stack:
        stack.callback(sys.setrecursionlimit, former := sys.getrecursionlimit())
        sys.setrecursionlimit(max(former, _RECURSION_LIMIT))
        if gc.isenabled():
            stack.callback(gc.enable)
            gc.disable()
        yield


class Program:
    """Compiles some exported functions, and all that they call, to the LLVM module in `text`.

    The engine's exports take ints and records. A game's have no parameters in Python, and in machine code
    take the address of a `Context`. Each returns an int. When one of a game's fails, it calls the context's
    callback, which hands over to the interpreter, and returns its answer.
    """

    def __init__(
        self,
        exports: Sequence[Callable[..., Any]],
        settings: Settings,
        world: World | None = None,
        positions: Sequence[Any] = (),
        examples: dict[Any, list[Any]] | None = None,
    ) -> None:
        load_replacements()
        unit = self.unit = Unit(world or World(), settings, examples or {})
        self._positions = positions
        unit.world.source_of = functools.partial(source_of, is_engine=False)
        with _room_to_work():
            for position in positions:
                unit.position = join(unit.position or NEVER, unit.world.kind_of(position, Origin.POSITION))
            self._exports = {export.__name__: self._version_of(export) for export in exports}
            self._write()
            improve(module := self._assemble(), settings.skipped)
            self.text = lower(module)

    def _version_of(self, export: Any) -> Version:
        parameters = inspect.signature(export).parameters.values()
        kinds: list[Kind] = [kind_of_annotation(parameter.annotation) for parameter in parameters]
        kinds += [self.unit.world.constant(cell.cell_contents) for cell in export.__closure__ or ()]
        return Version(
            source_of(export, self.unit.settings.is_engine), tuple(kinds), is_guarded=False, caller=None
        )

    def _reachable(self) -> Iterator[Version]:
        """The versions that the exports reach. Each is yielded, and may be walked, before its callees."""
        seen, waiting = {*self._exports.values()}, [*self._exports.values()]
        while waiting:
            yield (version := waiting.pop())
            waiting += [callee for callee in version.callees if callee not in seen]
            seen.update(version.callees)

    def _settle(self) -> None:
        """Walk stale versions until no kind changes any more."""
        unit, walks = self.unit, 0
        while True:
            if not any(version.is_stale for version in self._reachable()):
                unit.world.prepare_for_packing(unit.position, is_flat=not unit.not_flat.is_on)
                if not any(version.is_stale for version in self._reachable()):
                    return
            for version in self._reachable():
                walks += version.is_stale
                prepare(CallWriter, unit, version)
                if walks > _MOST_WALKS:
                    raise TooIntricate

    def _layout(self) -> Layout:
        """A flat layout if every given position fits one. Otherwise inference is redone without it."""
        unit, root = self.unit, self.unit.position
        if not unit.not_flat.is_on and type(root) is HeapKind:
            for layout in layouts_for(root, flat=True, has_fixtures=not unit.world.is_whole):
                with contextlib.suppress(Misfit):
                    for position in self._positions:
                        pack_fixtures(fixtures := Packer(layout, unit.opaques), Link(position, root))
                        Packer(layout, unit.opaques, fixtures=(fixtures, 0)).add(Link(position, root))
                    return layout
        unit.not_flat.turn_on()
        self._settle()
        if type(root) is not HeapKind:
            return Layout(None)
        return next(layouts_for(root, flat=False, has_fixtures=not unit.world.is_whole))

    def _write(self) -> None:
        """Write the final code. If that widens a kind, discard the code and go back to inference."""
        unit = self.unit
        for _ in range(_MOST_ATTEMPTS):
            self._settle()
            layout = self._layout()
            while type(unit.position) is HeapKind and free_lengths(unit.position, layout):
                self._settle()
                layout = self._layout()
            unit.start_over(layout)
            unit.shared = find_shared(unit) if unit.makes(Pass.LIST_MOVES_ONCE) else None
            try:
                for version in self._exports.values():
                    prepare(CallWriter, unit, version)
                if not any(version.is_stale for version in unit.written):
                    return
            except Unsettled:
                pass
            for version in unit.written:
                version.function, version.is_stale = None, True
                version.sites, version.unplaced = set(), set()
            unit.start_over(None)
        raise TooIntricate

    def _assemble(self) -> Module:
        unit, module = self.unit, self.unit.module
        variables = {"constants": (CONSTANTS, len(unit.constants.data) + 8)}
        if unit.settings.marks_lines:
            variables["mark"] = marks.MARK, 8
        for name, (symbol, size) in variables.items():
            module.variables[symbol] = size
            module.functions.append(export_address(name, symbol))
        for number, (name, version) in enumerate(self._exports.items()):
            module.functions.append(export_version(name, number, version, unit.settings))
        return module
