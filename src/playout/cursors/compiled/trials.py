"""Finds the build for a position: one from an earlier search, or a new one that has passed its trials.

A trial plays random games. If an int overflows, a library returns a new kind, or the interpreter makes a
position that the build could not start from, the game is compiled again. So it need not be later on.
"""

import contextlib
import dataclasses
import itertools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from playout.compiler.emit.caches import FIRST_FILL
from playout.compiler.emit.unit import Cause, Settings, Site
from playout.compiler.emit.writer import SHIFT
from playout.compiler.infer.world import WIDEST_INT
from playout.compiler.layout.packing import Misfit
from playout.contract.cursor import OVER, add_to_trail, begin_trail, mover_of
from playout.contract.errors import CompileError
from playout.contract.game import Game, checks_bounds, wrapped_by
from playout.contract.traits import traits_of
from playout.contract.validation import Turn
from playout.cursors.compiled import reports
from playout.cursors.compiled.build import Build, Image, new_build
from playout.cursors.compiled.codes import UNUSUAL, has_usual_class
from playout.cursors.compiled.draws import draws_in_rules
from playout.cursors.compiled.facts import Facts
from playout.cursors.compiled.luck import SEEDS
from playout.cursors.compiled.machine import Machine
from playout.cursors.compiled.namesakes import namesakes_of
from playout.cursors.compiled.translation import Recipe
from playout.cursors.compiled.warm.store import StoredBuild
from playout.native import structs
from playout.native.rng import Rng

_KEPT_BUILDS, _KEPT_CLASSES = 8, 64
_MOST_EXACT_BUILDS = 3  # of a class whose positions keep changing their lengths; the next serves them all
_MOST_REBUILDS = 8
_TRIAL_LINES, _TRIAL_MOVES, _LONGEST_TRIAL_LINE = 30, 2000, 400
_INTERPRETED_TRIAL_MOVES, _MOST_SAMPLES = 1000, 40
_SHUFFLED_TRIAL_MOVES = 3000
_PLAYOUT_ONE_IN = 4  # of the positions in every other trial line
_PLAYOUT_MOVES_PER_MOVE = 8  # that count as one against the length of a trial
_CLOSELY_PACKED = 32  # positions
_building = threading.RLock()
MachineMaker = Callable[[Build, Image], Machine]


class Kept(NamedTuple):
    """A build, and what it was made for."""

    facts: Facts
    build: Build
    positions: list[Game]


_builds: dict[Any, list[Kept]] = {}  # by class, and by what an adapter wraps


def build_for(
    state: Game,
    facts: Facts,
    machine: MachineMaker,
    *,
    any_codec: bool,
    moves: Sequence[Any] = (),
) -> tuple[Kept, Image, bool]:
    """The build, the packed root, and whether the build is new.

    With `any_codec`, the build may code moves by the form of an earlier position's first move. `moves` are
    some of the game's.
    """
    with _building:
        game = type(state), wrapped_by(state)
        kept = _builds[game] = _builds.pop(game, [])  # the latest to be searched comes last
        if len(_builds) > _KEPT_CLASSES:
            del _builds[next(iter(_builds))]
        del kept[:-_KEPT_BUILDS]
        earlier: list[Kept] = []
        for entry in kept[::-1]:
            build = entry.build
            if not _serves(entry, facts, any_codec):
                continue
            if not build.world.reads.still_hold():
                kept[:] = [other for other in kept if other is not entry]
                continue
            try:
                image = build.pack(state)
            except Misfit:
                earlier.insert(0, entry)
                continue
            if not (build.overflow and (wider := widened(build, build.overflow))):
                return entry, image, False
            kept[:] = [other for other in kept if other is not entry]
            kept.append(_compiled(entry.facts, wider, [state, *entry.positions], machine))
            return kept[-1], kept[-1].build.pack(state), True
        entry, image = _another_build(state, _with_namesakes(facts, type(state)), machine, moves, earlier)
        kept.append(entry)
        return entry, image, True


def _another_build(
    state: Game, facts: Facts, machine: MachineMaker, moves: Sequence[Any], earlier: list[Kept]
) -> tuple[Kept, Image]:
    """For a position that fits none of the `earlier` ones: a stored build, or else a new one."""
    recipe = Recipe(Settings(checks_bounds=checks_bounds(type(state))), facts, {})
    # Inference would play a decoded move before it found out, and so widen all that holds moves.
    if not all(has_usual_class(facts.codec, move) for move in moves):
        recipe = _without_direct_codes(recipe)
    if len(earlier) >= _MOST_EXACT_BUILDS:
        others = [position for entry in earlier for position in entry.positions]
        entry = _compiled(facts, recipe, [state, *others], machine)
        return entry, entry.build.pack(state)
    stored = StoredBuild(state, recipe, len(earlier))
    if build := stored.take():
        with contextlib.suppress(Misfit):
            return Kept(facts, build, [state]), build.pack(state)
    entry = _compiled(facts, recipe, [state], machine)
    if len(entry.positions) == 1 and not entry.build.is_refusal:
        stored.put(entry.build)
    return entry, entry.build.pack(state)


