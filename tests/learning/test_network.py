"""The network's arithmetic against NumPy, and its inputs against the interpreter."""

import ctypes
import dataclasses
import enum
import random

import numpy as np
import pytest
from learned import first_values, machine_for, new_trainer, outputs_of, trained, value_from_scratch
from toys import after

import playout
from playout.contract.inputs import InputForm, Reading, joined
from playout.cursors.compiled import inputs
from playout.engine.driver.kernel import native
from playout.engine.driver.weights import Guide, Reader, Scaling, TokenRows, Weights, reserved_rows
from playout.engine.network import descent
from playout.engine.network.layout import head_size
from playout.engine.network.samples import WHOLE_SHARE, moves_of, rows_of, sample_at, shares_of, targets_of
from playout.games import ConnectFour, Game2048, Othello, Pig
from playout.learning import parameters
from playout.learning.model import Tuning
from playout.learning.survey import survey
from playout.native.structs import address_of, read, write
from playout.native.vectors import ONE

PLAYERS, WIDTH, SIDE = 3, 128, 1
SCALING = Scaling(0.5, 2.0, -1e300, 1e300)


def loss(table, heads, rows, targets, moves, shares, move_weight):
    wide, outputs = outputs_of(table, heads, rows, SIDE)
    logits = table[moves] @ wide
    entropy = -shares @ (logits - np.log(np.exp(logits).sum()))
    return ((outputs - (targets - SCALING.mean) / SCALING.scale) ** 2).sum() / 2 + move_weight * entropy


def array_at(address, shape, dtype):
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return np.frombuffer((ctypes.c_char * size).from_address(address), dtype).reshape(shape)


def bench(rng):
    """A trainer of two learners with random weights that need no rounding, and its table and heads."""
    own = new_trainer(Pig(players=PLAYERS, goal=5), learners=2)
    size = own._weights.token_rows.record.size
    own._parameters.table[:size] = np.rint(0.2 * ONE * rng.standard_normal((size, WIDTH))) / ONE
    own._weights.round_rows(0, own._parameters.table[:size])
    own._weights.heads[:] = 0.2 * rng.standard_normal(own._weights.heads.shape)
    own._weights.rescale(SCALING)
    return own, own._parameters.table[:size], own._weights.heads


def add_slopes(own, learner, rows, targets, moves, shares):
    ring = learner.player.ring
    sample = sample_at(ring, 0)
    sample.side, sample.count, sample.moves = SIDE, len(rows), len(moves)
    write(targets_of(sample), [*targets])
    for place, numbers in ((rows_of, rows), (moves_of, moves), (shares_of, np.rint(WHOLE_SHARE * shares))):
        array_at(place(ring, sample), len(numbers), np.uint16)[:] = numbers
    records = own._descent, learner.slopes, learner.player.activations, ring, sample
    native(descent.add_slopes)(*map(address_of, records))
    shape = own._weights.token_rows.record.size, WIDTH
    heads = array_at(address_of(learner.slopes.heads), own._weights.heads.shape, np.float64)
    return array_at(learner.slopes.table, shape, np.float32).copy(), heads.copy()


def lesson(rng):
    first = reserved_rows(PLAYERS)
    rows, moves = np.array([1, first, first + 3, first + 3, first + 7]), first + np.array([10, 11, 15])
    return rows, 0.5 + 0.2 * rng.standard_normal(PLAYERS), moves, rng.dirichlet(np.ones(3))


@pytest.mark.parametrize("seed", range(3))
def test_the_slopes_are_those_of_the_numerical_gradient(seed):
    own, table, heads = bench(rng := np.random.default_rng(seed))
    sample, weights = lesson(rng), [table.astype(float), heads.copy()]
    is_bent = table[sample[0]].sum(axis=0) == 0
    for array, slopes in zip(weights, add_slopes(own, own._learners[0], *sample), strict=True):
        gradient = np.zeros_like(array)
        for at in np.ndindex(min(len(array), reserved_rows(PLAYERS) + 16), array.shape[1]):
            ends, kept = [], array[at]
            for step in (1e-6, -1e-6) if at[1] % 5 == seed else ():
                array[at] = kept + step
                ends.append(loss(*weights, *sample, parameters._MOVE_WEIGHT))
            gradient[at], array[at] = (ends[0] - ends[1]) / 2e-6 if ends else 0, kept
        assert np.abs(gradient).max() > 0.01 and not is_bent.any()
        assert -slopes[:, seed::5] == pytest.approx(gradient[:, seed::5], abs=2e-4)


