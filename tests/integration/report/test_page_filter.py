"""The page's filter, held against the report's JSON."""

import pytest
from playwright.sync_api import expect

from plugins.module_utils._model.selector import Requirement
from tests.integration.report.browser import names, press, words
from tests.unit.nodes.world import World
from tests.unit.report.fleets import SERVER, datacentre_report, insecure, report_of, server

CORES = "hardware.metalpool/cpu-cores"
GPU_MODEL = "hardware.metalpool/gpu-model"


def found(page, query):
    page.locator("#search").fill(query)
    return set(names(page))


def where(test):
    return {each["name"] for each in datacentre_report()["machines"] if test(each)}


def having(path, test):
    """The machines whose JSON has, at `path`, a value that is `test` or passes it."""

    def values(place, keys):
        if isinstance(place, list):
            return [value for each in place for value in values(each, keys)]
        return [] if place is None else values(place[keys[0]], keys[1:]) if keys else [place]

    return where(lambda each: any(test(v) if callable(test) else v == test for v in values(each, path.split("."))))


def servers(*numbers):
    return set(map(server, numbers))


EVERY = where(bool)
ILO_5 = having("hardware.bmc.model", "iLO 5")
V_2_80 = having("hardware.bios.version", "U30 v2.80 (01/25/2024)")
UEFI = having("hardware.security.findings.setting", "UefiShellScriptVerification")
DATA, GPU = (having("node.pool", pool) for pool in ("data", "gpu"))
DEGRADED = having("health", "Degraded")
DEAD_DRIVE = having("hardware.health.components.storage", "Critical")
FENCE = "hardware.metalpool/storage=critical:NoSchedule"
QUERIES = {
    "UefiShellScriptVerification": UEFI,
    "U30 v2.80": V_2_80,
    "iLO 5": ILO_5,
    "  ilo   5 ": ILO_5,
    '"iLO 5"': ILO_5,
    "\u201ciLO 5\u201d": ILO_5,
    "U30 v2.80 (01/25/2024)": V_2_80,
    "uefishell iLO 5 U30 v2.80": UEFI & ILO_5 & V_2_80,
    "-iLO 5": EVERY - ILO_5,
    # Servers 30 to 32 have a 3 in their names, and iLO 5 has the firmware 2.72.
    "iLO 3": set(),
    "U30 2.72": set(),
    "U30 v2.8": set(),
    "U30 v2.*": having("hardware.bios.version", lambda version: version.startswith("U30 v2.")),
    "rack2 2.44": servers(32),
    "node11": servers(11),
    "node11*": servers(11, *range(110, 120)),
    "GPU": GPU,
    "degraded": DEGRADED | having("security", "Degraded"),
    "health degraded": DEGRADED,
    "pool data": DATA,
    "storage Critical": DEAD_DRIVE,
    "storage Critical: drive in box 1 bay 3": servers(41),
    "SecureBootStatus is Disabled, wanted Enabled": servers(121),
    "not ready": having("node.ready", False),
    "fence pending": servers(41, 58),
    "could not be read": having("bmc_error", bool),
    "behind the wanted": servers(30, 32),
    "node41,node42": servers(41, 42),
    "hardware.memory.gib:256": having("hardware.memory.gib", 256),
    "cordoned": having("node.schedulable", False),
    "P10652-001": having("hardware.health.findings.spare_part_number", "P10652-001"),
    "301742": servers(41),
    "CZJ2467941": having("hardware.serial", "CZJ2467941"),
    "kafka/kafka-41-0": servers(41),
    FENCE: having("node.taints", FENCE) | having("pending.summary", f"+taint {FENCE}"),
    f"taint:{FENCE}": having("node.taints", FENCE),
    "bmc:iLO 5": ILO_5,
    'bmc.model:"iLO 4","iLO 5"': having("hardware.bmc.generation", lambda generation: generation < 6),
    "Health: Degraded": DEGRADED,
    "health:degraded,unknown": DEGRADED | having("health", "Unknown"),
    "pool:data -health:ok": DATA - having("health", "OK"),
    "power off": having("hardware.power_state", "Off"),
    "serial:S4YPNA0R301742": servers(41),
    "node:node112": set(),
    "bios:behind": having("firmware.bios.state", "behind"),
    "firmware behind": servers(30, 32),
    "storage:critical": DEAD_DRIVE,
    "model:DL380a": having("hardware.model", "ProLiant DL380a Gen11"),
    "vendor:dell": having("hardware.vendor", "Dell Inc."),
    "nvme:>=4": having("hardware.storage.nvme", lambda count: count >= 4),
    "generation:<5": having("hardware.bmc.generation", 4),
    "gpu.count:0": having("hardware.gpu.count", 0),
    "pods:>6": where(lambda each: each["node"] and len(each["node"]["pods"]) > 6),
    "namespace:ml": having("node.pods", lambda pod: pod.startswith("ml/")),
    "namespace:kube": set(),
    "spare:P10652": having("hardware.health.findings.spare_part_number", "P10652-001"),
    "is:behind": having("firmware.bios.state", "behind") | having("firmware.bmc.state", "behind"),
    "is:held guard:pool size": having("pending.held_by.guard", "pool size"),
    "error:refused": servers(124),
    "is:maintenance": servers(72),
    "out for maintenance": servers(72),
    "INC4711": servers(72),
    "NotReady": having("node.ready", False),
    "status:ready": having("node.ready", True),
    "SchedulingDisabled": having("node.schedulable", False),
    "nvme": having("hardware.storage.nvme", bool),
    "4 GPUs": having("hardware.gpu.count", 4),
    "memory:critical": set(),
    "8 NVMe": set(),
    "256 GiB": having("hardware.memory.gib", 256),
    "ilo5": ILO_5,
    "iLO 4,5": having("hardware.bmc.generation", lambda generation: generation < 6),
    "rack 3": servers(*range(41, 61)),
    "rack 9": set(),
    "bios.version:8.2": set(),  # One has 1.8.2.
    "rack=rack3 iLO 5 health:degraded": servers(41, 58),
}
SELECTORS = {
    "rack=rack3": [("rack", "In", "rack3")],
    "rack == rack3": [("rack", "In", "rack3")],
    "rack!=rack3": [("rack", "NotIn", "rack3")],
    "rack in (rack1, rack3)": [("rack", "In", "rack1", "rack3")],
    "rack notin(rack1,rack3)": [("rack", "NotIn", "rack1", "rack3")],
    "label:rack": [("rack", "Exists")],
    GPU_MODEL: [(GPU_MODEL, "Exists")],
    "!rack": [("rack", "DoesNotExist")],
    "rack,health": [("rack", "Exists"), ("health", "Exists")],
    "health=Degraded": [("health", "In", "Degraded")],
    f"{CORES}>31": [(CORES, "Gt", "31")],
    "hardware.metalpool/gpu-count<4": [("hardware.metalpool/gpu-count", "Lt", "4")],
    f"rack in (rack6,rack7), nodepool!=data,!{GPU_MODEL},security": [
        ("rack", "In", "rack6", "rack7"),
        ("nodepool", "NotIn", "data"),
        (GPU_MODEL, "DoesNotExist"),
        ("security", "Exists"),
    ],
}


