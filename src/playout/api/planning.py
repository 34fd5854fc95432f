"""Fills in the defaults: from options and a game to the rules and the plan of a search."""

import hashlib
import math
import os
import warnings
from typing import TYPE_CHECKING, cast

from playout.api.options import LARGEST_BATCH, Options, read_memory
from playout.contract.arguments import require_count
from playout.contract.cursor import Rules
from playout.contract.declarations import declared
from playout.contract.errors import (
    GameError,
    GameOverError,
    InterpretedWarning,
    ObservationWarning,
    attach_route,
)
from playout.contract.features import first_features
from playout.contract.game import Game, is_compiled
from playout.contract.objective import NO_HORIZON, Objective
from playout.contract.objects.reach import reach_of
from playout.contract.traits import Traits, traits_of
from playout.contract.validation import refuse_coroutine
from playout.contract.views import require_observation_kept, require_observations_kept
from playout.cursors.plain.kept import PlainRules
from playout.cursors.plain.redrawn import RedrawnRules
from playout.engine.driver.plan import Plan, exploration_of
from playout.engine.selection.branching import AdaptiveBranching
from playout.engine.selection.puct import PUCT
from playout.engine.selection.registry import RULES, Selection
from playout.engine.selection.uct import UCT
from playout.native.system import cores, safe_memory

if TYPE_CHECKING:
    from playout.cursors.compiled.codes import Codec
    from playout.cursors.compiled.rules import CompiledRules

# A compiled game runs plain if the interpreter would take more than this share of a plain search's time.
# A tree loses its nodes when it changes over, so it does that only for a clear gain.
_MOST_INTERPRETED, _TO_PLAIN, _TO_COMPILED = 0.8, 1.0, 0.4
_USUAL_BATCH = 16
_QUICK_REDRAWS = 3  # in each search's test that `resample` keeps the searcher's observation
# A costly search starts spare threads, but no more than an edge's virtual loss can count, which is 2,047.
_SPARE_FACTOR, _MOST_UNDER_WAY = 2, 2000
_NEGLIGIBLE_WEIGHT = 1e-6  # with a discount and no horizon, the search looks no further


def plan_for(state: Game, options: Options) -> tuple[Rules, Plan]:
    traits = options.model._traits_of(state) if options.model else traits_of(state)
    try:
        over = not traits.costly and state.is_over()
    except Exception as error:
        attach_route(error, [])
        raise
    refuse_coroutine(state, "is_over", over)
    if over:
        raise GameOverError("the game is already over, so there is nothing to search")
    plan = _plan(state, traits, options, is_native=is_compiled(state))
    if "observation_for" in traits.hooks and not traits.hidden:
        warnings.warn(
            f"{traits.name} has observation_for, but neither resample nor seen_as. So the search takes all "
            "of this position as known to the player. If some of it is secret, write resample(player, rng).",
            ObservationWarning,
            stacklevel=4,
        )
    _try_observations(state, traits, options)
    if not is_compiled(state):
        return plain_rules(state, traits, plan, options), plan
    rules = compiled_rules(state, traits, plan, options, any_codec=True)
    may_run_plain = _may_run_plain(traits, options)
    if _must_run_plain(rules, options) or (may_run_plain and rules.is_slower_than_plain(_MOST_INTERPRETED)):
        return _as_plain(state, traits, options)
    return rules, plan


def _must_run_plain(rules: "CompiledRules", options: Options) -> bool:
    if not rules.has_unsteady_codes():
        return False
    problem = f"{rules.traits.name} lists moves that look alike in no fixed order, as a set of objects does"
    advice = "Give each of those objects a number, or keep them in a list."
    if not _may_run_plain(rules.traits, options):
        raise GameError(f"{problem}, so machine code cannot tell them apart. {advice}")
    warnings.warn(f"{problem}, so it is searched as plain Python. {advice}", InterpretedWarning, stacklevel=5)
    return True


def _try_observations(state: Game, traits: Traits, options: Options) -> None:
    """A class's first search tests every seat at length. Later ones only glance at the searcher."""
    if not traits.observed or "resample" not in traits.hooks:
        return
    notes, searcher = reach_of(type(state)).notes, objective_for(state, traits, options).seat
    if _try_observations not in notes:
        require_observations_kept(state, traits)
        notes[_try_observations] = True
    try:
        require_observation_kept(state, traits, searcher, _QUICK_REDRAWS)
    except Exception as error:
        attach_route(error, [])
        raise


