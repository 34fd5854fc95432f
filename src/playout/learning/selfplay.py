"""`selfplay`: which games are still to be played, and where they go."""

import collections
import concurrent.futures as futures
import contextlib
import functools
import os
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from playout._files import write_atomically
from playout.api.options import MOST_THREADS, PUCT, UCT, Evaluator, Gumbel, Options, is_model, require_device
from playout.api.planning import unfixed
from playout.api.session import Session
from playout.cluster.jobs import as_executor, run_jobs
from playout.contract.arguments import require_count
from playout.contract.errors import FileError
from playout.contract.fingerprints.callables import evaluator_fingerprint, other_evaluator
from playout.contract.fingerprints.rules import edit_between, fingerprint
from playout.contract.game import Game
from playout.contract.traits import traits_of
from playout.contract.values import position_digest
from playout.engine.driver.forest import helpers
from playout.learning import shards
from playout.learning.playing import SelfPlaySettings, play_shards
from playout.native.system import cores

_MOST_PARALLEL = 4096
_USUAL_THREADS = 2  # one calls the evaluator, and one gathers
_MOST_UNWRITTEN = 4  # shards that wait to be compressed. With more, the games wait too


def selfplay(
    state: Game,
    evaluator: Evaluator,
    folder: str | os.PathLike[str],
    *,
    games: int,
    simulations: int,
    parallel: int = 64,
    batch: int = 1,
    selection: Gumbel | PUCT | UCT | None = None,
    sampled_moves: int = 10,
    solve: bool = True,
    transpositions: bool | None = None,
    seed: int | None = None,
    threads: int | None = None,
    device: str = "cpu",
    workers: int | None = None,
    executor: futures.Executor | None = None,
    progress: Callable[[int], object] | None = None,
) -> list[Path]:
    """Play `games` from `state`, and write what they teach to `folder`. Returns the paths of the shards.

    `parallel` games share each call of the evaluator, and make one shard. Shards that are there are kept.
    With `threads`, the next batch is gathered while the evaluator works. `device` can only be `"cpu"`.
    """
    require_device(device)
    if threads is not None:
        threads = require_count("threads", threads, most=MOST_THREADS)
    games, simulations = require_count("games", games), require_count("simulations", simulations)
    parallel = require_count("parallel", parallel, most=_MOST_PARALLEL)
    sampled_moves = require_count("sampled_moves", sampled_moves, least=0)
    if is_model(evaluator):
        raise TypeError("selfplay takes a function as its evaluator. To train a Model on, use learn(resume=)")
    if not callable(evaluator):
        raise TypeError(f"evaluator must be a function from features to (priors, values), not {evaluator!r}")
    if (traits := traits_of(state)).redrawn or traits.sampled:
        raise ValueError(f"selfplay records positions that moves fix, but {unfixed(traits)}")
    selection, executor = selection or Gumbel(), as_executor(executor, workers)
    given: dict[str, Any] = {"selection": selection, "seed": seed, "evaluator": evaluator, "batch": batch}
    given |= {"solve": solve, "transpositions": transpositions}
    options = Options.parse(given)
    plan = Session.start(state, options).store.plan  # compiles once rather than in every worker
    rules, network = fingerprint(state), evaluator_fingerprint(evaluator, state)
    (folder := Path(folder)).mkdir(parents=True, exist_ok=True)
    written = shards.find_shards(folder)
    earlier = {path: shards.read_settings(path) for path in written.values()}
    if seed is None:
        seed = next((stored.get("seed") for stored in earlier.values()), None)
        seed = seed if type(seed) is int else int.from_bytes(os.urandom(4))
    description: dict[str, Any] = {
        "game": type(state).__name__,
        "position": position_digest(state),
        "seed": int(seed),
        "simulations": simulations,
        "batch": plan.batch,
        "selection": repr(selection),
        "sampled_moves": sampled_moves,
        "solve": plan.solve,
        "transpositions": plan.transpositions,
    }
    for path, stored in earlier.items():
        _require_same_run(path, stored, description)
        if edit := edit_between(stored.get("rules"), rules):
            raise FileError(path, f"is from a run with other rules: {edit}. Use a new folder")
        if edit := other_evaluator(stored.get("evaluator"), network):
            raise FileError(path, f"is from a run with another evaluator: {edit}. Use a new folder")
    settings = SelfPlaySettings(state, options, simulations, sampled_moves, int(seed), parallel)
    missing = [*_missing(games, parallel, [*written])]
    done, description = games - sum(map(len, missing)), description | {"rules": rules, "evaluator": network}
    # Whoever asks for threads wants them in this process, beside the evaluator's GPU.
    processes = min(int(workers or (1 if threads else cores())), len(missing))
    if processes > 1 or executor is not None:
        job = functools.partial(_play_shard, settings, description, missing, threads or 1)
        jobs = run_jobs(job, range(len(missing)), type(state), executor, processes)
    else:
        jobs = _packed_shards(settings, description, missing, threads or _USUAL_THREADS)
    with contextlib.closing(jobs) as finished:
        for numbers, packed in finished:
            written[numbers] = shards.shard_path(folder, numbers)
            write_atomically(written[numbers], packed)
            done += len(numbers)
            if progress:
                progress(done)
    in_order = sorted(written, key=lambda numbers: numbers.start)
    return [written[numbers] for numbers in in_order if numbers.start < games]


def _require_same_run(path: Path, stored: dict[str, Any], description: dict[str, Any]) -> None:
    for name, value in description.items():
        if stored.get(name) != value:
            difference = (
                "another position" if name == "position" else f"{name} {stored.get(name)}, not {value}"
            )
            raise FileError(path, f"is from a run with {difference}. Use a new folder")


def _missing(games: int, parallel: int, written: list[range]) -> Iterator[range]:
    """The gaps between the shards, cut at the multiples of `parallel`."""
    start = 0
    for shard in [*written, range(games, games)]:
        while start < min(shard.start, games):
            stop = min(start - start % parallel + parallel, shard.start, games)
            yield range(start, stop)
            start = stop
        start = max(start, shard.stop)


def _packed_shards(
    settings: SelfPlaySettings, description: dict[str, Any], missing: list[range], threads: int
) -> Generator[tuple[range, bytes], None, None]:
    """Play the shards. With several threads, each is compressed while the games go on."""
    if not missing:
        return
    packing = collections.deque[tuple[range, futures.Future[bytes]]]()
    played = play_shards(settings, missing, min(threads, cores()))
    with helpers(int(threads > 1)) as packer, contextlib.closing(played):
        try:
            for shard in played:
                if shard and packer:
                    packing.append((shard[0], packer.submit(shards.pack_shard, shard[1], description)))
                elif shard:
                    yield shard[0], shards.pack_shard(shard[1], description)
                while packing and (packing[0][1].done() or len(packing) > _MOST_UNWRITTEN):
                    numbers, packed = packing.popleft()
                    yield numbers, packed.result()
        except (Exception, KeyboardInterrupt):
            yield from ((numbers, packed.result()) for numbers, packed in packing)  # these games are sound
            raise
        yield from ((numbers, packed.result()) for numbers, packed in packing)


def _play_shard(
    settings: SelfPlaySettings, description: dict[str, Any], missing: list[range], threads: int, place: int
) -> tuple[range, bytes]:
    """A worker's job is one shard, so that little is lost with it. Its batches shrink as the games end."""
    (shard,) = _packed_shards(replace(settings, pads=False), description, [missing[place]], threads)
    return shard
