"""`deal`: a uniform deal under constraints. It is ordinary Python, and compiles with the game that calls it.

A hand has a slot for each of its cards. Every deal fills the slots in equally many ways, so it is enough to
choose uniformly among the ways to give each card a slot. Trying at random does that quickly unless the
constraints are tight, and counting the ways does it unless the hands are many. The two take turns, and since
each is uniform, so is whichever finishes first.

Throughout, `room` has each hand's size, and a card's `choice` has a bit for each hand that may hold it.
"""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from playout.native.rng import Rng

T = TypeVar("T")
_FIRST_TRIES = 12
_COUNTS_PER_TRY = 8  # a try costs about as much as this many counts
_MOST_COUNTS = 2_000_000


def deal(
    cards: Iterable[T], sizes: Iterable[int], rng: Rng, allowed: Callable[[T, int], Any] | None = None
) -> list[list[T]]:
    """Deal all the cards into a list of hands, each in random order. Every possible deal is equally likely.

    Raises ValueError if there is none.

    Args:
        cards: The cards. In a `resample`, sort them first, or their true order would leak into the deal.
        sizes: How many cards each hand gets. A stock counts as a hand.
        rng: The generator to draw from.
        allowed: A function of a card and an index into `sizes`, which says whether that hand may hold it.
    """
    deck, room = list(cards), list(sizes)
    for size in room:
        if size < 0:
            raise ValueError(f"deal cannot make a hand of {size} cards")
    if sum(room) != len(deck):
        raise ValueError(
            f"deal has {len(deck)} cards for hands of {sum(room)} in all. A stock needs a size of its own"
        )
    if allowed is not None and hasattr(type(rng), "sort"):  # for a view, to which their order is a secret
        rng.sort(deck)  # type: ignore[attr-defined]
    hands: list[list[T]] = [[] for _ in room]
    free: list[T] = []  # the cards that any hand may hold
    bound: list[T] = []
    choices: list[int] = []  # of the bound cards
    for card in deck:
        choice, is_free = 0, True
        if allowed is not None:
            for hand in range(len(room)):
                if room[hand]:
                    if allowed(card, hand):
                        choice |= 1 << hand
                    else:
                        is_free = False
        if is_free:
            free.append(card)
        elif not choice:
            raise ValueError(f"no deal is possible: no hand may hold {card}")
        else:
            bound.append(card)
            choices.append(choice)
    if bound:
        holders = _holders(choices, room, rng)
        for place in range(len(bound)):
            hands[holders[place]].append(bound[place])
    rng.shuffle(free)
    for hand in range(len(room)):
        has_bound_cards = len(hands[hand]) > 0
        for _ in range(room[hand] - len(hands[hand])):
            hands[hand].append(free.pop())
        if has_bound_cards:
            rng.shuffle(hands[hand])
    return hands


def _slots(choice: int, room: list[int]) -> int:
    """How many the hands of a `choice` have together."""
    total = 0
    for hand in range(len(room)):
        total += room[hand] * (choice >> hand & 1)
    return total


