"""Running each test of a script plain and compiled."""

import functools

import pytest

import playout


@functools.cache
def quick(cls):
    return playout.compiled(type(cls.__name__, (cls,), {}))


both_ways = pytest.mark.parametrize("form", [lambda cls: cls, quick], ids=["plain", "compiled"])


def played(state, *moves):
    for move in moves:
        state.play(move)
    return state
