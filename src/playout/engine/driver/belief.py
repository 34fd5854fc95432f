"""What the searcher believes after its observations: particles, or positions that explain them all."""

import array
import collections
from collections.abc import Sequence
from typing import NamedTuple

from playout.contract.cursor import OVER, Rules
from playout.engine.driver.kernel import native
from playout.engine.driver.plan import Plan
from playout.engine.driver.store import Belief, Evidence, Store
from playout.engine.search import particles
from playout.native.structs import address_of

ANY_OBSERVATION = 0
_ATTEMPTS = 10  # for each particle that is wanted
_FEWEST = 32  # distinct particles. With fewer, all the steps are sifted again with more effort
_EFFORTS = (1, 8, 64)  # times the attempts. A plain game skips the last, which is too slow
_MOST_SURPLUS = 4  # such an effort keeps at most this many times the particles that are wanted
_SLICE = 500  # attempts in one call of machine code


def draw_observation(rules: Rules, plan: Plan, codes: Sequence[int], seed: int, attempts: int) -> int | None:
    """The code of an observation that may follow a move; None if the move is legal in no particle."""
    store, found = _sift(rules, plan, Evidence(codes, ANY_OBSERVATION), seed, 1, attempts)
    cursor = store.threads[0].walker.cursor
    return cursor.observations[cursor.seat] if found else None


class Update(NamedTuple):
    rules: Rules | None  # None if nothing explains the steps
    movers: int = 0  # how many different movers the particles had. Only the likeliest one's are kept


def update(rules: Rules, belief: Belief, plan: Plan, seeds: Sequence[int], wanted: int) -> Update:
    """The rules after the belief's last step, given those before it."""
    later, movers = _after(rules, plan, belief.steps[-1], seeds[0], wanted, wanted * _ATTEMPTS)
    efforts = _EFFORTS[:-1] if rules.in_interpreter else _EFFORTS
    for effort, seed in zip(efforts, seeds[1:], strict=False):
        if later and later.particle_count >= _FEWEST:
            break
        # Where the evidence is rare, few are accepted, so the effort goes into attempts.
        fresh, size = Update(belief.origin), wanted * min(effort, _MOST_SURPLUS)
        for number, step in enumerate(belief.steps):
            if fresh.rules:
                fresh = _after(fresh.rules, plan, step, seed + number, size, wanted * _ATTEMPTS * effort)
        if fresh.rules and (not later or fresh.rules.particle_count > later.particle_count):
            later, movers = fresh
    return Update(later, movers)


def _after(rules: Rules, plan: Plan, step: Evidence, seed: int, wanted: int, attempts: int) -> Update:
    store, found = _sift(rules, plan, step, seed, wanted, attempts)
    if not found:
        return Update(None)
    # A root has one mover. Whoever goes on searching has seen that the game is not over.
    counts = collections.Counter(found.next_movers)
    mover = max(counts, key=lambda one: (one != OVER, counts[one]))
    kept = {place: found.seeds[place] for place, one in enumerate(found.next_movers) if one == mover}
    later = rules.with_particles(store.threads[0].walker, step.codes, found.movers, kept)
    return Update(later, len(counts.keys() - {OVER}))


class _Sifted(NamedTuple):
    movers: Sequence[int]
    seeds: Sequence[int]
    next_movers: Sequence[int]


def _sift(
    rules: Rules, plan: Plan, step: Evidence, seed: int, wanted: int, attempts: int
) -> tuple[Store, _Sifted | None]:
    store = Store(rules, plan, [seed])
    thread, sift = store.threads[0], native(particles.sift, hold_gil=rules.in_interpreter)
    sieve = particles.Sieve(parts=len(step.codes), observation=step.observation, wanted=wanted)
    sieve.parents = rules.particle_count or 1
    arrays = {name: array.array("q", step.codes) for name in ("codes", "movers")}
    arrays |= {name: array.array("q", bytes(8 * wanted)) for name in ("seeds", "next_movers")}
    for name, numbers in arrays.items():
        setattr(sieve, name, numbers.buffer_info()[0])
    while sieve.count < wanted and sieve.attempts < attempts:
        sift(thread.address, address_of(sieve), _SLICE)
        if thread.walker.cursor.fault:
            thread.fail()
    found = _Sifted(arrays["movers"], arrays["seeds"][: sieve.count], arrays["next_movers"][: sieve.count])
    return store, found if sieve.count else None
