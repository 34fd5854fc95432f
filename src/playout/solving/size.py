"""Whether a game can be solved at all, and how large it is, from a few random games.

The estimates are Knuth's: a history at the end of a random line stands for as many as the product of the
numbers of moves along it.
"""

import math
from collections.abc import Iterator
from typing import Any

from playout.adapters._openspiel_solving import title_of
from playout.arena.setups import Setups
from playout.contract import history, randomness, turns, validation
from playout.contract.cursor import OVER
from playout.contract.dice import require_repeatable
from playout.contract.errors import UnsolvableError
from playout.contract.game import CHANCE, Game
from playout.contract.objects.reach import reach_in
from playout.contract.random_games import RandomGame
from playout.contract.scripts.script import Script
from playout.contract.traits import Traits
from playout.contract.validation import Turn
from playout.contract.values import canonical
from playout.cursors.histories.knowledge import Knowledge, has_generators, is_recalled
from playout.cursors.histories.plain import History
from playout.engine.regret.walk import DEEPEST
from playout.native.rng import Rng
from playout.solving.deals import Deals, count_kinds

OTHER_WAYS = "playout.learn() can learn a player for it, and playout.search() can choose its moves"
_GAMES, _GAMES_FOR_SETS = 12, 24
_HUGE = 1e30
_COMPARED_MOVES, _COMPARED_DEALS = 8, 48
_REPEATS, _REPEATED_MOVES = 6, 60
_SUM_TOLERANCE = 1e-5  # of the largest score


def require_solvable_kind(state: Any, traits: Traits) -> None:
    name = title_of(state)
    if traits.players == 1:
        raise UnsolvableError(
            f"{name} has one seat, and the solver is for two. playout.search() plans for one."
        )
    for applies, problem in (
        (traits.players > 2, f"{name} has {traits.players} seats, and only a game for two can be solved"),
        (
            traits.stochastic and isinstance(state, Script),
            f"{name} is stochastic, and the solver needs a script to draw all its luck with self.chance()",
        ),
        (traits.sampled, f"{name} has sample_move(), and the solver needs moves() to list them all"),
    ):
        if applies:
            raise UnsolvableError(f"{problem}. {OTHER_WAYS}.")
    if _has_secret_past(state, traits):
        raise UnsolvableError(
            f"moves that may be secret have been played in this position of {name}, so the solver cannot "
            "tell what else the seats think possible. Solve the game from its start, which covers it."
        )


def _has_secret_past(state: Any, traits: Traits) -> bool:
    if is_recalled(state):
        return bool(state.state.history())
    return bool(traits.rebuilds and history.history_of(state).before)


def require_constant_sum(name: str, lowest: float, highest: float, largest_score: float) -> None:
    if highest - lowest > _SUM_TOLERANCE * largest_score:
        raise UnsolvableError(
            f"the scores of {name} add up to {lowest:g} in one game and to {highest:g} in another. The "
            "solver needs one seat's gain to be the other's loss: have score() give the lead over the other "
            f"seat, or who has won. As it is, {OTHER_WAYS}."
        )


def forgetful(name: str, advice: str) -> UnsolvableError:
    return UnsolvableError(
        f"the players of {name} forget what they have seen or done, and the solver needs perfect recall. "
        f"{advice}. As it is, {OTHER_WAYS}."
    )


def too_large(name: str, what: str, advice: str = "") -> UnsolvableError:
    return UnsolvableError(
        f"{name} is too large to solve: {what}. Try a version with fewer cards or moves{advice}. "
        f"As it is, {OTHER_WAYS}."
    )


def unlisted(deals: Deals) -> str:
    if deals.are_all:
        return "its histories are too many to list"
    return "its deals cannot be listed, since they are too many or resample() does not draw them from its rng"


def unmeasurable(name: str, deals: Deals) -> UnsolvableError:
    what = f"{unlisted(deals)}, so no exploitability can be measured"
    return too_large(name, what, ", or give it `seconds`, to sample it for that long")


def out_of_memory(name: str, memory: int) -> UnsolvableError:
    return too_large(
        name,
        f"the situations that its seats can meet do not fit in {memory / 1e6:,.0f} MB",
        ", or more memory",
    )


def in_round_figures(count: float) -> str:
    return f"{float(f'{count:.1g}'):,.0f}" if count < 1e12 else f"10^{math.log10(min(count, _HUGE)):.0f}"


