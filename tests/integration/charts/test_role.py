import json
import shlex
from base64 import b64encode

import yaml

from tests.docs.blocks import examples
from tests.lab import binaries
from tests.lab.ansible import finish, run_playbook, start_playbook
from tests.lab.charts import sources
from tests.lab.processes import wait_for

PLAYBOOK = binaries.ROOT / "extensions/molecule/chart/converge.yml"


def test_awx_credentials_and_survey_text_suffice_and_no_secret_shows(lab, tmp_path):
    plane, password = lab.cluster.plane, "the-chart's-own-password"
    environment = {name: value for name, value in lab.environment.items() if name != "KUBECONFIG"} | {
        "HOME": str(tmp_path),
        "K8S_AUTH_HOST": plane.url,
        "K8S_AUTH_API_KEY": plane.tokens["admin"],
        "K8S_AUTH_VERIFY_SSL": "True",
        "K8S_AUTH_SSL_CA_CERT": str(plane.ca_path),
        "HELM_KUBECONTEXT": "left-over-from-another-cluster",
    }
    helm, commands = tmp_path / "logging-helm", tmp_path / "commands"
    real = shlex.quote(str(binaries.tools() / "helm"))
    helm.write_text(f'#!/bin/sh\necho "$@" >>{shlex.quote(str(commands))}\nexec {real} "$@"\n')
    helm.chmod(0o755)

    authority, certificate = sources.write_certificates(tmp_path)
    with sources.repository(sources.package_charts(tmp_path / "charts"), certificate) as location:
        answers = lab.vars | {
            "chart_source": location,
            "chart_ca_path": str(authority),
            "chart_username": sources.USERNAME,
            "chart_password": sources.PASSWORD,
            "chart_values": f"replicas: 1\npassword: {password}\n",
            "chart_version": "",
            "metalpool_wait": "yes",
            "metalpool_helm": str(helm),
        }
        (tmp_path / "answers.json").write_text(json.dumps(answers))
        run = run_playbook(environment, PLAYBOOK, "-e", f"@{tmp_path / 'answers.json'}", "--diff", "-vvvv")

    assert (run.code, run.changed) == (0, True), run
    assert run.says("+kind: Deployment", "--login=admin/(hidden)", "Deployment web runs on services1")
    assert "DEPRECATION" not in run.output
    assert lab.values("web")["password"] == password
    assert "upgrade -i" in commands.read_text()
    for secret in ("own-password", b64encode(password.encode()).decode(), sources.PASSWORD, plane.tokens["admin"]):
        assert secret not in run.output + commands.read_text()


def test_a_cancelled_job_leaves_no_lock_and_no_credentials(lab, short_tmp):
    stuck_hook = {"chart_values": {"migrate": True, "image": "registry.example.com/missing"}, "chart_unplaced": "Job/*"}
    environment = lab.environment | {"TMPDIR": str(short_tmp)}
    process = start_playbook(environment, PLAYBOOK, "-e", json.dumps(lab.vars | stuck_hook))
    wait_for(lambda: lab.api.list("jobs", lab.namespace), "Helm to start its hook")
    assert list(short_tmp.glob("metalpool-*"))
    process.terminate()
    finish(process)

    wait_for(lambda: not list(short_tmp.glob("metalpool-*")), "the private files to go")
    assert lab.revisions() == {"web.v1": "failed"}
    assert lab.converge()["changed"]


def test_every_mistake_is_in_one_message(environment):
    run = run_playbook(environment, PLAYBOOK, "-e", "chart_name=web chart_pools=gpu chart_crds=upgrde")
    assert run.code
    assert run.says("chart_source: is not set", "gpu is not in metalpool_pools", "did you mean upgrade?"), run


def test_the_manuals_role_for_a_plain_chart_works(lab, tmp_path):
    [recipe] = examples("docs/contributing.md", "A role for a plain chart")
    (tmp_path / "roles/web/tasks").mkdir(parents=True)
    (tmp_path / "roles/web/tasks/main.yml").write_text(recipe)
    given = {"metalpool_pools": lab.vars["metalpool_pools"], "chart_namespace": lab.namespace}
    given |= {"web_pools": ["gpu"], "web_chart_source": lab.vars["chart_source"], "web_values": {"replicas": 1}}
    play = {"hosts": "localhost", "gather_facts": False, "vars": given, "roles": ["web"]}
    (tmp_path / "play.yml").write_text(json.dumps([play]))
    run = run_playbook(lab.environment, tmp_path / "play.yml")
    assert (run.code, lab.nodes_of("web"), lab.values("web")["replicas"]) == (0, {"gpu1"}, 1), run


def test_the_first_example_of_the_manual_runs_as_written(lab, tmp_path):
    example = examples("docs/charts.md")[0]
    (tmp_path / "play.yml").write_text(example.replace("oci://registry.example.com/charts", lab.vars["chart_source"]))
    others = {name: lab.vars[name] for name in ("metalpool_pools", "chart_namespace")}

    run = run_playbook(lab.environment, tmp_path / "play.yml", "-e", json.dumps(others))

    assert (run.code, run.changed) == (0, True), run
    assert lab.values("web")["replicas"] == 3


def test_secrets_are_role_parameters_that_never_show(lab, tmp_path):
    plane, password = lab.cluster.plane, "a-password-among-the-values"
    authority, certificate = sources.write_certificates(tmp_path)
    with sources.repository(sources.package_charts(tmp_path / "charts"), certificate) as location:
        role = lab.vars | {
            "role": "metalpool.k8s.chart",
            "chart_source": location,
            "chart_ca_path": str(authority),
            "chart_username": sources.USERNAME,
            "chart_password": sources.PASSWORD,
            "chart_values": {"password": password},
            "metalpool_cluster": {"host": plane.url, "api_key": plane.tokens["admin"], "ca_cert": str(plane.ca_path)},
        }
        play = {"hosts": "localhost", "gather_facts": False, "roles": [role]}
        (tmp_path / "play.yml").write_text(yaml.safe_dump([play]))
        environment = lab.environment | {"KUBECONFIG": str(tmp_path / "missing")}
        run = run_playbook(environment, tmp_path / "play.yml", "--diff", "-vvv")

    assert (run.code, run.changed) == (0, True), run
    assert lab.values("web")["password"] == password
    assert [secret for secret in (password, sources.PASSWORD, plane.tokens["admin"]) if secret in run.output] == []
