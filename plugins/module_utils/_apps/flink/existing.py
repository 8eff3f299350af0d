"""What writing a manifest would do to a deployment that is in the cluster already."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ..._charts.changes import title
from ..._charts.values import Path, leaves, merged, without
from ..._common.documents import dig
from ..._common.text import some
from ..._model.node import Json
from .deployments import PLACEMENT, POD, ROLES, SPECS

_COMMON = tuple((*POD, *each) for each in PLACEMENT)
_OF_ROLES = tuple((role, *each) for role in ROLES for each in _COMMON)
_SELECTOR_OPTION = re.compile(r"flinkConfiguration\.kubernetes\.(job|task)manager\.node-selector(\..+)?")


def hazards(manifest: Json, live: Json, applied: Json | None) -> Iterator[str]:
    """`applied` is the result of a dry run. Without one, the roles' placement is taken to be ours alone."""
    path = SPECS[manifest["kind"]]
    wanted, before = dig(manifest, *path) or {}, dig(live, *path) or {}
    after = dig(applied, *path) if applied else merged(without(before, _OF_ROLES), wanted)
    ours, outcome = _placement(wanted), _placement(after)
    name = f"{title(manifest)} in {live['metadata']['namespace']}"
    if left := [".".join((*path, *each)) for each in outcome if each not in ours]:
        yield (
            f"{name} would keep {some(left, 5)}, which someone else wrote, and which would place its pods along with "
            "the pools. Remove that with kubectl edit; what you still need goes into the manifest's podTemplate."
        )
    # The live upgradeMode shows no choice: it may be the operator's default, or one that this write takes away.
    if _placement(before) != outcome and before.get("job") and not dig(wanted, "job", "upgradeMode"):
        yield (
            f"{name} would be placed anew, and the operator would restart its job from empty state. Set "
            f"{'.'.join(path)}.job.upgradeMode: savepoint or last-state to keep the state, or stateless to drop it."
        )


def _placement(spec: Json) -> dict[Path, Any]:
    return {
        path: value
        for path, value in leaves(spec)
        if value not in (None, {}, [])
        and (
            any(path[: len(each)] == each for each in (*_COMMON, *_OF_ROLES))
            or _SELECTOR_OPTION.fullmatch(".".join(path))
        )
    }
