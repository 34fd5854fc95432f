"""Moves that are, or hold, objects of the position which look alike. Only their places tell them apart."""

import copy
import dataclasses
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import playout
from playout.api.tree import session_of
from playout.contract.errors import InterpretedWarning
from playout.viewer import phases
from playout.viewer.options import ViewerOptions
from playout.viewer.pane import Pane
from playout.viewer.play import Play

WORTH = (1, 2, 9, 4)
RANKS = (3, 7, 1, 6, 2, 5, 4)
BEST_ORDER = sorted(range(len(RANKS)), key=RANKS.__getitem__)
BEST_TOTAL = sum(rank * rank for rank in RANKS)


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


class Queue(playout.Game):
    """One player serves all soldiers, and a later turn counts for more."""

    players = 1

    def __init__(self, wrapper=None, kind=list):
        self.pieces, self.wrapper = [Soldier() for _ in RANKS], wrapper
        self.left, self.total, self.player = kind(self.pieces), 0, 0

    moves, is_over = Draft.moves, Draft.is_over

    def play(self, move):
        piece = move.piece if self.wrapper else move
        self.left.remove(piece)
        piece.is_taken = True
        self.total += RANKS[self.pieces.index(piece)] * (len(RANKS) - len(self.left))

    def score(self, player):
        return self.total


@playout.compiled
class CompiledQueue(Queue):
    pass


class RolledQueue(Queue):
    def rollout(self, rng):
        while self.left:
            self.play(self.left[rng.integers(len(self.left))])


@playout.compiled
class CompiledRolledQueue(RolledQueue):
    pass


@playout.compiled
class CompiledPickingQueue(Queue):
    def random_move(self, rng):
        return self.left[rng.integers(len(self.left))]


class CopiedQueue(Queue):
    def copy(self):
        return copy.deepcopy(self)


class KeyedQueue(Queue):
    history = ()

    def play(self, move):
        self.history += (self.pieces.index(move),)
        super().play(move)

    def key(self):
        return *(piece.is_taken for piece in self.pieces), self.total


class NamedQueue(Queue):
    def move_name(self, move):
        return str(self.pieces.index(move))


@pytest.fixture(
    params=[
        (Queue,),
        (Queue, Order),
        (Queue, None, set),
        (RolledQueue,),
        (CopiedQueue,),
        (KeyedQueue,),
        (NamedQueue,),
        (CompiledQueue,),
        (CompiledRolledQueue,),
        (CompiledPickingQueue,),
    ],
    ids=lambda parts: "-".join(part.__name__ for part in parts if part),
)
def queue(request):
    return request.param[0](*request.param[1:])


def total_after(queue, moves):
    """It plays on a copy, in which an object of any other position is a stranger."""
    twin, moves = copy.deepcopy((queue, moves))
    for move in moves:
        twin.play(move)
    return twin.total


def in_order(queue, places):
    return [queue.wrapper(queue.pieces[at]) if queue.wrapper else queue.pieces[at] for at in places]


@pytest.mark.parametrize("simulations", [5, 400])
def test_lines_are_played_on_the_callers_position(queue, simulations):
    tree = playout.Tree(queue, seed=0)
    result = tree.search(simulations=simulations)
    assert total_after(queue, result.best.moves) == result.best.score
    assert total_after(queue, result.line) > total_after(queue, [result.move]) * (len(result.line) > 1)
    for answer in tree.top(3):
        assert total_after(queue, answer.moves) == answer.score


def test_a_solution_outlives_only_its_own_first_move(queue):
    tree = playout.Tree(queue, seed=0, start=in_order(queue, BEST_ORDER))
    for place, total in ((BEST_ORDER[0], BEST_TOTAL), (BEST_ORDER[-1], None)):
        (move,) = in_order(queue, [place])
        tree.advance(move)
        queue.play(move)
        best = tree.search(simulations=1).best
        assert total_after(queue, best.moves) == best.score
        assert best.score == total if total else best.score < BEST_TOTAL


def test_a_start_is_the_solution_that_was_meant(queue):
    result = playout.search(queue, simulations=1, seed=0, start=in_order(queue, BEST_ORDER))
    assert result.best.score == total_after(queue, result.best.moves) == BEST_TOTAL


