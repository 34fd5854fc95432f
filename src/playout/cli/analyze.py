"""playout analyze"""

from typing import TYPE_CHECKING, Any

from playout.api.live_game import searches_by_seat
from playout.api.result import Result
from playout.api.tree import session_of
from playout.cli import screen
from playout.cli.positions import set_up
from playout.cli.searching import SearchFlags
from playout.contract.game import Game
from playout.contract.traits import traits_of
from playout.contract.wording import names_along
from playout.export.guesses import versions_of
from playout.export.masking import common_question
from playout.export.sheet import text_for
from playout.go.customs import territory_of

if TYPE_CHECKING:
    from playout.go.territory import Territory


def run(game: str, moves: str, as_json: bool, **settings: Any) -> None:
    with screen.keeping_stdout_for_json(as_json):
        flags, state = SearchFlags(**settings), set_up(game, moves, seed=settings["seed"])
        tree, territory = flags.tree(state), territory_of(state)
        if not as_json:
            _show_position(state, session_of(tree).store.rules.objective.seat, territory)
            flags.analyze(tree)
            return
        with screen.working("Searching"):
            fields = _as_json(tree.search(**flags.budget), state)
    screen.print_json(fields | (territory.fields() if territory else {}))


def _show_position(state: Game, seat: int, territory: "Territory | None") -> None:
    traits = traits_of(state)
    if territory:
        screen.say(screen.board(territory.drawing(screen.console().width) + "\n"))
        for label, note in territory.notes().items():
            screen.say(screen.labelled(label, note))
    else:
        versions = versions_of(state, traits, seat)
        screen.say(screen.board(text_for(versions, seat)))
        if question := common_question(versions):
            screen.say(question, "bold")
    screen.say(f"\nSearching for seat {seat}.\n" if searches_by_seat(traits) else "", "dim")


def _as_json(result: Result, state: Game) -> dict[str, Any]:
    named = zip(result._names, result.moves, strict=True)
    best = result.best and {"moves": names_along(state, result.best.moves), "score": result.best.score}
    return {
        "move": None if result.value is None else result._names[0],
        "value": result.value,
        "values": result.values,
        "moves": [vars(stats) | {"move": name} for name, stats in named],
        "policy": result.policy,
        "line": result._line_names,
        "proven": result.proven,
        "best": best,
        "simulations": result.simulations,
        "interpreted": result.interpreted,
        "seconds": result.seconds,
    }
