"""deploy/, applied to a real API server. No container runs in the lab, so the test stands in for the kubelet."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest
import requests
import yaml

from tests.lab import binaries
from tests.lab.binaries import ROOT
from tests.lab.processes import die_with_parent, free_ports, wait_for
from tests.lab.receiver import receiving
from tests.lab.watcher import following

DEPLOY = ROOT / "deploy"
UNIT = DEPLOY / "systemd/metalpool-watch.service"
NAME, NAMESPACE = "metalpool-watch", "metalpool"
FENCE = "hardware.metalpool/storage=critical:NoSchedule"


def kubectl(fleet, *words):
    command = [binaries.tools() / "kubectl", "--warnings-as-errors", *words]
    done = subprocess.run(command, env=fleet.environment, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def start(command, environment):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return following(subprocess.Popen(command, env=environment, text=True, preexec_fn=die_with_parent, **pipes))


def write_inventory(fleet, path):
    """The shipped one, with the lab's servers. Returns the login, which it does not hold."""
    login = {name.upper(): fleet.vars.pop(name) for name in ("bmc_username", "bmc_password")}
    fleet.vars |= yaml.safe_load((DEPLOY / "inventory.yml").read_text())["all"]["vars"] | {"watch_interval": 0.2}
    shutil.copy(fleet.write_inventory(), path)
    return login


def project(folder, files, version):
    """As the kubelet writes a ConfigMap: links into a folder that it swaps."""
    (folder / version).mkdir(parents=True)
    for name, text in files.items():
        (folder / version / name).write_text(text)
        if not (folder / name).is_symlink():
            (folder / name).symlink_to(f"..data/{name}")
    (folder / "..data_tmp").symlink_to(version)
    (folder / "..data_tmp").replace(folder / "..data")


@pytest.fixture
def deploy(fleet, tmp_path):
    """A copy to edit and apply. What would show in other tests of this cluster goes afterwards."""
    yield shutil.copytree(DEPLOY, tmp_path / "deploy")
    api = fleet.cluster.api
    api.delete("deployments", namespace=NAMESPACE)

    def pods_are_gone():
        for resource in ("replicasets", "pods"):
            api.delete(resource, namespace=NAMESPACE)
        return not api.list("pods", NAMESPACE)

    wait_for(pods_are_gone, "the watcher's pod to go")
    for resource in ("secrets", "configmaps"):
        api.delete(resource, namespace=NAMESPACE)
    kubectl(fleet, "delete", "clusterrole,clusterrolebinding,role,rolebinding", "-Al", f"app.kubernetes.io/name={NAME}")


def running_pod(fleet):
    def find():
        return [pod for pod in fleet.cluster.api.list("pods", NAMESPACE) if pod["status"]["phase"] == "Running"]

    [pod] = wait_for(find, "the watcher's pod")
    return pod


def test_it_is_admitted_as_restricted_even_where_every_node_is_unplaced_with_the_manager_s_rights(fleet, deploy):
    fleet.cluster.add_node("new1", taints=["metalpool.k8s/unplaced:NoSchedule"])
    kubectl(fleet, "apply", "--kustomize", deploy)
    kubectl(fleet, "apply", "--filename", ROOT / "rbac")

    labels = fleet.cluster.api.get("namespaces", NAMESPACE)["metadata"]["labels"]
    assert labels["pod-security.kubernetes.io/enforce"] == "restricted"
    pod = running_pod(fleet)["spec"]
    image = yaml.safe_load((ROOT / "galaxy.yml").read_text())["version"]
    assert (pod["nodeName"], pod["containers"][0]["image"]) == ("new1", f"registry.example.com/metalpool:{image}")

    def rights(account, namespace):
        review = {"spec": {"namespace": namespace}}
        path = "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews"
        as_account = {"Impersonate-User": f"system:serviceaccount:{account}"}
        rules = fleet.cluster.api.request("POST", path, json=review, headers=as_account).json()["status"]
        return {
            (*rule["apiGroups"], resource, verb, *rule.get("resourceNames", ()))
            for rule in rules["resourceRules"]
            for resource in rule["resources"]
            for verb in rule["verbs"]
        }

    for namespace in ("default", "kube-system", NAMESPACE):
        assert rights(f"{NAMESPACE}:{NAME}", namespace) == rights("kube-system:metalpool-manager", namespace)
    assert ("", "nodes", "patch") in rights(f"{NAMESPACE}:{NAME}", NAMESPACE)


