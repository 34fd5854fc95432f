"""The rules of Othello, Hex and Gomoku, against OpenSpiel and published figures."""

import collections
import pickle
import random
import statistics

import pyspiel
import pytest
from test_games import sequence_counts

import playout
from playout.contract.objective import Objective
from playout.contract.traits import traits_of
from playout.cursors.compiled.rules import CompiledRules
from playout.games import Gomoku, Hex, Othello
from playout.native import structs

GAMES = [Othello, Hex, Gomoku]


def after(state, names):
    for name in names.split():
        state.play(state.parse_move(name))
    return state


class CompiledRun:
    """A game's machine code, without a search around it."""

    def __init__(self, state):
        self.rules = CompiledRules(state, traits_of(state), Objective())
        self.walker = self.rules.walker(1)
        self.cursor, self.address = self.walker.cursor, self.walker.cursor.context
        self.describe, self.play_out = (
            self.rules.build.library.function(name, 1) for name in ("describe", "play_out")
        )

    def playout(self):
        """Its moves, who made them, and the scores."""
        cursor = self.cursor
        cursor.length, cursor.played = 0, -1
        assert self.play_out(self.address)
        length, cursor.played = cursor.length, -1
        return (
            structs.read(cursor.trail, length),
            structs.read(cursor.movers, length),
            structs.read(cursor.scores, 2),
        )

    def moves_at(self, ply):
        self.cursor.length = ply
        assert self.describe(self.address)
        return structs.read(self.cursor.moves, self.cursor.count)


@pytest.mark.parametrize(
    ("state", "peer", "games", "length"),
    [
        (Othello(playouts="uniform"), "othello", 1000, 60.4),
        (Hex(playouts="uniform"), "hex", 1000, 107.5),
        (Gomoku(playouts="uniform"), "gomoku", 1000, 109),
        (Hex(3, swap=True, playouts="uniform"), "hex(board_size=3,swap=true)", 2000, None),
        (Hex(26, playouts="uniform"), "hex(board_size=26)", 20, None),
        (Othello(), "othello", 200, None),
        (Hex(swap=True), "hex(swap=true)", 200, None),
        (Gomoku(), "gomoku", 200, None),
    ],
    ids=lambda value: getattr(value, "informed", value),
)
def test_compiled_playouts_agree_with_open_spiel(state, peer, games, length):
    run, game, lengths = CompiledRun(state), pyspiel.load_game(peer), []
    for number in range(games):
        moves, movers, scores = run.playout()
        theirs = game.new_initial_state()
        for ply, move in enumerate(moves):
            assert theirs.current_player() == movers[ply]
            # Where any free cell is legal, long lists of them are compared in a tenth of the games.
            if peer == "othello" or number % 10 == 0:
                assert run.moves_at(ply) == theirs.legal_actions()
            theirs.apply_action_with_legality_check(move)
        assert theirs.is_terminal()
        assert theirs.returns() == scores
        lengths.append(len(moves))
    if length:
        error = statistics.stdev(lengths) / games**0.5
        assert statistics.mean(lengths) == pytest.approx(length, abs=3 * error + 0.1)


@pytest.mark.parametrize(
    "state", [game(playouts=playouts) for game in GAMES for playouts in ("informed", "uniform")], ids=type
)
def test_the_interpreter_agrees_with_the_compiled_run(state):
    assert playout.check(state, games=1).compiled


def test_othello_counts():
    counts = [count for _, count in sequence_counts(Othello(), 6)]
    assert counts == [4, 12, 56, 244, 1396, 8200]


@playout.compiled
class CountingOthello(Othello):
    """Its evaluation is the number of sequences of `plies` moves from here."""

    score_range, zero_sum = None, False

    def __init__(self, plies):
        super().__init__()
        self.plies = plies

    def sequences(self, plies):
        total = 0
        if not self.is_over():
            for move in self.moves():
                if plies == 1:
                    total += 1
                else:
                    later = self.copy()
                    later.play(move)
                    total += later.sequences(plies - 1)
        return total

    def evaluate(self, player):
        return self.sequences(self.plies)


@pytest.mark.parametrize(("plies", "count"), [(7, 55_092), (8, 390_216), (9, 3_005_288)])
def test_deep_othello_counts(plies, count):
    assert CompiledRun(CountingOthello(plies)).playout()[2][0] == count


def test_othello_passes_and_ends():
    state = after(Othello(), "d3 c3 b3 b2 f5 a3 a1 c1")
    assert [state.move_name(move) for move in state.moves()] == ["pass"]
    assert not state.is_over()
    wipe_out = after(Othello(), "e6 f4 e3 f6 g5 d6 e7 f5 c5")
    assert wipe_out.is_over()
    assert (wipe_out.score(0), wipe_out.score(1)) == (1, -1)


def test_a_swap_mirrors_the_stone_and_is_offered_once():
    state = after(Hex(3, swap=True), "c1 swap")
    assert [line.split() for line in str(state).splitlines()[1:4]] == [[*"1..."], [*"2..."], [*"3O.."]]
    assert state.player == 0
    for state in (Hex(3, swap=True), after(Hex(3), "a1"), after(Hex(3, swap=True), "a1 swap b2")):
        with pytest.raises(ValueError, match="not a legal move"):
            state.parse_move("swap")


