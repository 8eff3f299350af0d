from concurrent.futures import Future
from dataclasses import replace

import pytest

from plugins.module_utils._bmc import routes
from plugins.module_utils._bmc.ca_files import certificates_in
from plugins.module_utils._bmc.settings import parse_server
from plugins.module_utils._common.errors import InvalidValueError, Problems
from plugins.module_utils._nodes.hardware import check_distinct

LEAST = {"address": "[2001:db8::1]:8443", "username": "monitor", "password": " s3cret "}
CERTIFICATE = "-----BEGIN CERTIFICATE-----\nQUJD\n-----END CERTIFICATE-----\n"


def test_a_server_arrives_at_its_jump_host_unchanged(tmp_path):
    most = LEAST | {
        "ca_path": str(tmp_path),
        "fingerprint": "ab" * 32,
        "validate_certs": "no",
        "proxy": "socks5h://b%40b:p%3A%2F@proxy.example.com",
        "system": "2",
        "timeout": "2.5",
        "health_components": "fans, memory",
        "security_baseline": {"TpmSecurity": "On"},
    }
    for options in (LEAST, most):
        server = parse_server("w1", options, {})
        assert parse_server("w1", server.as_options(), {}) == server


def test_one_address_behind_two_jump_hosts_is_two_bmcs():
    problems = Problems()
    vias = {"w1": "north", "w2": "south", "w3": "north"}
    check_distinct([replace(parse_server(name, LEAST, {}), via=via) for name, via in vias.items()], problems)
    assert [problem.host for problem in problems.found] == ["w3"]


def test_a_jump_host_that_never_answers_is_given_up(monkeypatch):
    monkeypatch.setattr(routes, "_JUMP_HOST_SECONDS", 0)
    server = replace(parse_server("w1", LEAST | {"timeout": 0.01}, {}), via="bastion")
    readings = routes.Routes(lambda host, module, arguments: Future(), 1, print).hardware([server], ["health"])
    assert (readings.errors["w1"].kind, "gave no result" in readings.errors["w1"].message) == ("jump_host", True)


def test_of_a_ca_directory_only_the_hashed_certificates_travel(tmp_path):
    (tmp_path / "other.pem").write_text(CERTIFICATE)
    with pytest.raises(InvalidValueError, match="holds no certificate"):
        certificates_in(str(tmp_path))
    (tmp_path / "0a1b2c3d.0").write_text(CERTIFICATE + CERTIFICATE.replace("CERTIFICATE", "PRIVATE KEY"))
    assert certificates_in(str(tmp_path)) == CERTIFICATE