def test_a_step_is_adams_on_the_sum_of_all_threads_slopes():
    own, table, heads = bench(rng := np.random.default_rng(0))
    own._prepare(0.0)
    adam, wanted = own._descent.upper, [table.astype(float), heads.copy()]
    means, squares = ([np.zeros_like(one) for one in wanted] for _ in range(2))
    for _ in range(3):
        slopes = [add_slopes(own, learner, *lesson(rng)) for learner in own._learners]
        for part in range(3):
            native(descent.descend)(address_of(own._descent), part, 3)
        for kind, total in enumerate(map(np.add, *slopes)):
            means[kind] += adam.mean_share * (total - means[kind])
            squares[kind] += adam.square_share * (total**2 - squares[kind])
            wanted[kind] *= np.where(total.any(axis=1, keepdims=True) & (kind == 0), adam.keeping, 1)
            wanted[kind] += adam.rate * means[kind] / np.sqrt(squares[kind] + 1e-16)
    assert (table, heads) == (pytest.approx(wanted[0], abs=2e-5), pytest.approx(wanted[1], abs=2e-5))
    assert np.abs(own._weights.table[: len(table)] - ONE * table).max() <= 0.501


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
        return len(self.seen) - self.pawns[1].steps


def test_the_survey_tells_the_kinds_of_lists_and_texts_apart():
    found = sorted(survey([Attic()]).forms.values())
    assert found == [
        InputForm.SKIPPED,
        InputForm.SKIPPED,
        InputForm.STACK,
        InputForm.BAG,
        InputForm.HISTORY,
        InputForm.SPELLED,
    ]


def test_every_part_of_a_position_gives_tokens_and_the_interpreter_gives_the_same():
    machine, forms = machine_for(Attic()), survey([Attic()]).forms
    # Without the text and the history, which tell every move apart on their own.
    forms |= {
        path: InputForm.SKIPPED
        for path, form in forms.items()
        if form in (InputForm.SPELLED, InputForm.HISTORY)
    }
    rows, heads = reserved_rows(2), np.zeros((3, head_size(2)))
    weights = Weights(
        TokenRows(np.zeros(rows), 2, rows), np.zeros((rows, WIDTH)), heads, False, SCALING, Reading(forms)
    )
    (reader := Reader(Guide(weights))).attach(machine.cursor)
    cursor, found = machine.cursor, set()

    def tokens():
        own = reader.inputs
        return *sorted(read(own.tokens, own.count)), *read(own.boards, 2 * own.board_count)

    for move in range(12):
        cursor.trail[0], cursor.length, cursor.played = move, 1, -1
        assert machine.call("play_out")
        compiled, state = tokens(), Attic()
        state.play(move)
        inputs.report_inputs(state, cursor, machine.build.facts)
        assert compiled == tokens()
        found.add(compiled)
    assert (len(found), machine.usage.simulations) == (12, 0)


class Stirred(playout.Game):
    """Lights Out on a full board, with a hash of the moves and a large count."""

    def __init__(self):
        self.lights, self.hash, self.count = 0x5A5AA5A5C3C33C3C, 1 << 63, 0

    def moves(self):
        return range(60)

    def play(self, move):
        self.lights ^= 0b111 << move
        self.hash, self.count = joined(self.hash, move) % 2**64, self.count + 1000

    def is_over(self):
        return self.count == 40_000

    def score(self, player):
        return 0


@pytest.mark.parametrize(
    ("game", "forms"),
    [
        (Othello(), 3 * ["BITS"]),
        (ConnectFour(), 2 * ["BITS"]),
        (Game2048(), []),
        (Stirred(), ["BITS", "HASHED"]),
    ],
)
def test_the_survey_tells_bitboards_from_digits_counts_and_hashes(game, forms):
    assert sorted(form.name for form in survey([game]).forms.values()) == forms


@pytest.mark.parametrize("game", [Attic(), Othello()], ids=["everything", "bitboards"])
def test_sums_that_are_kept_up_give_the_values_of_sums_from_scratch(game):
    model, rng, checked = trained(game, 30, Tuning("Lookahead")), random.Random(0), 0
    for _ in range(3):
        state = game.copy()
        while not state.is_over():
            move, value = rng.choice(sorted(first_values(playout.Tree(state, evaluator=model)).items()))
            # The network's tanh is a near one.
            assert value == pytest.approx(
                value_from_scratch(model, after(state, move), state.player), abs=0.003
            )
            checked += 1
            state.play(rng.choice([*state.moves()]))
    assert checked > 30
