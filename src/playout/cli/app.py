"""The command's arguments. A subcommand's work is imported when it runs, so that `--help` is quick."""

import functools
import inspect
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

app = typer.Typer(
    help="Monte Carlo tree search for your own game, written as an ordinary Python class.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

GameName = Annotated[
    str,
    typer.Argument(
        metavar="GAME",
        help="A built-in name (connect4), your class (nim.py:Nim, package.module:Nim), or a Go record. "
        "Options follow a colon: nim.py:Nim:stones=15, game.sgf:move=120.",
    ),
]
Moves = Annotated[
    str, typer.Option(help="Moves and outcomes that set up the position, such as '4 4 5 3', 4,4,5,3 or 4453.")
]
Exploration = Annotated[
    float | None, typer.Option("--c", help="The exploration constant.  [default: adapts to the scores]")
]
Discount = Annotated[
    float | None, typer.Option(help="What a reward one decision later is worth, up to 1.  [default: 1]")
]
Horizon = Annotated[int | None, typer.Option(help="Decisions to look ahead.  [default: to the end]")]
SearchedSeat = Annotated[
    int | None,
    typer.Option(
        help="The seat to search for, with hidden information or joint moves.  [default: who moves, or 0]"
    ),
]
Compile = Annotated[bool, typer.Option("--compile", help="Compile a class of yours, or a library's game.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Local processes.  [default: one for each core]")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers instead.")
]
RecordFile = Annotated[Path | None, typer.Option(help="Write each game here at once, and resume from it.")]
_PLAYERS = (
    "Search settings (seconds=0.1,threads=2), random, minimax:depth=4, a strategy's file, "
    "your file.py:function, or a Go engine ('gtp:gnugo --mode gtp')."
)
PlayerName = Annotated[str, typer.Argument(help=_PLAYERS)]
Opening = Annotated[
    int | None,
    typer.Option(min=0, help="Random moves that start each round.  [default: 2, or 0 in a game of luck]"),
]
Longest = Annotated[
    int | None, typer.Option(min=1, help="Turns after which a game is a draw.  [default: 100,000]")
]
ContestSeed = Annotated[
    int | None, typer.Option(help="Decides the openings, the luck and the players' seeds.")
]
Fresh = Annotated[bool, typer.Option("--fresh", help="Give the game's __init__ a new seed for each round.")]
StrategyFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Play by this strategy, from `playout equilibrium`.")
]
Timeout = Annotated[float, typer.Option(help="Seconds that a GTP engine may take to reply.")]


def _search_flags(
    *,
    seconds: Annotated[
        float | None, typer.Option(help="Time for a search.  [default: 1, without --simulations]")
    ] = None,
    simulations: Annotated[int | None, typer.Option(help="Simulations for a search.")] = None,
    threads: Annotated[int, typer.Option(help="Threads on the shared tree.")] = 1,
    seed: Annotated[
        int | None, typer.Option(help="Makes a search on one thread, by simulations, repeatable.")
    ] = None,
    c: Exploration = None,
    final: Annotated[
        Literal["visits", "mean"], typer.Option(help="Pick the move with the most visits, or the best mean.")
    ] = "visits",
    selection: Annotated[
        str | None, typer.Option(help="uct, rave, puct, gumbel or lookahead.  [default: the game's, or uct]")
    ] = None,
    evaluator: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A learned model, or file.py:function, in place of playouts."),
    ] = None,
    batch: Annotated[int | None, typer.Option(help="Leaves for each call of it.  [default: 16]")] = None,
    solve: Annotated[
        bool, typer.Option(help="Prove wins, losses and draws, and stop when the position is proven.")
    ] = True,
    transpositions: Annotated[
        bool | None, typer.Option(help="Share equal positions.  [default: where possible]")
    ] = None,
    memory: Annotated[
        str | None, typer.Option(help="A cap such as 64MB, at which the tree is pruned.")
    ] = None,
    discount: Discount = None,
    horizon: Horizon = None,
    optimize: Annotated[
        bool | None,
        typer.Option(help="Also improve whole solutions.  [default: with one player and no chance]"),
    ] = None,
    target: Annotated[float | None, typer.Option(help="Stop at a solution with this score.")] = None,
) -> None:
    """The flags of every subcommand that searches. Each reaches `SearchFlags` under its own name."""


