"""A quick share of the fuzzing. `fuzzing.py` runs it at any length."""

import json

import fuzzing
import pytest


@pytest.mark.parametrize("reader", fuzzing.READERS)
def test_damaged_input_is_read_or_clearly_refused(reader, python):
    cases = {"gtp": 30, "viewer": 40}.get(reader, 300)
    run = python(fuzzing.__file__, reader, cases)
    assert run.returncode == 0, run.stderr
    counts = json.loads(run.stdout)
    assert counts["failed"] == 0 < min(counts["read"], counts["refused"]), run.stderr
