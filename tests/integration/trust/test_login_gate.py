"""Many BMCs that answer everything but the login must cost one deadline, not one for every few of them."""

from plugins.module_utils._bmc.fleet import read_servers
from plugins.module_utils._bmc.settings import parse_server
from plugins.module_utils._bmc.transport.logins import MAX_REFUSALS
from tests.lab.bmc import build_server


def read(farm, timeout):
    options = {"username": "monitor", "password": farm.bmcs[0].password, "ca_path": farm.ca_path, "timeout": timeout}
    servers = [parse_server(bmc.address, options | {"address": bmc.address}, {}) for bmc in farm.bmcs]
    return read_servers(servers, sections=["health"])


def logins_tried(bmcs):
    return sum(method == "POST" for bmc in bmcs for method, _ in bmc.log)


def test_the_queue_for_a_login_ends_with_the_deadline(farm):
    for number in range(30):
        farm.add(build_server(f"hung{number}")).inject("hang", on="POST")
    # Each deadline starts with its thread, so on a busy machine a short timeout would leave some a fourth turn.
    errors = read(farm, timeout=16).errors.values()
    assert [error.kind for error in errors] == ["timeout"] * 30
    # Places free up after each quarter of the timeout, and the last quarter is kept for logging out.
    assert MAX_REFUSALS <= logins_tried(farm.bmcs) <= 3 * MAX_REFUSALS
    assert any("Not tried" in error.message and "directory server" in error.message for error in errors)


def test_the_healthy_are_read_although_the_hung_came_first(farm):
    healthy = [farm.add(build_server(f"worker{number}"), latency=0.1) for number in range(54)]
    for number in range(6):
        farm.add(build_server(f"hung{number}")).inject("hang", on="POST")
    readings = read(farm, timeout=10)
    assert list(readings.servers) == [bmc.address for bmc in healthy]
    assert [bmc.sessions for bmc in farm.bmcs] == [{}] * 60
