import pytest

from plugins.module_utils._bmc.errors import ResourceError
from plugins.module_utils._bmc.settings import Server
from plugins.module_utils._bmc.transport.channel import Channel

BMC = "bmc.example.com"
CHANNEL = Channel(Server(name="a", location=(BMC, 443), username="u", password="p"), None, None)


@pytest.mark.parametrize(
    ("link", "path"),
    [("/a/../b", "/b"), ("/a b\r\n", "/a%20b"), ("/é", "/%C3%A9"), ("/a#/b", "/a"), ("/a/?$expand=.", "/a/?$expand=.")],
)
def test_a_path_is_resolved_and_quoted(link, path):
    assert CHANNEL.local_path(link) == path


@pytest.mark.parametrize("link", ["//other", "//other.example.com/a", f"http://{BMC}/a", f"https://{BMC}:444/a"])
def test_no_link_leads_to_another_server(link):
    with pytest.raises(ResourceError, match="leads away"):
        CHANNEL.local_path(link)
