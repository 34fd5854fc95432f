"""What users are told about lines that cannot be compiled, or that need the interpreter."""

import linecache
from collections.abc import Iterable
from typing import NamedTuple

from playout.compiler.emit.memory import OUT_OF_MEMORY
from playout.compiler.emit.unit import GUESSED_NAMES, Cause, Line, Site, Unit
from playout.compiler.infer.kinds import NEVER, HeapKind, nodes_in, reachable_from
from playout.compiler.layout.packing import Misfit
from playout.compiler.layout.shapes import is_internal
from playout.compiler.program import TooIntricate
from playout.contract.errors import CompileError, UndeclaredRandomnessError
from playout.contract.game import Game
from playout.contract.objects.walking import walk
from playout.contract.traits import traits_of
from playout.cursors.compiled.codes import UNUSUAL
from playout.cursors.compiled.draws import draws_in_rules, may_only_order_moves

_DECLARE = "Set `stochastic = True` on the class, or declare the outcomes with chances()."
_OVERFLOWS = {UNUSUAL: "a move that is too large for the form of the others"}


class Finding(NamedTuple):
    line: Line | None
    what: str
    advice: str = ""

    def __str__(self) -> str:
        if not self.line:
            return f"  {self.what}"
        source = linecache.getline(*self.line).strip()
        head = f'  File "{self.line[0]}", line {self.line[1]}: {self.what}'
        return "\n".join([head, *[f"    {text}" for text in (source, self.advice) if text]])


def _describe(site: Site) -> str:
    if site.cause is Cause.CALL:
        return f"{site.what} is called in the interpreter"
    if site.cause is Cause.OVERFLOW:
        return (
            f"{_OVERFLOWS.get(site.what, 'an int outgrows its machine words')}, so the interpreter takes over"
        )
    if site.cause in (Cause.FORBIDDEN, Cause.SHARED_WRITE):
        return f"it {site.what}"
    if site.what == OUT_OF_MEMORY:
        return "it asks for memory"
    if site.cause is Cause.DRAW:
        return "it draws random numbers"
    return f"the interpreter takes over at {site.what or 'an operation that compiled code cannot do exactly'}"


def findings(unit: Unit, numbers: Iterable[int]) -> list[Finding]:
    """What to tell the user about the sites with these numbers, in the order of their lines."""
    sites, found = [*unit.sites], set()
    for number in numbers:
        site = sites[number]
        # A site in the runtime has no line, so those that reach it are shown. Too many reach the general one.
        is_general = not site.what and site.cause is Cause.EXCEPTION
        for line in [site.line] if site.line or is_general else unit.lines.get(number, [None]):
            found.add(Finding(line, _describe(site), site.advice))
    # "~" puts those without a line last.
    return sorted(found, key=lambda finding: (finding.line or ("~", 0), finding.what))


def describe_misfit(misfit: Misfit, state: Game) -> Finding:
    holder, name = misfit.attribute or (state, "")
    paths = (visit.path() for visit in walk(state) if visit.value is holder)
    where = f"{next(paths, type(holder).__name__)}.{name}" if name else "the position"
    return Finding(None, f"{where} holds a value that compiled code has no form for")


def describe_unhashed(unit: Unit, number: int, table: HeapKind) -> list[Finding]:
    """Why compiled code cannot take over a dict or a set from Python."""
    nodes = reachable_from(unit.position or NEVER).values()
    holders = [
        f"{node.python.__name__}.{name}"
        for node in nodes
        for name, kind in node.fields()
        if not is_internal(name, node.python) and table.root in nodes_in(kind)
    ]
    where = " or ".join(holders) or f"a {table.python.__name__}"
    return [
        Finding(None, f"compiled code cannot hash the keys of {where}"),
        *findings(unit, [number] if number else []),
    ]


def describe_failure(error: Exception, state: Game) -> str:
    """The reason for a build that hands everything over."""
    if isinstance(error, Misfit):
        return f"the whole game, since {describe_misfit(error, state).what}"
    if isinstance(error, TooIntricate | RecursionError):
        return "the whole game, whose values are nested too deeply or in too many ways to be given types"
    return f"the whole game, on which the compiler has failed with {error!r:.200}"


def numbers_of(unit: Unit, *causes: Cause) -> list[int]:
    return [number for site, number in unit.sites.items() if site.cause in causes]


def compile_error(
    name: str, found: Iterable[Finding], cls: type[CompileError] = CompileError
) -> CompileError:
    return cls("\n".join([f"{name} cannot be compiled:", *map(str, found)]))


def refuse_what_cannot_be_right(state: Game, unit: Unit) -> None:
    cls = type(state)
    forbidden = [one for one in findings(unit, numbers_of(unit, Cause.FORBIDDEN)) if one.line]
    if unit.flags[GUESSED_NAMES].is_on:
        forbidden = []  # those lines may never run. One that does is refused then
    if not traits_of(state).stochastic and draws_in_rules(cls, unit) and not may_only_order_moves(cls, unit):
        raise undeclared_randomness(cls, unit, forbidden)
    if forbidden:
        raise compile_error(cls.__name__, forbidden)


def undeclared_randomness(cls: type, unit: Unit, others: Iterable[Finding] = ()) -> CompileError:
    undeclared = [
        one._replace(what=f"{one.what}: undeclared randomness", advice=_DECLARE)
        for one in findings(unit, draws_in_rules(cls, unit))
    ]
    return compile_error(cls.__name__, [*others, *undeclared], UndeclaredRandomnessError)
