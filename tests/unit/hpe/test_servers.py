import json

import pytest

from plugins.module_utils._common.errors import InvalidInputError, InvalidValueError, Problems
from plugins.plugin_utils._hpe.document import decode, parse_json
from plugins.plugin_utils._hpe.servers import read_hpe_hosts

SERVER = {
    "host_fqdn": "worker1.example.com",
    "ilo_ip": "192.0.2.1",
    "username": "monitor",
    "password": "pä,}s3cret",
    "custom_label_required": "yes",
    "custom_labels": {"label1": {"label_name": "version", "label_val": "1.10"}},
}
CLEAN = json.dumps({"server1": SERVER}, indent=2, ensure_ascii=False)
EXPECTED = {
    "worker1.example.com": {
        "hpe_server": "server1",
        "bmc_address": "192.0.2.1",
        "bmc_username": "monitor",
        "bmc_password": "pä,}s3cret",
        "node_labels": {"version": "1.10"},
    }
}
BLANK_LABEL = {"label_name": "", "label_val": ""}
PLACEHOLDER = dict.fromkeys(SERVER, "") | {"custom_label_required": "no", "custom_labels": {"label1": BLANK_LABEL}}


def read(data):
    problems = Problems()
    hosts = read_hpe_hosts(parse_json(decode(data if isinstance(data, bytes) else data.encode())), problems)
    problems.raise_if_any()
    return hosts


def with_server(**fields):
    return json.dumps({"server1": SERVER | fields})


def with_label(**fields):
    return with_server(custom_labels={"label1": fields})


SAME = {
    "clean": CLEAN,
    "Notepad": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "Yes": with_server(custom_label_required=" Yes "),
    "true": with_server(custom_label_required=True),
    "spaces": with_server(host_fqdn=" Worker1.Example.com. ", ilo_ip="192.0.2.1\u00a0", username="\tmonitor"),
    "spaces in a label": with_label(label_name=" version", label_val="1.10 "),
    "spelling of keys": CLEAN.replace('"ilo_ip"', '" iLO_IP "'),
    "number": CLEAN.replace('"1.10"', "1.10"),
    "trailing commas": CLEAN.replace("}\n", "},\n"),
    "placeholders": json.dumps({"server0": PLACEHOLDER, "server1": SERVER, "server2": {}, "server3": None}),
    "placeholder label": with_server(custom_labels=SERVER["custom_labels"] | {"label2": BLANK_LABEL}),
    "list of labels": with_server(custom_labels=list(SERVER["custom_labels"].values())),
    "field of the user's own": with_server(comment="rack 12"),
}


@pytest.mark.parametrize("data", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it_reads_like_a_clean_one(data):
    hosts = read(data)
    assert (hosts.variables, hosts.warnings) == (EXPECTED, [])


def test_custom_label_required_holds_for_its_own_host_only():
    second = SERVER | {"host_fqdn": "192.0.2.12", "custom_label_required": "No"}
    hosts = read(json.dumps({"server1": SERVER, "server2": second})).variables
    assert {name: "node_labels" in host for name, host in hosts.items()} == {
        "worker1.example.com": True,
        "192.0.2.12": False,
    }


@pytest.mark.parametrize(("typed", "password", "warned"), [("1e3", "1e3", False), ('"s3cret "', "s3cret ", True)])
def test_a_password_is_taken_as_typed(typed, password, warned):
    hosts = read(CLEAN.replace('"pä,}s3cret"', typed))
    assert hosts.variables["worker1.example.com"]["bmc_password"] == password
    assert [warning.startswith("server1: password") for warning in hosts.warnings] == [True] * warned


AMBIGUOUS = {
    "server1: custom_label_required: expected yes or no": with_server(custom_label_required="maybe"),
    "server1: custom_label_required: is empty": with_server(custom_label_required=""),
    "server1: host_fqdn: is empty": with_server(host_fqdn=" "),
    "server1: host_fqdn: must be a host name": with_server(host_fqdn="{{ lookup('env', 'HOME') }}"),
    "server1: ilo_ip: is empty": with_server(ilo_ip=""),
    "server1: ilo_ip: must be a host": with_server(ilo_ip="192.0.2.010"),
    "server1: username: holds an invisible character": with_server(username="CORP\tom"),
    "server1: password: expected text": with_server(password=["s3cret"]),
    "server1: password: holds a character in an unknown encoding": CLEAN.encode("cp1252"),
    "server1: password is given twice": CLEAN.replace('"username"', '"password": "other-s3cret", "username"'),
    "server1: custom_lables is not a field; did you mean": CLEAN.replace("custom_labels", "custom_lables"),
    "server1: custom_labels.label1.label_name: is empty": with_label(label_name="", label_val="MAX"),
    "server1: custom_labels.label1.label_val: is missing": with_label(label_name="a"),
    "server1: custom_labels.label1.label_val: 'a b' is not": with_label(label_name="a", label_val="a b"),
    "server1: custom_labels: label1 is the key of two": CLEAN.replace('"label1"', '"label1": {}, "label1"'),
    "server2: host_fqdn: worker1.example.com is also that of server1": json.dumps(
        {"server1": SERVER, "server2": SERVER}
    ),
    "server1: is the key of two entries": CLEAN.replace('"server1"', '"server1": {}, "server1"'),
    "host_fqdn: no entry has one": json.dumps({"server1": PLACEHOLDER}),
}


@pytest.mark.parametrize(("message", "data"), AMBIGUOUS.items(), ids=list(AMBIGUOUS))
def test_anything_ambiguous_names_the_server_and_the_field(message, data):
    with pytest.raises(InvalidInputError) as raised:
        read(data)
    [line] = raised.value.lines
    assert line.startswith(f"- {message}")
    assert "s3cret" not in line


BROKEN = {
    "line 6, column 30": CLEAN.replace('s3cret",', 's3cret" x'),
    "is empty": "\r\n",
    "nested too deeply": "[" * 100_000,
    "one JSON object": f"[{CLEAN}]",
    "save it as UTF-8": CLEAN.encode("utf-16")[:-1],
}


@pytest.mark.parametrize(("message", "data"), BROKEN.items(), ids=list(BROKEN))
def test_a_broken_file_is_refused_without_being_quoted(message, data):
    with pytest.raises(InvalidValueError, match=message) as raised:
        read(data)
    assert "s3cret" not in str(raised.value)
