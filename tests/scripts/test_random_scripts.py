"""Random games have the same exact values as scripts and as state machines."""

import os
import random

import pytest
from random_scripts import games

import playout

BATCH = 9
FIRSTS = range(0, int(os.environ.get("PLAYOUT_CASES", BATCH)), BATCH)


def after(state, move):
    (later := state.copy()).play(move)
    return later


def shown(state):
    return state.x, state.y, state.turn, state.is_over() or state.player


def exact_value(machine, script=None):
    """For seat 0, by trying every line. The script must show the same at each position."""
    assert script is None or shown(script) == shown(machine)
    if machine.is_over():
        return machine.score(0)
    by_chance = machine.player == playout.CHANCE
    pairs = machine.chances() if by_chance else [(move, 1) for move in machine.moves()]
    if script is not None:
        assert (script.chances() if by_chance else [(move, 1) for move in script.moves()]) == pairs
    values = [
        odds * exact_value(after(machine, move), script and after(script, move)) for move, odds in pairs
    ]
    return sum(values) if by_chance else (max, min)[machine.player](values)


def along_a_game(states, rng):
    while not states[0].is_over():
        yield states
        machine = states[0]
        move = rng.randrange(2) if machine.player == playout.CHANCE else rng.choice(machine.moves())
        states = [after(state, move) for state in states]


@pytest.mark.parametrize("first", FIRSTS)
def test_proofs_are_those_of_the_state_machine(first):
    for number, states in enumerate(games(range(first, first + BATCH), has_chance=False)):
        exact_value(*states[:2])
        for ply, (machine, plain, quick) in enumerate(along_a_game(states, random.Random(number))):
            value = exact_value(machine) * (1 - 2 * machine.player)
            options = {"simulations": 200_000, "seed": ply}
            result = playout.search(quick, transpositions=True, threads=(1, 2, 16)[ply % 3], **options)
            assert (result.proven, result.interpreted) == (value, 0)
            assert exact_value(after(machine, result.move)) * (1 - 2 * machine.player) == value
            if ply == 1:
                assert playout.search(plain, **options).proven == value


@pytest.mark.parametrize("first", FIRSTS)
def test_games_of_chance_have_the_values_of_the_state_machine(first):
    for number, states in enumerate(games(range(first, first + BATCH), has_chance=True)):
        exact_value(*states[:2])
        for machine, _, quick in along_a_game(states, random.Random(number)):
            result = playout.search(quick, simulations=20_000, seed=0, transpositions=True)
            assert result.values[0] == pytest.approx(exact_value(machine), abs=0.1)
            assert result.interpreted == 0
