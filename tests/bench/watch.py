"""The watcher: from a fault to its fence, what it costs at rest, and whether it grows."""

import itertools
import resource
import subprocess
import time
from contextlib import contextmanager, suppress
from statistics import median_low
from urllib.parse import urlsplit

import psutil
import requests
from prometheus_client.parser import text_string_to_metric_families

from tests.bench.hardware import add_servers
from tests.bench.measuring import OPEN_FILES, Row, empty_fleet, ours, target
from tests.lab.bmc.parts import with_failures
from tests.lab.processes import die_with_parent, free_ports, wait_for
from tests.lab.receiver import receiving
from tests.lab.watcher import following

INTERVAL, FAULTS, WARM_UP, ROUNDS = 10, 20, 700, 1000
# One for each of nodes_workers, the watch, the Lease and the webhook's list of pods.
POOLED = 11
FENCE = "fault:NoSchedule"
RULES = [{"name": "fault", "match": {"hardware.health.status": "Degraded"}, "taints": [FENCE]}]


@contextmanager
def watcher_of(fleet):
    def limit():
        """As systemd and containers have it, the hard limit is far higher."""
        die_with_parent()
        resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

    command = ["ansible-playbook", "-i", fleet.write_inventory(), "metalpool.k8s.watch"]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with following(
        subprocess.Popen(command, env=fleet.environment, preexec_fn=limit, **streams), ready=False
    ) as watcher:
        yield watcher


def total(watcher, measure):
    parent = psutil.Process(watcher.process.pid)
    return sum(map(measure, (parent, *parent.children(recursive=True))))


def mib(watcher):
    return total(watcher, lambda process: process.memory_full_info().pss) / 2**20


def cpu_seconds(watcher):
    return total(watcher, lambda process: sum(process.cpu_times()[:2]))


def until_watching(watcher):
    """Returns the peak memory, since the first reading needs the most."""
    peak = 0
    while not any(line.startswith("Watching ") for line in watcher.lines) and watcher.thread.is_alive():
        with suppress(psutil.Error):
            peak = max(peak, mib(watcher))
        time.sleep(1)
    print(watcher.expect("Watching "), flush=True)
    return peak


def fence_faults(fleet, watcher, names):
    """Disks and fans in turn, spread evenly over the interval. Returns the seconds until each Node had its taint."""
    kinds = itertools.cycle(("disk", "fan"))
    broken = {name: with_failures(fleet.bmcs[name].tree, {next(kinds): "Critical"}) for name in names}
    start, failed, seconds, peak = time.monotonic(), {}, [], 0
    while broken or failed:
        if broken and time.monotonic() >= start + (FAULTS - len(broken)) * INTERVAL * 7 / FAULTS:
            name, fleet.bmcs[name].tree = broken.popitem()
            failed[name], peak = time.monotonic(), max(peak, mib(watcher))
        for name in [name for name in failed if FENCE in fleet.cluster.taints(name)]:
            seconds.append(time.monotonic() - failed.pop(name))
        if any(time.monotonic() - since > 20 * INTERVAL for since in failed.values()):
            raise SystemExit(f"a fault was never fenced:\n{watcher}")
        time.sleep(0.05)
    print("from fault to fence:", *(f"{each:.1f}" for each in sorted(seconds)), flush=True)
    return sorted(seconds), peak


def at_rest(fleet, watcher, intervals=6):
    """Requests per BMC and interval, the share of a core, and whether it wrote."""
    bmcs, versions = fleet.bmcs.values(), fleet.cluster.versions()
    asked = next(iter(bmcs)).requests
    wait_for(lambda: next(iter(bmcs)).requests > asked, "a round")
    time.sleep(INTERVAL / 2)  # So that the count neither begins nor ends within a round.
    before, cpu = [bmc.requests for bmc in bmcs], cpu_seconds(watcher)
    time.sleep(intervals * INTERVAL)
    most = max(bmc.requests - earlier for bmc, earlier in zip(bmcs, before, strict=True))
    return most / intervals, (cpu_seconds(watcher) - cpu) / (intervals * INTERVAL), fleet.cluster.versions() != versions