def _compiled(facts: Facts, recipe: Recipe, positions: list[Game], machine: MachineMaker) -> Kept:
    try:
        build = _tried_build(positions, recipe, lambda build: machine(build, build.pack(positions[0])))
    except CompileError:
        raise
    except Exception as error:
        if os.environ.get("PLAYOUT_STRICT"):
            raise
        build = new_build(positions, recipe, reports.describe_failure(error, positions[0]))
    return Kept(facts, build, positions)


@contextlib.contextmanager
def marking_lines(build: Build) -> Iterator[Build]:
    """In the block, a twin that can be profiled serves in place of this build."""
    kept, entry = next((kept, entry) for kept in _builds.values() for entry in kept if entry.build is build)
    settings = build.recipe.settings._replace(marks_lines=True)
    twin = new_build(entry.positions, build.recipe._replace(settings=settings))
    twin.has_handed_over = build.has_handed_over
    kept.append(entry._replace(build=twin))
    try:
        yield twin
    finally:
        kept[:] = [other for other in kept if other.build is not twin]


def _with_namesakes(facts: Facts, game: type) -> Facts:
    in_moves, in_keys = namesakes_of(game)
    codec = dataclasses.replace(facts.codec, namesakes=in_moves, namesakes_in_keys=in_keys)
    return dataclasses.replace(facts, codec=codec) if in_keys else facts


def _serves(entry: Kept, facts: Facts, any_codec: bool) -> bool:
    """Some facts are guessed from the root, and the guess may change as a game goes on."""
    known = entry.facts
    if known is facts:
        return True
    if any_codec and not entry.build.is_direct:
        facts = dataclasses.replace(facts, codec=known.codec)
    if known.single_moves:
        facts = dataclasses.replace(facts, single_moves=True, moves=known.moves)
    return known == facts


def _tried_build(positions: list[Game], recipe: Recipe, machine: Callable[[Build], Machine]) -> Build:
    """It adds to `positions`."""
    for _ in range(_MOST_REBUILDS):
        build = new_build(positions, recipe)
        if not (better := _better_recipe(machine(build), positions)):
            break
        recipe = better
    cls = type(positions[0])
    if not traits_of(positions[0]).stochastic and draws_in_rules(cls, build.unit):
        _require_order_to_be_idle(cls, machine(build), machine(build))
    return build


def _require_order_to_be_idle(cls: type, one: Machine, other: Machine) -> None:
    """The rules list shuffled moves. Play the same games with different shuffles, and compare what shows."""
    rng, left = Rng(0), _SHUFFLED_TRIAL_MOVES
    while left > 0:
        for machine in (one, other):
            start_trail(machine, rng.integers(SEEDS))
        while (left := left - 1) > 0 and one.call("describe") and other.call("describe"):
            if _shown(one) != _shown(other):
                raise reports.undeclared_randomness(cls, one.build.unit)
            if one.cursor.player == OVER or one.cursor.turn == Turn.SAMPLED or not one.cursor.count:
                break
            seed = rng.integers(SEEDS)
            for machine in (one, other):
                extend_trail(machine, Rng(seed))
        if one.error or other.error:
            return  # the search reports it


def _shown(machine: Machine) -> tuple[int, list[Any]]:
    cursor = machine.cursor
    if cursor.player == OVER:
        return OVER, [*map(repr, structs.read(cursor.scores, cursor.players))]
    is_sampled = cursor.turn == Turn.SAMPLED
    return cursor.player, [] if is_sampled else sorted(structs.read(cursor.moves, cursor.count))


def extend_trail(machine: Machine, rng: Rng) -> None:
    """Add one of the cursor's moves, at random. They are sorted, so that their order does not matter."""
    cursor = machine.cursor
    possible = [
        at for at in range(cursor.count) if cursor.turn != Turn.CHANCE or cursor.probabilities[at] > 0
    ]
    code = sorted(cursor.moves[at] for at in possible)[rng.integers(len(possible))]
    add_to_trail(cursor, code, mover_of(cursor))


def start_trail(machine: Machine, seed: int) -> None:
    cursor = machine.cursor
    begin_trail(cursor)
    cursor.luck_seed = cursor.rng.state = seed
    cursor.wants_key = cursor.wants_sample = cursor.wants_observations = 1


