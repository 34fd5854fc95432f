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
