"""Compares random programs, compiled and interpreted.

Usage: python tests/compiler/random_programs.py COUNT [FIRST_SEED]
"""

import collections
import contextlib
import dataclasses
import enum
import faulthandler
import functools
import gc
import os
import sys
import time
import traceback
import warnings
from unittest import mock

import llvmlite.binding as llvm
from program_writer import PRELUDE, write_program

from playout.compiler import linker
from playout.compiler.emit.unit import Cause, Settings
from playout.compiler.passes.order import Pass
from playout.contract.objective import Objective
from playout.contract.traits import traits_of
from playout.cursors.compiled import trials, vetting
from playout.cursors.compiled.rules import CompiledRules
from playout.cursors.compiled.warm.store import StoredBuild
from playout.native import library

BATCH, INPUTS = 100, 4  # programs in one compilation, and runs of each
WIDE = frozenset({"add", "sub", "mul", "lshift"})
GAME = """
import playout

class Results:
    pass

@playout.compiled
class Batch({base}, playout.Game):
    players = 1

    def __init__(self):
        super().__init__()
        self.done, self.results = False, {results}

    def moves(self):
        return range(0 if self.done else {moves})

    def play(self, move):
        number, m = divmod(move, {inputs})
        self.done = True
        if number < 0:
            self.widen(m)
{calls}

    def key(self):
        return self.done

    def is_over(self):
        return self.done

    def score(self, player):
        return 0
"""


@dataclasses.dataclass
class Tally:
    """Of runs: each program has several."""

    native: int = 0
    raised: int = 0  # on both sides
    handed_over: collections.Counter = dataclasses.field(default_factory=collections.Counter)
    differences: list = dataclasses.field(default_factory=list)

    @property
    def native_share(self):
        """Of the runs that raise nothing."""
        return self.native / max(self.native + self.handed_over.total(), 1)


def snapshot(value, seen):
    """Equal for two values only if their classes, contents and sharing are."""
    if isinstance(value, tuple):
        return type(value).__name__, *[snapshot(item, seen) for item in value]
    if isinstance(value, int | float | str | enum.Enum | type | None) or dataclasses.is_dataclass(value):
        return repr(value)
    if id(value) in seen:
        return f"object {seen[id(value)]}"
    seen[id(value)] = len(seen)
    if isinstance(value, list | set):
        return [
            type(value).__name__,
            *[snapshot(item, seen) for item in (value if isinstance(value, list) else sorted(value))],
        ]
    items = value.items() if isinstance(value, dict) else sorted(vars(value).items())
    return [type(value).__name__, *[(key, snapshot(item, seen)) for key, item in items]]


def _quick_build(program, _inlining):
    """`linker.build` without the optimiser."""
    library.target_machine()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"
    machine = target.create_target_machine(*library.processor(), 0, relocation, "jitdefault", jit=True)
    module = llvm.parse_assembly(f"{program}\n{linker._primitives(program)}", llvm.create_context())
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    imports = [
        one.name for one in module.functions if one.is_declaration and not one.name.startswith("llvm.")
    ]
    exports = [one.name for one in module.functions if one.name.startswith("playout_export_")]
    return b"\n".join([" ".join(imports).encode(), " ".join(exports).encode(), machine.emit_object(module)])


def _compile(state, optimised, wide, skipped):
    """With neither trials nor a spot check, and past the cache, which must never hold unoptimised code."""
    operators = WIDE if wide else frozenset()
    patches = [
        mock.patch.object(
            library, "load", lambda kind, digest, build, title: library.Library(build(), title)
        ),
        mock.patch.object(trials, "_better_recipe", lambda *_: None),
        mock.patch.object(trials, "_builds", {}),
        mock.patch.dict(os.environ, PLAYOUT_STRICT="1"),
        mock.patch.multiple(StoredBuild, take=lambda _: None, put=lambda *_: None),
        mock.patch.object(
            trials, "Settings", functools.partial(Settings, wide_operators=operators, skipped=skipped)
        ),
        mock.patch.object(vetting, "spot_check", lambda *_: None),
        mock.patch.object(linker, "build", linker.build if optimised else _quick_build),
    ]
    with contextlib.ExitStack() as stack:
        for patch in patches:
            stack.enter_context(patch)
        return CompiledRules(state, traits_of(state), Objective())


