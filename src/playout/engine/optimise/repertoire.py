"""Which kind of trial the annealer makes next. Work is shared out by the square of what it gains.

Gains become a hundred times rarer as a line improves. So each kind's gains are set against those that the
same work would have brought, at that time, in the usual mix of kinds.
"""

from playout.engine.optimise.changes import CHANGES
from playout.native.primitives import out_of_line
from playout.native.rng import RngState, draw_fraction, share_at
from playout.native.structs import Array, Struct, struct

KINDS = 2 * CHANGES  # a kind is twice a `Change`, plus 1 if illegal wishes are postponed
_MEMORY = 40.0  # in the gains that are expected of one kind
_TRIAL_WEIGHT = 0.002  # in the running means
_LEAST_SHARE = 0.03  # of the work, which all kinds share equally
_REVIEW_PERIOD = 16


@struct
class Repertoire(Struct):
    # By kind. The first two are sums, in usual gains, in which older trials count less.
    gains: Array[float]
    expected: Array[float]
    costs: Array[float]  # the work of one trial
    odds: Array[float]  # of being drawn
    total: float  # of the odds
    draws: int
    first_kind: int  # those before it do not apply to the problem
    # Running means over the trials of all kinds.
    work: float
    successes: float
    size: float  # of a gain


def draw_kind(repertoire: Repertoire, rng: RngState) -> int:
    repertoire.draws += 1
    if repertoire.first_kind + repertoire.draws <= KINDS:
        return repertoire.first_kind + repertoire.draws - 1
    if not repertoire.total or not repertoire.draws % _REVIEW_PERIOD:
        _review(repertoire)
    return share_at(repertoire.total * draw_fraction(rng), repertoire.odds, KINDS, 1)


def credit(repertoire: Repertoire, kind: int, gain: float, work: float) -> None:
    """`gain` is 0 if the trial has made none."""
    weight = _TRIAL_WEIGHT + (1 - _TRIAL_WEIGHT) / repertoire.draws
    repertoire.work += weight * (work - repertoire.work)
    repertoire.successes += weight * ((gain > 0) - repertoire.successes)
    if gain:
        repertoire.size += (gain - repertoire.size) / (_MEMORY if repertoire.size else 1.0)
        repertoire.gains[kind] += gain / repertoire.size
    expected = repertoire.successes * work / repertoire.work
    kept = 1 / (1 + expected / _MEMORY)
    repertoire.gains[kind] *= kept
    repertoire.expected[kind] = (repertoire.expected[kind] + expected) * kept
    repertoire.costs[kind] += (work - repertoire.costs[kind]) / (_MEMORY if repertoire.costs[kind] else 1.0)


@out_of_line
def _review(repertoire: Repertoire) -> None:
    odds, merits = repertoire.odds, 0.0
    for kind in range(repertoire.first_kind):
        odds[kind] = 0.0
    for kind in range(repertoire.first_kind, KINDS):
        # One gain is given in advance, so that a little bad luck rules no kind out.
        odds[kind] = ((repertoire.gains[kind] + 1) / (repertoire.expected[kind] + 1)) ** 2
        merits += odds[kind]
    repertoire.total = 0.0
    for kind in range(repertoire.first_kind, KINDS):
        share = _LEAST_SHARE / KINDS + (1 - _LEAST_SHARE) * odds[kind] / merits
        odds[kind] = share / (repertoire.costs[kind] or repertoire.work or 1.0)
        repertoire.total += odds[kind]
