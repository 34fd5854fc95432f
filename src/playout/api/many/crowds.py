"""Sorts many positions into crowds: those whose trees can grow together, in one forest."""

import itertools
import operator
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from playout.api.many.results import name_position, naming, result_of
from playout.api.options import Options
from playout.api.planning import objective_for, plan_for, seeds_from
from playout.api.result import Result
from playout.contract.cursor import Rules
from playout.contract.declarations import DECLARATIONS
from playout.contract.game import Game, is_compiled
from playout.contract.objective import Objective
from playout.contract.objects.comparing import same
from playout.contract.randomness import following
from playout.engine.driver.forest import Forest, SmallTree
from playout.engine.driver.plan import Plan
from playout.native.rng import Rng

if TYPE_CHECKING:
    from playout.cursors.compiled.build import Image
    from playout.cursors.compiled.machine import Machine
    from playout.cursors.compiled.rules import CompiledRules

# A leader is the position whose rules and plan a packed crowd uses. Each looks through all that are left.
_MOST_LEADERS = 8  # for one class
_DECLARED = ("players", *sorted(DECLARATIONS))


class Request(NamedTuple):
    """What all the searches have in common. The options have a seed."""

    states: Sequence[Game]
    simulations: int
    options: Options

    def options_for(self, index: int) -> Options:
        """Those of a lone search that gives the same result."""
        return self.options._replace(seed=self._seed_of(index), threads=1)

    def first_draw(self, index: int) -> int:
        return seeds_from(self._seed_of(index), 1)[0]

    def _seed_of(self, index: int) -> int:
        return cast(int, self.options.seed) << 64 | index

    def planned(self, index: int) -> tuple[Rules, Plan]:
        with naming(index), following(self.states[index], Rng(self.first_draw(index))):
            return plan_for(self.states[index], self.options_for(index))


class Crowd:
    """Some of the positions, and their trees. An `index` counts all positions, and a `place` these alone."""

    is_read_later = False  # its results can wait, since their moves are not the callers' objects

    def __init__(self, request: Request, indices: list[int], rules: Rules, plan: Plan) -> None:
        self.indices, self.rules, self._final = indices, rules, request.options.final
        self.forest = Forest(rules, plan, [*map(request.first_draw, indices)], request.simulations)
        self._places = {index: place for place, index in enumerate(indices)}

    def rules_at(self, place: int) -> Rules:
        raise NotImplementedError

    def tree(self, index: int) -> SmallTree:
        place = self._places[index]
        return SmallTree(self.forest, place, self.rules_at(place))

    def read(self, index: int, state: Game | None = None) -> Result:
        return result_of(self.tree(index), self._final, self.forest.seconds / len(self.indices), state)


class LooseCrowd(Crowd):
    """Each position has rules and a cursor of its own, so any game will do."""

    def __init__(self, request: Request, members: list[tuple[int, Rules, Plan]]) -> None:
        _, first_rules, plan = members[0]
        super().__init__(request, [index for index, _, _ in members], first_rules, plan)
        for place, (index, rules, _) in enumerate(members):
            self.forest.seat(place, rules, request.first_draw(index))

    def rules_at(self, place: int) -> Rules:
        return self.forest.rules_of(place)


class PackedCrowd(Crowd):
    """Positions that fit one build of a compiled game, and take turns on one cursor."""

    def __init__(
        self,
        request: Request,
        leader: "CompiledRules",
        plan: Plan,
        members: list[tuple[int, "Image", Objective]],
    ) -> None:
        indices, self._images, self._objectives = map(list[Any], zip(*members, strict=True))
        largest = max(self._images, key=lambda image: len(image.packer.data))
        super().__init__(request, indices, leader.at_image(largest, leader.objective), plan)
        self._leader, self.is_read_later = leader, leader.build.is_direct
        seats = [objective.seat for objective in self._objectives]
        self.forest.share(cast("Machine", self.forest.thread.walker).serve(self._images, seats))

    def rules_at(self, place: int) -> Rules:
        return self._leader.at_image(self._images[place], self._objectives[place])


def packed_crowds(request: Request, size: int, rest: list[int]) -> Iterator[PackedCrowd]:
    """Crowds of up to `size` positions. The indices of those that can join none are added to `rest`."""
    by_class: dict[type, list[int]] = {}
    for index, state in enumerate(request.states):
        by_class.setdefault(type(state), []).append(index)
    for left in by_class.values():
        for _ in range(_MOST_LEADERS if is_compiled(request.states[left[0]]) else 0):
            rules, plan = request.planned(left[0])
            leader = cast("CompiledRules", rules)
            if rules.in_interpreter or not leader.can_serve_many() or (plan.guide and plan.guide.plays_alone):
                break
            first, misfits = left[0], list[int]()
            members = _fitting(request, leader, left, misfits)
            while some := [*itertools.islice(members, size)]:
                yield PackedCrowd(request, leader, plan, some)
            if misfits and misfits[0] == first:  # it does not fit its own build, so it must not lead again
                rest.append(misfits.pop(0))
            if not (left := misfits):
                break
        rest += left


def _fitting(
    request: Request, leader: "CompiledRules", indices: list[int], misfits: list[int]
) -> Iterator[tuple[int, "Image", Objective]]:
    """The positions for which the first one's rules and plan hold too. The others go into `misfits`."""
    options, traits, model = request.options, leader.traits, request.options.model
    declared, objectives = _declared(request.states[indices[0]]), dict[Any, Objective]()
    for index in indices:
        state = request.states[index]
        try:
            own = _declared(state)
            is_alike = all(map(operator.is_, own, declared)) or same(own, declared)
            if not (is_alike and (image := leader.image_of(state))):
                misfits.append(index)
                continue
            if model:
                model._require_fit(state, traits)
            if (player := state.player) not in objectives:
                objectives[player] = objective_for(state, traits, options)
        except Exception as error:
            name_position(error, index)
            raise
        yield index, image, objectives[player]


def _declared(state: Game) -> list[Any]:
    return [*map(getattr, itertools.repeat(state), _DECLARED, itertools.repeat(None))]


def loose_crowds(request: Request, size: int, indices: list[int]) -> Iterator[LooseCrowd]:
    """Crowds of up to `size` positions whose searches are alike."""
    alike: dict[Any, list[tuple[int, Rules, Plan]]] = {}
    for index in indices:
        rules, plan = request.planned(index)
        kind = type(rules.root), rules.traits, rules.in_interpreter, rules.features, plan.selection
        alike.setdefault(kind, []).append((index, rules, plan))
        if len(alike[kind]) == size:
            yield LooseCrowd(request, alike.pop(kind))
    for members in alike.values():
        yield LooseCrowd(request, members)
