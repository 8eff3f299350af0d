import pytest

from tests.lab import shared
from tests.lab.bmc.trees import capture_names, load_capture

# Left to itself, a skip would end these tests without failing them.
OUTCOMES = (pytest.skip.Exception, pytest.fail.Exception)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(shared, "SHARED", tmp_path / "shared")
    return tmp_path / "shared"


def write(folder, **files):
    (folder / "redfish").mkdir(parents=True)
    for name, text in files.items():
        (folder / f"redfish/{name}.json").write_text(text)


def outcome():
    [name] = capture_names()
    with pytest.raises(OUTCOMES) as caught:
        load_capture(name)
    return caught.type


def test_only_a_missing_folder_skips(folder):
    assert outcome() is pytest.skip.Exception
    folder.symlink_to("gone")
    assert outcome() is pytest.fail.Exception
    folder.with_name("gone").mkdir()
    assert outcome() is pytest.fail.Exception


@pytest.mark.parametrize("files", [{}, {"ilo": ""}, {"ilo": "{}"}, {"ilo": "{"}], ids=str)
def test_a_capture_that_is_missing_empty_or_damaged_fails(folder, files):
    write(folder, expected='{"ilo": {"model": "DL380"}}', **files)
    assert capture_names() == ["ilo"]
    assert outcome() is pytest.fail.Exception