def histories_in_a_deal(setups: Setups) -> float:
    """It also refuses what these games show to be unsolvable."""
    start, traits, rng = setups.first, setups.traits, Rng(0)
    total, ends = 0.0, list[list[float]]()
    repeats = _REPEATED_MOVES if _may_draw(start, traits) else 0
    for number in range(_GAMES):
        weight, game = 1.0, RandomGame(randomness.with_fresh_luck(start, number), rng, DEEPEST)
        with game, randomness.following(start, rng):
            for state in game:
                if (repeats := repeats - 1) >= 0:
                    _require_listable_luck(state, traits, turns.random_move(state, traits, rng))
                turn = validation.turn_of(state, traits)
                for seat in range(2 if turn == Turn.SIMULTANEOUS else 1):
                    weight *= len(turns.options(state, turn, seat))
                    total += weight
                if weight > _HUGE:
                    return _HUGE
            if not game.state.is_over():
                raise too_deep(title_of(start))
            ends.append(validation.final_scores(game.state, traits))
    sums = [*map(sum, ends)]
    largest = max(abs(score) for end in ends for score in end)
    require_constant_sum(title_of(start), min(sums), max(sums), largest)
    return 1 + total / _GAMES


def too_deep(name: str) -> UnsolvableError:
    return too_large(name, f"a game of it can take {DEEPEST:,} moves or more", ", or a limit on its length")


def _may_draw(state: Game, traits: Traits) -> bool:
    """Other than from `self.rng`."""
    if is_recalled(state):
        return False
    return traits.stochastic or has_generators(state) or reach_in(state).makes_luck


def _require_listable_luck(state: Game, traits: Traits, move: object) -> None:
    if not traits.stochastic:
        require_repeatable(state, move, traits, _REPEATS)
        return
    results = set()
    for seed in range(_REPEATS):
        twin = randomness.with_fresh_luck(state, seed)
        with randomness.borrowed(randomness.named_generators(state), seed), randomness.drawing_from(Rng(0)):
            twin.play(turns.carried_over(state, twin, traits, move))
        results.add(canonical(twin))
    if len(results) > 1:
        raise unlistable_luck(traits.name)


def unlistable_luck(name: str) -> UnsolvableError:
    return UnsolvableError(
        f"{name}.play() draws random numbers whose outcomes the solver cannot list. Declare them with "
        f"chances(), or draw a few ints from self.rng. As it is, {OTHER_WAYS}."
    )


def information_sets(knowledge: Knowledge, deals: Deals, enough: float) -> float:
    """Of both seats. The estimate stops once it is above `enough`."""
    rng, total = Rng(0), 0.0
    numbers = [rng.integers(len(deals.states)) for _ in range(_COMPARED_DEALS)]
    starts = [
        History.at_start(knowledge, deals.drawn(knowledge, one, seed)) for seed, one in enumerate(numbers)
    ]
    first_weights = [count_kinds([start.chains[seat] for start in starts]) for seat in (0, 1)]
    for start in starts[:_GAMES_FOR_SETS]:
        for weight in _weights_along(start, [*first_weights], rng):
            if (total := total + weight / _GAMES_FOR_SETS) > enough:
                return total
    return total


def _weights_along(here: History, weights: list[float], rng: Rng) -> Iterator[float]:
    """For each decision of a random game, how many of the mover's sets it stands for."""
    while here.mover != OVER:
        if here.mover != CHANCE:
            yield weights[here.mover]
        places = _possible(here)
        rng.shuffle(places)
        children = [here.after(place) for place in places[:_COMPARED_MOVES]]
        for seat in (0, 1):
            kinds = len({_known_to(seat, one) for one in children})
            by_moves = len(places) if kinds == len(children) or seat == here.mover else kinds
            weights[seat] *= max(by_moves, _kinds_by_secrets(here, seat, rng))
        here = children[0]


def _kinds_by_secrets(here: History, seat: int, rng: Rng) -> float:
    """What a move shows a seat may also hang on what it has not seen, such as the top card of the deck."""
    knowledge = here.knowledge
    if not knowledge.senses.resample or is_recalled(here.state) or here.is_drawn or here.first_choice:
        return 1
    states = (knowledge.redrawn(here.state, seat, rng) for _ in range(_COMPARED_MOVES))
    versions = [History(knowledge, state, here.chains) for state in states]
    sequels = (one.after((places := _possible(one))[rng.integers(len(places))]) for one in versions)
    return len({_known_to(seat, one) for one in sequels if one.mover != OVER})


def _possible(here: History) -> list[int]:
    return [place for place in range(len(here.codes)) if not here.odds or here.odds[place]]


def _known_to(seat: int, here: History) -> int:
    return here.knowledge.key(here.chains, here.state, seat, [])
