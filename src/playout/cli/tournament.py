"""playout tournament"""

from typing import Any

from playout.arena.tournament import distinct_names, tournament
from playout.cli import screen
from playout.cli.contestants import read_contest
from playout.cli.failures import UsageError
from playout.cli.many_games import playing


def run(
    game: str,
    players: list[str],
    moves: str,
    scheduler: str | None,
    as_json: bool,
    fresh: bool,
    **options: Any,
) -> None:
    if len(players) < 2:
        raise UsageError("a tournament needs two players or more")
    with screen.keeping_stdout_for_json(as_json):
        start, specs = read_contest(game, players, moves, fresh, options)
    named = dict(zip(distinct_names(players), specs, strict=True))
    with playing(scheduler, options["workers"], as_json) as (client, report):
        result = tournament(start, named, executor=client, progress=report, **options)
    if as_json:
        screen.print_json(result.to_dict())
    else:
        screen.say(str(result))
