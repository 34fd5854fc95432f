"""Saved trees. Loading one runs no code from the file. `docs/saving.md` gives the format."""

import array
import contextlib
import ctypes
import json
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

from playout.api.options import Evaluator, Options
from playout.api.planning import (
    compiled_rules,
    objective_for,
    plain_rules,
    seeds_from,
    threads_for,
    with_model,
)
from playout.api.saving import checkpoint, edits, settings, solutions
from playout.api.saving.container import LARGEST_HEADER, Container
from playout.api.saving.node_digest import Orders, look_alikes_digest, menu_orders, rules_digest
from playout.contract.arguments import require_count
from playout.contract.cursor import Rules
from playout.contract.errors import FileError, TreeStateError
from playout.contract.fingerprints.rules import declarations
from playout.contract.game import Game, is_compiled
from playout.contract.literals import NotDataError, from_json, to_json
from playout.contract.traits import require_game, traits_fitting
from playout.engine.driver.store import Store
from playout.engine.driver.threads import call
from playout.engine.tree import rechecking, serialize

if TYPE_CHECKING:
    from playout.cursors.compiled.codes import Codec
    from playout.cursors.compiled.rules import CompiledRules
    from playout.learning.model import Model

_TREES = Container(b"\x89PLAYOUT TREE\r\n\n", 2, "saved Playout tree")
_DAMAGE = (ValueError, TypeError, LookupError, ArithmeticError, RecursionError, AttributeError)


def save(store: Store, options: Options, path: str | os.PathLike[str]) -> None:
    try:
        _save(store, options, path)
    except NotDataError as error:
        raise ValueError(f"this tree cannot be saved: {error}") from None


def _save(store: Store, options: Options, path: str | os.PathLike[str]) -> None:
    if store.belief:
        raise TreeStateError(
            "a tree that holds a belief cannot be saved. Keep the moves and observations, "
            "and advance a new tree by them"
        )
    rules, home = store.rules, checkpoint.home_of(store.rules)
    nodes, others_size = _write_nodes(store)
    header = {
        **checkpoint.root_to_json(rules),
        "rules": rules_digest(store),
        **edits.fingerprints_of(store, options),
        "options": settings.options_to_json(options),
        "noise_seed": store.draws.record.seed,
        **settings.plan_to_json(store.plan),
        "others_bytes": others_size,
        "seeds": store.seeds,
        "extremes": [value.hex() for value in store.extremes],
        "moves": [[code, [to_json(move, home) for move in own]] for code, own in rules.own_moves().items()],
        **solutions.solutions_to_json(store),
    }
    if header["rules"] and (orders := menu_orders(store)):
        header["orders"] = [[number, *order] for number, order in orders.items()]
    if header["rules"] and (look_alikes := look_alikes_digest(store)):
        header["look_alikes"] = look_alikes
    if is_compiled(rules.root) and rules.in_interpreter:
        header["runs_plain"] = True
    elif is_compiled(rules.root):
        codec = cast("CompiledRules", rules).codec
        header["codec"] = codec.parts, codec.is_real, *([codec.dtype] if codec.dtype else [])
    text = json.dumps(header, default=lambda number: number.item()).encode()  # an option may be NumPy's
    if len(text) > LARGEST_HEADER:
        raise ValueError(
            f"this tree cannot be saved: its moves and positions take more than {LARGEST_HEADER >> 20} MiB"
        )
    _TREES.write(path, text, nodes)


def _write_nodes(store: Store) -> tuple[bytearray, int]:
    """The searcher's tree followed by that of the other seats, and the size of the latter in bytes."""
    worker, roots = store.threads[0].address, (store.root, store.search.others_root)
    # Writing to address 0 only measures.
    own_size, others_size = (root and call(serialize.write_stream, worker, root, 0) for root in roots)
    nodes = bytearray(own_size + others_size)
    for root, offset in zip(roots, (0, own_size), strict=True):
        if root:
            call(serialize.write_stream, worker, root, _address(nodes) + offset)
    return nodes, others_size


@contextlib.contextmanager
def _reading(path: str | os.PathLike[str], part: str) -> Iterator[None]:
    try:
        yield
    except NotDataError as error:
        raise FileError(path, f"cannot be loaded: {error}") from None
    except _DAMAGE:
        raise FileError(path, f"is damaged: {part} cannot be read") from None


def _read_codec(header: dict[str, Any]) -> "Codec | None":
    """How a compiled game's moves were coded. Where a file does not say, the root's first move does."""
    if "codec" not in header:
        return None
    from playout.cursors.compiled.codes import Codec

    return Codec.having(*header["codec"])


def _changes(saved: dict[str, Any], present: dict[str, Any]) -> list[str]:
    return [name for name in present if saved.get(name) != present[name]]


