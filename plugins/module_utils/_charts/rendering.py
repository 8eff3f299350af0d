"""Finds the values that give a chart its placement, in the places and the form that it takes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from .._common.documents import dig
from .._common.errors import MetalpoolError
from .._model.node import Json
from .._placement.manifests import workloads_in
from .release import Chart, Release, Rendered, is_named
from .text_form import FIELDS, guesses, is_wrong_form, parsed
from .values import Path, merged, nested

Render = Callable[[Release], Rendered]


def fitted(release: Release, chart: Chart, render: Render) -> tuple[Release, Rendered]:
    """Starts from the plainest values, and departs from them only where the chart shows that it needs to."""
    release, rendered = _in_its_form(release, chart, render)
    if subcharts := tuple(dict.fromkeys(_unplaced_subcharts(release, rendered))):
        return _in_its_form(replace(release, subcharts=subcharts), chart, render)
    return release, rendered


def _in_its_form(release: Release, chart: Chart, render: Render) -> tuple[Release, Rendered]:
    def attempt(candidate: Release) -> tuple[Release, Rendered]:
        rendered = render(candidate)
        workloads_in(rendered.objects)  # A template may print a mapping as it would print text.
        return candidate, rendered

    try:
        return attempt(release)
    except MetalpoolError as error:
        if not is_wrong_form(str(error)):
            raise
        complaint = error
    for candidate in _other_forms(release, chart):
        try:
            return attempt(candidate)
        except MetalpoolError as error:
            complaint = complaint if is_wrong_form(str(error)) or "YAML" in str(error) else error
    raise complaint


def _other_forms(release: Release, chart: Chart) -> Iterator[Release]:
    """With text for structures, and then with structures for the user's text."""
    values: Json = release.own_values(chart)
    fields = [(*path, name) for slot in release.slots for path in release.paths_of(slot, chart) for name in FIELDS]
    structured = (field for field in fields if isinstance(found := dig(values, *field), dict | list) and found)
    defaults = {field: dig(chart.defaults_at(field[:-1]), field[-1]) for field in structured}
    for as_text in guesses(defaults, chart.templates):
        yield replace(release, as_text=release.as_text | as_text)
    texts = {field: text for field in fields if isinstance(text := dig(release.values, *field), str)}
    if trees := [nested(field, parsed(field[-1], text)) for field, text in texts.items() if "{{" not in text]:
        yield replace(release, values=merged(release.values, *trees))


def _unplaced_subcharts(release: Release, rendered: Rendered) -> Iterator[Path]:
    """Those with a workload that the placement has not reached, unless the user has named the paths."""
    for subchart, objects in rendered.by_subchart.items():
        for workload in workloads_in(objects, release.namespace) if subchart else ():
            slot = release.slot_of(workload)
            is_ours = slot and slot.path is None and slot.adds and not is_named(workload, release.unplaced)
            if slot and is_ours and not slot.target.confines(workload.constraints):
                yield subchart
