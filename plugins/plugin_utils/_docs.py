"""Documents a module's options from the declarations of their variables."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from ..module_utils._common.variables import Variable


def documented(variables: Iterable[Variable]) -> dict[str, Any]:
    return {each.option: {**each.spec, "description": each.description} for each in variables}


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
