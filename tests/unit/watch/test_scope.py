import pytest

from plugins.module_utils._bmc.settings import Server
from plugins.module_utils._common.errors import MetalpoolError
from plugins.module_utils._nodes.hosts import Host
from plugins.module_utils._nodes.run import Fleet
from plugins.module_utils._nodes.settings import Policy
from plugins.module_utils._watch.scope import watchable


def test_a_host_that_leaves_is_left_to_nodes_and_a_standing_approval_is_pointed_out():
    fleet = Fleet([Host("a"), Host("b", state="absent"), Host("vm")], Policy(approved=frozenset({"all"})))
    watched, servers, warnings = watchable(fleet, [Server(name="a"), Server(name="b", via="jump")])
    assert ([host.name for host in watched.hosts], [server.name for server in servers]) == (["a", "vm"], ["a"])
    assert warnings == ["nodes_approve lets all past every guard for as long as this watcher runs."]


def test_a_fleet_that_is_all_behind_jump_hosts_is_refused():
    with pytest.raises(MetalpoolError, match=r"No BMC can be watched.*bmc_via: a\. Reach them with bmc_proxy"):
        watchable(Fleet([Host("a"), Host("jump")], Policy()), [Server(name="a", via="jump")])
