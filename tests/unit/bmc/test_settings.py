import pytest

from plugins.module_utils._bmc.settings import InvalidServerError, parse_server

VALID = {"address": "ilo.example.com", "username": "monitor", "password": "hunter2"}
DIGITS = "ab" * 32


def parse(**options):
    return parse_server("worker1", VALID | options, {})


@pytest.mark.parametrize(
    ("address", "host", "port"),
    [
        (" ILO.Example.com. ", "ilo.example.com", 443),
        ("ilo.example.com:8443", "ilo.example.com", 8443),
        ("https://ilo.example.com/redfish/v1/", "ilo.example.com", 443),
        ("192.0.2.7", "192.0.2.7", 443),
        ("2001:DB8:0::1", "2001:db8::1", 443),
        ("[2001:db8::0:1]", "2001:db8::1", 443),
        ("https://[2001:db8::1]:8443", "2001:db8::1", 8443),
    ],
)
def test_addresses_are_normalised(address, host, port):
    server = parse(address=address)
    assert (server.host, server.port) == (host, port)


@pytest.mark.parametrize(
    ("option", "value", "hint"),
    [
        ("address", None, "is not set"),
        ("address", "http://ilo.example.com", "https"),
        ("address", "https://me:hunter2@ilo.example.com", "credentials"),
        ("address", "ilo.example.com/login", "without a path"),
        ("address", "ilo.example.com:0", "host:port"),
        ("address", "ilo.example.com:hunter2", "host:port"),
        ("address", "192.0.2.010", "host:port"),
        ("address", "two words", "host:port"),
        ("password", None, "BMC_PASSWORD"),
        ("password", 1.1, "quotes"),
        ("password", True, "quotes"),
        ("password", ["hunter2"], "text"),
        ("ca_path", "/no/such/ca.pem", "/no/such/ca.pem"),
        ("fingerprint", "ab" * 20, "SHA-256"),
        ("validate_certs", "perhaps", "true or false"),
        ("proxy", "ftp://me:hunter2@proxy.example.com", "socks5h"),
        ("proxy", "http://me:hunter2/x@proxy.example.com", "socks5h"),
        ("timeout", "nan", "seconds"),
        ("timeout", 0, "seconds"),
        ("timeout", True, "seconds"),
        ("health_components", ["fans", "disks"], "not 'disks'"),
        ("health_components", [], "must list"),
        ("security_baseline", {}, "must map"),
        ("security_baseline", "ProcAes", "key=value"),
        ("security_baseline", {"ProcAes": None}, "ProcAes"),
    ],
)
def test_a_bad_value_is_explained_without_repeating_a_secret(option, value, hint):
    with pytest.raises(InvalidServerError) as caught:
        parse(**{option: value})
    [(blamed, message)] = caught.value.problems
    assert blamed == option
    assert hint in message
    assert "hunter2" not in message


def test_every_problem_is_listed():
    with pytest.raises(InvalidServerError) as caught:
        parse_server("worker1", {"timeout": "soon"}, {})
    assert [option for option, _ in caught.value.problems] == ["address", "username", "password", "timeout"]


def test_survey_text_means_the_same_as_native_values():
    native = parse(
        password=1234,
        validate_certs=False,
        timeout=30,
        system=1,
        fingerprint=DIGITS,
        health_components=["fans", "memory"],
        security_baseline={"ProcAes": "Enabled", "Sriov": "Disabled"},
    )
    for baseline in ("ProcAes=Enabled, Sriov=Disabled", '{"ProcAes": "Enabled", "Sriov": "Disabled"}'):
        assert native == parse(
            password="1234",
            validate_certs="False",
            timeout=" 30",
            system="1",
            proxy="",
            fingerprint="sha256 Fingerprint=" + ":".join(["AB"] * 32),
            health_components="Memory, fans",
            security_baseline=baseline,
        )


def test_the_environment_fills_in_missing_credentials_only():
    environ = {"BMC_USERNAME": "other", "BMC_PASSWORD": " spaced "}
    server = parse_server("worker1", VALID | {"password": None}, environ)
    assert (server.username, server.password) == ("monitor", " spaced ")


def test_secrets_stay_out_of_repr():
    server = parse(proxy="socks5h://bob:p%40ss@proxy.example.com")
    assert server.proxy.password == "p@ss"
    assert not any(secret in f"{server!r} {server.proxy}" for secret in ("hunter2", "bob", "p@ss"))