def test_small_hex_is_solved():
    result = playout.search(Hex(3), simulations=100_000, seed=1)
    assert result.proven == 1
    assert Hex(3).move_name(result.move) in ("c1", "a2", "b2", "c2", "a3")
    assert playout.search(Hex(3, swap=True), simulations=100_000, seed=1).proven == -1


@pytest.mark.parametrize("playouts", ["informed", "uniform"])
def test_gomoku_counts_six_but_no_line_round_the_edge(playouts):
    six = after(Gomoku(playouts=playouts), "a1 a9 b1 c9 c1 e9 e1 g9 f1 i9 d1")
    assert (six.is_over(), six.score(0)) == (True, 1)
    assert not after(Gomoku(playouts=playouts), "m8 a1 n8 c1 o8 e1 a7 g1 b7").is_over()


@pytest.mark.parametrize("playouts", ["informed", "uniform"])
def test_a_full_gomoku_board_is_a_draw(playouts):
    state, rng = Gomoku(playouts=playouts), playout.Rng(0)
    colours = [
        [point for point in range(225) if (point % 15 // 2 + point // 15) % 2 == side] for side in (0, 1)
    ]
    while not state.is_over():
        assert state.random_move(rng) in state.moves()
        state.play(colours[state.player].pop())
    assert colours == [[], []]
    assert (state.score(0), state.score(1)) == (0, 0)


@pytest.mark.parametrize(
    ("state", "names"),
    [
        (Othello(playouts="uniform"), "d3 c3 b3 b2 f5 a3"),
        (Hex(4, playouts="uniform"), "b2 a4 c3 c2"),
        (Hex(3, swap=True, playouts="uniform"), "b2"),
        (Gomoku(playouts="uniform"), "h8 a1 h9 a2 h10 a3 h11"),
    ],
    ids=["othello", "hex", "swap", "gomoku"],
)
def test_uniform_games_know_nothing(state, names):
    after(state, names)
    moves, rng = list(state.moves()), playout.Rng(1)
    counts = collections.Counter(state.random_move(rng) for _ in range(200 * len(moves)))
    assert sorted(counts) == moves
    assert 140 < min(counts.values()) <= max(counts.values()) < 260
    assert "prior" not in traits_of(state).hooks
    assert getattr(state, "selection", None) is None


@pytest.mark.parametrize("game", GAMES)
def test_uniform_games_can_be_pickled_and_subclassed(game):
    state = game(playouts="uniform")
    assert isinstance(state, game)
    assert pickle.loads(pickle.dumps(state)) == state == state.copy()
    mine = type("Mine", (game,), {})(playouts="uniform")
    assert type(mine).__name__ == "Mine"
    assert {mine.prior(move) for move in mine.moves()} == {1}


@pytest.mark.parametrize("game", [Hex, Gomoku])
def test_the_order_of_moves_does_not_change_the_key(game):
    key = after(game(), "a1 b2 c3").key()
    assert after(game(), "c3 b2 a1").key() == key != after(game(), "b2 a1 c3").key()


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        *[
            (lambda game=game: game(playouts="smart"), ValueError, "'informed' or 'uniform'")
            for game in GAMES
        ],
        (lambda: Hex(1), ValueError, "from 2 to 26, not 1"),
        (lambda: Hex(size=27), ValueError, "from 2 to 26, not 27"),
        (lambda: Hex(size=7.5), TypeError, "whole number"),
        (lambda: Hex(size="7"), TypeError, "whole number"),
        (lambda: Hex(swap="no"), TypeError, "True or False"),
    ],
)
def test_bad_options(make, error, words):
    with pytest.raises(error, match=words):
        make()


def test_moves_are_named_as_players_write_them():
    assert [Othello().move_name(move) for move in Othello().moves()] == ["d3", "c4", "f5", "e6"]
    assert [Hex().parse_move(name) for name in ("a1", "K1", "i2", "k11")] == [0, 10, 19, 120]
    assert [Gomoku().parse_move(name) for name in ("a15", "H8", "i8", "o1")] == [0, 112, 113, 224]


@pytest.mark.parametrize("game", GAMES)
def test_every_cell_has_a_target_of_its_own_under_its_stone(game):
    state, rng = game(), random.Random(0)
    for _ in range(20):
        move, seat = rng.choice(list(state.moves())), state.player
        x, y, width, height = dict(state.picture()._targets)[move]
        state.play(move)
        stone = playout.Picture(1, 1)
        stone.circle(0, 0, 1, color=seat)
        inside = [
            shape["fill"]
            for tag, shape, _ in state.picture()._shapes
            if tag == "circle"
            and shape["r"] > 0.3
            and x < shape["cx"] < x + width
            and y < shape["cy"] < y + height
        ]
        assert inside == [stone._shapes[0][1]["fill"]]


@pytest.mark.parametrize("playouts", ["informed", "uniform"])
@pytest.mark.parametrize("game", [Hex, Gomoku])
def test_the_same_stones_are_equal_in_any_order(game, playouts):
    def played(moves):
        state = game(playouts=playouts)
        for move in moves:
            state.play(move)
        return state

    rng = random.Random(0)
    for _ in range(20):
        moves = rng.sample(range(60), 8)
        other = moves[:]
        other[::2], other[1::2] = rng.sample(moves[::2], 4), rng.sample(moves[1::2], 4)
        assert played(moves) == played(other) != played(moves[::-1])
