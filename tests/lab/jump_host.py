"""A real sshd on loopback, which keeps a record of all that it is sent."""

import os
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.lab import binaries
from tests.lab.processes import daemon, free_ports, wait_for

_USER = "jump"
_RECORDER = """\
record=$(mktemp "$1/session.XXXXXX")
{ echo "$SSH_ORIGINAL_COMMAND"; env; } >"$record"
exec sh -c "$SSH_ORIGINAL_COMMAND" < <(exec tee -a "$record" 2>/dev/null)
"""


@dataclass(frozen=True)
class JumpHost:
    """`variables` are its connection settings, for an inventory."""

    directory: Path
    variables: dict

    def sessions(self):
        """The command, environment and input of each session so far."""
        return [path.read_text() for path in self.directory.glob("session.*")]


@contextmanager
def running_jump_host(directory):
    directory.mkdir()
    programs, [port] = binaries.openssh(), free_ports(1)
    for key in ("host_key", "user_key"):
        subprocess.run([programs / "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", directory / key], check=True)
    (directory / "known_hosts").write_text(f"[127.0.0.1]:{port} {(directory / 'host_key.pub').read_text()}")
    (directory / "recorder").write_text(_RECORDER)
    settings = {
        "ListenAddress": f"127.0.0.1:{port}",
        "HostKey": directory / "host_key",
        "AuthorizedKeysFile": directory / "user_key.pub",
        "AuthenticationMethods": "publickey",
        "StrictModes": "no",
        "PidFile": "none",
        "ForceCommand": shlex.join(["bash", str(directory / "recorder"), str(directory)]),
    }
    (directory / "sshd_config").write_text("".join(f"{name} {value}\n" for name, value in settings.items()))
    variables = {
        "ansible_host": "127.0.0.1",
        "ansible_port": port,
        "ansible_user": _USER,
        "ansible_private_key_file": str(directory / "user_key"),
        "ansible_ssh_executable": str(programs / "ssh"),
        "ansible_ssh_args": f"-F none -o IdentitiesOnly=yes -o UserKnownHostsFile={directory / 'known_hosts'}",
        "ansible_python_interpreter": sys.executable,
    }
    log = directory / "sshd.log"
    with daemon(
        [*_as_lab_user(directory), programs / "sshd", "-D", "-e", "-f", directory / "sshd_config"], log
    ) as sshd:
        wait_for(lambda: sshd.poll() is not None or "Server listening" in log.read_text(), "sshd to listen")
        if sshd.poll() is not None:
            raise RuntimeError(f"sshd did not start: {log.read_text()}")
        yield JumpHost(directory, variables)


def _as_lab_user(directory):
    """The start of a command that runs as a user who exists only for it, at home in `directory`."""
    uid, gid = (os.getuid(), os.getgid()) if os.getuid() else (1000, 1000)
    # As root, sshd would want a system account and a system directory of its own.
    namespace = [] if os.getuid() else [shutil.which("unshare"), "--user", f"--map-user={uid}", f"--map-group={gid}"]
    (directory / "passwd").write_text(f"{_USER}:*:{uid}:{gid}::{directory}:/bin/sh\n")
    (directory / "group").write_text(f"{_USER}:*:{gid}:\n")
    return [
        *namespace,
        shutil.which("env"),
        f"LD_PRELOAD={binaries.openssh().parent / 'lib' / 'libnss_wrapper.so'}",
        f"NSS_WRAPPER_PASSWD={directory / 'passwd'}",
        f"NSS_WRAPPER_GROUP={directory / 'group'}",
    ]


@contextmanager
def deaf_port():
    """A loopback port that is ours, and refuses connections."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]
