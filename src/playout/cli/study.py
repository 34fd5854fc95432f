"""playout study"""

import itertools
import os
import re
from pathlib import Path
from typing import Any

from playout.api.specs import read_options
from playout.arena.setups import Start
from playout.cli import screen
from playout.cli.failures import UsageError, as_usage_errors, refusals_as_usage_errors
from playout.cli.many_games import fresh_setups, playing, require_file_place, require_folder
from playout.cli.positions import set_up
from playout.cli.searching import search_options
from playout.cli.strategies import load_strategy
from playout.contract.game import Game
from playout.study.result import Study, Variants
from playout.study.running import player_for, study, study_variants

_TOKEN = re.compile(r""""[^"]*"|'[^']*'|.""", re.DOTALL)  # a quoted text, or one character


def run(
    game: str,
    moves: str,
    vary: list[str] | None,
    html: Path | None,
    scheduler: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    variants = _read_variants(vary or [])
    with screen.keeping_stdout_for_json(as_json):
        firsts = {name: set_up(game, moves, overrides) for name, overrides in variants.items()}
        starts = {name: _start(game, moves, variants[name], state) for name, state in firsts.items()}
    first = next(iter(firsts.values()))
    with as_usage_errors("--search: "):
        options["search"] = search_options(first, **read_options(options["search"]))
        player_for(1, options["search"])  # only to refuse bad options
    if options["strategy"] and vary:
        raise UsageError("--strategy is for one version of the game, so it does not go with --vary")
    if path := options.pop("strategy"):
        options["strategy"] = load_strategy(path, first)
    require_folder("--record", options["record"])
    require_file_place("--html", html)
    result: Study | Variants
    with playing(scheduler, options["workers"], as_json) as (client, report), refusals_as_usage_errors():
        options |= {"executor": client, "progress": report}
        result = study_variants(starts, **options) if vary else study(starts[""], **options)
    if as_json:
        screen.print_json(result.to_dict())
    else:
        screen.say(str(result))
    if html is None and not as_json:
        html = _unused_path(f"{type(first).__name__}-study")
    if html:
        result.to_html(html)
    if html and not as_json:
        screen.say(f"\nThe report is in {html}")


def _unused_path(stem: str) -> Path:
    """The first of STEM.html, STEM-2.html and so on that does not exist, so that no report is replaced."""
    paths = (Path(f"{stem}.html" if n == 1 else f"{stem}-{n}.html") for n in itertools.count(1))
    return next(path for path in paths if not os.path.lexists(path))


def _start(game: str, moves: str, overrides: dict[str, Any], first: Game) -> Start:
    """Where games start: from new setups, unless `--moves` are given, which fit only the first one."""
    return first if moves.strip() else fresh_setups(game, overrides) or first


def _read_variants(flags: list[str]) -> dict[str, dict[str, Any]]:
    """The game's options by the variant's name. Several flags give every combination."""
    variants: dict[str, dict[str, Any]] = {"": {}}
    for flag in flags:
        option, _, listed = (part.strip() for part in flag.partition("="))
        values = _split_values(listed)
        if not option.isidentifier() or len(values) < 2 or not all(values) or len({*values}) < len(values):
            raise UsageError(
                f"--vary takes an option and two or more different values, as in players=2,3,4; not {flag!r}"
            )
        if any(option in overrides for overrides in variants.values()):
            raise UsageError(f"--vary has the option {option} twice")
        with as_usage_errors("--vary: "):
            choices = {f"{option}={value}": read_options(f"{option}={value}") for value in values}
        variants = {
            f"{name} {choice}".strip(): overrides | chosen
            for name, overrides in variants.items()
            for choice, chosen in choices.items()
        }
    return variants


def _split_values(text: str) -> list[str]:
    """Split at the commas that are outside brackets and quotes."""
    values, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token == "," and not depth:
            values.append("")
        else:
            values[-1] += token
    return [value.strip() for value in values]
