"""Fills in the defaults: from options and a game to the rules and the plan of a search."""

import hashlib
import math
import os

from playout.api.options import LARGEST_BATCH, PUCT, RAVE, UCT, Gumbel, Options, Selection, read_memory
from playout.contract.arguments import require_count
from playout.contract.cursor import Rules
from playout.contract.errors import GameError, GameOverError, attach_route
from playout.contract.features import first_features
from playout.contract.game import Game, is_compiled
from playout.contract.objective import NO_HORIZON, Objective
from playout.contract.validation import MOST_MOVES, Traits, traits_of
from playout.engine.driver.plan import Plan, Tuning
from playout.engine.tree.state import Rule
from playout.interpreter.plain import PlainRules
from playout.interpreter.redrawn import RedrawnRules
from playout.native.system import cores, safe_memory

# The default c, as a share of the range of the scores.
_EXPLORATION = {UCT: 0.7, RAVE: 0.1, PUCT: 0.8, Gumbel: 0.8}
_BATCH = 16
_NEGLIGIBLE_WEIGHT = 1e-6  # with a discount and no horizon, the search looks no further


def plan_for(state: Game, options: Options) -> tuple[Rules, Plan]:
    traits = traits_of(state)
    try:
        over = state.is_over()
    except Exception as error:
        attach_route(error, [])
        raise
    if over:
        raise GameOverError("the game is already over, so there is nothing to search")
    selection = options.selection or (_own_selection(state) if options.evaluator is None else PUCT())
    if options.evaluator is not None:
        _require_evaluable(traits, options, selection)
    if not isinstance(selection, UCT) and (traits.redrawn or traits.sampled):
        raise ValueError(
            f"{type(selection).__name__} needs the same list of moves at every visit, but {_unfixed(traits)}"
        )
    plan = Plan(
        tuning_for(selection),
        bool(options.solve) and not traits.redrawn,
        _shares_positions(state, traits, options),
        memory_for(options),
        options.evaluator,
        batch_for(options),
    )
    return rules_for(state, traits, plan, options), plan


def _require_evaluable(traits: Traits, options: Options, selection: Selection) -> None:
    if traits.redrawn or traits.sampled:
        raise ValueError(f"an evaluator needs the same list of moves at every visit, but {_unfixed(traits)}")
    if missing := sorted({"features", "move_index"} - traits.hooks):
        raise ValueError(f"an evaluator needs {' and '.join(f'{traits.name}.{name}()' for name in missing)}")
    if isinstance(selection, RAVE):
        raise ValueError("RAVE learns from playouts, which an evaluator replaces; select by PUCT or Gumbel")
    if options.discount < 1 or options.horizon is not None:
        raise ValueError("an evaluator estimates the final score, so it does not go with discount or horizon")


def batch_for(options: Options) -> int:
    if options.evaluator is None:
        return 1
    batch = int(options.batch or _BATCH)
    if batch * options.threads > LARGEST_BATCH:
        raise ValueError(
            f"batch times threads must be at most {LARGEST_BATCH}, not {batch * options.threads}"
        )
    return batch


def _unfixed(traits: Traits) -> str:
    members = [*sorted(traits.hooks & {"resample", "moves_for", "sample_move"}), "stochastic = True"]
    return f"{traits.name} has {members[0]}"


def _shares_positions(state: Game, traits: Traits, options: Options) -> bool:
    has_keys = is_compiled(state) or "key" in traits.hooks
    if options.transpositions and traits.redrawn:
        raise ValueError(f"transpositions=True needs moves that fix a position, but {_unfixed(traits)}")
    if options.transpositions and not has_keys:
        raise ValueError(f"transpositions=True needs {traits.name}.key(), unless the game is compiled")
    if options.transpositions is None:
        return has_keys and not traits.redrawn and options.discount == 1
    return bool(options.transpositions)


def rules_for(state: Game, traits: Traits, plan: Plan, options: Options) -> Rules:
    objective = objective_for(state, traits, options)
    features = None if plan.evaluator is None else first_features(state, traits)
    if is_compiled(state):
        from playout.compiler.game.rules import CompiledRules

        return CompiledRules(state, traits, objective, features)
    if traits.redrawn:
        return RedrawnRules(state, traits, objective)
    return PlainRules(
        state, traits, objective, features, keys=plan.transpositions, labels=bool(plan.tuning.equivalence)
    )


def objective_for(state: Game, traits: Traits, options: Options) -> Objective:
    discount, horizon = float(options.discount), options.horizon
    if discount < 1 and not traits.running_score:
        raise ValueError(
            f"discount needs the reward of each step: set running_score = True on {traits.name}, "
            "and have score() give the total so far"
        )
    if horizon is not None and not (traits.running_score or "evaluate" in traits.hooks):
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
    selection = state.selection if hasattr(type(state), "selection") else None  # type: ignore[attr-defined]
    if selection is not None and not isinstance(selection, Selection):
        raise GameError(
            f"{type(state).__name__}.selection is {selection!r}. It must be a value such as playout.RAVE()."
        )
    return selection or UCT()


def tuning_for(selection: Selection) -> Tuning:
    given = getattr(selection, "c", None)
    tuning = Tuning(_EXPLORATION[type(selection)] if given is None else float(given), given is None)
    if isinstance(selection, RAVE):
        return tuning._replace(equivalence=float(selection.equivalence))
    if isinstance(selection, PUCT):
        return tuning._replace(rule=Rule.PUCT, noise=float(selection.noise), alpha=float(selection.alpha))
    if isinstance(selection, Gumbel):
        return tuning._replace(rule=Rule.GUMBEL, considered=min(int(selection.considered), MOST_MOVES))
    return tuning


def seeds_from(seed: int | None, count: int) -> list[int]:
    """Unrelated generator states, even for seeds that are neighbours."""
    noise = os.urandom(8 * count) if seed is None else hashlib.shake_128(b"%x" % int(seed)).digest(8 * count)
    return memoryview(noise).cast("q").tolist()


def threads_for(rules: Rules, wanted: int) -> int:
    """Compiled code never blocks, so threads beyond the cores could only get in each other's way."""
    return int(wanted) if rules.in_interpreter else min(int(wanted), cores())


def memory_for(options: Options) -> int:
    return safe_memory() if options.memory is None else read_memory(options.memory)
