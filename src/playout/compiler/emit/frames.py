"""Walking a function's graph: its registers, its loops and its handlers of exceptions."""

import contextlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NoReturn

from playout.compiler.emit import marks, memory
from playout.compiler.emit.builder import Unreachable, Value
from playout.compiler.emit.unit import Cause, Source, Unit, Version
from playout.compiler.emit.writer import Arrival, Writer
from playout.compiler.infer.kinds import NEVER, UNBOUND, Group, HeapKind, Kind, nodes_in
from playout.compiler.ir import code as ir
from playout.compiler.ir.code import SITE, Phi
from playout.compiler.layout.shapes import parts_of
from playout.compiler.passes.order import Pass
from playout.compiler.read.bytecode import graph_of
from playout.compiler.read.graph import RAISED, Block, Edge, Op

LONGEST_LOOP = 1 << 27  # rounds, of all the loops of one call whose ends are not known
ENDLESS_LOOP = "a loop that goes round more than 134 million times"
_MOST_UNROLLED_ROUNDS, _MOST_UNROLLED_COPIES, _MOST_UNROLLED_BLOCKS = 4, 8, 24
NO_VALUE = Value(UNBOUND)
Registers = dict[str, Value]
OPERATIONS: dict[str, Callable[["FrameWriter", Op], Any]] = {}


@dataclass
class _Header:
    """Of a loop that is being written."""

    block: ir.Block
    kinds: dict[str, Kind]
    needed: dict[str, Kind]  # the version keeps these. If they outgrow `kinds`, it is walked again
    phis: dict[str, list[Phi]]
    is_entered: bool = False


@dataclass
class Frame:
    """One walk of a graph: the version's own, or that of a function which is expanded into it."""

    source: Source
    path: tuple[Any, ...]
    is_guarded: bool  # a caller may catch what it raises
    registers: Registers
    rounds: tuple[int, ...] = ()  # of the loops that are being unrolled
    rank: int = 0  # of the current block
    place: tuple[Block, Op] | None = None  # what is being written
    arrivals: dict[Block, list[Arrival]] = field(default_factory=dict)
    headers: dict[Block, _Header] = field(default_factory=dict)
    returns: list[Arrival] = field(default_factory=list)


Catcher = tuple[Frame, Edge]  # the way to the handler that an exception would now reach


def _known_rounds(frame: Frame, header: Block, body: list[Block]) -> int:
    """The length of a small loop over a constant tuple of ints, such as a board's directions, or else 0."""
    last, code = header.ops[-1], frame.source.code
    if last.name != "next" or not frame.source.is_users or code.co_flags & inspect.CO_GENERATOR:
        return 0
    if not 0 < len(body) <= _MOST_UNROLLED_BLOCKS or any(block.loop_end > header.loop_end for block in body):
        return 0
    place = sorted(header.live).index(last.arguments[0])
    kinds = {values[place].kind for _, values in frame.arrivals[header]}
    loop = kinds.pop()
    items = getattr(loop.items[0], "value", None) if type(loop) is Group and not kinds else None
    if type(items) is not tuple:
        return 0
    parts = [part for item in items for part in (item if type(item) is tuple else [item])]
    return len(items) if {*map(type, parts)} == {int} else 0


