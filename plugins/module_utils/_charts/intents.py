"""What a chart run means to write, in a form that a plan's digest covers and that an approval can be held to.

Nothing here may differ between two runs of one plan. So a release counts by the chart's files and its values, since a
render may hold random text, even in a name. And an object counts by its manifest, not by a dry run, which one account
may be refused.
"""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass

from .._model.node import Json
from . import changes
from .objects import ObjectChange
from .planner import ReleasePlan


@dataclass(frozen=True, order=True)
class Intent:
    """`wanted` is a hash of what is to be written. `found` is what the plan saw in its place."""

    wanted: str
    found: str = ""


def of_release(plan: ReleasePlan, repairs: bool) -> Intent:
    release, installed = plan.release, plan.installed
    wanted = _hashed(
        str(release),
        plan.verb,
        installed and installed.revision,
        plan.chart and plan.chart.digest,
        plan.values,
        sorted(changes.identity(each, release.namespace)[:2] for each in plan.rendered.lasting),
        release.crds,
        repairs,
    )
    return Intent(wanted, repr(sorted(map(str, plan.drift))) if repairs else "")


def of_object(step: ObjectChange) -> Intent:
    found = "missing" if step.before is None else "in line" if changes.contains(step.before, step.manifest) else "other"
    return Intent(_hashed(step.namespace, step.manifest), found)


def of_deletion(live: Json) -> Intent:
    return Intent(_hashed("delete", live["metadata"]["uid"]))


def _hashed(*content: object) -> str:
    # Through JSON once, since YAML's keys may be numbers, which cannot be sorted among text.
    plain = json.loads(json.dumps(content, default=str))
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()
