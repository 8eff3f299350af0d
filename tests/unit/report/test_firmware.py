import pytest
import yaml

from plugins.module_utils._common.errors import InvalidValueError
from plugins.module_utils._report.attention import remarks_by_host
from plugins.module_utils._report.baseline import read_baseline
from plugins.module_utils._report.terminal import terminal_lines
from plugins.module_utils._report.versions import compare
from tests.unit.nodes.world import World
from tests.unit.report.fleets import SERVER, report_of

MODEL = "ProLiant DL380 Gen10"
BIOS = "U30 v2.80 (01/25/2024)"


@pytest.mark.parametrize(
    ("vendor", "version", "wanted", "state"),
    [
        *(("HPE", BIOS, each, "current") for each in (BIOS, "U30 v2.80", "u30  2.80", "v2.80", "2.80", "2.8")),
        ("HPE", BIOS, "U30 v2.80 01/25/2024", "current"),
        ("HPE", BIOS, "U30_2.80_01_25_2024", "current"),
        ("HPE", BIOS, "2.80_01-25-2024", "current"),
        ("HPE", BIOS, "U30 v3.10", "behind"),
        ("HPE", BIOS, "2.9", "behind"),
        ("HPE", BIOS, "3", "behind"),
        ("HPE", BIOS, "U30 v2.42 (01/23/2025)", "ahead"),
        ("HPE", BIOS, "U30 v2.80 (02/01/2024)", "behind"),
        ("HPE", BIOS, "U32 v2.80", "different"),
        ("HPE", BIOS, "U30", "different"),
        ("HP", "P70 (05/24/2019)", "P70 11/01/2014", "ahead"),
        ("HP", "P70 (05/24/2019)", "05/24/2019", "current"),
        ("HP", "P70 (05/24/2019)", "2.80", "different"),
        *(("HPE", "2.72", each, "current") for each in ("iLO 5 v2.72", "iLO5 2.72", "2.72 Sep 04 2022")),
        *(("HPE", "1.14.00", each, "current") for each in ("1.14", "1.14.00 May 28 2025", "iLO 7 1.14.00")),
        ("HPE", "1.14.00", "1.14.01", "behind"),
        ("Dell Inc.", "1.8.2", "1.10.2", "behind"),
        ("Dell Inc.", "7.00.00.171", "iDRAC9 6.10.80.00", "ahead"),
        ("Supermicro", "2.9", "2.10", "behind"),
        ("Supermicro", "1.4", "1.4a", "behind"),
        ("Supermicro", "1.4b", "1.4a", "ahead"),
        ("Lenovo", "IVE182H-4.10", "4.10", "current"),
        (None, "HGX-22.10-1-rc57", "HGX-22.10-1-rc57", "current"),
        (None, "HGX-22.10-1-rc57", "HGX-22.10-1-rc67", "different"),
        (None, "GB200Nvl-24.12-8", "GB200Nvl-25.01-1", "behind"),
    ],
)
def test_versions_are_ordered_where_they_can_be(vendor, version, wanted, state):
    assert compare(version, wanted, vendor) == state


def fleet():
    """One server is upgraded. The BMCs of a and b agree."""
    old = SERVER | {"bios.version": "U30 v2.42 (01/23/2021)"}
    world = (
        World().add("a", "b", hardware=old).add("c", hardware=SERVER | {"bios.version": BIOS, "bmc.firmware": "3.0"})
    )
    return world.add("plus", hardware=old | {"model": f"{MODEL} Plus"}).add("vm", hardware=None)


def states(report, component):
    return [each["firmware"][component]["state"] for each in report["machines"]]


def test_the_baseline_overrules_the_vote_which_remains_for_what_it_leaves_out():
    world = fleet().settle()
    assert states(report_of(world), "bios") == ["current", "current", "odd", "current", None]
    report = report_of(world, baseline={MODEL: {"bios": "U30 v2.80"}})
    assert states(report, "bios") == ["behind", "behind", "current", "current", None]
    assert states(report, "bmc") == ["current", "current", "odd", "current", None]
    assert [each.text for each in remarks_by_host(report)["c"]] == ["BMC firmware 3.0 differs within its model"]
    assert [(each["host"], each["summary"]) for each in report["attention"]] == [
        (host, "BIOS U30 v2.42 (01/23/2021) is behind the wanted U30 v2.80") for host in "ab"
    ]
    assert (report["firmware_drift"], report["warnings"]) == (report_of(world)["firmware_drift"], [])


