"""Finds the build for a position: one from an earlier search, or a new one that has passed its trials.

A trial plays random games. If an int overflows or a library returns a new kind, the game is compiled again.
"""

import dataclasses
import os
import threading
from collections.abc import Callable

from playout.compiler.emit.caches import FIRST_FILL
from playout.compiler.emit.unit import Cause, Settings, Site
from playout.compiler.emit.writer import SHIFT
from playout.compiler.infer.world import WIDEST_INT
from playout.compiler.layout.packing import Misfit
from playout.contract.cursor import OVER, add_to_trail, begin_trail, mover_of
from playout.contract.errors import CompileError
from playout.contract.game import Game, checks_bounds
from playout.contract.validation import Turn
from playout.cursors.compiled.build import Build, Image, Recipe
from playout.cursors.compiled.codes import UNUSUAL
from playout.cursors.compiled.facts import Facts
from playout.cursors.compiled.machine import Machine
from playout.native.rng import Rng

_KEPT_BUILDS, _KEPT_CLASSES = 8, 64
_MOST_EXACT_BUILDS = 3  # of a class whose positions keep changing their lengths; the next serves them all
_MOST_REBUILDS = 8
_TRIAL_LINES, _TRIAL_MOVES, _LONGEST_TRIAL_LINE = 30, 2000, 400
_builds: dict[type, list[tuple[Facts, Build, Game]]] = {}
_building = threading.RLock()
Copier = Callable[[Build | None], Game]


def build_for(
    state: Game, facts: Facts, copy: Copier, machine: Callable[[Build, Image], Machine]
) -> tuple[Build, Image, bool]:
    """The build, the packed root, and whether the build is new. `copy` gives the root for a given build."""
    with _building:
        if len(_builds) > _KEPT_CLASSES:
            _builds.clear()
        kept = _builds.setdefault(type(state), [])
        del kept[:-_KEPT_BUILDS]
        earlier: list[tuple[Facts, Build, Game]] = []
        for entry in kept[::-1]:
            known, build, _ = entry
            if known is not facts and known != facts:
                continue
            if not build.world.reads.still_hold():
                kept[:] = [other for other in kept if other is not entry]
                continue
            try:
                return build, build.pack(copy(build)), False
            except Misfit:
                earlier.insert(0, entry)
        others = [root for _, _, root in earlier] if len(earlier) >= _MOST_EXACT_BUILDS else []
        positions, recipe = (
            [copy(None), *others],
            Recipe(Settings(checks_bounds=checks_bounds(type(state))), facts, {}),
        )
        try:
            build = _tried_build(positions, recipe, lambda build: machine(build, build.pack(copy(build))))
        except CompileError:
            raise
        except Exception as error:
            if os.environ.get("PLAYOUT_STRICT"):
                raise
            build = Build(
                positions, recipe, f"the whole game, on which the compiler has failed with {error!r:.200}"
            )
        kept.append((facts, build, positions[0]))
        return build, build.pack(copy(build)), True


def _tried_build(positions: list[Game], recipe: Recipe, machine: Callable[[Build], Machine]) -> Build:
    for _ in range(_MOST_REBUILDS):
        build = Build(positions, recipe)
        if not (better := _better_recipe(machine(build))):
            break
        recipe = better
    return build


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


def _try_out(machine: Machine) -> None:
    """Random games, until the code would need the interpreter."""
    cursor, rng, left = machine.cursor, Rng(0), _TRIAL_MOVES
    for line in range(_TRIAL_LINES):
        start_trail(machine, line)
        while (left := left - 1) > 0 and cursor.length < _LONGEST_TRIAL_LINE:
            if not machine.call("describe"):
                return
            if cursor.player == OVER:
                break
            if line % 2 and not machine.build.facts.features and not rng.integers(4):
                if not machine.call("play_out"):
                    return
                left -= cursor.length // 8
                break
            extend_trail(machine, rng)


def _better_recipe(machine: Machine) -> Recipe | None:
    """One to build again with, if the trial lacked wider ints, a library's result or a filled global."""
    machine.on_trial, build = True, machine.build
    _try_out(machine)
    if isinstance(machine.error, KeyboardInterrupt):
        raise machine.error
    recipe = build.recipe
    if machine.examples:
        more = {key: [*recipe.examples.get(key, ()), *found] for key, found in machine.examples.items()}
        return recipe._replace(examples=recipe.examples | more)
    sites = [build.sites[number] for number in machine.usage.sites if number >= 0]
    if any(site.what.startswith(FIRST_FILL) for site in sites):
        machine.on_trial = False  # so the interpreter fills them, and they become constants
        _try_out(machine)
        return None if build.world.reads.still_hold() else recipe
    overflows = [site for site in sites if site.cause is Cause.OVERFLOW]
    return _widened(build, overflows[0]) if overflows else None


def _widened(build: Build, site: Site) -> Recipe | None:
    recipe, settings = build.recipe, build.recipe.settings
    if site.what == UNUSUAL:
        codec = dataclasses.replace(recipe.facts.codec, may_be_direct=False)
        return recipe._replace(facts=dataclasses.replace(recipe.facts, codec=codec))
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