def change_over(rules: Rules, options: Options) -> tuple[Rules, Plan] | None:
    """New rules and a new plan, if a compiled game now runs faster plain, or faster compiled again."""
    state, traits = rules.root, rules.traits
    if not is_compiled(state) or state.is_over():
        return None
    if not rules.in_interpreter:
        native = cast("CompiledRules", rules)
        runs_plain = _must_run_plain(native, options) or (
            _may_run_plain(traits, options) and native.is_slower_than_plain(_TO_PLAIN)
        )
        return _as_plain(state, traits, options) if runs_plain else None
    plan = _plan(state, traits, options, is_native=True)
    native = compiled_rules(state, traits, plan, options, any_codec=True)
    return (
        None if native.has_unsteady_codes() or native.is_slower_than_plain(_TO_COMPILED) else (native, plan)
    )


def _may_run_plain(traits: Traits, options: Options) -> bool:
    """A model reads a position, and keys come without `key`, only in compiled code."""
    return not (options.model or (options.transpositions and "key" not in traits.hooks))


def _as_plain(state: Game, traits: Traits, options: Options) -> tuple[Rules, Plan]:
    plan = _plan(state, traits, options, is_native=False)
    return plain_rules(state, traits, plan, options), plan


def _plan(state: Game, traits: Traits, options: Options, *, is_native: bool) -> Plan:
    selection = options.selection or usual_selection(state, options)
    if traits.costly:
        require_ledger_fits(state, traits, options)
        is_unchosen = options.selection is None and declared(state, "selection") is None
        if is_unchosen and traits.sampled and traits.has_solutions and "prior" not in traits.hooks:
            selection = cast("Selection", AdaptiveBranching())
    _require_sound(traits, options, selection)
    plan = Plan(
        selection,
        exploration_of(selection),
        bool(options.solve) and not traits.redrawn,
        _shares_positions(traits, options, is_native),
        memory_for(options),
        options.function,
        batch_for(options),
    )
    if options.model and options.selection is None and (share := options.model._exploration()):
        plan = plan._replace(exploration=share)
    return _with_refinements(with_model(plan, state, traits, options), traits, options)


def usual_selection(state: Game, options: Options) -> Selection:
    if options.function is not None:
        return PUCT()
    return (options.model and options.model._selection()) or _own_selection(state)


def with_model(plan: Plan, state: Game, traits: Traits, options: Options) -> Plan:
    if not (model := options.model):
        return plan
    model._require_fit(state, traits)
    if options.discount < 1 or options.horizon is not None:
        raise ValueError("a model values the whole rest of a game, so it takes neither discount nor horizon")
    is_usual = type(plan.selection) is type(model._selection() or _own_selection(state))
    return plan._replace(guide=model._guide(plan.selection, is_usual, options.selection is None))


def _with_refinements(plan: Plan, traits: Traits, options: Options) -> Plan:
    """Add the defaults' improvements on textbook MCTS. Whoever sets `c` gets the formula as it is written."""
    is_bare = isinstance(plan.selection, UCT) and not (options.solve or plan.transpositions)
    is_textbook = is_bare and (options.selection is not None or options.transpositions is not None)
    plan = plan._replace(is_textbook=is_textbook)
    may_refine = allows_refinements(plan)
    has_chance = traits.stochastic or "chances" in traits.hooks
    # Where players hide things, the best play is a mixture, and no one move's value is the position's.
    has_secrets = traits.hidden or traits.observed or "moves_for" in traits.hooks
    is_evaluated = plan.evaluator is not None or plan.guide is not None
    can_optimise = traits.has_solutions and not (traits.sampled or traits.costly or is_evaluated)
    if options.optimize and not can_optimise:
        raise ValueError(f"optimize=True {_needs_solutions(traits, 'listed moves and no evaluator')}")
    # Whoever picks a rule wants to see it at work, and `evaluate` suggests that whole lines are slow to play.
    is_picked = options.selection is not None or plan.selection != UCT()
    optimises = can_optimise and not (is_textbook or is_picked or "evaluate" in traits.hooks)
    leans = may_refine and (traits.players == 1 or (has_chance and not has_secrets))
    # Only a value that leans to the best move can afford so many visits to the others.
    may_revisit = leans and not (
        is_evaluated or traits.sampled or traits.costly or "moves_for" in traits.hooks
    )
    # Between opponents random play's errors largely cancel, and a declared range hides no prize.
    is_bounded_contest = traits.players > 1 and traits.score_range is not None
    return plan._replace(
        leans_to_best=leans,
        heeds_spread=may_revisit and (has_chance or traits.hidden) and not is_bounded_contest,
        revisits=may_refine and traits.score_range is None and not RULES[type(plan.selection)].branching,
        bursts_alone=may_refine,
        optimises=optimises if options.optimize is None else bool(options.optimize),
    )


