import os
from contextlib import ExitStack, contextmanager
from functools import cache

import pytest

from plugins.plugin_utils._page.render import as_html
from tests.integration.report.browser import find_chromium, running_browser
from tests.unit.report.fleets import datacentre_report


@pytest.fixture(scope="module")
def browser():
    """Per module: while Playwright runs, nothing else in the process can start an event loop."""
    if not find_chromium():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Chromium is missing. Install it, or name its program in CHROMIUM.")
    with running_browser() as browser:
        yield browser


@cache
def _datacentre_html():
    return as_html(datacentre_report())


@contextmanager
def _showing(browser, path):
    """Opens a report's page, and fails if that logs an error or asks for anything but itself."""
    errors, requests = [], set()

    def open_page(report, address="", width=1360, **options):
        path.write_text(_datacentre_html() if report is datacentre_report() else as_html(report), encoding="utf-8")
        context = stack.enter_context(browser.new_context(viewport={"width": width, "height": 800}, **options))
        page = context.new_page()
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("request", lambda request: requests.add(request.url))
        page.goto(path.as_uri() + address)
        return page

    with ExitStack() as stack:
        yield open_page
    assert (errors, requests) == ([], {path.as_uri()})


@pytest.fixture
def show(browser, tmp_path):
    with _showing(browser, tmp_path / "report.html") as open_page:
        yield open_page


@pytest.fixture(scope="module")
def datacentre(browser, tmp_path_factory):
    """One page for all of a module's tests that only type into its filter."""
    with _showing(browser, tmp_path_factory.mktemp("page") / "report.html") as open_page:
        yield open_page(datacentre_report())
