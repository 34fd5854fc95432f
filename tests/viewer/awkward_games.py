"""Games that are hard to show."""

import playout

MARKUP = """</script><img src=x onerror="document.title='broken'">&amp;\\"""


class Wide(playout.Game):
    """Two choices among 361, of which 180 is the best."""

    players = 1

    def __init__(self):
        self.picks = []

    def moves(self):
        return range(361)

    def play(self, move):
        self.picks.append(move)

    def is_over(self):
        return len(self.picks) == 2

    def score(self, player):
        return 1.0 if self.picks[0] == 180 else self.picks[1] / 1000


@playout.compiled
class Corridor(playout.Game):
    players = 1

    def __init__(self):
        self.left = 5000

    def moves(self):
        return range(1)

    def play(self, move):
        self.left -= 1

    def is_over(self):
        return self.left == 0

    def score(self, player):
        return 1.0


class Diamond(playout.Game):
    """Both first moves lead to the same position."""

    players = 1

    def __init__(self):
        self.steps = 0
        self.total = 0

    def moves(self):
        return ["left", "right"] if self.steps == 0 else [0, 1, 2]

    def play(self, move):
        self.total += move if self.steps else 0
        self.steps += 1

    def is_over(self):
        return self.steps == 9

    def score(self, player):
        return self.total / 16

    def key(self):
        return self.steps, self.total


class Roundabout(playout.Game):
    """Three positions in a ring, each with an exit."""

    players = 1

    def __init__(self):
        self.at = 0
        self.has_left = False

    def moves(self):
        return ["on", "out"]

    def play(self, move):
        self.has_left = move == "out"
        self.at = (self.at + (move == "on")) % 3

    def is_over(self):
        return self.has_left

    def score(self, player):
        return self.at

    def key(self):
        return self.at, self.has_left


class Marked(playout.Game):
    """Its moves and its text look like markup."""

    def __init__(self):
        self.left = 3
        self.player = 0

    def moves(self):
        return [MARKUP, "plain"]

    def play(self, move):
        self.left -= 1
        self.player = 1 - self.player

    def is_over(self):
        return self.left == 0

    def score(self, player):
        return 0.0

    def __str__(self):
        return MARKUP


class MarkedPicture(Marked):
    def picture(self):
        picture = playout.Picture(2, 1)
        picture.text(1, 0.5, MARKUP)
        picture.target(MARKUP, 0, 0)
        return picture


class Judged(Marked):
    def evaluate(self, player):
        return 0.25 if player == 0 else -0.25


class Faulty(Marked):
    def score(self, player):
        raise ZeroDivisionError("no score for <b>you</b>")


class Unprintable(playout.Game):
    """Its text fails after the first move."""

    def __init__(self):
        self.left = 4

    def moves(self):
        return ["a", "b"]

    def play(self, move):
        self.left -= 1
        self.player = 1 - self.player

    def is_over(self):
        return self.left == 0

    def score(self, player):
        return 0.0

    def __str__(self):
        return {4: "the start"}[self.left]


class Ending(playout.Game):
    """One move ends it, with the given scores."""

    def __init__(self, *scores):
        self.scores, self.has_ended = scores, False

    def moves(self):
        return ["end"]

    def play(self, move):
        self.has_ended = True

    def is_over(self):
        return self.has_ended

    def score(self, player):
        return self.scores[player]


class EndingForThree(Ending):
    players = 3


class Warehouse(playout.Game):
    """Long names, large scores, and a wide text for a board."""

    players = 1
    NAMES = [f"move the blue pallet from loading dock seven to shelf {shelf}" for shelf in "ABC"]

    def __init__(self, base=24_000_000):
        self.base, self.done = base, []

    def moves(self):
        return self.NAMES

    def play(self, move):
        self.done.append(self.NAMES.index(move))

    def is_over(self):
        return len(self.done) == 6

    def score(self, player):
        return self.base + sum(shelf / (place + 3) for place, shelf in enumerate(self.done))

    def __str__(self):
        return "\n".join(f"aisle {aisle} |" + " . " * 24 + "|" for aisle in range(5))


class Envelopes(playout.Game):
    """Each seat holds a secret word, which it shows wherever a game can: no redraw gives the true ones."""

    WORDS = ("amber", "birch", "cedar", "dune", "ember", "fern")

    def __init__(self, words):
        self.words, self.calls = [*words], []

    def moves(self):
        return ["hold", "raise"]

    def play(self, move):
        self.calls.append(move)
        self.player = 1 - self.player

    def resample(self, player, rng):
        self.words[1 - player] = self.WORDS[rng.integers(len(self.WORDS))]

    def is_over(self):
        return len(self.calls) == 6

    def score(self, player):
        return self.calls[player::2].count("raise") * (len(self.words[player]) - len(self.words[1 - player]))

    def __str__(self):
        return f"words: {' and '.join(self.words)}"


class DrawnEnvelopes(Envelopes):
    def picture(self):
        picture = playout.Picture(4, 1)
        for seat, word in enumerate(self.words):
            picture.text(2 * seat + 1, 0.5, word)
        return picture
