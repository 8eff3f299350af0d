"""Documents a module's options from the declarations of their variables."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

from ..module_utils._common import values
from ..module_utils._common.variables import Variable

READ_ONLY = {
    "check_mode": {"description": "Only reads, so it runs the same in check mode.", "support": "full"},
    "diff_mode": {"description": "Changes nothing, so there is no diff.", "support": "none"},
}


def description_of(variable: Variable) -> str:
    unit = " In seconds, or as a time such as V(10m)." if variable.parse is values.seconds else ""
    return variable.description + unit


def documented(variables: Iterable[Variable]) -> dict[str, Any]:
    return {each.option: {**each.spec, "description": description_of(each)} for each in variables}


def described(specs: Mapping[str, Any], descriptions: Mapping[str, object]) -> dict[str, Any]:
    """Documents an argument spec. `descriptions` are by name, those of the suboptions too."""
    options = {}
    for name, spec in specs.items():
        options[name] = {key: spec[key] for key in spec if key not in ("no_log", "options")}
        options[name]["description"] = descriptions[name]
        if "options" in spec:
            options[name]["suboptions"] = described(spec["options"], descriptions)
    return options


def fragment(options: dict[str, Any], **sections: object) -> str:
    """JSON, which is YAML too."""
    return json.dumps({"options": options, **sections})


def in_group(name: str) -> dict[str, Any]:
    """The attribute of a module that is in one of our action groups."""
    return {
        "description": f"Takes its defaults from C(group/metalpool.k8s.{name}) in C(module_defaults).",
        "support": "full",
        "membership": [f"metalpool.k8s.{name}", "metalpool.k8s.all"],
    }
