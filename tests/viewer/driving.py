"""Runs the viewer and drives it in Chromium: for the tests, the screenshots and the benchmark."""

import contextlib
import os
import shutil
import subprocess
import sys
import threading

import playout
from playout.viewer.game_tab import GameTab
from playout.viewer.options import ViewerOptions
from playout.viewer.own_tree import SharedTree, TreeTab
from playout.viewer.server import create_server, listen

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# Each page has a window of its own, for which Chromium would load the address bar's pop-ups and start a spare
# renderer. This list replaces Playwright's, so all but its first line are from that.
_UNUSED = [
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"),
    *("AimEnabled", "HttpsUpgrades", "LensOverlay", "MediaRouter", "OptimizationHints", "PaintHolding"),
    *("NetworkTimeServiceQuerying", "PreconnectToSearch", "DestroyProfileOnBrowserClose"),
]
_AT_REST = "document.body.ariaBusy === 'false' && !document.querySelector('canvas[data-moving]')"
_VIEWS = "(await import(document.querySelector('#saved') ? 'playout/main.js' : '/main.js')).views"


def find_chromium():
    names = (
        [os.environ["CHROMIUM"]]
        if "CHROMIUM" in os.environ
        else ["chromium", "chromium-browser", "google-chrome"]
    )
    return next(filter(None, map(shutil.which, names)), None)


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    if not find_chromium():
        raise SystemExit("This needs Chromium. Install it, or set CHROMIUM to its path.")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(),
            args=[*_QUIET, f"--disable-features={','.join(_UNUSED)}"],
            chromium_sandbox=not is_root,
        )
        yield browser
        browser.close()


@contextlib.contextmanager
def serving(subject, **settings):
    """Yields the address of a viewer on a free port, for a position or a tree."""
    shared = SharedTree(subject) if isinstance(subject, playout.Tree) else None
    with listen(0) as listener:
        server = create_server(
            lambda: TreeTab(shared) if shared else GameTab(ViewerOptions(subject, **settings))
        )
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join(10)


@contextlib.contextmanager
def commanded(*arguments):
    """Yields the address at which the real `playout view` serves."""
    command = [sys.executable, "-m", "playout", "view", "--no-browser", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(word for word in process.stdout.readline().split() if word.startswith("http:"))
        finally:
            process.kill()


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


class Tab:
    """One page. With reduced motion it opens paused, and nodes do not glide."""

    def __init__(self, browser, address, *, width=1360, height=820, **options):
        options = {"reduced_motion": "reduce", "viewport": {"width": width, "height": height}} | options
        self.page = browser.new_page(**options)
        self.page.set_default_timeout(60_000)
        self.errors, self.requests, self.frames = [], [], []
        self.page.on(
            "websocket", lambda socket: socket.on("framereceived", lambda text: self.frames.append(text))
        )
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(address)

    def until(self, condition):
        self.page.wait_for_function(f"() => {condition}")

    def settle(self):
        """Wait until every command has been answered and drawn."""
        self.until(_AT_REST)
        return self

    def click(self, selector, times=1):
        for _ in range(times):
            self.page.click(selector)
        return self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()
        return self

    def fill(self, selector, value):
        self.page.locator(selector).fill(str(value))
        self.page.locator(selector).blur()
        return self.settle()

    def text(self, selector):
        return self.page.locator(selector).first.inner_text()

    def cells(self, rows):
        read = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
        return self.page.eval_on_selector_all(rows, read)

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def turn(self, whose):
        """In Play, wait until the turn is "yours", the "engine"'s or "over"."""
        self.page.wait_for_selector(f"#table[data-turn={whose}]")
        return self.settle()

    def view(self, expression, pane=0):
        """Evaluate JavaScript in which `view` is one of the page's trees."""
        return self.page.evaluate(f"async () => {{ const view = {_VIEWS}[{pane}]; return {expression}; }}")

    def dots(self, pane=0):
        """The nodes as painted, with their places on the page."""
        fields = "...dot.spot.node, radius: dot.radius, x: dot.x + box.x, y: dot.y + box.y"
        return self.view(
            f"(box => view.tree.dots.map(dot => ({{{fields}}})))(view.tree.canvas.getBoundingClientRect())",
            pane,
        )

    def run_until(self, simulations, speed=7):
        self.fill("#speed", speed)
        self.page.click("#run")
        self.until(
            f"Number(document.querySelector('.count b').textContent.replaceAll(',', '')) >= {simulations}"
        )
        return self.click("#run")
