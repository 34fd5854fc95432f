"""Example positions for the nodes of a redrawn game: one in which moves alone do not fix a position.

The tree keeps no positions, so they are found by playing a node's moves again with fresh luck.
"""

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from playout.contract import turns
from playout.contract.game import Game
from playout.contract.objects.anatomy import attributes
from playout.contract.randomness import drawing_from
from playout.contract.turns import is_legal
from playout.contract.validation import Turn, turn_of
from playout.contract.values import canonical
from playout.engine.driver.store import Store
from playout.engine.driver.trace import sequel_labels
from playout.export.guesses import versions_of
from playout.export.masking import view_of
from playout.export.places import Place, is_exact
from playout.native.rng import Rng

_VERSIONS = 16  # draws of a position, which are compared to find what varies
_ATTEMPTS = 64  # tries at drawing a position in which a move is legal
_ENDINGS = 8  # a move counts as ending the game once this many draws in a row have ended it
_MOST_DRAWS, _MOST_POSITIONS = 200, 40  # in looking for the position that a sequel stands for
_MOST_REPLIES = 400


class Draw(NamedTuple):
    before: Game
    move: Any  # all of it, if it is joint
    after: Game


@dataclass
class _Sequels:
    """What has been seen to follow one move, by the label that the tree gives it."""

    coming: Iterator[Draw]
    found: dict[int, Draw] = field(default_factory=dict)
    seen: set[str] = field(default_factory=set)


class ExamplePositions:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._traits, self._seat = store.rules.traits, store.rules.objective.seat
        self._is_certain = not (self._traits.stochastic or self._traits.hidden)
        self._examples: dict[Place, Draw | None] = {}
        self._sequels: dict[Place, _Sequels] = {}

    def example(self, place: Place) -> Draw | None:
        """One way to reach a place, if possible without ending the game. None if no draw gets there."""
        missing = []
        above: Place | None = place
        while above and above not in self._examples:
            missing.append(above)
            above = above.parent
        for step in reversed(missing):
            chosen = None
            for chosen in itertools.islice(self._draws(step), _ENDINGS):
                if not chosen.after.is_over():
                    break
            self._examples[step] = chosen
        return self._examples[place]

    def versions(self, place: Place) -> list[Game]:
        """Different positions that the last step may lead to."""
        self.example(place)
        if place.parent is None and self._traits.hidden:
            states = versions_of(self.store.rules.root, self._traits, self._seat)
        else:
            states = [draw.after for draw in itertools.islice(self._draws(place), _VERSIONS)]
        return [*{_identity(state): state for state in states}.values()]

    def replies(self, place: Place) -> dict[int, Draw]:
        """By label, the sequels of a joint move in which the searcher made this place's choice."""
        return self._find_sequels(place, None).found

    def note_reply(self, place: Place, label: int, move: tuple[Any, ...]) -> None:
        """Record a sequel that a traced simulation has shown, since drawing may have missed it."""
        if label not in self.replies(place) and (example := self.example(place)):
            draw = self._played(example.before, move, Rng(label))
            self.replies(place)[label] = draw or example._replace(move=move)

    def _draws(self, place: Place, *, again: bool = True) -> Iterator[Draw]:
        rng, parent, root = Rng(place.code + place.depth), place.parent, self.store.rules.root
        if parent is None:
            while True:
                yield Draw(root, None, view_of(root, self._traits, self._seat, rng))
        if place.link == Turn.SEQUEL:
            yield from self._sequel_draws(parent, place.code)
            return
        example, move, misses = self._examples[parent], self.store.rules.move(place.code), 0
        # If the move is illegal in the parent's example, another draw of the parent may allow it.
        others = self._draws(parent, again=False)
        while example and misses < _ATTEMPTS:
            before = view_of(example.after, self._traits, self._seat, rng)
            if not before.is_over() and (draw := self._step(before, place, move, rng)):
                misses = 0
                yield draw
            else:
                misses += 1
                example = next(others, example) if again else example

    def _step(self, before: Game, place: Place, move: Any, rng: Rng) -> Draw | None:
        if turn_of(before, self._traits) != place.link:
            return None
        if place.link == Turn.SIMULTANEOUS:
            choices = [*turns.random_move(before, self._traits, rng)]
            choices[self._seat] = move
            move = tuple(choices)
        return self._played(before, move, rng)

    def _played(self, before: Game, move: Any, rng: Rng) -> Draw | None:
        if not is_legal(before, self._traits, move):
            return None
        after = before.copy()
        with drawing_from(rng):
            after.play(turns.legal_form(after, self._traits, move))
        return Draw(before, move, after)

    def _sequel_draws(self, parent: Place, label: int) -> Iterator[Draw]:
        known = self._find_sequels(parent, label).found.get(label)
        if known:
            yield known
        if known and (is_exact(label) or self._is_certain):
            return
        for draw in itertools.islice(self._draws(parent), _MOST_DRAWS):
            if not draw.after.is_over() and (
                not known
                or (draw.after.player == known.after.player and canonical(draw.move) == canonical(known.move))
            ):
                yield draw

    def _find_sequels(self, place: Place, label: int | None) -> _Sequels:
        """Draw what follows a move until `label` has turned up, or there have been enough draws."""
        if place not in self._sequels:
            self._sequels[place] = _Sequels(self._candidates(place))
        sequels = self._sequels[place]
        most = _MOST_REPLIES if place.link == Turn.SIMULTANEOUS else _MOST_POSITIONS
        while (
            label not in sequels.found and len(sequels.seen) < most and (draw := next(sequels.coming, None))
        ):
            parts = draw.move if place.link == Turn.SIMULTANEOUS else ()
            joint = [*map(self.store.rules.encode, (*parts[self._seat :], *parts[: self._seat]))]
            identity = f"{joint} {_identity(draw.after)}"
            if identity not in sequels.seen and not draw.after.is_over():
                sequels.seen.add(identity)
                for code in sequel_labels(self.store, joint, draw.after):
                    sequels.found.setdefault(code, draw)
        return sequels

    def _candidates(self, place: Place) -> Iterator[Draw]:
        example = self.example(place)
        if not (example and self._is_certain and place.link == Turn.SIMULTANEOUS):
            return itertools.islice(self._draws(place), _MOST_DRAWS)
        menus = [turns.options(example.before, place.link, seat) for seat in range(self._traits.players)]
        menus[self._seat] = [example.move[self._seat]]
        moves = itertools.islice(itertools.product(*menus), _MOST_REPLIES)
        return filter(None, (self._played(example.before, move, Rng(0)) for move in moves))


def _identity(state: Game) -> str:
    """A string that tells positions apart. It includes their text, since an attribute may be opaque."""
    text = ""
    with contextlib.suppress(Exception):  # reported where the position is shown
        text = str(state)
    return f"{canonical(attributes(state))} {text}"
