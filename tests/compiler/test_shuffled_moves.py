"""A shuffle that only orders the moves is no randomness. One whose order counts is refused."""

import random

import pytest

import playout


class Token:
    def __init__(self):
        self.is_taken = False


class Tokens(playout.Game):
    """The tokens look alike, and only their places in the row give their worth."""

    WORTHS = (3, 9, 1, 7, 4)

    def __init__(self):
        self.row, self.lead, self.player = [Token() for _ in self.WORTHS], 0, 0

    def free(self):
        tokens = [token for token in self.row if not token.is_taken]
        random.shuffle(tokens)
        return tokens

    def moves(self):
        return self.free()

    def prior(self, token):
        return self.WORTHS[self.row.index(token)]

    def play(self, token):
        token.is_taken = True
        self.lead += self.WORTHS[self.row.index(token)] * (-1) ** self.player
        self.player = 1 - self.player if self.free() else self.player

    def is_over(self):
        return not self.moves()

    def score(self, player):
        return (self.lead + len(self.moves())) * (-1) ** player


@playout.compiled
class CompiledTokens(Tokens):
    pass


@pytest.mark.parametrize("threads", [1, 2, 16])
def test_whole_games_are_solved_whatever_the_order(threads):
    tree = playout.Tree(CompiledTokens(), seed=threads, threads=threads)
    for taken in ([1], [1, 3], [1, 3, 4], [0, 1, 3, 4], [0, 1, 2, 3, 4]):
        result = tree.search(simulations=3000)
        assert (abs(result.proven), result.interpreted) == (4, 0)
        tree.advance(result.move)
        assert [at for at, token in enumerate(tree.state.row) if token.is_taken] == taken


def test_each_move_has_its_own_prior():
    class Named(CompiledTokens):
        def __init__(self):
            super().__init__()
            for token, worth in zip(self.row, self.WORTHS, strict=True):
                token.worth = worth

    for seed in range(8):
        result = playout.search(Named(), simulations=1, seed=seed, threads=1, selection=playout.PUCT())
        assert [one.move.worth for one in result.moves if one.visits] == [9]


class FirstInARareCase(CompiledTokens):
    def score(self, player):
        left = self.free()
        return self.row.index(left[0]) if self.lead == 1000 else 0


class FirstInALoop(CompiledTokens):
    def play(self, token):
        token.is_taken = True
        for other in self.free():
            self.lead += self.row.index(other)
            break


class DrawsBesides(CompiledTokens):
    def score(self, player):
        return len(self.moves()) + (random.random() if self.lead == 1000 else 0)


@pytest.mark.parametrize("cls", [FirstInARareCase, FirstInALoop, DrawsBesides])
def test_draws_that_count_are_refused(cls):
    with pytest.raises(playout.GameError, match="undeclared randomness"):
        playout.search(cls(), simulations=100, seed=0)
