import yaml

from tests.lab.binaries import ROOT

MOLECULE = ROOT / "extensions/molecule"


def sequence(path):
    return yaml.safe_load(path.read_text())["scenario"].get("test_sequence")


def test_no_scenario_and_no_step_is_passed_over():
    """make runs only the folders that have a lab.yml, and molecule only warns of a step that has no playbook."""
    scenarios = [path for path in MOLECULE.iterdir() if path.is_dir() and path.name != "tasks"]
    assert scenarios
    for folder in scenarios:
        steps = {*(sequence(folder / "molecule.yml") or sequence(MOLECULE / "config.yml"))} - {"idempotence"}
        assert "verify" in steps, folder.name
        assert {path.stem for path in folder.glob("*.yml")} == {"lab", "molecule", *steps}, folder.name
