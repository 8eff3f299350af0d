"""The `lab` command, with which a person or a scenario breaks and mends the running lab."""

import argparse
import contextlib
import io
import json
import os
import shlex
import socket
import socketserver
import sys
import threading


def _parser():
    parser = argparse.ArgumentParser(prog="lab", description=__doc__)
    commands = parser.add_subparsers(required=True)

    def command(name, description, action, *arguments):
        added = commands.add_parser(name, help=description)
        added.set_defaults(action=action)
        for argument in arguments:
            added.add_argument(argument, nargs="+" if argument == "machines" else None)
        return added

    command("fail", "fail a fan, disk, dimm, port...", _on_bmcs("fail", "part"), "part", "machines")
    command("repair", "repair it", _on_bmcs("repair", "part"), "part", "machines")
    command("inject", "make BMCs go down, hang, refuse-login...", _on_bmcs("inject", "fault"), "fault", "machines")
    command("clear", "make them answer again", _on_bmcs("clear"), "machines")
    command("reboot", "reboot a machine from its operating system", _reboot, "name")
    command("boot-id", "print a machine's boot ID, or fail while it is down", _boot_id, "name")
    command("status", "print each server's power, locator LED and number of boots", _status, "machines")
    join = command("join", "add a machine", _join, "name")
    join.add_argument("description", nargs="?", default="{}", help="as in a lab file, such as '{server: {gpus: 1}}'")
    deploy = command("deploy", "add a Deployment", _deploy, "app")
    deploy.add_argument("options", nargs="?", default="{}", help="replicas and fields of the pod spec, in YAML")
    where = command("where", "wait until an app runs, and print its Nodes", _where, "app")
    where.add_argument("replicas", nargs="?", type=int, default=1)
    return parser


def _on_bmcs(method, *options):
    def act(fleet, arguments):
        for name in arguments.machines:
            if name not in fleet.bmcs:
                raise ValueError(f"{name} has no BMC; choose from {', '.join(fleet.bmcs)}")
            getattr(fleet.bmcs[name], method)(*(getattr(arguments, option) for option in options))

    return act


def _reboot(fleet, arguments):
    fleet.cluster.node(arguments.name)
    fleet.reboot(arguments.name)


def _boot_id(fleet, arguments):
    if arguments.name in fleet.cluster.boots.down:
        raise ValueError(f"{arguments.name} is down")
    print(fleet.cluster.boot_id(arguments.name))


def _status(fleet, arguments):
    for name in arguments.machines:
        bmc = fleet.bmcs[name]
        print(f"{name}: {bmc.host.phase}, locator {'lit' if bmc.is_lit else 'off'}, boots: {bmc.host.boots}")


def _join(fleet, arguments):
    import yaml

    from tests.lab.machines import add_machine

    add_machine(fleet, arguments.name, yaml.safe_load(arguments.description))
    # Only this host is added, so that edits to the file survive.
    inventory = yaml.safe_load(fleet.inventory.read_text())
    inventory["all"]["hosts"][f"{arguments.name}.example.com"] = fleet.hosts[arguments.name]
    fleet.inventory.write_text(yaml.safe_dump(inventory, sort_keys=False))


def _deploy(fleet, arguments):
    import yaml

    fleet.cluster.add_deployment(arguments.app, **yaml.safe_load(arguments.options))


def _where(fleet, arguments):
    print(*fleet.cluster.wait_running(arguments.app, arguments.replicas), sep="\n")


def _execute(fleet, words):
    from tests.lab.api import ApiError

    output = io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        try:
            arguments = _parser().parse_args(words)
            arguments.action(fleet, arguments)
        except SystemExit as stop:
            return stop.code, output.getvalue()
        except (ApiError, KeyError, TimeoutError, TypeError, ValueError) as error:
            return 1, f"lab: {error}\n"
    return 0, output.getvalue()


@contextlib.contextmanager
def serving(fleet):
    """Puts `lab` on the fleet's PATH. It reaches this process, which holds the BMCs, through a Unix socket."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(json.dumps(_execute(fleet, json.loads(self.rfile.readline()))).encode())

    address, script = fleet.directory / "lab.sock", fleet.directory / "bin" / "lab"
    script.parent.mkdir()
    script.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-I", __file__, str(address)])} "$@"\n')
    script.chmod(0o755)
    fleet.environment["PATH"] = f"{script.parent}{os.pathsep}{fleet.environment['PATH']}"
    with socketserver.UnixStreamServer(str(address), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()  # Or it would go on polling its file's number, and hold on to whatever gets that next.


def _call(address, *words):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        connection.sendall(json.dumps(words).encode() + b"\n")
        code, output = json.load(connection.makefile())
    print(output, end="", file=sys.stderr if code else sys.stdout)
    return code


if __name__ == "__main__":
    sys.exit(_call(*sys.argv[1:]))
