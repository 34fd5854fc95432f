"""Strategies as the command line names them."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from playout.cli.failures import UsageError
from playout.contract.game import Game

if TYPE_CHECKING:
    from playout.solving.strategy import Strategy


def load_strategy(path: Path | str, start: Game) -> "Strategy":
    from playout.solving.strategy import Strategy

    if not os.path.isfile(path):
        raise UsageError(f"there is no strategy {path}. Make one with: playout equilibrium GAME --out {path}")
    return Strategy.load(path, start)
