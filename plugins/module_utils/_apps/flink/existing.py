"""What writing a manifest would do to a deployment that is in the cluster already."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..._charts.values import Path, leaves, merged, without
from ..._common.documents import dig
from ..._common.text import some
from ..._model.node import Json
from .deployments import PLACEMENT, POD, ROLES, SPECS, Deployment, located, spec_of
from .validation import Validator

_COMMON = tuple((*POD, *each) for each in PLACEMENT)
_OF_ROLES = tuple((role, *each) for role in ROLES for each in _COMMON)
_SELECTOR_OPTION = re.compile(r"flinkConfiguration\.kubernetes\.(job|task)manager\.node-selector(\..+)?")


@dataclass(frozen=True)
class Write:
    """Server-side apply keeps the fields that others own, so only `applied`, from a dry run, shows the whole result."""

    deployment: Deployment
    live: Json | None = field(repr=False)
    applied: Json | None = field(repr=False)

    @property
    def outcomes(self) -> list[Json]:
        """The result, or without a dry run, the least and the most that it can hold."""
        manifest = self.deployment.manifest
        return [self.applied] if self.applied else [manifest, merged(self.live or {}, manifest)]

    def hazards(self) -> Iterator[str]:
        if self.live and self.deployment.pods:
            yield from hazards(self.deployment.manifest, self.live, self.applied)

    def rejections(self, validator: Validator, namespace: str, session: Json | None) -> list[str]:
        """Those that are certain."""
        found = [list(validator.rejections(each, namespace, self.live, session)) for each in self.outcomes]
        return [reason for reason in found[0] if reason in found[-1]]


def hazards(manifest: Json, live: Json, applied: Json | None) -> Iterator[str]:
    """`applied` is the result of a dry run. Without one, the roles' placement is taken to be ours alone."""
    path = SPECS[manifest["kind"]]
    wanted, before = spec_of(manifest), spec_of(live)
    after = spec_of(applied) if applied else merged(without(before, _OF_ROLES), wanted)
    ours, outcome = _placement(wanted), _placement(after)
    name = located(live, "")
    if left := [".".join((*path, *each)) for each in outcome if each not in ours]:
        yield (
            f"{name} would keep {some(left, 5)}, which someone else wrote, and which would place its pods along with "
            "the pools. Remove that with kubectl edit; what you still need goes into the manifest's podTemplate."
        )
    # The live upgradeMode shows no choice: it may be the operator's default, or one that this write takes away.
    if _placement(before) != outcome and before.get("job") and not dig(wanted, "job", "upgradeMode"):
        yield (
            f"{name} would be placed anew, and the operator would restart its job from empty state. Set "
            f"{'.'.join(path)}.job.upgradeMode: stateless to drop the state, or to keep it, last-state with "
            "state.checkpoints.dir in flinkConfiguration, or savepoint with that and state.savepoints.dir."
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
