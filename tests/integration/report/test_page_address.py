"""The page's view in its address."""

import pytest
from playwright.sync_api import expect

from tests.integration.report.browser import names, open_machine, press, sort_by, words
from tests.unit.nodes.world import World
from tests.unit.report.fleets import DATA, GPU, POOLS, insecure, report_of, troubled_report


def address(page):
    return "#" + page.evaluate("location.hash.slice(1)")


def test_a_link_shows_the_same_view_after_a_reload_and_in_the_next_report(show):
    page = show(troubled_report())
    press(page, "Pool data")
    page.locator("#search").fill("DL380 Gen10")
    sort_by(page, "Node")
    sort_by(page, "Node")
    open_machine(page, "data1")
    link = address(page)
    assert link == "#q=DL380+Gen10&pick=pool:data&sort=-node&machine=data1"
    page.reload()
    world = World(metalpool_pools=[{"name": "first"}, *POOLS]).add("a", hardware=GPU | insecure("ProcAes"))
    later = show(report_of(world.add("data0", "data1", "data3", hardware=DATA).settle()), link)
    for each, shown in ((page, ["data10", "data1"]), (later, ["data3", "data1", "data0"])):
        expect(each.get_by_role("dialog", name="data1")).to_be_visible()
        press(each, "Close")
        assert names(each) == shown
        expect(each.locator("#search")).to_have_value("DL380 Gen10")
        expect(each.locator("#search")).to_be_in_viewport()
        expect(each.locator(".chip[aria-pressed=true]")).to_contain_text("Pool data")


def test_back_closes_the_details_and_then_takes_back_a_count(show):
    page = show(troubled_report())
    press(page, "Held by a guard")
    open_machine(page, "gpu1")
    page.go_back()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert names(page) == ["gpu1"]
    page.go_forward()
    expect(page.get_by_role("dialog", name="gpu1")).to_be_visible()
    page.go_back()
    page.go_back()
    expect(page.get_by_role("status")).to_have_text("6")


@pytest.mark.parametrize("close", [lambda page: page.keyboard.press("Escape"), lambda page: page.mouse.click(5, 400)])
def test_closing_the_details_leaves_no_step_for_back(show, close):
    page = show(troubled_report())
    press(page, "Pool data")
    for name in ("data1", "data2"):
        open_machine(page, name)
        close(page)
        page.wait_for_url("**/*#pick=pool:data")
    page.go_back()
    expect(page.get_by_role("status")).to_have_text("6")


def test_a_link_to_what_has_gone_says_so(show):
    page = show(troubled_report(), "#pick=pool:old&sort=nothing&machine=worker9")
    expect(page.get_by_role("dialog", name="worker9")).to_contain_text("is not in the report")
    page.keyboard.press("Escape")
    page.wait_for_url("**/*sort=nothing")
    assert names(page) == []
    assert words(page, "#reading") == 'No machine in this report counts as "pool: old".'
    page.locator("#picked button").click()
    assert len(names(page)) == 6


def test_an_address_typed_over_the_open_page_takes_a_hosts_name_or_its_nodes(show):
    world = World().add("node1", "node2")
    world.hosts["a&b #1"], world.readings["a&b #1"] = {"node_name": "node1"}, world.readings.pop("node1")
    del world.hosts["node1"]
    page = show(report_of(world))
    link = page.get_by_role("link", name="node1").get_attribute("href")
    for typed, name in ((link, "node1"), ("#machine=node2", "node2"), ("#machine=node1", "node1")):
        page.evaluate("typed => { location.hash = typed }", typed)
        expect(page.get_by_role("dialog", name=name)).to_contain_text("128 GiB")
