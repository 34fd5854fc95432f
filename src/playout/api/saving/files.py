"""Saved trees. Loading one runs no code from the file. `docs/saving.md` gives the format."""

import array
import contextlib
import ctypes
import dataclasses
import json
import math
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

from playout.api.options import Evaluator, Options
from playout.api.planning import (
    allows_refinements,
    batch_for,
    compiled_rules,
    memory_for,
    objective_for,
    plain_rules,
    seeds_from,
    threads_for,
    with_model,
)
from playout.api.saving import checkpoint, edits
from playout.api.saving.container import LARGEST_HEADER, Container
from playout.api.saving.node_digest import rules_digest
from playout.contract import validation
from playout.contract.arguments import require_count
from playout.contract.cursor import Rules
from playout.contract.errors import FileError, TreeStateError
from playout.contract.fingerprints.rules import declarations
from playout.contract.game import Game, is_compiled
from playout.contract.lines import Replay
from playout.contract.literals import NotDataError, from_json, to_json
from playout.contract.solutions import Solution, moves_of_root, sighting_of
from playout.contract.turns import place_among
from playout.engine.driver.plan import Plan
from playout.engine.driver.store import Store
from playout.engine.driver.threads import call
from playout.engine.selection.registry import RULES, Selection
from playout.engine.tree import serialize

if TYPE_CHECKING:
    from playout.cursors.compiled.codes import Codec
    from playout.cursors.compiled.rules import CompiledRules
    from playout.learning.model import Model

_TREES = Container(b"\x89PLAYOUT TREE\r\n\n", 2, "saved Playout tree")
_SELECTIONS = {rule.__name__: rule for rule in RULES}
_DAMAGE = (ValueError, TypeError, LookupError, ArithmeticError, RecursionError, AttributeError)
_SWITCHES = ("solve", "transpositions", "is_textbook", "leans_to_best", "revisits", "optimises")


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
    worker, roots = store.threads[0].address, (store.root, store.search.others_root)
    own_size, others_size = (root and call(serialize.write_stream, worker, root, 0) for root in roots)
    nodes = bytearray(own_size + others_size)
    for root, offset in zip(roots, (0, own_size), strict=True):
        if root:
            call(serialize.write_stream, worker, root, _address(nodes) + offset)
    header = {
        **checkpoint.root_to_json(rules),
        "rules": rules_digest(store, restoring=False),
        **edits.fingerprints_of(store, options),
        "options": options._asdict()
        | {"selection": _selection_to_json(options.selection), "start": None}
        | {
            "evaluator": None if options.evaluator is None else repr(options.model) if options.model else True
        },
        "noise_seed": store.draws.record.seed,
        "selection": _selection_to_json(store.plan.selection),
        "exploration": store.plan.exploration,
        **{name: getattr(store.plan, name) for name in _SWITCHES},
        "heeds_spread": store.plan.heeds_spread,
        "others_bytes": others_size,
        "seeds": store.seeds,
        "extremes": [value.hex() for value in store.extremes],
        "moves": [[code, [to_json(move, home) for move in own]] for code, own in rules.own_moves().items()],
        "best": _solution_to_json(store, store.best),
        "runners_up": _runners_up_to_json(store),
    }
    if is_compiled(rules.root) and rules.in_interpreter:
        header["runs_plain"] = True
    elif is_compiled(rules.root):
        codec = cast("CompiledRules", rules).codec
        header["codec"] = codec.parts, codec.is_real, *([codec.dtype] if codec.dtype else [])
    text = json.dumps(header, default=lambda number: number.item()).encode()
    if len(text) > LARGEST_HEADER:
        raise ValueError(
            f"this tree cannot be saved: its moves and positions take more than {LARGEST_HEADER >> 20} MiB"
        )
    _TREES.write(path, text, nodes)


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
    validation.require_game(state)
    text, nodes = _TREES.read(path)
    with _reading(path, "its header"):
        header = json.loads(text)
        saved_game, position, saved_rules = dict(header["game"]), header["position"], header["rules"]
        edits.check_form(header)
        had_evaluator = header["options"].get("evaluator") or False
        options, plan = _read_settings(header, evaluator)
        noise_seed = int(header.get("noise_seed", 0))
        own_size = len(nodes) - require_count("size", header.get("others_bytes", 0), least=0, most=len(nodes))
        seeds = [*array.array("q", header["seeds"])]
        extremes = array.array("d", map(float.fromhex, header["extremes"]))
        runs_plain, codec = header.get("runs_plain"), _read_codec(header)
        home, origins = type(state).__module__, [*header.get("origins", ())]
        moves = {int(code): [from_json(one, home) for one in own] for code, own in header.get("moves", ())}
    if bool(had_evaluator) != (evaluator is not None):
        raise FileError(
            path,
            "was searched with an evaluator: pass it as evaluator="
            if had_evaluator
            else "was searched without an evaluator",
        )
    if had_evaluator and had_evaluator != (repr(options.model) if options.model else True):
        which = "a function" if had_evaluator is True else str(had_evaluator)[:200]
        raise FileError(path, f"was searched with another evaluator: {which}")
    if not saved_game.get("observation_for") and hasattr(state, "_without_observations"):
        # The file is from before this adapter had `observation_for`. The user's game has not changed.
        state = state._without_observations()
    traits = validation.traits_fitting(state, lambda one: not _changes(saved_game, declarations(state, one)))
    identity = declarations(state, traits)
    if saved_game.get("name") != identity["name"]:
        raise FileError(path, f"is a tree of another game: {saved_game.get('name')}, not {identity['name']}")
    if changed := _changes(saved_game, identity):
        was, now = saved_game.get(changed[0]), identity[changed[0]]
        raise FileError(
            path, f"is from another version of the game: `{changed[0]}` was {was}, and is now {now}"
        )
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
    worker, start = store.threads[0].address, _address(nodes)
    root = call(serialize.read_stream, worker, start, start + own_size)
    if store.variant.has_other_seats and own_size < len(nodes):
        store.search.others_root = call(serialize.read_stream, worker, start + own_size, start + len(nodes))
    if (
        not root
        or (own_size < len(nodes)) != bool(store.search.others_root)
        or len(extremes) != len(store.extremes)
    ):
        raise FileError(path, "is damaged: its nodes do not form a tree")
    store.extremes[:] = extremes
    store.plant(root)
    store.draws.record.seed = noise_seed
    try:
        fits = saved_rules is not None and rules_digest(store, restoring=True) == saved_rules
    except TreeStateError:
        raise FileError(path, "is damaged: it lacks an answer that its nodes rest on") from None
    if not fits or not (
        rules.in_interpreter or traits.redrawn or call(serialize.renew_keys, store.threads[0].address)
    ):
        raise FileError(
            path, "was saved under other rules: the game's moves, their order or its scores differ now"
        )
    try:
        store.best = _solution_from_json(store, *header["best"]) if header.get("best") else None
        store.inherited = [
            sighting_of(_solution_from_json(store, *one)) for one in header.get("runners_up", ())
        ]
    except (TypeError, LookupError, NotDataError, TreeStateError):
        raise FileError(path, "was saved under other rules: its best solution cannot be played now") from None
    if not ignore_edits and (edit := edits.edit_since(header, state, traits, options)):
        raise FileError(path, f"{edit}. If that makes no difference, load it with ignore_edits=True")
    return store, options


