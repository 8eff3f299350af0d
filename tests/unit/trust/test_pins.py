import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from plugins.module_utils._bmc.fleet import Readings
from plugins.module_utils._bmc.settings import Endpoint
from plugins.module_utils._common.errors import InvalidValueError, MetalpoolError, Problems
from plugins.module_utils._common.variables import Variables
from plugins.module_utils._trust.pin_file import load_pins, pin_path, recorded_pins
from plugins.module_utils._trust.pins import Pin, format_pins, merge_pins, parse_pins
from plugins.module_utils._trust.run import record_fingerprints

OLD, NEW = (":".join([byte] * 32) for byte in ("AA", "BB"))
ADDRESS = "ilo.example.com:443"
STORED = f"# a comment\nversion 1\nw1 {ADDRESS} {OLD}\n"


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "bmc_fingerprints.txt"
    path.write_text(STORED)
    return path


def record(path, name, fingerprint, own_pins=None):
    endpoints = [Endpoint(name=name, location=("ilo.example.com", 443))]
    readings = Readings({name: {"fingerprint": fingerprint}}, {})
    return record_fingerprints(path, endpoints, readings, own_pins or {}, (), check_mode=False)


def test_version_1_stays_readable_also_after_windows(file):
    file.write_text(STORED.replace(OLD, OLD.lower() + " \n"), encoding="utf-8-sig", newline="\r\n")
    assert load_pins(file) == {"w1": Pin(ADDRESS, OLD)}


def test_what_is_written_reads_back_in_order():
    pins = {"w2": Pin("[2001:db8::1]:443", NEW), "rack 1": Pin(ADDRESS, OLD)}
    assert list(parse_pins(format_pins(pins)).items()) == sorted(pins.items())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "does not start with 'version 1'"),
        ("version 2\n", "upgrade metalpool.k8s"),
        (STORED[:-4], "line 3 must hold"),
        (STORED + "<<<<<<< HEAD\n", "line 4 must hold"),
        (STORED + f"w1 {ADDRESS} {NEW}\n", "line 4 pins w1 a second time"),
    ],
)
def test_a_damaged_file_is_refused(text, message):
    with pytest.raises(InvalidValueError, match=message):
        parse_pins(text)


def test_a_pin_follows_its_host_to_a_new_address():
    recorded = dict.fromkeys(("moved", "swapped"), Pin(ADDRESS, OLD))
    seen = {"moved": Pin("new:443", OLD), "swapped": Pin("new:443", NEW)}
    assert merge_pins(recorded, seen, ()) == (
        {"moved": seen["moved"], "swapped": recorded["swapped"]},
        {"moved": "known", "swapped": "changed"},
    )


@pytest.mark.parametrize(("own", "state", "kept"), [(NEW, "accepted", NEW), (OLD, "changed", OLD)])
def test_bmc_fingerprint_outranks_the_file(own, state, kept, file):
    result = record(file, "w1", NEW, {"w1": own})
    assert (result["hosts"]["w1"]["state"], load_pins(file)["w1"].fingerprint) == (state, kept)
    assert ["bmc_fingerprint" in failure.text for failure in result["failures"]] == [True] * (state == "changed")


def test_runs_at_the_same_time_lose_no_entry(file):
    file.chmod(0o640)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: record(file, f"new{number}", NEW), range(40)))
    assert (len(load_pins(file)), file.stat().st_mode & 0o777) == (41, 0o640)


def test_a_write_that_fails_leaves_the_old_file_and_no_other(file, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(MetalpoolError, match="No space left"):
        record(file, "w2", NEW)
    assert (file.read_text(), list(file.parent.iterdir())) == (STORED, [file])


def test_the_file_is_beside_the_first_inventory_that_is_a_path(file):
    unset = Variables({}, Problems())
    assert pin_path(unset, ["a,b", str(file.with_name("hosts.yml")), "/"]) == file
    assert pin_path(unset, [str(file.parent)]) == file


def test_a_named_file_must_exist_for_a_run_that_reads_bmcs(tmp_path):
    problems = Problems()
    assert recorded_pins(Variables({}, problems), [str(tmp_path)]) == {}
    recorded_pins(Variables({"bmc_trust_file": str(tmp_path / "typo")}, problems), [])
    assert ["does not exist" in problem.message for problem in problems.found] == [True]
