"""What Galaxy would make of the tarball.

The importer stops ansible-lint after 180 s, which it can overrun while the lab's tests share the cores.
"""

import os
import re
import sys
import tarfile
from pathlib import Path

from tests.integration.tarball import build, run
from tests.lab.binaries import ROOT
from tests.lab.environment import python_path


def test_the_tarball_is_lean_and_galaxy_importer_accepts_it(tmp_path):
    tarball = build(tmp_path)
    with tarfile.open(tarball) as archive:
        names = archive.getnames()
    # The importer gives ansible-lint a path on which it finds no playbook by its full name, as awx/ imports them.
    (unpacked := tmp_path / "path/ansible_collections/metalpool/k8s").mkdir(parents=True)
    run(f"tar -xzf {tarball}", unpacked)
    assert [name for name in names if re.match(r"\.|tests|extensions/molecule|.*__pycache__", name)] == []
    folders = ("awx", "ci", "deploy", "extensions/eda", "inventories", "rbac")
    to_copy = [path for folder in folders for path in (ROOT / folder).rglob("*")]
    assert {str(path.relative_to(ROOT)) for path in to_copy} - set(names) == set()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    settings = {
        "PATH": path,
        "PYTHONPATH": python_path(tmp_path / "path"),
        "GALAXY_IMPORTER_ANSIBLE_LOCAL_TMP": str(tmp_path / "tmp"),
        # Its defaults, whatever a file of this machine says. Otherwise they download, or need containers.
        "GALAXY_IMPORTER_RUN_ANSIBLE_TEST": "false",
        "GALAXY_IMPORTER_OFFLINE_ANSIBLE_LINT": "true",
    }
    output = run(f"python -m galaxy_importer.main {tarball.name}", tmp_path, os.environ | settings)
    assert "Importer processing completed successfully" in output
    assert re.findall(r"^(?:WARNING|ERROR).*", output, re.MULTILINE) == []
