"""What a saved tree holds of its options and its plan."""

import dataclasses
from typing import TYPE_CHECKING, Any

from playout.api.options import Evaluator, Options
from playout.api.planning import allows_refinements, batch_for, memory_for
from playout.engine.driver.plan import Plan
from playout.engine.selection.registry import RULES, Selection

if TYPE_CHECKING:
    from playout.learning.model import Model

_SELECTIONS = {rule.__name__: rule for rule in RULES}
_SWITCHES = ("solve", "transpositions", "is_textbook", "leans_to_best", "revisits", "optimises")


def options_to_json(options: Options) -> dict[str, Any]:
    return options._asdict() | {
        "selection": _selection_to_json(options.selection),
        "evaluator": evaluator_to_json(options),
        "start": None,
    }


def evaluator_to_json(options: Options) -> str | bool | None:
    """A model's description, True for a function, or None. Neither is saved itself."""
    if options.evaluator is None:
        return None
    return repr(options.model) if options.model else True


def plan_to_json(plan: Plan) -> dict[str, Any]:
    return {
        "selection": _selection_to_json(plan.selection),
        "exploration": plan.exploration,
        **{name: getattr(plan, name) for name in _SWITCHES},
        "heeds_spread": plan.heeds_spread,
    }


def from_json(header: dict[str, Any], evaluator: "Evaluator | Model | None") -> tuple[Options, Plan]:
    saved = header["options"]
    chosen = saved["selection"] and _selection_from_json(saved["selection"])
    given = saved | {"selection": chosen, "evaluator": evaluator}
    if evaluator is None:
        given["batch"] = None  # or a missing evaluator would be taken for damage
    options = Options.parse(given)
    if is_format_1 := "tuning" in header:
        header = _from_format_1(header, options)
    selection, exploration = _selection_from_json(header["selection"]), float(header["exploration"])
    switches: dict[str, Any] = {name: bool(header[name]) for name in _SWITCHES}
    switches["heeds_spread"] = bool(header.get("heeds_spread"))  # older trees have no word for it
    switches |= {"memory": memory_for(options), "evaluator": options.function, "batch": batch_for(options)}
    plan = Plan(selection, exploration, **switches)
    # The file does not hold this switch, since it follows from the others.
    return options, plan._replace(bursts_alone=allows_refinements(plan) and not is_format_1)


def _from_format_1(header: dict[str, Any], options: Options) -> dict[str, Any]:
    """Translate format 1's settings, in which the rule is a list of numbers whose end may be missing.

    Refinements that the format lacks stay off, so the tree goes on growing as it began.
    """
    c, is_adaptive, equivalence, rule, noise, alpha, considered = [*header["tuning"], *[0] * 5][:7]
    own = {"c": None if is_adaptive else c}
    selections = (
        ["RAVE", own | {"equivalence": equivalence}] if equivalence else ["UCT", own],
        ["PUCT", own | {"noise": noise, "alpha": alpha}],
        ["Gumbel", {"considered": considered}],
    )
    solve, shares = header.get("solve", options.solve), header["transpositions"]
    is_textbook = selections[rule][0] == "UCT" and bool(options.selection) and not (options.solve or shares)
    return dict.fromkeys(_SWITCHES, False) | {
        "selection": selections[rule],
        "exploration": c,
        "solve": solve,
        "transpositions": shares,
        "is_textbook": is_textbook,
    }


def _selection_to_json(selection: Selection | None) -> Any:
    return selection and [type(selection).__name__, dataclasses.asdict(selection)]


def _selection_from_json(saved: Any) -> Selection:
    selection: Selection = _SELECTIONS[saved[0]](**saved[1])
    return selection
