"""The position at each place of a tree, and the name of the step that leads there."""

import itertools

from playout.contract.game import CHANCE, SIMULTANEOUS, Game
from playout.contract.move_text import join_names
from playout.contract.positions import faithful_copy
from playout.contract.turns import is_value, name_of
from playout.contract.validation import Turn
from playout.contract.values import canonical
from playout.contract.wording import rounded
from playout.engine.driver.store import Store
from playout.export.example_positions import ExamplePositions
from playout.export.places import Place, is_exact


class Positions:
    def __init__(self, store: Store, shown: list[Game] | None) -> None:
        self.store, self.rules, self.traits = store, store.rules, store.rules.traits
        self.root = Place(None, 0, Turn.CHOICE)
        self.root.name = ""
        self._states = {self.root: self.rules.root}
        self._examples = ExamplePositions(store) if self.traits.redrawn else None
        self._versions = {self.root: shown} if shown else {}
        self._names_vary = type(self.rules.root).move_name is not Game.move_name

    def state(self, place: Place) -> Game | None:
        """The position, which must not be changed. In a redrawn game it is an example, if one is found."""
        if self._examples:
            example = self._examples.example(place)
            return example.after if example else None
        if place not in self._states:
            path = place.path()
            if self.rules.in_interpreter or not all(
                is_value(self.rules.move(step.code)) for step in path[1:]
            ):
                self._states[place] = self.rules.states([step.code for step in path[1:]])[-1]
            else:
                for above, step in itertools.pairwise(path):
                    if step not in self._states:
                        later = faithful_copy(self._states[above])
                        later.play(self.rules.move(step.code))
                        self._states[step] = later
        return self._states[place]

    def versions(self, place: Place) -> list[Game]:
        """What the position may be, for all that the searcher can know."""
        if place not in self._versions:
            if not self._examples:
                return [state] if (state := self.state(place)) is not None else []
            # Only the root's and the latest are asked for again.
            self._versions = {one: kept for one, kept in self._versions.items() if one is self.root}
            self._versions[place] = self._examples.versions(place)
        return self._versions[place]

    def name(self, place: Place) -> str:
        if place.name is None:
            place.name = self._sequel_name(place) if place.link == Turn.SEQUEL else self._move_name(place)
        return place.name

    def _move_name(self, place: Place) -> str:
        before = None
        if self._names_vary and self._examples:
            before = example.before if (example := self._examples.example(place)) else None
        elif self._names_vary and place.parent:
            before = self.state(place.parent)
        name = name_of(before, self.rules.move(place.code))
        return rounded(name) if place.link == Turn.SAMPLED else name

    def _sequel_name(self, place: Place) -> str:
        assert self._examples
        assert place.parent
        reply, siblings = "", [*place.parent.below]
        if place.is_reply:
            replies, own = self._examples.replies(place.parent), self.rules.objective.seat
            before, move, _ = replies[place.code]
            reply = join_names([name_of(before, part) for seat, part in enumerate(move) if seat != own])
            siblings = [
                code
                for code in siblings
                if code in replies and canonical(replies[code].move) == canonical(move)
            ]
        if is_exact(place.code):
            number = [code for code in siblings if is_exact(code)].index(place.code) + 1
            return f"{reply} #{number}" if reply else f"draw {number}"
        if reply or (self.traits.stochastic and not self.traits.hidden):
            return reply or "other draws"
        player = state.player if (state := self.state(place)) is not None else CHANCE
        return f"to seat {player}" if player >= 0 else "to all" if player == SIMULTANEOUS else "to chance"
