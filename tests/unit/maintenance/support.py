"""Asks the decisions of maintenance about a World."""

from dataclasses import replace

from plugins.module_utils._common.errors import Problems
from plugins.module_utils._common.variables import Variables
from plugins.module_utils._maintenance.settings import Terms
from plugins.module_utils._maintenance.signs import taken_out
from plugins.module_utils._maintenance.targets import find_nodes
from plugins.module_utils._model.maintenance import Maintenance
from plugins.module_utils._nodes.planning.survey import survey_fleet


def terms(**given):
    problems = Problems()
    found = Variables({f"maintenance_{name}": value for name, value in given.items()}, problems).load(Terms)
    problems.raise_if_any()
    return found


def candidates(world, limit=None, **given):
    fleet = world.fleet(limit)
    return find_nodes(fleet.hosts, dict.fromkeys(world.hosts, terms(**given)), world.nodes, fleet.policy.owner)


def survey(world):
    found = survey_fleet((), world.nodes, world.fleet().policy, world.now, None)
    return replace(found, workloads=world.target().workloads())


def take_out(world, name, **fields):
    record = Maintenance("default", name, world.now, **{"step": "drained", **fields})
    world.nodes[name] = taken_out(world.nodes[name], record)
