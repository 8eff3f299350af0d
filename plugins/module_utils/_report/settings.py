"""The variables of the `report` role."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from .._common import values
from .._common.errors import InvalidValueError
from .._common.files import destination
from .._common.variables import Variables, variable
from .baseline import BASELINE, FirmwareBaseline, read_baseline


def _rows(value: object) -> int | None:
    try:
        return None if str(value).strip() == "all" else values.positive(value)
    except InvalidValueError:
        raise InvalidValueError(f"expected all, or a whole number from 1 up, not {value!r}") from None


@dataclass(frozen=True)
class ReportSettings:
    json: Path | None = variable(
        "report_json", destination, None, "A JSON file to write, with everything that the report knows."
    )
    csv: Path | None = variable("report_csv", destination, None, "A CSV file to write, with one row for each host.")
    html: Path | None = variable(
        "report_html", destination, None, "An HTML page to write. It needs no other file, and makes no request."
    )
    rows: int | None = variable(
        "report_rows",
        _rows,
        40,
        "How many machines the terminal shows, the most urgent first, or V(all). Unless it is set, a larger fleet "
        "shows only those that need attention, and C(-v) shows all. Files hold all.",
    )
    firmware: FirmwareBaseline = variable(
        BASELINE,
        read_baseline,
        {},
        "The wanted C(bios) and C(bmc) versions, in quotes, by server model. What it leaves out is compared with the "
        "most common version of its model.",
    )
    rows_given: bool = False

    @property
    def files(self) -> dict[str, Path]:
        return {form: path for form, path in vars(self).items() if isinstance(path, Path)}


def read_report_settings(variables: Variables) -> ReportSettings:
    """A bad path is found before any BMC is read."""
    settings = variables.load(ReportSettings, rows_given=variables.raw("report_rows") is not None)
    first: dict[Path, str] = {}
    for form, path in settings.files.items():
        if (twin := first.setdefault(path, form)) != form:
            variables.reject(f"report_{form}", f"{path} is also report_{twin}; give each format its own file")
    return settings
