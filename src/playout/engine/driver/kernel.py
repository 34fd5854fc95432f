"""The engine as machine code. It is compiled once for all games, each part when it is first needed."""

import functools
import threading
from collections.abc import Callable

from playout.engine.search import batch, loop, redrawn, self_play
from playout.engine.selection import formula_table, gumbel
from playout.engine.tree import arena, reading, serialize, traverse
from playout.native import library

_INLINING = 1500
_loading = threading.RLock()
_PARTS: dict[str, tuple[Callable[..., object], ...]] = {
    "the search engine": (
        loop.run,
        loop.descend,
        loop.ascend,
        loop.new_root,
        traverse.begin_copy,
        traverse.continue_copy,
        traverse.first_moves,
        redrawn.sequel_label,
        redrawn.add_choice,
        gumbel.improve_policy,
        arena.free_arena,
        formula_table.tabulate,
        reading.copy_out,
        reading.write_weight,
    ),
    "the engine's discounts": (traverse.rescale,),
    "the engine's saved form": (serialize.write_stream, serialize.read_stream, serialize.renew_keys),
    "the engine's batches": (batch.gather, batch.finish, batch.abandon, self_play.move_on),
}


@functools.cache
def native(source: Callable[..., object], *, hold_gil: bool = False) -> Callable[..., int]:
    """The compiled form of one of the exports. Structs are passed to it by address.

    Whatever may call a plain game must hold the GIL; the game's exception then comes out of the call.
    """
    title = next(title for title, exports in _PARTS.items() if source in exports)
    with _loading:
        return _part(title).function(source.__name__, source.__code__.co_argcount, hold_gil=hold_gil)


@functools.cache
def _part(title: str) -> library.Library:
    def build() -> bytes:
        from playout.compiler import linker
        from playout.compiler.emit.unit import Settings
        from playout.compiler.program import Program

        return linker.build(Program(_PARTS[title], Settings(is_engine=True)).text, _INLINING)

    digest = title.encode() + library.source_digest("engine", "contract", "native", "compiler")
    return library.load("engine", digest, build, title=f"{title} (first run only)")
