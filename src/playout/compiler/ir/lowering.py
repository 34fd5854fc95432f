"""From typed operations to LLVM's text."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from playout.compiler.ir import code
from playout.compiler.ir.code import CONTEXT, CONTEXT_ACCESS, END, TOP, Block, Form, Function, Module, Operand

_METADATA = [
    '!0 = !{!"branch_weights", i32 2000, i32 1}',
    '!1 = !{!"accesses"}',
    "!2 = distinct !{!2, !3}",
    '!3 = !{!"llvm.loop.unroll.runtime.disable"}',
]
_LIKELY = ", !prof !0"
# Most loops are short, so unrolling one of unknown length only costs time and space.
_NOT_UNROLLED = ", !llvm.loop !2"
_SPLITTING = (code.Require, code.Allocate)  # LLVM's blocks have one exit, so these each begin another


def lower(module: Module) -> str:
    return _Lowering(module).text()


def _typed(forms: Iterable[Form], operands: Iterable[Operand]) -> str:
    return ", ".join(f"{form} {operand}" for form, operand in zip(forms, operands, strict=True))


def _returned(function: Function) -> list[Form]:
    return ["i1"] * function.can_fail + function.results


def _shape(function: Function) -> str:
    return "i64" if function.is_exported else f"{{{', '.join(_returned(function))}}}"


def _alignment(form: Form) -> str:
    """LLVM would take a wide int to lie on a boundary of 16 bytes."""
    return ", align 8" if form[0] == "i" and int(form[1:]) > 64 else ""


def _alias_nodes(number: int) -> tuple[str, str]:
    """The metadata for the type and the tag of a class of access."""
    first = len(_METADATA) + 2 * number
    return f"!{first}", f"!{first + 1}"


class _Lowering:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.symbols: dict[Function, str] = {}
        self.alias_classes: dict[Hashable, int] = {}
        # Of the function that is being lowered:
        self.lines: list[str] = []
        self.last_labels: dict[Block, str] = {}
        self.exits: list[tuple[str, list[Operand]]] = []
        self.function = Function("", [], [])
        self.block, self.piece = Block(0), 0  # a piece is one of LLVM's blocks: see `_SPLITTING`

    def text(self) -> str:
        module, definitions = self.module, dict[tuple[Any, ...], tuple[str, str]]()
        for place, function in enumerate(module.functions):
            prefix = "playout_export_" if function.is_exported else f"f{place}."
            self.symbols[function] = f'@"{prefix}{function.name}"'
        for function in module.functions:
            body, symbol = self.body(function), self.symbols[function]
            # Functions that come out alike are written once. A recursive one has been called by its own name.
            own = symbol if function.is_recursive or function.is_exported else ""
            key = own, function.attributes, _shape(function), *function.parameters, body
            if key not in definitions:
                definitions[key] = symbol, f"{self.head(function)} {{\n{body}\n}}"
            self.symbols[function] = definitions[key][0]
        return "\n".join([*self.data(), *[text for _, text in definitions.values()], *self.notes()])

    def data(self) -> Iterable[str]:
        for symbol, size in self.module.variables.items():
            yield f"{symbol} = internal global [{size} x i8] zeroinitializer, align 16"
        for data, symbol in self.module.tables.items():
            escaped = "".join(f"\\{byte:02x}" for byte in data)
            yield f'{symbol} = private unnamed_addr constant [{len(data)} x i8] c"{escaped}", align 8'
        for symbol, ((result, parameters), attributes) in self.module.imports.items():
            yield f"declare {result} {symbol}({', '.join(parameters)}) {attributes}"

    def notes(self) -> Iterable[str]:
        """LLVM's alias analysis needs a type and a tag for each class of access."""
        yield from _METADATA
        for number in self.alias_classes.values():
            own_type, own_tag = _alias_nodes(number)
            yield f'{own_type} = !{{!"{number}", !1, i64 0}}'
            yield f"{own_tag} = !{{{own_type}, {own_type}, i64 0}}"

    def tag(self, access: Hashable) -> str:
        if access is None or not self.module.has_alias_classes:
            return ""
        _, own_tag = _alias_nodes(self.alias_classes.setdefault(access, len(self.alias_classes)))
        return f", !tbaa {own_tag}"

    def head(self, function: Function) -> str:
        given = [f"{form} %a{place}" for place, form in enumerate(function.parameters)]
        if function.is_exported:
            return f"define i64 {self.symbols[function]}({', '.join(given)})"
        signature = f"{_shape(function)} {self.symbols[function]}({', '.join([f'ptr {CONTEXT}', *given])})"
        return f"define internal fastcc {signature} {function.attributes} nounwind"

    def body(self, function: Function) -> str:
        self.function, self.exits = function, []
        self.last_labels = {
            block: f"%b{block.number}.{sum(type(one) in _SPLITTING for one in block.operations)}"
            for block in function.blocks
        }
        rooms = [one for one in function.operations() if type(one) is code.OnStack]
        self.lines = [f"{room.results[0]} = alloca [{room.size} x i8], align 8" for room in rooms]
        self.lines.append(f"br label %b{function.blocks[0].number}.0")
        for self.block in function.blocks:
            self.piece = 0
            self.lines.append(f"b{self.block.number}.0:")
            for operation in self.block.operations:
                self.write(operation)
            if not (self.block.operations and isinstance(self.block.operations[-1], code.Ending)):
                self.lines.append("unreachable")
        if self.exits:
            self.write_exit()
        return "\n".join(self.lines)

    def write(self, operation: code.Operation) -> None:
        _WRITERS[type(operation)](self, operation)

    def write_exit(self) -> None:
        """One exit with a phi for each part: only then can LLVM skip their tests once it has inlined."""
        forms, shape, whole = _returned(self.function), _shape(self.function), "poison"
        self.lines.append("exit:")
        for place, form in enumerate(forms):
            incoming = ", ".join(f"[{parts[place]}, {label}]" for label, parts in self.exits)
            self.lines.append(f"%part{place} = phi {form} {incoming}")
        for place, form in enumerate(forms):
            self.lines.append(f"%whole{place} = insertvalue {shape} {whole}, {form} %part{place}, {place}")
            whole = f"%whole{place}"
        self.lines.append(f"ret {shape} {whole}")

    def assign(self, operation: code.Operation, instruction: str) -> None:
        self.lines.append(f"{operation.results[0]} = {instruction}" if operation.results else instruction)

    def unpack(self, operation: code.Operation, shape: str, instruction: str) -> None:
        whole = f"{operation.results[0]}.all" if operation.results else ""
        self.lines.append(f"{whole} = {instruction}" if whole else instruction)
        for place, result in enumerate(operation.results):
            self.lines.append(f"{result} = extractvalue {shape} {whole}, {place}")

    def go_on_if(self, condition: Operand, otherwise: Block) -> None:
        self.piece += 1
        label = f"b{self.block.number}.{self.piece}"
        self.lines += f"br i1 {condition}, label %{label}, label %b{otherwise.number}.0{_LIKELY}", f"{label}:"

    def leave(self, parts: list[Operand]) -> None:
        self.exits.append((self.last_labels[self.block], parts))
        self.lines.append("br label %exit")

    def arithmetic(self, one: code.Arithmetic) -> None:
        self.assign(one, f"{one.name}{' nsw' * one.cannot_overflow} {one.form} {', '.join(one.operands)}")

    def checked(self, one: code.Checked) -> None:
        shape, given = f"{{{one.form}, i1}}", _typed([one.form] * 2, one.operands)
        self.unpack(one, shape, f"call {shape} @llvm.s{one.name}.with.overflow.{one.form}({given})")

    def compare(self, one: code.Compare) -> None:
        instruction = "fcmp" if one.form in ("double", "float") else "icmp"
        self.assign(one, f"{instruction} {one.predicate} {one.form} {', '.join(one.operands)}")

    def convert(self, one: code.Convert) -> None:
        self.assign(one, f"{one.name} {one.source} {one.operands[0]} to {one.form}")

    def select(self, one: code.Select) -> None:
        self.assign(one, f"select {_typed(('i1', one.form, one.form), one.operands)}")

    def phi(self, one: code.Phi) -> None:
        pairs = zip(one.operands, one.sources, strict=True)
        self.assign(
            one, f"phi {one.form} {', '.join(f'[{part}, {self.last_labels[at]}]' for part, at in pairs)}"
        )

    def address(self, one: code.Address) -> None:
        self.assign(
            one, f"getelementptr inbounds [{one.stride} x i8], {_typed(('ptr', 'i64'), one.operands)}"
        )

    def load(self, one: code.Load) -> None:
        how = f"{_alignment(one.form)}{self.tag(one.access)}"
        self.assign(one, f"load{' volatile' * one.is_volatile} {one.form}, ptr {one.operands[0]}{how}")

    def store(self, one: code.Store) -> None:
        how = f"{_alignment(one.form)}{self.tag(one.access)}"
        self.assign(
            one, f"store{' volatile' * one.is_volatile} {_typed((one.form, 'ptr'), one.operands)}{how}"
        )

    def allocate(self, one: code.Allocate) -> None:
        [top], [size], own = one.results, one.operands, self.tag((CONTEXT_ACCESS, TOP))
        self.lines += [
            f"{top} = load ptr, ptr {CONTEXT}{own}",
            f"{top}.after = getelementptr i8, ptr {top}, i64 {size}",
            f"{top}.field = getelementptr inbounds i64, ptr {CONTEXT}, i64 {END}",
            f"{top}.end = load ptr, ptr {top}.field{self.tag((CONTEXT_ACCESS, END))}",
            f"{top}.fits = icmp ule ptr {top}.after, {top}.end",
        ]
        self.go_on_if(f"{top}.fits", one.if_full)
        self.lines.append(f"store ptr {top}.after, ptr {CONTEXT}{own}")

    def release(self, one: code.Release) -> None:
        """The same bytes will hold other kinds, so no access may be moved across this point."""
        self.lines += f"store i64 {one.operands[0]}, ptr {CONTEXT}", 'fence syncscope("singlethread") seq_cst'

    def call(self, one: code.Call) -> None:
        given = _typed(["ptr", *one.callee.parameters], [CONTEXT, *one.operands])
        self.unpack(
            one, shape := _shape(one.callee), f"call fastcc {shape} {self.symbols[one.callee]}({given})"
        )

    def call_outside(self, one: code.CallOutside) -> None:
        (result, parameters), (function, *given) = one.signature, one.operands
        self.assign(one, f"call {result} {function}({_typed(parameters, given)})")

    def require(self, one: code.Require) -> None:
        self.go_on_if(one.operands[0], one.otherwise)

    def jump(self, one: code.Jump) -> None:
        self.lines.append(f"br label %b{one.targets[0].number}.0{_NOT_UNROLLED * one.closes_loop}")

    def branch(self, one: code.Branch) -> None:
        labels = ", ".join(f"label %b{target.number}.0" for target in one.targets)
        self.lines.append(f"br i1 {one.operands[0]}, {labels}{_LIKELY * one.is_likely}")

    def switch(self, one: code.Switch) -> None:
        *labels, other = [f"label %b{target.number}.0" for target in one.targets]
        cases = " ".join(f"i64 {case}, {label}" for case, label in zip(one.cases, labels, strict=True))
        self.lines.append(f"switch i64 {one.operands[0]}, {other} [{cases}]")

    def give(self, one: code.Return) -> None:
        if self.function.is_exported:
            self.lines.append(f"ret i64 {one.operands[0]}")
        else:
            self.leave(["true"] * self.function.can_fail + one.operands)

    def fail(self, _: code.Fail) -> None:
        self.leave(["false"] + ["poison"] * len(self.function.results))


_WRITERS: dict[type, Callable[[_Lowering, Any], None]] = {
    code.Arithmetic: _Lowering.arithmetic,
    code.Checked: _Lowering.checked,
    code.Compare: _Lowering.compare,
    code.Convert: _Lowering.convert,
    code.Select: _Lowering.select,
    code.Phi: _Lowering.phi,
    code.Address: _Lowering.address,
    code.Load: _Lowering.load,
    code.Store: _Lowering.store,
    code.OnStack: lambda *_: None,  # all are at the function's start
    code.Allocate: _Lowering.allocate,
    code.Release: _Lowering.release,
    code.Call: _Lowering.call,
    code.CallOutside: _Lowering.call_outside,
    code.Require: _Lowering.require,
    code.Jump: _Lowering.jump,
    code.Branch: _Lowering.branch,
    code.Switch: _Lowering.switch,
    code.Return: _Lowering.give,
    code.Fail: _Lowering.fail,
}
