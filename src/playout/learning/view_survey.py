"""Finds out from random games how a policy should read a seat's view; `ViewForm` lists the ways.

A wrong guess here can only make a policy weaker. It reads nothing but views, so it cannot come to cheat.
"""

import collections
import functools
import itertools
import operator
import statistics
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from playout.contract.game import Game
from playout.contract.inputs import SEATS, ViewForm
from playout.contract.traits import Traits
from playout.contract.values import canonical
from playout.cursors.compiled.codes import Codec
from playout.export.masking import view_of
from playout.learning.decks import card_table
from playout.learning.survey import Survey, choices_in
from playout.learning.view_shapes import FEWEST_CHANGES, MOST_KINDS, Inherited, Shapes
from playout.learning.view_walk import Path, Walk, Whole, is_item, path_hash
from playout.native.rng import Rng

_VIEWS, _VIEWED_POSITIONS, _VIEWED_PARTS = 10, 120, 200_000  # of one position, and limits on all of them
_LEAST_KNOWN = 0.02  # the share of a path's values that `resample` has to leave alone, or they are noise
_CARD_SPAN = 0.6  # ints that are cards range over at least this share of the deck
_COMMON_OFFERS = 4  # for each seat. A move that is offered so often should have been offered to all
_MOST_UNEVEN = 0.4  # seats have the same moves unless more than this share of such offers missed some seat


class ViewSurvey(NamedTuple):
    forms: dict[int, int]
    shares_tokens: bool
    shares_moves: bool
    cards: dict[int, int]


def survey_views(found: Survey, traits: Traits, codec: Codec) -> ViewSurvey:
    if traits.rebuilds:
        return ViewSurvey({}, False, False, {})
    games, rng = found.positions, Rng(0)
    offers = [(state, *choice) for game in games for state in game for choice in choices_in(state, traits)]
    choices = [(state, seat) for state, seat, _ in offers]
    rng.shuffle(choices)
    skipped = Inherited(found.forms)
    walks = [[(Walk(state, skipped), int(state.player)) for state in game] for game in games]
    parts = statistics.fmean(sum(map(len, walk.held.values())) for game in walks for walk, _ in game)
    affordable = int(_VIEWED_PARTS / _VIEWS / (parts + 1)) + 1
    viewed = choices[: min(affordable, _VIEWED_POSITIONS)] if traits.hidden else []
    views = [(seat, [view_of(state, traits, seat, rng) for _ in range(_VIEWS)]) for state, seat in viewed]
    guesses = [(seat, Walk(alike[0], skipped), Walk(alike[1], skipped)) for seat, alike in views]
    plain = Shapes(walks, guesses, skipped, traits.players).forms
    is_shared = any(form & ViewForm.BY_SEAT for form in plain.values())
    seen = [(seat, [Walk(one, plain, seat) for one in alike]) for seat, alike in views]
    paths = {
        path: own
        for state, seat in choices[:_VIEWED_POSITIONS]
        for path, own in Walk(state, plain, seat).plain.items()
    } | {path: own for _, alike in seen for path, own in alike[0].plain.items()}
    shapes = {path: plain.get(own, 0) for path, own in paths.items()}
    noises = [_Noise([alike for one, alike in seen if one == seat], shapes) for seat in range(traits.players)]
    hands = {paths[path] for noise in noises for path in noise.outermost()}
    deck = _deck_in([walk for game in walks for walk, _ in game], hands)
    moves = (move for _, _, moves in offers for move in moves[:MOST_KINDS])
    cards = card_table([*deck.values()], moves, games[0][0], codec)

    def forms_by(noise: _Noise) -> dict[Path, int]:
        forms = noise.forms()
        if cards:
            for path, form in noise.card_forms(deck, hands):
                forms[path] |= form
        return forms

    if is_shared and not _are_lopsided(noises):
        forms = forms_by(_Noise([alike for _, alike in seen], shapes))
        hashed = {path_hash(path): form for path, form in forms.items() if form}
        return ViewSurvey(hashed, True, _have_same_moves(offers, traits.players), cards)
    hashed = {
        path_hash(path, SEATS + seat): form & ~ViewForm.SEAT
        for seat, noise in enumerate(noises)
        for path, form in forms_by(noise).items()
    }
    return ViewSurvey({path: form for path, form in hashed.items() if form}, False, False, cards)


def _deck_in(walks: list[Walk], hands: set[Path]) -> dict[Any, Any]:
    """The commonest sort of thing that `resample` deals, as the walks have them and as they are."""
    things = {
        value: walk.originals.get(value, value)
        for walk in walks
        for path in hands
        for _, value in walk.held.get(path, ())
        if is_item(value)
    }
    sorts = collections.Counter(map(type, things.values()))
    usual = max(sorts, key=sorts.__getitem__, default=None)
    return {value: thing for value, thing in things.items() if type(thing) is usual}


