"""A small share of `random_programs.py`."""

import pytest
from random_programs import Tally, check_batch


@pytest.mark.parametrize(
    ("seeds", "optimised", "wide"), [(range(50), False, False), (range(50, 90), False, True), (range(90, 100), True, False)]
)
def test_random_programs_agree(seeds, optimised, wide):
    check_batch(seeds, tally := Tally(), optimised, wide)
    assert not tally.differences, "\n\n".join(tally.differences)
    assert tally.native_share > 0.85