def _batch_class(seeds, flat):
    # Each result has an attribute of its own, so that the programs' kinds stay apart.
    target = "self.results" if flat else "self.results.of_{}"
    calls = [
        f"        if number == {number}:\n            {target.format(number)} = program_{seed}(self, m)"
        for number, seed in enumerate(seeds)
    ]
    base, results = ("FlatState", "0") if flat else ("State", "Results()")
    game = GAME.format(
        base=base, results=results, moves=len(seeds) * INPUTS, inputs=INPUTS, calls="\n".join(calls)
    )
    source = "\n".join([PRELUDE, *[write_program(seed, flat) for seed in seeds], game])
    exec(compile(source, "<programs>", "exec"), namespace := {"__name__": "programs"})
    return namespace["Batch"]


def _run(machine, cls, move, tally):
    """The difference, if there is one."""
    trials.start_trail(machine, move)
    machine.cursor.trail[0], machine.cursor.movers[0], machine.cursor.length = move, 0, 1
    succeeded = machine.call("describe")
    if machine.error:
        error, machine.error = machine.error, None
        return f"the machine raises {error!r}"
    try:
        (expected := cls()).play(move)
    except Exception as error:
        tally.raised += 1
        return f"only the interpreter raises {error!r}" if succeeded else None
    if not succeeded:
        site = machine.build.sites[machine.context.site]
        tally.handed_over["overflow" if site.cause is Cause.OVERFLOW else site.what or "no reason given"] += 1
        return None
    tally.native += 1
    found = machine.unpack()
    ours, theirs = (dict(snapshot(state, {})[1:]) for state in (found, expected))
    names = [name for name in ours | theirs if ours.get(name) != theirs.get(name)]
    return "\n".join(f"{name}: compiled {ours.get(name)}, interpreted {theirs.get(name)}" for name in names)


def check_batch(seeds, tally, optimised=False, wide=False, flat=False, skipped=frozenset()):
    cls = _batch_class(seeds, flat)
    try:
        machine = _compile(cls(), optimised, wide, skipped).comparison().machines[0]
    except Exception:
        machine, error = None, traceback.format_exc(-4, chain=False)
    if not machine:
        if len(seeds) == 1:
            tally.differences.append(f"{write_program(seeds[0], flat)}{wide = }\n{error}")
            return
        known = len(tally.differences)
        for half in (seeds[: len(seeds) // 2], seeds[len(seeds) // 2 :]):
            check_batch(half, tally, optimised, wide, flat, skipped)
        if len(tally.differences) == known:
            tally.differences.append(f"The programs of {seeds} do not compile together:\n{error}")
        return
    assert machine.build.unit.layout.is_flat == flat
    for number, seed in enumerate(seeds):
        for m in range(INPUTS):
            if difference := _run(machine, cls, number * INPUTS + m, tally):
                tally.differences.append(
                    f"{write_program(seed, flat)}{m = }, {optimised = }, {wide = }, {skipped}\n{difference}"
                )
                break


def check(count, first_seed=0, report=lambda difference: None):
    """Every tenth batch is optimised, every third has wide ints, and every seventh a flat position.

    Every fourth goes without one of the passes, in turn.
    """
    tally = Tally()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for start in range(first_seed, first_seed + count, BATCH):
            seeds, known = range(start, min(start + BATCH, first_seed + count)), len(tally.differences)
            number = start // BATCH
            skipped = frozenset([[*Pass][number // 4 % len(Pass)]] if number % 4 == 3 else [])
            check_batch(seeds, tally, number % 10 == 9, number % 3 == 1, number % 7 == 0, skipped)
            for difference in tally.differences[known:]:
                report(difference)
    return tally


def main(count, first_seed=0):
    faulthandler.enable()
    sys.unraisablehook = lambda _: None  # from generators that are dropped
    gc.set_threshold(200_000)  # the compiler makes many objects that last
    started = time.process_time()
    tally = check(count, first_seed, lambda difference: print(difference, end="\n\n", flush=True))
    rate = count / (time.process_time() - started)
    print(f"{count} programs, {rate:.1f} a second: {len(tally.differences)} differ.")
    print(f"{tally.raised} runs raised on both sides. Of the others, {tally.native_share:.1%} stayed native.")
    for reason, runs in tally.handed_over.most_common():
        print(f"{runs:7} handed over: {reason}")
    return bool(tally.differences)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
