import socket

import pytest

from tests.lab.bmc import BmcFarm, build_server
from tests.lab.bmc.proxies import Proxy


@pytest.fixture(params=[4, 5], ids=["ilo4", "ilo5"])
def factory_bmc(request, farm):
    return farm.add(build_server("a", generation=request.param), self_signed=True)


@pytest.mark.parametrize("options", [{}, {"ca_path": None}], ids=["own CA", "system CAs"])
def test_a_self_signed_certificate_is_refused_with_its_fingerprint(options, factory_bmc, read):
    error = read(factory_bmc, **options)
    assert (error.kind, factory_bmc.log) == ("tls", [])
    assert factory_bmc.fingerprint in error.message


def test_a_fingerprint_pins_a_self_signed_certificate(factory_bmc, read):
    assert read(factory_bmc, fingerprint=factory_bmc.fingerprint)["health"]["status"] == "OK"


@pytest.mark.parametrize("validate_certs", [True, False])
def test_nothing_is_sent_to_a_bmc_with_another_fingerprint(validate_certs, factory_bmc, bmc, read):
    for victim in (factory_bmc, bmc):
        error = read(victim, fingerprint="00" * 32, validate_certs=validate_certs)
        assert (error.kind, victim.log) == ("tls", [])
        assert victim.fingerprint in error.message


def test_a_ca_file_without_certificates_is_explained(bmc, read, tmp_path):
    (tmp_path / "empty.pem").write_text("nothing")
    assert "PEM form" in read(bmc, ca_path=str(tmp_path / "empty.pem")).message


def test_a_port_that_never_shakes_hands_times_out(bmc, read):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        assert read(bmc, address=f"127.0.0.1:{mute.getsockname()[1]}", timeout=1).kind == "timeout"


@pytest.mark.parametrize("generation", [4, 5])
def test_the_environment_overrides_nothing(generation, farm, read, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login intruder password other")
    with Proxy("http") as ambient, BmcFarm(tmp_path / "other") as other:
        for name in ("HTTPS_PROXY", "https_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, f"http://{ambient.address}")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"):
            monkeypatch.setenv(name, other.ca_path)
        monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
        tree = build_server("a", generation=generation)
        assert read(farm.add(tree))["health"]["status"] == "OK"
        assert read(other.add(tree)).kind == "tls"
        assert ambient.tunnels == []


@pytest.mark.parametrize("scheme", ["http", "socks5", "socks5h"])
def test_everything_goes_through_the_proxy(scheme, factory_bmc, read, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Proxy(scheme, ("bob", "p@ss")) as proxy:
        facts = read(factory_bmc, proxy=f"{scheme}://bob:p%40ss@{proxy.address}", fingerprint=factory_bmc.fingerprint)
    assert facts["health"]["status"] == "OK"
    assert (proxy.tunnels, factory_bmc.connections) == ([("127.0.0.1", factory_bmc.port)], 1)


@pytest.mark.parametrize("scheme", ["http", "socks5h"])
def test_the_proxy_resolves_the_name_and_the_certificate_must_match_it(scheme, bmc, read):
    with Proxy(scheme) as proxy:
        url = f"{scheme}://{proxy.address}"
        assert read(bmc, proxy=url, address=f"localhost:{bmc.port}")["uuid"] == bmc.uuid
        error = read(bmc, proxy=url, address=f"127.0.0.2:{bmc.port}")
    assert proxy.tunnels[0] == ("localhost", bmc.port)
    assert error.kind == "tls"
    assert bmc.fingerprint in error.message


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_proxy_that_refuses_is_named_without_its_credentials(scheme, bmc, read):
    with Proxy(scheme, ("bob", "right")) as proxy:
        error = read(bmc, proxy=f"{scheme}://bob:proxy-secret@{proxy.address}")
    assert (error.kind, bmc.connections) == ("proxy", 0)
    assert proxy.address in error.message
    assert not any(secret in error.message for secret in ("bob", "proxy-secret"))
