"""A whole program: inference to a fixed point, and then its text."""

import contextlib
import functools
import inspect
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from playout.compiler.emit import marks
from playout.compiler.emit.builder import CALLBACK, REQUEST, STACK_FLOOR
from playout.compiler.emit.calls import CallWriter, source_of
from playout.compiler.emit.functions import Unsettled, prepare
from playout.compiler.emit.records import kind_of_annotation
from playout.compiler.emit.sharing import find_shared
from playout.compiler.emit.unit import Settings, Unit, Version
from playout.compiler.infer.kinds import NEVER, NONE, Constant, HeapKind, Kind, join
from playout.compiler.infer.world import Origin, World
from playout.compiler.layout.fixtures import free_lengths, layouts_for, pack_fixtures
from playout.compiler.layout.packing import Misfit, Packer
from playout.compiler.layout.shapes import Layout, parts_of
from playout.compiler.layout.writers import Link
from playout.compiler.runtime import load_replacements

STACK_BYTES = 400 << 10  # that compiled code may use
_MOST_ATTEMPTS = 8
_MOST_WALKS = 50_000
_RECURSION_LIMIT = 30_000  # each call that is being compiled takes some tens of Python's frames
_compiling = threading.RLock()


class TooIntricate(Exception):
    """Inference does not come to an end."""