def test_a_saved_solution_is_played_on_the_loaders_position(queue, tmp_path):
    tree = playout.Tree(queue, seed=0)
    found = tree.search(simulations=40).best.score
    tree.save(tmp_path / "tree")
    other = copy.deepcopy(queue)
    best = playout.Tree.load(tmp_path / "tree", other).search(simulations=1).best
    assert total_after(other, best.moves) == best.score >= found


def test_workers_keep_moves_apart(game):
    with ThreadPoolExecutor(2) as executor:
        result = playout.search(game, simulations=600, seed=0, executor=executor)
    assert len(result.moves) == len(WORTH)
    game.play(result.move)
    assert game.points == [9, 0]


def test_a_workers_solution_is_played_on_the_callers_position(queue):
    with ThreadPoolExecutor(2) as executor:
        result = playout.search(queue, simulations=2, executor=executor, start=in_order(queue, BEST_ORDER))
    assert total_after(queue, result.best.moves) == BEST_TOTAL


class SecretDraft(Draft):
    secret = 0

    def resample(self, player, rng):
        self.secret = rng.integers(1000)


@playout.compiled
class CompiledSecretDraft(SecretDraft):
    pass


def greedy(state):
    return max(state.left, key=lambda piece: WORTH[state.pieces.index(piece)])


@pytest.mark.parametrize(
    ("kind", "player"), [(SecretDraft, greedy), (CompiledSecretDraft, {"simulations": 2000})]
)
def test_players_of_a_hidden_game_make_the_moves_that_they_chose(kind, player):
    result = playout.match(kind(Soldier, None), player, greedy, games=2, opening=0, seed=0, workers=1)
    assert [one.scores for one in result.games] == [[6, -6]] * 2


def check_the_viewer_plays(game):
    play = Play(ViewerOptions(game, seconds=1e9), seed=0)
    for place in (1, 1):
        play.play(play.turn, place)
        play._engine_pane.grow(1000)
        play.seconds = 0
        play.work(0, threading.Event())
        play.describe()
    assert play.state.points == [2 + 4, 9 + 1]


def test_the_viewer_plays_the_moves_that_were_chosen(game):
    check_the_viewer_plays(game)


def test_the_viewer_plays_those_of_a_hidden_game():
    check_the_viewer_plays(CompiledSecretDraft(Soldier, None))


def test_the_viewer_shows_the_playout_that_was_scored(game):
    pane = Pane(playout.Tree(game, seed=0))
    for _ in range(8):
        trace = pane.session.trace()
        pane.reader.catch_up(pane.session.store)
        end = phases._replay(pane.reader, trace).boards[-1]
        assert [end.score(0), end.score(1)] == [*trace.scores]


class Recruits(Queue):
    def __init__(self):
        self.pieces, self.left, self.wrapper, self.total, self.player = [], [], None, 0, 0

    def moves(self):
        return self.left[:] or ["recruit"]

    def play(self, move):
        if self.pieces:
            super().play(move)
        else:
            super().__init__()

    def is_over(self):
        return bool(self.pieces) and not self.left


def test_a_saved_solution_with_new_objects_claims_only_what_its_moves_reach(tmp_path):
    tree = playout.Tree(Recruits(), seed=0)
    tree.search(simulations=30)
    tree.save(tmp_path / "tree")
    saved = session_of(playout.Tree.load(tmp_path / "tree", Recruits())).store.best
    assert saved.score == sum(turn * rank for turn, rank in enumerate(RANKS, 1))  # the first that looks alike


class Token:
    pass


@playout.compiled
class Bag(playout.Game):
    """The first token that is drawn scores its place in the row."""

    players = 1

    def __init__(self):
        self.row = [Token() for _ in range(6)]
        self.bag, self.drawn = set(self.row), []

    def moves(self):
        return self.bag

    def play(self, move):
        self.drawn.append(self.row.index(move))

    def is_over(self):
        return len(self.drawn) == 3

    def score(self, player):
        return self.drawn[0]


def test_look_alikes_from_a_set_are_not_mixed_up():
    for game in [Bag() for _ in range(6)]:
        with pytest.warns(InterpretedWarning, match="no fixed order"):
            assert playout.search(game, simulations=40, seed=0).move is game.row[5]
    with pytest.raises(playout.GameError, match="cannot tell them apart"):
        playout.search(Bag(), simulations=40, transpositions=True)
