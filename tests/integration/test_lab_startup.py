"""What the tests' start-up hook keeps must never stand in for anything else."""

import os
import subprocess
import sys
import zipfile

import pytest

from tests.lab.binaries import ROOT


@pytest.fixture
def python(tmp_path):
    """Runs a program with the hook, and returns what it prints."""
    hook = {"PYTHONPATH": str(ROOT / "tests/lab/startup"), "PYTHONPYCACHEPREFIX": str(tmp_path / "bytecode")}

    def python(name, source):
        (tmp_path / name).write_text(source)
        return subprocess.check_output([sys.executable, tmp_path / name], env=os.environ | hook, text=True).strip()

    return python


def kept_with(directory, text):
    return [path for path in (directory / "bytecode/kept").iterdir() if text in path.read_bytes()]


def test_a_copy_of_a_module_knows_its_own_path_and_an_edit_counts(python, tmp_path):
    for name, answer in (("a.zip", "first"), ("b.zip", "first"), ("a.zip", "edited")):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            archive.writestr("zipped.py", f"def asked(): return '{answer}-answer'")
        program = f"import sys; sys.path.insert(0, '{tmp_path / name}'); from zipped import asked\n"
        said = python("program", program + "print(asked(), asked.__code__.co_filename)")
        assert said == f"{answer}-answer {tmp_path / name}/zipped.py"
    assert len(kept_with(tmp_path, b"-answer")) == 2


def test_dataclasses_with_the_same_fields_keep_their_own_defaults(python, tmp_path):
    for default in (1, 2):
        program = f"from dataclasses import dataclass\n@dataclass\nclass Rack: shelves: int = {default}\nprint(Rack())"
        assert python("program", program) == f"Rack(shelves={default})"
    assert kept_with(tmp_path, b"shelves")


def test_yaml_is_kept_by_its_content_and_only_for_the_plain_loader(python, tmp_path):
    program = "import yaml; print(yaml.load(b'routes: {}', Loader=yaml.{}))"
    cases = [(1, "CBaseLoader"), (1, "CBaseLoader"), (2, "CBaseLoader"), (1, "CSafeLoader")]
    said = [python("ansible-like", program.format(*case)) for case in cases]
    assert said == ["{'routes': '1'}", "{'routes': '1'}", "{'routes': '2'}", "{'routes': 1}"]
    assert len(kept_with(tmp_path, b"\x06routes")) == 2
