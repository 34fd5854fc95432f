"""Go's informed playouts and priors, ownership, and the end of a game."""

import collections
import random

import numpy as np
import pytest
from go_positions import SlowGo, diagram, names, play, stones

import playout
from playout.games.go import Go, board, choose_move, dead_stones, ownership, tactics
from playout.games.go.grid import move_of, point_of


def replies(state, count=300):
    rng = playout.Rng(0)
    return collections.Counter(state.move_name(state.random_move(rng)) for _ in range(count))


def prior(state, name):
    return state.prior(state.parse_move(name))


def chosen(state, simulations=1000, **options):
    move = choose_move(state, playout.search(state, simulations=simulations, seed=0), **options)
    return "resign" if move is None else state.move_name(move)


def test_compiled_and_interpreted_agree():
    assert playout.check(Go(5, komi=0.5), games=2).compiled
    assert playout.check(Go(5, playouts="uniform"), games=2).compiled


def test_tactics_agree_with_counting_liberties():
    chance, twin, seen = random.Random(0), SlowGo(6), collections.Counter()
    for _ in range(6):
        state = Go(6)
        while not state.is_over():
            twin.board, twin.player = stones(state), state.player
            for move, stone in enumerate(twin.board):
                point = point_of(6, move)
                if stone is not None:
                    liberties = twin.liberties(twin.board, move)
                    found = {move_of(6, other) for other in board.two_liberties(state, point)}
                    assert found == (liberties if len(liberties) == 2 else {36})
                    assert board.has_one_liberty(board.liberties_at(state, point)) == (len(liberties) == 1)
                elif after := twin.after(move):
                    captures = after.count(None) >= twin.board.count(None)
                    expected = len(twin.liberties(after, move)) == 1 and not captures
                    assert tactics.is_self_atari(state, point, state.player + 1) == expected
                    seen[expected] += 1
            state.play(chance.choice(list(state.moves())))
    assert seen[True] > 100


@pytest.mark.parametrize(
    ("inside", "vital"),
    [("B6 C6 D6", "C6"), ("B6 C6 C5", "C6"), ("B6 C6 D6 C5", "C6"), ("B6 C6 D6 C5 D5", "C6"),
     ("C6 B5 C5 D5 C4", "C5"), ("C6 D6 B5 C5 D5 C4", "C5"),
     ("B6 C6", None), ("B6 C6 D6 E6", None), ("B6 C6 C5 D5", None), ("B6 C6 D6 B5 C5 D5", None)],
)  # fmt: skip
def test_the_vital_points_of_eye_spaces(inside, vital):
    state = Go(7)
    space = [state.parse_move(name) for name in inside.split()]
    state.set_up(white=set(range(49)) - set(space))
    found = tactics.vital_point(state, point_of(7, space[0]), 2)
    assert state.move_name(move_of(7, found)) == (vital or "pass")
    state.set_up(black=space[1:], empty=[48])
    assert tactics.makes_dead_shape(state, point_of(7, space[0]), 1) == (bool(vital) or len(space) == 2)


def test_playouts_answer_the_last_move():
    atari = play(Go(9), "E5 E6 A1 D5 A9 E4")
    assert replies(atari)["F5"] > 240
    self_atari = play(Go(9), "E6 A1 D5 A9 E4 E5")
    assert replies(self_atari)["F5"] > 200
    attachment = play(Go(9), "E5 F5")
    assert {name for name, _ in replies(attachment).most_common(4)} == {"E6", "E4", "F6", "F4"}


LADDER = """
    . . . . . . . . .
    . . . . . . . . .
    . . . . . . . . .
    . . . . . . . . .
    . . . . . . . . .
    . . O . . . . . .
    . O X . . . . . .
    . . O O . . . . .
    . . . . . . . . .
"""


def test_priors_read_ladders():
    state = diagram(LADDER)
    assert prior(state, "D3") < prior(state, "F6")
    state.set_up(black=[state.parse_move("G7"), state.parse_move("H7")])
    assert prior(state, "D3") > 2 * prior(state, "F6")


@pytest.mark.parametrize("size", [9, 19])
def test_a_lost_ladder_is_not_among_the_likeliest_moves_however_far_it_has_run(size):
    state = play(Go(size), "C3 B3 A9 C2 B9 D2 A8")
    for atari, escape in [("C4", "D3"), ("E3", "D4"), ("D5", "E4"), ("F4", "E5")]:
        play(state, atari)
        assert sum(state.prior(move) > prior(state, escape) for move in state.moves()) > 10
        play(state, escape)


SEKI = """
    . X X X . O X . .
    O O O O O O X . .
    X X X X X X X . .
    . . . . . . X X X
    X X X X X X X O O
    O O O O O O O O .
    . . . O . . . O .
    . . . O . . . O .
    . . . O . . . O .
"""


def test_playouts_leave_a_seki_alone():
    state = diagram(SEKI)
    owned = ownership(state)
    assert min(owned[1:4]) > 0.9
    assert max(owned[9:15]) < -0.9
    assert abs(owned[0]) + abs(owned[4]) < 0.2
    assert dead_stones(state) == []


