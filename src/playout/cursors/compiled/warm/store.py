"""Builds in the cache folder, each with the steps that show whether it still holds."""

import contextlib
import logging
import marshal
import os
from collections.abc import Iterator

from playout.compiler.runtime import load_replacements
from playout.contract.game import Game, wrapped_by
from playout.contract.objects.reach import reach_of
from playout.contract.objects.walking import walk
from playout.contract.traits import traits_of
from playout.cursors.compiled.build import Build, NotCached
from playout.cursors.compiled.translation import Recipe
from playout.cursors.compiled.warm import pickling
from playout.cursors.compiled.warm.census import Indescribable
from playout.cursors.compiled.warm.routes import Route, Step
from playout.native import cache, library

_log = logging.getLogger("playout")
_OWN_SOURCE = ("compiler", "contract", "cursors", "native")


class StoredBuild:
    """The place in the cache for one build of a game."""

    def __init__(self, state: Game, recipe: Recipe, earlier: int) -> None:
        """`recipe` is the one that trials begin with. This process has `earlier` builds of the game."""
        self._game = type(state)
        position = _outline(state), traits_of(state).stochastic, wrapped_by(state), earlier
        self._roots = self._game, recipe.settings, recipe.facts, position

    def take(self) -> Build | None:
        with self._or_else("is analysed anew"):
            load_replacements()
            route = Route(*self._roots)
            if not (content := cache.load(_name_for(route))):
                return None
            steps, data = marshal.loads(content)
            if not route.follow([*map(Step._make, steps)]):
                raise Indescribable("something that it reads has changed")
            translation, recipe, has_handed_over = pickling.loads(data, route)
            build = Build(self._game, recipe, translation)
            build.has_handed_over = has_handed_over
            return build
        return None

    def put(self, build: Build) -> None:
        with self._or_else("will be analysed in each process"):
            reads = build.unit.world.reads
            if not reads.still_hold() or build.translation.imports_addresses:
                raise Indescribable("its code holds only in this process")
            name = _name_for(route := Route(*self._roots))
            route.repeat(reads.log)
            data = pickling.dumps((build.translation, build.recipe, build.has_handed_over), route)
            cache.store(name, marshal.dumps(([*map(tuple, route.steps)], data)))

    @contextlib.contextmanager
    def _or_else(self, outcome: str) -> Iterator[None]:
        """A failure here costs only time. Following a route may run the user's code, such as an import."""
        try:
            yield
        except Exception as error:
            if os.environ.get("PLAYOUT_STRICT") and not isinstance(
                error, Indescribable | NotCached | RecursionError
            ):
                raise
            _log.debug("%s %s: %s", self._game.__name__, outcome, error)


def _outline(state: Game) -> list[tuple[str, str]]:
    """Which classes hold which. A build for wider kinds would fit too, but might use its seed differently."""
    visits = walk(state, reach_of(type(state)).shared)
    pairs = {(type(visit.value), held) for visit in visits for held in {*map(type, visit.parts)}}
    return sorted((type.__repr__(holder), type.__repr__(held)) for holder, held in pairs)


def _name_for(route: Route) -> str:
    return library.file_name("build", route.census.digest() + library.source_digest(*_OWN_SOURCE))