def fleet_of(count, hung, allowed):
    with empty_fleet() as fleet:
        add_servers(fleet, count)
        fleet.vars |= {"metalpool_rules": RULES, "nodes_on_unreadable": "warn"}
        ours(fleet, "set-up")
        names = list(fleet.bmcs)
        with watcher_of(fleet) as watcher:
            peak = until_watching(watcher)
            rest = None if hung else at_rest(fleet, watcher)
            for name in names[::10] if hung else ():
                fleet.bmcs[name].inject("hang")
            seconds, later_peak = fence_faults(fleet, watcher, names[1 :: count // FAULTS])
            stopping = time.monotonic()
            code, stopping = watcher.stop().code, time.monotonic() - stopping
        left = sum(len(bmc.sessions) for bmc in fleet.bmcs.values() if not bmc.struck)
        scheduled = ours(fleet, "nodes, for the same sources", "--tags", "health,security,rules")
    late, peak = seconds[FAULTS * 95 // 100 - 1], max(peak, later_peak)
    goal = f"{INTERVAL + allowed} s" + " and 400 MiB" * hung
    yield Row(
        f"From fault to fence, {count} servers{', a tenth of them hung' * hung}, 95th percentile of {FAULTS}",
        f"{late:.1f} s, {peak:.0f} MiB",
        f"one run of nodes {scheduled}",
        f"{scheduled.seconds / late:.1f}x as fast",
        target(goal, late <= INTERVAL + allowed and (peak <= 400 or not hung)),
    )
    yield Row(
        "The same, SIGTERM",
        f"{stopping:.1f} s, exit {code}, {left} sessions left",
        target=target("10 s", stopping <= 10 and not code and not left),
    )
    if rest:
        asked, share, wrote = rest
        yield Row("Requests at rest, per iLO and interval", f"{asked:g}", target=target("1", asked <= 1 and not wrote))
        yield Row(f"CPU at rest, {count} servers", f"{share:.1%} of a core", target=target("10%", share < 0.1))


def troubles(fleet):
    """Each is a pair: what goes wrong with a BMC, and what mends it."""
    sound = {bmc: bmc.tree for bmc in fleet.bmcs.values()}
    broken = {bmc: with_failures(tree, {"fan": "Critical"}) for bmc, tree in sound.items()}
    return [
        (lambda bmc: setattr(bmc, "tree", broken[bmc]), lambda bmc: setattr(bmc, "tree", sound[bmc])),
        (lambda bmc: bmc.inject("hang"), lambda bmc: bmc.clear()),
        (lambda bmc: bmc.restart(), lambda bmc: None),
        (lambda bmc: bmc.inject("html"), lambda bmc: bmc.clear()),
        (lambda bmc: bmc.sessions.clear(), lambda bmc: None),
        (lambda bmc: bmc.inject("reset"), lambda bmc: bmc.clear()),
        (lambda bmc: bmc.inject("busy", times=3), lambda bmc: bmc.clear()),
    ]


def endurance():
    """Rounds follow each other without a pause, and a trouble begins or ends in every fifth.

    The WARM_UP has the same troubles, since the allocator takes that long to reach its level.
    """
    (port,) = free_ports(1)

    def metric(name):
        text = requests.get(f"http://127.0.0.1:{port}/metrics", timeout=30, proxies={"http": ""}).text
        samples = (each for family in text_string_to_metric_families(text) for each in family.samples)
        return sum(each.value for each in samples if each.name == name)

    def let_pass(rounds):
        goal = metric("metalpool_watch_rounds_total") + rounds
        wait_for(lambda: metric("metalpool_watch_rounds_total") >= goal, "the rounds", 600, pause=0.3)

    def files_of(process):
        """Connections to the API server come from a pool, which has one more or less at any time."""
        to_api = sum(each.raddr[1:] == (api_port,) for each in process.net_connections())
        return process.num_fds() - min(to_api, POOLED)

    def after(rounds):
        for _turn in range(rounds // 10):
            (harm, mend), bmc = next(kinds), next(bmcs)
            for step in (harm, mend):
                step(bmc)
                let_pass(5)
        let_pass(60)
        samples = []
        for _sample in range(200):
            samples.append([total(watcher, each) for each in (psutil.Process.num_threads, files_of)])
            time.sleep(0.02)
        threads, files = zip(*samples, strict=True)  # A visit has a thread, and a connection is renewed now and then.
        return (
            round(mib(watcher), 1),
            min(threads),
            median_low(files),
            sum(len(bmc.sessions) for bmc in fleet.bmcs.values()),
        )

    with empty_fleet() as fleet, receiving() as receiver:
        add_servers(fleet, 20)
        api_port = urlsplit(fleet.cluster.plane.url).port
        fleet.vars |= {"metalpool_rules": RULES, "nodes_recover_after": 0, "nodes_max_disruption": "100%"}
        fleet.vars |= {"watch_interval": 0.1, "bmc_timeout": 10, "watch_refresh": "2m"}
        fleet.vars |= {"watch_metrics_address": f"127.0.0.1:{port}", "watch_webhook": receiver.url}
        kinds, bmcs = itertools.cycle(troubles(fleet)), itertools.cycle(fleet.bmcs.values())
        with watcher_of(fleet) as watcher:
            until_watching(watcher)
            warm, last = after(WARM_UP), after(ROUNDS)
            fences = sum("is fenced" in line for line in watcher.lines)
    shown = "{} MiB, {} threads, {} files, {} sessions".format
    is_level = last[0] <= warm[0] * 1.01 and all(now <= then for now, then in zip(last[1:], warm[1:], strict=True))
    goal = target("no growth, memory within 1%", is_level and fences)
    return Row(f"After {ROUNDS} rounds with faults, 20 servers", shown(*last), f"before {shown(*warm)}", target=goal)


def measure():
    yield from fleet_of(200, hung=False, allowed=3)
    yield from fleet_of(2000, hung=True, allowed=10)
    yield endurance()
