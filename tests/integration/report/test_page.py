"""The page, in a real browser."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from plugins.module_utils._bmc.verdicts.health import COMPONENTS
from plugins.module_utils._report.attention import PART_FIELDS, ROUTINE
from tests.integration.report.browser import names, open_machine, press, sort_by, words
from tests.unit.nodes.world import World
from tests.unit.report.fleets import (
    DRIVER,
    SERVER,
    datacentre_report,
    fault,
    large_report,
    machine,
    report_of,
    report_with_text,
    server,
    troubled_report,
)

PHONE = 390


def test_everything_shows_at_a_glance_even_without_scripts(show):
    page = show(troubled_report(), java_script_enabled=False)
    assert page.locator("tbody th").all_inner_texts() == ["gpu1", "data2", "spare1", "data1", "data10", "vm1"]
    assert page.locator(".tile strong").all_inner_texts() == ["1", "1", "1", "1", "3", "1"]
    assert "Pool data 3 Nodes 2 OK, 1 Unknown" in words(page, "#pools")
    assert f"2 pods in 1 namespace CSI {DRIVER} 2 of 3" in words(page, "#pools")
    assert "SecureBootStatus Disabled, wanted Enabled 1" in words(page, "#security")
    assert "ProLiant DL380 Gen10 BIOS 2.80 2 2.42 1" in words(page, "#firmware")
    assert "storage=critical:NoSchedule held by pool size 1" in words(page, "#changes")
    assert "its BMC could not be read Cannot connect" in words(page, "#attention")
    assert "No Node yet for spare1" in words(page, "#warnings")
    parts = [each.get_attribute("title") for each in page.locator("tbody tr").first.get_by_role("img").all()]
    assert len(parts) == len(COMPONENTS)
    assert {"bios: not monitored", "fans: OK", "storage: Critical"} < set(parts)
    assert page.locator("#search").is_hidden()


def test_the_page_opens_with_what_needs_attention_worst_first(show):
    report = datacentre_report()
    urgent = [each for each in report["attention"] if each["kind"] not in ROUTINE]
    page = show(report, java_script_enabled=False)
    on_first_screen = [
        each.inner_text() for each in page.locator(".case h3:visible").all() if each.bounding_box()["y"] < 780
    ]
    assert set(on_first_screen) == set(map(server, (41, 58, 72, 114, 50)))
    page.locator("#attention summary").click()
    assert page.locator(".case h3").all_inner_texts() == list(dict.fromkeys(each["name"] for each in urgent))
    assert {"fault", "held", "fence", "not_ready", "unreadable"} <= {each["kind"] for each in urgent}
    for entry in urgent:
        case = page.locator(".case", has=page.get_by_role("heading", name=entry["name"])).inner_text()
        told = [entry[key] for key in ("serial", "summary", "reason", "command")]
        gravest = next(each for each in urgent if each["command"] == entry["command"])
        told += [gravest["advice"], *entry["pods"][:2], *((entry["part"] or {}).get(field) for field in PART_FIELDS)]
        assert [text for text in told if text and text not in case] == []


def test_a_trouble_that_the_whole_fleet_shares_says_so_and_buries_nothing(show):
    world = World().add(*(f"a{number}" for number in range(60)), hardware=fault("network", "Warning", "port 2"))
    page = show(report_of(world.add("z", hardware=fault("fans", "Warning", "Fan 1")).settle()))
    assert page.locator(".case h3:visible").all_inner_texts() == ["z", "a0", "a1", "a2", "a3"]
    assert "port 2 · on 60 machines" in page.locator(".case").nth(1).inner_text()
    page.get_by_text("56 more").click()
    page.get_by_role("link", name="The table has the other 11").click()
    expect(page.locator("tbody a").first).to_be_focused()


def test_a_healthy_fleet_says_so(show):
    page = show(report_of(World().add("a", "b", hardware=SERVER).settle()))
    assert words(page, "#attention") == "No fault was found, and no change is held"
    assert "The inventory covers every Node" in words(page, "#others")


def test_a_command_is_copied_exactly(show):
    report = troubled_report()
    page = show(report, permissions=["clipboard-read", "clipboard-write"])
    press(page, "Copy")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == report["attention"][0]["command"]
    assert page.evaluate("getSelection().toString()") == report["attention"][0]["command"]


def test_the_details_have_each_part_beside_the_servers_serial_number(show):
    page = show(datacentre_report(), f"#machine={server(41)}")
    assert f"Serial number {machine(datacentre_report(), server(41))['hardware']['serial']}" in words(page, "dialog")
    part = "Location Box 1 Bay 3 Model MO003200KXAVU Part P10226-B21 Spare P10652-001 Serial S4YPNA0R301742"
    assert part in words(page, "dialog")


def test_capacity_other_nodes_and_the_firmware_baseline(show):
    page = show(datacentre_report())
    page.get_by_text("would not fit").click()
    gpu, data = (words(page, f".pool:nth-child({place})") for place in (1, 2))
    assert "Cores 257 of 508 Memory, GiB 1,026 of 2,000 GPUs 24 of 32" in gpu
    assert "Without its largest Node, 1 pod would not fit" in gpu
    assert datacentre_report()["pools"][0]["capacity"]["stranded"][0]["pod"] in gpu
    assert ("its pods would fit" in data, "GPUs" in data) == (True, False)
    assert "cp1 control-plane" in words(page, "#others")
    assert "recorded for retired1.dc1.example.com" in words(page, "#others")
    versions = "U30 v2.80 (01/25/2024) current 57 U30 v2.42 (01/23/2021) behind 1 U30 v3.10 (02/22/2025) ahead 1"
    assert f"BIOS, wanted U30 v2.80 {versions}" in words(page, "#firmware")
    press(page, "Firmware to update")
    assert sorted(names(page)) == [server(30), server(32)]


def test_a_slice_does_not_claim_that_the_inventory_covers_every_node(show):
    assert "Not known" in words(show(report_of(World().add("a"), is_slice=True)), "#others")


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


def test_a_name_opens_the_details_and_escape_returns_to_it(show):
    page = show(troubled_report())
    name = page.locator("tbody").get_by_role("link", name="gpu1")
    name.press("Enter")
    for text in ("128 GiB", "would fall under its min_nodes", "nodepool=gpu", "default/train"):
        expect(page.get_by_role("dialog", name="gpu1")).to_contain_text(text)
    page.keyboard.press("Escape")
    expect(name).to_be_focused()


def test_text_from_a_bmc_or_a_node_stays_text(show):
    text = """"'></template></script><!--<script><b id="bold">&amp; {{ 7 * 7 }}</b>"""
    page = show(report_with_text(text))
    press(page, f"ProcAes {text}")
    assert sorted(names(page)) == ["a", "b"]
    page.locator("#search").fill("bold")
    page.reload()
    open_machine(page, "a")
    for selector in ("#attention", "#pools", "#security", "#firmware", "#picked", "tbody", "dialog"):
        assert text in words(page, selector)
    assert page.locator(".matches").first.inner_text().count(text) == 3
    assert page.locator("#bold").count() == 0


