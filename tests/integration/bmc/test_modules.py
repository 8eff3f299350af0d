import json
import signal
import time

import pytest

from tests.lab.ansible import finish
from tests.lab.bmc import build_server
from tests.lab.bmc.proxies import Proxy


def task(module, **arguments):
    return {f"metalpool.k8s.{module}": arguments, "register": "result"}


def test_a_password_that_is_an_ordinary_word_mangles_nothing(farm, read, options_for, start, saved):
    bmcs = {f"{word}-1": farm.add(build_server(word), password=word) for word in ("admin", "OK", "128", "health")}
    servers = [{"name": name, **options_for(bmc)} for name, bmc in bmcs.items()]
    one = task("bmc_facts", **options_for(bmcs["OK-1"]))
    run = finish(start([one, task("hardware_info", servers=servers)], "--check"))
    assert run.code == 0, run
    assert saved()["result"]["servers"] == {name: read(bmc) for name, bmc in bmcs.items()}
    assert (saved()["result"]["errors"], saved()["result"]["changed"]) == ({}, False)
    assert saved()["facts"]["bmc_hardware"] == read(bmcs["OK-1"])


def test_no_secret_shows_at_the_highest_verbosity(farm, start, saved):
    shared, own, refusing = (farm.add(build_server(name), password=f"{name}-s3cret") for name in ("all", "own", "no"))
    from_environment = farm.add(build_server("env"), password="env-s3cret")
    with Proxy("http", ("bob", "proxy-s3cret")) as proxy:
        common = {"username": "monitor", "ca_path": farm.ca_path, "proxy": f"http://bob:proxy-s3cret@{proxy.address}"}
        servers = [
            {"name": "shared", "address": shared.address},
            {"name": "own", "address": own.address, "password": own.password},
            {"name": "refusing", "address": refusing.address},
        ]
        invalid = [{"name": "a", "address": "https://me:url-s3cret@127.0.0.1"}, {"name": "a", "address": "127.0.0.1:0"}]
        failing = [
            task("bmc_facts", address=refusing.address, password="wrong-s3cret", **common),
            task("hardware_info", servers=invalid, password=shared.password, **common),
            task("hardware_info", servers=servers, password=shared.password, workers="many", **common),
        ]
        tasks = [
            *(failure | {"ignore_errors": True} for failure in failing),
            task("bmc_facts", address=from_environment.address, **common),
            task("hardware_info", servers=servers, password=shared.password, **common),
        ]
        run = finish(start(tasks, "-vvvv", BMC_PASSWORD=from_environment.password))
    assert run.code == 0, run
    assert run.says("ignored=3", "refused the login", "a: name is used 2 times", "a: address must not hold credentials")
    assert list(saved()["result"]["servers"]) == ["shared", "own"]
    assert saved()["result"]["errors"]["refusing"]["kind"] == "auth"
    assert saved()["facts"]["bmc_hardware"]["uuid"] == from_environment.uuid
    assert not any(secret in run.output + json.dumps(saved()) for secret in ("s3cret", "token-"))


def wait_until(condition):
    give_up = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "cancelled job"])
def test_an_interrupted_run_closes_its_sessions(number, farm, options_for, start):
    stuck, logging_in = farm.add(build_server("stuck")), farm.add(build_server("slow"), latency=1.0)
    stuck.inject("hang", on="/Systems")
    servers = [{"name": bmc.address, **options_for(bmc)} for bmc in (stuck, logging_in)]
    process = start([task("hardware_info", servers=servers, timeout=600)])
    try:
        wait_until(lambda: stuck.sessions and logging_in.requests >= 2)
    finally:
        process.send_signal(number)
        run = finish(process)
    assert run.code != 0, run
    wait_until(lambda: logging_in.logins and not stuck.sessions and not logging_in.sessions)