def test_a_whole_model_can_be_behind_and_a_server_that_is_ahead_needs_nothing():
    report = report_of(fleet().settle(), baseline={f"{MODEL} Plus": {"bios": "2.80"}, MODEL: {"bios": "2.42"}})
    assert states(report, "bios") == ["current", "current", "ahead", "behind", None]
    assert [each["host"] for each in report["attention"]] == ["plus"]
    assert any(line.split()[-3:] == ["(01/23/2021),", "behind", "plus"] for line in terminal_lines(report, 40))


def test_a_version_that_was_not_read_is_not_behind():
    report = report_of(World().add("a"), baseline={MODEL: {"bios": "2.80"}})
    assert report["machines"][0]["firmware"]["bios"] == {"version": None, "wanted": "2.80", "state": None}


@pytest.mark.parametrize(
    ("vendor", "model", "written"),
    [
        *(("HPE", MODEL, each) for each in ("DL380 Gen10", "HPE ProLiant DL380 Gen 10", "proliant-dl380-gen10")),
        ("HPE", f"{MODEL} Plus", "DL380 Gen10+"),
        ("HPE", "HPE ProLiant Compute DL360 Gen12", "ProLiant DL360 Gen12"),
        ("Dell Inc.", "PowerEdge R750", "Dell R750"),
        ("Supermicro", "SYS-821GE-TNHR", "Supermicro SYS-821GE-TNHR"),
        ("Contoso", "3500", 3500),
    ],
)
def test_a_model_is_found_as_people_write_it(vendor, model, written):
    world = World().add("a", hardware=SERVER | {"vendor": vendor, "model": model})
    report = report_of(world, baseline={written: {"iLO": 2.78}})
    assert (states(report, "bmc"), report["warnings"]) == (["behind"], [])


def test_a_model_that_no_server_has_is_a_slip_but_not_one_that_the_limit_hides():
    slip, hidden = {"ProLiant DL830 Gen10": {"bios": "2.80"}}, {f"{MODEL} Plus": {"bios": "2.80"}}
    warning = f"report_firmware_baseline names ProLiant DL830 Gen10, which is no server's model; did you mean {MODEL}?"
    world = fleet()
    assert report_of(world, baseline=slip | hidden)["warnings"] == [warning]
    assert report_of(world, baseline=hidden, limit="a")["warnings"] == []
    assert report_of(world.settle(), baseline=slip | hidden, limit="a")["warnings"] == [warning]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("DL380: {bios: 2.80}", "DL380: YAML read bios as the number 2.8, which may have been 2.80; put it in quotes"),
        ("DL380: {bois: '2.80'}", "DL380: bois is not a field; did you mean bios?"),
        ("DL380: U30 v2.80", "DL380: expected a model with its bios or bmc version, as in {"),
        ("bios: U30 v2.80", "bios: expected a model with its bios or bmc version"),
        ("DL380:", "DL380: expected a model with"),
        ("DL380: {bios: latest}", "expected one version for bios, such as \"2.80\", not 'latest'"),
        ("DL380: {bios: ['2.80', '2.90']}", "expected one version for bios"),
        ("DL380: {bios: '>= 2.80'}", "expected one version for bios"),
        ("DL380: {bios: '2.80, 2.90'}", "expected one version for bios"),
        ("DL380: {bios: '2,80'}", "expected one version for bios"),
        ("DL380: {bios: }", "bios has no version; give it one"),
        ("DL380: {ilo: '1.0', bmc: '2.0'}", "its bmc version is given twice"),
        ("{DL380: {bios: '1.0'}, HPE DL380: {bmc: '1.0'}}", "DL380 and HPE DL380 are one model; merge them"),
        ("[{bios: '2.80'}]", "an entry has no model"),
        ("U30 v2.80", "expected a mapping"),
        ("{A: {bios: 1.0}, B: {bmc: 3.0}}", "put it in quotes. B: YAML read bmc"),
    ],
)
def test_a_bad_baseline_is_refused_with_its_remedy(text, complaint):
    with pytest.raises(InvalidValueError) as raised:
        read_baseline(yaml.safe_load(text))
    assert complaint in str(raised.value)


def test_a_model_that_is_cut_short_is_pointed_to_its_own_name_and_not_to_a_similar_one():
    world = World().add("a", hardware={"model": "ProLiant DL380 Gen10 Plus"})
    world.add("b", hardware={"model": "ProLiant DL360 Gen10 Plus Network Choice"})
    [warning] = report_of(world, baseline={"DL360 Gen10 Plus": {"bios": "2.00"}})["warnings"]
    assert warning.endswith("did you mean ProLiant DL360 Gen10 Plus Network Choice?")