def _have_same_moves(choices: Sequence[tuple[Game, int, list[Any]]], players: int) -> bool:
    """A move that names a seat is offered to only some seats, and means something else to each."""
    offers: dict[str, list[int]] = collections.defaultdict(list)
    for _, seat, moves in choices:
        for move in moves[:MOST_KINDS]:
            offers[canonical(move)].append(seat)
    common = [seats for seats in offers.values() if len(seats) >= _COMMON_OFFERS * players]
    uneven = [seats for seats in common if len({*seats}) < players]
    return sum(map(len, uneven)) <= _MOST_UNEVEN * sum(map(len, common))


class _Noise:
    """Finds the paths that hold only what `resample` has drawn, by comparing the views of each position."""

    def __init__(self, positions: list[list[Walk]], shapes: dict[Path, int]) -> None:
        self._positions, self._shapes = positions, shapes
        self.known: dict[
            Path, float
        ] = {}  # by path of items, the share of its values that all views agree on
        self._sizes: dict[Path, int] = {}
        for path in shapes:
            held = [[view.held.get(path, []) for view in views] for views in positions]
            if all(is_item(value) or isinstance(value, float) for views in held for _, value in views[0]):
                self._sizes[path] = sum(len(views[0]) for views in held)
                self.known[path] = _share_in_all(held)

    def _is_in_bag(self, path: Path) -> bool:
        return bool(self._shapes.get(path[:-1], 0) & ViewForm.BAG) or any(
            value.sort == "set"
            for views in self._positions
            for _, value in views[0].held.get(path[:-1], ())
            if isinstance(value, Whole)
        )

    def outermost(self) -> list[Path]:
        """The paths of the items that `resample` changes, without those of their parts."""
        return [path for path, share in self.known.items() if share < 1 and self.known.get(path[:-1], 1) == 1]

    def card_forms(self, deck: Mapping[Any, Any], hands: set[Path]) -> Iterator[tuple[Path, int]]:
        """`hands` has the paths, without a viewer, that some seat cannot see."""
        walks = [views[0] for views in self._positions]
        plain = {path: own for walk in walks for path, own in walk.plain.items()}
        for path in plain.keys() & self.known.keys():
            values = {value for walk in walks for _, value in walk.held.get(path, ())} & deck.keys()
            if plain[path] in hands:
                yield path, ViewForm.UNSEEN if self.known[path] < 1 else ViewForm.HELD
            elif values and (type(next(iter(deck))) is not int or _spans(values, deck)):
                yield path, ViewForm.SHOWN

    def forms(self) -> dict[Path, int]:
        forms, varying = dict(self._shapes), [path for path, share in self.known.items() if share < 1]
        pool = self._pool(self.outermost())
        stock = max(pool, key=self._sizes.__getitem__, default=None)  # what the others leave of the pool
        for path in varying:
            known, is_in_bag = self.known[path], self._is_in_bag(path)
            if is_in_bag and path != stock:
                held = [[view.held.get(path, []) for view in views] for views in self._positions]
                known = _share_in_all([[[value for _, value in one] for one in views] for views in held])
            has_known_parts = any(
                share >= _LEAST_KNOWN for own, share in self.known.items() if own[:-1] == path
            )
            if known < _LEAST_KNOWN:
                forms[path] = ViewForm.SKIPPED * (is_in_bag or not has_known_parts)
            if path in pool:
                forms[path] |= ViewForm.POOLED
                if is_in_bag:  # each item has to count once
                    forms[path[:-1]] = ViewForm.BAG + ViewForm.UNPLACED
        return forms

    def _pool(self, paths: list[Path]) -> list[Path]:
        """Those among which `resample` only moves things about, so that what they hold together is known."""
        surpluses = {path: collections.Counter[Any]() for path in paths}  # of one view over another
        for number, (one, other, *_) in enumerate(self._positions):
            for path, surplus in surpluses.items():
                surplus.update((number, value) for _, value in one.held.get(path, ()))
                surplus.subtract((number, value) for _, value in other.held.get(path, ()))
        pool, total = [*paths], collections.Counter[Any]()
        for surplus in surpluses.values():
            total.update(surplus)

        def gain_without(path: Path) -> int:
            return sum(abs(total[key]) - abs(total[key] - count) for key, count in surpluses[path].items())

        while any(total.values()):
            pool.remove(worst := max(pool, key=gain_without))
            total.subtract(surpluses[worst])
        return pool


def _spans(numbers: Collection[int], deck: Collection[int]) -> bool:
    return max(numbers) - min(numbers) >= _CARD_SPAN * (max(deck) - min(deck)) and len(numbers) > 4


def _share_in_all(positions: list[list[list[Any]]]) -> float:
    """The share of what a position's first view holds that all its views do."""
    common = sum(
        functools.reduce(operator.and_, map(collections.Counter, views)).total()
        if views.count(views[0]) < len(views)
        else len(views[0])
        for views in positions
    )
    return common / total if (total := sum(len(views[0]) for views in positions)) else 1.0


def _are_lopsided(noises: list[_Noise]) -> bool:
    """Whether a path is noise to one seat and known to another, as `self.north_hand` is."""
    met = [noise for noise in noises if noise.known]
    return any(
        one.known[path] < _LEAST_KNOWN and other.known.get(path) == 1 and other._sizes[path] >= FEWEST_CHANGES
        for one, other in itertools.permutations(met, 2)
        for path in one.known
    )