def _subcommand(declaration: Callable[..., None]) -> None:
    """Add a subcommand. Its arguments go by name to `run` in the file that is named after it.

    `**settings` stands for the search flags.
    """

    @functools.wraps(declaration)
    def command(compile: bool = False, **arguments: Any) -> None:
        from playout.cli.failures import reporting_failures
        from playout.cli.specs import compiling_games

        with reporting_failures(), compiling_games(compile):
            import_module(f"playout.cli.{declaration.__name__}").run(**arguments)

    flags = dict(inspect.signature(declaration).parameters)
    if flags.pop("settings", None):
        flags |= inspect.signature(_search_flags).parameters
    command.__signature__ = inspect.Signature([*flags.values()])  # type: ignore[attr-defined]
    app.command()(command)


@_subcommand
def play(
    game: GameName,
    seat: Annotated[
        int, typer.Option("--seat", "--player", help="Your seat, from 0. The engine takes the others.")
    ] = 0,
    moves: Moves = "",
    strategy: StrategyFile = None,
    compile: Compile = False,
    **settings: Any,
) -> None:
    """Play against the engine in the terminal."""


@_subcommand
def analyze(
    game: GameName,
    moves: Moves = "",
    player: SearchedSeat = None,
    as_json: AsJson = False,
    compile: Compile = False,
    **settings: Any,
) -> None:
    """Search a position and rank its moves."""


@_subcommand
def view(
    game: GameName = "connect4",
    moves: Moves = "",
    tree: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Show this saved tree, whose root is the position.")
    ] = None,
    evaluator: Annotated[
        str | None, typer.Option(metavar="FILE", help="A model or file.py:function, for Play or for --tree.")
    ] = None,
    strategy: StrategyFile = None,
    seconds: Annotated[
        float | None, typer.Option(help="The engine's time for a move when you play it.  [default: 1]")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="The first tree's seed.")] = None,
    c: Exploration = None,
    discount: Discount = None,
    horizon: Horizon = None,
    player: SearchedSeat = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="A port on 127.0.0.1.  [default: 8765, or a free one]"),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    compile: Compile = False,
) -> None:
    """Watch the tree grow, step through a search, or play, in the browser."""


@_subcommand
def check(
    game: GameName,
    moves: Moves = "",
    games: Annotated[int, typer.Option(min=1, help="Random games to play.")] = 100,
    seed: Annotated[int, typer.Option(help="Another seed gives other games.")] = 0,
    horizon: Annotated[
        int | None, typer.Option(min=1, help="Moves to play in a game that need not end.")
    ] = None,
    compile: Compile = False,
) -> None:
    """Test a game's rules with random games."""


@_subcommand
def profile(
    game: GameName,
    moves: Moves = "",
    seconds: Annotated[float, typer.Option(help="How long to search.")] = 4,
    horizon: Horizon = None,
) -> None:
    """Show where a compiled search spends its time, by the lines of the rules."""


@_subcommand
def match(
    game: GameName,
    a: PlayerName,
    b: PlayerName,
    games: Annotated[int, typer.Option(min=1, help="Games to play. A takes each side in turn.")] = 100,
    opening: Opening = None,
    longest: Longest = None,
    moves: Moves = "",
    seed: ContestSeed = None,
    fresh: Fresh = False,
    sprt: Annotated[
        str | None, typer.Option(help="Stop once one of two Elo differences is likelier: 0,30.")
    ] = None,
    record: RecordFile = None,
    sgf: Annotated[Path | None, typer.Option(help="A folder that gets each game of Go as SGF.")] = None,
    timeout: Timeout = 300,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
    compile: Compile = False,
) -> None:
    """Measure player A against player B."""


@_subcommand
def tournament(
    game: GameName,
    players: Annotated[list[str], typer.Argument(help=f"Two or more. {_PLAYERS}")],
    games: Annotated[int, typer.Option(min=1, help="Games for each pair of players.")] = 100,
    opening: Opening = None,
    longest: Longest = None,
    moves: Moves = "",
    seed: ContestSeed = None,
    fresh: Fresh = False,
    record: RecordFile = None,
    timeout: Timeout = 300,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
    compile: Compile = False,
) -> None:
    """Have every two of several players meet, and rate them all."""


@_subcommand
def study(
    game: GameName,
    games: Annotated[int, typer.Option(min=1, help="Games between equal players.")] = 200,
    simulations: Annotated[int, typer.Option(min=0, help="For each move. With 0, play is random.")] = 1000,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="OPTION=A,B", help="Set variants side by side, such as players=2,3,4."),
    ] = None,
    html: Annotated[
        Path | None, typer.Option(help="The report.  [default: a new CLASS-study.html, or none with --json]")
    ] = None,
    ladder: Annotated[
        int | None,
        typer.Option(min=0, help="Games at each step of skill.  [default: a fifth of --games, or 60]"),
    ] = None,
    opening: Annotated[int, typer.Option(min=0, help="Random moves that start each game.")] = 0,
    longest: Annotated[int, typer.Option(min=1, help="Turns after which a game counts as endless.")] = 10_000,
    search: Annotated[str, typer.Option(help="The players' options, such as c=1,horizon=20.")] = "",
    strategy: StrategyFile = None,
    moves: Moves = "",
    seed: Annotated[int | None, typer.Option(help="Decides the setups, the luck and the searches.")] = None,
    record: RecordFile = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
    compile: Compile = False,
) -> None:
    """Playtest a design: its balance, skill, tension, pace and useless moves."""