def test_the_fleet_is_one_that_misleads_a_search_of_text():
    assert (len(UEFI), len(V_2_80), len(ILO_5)) == (7, 118, 59)


@pytest.mark.parametrize("query", QUERIES)
def test_a_query_finds_what_the_json_says(datacentre, query):
    assert found(datacentre, query) == QUERIES[query]
    said = datacentre.locator("[role=status], .caution, #nothing:visible").all_inner_texts()
    assert said == [f"{len(QUERIES[query])} of {len(EVERY)}", *([] if QUERIES[query] else ["No machine matches."])]


@pytest.mark.parametrize("selector", SELECTORS)
def test_a_label_selector_finds_what_the_scheduler_would(datacentre, selector):
    requirements = [Requirement(key, operator, tuple(values)) for key, operator, *values in SELECTORS[selector]]
    wanted = where(lambda each: each["node"] and all(rule.matches(each["node"]["labels"]) for rule in requirements))
    assert set() < wanted < EVERY
    assert found(datacentre, selector) == wanted


@pytest.mark.parametrize(
    ("query", "complaint"),
    [
        ("helth:degraded", 'There is no field "helth". Did you mean health?'),
        ("rack3 colour:red", 'There is no field "colour"'),
        ("rack:rack3", "For the label, write rack=rack3."),
        ("health:bad", "It takes OK, Degraded, Unknown."),
        ("health:", "Give a value"),
        ("pool:dat", "It takes gpu, data, services"),
        ("cores:many", "It takes a whole number"),
        ("bios.version:<2.80", "It takes text"),
        ('"iLO 5', "A quote is not closed"),
        ('""', "nothing between the quotes"),
        ("rack in (rack1", "is not a label selector"),
        ("rack in rack1", "is not a label selector"),
        ("rack notin", "is not a label selector"),
        ("rack===rack1", "is not a label selector"),
        ("=rack1", "is not a label selector"),
        ("!rack=rack1", "is not a label selector"),
        ("-rack=rack1", "is not a label selector"),
        ("rack>two", "needs a whole number"),
        ("rack1 or rack2", 'There is no "or"'),
        ("not degraded", 'There is no "not"'),
    ],
)
def test_a_query_that_cannot_be_read_gives_a_reason_and_no_list(datacentre, query, complaint):
    assert found(datacentre, query) == set()
    assert complaint in words(datacentre, "#reading")
    assert datacentre.locator("#search").get_attribute("aria-invalid") == "true"
    assert datacentre.get_by_text("No machine matches").is_hidden()
    assert (words(datacentre, "#shown"), datacentre.locator("#chips").is_visible()) == ("", False)


