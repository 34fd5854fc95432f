"""`playout.deal`, against a list of all the deals."""

import collections
import itertools
import random

import pytest
from everyday.hearts import Card, Hearts, Suit

import playout
from playout.contract import dealing


def random_rules(seed):
    luck = random.Random(seed)
    sizes = [luck.choice([0, 1, 1, 2, 2]) for _ in range(luck.randint(2, 4))]
    pairs = itertools.product(range(sum(sizes)), range(len(sizes)))
    return sizes, {pair for pair in pairs if luck.random() < 0.65}


def is_even(counts, outcomes):
    """Whether chi-squared is within five standard deviations, or so, of its mean."""
    expected, freedom = counts.total() / len(outcomes), len(outcomes) - 1
    chi_squared = sum((counts[one] - expected) ** 2 / expected for one in outcomes)
    return counts.keys() == outcomes and chi_squared < freedom + 5 * (2 * freedom) ** 0.5 + 5


@pytest.mark.parametrize("counting", [False, True])
def test_every_deal_in_every_order_is_equally_likely(counting, monkeypatch):
    if counting:
        monkeypatch.setattr(dealing, "_try", lambda *_: False)
    rng, kinds = playout.Rng(1), collections.Counter()
    for seed in range(70):
        sizes, pairs = random_rules(seed)
        cards, hands = range(sum(sizes)), [hand for hand, size in enumerate(sizes) for _ in range(size)]
        deals = {
            one for one in itertools.permutations(cards) if pairs.issuperset(zip(one, hands, strict=True))
        }

        def dealt(cards=cards, sizes=sizes, pairs=pairs):
            hands = playout.deal(cards, sizes, rng, allowed=lambda *pair: pair in pairs)
            assert [*map(len, hands)] == sizes
            return tuple(itertools.chain(*hands))

        if not deals:
            with pytest.raises(ValueError, match="no deal is possible"):
                dealt()
        elif len(deals) < 50:
            assert is_even(collections.Counter(dealt() for _ in range(60 * len(deals))), deals), seed
        kinds[min(len(deals), 2)] += 1
    assert kinds[0] > 10 < kinds[2]


def test_without_constraints_it_is_a_shuffle():
    rng, cards = playout.Rng(0), [*"abcd"]
    counts = collections.Counter(
        tuple(itertools.chain(*playout.deal(cards, (1, 3), rng))) for _ in range(2400)
    )
    assert is_even(counts, {*itertools.permutations(cards)}) and cards == [*"abcd"]


def test_a_large_tight_deal():
    hands = playout.deal(range(108), [27] * 4, playout.Rng(0), lambda card, hand: (card - hand) % 4 < 2)
    assert sorted(itertools.chain(*hands)) == [*range(108)]
    assert [{card % 4 for card in hand} for hand in hands] == [{0, 1}, {1, 2}, {2, 3}, {3, 0}]


@pytest.mark.parametrize(
    ("sizes", "allowed", "message"),
    [
        ([2, 1], None, "4 cards for hands of 3"),
        ([5, -1], None, "hand of -1 cards"),
        ([2, 2], lambda card, hand: card != "c", "no hand may hold c"),
        ([1, 1, 2], lambda card, hand: hand < 2 or card == "a", r"hands \[0, 1\] have room for 2"),
    ],
)
def test_what_cannot_be_dealt(sizes, allowed, message):
    with pytest.raises(ValueError, match=message):
        playout.deal("abcd", sizes, playout.Rng(0), allowed)


def test_it_gives_up_before_it_fills_the_memory(monkeypatch):
    monkeypatch.setattr(dealing, "_MOST_COUNTS", 1000)
    with pytest.raises(ValueError, match="rules out so much"):
        playout.deal(range(200), [10] * 20, playout.Rng(0), lambda card, hand: (card - hand) % 20 < 3)


class Redealt(playout.Game):
    """Its score spells out a plain deal, a loose one and a tight one."""

    players = 1

    def __init__(self):
        self.digest, self.is_done = 0, False

    def resample(self, player, rng):
        hands = playout.deal(range(9), (4, 5), rng)
        hands += playout.deal([*range(9)], [3, 3, 3], rng, allowed=lambda card, hand: card != hand)
        hands += playout.deal(range(40), [10] * 4, rng, allowed=lambda card, hand: (card - hand) % 4 < 2)
        self.digest = 0
        for hand in hands:
            for card in hand:
                self.digest = (self.digest * 41 + card) % 1_000_003

    def moves(self):
        return [0, 1]

    def play(self, move):
        self.is_done = True

    def is_over(self):
        return self.is_done

    def score(self, player):
        return self.digest


def test_machine_code_draws_the_same():
    quick = playout.compiled(type("Quick", (Redealt,), {}))
    ours, theirs = (playout.search(kind(), simulations=60, seed=0, threads=1) for kind in (quick, Redealt))
    assert (ours.moves, ours.interpreted) == (theirs.moves, 0)


def test_hearts_deals_only_hands_that_would_have_allowed_the_play():
    def fits(start, played, twin):
        replay = start.copy()
        replay.hands = [
            [*hand, *(card for by, card in played if by == seat)] for seat, hand in enumerate(twin.hands)
        ]
        for _, card in played:
            if card not in replay.moves():
                return False
            replay.play(card)
        return True

    luck, starts = random.Random(0), [Hearts(seed) for seed in range(6)]
    # Seat 1 has only points, so it has to give some in the first trick. Then seat 0 has only hearts to lead.
    deck = [Card(suit, rank) for suit in Suit for rank in range(2, 15)]
    for held in ([deck[0:13], [*deck[27:39], deck[49]]], [[deck[12], *deck[26:38]], deck[13:26]]):
        rest = [card for card in deck if card not in held[0] + held[1]]
        starts.append(start := Hearts())
        start.hands = [*held, rest[:13], rest[13:]]
        start.player = next(seat for seat in range(4) if deck[0] in start.hands[seat])
    for start in starts:
        game, played = start.copy(), []
        while not game.is_over():
            twin = game.copy()
            twin.resample(luck.randrange(4), playout.Rng(luck.getrandbits(60)))
            assert fits(start, played, twin)
            played.append((game.player, luck.choice(game.moves())))
            game.play(played[-1][1])
