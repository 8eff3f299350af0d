import os

import pytest

from tests.integration.report.browser import find_chromium, running_browser


@pytest.fixture(scope="module")
def browser():
    """Per module: while Playwright runs, nothing else in the process can start an event loop."""
    if not find_chromium():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Chromium is missing. Install it, or name its program in CHROMIUM.")
    with running_browser() as browser:
        yield browser
