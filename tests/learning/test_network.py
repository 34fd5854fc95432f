"""The network's arithmetic against NumPy, and its inputs against the interpreter."""

import dataclasses
import enum

import numpy as np
import pytest

import playout
from playout.contract.inputs import InputForm, Reading
from playout.contract.objective import NO_HORIZON, Objective
from playout.contract.validation import traits_of
from playout.cursors.compiled import inputs
from playout.cursors.compiled.rules import CompiledRules
from playout.engine.driver.kernel import native
from playout.engine.driver.weights import Guide, Reader, Scaling, Weights, Words, reserved_rows
from playout.engine.network import layers
from playout.engine.network.layers import FIRST_UNIT, LEAK, UNITS, Rates, Sample, head_size
from playout.games import TicTacToe
from playout.learning.survey import survey
from playout.native.structs import address_of, read

PLAYERS, WIDTH, SIDE = 3, 128, 1
SCALING = Scaling(0.5, 2.0, -1e300, 1e300)


def machine_for(game):
    return CompiledRules(game, traits_of(game), Objective(0, 1.0, NO_HORIZON), for_model=True).walker(0)


def random_weights(rng):
    rows = reserved_rows(PLAYERS) + 20
    table, heads = (
        0.2 * rng.standard_normal((rows, WIDTH)),
        rng.standard_normal((PLAYERS + 1, head_size(PLAYERS))),
    )
    return Weights(Words(np.arange(rows), PLAYERS, rows), table, 0.2 * heads, False, SCALING)


def loss(table, heads, rows, targets, moves, shares, move_weight):
    wide = np.maximum(table[rows].sum(axis=0), 0)
    units = table[FIRST_UNIT + SIDE * UNITS :][:UNITS] @ wide + heads[SIDE, :UNITS]
    outputs = heads[SIDE, UNITS:].reshape(PLAYERS, UNITS + 1) @ [*np.maximum(units, LEAK * units), 1]
    logits = table[moves] @ wide
    entropy = -shares @ (logits - np.log(np.exp(logits).sum()))
    return ((outputs - (targets - SCALING.mean) / SCALING.scale) ** 2).sum() / 2 + move_weight * entropy


@pytest.mark.parametrize("seed", range(3))
def test_a_step_of_learning_follows_the_numerical_gradient(seed):
    rng, first = np.random.default_rng(seed), reserved_rows(PLAYERS)
    weights = random_weights(rng)
    rows, moves = np.array([1, first, first + 3, first + 3, first + 7]), first + np.array([10, 11, 15])
    targets, shares = 0.5 + 0.2 * rng.standard_normal(PLAYERS), rng.dirichlet(np.ones(3))
    before = [weights.table.astype(float), weights.heads.copy()]
    sample, rates = Sample(side=SIDE, count=len(rows), moves=len(moves)), Rates(0.25, 0.25, 0.25, 0.3)
    sample.rows, sample.move_rows, sample.targets, sample.shares = (
        array.ctypes.data for array in (rows, moves, targets, shares)
    )
    reader = Reader(Guide(weights, Reading({})), (machine := machine_for(TicTacToe())).cursor)
    native(layers.learn)(address_of(reader.numbers), address_of(sample), address_of(rates))
    assert machine.cursor.inputs
    for old, new in zip(before, (weights.table, weights.heads), strict=True):
        gradient = np.zeros_like(old)
        for at in np.ndindex(old.shape):
            ends, kept = [], old[at]
            for step in (1e-6, -1e-6) if at[1] % 5 == seed else ():
                old[at] = kept + step
                ends.append(loss(*before, rows, targets, moves, shares, 0.3))
            gradient[at], old[at] = (ends[0] - ends[1]) / 2e-6 if ends else 0, kept
        assert np.abs(gradient).max() > 0.01
        assert (old - new)[:, seed::5] == pytest.approx(0.25 * gradient[:, seed::5], abs=1e-4)


class Colour(enum.Enum):
    RED, BLUE = "red", "blue"


@dataclasses.dataclass
class Pawn:
    colour: Colour
    steps: int
    owner: object


@playout.compiled
class Attic(playout.Game):
    """It holds a little of everything, and each move changes one thing."""

    def __init__(self):
        self.cells, self.text, self.seen, self.owners = [[0, None], [None, 1]], "." * 12, set(), {}
        self.pawns = [Pawn(Colour.RED, 0, self), Pawn(Colour.BLUE, 0, self)]
        self.bits, self.level, self.array, self.square = 1 << 70, 0.3, np.zeros((2, 3), np.int8), (0, 0)
        self.history, self.hand, self.piles = [], [*range(100, 130)], [[], [], []]
        self.table, self.debt = [[row * column for row in range(9)] for column in range(9)], -100

    def moves(self):
        return range(12)

    def play(self, move):
        turn = len(self.history)
        self.history.append(move)
        if move == 0:
            self.cells[0][1] = 0 if self.cells[0][1] is None else None
        elif move == 1:
            self.seen.add((turn, "a"))
        elif move == 2:
            self.owners[turn] = 0
        elif move == 3:
            self.pawns[1].steps += 1
        elif move == 4:
            self.bits |= 1 << 5 * turn
        elif move == 5:
            self.level *= 1.7
        elif move == 6:
            self.array[1, turn % 3] += 1
        elif move == 7:
            self.square = (self.square[1] + 1, self.square[0])
        elif move == 8:
            self.hand.pop(turn)
        elif move == 9:
            self.piles[turn % 3].append(turn % 2)
        elif move == 10:
            self.debt -= 1
        self.text = self.text[:turn] + "abcdefghijkl"[move] + self.text[turn + 1 :]

    def is_over(self):
        return len(self.history) == 12

    def score(self, player):
        return 0


def test_the_survey_tells_the_kinds_of_lists_and_texts_apart():
    found = sorted(survey(Attic()).forms.values())
    assert found == [
        InputForm.SKIPPED,
        InputForm.SKIPPED,
        InputForm.STACK,
        InputForm.BAG,
        InputForm.HISTORY,
        InputForm.SPELLED,
    ]


def test_every_part_of_a_position_gives_tokens_and_the_interpreter_gives_the_same():
    machine, forms = machine_for(Attic()), survey(Attic()).forms
    # Without the text and the history, which tell every move apart on their own.
    forms |= {
        path: InputForm.SKIPPED
        for path, form in forms.items()
        if form in (InputForm.SPELLED, InputForm.HISTORY)
    }
    reader = Reader(Guide(random_weights(np.random.default_rng(0)), Reading(forms)), machine.cursor)
    cursor, found = machine.cursor, set()

    def tokens():
        return tuple(sorted(read(reader.inputs.tokens, reader.inputs.count)))

    for move in range(12):
        cursor.trail[0], cursor.length, cursor.played = move, 1, -1
        assert machine.call("play_out")
        compiled, state = tokens(), Attic()
        state.play(move)
        inputs.report_inputs(state, cursor, machine.build.facts)
        assert compiled == tokens()
        found.add(compiled)
    assert (len(found), machine.usage.simulations) == (12, 0)
