"""The rules of docs/architecture.md, held against the imports."""

import ast
import re
from collections import Counter
from functools import cache

import pytest

from tests.lab.binaries import ROOT

UTILS = ROOT / "plugins/module_utils"
FILES = sorted(path for path in UTILS.rglob("*.py") if path.name != "__init__.py")
# All that decides, from settings to plan. The rest may read and write.
DECIDING = (
    "_model/*",
    "_pools/*",
    "_bmc/facts.py",
    "_bmc/verdicts/*",
    "_bmc/control/bios_plan.py",
    "_placement/[!r]*",
    "_drain/[!er]*",
    "_drain/room.py",
    "_trust/pins.py",
    "_nodes/planning/*",
    "_nodes/guards/*",
    "_nodes/settings.py",
    "_control_plane/plan.py",
    "_site/plan.py",
    "_site/markdown.py",
    *(f"_maintenance/{name}.py" for name in ("guards", "plan", "proof", "rolls", "signs", "targets")),
    *(
        f"_charts/{name}.py"
        for name in (
            "any_chart",
            "changes",
            "edits",
            "rendering",
            "text_form",
            "installed",
            "judgement",
            "readiness",
            "release",
        )
    ),
    "_apps/flink/[!r]*",
    "_apps/stackable/[!r]*",
    "_apps/node_sitter/chart.py",
    "_apps/node_sitter/takeover.py",
)
# Libraries that compute, or of which we use only the part that does: `pathlib` to spell a path, `sys` to name Python.
HARMLESS = {
    *(
        "__future__",
        "base64",
        "collections",
        "contextlib",
        "copy",
        "dataclasses",
        "datetime",
        "decimal",
        "difflib",
        "fnmatch",
    ),
    *(
        "functools",
        "hashlib",
        "ipaddress",
        "itertools",
        "json",
        "math",
        "operator",
        "pathlib",
        "re",
        "shlex",
        "sys",
        "types",
    ),
    *("typing", "unicodedata", "urllib.parse", "uuid", "jmespath", "kubernetes.utils.quantity", "yaml"),
}
_IO_CALLS = r"(?<![\w.])(open|print|input)\(|\.(read|write)_(text|bytes)\(|\.(open|exists|is_file|is_dir|now|today)\("


def rows():
    """The folders in each row of the manual's table, from the top."""
    table = (
        (ROOT / "docs/architecture.md").read_text().partition("| Under `plugins/module_utils/`")[2].partition("\n\n")[0]
    )
    return [re.findall(r"`(_[\w/]+)`", line.split("|")[1]) for line in table.splitlines()[2:]]


def feature(path):
    parts = path.relative_to(UTILS).parts
    return "/".join(parts[:2]) if parts[0] == "_apps" else parts[0]


@cache
def imports(path):
    """Our own files, and the names of all others."""
    own, foreign = set(), set()
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            foreign |= {each.name for each in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            foreign.add(node.module)
        elif isinstance(node, ast.ImportFrom):
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            own |= {base / f"{each.name}.py" for each in node.names} if base.is_dir() else {base.with_suffix(".py")}
    return own, foreign


def reached(path, seen):
    seen.add(path)
    for other in imports(path)[0] - seen:
        reached(other, seen)
    return seen


def test_a_folder_imports_only_from_the_rows_below_it():
    height = {folder: number for number, row in enumerate(rows()) for folder in row}
    assert set(height) == set(map(feature, FILES))
    upward = [
        f"{path.relative_to(UTILS)} imports {other.relative_to(ROOT)}"
        for path in FILES
        for other in imports(path)[0]
        if not other.is_relative_to(UTILS)
        or (feature(other) != feature(path) and height[feature(other)] <= height[feature(path)])
    ]
    assert upward == []


@pytest.mark.parametrize("pattern", DECIDING)
def test_what_decides_imports_neither_ansible_nor_any_input_or_output(pattern):
    paths = [path for path in UTILS.glob(pattern) if path in FILES]
    assert paths
    foreign = {name for path in paths for other in reached(path, set()) for name in imports(other)[1]}
    assert {name for name in foreign if name not in HARMLESS and name.partition(".")[0] not in HARMLESS} == set()
    assert [path.name for path in paths if re.search(_IO_CALLS, path.read_text())] == []


def test_a_public_name_stands_for_one_class():
    sources = (
        path.read_text()
        for folder in ("module_utils", "plugin_utils")
        for path in (ROOT / "plugins" / folder).rglob("*.py")
    )
    names = Counter(name for text in sources for name in re.findall(r"^class ([A-Z]\w+)", text, re.MULTILINE))
    assert ("Plan" in names, [name for name, count in names.items() if count > 1]) == (True, [])


def test_the_unit_tests_mirror_the_folders():
    def folders(root):
        return {path.parent.relative_to(root).parts[0].lstrip("_") for path in root.glob("*/**/*.py")}

    assert folders(ROOT / "tests/unit") - {"awx", "hpe", "lab"} == folders(UTILS)
