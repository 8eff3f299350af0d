"""The page, in a real browser."""

from contextlib import ExitStack

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from plugins.plugin_utils._page.render import as_html
from tests.unit.nodes.world import World
from tests.unit.report.fleets import DRIVER, large_report, report_of, report_with_text, troubled_report

BY_URGENCY = ["gpu1", "data1", "data2", "spare1", "data10", "vm1"]


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report's page, and fails if that logs an error or asks for anything but itself."""
    path, errors, requests = tmp_path / "report.html", [], set()

    def open_page(report, width=1360, **options):
        path.write_text(as_html(report), encoding="utf-8")
        context = stack.enter_context(browser.new_context(viewport={"width": width, "height": 800}, **options))
        page = context.new_page()
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("request", lambda request: requests.add(request.url))
        page.goto(path.as_uri())
        return page

    with ExitStack() as stack:
        yield open_page
    assert (errors, requests) == ([], {path.as_uri()})


def names(page):
    return page.evaluate(
        "[...document.querySelectorAll('tbody th')].filter(th => th.checkVisibility()).map(th => th.textContent)"
    )


def words(page, selector):
    return " ".join(page.locator(selector).inner_text().split())


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def sort_by(page, title):
    page.locator("thead button", has_text=title).click()


def test_everything_shows_at_a_glance_even_without_scripts(show):
    page = show(troubled_report(), java_script_enabled=False)
    assert page.locator("tbody th").all_inner_texts() == BY_URGENCY
    assert page.locator(".tile strong").all_inner_texts() == ["1", "1", "1", "1", "3", "1"]
    assert f"Pool data 3 Nodes 2 OK, 1 Unknown 2 pods in 1 namespace CSI {DRIVER} 2 of 3" in words(page, "#pools")
    assert "SecureBootStatus Disabled, wanted Enabled 1" in words(page, "#security")
    assert "ProLiant DL380 Gen10 BIOS 2.80 2 2.42 1" in words(page, "#firmware")
    assert "storage=critical:NoSchedule held by pool size 1" in words(page, "#changes")
    assert "data2 Cannot connect" in words(page, "#unreadable")
    assert "No Node yet for spare1" in words(page, "#warnings")
    parts = [each.get_attribute("title") for each in page.locator("tbody tr").first.get_by_role("img").all()]
    assert (len(parts), parts[0], parts[1], parts[7]) == (8, "bios: not monitored", "fans: OK", "storage: Critical")


def test_an_unreadable_part_does_not_pass_for_an_absent_one(show):
    finding = {"component": "fans", "status": "Unknown", "part": None, "message": "fans Unknown: forbidden"}
    page = show(report_of(World().add("a", hardware={"health.status": "Unknown", "health.findings": [finding]})))
    assert [each.get_attribute("title") for each in page.locator("tbody .mark.Unknown").all()] == ["fans: Unknown"]


def test_columns_sort_both_ways(show):
    page = show(troubled_report())
    sort_by(page, "Node")
    assert names(page) == ["data1", "data2", "data10", "gpu1", "spare1", "vm1"]
    sort_by(page, "Node")
    assert names(page) == ["vm1", "spare1", "gpu1", "data10", "data2", "data1"]
    expect(page.locator("[aria-sort=descending]")).to_have_text("Node")
    sort_by(page, "Security")
    assert names(page)[:2] == ["data1", "data2"]
    sort_by(page, "storage")
    assert names(page)[:2] == ["gpu1", "data2"]


def test_every_count_picks_that_many_machines(show):
    page = show(troubled_report())
    buttons = page.locator("[data-group]:enabled").all()
    assert len(buttons) > page.locator(".tile").count()
    for button in buttons:
        promised = next(int(word) for word in button.inner_text().split() if word.isdigit())
        button.click()
        assert len(names(page)) == promised, button.inner_text()
    press(page, "Held by a guard")
    assert names(page) == ["gpu1"]
    press(page, "Clear the filter")
    assert names(page) == BY_URGENCY


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("GPU", ["gpu1"]),
        ("data secureboot", ["data1"]),
        ("nifi-1", ["data10"]),
        ("nodepool=data", ["data1", "data2", "data10"]),
        ("no-such-thing", []),
    ],
)
def test_the_keyboard_filters(show, text, found):
    page = show(troubled_report())
    page.keyboard.type(f"/{text}")
    assert names(page) == found
    expect(page.get_by_role("status")).to_have_text(f"{len(found)} of 6")
    assert page.get_by_text("No machine matches").is_visible() == (not found)


def test_a_name_opens_the_details_and_escape_returns_to_it(show):
    page = show(troubled_report())
    name = page.get_by_role("button", name="gpu1", exact=True)
    name.press("Enter")
    for text in ("128 GiB", "would fall under its min_nodes", "nodepool=gpu", "default/train"):
        expect(page.get_by_role("dialog", name="gpu1")).to_contain_text(text)
    page.keyboard.press("Escape")
    expect(name).to_be_focused()


def test_text_from_a_bmc_or_a_node_stays_text(show):
    text = """"'></template></script><b id="bold">&amp; {{ 7 * 7 }}</b>"""
    page = show(report_with_text(text))
    press(page, f"ProcAes {text}")
    page.locator("tbody th button").first.click()
    for selector in ("#pools", "#security", "#firmware", "#unreadable", "#clear", "tbody", "dialog"):
        assert text in words(page, selector)
    assert page.locator("b").count() == 0


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_inaccessible(show, scheme):
    page = show(troubled_report(), color_scheme=scheme)
    for button in ("Pool data", "data1"):
        press(page, button)
        result = Axe().run(page, options={"resultTypes": ["violations"], "preload": False})
        assert result.violations_count == 0, result.generate_report()


def test_a_phone_scrolls_only_the_table_sideways(show):
    page = show(report_with_text("x" * 200), width=375)
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_thousand_nodes(show):
    page = show(large_report(1000))
    assert names(page)[:3] == ["worker1", "worker101", "worker201"]
    assert page.locator("#machines").bounding_box()["y"] < 800, "the overview must not grow with the fleet"
    sort_by(page, "Node")
    assert names(page) == [f"worker{number}" for number in range(1, 1001)]
    page.locator("tbody tr").last.scroll_into_view_if_needed()
    expect(page.locator("thead th").first).to_be_in_viewport()
    page.locator(".tile", has_text="Unreadable").click()
    assert names(page) == ["worker250", "worker500", "worker750", "worker1000"]
    page.locator("#search").fill("app-500-")
    assert names(page) == ["worker500"]
