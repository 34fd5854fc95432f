"""Makes the pictures in docs/images from the real viewer: `make screenshots`.

With `--gallery FOLDER` it also saves every view there, in both themes and at phone width, to be looked over.
"""

import argparse
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path[:0] = [str(ROOT / "tests" / "viewer"), str(ROOT / "examples")]

from driving import Tab, chromium, serving  # noqa: E402
from nim import Nim  # noqa: E402

import playout  # noqa: E402
from playout.games import ConnectFour, Hex, RandomTree, TicTacToe  # noqa: E402


def after(state, *moves):
    for move in moves:
        state.play(move)
    return state


def growing(browser, save, **look):
    with serving(after(ConnectFour(), 3, 3, 4, 2, 2, 3), seed=1) as address:
        save("viewer", Tab(browser, address, **look).settle().run_until(5000, speed=6).press("ArrowDown"))


def phases(browser, save, **look):
    with serving(after(TicTacToe(), 4, 0, 2), seed=3) as address:
        tab = Tab(browser, address, **look).settle().press(*"s" * 24)
        for name in ("select", "expand", "simulate", "back-up"):
            save(name, tab.press("n"))
        save("settled", tab.run_until(900, speed=5))


def comparing(browser, save, **look):
    with serving(RandomTree(), seed=1) as address:
        tab = Tab(browser, address + "#compare", **look).settle()
        save("compare", tab.fill(".pane:last-child .c", 1.4).run_until(170, speed=4))


def playing(browser, save, state=None, name="play", moves=(3, 2), **look):
    with serving(state or ConnectFour(), seed=1, seconds=0.3) as address:
        tab = Tab(browser, address + "#play", **look).settle()
        for move in moves:
            tab.click(f"#table [data-move='{move}']")
            tab.until("document.querySelector('#table').dataset.turn === 'yours'")
        tab.until("document.querySelector('#run').textContent === 'Think'")
        tab.page.mouse.move(0, 0)
        tab.page.evaluate("document.activeElement.blur()")
        save(name, tab.settle())


def playing_without_a_picture(browser, save, **look):
    playing(browser, save, Nim(), "play-text", (0,), **look)


def own_tree(browser, save, **look):
    tree = playout.Tree(Hex(7), seed=1)
    tree.search(simulations=3000)
    with serving(tree) as address:
        save("own-tree", Tab(browser, address, **look).settle())


def exported(browser, save, **look):
    tree = playout.Tree(TicTacToe(), seed=1)
    tree.search(simulations=3000)
    with tempfile.TemporaryDirectory() as folder:
        tree.to_html(path := Path(folder, "tree.html"))
        save("export", Tab(browser, path.as_uri(), **look).settle().press("ArrowDown", "ArrowDown"))


def saver(folder, suffix=""):
    def save(name, tab):
        tab.page.screenshot(path=folder / f"{name}{suffix}.png", full_page=True)
        if tab.errors:
            raise SystemExit(f"{name}: {tab.errors}")

    folder.mkdir(parents=True, exist_ok=True)
    return save


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gallery", type=Path, metavar="FOLDER")
    gallery = parser.parse_args().gallery
    save = saver(ROOT / "docs" / "images")
    with chromium() as browser:
        growing(browser, save, color_scheme="dark", device_scale_factor=1.5)
        phases(browser, save, width=1200, height=660)
        comparing(browser, save, color_scheme="dark")
        playing(browser, save)
        own_tree(browser, save, height=900)
        looks = {
            "light": {},
            "dark": {"color_scheme": "dark"},
            "phone": {"width": 380, "height": 760},
        }
        for name, look in looks.items() if gallery else ():
            for scene in (growing, phases, comparing, playing, playing_without_a_picture, own_tree, exported):
                scene(browser, saver(gallery, f"-{name}"), **look)


if __name__ == "__main__":
    main()
