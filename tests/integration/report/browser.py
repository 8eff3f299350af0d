"""Opens pages in the system's headless Chromium, and uses the report's."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

# Playwright itself turns off the rest of Chromium's background traffic.
_FLAGS = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]


def find_chromium():
    names = ("chromium-headless-shell", "chromium", "chromium-browser")  # The first takes half the CPU.
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def running_browser():
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=find_chromium(), args=_FLAGS) as browser,
    ):
        yield browser


def names(page):
    """The machines that the table shows."""
    return page.locator("tbody th").evaluate_all(
        "all => all.filter(th => th.checkVisibility()).map(th => th.innerText)"
    )


def words(page, selector):
    return " ".join(page.locator(selector).inner_text().split())


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def sort_by(page, title):
    page.locator("thead button", has_text=title).click()


def open_machine(page, name):
    page.locator("tbody").get_by_role("link", name=name, exact=True).click()
