"""The engine as machine code. It is compiled once, for all games."""

import functools
from collections.abc import Callable

from playout.engine import batch, gumbel, loop, memory, reading, redraw, stream, walks
from playout.native import library

_EXPORTS = (
    loop.run,
    loop.descend,
    loop.ascend,
    loop.new_root,
    batch.gather,
    batch.finish,
    batch.abandon,
    gumbel.improve_policy,
    walks.begin_copy,
    walks.continue_copy,
    walks.first_moves,
    walks.rescale,
    redraw.sequel_label,
    redraw.add_choice,
    stream.write_stream,
    stream.read_stream,
    memory.free_arena,
    reading.copy_out,
    reading.write_weight,
)


def _build() -> bytes:
    from playout.native.backend import linker, pipeline

    return linker.build(pipeline.Pipeline, _EXPORTS)


@functools.cache
def native(source: Callable[..., object], *, hold_gil: bool = False) -> Callable[..., int]:
    """The compiled form of one of the exports. Structs are passed to it by address.

    Whatever may call a plain game must hold the GIL; the game's exception then comes out of the call.
    """
    digest = library.source_digest("engine", "_cursor.py", "_contract.py")
    kernel = library.obtain("engine", digest, _build, title="the search engine (first run only)")
    return kernel.function(source.__name__, source.__code__.co_argcount, hold_gil=hold_gil)
