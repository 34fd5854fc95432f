"""A quick share of the random games with awkward graphs of objects."""

import awkward_graphs
import pytest

pytestmark = pytest.mark.filterwarnings("ignore:(?s).*most of its search in the interpreter")


@pytest.mark.parametrize("first", [0, 500])
def test_plain_games_agree_with_the_judge(first):
    for seed in range(first, first + 500, 7):
        awkward_graphs.play(seed, compiled=False)


@pytest.mark.parametrize("program", range(6))
def test_compiled_games_agree_with_the_judge(program):
    for setup in range(4):
        awkward_graphs.play(program * awkward_graphs.SETUPS + setup, compiled=True)
