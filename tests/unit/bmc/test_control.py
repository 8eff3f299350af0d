"""The login for changes, and the decisions about a BIOS that the lab's servers do not reach."""

import gzip

import pytest

from plugins.module_utils._bmc.control.bios_plan import AttributeRule, BiosJob, BiosView, plan_bios, still_to_send
from plugins.module_utils._bmc.errors import ResourceError
from plugins.module_utils._bmc.resources import parse_resource
from plugins.module_utils._bmc.settings import InvalidServerError, parse_admin_server
from plugins.module_utils._bmc.verdicts.security import SecurityFinding

READER = {"username": "monitor", "password": "reads"}
ENVIRONMENT = {"BMC_ADMIN_USERNAME": "env", "BMC_ADMIN_PASSWORD": "from-env"}


@pytest.mark.parametrize(
    ("options", "environ", "login"),
    [
        (READER, {}, ("monitor", "reads")),
        (READER | {"admin_username": "", "admin_password": ""}, {"BMC_ADMIN_USERNAME": ""}, ("monitor", "reads")),
        (READER, ENVIRONMENT, ("env", "from-env")),
        ({"admin_username": "root", "admin_password": "writes"}, ENVIRONMENT, ("root", "writes")),
    ],
)
def test_the_admin_login_is_used_where_it_is_set(options, environ, login):
    server = parse_admin_server("w1", {"address": "127.0.0.1", **options}, environ)
    assert (server.username, server.password) == login


@pytest.mark.parametrize(("given", "lacking"), [("username", "password"), ("password", "username")])
def test_half_an_admin_login_is_never_made_whole_with_the_readers(given, lacking):
    with pytest.raises(InvalidServerError, match=f"^admin_{lacking} is not set"):
        parse_admin_server("w1", {"address": "127.0.0.1", **READER, f"admin_{given}": "root"}, {})


def plan(current, wanted, **view):
    view = BiosView(**{"current": {"X": current, "Other": "a"}, "pending": {}, **view})
    return plan_bios([SecurityFinding("X", str(current), wanted, "")], view), view


@pytest.mark.parametrize(
    ("current", "wanted", "choices", "sent"),
    [
        ("Disabled", "True", (), "Enabled"),
        ("On", "disabled", (), "Off"),
        ("Auto", "yes", ("Auto", "Enable", "Disable"), "Enable"),
        ("Unlocked", "locked", ("Locked", "Unlocked"), "Locked"),
        (False, "Enabled", (), True),
        (5, "1", (), 1),
        ("old", "new text", (), "new text"),
    ],
)
def test_a_value_is_sent_as_the_bios_spells_it(current, wanted, choices, sent):
    [change] = plan(current, wanted, rules={"X": AttributeRule(choices=choices)})[0].changes
    assert (change.value, type(change.value)) == (sent, type(sent))


@pytest.mark.parametrize(
    ("current", "view", "refusal"),
    [
        (5, {}, "use a whole number"),
        (True, {}, "use true or false"),
        ("a", {"pending": None}, "takes no BIOS settings"),
        ("a", {"pending": {"X": "third"}}, "left pending: X"),
        ("a", {"secure_boot": {"SecureBootEnable": False}, "is_secure_now": True}, "left pending: SecureBootStatus"),
        ("a", {"jobs": [BiosJob("JID_1", "Scheduled", True)]}, "left pending: job JID_1"),
    ],
)
def test_refusals(current, view, refusal):
    [found] = plan(current, "b", **view)[0].refusals
    assert refusal in found


@pytest.mark.parametrize(("state", "is_staged"), [("Scheduling", False), ("Scheduled", True)])
def test_our_own_dell_job_is_awaited_and_not_made_again(state, is_staged):
    found, view = plan("a", "b", pending={"X": "b"}, jobs=[BiosJob("JID_1", state, True)])
    assert (found.is_staged, found.refusals, list(still_to_send(found, view))) == (is_staged, (), [])


def test_what_others_have_left_stops_nothing_where_nothing_is_to_change():
    found = plan_bios([], BiosView({"X": "a"}, {"X": "b"}))
    assert (found.others, found.refusals) == (("X",), ())


def test_a_compressed_registry_is_read_within_the_limit_on_size():
    assert parse_resource("/r", gzip.compress(b'{"Id": "x"}')) == {"Id": "x"}
    with pytest.raises(ResourceError, match="not valid JSON"):
        parse_resource("/r", gzip.compress(b"{" + b" " * (9 << 20) + b"}"))