def _try_out(machine: Machine, moves: int) -> Iterator[None]:
    """Random games, until a call fails. It stops for a moment at each position that is not a game's last."""
    cursor, rng, left = machine.cursor, Rng(0), moves
    for line in range(_TRIAL_LINES):
        start_trail(machine, line)
        cursor.wants_key = machine.on_trial
        while (left := left - 1) > 0 and cursor.length < _LONGEST_TRIAL_LINE:
            if not machine.call("describe"):
                return
            if cursor.player == OVER:
                break
            yield
            if line % 2 and not machine.build.facts.features and not rng.integers(_PLAYOUT_ONE_IN):
                if not machine.call("play_out"):
                    return
                left -= cursor.length // _PLAYOUT_MOVES_PER_MOVE
                break
            extend_trail(machine, rng)


def _better_recipe(machine: Machine, positions: list[Game]) -> Recipe | None:
    """One to build again with, if the trial has lacked something. That may be more `positions`."""
    machine.on_trial, build, misfits = True, machine.build, list[Game]()
    machine.cursor.horizon = max(machine.cursor.horizon, _LONGEST_TRIAL_LINE)  # later roots will see further
    for _ in _try_out(machine, _TRIAL_MOVES):
        pass
    if not (better := _mended(machine)) and machine.failure is not None and machine.may_hand_over():
        # The interpreter takes over from here. It also fills the globals that are caches.
        machine.on_trial, build.has_handed_over = False, True
        misfits = [*itertools.islice(_misfits(machine), _MOST_SAMPLES)]
        better = _mended(machine) or _with_lines(machine)
        if (
            any(site.what.startswith(FIRST_FILL) for site in _sites(machine))
            and not build.world.reads.still_hold()
        ):
            better = better or build.recipe
    if isinstance(machine.error, KeyboardInterrupt):
        raise machine.error
    positions += misfits
    return better or (build.recipe if misfits else None)


def _misfits(machine: Machine) -> Iterator[Game]:
    """Positions that the interpreter makes, and that the build could not start from."""
    for count, _ in enumerate(_try_out(machine, _INTERPRETED_TRIAL_MOVES)):
        # Packing is slow, so a long trial is looked at less and less often.
        if machine.context.is_handed_over and count % (1 + count // _CLOSELY_PACKED) == 0:
            try:
                machine.build.pack(machine.interpreter.state)
            except Misfit:
                yield machine.interpreter.copy(machine.interpreter.state)


def _sites(machine: Machine) -> list[Site]:
    return [machine.build.sites[number] for number in machine.usage.sites if number >= 0]


def _mended(machine: Machine) -> Recipe | None:
    """With what a library has returned, or with wider ints."""
    recipe = machine.build.recipe
    if machine.examples:
        more = {key: [*recipe.examples.get(key, ()), *found] for key, found in machine.examples.items()}
        return recipe._replace(examples=recipe.examples | more)
    wider = (widened(machine.build, site) for site in _sites(machine) if site.cause is Cause.OVERFLOW)
    return next(filter(None, wider), None)


def _with_lines(machine: Machine) -> Recipe | None:
    """One that can tell the user where the interpreter takes over, if this build cannot."""
    recipe = machine.build.recipe
    lacks_line = 0 in machine.usage.sites  # site 0 is the general one, for any exception
    if not lacks_line or machine.error or recipe.settings.notes_lines or machine.usage.alarm.value:
        return None
    return recipe._replace(settings=recipe.settings._replace(notes_lines=True))


def _without_direct_codes(recipe: Recipe) -> Recipe:
    codec = dataclasses.replace(recipe.facts.codec, may_be_direct=False)
    return recipe._replace(facts=dataclasses.replace(recipe.facts, codec=codec))


def widened(build: Build, site: Site) -> Recipe | None:
    """One in which the overflow at the site is put off, if it can be."""
    recipe, settings = build.recipe, build.recipe.settings
    if site.what == UNUSUAL:
        return _without_direct_codes(recipe)
    # A loose int's overflow is reported as a shift's, whichever operator caused it.
    suspects = {SHIFT, *build.unit.loose_operators} if site.what == SHIFT else {site.what}
    suspects |= {"add", "sub"} if suspects & {"add", "sub"} else set()
    bits = max(settings.wide_bits, build.world.widest)
    if suspects <= settings.wide_operators:
        if bits == WIDEST_INT:
            return None
        bits *= 2
    return recipe._replace(
        settings=settings._replace(wide_operators=settings.wide_operators | suspects, wide_bits=bits)
    )