@contextlib.contextmanager
def _room_to_recurse() -> Iterator[None]:
    with _compiling:
        former = sys.getrecursionlimit()
        sys.setrecursionlimit(max(former, _RECURSION_LIMIT))
        try:
            yield
        finally:
            sys.setrecursionlimit(former)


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
        self._positions, unit.world.source_of = positions, functools.partial(source_of, is_engine=False)
        with _room_to_recurse():
            for position in positions:
                unit.position = join(unit.position or NEVER, unit.world.kind_of(position, Origin.POSITION))
            self._exports = {export.__name__: self._version_of(export) for export in exports}
            self._write()
        self.text = self._assemble()

    def _version_of(self, export: Any) -> Version:
        parameters = inspect.signature(export).parameters.values()
        kinds: list[Kind] = [kind_of_annotation(parameter.annotation) for parameter in parameters]
        kinds += [self.unit.world.constant(cell.cell_contents) for cell in export.__closure__ or ()]
        return Version(source_of(export, self.unit.settings.is_engine), tuple(kinds), False, None)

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
                unit.world.prepare_for_packing(unit.position, is_flat=unit.not_flat.kind is NEVER)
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
        if unit.not_flat.kind is NEVER and type(root) is HeapKind:
            for layout in layouts_for(root, flat=True, has_fixtures=not unit.world.is_whole):
                with contextlib.suppress(Misfit):
                    for position in self._positions:
                        pack_fixtures(fixtures := Packer(layout, unit.opaques), Link(position, root))
                        Packer(layout, unit.opaques, fixtures=(fixtures, 0)).add(Link(position, root))
                    return layout
        unit.not_flat.admit(NONE)
        self._settle()
        if type(root) is not HeapKind:
            return Layout(None)
        return next(layouts_for(root, flat=False, has_fixtures=not unit.world.is_whole))

    def _write(self) -> None:
        """Write the final text. If that widens a kind, discard the text and go back to inference."""
        unit = self.unit
        for _ in range(_MOST_ATTEMPTS):
            self._settle()
            layout = self._layout()
            while type(unit.position) is HeapKind and free_lengths(unit.position, layout):
                self._settle()
                layout = self._layout()
            unit.start_text(layout)
            unit.shared = find_shared(unit)
            try:
                for version in self._exports.values():
                    prepare(CallWriter, unit, version)
                if not any(version.is_stale for version in unit.written):
                    return
            except Unsettled:
                pass
            for version in unit.written:
                version.symbol, version.can_fail, version.is_stale = "", True, True
                version.sites, version.unplaced = set(), set()
            unit.start_text(None)
        raise TooIntricate

    def _assemble(self) -> str:
        unit, size = self.unit, len(self.unit.constants.data) + 8
        exports = [self._export(number, name) for number, name in enumerate(self._exports)]
        # Metadata for alias analysis (TBAA): a type and an access tag for each of `Unit.access_tag`.
        tags = [
            f'!{4 + 2 * tag} = !{{!"{tag}", !1, i64 0}}\n'
            f"!{5 + 2 * tag} = !{{!{4 + 2 * tag}, !{4 + 2 * tag}, i64 0}}"
            for tag in unit.access_tags.values()
        ]
        return "\n".join(
            [
                f"@constants = internal global [{size} x i8] zeroinitializer, align 16",
                "define i64 @playout_export_constants() {\n  ret i64 ptrtoint (ptr @constants to i64)\n}",
                _RELEASE_NOTHING.replace("release_nothing", "release_heap")
                if not unit.allocates
                else _RELEASE_HEAP,
                _RELEASE_NOTHING,
                *[marks.DEFINITIONS] * unit.settings.marks_lines,
                *[text.replace("@SYMBOL", symbol, 1) for text, symbol in unit.definitions.items()],
                *exports,
                *unit.declarations,
                "attributes #0 = { nounwind }",
                '!0 = !{!"branch_weights", i32 2000, i32 1}',
                '!1 = !{!"accesses"}',
                "!2 = distinct !{!2, !3}",
                '!3 = !{!"llvm.loop.unroll.runtime.disable"}',
                *tags,
            ]
        )

    def _export(self, number: int, name: str) -> str:
        """A wrapper with C's calling convention, which also sets the limit of the stack."""
        version, is_engine = self._exports[name], self.unit.settings.is_engine
        forms = [form for kind in version.arguments for form in parts_of(kind)]
        lines = ["%context = alloca [16 x i64]" if is_engine else "%context = inttoptr i64 %own to ptr"]
        lines += [
            "%here = alloca i8",
            "%height = ptrtoint ptr %here to i64",
            f"%floor = sub i64 %height, {STACK_BYTES}",
            f"%floor_field = getelementptr i64, ptr %context, i64 {STACK_FLOOR}",
            "store i64 %floor, ptr %floor_field",
        ]
        lines += [
            f"%a{at} = {'inttoptr' if form == 'ptr' else 'bitcast'} i64 %w{at} to {form}"
            for at, form in enumerate(forms)
        ]
        result = version.result.kind
        returned = ["i1"] * version.can_fail + [*parts_of(result)]
        shape = f"{{{', '.join(returned)}}}"
        given = ", ".join(["ptr %context", *[f"{form} %a{at}" for at, form in enumerate(forms)]])
        call = [f"%result = call fastcc {shape} {version.symbol}({given})"]
        marked = [marks.setting(marks.NO_LINE), *call, marks.setting(marks.NOT_RUNNING)]
        lines += marked if self.unit.settings.marks_lines else call
        if version.can_fail:
            lines += [
                f"%fine = extractvalue {shape} %result, 0",
                "br i1 %fine, label %done, label %failed, !prof !0",
                "failed:",
            ]
            lines += ["ret i64 0"] if is_engine else [_HAND_OVER.format(request=-1 - number)]
            lines.append("done:")
        if parts_of(result):
            lines.append(f"%value = extractvalue {shape} %result, {len(returned) - 1}")
            lines += [
                f"%word = {'zext' if returned[-1] == 'i1' else 'bitcast'} {returned[-1]} %value to i64",
                "ret i64 %word",
            ]
        else:
            lines.append(
                f"ret i64 {1 if type(result) is not Constant or result == NONE else int(result.value)}"
            )
        parameters = ", ".join(f"i64 %w{at}" for at in range(len(forms))) if is_engine else "i64 %own"
        return "\n  ".join([f"define i64 @playout_export_{name}({parameters}) {{", *lines]) + "\n}"


_HAND_OVER = f"""%request = getelementptr i64, ptr %context, i64 {REQUEST}
  store i64 {{request}}, ptr %request
  %callback_field = getelementptr i64, ptr %context, i64 {CALLBACK}
  %callback = load ptr, ptr %callback_field
  %answer = call i64 %callback(ptr %context)
  ret i64 %answer"""
_RELEASE_NOTHING = (
    "define internal void @release_nothing(ptr %context, i64 %top) alwaysinline {\n  ret void\n}"
)
# The same bytes will hold other kinds, so no access may be moved across this point.
_RELEASE_HEAP = """define internal void @release_heap(ptr %context, i64 %top) alwaysinline {
  store i64 %top, ptr %context
  fence syncscope("singlethread") seq_cst
  ret void
}"""