def test_the_pod_s_own_command_fences_and_tells_with_only_its_account_s_rights(fleet, deploy, tmp_path):
    for name in ("w1", "w2"):
        fleet.add_server(name)
    fleet.cluster.add_pod("web", nodeName="w1")
    login = write_inventory(fleet, deploy / "inventory.yml")
    kubectl(fleet, "apply", "--kustomize", deploy)
    pod = running_pod(fleet)["spec"]
    [container] = pod["containers"]

    volumes = {each["name"]: each for each in pod["volumes"]}
    places = {each["mountPath"]: tmp_path / each["name"] for each in container["volumeMounts"]}
    files = fleet.cluster.api.get("configmaps", volumes["inventory"]["configMap"]["name"], NAMESPACE)["data"]
    project(places["/etc/metalpool"], files, "..first")
    places["/tmp"].mkdir()
    # The lab listens on loopback alone.
    [port], address = container["ports"], f"127.0.0.1:{free_ports(1)[0]}"
    moved = {f"=:{port['containerPort']}": f"={address}", "=/etc/metalpool": f"={places['/etc/metalpool']}"}
    command = shlex.join(container["command"] + container["args"])
    for old, new in moved.items():
        assert old in command
        command = command.replace(old, new)
    environment = {name: fleet.environment[name] for name in ("PATH", "ANSIBLE_COLLECTIONS_PATH", "ANSIBLE_CONFIG")}
    environment |= {each["name"]: str(places.get(each["value"], each["value"])) for each in container["env"]}
    token = kubectl(fleet, "create", "token", pod["serviceAccountName"], "--namespace", NAMESPACE).strip()
    plane = fleet.cluster.plane
    environment |= {"K8S_AUTH_HOST": plane.url, "K8S_AUTH_SSL_CA_CERT": str(plane.ca_path), "K8S_AUTH_API_KEY": token}
    assert container["envFrom"] == [{"secretRef": {"name": NAME}}]

    with receiving() as receiver, requests.Session() as session:
        session.trust_env = False
        with start(shlex.split(command), environment | login | {"WATCH_WEBHOOK": receiver.url}) as watcher:
            for probe in (container[f"{kind}Probe"]["httpGet"] for kind in ("startup", "readiness", "liveness")):
                assert probe["port"] == port["name"]
                assert session.get(f"http://{address}{probe['path']}", timeout=60).status_code == 200
            fleet.bmcs["w1"].fail("disk")
            posts = [receiver.next().body for _ in range(2)]
            wait_for(lambda: "Fenced" in kubectl(fleet, "describe", "node", "w1"), "the Event")
            run = watcher.stop()

    assert (run.code, "WARNING" in run.output, "s3cr3t" in run.output) == (0, False, False), run
    # Nothing else is said, such as that a right is missing.
    assert {line.split()[0].strip(":,") for line in watcher.lines} == {"Watching", "w1", "w2", "Stopped"}, run
    assert fleet.cluster.taints("w1") == {FENCE}
    conditions = {each["type"]: each["status"] for each in fleet.cluster.node("w1")["status"]["conditions"]}
    assert conditions["HardwareDegraded"] == "True"
    assert [(each["reason"], each["host"]) for each in posts] == [
        ("HardwareDegraded", "w1.example.com"),
        ("Fenced", "w1.example.com"),
    ]
    assert posts[0]["findings"][0]["serial"].startswith(posts[0]["serial"])
    assert {"namespace": "default", "name": "web", "controller": None} in posts[0]["pods"]


def test_the_unit_s_own_command_ends_cleanly_when_a_mounted_inventory_is_swapped(fleet, tmp_path):
    fleet.add_server("w1")
    login, folder = write_inventory(fleet, tmp_path / "copy.yml"), tmp_path / "etc"
    files = {"inventory.yml": fleet.inventory.read_text(), "kubeconfig": fleet.cluster.plane.kubeconfig().read_text()}
    project(folder, files, "..first")
    text = UNIT.read_text()
    for old, new in {
        "/opt/metalpool/collections": fleet.environment["ANSIBLE_COLLECTIONS_PATH"],
        "/opt/metalpool": sys.prefix,
        "/etc/metalpool": folder,
        "/run/metalpool-watch": tmp_path / "run",
    }.items():
        text = text.replace(old, str(new))
    settings = [line.split("=", 1) for line in text.splitlines() if "=" in line and not line.startswith("#")]
    pairs = [pair.split("=", 1) for key, value in settings if key == "Environment" for pair in value.split()]
    environment = {"PATH": os.defpath, "ANSIBLE_CONFIG": fleet.environment["ANSIBLE_CONFIG"], **dict(pairs), **login}

    with start(dict(settings)["ExecStart"].split(), environment) as watcher:
        project(folder, files | {"inventory.yml": files["inventory.yml"] + "# edited\n"}, "..second")
        run = watcher.finish()

    assert (run.code, run.says("the inventory has changed"), dict(settings)["Restart"]) == (0, True, "always"), run
    assert fleet.cluster.labels("w1")["health"] == "OK"


def test_systemd_accepts_the_unit(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd-analyze is not installed")
    (tmp_path / UNIT.name).write_text(UNIT.read_text().replace("/opt/metalpool", sys.prefix))
    done = subprocess.run(["systemd-analyze", "verify", tmp_path / UNIT.name], capture_output=True, text=True)
    # It only warns of a setting that it does not know, and also of the machine's other units.
    assert (done.returncode, [line for line in done.stderr.splitlines() if NAME in line]) == (0, [])
