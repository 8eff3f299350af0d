"""The BMC modules, with the fingerprints that the trust playbook has recorded."""

import json

import yaml

from tests.lab.bmc import build_server
from tests.lab.bmc.farm import DEFAULT_PASSWORD


def outcomes(fleet, **tasks):
    """Runs each task for the first host. Gives its error, its servers' errors, or else `read`."""
    login = {"group/metalpool.k8s.bmc": {"username": "monitor", "password": DEFAULT_PASSWORD}}
    steps = [
        {f"metalpool.k8s.{'hardware_info' if 'servers' in given else 'bmc_facts'}": given, "register": name}
        for name, given in tasks.items()
    ]
    saved = fleet.directory / "saved"
    steps.append({"copy": {"content": f"{{{{ [{', '.join(tasks)}] | to_json }}}}", "dest": str(saved)}})
    play = {"hosts": "all[0]", "gather_facts": False, "connection": "local", "ignore_errors": True}
    play |= {"vars": {"ansible_python_interpreter": "{{ ansible_playbook_python }}"}, "module_defaults": login}
    (fleet.directory / "own.yml").write_text(yaml.safe_dump([play | {"tasks": steps}]))
    run = fleet.run(playbook=fleet.directory / "own.yml")
    assert run.code == 0, run
    results = zip(tasks, json.loads(saved.read_text()), strict=True)
    return {name: result.get("msg") or str(result.get("errors") or "read") for name, result in results}


def test_pins_are_found_by_name_or_address_and_a_changed_certificate_gets_no_password(fleet, tmp_path):
    first, second = (fleet.add_server(name, bmc={"self_signed": True}) for name in ("w1", "w2"))
    assert fleet.run(playbook="metalpool.k8s.trust").code == 0
    both = [{"name": "w1.example.com", "address": first.address}, {"name": "2", "address": f"https://{second.address}"}]
    found = outcomes(
        fleet,
        own={"address": "{{ bmc_address }}"},
        another={"address": second.address},
        many={"servers": both},
        over_a_ca={"servers": both, "ca_path": fleet.farm.ca_path},
        unrecorded={"address": fleet.farm.add(build_server("w3"), self_signed=True).address},
        no_file={"address": first.address, "trust_file": str(tmp_path / "gone")},
    )
    assert [name for name, outcome in found.items() if outcome == "read"] == ["own", "another", "many", "over_a_ca"]
    assert "name its file in trust_file" in found["unrecorded"]
    assert f"trust_file: {tmp_path / 'gone'} does not exist" in found["no_file"]

    replaced = fleet.farm.add(build_server("w1"), self_signed=True)
    fleet.hosts["w1"]["bmc_address"] = replaced.address
    fleet.vars["bmc_trust_file"] = str((tmp_path / "bmc_fingerprints.txt").rename(tmp_path / "pins"))
    moved = [{"name": "w1.example.com", "address": replaced.address}]
    insisting = {"servers": moved, "validate_certs": False, "trust_file": fleet.vars["bmc_trust_file"]}
    for outcome in outcomes(
        fleet, own={"address": "{{ bmc_address }}"}, many={"servers": moved}, named=insisting
    ).values():
        assert "trust_accept=w1.example.com" in outcome
    assert replaced.requests == 0
    assert outcomes(fleet, as_ever={"servers": moved, "validate_certs": False}) == {"as_ever": "read"}
    fleet.vars["bmc_trust_file"] = str(tmp_path / "not-yet")
    signed = {"address": fleet.farm.add(build_server("w4")).address, "ca_path": fleet.farm.ca_path}
    assert outcomes(fleet, signed=signed) == {"signed": "read"}
