import os
import time

import pytest

from plugins.module_utils._watch.inventory_files import InventoryFiles, first_read_by


@pytest.fixture
def folder(tmp_path):
    for name in ("hosts.yml", "group_vars/all/a.yml", "other.txt", "extra.yml"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("a: 1")
    return tmp_path


def files_of(folder, *sources):
    return InventoryFiles(
        [str(folder / each) for each in sources], [folder / "extra.yml", folder / "pins"], time.time()
    )


@pytest.mark.parametrize("name", ["hosts.yml", "group_vars/all/a.yml", "host_vars/new.yml", "extra.yml", "pins"])
def test_a_file_that_is_changed_added_or_removed_counts(folder, name):
    files = files_of(folder, "hosts.yml")
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text("a: 22")
    assert files.changed() == files.changed() == [str(folder / name)]

    files = files_of(folder, "hosts.yml")
    (folder / name).unlink()
    assert files.changed() == [str(folder / name)]


def test_the_same_content_an_editors_file_and_a_neighbour_do_not(folder):
    files = files_of(folder, "hosts.yml", "a.example.com,", "missing")
    (folder / "hosts.yml").unlink()
    (folder / "hosts.yml").write_text("a: 1")
    for name in ("other.txt", "group_vars/all/.a.yml.swp", "group_vars/all/a.yml~"):
        (folder / name).write_text("b")
    assert files.changed() == []


def test_a_config_map_swaps_a_hidden_link(tmp_path):
    def publish(version, text):
        (tmp_path / version).mkdir()
        (tmp_path / version / "hosts.yml").write_text(text)
        (tmp_path / "..new").symlink_to(version)
        (tmp_path / "..new").rename(tmp_path / "..data")

    publish("..1", "a: 1")
    (tmp_path / "hosts.yml").symlink_to("..data/hosts.yml")
    files = files_of(tmp_path, ".")
    publish("..2", "a: 1")
    assert files.changed() == []
    publish("..3", "a: 2")
    assert files.changed() == [str(tmp_path / "hosts.yml")]


def test_one_that_was_written_since_ansible_started_may_have_been_read_before(folder, monkeypatch):
    started = first_read_by(os.getpid())
    assert InventoryFiles([str(folder / "extra.yml")], [], started).changed()[0] == str(folder / "extra.yml")
    os.utime(folder / "other.txt", (started - 1, started - 1))  # As rsync -a leaves it.
    assert InventoryFiles([], [folder / "other.txt"], started).changed() == [str(folder / "other.txt")]
    assert InventoryFiles([], [folder / "other.txt"], time.time()).changed() == []
    monkeypatch.setattr(time, "time", lambda: started)  # The file server's clock is ahead.
    assert InventoryFiles([], [folder / "other.txt"], started - 1).changed() == []
