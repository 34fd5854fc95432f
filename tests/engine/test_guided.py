"""A prior together with RAVE, where it counts as games already played."""

import pytest

import playout

NO_EXPLORATION = {"selection": playout.RAVE(c=0), "solve": False}


class Doors(playout.Game):
    """Open one of 30 doors, and toss four coins to no effect. The prior favours door 7."""

    players = 1

    def __init__(self, prize, low=0.0, high=1.0):
        self.prize, self.low, self.high = prize, low, high
        self.door, self.tosses = -1, 0

    @property
    def score_range(self):
        return self.low, self.high

    def moves(self):
        return range(30) if self.door < 0 else range(100, 102)

    def play(self, move):
        if self.door < 0:
            self.door = move
        else:
            self.tosses += 1

    def is_over(self):
        return self.tosses == 4

    def score(self, player):
        share = 1.0 if self.door == self.prize else 0.4
        return self.low + share * (self.high - self.low)

    def prior(self, move):
        return 20 if move == 7 else 1


def visits(state, simulations):
    result = playout.search(state, simulations=simulations, seed=0, **NO_EXPLORATION)
    return {stats.move: stats.visits for stats in result.moves if stats.visits}


def test_a_favoured_move_that_does_well_leaves_the_others_untried(either):
    assert visits(either(Doors)(prize=7), 200) == {7: 200}


def test_results_outweigh_a_wrong_prior(either):
    assert visits(either(Doors)(prize=3), 10) == {7: 10}
    counts = visits(either(Doors)(prize=3), 1000)
    assert counts[3] > 4 * counts[7]


@pytest.mark.parametrize(("low", "high"), [(-1024.0, -1023.0), (0.0, 2.0**20), (-(2.0**-10), 2.0**-10)])
def test_the_unit_of_the_scores_makes_no_difference(low, high):
    assert visits(Doors(3, low, high), 300) == visits(Doors(3), 300)
