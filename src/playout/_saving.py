"""Saved trees. Loading one runs no code from the file. `docs/saving.md` gives the format."""

import array
import ctypes
import dataclasses
import hashlib
import json
import os
import struct
from typing import Any

from playout import _contract as contract
from playout._cursor import OVER
from playout._errors import FileError
from playout._files import write_atomically
from playout._game import Game, is_compiled
from playout._options import RAVE, UCT, Options
from playout._plain import PlainRules
from playout._planning import memory_for, rules_for, seeds_from, threads_for
from playout._values import canonical, position_digest
from playout.engine import stream
from playout.engine.nodes import Node, edge_at
from playout.engine.store import Plan, Store, Tuning
from playout.engine.threads import call

VERSION = 1
_MAGIC = b"\x89PLAYOUT TREE\r\n\n"
_PREFIX = struct.Struct(f"<{len(_MAGIC)}sIIQ")  # magic, version, the sizes of the header and of the nodes
_CHECKSUM_BYTES = 32
_LARGEST_HEADER = 1 << 20
_SAMPLED_NODES = 200
_SELECTIONS = {"UCT": UCT, "RAVE": RAVE}


def save(store: Store, options: Options, path: str | os.PathLike[str]) -> None:
    worker = store.threads[0].address
    nodes = bytearray(call(stream.write_stream, worker, 0))
    call(stream.write_stream, worker, _address(nodes))
    chosen = options.selection
    header = {
        "game": _identity(store.rules.root),
        "position": position_digest(store.rules.root),
        "rules": _replay(store, restoring=False),
        "options": vars(options)
        | {"selection": chosen and [type(chosen).__name__, dataclasses.asdict(chosen)]},
        "tuning": store.plan.tuning,
        "transpositions": store.plan.transpositions,
        "seeds": store.seeds,
        "extremes": [value.hex() for value in store.extremes],
    }
    text = json.dumps(header, default=lambda number: number.item()).encode()
    front = _PREFIX.pack(_MAGIC, VERSION, len(text), len(nodes)) + text
    checksum = hashlib.sha256(front)
    checksum.update(nodes)
    write_atomically(path, front, nodes, checksum.digest())


def load(path: str | os.PathLike[str], state: Game) -> tuple[Store, Options]:
    identity = _identity(state)
    text, nodes = _read(path)
    try:
        header = json.loads(text)
        saved_game, position, rules_digest = dict(header["game"]), header["position"], header["rules"]
        options, plan = _read_settings(header)
        seeds = [*array.array("q", header["seeds"])]
        extremes = array.array("d", map(float.fromhex, header["extremes"]))
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
        raise FileError(path, "is damaged: its header cannot be read") from None
    if saved_game.get("name") != identity["name"]:
        raise FileError(path, f"is a tree of another game: {saved_game.get('name')}, not {identity['name']}")
    if changed := [name for name in identity if saved_game.get(name) != identity[name]]:
        was, now = saved_game.get(changed[0]), identity[changed[0]]
        raise FileError(
            path, f"is from another version of the game: `{changed[0]}` was {was}, and is now {now}"
        )
    if position != position_digest(state):
        raise FileError(path, "is a tree of another position. Pass the one that was at its root (tree.state)")
    rules = rules_for(state, plan)
    count = threads_for(rules, options.threads)
    store = Store(rules, plan, [*seeds, *seeds_from(options.seed, count)[len(seeds) :]][:count])
    root = call(stream.read_stream, store.threads[0].address, _address(nodes), _address(nodes) + len(nodes))
    if not root or len(extremes) != len(store.extremes):
        raise FileError(path, "is damaged: its nodes do not form a tree")
    store.extremes[:] = extremes
    store.plant(root)
    if _replay(store, restoring=True) != rules_digest or rules_digest is None:
        raise FileError(
            path, "was saved under other rules: the game's moves, their order or its scores differ now"
        )
    return store, options


def _address(buffer: bytearray) -> int:
    return ctypes.addressof((ctypes.c_char * len(buffer)).from_buffer(buffer))


