"""The command's arguments. Each subcommand imports its work when it runs, so that `--help` is quick."""

import enum
import sys
from importlib import import_module
from typing import Annotated, Any

import typer

app = typer.Typer(
    help="Monte Carlo tree search for your own game, written as an ordinary Python class.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class Final(enum.StrEnum):
    visits = "visits"
    mean = "mean"


GameName = Annotated[
    str,
    typer.Argument(
        metavar="GAME",
        help="A built-in name (connect4) or your class (nim.py:Nim, package.module:Nim). "
        "Options follow a colon: nim.py:Nim:stones=15.",
    ),
]
Moves = Annotated[
    str, typer.Option(help="Moves that set up the position, such as '4 4 5 3', 4,4,5,3 or 4453.")
]
Seconds = Annotated[
    float | None, typer.Option(help="Time for a search.  [default: 1, without --simulations]")
]
Simulations = Annotated[int | None, typer.Option(help="Simulations for a search.")]
Threads = Annotated[int, typer.Option(help="Threads on the shared tree.")]
Seed = Annotated[int | None, typer.Option(help="Makes a search on one thread, by simulations, repeatable.")]
Exploration = Annotated[
    float | None, typer.Option("--c", help="UCT's exploration constant.  [default: adapts to the scores]")
]
FinalChoice = Annotated[Final, typer.Option(help="Pick the move with the most visits, or the best mean.")]


def _run(module: str, *arguments: Any, **options: Any) -> None:
    from playout.cli.failures import reporting_failures

    with reporting_failures():
        import_module(f"playout.cli.{module}").run(*arguments, **options)


@app.command()
def play(
    game: GameName,
    seat: Annotated[int, typer.Option(help="Your seat, from 0. The engine takes the others.")] = 0,
    moves: Moves = "",
    seconds: Seconds = None,
    simulations: Simulations = None,
    threads: Threads = 1,
    seed: Seed = None,
    c: Exploration = None,
    final: FinalChoice = Final.visits,
) -> None:
    """Play against the engine in the terminal."""
    _run(
        "play",
        game,
        moves,
        seat,
        seconds=seconds,
        simulations=simulations,
        threads=threads,
        seed=seed,
        c=c,
        final=final.value,
    )


@app.command()
def analyze(
    game: GameName,
    moves: Moves = "",
    seconds: Seconds = None,
    simulations: Simulations = None,
    threads: Threads = 1,
    seed: Seed = None,
    c: Exploration = None,
    final: FinalChoice = Final.visits,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")] = False,
) -> None:
    """Search a position and rank its moves."""
    _run(
        "analyze",
        game,
        moves,
        as_json,
        seconds=seconds,
        simulations=simulations,
        threads=threads,
        seed=seed,
        c=c,
        final=final.value,
    )


@app.command()
def view(
    game: GameName = "connect4",
    moves: Moves = "",
    seconds: Annotated[float, typer.Option(help="The engine's time for a move when you play it.")] = 1.0,
    seed: Annotated[int | None, typer.Option(help="The first tree's seed.")] = None,
    c: Exploration = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="A port on 127.0.0.1.  [default: 8765, or a free one]"),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Watch the tree grow, step through a search, or play, in the browser."""
    _run("view", game, moves, port, not no_browser, seconds=seconds, seed=seed, c=c)


@app.command()
def check(
    game: GameName,
    moves: Moves = "",
    games: Annotated[int, typer.Option(min=1, help="Random games to play.")] = 100,
    seed: Annotated[int, typer.Option(help="Another seed gives other games.")] = 0,
) -> None:
    """Test a game's rules with random games."""
    _run("check", game, moves, games, seed)


@app.command()
def games() -> None:
    """List the built-in games."""
    _run("games")


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    app(prog_name="playout")
