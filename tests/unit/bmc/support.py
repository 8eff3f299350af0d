"""Reads a tree with no network in between."""

from plugins.module_utils._bmc.errors import ResourceError
from plugins.module_utils._bmc.facts import ALL_SECTIONS
from plugins.module_utils._bmc.readers.reader import read_facts
from plugins.module_utils._bmc.resources import mapping
from plugins.module_utils._bmc.settings import parse_server
from tests.lab.bmc.trees import look_up

SYSTEM = "/redfish/v1/systems/1"


class TreeSource:
    def __init__(self, tree, asked=None, **serving):
        self.tree = tree
        self.asked = [] if asked is None else asked
        self.serving = serving
        self.root = mapping(tree, "/redfish/v1") or mapping(tree, "/rest/v1")

    def fetch(self, path):
        self.asked.append(path)
        resource = look_up(self.tree, path, **self.serving)
        if not isinstance(resource, dict):
            raise ResourceError(path, "answered HTTP 404", status=404)
        return resource

    def embedded_health(self):
        return mapping(self.fetch("/ribcl"), "GET_EMBEDDED_HEALTH_DATA")


def read(tree, *, sections=ALL_SECTIONS, serving=None, asked=None, **options):
    server = parse_server("test", {"address": "ilo.example.com", "username": "u", "password": "p", **options}, {})
    return read_facts(TreeSource(tree, asked, **serving or {}), server, sections).as_json()


def messages(verdict):
    return [finding["message"] for finding in verdict["findings"]]


def aggregates(tree):
    return tree[SYSTEM]["Oem"]["Hpe"]["AggregateHealthStatus"]


def outcome(tree, **options):
    """The health status and its messages, which must not depend on the sections read or on $expand."""
    health = read(tree, **options)["health"]
    assert read(tree, sections=["health"], serving={"expand": False}, **options)["health"] == health
    return health["status"], messages(health)
