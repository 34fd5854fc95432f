"""python -m benchmarks.viewer: what watching costs the search, and the frame rate on a large tree.

It needs the `dev` extra and Chromium. Run it with nothing else going on.
"""

import argparse
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "viewer"))

from driving import Tab, chromium, serving

from playout.api.tree import session_of
from playout.export.reader import TreeReader
from playout.games import ConnectFour
from playout.viewer.watch import textbook_tree

C = 1.4
FULL_SPEED = 7

# Timed in the page, from the click on Run to the first frame that shows enough simulations.
WATCH = """wanted => new Promise(resolve => {
    const count = document.querySelector('.count'), started = performance.now();
    const observer = new MutationObserver(() => {
        const simulations = parseInt(count.textContent.replaceAll(',', ''));
        if (simulations < wanted) return;
        observer.disconnect();
        resolve([simulations, (performance.now() - started) / 1000]);
    });
    observer.observe(count, {subtree: true, characterData: true});
    document.querySelector('#run').click();
})"""

# The camera never rests, so every frame paints the whole tree, while the search goes on changing it.
FRAME_RATE = """new Promise(resolve => {
    const started = performance.now(), before = view.tree.paints;
    const move = () => {
        const seconds = (performance.now() - started) / 1000;
        view.tree.camera.zoomBy((1 + 0.1 * Math.sin(4 * seconds)) / view.tree.camera.zoom);
        if (seconds < 2) requestAnimationFrame(move);
        else resolve((view.tree.paints - before) / seconds);
    };
    move();
})"""


def watched(browser, seed, wanted):
    """The simulations run, their seconds, the frames per second from then on, and the nodes drawn."""
    with serving(ConnectFour(), c=C, seed=seed) as address:
        tab = Tab(browser, address).settle().fill("#speed", FULL_SPEED)
        tab.page.emulate_media(reduced_motion="no-preference")
        simulations, seconds = tab.page.evaluate(WATCH, wanted)
        frames, drawn = tab.view(FRAME_RATE), len(tab.dots())
        tab.page.context.close()
    return simulations, seconds, frames, drawn


def unwatched(seed, simulations):
    """The seconds that the same search takes alone, and its tree's nodes."""
    tree = textbook_tree(ConnectFour(), C, seed)
    started = time.perf_counter()
    tree.search(simulations=simulations)
    return time.perf_counter() - started, TreeReader(session_of(tree).store).count_nodes(sys.maxsize)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.viewer", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--simulations", type=int, default=2_000_000)
    arguments = parser.parse_args()
    unwatched(0, 1000)
    costs, rates = [], []
    with chromium() as browser:
        for seed in range(arguments.rounds):
            simulations, seconds, frames, drawn = watched(browser, seed, arguments.simulations)
            alone, nodes = unwatched(seed, simulations)
            costs.append(1 - alone / seconds)
            rates.append(frames)
            print(
                f"{nodes:,} nodes, {drawn} drawn: {frames:.0f} frames/s. "
                f"{simulations / seconds:,.0f} simulations/s watched, {simulations / alone:,.0f} alone",
                flush=True,
            )
    print(f"Median: {statistics.median(rates):.0f} frames/s; watching costs {statistics.median(costs):.1%}")


if __name__ == "__main__":
    main()
