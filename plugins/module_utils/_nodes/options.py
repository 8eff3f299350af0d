"""Turns the options of `node_state` and `node_info` into what an inventory would give."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .._common.errors import Problems
from .._common.syntax import qualified_name
from .._common.variables import Variables, declared
from .._kube.client import Client
from .._kube.settings import Access
from .._model.marks import CUSTOM, HARDWARE, POOL, RULES, STATUSES
from .._pools.fields import check_facts
from .._pools.settings import POOL_LABEL
from .hosts import MARKS, Host, read_host
from .run import Fleet
from .settings import APPLY_DIGEST, LabelKeys, Policy, read_policy

LABEL_KEYS = declared(POOL_LABEL, LabelKeys)
STATE_OPTIONS = declared(Policy, Access, APPLY_DIGEST)
_OPTION_OF = {each.name: each.option for each in (*STATE_OPTIONS, *declared(Host, *MARKS))}
_OPTION_OF |= {"node_name": "node_name", "ansible_host": "address"}


def policy_from_options(options: Mapping[str, Any]) -> Policy:
    problems = Problems()
    policy = read_policy(Variables(options, problems, spelling=_OPTION_OF), frozenset())
    problems.raise_if_any()
    return policy


def fleet_from_options(options: Mapping[str, Any], client: Client) -> tuple[Fleet, Access]:
    problems = Problems()
    settings = Variables(options, problems, spelling=_OPTION_OF)
    policy, access = read_policy(settings, _sources(options)), settings.load(Access)
    if manager := settings.read("manager", qualified_name, None):
        policy = replace(policy, manager=manager)
        policy = replace(policy, sources=frozenset([policy.custom_source] if CUSTOM in policy.sources else []))
        if others := [name for name in ("pools", "rules", "hardware", "hardware_errors") if options[name]]:
            settings.reject(
                "manager", f"covers only labels and taints; set {' and '.join(others)} in a task without it"
            )
    if not options["nodes"]:
        settings.reject("nodes", "is empty; list the machines to manage")
    fleet = Fleet([_host(entry, options, policy, problems) for entry in options["nodes"]], policy)
    if problems.found:
        problems.found += fleet.problems(client)
    problems.raise_if_any()
    return fleet, access


def _sources(options: Mapping[str, Any]) -> frozenset[str]:
    """A source whose input is left out is left alone, so that a task for one label lifts no fence."""
    removes = {entry["state"] or options["state"] for entry in options["nodes"]}.isdisjoint({"present"})
    inputs = {"pools": {POOL}, "rules": {RULES}}
    unasked = {source for name, sources in inputs.items() if options[name] is None for source in sources}
    if not options["hardware"] and not options["hardware_errors"]:
        unasked |= {*STATUSES, HARDWARE}
    return frozenset(options["sources"]) - (set() if removes else unasked)


def _host(entry: Mapping[str, Any], options: Mapping[str, Any], policy: Policy, problems: Problems) -> Host:
    name = entry["name"]
    given = {**entry, "state": entry["state"] or options["state"]}
    host = read_host(name, Variables(given, problems, name, _OPTION_OF), policy)
    if name in options["hardware_errors"]:
        error = options["hardware_errors"][name]
        message = error.get("message") if isinstance(error, Mapping) else error
        return replace(host, has_bmc=True, error=str(message or "no cause was given"))
    if name in options["hardware"]:
        facts = Variables({"hardware": options["hardware"][name]}, problems, name).read("hardware", check_facts, None)
        return replace(host, has_bmc=True, facts=facts)
    return host