@pytest.mark.parametrize(
    ("query", "caution"),
    [
        ("rak!=rack1", "No Node has the label rak. Did you mean rack"),
        ("pool=data", "No Node has the label pool. Did you mean pool: or nodepool?"),
        ("security", "For just the Nodes that have this label, write label:security."),
        ("gpu=true", "hardware.metalpool/gpu"),
        ("rack=rack3,rack4", "write rack in (a, b)"),
        ("rack3, rack4", "leave out the space"),
        ("storage:degraded", "storage.health takes OK, Warning, Critical, Unknown."),
        ("gpu:true", "gpu.count takes a whole number"),
        ("health!=ok", "No Node has health=ok. They have OK, Degraded."),
    ],
)
def test_a_term_that_is_valid_but_likely_a_slip_gets_a_caution(datacentre, query, caution):
    found(datacentre, query)
    assert caution in words(datacentre, "#reading")


def test_each_row_shows_what_matched_and_the_page_how_it_read_the_query(datacentre):
    assert found(datacentre, "node41 iLO 5 bay 3 rack=rack3 pod:kafka") == servers(41)
    row = "tbody tr:visible"
    assert words(datacentre, f"{row} .matches") == (
        "bmc.model iLO 5 part.location Box 1 Bay 3 label rack=rack3 pod kafka/kafka-41-0"
    )
    assert set(datacentre.locator(f"{row} mark").all_inner_texts()) == {
        *("node41", "iLO 5", "bay 3", "Bay 3", "rack=rack3", "kafka")
    }
    assert '"node41" finds 1 "iLO 5" finds 59 "bay 3" finds 1 rack=rack3 finds 20' in words(datacentre, "#reading")
    expect(
        datacentre.get_by_text("Not searched: the facts of 2 unreadable BMCs, and 4 Nodes of no host")
    ).to_be_visible()
    assert found(datacentre, "") == EVERY
    assert datacentre.locator("mark, .matches").count() == 0


def test_every_example_in_the_help_can_be_read(datacentre):
    examples = datacentre.locator("[data-query]").all()
    assert examples
    for example in examples:
        example.dispatch_event("click")
        assert datacentre.locator("#search").input_value() == example.text_content()
        assert datacentre.locator("#search").get_attribute("aria-invalid") == "false"


def test_what_a_machine_was_or_skips_does_not_pass_for_what_it_is(show):
    world = World().add("a", "b", hardware=SERVER | insecure("ProcAes")).settle()
    world.report("a", SERVER | {"bios.version": "3.10", "security.skipped": ["ProcAes"]})
    page = show(report_of(world))
    assert [found(page, query) for query in ("2.80", "degraded", "ProcAes")] == [{"b"}] * 3
    assert found(page, "security=Degraded") == found(page, "pool:(none)") == {"a", "b"}


def test_a_model_whose_name_is_in_anothers_says_how_to_leave_that_out(show):
    page = show(report_of(World().add("a").add("b", hardware={"model": "ProLiant DL380 Gen10 Plus"})))
    for query in ("DL380 Gen10", 'model:"ProLiant DL380 Gen10"'):
        assert found(page, query) == {"a", "b"}
        assert found(page, f"{query} {words(page, '.caution').partition(' add ')[2].rstrip('.')}") == {"a"}
        assert page.locator(".caution").count() == 0
    assert (found(page, "DL380"), page.locator(".caution").count()) == ({"a", "b"}, 0)


def test_every_count_picks_that_many_machines(show):
    page = show(datacentre_report())
    counts = page.locator("[data-pick]:enabled").evaluate_all("""buttons => buttons.map(button => {
        const text = button.innerText;
        button.click();
        const shown = document.querySelectorAll("tbody tr:not([hidden])").length;
        button.click();
        return [text, shown];
    })""")
    assert len(counts) > 30
    for text, shown in counts:
        assert shown == next(int(word) for word in text.split() if word.isdigit()), text


def test_counts_combine_with_each_other_and_with_the_text(show):
    page = show(datacentre_report())
    press(page, "Degraded health")
    press(page, "Pool data")
    assert set(names(page)) == DEGRADED & DATA
    expect(page.locator(".chip", has_text="Pool gpu")).to_have_text(f"Pool gpu {len(DEGRADED & GPU)}")
    press(page, "Pool gpu")
    assert set(names(page)) == DEGRADED & (DATA | GPU)
    assert found(page, "iLO 5") == DEGRADED & ILO_5
    press(page, "UefiShellScriptVerification Disabled")
    assert set(names(page)) == DEGRADED & ILO_5 & UEFI == servers(41)
    page.locator("#picked button").click()
    assert set(names(page)) == DEGRADED & ILO_5
    press(page, "Clear the filter")
    assert set(names(page)) == EVERY
    press(page, "Pending changes")
    press(page, "Held by a guard")
    assert set(names(page)) == having("pending.held_by", bool)