def allows_refinements(plan: Plan) -> bool:
    """Whether the search may depart from its rule's formula."""
    needs_priors = RULES[type(plan.selection)].needs_priors
    return plan.is_adaptive and not (plan.is_textbook or needs_priors) and plan.evaluator is None


def require_solutions(traits: Traits, option: str) -> None:
    if not traits.has_solutions:
        raise ValueError(f"{option} {_needs_solutions(traits)}")


def _needs_solutions(traits: Traits, more: str = "") -> str:
    needs = "is for whole solutions, so it needs one player and no chance"
    if traits.has_solutions:
        return f"{needs}, with {more}"
    if traits.players > 1:
        return f"{needs}, but {traits.name} has {traits.players} players"
    return f"{needs}, but {unfixed(traits) if traits.redrawn else f'{traits.name} has chances'}"


def require_ledger_fits(state: Game, traits: Traits, options: Options) -> None:
    """Refuse what a costly game cannot have: its answers are kept by position, and every call is counted."""
    for applies, problem in (
        (is_compiled(state), "cannot be compiled: its time goes into its calls"),
        (traits.stochastic, "needs no stochastic = True: the first answer to each call is kept"),
        (traits.redrawn, f"would pay in each simulation anew, since {unfixed(traits)}"),
        (
            "rollout" in traits.hooks and "evaluate" not in traits.hooks,
            "cannot have rollout(), whose calls could not be kept. Write evaluate or random_move",
        ),
    ):
        if applies:
            raise GameError(f"{traits.name} is costly, so it {problem}.")
    if options.evaluator is not None:
        raise ValueError(
            f"{traits.name} is costly, so its positions are valued by evaluate(), not evaluator="
        )
    if options.optimize:
        raise ValueError(f"optimize=True plays whole solutions again and again, but {traits.name} is costly")


def _require_sound(traits: Traits, options: Options, selection: Selection) -> None:
    rule, name = RULES[type(selection)], type(selection).__name__
    for option in ("start", "target"):
        if getattr(options, option) is not None:
            require_solutions(traits, option)
    if traits.sampled and (rule.root_plan or vars(selection).get("noise")):
        what = name if rule.root_plan else f"{name}'s noise"
        raise ValueError(
            f"{what} needs all of the root's moves at the start, but {traits.name} has sample_move"
        )
    if rule.looks_ahead and not options.model:
        raise ValueError(
            f"{name} values moves with a model, so it needs one from playout.learn as evaluator="
        )
    if rule.looks_ahead and traits.redrawn:
        raise ValueError(f"{name} needs moves that fix a position, but {unfixed(traits)}")
    if options.function is None:
        return
    if "moves_for" in traits.hooks:
        raise ValueError(f"an evaluator gives priors for one player's moves, but {traits.name} has moves_for")
    needed = {"features"} if traits.sampled else {"features", "move_index"}
    if missing := sorted(needed - traits.hooks):
        raise ValueError(f"an evaluator needs {' and '.join(f'{traits.name}.{name}()' for name in missing)}")
    if rule.reads_playouts:
        raise ValueError(
            f"{name} learns from playouts, which an evaluator replaces; select by PUCT or Gumbel"
        )


def batch_for(options: Options) -> int:
    if options.function is None:
        return 1
    batch = int(options.batch or _USUAL_BATCH)
    if batch * options.threads > LARGEST_BATCH:
        raise ValueError(
            f"batch times threads must be at most {LARGEST_BATCH}, not {batch * options.threads}"
        )
    return batch