class FrameWriter(Writer):
    """Follows the graph of a function, and those of the functions that are expanded into it."""

    def __init__(self, unit: Unit, version: Version) -> None:
        super().__init__(unit, version)
        self.frames: list[Frame] = []
        self.catcher: Catcher | None = None
        self.resumptions: list[ir.Block] = []  # of a generator, by its state
        self.generator = NO_VALUE
        self.pause_exits: list[Arrival] | None = None  # inside `until_paused`
        self._rounds = ""  # the address of the count that `count_round` keeps

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    @property
    def is_guarded(self) -> bool:
        return self.version.is_guarded or self.catcher is not None

    def constant(self, value: Any) -> Value:
        known = super().constant(value)
        return self.general(known) if self.unit.caches.is_filled(value, self.version) else known

    def walk(self, source: Source, registers: Registers) -> list[Arrival]:
        """Write a function's body from the current block on, and give the ways in which it returns."""
        former = self.line, self.wraps, self.is_numba, self.path, self.catcher
        frame, graph = Frame(source, self.path, self.is_guarded, registers), graph_of(source.code)
        self.frames.append(frame)
        try:
            with contextlib.suppress(Unreachable):
                self.go(Edge(graph[0], {}))
            self._write_blocks(frame, graph, self.catcher, _MOST_UNROLLED_COPIES)
        finally:
            self.frames.pop()
            self.line, self.wraps, self.is_numba, self.path, self.catcher = former
        return frame.returns

    def _write_blocks(
        self, frame: Frame, blocks: list[Block], outer_catcher: Catcher | None, copies: int
    ) -> None:
        """Write blocks in order, unrolling short loops. Nested unrolling may make at most `copies` copies."""
        for place, block in enumerate(blocks):
            if block not in frame.arrivals:
                continue
            body = blocks[place + 1 : place + 1 + block.loop_end - block.rank] if block.loop_end > 0 else []
            rounds = _known_rounds(frame, block, body) if self.unit.makes(Pass.UNROLL_DIRECTIONS) else 0
            is_unrolled = 0 < rounds <= min(copies, _MOST_UNROLLED_ROUNDS)
            for number in range(rounds + 1 if is_unrolled else 0):  # the last finds that the loop has ended
                if block in frame.arrivals:
                    with contextlib.suppress(Unreachable):
                        self._write_block(frame, block, outer_catcher, is_unrolled=True)
                    frame.rounds += (number,)
                    self._write_blocks(frame, body, outer_catcher, copies // rounds)
                    frame.rounds = frame.rounds[:-1]
                    frame.headers = {key: one for key, one in frame.headers.items() if key.rank < block.rank}
            if block in frame.arrivals:
                try:  # noqa: SIM105
                    self._write_block(frame, block, outer_catcher)
                except Unreachable:
                    pass

    def _write_block(
        self, frame: Frame, block: Block, outer_catcher: Catcher | None, is_unrolled: bool = False
    ) -> None:
        source, frame.rank = frame.source, block.rank
        self.wraps, self.is_numba = source.wraps, source.is_numba
        frame.registers = dict(zip(sorted(block.live), self.meet(frame.arrivals.pop(block)), strict=True))
        if block.changed_in_loop is not None and not is_unrolled:
            self._open_loop(frame, block)
        for op in block.ops:
            frame.place = block, op
            self.path = (*frame.path, frame.rounds, op) if frame.rounds else (*frame.path, op)
            if source.is_users:
                former, self.line = self.line, (source.code.co_filename, op.line)
                if self.line != former or op is block.ops[0]:
                    marks.mark_line(self, source)
            # A handler that only cleans up is of no use unless another one catches the exception.
            catches = op.handler and (frame.is_guarded or op.handler.block.can_finish)
            self.catcher = (frame, op.handler) if catches else outer_catcher  # type: ignore[assignment]
            result = OPERATIONS[op.name](self, op)
            if result is not None:
                frame.registers[op.targets[0]] = result

    def __getitem__(self, register: str) -> Value:
        return self.frames[-1].registers.get(register, NO_VALUE)

    def go(self, edge: Edge, changes: Registers | None = None, frame: Frame | None = None) -> NoReturn:
        """Leave the current block for another of the graph."""
        frame, block = frame or self.frame, edge.block
        if not (block.can_finish or frame.is_guarded):
            self.fail()
        registers = frame.registers | changes if changes else frame.registers
        values = {name: registers.get(edge.renames.get(name, name), NO_VALUE) for name in sorted(block.live)}
        if block in frame.headers:
            self._enter_loop(frame.headers[block], values)
        else:
            frame.arrivals.setdefault(block, []).append((self.block, [*values.values()]))
        raise Unreachable

    # Loops

    def _open_loop(self, frame: Frame, block: Block) -> None:
        kinds = self.version.loops.setdefault((frame.path, frame.rounds, block), {})
        for name, value in frame.registers.items():
            kind = value.kind.general if name in (block.changed_in_loop or ()) else value.kind
            kinds[name] = self.join(kinds.get(name, NEVER), kind)
        former, self.block = self.block, self.new_block()
        phis = {name: [*map(self.phi, parts_of(kind))] for name, kind in kinds.items()}
        header = frame.headers[block] = _Header(self.block, dict(kinds), kinds, phis)
        self.block = former
        self._enter_loop(header, frame.registers)
        self.block = header.block
        frame.registers = {name: Value(kinds[name], *[phi.register for phi in phis[name]]) for name in phis}
        if block.ops[-1].name != "next":
            self.count_round()

    def _enter_loop(self, header: _Header, values: Registers) -> None:
        kinds = header.needed
        for name, value in values.items():
            kinds[name] = self.join(kinds[name], value.kind)
        if kinds != header.kinds:
            self.version.reconsider()
            self.fail()
        coerced = {name: self.coerce(value, kinds[name]) for name, value in values.items()}
        for name, value in coerced.items():
            for phi, part in zip(header.phis[name], value.parts, strict=True):
                phi.add(part, self.block)
        self.jump(header.block, closes_loop=header.is_entered)
        header.is_entered = True

    def count_round(self) -> None:
        """Count one round of a loop that may be endless, and fail after `LONGEST_LOOP` of them."""
        if self.wraps or not self.unit.settings.checks_bounds:
            return
        if not self._rounds:
            former, self.block = self.block, self.entry
            self._rounds = self.on_stack(8)
            self.store("i64", LONGEST_LOOP, self._rounds, None)
            self.block = former
        left = self.compute("add", "i64", self.load("i64", self._rounds, None), -1)
        self.store("i64", left, self._rounds, None)
        self.require(self.compare("ne", "i64", left, 0), Cause.LIMIT, ENDLESS_LOOP)

    # Objects

    def may_escape(self, node: HeapKind) -> bool:
        """An object can escape only if a kind that outlasts the call, or a loop's round, reaches its node."""
        unit, version = self.unit, self.version
        if id(node.root) in unit.caches.plan.held or not unit.makes(Pass.KEEP_ON_STACK):
            return True
        lasting = [*version.arguments, version.result.kind, unit.raised, unit.position or NEVER]
        for frame in self.frames:
            for block, header in frame.headers.items():
                lasting += header.kinds.values() if frame.rank <= block.loop_end else ()
        return any(unit.reaches(start, node) for kind in lasting for start in nodes_in(kind))

    def new_like(self, node: HeapKind, count: int | None = None) -> Value:
        if count is None:
            return memory.new_object(self, node, lasting=True)
        return memory.new_buffer(self, node, count, lasting=True)

    # Exceptions

    def throw(self, exception: Value | type[BaseException]) -> NoReturn:
        if not self.is_guarded:
            self.fail()
        if not isinstance(exception, Value):
            exception = memory.new_object(self, self.world.class_node(exception), lasting=True)
        if self.catcher:
            self.go(self.catcher[1], {RAISED: exception}, self.catcher[0])
        if self.resumptions:
            # Python turns a StopIteration that leaves a generator into another exception.
            stops = self.is_among(exception, lambda kind: issubclass(kind.python, StopIteration))
            exception = self.either(stops, self.fail, lambda: exception)  # type: ignore[arg-type,return-value]
        box = memory.new_object(self, self.unit.raised, lasting=True)
        memory.store_field(self, box, "exception_", exception)
        self.store_context(ir.RAISED, self.words(box.part, "ptr")[0])
        self.leave_for(self.failure_block())

    def pass_failure_on(self) -> NoReturn:
        """After a call has failed: throw its exception to a handler here, or else fail in turn."""
        if self.unit.settings.notes_lines and self.line:
            site = self.load_context(SITE)
            has_none = self.compare("eq", "i64", site, 0)
            self.store_context(SITE, self.select(has_none, "i64", self.note(Cause.EXCEPTION), site))
        if self.catcher or (self.resumptions and self.is_guarded):
            box = self.load_context(ir.RAISED)
            raised, given_up = self.fork(self.compare("ne", "i64", box, 0))
            self.block = raised
            with contextlib.suppress(Unreachable):
                holder = Value(self.unit.raised, self.from_words([box], "ptr"))
                self.throw(memory.load_field(self, holder, "exception_"))
            self.block = given_up
        self.leave_for(self.failure_block())
