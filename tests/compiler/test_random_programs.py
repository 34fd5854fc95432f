"""A small share of `random_programs.py`."""

import pytest
from random_programs import Tally, check_batch

from playout.compiler.passes.order import Pass


@pytest.mark.parametrize(
    ("seeds", "mode"),
    [
        (range(40), {}),
        (range(40, 70), {"wide": True}),
        (range(70, 100), {"flat": True}),
        (range(100, 110), {"optimised": True}),
        *[
            (range(110, 120), {"skipped": frozenset([one]), "flat": one is Pass.DROP_IDLE_RELEASES})
            for one in Pass
        ],
    ],
)
def test_random_programs_agree(seeds, mode):
    check_batch(seeds, tally := Tally(), **mode)
    assert not tally.differences, "\n\n".join(tally.differences)
    assert tally.native_share > 0.85
