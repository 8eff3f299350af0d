"""A sound server is read whole in spite of a BMC that stumbles, forgets its session or writes bad XML."""

import pytest

from tests.lab.bmc import build_server
from tests.lab.bmc.trees import load_capture


def test_a_session_that_dies_is_replaced(farm, read):
    bmc = farm.add(load_capture("ilo5-dl360-gen10plus"))
    truth = read(bmc)
    bmc.sessions_end_at = {bmc.requests + 5}
    assert read(bmc) == truth
    assert (bmc.logins, bmc.refusals, bmc.sessions) == (3, 0, {})


def test_a_session_is_replaced_only_once(bmc, read):
    bmc.sessions_end_at = {5, 9, 13, 17}
    facts = read(bmc)
    assert (bmc.logins, facts["storage"]["ssd"], facts["security"]["status"]) == (2, None, "Unknown")


def test_a_401_for_one_resource_leaves_no_session_behind(bmc, read):
    bmc.inject("unauthorized", on="/Bios")
    facts = read(bmc)
    assert (facts["security"]["status"], facts["storage"]["ssd"]) == ("Unknown", 2)
    assert (bmc.logins, bmc.sessions) == (2, {})


def test_a_second_login_that_is_refused_is_not_retried(bmc, read):
    bmc.sessions_end_at = {5}
    bmc.inject("hang-up", on="POST", times=1)  # Harmless: it only keeps the next fault from the first login.
    bmc.inject("refuse-login", on="POST")
    assert (read(bmc).kind, bmc.logins, bmc.refusals) == ("auth", 1, 1)


@pytest.mark.parametrize("on", ["GET", "/Systems"])
@pytest.mark.parametrize("fault", ["stumble", "idrac-not-ready"])
def test_a_bmc_that_stumbles_is_asked_again_and_then_busy(fault, on, bmc, read):
    truth = read(bmc)
    bmc.inject(fault, on=on, times=1)
    assert (read(bmc, timeout=10), bmc.struck) == (truth, [fault])
    bmc.inject(fault, on=on)
    assert (read(bmc, timeout=3).kind, bmc.sessions) == ("busy", {})


def test_a_resource_that_is_broken_for_good_is_tried_three_times(bmc, read):
    bmc.inject("stumble", on="/Bios")
    facts = read(bmc)
    assert (facts["security"]["status"], facts["health"]["status"]) == ("Unknown", "OK")
    assert sum(target.endswith("/Bios") for _, target in bmc.log) == 3


def test_firmware_that_breaks_on_expand_is_read_without_it(bmc, read):
    truth = read(bmc)
    bmc.inject("stumble", on="$expand")
    assert (read(bmc, timeout=10), bmc.struck) == (truth, ["stumble"])


def test_a_login_that_stumbles_is_not_sent_again(bmc, read):
    bmc.inject("stumble", on="POST")
    assert (read(bmc).kind, [method for method, _ in bmc.log].count("POST")) == ("busy", 1)


@pytest.mark.parametrize("on", ["GET", "POST", "/Systems"])
def test_a_password_that_must_be_changed_says_so(on, bmc, read):
    bmc.inject("password-expired", on=on)
    error = read(bmc)
    assert (error.kind, "change the password" in error.message, bmc.sessions) == ("auth", True, {})


@pytest.mark.parametrize("password", ["a&b", "a&amp;b", "<a>'b", 'a"b'])
def test_ilo4_gets_its_password_unescaped(password, farm, read):
    bmc = farm.add(build_server("a", generation=4), password=password)
    assert (read(bmc)["health"]["status"], bmc.refusals) == ("OK", 0)


def test_a_password_that_ribcl_cannot_carry_is_not_tried_there(farm, read):
    bmc = farm.add(build_server("a", generation=4), password="a\"b'c")
    health = read(bmc)["health"]
    assert (health["status"], bmc.refusals) == ("Unknown", 0)
    assert "both kinds of quote; choose one" in health["findings"][0]["message"]


@pytest.mark.parametrize(
    ("sent", "shown"), [("80\x010W", "800W"), ("80&#1;0W", "800W"), ("A&B <1U", "A&B <1U"), ('3.5" bay', '3.5" bay')]
)
def test_ilo4s_broken_xml_is_read(sent, shown, farm, read):
    bmc = farm.add(build_server("a", generation=4))
    bmc.tree["/ribcl"]["GET_EMBEDDED_HEALTH_DATA"]["POWER_SUPPLIES"]["SUPPLY"][0]["MODEL"] = {"VALUE": sent}
    bmc.fail("supply")
    assert [finding["model"] for finding in read(bmc)["health"]["findings"]] == [shown]
