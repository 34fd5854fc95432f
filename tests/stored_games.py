"""The games of the stored files in `data/`. An edit here would make those files stale."""

import dataclasses
import enum

import playout


class Suit(enum.Enum):
    CUPS, COINS, SWORDS = range(1, 4)


@dataclasses.dataclass(frozen=True)
class Bid:
    suit: Suit
    count: int


class Tile:
    def __init__(self, worth):
        self.worth = worth


class Bidding(playout.Game):
    def __init__(self):
        self.left, self.player, self.seen = 14, 0, {1}

    def moves(self):
        return [Bid(suit, count) for suit in Suit for count in (1, 2) if count <= self.left]

    def play(self, bid):
        self.left, self.player = self.left - bid.count, 1 - self.player
        self.seen.add(bid.suit.value * self.left % 5)

    def is_over(self):
        return self.left <= 0

    def score(self, player):
        return (len(self.seen) % 3 - 1) * (1 - 2 * player)


@playout.compiled
class QuickBidding(Bidding):
    pass


class LuckyBidding(Bidding):
    stochastic = True

    def play(self, bid):
        super().play(bid)
        self.left -= self.rng.integers(2)


@playout.compiled
class QuickLuckyBidding(LuckyBidding):
    pass


class DeclaredInInit(Bidding):
    def __init__(self):
        super().__init__()
        self.score_range, self.zero_sum = (-1, 1), True


@playout.compiled
class QuickDeclaredInInit(DeclaredInInit):
    pass


@playout.compiled
class Tiles(playout.Game):
    """Its moves are its own objects."""

    def __init__(self):
        self.tiles, self.won, self.player = [Tile(at) for at in range(9)], [0, 0], 0

    def moves(self):
        return self.tiles[:5]

    def play(self, tile):
        self.tiles.remove(tile)
        self.won[self.player] += tile.worth * len(self.tiles)
        self.player = 1 - self.player

    def is_over(self):
        return not self.tiles

    def score(self, player):
        return self.won[player]


class Paid(playout.Game):
    players, costly = 1, True

    def __init__(self):
        self.words = []

    def moves(self):
        return ["so", "it", "goes"]

    def play(self, word):
        self.words.append(word)

    def is_over(self):
        return len(self.words) == 5

    def score(self, player):
        return len("".join(self.words)) % 7


TREES = [
    Bidding,
    QuickBidding,
    LuckyBidding,
    QuickLuckyBidding,
    DeclaredInInit,
    QuickDeclaredInInit,
    Tiles,
    Paid,
]


def outline(node, depth=3):
    """What a stored tree must still show."""
    children = [outline(child, depth - 1) for child in node.children] if depth else []
    return [repr(getattr(node.move, "worth", node.move)), node.visits, children]
