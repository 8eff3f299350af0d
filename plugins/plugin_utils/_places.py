"""Says where in the user's files a mistake was written."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ..module_utils._common.commands import Invocation
from ..module_utils._common.errors import Problem
from ._internals.variables import rough_origin_of
from ._inventory import Inventory
from ._invocation import short_path

_STEP = re.compile(r"\[([^\]]*)\]|(\w+)")


def place_of(inventory: Inventory, run: Invocation, problem: Problem) -> str | None:
    """It never quotes the line, since a password may stand on it."""
    steps = [key or name for key, name in _STEP.findall(problem.variable)]
    if not steps or ", line " in problem.message:
        return None
    if steps[0] in run.variables:
        return "given with -e"
    value = inventory.written(problem.host, steps[0])
    origin = rough_origin_of(value)
    for step in steps[1:]:
        value = _part(value, step)
        origin = rough_origin_of(value) or origin
    if origin is None:
        return None
    path, line, _column = origin
    if run.awx_template is not None:  # The files in which AWX hands over its variables end with the job.
        if path.endswith("/env/extravars"):
            return "in the job's variables or survey"
        if line is None:
            return "in the inventory's variables"
    return None if _is_ours(path) else short_path(path) + (f", line {line}" if line else "")


def _is_ours(path: str) -> bool:
    return "/awx/playbooks/" in path or "/metalpool/k8s/playbooks/" in path


def _part(value: object, step: str) -> object:
    """Messages call an item of a list by its name if it has one, and otherwise by its index."""
    if isinstance(value, Mapping):
        return next((key for key in value if str(key) == step), None) if _is_untagged(value, step) else value[step]
    if not isinstance(value, list):
        return None
    named = (item for item in value if item == step or (isinstance(item, Mapping) and item.get("name") == step))
    return next(named, value[int(step)] if step.isdecimal() and int(step) < len(value) else None)


def _is_untagged(mapping: Mapping[object, object], key: str) -> bool:
    """Ansible keeps no origin for a boolean or a null, but it does for their key."""
    return isinstance(mapping.get(key), bool | None)