def _identity(state: Game) -> dict[str, Any]:
    traits = contract.traits_of(state)
    return {
        "name": traits.name,
        "players": traits.players,
        "compiled": is_compiled(state),
        "zero_sum": traits.zero_sum,
        "score_range": traits.score_range and [*traits.score_range],
        "prior": "prior" in traits.hooks,
        "key": "key" in traits.hooks,
    }


def _read(path: str | os.PathLike[str]) -> tuple[bytes, bytearray]:
    with open(path, "rb") as file:
        prefix = file.read(_PREFIX.size)
        if not prefix or not _MAGIC.startswith(prefix[: len(_MAGIC)]):
            raise FileError(path, "is not a saved Playout tree" if prefix else "is empty")
        if len(prefix) < _PREFIX.size:
            raise FileError(path, "is cut short")
        _, version, header_size, nodes_size = _PREFIX.unpack(prefix)
        if version > VERSION:
            raise FileError(
                path, f"has format {version}, from a newer Playout; this one reads up to {VERSION}"
            )
        size, expected = (
            os.fstat(file.fileno()).st_size,
            _PREFIX.size + header_size + nodes_size + _CHECKSUM_BYTES,
        )
        if size != expected or header_size > _LARGEST_HEADER:
            problem = "cut short or damaged" if size < expected else "damaged"
            raise FileError(path, f"is {problem}: it has {size:,} bytes, and should have {expected:,}")
        text, nodes = file.read(header_size), bytearray(nodes_size)
        file.readinto(nodes)
        checksum = hashlib.sha256(prefix + text)
        checksum.update(nodes)
        if checksum.digest() != file.read():
            raise FileError(path, "is damaged: its checksum is wrong")
    return text, nodes


def _read_settings(header: dict[str, Any]) -> tuple[Options, Plan]:
    given = header["options"]
    chosen = given["selection"] and _SELECTIONS[given["selection"][0]](**given["selection"][1])
    options = Options.parse(given | {"selection": chosen})
    exploration, adaptive, equivalence = header["tuning"]
    tuning = Tuning(float(exploration), bool(adaptive), float(equivalence))
    return options, Plan(tuning, bool(options.solve), bool(header["transpositions"]), memory_for(options))


def _replay(store: Store, *, restoring: bool) -> str | None:
    """A hash of what the rules say at the tree's nodes; None if they contradict the nodes.

    A plain game is asked at every node, which gives a loaded tree its positions back. A compiled one is
    asked at a sample.
    """
    rules, digest = store.rules, hashlib.sha256()
    plain = rules if isinstance(rules, PlainRules) else None
    waiting: list[tuple[int, list[int]]] = [(store.root, [])]
    seen = {store.root}
    while waiting and (plain or len(seen) - len(waiting) < _SAMPLED_NODES):
        address, line = waiting.pop(-1 if plain else 0)
        node = Node.from_address(address)
        position = line[-1] if line else getattr(plain, "root_code", 0)
        state = plain.state(position) if plain else rules.states(line)[-1]
        if bool(state.is_over()) != (node.player == OVER):
            return None
        if node.player == OVER:
            digest.update(
                " ".join(f"{score:.6g}" for score in contract.final_scores(state, rules.traits)).encode()
            )
            continue
        edges = [edge_at(node, index) for index in range(node.listed)]
        if plain:
            menu = plain.restore_menu(position, edges[0].move) if restoring else plain.menu(position)
            codes, names = set(menu.codes), canonical(menu.moves)
        else:
            codes = {rules.encode(move) for move in contract.distinct_moves(state)}  # type: ignore[attr-defined]
            names = repr(sorted(codes))
        if (len(codes), state.player) != (node.legal, node.player) or any(
            edge.move not in codes for edge in edges
        ):
            return None
        digest.update(names.encode())
        for edge in edges:
            if edge.child and edge.child not in seen:
                seen.add(edge.child)
                waiting.append((edge.child, [edge.move] if plain else [*line, edge.move]))
    return digest.hexdigest()