def unfixed(traits: Traits) -> str:
    """For messages: why this game's moves alone do not fix a position."""
    members = traits.hooks & {"resample", "seen_as", "moves_for", "sample_move"}
    return f"{traits.name} has {min(members, default='stochastic = True')}"


def _shares_positions(traits: Traits, options: Options, is_native: bool) -> bool:
    has_keys = is_native or "key" in traits.hooks
    if options.transpositions and traits.redrawn:
        raise ValueError(f"transpositions=True needs moves that fix a position, but {unfixed(traits)}")
    if options.transpositions and not has_keys:
        raise ValueError(f"transpositions=True needs {traits.name}.key(), unless the game is compiled")
    if options.transpositions is None:
        return has_keys and not traits.redrawn and options.discount == 1
    return bool(options.transpositions)


def compiled_rules(
    state: Game,
    traits: Traits,
    plan: Plan,
    options: Options,
    codec: "Codec | None" = None,
    *,
    any_codec: bool = False,
) -> "CompiledRules":
    from playout.cursors.compiled.rules import CompiledRules

    objective = objective_for(state, traits, options)
    features = None if plan.evaluator is None else first_features(state, traits)
    codec = codec or (options.model._codec() if options.model else None)
    return CompiledRules(
        state, traits, objective, features, for_model=plan.guide is not None, codec=codec, any_codec=any_codec
    )


def plain_rules(state: Game, traits: Traits, plan: Plan, options: Options) -> Rules:
    objective = objective_for(state, traits, options)
    features = None if plan.evaluator is None else first_features(state, traits)
    if traits.redrawn:
        return RedrawnRules(state, traits, objective, features)
    labels = RULES[type(plan.selection)].reads_playouts
    if traits.costly:
        from playout.cursors.costly.rules import CostlyRules

        return CostlyRules(state, traits, objective, keys=plan.transpositions, labels=labels)
    return PlainRules(state, traits, objective, features, keys=plan.transpositions, labels=labels)


def objective_for(state: Game, traits: Traits, options: Options) -> Objective:
    discount, horizon = float(options.discount), options.horizon
    if discount < 1 and not traits.running_score:
        raise ValueError(
            "discount needs the reward of each step: set running_score = True in the body of class "
            f"{traits.name}, and have score() give the total so far"
        )
    if horizon is not None and not (traits.running_score or "evaluate" in traits.hooks or options.evaluator):
        raise ValueError(
            f"horizon needs a score for an unfinished game: give {traits.name} an evaluate(), "
            "or set running_score = True and have score() give the total so far"
        )
    if horizon is None and discount < 1:
        horizon = math.ceil(math.log(_NEGLIGIBLE_WEIGHT) / math.log(discount))
    if options.player is not None:
        seat = require_count("player", options.player, least=0, most=traits.players - 1)
    else:
        seat = int(state.player) if state.player in range(traits.players) else 0
    return Objective(seat, discount, NO_HORIZON if horizon is None else min(int(horizon), NO_HORIZON))


def _own_selection(state: Game) -> Selection:
    selection = declared(state, "selection")
    if selection is not None and not isinstance(selection, Selection):
        raise GameError(
            f"{type(state).__name__}.selection is {selection!r}. It must be a value such as playout.RAVE()."
        )
    return selection or UCT()


def seeds_from(seed: int | None, count: int) -> list[int]:
    """Unrelated generator states, even for seeds that are neighbours."""
    noise = os.urandom(8 * count) if seed is None else hashlib.shake_128(b"%x" % int(seed)).digest(8 * count)
    return memoryview(noise).cast("q").tolist()


def threads_for(rules: Rules, wanted: int) -> int:
    """How many threads to start. Compiled code never blocks, so it gets no more than there are cores."""
    if rules.traits.costly and wanted > 1:
        # The spare ones stand in for those that wait for another's answer.
        return min(_SPARE_FACTOR * int(wanted), _MOST_UNDER_WAY)
    return int(wanted) if rules.in_interpreter or wanted == 1 else min(int(wanted), cores())


def memory_for(options: Options) -> int:
    return safe_memory() if options.memory is None else read_memory(options.memory)
