"""What informed playouts and priors know."""

import functools

import pytest
from test_boards import after

import playout
from playout.games import Gomoku, Hex, Othello, _gomoku_shapes


def replies(state, draws=60):
    rng = playout.Rng(1)
    return [state.move_name(state.random_move(rng)) for _ in range(draws)]


def favourite(state):
    return state.move_name(max(state.moves(), key=state.prior))


def test_othello_takes_a_corner_and_avoids_giving_one():
    state = after(Othello(), "d3 c3 b3")
    assert "b2" in map(state.move_name, state.moves())
    assert replies(state).count("b2") < 3
    assert state.move_name(min(state.moves(), key=state.prior)) == "b2"
    after(state, "b2 f5 a3")
    assert replies(state).count("a1") > 50
    assert favourite(state) == "a1"


@pytest.mark.parametrize(
    ("names", "reply"),
    [
        ("e5 a11 f6 f5", "e6"),
        ("e5 a11 f6 e6", "f5"),
        ("e2 e1", "f1"),
        ("e10 e11", "d11"),
        ("k1 b5 a5", "a6"),
        ("a1 j5 k4", "k5"),
    ],
)
def test_hex_keeps_its_bridges(names, reply):
    state = after(Hex(), names)
    assert set(replies(state)) == {reply}
    assert favourite(state) == reply


@pytest.mark.parametrize("size", [2, 4])
def test_small_hex_boards_with_a_swap_keep_the_contract(size):
    report = playout.check(Hex(size, swap=True), games=30)
    assert report.compiled
    assert report.longest <= size * size + 1


@pytest.mark.parametrize(
    ("names", "best"),
    [
        ("h8 a1 i8 a2 j8 a3 k8 a4", {"g8", "l8"}),  # a win comes before a block
        ("h8 g8 i8 a2 j8 a3 k8", {"l8"}),
        ("h8 c3 i9 c4 j10 c5", {"g7", "k11"}),  # an open four comes before stopping one
        ("h8 a1 i7 a15 k5", {"j6"}),
    ],
)
def test_gomoku_answers_threats_in_order(names, best):
    state = after(Gomoku(), names)
    assert sum(reply in best for reply in replies(state)) >= 58
    assert favourite(state) in best


@functools.cache
def shape_by_definition(line):
    """`line` is nine cells, with a stone of ours (x) in the middle."""
    if "xxxxx" in line:
        return _gomoku_shapes.FIVE
    if not any(
        "o" not in line[start : start + 5] and line[start : start + 5].count("x") > 1 for start in range(5)
    ):
        return _gomoku_shapes.NOTHING
    later = [shape_by_definition(line[:at] + "x" + line[at + 1 :]) for at in range(9) if line[at] == "."]
    if wins := later.count(_gomoku_shapes.FIVE):
        return _gomoku_shapes.OPEN_FOUR if wins > 1 else _gomoku_shapes.FOUR
    return max(later) - 2


def test_gomoku_keeps_its_shapes_up_to_date():
    def cell(row, column, player):
        owner = state.owner(15 * row + column) if 0 <= row < 15 and 0 <= column < 15 else 2
        return "." if owner < 0 else "x" if owner == player else "o"

    for seed in range(4):
        state, rng = Gomoku(), playout.Rng(seed)
        while not state.is_over():
            moves = list(state.moves())
            state.play(moves[rng.integers(len(moves))] if seed % 2 else state.random_move(rng))
        for player in range(2):
            assert sum(state.row_weights[player]) == sum(
                state.weights[player][point] for point in state.moves()
            )
            for point in state.moves():
                row, column = divmod(point, 15)
                for direction, (down, right) in enumerate(((0, 1), (1, 0), (1, -1), (1, 1))):
                    line = "".join(
                        cell(row + n * down, column + n * right, player) if n else "x" for n in range(-4, 5)
                    )
                    assert state.shapes[player][point] >> 3 * direction & 7 == shape_by_definition(line)


@pytest.mark.parametrize("game", [Othello, Hex, Gomoku])
def test_informed_beats_uniform_on_equal_simulations(game):
    wins = 0
    for seed in range(4):
        states, seat = [game(), game(playouts="uniform")], seed % 2
        while not states[0].is_over():
            move = playout.search(states[states[0].player != seat], simulations=300, seed=seed).move
            for state in states:
                state.play(move)
        wins += states[0].score(seat) > 0
    assert wins >= 3
