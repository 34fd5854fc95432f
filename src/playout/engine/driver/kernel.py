"""The engine as machine code. It serves all games, and each part is compiled when it is first needed."""

import functools
import threading
from collections.abc import Callable, Sequence

from playout.contract.cursor import Fault
from playout.contract.versions import require_known_python
from playout.engine.network import descent, layers, training, vocabulary
from playout.engine.optimise import trials
from playout.engine.regret import discounted, form, listing, sampling
from playout.engine.search import (
    backup,
    batch,
    bursts,
    expand,
    explaining,
    loop,
    many,
    merges,
    new_nodes,
    particles,
    self_play,
)
from playout.engine.search.path import start_from
from playout.engine.search.variant import Variant
from playout.engine.selection import formula_table, sequels
from playout.engine.tree import arena, pooling, reading, rechecking, serialize, traverse
from playout.engine.tree.nodes import TreeNode
from playout.engine.tree.state import Search, Worker
from playout.native import library
from playout.native.structs import address_of

Export = Callable[..., object]
_INLINING = 1500  # LLVM's threshold for inlining
_loading = threading.RLock()
# Each part is one library. Its title is shown while it is being compiled.
_COMMON_PARTS: dict[str, tuple[Export, ...]] = {
    "the search tree": (
        traverse.begin_copy,
        traverse.continue_copy,
        traverse.first_moves,
        new_nodes.new_sequel_node,
        sequels.sequel_label,
        sequels.add_to_hash,
        arena.free_nodes,
        formula_table.tabulate,
        reading.copy_out,
        many.list_dropped,
        many.free_trees,
    ),
    "the engine's crews": (pooling.pool_roots,),
    "the engine's discounts": (traverse.rescale,),
    "the engine's saved form": (serialize.write_stream, serialize.read_stream, serialize.renew_keys),
    "the engine's test of edited rules": (rechecking.fits_rules, rechecking.drop_unfounded_proofs),
    "the engine's test of keys": (merges.list_edges, merges.follow),
    "the engine's beliefs": (particles.sift,),
    "the optimiser": (trials.run,),
    "the solver": (
        form.index_sets,
        listing.list_histories,
        sampling.sample_histories,
        discounted.iterate,
        discounted.add_gains,
        discounted.make_plan,
        discounted.reply_best,
    ),
    "a model's inputs": (vocabulary.index_tokens,),
    "a policy": (layers.write_priors, layers.write_values),
    "learning": (training.run, descent.add_slopes, descent.descend),
}


def _parts_of(variant: Variant) -> dict[str, Sequence[Export]]:
    """The parts that are compiled for one variant. They close over it, which makes it a constant."""

    def new_root(worker: Worker) -> int:
        return expand.new_root(worker, variant)

    def conclude(search: Search) -> int:
        return -1 if variant.rule.root_plan is None else variant.rule.root_plan.conclude(search)

    def run(worker: Worker, simulations: int, moves: int, spare: int) -> None:
        bursts.run_as_planned(worker, simulations, moves, spare, variant)

    def grow(forest: many.Forest, moves: int) -> int:
        return int(many.grow(forest, moves, variant))

    def select_expand_simulate(worker: Worker) -> int:
        worker.cursor.fault = Fault.NONE
        start_from(worker, 0, address_of(worker.search.root))
        return loop.select_expand_simulate(worker, 0, variant)

    def back_up(worker: Worker, found: int) -> None:
        backup.back_up(worker, 0, found, variant)

    def gather(worker: Worker, leaves: batch.Batch) -> int:
        return int(batch.gather(leaves, worker, variant))

    def gather_many(forest: many.Forest, leaves: batch.Batch) -> int:
        return int(many.gather(forest, leaves, variant))

    def finish(leaves: batch.Batch) -> int:
        return batch.finish(leaves, variant)

    def play_on(games: self_play.ParallelGames, leaves: batch.Batch) -> int:
        return int(self_play.play_on(games, leaves, variant))

    def write_terms(search: Search, node: TreeNode, target: int, room: int, ahead: int) -> int:
        return explaining.write_terms(search, node, target, room, ahead, variant)

    in_batches = gather, gather_many, finish, batch.abandon, play_on
    own = in_batches if variant.is_evaluated else (run, grow, select_expand_simulate, back_up)
    return {
        "the search": (new_root, conclude, *own),
        "the search's formulas": (write_terms,),
    }


@functools.cache
def native(export: Export, *, hold_gil: bool = False) -> Callable[..., int]:
    """The compiled form of a function that is the same in all variants. Structs are passed by address.

    Whatever may call a plain game must hold the GIL; the game's exception then comes out of the call.
    """
    title = next(title for title, exports in _COMMON_PARTS.items() if export in exports)
    return _compiled(title, None, export, hold_gil)


@functools.cache
def specialised(variant: Variant, name: str, *, hold_gil: bool = False) -> Callable[..., int]:
    """As `native`, for one of the functions in `_parts_of`."""
    parts = _parts_of(variant).items()
    title, export = next((title, one) for title, exports in parts for one in exports if one.__name__ == name)
    return _compiled(title, variant, export, hold_gil)


def _compiled(title: str, variant: Variant | None, export: Export, hold_gil: bool) -> Callable[..., int]:
    with _loading:
        return _part(title, variant).function(export.__name__, export.__code__.co_argcount, hold_gil=hold_gil)


@functools.cache
def _part(title: str, variant: Variant | None) -> library.Library:
    def build() -> bytes:
        from playout.compiler import linker
        from playout.compiler.emit.unit import Settings
        from playout.compiler.program import Program

        exports = (_parts_of(variant) if variant else _COMMON_PARTS)[title]
        return linker.build(Program(exports, Settings(is_engine=True)).text, _INLINING)

    require_known_python()
    identity = variant and (vars(variant) | {"rule": variant.rule.options.__name__})
    digest = repr((title, identity)).encode() + library.source_digest(
        "engine", "contract", "native", "compiler"
    )
    return library.load("engine", digest, build, title=f"{title} (first run only)")