# Black has 45 points and White 36, once a dead stone of each is taken off.
FINISHED = """
    . . X . X O . O .
    . . X . X O . O .
    X X X X X O O O O
    . . . . X O . . .
    . O . . X O . X .
    . . . . X O . . .
    X X X X X O O O O
    . . X . X O . O .
    . . X . X O . O .
"""


@pytest.mark.parametrize("playouts", ["informed", "uniform"])
def test_ownership_and_dead_stones(playouts):
    state = play(diagram(FINISHED, playouts=playouts), "pass pass")
    before, owned = state.copy(), ownership(state, playouts=300, seed=4)
    assert owned == pytest.approx([1 if move % 9 < 5 else -1 for move in range(81)], abs=0.3)
    assert names(state, dead_stones(state)) == {"B5", "H5"}
    assert state == before
    assert owned == ownership(state, playouts=300, seed=4)
    assert ownership(Go(9), seed=1) != ownership(Go(9), seed=2)


def test_ownership_counts_exactly():
    state = Go(19)
    eyes = [0, 2, 358, 360]
    state.set_up(black=set(range(190)) - set(eyes), white=set(range(190, 361)) - set(eyes))
    assert ownership(state, playouts=130) == [1] * 190 + [-1] * 171
    with pytest.raises(ValueError, match="playouts must be"):
        ownership(state, playouts=0)
    with pytest.raises(TypeError, match="position of Go"):
        dead_stones("board")


def test_it_passes_when_it_wins_by_both_counts():
    assert chosen(play(diagram(FINISHED, player=1, komi=0.5), "pass")) == "pass"
    clean = diagram(FINISHED)
    clean.set_up(empty=[37, 43])
    assert chosen(clean) == "pass"


@pytest.mark.parametrize(("capture_dead", "needed"), [(False, 2), (True, 4)])
def test_it_captures_what_it_must_while_the_opponent_passes(capture_dead, needed):
    """As the board stands Black loses by 1.5, since a dead stone makes the region around it neutral."""
    state, played = diagram(FINISHED, player=1), []
    assert state.margin() == -1.5
    while not state.is_over():
        played.append("pass" if state.player else chosen(state, capture_dead=capture_dead))
        play(state, played[-1])
    assert len(set(played) & {"B6", "A5", "C5", "B4"}) == needed == len(played) / 2 - 1
    assert state.margin() > 0


def test_it_plays_on_after_an_early_pass():
    state = play(Go(9), "E5 pass")
    assert playout.search(state, simulations=5000, seed=0).proven == 1
    assert chosen(state, 5000) not in ("pass", "resign")


def test_it_resigns_only_lost_games():
    assert chosen(diagram(FINISHED, komi=30)) == "resign"
    assert chosen(diagram(FINISHED, komi=30), resign=False) == "pass"
    assert chosen(Go(9, handicap=9)) not in ("pass", "resign")
    with pytest.raises(ValueError, match="search of this position"):
        choose_move(diagram(FINISHED), playout.search(Go(9), simulations=1, seed=0))


def test_it_kills_and_lives():
    position = """
        . . . O X . . . .
        O O O O X . . . .
        X X X X X . X . .
        . . . . X . . . .
        X X X X X X X X X
        O O O O O O O O O
        . . O . . . O . .
        . . O . . . O . .
        . . O . . . O . .
    """
    assert chosen(diagram(position, komi=0.5)) == chosen(diagram(position, player=1, komi=0.5)) == "B9"


def test_features_are_seen_by_the_player_to_move_and_compile():
    state = play(Go(5, komi=2.5), "A5 B5 C3")
    planes = state.features()
    assert (planes.shape, planes.dtype) == ((12, 5, 5), np.float32)
    marked = [names(state, np.flatnonzero(plane).tolist()) for plane in planes[:9]]
    assert marked[:6] == [set(), {"B5"}, set(), {"A5"}, set(), {"C3"}]
    assert marked[6:] == [names(state, state.moves()) - {"pass"}, {"C3"}, {"B5"}]
    assert [set(plane.flat) for plane in planes[9:]] == [{0}, {0.5}, {1}]
    assert play(state.copy(), "pass").features()[9:, 0, 0].tolist() == [1, -0.5, 1]
    assert [state.move_index(move) for move in Go(5).moves()] == list(range(26))

    @playout.compiled
    class Summed(board.Board):
        features = Go.features

        def moves(self):
            return [0]

        def play(self, move):
            self.passes = 2

        def score(self, player):
            planes = self.features()
            return planes[1, 0, 1] + 2 * planes[5, 2, 2] + 4 * planes[3, 0, 0] + 8 * planes[0, 0, 0]

    summed = Summed()
    summed.__dict__ = state.copy().__dict__
    assert playout.search(summed, simulations=1, seed=0).value == 7


def test_drawings():
    state = play(Go(5), "C3 E5")
    assert str(state).splitlines() == [
        " 5 . . . .(O)", " 4 . . . . .", " 3 . . X . .", " 2 . . . . .", " 1 . . . . .", "   A B C D E",
    ]  # fmt: skip
    assert state._repr_svg_().count("<circle") == 3
    owned = diagram(FINISHED).detailed_picture()
    assert owned._repr_svg_().count("<rect") == 1 + stones(diagram(FINISHED)).count(None) + 2
