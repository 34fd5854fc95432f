"""Values in a function that is being written: constants, unions, paths that meet, and failure."""

import struct
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from playout.compiler.emit.builder import Builder, Narrowing, Unreachable, Value
from playout.compiler.emit.unit import Cause, Effects, Line, Site, Unit, Version
from playout.compiler.infer.forms import form_of
from playout.compiler.infer.kinds import (
    BOOL,
    FLOAT,
    INT,
    Constant,
    Group,
    HeapKind,
    Int,
    Kind,
    Union,
    exact,
    join,
    settled,
    union_of,
)
from playout.compiler.ir.code import RAISED, SITE, Block, Require, among_constants, as_word
from playout.compiler.layout.shapes import is_nullable, parts_of, words_in
from playout.compiler.layout.writers import Link
from playout.compiler.runtime import tuples

SHIFT = "lshift"  # the operator under which the overflow of any loose int is reported
Arrival = tuple[Block, Sequence[Value]]  # a block that is to meet others, and the values that it brings


class Writer(Builder, ABC):
    """Works with Python's values, each of which has a kind and any number of LLVM's scalars."""

    line: Line | None = None  # of the innermost function of the user's
    wraps = is_numba = False  # those of the current `Source`
    path: tuple[Any, ...] = ()  # the operations through which the current one has been reached

    def __init__(self, unit: Unit, version: Version) -> None:
        super().__init__(is_kept=unit.is_final)
        self.unit, self.world, self.version = unit, unit.world, version
        self.effects = Effects() if unit.is_final else version.effects  # only inference's are of use
        self.failure: Block | None = None  # returns from the function, once the context says why
        self._failures: dict[int, Block] = {}

    @abstractmethod
    def call(self, callee: Any, /, *arguments: Value, **keywords: Value) -> Value:
        """`callee` is a value or a function."""

    @abstractmethod
    def throw(self, exception: Value | type[BaseException]) -> NoReturn: ...

    @abstractmethod
    def may_escape(self, node: HeapKind) -> bool:
        """Whether an object that is made now may outlive the function, or the loop's next round."""

    @abstractmethod
    def new_like(self, node: HeapKind, count: int | None = None) -> Value:
        """A new object of the node on the heap, or with a `count` a new buffer."""

    # Constants and groups

    def constant(self, value: Any) -> Value:
        return Value(self.world.constant(value))

    def group(self, cls: Any, items: Sequence[Value], names: Sequence[str] = (), tag: Any = None) -> Value:
        items = [self.exact(item) for item in items]
        kind = Group(cls, tuple(item.kind for item in items), tuple(names), tag)
        value = Value(kind, *[part for item in items for part in item.parts])
        value.items = items
        return value

    def items(self, value: Value) -> list[Value]:
        """The items of a group, or of a constant that would be one."""
        if type(value.kind) is Constant:
            known = value.kind.value
            form = None if isinstance(known, tuple) else form_of(known)
            return [*map(self.constant, form.fields.values() if form else known)]
        if value.items is None:
            parts = iter(value.parts)
            value.items = [Value(kind, *[next(parts) for _ in parts_of(kind)]) for kind in value.kind.items]
        return value.items

    def general(self, value: Value) -> Value:
        return self.coerce(value, value.kind.general)

    def settled(self, value: Value) -> Value:
        return self.coerce(value, settled(value.kind))

    def exact(self, value: Value) -> Value:
        return self.coerce(value, exact(value.kind))

    def _materialise(self, known: Any, kind: Kind) -> Value:
        if type(kind) is Int:
            return Value(kind, str(int(known)), *["false"] * kind.loose, bounds=(known, known))
        forms = parts_of(kind)
        if not self.unit.is_final:
            return Value(kind, *["undef"] * len(forms))
        parts = self.unit.constants.parts(known, kind)
        return Value(kind, *map(self._literal, parts, forms))

    def _literal(self, part: Any, form: str) -> str:
        if type(part) is Link:
            pointer = among_constants(self.unit.constants.add(part))
            return pointer if form == "ptr" else as_word(pointer)
        if form in ("double", "float"):
            return f"0x{struct.pack('>d', part).hex()}"
        if form == "i1":
            return "true" if part else "false"
        return "null" if form == "ptr" else str(int(part))

    # Unions

    def coerce(self, value: Value, kind: Any) -> Value:
        """The value in a kind that has been joined with its own, or that narrows its union."""
        own = value.kind
        if own is kind or own == kind:
            return value
        if type(own) is Constant:
            if type(kind) is Constant:
                self.fail()
            if own.general == kind or type(kind) is Int is type(own.general):
                return self._materialise(own.value, kind)
            if own.general is not own and type(own.general) is not Constant:
                return self.coerce(self._materialise(own.value, own.general), kind)
        if type(own) is Union:
            return self.split(value, lambda member: self.coerce(member, kind))
        if type(kind) is Union:
            return self._wrap(value, kind)
        if type(own) is Int and type(kind) is Int:
            return self._resize(value, kind)
        if type(own) is Group and type(kind) is Group and own.family == kind.family:
            items = [*map(self.coerce, self.items(value), kind.items)]
            return Value(kind, *[part for item in items for part in item.parts])
        if type(own) is Group and own.python is tuple is kind.python and type(kind) is HeapKind:
            blank = self.new_like(kind), self.new_like(kind.slot("items_").kind, len(own.items))  # type: ignore[arg-type]
            return self.call(tuples.filled, *blank, value)
        if self.unit.settings.is_engine and kind in (INT, FLOAT):
            return self.call(kind.python, value)
        self.fail()

    def _resize(self, value: Value, kind: Int) -> Value:
        own, part = value.kind, value.part
        if own.loose:
            self.require(self.negate(value.parts[1]), Cause.OVERFLOW, SHIFT)
        if own.bits < kind.bits:
            part = self.convert("sext", f"i{own.bits}", part, f"i{kind.bits}")
        bounds = value.bounds or (-(1 << own.bits - 1), (1 << own.bits - 1) - 1)
        return Value(kind, part, *["false"] * kind.loose, bounds=None if kind.loose else bounds)

    def _wrap(self, value: Value, kind: Union) -> Value:
        families, family = kind.places, value.kind.family
        family = (tuple, None) if family not in families and value.kind.python is tuple else family
        if family not in families:
            self.fail()
        member = kind.options[tag := families[family]]
        value = self.coerce(value, member)
        if is_nullable(kind):
            return Value(kind, *value.parts or ["null"])
        words = [
            word for pair in zip(value.parts, parts_of(member), strict=True) for word in self.words(*pair)
        ]
        return Value(kind, str(tag), *words, *["0"] * (len(parts_of(kind)) - 1 - len(words)))

    def words(self, part: str, form: str) -> list[str]:
        """A scalar's bits as words of 64, the lowest first."""
        if form == "i64":
            return [part]
        if form == "float":
            part, form = self.convert("bitcast", "float", part, "i32"), "i32"
        if words_in(form) == 1:
            how = {"ptr": "ptrtoint", "double": "bitcast"}.get(form, "zext")
            return [self.convert(how, form, part, "i64")]
        shifted = [self.compute("lshr", form, part, 64 * place) for place in range(words_in(form))]
        return [self.convert("trunc", form, word, "i64") for word in shifted]

    def from_words(self, words: list[str], form: str) -> str:
        if form == "i64":
            return words[0]
        if form == "float":
            return self.convert("bitcast", "i32", self.from_words(words, "i32"), "float")
        if len(words) == 1:
            how = {"ptr": "inttoptr", "double": "bitcast"}.get(form, "trunc")
            return self.convert(how, "i64", words[0], form)
        whole = "0"
        for place, word in enumerate(words):
            shifted = self.compute("shl", form, self.convert("zext", "i64", word, form), 64 * place)
            whole = self.compute("or", form, whole, shifted)
        return whole

    def member(self, value: Value, tag: int) -> Value:
        """A union's value as the member that it is known to be."""
        kind = value.kind.options[tag]
        if is_nullable(value.kind):
            return Value(kind, value.part) if tag else Value(kind)
        words = iter(value.parts[1:])
        forms = parts_of(kind)
        return Value(kind, *[self.from_words([next(words) for _ in range(words_in(f))], f) for f in forms])

    def is_among(self, value: Value, chosen: Callable[[Any], bool]) -> Value:
        """Whether the value's kind, or the member of its union that it is, passes a test."""
        members = value.kind.members
        tags = [tag for tag, member in enumerate(members) if chosen(member)]
        if len(tags) in (0, len(members)):
            return self.constant(bool(tags))
        if is_nullable(value.kind):
            found = self.compare("eq" if tags == [0] else "ne", "ptr", value.part, "null")
        else:
            found = "false"
            for tag in tags:
                found = self.compute("or", "i1", found, self.compare("eq", "i64", value.part, tag))
        answer = Value(BOOL, found)
        others = [member for tag, member in enumerate(members) if tag not in tags]
        answer.narrowing = Narrowing(value, union_of([members[tag] for tag in tags]), union_of(others))
        return answer

    def split(self, value: Value, action: Callable[[Value], Value]) -> Value:
        """Act on whichever member the value is."""
        if type(value.kind) is not Union:
            return action(value)
        if is_nullable(value.kind):
            blocks: Sequence[Block] = self.fork(self.compare("eq", "ptr", value.part, "null"))
        else:
            blocks = self.switch(value.part, len(value.kind.options))
        return self.paths(blocks, lambda tag: action(self.member(value, tag)))

    # Paths

    def paths(self, blocks: Sequence[Block], action: Callable[[int], Value]) -> Value:
        """Write `action(number)` in each block, and merge the values of the paths that do not end."""
        arrivals: list[Arrival] = []
        for number, self.block in enumerate(blocks):
            try:
                result = action(number)
                arrivals.append((self.block, [result]))
            except Unreachable:
                pass
        return self.meet(arrivals)[0]

    def either(
        self, test: Value | str, yes: Callable[[], Value], no: Callable[[], Value], *, is_likely: bool = False
    ) -> Value:
        if isinstance(test, Value) and type(test.kind) is Constant:
            return yes() if test.kind.value else no()
        blocks = self.fork(test if isinstance(test, str) else test.part, is_likely=is_likely)
        return self.paths(blocks, lambda number: no() if number else yes())

    def join(self, left: Kind, right: Kind) -> Kind:
        kind = join(left, right)
        if self.unit.settings.is_engine and type(kind) is Union and {BOOL, INT, FLOAT} >= {*kind.options}:
            return FLOAT if FLOAT in kind.options else INT
        return kind

    def _join_all(self, kinds: list[Kind]) -> Kind:
        """By halves, since each join takes as long as its unions are large."""
        half = len(kinds) // 2
        return self.join(self._join_all(kinds[:half]), self._join_all(kinds[half:])) if half else kinds[0]

    def meet(self, arrivals: Sequence[Arrival]) -> Sequence[Value]:
        """Merge several blocks into one, with phis for the values in which they differ."""
        if not arrivals:
            raise Unreachable
        self.block, first = arrivals[0]
        if len(arrivals) == 1:
            return first
        kinds: dict[int, Kind] = {}
        for place, value in enumerate(first):
            if any(values[place] is not value for _, values in arrivals):
                kinds[place] = self._join_all([values[place].kind for _, values in arrivals])
        target, sources = self.new_block(), []
        for self.block, values in arrivals:
            try:
                coerced = [self.coerce(values[place], kind) for place, kind in kinds.items()]
            except Unreachable:
                continue
            sources.append((self.block, coerced))
            self.jump(target)
        self.block, met = target, [*first]
        if not sources:
            self.fail()
        for column, (place, kind) in enumerate(kinds.items()):
            phis = [*map(self.phi, parts_of(kind))]
            for block, coerced in sources:
                for phi, part in zip(phis, coerced[column].parts, strict=True):
                    phi.add(part, block)
            met[place] = Value(kind, *[phi.register for phi in phis])
        return met

    # Failure

    def note(self, cause: Cause, what: str = "", advice: str = "") -> int:
        """The number of a site at the current line."""
        is_anonymous = cause is Cause.EXCEPTION and not (what or self.unit.settings.notes_lines)
        number = self.unit.site_number(Site(cause, what, None if is_anonymous else self.line, advice))
        if self.unit.is_final:
            self.version.sites.add(number)
            if not self.line:
                self.version.unplaced.add(number)
        return number

    def failure_block(self) -> Block:
        self.failure = self.failure or self.new_block()
        return self.failure

    def failing(self, site: int) -> Block:
        """The block that fails with this site's number."""
        if site not in self._failures:
            former, self.block = self.block, self.new_block()
            self._failures[site] = self.block
            self.store_context(SITE, str(site))
            self.store_context(RAISED, "0")
            self.jump(self.failure_block())
            self.block = former
        return self._failures[site]

    def fail(self, cause: Cause = Cause.EXCEPTION, what: str = "", advice: str = "") -> NoReturn:
        """Leave the simulation to the interpreter."""
        self.leave_for(self.failing(self.note(cause, what, advice)))

    def unsupported(self, what: str) -> NoReturn:
        self.fail(Cause.UNSUPPORTED, what)

    def mistaken(self, what: str) -> NoReturn:
        """Fail at what Python refuses too, such as adding None. Most of these paths are never taken."""
        self.fail(Cause.EXCEPTION, what)

    def require(self, condition: str, cause: Cause | type[BaseException], what: str = "") -> None:
        """Go on only if the condition holds. An exception is thrown if a handler may catch it."""
        if isinstance(cause, Cause) or not self.is_guarded:
            bad = self.failing(self.note(cause, what) if isinstance(cause, Cause) else 0)
            self.add(Require((), [condition], bad))
            return
        good, self.block = self.fork(condition, is_likely=True)
        try:  # noqa: SIM105
            self.throw(cause)
        except Unreachable:
            pass
        self.block = good

    @property
    @abstractmethod
    def is_guarded(self) -> bool:
        """Whether an exception here may be caught."""
