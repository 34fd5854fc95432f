"""playout check"""

from playout.api.check import check
from playout.cli import screen
from playout.cli.positions import set_up


def run(game: str, moves: str, games: int, seed: int, horizon: int | None) -> None:
    state = set_up(game, moves)
    with screen.announcing_compilation(), screen.working(f"Checking {type(state).__name__}"):
        report = check(state, games=games, seed=seed, horizon=horizon)
    print(report)
