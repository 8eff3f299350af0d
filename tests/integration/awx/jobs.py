"""Launches a job template through ansible-runner, with the environment, variables and inventory that AWX would give."""

import json
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import ansible_runner
import jinja2
import yaml

from tests.lab import binaries
from tests.lab.ansible import Run
from tests.lab.bmc.accounts import ADMIN, ADMIN_PASSWORD
from tests.lab.fleet import DOMAIN
from tests.unit.awx.definitions import AWX, CREDENTIAL_TYPES, TEMPLATES, playbook_of


@dataclass(frozen=True, repr=False)
class Job(Run):
    artifacts: dict
    # What AWX's pages are drawn from: the count of failures in each host's summary, and each failed event's message.
    failures: dict
    failed_events: dict


class _UnsafeDumper(yaml.SafeDumper):
    """AWX marks every answer and artifact so."""


_UnsafeDumper.add_representer(str, lambda dumper, text: dumper.represent_scalar("!unsafe", text))


class Awx:
    """Moves the BMC settings from the fleet's inventory into credentials. Edit `tokens` and `project`."""

    def __init__(self, fleet):
        self._fleet = fleet
        self.project = fleet.directory / "project"
        shutil.copytree(AWX / "playbooks", self.project / "awx/playbooks")
        self.tokens = dict.fromkeys(("cluster", "maintenance", "plan", "read"), fleet.cluster.plane.tokens["admin"])
        self._inputs = {
            "bmc": {
                "metalpool BMC": {key: fleet.vars.pop(f"bmc_{key}") for key in ("username", "password")},
                "metalpool BMC CA": {"certificates": Path(fleet.vars.pop("bmc_ca_path")).read_text()},
            },
            "bmc_admin": {"metalpool BMC admin": {"username": ADMIN, "password": ADMIN_PASSWORD}},
        }

    def launch(self, name, variables=None, hosts=None, limit=None, check=False):
        """`hosts` makes it a slice, whose inventory has only those."""
        template, directory = TEMPLATES[name], Path(tempfile.mkdtemp(dir=self._fleet.directory))
        shutil.copytree(self.project, directory / "project")
        environment, injected = self._credentials(template, directory)
        environment |= self._image(directory)
        about_the_job = {"awx_job_template_name": f"metalpool {name}"}
        if hosts:
            about_the_job["awx_workflow_job_name"] = about_the_job["awx_job_template_name"]
        (directory / "env").mkdir()
        (directory / "env/extravars").write_text(
            yaml.dump((variables or {}) | injected | about_the_job, None, _UnsafeDumper)
        )
        self._write_inventory(directory / "inventory/hosts", hosts or self._fleet.hosts)

        config = ansible_runner.RunnerConfig(
            private_data_dir=str(directory),
            playbook=playbook_of(template),
            cmdline="-u root --diff" + " --check" * (check or template.get("job_type") == "check"),
            limit=limit,
            envvars=environment,
            quiet=True,
        )
        config.prepare()
        # ansible-runner hands on this process's environment, which a job's container would not have.
        config.env = {key: value for key, value in config.env.items() if os.environ.get(key) != value} | environment
        runner = ansible_runner.Runner(config)
        runner.run()
        stats = [event["event_data"] for event in runner.events if event["event"] == "playbook_on_stats"]
        failed = [event["event_data"] for event in runner.events if event["event"] == "runner_on_failed"]
        summary = stats[0] if stats else {"artifact_data": {}, "failures": {}}
        messages = {each["host"]: each["res"]["msg"] for each in failed}
        with runner.stdout as output:
            job = Job(runner.rc, output.read(), summary["artifact_data"], summary["failures"], messages)
        return job.check_failure()

    def _image(self, directory):
        """Stands for the execution environment, with its release of Helm and a home that has no kubeconfig."""
        return {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), str(binaries.helm3().parent), os.defpath]),
            "HOME": str(directory),
            "LC_ALL": "C.UTF-8",
            "ANSIBLE_COLLECTIONS_PATH": str(binaries.CACHE / "collections"),
            "ANSIBLE_NOCOLOR": "1",
            # These only save CPU.
            "ANSIBLE_CONFIG": self._fleet.environment["ANSIBLE_CONFIG"],
            **{name: os.environ[name] for name in ("PYTHONPATH", "PYTHONPYCACHEPREFIX") if name in os.environ},
        }

    def _credentials(self, template, directory):
        plane, environment, variables = self._fleet.cluster.plane, {}, {}
        for kind in self.tokens.keys() & template["credentials"]:
            environment |= {
                "K8S_AUTH_HOST": plane.url,
                "K8S_AUTH_API_KEY": self.tokens[kind],
                "K8S_AUTH_VERIFY_SSL": "True",
                "K8S_AUTH_SSL_CA_CERT": str(plane.ca_path),
            }
        for kind, inputs in (each for name in template["credentials"] for each in self._inputs.get(name, {}).items()):
            injectors, file = CREDENTIAL_TYPES[kind]["injectors"], directory / kind
            fields = {field["id"]: inputs[field["id"]] for field in CREDENTIAL_TYPES[kind]["inputs"]["fields"]}
            namespace = fields | {"tower": {"filename": str(file)}}
            file.write_text(_rendered(injectors.get("file", {}), namespace).get("template", ""))
            environment |= _rendered(injectors.get("env", {}), namespace)
            variables |= _rendered(injectors.get("extra_vars", {}), namespace)
        return environment, variables

    def _write_inventory(self, path, names):
        """As a script, with the keys of every mapping sorted."""
        hosts = {f"{name}.{DOMAIN}": self._fleet.hosts[name] for name in names}
        data = {"all": {"hosts": list(hosts), "vars": self._fleet.vars}, "_meta": {"hostvars": hosts}}
        path.parent.mkdir()
        path.write_text(f"#!{sys.executable}\nprint({json.dumps(data, sort_keys=True)!r})\n")
        path.chmod(0o700)


def _rendered(templates, namespace):
    return {
        key: jinja2.Template(text, undefined=jinja2.StrictUndefined).render(namespace)
        for key, text in templates.items()
    }
