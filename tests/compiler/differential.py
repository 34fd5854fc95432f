"""Runs a function as machine code and in the interpreter, and compares all that it leaves behind."""

import textwrap
import warnings
from typing import NamedTuple

from playout.contract.objective import Objective
from playout.contract.traits import traits_of
from playout.cursors.compiled import entry, reports
from playout.cursors.compiled.comparison import disagreement
from playout.cursors.compiled.rules import CompiledRules
from playout.cursors.compiled.trials import start_trail

GAME = """
import playout

@playout.compiled
class Probe(playout.Game):
    players, stochastic = 1, {stochastic}

    def __init__(self):
        self.done, self.out = False, None
{setup}

    def moves(self):
        return range({inputs})

    def function(self, m):
{body}

    def play(self, m):
        self.out = self.function(m)
        self.done = True

    def is_over(self):
        return self.done

    def score(self, player):
        return 0
"""


class Outcome(NamedTuple):
    handed_over: list  # why compiled code left, for each input on which the interpreter then succeeded
    library_calls: int
    raised: int  # inputs on which both sides raised


def probe(body, setup="pass", top="", inputs=6, stochastic=False):
    """`body` is that of a method with the parameter `m`, `setup` of `__init__`, and `top` of their module."""
    parts = {"body": body, "setup": setup}
    parts = {
        name: textwrap.indent(textwrap.dedent(text).strip("\n"), " " * 8) for name, text in parts.items()
    }
    source = textwrap.dedent(top) + GAME.format(inputs=inputs, stochastic=stochastic or None, **parts)
    exec(compile(source, "<probe>", "exec"), namespace := {"__name__": "probe"})
    return namespace["Probe"]()


def compare(body, setup="pass", top="", inputs=6, stochastic=False):
    """Fails unless, for each `m`, compiled code leaves the interpreter's position or hands over."""
    state = probe(body, setup, top, inputs, stochastic)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        rules = CompiledRules(state, traits_of(state), Objective())
        runs = [_run(rules, m) for m in range(inputs)]
    assert rules.build.is_sound, "the spot check found a difference"
    return Outcome(
        [reason for reason, _, _ in runs if reason], *(sum(run[at] for run in runs) for at in (1, 2))
    )


def _run(rules, m):
    comparison = rules.comparison()
    compiled, interpreted = comparison.machines
    for machine in comparison.machines:
        start_trail(machine, 1000 + m)
        machine.cursor.trail[0], machine.cursor.movers[0], machine.cursor.length = m, 0, 1
    succeeded = compiled.call("describe")
    if compiled.error:
        raise compiled.error
    try:
        interpreted.interpret(entry.describe)
    except Exception as error:
        assert not succeeded, f"for m = {m} only the interpreter raises {error!r}"
        return None, 0, 1
    if not succeeded:
        found = reports.findings(rules.build.unit, [compiled.context.site])
        return f"m = {m}: {'; '.join(one.what for one in found)}", 0, 0
    ours, theirs = compiled.unpack(), interpreted.interpreter.state
    assert not disagreement(ours, theirs), f"for m = {m}:\ncompiled    {ours!r}\ninterpreted {theirs!r}"
    rules.build.pack(theirs)  # a search could go on from there without another build
    return None, compiled.usage.simulations, 0


def native(body, setup="pass", top="", inputs=6, stochastic=False):
    """The same, and it must all run as machine code."""
    outcome = compare(body, setup, top, inputs, stochastic)
    assert (outcome.handed_over, outcome.library_calls) == ([], 0), outcome
    assert outcome.raised < inputs, "it raises for every input"
