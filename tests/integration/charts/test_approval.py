"""What a chart's share of the digest covers, and that a run is held to it as it writes."""

import shutil
from contextlib import contextmanager
from dataclasses import replace

import pytest

from plugins.module_utils._charts.any_chart import read_release
from plugins.module_utils._charts.objects import missing_namespaces
from plugins.module_utils._charts.run import chart_store
from plugins.module_utils._charts.settings import read_settings
from plugins.module_utils._common.errors import Problems
from plugins.module_utils._common.variables import Variables
from plugins.module_utils._site.cluster_parts import ChartPart
from plugins.module_utils._site.parts import Pass
from tests.lab import binaries
from tests.lab.charts import sources
from tests.lab.charts.workshop import CORE


def note(text):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "note"}, "data": {"text": text}}


@contextmanager
def part(lab, text="one", more=(), **given):
    variables = Variables(lab.vars | given, Problems())
    settings = read_settings(variables)
    release = read_release(variables, settings)
    variables.problems.raise_if_any()

    def job(run):
        run.deploy([release], [note(text), *more], lab.namespace)

    with chart_store(lab.client, settings, CORE, lab.environment) as charts:
        yield ChartPart("chart", "Chart", job, False, lab.client, settings, charts)


def plan(lab, **given):
    with part(lab, **given) as each:
        outcome = each.run(Pass(check=True, progress=print), None)
    assert outcome.stop is None
    return outcome.plan


def apply(lab, approved, **given):
    with part(lab, **given) as each:
        return each.run(Pass(check=False, progress=print), approved)


def test_the_digest_ignores_what_is_random_and_covers_all_that_would_be_written(lab, tmp_path):
    edited = shutil.copytree(binaries.ROOT / "tests/lab/charts/web", tmp_path / "web")
    (edited / "templates/more.tpl").write_text(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: run-{{ randAlpha 9 | lower }} } }"
    )
    first = plan(lab)
    assert plan(lab).seal == first.seal
    others = [
        {"chart_values": {"password": "chosen"}},
        {"chart_crds": "skip"},
        {"text": "two"},
        {"more": [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "unplanned"}}]},
        *[{"chart_source": str(edited)}] * 2,
    ]
    seals = [first.seal, *(plan(lab, **each).seal for each in others)]
    assert (len(set(seals)), seals[-1]) == (6, seals[-2])

    assert apply(lab, first).stop is None
    calm = plan(lab)
    assert (calm.changes, calm.seal == first.seal) == ([], False)
    lab.api.patch("configmaps", "note", note("by hand"), lab.namespace)
    assert plan(lab).seal != calm.seal


def test_a_plan_creates_a_namespace_once_however_often_it_is_needed(lab):
    def job(run):
        run.apply(missing_namespaces(run.objects, ["twice"]))
        run.apply([note("one")], "twice")

    with part(lab) as each:
        planned = replace(each, job=job).run(Pass(check=True, progress=print), None).plan
    assert [change.name for change in planned.changes] == ["twice", "note"]


@pytest.mark.parametrize(
    ("given", "what"), [({"chart_values": {"replicas": 3}}, "/web"), ({"text": "two"}, "ConfigMap note")]
)
def test_what_changes_between_the_plan_and_its_turn_is_not_written(lab, given, what):
    apply(lab, None)
    outcome = apply(lab, plan(lab), **given)
    assert f"{what} has changed since it was approved" in outcome.stop.text
    assert (lab.revisions(), lab.api.get("configmaps", "note", lab.namespace)["data"]) == (
        {"web.v1": "deployed"},
        {"text": "one"},
    )


def test_the_chart_that_was_checked_is_installed_even_once_its_repository_is_gone(lab, tmp_path):
    folder = sources.package_charts(tmp_path / "charts")
    with sources.repository(folder) as location, part(lab, chart_source=location) as each:
        planned = each.run(Pass(check=True, progress=print, rehearses=True), None).plan
        for archive in folder.glob("web-*.tgz"):
            archive.unlink()
        assert each.run(Pass(check=False, progress=print), planned).stop is None
    assert lab.revisions() == {"web.v1": "deployed"}
