"""Finds the suits and ranks of a game's cards, for `cursors/compiled/card_inputs.py`.

A card may be an object or a tuple with the two among its parts, a text such as "7h", or an int that the rules
divide. A wrong guess only gives a network some useless inputs.
"""

import collections
import dis
import enum
import inspect
import itertools
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from playout.compiler.runtime.digests import fold_value
from playout.contract.game import Game
from playout.contract.inputs import CARD_KEY, DEEPEST_ITEM, MOST_RANKS, MOST_SUITS, MOVE_KEY, joined
from playout.contract.objects.anatomy import attributes
from playout.contract.objects.code import with_nested
from playout.contract.objects.reach import reach_in
from playout.contract.values import has_attributes
from playout.cursors.compiled.codes import Codec, code_of

_FEWEST_CARDS = 12
_LARGEST_DIVISOR = 1000  # a larger one is no number of suits or ranks
_PICTURES = {"T": 10, "J": 11, "Q": 12, "K": 13, "A": 14}

Column = list[Any]  # one part of each card


def digest_of(value: Any) -> int:
    return fold_value(value, 0, DEEPEST_ITEM)


def card_table(cards: Sequence[Any], moves: Iterable[Any], state: Game, codec: Codec) -> dict[int, int]:
    """As `Viewpoint.cards` has it. It is empty if these different `cards` have no suits and ranks."""
    columns = _suits_and_ranks(cards, state) if len(cards) >= _FEWEST_CARDS else None
    if not columns:
        return {}
    suits, ranks = map(_places, columns)
    words = [1 + suit + MOST_SUITS * rank for suit, rank in zip(suits, ranks, strict=True)]
    own = dict(zip(map(digest_of, cards), words, strict=True))
    table = {joined(CARD_KEY, digest): word for digest, word in own.items()}
    names = own | _names(cards, words)
    moves = [*moves]
    # Random games may have missed some of the cards that are moves themselves.
    for move in [*moves, *cards] if any(digest_of(move) in own for move in moves) else moves:
        # A small int in a move is as likely an index or a seat.
        parts = [part for part in _parts(move) if type(part) is not int]
        if word := next(filter(None, (names.get(digest_of(one)) for one in (move, *parts))), 0):
            table[joined(MOVE_KEY, code_of(move, codec)[0])] = word
    return table


def _names(cards: Sequence[Any], words: list[int]) -> dict[int, int]:
    """The digests of the texts that stand for one card alone, since a move may be such a text."""
    named = collections.defaultdict(set)
    for card, word in zip(cards, words, strict=True):
        for part in _parts(card):
            if type(part) is str:
                named[digest_of(part)].add(word)
    return {digest: min(own) for digest, own in named.items() if len(own) == 1}


def _parts(value: Any) -> list[Any]:
    if isinstance(value, tuple):
        return [*value]
    is_object = has_attributes(type(value)) and not isinstance(value, enum.Enum | str | int)
    return [part for _, part in sorted(attributes(value).items())] if is_object else []


def _kinds(column: Iterable[Any]) -> int:
    return len({*map(digest_of, column)})


def _suits_and_ranks(cards: Sequence[Any], state: Game) -> tuple[Column, Column] | None:
    """The two parts that tell most cards apart, with the fewest combinations to spare."""
    best, found = 0.0, None
    for pair in _splits(cards, state):
        suits, ranks = sorted(pair, key=_kinds)
        kinds, most = _kinds(zip(suits, ranks, strict=True)), _kinds(suits) * _kinds(ranks)
        fits = 2 <= _kinds(suits) <= MOST_SUITS and _kinds(ranks) <= MOST_RANKS and 2 * kinds > most
        if fits and kinds >= _FEWEST_CARDS and (merit := kinds * kinds / most) > best:
            best, found = merit, (suits, ranks)
    return found


def _splits(cards: Sequence[Any], state: Game) -> Iterator[tuple[Column, Column]]:
    if all(type(card) is int for card in cards):
        for radix in _divisors(state)[:1]:
            yield [card // radix for card in cards], [card % radix for card in cards]
    elif all(isinstance(card, str) for card in cards):
        for cut in (1, -1):
            yield [card[:cut] for card in cards], [card[cut:] for card in cards]
    elif len({len(_parts(card)) for card in cards}) == 1:
        yield from itertools.combinations(map(list, zip(*map(_parts, cards), strict=True)), 2)


def _divisors(state: Game) -> list[int]:
    """The ints by which the rules take a quotient, the most used first."""
    module, counts = vars(sys.modules.get(type(state).__module__, sys)), collections.Counter[int]()
    spaces = [*map(vars, reach_in(state).classes), module]
    known = collections.ChainMap[str, Any](attributes(state), *map(dict, spaces))
    functions = (getattr(one, "fget", one) for space in spaces for one in space.values())
    for function in filter(inspect.isfunction, functions):
        for code in with_nested(function.__code__):
            for before, step in itertools.pairwise(dis.get_instructions(code)):
                is_divmod = "divmod" in code.co_names and step.opname in ("PRECALL", "CALL") and step.arg == 2
                if is_divmod or (step.opname == "BINARY_OP" and step.argrepr in ("//", ">>")):
                    number = known.get(before.argval) if type(before.argval) is str else before.argval
                    if (
                        before.opname.startswith("LOAD")
                        and type(number) is int
                        and 0 < number <= _LARGEST_DIVISOR
                    ):
                        counts[1 << number if step.argrepr == ">>" else number] += 1
    return [number for number, _ in counts.most_common() if number > 2]


def _places(column: Column) -> list[int]:
    """Number the different parts from 0, the lowest first."""
    order = sorted({*map(_height, column)})
    return [order.index(_height(part)) for part in column]


def _height(part: Any) -> tuple[float, str]:
    if isinstance(part, enum.Enum):
        return (part.value if type(part.value) is int else [*type(part).__members__.values()].index(part)), ""
    if isinstance(part, str):
        is_number = part.isdecimal() and len(part) < 4
        return (int(part), "") if is_number else (_PICTURES.get(part[:1].upper(), 0), part)
    return (part, "") if isinstance(part, int) else (0, str(digest_of(part)))
