"""Which stones come off the board at the end of a game of Go."""

import random

import pytest
from go_positions import SlowGo, diagram, names, play

from playout.games import Go
from playout.games.go import dead_stones
from playout.games.go.bitboards import as_bits
from playout.games.go.capture_solver import CaptureSolver
from playout.games.go.grid import point_of

# The top of a board on which all else is settled. Dead stones are in lower case.
CORNERS = {
    "five on the second line": "......... OxxxxxO.. OOOOOOO..",
    "six on the second line": "......... OxxxxxxO. OOOOOOOO.",
    "six from the corner": "......... XXXXXXO.. OOOOOOO..",
    "four from the corner": "......... xxxxO.... OOOOO....",
    "the square four": "..xO..... ..xO..... xxxO..... OOOO.....",
    "the straight four": "....XO... XXXXXO... OOOOOO...",
    "the rectangular six": "OX...XO.. OX...XO.. OXXXXXO.. OOOOOOO..",
    "the bulky five": ".O.xO.... ..xxO.... xxxOO.... OOOO.....",
    "a false eye": ".x.x.O... xxxOOO... OOOO.....",
    "three that can become a pyramid": "OO.xO.... xOxxO.... x.xOO.... xxxO..... OOOO.....",
    "a seki around three": ".OOO.XO.. XXXXXXO.. OOOOOOO..",
    "a seki with an eye each": ".O.X.XO.. OOOXXXO.. XXXOOOOOO ..XXXXXXO X.X.X.XOO XXXXXXXO.",
    "a seki with a stone to throw in": ".X.XO.... OOXXO.... .XXOO.... XXOO..... OOO......",
    "a seki of two lone stones": ".OXXXO... O.X.XO... XXXXXO... OOOOOO...",
    "a bent four, which takes a ko to kill": "OOO.XO... .XXXXO... XXOOOO... OOO......",
}


@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize("name", CORNERS)
def test_shapes_from_the_books(name, swapped):
    top = CORNERS[name].split()
    rows = [*top, *["O........"] * (6 - len(top)), "OOOOOOOOO", "XXXXXXXXX", ".X..X..X."]
    marks = "".join(rows)
    if swapped:
        marks = "".join(map("".join, zip(*rows, strict=True)))[::-1].translate(str.maketrans("XOxo", "OXox"))
    state = play(diagram(" ".join(marks.upper()), player=swapped * 1), "pass pass")
    expected = [move for move, mark in enumerate(marks) if mark in "xo"]
    assert names(state, dead_stones(state)) == names(state, expected)


@pytest.mark.parametrize("handicap", [0, 9])
def test_nothing_is_dead_in_the_opening(handicap):
    assert dead_stones(play(Go(13, handicap=handicap), "C6 L8 F3")) == []


def capturable(start, stone, space, favours_attacker):
    """By every line of play, from the captures backwards. White attacks, and the solver's rules hold."""
    rules, following = SlowGo(5), {}
    waiting = [root := (start, None, favours_attacker)]
    while waiting:
        board, forbidden, attacking = position = waiting.pop()
        if position in following or board[stone] is None:
            continue
        following[position] = [(board, None, not attacking)]
        rules.board, rules.player = board, int(attacking)
        for move in space:
            if board[move] is None and (after := rules.after(move)) not in (None, forbidden):
                following[position].append(
                    (after, board if favours_attacker or not attacking else None, not attacking)
                )
        waiting += following[position]
    won, count = set(), -1
    while count < len(won):
        count = len(won)
        for position, successors in following.items():
            if (any if position[2] else all)(after in won or after[0][stone] is None for after in successors):
                won.add(position)
    return root in won


def test_the_solver_agrees_with_playing_out_every_line():
    rng, verdicts = random.Random(0), []
    # Black's chain encloses five points, and White's encloses that and keeps its liberties.
    board = [{"X": 0, "O": 1, ".": None}[mark] for mark in "...XO..XXOXXXOOOOOO......"]
    space = [move for move in range(13) if board[move] != 1]
    while len(verdicts) < 60:
        for move in (0, 1, 2, 5, 6):
            board[move] = rng.choice([None, None, 0, 1, 1])
        if not all(SlowGo(5).liberties(board, move) for move in space if board[move] is not None):
            continue
        black, white = ([at for at in range(25) if board[at] == player] for player in (0, 1))
        sets = [as_bits(point_of(5, move) for move in moves) for moves in ([3], space, white, black)]
        for favours_attacker in (False, True):
            verdicts.append(CaptureSolver(*sets, favours_attacker=favours_attacker).can_capture(10**5))
            assert verdicts[-1] == capturable(tuple(board), 3, space, favours_attacker), board
    assert 10 < sum(verdicts) < 50
    assert CaptureSolver(*sets, favours_attacker=True).can_capture(0) is None