@_subcommand
def equilibrium(
    game: GameName,
    target: Annotated[
        float | None,
        typer.Option(help="The exploitability to reach.  [default: 1/20,000 of the scores' range]"),
    ] = None,
    seconds: Annotated[float | None, typer.Option(help="A limit.  [default: 60, without --target]")] = None,
    memory: Annotated[str | None, typer.Option(help="A cap such as 4GB. A larger tree is sampled.")] = None,
    out: Annotated[Path | None, typer.Option(help="Save the strategy in this file.")] = None,
    rows: Annotated[int, typer.Option(min=0, help="Rows of the strategy's table to show.")] = 40,
    seed: Annotated[int | None, typer.Option(help="For sampling.")] = None,
    moves: Moves = "",
    as_json: AsJson = False,
    compile: Compile = False,
) -> None:
    """Solve a small game for two, bluffs included. Ctrl-C stops it early, with its best strategy."""


@_subcommand
def learn(
    game: GameName,
    seconds: Annotated[float, typer.Option(help="Time for learning, tuning and a last match.")] = 120,
    out: Annotated[
        Path | None, typer.Option(help="The model's file.  [default: the resumed one, or GAME.model]")
    ] = None,
    resume: Annotated[Path | None, typer.Option(help="A model to go on from.")] = None,
    threads: Annotated[int | None, typer.Option(min=1, help="Threads.  [default: one for each core]")] = None,
    seed: Annotated[int | None, typer.Option(help="For the first weights and the games.")] = None,
    moves: Moves = "",
    as_json: AsJson = False,
    compile: Compile = False,
) -> None:
    """Learn a stronger player from the rules alone. It saves as it goes, and Ctrl-C stops it early."""


@_subcommand
def selfplay(
    game: GameName,
    evaluator: Annotated[
        str, typer.Option(metavar="FILE.py:FUNCTION", help="From stacked features to (priors, values).")
    ],
    out: Annotated[Path, typer.Option(help="The folder for the shards. A run that was stopped resumes.")],
    games: Annotated[int, typer.Option(min=1, help="Games to play.")] = 100,
    simulations: Annotated[int, typer.Option(min=1, help="Simulations for each move.")] = 100,
    parallel: Annotated[int, typer.Option(min=1, help="Games that share batches, and a shard.")] = 64,
    batch: Annotated[int, typer.Option(min=1, help="Leaves that each game adds to a batch.")] = 1,
    threads: Annotated[
        int | None, typer.Option(min=1, help="Threads that gather batches while the evaluator works.")
    ] = None,
    selection: Annotated[str | None, typer.Option(help="gumbel, puct or uct.  [default: gumbel]")] = None,
    considered: Annotated[int | None, typer.Option(help="Gumbel's first moves.  [default: 16]")] = None,
    c: Exploration = None,
    noise: Annotated[
        float | None, typer.Option(help="PUCT's share of noise at the root, such as 0.25.")
    ] = None,
    alpha: Annotated[float | None, typer.Option(help="The noise's concentration.  [default: 0.3]")] = None,
    sampled_moves: Annotated[
        int, typer.Option(min=0, help="Without Gumbel, the first moves that are drawn from the policy.")
    ] = 10,
    moves: Moves = "",
    seed: Annotated[int | None, typer.Option(help="Decides every game.")] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
    compile: Compile = False,
) -> None:
    """Have a network play itself, and write what it can learn from."""


@_subcommand
def gtp(
    game: Annotated[str, typer.Argument(metavar="GAME", help="The first board, such as go:size=9.")] = "go",
    resign: Annotated[bool, typer.Option(help="Give up a hopeless game.")] = True,
    capture_dead: Annotated[
        bool, typer.Option("--capture-dead", help="Do not pass while dead stones can be captured.")
    ] = False,
    reported_version: Annotated[
        str | None, typer.Option(help="The reply to `version`. Lizzie wants 0.15 or more.")
    ] = None,
    **settings: Any,
) -> None:
    """Be a Go engine for Sabaki, GoGui, Lizzie or a server. A budget limits each move, even on a clock."""


@_subcommand
def games() -> None:
    """List the built-in games."""


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    app(prog_name="playout")
