import contextlib
import os

import pytest
from driving import Tab, chromium, commanded, find_chromium, serving


# Playwright runs an event loop in the main thread, which must end before other tests start their own.
@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        problem = "the viewer's browser tests need Chromium: install it, or set CHROMIUM to its path"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(problem)
    with chromium() as browser:
        yield browser


@pytest.fixture
def serve():
    with contextlib.ExitStack() as servers:
        yield lambda state, **settings: servers.enter_context(serving(state, **({"seed": 1} | settings)))


@pytest.fixture
def command():
    with contextlib.ExitStack() as processes:
        yield lambda *arguments: processes.enter_context(commanded(*arguments))


@pytest.fixture
def visit(browser):
    """Opens an address. The test fails if the page raises, or logs an error."""
    tabs = []

    def open_tab(address, **options):
        tabs.append(Tab(browser, address, **options))
        return tabs[-1].settle()

    yield open_tab
    for tab in tabs:
        tab.page.context.close()
    assert [error for tab in tabs for error in tab.errors] == []
