"""Tests a game's own `key()` after a search, by playing on from positions that have come to share a node."""

import array
import collections
import functools
from dataclasses import dataclass
from itertools import compress

from playout.contract.cursor import OVER, Rules
from playout.contract.futures import LONGEST_FUTURE, are_close, have_same_future, wrong_key
from playout.contract.objects.comparing import first_difference
from playout.contract.validation import Turn
from playout.engine.driver.kernel import native
from playout.engine.driver.store import Store
from playout.engine.search import merges
from playout.engine.tree.nodes import OPEN, edge_at
from playout.native.rng import Rng
from playout.native.structs import address_of, read, write

# Effort is counted in moves played.
_SHARE = 64  # a search spends one part in this many, and a proven one as much again as it took
_LEAST_WORTHWHILE = {True: 100, False: 10_000}  # in the interpreter or not: less would be all overhead
_EXTRA = 500  # while a class is on probation, or a root move is proven
_PROBATION = 20_000  # a class's first searches are tested with this much more in all
_PROOFS_ON_PROBATION = 16  # and so many of its proofs with this much more each
_ROUNDS = 64  # lines for each pair of positions, at most
_MOST_EDGES = 1 << 16
_OVERHEAD = 8  # of one comparison
_MOVES_FOR_AN_EDGE = 8  # so many moves in machine code take as long as listing one edge of the tree
_LISTED_FOR_A_MOVE = 4  # listing so many moves takes as long as playing one

Line = tuple[int, ...]


@dataclass
class _Probation:
    """What is still to be spent on a class before its key is taken for probably right."""

    effort: int = _PROBATION
    proofs: int = _PROOFS_ON_PROBATION


@functools.lru_cache(maxsize=64)
def _probation_of(game: type) -> _Probation:
    return _Probation()


def verify_merges(store: Store) -> None:
    """Raise if the tree has merged two positions that go on differently, as far as a sample shows."""
    rules, root = store.rules, store.search.root
    if not (store.plan.transpositions and "key" in rules.traits.hooks) or rules.traits.costly:
        return
    work = sum(thread.worker.moves + thread.worker.simulations for thread in store.threads)
    probation = _probation_of(type(rules.root))  # type: ignore[arg-type]
    effort, edge_cost = (work - store.tested_work) // _SHARE, 1
    if root.proven:
        effort = work + (_PROBATION if probation.proofs > 0 else _EXTRA)
    elif probation.effort > 0:
        effort += _EXTRA + min(probation.effort, work)
    elif any(edge_at(root, index).verdict != OPEN for index in range(root.tried)):
        effort += _EXTRA
    elif effort < _LEAST_WORTHWHILE[rules.in_interpreter]:
        return
    elif not rules.in_interpreter:
        edge_cost = _MOVES_FOR_AN_EDGE
    spent = _compare(rules, _merged_lines(store, min(effort // edge_cost, _MOST_EDGES)), effort)
    store.tested_work = work
    probation.effort -= max(spent, _EXTRA)
    if root.proven and spent:
        probation.proofs -= 1


def _compare(rules: Rules, pairs: list[tuple[Line, Line]], effort: int) -> int:
    """Play lines on from one pair after another. Returns the effort that this has taken."""
    if not pairs:
        return 0
    test = functools.partial(_in_python, rules) if rules.in_interpreter else _InMachineCode(rules)
    waiting, spent = collections.deque(pairs), 0
    for seed in range(_ROUNDS * len(pairs)):
        if not waiting or spent >= effort:
            break
        agree, moves = test(*(pair := waiting.popleft()), seed)
        if not agree:
            raise wrong_key(rules.traits, *([*map(rules.move, line)] for line in pair))
        if moves:
            waiting.append(pair)
        spent += moves + _OVERHEAD
    return spent


def _merged_lines(store: Store, room: int) -> list[tuple[Line, Line]]:
    """Pairs of lines that reach one node, in random order, but those on which a proof rests first."""
    words = array.array("q", [0]) * (merges.ROW_WORDS * room)
    least_visits = 8 * store.search.root.visits // room if room < store.search.root.visits else 0
    count = store.call(
        merges.list_edges, store.threads[0].address, words.buffer_info()[0], room, least_visits
    )
    _, above, codes, nodes, kinds = (
        memoryview(words)[column : count * merges.ROW_WORDS : merges.ROW_WORDS]
        for column in range(merges.ROW_WORDS)
    )

    def line_to(edge: int) -> Line:
        line = []
        while edge != merges.NO_EDGE:
            line.append(codes[edge])
            edge = above[edge]
        return tuple(reversed(line))

    # Few edges are merges, and a loop in Python over all of them would take a tenth of a quick search.
    later = list(compress(range(count), kinds))
    merged = {nodes[edge] for edge in later}
    to_merged = compress(range(count), map(merged.__contains__, nodes)) if merged else ()
    first = {nodes[edge]: edge for edge in to_merged if kinds[edge] == merges.FIRST}
    first[store.root] = merges.NO_EDGE
    Rng(0).shuffle(later)
    later.sort(key=lambda edge: kinds[edge] != merges.SHARED_IN_PROOF)
    return [(line_to(edge), line_to(first[nodes[edge]])) for edge in later if nodes[edge] in first]


def _in_python(rules: Rules, line: Line, other_line: Line, seed: int) -> tuple[bool, int]:
    """The verdict, and the moves played. Positions that are equal in every attribute need none."""
    one, other = rules.states(line)[-1], rules.states(other_line)[-1]
    if first_difference(one, other) is None:
        return True, 0
    return have_same_future(one, other, rules.traits, Rng(seed), rules.objective.horizon - len(line))


class _InMachineCode:
    def __init__(self, rules: Rules) -> None:
        self._rules, self._walker, self._follow = rules, rules.walker(0), native(merges.follow)
        self._walker.cursor.skips_priors = True

    def __call__(self, line: Line, other_line: Line, seed: int) -> tuple[bool, int]:
        cursor, future, ends = self._walker.cursor, merges.Future(seed << 32, LONGEST_FUTURE), []
        for codes in (line, other_line):
            write(cursor.trail, codes)
            write(cursor.movers, [0] * len(codes))
            if not self._follow(address_of(cursor), address_of(future), len(codes)):
                self._rules.explain(self._walker)
            has_scores = cursor.player == OVER and cursor.turn != Turn.CUT_OFF
            ends.append((future.digest, read(cursor.scores, cursor.players * has_scores)))
        (digest, scores), (other_digest, other_scores) = ends
        agree = digest == other_digest and are_close(scores, other_scores)
        return agree, 2 * cursor.length + future.listed // _LISTED_FOR_A_MOVE