def load(
    path: str | os.PathLike[str], state: Game, evaluator: "Evaluator | Model | None", ignore_edits: bool
) -> tuple[Store, Options]:
    require_game(state)
    text, nodes = _TREES.read(path)
    with _reading(path, "its header"):
        header = json.loads(text)
        saved_game, position, saved_rules = dict(header["game"]), header["position"], header["rules"]
        edits.check_form(header)
        had_evaluator = header["options"].get("evaluator")
        options, plan = settings.from_json(header, evaluator)
        noise_seed = int(header.get("noise_seed", 0))
        own_size = len(nodes) - require_count("size", header.get("others_bytes", 0), least=0, most=len(nodes))
        seeds = [*array.array("q", header["seeds"])]
        extremes = array.array("d", map(float.fromhex, header["extremes"]))
        runs_plain, codec = header.get("runs_plain"), _read_codec(header)
        home, origins = type(state).__module__, [*header.get("origins", ())]
        moves = {int(code): [from_json(one, home) for one in own] for code, own in header.get("moves", ())}
        orders = {int(number): [*map(int, order)] for number, *order in header.get("orders", ())}
    _require_same_evaluator(path, had_evaluator, options)
    if not saved_game.get("observation_for") and hasattr(state, "_without_observations"):
        # The file is from before this adapter had `observation_for`. The user's game has not changed.
        state = state._without_observations()
    traits = traits_fitting(state, lambda one: not _changes(saved_game, declarations(state, one)))
    _require_same_game(path, saved_game, declarations(state, traits))
    if checkpoint.digest_of(state, traits) not in (position, *origins):
        raise FileError(path, "is a tree of another position. Pass the one that was at its root (tree.state)")
    try:
        objective_for(state, traits, options)
    except ValueError as error:
        raise FileError(path, f"has options that do not suit the game: {error}") from None
    plan = with_model(plan, state, traits, options)
    if is_compiled(state) and not runs_plain:
        rules: Rules = compiled_rules(state, traits, plan, options, codec)
    else:
        rules = plain_rules(state, traits, plan, options)
    with _reading(path, "its positions"):
        checkpoint.restore(rules, header)
    rules.adopt_moves(moves)
    count = threads_for(rules, options.threads)
    store = Store(rules, plan, [*seeds, *seeds_from(options.seed, count)[len(seeds) :]][:count])
    root = _read_nodes(store, nodes, own_size)
    if not root or len(extremes) != len(store.extremes):
        raise FileError(path, "is damaged: its nodes do not form a tree")
    store.extremes[:] = extremes
    store.plant(root)
    store.draws.record.seed = noise_seed
    behaviour = edits.behaviour_of(state, traits)
    may_be_edited = not edits.is_unedited(header, behaviour)
    _fit_nodes_to_rules(
        path, store, saved_rules, orders, may_be_edited=may_be_edited, trusts_proofs=ignore_edits
    )
    if not ignore_edits and "look_alikes" in header and header["look_alikes"] != look_alikes_digest(store):
        raise FileError(
            path,
            "has moves that look alike, and the game now lists them in another order, as a set does. "
            "List them in a fixed order. If they are interchangeable, load it with ignore_edits=True",
        )
    try:
        solutions.restore(store, header)
    except (TypeError, ValueError, LookupError, NotDataError, TreeStateError):
        raise FileError(path, "was saved under other rules: its best solution cannot be played now") from None
    if not ignore_edits and (edit := edits.edit_since(header, behaviour, state, traits, options)):
        raise FileError(path, f"{edit}. If that makes no difference, load it with ignore_edits=True")
    return store, options


def _require_same_evaluator(path: str | os.PathLike[str], saved: Any, options: Options) -> None:
    present = settings.evaluator_to_json(options)
    if saved and not present:
        raise FileError(path, "was searched with an evaluator: pass it as evaluator=")
    if present and not saved:
        raise FileError(path, "was searched without an evaluator")
    if saved and saved != present:
        which = "a function" if saved is True else str(saved)[:200]
        raise FileError(path, f"was searched with another evaluator: {which}")


def _require_same_game(path: str | os.PathLike[str], saved: dict[str, Any], present: dict[str, Any]) -> None:
    if saved.get("name") != present["name"]:
        raise FileError(path, f"is a tree of another game: {saved.get('name')}, not {present['name']}")
    if changed := _changes(saved, present):
        was, now = saved.get(changed[0]), present[changed[0]]
        raise FileError(
            path, f"is from another version of the game: `{changed[0]}` was {was}, and is now {now}"
        )


def _read_nodes(store: Store, nodes: bytearray, own_size: int) -> int:
    """Read what `_write_nodes` wrote. Returns the root's address, or 0 if either tree is damaged."""
    worker, start = store.threads[0].address, _address(nodes)
    root = call(serialize.read_stream, worker, start, start + own_size)
    has_others = own_size < len(nodes)
    if has_others and store.variant.has_other_seats:
        store.search.others_root = call(serialize.read_stream, worker, start + own_size, start + len(nodes))
    return root if has_others == bool(store.search.others_root) else 0


def _fit_nodes_to_rules(
    path: str | os.PathLike[str],
    store: Store,
    saved_digest: str | None,
    orders: Orders,
    *,
    may_be_edited: bool,
    trusts_proofs: bool,
) -> None:
    """Give the nodes their positions or keys back, and raise if the rules now contradict them."""
    try:
        fits = saved_digest is not None and rules_digest(store, orders) == saved_digest
    except TreeStateError:
        raise FileError(path, "is damaged: it lacks an answer that its nodes rest on") from None
    worker, traits = store.threads[0].address, store.rules.traits
    if fits and not (store.rules.in_interpreter or traits.redrawn):
        # The digest covers only the top of a compiled game's tree.
        fits = not may_be_edited or bool(call(rechecking.fits_rules, worker))
        fits = fits and bool(call(serialize.renew_keys, worker))
    if fits and may_be_edited and not (trusts_proofs or traits.redrawn or traits.costly):
        fits = bool(call(rechecking.drop_unfounded_proofs, worker, hold_gil=store.rules.in_interpreter))
    if not fits:
        raise FileError(
            path, "was saved under other rules: the game's moves, their order or its scores differ now"
        )


def _address(buffer: bytearray) -> int:
    return ctypes.addressof((ctypes.c_char * len(buffer)).from_buffer(buffer))