def _address(buffer: bytearray) -> int:
    return ctypes.addressof((ctypes.c_char * len(buffer)).from_buffer(buffer))


def _read_settings(header: dict[str, Any], evaluator: "Evaluator | Model | None") -> tuple[Options, Plan]:
    given = header["options"]
    chosen = given["selection"] and _selection_from_json(given["selection"])
    options = Options.parse(
        given | {"selection": chosen, "evaluator": evaluator} | ({"batch": None} if evaluator is None else {})
    )
    if is_format_1 := "tuning" in header:
        header = _from_format_1(header, options)
    selection, exploration = _selection_from_json(header["selection"]), float(header["exploration"])
    switches: dict[str, Any] = {name: bool(header[name]) for name in _SWITCHES}
    switches["heeds_spread"] = bool(header.get("heeds_spread"))  # older trees have no word for it
    switches |= {"memory": memory_for(options), "evaluator": options.function, "batch": batch_for(options)}
    plan = Plan(selection, exploration, **switches)
    # The file does not hold this switch, since it follows from the others.
    return options, plan._replace(bursts_alone=allows_refinements(plan) and not is_format_1)


def _from_format_1(header: dict[str, Any], options: Options) -> dict[str, Any]:
    """Translate format 1's settings, in which the rule is a list of numbers whose end may be missing.

    Refinements that the format lacks stay off, so the tree goes on growing as it began.
    """
    c, is_adaptive, equivalence, rule, noise, alpha, considered = [*header["tuning"], *[0] * 5][:7]
    own = {"c": None if is_adaptive else c}
    selections = (
        ["RAVE", own | {"equivalence": equivalence}] if equivalence else ["UCT", own],
        ["PUCT", own | {"noise": noise, "alpha": alpha}],
        ["Gumbel", {"considered": considered}],
    )
    solve, shares = header.get("solve", options.solve), header["transpositions"]
    is_textbook = selections[rule][0] == "UCT" and bool(options.selection) and not (options.solve or shares)
    switches = zip(_SWITCHES, (solve, shares, is_textbook, False, False, False), strict=True)
    return {"selection": selections[rule], "exploration": c, **dict(switches)}


def _selection_to_json(selection: Selection | None) -> Any:
    return selection and [type(selection).__name__, dataclasses.asdict(selection)]


def _selection_from_json(saved: Any) -> Selection:
    selection: Selection = _SELECTIONS[saved[0]](**saved[1])
    return selection


def _runners_up_to_json(store: Store) -> list[Any]:
    """A costly game's ledger has all its solutions. Sampled moves may have no form in a file."""
    traits = store.rules.traits
    solutions = [] if traits.costly or traits.sampled else store.runners_up()
    return [saved for solution in solutions if (saved := _solution_to_json(store, solution))]


def _solution_to_json(store: Store, solution: Solution | None) -> Any:
    """Moves that can be listed are kept as their places in the list, so they may be any objects."""
    if solution is None or store.rules.traits.sampled:
        return solution and [
            solution.score,
            [to_json(one, checkpoint.home_of(store.rules)) for one in moves_of_root(solution)],
        ]
    replay, places = Replay(store.rules.root, store.rules.traits), []
    for move in moves_of_root(solution):
        legal = validation.listed_moves(replay.state)
        if (place := place_among(legal, replay.carried(move))) is None:
            return None
        places.append(place)
        replay.play(legal[place])
    rules, score = store.rules, solution.score
    # Objects that the line has created go by their looks, which may have led another way.
    if not (rules.traits.costly or rules.objective.tally(rules.traits)) and replay.state.is_over():
        reached = validation.final_scores(replay.state, rules.traits)[0]
        score = score if math.isclose(reached, score) else reached
    return [score, places]


def _solution_from_json(store: Store, score: float, saved: list[Any]) -> Solution:
    if store.rules.traits.sampled:
        return Solution([from_json(one, checkpoint.home_of(store.rules)) for one in saved], float(score))
    replay = Replay(store.rules.root, store.rules.traits)
    for place in saved:
        replay.play(validation.listed_moves(replay.state)[place])
    return Solution(replay.moves, float(score))
