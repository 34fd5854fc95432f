"""Which positions a model of format 1 accepts as being of its own game."""

import enum
import json

import numpy as np
import pytest
from toys import after

import playout
from playout.contract.fingerprints.invariants import difference, invariants_of

Rule = enum.Enum("Rule", "SHORT LONG")


class Row(playout.Game):
    def __init__(self, setting=0, komi=0.5, flagged=False):
        self.setting, self._komi, self.flagged, self.steps = setting, komi, flagged, 0

    def moves(self):
        return [1, 2]

    def play(self, move):
        self.steps += 1
        if move == 3:
            self._flag()

    def _flag(self):
        self.flagged = True

    def is_over(self):
        return self.steps == 4

    def score(self, player):
        return 0


def change(start, other):
    """As after saving and loading."""
    return difference(json.loads(json.dumps(invariants_of(start))), invariants_of(other))


@pytest.mark.parametrize(
    ("one", "other", "words"),
    [
        (False, True, "False, and is now True"),
        ("short", "present", "'short', and is now 'present'"),
        (None, 3, "None, and is now 3"),
        (Rule.SHORT, Rule.LONG, "'SHORT', and is now 'LONG'"),
        ((6, 7), (7, 6), "(6, 7), and is now (7, 6)"),
        (np.int8(3), np.int8(4), "3, and is now 4"),
    ],
)
def test_settings_of_every_kind_tell_games_apart(one, other, words):
    assert change(Row(one), after(Row(one), 1)) is None
    assert change(Row(one), Row(other)) == f"`setting` was {words}"


def test_a_private_setting_counts_too():
    assert change(Row(), Row(komi=7.5)) == "`_komi` was 0.5, and is now 7.5"


def test_a_flag_that_play_can_set_is_no_setting_though_random_games_never_do():
    assert change(Row(), after(Row(), 3)) is None


def test_a_new_attribute_is_noticed():
    class Edited(Row):
        def __init__(self, setting=0, komi=0.5, flagged=False):
            super().__init__()
            self.ko = 0

    assert change(Row(), Edited()) == "its `__init__` has gained or lost `ko`"
    assert change(Edited(), Row()) == "`ko` was present, and is now missing"


def test_a_file_that_kept_only_the_names_of_its_settings_accepts_any():
    assert difference({"setting": "present"}, invariants_of(Row(True))) is None
