"""python -m benchmarks.equilibrium [peers] [large]: the solver beside its peers, and on a large game.

The peers' clocks stop while their exploitability is measured. Playout's does not.
"""

import argparse
import contextlib
import importlib.util
import io
import os
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import playout

sys.path.insert(0, str(Path(__file__).parent.parent / "examples"))
from leduc import Leduc
from liars_dice import LiarsDice

TARGET = 0.01
GAMES = {"leduc_poker": Leduc, "liars_dice": LiarsDice}


def timed(work):
    started = time.process_time()
    return work(), time.process_time() - started


def ours(game):
    playout.equilibrium(game(), target=1)  # compiles
    return statistics.median(timed(lambda: playout.equilibrium(game(), target=TARGET))[1] for _ in range(7))


def until_solved(iterate, exploitability):
    """Slow measures are taken seldom. A peer is charged up to its last one that fell short."""
    seconds, iterations, is_cheap = 0, 0, False
    while True:
        count = 1 if is_cheap else iterations // 8 + 4
        more = sum(timed(iterate)[1] for _ in range(count))
        figure, cost = timed(exploitability)
        is_cheap = cost < 0.1
        if figure <= TARGET:
            return seconds + more / count, iterations + 1
        seconds, iterations = seconds + more, iterations + count


def openspiel(name):
    """The seconds for setting up and for solving, and the iterations."""
    import pyspiel

    game = pyspiel.load_game(name)
    solver, setting_up = timed(lambda: pyspiel.CFRPlusSolver(game))
    return setting_up, *until_solved(
        solver.evaluate_and_update_policy, lambda: pyspiel.exploitability(game, solver.average_policy())
    )


def liteefg(name):
    """Its discounted CFR. It lists a game into a file, and only reading that file counts as setting up."""
    import LiteEFG
    import pyspiel
    from LiteEFG.baselines import DCFR

    with (
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, HOME=home),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        LiteEFG.OpenSpielEnv(pyspiel.load_game(name))
        (file,) = Path(home).rglob("*.openspiel")
        environment, reading = timed(lambda: LiteEFG.FileEnv(str(file), traverse_type="Enumerate"))
        graph = DCFR.graph()
    setting_up = reading + timed(lambda: environment.set_graph(graph))[1]

    def exploitability():
        environment.update_strategy(average := graph.current_strategy("average-iterate"))
        return sum(environment.exploitability(average, "last-iterate")) / 2

    return setting_up, *until_solved(lambda: graph.update_graph(environment), exploitability)


def peers():
    rivals = {"OpenSpiel CFR+": openspiel}
    rivals |= {"LiteEFG DCFR": liteefg} if importlib.util.find_spec("LiteEFG") else {}
    for name, game in GAMES.items():
        own = ours(game)
        print(f"{name:12} Playout         {own:8.3f} s to {TARGET}, listing included", flush=True)
        for title, rival in rivals.items():
            setting_up, solving, iterations = rival(name)
            print(
                f"{name:12} {title:15} {setting_up + solving:8.3f} s, {(setting_up + solving) / own:,.0f}x; "
                f"its {iterations} iterations alone {solving:.3f} s, {solving / own:,.1f}x",
                flush=True,
            )


@playout.compiled
class LargerDice(LiarsDice):
    """With nine faces and sixteen bids, it has 81 deals of 131,071 histories."""

    def moves(self):
        return range(self.bid + 1, 16 + (self.bid >= 0))

    def play(self, move):
        if move == 16:
            count, face = self.bid // 9 + 1, self.bid % 9 + 1
            shown = sum(die in (face, 9) for die in self.dice)
            self.winner = 1 - self.player if shown >= count else self.player
        else:
            self.bid = move
        self.player = 1 - self.player

    def resample(self, player, rng):
        self.dice[1 - player] = 1 + rng.integers(9)


def large():
    def note(now):
        if now.stage == "solving":
            latest.setdefault("listed", time.process_time())
        latest["now"] = now
        if stops:
            raise KeyboardInterrupt

    latest, stops = {}, True
    with contextlib.suppress(KeyboardInterrupt):
        playout.equilibrium(LargerDice(), progress=note)  # compiles
    latest, stops, started = {}, False, time.process_time()
    strategy, seconds = timed(lambda: playout.equilibrium(LargerDice(), target=TARGET, progress=note))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(
        f"{latest['now'].histories:,} histories, {strategy.situations:,} situations: "
        f"{strategy.exploitability:.4f} after {seconds:.1f} s and {latest['now'].iterations} iterations, "
        f"listed in {latest['listed'] - started:.1f} s. The process peaked at {peak:,.0f} MB."
    )


def main():
    sections = {"large": large, "peers": peers}  # the peak of memory has to be read before the peers run
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", choices=[[], *sections])
    chosen = parser.parse_args().sections or sections
    for name, section in sections.items():
        if name in chosen:
            section()


if __name__ == "__main__":
    main()
