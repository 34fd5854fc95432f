"""A game of Go as a record."""

from collections.abc import Sequence
from decimal import Decimal
from importlib import metadata

from sgfmill import sgf

from playout.games import Go
from playout.go.sgf.reading import APPLICATION, stones


def as_sgf(start: Go, moves: Sequence[int], **properties: str) -> bytes:
    """`properties` go in the root, under their names in SGF."""
    size, state = start.size, start.copy()

    def point(move: int) -> tuple[int, int] | None:
        return None if move == size * size else (size - 1 - move // size, move % size)

    game = sgf.Sgf_game(size)
    root = game.get_root()
    root.set("AP", (APPLICATION, metadata.version("playout")))
    root.set_raw("KM", format(Decimal(repr(start.komi)), "f").removesuffix(".0").encode())
    root.set("RU", "Chinese")
    for name, text in properties.items():
        root.set(name, text.encode(errors="replace").decode())
    black, white = (stones(start, player) for player in (0, 1))
    root.set_setup_stones([*map(point, black)], [*map(point, white)])
    if len(black) > 1 and not white and start.player == 1:
        root.set("HA", len(black))
    if black or white or start.player:
        root.set("PL", "bw"[start.player])
    for move in moves:
        game.extend_main_sequence().set_move("bw"[state.player], point(move))
        state.play(move)
    return bytes(game.serialise())


def describe_margin(margin: float) -> str:
    """Black's lead, as SGF and GTP write a result."""
    return f"{'B' if margin > 0 else 'W'}+{abs(margin):g}" if margin else "0"