def _holders(choices: list[int], room: list[int], rng: Rng) -> list[int]:
    """The hand that gets each card."""
    order, limits = _order_and_limits(choices, room)
    holders = [0] * len(choices)
    for _ in range(_FIRST_TRIES):
        if _try(choices, room, order, limits, holders, rng):
            return holders
    _require_possible(choices, room)
    # `ways[n]` weighs each way to fill the hands with the first n cards. A key is a number with a digit
    # for each hand, which says how many of them it holds, and `units` has the digits' place values.
    units = [1]
    for size in room[:-1]:
        units.append(units[-1] * (size + 1))
    ways, counts = [{0: 1.0}], 0
    to_come = [sum(room) - len(choices)] * len(room)  # the cards that each hand may still get
    for choice in choices:
        for hand in range(len(room)):
            to_come[hand] += choice >> hand & 1
    for card in order:
        for hand in range(len(room)):
            to_come[hand] -= choices[card] >> hand & 1
        ways.append(_after_card(ways[-1], choices[card], room, units, to_come))
        for _ in range(len(ways[-1]) // _COUNTS_PER_TRY):
            if _try(choices, room, order, limits, holders, rng):
                return holders
        counts += len(ways[-1])
        if counts > _MOST_COUNTS:
            raise ValueError(
                f"deal cannot draw evenly among {len(room)} hands when `allowed` rules out so much"
            )
    # Draw how full the hands end up, and then undo the cards one by one, each by the ways that lead there.
    filled = list(ways[-1])[_weighted(list(ways[-1].values()), rng)]
    for place in range(len(order) - 1, -1, -1):
        odds = [0.0] * len(room)
        for hand in range(len(room)):
            held = filled // units[hand] % (room[hand] + 1)
            if held and choices[order[place]] >> hand & 1:
                odds[hand] = ways[place].get(filled - units[hand], 0.0) * (room[hand] - held + 1)
        holders[order[place]] = _weighted(odds, rng)
        filled -= units[holders[order[place]]]
    return holders


def _order_and_limits(choices: list[int], room: list[int]) -> tuple[list[int], list[int]]:
    """The cards, those with the fewest hands first, and the most slots that can be open to each."""
    kinds: list[int] = []
    for choice in choices:
        if choice not in kinds:
            kinds.append(choice)
    kinds.sort(key=lambda choice: choice.bit_count())
    order: list[int] = []
    limits: list[int] = []
    for kind in kinds:
        limit = _slots(kind, room)
        for earlier in order:
            if not choices[earlier] & ~kind:  # it is sure to have taken one of these slots
                limit -= 1
        limit = min(limit, sum(room) - len(order))
        for card in range(len(choices)):
            if choices[card] == kind:
                order.append(card)
                limits.append(limit)
                limit -= 1
    return order, limits


def _try(
    choices: list[int], room: list[int], order: list[int], limits: list[int], holders: list[int], rng: Rng
) -> bool:
    """Fill in `holders`, or fail. Each open slot has odds of 1 in the limit, whatever came before."""
    if hasattr(type(rng), "branch"):  # the solver follows every draw, and tries would multiply them
        return False
    left = list(room)
    for place in range(len(order)):
        if limits[place] <= 0:
            return False
        card, slot = order[place], rng.integers(limits[place])
        for hand in range(len(left)):
            slot -= left[hand] * (choices[card] >> hand & 1)
            if slot < 0:
                holders[card] = hand
                left[hand] -= 1
                break
        else:
            return False
    return True


def _after_card(
    ways: dict[int, float], choice: int, room: list[int], units: list[int], to_come: list[int]
) -> dict[int, float]:
    """The ways with one more card, apart from those that leave a hand with no hope of being filled."""
    later: dict[int, float] = {}
    hands = [hand for hand in range(len(room)) if choice >> hand & 1]
    left = [0] * len(room)
    largest = max(ways.values())  # only ratios matter, and the counts themselves would overflow
    for filled, weight in ways.items():
        needy = 0  # the hands that cannot do without this card
        for hand in hands:
            left[hand] = room[hand] - filled // units[hand] % (room[hand] + 1)
            if left[hand] > to_come[hand]:
                needy |= 1 << hand
        for hand in hands:
            if left[hand] and not needy & ~(1 << hand):
                fuller = filled + units[hand]
                later[fuller] = later.get(fuller, 0.0) + weight / largest * left[hand]
    return later


def _weighted(odds: list[float], rng: Rng) -> int:
    total = 0.0
    for weight in odds:  # `sum` rounds differently from one Python to another
        total += weight
    point, chosen = rng.random() * total, 0
    for place in range(len(odds)):
        if odds[place] > 0 and point >= 0:
            chosen = place
            point -= odds[place]
    return chosen


def _require_possible(choices: list[int], room: list[int]) -> None:
    """Place the cards one by one, moving earlier ones aside, as in bipartite matching."""
    held: list[list[int]] = [[] for _ in room]
    for choice in choices:
        visited = [False] * len(room)
        if not _place(choice, held, room, visited):
            full = [hand for hand in range(len(room)) if visited[hand]]
            slots = sum([room[hand] for hand in full])
            raise ValueError(
                f"no deal is possible: the hands {full} have room for {slots} in all, "
                "and more cards than that are allowed nowhere else"
            )


def _place(choice: int, held: list[list[int]], room: list[int], visited: list[bool]) -> bool:
    """Put a card in a hand that has not been `visited`, and move another out if that one is full."""
    for hand in range(len(room)):
        if choice >> hand & 1 and not visited[hand]:
            visited[hand] = True
            if len(held[hand]) < room[hand]:
                held[hand].append(choice)
                return True
            for place in range(room[hand]):
                if _place(held[hand][place], held, room, visited):
                    held[hand][place] = choice
                    return True
    return False
