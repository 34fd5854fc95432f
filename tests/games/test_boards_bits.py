"""`nth_bit` in the interpreter, compiled with `pdep`, and compiled without."""

import random

import numpy as np
import pytest

import playout
from playout.compiler import linker
from playout.compiler.emit.unit import Settings
from playout.compiler.program import Program
from playout.native import library
from playout.native.bits import find_bit

_rng = random.Random(0)
WORDS = [1, 1 << 62, -1, -(1 << 63), (1 << 63) - 1, 0x5555555555555555]
WORDS += [_rng.getrandbits(64) - (1 << 63) & _rng.getrandbits(64) - (1 << 63) for _ in range(100)]


def positions(bits):
    return [position for position in range(64) if bits >> position & 1]


def test_interpreted():
    for bits in WORDS:
        assert [playout.nth_bit(bits, n) for n in range(len(positions(bits)))] == positions(bits)
    assert playout.nth_bit(np.uint64(1 << 63 | 1), np.int8(1)) == playout.nth_bit(1 << 63, 0) == 63


@pytest.mark.parametrize("portable", [False, True])
def test_machine_code(portable, monkeypatch):
    def find(bits: int, n: int) -> int:
        return find_bit(bits, n)

    if portable:
        monkeypatch.setattr(linker, "has_fast_pdep", lambda *_: False)
    native = library.Library(linker.build(Program([find], Settings(is_engine=True)).text, 0)).function(
        "find", 2
    )
    for bits in [0, *WORDS]:
        assert [native(bits, n) for n in range(64)] == (positions(bits) + [64] * 64)[:64]


@pytest.mark.parametrize(
    ("processor", "features", "fast"),
    [
        ("znver3", "+avx2,+bmi2", True),
        ("haswell", "+bmi2", True),
        ("znver2", "+avx2,+bmi2", False),
        ("ivybridge", "+avx,-bmi2", False),
        ("apple-m1", "", False),
    ],
)
def test_which_processors_use_pdep(processor, features, fast):
    assert linker.has_fast_pdep(processor, features) == fast


class Lookup(playout.Game):
    players = 1

    def __init__(self, bits, n):
        self.bits, self.n, self.found = bits, n, -1

    def moves(self):
        return range(1)

    def play(self, move):
        self.found = playout.nth_bit(self.bits, self.n)

    def is_over(self):
        return self.found >= 0

    def score(self, player):
        return self.found


def test_in_a_game(either):
    game = either(Lookup)
    for bits, n, position in ((0b10110, 1, 2), (-1, 63, 63), (-(1 << 63) | 5, 2, 63)):
        assert playout.search(game(bits, n), simulations=1).value == position
    for bits, n in ((0, 0), (0b101, 2), (-1, 64), (-1, -1)):
        with pytest.raises(ValueError, match="number of set bits"):
            playout.search(game(bits, n), simulations=1)


def test_bad_arguments():
    with pytest.raises(OverflowError, match="64 bits"):
        playout.nth_bit(1 << 64, 0)
    for bits, n in ((3.0, 0), (3, 1.0)):
        with pytest.raises(TypeError, match="integer"):
            playout.nth_bit(bits, n)
