"""Moves that are, or hold, objects of the position which look alike. Only their places tell them apart."""

import dataclasses

import pytest

import playout

WORTH = (1, 2, 9, 4)


class Coin:
    pass


class Soldier:
    def __init__(self):
        self.is_taken = False


@dataclasses.dataclass(frozen=True)
class Take:
    piece: object


class Order:
    def __init__(self, piece):
        self.piece = piece


class Draft(playout.Game):
    def __init__(self, piece, wrapper):
        self.pieces, self.wrapper = [piece() for _ in WORTH], wrapper
        self.left, self.points, self.player = self.pieces[:], [0, 0], 0

    def moves(self):
        return [self.wrapper(piece) if self.wrapper else piece for piece in self.left]

    def play(self, move):
        piece = move.piece if self.wrapper else move
        self.left.remove(piece)
        piece.is_taken = True
        self.points[self.player] += WORTH[self.pieces.index(piece)]
        self.player = 1 - self.player

    def is_over(self):
        return not self.left

    def score(self, player):
        return self.points[player] - self.points[1 - player]


@playout.compiled
class CompiledDraft(Draft):
    pass


@pytest.fixture(
    params=[
        (Draft, Coin, None),
        (Draft, Soldier, None),
        (Draft, Soldier, Take),
        (CompiledDraft, Soldier, None),
        (CompiledDraft, Coin, Take),
    ],
    ids=lambda parts: "-".join(part.__name__ for part in parts if part),
)
def game(request):
    return request.param[0](*request.param[1:])


def test_a_result_is_played_on_the_callers_position(game):
    while not game.is_over():
        game.play(playout.search(game, simulations=300, seed=0).move)
    assert game.points == [9 + 2, 4 + 1]


@pytest.mark.parametrize("plays_first", [False, True])
def test_a_tree_follows_the_callers_moves_and_its_own(game, plays_first):
    tree = playout.Tree(game, seed=0)
    for place in (1, None, 1, None):
        move = tree.search(simulations=300).move if place is None else game.moves()[place]
        for step in (game.play, tree.advance)[:: 1 if plays_first else -1]:
            step(move)
        assert tree.state.points == game.points
    assert game.points == [2 + 4, 9 + 1]


def test_a_tree_takes_a_move_of_its_own_state(game):
    tree = playout.Tree(game, seed=0)
    for place in (3, 2):
        tree.advance(tree.state.moves()[place])
    assert tree.state.points == [4, 9]


def test_players_make_the_moves_that_they_chose(game):
    result = playout.match(game, {"simulations": 300}, "minimax", games=2, opening=0, seed=0, workers=1)
    assert [one.scores for one in result.games] == [[6, -6]] * 2


def test_a_key_that_ignores_a_history_is_not_blamed():
    class Keyed(Draft):
        history = ()

        def play(self, move):
            self.history += (self.pieces.index(move.piece),)
            super().play(move)

        def key(self):
            return *(piece.is_taken for piece in self.pieces), *self.points

    assert playout.search(Keyed(Soldier, Order), simulations=300, seed=0).proven == 6
    playout.check(Keyed(Soldier, Order), games=30, seed=0)


def test_check_finds_no_fault(game):
    assert "No faults" in str(playout.check(game, games=3, seed=0))
