"""A game and the cursor's calls, put through the compiler."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from playout.compiler import linker
from playout.compiler.emit.unit import Settings, Unit
from playout.compiler.infer.forms import has_steady_hash
from playout.compiler.infer.kinds import STR, Group, HeapKind, Kind, Member
from playout.compiler.infer.world import World
from playout.compiler.program import Program
from playout.compiler.runtime import random_numbers
from playout.compiler.runtime.primitives import context, forget_answers, hand_over, position_at, table_at
from playout.contract.game import Game
from playout.contract.objects.code import mentioned_in
from playout.contract.objects.reach import reach_of
from playout.cursors.compiled import entry, reports
from playout.cursors.compiled.codes import UNUSUAL
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.facts import Facts
from playout.cursors.compiled.scripts import roots
from playout.native import library
from playout.native.structs import ints_at, view

# LLVM's thresholds. Flat games are small and spend their time in a few loops.
_FLAT_INLINING, _INLINING = 1500, 250


def _export(call: Callable[..., bool], facts: Facts, refusal: str) -> Callable[[], bool]:
    """One of the cursor's calls. With a `refusal`, it only hands over to the interpreter."""

    def export() -> bool:
        own, cursor = context(), view(CompiledCursor, context().cursor)
        # The interpreter may have to begin the call again.
        own.first_length, own.first_rng, own.first_played = cursor.length, cursor.rng.state, cursor.played
        own.is_handed_over &= cursor.played >= 0
        if refusal:
            hand_over(refusal)
        forget_answers()
        if ints_at(own.alarm)[0] | own.is_handed_over:
            hand_over()
        return call(position_at(own.heap), cursor, facts)

    export.__name__ = call.__name__
    return export


def _relink(table: Any) -> None:
    table.relink_()


def relink() -> None:
    table_at(_relink, context().request, context().arguments)


def list_seed_words() -> None:
    """Write the words with which the interpreter seeds a generator to draw as compiled code does."""
    seed = random_numbers.seed_word(context().seed, -1 - context().request)
    for place in range(random_numbers.TWISTER_WORDS):
        ints_at(context().arguments)[place] = random_numbers.seed_word(seed, place) & 0xFFFFFFFF


class Recipe(NamedTuple):
    """What trials have shown a game to need."""

    settings: Settings
    facts: Facts
    examples: dict[Any, list[Any]]


class Translation(NamedTuple):
    unit: Unit
    digest: bytes  # names its machine code in the cache
    is_refusal: bool  # the code only hands over to the interpreter
    is_direct: bool  # each move is just what its code decodes to
    depends_on_hashes: bool  # so that Python itself may play it differently from run to run
    imports_addresses: bool  # that were looked up while it was compiled


def calls_of(facts: Facts) -> list[Callable[..., bool]]:
    return [*entry.calls_for(facts).values(), *facts.own_calls]


def translate(
    positions: Sequence[Game], recipe: Recipe, refusal: str = ""
) -> tuple[Translation, Callable[[], bytes]]:
    """Compile for every position that has the kinds of one of these. It also gives what makes machine code.

    With a `refusal`, which is the reason to show, the code only hands over to the interpreter.
    """
    cls, facts = type(positions[0]), recipe.facts
    world = World(foresees_draws=facts.foresees_draws, is_whole=facts.inputs, named=reach_of(cls).shared)
    exports: list[Callable[[], Any]] = [_export(call, facts, refusal) for call in calls_of(facts)]
    exports += [list_seed_words] if refusal else [relink, list_seed_words]
    seeds = [Game()] if refusal else [*map(roots.as_packed, positions)]
    program = Program(exports, recipe.settings, world, seeds, recipe.examples)
    unit, text = program.unit, program.text
    if not isinstance(unit.position, HeapKind):
        raise TypeError(f"{cls.__name__} derives from a class that is not written in Python")
    reports.refuse_what_cannot_be_right(positions[0], unit)
    unit.caches.let_python_fill(value for _, (value, _) in unit.constants.offsets.values())
    inlining = _FLAT_INLINING if unit.layout.is_flat else _INLINING
    translation = Translation(
        unit,
        digest=hashlib.sha256(f"{inlining}{text}".encode()).digest() + library.source_digest(*linker.SOURCES),
        is_refusal=bool(refusal),
        is_direct=not refusal and facts.codec.may_be_direct and not unit.flags[UNUSUAL].is_on,
        depends_on_hashes=_depends_on_hashes(unit),
        imports_addresses=any(symbol.startswith("@playout_numpy") for symbol in unit.module.imports),
    )
    return translation, lambda: linker.build(text, inlining)


def _hashes_vary(kind: Any) -> bool:
    """Whether Python's order of such items in a set changes from run to run."""
    if type(kind) is Group:
        return any(map(_hashes_vary, kind.items))
    if len(kind.members) != 1:
        return any(map(_hashes_vary, kind.members))
    if type(kind) is Member:
        return not has_steady_hash(next(iter(kind.python)))
    return kind == STR or type(kind) is HeapKind or not hasattr(kind.python, "__float__")


def _depends_on_hashes(unit: Unit) -> bool:
    kinds: list[Kind] = []
    for version in unit.written:
        kinds += [*version.nodes.values(), *version.arguments]
    sets = [kind for kind in kinds if type(kind) is HeapKind and issubclass(kind.python, set | frozenset)]
    buffers: list[Any] = [node.slot("items_").kind for node in sets]
    uses_hash = any(
        mentioned_in(version.source.code) & {"hash", "id"}
        for version in unit.written
        if version.source.is_users and version.source.code.co_name != "__hash__"
    )
    return uses_hash or any(
        type(buffer) is HeapKind and _hashes_vary(buffer.slot("item").kind) for buffer in buffers
    )