@pytest.mark.parametrize(("scheme", "width"), [("light", 1360), ("dark", 1360), ("light", PHONE)])
def test_axe_finds_nothing_inaccessible(show, scheme, width):
    page = show(troubled_report(), "#q=e+rak!=1&pick=pool:data", width, color_scheme=scheme)
    for click in (page.get_by_text("How to filter"), page.locator("tbody").get_by_role("link", name="data2")):
        click.click()
        result = Axe().run(page, options={"resultTypes": ["violations"], "preload": False})
        assert result.violations_count == 0, result.generate_report()


def test_nothing_scrolls_sideways_at_any_width(show):
    name = ".".join(["n" * 60] * 3)
    long_name = report_of(World().add(name, hardware=fault("fans", "Critical", "x" * 200, serial="x" * 200)))
    for report in (report_with_text("x" * 200), long_name, datacentre_report()):
        page = show(report, f"#q=n&machine={report['machines'][0]['host']}")
        for width in (320, PHONE, 720, 840, 1030, 1290):
            page.set_viewport_size({"width": width, "height": 800})
            beyond = page.locator("html, dialog").evaluate_all(
                "all => all.map(each => each.scrollWidth - each.clientWidth)"
            )
            assert beyond == [0, 0], width


def test_on_a_phone_degraded_stands_beside_its_cause(show):
    page = show(datacentre_report(), "#q=degraded", PHONE)
    assert page.locator("tbody .mark:visible").count() == 0
    for number, shown in ((72, "Health Degraded"), (22, "Security Degraded")):
        row = page.locator(f"tr[data-host='{server(number)}']")
        assert shown in row.aria_snapshot()
        facts = machine(datacentre_report(), server(number))["hardware"]
        row.scroll_into_view_if_needed()
        expect(row.get_by_text(facts[shown.split()[0].lower()]["findings"][0]["message"])).to_be_in_viewport(ratio=1)


def test_the_next_machine_opens_at_its_top_and_a_name_stays_in_view(show):
    page = show(datacentre_report(), width=PHONE)
    for number in (41, 58):
        open_machine(page, server(number))
        expect(page.get_by_text("Serial number")).to_be_in_viewport()
        expect(page.locator("#machine-title")).to_be_focused()
        page.get_by_role("heading", name="CSI drivers").scroll_into_view_if_needed()
        expect(page.get_by_text("Serial number")).not_to_be_in_viewport()
        expect(page.get_by_role("dialog").get_by_role("heading", name=server(number))).to_be_in_viewport()
        press(page, "Close")


@pytest.mark.parametrize("width", [PHONE, 1360])
def test_one_key_leads_from_a_tile_or_from_the_filter_to_the_first_row(show, width):
    page = show(datacentre_report(), width=width)
    page.locator(".tile", has_text="Unreadable").press("Enter")
    first = page.locator("tbody tr:visible a").first
    expect(first).to_be_focused()
    expect(first).to_be_in_viewport()
    page.keyboard.type("/node123\n")
    expect(first).to_have_text(server(123))
    expect(first).to_be_focused()


def test_a_thousand_nodes(show):
    page = show(large_report(1000))
    assert set(names(page)[:10]) == {f"worker{number}" for number in range(1, 1000, 100)}
    assert page.locator("#machines").bounding_box()["y"] < 2400, "the overview must not grow with the fleet"
    sort_by(page, "Node")
    assert names(page) == [f"worker{number}" for number in range(1, 1001)]
    page.locator("tbody tr").last.scroll_into_view_if_needed()
    expect(page.locator("thead th").first).to_be_in_viewport()
    page.locator(".tile", has_text="Unreadable").click()
    assert names(page) == ["worker250", "worker500", "worker750", "worker1000"]
    page.locator("#search").fill("app-500-")
    assert names(page) == ["worker500"]
