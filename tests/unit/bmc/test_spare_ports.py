import pytest
import yaml

from tests.lab.bmc import build_server
from tests.lab.bmc.trees import load_capture, of_kind
from tests.unit.bmc.support import SYSTEM, aggregates, outcome, read

MACS = ["94:40:c9:5c:86:bd", "14:02:ec:d9:3a:a1"]
DOWN = {"LinkStatus": "LinkDown", "Status": {"Health": "Warning", "State": "UnavailableOffline"}}


@pytest.fixture
def dl325():
    """Each of its two cards has a port without a cable."""
    return load_capture("ilo5-dl325-gen10plus")


def suggested(tree, **options):
    """The value in the one line that the findings suggest, as an inventory would have it."""
    [line] = [message.partition(" set ")[2] for message in outcome(tree, **options)[1] if " set " in message]
    return yaml.safe_load(line)["nodes_spare_ports"]


@pytest.mark.parametrize(
    "spare",
    [
        MACS,
        ["94-40-C9-5C-86-BD", "1402.ecd9.3aa1"],
        ["94:40:C9:*", "14-02-ec-*"],
        ["mgmt1", "MGMT3"],
        "mgmt?",
        "port 2 of *",
    ],
    ids=str,
)
def test_spare_ports_do_not_count(dl325, spare):
    assert outcome(dl325, spare_ports=spare) == ("OK", [])
    assert read(dl325, spare_ports=spare)["health"]["components"]["network"] == "OK"


def test_the_suggested_line_is_whole_and_keeps_what_is_set(dl325):
    assert suggested(dl325) == MACS
    assert suggested(dl325, spare_ports=["mgmt3", "eno9"]) == ["mgmt3", "eno9", MACS[1]]


def test_a_dead_uplink_still_shows(dl325):
    card = dl325[f"{SYSTEM}/basenetworkadapters/2"]
    card["PhysicalPorts"][0].update(DOWN)
    advice = f'if it is spare, set nodes_spare_ports: ["mgmt*", "{card["PhysicalPorts"][0]["MacAddress"]}"]'
    assert outcome(dl325, spare_ports="mgmt*") == (
        "Degraded",
        [f"network Warning: port 1 of {card['Name']} (no link); {advice}"],
    )


def test_a_broken_card_shows_beside_its_spare_port(dl325):
    card = dl325[f"{SYSTEM}/basenetworkadapters/2"]
    card["Status"]["Health"] = aggregates(dl325)["Network"]["Status"]["Health"] = "Critical"
    assert outcome(dl325, spare_ports=MACS) == ("Degraded", [f"network Critical: {card['Name']} (part AH2010414-31 A)"])


def test_a_summary_that_is_worse_than_the_spare_ports_stands(dl325):
    aggregates(dl325)["Network"]["Status"]["Health"] = "Critical"
    assert outcome(dl325, spare_ports=MACS) == ("Degraded", ["network Critical"])


def test_spare_ports_excuse_nothing_while_other_ports_cannot_be_read(dl325):
    del dl325[f"{SYSTEM}/basenetworkadapters/2"]
    assert outcome(dl325, spare_ports=MACS)[0] == "Unknown"


def test_spare_ports_explain_the_systems_warning(dl325):
    dl325[SYSTEM]["Status"]["Health"] = "Warning"
    assert outcome(dl325, spare_ports=MACS) == ("OK", [])


def test_on_ilo6_the_port_says_ok_and_only_the_summary_warns():
    tree = load_capture("ilo6-dl380a-gen11")
    interface = tree[f"{SYSTEM}/ethernetinterfaces/78"]
    mac = interface["MACAddress"]
    ports = [port for port in of_kind(tree, "Port") if port.get("Ethernet", {}).get("AssociatedMACAddresses") == [mac]]
    for port in (interface, *ports):
        port.update(LinkStatus="LinkDown", Status={"Health": "OK", "State": "UnavailableOffline"})
    assert outcome(tree) == ("OK", [])
    aggregates(tree)["Network"]["Status"]["Health"] = "Warning"
    [message] = outcome(tree)[1]
    assert message.startswith("network Warning: port 2 of HPE InfiniBand")
    assert outcome(tree, spare_ports=suggested(tree)) == ("OK", [])


def test_ilo4_has_a_port_1_on_every_card():
    tree = build_server("a", generation=4)
    health = tree["/ribcl"]["GET_EMBEDDED_HEALTH_DATA"]
    health["HEALTH_AT_A_GLANCE"]["NETWORK"] = {"STATUS": "Link Down"}
    ports = [("Embedded", "10:20:30:40:50:01", "Link Down"), ("Slot 2", "10:20:30:40:50:02", "Link Down")]
    health["NIC_INFORMATION"]["NIC"] = [
        {
            key: {"VALUE": value}
            for key, value in zip(("NETWORK_PORT", "LOCATION", "MAC_ADDRESS", "STATUS"), ("Port 1", *port), strict=True)
        }
        for port in (*ports, ("Slot 3", "10:20:30:40:50:03", "Disabled"))
    ]
    assert suggested(tree) == [mac for _, mac, _ in ports]
    assert outcome(tree, spare_ports=suggested(tree)) == ("OK", [])
    [finding] = read(tree, spare_ports="Embedded Port 1")["health"]["findings"]
    assert (finding["part"], finding["location"]) == ("Port 1", "Slot 2")


@pytest.mark.parametrize(("link", "expected"), [("LinkDown", "OK"), ("LinkUp", "Degraded")])
def test_a_spare_port_that_is_critical_with_a_link_is_broken(link, expected):
    tree = build_server("a", generation=None)
    tree[f"{SYSTEM}/ethernetinterfaces/2"].update(LinkStatus=link, Status={"Health": "Critical"})
    tree[SYSTEM]["Status"]["Health"] = "Critical"
    assert outcome(tree, spare_ports="Port 2")[0] == expected
